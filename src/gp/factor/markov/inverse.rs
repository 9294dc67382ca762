//! C⁻¹ and C as O(N) operators, from the filter's gains and a backward pass (de Jong).

use super::course::Course;
use super::ldl::Vector;
use super::state::{State, slips};
use super::step::{Dynamics, carry, carry_back};
use crate::gp::Data;
use crate::gp::factor::{Column, Misses};
use crate::numeric::pack::Pack;
use crate::numeric::vectorised;

struct Gain<const D: usize> {
    /// The first row of A into this point.
    transition: Vector<D, 1>,
    gain: Vector<D, 1>,
    noise_share: Pack<1>,
    precision: Pack<1>,
}

impl<const D: usize> Gain<D> {
    /// (I − K·H)ᵀ changes only a vector's first entry, to this.
    #[inline(always)]
    fn deflate(&self, v: &Vector<D, 1>) -> Pack<1> {
        (1..D).fold(self.noise_share * v[0], |sum, i| sum - self.gain[i] * v[i])
    }

    #[inline(always)]
    fn project(&self, v: &Vector<D, 1>) -> Pack<1> {
        (1..D).fold(self.gain[0] * v[0], |sum, i| sum + self.gain[i] * v[i])
    }
}

/// One forward pass, kept.
pub struct Gains<const D: usize> {
    gains: Vec<Gain<D>>,
    /// Each column's innovations.
    misses: Vec<Vec<f64>>,
    /// The length of their rounding, once standardised.
    slips: Vec<f64>,
}

vectorised! {
    /// For the first `count` of the two columns.
    pub fn gains<const D: usize>(data: &Data, columns: [&Column; 2], count: usize, dynamics: Dynamics<1>) -> Gains<D> {
        let x = data.x();
        let (mut gains, mut misses) = (Vec::with_capacity(x.len()), vec![Vec::new(); count]);
        misses.iter_mut().for_each(|misses| misses.reserve_exact(x.len()));
        let (mut state, mut course) = (State::<D, 2, 1>::at_origin(dynamics.rate.is_some()), Course::new(dynamics, x));
        let (mut squares, staying) = ([0.0; 2], std::array::from_fn(|j| Pack::splat(f64::from(j == 0))));
        for n in 0..x.len() {
            let transition = course.bring(&mut state, n).unwrap_or(staying);
            let seen = state.observe(columns, n, n, dynamics.nugget * data.noise(n));
            gains.push(Gain { transition, gain: seen.gain, noise_share: seen.noise_share, precision: seen.precision });
            for (series, misses) in misses.iter_mut().enumerate() {
                misses.push(seen.misses[series].get());
                squares[series] += seen.standardised_size(series).get();
            }
        }
        Gains { gains, misses, slips: slips(&squares[..count]) }
    }
}

impl<const D: usize> Gains<D> {
    /// Turns the innovations of a series into C⁻¹ times the series.
    fn weigh(&self, misses: &mut [f64]) {
        let mut adjoint = [Pack::ZERO; D];
        for (gain, miss) in self.gains.iter().zip(misses).rev() {
            let direct = gain.precision * *miss;
            *miss = (direct - gain.project(&adjoint)).get();
            adjoint[0] = gain.deflate(&adjoint) + direct;
            adjoint = carry_back(&gain.transition, &adjoint);
        }
    }

    /// (C⁻¹)ₙₙ = 1/S + KᵀNK, where N is what later points tell about the state.
    fn inverse_diagonal(&self) -> Vec<f64> {
        let mut diagonal = vec![0.0; self.gains.len()];
        let mut later = [[Pack::ZERO; D]; D];
        for (gain, entry) in self.gains.iter().zip(&mut diagonal).rev() {
            let (mut projected, mut deflated) = ([Pack::ZERO; D], [Pack::ZERO; D]);
            for i in 0..D {
                (projected[i], deflated[i]) = (gain.project(&later[i]), gain.deflate(&later[i]));
            }
            *entry = (gain.precision + gain.project(&projected)).get();
            for i in 1..D {
                (later[i][0], later[0][i]) = (deflated[i], deflated[i]);
            }
            later[0][0] = gain.deflate(&deflated) + gain.precision;
            // AᵀNA, as Aᵀ(AᵀN)ᵀ.
            for _ in 0..2 {
                for (i, row) in later.into_iter().enumerate() {
                    let carried = carry_back(&gain.transition, &row);
                    (0..D).for_each(|j| later[j][i] = carried[j]);
                }
            }
        }
        diagonal
    }

    pub fn one_step_ahead(self, error: f64) -> Misses<f64> {
        let variances = self.gains.iter().map(|gain| gain.precision.get().recip()).collect();
        Misses { columns: self.misses, variances, error, slips: self.slips }
    }

    /// The miss is (C⁻¹z)ₙ/(C⁻¹)ₙₙ, of variance 1/(C⁻¹)ₙₙ.
    pub fn leave_one_out(mut self, error: f64) -> Misses<f64> {
        let (mut columns, mut variances) = (std::mem::take(&mut self.misses), self.inverse_diagonal());
        variances.iter_mut().for_each(|precision| *precision = precision.recip());
        for column in &mut columns {
            self.weigh(column);
            column.iter_mut().zip(&variances).for_each(|(weight, variance)| *weight *= variance);
        }
        Misses { columns, variances, error, slips: self.slips }
    }

    /// C⁻¹v.
    pub fn divide(&self, v: &[f64]) -> Vec<f64> {
        let mut mean = [Pack::ZERO; D];
        let innovate = |(gain, &value): (&Gain<D>, &f64)| {
            mean = carry(&gain.transition, &mean, 0);
            let miss = value - mean[0].get();
            mean = std::array::from_fn(|i| mean[i] + gain.gain[i] * miss);
            miss
        };
        let mut misses: Vec<f64> = self.gains.iter().zip(v).map(innovate).collect();
        self.weigh(&mut misses);
        misses
    }

    /// C·v, where `prior(n)` is the covariance of the state with f, both at point n.
    pub fn multiply(&self, v: &[f64], noise: impl Fn(usize) -> f64, prior: impl Fn(usize) -> Vector<D, 1>) -> Vec<f64> {
        let mut product = vec![0.0; v.len()];
        let (mut earlier, mut later) = ([Pack::ZERO; D], [Pack::ZERO; D]);
        for (n, gain) in self.gains.iter().enumerate() {
            let (moved, own) = (carry(&gain.transition, &earlier, 0), prior(n));
            earlier = std::array::from_fn(|i| moved[i] + own[i] * v[n]);
            product[n] = earlier[0].get() + noise(n) * v[n];
        }
        for (n, gain) in self.gains.iter().enumerate().rev() {
            product[n] += prior(n).iter().zip(&later).map(|(own, later)| (*own * *later).get()).sum::<f64>();
            later[0] = later[0] + v[n];
            later = carry_back(&gain.transition, &later);
        }
        product
    }
}
