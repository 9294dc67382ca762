//! Step 2: factor the covariance, leave each row out, and size the band.

use std::sync::Arc;

use super::calibration::{Calibration, MATERIAL};
use super::collapse::limit;
use super::ensemble::Ensemble;
use super::record::{Fit, Posteriors, rounding_variance};
use crate::gp::error::within_reach;
use crate::gp::estimate::cautious;
use crate::gp::matched::Matched;
use crate::gp::places::Places;
use crate::gp::ruler::Ruler;
use crate::gp::scales::Scales;
use crate::gp::{Error, Posterior, Scale};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// The least σ² at which noise that matters to the band is no less than the data's rounding.
fn least_scale(fit: &Fit, noise_share: f64) -> Wide {
    let applies = fit.rounding_step > 0.0 && fit.model.scale.given().is_none() && noise_share > MATERIAL;
    if applies { rounding_variance(fit.rounding_step) / fit.covariance().nugget } else { Wide::ZERO }
}

/// `None` where the band collapses.
fn calibrate(fit: &Fit, posterior: &Posterior, watch: &Watch) -> Result<Option<Calibration>, Error> {
    let (evidence, left_out) = (posterior.evidence(watch)?, posterior.leave_one_out(watch)?.value);
    let scales = Scales::new(&fit.response, &evidence, &left_out, fit.model.icv_ends);
    let noise_share = (fit.covariance().nugget.ln() - left_out.log_variances / fit.response.len() as f64).exp();
    // Draws of σ² lie about the ML estimate.
    let estimator = if fit.is_averaged() && fit.model.scale.given().is_none() { Scale::Ml } else { fit.model.scale };
    let (estimated, least) = (scales.of(estimator).or(scales.cv).unwrap_or(Wide::ZERO), least_scale(fit, noise_share));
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
    }))
}

pub(super) fn measure(fit: &mut Fit, watch: &Watch) -> Result<(), Error> {
    if fit.estimate.polynomial.is_some() {
        return Ok(());
    }
    let fitted = Posterior::new(&fit.response, fit.covariance(), fit.accuracy(), &watch.part(0.0, 0.4))?;
    fit.calibration = calibrate(fit, &fitted, &watch.part(0.4, 0.7))?;
    let (is_wary, quiet) = (fit.calibration().is_some_and(|own| fit.is_tuned_on_few(&own.places)), watch.silent());
    let shortest =
        if is_wary { cautious(&fit.objective(fit.accuracy().for_tests(), &quiet), &fit.estimate)? } else { None };
    let cautious = shortest.map(|own| Posterior::new(&fit.response, &own, fit.accuracy(), &quiet)).transpose()?;
    let mut ensemble = None;
    if let Some(averaging) = &mut fit.averaging {
        let members = Ensemble::new(&fit.response, &averaging.draws, fit.model.scale.given(), &quiet)?;
        (averaging.left_out, ensemble) = (members.leave_one_out(&watch.part(0.7, 1.0))?, Some(members));
    }
    fit.posteriors = Some(Arc::new(Posteriors { fitted, cautious, ensemble }));
    Ok(())
}
