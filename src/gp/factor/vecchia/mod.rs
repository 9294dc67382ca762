//! Vecchia's approximation, for many rows of several inputs: each place is conditioned on m earlier ones, in O(N·m³).
//!
//! That makes C⁻¹ = BᵀD⁻¹B for a sparse B of weights and the variances D that remain. It is exact at m = N − 1.

mod lanes;
mod plan;
mod pooled;

use std::sync::Arc;

use rayon::prelude::*;

use super::{Checked, Columns, Draws, Factor, Kriged, Misses, Products, Rounding, Solved};
use crate::gp::Points;
use crate::gp::entries::{BLOCK, Block, Gram, Matrix};
use crate::gp::model::terms::Terms;
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::wide::Wide;
pub use plan::Plan;
use plan::{BATCH, NOBODY};
use pooled::Pooled;

/// A noise that takes all the weight from a neighbour.
const DEAFENING: f64 = 1e200;

/// How a response is approximated.
#[derive(Clone, Debug)]
pub struct Approximation {
    pub neighbours: usize,
    /// Neighbours that stay as the covariance changes, which keeps a search's objective smooth.
    pub pinned: Option<Arc<Plan>>,
}

pub struct Vecchia {
    columns: Columns,
    matrix: Matrix<Gram>,
    plan: Arc<Plan>,
    pooled: Pooled,
}

/// A place as some others predict it.
struct Conditional<'a> {
    others: &'a [u32],
    /// The weights, and then the variance, of a whole block; and which lane is this one's.
    row: &'a [Block],
    lane: usize,
}

impl Conditional<'_> {
    fn weights(&self) -> impl Iterator<Item = (usize, f64)> {
        self.others
            .iter()
            .zip(self.row)
            .filter(|own| *own.0 != NOBODY)
            .map(|(&place, weight)| (place as usize, weight.0[self.lane]))
    }

    fn variance(&self) -> f64 {
        self.row[self.others.len()].0[self.lane]
    }

    fn predict(&self, means: &[f64]) -> f64 {
        self.weights().map(|(place, weight)| weight * means[place]).sum()
    }

    /// The absolute error of the variance in roundings, for entries of this size.
    fn doubt(&self, size: f64) -> f64 {
        size * (1.0 + self.weights().map(|own| own.1 * own.1).sum::<f64>()) * (self.others.len() as f64 + 1.0).sqrt()
    }
}

impl Vecchia {
    pub fn new(columns: Columns, matrix: Matrix<Gram>, plan: Arc<Plan>) -> Self {
        Self { pooled: Pooled::new(&columns, &plan.rows, matrix.nugget), columns, matrix, plan }
    }

    /// The variance of an observation.
    fn size(&self) -> f64 {
        self.matrix.terms.iter().map(|term| term.0).sum::<f64>() + self.matrix.nugget
    }

    /// Solves a block of sets of one length. The last of each is the place to predict: one of the data's or, if `new`
    /// gives its coordinates, these terms there. Gives the last row of the triangle.
    fn solve<'a>(
        &self,
        sets: &[&[u32]],
        new: Option<(&[Vec<f64>], Terms)>,
        triangle: &'a mut Vec<Block>,
    ) -> &'a [Block] {
        let (points, size) = (self.columns.data.points(), sets[0].len());
        let (inputs, last_row) = (points.inputs(), size * (size - 1) / 2);
        let mut places = vec![Block::ZERO; size * inputs];
        triangle.clear();
        triangle.resize(last_row + size, Block::ZERO);
        for lane in 0..BLOCK {
            let own = lane.min(sets.len() - 1);
            for (i, &place) in sets[own].iter().enumerate() {
                let at = new.filter(|_| i + 1 == size).map(|new| &new.0[own]);
                let row = self.plan.rows.get(place as usize).map_or(0, |rows| rows.start as usize);
                (0..inputs).for_each(|input| {
                    places[i * inputs + input].0[lane] = at.map_or(points.input(input)[row], |at| at[input])
                });
                triangle[i * (i + 3) / 2].0[lane] = match place {
                    _ if at.is_some() => 0.0,
                    NOBODY => DEAFENING,
                    _ => self.pooled.noise(place as usize),
                };
            }
        }
        for (term, (variance, gram)) in self.matrix.terms.iter().enumerate() {
            let count = size - usize::from(new.is_some_and(|new| !new.1.has(term)));
            gram.add_lanes(points, &places[..count * inputs], *variance, triangle);
        }
        lanes::condition(triangle, size);
        &triangle[last_row..]
    }

    /// What `add` gathers from each place of these sets and its conditional, for runs of them in order. The runs do not
    /// depend on the threads, so nor do the sums.
    fn gather<T: Send>(
        &self,
        sets: &[u32],
        start: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, usize, Conditional) + Sync,
    ) -> Vec<T> {
        const RUN: usize = 16 * BLOCK;
        let width = self.plan.width;
        let run = |sets: &[u32]| {
            let (mut gathered, mut triangle) = (start(), Vec::new());
            for block in sets.chunks(BLOCK * width) {
                let sets: Vec<&[u32]> = block.chunks(width).collect();
                let row = self.solve(&sets, None, &mut triangle);
                for (lane, set) in sets.iter().enumerate() {
                    add(&mut gathered, set[width - 1] as usize, Conditional { others: &set[..width - 1], row, lane });
                }
            }
            gathered
        };
        sets.par_chunks(RUN * width).map(run).collect()
    }

    fn misses(&self, place: usize, own: &Conditional) -> impl Iterator<Item = f64> {
        self.pooled.means.iter().map(move |means| means[place] - own.predict(means))
    }

    /// For what only a series is asked.
    fn no_answer(&self, cases: usize) -> Misses<f64> {
        Misses::new(vec![vec![f64::NAN; cases]; self.columns.all.len()], vec![f64::NAN; cases], f64::INFINITY)
    }
}

