//! A model with its score on rows left out, and the means to make another.

use std::f64::consts::TAU;

use super::record::Mends;
use crate::gp::average::log_likelihood;
use crate::gp::error::within_reach;
use crate::gp::estimate::{Estimate, Objective, retune_roughly};
use crate::gp::sample::sample_places;
use crate::gp::series::sample_rows;
use crate::gp::sizes::MOST_TUNING_ROWS;
use crate::gp::solver::{self, Residuals};
use crate::gp::{Accuracy, Covariance, Error, Model, Posterior, Response};
use crate::numeric::stats::{mean, mean_square, standard_error};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;
use crate::numeric::{dot, extent};

pub struct Attempt {
    pub posterior: Posterior,
    pub estimate: Estimate,
    pub mends: Mends,
    pub left_out: Residuals,
    /// σ², in the response's unit.
    pub scale: f64,
    /// Log densities of all the rows in the units of y: together, and each from the others.
    pub(super) likelihood: f64,
    pub(super) held_out: f64,
}

impl Attempt {
    pub fn response(&self) -> &Response {
        self.posterior.response()
    }

    /// The variance of a row's miss, in the response's unit.
    pub(super) fn variance(&self, row: usize) -> f64 {
        self.scale * (self.left_out.sds[row].powi(2) / self.left_out.unit.to_f64())
    }

    /// The variance of its noise.
    pub(super) fn noise(&self, row: usize) -> f64 {
        self.scale * self.estimate.covariance.nugget * self.response().data.noise(row)
    }

    /// The share of the one in the other.
    pub(super) fn noise_share(&self, row: usize) -> f64 {
        (self.noise(row) / self.variance(row)).min(1.0)
    }

    /// Its mean over the rows.
    pub fn typical_noise_share(&self) -> f64 {
        (0..self.response().len()).map(|row| self.noise_share(row)).sum::<f64>() / self.response().len() as f64
    }

    /// Each row's miss over its sd.
    pub(super) fn z(&self) -> Vec<f64> {
        let factor = (self.left_out.unit.to_f64() / self.scale).sqrt();
        self.left_out.z.iter().map(|z| z * factor).collect()
    }

    /// How many standard errors better it predicts each row from the others than `other` does the same rows. Heavy
    /// tails give any flexible model a large gain on a few rows, which this sees through.
    pub(super) fn lead_over(&self, other: &Self) -> f64 {
        let log_density = |own: &Self, row: usize| {
            let (response, y, variance) = (own.response(), own.response().data.y()[row], own.variance(row));
            let slope = response.transform.slope(y, response.transform.apply(y)) / response.unit;
            slope.ln() - (own.left_out.misses[row].powi(2) / variance + variance.ln()) / 2.0
        };
        let gains: Vec<f64> =
            (0..self.response().len()).map(|row| log_density(self, row) - log_density(other, row)).collect();
        standard_error(&gains).map_or(0.0, |error| mean(&gains) / error)
    }

    /// Whether a series jumps: from one row to the next, by far more than near there, and is missed there. No mend
    /// describes that, and one that hid it would vouch for a band that fails at the jump.
    pub(super) fn has_jump(&self) -> bool {
        const NEARBY: usize = 5;
        const FAR_MORE: f64 = 3.0;
        const MISSED: f64 = 4.0;
        let (y, z) = (&self.response().values, self.z());
        let rise = |row: usize| (y[row] - y[row - 1]).abs();
        let is_jump = |row: usize| {
            let mut nearby =
                (row.saturating_sub(NEARBY).max(1)..y.len().min(row + NEARBY + 1)).filter(|&own| own != row);
            z[row].abs().max(z[row - 1].abs()) > MISSED && nearby.all(|own| rise(row) > FAR_MORE * rise(own))
        };
        self.response().data.inputs() == 1 && (1..y.len()).any(is_jump)
    }

    /// Whether it has a trend, a season or a second scale, and so came from sampling a series.
    pub(super) fn has_structure(&self, model: &Model) -> bool {
        let covariance = &self.estimate.covariance;
        covariance.added.len() + 1 > model.given_kernels().len().max(1) + usize::from(covariance.offsets().is_some())
    }
}

