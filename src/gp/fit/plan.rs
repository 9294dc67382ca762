//! Which forecasts a backtest makes: from many origins, at each distance from the furthest down to the next place.

use super::folds::Miss;
use crate::gp::places::Places;
use crate::gp::series::EPOCHS;
use crate::numeric::{scattered, spaced};

/// Forecasts go this share of the data's span ahead.
pub const FURTHEST_AHEAD: f64 = 1.0 / 3.0;
/// Each distance tested is this many times shorter than the last.
pub const LADDER: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Forwards,
    Backwards,
}

/// The forecasts up to one distance.
#[derive(Clone, Debug)]
pub struct Lead {
    /// The furthest that one went.
    pub distance: f64,
    /// Forecasts that overlap share their errors, so only those a whole horizon apart count.
    pub independent: usize,
    /// Each with the number of rows that it knew.
    pub misses: Vec<(Miss, usize)>,
}

/// Rows are counted in the direction of travel, and a forecast is how many are known and the row to predict.
pub(super) struct Plan {
    /// Rising.
    pub x: Vec<f64>,
    /// Each horizon, the furthest first, with its forecasts.
    pub ladder: Vec<(f64, Vec<(usize, usize)>)>,
    /// All of them, in order.
    pub asked: Vec<(usize, usize)>,
}

/// Forecasts up to `horizon` ahead along rising `x`, as how many rows are known and the row to predict. Origins
/// overlap, lie at or after row `first`, and never cut a place: `is_cut(n)` says whether rows n − 1 and n differ in it.
fn origins(x: &[f64], first: usize, horizon: f64, is_cut: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
    const MOST_ORIGINS: f64 = 200.0;
    const ORIGINS_IN_A_HORIZON: f64 = 8.0;
    const MOST_TARGETS: usize = 20;
    let reach = horizon * (1.0 + 1e-9);
    let (from, to) = (x[first], x[x.len() - 1] - horizon / 2.0);
    let count = ((to - from) / horizon * ORIGINS_IN_A_HORIZON).clamp(0.0, MOST_ORIGINS) as usize + 1;
    let cut_after = |at: f64| (x.partition_point(|&x| x <= at + 1e-9 * horizon)..x.len()).find(|&known| is_cut(known));
    let mut cuts: Vec<usize> = spaced(from, to.max(from), count).into_iter().filter_map(cut_after).collect();
    cuts.dedup();
    let targets = |known: usize| {
        let within = x[known..].partition_point(|&later| later - x[known - 1] <= reach);
        let count = within.min(MOST_TARGETS);
        // Even strides would fall in step with replicates and cycles. The last target stays at the horizon.
        let back =
            move |k: usize| if k == count { 0 } else { (scattered(known + k) * (within / count) as f64) as usize };
        (1..=count).map(move |k| (known, known + k * within / count - 1 - back(k)))
    };
    cuts.into_iter().flat_map(targets).collect()
}

impl Plan {
    /// `step` is the shortest horizon worth testing.
    pub fn new(x: &[f64], places: &Places, step: f64, direction: Direction) -> Self {
        let (rows, is_mirrored) = (x.len(), direction == Direction::Backwards);
        let own = |row: usize| if is_mirrored { rows - 1 - row } else { row };
        let x: Vec<f64> = (0..rows).map(|row| x[own(row)] * if is_mirrored { -1.0 } else { 1.0 }).collect();
        let (first, is_cut) =
            ((EPOCHS[0] * rows as f64) as usize, |n: usize| places.of(own(n - 1)) != places.of(own(n)));
        let horizons =
            std::iter::successors(Some(FURTHEST_AHEAD * (x[rows - 1] - x[0])), |horizon| Some(horizon / LADDER));
        let ladder: Vec<_> = horizons
            .take_while(|&horizon| horizon >= step)
            .map(|horizon| (horizon, origins(&x, first, horizon, is_cut)))
            .collect();
        let mut asked: Vec<(usize, usize)> = ladder.iter().flat_map(|rung| rung.1.clone()).collect();
        asked.sort_unstable();
        asked.dedup();
        Self { x, ladder, asked }
    }

    /// Which of the epochs an origin lies in.
    pub fn epoch(&self, known: usize) -> usize {
        EPOCHS[1..].partition_point(|share| share * self.x.len() as f64 <= known as f64)
    }

    /// The forecasts of each epoch in turn.
    pub fn by_epoch(&self) -> Vec<&[(usize, usize)]> {
        self.asked.chunk_by(|a, b| self.epoch(a.0) == self.epoch(b.0)).collect()
    }

    pub fn distance(&self, (known, row): (usize, usize)) -> f64 {
        self.x[row] - self.x[known - 1]
    }

    /// From the miss of each forecast asked.
    pub fn leads(&self, misses: &[Miss]) -> Vec<Lead> {
        let lead = |(horizon, pairs): &(f64, Vec<(usize, usize)>)| {
            let miss = |pair: &(usize, usize)| Some((misses[self.asked.binary_search(pair).ok()?], pair.0));
            let mut apart: Vec<usize> =
                pairs.iter().map(|pair| ((self.x[self.x.len() - 1] - self.x[pair.1]) / horizon) as usize).collect();
            apart.sort_unstable();
            apart.dedup();
            let distance = pairs.iter().map(|&pair| self.distance(pair)).fold(0.0, f64::max);
            Lead { distance, independent: apart.len(), misses: pairs.iter().filter_map(miss).collect() }
        };
        self.ladder.iter().map(lead).collect()
    }
}