impl Factor for Vecchia {
    type Number = f64;

    fn products(&self) -> Products<f64> {
        let (count, size) = (self.columns.all.len(), self.size());
        // The products, then each column's roundings, log det and its squared error, and room for the misses.
        let [roundings, log_det, misses] = [count * count, count * count + count, count * count + count + 2];
        let add = |sums: &mut Vec<f64>, place: usize, own: Conditional| {
            let (variance, (sums, misses)) = (own.variance(), sums.split_at_mut(misses));
            let error = own.doubt(size) / variance;
            misses.iter_mut().zip(self.misses(place, &own)).for_each(|(slot, miss)| *slot = miss);
            for (i, a) in misses.iter().enumerate() {
                misses.iter().enumerate().for_each(|(j, b)| sums[i * count + j] += a * b / variance);
                sums[roundings + i] += error * a * a / variance;
            }
            sums[log_det] += variance.ln();
            sums[log_det + 1] += error * error;
        };
        let runs = self.gather(&self.plan.sets, || vec![0.0; misses + count], add);
        let mut sums: Vec<f64> = (0..misses).map(|index| runs.iter().map(|run| run[index]).sum()).collect();
        let (within, accumulation) = (
            self.pooled.add_within(&self.columns, &self.plan.rows, &mut sums[..roundings]),
            (self.plan.rows.len() as f64).sqrt(),
        );
        Products {
            roundings: sums[roundings..log_det]
                .iter()
                .map(|sum| Rounding { whitened: 0.0, product: sum.sqrt() })
                .collect(),
            log_det: sums[log_det] + within,
            log_det_error: f64::EPSILON * sums[log_det + 1].sqrt(),
            sums: sums[..roundings].to_vec(),
            accumulation,
        }
    }

    fn one_step_ahead(&self) -> Misses<f64> {
        self.no_answer(self.columns.data.len())
    }

