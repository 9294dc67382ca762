//! Predicting some rows from the others.
//!
//! Leaving rows out keeps the λ that were tuned on them. With many λ and few places that flatters the fit: pure
//! noise in ten inputs can look well predicted. There the parameters are estimated again without each fold.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::error::within_reach;
use super::fit::Prediction;
use super::places::Places;
use super::{Data, Error, Fit, KernelChoice, Model, Posterior, Problem};
use crate::numeric::watch::Watch;

/// With this many places for each lengthscale, tuning them flatters the fit by too little to matter.
pub const PLACES_FOR_A_LENGTHSCALE: usize = 25;
/// A test of this many places measures a coverage to half a point, so more would only cost time.
const ENOUGH_PLACES: usize = 2000;

/// Rows that are left out together, in rising order, and those of them that are predicted.
#[derive(Clone, Debug)]
pub struct Fold {
    pub left_out: Vec<usize>,
    pub asked: Vec<usize>,
}

impl Fold {
    pub fn of(rows: usize, is_left_out: impl Fn(usize) -> bool) -> Self {
        let left_out: Vec<usize> = (0..rows).filter(|&row| is_left_out(row)).collect();
        Self { asked: left_out.clone(), left_out }
    }

    /// The rows asked for that hold a value and not a slope.
    pub fn values(&self, data: &Data) -> Vec<usize> {
        self.asked.iter().copied().filter(|&row| !data.is_slope(row)).collect()
    }

    /// The rows that remain of so many.
    pub fn kept(&self, rows: usize) -> Vec<usize> {
        let mut left_out = self.left_out.iter().peekable();
        (0..rows).filter(|row| left_out.next_if_eq(&row).is_none()).collect()
    }
}

/// How a row was missed, and the sd that the band claimed for it, in the units of y.
#[derive(Clone, Copy, Debug)]
pub struct Miss {
    pub row: usize,
    pub miss: f64,
    pub sd: f64,
}

impl Miss {
    /// Those of the rows whose prediction has a band.
    pub fn all(data: &Data, rows: &[usize], predictions: &[Prediction]) -> Vec<Self> {
        let miss =
            |(&row, band): (&usize, &Prediction)| Some(Self { row, miss: data.y()[row] - band.mean, sd: band.sd_y? });
        rows.iter().zip(predictions).filter_map(miss).collect()
    }

    pub fn z(&self) -> f64 {
        if self.miss == 0.0 { 0.0 } else { self.miss / self.sd }
    }
}

/// Whole places, dealt in turn to at most `most` folds. Of very many places, only the first folds are given.
pub fn place_folds(places: &Places, rows: usize, most: usize) -> Vec<Fold> {
    let count = most.min(places.count);
    let needed = (count * ENOUGH_PLACES).div_ceil(places.count).min(count);
    (0..needed).map(|fold| Fold::of(rows, |row| places.of(row) % count == fold)).collect()
}

/// `work` on each fold: on all cores, unless each `is_large`.
pub fn each_fold<T: Send>(
    folds: &[Fold],
    is_large: bool,
    watch: &Watch,
    work: impl Fn(&Fold, &Watch) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    if is_large {
        return folds.iter().enumerate().map(|(index, fold)| work(fold, &watch.step(index, folds.len()))).collect();
    }
    let done = AtomicUsize::new(0);
    let one = |fold: &Fold| {
        let result = work(fold, &watch.silent())?;
        watch.progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / folds.len() as f64)?;
        Ok(result)
    };
    folds.par_iter().map(one).collect()
}

impl Fit {
    /// The misses of some rows of a larger problem under this fit's parameters, each predicted from all the others.
    pub(crate) fn left_out_of(&self, whole: &Problem, rows: &[usize], watch: &Watch) -> Result<Vec<Miss>, Error> {
        let Some(measures) = &self.measures else { return Ok(Vec::new()) };
        let posterior = Posterior::new(whole, &self.estimate.covariance, self.demand().for_tests(), watch)?;
        let left_out = posterior.leave_one_out(watch)?.value;
        let factor = (measures.band_scale() / left_out.unit).sqrt().to_f64();
        let miss = |&row: &usize| Miss { row, miss: left_out.misses[row] * whole.unit, sd: factor * left_out.sds[row] };
        Ok(rows.iter().map(miss).collect())
    }

    /// The rows' misses when their places are left out, in order.
    pub(crate) fn places_left_out(&self) -> Vec<Miss> {
        let by_place = self.measures.as_ref().and_then(|measures| measures.by_place.as_ref());
        let Some(mut misses) = by_place.map(|folds| folds.concat()) else { return self.rows_left_out() };
        misses.sort_by_key(|miss| miss.row);
        misses
    }

    /// Each row's miss when predicted from all the others, under the σ² for single rows.
    fn rows_left_out(&self) -> Vec<Miss> {
        let Some(measures) = &self.measures else { return Vec::new() };
        let (left_out, x, unit) = (&measures.left_out, self.problem.data.x(), self.problem.unit);
        let factor = (measures.scale / left_out.unit).sqrt().to_f64();
        let sd = |row: usize| match measures.matched {
            Some(_) if row == 0 || row + 1 == x.len() => f64::NAN,
            Some(matched) => unit * matched.variance(x[row] - x[row - 1], x[row + 1] - x[row]).sqrt(),
            None => factor * left_out.sds[row],
        };
        (0..x.len()).map(|row| Miss { row, miss: left_out.misses[row] * unit, sd: sd(row) }).collect()
    }

    /// Each fold's misses, where precision gives a band. With `refit` its parameters come from the other rows too.
    pub(crate) fn misses(&self, folds: &[Fold], refit: bool, watch: &Watch) -> Result<Vec<Vec<Miss>>, Error> {
        let misses = |fold: &Fold, watch: &Watch| match self.fold_misses(fold, refit, watch) {
            Err(Error::TooFewRows(_)) => Ok(Vec::new()),
            result => Ok(within_reach(result)?.unwrap_or_default()),
        };
        each_fold(folds, super::solver::is_large(&self.problem, self.kernel()), watch, misses)
    }

    fn fold_misses(&self, fold: &Fold, refit: bool, watch: &Watch) -> Result<Vec<Miss>, Error> {
        let data = &self.problem.data;
        let kept = fold.kept(data.len());
        let values = kept.iter().filter(|&&row| !data.is_slope(row)).count();
        if values < 2 {
            return Err(Error::TooFewRows(values));
        }
        let asked = fold.values(data);
        let at = data.points().select(&asked);
        let predictions = if refit {
            let model = Model { kernel: KernelChoice::Given(self.kernel()), ..self.model.clone() };
            let mut rest = Fit::quickly(Arc::new(data.select(&kept)), &model, self.method.tied_but, watch)?;
            rest.widen(self.measures.as_ref().and_then(|measures| measures.optimism));
            rest.predict_watched(&at, watch)?
        } else {
            self.predict_from(&self.problem.select(&kept), &at, self.demand().for_tests(), watch)?
        };
        Ok(Miss::all(data, &asked, &predictions))
    }
}
