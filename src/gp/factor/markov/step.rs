//! How the state moves across a gap: z ← A·z + noise of covariance Q.
//!
//! For the Brownian kernels the state is (f) or (f, f′).

use super::ldl::{Ldl, Vector};
use crate::gp::model::terms::MaternStep;
use crate::numeric::pack::Pack;

#[derive(Clone, Copy, Debug)]
pub struct Step<const D: usize, const W: usize> {
    /// A_ij = `transition[j − i]`.
    pub transition: Vector<D, W>,
    /// (A − I)·κ, where κ is the state of the constant 1.
    pub drift: Vector<D, W>,
    pub noise: Ldl<D, W>,
}

impl<const D: usize, const W: usize> Step<D, W> {
    /// An infinite u gives the stationary covariance.
    #[inline(always)]
    pub fn matern(u: Pack<W>) -> Self {
        let MaternStep { transition, drift, noise } = MaternStep::across(u);
        Self { transition, drift, noise: Ldl::of(noise) }
    }

    /// Q = (gap), or (gap³/3, gap²/2; gap²/2, gap).
    #[inline(always)]
    pub fn brownian(gap: Pack<W>) -> Self {
        let mut step = Self { transition: [gap; D], drift: [Pack::ZERO; D], noise: Ldl::ZERO };
        step.transition[0] = Pack::ONE;
        step.noise.pivots[0] = gap;
        if D > 1 {
            step.noise.pivots[0] = gap * gap * gap / 3.0;
            step.noise.pivots[D - 1] = gap * 0.25;
            step.noise.lower[D - 1][0] = Pack::splat(1.5) / gap;
        }
        step
    }

    /// A·v.
    #[inline(always)]
    pub fn carry(&self, v: &Vector<D, W>) -> Vector<D, W> {
        carry(&self.transition, v, 0)
    }

    /// A·L·D·Lᵀ·Aᵀ + Q, one column of A·L at a time.
    #[inline(always)]
    pub fn spread(&self, before: &Ldl<D, W>) -> Ldl<D, W> {
        let mut after = self.noise;
        for j in (0..D).rev() {
            after.absorb(carry(&self.transition, &before.column(j), j), before.pivots[j]);
        }
        after
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Step<D, 1> {
        let mut single = Step { transition: [Pack::ZERO; D], drift: [Pack::ZERO; D], noise: Ldl::ZERO };
        for i in 0..D {
            single.transition[i] = self.transition[i].lane(lane);
            single.drift[i] = self.drift[i].lane(lane);
            single.noise.pivots[i] = self.noise.pivots[i].lane(lane);
            for j in 0..i {
                single.noise.lower[i][j] = self.noise.lower[i][j].lane(lane);
            }
        }
        single
    }
}

/// A·v, for a v that is zero before entry `from`.
#[inline(always)]
pub fn carry<const D: usize, const W: usize>(transition: &Vector<D, W>, v: &Vector<D, W>, from: usize) -> Vector<D, W> {
    let mut moved = [Pack::ZERO; D];
    for i in 0..D {
        moved[i] = transition[D - 1 - i] * v[D - 1];
        for j in i.max(from)..D - 1 {
            moved[i] = moved[i] + transition[j - i] * v[j];
        }
    }
    moved
}

/// Aᵀ·v.
#[inline(always)]
pub fn carry_back<const D: usize>(transition: &Vector<D, 1>, v: &Vector<D, 1>) -> Vector<D, 1> {
    let mut moved = [Pack::ZERO; D];
    for j in 0..D {
        moved[j] = (0..j).fold(transition[0] * v[j], |sum, i| sum + transition[j - i] * v[i]);
    }
    moved
}

/// A process along x, for `W` sets of parameters.
#[derive(Clone, Copy, Debug)]
pub struct Dynamics<const W: usize> {
    /// √(2ν)/λ; `None` for the Brownian kernels.
    pub rate: Option<Pack<W>>,
    pub nugget: Pack<W>,
    /// Where the state is known to be zero: −∞ for a stationary process.
    pub origin: f64,
}

impl<const W: usize> Dynamics<W> {
    #[inline(always)]
    pub fn step<const D: usize>(&self, gap: f64) -> Step<D, W> {
        match self.rate {
            Some(rate) => Step::matern(rate * gap),
            None => Step::brownian(Pack::splat(gap)),
        }
    }
}