    /// The miss is (C⁻¹z)ᵢ/(C⁻¹)ᵢᵢ, of variance 1/(C⁻¹)ᵢᵢ.
    fn leave_one_out(&self, watch: &Watch) -> Result<Misses<f64>, Cancelled> {
        let (places, width, count, size) = (self.plan.rows.len(), self.plan.width, self.columns.all.len(), self.size());
        let (mut precisions, mut misses, mut error) = (vec![0.0; places], vec![vec![0.0; places]; count], 0.0f64);
        // Each place's variance, its doubt, its misses, and its row of B.
        let add = |all: &mut Vec<f64>, place: usize, own: Conditional| {
            all.extend([own.variance(), own.doubt(size)].into_iter().chain(self.misses(place, &own)));
            all.extend(own.row[..width - 1].iter().map(|weight| -weight.0[own.lane]).chain([1.0]));
        };
        for (batch, sets) in self.plan.sets.chunks(BATCH * width).enumerate() {
            watch.progress((batch * BATCH) as f64 / places as f64)?;
            for (set, own) in sets
                .chunks(width)
                .zip(self.gather(sets, Vec::new, add).iter().flat_map(|run| run.chunks(2 + count + width)))
            {
                let (variance, (own_misses, weights)) = (own[0], own[2..].split_at(count));
                error = if variance > 0.0 { error.max(f64::EPSILON * own[1] / variance) } else { f64::INFINITY };
                for (&place, weight) in set.iter().zip(weights).filter(|own| *own.0 != NOBODY) {
                    precisions[place as usize] += weight * weight / variance;
                    misses
                        .iter_mut()
                        .zip(own_misses)
                        .for_each(|(all, miss)| all[place as usize] += weight * miss / variance);
                }
            }
        }
        let variances: Vec<f64> = precisions.into_iter().map(f64::recip).collect();
        misses.iter_mut().for_each(|all| all.iter_mut().zip(&variances).for_each(|(miss, variance)| *miss *= variance));
        let (columns, variances) = self.pooled.by_row(&self.columns, &self.plan.rows, &misses, &variances);
        // A replicate's miss is a difference of values, whose rounding stays as its sd shrinks.
        let least = variances.iter().copied().fold(size, f64::min);
        Ok(Misses::new(columns, variances, error.max(f64::EPSILON * (size / least).sqrt())))
    }

    fn forecast(&self, asked: &[(usize, usize)]) -> Misses<f64> {
        self.no_answer(asked.len())
    }

    fn krige(&self, at: &Points, terms: Terms, watch: &Watch) -> Result<Kriged<f64>, Cancelled> {
        let (count, size, breadth) = (self.columns.all.len(), self.size(), self.plan.breadth());
        let is_new = |i: &usize| *i == 0 || (0..at.inputs()).any(|input| at.input(input)[*i] != at.input(input)[i - 1]);
        let firsts: Vec<usize> = (0..at.len()).filter(is_new).collect();
        // For each place its variance, its doubt and its misses.
        let block = |triangle: &mut Vec<Block>, some: &[usize]| {
            let places: Vec<Vec<f64>> = some.iter().map(|&i| at.point(i)).collect();
            let sets: Vec<Vec<u32>> = places.iter().map(|at| [self.plan.around(at), vec![NOBODY]].concat()).collect();
            let row = self.solve(&sets.iter().map(Vec::as_slice).collect::<Vec<_>>(), Some((&places, terms)), triangle);
            let answer = |(lane, (set, at)): (usize, (&Vec<u32>, &Vec<f64>))| {
                let own = Conditional { others: &set[..breadth], row, lane };
                let miss = |(column, means): (&super::Column, &Vec<f64>)| {
                    column.basis.at(at) - column.level - own.predict(means)
                };
                [own.variance(), own.doubt(size)]
                    .into_iter()
                    .chain(self.columns.all.iter().zip(&self.pooled.means).map(miss))
                    .collect::<Vec<f64>>()
            };
            sets.iter().zip(&places).enumerate().flat_map(answer).collect::<Vec<f64>>()
        };
        let (mut answers, batch) = (Vec::new(), (BATCH * 80 * 80 / breadth.pow(2).max(1) / 4).next_multiple_of(BLOCK));
        for (done, some) in firsts.chunks(batch).enumerate() {
            watch.progress((done * batch) as f64 / firsts.len() as f64)?;
            answers.extend(some.par_chunks(BLOCK).map_init(Vec::new, block).collect::<Vec<_>>().concat());
        }
        let answer =
            |i: usize, which: usize| answers[(firsts.partition_point(|&first| first <= i) - 1) * (2 + count) + which];
        let all = |which: usize| (0..at.len()).map(|i| answer(i, which)).collect::<Vec<f64>>();
        // No eigenvalue of the neighbours' covariance is under the nugget.
        let (doubts, error) = (all(1), f64::EPSILON * size * breadth as f64 / self.matrix.nugget);
        let misses = Misses::new((2..2 + count).map(all).collect(), all(0), error);
        Ok(Kriged { misses, doubts: doubts.into_iter().map(|doubt| Wide::from(f64::EPSILON * doubt)).collect() })
    }

    fn log10_condition(&self, _: &Watch) -> Solved<f64> {
        Ok(Checked::new(f64::NAN, f64::INFINITY))
    }

    fn draws(&self, _: Draws<f64>, _: &Watch) -> Solved<Vec<Vec<f64>>> {
        Ok(Checked::new(Vec::new(), f64::INFINITY))
    }
}
