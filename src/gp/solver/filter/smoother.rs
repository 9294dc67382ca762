//! Predictions by a Rauch-Tung-Striebel smoother in factored form, with the queries as unobserved points.

use super::factor::{Factor, Vector};
use super::state::{State, residual};
use super::step::{Process, Step};
use crate::gp::Problem;
use crate::gp::solver::Predictions;
use crate::numeric::pack::Pack;
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::wide::Wide;

/// The forward pass is kept only this many points at a time, and redone from checkpoints.
const BLOCK: usize = 2048;

/// A forward pass through data and queries in order of x.
#[derive(Clone, Copy)]
pub struct Cursor<'a, const D: usize> {
    problem: &'a Problem,
    process: Process<1>,
    shift: f64,
    queries: &'a [f64],
    state: State<D, 2, 1>,
    place: f64,
    observed: usize,
    answered: usize,
    /// The last gap and its step, which on a grid serves again.
    last: (f64, Step<D, 1>),
    /// 1ᵀC⁻¹1 so far.
    ones: f64,
}

pub struct Visit<const D: usize> {
    /// The step here, with the covariance that it started from.
    arrival: Option<(Step<D, 1>, Factor<D, 1>)>,
    event: Event<D>,
}

enum Event<const D: usize> {
    /// What an observation added to each series' mean.
    Observed([Vector<D, 1>; 2]),
    /// A query's index, the last value observed, and how far the filtered f and the filtered 1 are from it and from 1.
    Asked(usize, f64, [f64; 2]),
}

impl<const D: usize> Iterator for Cursor<'_, D> {
    type Item = Visit<D>;

    #[inline]
    fn next(&mut self) -> Option<Visit<D>> {
        let (datum, query) = (self.problem.data.x().get(self.observed), self.queries.get(self.answered));
        let observing = datum.is_some_and(|datum| query.is_none_or(|query| datum <= query));
        let place = *if observing { datum } else { query }?;
        let gap = place - std::mem::replace(&mut self.place, place);
        let arrival = (gap > 0.0).then(|| {
            if gap != self.last.0 {
                self.last = (gap, self.process.step(gap));
            }
            let before = self.state.covariance;
            self.state.advance(&self.last.1);
            (self.last.1, before)
        });
        let event = if observing {
            let (value, rise) = residual(self.problem, self.shift, self.observed);
            let seen = self.state.observe(value, rise, self.process.nugget);
            self.ones += (seen.misses[1] * seen.misses[1] * seen.precision).get();
            self.observed += 1;
            Event::Observed(seen.misses.map(|miss| seen.gain.map(|gain| gain * miss)))
        } else {
            let anchor =
                self.observed.checked_sub(1).map_or(self.problem.level + self.shift, |n| self.problem.values[n]);
            let [value, one] = self.state.offsets.map(|offsets| offsets[0].get());
            self.answered += 1;
            Event::Asked(self.answered - 1, anchor, [value, one + (self.state.anchors[1] - 1.0)])
        };
        Some(Visit { arrival, event })
    }
}

/// The state before a step given the state after it: a gain J, and what stays uncertain.
struct Reversal<const D: usize> {
    after: Factor<D, 1>,
    /// J = cross·L⁻¹, with L from `after`.
    cross: [Vector<D, 1>; D],
    rest: Factor<D, 1>,
}

impl<const D: usize> Reversal<D> {
    /// Factors the joint covariance of (after, before) by the same rotations as the forward step.
    fn new(step: &Step<D, 1>, before: &Factor<D, 1>) -> Self {
        let mut joint = Self { after: step.noise, cross: [[Pack::ZERO; D]; D], rest: Factor::ZERO };
        for j in (0..D).rev() {
            let (mut earlier, mut weight) = (before.column(j), before.pivots[j]);
            let mut later = step.carry(&earlier);
            for k in 0..D {
                let rotation = joint.after.rotate(k, &mut later, &mut weight);
                (0..D).for_each(|i| rotation.apply(&mut joint.cross[i][k], &mut earlier[i]));
            }
            joint.rest.absorb_into_singular(earlier, weight);
        }
        joint
    }

    fn gain(&self, mut v: Vector<D, 1>) -> Vector<D, 1> {
        for i in 1..D {
            v[i] = (0..i).fold(v[i], |rest, j| rest - self.after.lower[i][j] * v[j]);
        }
        self.cross.map(|row| (1..D).fold(row[0] * v[0], |sum, k| sum + row[k] * v[k]))
    }
}

/// A query as the backward pass meets it.
struct Answered {
    index: usize,
    mean: f64,
    /// 1ᵀC⁻¹k − 1 over √(1ᵀC⁻¹1): how much the uncertainty of an estimated mean adds here under `reml`.
    from_mean: f64,
}

