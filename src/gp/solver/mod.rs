//! Ways to factor C, behind one contract. Each says how far rounding may have moved its answers.
//!
//! Solvers work at σ² = 1 and in the [`Problem`]'s unit.

pub mod brownian;
pub mod dense;
pub mod filter;
mod gradient;

use super::covariance::{Generic, Gram};
use super::{Covariance, Kernel, Points, Problem};
use crate::numeric::big::Big;
use crate::numeric::cholesky::{Blocked, Precise};
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::wide::Wide;
use dense::Dense;
pub use gradient::Gradient;

/// An answer with an estimate of its relative error. A NaN error means no digits.
#[derive(Clone, Debug)]
pub struct Checked<T> {
    pub value: T,
    pub error: f64,
}

pub type Answer<T> = Result<Checked<T>, Cancelled>;

/// With this error an answer is still worth giving where nothing better can be had. The dense solver's
/// estimate adds up all directions, so a single residual or variance then has about three digits.
pub const ROUGH: f64 = 2e-2;

#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// rᵀC⁻¹r.
    pub data_fit: Wide,
    /// log det C, plus log 1ᵀC⁻¹1 under `reml`.
    pub log_det: f64,
    /// An estimated mean less the problem's level.
    pub shift: f64,
    /// The relative error of `data_fit` and the absolute error of `log_det`.
    pub errors: (f64, f64),
}

impl Evidence {
    pub fn checked(self) -> Checked<Self> {
        let (fit, size) = self.errors;
        Checked { value: self, error: if (fit + size).is_nan() { f64::NAN } else { fit.max(size) } }
    }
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
    /// k_N in multiples of `unit`; NaN where rounding has swallowed it.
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

/// rᵀC⁻¹r, 1ᵀC⁻¹r and 1ᵀC⁻¹1 over the rows so far, from which they estimate the mean and σ².
#[derive(Clone, Copy, Default)]
struct SoFar {
    rows: usize,
    fit: f64,
    cross: f64,
    precision: f64,
}

impl SoFar {
    /// Takes in a row's whitened residual and whitened 1.
    fn add(&mut self, [value, one]: [f64; 2]) {
        self.rows += 1;
        self.fit += value * value;
        self.cross += value * one;
        self.precision += one * one;
    }

    /// From the misses of the residual and of a 1, and their variance, all with the mean taken as known.
    fn forecast(self, problem: &Problem, [value, one]: [f64; 2], variance: f64) -> Forecast {
        let shift = if problem.estimates_mean() { self.cross / self.precision } else { 0.0 };
        Forecast {
            miss: value - shift * one,
            variance: if problem.is_restricted() { variance + one * one / self.precision } else { variance },
            scale: (self.fit - shift * self.cross) / (self.rows - usize::from(problem.is_restricted())) as f64,
        }
    }
}

pub trait Solver {
    fn evidence(&self) -> Checked<Evidence>;
    /// Each point predicted from those before it.
    fn one_step_ahead(&self) -> Checked<Residuals>;
    /// Each point predicted from all the others.
    fn leave_one_out(&self, watch: &Watch) -> Answer<Residuals>;
    /// For each `(known, row)`, in rising order of `known`, the row predicted from the first `known` alone.
    fn forecasts(&self, asked: &[(usize, usize)]) -> Checked<Vec<Forecast>>;
    fn predict(&self, at: &Points, watch: &Watch) -> Answer<Predictions>;
    /// log₁₀ of C's largest over its smallest eigenvalue.
    fn log10_condition(&self, watch: &Watch) -> Answer<f64>;

    /// Joint draws of (f − mean)/sd at rising places, as many as `count`, made from the numbers that `normal` gives.
    fn draws(&self, at: &Points, count: usize, normal: Normals, watch: &Watch) -> Answer<Vec<Vec<f64>>>;
}

/// The next standard normal number for the draw of this index.
pub type Normals<'a> = &'a mut dyn FnMut(usize) -> f64;

/// `None` where the factorisation breaks down.
pub type Built<'a> = Result<Option<Box<dyn Solver + 'a>>, Cancelled>;

fn boxed<'a>(solver: Option<impl Solver + 'a>) -> Option<Box<dyn Solver + 'a>> {
    solver.map(|solver| Box::new(solver) as Box<dyn Solver>)
}

/// Whether the O(N) solvers apply.
pub fn is_markov(problem: &Problem, kernel: Kernel) -> bool {
    problem.data.is_series() && kernel.state_size().is_some()
}

/// Whether a solver for each core would fill the memory.
pub fn is_large(problem: &Problem, kernel: Kernel) -> bool {
    problem.len() > if is_markov(problem, kernel) { 200_000 } else { 2_000 }
}

/// The quickest solver for a model, in `f64`.
pub fn fastest<'a>(problem: &'a Problem, covariance: &Covariance, watch: &Watch) -> Built<'a> {
    if !is_markov(problem, covariance.kernel) {
        float_dense(problem, covariance, watch)
    } else if covariance.kernel == Kernel::Brownian && covariance.nugget == 0.0 && !problem.estimates_mean() {
        Ok(Some(Box::new(brownian::Interpolant::new(problem))))
    } else {
        Ok(Some(filter::solver(problem, covariance)))
    }
}

/// A plain `f64` Cholesky factorisation.
pub fn float_dense<'a>(problem: &'a Problem, covariance: &Covariance, watch: &Watch) -> Built<'a> {
    Ok(if covariance.kernel.is_stationary() && !problem.data.has_slopes() {
        boxed(Dense::<Blocked, _>::new(
            problem,
            covariance,
            Gram::new(problem.data.points(), covariance, false),
            watch,
        )?)
    } else {
        boxed(Dense::<Blocked, _>::new(problem, covariance, Generic::new(&problem.data, covariance, 1.0), watch)?)
    })
}

/// A Cholesky factorisation with `bits` of precision.
pub fn precise<'a>(problem: &'a Problem, covariance: &Covariance, bits: usize, watch: &Watch) -> Built<'a> {
    let entries = Generic::new(&problem.data, covariance, Big::new(1.0, bits));
    Ok(boxed(Dense::<Precise, _>::new(problem, covariance, entries, watch)?))
}
