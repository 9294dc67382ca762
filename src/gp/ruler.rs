//! Distances between places that depend on neither the fit, the units nor the order of the columns.

use super::{Data, Points};
use crate::numeric::dot;

/// Twice each value's rank, with ties sharing the middle one.
fn ranks(values: &[f64]) -> Vec<u128> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |value: &f64| sorted.partition_point(|v| v < value) + sorted.partition_point(|v| v <= value);
    values.iter().map(|value| rank(value) as u128).collect()
}

/// The inputs in an order that the data decide, so that work done in it is the same however the columns came.
pub fn canonical_inputs(data: &Data) -> Vec<usize> {
    let mut inputs: Vec<usize> = (0..data.inputs()).collect();
    if inputs.len() > 1 {
        let y = ranks(data.y());
        inputs.sort_by_cached_key(|&input| {
            let x = ranks(data.points().input(input));
            [1, 2, 3].map(|power| x.iter().zip(&y).map(|(x, y)| x.pow(power) * y).sum::<u128>())
        });
    }
    inputs
}

/// Calibration one input in its own units, and several in shares of their ranges.
#[derive(Clone, Debug)]
pub struct Ruler {
    /// Each input, in canonical order, with what one of its units counts for.
    weights: Vec<(usize, f64)>,
}

impl Ruler {
    pub fn new(data: &Data) -> Self {
        let weight = |input: usize| match data.points().range(input) {
            (low, high) if high > low && data.inputs() > 1 => (input, 1.0 / (high - low)),
            _ => (input, 1.0),
        };
        Self { weights: canonical_inputs(data).into_iter().map(weight).collect() }
    }

    /// The same, blind to one input.
    pub fn without(&self, input: usize) -> Self {
        Self { weights: self.weights.iter().copied().filter(|weight| weight.0 != input).collect() }
    }

    /// Each input in canonical order, with its weight.
    pub fn inputs(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.weights.iter().copied()
    }

    /// The rows sorted by their inputs, taken in canonical order.
    pub fn sorted_rows(&self, points: &Points) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..points.len()).collect();
        if points.inputs() > 1 {
            let key = |row: usize| self.inputs().map(move |(input, _)| points.input(input)[row]);
            rows.sort_by(|&a, &b| key(a).partial_cmp(key(b)).unwrap_or(std::cmp::Ordering::Equal));
        }
        rows
    }

    pub fn is_same_place(&self, points: &Points, a: usize, b: usize) -> bool {
        self.inputs().all(|(input, _)| points.input(input)[a] == points.input(input)[b])
    }

    /// The squared distance from `at` to each of `points`.
    pub fn squares(&self, points: &Points, at: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; points.len()];
        for (input, weight) in self.inputs() {
            let from = at[input];
            sums.iter_mut().zip(points.input(input)).for_each(|(sum, x)| *sum += ((x - from) * weight).powi(2));
        }
        sums
    }

    /// How far `at` overshoots a range for each input, along the input where it does so most.
    pub fn outside(&self, ranges: &[(f64, f64)], at: &[f64]) -> f64 {
        let overshoot =
            |(input, weight): (usize, f64)| (ranges[input].0 - at[input]).max(at[input] - ranges[input].1) * weight;
        self.inputs().map(overshoot).fold(0.0, f64::max)
    }

    /// Whether `at` is shown to lie further than `limit` from the convex hull of the points, by Gilbert's walk to it.
    pub fn is_off_the_hull(&self, points: &Points, at: &[f64], limit: f64) -> bool {
        const MOST_STEPS: usize = 50;
        let offset =
            |row: usize| self.inputs().map(|(input, weight)| (points.input(input)[row] - at[input]) * weight).collect();
        let offsets: Vec<Vec<f64>> = (0..points.len()).map(offset).collect();
        let least = |size: &dyn Fn(&[f64]) -> f64| offsets.iter().min_by(|a, b| size(a).total_cmp(&size(b)));
        let Some(mut nearest) = least(&|row| dot(row, row)).cloned() else { return false };
        for _ in 0..MOST_STEPS {
            // The distance is at most that to `nearest`, and at least that to the plane across it through `corner`.
            let (length, Some(corner)) = (dot(&nearest, &nearest).sqrt(), least(&|row| dot(row, &nearest))) else {
                break;
            };
            if length <= limit || dot(corner, &nearest) > limit * length {
                return length > limit;
            }
            let step: Vec<f64> = corner.iter().zip(&nearest).map(|(corner, nearest)| corner - nearest).collect();
            let share = (-dot(&nearest, &step) / dot(&step, &step)).min(1.0);
            nearest.iter_mut().zip(step).for_each(|(nearest, step)| *nearest += share * step);
        }
        false
    }

    /// How far `at` is from the nearest of a data set's points.
    pub fn nearest(&self, points: &Points, at: &[f64]) -> f64 {
        if points.inputs() > 1 {
            return self.squares(points, at).into_iter().fold(f64::INFINITY, f64::min).sqrt();
        }
        let x = points.input(0);
        let right = x.partition_point(|&x| x < at[0]);
        x[right.saturating_sub(1)..x.len().min(right + 1)].iter().fold(f64::INFINITY, |d, x| d.min((x - at[0]).abs()))
    }
}
