//! After a descent: whether a free nugget is as low as it can go, and which floor that is.

use super::moves::{polish, try_move};
use super::outcome::{Estimate, Noise};
use super::space::Space;
use crate::gp::Error;
use crate::gp::model::Parameter;

/// A descent that presses on a floor ends within this factor of it.
const AT_THE_FLOOR: f64 = 1.001;
/// An objective with this error is near the end of `f64`.
const NEAR_THE_END: f64 = 0.015;

/// The nugget at which the noise would be just the data's rounding.
pub fn lowest_nugget(space: &Space, estimate: &Estimate) -> Result<f64, Error> {
    let floor = space.objective.noise_floor;
    if floor.is_zero() || space.objective.given_scale().is_some() {
        return Ok(space.rounding_nugget());
    }
    let score = space.objective.score(&estimate.covariance)?.ok_or(Error::BeyondPrecision)?;
    Ok((floor / (score.fit / score.count)).to_f64())
}

/// Without a nugget the variance falls to 0 at the data, so a fit near the end of `f64` has no band beside them.
pub fn is_brittle(estimate: &Estimate) -> bool {
    estimate.covariance.nugget == 0.0 && estimate.height.error > NEAR_THE_END
}

/// Searches again with the nugget held. Returns whether `f64` is then too short.
pub fn strains_precision(space: &Space, estimate: &mut Estimate) -> Result<bool, Error> {
    Ok(polish(space, estimate, |parameter| *parameter != Parameter::NUGGET)? || is_brittle(estimate))
}

pub fn settle_nugget(space: &Space, estimate: &mut Estimate) -> Result<(), Error> {
    let (before, lowest) = (estimate.clone(), lowest_nugget(space, estimate)?);
    let is_at = |floor: f64| before.covariance.nugget <= floor * AT_THE_FLOOR;
    let reached = is_at(lowest) || try_move(space, estimate, before.covariance.with_nugget(lowest))?;
    if reached && lowest > 0.0 {
        estimate.noise = Noise::Rounding;
    } else if is_at(space.float_nugget()) && (!reached || strains_precision(space, estimate)?) {
        *estimate = Estimate { noise: Noise::Float, ..before };
    } else if is_brittle(estimate) {
        *estimate = before;
    }
    Ok(())
}
