//! Step 4: where places are few, test the band on rows that had no say in the lengthscales.
//!
//! Leaving rows out keeps the λ that were tuned on them. With many λ and few places that flatters the fit: pure
//! noise in ten inputs can look well predicted. There the parameters are estimated again without each fold.

use std::sync::Arc;

use super::by_place::{mean_z_squared, widen, widen_by_place};
use super::calibration::MATERIAL;
use super::folds::{Fold, Miss, place_folds};
use super::measure::measure;
use super::record::Fit;
use super::search::{Searched, search, search_again};
use crate::gp::data::RowNoise;
use crate::gp::error::within_reach;
use crate::gp::estimate::Method;
use crate::gp::model::Mend;
use crate::gp::places::Sharing;
use crate::gp::sizes::FEW_ROWS_OF_SEVERAL_INPUTS;
use crate::gp::{Error, KernelChoice, Model};
use crate::numeric::stats::mean;
use crate::numeric::watch::Watch;

/// How far ahead, in log score summed over the runs, a λ for each input often gets by luck alone.
const LUCK: f64 = 30.0;

/// Few warped runs of a simulator are missed most in corners, which the folds seldom show. The sd is multiplied by this.
const WARP_MARGIN: f64 = 1.15;

/// In `f64`.
const QUICK: Method = Method { refine: false, is_markov: false, tied_but: None };

/// Steps 2 and 3.
fn with_band(searched: Searched, watch: &Watch) -> Result<Fit, Error> {
    let mut fit = measure(searched, &watch.silent())?;
    widen_by_place(&mut fit, &watch.silent())?;
    Ok(fit)
}

fn misses_refitted(fit: &Fit, folds: &[Fold], watch: &Watch) -> Result<Vec<Vec<Miss>>, Error> {
    let is_sum = matches!(fit.model.kernel, KernelChoice::Sum(_));
    let model = Model {
        kernel: if is_sum { fit.model.kernel } else { KernelChoice::Given(fit.kernel()) },
        ..fit.model.clone()
    };
    // A noise level that is fitted again must find the rows' own.
    let unseen =
        if fit.has_many_mends() { Arc::new(fit.data().with_noise(RowNoise::default())) } else { fit.data().clone() };
    fit.over_folds(folds, watch, |kept, asked, watch| {
        let mut rest =
            with_band(search_again(fit, kept, &model, Method { tied_but: fit.tied_but(), ..QUICK }, watch)?, watch)?;
        widen(&mut rest, fit.calibration().and_then(|calibration| calibration.optimism));
        rest.misses_by(rest.posteriors.as_deref(), &unseen, asked, &watch.silent())
    })
}

/// Repeats the fit without each fold, and widens the CV band if the misses then are larger.
fn cross_validate(fit: &mut Fit, watch: &Watch) -> Result<(), Error> {
    let (Some(calibration), rows) = (fit.calibration(), fit.data().len()) else { return Ok(()) };
    let folds = place_folds(
        &calibration.places,
        rows,
        if rows <= FEW_ROWS_OF_SEVERAL_INPUTS && !fit.has_many_mends() { 10 } else { 4 },
    );
    let misses = misses_refitted(fit, &folds, watch)?;
    if let (Some(optimism), Some(calibration)) = (mean_z_squared(&misses), &mut fit.calibration) {
        (calibration.by_place, calibration.optimism) = (Some(misses), Some(optimism));
        widen(fit, Some(optimism));
    }
    let is_warped = fit.has_many_mends() && fit.mends.has(Mend::Warp);
    if is_warped && rows <= FEW_ROWS_OF_SEVERAL_INPUTS && fit.noise_share() < MATERIAL {
        widen(fit, Some(WARP_MARGIN.powi(2)));
    }
    Ok(())
}

/// The mean of z² + log variance over the places left out.
fn log_score(fit: &Fit) -> Option<f64> {
    let scores: Vec<f64> = fit.places_left_out().iter().map(|miss| miss.z.powi(2) + 2.0 * miss.sd.ln()).collect();
    Some(mean(&scores)).filter(|score| score.is_finite())
}

/// The swept input, if the runs' lengthscales may be tied. Only a model that leaves everything to the data has that
/// choice.
fn tiable(fit: &Fit) -> Option<usize> {
    let is_open = Model { level: fit.model.level, parts: fit.model.parts.clone(), ..Model::default() } == fit.model;
    match fit.calibration()?.places.sharing? {
        Sharing::Runs(input, _)
            if is_open && fit.data().inputs() > 2 && fit.covariance().offsets().is_none() && !fit.has_many_mends() =>
        {
            Some(input)
        }
        _ => None,
    }
}

/// Also replaces the fit by one that ties the lengthscales across runs, unless it predicts new runs clearly better.
pub(super) fn widen_by_refitting(fit: &mut Fit, watch: &Watch) -> Result<(), Error> {
    let swept = tiable(fit);
    cross_validate(fit, &watch.step(0, 1 + usize::from(swept.is_some())))?;
    let tie = |swept: usize| {
        let (rows, watch) = ((0..fit.data().len()).collect::<Vec<_>>(), watch.step(1, 2));
        let searched =
            search_again(fit, &rows, &fit.model, Method { tied_but: Some(swept), ..QUICK }, &watch.silent())?;
        fit.tested_alike(searched, &watch)
    };
    let tied = swept.map(|swept| within_reach(tie(swept))).transpose()?.flatten();
    let margin = LUCK / fit.calibration().map_or(1, |calibration| calibration.places.count) as f64;
    let is_better = |tied: &Fit| log_score(tied).zip(log_score(fit)).is_some_and(|(tied, own)| tied < own + margin);
    if let Some(tied) = tied.filter(is_better) {
        *fit = Fit { repeated_lines: fit.repeated_lines.clone(), unmended: fit.unmended.clone(), ..tied };
    }
    Ok(())
}

impl Fit {
    /// Each fold's misses, where precision gives a band. If the places are few, the parameters too come from the others.
    pub(crate) fn misses(&self, folds: &[Fold], watch: &Watch) -> Result<Vec<Vec<Miss>>, Error> {
        if self.is_flattered() { misses_refitted(self, folds, watch) } else { self.misses_as_fitted(folds, watch) }
    }

    /// Another model on the same data, searched in `f64` and tested as this one was.
    pub(crate) fn rival(&self, model: &Model, watch: &Watch) -> Result<Self, Error> {
        let data = self.unmended.as_ref().map_or(self.data(), |own| &own.response.data);
        self.tested_alike(search(data.clone(), model, QUICK, &watch.silent())?, watch)
    }

    fn tested_alike(&self, searched: Searched, watch: &Watch) -> Result<Self, Error> {
        let mut rival = with_band(searched, watch)?;
        if self.is_flattered() || rival.is_flattered() {
            cross_validate(&mut rival, watch)?;
        }
        Ok(rival)
    }
}
