//! Arbitrary-precision numbers that carry their precision with them.

use std::cell::RefCell;
use std::f64::consts::LN_2;
use std::ops::{Add, Div, Mul, Sub};

use astro_float_num::{BigFloat, Consts, RoundingMode, WORD_BIT_SIZE};

use super::products::sum_of_products;
use super::real::Real;
use super::wide::Wide;

/// Truncation. Correct rounding costs retries, and every caller keeps dozens of spare bits.
const ROUNDING: RoundingMode = RoundingMode::None;

thread_local! {
    static CONSTANTS: RefCell<Consts> =
        RefCell::new(Consts::new().expect("an empty cache of constants fits in memory"));
}

/// The result of an operation has the precision of its left operand.
#[derive(Clone, Debug)]
pub struct Big {
    value: BigFloat,
    bits: usize,
}

impl Big {
    pub fn new(value: f64, bits: usize) -> Self {
        let (mantissa, exponent) = libm::frexp(value);
        let mut value = BigFloat::from_f64(mantissa, 64);
        if !value.is_zero() {
            value.set_exponent(exponent);
        }
        Self { value, bits: bits.next_multiple_of(64) }
    }

    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The same value, computing on with another precision.
    pub fn with_bits(&self, bits: usize) -> Self {
        Self { bits: bits.next_multiple_of(64), ..self.clone() }.wrap(self.value.clone())
    }

    pub fn power_of_two(exponent: i32, bits: usize) -> Self {
        let mut half = Self::new(0.5, bits);
        half.value.set_exponent(exponent + 1);
        half
    }

    pub fn ln(&self) -> Self {
        self.wrap(CONSTANTS.with_borrow_mut(|cache| self.value.ln(self.bits, ROUNDING, cache)))
    }

    /// The sum of the pairs' products, at this precision.
    pub fn dot_of<'a>(&self, pairs: impl Iterator<Item = (&'a Self, &'a Self)>) -> Self {
        self.wrap(sum_of_products(pairs.map(|(p, q)| [&p.value, &q.value]), self.bits))
    }

    /// Γ(a) for a > 0, from γ(a, n) = nᵃe⁻ⁿ·Σ nᵏ/(a(a+1)…(a+k)) with n too large to matter.
    pub fn gamma(&self) -> Self {
        let n = (self.bits as f64 * LN_2 + 12.0 * self.float() + 20.0).ceil();
        // The sum is kept as a fraction, since a division costs several products.
        let (one, mut power) = (self.like(1.0), self.like(1.0));
        let (mut above, mut below) = (one.clone(), self.clone());
        for k in 1u32.. {
            let next = self.clone().plus(f64::from(k));
            power = power.times(n);
            above = self.dot_of([(&above, &next), (&power, &one)].into_iter());
            below = self.dot_of([(&below, &next)].into_iter());
            if power.wide() < above.wide() * self.epsilon() {
                break;
            }
        }
        let sum = above / &below;
        (self.like(n).ln() * self).plus(-n).exp() * &sum
    }

    /// Without a rounding mode the library may return spare words, which would pile up.
    fn wrap(&self, mut value: BigFloat) -> Self {
        if value.mantissa_max_bit_len().is_some_and(|len| len > self.bits) {
            // A failure leaves NaN in the value, where callers see it.
            let _ = value.set_precision(self.bits, ROUNDING);
        }
        Self { value, bits: self.bits }
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name<&Big> for Big {
            type Output = Big;
            fn $method(self, other: &Big) -> Big {
                self.wrap(BigFloat::$method(&self.value, &other.value, self.bits, ROUNDING))
            }
        }
    };
}
operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

impl Real for Big {
    fn like(&self, value: f64) -> Self {
        Self::new(value, self.bits)
    }

    fn epsilon(&self) -> Wide {
        Wide::new(1.0, 4 - self.bits as i32)
    }

    fn wide(&self) -> Wide {
        let Some((words, _, sign, exponent, _)) = self.value.as_raw_parts() else {
            return Wide::from(f64::NAN);
        };
        let leading = &words[words.len().saturating_sub(128 / WORD_BIT_SIZE)..];
        let shift = |low: f64, &word| libm::ldexp(word as f64 + low, -(WORD_BIT_SIZE as i32));
        let mantissa = leading.iter().fold(0.0, shift);
        Wide::new(if sign.is_negative() { -mantissa } else { mantissa }, exponent)
    }

    fn sqrt(&self) -> Self {
        self.wrap(self.value.sqrt(self.bits, ROUNDING))
    }

    fn exp(&self) -> Self {
        self.wrap(CONSTANTS.with_borrow_mut(|cache| self.value.exp(self.bits, ROUNDING, cache)))
    }

    fn dot(&self, a: &[Self], b: &[Self]) -> Self {
        self.dot_of(a.iter().zip(b))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_survive_the_round_trip() {
        for value in [0.0, 1.0, -0.1, 3e-320, 1.7e308] {
            assert_eq!(Big::new(value, 128).float(), value);
        }
    }

    #[test]
    fn a_dot_product_agrees_with_its_terms_added_at_twice_the_precision() {
        for (bits, step) in [(64, 1.0), (192, 1e-3), (1024, 1e-25), (1024, 1e9)] {
            let entry = |k: i32, bits| match k % 5 {
                0 => Big::new(f64::from(k - 5), bits),
                _ => Big::new(f64::from(k * k + 1), bits).sqrt().times(f64::powi(-step, k % 11)),
            };
            let [a, b]: [Vec<Big>; 2] = [0, 3].map(|from| (from..from + 12).map(|k| entry(k, bits)).collect());
            let terms = || a.iter().zip(&b).map(|(p, q)| p.with_bits(2 * bits + 64) * q);
            let (exact, size) = (terms().reduce(|sum, own| sum + &own).unwrap(), terms().map(|own| own.wide().abs()));
            let error = (exact - &a[0].dot(&a, &b)).wide().abs();
            assert!(error < size.fold(Wide::from(0.0), Wide::max) * a[0].epsilon(), "{bits} bits, step {step}");
        }
    }

    #[test]
    fn gamma_obeys_the_duplication_formula_to_full_precision() {
        // Γ(a)·Γ(a + ½) = 2^(1−2a)·Γ(½)·Γ(2a), here at a = 0.3.
        let a = Big::new(0.3, 512);
        let left = a.gamma() * &a.clone().plus(0.5).gamma();
        let power = (a.like(2.0).ln() * &a.clone().times(-2.0).plus(1.0)).exp();
        let right = power * &a.like(0.5).gamma() * &a.clone().times(2.0).gamma();
        assert!((left - &right).wide().abs().log10() < -145.0);
        assert!((a.gamma().float() - libm::tgamma(0.3)).abs() < 1e-14);
    }
}
