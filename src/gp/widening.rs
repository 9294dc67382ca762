//! Widening the CV band to what whole places need, and to what they need when they had no say in the lengthscales.

use super::error::within_reach;
use super::fit::Measures;
use super::leave_out::{Miss, PLACES_FOR_A_LENGTHSCALE, place_folds};
use super::places::{Places, Sharing};
use super::search::Status;
use super::{Error, Fit, Model, Scale};
use crate::numeric::stats::{mean, mean_square};
use crate::numeric::watch::Watch;

/// How far ahead, in log score summed over the runs, a λ for each input often gets by luck alone.
const LUCK: f64 = 30.0;

fn mean_z_squared(misses: &[Vec<Miss>]) -> Option<f64> {
    Some(mean_square(&misses.iter().flatten().map(Miss::z).collect::<Vec<_>>())).filter(|mean| mean.is_finite())
}

impl Fit {
    /// How many lengthscales were estimated, if the places are few for them.
    pub(super) fn tuned_on_few(&self, places: &Places) -> Option<usize> {
        let tuned = self.estimate.statuses.iter().filter(|&&status| status != Status::Fixed).count();
        (tuned > 1 && places.count < PLACES_FOR_A_LENGTHSCALE * tuned).then_some(tuned)
    }

    /// Whether the lengthscales were tuned on so few places that an honest test must estimate them again.
    pub(crate) fn is_flattered(&self) -> bool {
        let is_few = |measures: &Measures| self.tuned_on_few(&measures.places).is_some() && measures.places.count > 4;
        self.measures.as_ref().is_some_and(is_few) && !self.is_all_noise()
    }

    /// Repeats the fit without each fold, and widens the CV band if the misses then are larger.
    fn cross_validate_by_refitting(&mut self, watch: &Watch) -> Result<(), Error> {
        let (Some(measures), rows) = (&self.measures, self.problem.len()) else { return Ok(()) };
        let misses =
            self.misses(&place_folds(&measures.places, rows, if rows <= 200 { 10 } else { 4 }), true, watch)?;
        if let (Some(optimism), Some(measures)) = (mean_z_squared(&misses), &mut self.measures) {
            measures.by_place = Some(misses);
            measures.optimism = Some(optimism);
            self.widen(Some(optimism));
        }
        Ok(())
    }

    /// Leaves out whole places where rows share them, and widens the CV band at new places if they need it.
    pub(super) fn cross_validate_by_place(&mut self, watch: &Watch) -> Result<(), Error> {
        let shared = self.measures.as_ref().filter(|measures| measures.places.sharing.is_some());
        let (Some(measures), rows) = (shared, self.problem.len()) else { return Ok(()) };
        let folds = place_folds(&measures.places, rows, if rows <= 500 { 100 } else { 10 });
        let misses = self.misses(&folds, false, watch)?;
        if let (Some(ratio), Some(measures)) = (mean_z_squared(&misses), &mut self.measures) {
            measures.by_place = Some(misses);
            measures.at_new_places = Some(ratio);
            self.widen(Some(ratio));
        }
        Ok(())
    }

    /// Multiplies the variance of a CV band by a mean of z², if that is above 1.
    pub(super) fn widen(&mut self, ratio: Option<f64>) {
        let factor = ratio.filter(|&ratio| ratio > 1.0 && self.model.scale == Scale::Cv);
        if let (Some(factor), Some(measures)) = (factor, &mut self.measures) {
            measures.widening *= factor;
            measures.by_place.iter_mut().flatten().flatten().for_each(|miss| miss.sd *= factor.sqrt());
        }
    }

    /// One that ties the lengthscales across runs, unless this fit predicts new runs clearly better. Only a model that
    /// leaves everything to the data has that choice.
    pub(super) fn tested_by_refitting(mut self, watch: &Watch) -> Result<Self, Error> {
        let is_open = Model { level: Model::default().level, ..self.model.clone() } == Model::default();
        let swept = match self.measures.as_ref().and_then(|measures| measures.places.sharing) {
            Some(Sharing::Runs(input, _)) if is_open && self.problem.data.inputs() > 2 => Some(input),
            _ => None,
        };
        self.cross_validate_by_refitting(&watch.step(0, 1 + usize::from(swept.is_some())))?;
        let tied = |_| within_reach(self.rival(&self.model, swept, &watch.step(1, 2)));
        let margin = LUCK / self.measures.as_ref().map_or(1, |measures| measures.places.count) as f64;
        let is_better =
            |tied: &Self| tied.log_score().zip(self.log_score()).is_some_and(|(tied, own)| tied < own + margin);
        let tied = swept.map(tied).transpose()?.flatten().filter(is_better);
        Ok(tied.map(|tied| Self { repeated_lines: self.repeated_lines.clone(), ..tied }).unwrap_or(self))
    }

    /// Another model on the same data, searched in `f64` and tested as this one was.
    pub(crate) fn rival(&self, model: &Model, tied_but: Option<usize>, watch: &Watch) -> Result<Self, Error> {
        let mut rival = Self::quickly(self.problem.data.clone(), model, tied_but, &watch.silent())?;
        if self.is_flattered() || rival.is_flattered() {
            rival.cross_validate_by_refitting(watch)?;
        }
        Ok(rival)
    }

    /// The mean of z² + log variance over the places left out.
    fn log_score(&self) -> Option<f64> {
        let scores =
            self.places_left_out().iter().map(|miss| miss.z().powi(2) + 2.0 * miss.sd.ln()).collect::<Vec<_>>();
        Some(mean(&scores)).filter(|score| score.is_finite())
    }
}
