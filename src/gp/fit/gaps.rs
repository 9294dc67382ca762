//! Step 4 for many rows: widen the band in gaps by what rows held out in gaps show.
//!
//! The likelihood of dense rows is nearly all about the shortest range, and says little of how fast doubt grows beyond it.

use super::calibration::GapWidening;
use super::folds::Fold;
use super::record::Fit;
use crate::gp::error::within_reach;
use crate::gp::{Error, Scale};
use crate::numeric::scattered;
use crate::numeric::stats::{bisect, mean, quantile};
use crate::numeric::watch::Watch;

/// Each size of gap takes about this share of the rows, in at least so many gaps.
const SHARE: f64 = 0.05;
const FEWEST_GAPS: usize = 12;
const SMALLEST_GAP: usize = 25;
const MOST_ASKED: usize = 3000;
/// No row counts for a larger z² than this, so that a few wild ones do not set the band.
const MOST_SQUARED: f64 = 16.0;
/// A dozen large gaps give the factor only roughly, so its logarithm is shrunk to this share.
const TRUST: f64 = 0.8;

/// Round gaps of several sizes at scattered rows.
fn gaps(fit: &Fit) -> Option<Fold> {
    let (data, ruler) = (fit.data(), &fit.calibration()?.ruler);
    let (survey, budget) = (ruler.survey(data.points()), (SHARE * data.len() as f64) as usize);
    let mut is_out = vec![false; data.len()];
    for size in std::iter::successors(Some(budget / FEWEST_GAPS), |size| Some(size / 4))
        .take(3)
        .filter(|&size| size >= SMALLEST_GAP)
    {
        for centre in (0..budget / size).map(|k| (scattered(size + k) * data.len() as f64) as usize) {
            survey.rows_near(&data.points().point(centre), size).for_each(|row| is_out[row] = true);
        }
    }
    let mut fold = Fold::of(data.len(), |row| is_out[row]);
    fold.asked = fold.asked.iter().copied().step_by(fold.asked.len().div_ceil(MOST_ASKED).max(1)).collect();
    (!fold.asked.is_empty()).then_some(fold)
}

pub(super) fn widen_in_gaps(fit: &mut Fit, watch: &Watch) -> Result<(), Error> {
    let applies = fit.neighbours().is_some() && fit.data().inputs() <= 3 && fit.model.scale == Scale::Cv;
    let Some((fold, calibration)) = applies.then(|| gaps(fit)).flatten().zip(fit.calibration()) else { return Ok(()) };
    let (data, left_out) = (fit.data(), &calibration.left_out);
    let noise = |row: usize| fit.covariance().nugget * data.noise(row);
    let near = quantile(
        (0..data.len()).map(|row| left_out.sds[row].powi(2) / left_out.unit.to_f64() - noise(row)).collect(),
        0.5,
    );
    let posteriors = fit.posteriors_on(&fit.response.select(&fold.kept(data.len())), &watch.part(0.0, 0.6))?;
    let Some(predicted) = within_reach(posteriors.fitted.predict(&data.points().select(&fold.asked), &watch.silent()))?
    else {
        return Ok(());
    };
    let misses = fit.misses_by(Some(&posteriors), data, &fold.asked, &watch.part(0.6, 1.0))?;
    // Each row's z², and the share of its variance that the gap adds.
    let rows: Vec<(f64, f64)> = misses
        .iter()
        .filter_map(|miss| {
            let own = predicted.variances[fold.asked.binary_search(&miss.row).ok()?] * predicted.unit.to_f64();
            (own > 2.0 * near).then(|| (miss.z * miss.z, (own - near) / (own + noise(miss.row))))
        })
        .collect();
    let excess = |factor: f64| {
        mean(
            &rows
                .iter()
                .map(|(square, share)| (square / (1.0 + (factor - 1.0) * share)).min(MOST_SQUARED))
                .collect::<Vec<_>>(),
        ) - 1.0
    };
    if rows.len() >= 10 * FEWEST_GAPS && excess(1.0) > 0.0 {
        let factor = bisect(1.0, 100.0, 30, |factor| -excess(factor)).powf(TRUST);
        fit.calibration.iter_mut().for_each(|own| own.in_gaps = Some(GapWidening { near, factor }));
    }
    Ok(())
}
