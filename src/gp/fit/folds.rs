//! Rows that are left out together, and how they were missed.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::gp::average::{Mixture, Normal};
use crate::gp::model::Transform;
use crate::gp::places::Places;
use crate::gp::solver::Residuals;
use crate::gp::{Data, Error, Response};
use crate::numeric::scattered;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// A test of this many places measures a coverage to half a point, so more would only cost time.
pub(super) const ENOUGH_PLACES: usize = 2000;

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
    /// The standard normal value with as much probability below it as the row had: miss/sd, for a normal band.
    pub z: f64,
    /// The band's interval score, where it was worked out from the band's own ends; otherwise NaN.
    pub interval: f64,
}

impl Miss {
    pub fn new(row: usize, miss: f64, sd: f64) -> Self {
        Self { row, miss, sd, z: if miss == 0.0 { 0.0 } else { miss / sd }, interval: f64::NAN }
    }

    pub(super) fn under(row: usize, y: f64, prediction: &Mixture) -> Self {
        let (mean, sd) = prediction.moments();
        Self { z: prediction.z(y), ..Self::new(row, y - mean, sd) }
    }

    /// In the units of y, from those of its transform.
    pub(super) fn untransformed(self, y: f64, transform: Transform) -> Self {
        let normal = [Normal { transform, mean: transform.apply(y) - self.miss, sd: self.sd, weight: 1.0 }];
        if transform == Transform::NONE { self } else { Self::under(self.row, y, &Mixture(&normal)) }
    }

    /// Under a band so many times as wide.
    pub(super) fn widened(self, factor: f64) -> Self {
        Self { sd: self.sd * factor, z: self.z / factor, ..self }
    }
}

/// A row's miss among residuals in the unit of `response`, for a band of this σ².
pub(super) fn scaled<'a>(residuals: &'a Residuals, response: &'a Response, scale: Wide) -> impl Fn(usize) -> Miss + 'a {
    let factor = (scale / residuals.unit).sqrt().to_f64();
    move |row| {
        Miss::new(row, residuals.misses[row] * response.unit, factor * residuals.sds[row])
            .untransformed(response.data.y()[row], response.transform)
    }
}

/// Whole places, dealt in turn to at most `most` folds. Of very many places, only the first folds are given.
pub fn place_folds(places: &Places, rows: usize, most: usize) -> Vec<Fold> {
    let count = most.min(places.count);
    let needed = (count * ENOUGH_PLACES).div_ceil(places.count).min(count);
    // Dealt in turn, the places of a large grid would fall into lines.
    let turn = |place: usize| {
        if places.count > 5 * ENOUGH_PLACES { (scattered(place) * count as f64) as usize } else { place % count }
    };
    (0..needed).map(|fold| Fold::of(rows, |row| turn(places.of(row)) == fold)).collect()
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
