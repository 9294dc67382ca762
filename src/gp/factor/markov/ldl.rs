//! A small covariance matrix kept as LDLᵀ, so that no variance is ever found by subtraction.

use crate::numeric::pack::Pack;

pub type Vector<const D: usize, const W: usize> = [Pack<W>; D];

#[derive(Clone, Copy, Debug)]
pub struct Ldl<const D: usize, const W: usize> {
    /// `lower[i][j]` for j < i. The diagonal of L is 1.
    pub lower: [Vector<D, W>; D],
    pub pivots: Vector<D, W>,
}

/// A Givens rotation without square roots (Gentleman): the old column keeps `keep` and takes `take` of the new.
#[derive(Clone, Copy)]
pub struct Rotation<const W: usize> {
    lead: Pack<W>,
    keep: Pack<W>,
    take: Pack<W>,
}

impl<const W: usize> Rotation<W> {
    #[inline(always)]
    pub fn apply(&self, old: &mut Pack<W>, new: &mut Pack<W>) {
        (*old, *new) = (self.keep * *old + self.take * *new, *new - self.lead * *old);
    }
}

impl<const D: usize, const W: usize> Ldl<D, W> {
    pub const ZERO: Self = Self { lower: [[Pack::ZERO; D]; D], pivots: [Pack::ZERO; D] };

    /// Factors a matrix that is well conditioned once its diagonal is scaled.
    #[inline(always)]
    pub fn of(mut lower: [Vector<D, W>; D]) -> Self {
        let mut pivots = [Pack::ZERO; D];
        for j in 0..D {
            pivots[j] = lower[j][j];
            for i in (j + 1..D).rev() {
                let ratio = lower[i][j] / pivots[j];
                for k in j + 1..=i {
                    lower[i][k] = lower[i][k] - ratio * lower[k][j];
                }
                lower[i][j] = ratio;
            }
        }
        Self { lower, pivots }
    }

    #[inline(always)]
    pub fn column(&self, j: usize) -> Vector<D, W> {
        let mut column = [Pack::ZERO; D];
        column[j] = Pack::ONE;
        for i in j + 1..D {
            column[i] = self.lower[i][j];
        }
        column
    }

    /// Rotates entry `j` of `column` into column `j` of the factor, whose pivot must be positive.
    #[inline(always)]
    pub fn rotate(&mut self, j: usize, column: &mut Vector<D, W>, weight: &mut Pack<W>) -> Rotation<W> {
        let pull = *weight * column[j];
        let pivot = self.pivots[j] + pull * column[j];
        let reciprocal = Pack::ONE / pivot;
        let rotation = Rotation { lead: column[j], keep: self.pivots[j] * reciprocal, take: pull * reciprocal };
        (self.pivots[j], *weight) = (pivot, *weight * rotation.keep);
        for i in j + 1..D {
            rotation.apply(&mut self.lower[i][j], &mut column[i]);
        }
        rotation
    }

    /// Adds weight·column·columnᵀ to a positive definite matrix.
    #[inline(always)]
    pub fn absorb(&mut self, mut column: Vector<D, W>, mut weight: Pack<W>) {
        for j in 0..D - 1 {
            self.rotate(j, &mut column, &mut weight);
        }
        self.pivots[D - 1] = self.pivots[D - 1] + weight * column[D - 1] * column[D - 1];
    }
}

impl<const D: usize> Ldl<D, 1> {
    /// Whether they differ by less than one step's own rounding does.
    #[inline(always)]
    pub fn rounds_to(&self, other: &Self) -> bool {
        let is_near = |a: Pack<1>, b: Pack<1>| (a - b).get().abs() <= 4.0 * f64::EPSILON * b.get().abs();
        let mut are_near = true;
        for i in 0..D {
            are_near &= is_near(self.pivots[i], other.pivots[i]);
            for j in 0..i {
                are_near &= is_near(self.lower[i][j], other.lower[i][j]);
            }
        }
        are_near
    }

    /// Bits that nearly always agree between such factors, and seldom between others.
    #[inline(always)]
    pub fn fingerprint(&self) -> u64 {
        (self.pivots[0].get().to_bits() >> 12) ^ (self.pivots[D - 1].get().to_bits() >> 12 << 8)
    }

    /// Like `absorb`, for a matrix that may be singular.
    #[inline(always)]
    pub fn absorb_into_singular(&mut self, mut column: Vector<D, 1>, mut weight: Pack<1>) {
        for j in 0..D {
            if (self.pivots[j] + weight * column[j] * column[j]).get() > f64::MIN_POSITIVE {
                self.rotate(j, &mut column, &mut weight);
            }
        }
    }
}