/// A mended model, and what its new parameters cost in log likelihood.
pub(super) struct Offer {
    pub attempt: Attempt,
    pub price: f64,
}

pub struct Workshop<'a> {
    pub model: &'a Model,
    /// The variance of y's rounding.
    pub rounding: Wide,
    pub watch: Watch,
}

impl Workshop<'_> {
    pub fn objective<'a>(&'a self, response: &'a Response) -> Objective<'a> {
        let mut objective = Objective::new(response, self.model, Accuracy::FLOAT, &self.watch);
        objective.noise_floor = response.in_own_unit(self.rounding);
        objective
    }

    /// `None` where `f64` does not reach, or the band collapses.
    pub fn judge(&self, response: &Response, estimate: Estimate, mends: Mends) -> Result<Option<Attempt>, Error> {
        // Mends of y and of the noise keep these neighbours.
        let is_pinned = response.approximation.as_ref().is_none_or(|own| own.pinned.is_some());
        let response = &if is_pinned {
            response.clone()
        } else {
            response.clone().pinned(&estimate.covariance, &self.watch.silent())?
        };
        let posterior = Posterior::new(response, &estimate.covariance, Accuracy::FLOAT, &self.watch)?;
        let Some((evidence, left_out)) =
            within_reach(posterior.evidence(&self.watch))?.zip(within_reach(posterior.leave_one_out(&self.watch))?)
        else {
            return Ok(None);
        };
        let (score, left_out) =
            (self.objective(response).likelihood_score(&estimate.covariance, &evidence), left_out.value);
        let (rows, squares) = (response.len() as f64, (left_out.unit * mean_square(&left_out.z)).to_f64());
        let is_settled = self.model.scale.given().is_some() || response.data.row_noise().known_sd.is_some();
        let scale = if is_settled { score.scale.to_f64() } else { squares };
        let height = rows * (squares / scale + scale.ln() + response.unit_squared().ln()) + left_out.log_variances;
        let jacobian = response.log_jacobian() * rows / response.degrees_of_freedom();
        // Rows set aside have a density too, so that models with and without them compare.
        let aside = log_density_aside(response, &mends) - rows * TAU.ln() / 2.0;
        let (likelihood, held_out) =
            (log_likelihood(score.height.value, response) + aside, jacobian - height / 2.0 + aside);
        let estimate = Estimate { height: score.height, ..estimate };
        let attempt = Attempt { posterior, estimate, mends, left_out, scale, likelihood, held_out };
        Ok((likelihood + held_out).is_finite().then_some(attempt))
    }

    /// The rows that parameters are tuned on: all of them, or a sample of very many.
    pub fn tuning_rows(&self, response: &Response, covariance: &Covariance) -> Result<Response, Error> {
        let rows = match response.approximation {
            Some(_) => sample_places(&response.data, MOST_TUNING_ROWS),
            None if solver::is_markov(response, covariance) => sample_rows(response.len()),
            None => return Ok(response.clone()),
        };
        Ok(response.select(&rows).pinned(covariance, &self.watch.silent())?)
    }

    /// The same after moving the estimate to suit the response.
    pub(super) fn attempt(&self, response: &Response, from: &Estimate, mends: Mends) -> Result<Option<Attempt>, Error> {
        let rows = self.tuning_rows(response, &from.covariance)?.flattened();
        let Some(estimate) = within_reach(retune_roughly(&self.objective(&rows), from))? else { return Ok(None) };
        self.judge(response, estimate, mends)
    }
}

/// Each row is an outlier with one chance, and then lies anywhere in the range of y.
fn log_density_aside(response: &Response, mends: &Mends) -> f64 {
    let counts = [mends.outliers.len() as f64, response.len() as f64];
    let all = response.data.y().iter().copied().chain(mends.outliers.iter().map(|own| own.y));
    let Some((low, high)) = (counts[0] > 0.0).then(|| extent(all)).flatten() else { return 0.0 };
    dot(&counts, &counts.map(|count| (count / (counts[0] + counts[1])).ln())) - counts[0] * (high - low).ln()
}
