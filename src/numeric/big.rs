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
#[derive(Clone, Debug, PartialEq)]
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
        // Just beside a whole number, a + k is long but both its parts are short.
        let (whole, rest) = (self.float().round(), self.clone().plus(-self.float().round()));
        for k in 1u32.. {
            let next = self.like(whole + f64::from(k));
            power = power.times(n);
            above = self.dot_of([(&above, &next), (&above, &rest), (&power, &one)].into_iter());
            below = self.dot_of([(&below, &next), (&below, &rest)].into_iter());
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
operator!(Div, div);

impl Mul<&Big> for Big {
    type Output = Big;
    fn mul(self, other: &Big) -> Big {
        /// From here on it pays to leave out the low half of a product.
        const LONG: usize = 1024;
        match self.bits {
            ..LONG => self.wrap(self.value.mul(&other.value, self.bits, ROUNDING)),
            _ => self.dot_of([(&self, other)].into_iter()),
        }
    }
}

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

    /// The series at x/2ˢ, squared s times. Summed in Smith's way it takes about 2√n long products for n terms, where
    /// the library's is several times slower.
    fn exp(&self) -> Self {
        let size = self.wide().abs().ln() / LN_2;
        if size.is_nan() || self.wide().is_zero() {
            return self.clone().plus(1.0);
        }
        let halvings = (size + (self.bits as f64).cbrt()).max(0.0).ceil();
        let bits = self.bits + halvings as usize + 16;
        let x = self.with_bits(bits) * &Self::power_of_two(-halvings as i32, bits);
        let (mut terms, mut last) = (1usize, 0.0);
        while last > -(bits as f64) {
            (terms, last) = (terms + 1, last + size - halvings - (terms as f64).log2());
        }
        let stride = terms.isqrt();
        let powers: Vec<Self> =
            std::iter::successors(Some(x.like(1.0)), |last| Some(last.clone() * &x)).take(stride + 1).collect();
        let add_term = |sum: Self, k: usize| {
            let carried = if k.is_multiple_of(stride) { sum * &powers[stride] } else { sum };
            carried.over(k as f64) + &powers[(k - 1) % stride]
        };
        let sum = (1..=terms).rev().fold(x.like(0.0), add_term);
        (0..halvings as usize).fold(sum, |value, _| value.squared()).with_bits(self.bits)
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
            // By the library, since a long `*` is itself a dot product.
            let product = |(p, q): (&Big, &Big)| Big {
                value: p.value.mul(&q.value, 2 * bits + 64, ROUNDING),
                bits: 2 * bits + 64,
            };
            let terms = || a.iter().zip(&b).map(product);
            let (exact, size) = (terms().reduce(|sum, own| sum + &own).unwrap(), terms().map(|own| own.wide().abs()));
            let error = (exact - &a[0].dot(&a, &b)).wide().abs();
            assert!(error < size.fold(Wide::from(0.0), Wide::max) * a[0].epsilon(), "{bits} bits, step {step}");
        }
    }

    #[test]
    fn the_exponential_agrees_with_the_librarys() {
        for (bits, x) in
            [64, 192, 1024].into_iter().flat_map(|bits| [0.0, 3e-200, -1e-9, -0.7, 45.0, -4e5].map(|x| (bits, x)))
        {
            let x = Big::new(x, bits).over(3.0);
            let exact = CONSTANTS.with_borrow_mut(|cache| x.value.exp(2 * bits, ROUNDING, cache));
            let ratio = Big { value: exact, bits: 2 * bits } / &x.exp();
            assert!(ratio.plus(-1.0).wide().abs() < x.epsilon(), "{bits} bits at {}", x.float());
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
