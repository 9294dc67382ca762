//! A float with a 32-bit exponent: ill-conditioned problems have variances like 10⁻¹⁶⁰⁰.

use std::cmp::Ordering;
use std::f64::consts::{LN_2, LN_10};
use std::ops::{Add, Div, Mul};

/// mantissa · 2^exponent, with the mantissa's size in [½, 1) unless it is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wide {
    mantissa: f64,
    exponent: i32,
}

impl Wide {
    pub const ZERO: Self = Self { mantissa: 0.0, exponent: 0 };
    pub const ONE: Self = Self { mantissa: 0.5, exponent: 1 };

    pub fn new(mantissa: f64, exponent: i32) -> Self {
        match libm::frexp(mantissa) {
            (0.0, _) => Self::ZERO,
            (mantissa, shift) => Self { mantissa, exponent: exponent + shift },
        }
    }

    /// The nearest `f64`, which may be 0 or infinite.
    pub fn to_f64(self) -> f64 {
        libm::ldexp(self.mantissa, self.exponent)
    }

    /// The value, if an `f64` holds it in full.
    pub fn representable(self) -> Option<f64> {
        Some(self.to_f64()).filter(|v| v.is_normal() || self.is_zero())
    }

    pub fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    pub fn ln(self) -> f64 {
        match self.representable() {
            Some(value) => value.ln(),
            None => self.mantissa.ln() + f64::from(self.exponent) * LN_2,
        }
    }

    pub fn log10(self) -> f64 {
        self.ln() / LN_10
    }

    pub fn sqrt(self) -> Self {
        let odd = self.exponent.rem_euclid(2);
        Self::new(libm::ldexp(self.mantissa, odd).sqrt(), (self.exponent - odd) / 2)
    }

    pub fn squared(self) -> Self {
        self * self
    }

    pub fn abs(self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..self }
    }

    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self::new(value, 0)
    }
}

impl<T: Into<Wide>> Mul<T> for Wide {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other = other.into();
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl<T: Into<Wide>> Div<T> for Wide {
    type Output = Self;
    fn div(self, other: T) -> Self {
        let other = other.into();
        Self::new(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}

impl Add for Wide {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let first_leads = other.is_zero() || (!self.is_zero() && self.exponent >= other.exponent);
        let (big, small) = if first_leads { (self, other) } else { (other, self) };
        Self::new(big.mantissa + libm::ldexp(small.mantissa, small.exponent - big.exponent), big.exponent)
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (*self + *other * -1.0).mantissa.partial_cmp(&0.0)
    }
}

/// A number in JSON, or `null` where a double would overflow or show a false zero.
impl serde::Serialize for Wide {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.representable().serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_reaches_past_the_range_of_a_double() {
        let huge = Wide::from(1e300).squared();
        assert!((huge.log10() - 600.0).abs() < 1e-12);
        assert_eq!(huge.representable(), None);
        assert_eq!((Wide::ONE / huge).representable(), None);
        assert_eq!(huge.sqrt().to_f64(), 1e300);
        assert_eq!(((huge + huge) / huge).to_f64(), 2.0);
        assert!(huge > Wide::ONE && Wide::ONE / huge > Wide::ZERO);
    }
}
