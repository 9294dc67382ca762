//! Step 3: where rows share places, leave out whole ones, and widen the CV band at new places if they need it.
//! An approximation is tested so too, since it predicts from other neighbours than it leaves a row out with.

use super::folds::{ENOUGH_PLACES, Miss, place_folds};
use super::record::Fit;
use crate::gp::sizes::FEW_ROWS;
use crate::gp::{Error, Scale};
use crate::numeric::stats::mean_square;
use crate::numeric::watch::Watch;

pub(super) fn mean_z_squared(misses: &[Vec<Miss>]) -> Option<f64> {
    Some(mean_square(&misses.iter().flatten().map(|miss| miss.z).collect::<Vec<_>>())).filter(|mean| mean.is_finite())
}

/// Multiplies the variance of a CV band by a mean of z², if that is above 1.
pub(super) fn widen(fit: &mut Fit, ratio: Option<f64>) {
    let factor = ratio.filter(|&ratio| ratio > 1.0 && fit.model.scale == Scale::Cv);
    if let (Some(factor), Some(calibration)) = (factor, &mut fit.calibration) {
        calibration.widening *= factor;
        calibration.by_place.iter_mut().flatten().flatten().for_each(|miss| *miss = miss.widened(factor.sqrt()));
    }
}

pub(super) fn widen_by_place(fit: &mut Fit, watch: &Watch) -> Result<(), Error> {
    let shared =
        fit.calibration().filter(|calibration| calibration.places.sharing.is_some() || fit.neighbours().is_some());
    let (Some(calibration), rows) = (shared, fit.data().len()) else { return Ok(()) };
    let count = match fit.neighbours() {
        Some(_) => (calibration.places.count / ENOUGH_PLACES).max(10),
        None if rows <= FEW_ROWS => 100,
        None => 10,
    };
    let folds = place_folds(&calibration.places, rows, count);
    let misses = fit.misses_as_fitted(&folds, watch)?;
    if let (Some(ratio), Some(calibration)) = (mean_z_squared(&misses), &mut fit.calibration) {
        (calibration.by_place, calibration.at_new_places) = (Some(misses), Some(ratio));
        widen(fit, Some(ratio));
    }
    Ok(())
}
