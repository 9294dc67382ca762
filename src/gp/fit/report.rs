//! What a fit works out only for a report.

use super::calibration::MATERIAL;
use super::record::Fit;
use crate::gp::error::within_reach;
use crate::gp::estimate::Status;
use crate::gp::model::terms::Part;
use crate::gp::model::{Parameter, Process, Role};
use crate::gp::polynomial::near_constancy;
use crate::gp::smoothness::Smoothness;
use crate::gp::{Accuracy, Criterion, Error, Kernel, Model, Points};
use crate::numeric::extent;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// One term of the covariance.
#[derive(Clone, Debug, serde::Serialize)]
pub struct TermReport {
    pub kind: String,
    #[serde(skip)]
    pub title: String,
    /// Its part of the variation that all the terms give across the data.
    pub share: f64,
    /// σ² times its own factor.
    pub variance: Option<Wide>,
    /// One that tends to 0 or ∞, or is out of reach, has no value.
    #[serde(rename = "lengthscales", serialize_with = "values_alone")]
    pub estimates: Vec<(Option<f64>, Status)>,
}

fn values_alone<S: serde::Serializer>(estimates: &[(Option<f64>, Status)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(estimates.iter().map(|estimate| estimate.0))
}

impl Fit {
    /// The log likelihood at the given σ² or, where σ² is estimated, at the σ² that maximises it.
    pub fn log_likelihood(&self) -> Option<f64> {
        let model = Model { criterion: Criterion::Ml, prior: None, ..self.model.clone() };
        let mut objective = self.objective(Accuracy::FULL, &Watch::default());
        objective.model = &model;
        let score = objective.likelihood_score(self.covariance(), &self.calibration()?.evidence);
        Some(-(score.objective(&self.response) + score.count * std::f64::consts::TAU.ln()) / 2.0)
            .filter(|v| v.is_finite())
    }

    /// `None` where the band collapses.
    pub(crate) fn process(&self) -> Option<Process> {
        Some(Process {
            mean: self.model.mean,
            covariance: self.covariance().clone(),
            scale: self.calibration()?.band_scale(),
        })
    }

    /// Each term, the main one first.
    pub(crate) fn terms(&self) -> Vec<TermReport> {
        let Some(Process { covariance, scale, .. }) = self.process() else { return Vec::new() };
        let (parameters, variations) = (covariance.parameters(), self.variations());
        let is_scaled = !self.is_all_noise() && self.calibration().is_some_and(|own| !own.scale_diverges);
        let report = |(term, (variance, part)): (usize, (f64, &dyn Part))| {
            let own = parameters.iter().filter(|own| own.0.term == term && matches!(own.0.role, Role::Lengthscale(_)));
            let is_gone = self.estimate.status(Parameter { term, role: Role::Variance }) == Status::Vanishing;
            TermReport {
                kind: part.kind(),
                title: part.title(),
                share: if is_gone { 0.0 } else { variations[term] / variations.iter().sum::<f64>() },
                variance: is_scaled.then_some(if is_gone { Wide::ZERO } else { scale * variance }),
                estimates: own.map(|&(own, value)| self.estimate.status(own).with_value(value)).collect(),
            }
        };
        covariance.terms().enumerate().map(report).collect()
    }

    /// For each term, half the mean square of its difference between two of the data's places.
    fn variations(&self) -> Vec<f64> {
        const MOST_PLACES: usize = 48;
        if self.covariance().added.is_empty() {
            return vec![1.0];
        }
        let (points, count) = (self.data().points(), self.data().len().min(MOST_PLACES));
        let spread =
            |k: usize| ((k as f64 + crate::numeric::scattered(k)) / count as f64 * points.len() as f64) as usize;
        let places: Points = points.select(&(0..count).map(spread).collect::<Vec<_>>());
        crate::gp::entries::variations(self.covariance(), &places)
    }

    /// The mean's value at x = 0 and its slope along each input, where the data show them.
    pub(crate) fn mean(&self) -> Option<(f64, Vec<f64>)> {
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

    /// `None` where it is unbounded, or out of reach.
    pub(crate) fn log10_condition(&self, watch: &Watch) -> Result<Option<f64>, Error> {
        let is_at_limit = self.statuses().contains(&Status::Unbounded) && self.covariance().nugget == 0.0;
        let is_bounded = !is_at_limit && self.calibration().is_some_and(|calibration| !calibration.scale_diverges);
        let posteriors = self.posteriors.as_ref().filter(|_| is_bounded);
        Ok(posteriors.map(|own| within_reach(own.fitted.log10_condition(watch))).transpose()?.flatten())
    }

    /// That of y, where it is a series with a band.
    pub(crate) fn smoothness(&self) -> Option<Smoothness> {
        let is_noisy = self.calibration()?.noise_share > MATERIAL;
        Some(Smoothness { is_noisy, ..Smoothness::of(&self.response)? })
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
