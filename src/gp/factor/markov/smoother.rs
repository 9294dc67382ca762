//! Predictions by a Rauch-Tung-Striebel smoother in factored form, with the queries as unobserved points.

use super::ldl::{Ldl, Vector};
use super::state::{State, slips};
use super::step::{Dynamics, Step};
use crate::gp::Data;
use crate::gp::factor::{Column, Misses};
use crate::numeric::pack::Pack;
use crate::numeric::watch::{Cancelled, Watch};

/// The forward pass is kept only this many points at a time, and redone from checkpoints.
const BLOCK: usize = 2048;

/// A forward pass through data and queries in order of x.
#[derive(Clone, Copy)]
pub struct Pass<'a, const D: usize> {
    data: &'a Data,
    columns: [&'a Column; 2],
    dynamics: Dynamics<1>,
    queries: &'a [f64],
    state: State<D, 2, 1>,
    place: f64,
    observed: usize,
    answered: usize,
    /// The last gap and its step, which on a grid serves again.
    last: (f64, Step<D, 1>),
    /// For each column, the squared sizes behind its innovations, standardised and summed.
    sizes: [f64; 2],
}

pub struct Visit<const D: usize> {
    /// The step here, with the covariance that it started from.
    arrival: Option<(Step<D, 1>, Ldl<D, 1>)>,
    event: Meeting<D>,
}

enum Meeting<const D: usize> {
    /// What an observation added to each series' mean.
    Observed([Vector<D, 1>; 2]),
    /// A query's index, how many rows came before it, and how far each filtered mean is from the last value.
    Asked(usize, usize, [f64; 2]),
}

impl<const D: usize> Iterator for Pass<'_, D> {
    type Item = Visit<D>;

    #[inline]
    fn next(&mut self) -> Option<Visit<D>> {
        let (datum, query) = (self.data.x().get(self.observed), self.queries.get(self.answered));
        let observing = datum.is_some_and(|datum| query.is_none_or(|query| datum <= query));
        let place = *if observing { datum } else { query }?;
        let gap = place - std::mem::replace(&mut self.place, place);
        let arrival = (gap > 0.0).then(|| {
            if gap != self.last.0 {
                self.last = (gap, self.dynamics.step(gap));
            }
            let before = self.state.covariance;
            self.state.advance(&self.last.1);
            (self.last.1, before)
        });
        let event = if observing {
            let noise = self.dynamics.nugget * self.data.noise(self.observed);
            let seen = self.state.observe(self.columns, self.observed, self.observed, noise);
            self.sizes = std::array::from_fn(|series| self.sizes[series] + seen.standardised_size(series).get());
            self.observed += 1;
            Meeting::Observed(seen.misses.map(|miss| seen.gain.map(|gain| gain * miss)))
        } else {
            self.answered += 1;
            Meeting::Asked(self.answered - 1, self.observed, self.state.offsets.map(|offsets| offsets[0].get()))
        };
        Some(Visit { arrival, event })
    }
}

/// The state before a step given the state after it: a gain J, and what stays uncertain.
struct Reversal<const D: usize> {
    after: Ldl<D, 1>,
    /// J = cross·L⁻¹, with L from `after`.
    cross: [Vector<D, 1>; D],
    rest: Ldl<D, 1>,
}

