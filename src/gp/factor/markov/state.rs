//! The Kalman filter's two updates.

use super::ldl::{Ldl, Vector};
use super::step::Step;
use crate::gp::factor::Column;
use crate::numeric::pack::Pack;

/// The filter for `R` columns at once.
///
/// Each mean is kept as its offset from the state of the constant that was last observed. On nearly
/// constant data the offsets are tiny and keep their digits where the means themselves would cancel.
#[derive(Clone, Copy)]
pub struct State<const D: usize, const R: usize, const W: usize> {
    pub covariance: Ldl<D, W>,
    anchors: [f64; R],
    pub offsets: [Vector<D, W>; R],
    /// The size of the terms that made the offsets, which bounds their rounding.
    sizes: [Vector<D, W>; R],
    /// The state of the constant 1 is (1, 1, …) for a Matérn process, and (1, 0) for a Brownian one.
    higher: f64,
}

pub struct Innovation<const D: usize, const R: usize, const W: usize> {
    pub misses: [Pack<W>; R],
    pub variance: Pack<W>,
    pub precision: Pack<W>,
    pub gain: Vector<D, W>,
    /// 1 − gain₀, without the subtraction.
    pub noise_share: Pack<W>,
    /// The size of the terms that made each miss.
    sizes: [Pack<W>; R],
}

impl<const D: usize, const R: usize, const W: usize> Innovation<D, R, W> {
    /// size²/variance for one column.
    #[inline(always)]
    pub fn standardised_size(&self, series: usize) -> Pack<W> {
        self.sizes[series] * self.sizes[series] * self.precision
    }
}

/// From each column's sum of those, the length of the error in its standardised innovations. Each is known to a few
/// roundings of the terms that made it.
pub fn slips(sums: &[f64]) -> Vec<f64> {
    sums.iter().map(|sum| 4.0 * f64::EPSILON * sum.sqrt()).collect()
}

impl<const D: usize, const R: usize, const W: usize> State<D, R, W> {
    #[inline(always)]
    pub fn at_origin(stationary: bool) -> Self {
        let zero = [Pack::ZERO; D];
        Self {
            covariance: Ldl::ZERO,
            anchors: [0.0; R],
            offsets: [zero; R],
            sizes: [zero; R],
            higher: f64::from(stationary),
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, step: &Step<D, W>) {
        self.advance_to(step, step.spread(&self.covariance));
    }

    /// The same, where the covariance after the step is at hand.
    #[inline(always)]
    pub fn advance_to(&mut self, step: &Step<D, W>, covariance: Ldl<D, W>) {
        for series in 0..R {
            let mut moved = step.carry(&self.offsets[series]);
            for i in 0..D {
                moved[i] = moved[i] + step.drift[i] * self.anchors[series];
            }
            self.offsets[series] = moved;
            self.sizes[series][0] = step.carry(&self.sizes[series])[0] + (step.drift[0] * self.anchors[series]).abs();
        }
        self.covariance = covariance;
    }

    /// Takes in row `n`, given that the state has taken in the first `known`. With f first in the state, only the
    /// first pivot of the covariance changes.
    #[inline(always)]
    pub fn observe(&mut self, columns: [&Column; R], known: usize, n: usize, nugget: Pack<W>) -> Innovation<D, R, W> {
        let variance = self.covariance.pivots[0] + nugget;
        let precision = Pack::ONE / variance;
        let (share, noise_share) = (self.covariance.pivots[0] * precision, nugget * precision);
        self.covariance.pivots[0] = share * nugget;
        let mut gain = [share; D];
        for i in 1..D {
            gain[i] = share * self.covariance.lower[i][0];
        }
        let (mut misses, mut miss_sizes) = ([Pack::ZERO; R], [Pack::ZERO; R]);
        for series in 0..R {
            let (column, offsets, sizes) = (columns[series], &mut self.offsets[series], &mut self.sizes[series]);
            // The rise is taken from the values themselves, so that small differences keep their digits.
            let rise = column.value(n) - column.before(known);
            miss_sizes[series] = sizes[0] + offsets[0].abs() + rise.abs();
            misses[series] = Pack::splat(rise) - offsets[0];
            (offsets[0], sizes[0]) = (noise_share * misses[series] * -1.0, Pack::ZERO);
            for i in 1..D {
                let correction = gain[i] * misses[series];
                sizes[i] = offsets[i].abs() + correction.abs();
                offsets[i] = (offsets[i] - rise * self.higher) + correction;
            }
            self.anchors[series] = column.value(n) - column.level;
        }
        Innovation { misses, variance, precision, gain, noise_share, sizes: miss_sizes }
    }
}
