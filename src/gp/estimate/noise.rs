//! Noise that the data cannot rule out belongs in the band.
//!
//! A λ shorter than the gaps imitates noise, and by chance often fits it a little better. The band would then have no
//! width at the data, where a second reading would be as far off as any other.

use super::moves::polish;
use super::objective::Objective;
use super::outcome::{Estimate, Noise, Status};
use super::space::still_open;
use crate::gp::Error;
use crate::gp::data::Spacing;
use crate::gp::model::Parameter;

/// The nugget that stands for ∞.
pub const ALL_NOISE: f64 = 1e15;
/// From this nugget on the noise is a part of y's variance worth keeping, and from this one most of the band.
pub const SUBSTANTIAL: f64 = 0.1;
const DOMINANT: f64 = 4.0;
/// Only a λ under this many typical gaps can pass for noise.
const FEW_GAPS: f64 = 1.5;

/// Takes the data as all noise, or else as half noise, unless the estimate beats that by Schwarz's log N for each
/// parameter that it adds.
pub fn include_noise(objective: &Objective, estimate: &mut Estimate) -> Result<(), Error> {
    let is_open = !matches!(estimate.noise, Noise::Given | Noise::Everything) && objective.given_scale().is_none();
    if !is_open || !estimate.covariance.main.kernel.is_stationary() || estimate.covariance.nugget > DOMINANT {
        return Ok(());
    }
    let space = still_open(objective.clone(), estimate);
    let is_short = |(lengthscale, spacing): (&f64, &Spacing)| *lengthscale < FEW_GAPS * spacing.median;
    if !estimate.covariance.main.lengthscales.iter().zip(&space.spacings).any(is_short) {
        return Ok(());
    }
    let (price, best) = ((objective.response.len() as f64).ln(), estimate.height.value);
    if let Some(mut white) = as_pure_noise(objective, estimate)? {
        white.statuses.iter_mut().filter(|status| **status != Status::Fixed).for_each(|s| *s = Status::Vanishing);
        *estimate = Estimate { noise: Noise::Everything, likeliest_nugget: Some(estimate.covariance.nugget), ..white };
    } else if estimate.covariance.nugget < SUBSTANTIAL
        // A real signal makes the objective far worse at once, and needs no search to confirm it.
        && let Some(mut half) = within(objective, estimate, 1.0, 4.0 * price)?
    {
        polish(&space, &mut half, |parameter| *parameter != Parameter::NUGGET)?;
        if half.height.value < best + price {
            *estimate = half;
        }
    }
    Ok(())
}

/// The estimate with this nugget instead, if that raises the objective by less than `margin`.
fn within(objective: &Objective, estimate: &Estimate, nugget: f64, margin: f64) -> Result<Option<Estimate>, Error> {
    let covariance = estimate.covariance.with_nugget(nugget);
    let height = objective.height(&covariance)?.filter(|height| height.value < estimate.height.value + margin);
    Ok(height.map(|height| Estimate { covariance, height, noise: Noise::Found, ..estimate.clone() }))
}

/// The rows as pure noise, unless the estimate beats that by log N for each of λ and the nugget.
pub fn as_pure_noise(objective: &Objective, estimate: &Estimate) -> Result<Option<Estimate>, Error> {
    within(objective, estimate, ALL_NOISE, 2.0 * (objective.response.len() as f64).ln())
}
