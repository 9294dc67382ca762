//! A sum of Markov terms as one linear system: the terms' states side by side, in `W` lanes.

use super::lines::{Line, set, zeros};
use crate::gp::Covariance;
use crate::gp::model::terms::{Form, Lanes, Role, Terms, Transition};
use crate::numeric::pack::Pack;

/// Steps are kept for this many different gaps, which covers weekends and missing rows. Forecasts from many origins
/// meet more.
const KEPT_STEPS: usize = 4;
pub const KEPT_FOR_FORECASTS: usize = 48;
/// The gaps of an even series differ by the rounding of x. Within this share they take the same step.
pub const SAME_GAP: f64 = 1e-11;

struct Block {
    form: Form,
    variance: Lanes,
    own: Vec<Lanes>,
    states: std::ops::Range<usize>,
}

/// A [`Transition`] of all the terms, in `W` lanes.
#[derive(Default)]
pub struct Step<const W: usize> {
    pub decays: Vec<Line>,
    pub shears: Vec<(usize, usize, Pack<W>)>,
    pub noise: Vec<(usize, usize, Pack<W>)>,
}

pub struct System<const W: usize> {
    blocks: Vec<Block>,
    pub nugget: Pack<W>,
    /// Where time starts.
    start: f64,
    /// By their gaps, with the number of the one to replace next.
    steps: (Vec<(f64, Step<W>)>, usize),
    pub kept_steps: usize,
    scratch: Transition,
    wide_weights: Vec<Lanes>,
    weights: Vec<Line>,
}

#[inline(always)]
fn narrow<const W: usize>(lanes: Lanes) -> Pack<W> {
    let mut first = Pack::ZERO;
    first.0.copy_from_slice(&lanes.0[..W]);
    first
}

impl<const W: usize> System<W> {
    /// The covariances differ only in their parameters, and lanes past the last repeat it.
    pub fn new(covariances: &[Covariance], start: f64) -> Self {
        let all: Vec<_> = covariances.iter().map(Covariance::parameters).collect();
        let lanes = |index: usize| Pack(std::array::from_fn(|lane| all[lane.min(all.len() - 1)][index].1));
        let (mut blocks, mut wide_weights): (Vec<Block>, _) = (Vec::new(), Vec::new());
        for form in covariances[0].forms() {
            let states = wide_weights.len()..wide_weights.len() + form.part().states().unwrap_or(0);
            wide_weights.extend(states.clone().map(|state| Pack::splat(f64::from(state == states.start))));
            blocks.push(Block { form, variance: Pack::ONE, own: Vec::new(), states });
        }
        let mut nugget = Pack::ZERO;
        for (index, (parameter, _)) in all[0].iter().enumerate() {
            match parameter.role {
                Role::Nugget => nugget = narrow(lanes(index)),
                Role::Variance => blocks[parameter.term].variance = lanes(index),
                _ => blocks[parameter.term].own.push(lanes(index)),
            }
        }
        let weights = zeros::<W>(wide_weights.len());
        Self {
            blocks,
            nugget,
            start,
            steps: (Vec::new(), 0),
            kept_steps: KEPT_STEPS,
            scratch: Transition::default(),
            wide_weights,
            weights,
        }
    }

    /// How many states come up to the last that a step mixes with another, and how many there are.
    pub fn sizes(&self) -> (usize, usize) {
        let mixed = self.blocks.iter().filter(|block| block.form.part().mixes_states()).map(|block| block.states.end);
        (mixed.max().unwrap_or(0), self.wide_weights.len())
    }

    pub fn start(&self) -> f64 {
        self.start
    }

    /// The step across `gap`; without one, the state's covariance at the start as its noise.
    #[inline(always)]
    pub fn step(&mut self, gap: Option<f64>) -> &Step<W> {
        let key = gap.unwrap_or(f64::NAN);
        if let Some(kept) = self.steps.0.iter().position(|own| (own.0 - key).abs() <= SAME_GAP * key) {
            return &self.steps.0[kept].1;
        }
        let (wide, slot) = (&mut self.scratch, self.steps.1);
        wide.clear();
        self.blocks.iter().for_each(|block| block.form.part().step(block.variance, &block.own, gap, wide));
        self.steps.0.resize_with(self.steps.0.len().max(slot + 1), Default::default);
        self.steps.1 = (slot + 1) % self.kept_steps;
        let (kept, step) = &mut self.steps.0[slot];
        *kept = key;
        step.decays.resize(self.weights.len(), Line(Pack::ZERO));
        wide.decays.iter().enumerate().for_each(|(state, &decay)| set(&mut step.decays, state, narrow::<W>(decay)));
        step.shears.clear();
        step.noise.clear();
        step.shears.extend(wide.shears.iter().map(|&(i, j, shear)| (i, j, narrow(shear))));
        step.noise.extend(wide.noise.iter().map(|&(i, j, noise)| (i, j, narrow(noise))));
        step
    }

    /// How much each state adds to the sum of these terms at x.
    #[inline(always)]
    pub fn weights(&mut self, x: f64, terms: Terms) -> &[Line] {
        for (term, block) in self.blocks.iter().enumerate() {
            let wide = &mut self.wide_weights[block.states.clone()];
            block.form.part().load(&block.own, x - self.start, wide);
            for (state, &wide) in block.states.clone().zip(wide.iter()) {
                set(&mut self.weights, state, if terms.has(term) { narrow::<W>(wide) } else { Pack::ZERO });
            }
        }
        &self.weights
    }
}
