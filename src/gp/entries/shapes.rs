//! The stationary kernels as functions of z, for a block of distances at a time.

use super::mixture::Mixture;
use crate::numeric::pack::Pack;

/// How many small matrices are worked out together.
pub const BLOCK: usize = 16;
pub type Block = Pack<BLOCK>;

/// A kernel as factor·e^(−exponent) of z, so that a product needs one exponential.
pub trait Shape {
    fn parts<const W: usize>(&self, z: Pack<W>) -> (Pack<W>, Pack<W>);
}

#[derive(Clone, Copy)]
pub struct HalfInteger(pub f64, pub [f64; 3]);
pub struct Gaussian;
pub struct InverseQuadratic;

impl Shape for HalfInteger {
    #[inline(always)]
    fn parts<const W: usize>(&self, z: Pack<W>) -> (Pack<W>, Pack<W>) {
        // Up to here a product of 50 polynomials cannot overflow, and past it k is under 10⁻⁸⁰.
        let (Self(rate, [a, b, c]), most) = (*self, if self.1[2] == 0.0 { 800.0 } else { 200.0 });
        let u = (z * rate).choose(most, z * rate, Pack::splat(most));
        (u * (u * (u * c + b) + a) + 1.0, u)
    }
}

impl Shape for Gaussian {
    #[inline(always)]
    fn parts<const W: usize>(&self, z: Pack<W>) -> (Pack<W>, Pack<W>) {
        (Pack::ONE, z * z * 0.5)
    }
}

impl Shape for InverseQuadratic {
    #[inline(always)]
    fn parts<const W: usize>(&self, z: Pack<W>) -> (Pack<W>, Pack<W>) {
        (Pack::ONE / (z * z + 1.0), Pack::ZERO)
    }
}

impl Shape for Mixture {
    fn parts<const W: usize>(&self, z: Pack<W>) -> (Pack<W>, Pack<W>) {
        (z.map(|z| self.at(z)[0]), Pack::ZERO)
    }
}