impl<const D: usize> Reversal<D> {
    /// Factors the joint covariance of (after, before) by the same rotations as the forward step.
    fn new(step: &Step<D, 1>, before: &Ldl<D, 1>) -> Self {
        let mut joint = Self { after: step.noise, cross: [[Pack::ZERO; D]; D], rest: Ldl::ZERO };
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

impl<'a, const D: usize> Pass<'a, D> {
    /// `queries` must be in rising order, and not before the origin.
    pub fn new(data: &'a Data, columns: [&'a Column; 2], dynamics: Dynamics<1>, queries: &'a [f64]) -> Self {
        let (state, last) = (State::at_origin(dynamics.rate.is_some()), (f64::NAN, Step::brownian(Pack::ONE)));
        Self {
            data,
            columns,
            dynamics,
            queries,
            state,
            place: dynamics.origin,
            observed: 0,
            answered: 0,
            last,
            sizes: [0.0; 2],
        }
    }

    /// Carries something from the last point back to the first query. `start` makes it from the last covariance,
    /// and `answer` gets it with each query's index and misses.
    fn backwards<T>(
        &mut self,
        start: impl FnOnce(&Ldl<D, 1>) -> T,
        mut reverse: impl FnMut(&mut T, &Reversal<D>),
        mut answer: impl FnMut(&T, usize, [f64; 2]),
        watch: &Watch,
    ) -> Result<(), Cancelled> {
        let blocks = (self.data.x().len() + self.queries.len()).div_ceil(BLOCK);
        let mut checkpoints = Vec::with_capacity(blocks);
        for block in 0..blocks {
            watch.progress(0.25 * block as f64 / blocks as f64)?;
            checkpoints.push(*self);
            self.by_ref().take(BLOCK).for_each(drop);
        }
        // The corrections are the smoothed less the filtered mean of each series.
        let (mut carried, mut corrections) = (start(&self.state.covariance), [[Pack::ZERO; D]; 2]);
        let mut visits = Vec::with_capacity(BLOCK);
        for (done, checkpoint) in checkpoints.into_iter().rev().enumerate() {
            watch.progress(0.25 + 0.75 * done as f64 / blocks as f64)?;
            visits.extend(checkpoint.take(BLOCK));
            while let Some(Visit { arrival, event }) = visits.pop() {
                match event {
                    Meeting::Observed(added) => {
                        corrections =
                            [0, 1].map(|series| std::array::from_fn(|i| corrections[series][i] + added[series][i]));
                    }
                    Meeting::Asked(index, observed, offsets) => {
                        let miss = |series: usize| {
                            let column = self.columns[series];
                            let from_last = column.basis.at(&[self.queries[index]]) - column.before(observed);
                            from_last - (offsets[series] + corrections[series][0].get())
                        };
                        answer(&carried, index, [0, 1].map(miss));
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
    pub fn krige(mut self, count: usize, watch: &Watch) -> Result<Misses<f64>, Cancelled> {
        let (mut columns, mut variances) = (vec![vec![0.0; self.queries.len()]; count], vec![0.0; self.queries.len()]);
        if self.queries.is_empty() {
            return Ok(Misses { columns, variances, error: 0.0, slips: vec![0.0; count] });
        }
        let reverse = |covariance: &mut Ldl<D, 1>, reversal: &Reversal<D>| {
            let after = std::mem::replace(covariance, reversal.rest);
            (0..D).for_each(|j| covariance.absorb_into_singular(reversal.gain(after.column(j)), after.pivots[j]));
        };
        let answer = |covariance: &Ldl<D, 1>, index: usize, misses: [f64; 2]| {
            variances[index] = covariance.pivots[0].get();
            columns.iter_mut().zip(misses).for_each(|(column, miss)| column[index] = miss);
        };
        self.backwards(Ldl::clone, reverse, answer, watch)?;
        Ok(Misses { columns, variances, error: 0.0, slips: slips(&self.sizes[..count]) })
    }

    /// One joint draw of f − mean at the queries, by sampling each state given the next.
    pub fn deviations(mut self, normal: &mut dyn FnMut() -> f64, watch: &Watch) -> Result<Vec<f64>, Cancelled> {
        let (mut deviations, last) = (vec![0.0; self.queries.len()], [(); D].map(|()| normal()));
        let add = |mut sum: Vector<D, 1>, covariance: &Ldl<D, 1>, normals: [f64; D]| {
            for j in 0..D {
                let (column, size) = (covariance.column(j), covariance.pivots[j].get().sqrt() * normals[j]);
                sum = std::array::from_fn(|i| sum[i] + column[i] * size);
            }
            sum
        };
        let reverse = |state: &mut Vector<D, 1>, reversal: &Reversal<D>| {
            *state = add(reversal.gain(*state), &reversal.rest, [(); D].map(|()| normal()))
        };
        let answer = |state: &Vector<D, 1>, index: usize, _| deviations[index] = state[0].get();
        self.backwards(|covariance| add([Pack::ZERO; D], covariance, last), reverse, answer, watch)?;
        Ok(deviations)
    }
}
