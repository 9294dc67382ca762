//! Step 2: factor the covariance, leave each row out, and size the band.

use std::sync::Arc;

use super::calibration::{Calibration, MATERIAL};
use super::collapse::limit;
use super::ensemble::Ensemble;
use super::record::{Averaging, Fit, Posteriors, rounding_variance};
use super::search::Searched;
use crate::gp::error::within_reach;
use crate::gp::estimate::cautious;
use crate::gp::matched::Matched;
use crate::gp::places::Places;
use crate::gp::ruler::Ruler;
use crate::gp::scales::Scales;
use crate::gp::solver::Residuals;
use crate::gp::{Accuracy, Error, Posterior, Scale};
use crate::numeric::stats::{mean, rms};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// The least σ² at which noise that matters to the band is no less than the data's rounding.
fn least_scale(fit: &Fit, noise_share: f64) -> Wide {
    let applies = fit.rounding_step > 0.0 && fit.model.scale.given().is_none() && noise_share > MATERIAL;
    if applies { rounding_variance(fit.rounding_step) / fit.covariance().nugget } else { Wide::ZERO }
}

/// `None` where the band collapses.
fn calibrate(
    fit: &Fit,
    posterior: &Posterior,
    left_out: Residuals,
    watch: &Watch,
) -> Result<Option<Calibration>, Error> {
    let evidence = posterior.evidence(watch)?;
    let scales = Scales::new(&fit.response, &evidence, &left_out, fit.model.icv_ends);
    let (data, nugget) = (fit.data(), fit.covariance().nugget);
    let share_of =
        |row: usize| (left_out.unit * nugget * data.noise(row) / Wide::from(left_out.sds[row]).squared()).to_f64();
    let noise_share = match fit.mends.noise {
        Some(_) => mean(&(0..data.len()).map(share_of).collect::<Vec<_>>()),
        None => (nugget.ln() - left_out.log_variances / data.len() as f64).exp(),
    };
    let known = fit.response.known_scale(fit.covariance());
    // Draws of σ² lie about the ML estimate.
    let estimator = if fit.is_averaged() && fit.model.scale.given().is_none() { Scale::Ml } else { fit.model.scale };
    let (estimated, least) =
        (known.or(scales.of(estimator)).or(scales.cv).unwrap_or(Wide::ZERO), least_scale(fit, noise_share));
    let matched = (fit.model.scale == Scale::Matched).then(|| Matched::of(&fit.response)).transpose()?;
    let (scale, limit) = (estimated.max(least), limit(fit, posterior, &watch.silent())?);
    if limit.band_collapses || scale.is_zero() || matched.is_some_and(|matched| matched.is_empty()) {
        return Ok(None);
    }
    let ruler = Ruler::new(fit.data());
    Ok(Some(Calibration {
        evidence,
        left_out,
        scales,
        scale,
        raised: least > estimated,
        is_known: known.is_some(),
        noise_share,
        scale_diverges: limit.scale_diverges,
        matched,
        mean: within_reach(posterior.mean(watch))?,
        places: Places::find(fit.data(), &ruler),
        ruler,
        by_place: None,
        at_new_places: None,
        optimism: None,
        widening: 1.0,
        in_gaps: None,
    }))
}

/// What multiplies the sds of a band averaged over few runs. A simulator is no draw from the prior, so the runs left out
/// set the size, as CV does; they narrow it only in part. Its errors are largest at corners that no run left out reaches,
/// and docs/mends.md has the coverage that the margin was set on.
fn size_of_runs(Averaging { left_out, narrowing, .. }: &Averaging) -> Option<f64> {
    const MARGIN: f64 = 1.1;
    let spread = rms(&left_out.iter().map(|miss| miss.z).filter(|z| z.is_finite()).collect::<Vec<_>>());
    Some(MARGIN * spread.max(spread.powf(narrowing.0))).filter(|factor| factor.is_normal())
}

pub(super) fn measure(Searched { mut fit, factored }: Searched, watch: &Watch) -> Result<Fit, Error> {
    if fit.estimate.polynomial.is_some() {
        return Ok(fit);
    }
    let (fitted, left_out) = match factored.filter(|_| fit.accuracy() == Accuracy::FLOAT) {
        Some(made) => made,
        None => {
            let fitted = Posterior::new(&fit.response, fit.covariance(), fit.accuracy(), &watch.part(0.0, 0.4))?;
            let left_out = fitted.leave_one_out(&watch.part(0.4, 0.7))?.value;
            (fitted, left_out)
        }
    };
    fit.calibration = calibrate(&fit, &fitted, left_out, &watch.silent())?;
    let (is_wary, quiet) = (fit.calibration().is_some_and(|own| fit.is_tuned_on_few(&own.places)), watch.silent());
    let shortest =
        if is_wary { cautious(&fit.objective(fit.accuracy().for_tests(), &quiet), &fit.estimate)? } else { None };
    let cautious = shortest.map(|own| Posterior::new(&fit.response, &own, fit.accuracy(), &quiet)).transpose()?;
    let mut ensemble = None;
    if let Some(averaging) = &mut fit.averaging {
        let mut members = Ensemble::new(&fit.response, &averaging.draws, fit.model.scale.given(), &quiet)?;
        averaging.left_out = members.leave_one_out(&watch.part(0.7, 1.0))?;
        let is_open = fit.model.scale == Scale::Cv && fit.response.known_scale(&fit.estimate.covariance).is_none();
        if let Some(factor) = size_of_runs(averaging).filter(|_| is_open && fit.response.data.inputs() > 1) {
            members.rescale(factor * factor);
            averaging.left_out = members.leave_one_out(&quiet)?;
            fit.calibration.iter_mut().for_each(|own| own.scale = own.scale * (factor * factor));
        }
        ensemble = Some(members);
    }
    fit.posteriors = Some(Arc::new(Posteriors { fitted, cautious, ensemble }));
    Ok(fit)
}
