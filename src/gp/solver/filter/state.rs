//! The Kalman filter's two updates.

use super::factor::{Factor, Vector};
use super::step::{Step, carry};
use crate::gp::Problem;
use crate::numeric::pack::Pack;

/// The filter for `R` series at once: the residuals and, where the mean is estimated, a series of ones.
///
/// Each mean is kept as its offset from the state of the constant that was last observed. On nearly
/// constant data the offsets are tiny and keep their digits where the means themselves would cancel.
#[derive(Clone, Copy)]
pub struct State<const D: usize, const R: usize, const W: usize> {
    pub covariance: Factor<D, W>,
    pub anchors: [f64; R],
    pub offsets: [Vector<D, W>; R],
    /// The size of the terms that made the first series' offsets, which bounds their rounding.
    sizes: Vector<D, W>,
    /// The state of the constant 1 is (1, 1, …) for a Matérn process, and (1, 0) for a Brownian one.
    higher: f64,
}

pub struct Innovation<const D: usize, const R: usize, const W: usize> {
    pub misses: [Pack<W>; R],
    pub variance: Pack<W>,
    pub precision: Pack<W>,
    pub gain: Vector<D, W>,
    /// 1 − gain₀, without the subtraction.
    pub keep: Pack<W>,
    /// The size of the terms that made the first miss.
    pub size: Pack<W>,
}

impl<const D: usize, const R: usize, const W: usize> State<D, R, W> {
    #[inline(always)]
    pub fn at_origin(stationary: bool) -> Self {
        let zero = [Pack::ZERO; D];
        Self {
            covariance: Factor::ZERO,
            anchors: [0.0; R],
            offsets: [zero; R],
            sizes: zero,
            higher: f64::from(stationary),
        }
    }

    /// P ← A·L·D·Lᵀ·Aᵀ + Q, one column of A·L at a time.
    #[inline(always)]
    pub fn advance(&mut self, step: &Step<D, W>) {
        for series in 0..R {
            let mut moved = step.carry(&self.offsets[series]);
            for i in 0..D {
                moved[i] = moved[i] + step.drift[i] * self.anchors[series];
            }
            self.offsets[series] = moved;
        }
        self.sizes[0] = step.carry(&self.sizes)[0];
        let mut covariance = step.noise;
        for j in (0..D).rev() {
            covariance.absorb(carry(&step.along, &self.covariance.column(j), j), self.covariance.pivots[j]);
        }
        self.covariance = covariance;
    }

    /// Takes in the residual `value`, which is `rise` above the last one. With f first in the state,
    /// only the first pivot of the covariance changes.
    #[inline(always)]
    pub fn observe(&mut self, value: f64, rise: f64, nugget: Pack<W>) -> Innovation<D, R, W> {
        let variance = self.covariance.pivots[0] + nugget;
        let precision = Pack::ONE / variance;
        let (share, keep) = (self.covariance.pivots[0] * precision, nugget * precision);
        self.covariance.pivots[0] = share * nugget;
        let mut gain = [share; D];
        for i in 1..D {
            gain[i] = share * self.covariance.lower[i][0];
        }
        let size = self.sizes[0] + self.offsets[0][0].abs() + rise.abs();
        let mut misses = [Pack::ZERO; R];
        for series in 0..R {
            let (value, rise) = if series == 0 { (value, rise) } else { (1.0, 1.0 - self.anchors[series]) };
            let offsets = &mut self.offsets[series];
            misses[series] = Pack::splat(rise) - offsets[0];
            offsets[0] = keep * misses[series] * -1.0;
            for i in 1..D {
                let correction = gain[i] * misses[series];
                if series == 0 {
                    self.sizes[i] = offsets[i].abs() + correction.abs();
                }
                offsets[i] = (offsets[i] - rise * self.higher) + correction;
            }
            self.anchors[series] = value;
        }
        self.sizes[0] = Pack::ZERO;
        Innovation { misses, variance, precision, gain, keep, size }
    }
}

/// The residual of point `n` about the problem's level plus `shift`, and its rise from the point before.
/// Both are taken from the values themselves, so that small differences keep their digits.
#[inline(always)]
pub fn residual(problem: &Problem, shift: f64, n: usize) -> (f64, f64) {
    let residual = (problem.values[n] - problem.level) - shift;
    (residual, if n == 0 { residual } else { problem.values[n] - problem.values[n - 1] })
}
