//! What a solver answers.

use crate::gp::Points;
use crate::gp::factor::{Checked, Normals, Solved};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// Factors estimate what rounding usually does. This many times that is a bound, which is what a solver claims.
pub const MARGIN: f64 = 10.0;
/// With this bound an answer is still worth giving where nothing better can be had. It adds up all directions at
/// their worst, so a single residual or variance then has about three digits.
pub const ROUGH: f64 = 0.2;

/// The two parts of the likelihood.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// rᵀC⁻¹r.
    pub data_fit: Wide,
    /// log det C, plus log det XᵀC⁻¹X under REML.
    pub log_det: f64,
    /// The relative error of `data_fit`.
    pub fit_error: f64,
    /// The absolute error of `log_det`.
    pub log_det_error: f64,
}

/// How each observation was missed when it was predicted from others.
#[derive(Clone, Debug, Default)]
pub struct Residuals {
    /// Observation less prediction.
    pub misses: Vec<f64>,
    /// Each miss over its predicted sd, in units of √`unit`.
    pub z: Vec<f64>,
    /// Each miss over its z, which stands even where both are 0.
    pub sds: Vec<f64>,
    pub unit: Wide,
    /// Σ log of the predicted variances.
    pub log_variances: f64,
}

impl Residuals {
    /// Σ z² without `ends` points at each end.
    pub fn sum_of_squares(&self, ends: usize) -> Wide {
        let kept = self.z.get(ends..self.z.len().saturating_sub(ends)).unwrap_or_default();
        self.unit * crate::numeric::dot(kept, kept)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Predictions {
    pub means: Vec<f64>,
    /// The variances of f in multiples of `unit`; NaN where rounding has swallowed one.
    pub variances: Vec<f64>,
    pub unit: Wide,
}

/// A row's miss when predicted from some earlier ones, and its variance.
#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    pub miss: f64,
    pub variance: f64,
    /// σ̂² by ML from those earlier rows.
    pub scale: f64,
}

/// Hides which factor answers, and in which number type.
pub trait Solver: Send + Sync {
    fn evidence(&self) -> Checked<Evidence>;
    /// The estimate for each regressor.
    fn coefficients(&self) -> Checked<Vec<f64>>;
    /// Each point predicted from those before it, about the mean that all of them give.
    fn one_step_ahead(&self) -> Checked<Residuals>;
    /// Each point predicted from all the others.
    fn leave_one_out(&self, watch: &Watch) -> Solved<Residuals>;
    /// For each `(known, row)`, in rising order of `known`, the row predicted from the first `known` alone.
    fn forecasts(&self, asked: &[(usize, usize)]) -> Checked<Vec<Forecast>>;
    fn predict(&self, at: &Points, watch: &Watch) -> Solved<Predictions>;
    /// The same for one term alone, or together with the mean.
    fn predict_term(&self, at: &Points, term: usize, with_mean: bool, watch: &Watch) -> Solved<Predictions>;
    /// log₁₀ of C's largest over its smallest eigenvalue.
    fn log10_condition(&self, watch: &Watch) -> Solved<f64>;
    /// Joint draws of (f − mean)/sd at rising places, as many as `count`, made from the numbers that `normal` gives.
    fn draws(&self, at: &Points, count: usize, normal: Normals, watch: &Watch) -> Solved<Vec<Vec<f64>>>;
}
