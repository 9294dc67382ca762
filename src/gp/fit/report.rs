//! What a fit works out only for a report.

use super::calibration::MATERIAL;
use super::record::Fit;
use crate::gp::error::within_reach;
use crate::gp::estimate::Status;
use crate::gp::model::Transform;
use crate::gp::polynomial::near_constancy;
use crate::gp::sample::sample_places;
use crate::gp::sizes::MANY_ROWS;
use crate::gp::smoothness::Smoothness;
use crate::gp::solver::Predictions;
use crate::gp::{Accuracy, Criterion, Error, Kernel, Mean, Model, Posterior, Response};
use crate::numeric::extent;
use crate::numeric::stats::rms;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// Vecchia's approximation against a dense solve of the same `rows`, at others.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Closeness {
    pub neighbours: usize,
    pub rows: usize,
    /// The rms difference of the means in sds, and of the sds as a share; `None` where `f64` has no dense answer.
    pub mean: Option<f64>,
    pub sd: Option<f64>,
}

impl Fit {
    /// The log likelihood at the given σ² or, where σ² is estimated, at the σ² that maximises it.
    pub fn log_likelihood(&self) -> Option<f64> {
        let model = Model { criterion: Criterion::Ml, prior: None, ..self.model.clone() };
        let mut objective = self.objective(Accuracy::FULL, &Watch::default());
        objective.model = &model;
        let score = objective.likelihood_score(self.covariance(), &self.calibration()?.evidence);
        Some(
            self.response.log_jacobian()
                - (score.objective(&self.response) + score.count * std::f64::consts::TAU.ln()) / 2.0,
        )
        .filter(|v| v.is_finite())
    }

    /// The mean's value at x = 0 and its slope along each input, where the data show them.
    pub(crate) fn mean(&self) -> Option<(f64, Vec<f64>)> {
        // Under a trend the constant is only where that starts.
        if self.covariance().trend().is_some() && self.model.mean != Mean::Regression {
            return None;
        }
        let is_flat = self.estimate.polynomial.as_ref().is_some_and(|polynomial| polynomial.degree() == 0);
        let known = || (is_flat || !self.model.mean.is_estimated()).then(|| self.response.plane(&[]));
        self.calibration().and_then(|calibration| calibration.mean.clone()).or_else(known)
    }

    /// The other kernels that were tried, best first, with how far each was behind in log likelihood.
    pub(crate) fn runners_up(&self) -> impl Iterator<Item = (Kernel, f64)> {
        self.runners_up
            .iter()
            .map(|other| (other.covariance.main.kernel, other.behind(&self.estimate, self.response.len())))
    }

    /// `None` where it is unbounded or out of reach, and for a trend or a season, which no one solves densely.
    pub(crate) fn log10_condition(&self, watch: &Watch) -> Result<Option<f64>, Error> {
        let is_at_limit = self.statuses().contains(&Status::Unbounded) && self.covariance().nugget == 0.0;
        let is_bounded = !is_at_limit
            && self.covariance().correlations().is_some()
            && self.calibration().is_some_and(|calibration| !calibration.scale_diverges);
        let posteriors = self.posteriors.as_ref().filter(|_| is_bounded);
        Ok(posteriors.map(|own| within_reach(own.fitted.log10_condition(watch))).transpose()?.flatten())
    }

    /// How near an approximation is to the exact answer, on as many of the rows as a dense solve takes in a moment.
    pub(crate) fn closeness(&self, watch: &Watch) -> Result<Option<Closeness>, Error> {
        let Some(neighbours) = self.neighbours().filter(|_| self.calibration().is_some()) else { return Ok(None) };
        let mut sample = sample_places(self.data(), MANY_ROWS);
        sample.retain(|&row| !self.data().repeats(row));
        let (asked, kept): (Vec<(usize, usize)>, Vec<_>) =
            sample.into_iter().enumerate().partition(|own| own.0 % 20 == 0);
        let [asked, kept]: [Vec<usize>; 2] = [asked, kept].map(|rows| rows.into_iter().map(|own| own.1).collect());
        let (at, mut rows) = (self.data().points().select(&asked), self.response.select(&kept));
        let predict = |rows: &Response| {
            within_reach(Posterior::new(rows, self.covariance(), Accuracy::FLOAT, watch)?.predict(&at, watch))
        };
        let rough = predict(&rows)?;
        rows.approximation = None;
        let (scale, nugget) =
            (self.calibration().map_or(Wide::ONE, |own| own.scale) / rows.unit_squared(), self.covariance().nugget);
        let differences = rough.zip(predict(&rows)?).map(|(rough, exact)| {
            let sd = |own: &Predictions, i: usize| {
                (scale * (own.unit * own.variances[i] + Wide::from(nugget))).sqrt().to_f64()
            };
            let each = |of: &dyn Fn(usize) -> f64| rms(&(0..at.len()).map(of).collect::<Vec<_>>());
            [
                each(&|i| (rough.means[i] - exact.means[i]) / sd(&exact, i)),
                each(&|i| sd(&rough, i) / sd(&exact, i) - 1.0),
            ]
        });
        let [mean, sd] = [0, 1].map(|which| differences.map(|own| own[which]).filter(|own| own.is_finite()));
        Ok(Some(Closeness { neighbours, rows: kept.len(), mean, sd }))
    }

    /// That of y, where it is a series with a band.
    pub(crate) fn smoothness(&self) -> Option<Smoothness> {
        let is_noisy = self.calibration()?.noise_share > MATERIAL;
        Some(Smoothness { is_noisy, ..Smoothness::of(&self.response.under(Transform::NONE).ok()?)? })
    }

    /// The degree of a polynomial that goes through all the data, about the mean.
    pub(crate) fn exact_degree(&self) -> Option<usize> {
        self.polynomial.as_ref().map(|polynomial| polynomial.degree())
    }

    /// Whether the mean alone explains the data, so that an estimated σ² is 0.
    pub(crate) fn leaves_nothing(&self) -> bool {
        self.polynomial.as_ref().is_some_and(|polynomial| polynomial.leaves_nothing(&self.response, &self.model))
    }

    /// Whether the data differ only in their last digit.
    pub(crate) fn is_level(&self) -> bool {
        extent(self.response.values.iter().copied()).is_some_and(|(low, high)| high - low <= 8.0 * f64::EPSILON)
    }

    /// The range of y as a share of a given mean or σ that dwarfs it, if λ was searched for.
    pub(crate) fn near_constancy(&self) -> Option<f64> {
        near_constancy(&self.response, &self.model).filter(|_| self.statuses().iter().any(|&own| own != Status::Fixed))
    }
}