impl<'a, const D: usize> Cursor<'a, D> {
    /// `queries` must be in rising order.
    pub fn new(problem: &'a Problem, process: Process<1>, shift: f64, queries: &'a [f64]) -> Self {
        let (state, last) = (State::at_origin(process.rate.is_some()), (f64::NAN, Step::brownian(Pack::ONE)));
        Self {
            problem,
            process,
            shift,
            queries,
            state,
            place: process.origin,
            observed: 0,
            answered: 0,
            last,
            ones: 0.0,
        }
    }

    /// Carries something from the last point back to the first query. `start` makes it from the last covariance.
    fn backwards<T>(
        mut self,
        start: impl FnOnce(&Factor<D, 1>) -> T,
        mut reverse: impl FnMut(&mut T, &Reversal<D>),
        mut answer: impl FnMut(&T, Answered),
        watch: &Watch,
    ) -> Result<(), Cancelled> {
        let blocks = (self.problem.len() + self.queries.len()).div_ceil(BLOCK);
        let mut checkpoints = Vec::with_capacity(blocks);
        for block in 0..blocks {
            watch.progress(0.25 * block as f64 / blocks as f64)?;
            checkpoints.push(self);
            self.by_ref().take(BLOCK).for_each(drop);
        }
        let mean_sd = if self.problem.is_restricted() { 1.0 / self.ones.sqrt() } else { 0.0 };
        // The corrections are the smoothed less the filtered mean of each series.
        let (mut carried, mut corrections) = (start(&self.state.covariance), [[Pack::ZERO; D]; 2]);
        let mut visits = Vec::with_capacity(BLOCK);
        for (done, checkpoint) in checkpoints.into_iter().rev().enumerate() {
            watch.progress(0.25 + 0.75 * done as f64 / blocks as f64)?;
            visits.extend(checkpoint.take(BLOCK));
            while let Some(Visit { arrival, event }) = visits.pop() {
                match event {
                    Event::Observed(added) => {
                        corrections =
                            [0, 1].map(|series| std::array::from_fn(|i| corrections[series][i] + added[series][i]));
                    }
                    Event::Asked(index, anchor, offsets) => {
                        let [value, shortfall] = [0, 1].map(|series| offsets[series] + corrections[series][0].get());
                        answer(&carried, Answered { index, mean: anchor + value, from_mean: shortfall * mean_sd });
                        if index == 0 {
                            return Ok(());
                        }
                    }
                }
                if let Some((step, before)) = arrival {
                    let reversal = Reversal::new(&step, &before);
                    corrections = corrections.map(|correction| reversal.gain(correction));
                    reverse(&mut carried, &reversal);
                }
            }
        }
        Ok(())
    }

    /// The smoothed covariance is J·P·Jᵀ plus what stays uncertain: a sum, with nothing to cancel.
    pub fn predict(self, watch: &Watch) -> Result<Predictions, Cancelled> {
        let (mut means, mut variances) = (vec![0.0; self.queries.len()], vec![0.0; self.queries.len()]);
        let reverse = |covariance: &mut Factor<D, 1>, reversal: &Reversal<D>| {
            let after = std::mem::replace(covariance, reversal.rest);
            (0..D).for_each(|j| covariance.absorb_into_singular(reversal.gain(after.column(j)), after.pivots[j]));
        };
        let answer = |covariance: &Factor<D, 1>, query: Answered| {
            (means[query.index], variances[query.index]) =
                (query.mean, covariance.pivots[0].get() + query.from_mean.powi(2));
        };
        self.backwards(Factor::clone, reverse, answer, watch)?;
        Ok(Predictions { means, variances, unit: Wide::ONE })
    }

    /// One joint draw of f − mean at the queries, by sampling each state given the next.
    pub fn deviations(self, normal: &mut dyn FnMut() -> f64, watch: &Watch) -> Result<Vec<f64>, Cancelled> {
        let (mut deviations, of_mean, last) = (vec![0.0; self.queries.len()], normal(), [(); D].map(|()| normal()));
        let add = |mut sum: Vector<D, 1>, covariance: &Factor<D, 1>, normals: [f64; D]| {
            for j in 0..D {
                let (column, size) = (covariance.column(j), covariance.pivots[j].get().sqrt() * normals[j]);
                sum = std::array::from_fn(|i| sum[i] + column[i] * size);
            }
            sum
        };
        let reverse = |state: &mut Vector<D, 1>, reversal: &Reversal<D>| {
            *state = add(reversal.gain(*state), &reversal.rest, [(); D].map(|()| normal()))
        };
        let answer = |state: &Vector<D, 1>, query: Answered| {
            deviations[query.index] = state[0].get() + query.from_mean * of_mean
        };
        self.backwards(|covariance| add([Pack::ZERO; D], covariance, last), reverse, answer, watch)?;
        Ok(deviations)
    }
}
