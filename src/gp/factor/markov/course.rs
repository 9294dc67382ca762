//! One process's way from row to row.

use super::ldl::{Ldl, Vector};
use super::memo::Memo;
use super::state::State;
use super::step::{Dynamics, Step};
use crate::numeric::pack::Pack;

const SETTLING_ROWS: usize = 512;

/// The steps are worked out eight gaps at a time.
pub struct Course<'a, const D: usize> {
    dynamics: Dynamics<1>,
    x: &'a [f64],
    gaps: [f64; 8],
    block: Step<D, 8>,
    /// Whether these gaps are those of the eight rows before, and late enough for covariances to have settled.
    is_on_grid: bool,
    spreads: Memo<D, 1, Ldl<D, 1>>,
}

impl<'a, const D: usize> Course<'a, D> {
    #[inline(always)]
    pub fn new(dynamics: Dynamics<1>, x: &'a [f64]) -> Self {
        let (block, spreads) = (Step::brownian(Pack::ONE), Memo::new());
        Self { dynamics, x, gaps: [f64::NAN; 8], block, is_on_grid: false, spreads }
    }

    #[inline(always)]
    fn look_ahead(&mut self, n: usize) {
        let mut gaps = [0.0; 8];
        for (i, gap) in (n..self.x.len()).zip(&mut gaps) {
            *gap = self.x[i] - if i == 0 { self.dynamics.origin } else { self.x[i - 1] };
        }
        self.is_on_grid = n >= SETTLING_ROWS && gaps == self.gaps;
        if gaps != self.gaps {
            self.gaps = gaps;
            self.block = match self.dynamics.rate {
                Some(rate) => Step::matern(Pack(gaps) * rate.get()),
                None => Step::brownian(Pack(gaps)),
            };
        }
    }

    /// Advances `state` to row `n`, which must be asked for in order. Gives the first row of A; `None` for a replicate.
    #[inline(always)]
    pub fn bring<const R: usize>(&mut self, state: &mut State<D, R, 1>, n: usize) -> Option<Vector<D, 1>> {
        if n.is_multiple_of(8) {
            self.look_ahead(n);
        }
        if self.gaps[n % 8] <= 0.0 {
            return None;
        }
        let step = self.block.lane(n % 8);
        let after =
            if self.is_on_grid { self.recalled(n % 8, state.covariance) } else { step.spread(&state.covariance) };
        state.advance_to(&step, after);
        Some(step.transition)
    }

    /// Out of line, so that off a grid the state stays in registers.
    #[cold]
    #[inline(never)]
    fn recalled(&mut self, lane: usize, before: Ldl<D, 1>) -> Ldl<D, 1> {
        *self.spreads.get(self.gaps[lane], [&before], || self.block.lane(lane).spread(&before))
    }
}
