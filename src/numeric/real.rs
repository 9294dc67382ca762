//! The arithmetic that `f64` and arbitrary precision share.

use std::ops::{Add, Div, Mul, Sub};

use super::pack::sum_of_logs;
use super::wide::Wide;

pub trait Real:
    Clone
    + Send
    + Sync
    + 'static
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

    fn abs(self) -> Self {
        if self.float().is_sign_negative() { self.times(-1.0) } else { self }
    }

    fn float(&self) -> f64 {
        self.wide().to_f64()
    }

    /// As doubles, in multiples of a unit that keeps them within a double's range.
    fn in_common_unit(values: Vec<Self>) -> (Vec<f64>, Wide) {
        let largest = values.iter().fold(Wide::ZERO, |largest, value| largest.max(value.wide().abs()));
        let unit = if largest.is_zero() { Wide::ONE } else { largest };
        (values.iter().map(|value| (value.wide() / unit).to_f64()).collect(), unit)
    }

    /// Σ ln vᵢ; NaN unless all are positive.
    fn sum_of_logs(values: &[Self]) -> f64 {
        values.iter().map(|value| value.wide().ln()).sum()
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

    fn in_common_unit(values: Vec<f64>) -> (Vec<f64>, Wide) {
        (values, Wide::ONE)
    }

    fn sum_of_logs(values: &[f64]) -> f64 {
        let is_sound = values.iter().fold(true, |all, value| all & value.is_normal() & (*value > 0.0));
        if is_sound { sum_of_logs(values.iter().copied()) } else { f64::NAN }
    }
}
