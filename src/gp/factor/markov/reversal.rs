//! One step of the filter, taken backwards.

use super::ldl::{Ldl, Vector};
use super::step::Step;
use crate::numeric::pack::Pack;

/// The state before a step given the state after it: a gain J, and what stays uncertain.
pub struct Reversal<const D: usize> {
    after: Ldl<D, 1>,
    /// J = cross·L⁻¹, with L from `after`.
    cross: [Vector<D, 1>; D],
    pub rest: Ldl<D, 1>,
}

impl<const D: usize> Reversal<D> {
    /// Factors the joint covariance of (after, before) by the same rotations as the forward step.
    pub fn new(step: &Step<D, 1>, before: &Ldl<D, 1>) -> Self {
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

    #[inline(always)]
    pub fn gain(&self, mut v: Vector<D, 1>) -> Vector<D, 1> {
        for i in 1..D {
            v[i] = (0..i).fold(v[i], |rest, j| rest - self.after.lower[i][j] * v[j]);
        }
        let mut gain = v;
        for i in 0..D {
            gain[i] = (1..D).fold(self.cross[i][0] * v[0], |sum, k| sum + self.cross[i][k] * v[k]);
        }
        gain
    }

    /// J·P·Jᵀ plus what stays uncertain: a sum, with nothing to cancel.
    pub fn smoothed(&self, after: &Ldl<D, 1>) -> Ldl<D, 1> {
        let mut before = self.rest;
        (0..D).for_each(|j| before.absorb_into_singular(self.gain(after.column(j)), after.pivots[j]));
        before
    }
}
