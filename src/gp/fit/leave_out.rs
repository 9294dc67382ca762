//! Predicting some rows from the others, under the fitted parameters.

use std::sync::Arc;

use super::folds::{Fold, Miss, each_fold, scaled};
use super::observed::Observed;
use super::predict::Belief;
use super::record::{Fit, Posteriors};
use crate::gp::error::within_reach;
use crate::gp::solver;
use crate::gp::{Data, Error};
use crate::numeric::stats::band_multiplier;
use crate::numeric::watch::Watch;

impl Fit {
    /// The misses of some rows of any data, with their interval scores. A row that gets no band is left out.
    pub(crate) fn scored_misses(&self, data: &Data, rows: &[usize], watch: &Watch) -> Result<Vec<Miss>, Error> {
        self.check_places(data.points())?;
        let (band, tails) = ((self.model.level, band_multiplier(self.model.level)), self.mends.tails.as_ref());
        let miss = |row: usize, belief: Belief| belief.scored_miss(row, data.y()[row], band, tails);
        self.judged(self.posteriors.as_deref(), (data, rows), watch, miss)
    }

    /// The same without scores, from the rows that `posteriors` know.
    pub(super) fn misses_by(
        &self,
        posteriors: Option<&Posteriors>,
        data: &Data,
        rows: &[usize],
        watch: &Watch,
    ) -> Result<Vec<Miss>, Error> {
        self.judged(posteriors, (data, rows), watch, |row, belief| {
            belief.miss(row, data.y()[row], self.mends.tails.as_ref())
        })
    }

    fn judged(
        &self,
        posteriors: Option<&Posteriors>,
        (data, rows): (&Data, &[usize]),
        watch: &Watch,
        miss: impl Fn(usize, Belief) -> Option<Miss> + Sync,
    ) -> Result<Vec<Miss>, Error> {
        let Some(posteriors) = posteriors.filter(|_| self.calibration.is_some()) else { return Ok(Vec::new()) };
        let (at, observed) = (self.data().facing(&data.points().select(rows)), Observed::Rows(data, rows));
        let misses = self.with_beliefs(posteriors, (&at, observed), watch, |i, belief| miss(rows[i], belief))?;
        Ok(misses.into_iter().flatten().collect())
    }

    /// The misses of some rows of larger data under this fit's parameters, each predicted from all the others.
    pub(crate) fn left_out_of(&self, whole: &Arc<Data>, rows: &[usize], watch: &Watch) -> Result<Vec<Miss>, Error> {
        let (Some(calibration), whole) = (self.calibration(), self.response.of_other(self.weighed(whole, watch)?)?)
        else {
            return Ok(Vec::new());
        };
        let posteriors = self.posteriors_on(&whole, watch)?;
        if let Some(ensemble) = &posteriors.ensemble {
            let all = ensemble.leave_one_out(watch)?;
            return Ok(rows.iter().map(|&row| self.with_tails(&whole.data, all[row])).collect());
        }
        let left_out = posteriors.fitted.leave_one_out(watch)?.value;
        let misses = rows.iter().copied().map(scaled(&left_out, &whole, calibration.band_scale()));
        Ok(misses.map(|miss| self.with_tails(&whole.data, miss)).collect())
    }

    /// The rows' misses when their places are left out, in order.
    pub(crate) fn places_left_out(&self) -> Vec<Miss> {
        let by_place = self.calibration().and_then(|calibration| calibration.by_place.as_ref());
        let Some(mut misses) = by_place.map(|folds| folds.concat()) else { return self.rows_left_out() };
        misses.sort_by_key(|miss| miss.row);
        misses
    }

    /// Each row's miss when predicted from all the others, under the σ² for single rows.
    pub(crate) fn rows_left_out(&self) -> Vec<Miss> {
        let (Some(calibration), x) = (self.calibration(), self.data().x()) else { return Vec::new() };
        if let Some(averaging) = &self.averaging {
            return averaging.left_out.iter().map(|&miss| self.with_tails(self.data(), miss)).collect();
        }
        let misses = (0..x.len()).map(scaled(&calibration.left_out, &self.response, calibration.scale));
        let Some(matched) = calibration.matched else {
            return misses.map(|miss| self.with_tails(self.data(), miss)).collect();
        };
        let sd = |row: usize| match row == 0 || row + 1 == x.len() {
            true => f64::NAN,
            false => self.response.unit * matched.variance(x[row] - x[row - 1], x[row + 1] - x[row]).sqrt(),
        };
        misses.map(|miss| Miss::new(miss.row, miss.miss, sd(miss.row))).collect()
    }

    /// What `predict` gives for each fold from the rows that it keeps and those that it asks for. A fold that leaves
    /// too few rows, or that precision does not reach, has no misses.
    pub(super) fn over_folds(
        &self,
        folds: &[Fold],
        watch: &Watch,
        predict: impl Fn(&[usize], &[usize], &Watch) -> Result<Vec<Miss>, Error> + Sync,
    ) -> Result<Vec<Vec<Miss>>, Error> {
        let misses = |fold: &Fold, watch: &Watch| {
            let (data, kept) = (self.data(), fold.kept(self.data().len()));
            if kept.iter().filter(|&&row| !data.is_slope(row)).count() < 2.max(self.response.restrictions() + 1) {
                return Ok(Vec::new());
            }
            match predict(&kept, &fold.values(data), watch) {
                Err(Error::TooFewRows(_) | Error::Collinear) => Ok(Vec::new()),
                result => Ok(within_reach(result)?.unwrap_or_default()),
            }
        };
        each_fold(folds, solver::is_large(&self.response, self.covariance()), watch, misses)
    }

    pub(super) fn misses_as_fitted(&self, folds: &[Fold], watch: &Watch) -> Result<Vec<Vec<Miss>>, Error> {
        self.over_folds(folds, watch, |kept, asked, watch| {
            let posteriors = self.posteriors_on(&self.response.select(kept), &watch.part(0.0, 0.5))?;
            self.misses_by(Some(&posteriors), self.data(), asked, &watch.part(0.5, 1.0))
        })
    }
}
