//! Predictions by a Rauch-Tung-Striebel smoother in factored form, with the queries as unobserved points.

use super::ldl::{Ldl, Vector};
use super::memo::Memo;
use super::reversal::Reversal;
use super::state::{State, slips};
use super::step::{Dynamics, Step};
use crate::gp::Data;
use crate::gp::factor::{Column, Misses};
use crate::numeric::pack::Pack;
use crate::numeric::watch::{Cancelled, Watch};

/// The forward pass is kept only this many points at a time, and redone from checkpoints.
const BLOCK: usize = 1024;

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

/// What a block of the forward pass leaves for the way back.
struct Trail<const D: usize> {
    visits: Vec<Visit<D>>,
    /// By the gap and the covariance before it: each distinct step, and the covariance after it.
    steps: Memo<D, 1, (Step<D, 1>, Ldl<D, 1>)>,
}

struct Visit<const D: usize> {
    /// Which of the steps led here.
    arrival: Option<usize>,
    event: Meeting<D>,
}

enum Meeting<const D: usize> {
    /// What an observation added to each series' mean.
    Observed([Vector<D, 1>; 2]),
    /// A query's index, how many rows came before it, and how far each filtered mean is from the last value.
    Asked(usize, usize, [f64; 2]),
}

impl<const D: usize> Pass<'_, D> {
    /// Only to get to the block's end, its other queries need no visit.
    fn run_a_block(&mut self, Trail { visits, steps }: &mut Trail<D>, is_hurried: bool) {
        visits.clear();
        steps.entries.clear();
        for still_to_come in (0..BLOCK).rev() {
            let (datum, query) = (self.data.x().get(self.observed), self.queries.get(self.answered));
            let observing = datum.is_some_and(|datum| query.is_none_or(|query| datum <= query));
            let Some(&place) = (if observing { datum } else { query }) else { break };
            if is_hurried && !observing && still_to_come > 0 {
                self.answered += 1;
                continue;
            }
            let (gap, mut arrival) = (place - std::mem::replace(&mut self.place, place), None);
            if gap > 0.0 {
                if gap != self.last.0 {
                    self.last = (gap, self.dynamics.step(gap));
                }
                let (step, before) = (&self.last.1, &self.state.covariance);
                let index = *arrival.insert(steps.find(gap, [before], || (*step, step.spread(before))));
                self.state.advance_to(step, steps.entries[index].value.1);
            }
            visits.push(Visit { arrival, event: if observing { self.observe() } else { self.ask() } });
        }
    }

    #[inline(always)]
    fn observe(&mut self) -> Meeting<D> {
        let noise = self.dynamics.nugget * self.data.noise(self.observed);
        let seen = self.state.observe(self.columns, self.observed, self.observed, noise);
        let mut added = [seen.gain; 2];
        for series in 0..2 {
            self.sizes[series] += seen.standardised_size(series).get();
            added[series].iter_mut().for_each(|gain| *gain = *gain * seen.misses[series]);
        }
        self.observed += 1;
        Meeting::Observed(added)
    }

    #[inline(always)]
    fn ask(&mut self) -> Meeting<D> {
        let [first, second] = &self.state.offsets;
        self.answered += 1;
        Meeting::Asked(self.answered - 1, self.observed, [first[0].get(), second[0].get()])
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
    /// `reverse` takes it back over a gap with the covariance before that, and `answer` gets it with each query's index
    /// and misses.
    fn backwards<T>(
        &mut self,
        start: impl FnOnce(&Ldl<D, 1>) -> T,
        mut reverse: impl FnMut(&mut T, (f64, &Ldl<D, 1>), &Reversal<D>),
        mut answer: impl FnMut(&T, usize, [f64; 2]),
        watch: &Watch,
    ) -> Result<(), Cancelled> {
        let blocks = (self.data.len() + self.queries.len()).div_ceil(BLOCK);
        let (mut trail, mut reversals) = (Trail { visits: Vec::new(), steps: Memo::new() }, Vec::new());
        let mut checkpoints = Vec::with_capacity(blocks);
        for block in 0..blocks {
            watch.progress(0.25 * block as f64 / blocks as f64)?;
            checkpoints.push(*self);
            self.run_a_block(&mut trail, block + 1 < blocks);
        }
        // The corrections are the smoothed less the filtered mean of each series.
        let (mut carried, mut corrections) = (start(&self.state.covariance), [[Pack::ZERO; D]; 2]);
        for (done, mut checkpoint) in checkpoints.into_iter().rev().enumerate() {
            watch.progress(0.25 + 0.75 * done as f64 / blocks as f64)?;
            if done > 0 {
                checkpoint.run_a_block(&mut trail, false);
            }
            let steps = &trail.steps.entries;
            reversals.clear();
            reversals.extend(steps.iter().map(|own| Reversal::new(&own.value.0, &own.covariances[0])));
            for Visit { arrival, event } in trail.visits.iter().rev() {
                match *event {
                    Meeting::Observed(added) => {
                        let pairs = corrections.as_flattened_mut().iter_mut().zip(added.as_flattened());
                        pairs.for_each(|(correction, added)| *correction = *correction + *added);
                    }
                    Meeting::Asked(index, observed, offsets) => {
                        let miss = |series: usize| {
                            let column = self.columns[series];
                            let from_last = column.basis.at(&[self.queries[index]]) - column.before(observed);
                            from_last - (offsets[series] + corrections[series][0].get())
                        };
                        answer(&carried, index, [miss(0), miss(1)]);
                        if index == 0 {
                            return Ok(());
                        }
                    }
                }
                if let Some((step, reversal)) = arrival.map(|index| (&steps[index], &reversals[index])) {
                    corrections = [reversal.gain(corrections[0]), reversal.gain(corrections[1])];
                    reverse(&mut carried, (step.gap, &step.covariances[0]), reversal);
                }
            }
        }
        Ok(())
    }

    pub fn krige(mut self, count: usize, watch: &Watch) -> Result<Misses<f64>, Cancelled> {
        let (mut columns, mut variances) = (vec![vec![0.0; self.queries.len()]; count], vec![0.0; self.queries.len()]);
        if self.queries.is_empty() {
            return Ok(Misses { columns, variances, error: 0.0, slips: vec![0.0; count] });
        }
        let mut smoothed = Memo::new();
        let reverse = |covariance: &mut Ldl<D, 1>, (gap, before): (f64, &Ldl<D, 1>), reversal: &Reversal<D>| {
            *covariance = *smoothed.get(gap, [before, covariance], || reversal.smoothed(covariance));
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
        let reverse = |state: &mut Vector<D, 1>, _: (f64, &Ldl<D, 1>), reversal: &Reversal<D>| {
            *state = add(reversal.gain(*state), &reversal.rest, [(); D].map(|()| normal()))
        };
        let answer = |state: &Vector<D, 1>, index: usize, _| deviations[index] = state[0].get();
        self.backwards(|covariance| add([Pack::ZERO; D], covariance, last), reverse, answer, watch)?;
        Ok(deviations)
    }
}
