//! What becomes of the band and of σ² as the unbounded lengthscales go on growing.

use super::record::Fit;
use crate::gp::error::within_reach;
use crate::gp::estimate::Status;
use crate::gp::{Covariance, Error, Points, Posterior};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// The estimate is compared with one whose unbounded lengthscales are this many times shorter.
const STEP: f64 = 10.0;
/// Over that step, what has a limit changes by less than this share, and what has none by a factor of two or more.
const SETTLED: f64 = 0.2;

#[derive(Default)]
pub(super) struct Limit {
    pub band_collapses: bool,
    pub scale_diverges: bool,
}

/// The estimate one step back along its way to ∞.
fn one_step_back(fit: &Fit) -> Covariance {
    let mut near = fit.covariance().clone();
    let unbounded = near.main.lengthscales.iter_mut().zip(fit.statuses()).filter(|pair| *pair.1 == Status::Unbounded);
    unbounded.for_each(|pair| *pair.0 /= STEP);
    // The noise stays the same if η follows the kernel's contrast.
    if fit.model.nugget.is_none() && fit.statuses().iter().all(|&status| status == Status::Unbounded) {
        near.nugget *= (STEP * STEP).powf(fit.kernel().smoothness().min(1.0));
    }
    near
}

/// The variance of f at a place among the data that lies on no grid, and σ².
fn band_and_scale(fit: &Fit, posterior: &Posterior, watch: &Watch) -> Result<(Wide, Wide), Error> {
    const GOLDEN_SECTION: f64 = 0.381_966_011;
    let points = fit.data().points();
    let inside = |(low, high): (f64, f64)| vec![low + (high - low) * GOLDEN_SECTION];
    let probe = Points::new((0..points.inputs()).map(|input| inside(points.range(input))).collect())?;
    let scale = fit.objective(fit.accuracy(), watch).score_of(posterior.covariance(), posterior)?.scale;
    let band = posterior.predict(&probe, watch)?;
    Ok((scale * band.unit * band.variances[0], scale))
}

pub(super) fn limit(fit: &Fit, fitted: &Posterior, watch: &Watch) -> Result<Limit, Error> {
    if !fit.statuses().contains(&Status::Unbounded) {
        return Ok(Limit::default());
    }
    let before = Posterior::new(&fit.response, &one_step_back(fit), fit.accuracy(), watch)?;
    let ends =
        within_reach(band_and_scale(fit, fitted, watch))?.zip(within_reach(band_and_scale(fit, &before, watch))?);
    Ok(ends.map_or_else(Limit::default, |((far_band, far_scale), (near_band, near_scale))| Limit {
        band_collapses: fit.covariance().nugget == 0.0 && far_band < near_band * (1.0 - SETTLED),
        scale_diverges: far_scale > near_scale * (1.0 + SETTLED),
    }))
}
