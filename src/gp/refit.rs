//! Cross-validation that also estimates the lengthscales again.
//!
//! Leaving one point out keeps the λ that were tuned on it. With many λ and few rows that flatters the fit:
//! pure noise in ten inputs can look well predicted. Refitting without each fold shows by how much.

use std::sync::Arc;

use rayon::prelude::*;

use super::error::within_reach;
use super::search::Status;
use super::{Error, Fit, KernelChoice, Model, Scale};
use crate::numeric::stats::mean_square;
use crate::numeric::watch::Watch;

/// With this many rows for each lengthscale, tuning them flatters the fit by too little to matter.
const ENOUGH_ROWS: usize = 25;

/// The mean of z² over points predicted by fits that never saw them. `None` where there is no need, or no way, to tell.
pub fn optimism(fit: &Fit, watch: &Watch) -> Result<Option<f64>, Error> {
    let (data, tuned) =
        (&fit.problem.data, fit.estimate.statuses.iter().filter(|&&status| status != Status::Fixed).count());
    if tuned < 2
        || data.len() >= ENOUGH_ROWS * tuned
        || data.len() < 10
        || fit.model.scale.given().is_some()
        || fit.is_all_noise()
    {
        return Ok(None);
    }
    let folds = if data.len() <= 200 { 10 } else { 4 };
    let model = Model { kernel: KernelChoice::Given(fit.kernel()), scale: Scale::Cv, ..fit.model.clone() };
    let done = std::sync::atomic::AtomicUsize::new(0);
    let misses = |fold: usize| {
        let (held_out, quiet) = (data.thinned(folds, fold), watch.silent());
        let rest = Fit::quickly(Arc::new(data.places_where(|place| place % folds != fold)), &model, &quiet)?;
        let predictions = rest.predict_watched(held_out.points(), &quiet)?;
        watch.progress((done.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1) as f64 / folds as f64)?;
        Ok(predictions
            .iter()
            .zip(held_out.y())
            .filter_map(|(band, y)| Some((y - band.mean) / band.sd_y.filter(|&sd| sd > 0.0)?))
            .collect())
    };
    let reachable = |fold| match misses(fold) {
        Err(Error::TooFewRows(_)) => Ok(None),
        result => within_reach(result),
    };
    let z: Vec<Option<Vec<f64>>> = (0..folds).into_par_iter().map(reachable).collect::<Result<_, Error>>()?;
    Ok(Some(mean_square(&z.into_iter().flatten().flatten().collect::<Vec<_>>())).filter(|mean| mean.is_finite()))
}
