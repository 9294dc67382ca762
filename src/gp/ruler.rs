//! Distances between places that depend on neither the fit, the units nor the order of the columns.

use rayon::prelude::*;

use super::sizes::{MANY_ROWS, MOST_DENSE_ROWS};
use super::{Data, Points};
use crate::numeric::tree::Tree;
use crate::numeric::{dot, scattered};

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
    // Past this, ranking would take longer than an approximation gains from it.
    if inputs.len() > 1 && data.len() <= MOST_DENSE_ROWS {
        let y = ranks(data.y());
        inputs.sort_by_cached_key(|&input| {
            let x = ranks(data.points().input(input));
            [1, 2, 3].map(|power| x.iter().zip(&y).map(|(x, y)| x.pow(power) * y).sum::<u128>())
        });
    }
    inputs
}

/// Measures one input in its own units, and several in shares of their ranges.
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

    /// A place in the ruler's units, measured from `origin`.
    fn coordinates(&self, at: impl Fn(usize) -> f64, origin: &[f64]) -> impl Iterator<Item = f64> {
        self.inputs().map(move |(input, weight)| (at(input) - origin[input]) * weight)
    }

    /// For finding distances to these points, of which there is at least one.
    pub fn survey(&self, points: &Points) -> Survey {
        let origin = if points.inputs() == 1 { vec![0.0] } else { points.point(0) };
        let all: Vec<f64> = (0..points.len())
            .flat_map(|row| self.coordinates(move |input| points.input(input)[row], &origin))
            .collect();
        Survey { tree: Tree::new(&all, self.weights.len()), ruler: self.clone(), origin }
    }
}

/// Some points, arranged to find the nearest.
#[derive(Clone, Debug)]
pub struct Survey {
    ruler: Ruler,
    origin: Vec<f64>,
    tree: Tree,
}

impl Survey {
    fn place(&self, at: &[f64]) -> Vec<f64> {
        self.ruler.coordinates(|input| at[input], &self.origin).collect()
    }

    /// How far `at` is from the nearest of the points.
    pub fn nearest(&self, at: &[f64]) -> f64 {
        self.nearest_of(at, |_| true)
    }

    /// The same among the rows that `keep` picks.
    pub fn nearest_of(&self, at: &[f64], keep: impl Fn(usize) -> bool) -> f64 {
        let found = self.tree.nearest(&self.place(at), 1, self.tree.len(), |row| keep(row as usize));
        found.first().map_or(f64::INFINITY, |own| own.0.sqrt())
    }

    /// The rows of the `count` nearest.
    pub fn rows_near(&self, at: &[f64], count: usize) -> impl Iterator<Item = usize> + use<> {
        self.tree.nearest(&self.place(at), count, self.tree.len(), |_| true).into_iter().map(|own| own.1 as usize)
    }

    /// Points whose convex hull is that of them all or, of very many, nearly: the furthest in many directions.
    pub fn corners(&self) -> Vec<Vec<f64>> {
        const DIRECTIONS: usize = 256;
        let all = || (0..self.tree.len()).map(|position| self.tree.point(position).1);
        if self.tree.len() <= MANY_ROWS {
            return all().map(<[f64]>::to_vec).collect();
        }
        let furthest = |k: usize| {
            let inputs = self.ruler.weights.len();
            let direction: Vec<f64> = (0..inputs).map(|axis| scattered(k * inputs + axis) - 0.5).collect();
            all()
                .map(|point| (dot(point, &direction), point))
                .fold((f64::MIN, &[][..]), |a, b| if b.0 > a.0 { b } else { a })
                .1
                .to_vec()
        };
        let mut corners: Vec<Vec<f64>> = (0..DIRECTIONS).into_par_iter().map(furthest).collect();
        corners.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        corners.dedup();
        corners
    }

    /// Whether `at` is shown to lie further than `limit` from the convex hull of `corners`, by Gilbert's walk to it.
    pub fn is_off_the_hull(&self, corners: &[Vec<f64>], at: &[f64], limit: f64) -> bool {
        const MOST_STEPS: usize = 50;
        let at = self.place(at);
        let offset = |corner: &Vec<f64>| corner.iter().zip(&at).map(|(a, b)| a - b).collect::<Vec<f64>>();
        let least = |size: &dyn Fn(&Vec<f64>) -> f64| {
            corners.iter().map(|own| (size(own), own)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|own| offset(own.1))
        };
        let Some(mut nearest) = least(&|own| own.iter().zip(&at).map(|(a, b)| (a - b) * (a - b)).sum()) else {
            return false;
        };
        for _ in 0..MOST_STEPS {
            // The distance is at most that to `nearest`, and at least that to the plane across it through `corner`.
            let (length, Some(corner)) = (dot(&nearest, &nearest).sqrt(), least(&|own| dot(own, &nearest))) else {
                break;
            };
            if length <= limit || dot(&corner, &nearest) > limit * length {
                return length > limit;
            }
            let step: Vec<f64> = corner.iter().zip(&nearest).map(|(corner, nearest)| corner - nearest).collect();
            let share = (-dot(&nearest, &step) / dot(&step, &step)).min(1.0);
            nearest.iter_mut().zip(step).for_each(|(nearest, step)| *nearest += share * step);
        }
        false
    }
}
