//! The arithmetic that `f64` and arbitrary precision share.

use std::ops::{Add, Div, Mul, Sub};

use super::wide::Wide;

pub trait Real:
    Clone
    + for<'a> Add<&'a Self, Output = Self>
    + for<'a> Sub<&'a Self, Output = Self>
    + for<'a> Mul<&'a Self, Output = Self>
    + for<'a> Div<&'a Self, Output = Self>
{
    /// `value` exactly, at the precision of `self`.
    fn like(&self, value: f64) -> Self;
    /// The relative size of one rounding.
    fn epsilon(&self) -> Wide;
    fn wide(&self) -> Wide;
    fn sqrt(&self) -> Self;
    fn exp(&self) -> Self;
    /// Σ aᵢbᵢ, at the precision of `self`.
    fn dot(&self, a: &[Self], b: &[Self]) -> Self;

    fn times(self, factor: f64) -> Self {
        let factor = self.like(factor);
        self * &factor
    }

    fn plus(self, term: f64) -> Self {
        let term = self.like(term);
        self + &term
    }

    fn over(self, divisor: f64) -> Self {
        let divisor = self.like(divisor);
        self / &divisor
    }

    fn squared(&self) -> Self {
        self.clone() * self
    }

    fn float(&self) -> f64 {
        self.wide().to_f64()
    }
}

impl Real for f64 {
    fn like(&self, value: f64) -> Self {
        value
    }

    fn epsilon(&self) -> Wide {
        Wide::from(f64::EPSILON)
    }

    fn wide(&self) -> Wide {
        Wide::from(*self)
    }

    fn sqrt(&self) -> Self {
        f64::sqrt(*self)
    }

    fn exp(&self) -> Self {
        f64::exp(*self)
    }

    fn dot(&self, a: &[Self], b: &[Self]) -> Self {
        super::dot(a, b)
    }

    fn float(&self) -> f64 {
        *self
    }
}
