//! C⁻¹ and C as O(N) operators, from the filter's gains and a backward pass (de Jong).

use super::factor::Vector;
use super::state::{State, residual};
use super::step::{Process, Steps, carry, carry_back};
use crate::gp::Problem;
use crate::gp::solver::{Checked, Residuals};
use crate::numeric::pack::{Pack, sum_of_logs};
use crate::numeric::wide::Wide;
use crate::numeric::{dot, vectorised};

struct Gain<const D: usize> {
    /// The first row of A into this point.
    along: Vector<D, 1>,
    gain: Vector<D, 1>,
    keep: Pack<1>,
    precision: Pack<1>,
}

impl<const D: usize> Gain<D> {
    /// (I − K·H)ᵀ changes only a vector's first entry, to this.
    #[inline(always)]
    fn deflate(&self, v: &Vector<D, 1>) -> Pack<1> {
        (1..D).fold(self.keep * v[0], |sum, i| sum - self.gain[i] * v[i])
    }

    #[inline(always)]
    fn project(&self, v: &Vector<D, 1>) -> Pack<1> {
        (1..D).fold(self.gain[0] * v[0], |sum, i| sum + self.gain[i] * v[i])
    }
}

/// One forward pass, kept.
pub struct Gains<const D: usize> {
    gains: Vec<Gain<D>>,
    /// The innovations of the residuals, and of the ones under `reml`.
    misses: [Vec<f64>; 2],
    /// The squared rounding of the first, standardised and summed.
    rounding: f64,
}

vectorised! {
    pub fn gains<const D: usize>(problem: &Problem, process: Process<1>, shift: f64) -> Gains<D> {
        let mut kept = Gains { gains: Vec::with_capacity(problem.len()), misses: Default::default(), rounding: 0.0 };
        let (mut state, mut steps) = (State::<D, 2, 1>::at_origin(process.rate.is_some()), Steps::new(process, problem.data.x()));
        for n in 0..problem.len() {
            let mut along = [Pack::ZERO; D];
            along[0] = Pack::ONE;
            if let Some(step) = steps.arriving_at(n) {
                state.advance(&step);
                along = step.along;
            }
            let (value, rise) = residual(problem, shift, n);
            let seen = state.observe(value, rise, process.nugget);
            kept.gains.push(Gain { along, gain: seen.gain, keep: seen.keep, precision: seen.precision });
            kept.misses[0].push(seen.misses[0].get());
            if problem.is_restricted() {
                kept.misses[1].push(seen.misses[1].get());
            }
            kept.rounding += (seen.size * seen.size * seen.precision).get() * f64::EPSILON.powi(2);
        }
        kept
    }
}

impl<const D: usize> Gains<D> {
    /// Turns the innovations of a series into C⁻¹ times the series.
    fn weigh(&self, misses: &mut [f64]) {
        let mut pull = [Pack::ZERO; D];
        for (gain, miss) in self.gains.iter().zip(misses).rev() {
            let direct = gain.precision * *miss;
            *miss = (direct - gain.project(&pull)).get();
            pull[0] = gain.deflate(&pull) + direct;
            pull = carry_back(&gain.along, &pull);
        }
    }

    /// (C⁻¹)ₙₙ = 1/S + KᵀNK, where N is what later points tell about the state.
    fn inverse_diagonal(&self) -> Vec<f64> {
        let mut diagonal = vec![0.0; self.gains.len()];
        let mut later = [[Pack::ZERO; D]; D];
        for (gain, entry) in self.gains.iter().zip(&mut diagonal).rev() {
            *entry = (gain.precision + gain.project(&later.map(|row| gain.project(&row)))).get();
            let deflated = later.map(|row| gain.deflate(&row));
            for i in 1..D {
                (later[i][0], later[0][i]) = (deflated[i], deflated[i]);
            }
            later[0][0] = gain.deflate(&deflated) + gain.precision;
            let half = later.map(|row| carry_back(&gain.along, &row));
            later = std::array::from_fn(|j| carry_back(&gain.along, &half.map(|row| row[j])));
        }
        diagonal
    }

    /// From each point's miss and the reciprocal of its variance.
    fn residuals(rounding: f64, misses: Vec<f64>, mut precisions: Vec<f64>) -> Checked<Residuals> {
        let log_variances = -sum_of_logs(precisions.iter().copied());
        let z: Vec<f64> = misses.iter().zip(&precisions).map(|(miss, precision)| miss * precision.sqrt()).collect();
        precisions.iter_mut().for_each(|precision| *precision = precision.sqrt().recip());
        let total = dot(&z, &z);
        let error = match total {
            0.0 if rounding == 0.0 => 0.0,
            ..1e280 => 4.0 * (rounding / total).sqrt() + f64::EPSILON,
            _ => f64::NAN,
        };
        Checked { value: Residuals { misses, z, sds: precisions, unit: Wide::ONE, log_variances }, error }
    }

    pub fn one_step_ahead(self) -> Checked<Residuals> {
        let [misses, _] = self.misses;
        Self::residuals(self.rounding, misses, self.gains.iter().map(|gain| gain.precision.get()).collect())
    }

    pub fn leave_one_out(mut self) -> Checked<Residuals> {
        let [mut weights, mut ones] = std::mem::take(&mut self.misses);
        let mut precisions = self.inverse_diagonal();
        self.weigh(&mut weights);
        if !ones.is_empty() {
            let total: f64 = ones.iter().zip(&self.gains).map(|(miss, gain)| miss * miss * gain.precision.get()).sum();
            self.weigh(&mut ones);
            precisions.iter_mut().zip(&ones).for_each(|(precision, one)| *precision -= one * one / total);
        }
        weights.iter_mut().zip(&precisions).for_each(|(weight, precision)| *weight /= precision);
        Self::residuals(self.rounding, weights, precisions)
    }

    /// C⁻¹v.
    pub fn divide(&self, v: &[f64]) -> Vec<f64> {
        let mut mean = [Pack::ZERO; D];
        let innovate = |(gain, &value): (&Gain<D>, &f64)| {
            mean = carry(&gain.along, &mean, 0);
            let miss = value - mean[0].get();
            mean = std::array::from_fn(|i| mean[i] + gain.gain[i] * miss);
            miss
        };
        let mut misses: Vec<f64> = self.gains.iter().zip(v).map(innovate).collect();
        self.weigh(&mut misses);
        misses
    }

    /// C·v, where `prior(n)` is the covariance of the state with f, both at point n.
    pub fn multiply(&self, v: &[f64], nugget: f64, prior: impl Fn(usize) -> Vector<D, 1>) -> Vec<f64> {
        let mut product = vec![0.0; v.len()];
        let (mut earlier, mut later) = ([Pack::ZERO; D], [Pack::ZERO; D]);
        for (n, gain) in self.gains.iter().enumerate() {
            let (moved, own) = (carry(&gain.along, &earlier, 0), prior(n));
            earlier = std::array::from_fn(|i| moved[i] + own[i] * v[n]);
            product[n] = earlier[0].get() + nugget * v[n];
        }
        for (n, gain) in self.gains.iter().enumerate().rev() {
            product[n] += prior(n).iter().zip(&later).map(|(own, later)| (*own * *later).get()).sum::<f64>();
            later[0] = later[0] + v[n];
            later = carry_back(&gain.along, &later);
        }
        product
    }
}
