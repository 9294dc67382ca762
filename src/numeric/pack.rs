//! Several doubles that move through a calculation together, one to a SIMD lane.

use std::ops::{Add, Div, Mul, Sub};

#[derive(Clone, Copy, Debug)]
pub struct Pack<const W: usize>(pub [f64; W]);

impl<const W: usize> Pack<W> {
    pub const ZERO: Self = Self([0.0; W]);
    pub const ONE: Self = Self([1.0; W]);

    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; W])
    }

    #[inline(always)]
    pub fn map(mut self, f: impl Fn(f64) -> f64) -> Self {
        for lane in 0..W {
            self.0[lane] = f(self.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..W {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.map(f64::abs)
    }

    #[inline(always)]
    pub fn all_below(self, limit: f64) -> bool {
        let mut below = true;
        for lane in 0..W {
            below &= self.0[lane] < limit;
        }
        below
    }

    /// `low` in the lanes where `self` is below `limit`, `high` in the others.
    #[inline(always)]
    pub fn choose(self, limit: f64, low: Self, mut high: Self) -> Self {
        for lane in 0..W {
            high.0[lane] = if self.0[lane] < limit { low.0[lane] } else { high.0[lane] };
        }
        high
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Pack<1> {
        Pack([self.0[lane]])
    }
}

impl Pack<1> {
    #[inline(always)]
    pub fn get(self) -> f64 {
        self.0[0]
    }
}

/// Keeps the compiler from vectorising across the lines of a loop, which it would do with slow gathers.
#[inline(always)]
pub fn one_at_a_time() {
    std::hint::black_box(());
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<const W: usize> $name for Pack<W> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f64::$method)
            }
        }

        impl<const W: usize> $name<f64> for Pack<W> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.zip(Self::splat(other), f64::$method)
            }
        }
    };
}
operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

/// 1/k! for k = 0, 1, …
pub const INVERSE_FACTORIAL: [f64; 32] = {
    let (mut table, mut factorial, mut k) = ([1.0; 32], 1.0, 1);
    while k < 32 {
        factorial *= k as f64;
        table[k] = 1.0 / factorial;
        k += 1;
    }
    table
};

/// e⁻ᵘ for u ≥ 0 to one rounding. Unlike `f64::exp` it has no branches, so loops over it vectorise.
#[inline(always)]
pub fn decay(u: f64) -> f64 {
    const LN_2_HIGH: f64 = 6.931_471_803_691_238e-1;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    // Adding 1.5·2⁵² rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let shifted = u * std::f64::consts::LOG2_E + ROUNDER;
    let halvings = shifted - ROUNDER;
    let rest = (halvings * LN_2_HIGH - u) + halvings * LN_2_LOW;
    let mut series = INVERSE_FACTORIAL[13];
    for k in (0..13).rev() {
        series = series * rest + INVERSE_FACTORIAL[k];
    }
    let power = f64::from_bits(1023u64.wrapping_sub(shifted.to_bits()) << 52);
    // Past 300 the value is below 10⁻¹³⁰. Zero keeps products of it clear of slow subnormals.
    if u < 300.0 { series * power } else { 0.0 }
}

/// Σ ln vᵢ over positive numbers, at the price of a multiplication each.
#[derive(Clone, Copy)]
pub struct LogSum<const W: usize> {
    mantissa: Pack<W>,
    exponent: [i64; W],
}

impl<const W: usize> Default for LogSum<W> {
    fn default() -> Self {
        Self { mantissa: Pack::ONE, exponent: [0; W] }
    }
}

impl<const W: usize> LogSum<W> {
    #[inline(always)]
    pub fn push(&mut self, value: Pack<W>) {
        const FRACTION: u64 = (1 << 52) - 1;
        let product = self.mantissa * value;
        for lane in 0..W {
            let bits = product.0[lane].to_bits();
            self.exponent[lane] += (bits >> 52) as i64 - 1023;
            self.mantissa.0[lane] = f64::from_bits(bits & FRACTION | 1f64.to_bits());
        }
    }

    pub fn total(&self, lane: usize) -> f64 {
        self.mantissa.0[lane].ln() + self.exponent[lane] as f64 * std::f64::consts::LN_2
    }
}

pub fn sum_of_logs(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sum = LogSum::default();
    values.into_iter().for_each(|value| sum.push(Pack([value])));
    sum.total(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decay_agrees_with_the_standard_exponential() {
        for i in 0..20_000 {
            let u = 1e-12 * 1.001_66f64.powi(i);
            assert!((decay(u) / (-u).exp() - 1.0).abs() < 3e-16, "u = {u}");
        }
        assert_eq!((decay(0.0), decay(1e9), decay(f64::INFINITY)), (1.0, 0.0, 0.0));
    }

    #[test]
    fn logs_add_up_without_overflow() {
        let values = [1e-200, 3.0, 1e-250, 7e120];
        let plain: f64 = values.iter().map(|v: &f64| v.ln()).sum();
        assert!((sum_of_logs(values) - plain).abs() < 1e-12);
    }
}
