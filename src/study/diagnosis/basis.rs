//! What sets the width of a band.

use crate::gp::fit::MATERIAL;
use crate::gp::objective::Objective;
use crate::gp::posterior::Demand;
use crate::gp::search::{Noise, Status};
use crate::gp::{self, Covariance, Fit, Model};
use crate::numeric::stats::rms;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;
use crate::numeric::{extent, largest_magnitude};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    Data,
    Bound,
    Prior,
    Nugget,
    Rounding,
    /// Nothing that matters to the width was estimated.
    Given,
}

impl Basis {
    pub fn title(self) -> &'static str {
        ["the data", "the bound on λ", "the prior on λ", "the nugget", "rounding", "the given parameters"]
            [self as usize]
    }
}

pub fn noise_share(fit: &Fit) -> f64 {
    fit.measures.as_ref().map_or(0.0, |measures| measures.noise_share)
}

/// Whether the noise found is only that of float64, in the data or in the solve.
pub fn is_float_noise(fit: &Fit) -> bool {
    let floor = 8.0 * f64::EPSILON * largest_magnitude(fit.problem.data.y());
    let is_last_digit =
        |measures: &gp::fit::Measures| (measures.scale * fit.estimate.covariance.nugget).sqrt() < Wide::from(floor);
    let is_estimated_there = fit.estimate.noise == Noise::Found && fit.measures.as_ref().is_some_and(is_last_digit);
    noise_share(fit) > 0.01 && (fit.estimate.noise == Noise::Float || is_estimated_there)
}

/// Whether the misses of rows left out are no more than float64 makes of exact data.
pub fn misses_are_rounding(fit: &Fit) -> bool {
    /// A solve at the floor of the nugget keeps this many digits of y or more, and any other nearly all.
    const AT_THE_FLOOR: f64 = 1e-4;
    const LAST_DIGITS: f64 = 1e3 * f64::EPSILON;
    let Some(measures) = &fit.measures else { return false };
    let (miss, y) = (rms(&measures.left_out.misses), &fit.problem.values);
    let spread = extent(y.iter().copied()).map_or(0.0, |(low, high)| (high - low) / 2.0);
    miss < LAST_DIGITS * largest_magnitude(y) || (is_float_noise(fit) && miss < AT_THE_FLOOR * spread)
}

/// Whether the data alone would rather have a lengthscale half or twice the estimate.
fn prior_holds(fit: &Fit, watch: &Watch) -> Result<bool, gp::Error> {
    let (covariance, model) = (&fit.estimate.covariance, Model { prior: None, ..fit.model.clone() });
    let objective = Objective::new(&fit.problem, &model, Demand::VISIBLE, watch);
    let scaled = |factor: f64| Covariance {
        lengthscales: covariance.lengthscales.iter().map(|l| l * factor).collect(),
        ..covariance.clone()
    };
    let heights = objective.heights(&[1.0, 0.5, 2.0].map(scaled))?;
    Ok(heights[0].is_some_and(|here| heights[1..].iter().flatten().any(|other| other.value < here.value)))
}

/// `None` where there is no band.
pub fn basis(fit: &Fit, watch: &Watch) -> Result<Option<Basis>, gp::Error> {
    let (Some(measures), estimate) = (&fit.measures, &fit.estimate) else { return Ok(None) };
    let has = |status| estimate.statuses.contains(&status);
    let at_floor = is_float_noise(fit) || (estimate.noise == Noise::Rounding && noise_share(fit) > MATERIAL);
    let all_given = estimate.noise == Noise::Given && estimate.statuses.iter().all(|&status| status == Status::Fixed);
    Ok(Some(if has(Status::AtBound) {
        Basis::Bound
    } else if at_floor || measures.raised || has(Status::BeyondPrecision) {
        Basis::Rounding
    } else if fit.model.prior.is_some() && has(Status::Found) && prior_holds(fit, watch)? {
        Basis::Prior
    } else if all_given && fit.model.scale.given().is_some() {
        Basis::Given
    } else if estimate.noise == Noise::Given && noise_share(fit) > 0.5 && fit.model.scale.given().is_some() {
        Basis::Nugget
    } else {
        Basis::Data
    }))
}
