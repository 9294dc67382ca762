//! The Matérn kernel of any order in arbitrary precision. With t = u²/4,
//!
//! k = Σ tᵏ/(k!·(1−ν)ₖ) − Γ(1−ν)/Γ(1+ν)·t^ν·Σ tᵏ/(k!·(1+ν)ₖ).

use std::cell::RefCell;
use std::f64::consts::{LN_2, LOG2_E};
use std::sync::{Arc, Mutex, PoisonError};

use crate::numeric::big::Big;
use crate::numeric::real::Real;

pub struct Series {
    nominal_order: f64,
    bits: usize,
    /// `bits` plus those that cancel when ν is whole or nearly so.
    guarded_bits: usize,
    order: Big,
    /// The coefficients of both sums, the second with its gamma factor, as far as they have been needed.
    coefficients: Mutex<Vec<[Big; 2]>>,
}

thread_local! {
    /// A search asks for the same few series again and again, and the gamma functions are costly.
    static RECENT: RefCell<Vec<Arc<Series>>> = const { RefCell::new(Vec::new()) };
}

impl Series {
    pub fn shared(order: f64, bits: usize) -> Arc<Self> {
        RECENT.with_borrow_mut(|recent| {
            if let Some(known) = recent.iter().find(|series| series.nominal_order == order && series.bits == bits) {
                return known.clone();
            }
            recent.truncate(7);
            recent.insert(0, Arc::new(Self::new(order, bits)));
            recent[0].clone()
        })
    }

    fn new(nominal_order: f64, bits: usize) -> Self {
        // Both sums have poles at whole ν. The limit is reached by moving ν less than one rounding.
        let whole = nominal_order.fract() == 0.0;
        let guarded_bits = bits + 64 + if whole { bits } else { 0 };
        let widest = guarded_bits + 2 * bits + (5.0 * nominal_order) as usize;
        let mut order = Big::new(nominal_order, widest);
        if whole {
            order = order + &Big::power_of_two(-(bits as i32), widest);
        }
        let (mut shifted, mut product) = (order.clone().times(-1.0).plus(1.0), order.like(1.0));
        while shifted.float() < 0.5 {
            product = product * &shifted;
            shifted = shifted.plus(1.0);
        }
        let factor = shifted.gamma() / &product / &order.clone().plus(1.0).gamma();
        Self { nominal_order, bits, guarded_bits, coefficients: Mutex::new(vec![[order.like(1.0), factor]]), order }
    }

    pub fn at(&self, u: &Big) -> Big {
        let (size, order) = (u.float(), self.nominal_order);
        if u.wide().is_zero() {
            return u.like(1.0);
        }
        // ln k < ν·ln(1 + 2u/ν) − u + 1.
        if size > 1e9 || order * (2.0 * size / order).ln_1p() - size + 1.0 < -(self.bits as f64) * LN_2 {
            return u.like(0.0);
        }
        // The two sums grow like eᵘ and cancel.
        let t = u.with_bits(self.guarded_bits + (size * LOG2_E) as usize).squared().times(0.25);
        let smallest = t.epsilon();
        let mut powers = vec![t.like(1.0)];
        let lead = (t.ln() * &self.order).exp();
        let mut coefficients = self.coefficients.lock().unwrap_or_else(PoisonError::into_inner);
        for k in 0.. {
            if k == coefficients.len() {
                let next = |i: usize, sign: f64| {
                    coefficients[k - 1][i].clone() / &self.order.clone().times(sign).plus(k as f64).times(k as f64)
                };
                let pair = [next(0, -1.0), next(1, 1.0)];
                coefficients.push(pair);
            }
            let largest = coefficients[k][0].wide().abs().max(coefficients[k][1].wide().abs() * lead.wide());
            if k as f64 > order && largest * powers[k].wide() < smallest {
                break;
            }
            powers.push(t.clone() * &powers[k]);
        }
        let [first, second] = [0, 1].map(|i| t.dot_of(coefficients.iter().map(|pair| &pair[i]).zip(&powers)));
        (first - &(second * &lead)).with_bits(u.bits())
    }
}

#[cfg(test)]
mod tests {
    use super::super::mixture::Mixture;
    use super::*;

    #[test]
    fn the_series_gives_the_closed_form_at_a_half_integer() {
        for u in [1e-20, 0.3, 7.0, 150.0] {
            let u = Big::new(u, 256);
            let closed = u.clone().plus(1.0) * &u.clone().times(-1.0).exp();
            assert!((Series::shared(1.5, 256).at(&u) - &closed).wide().abs().log10() < -73.0);
        }
    }

    #[test]
    fn the_series_and_the_mixture_agree_at_any_order() {
        for order in [0.01, 0.3, 0.8, 1.0, 2.0, 3.7, 20.0, 100.0] {
            let exact =
                |order: f64, z: f64| Series::shared(order, 128).at(&Big::new(2.0 * order, 128).sqrt().times(z)).float();
            let mixture = Mixture::new(order);
            for z in [1e-9, 1e-3, 0.4, 1.0, 3.3, 12.0, 70.0] {
                let [value, by_lengthscale, by_order] = mixture.at(z);
                assert!((value - exact(order, z)).abs() < 3e-15, "ν = {order}, z = {z}");
                let (up, down) = (1e-5f64.exp(), (-1e-5f64).exp());
                assert!((by_lengthscale - (exact(order, z * down) - exact(order, z * up)) / 2e-5).abs() < 1e-8);
                assert!((by_order - (exact(order * up, z) - exact(order * down, z)) / 2e-5).abs() < 1e-8);
            }
        }
    }
}
