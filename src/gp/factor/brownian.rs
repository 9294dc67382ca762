//! Interpolation under the Brownian prior in closed form (Naslidnyk, Kanagawa, Karvonen and Mahsereci).
//!
//! With gaps Δₙ and steps dₙ from the origin (0, m), the mean is the linear interpolant.

use super::markov::Markov;
use super::{Checked, Column, Columns, Draws, Factor, Kriged, Misses, Products, Rounding, Solved};
use crate::gp::model::terms::Terms;
use crate::gp::{Covariance, Kernel, Points};
use crate::numeric::pack::sum_of_logs;
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::{dot, vectorised};

vectorised! {
    /// σ̂² by ML, CV and ICV from `path`, which starts with the value at 0 and has a value every `gap`.
    /// ICV leaves out `ends` points at each end. This is the solver below without its bookkeeping.
    pub fn even_scales(path: &[f64], gap: f64, ends: usize) -> [f64; 3] {
        const BLOCK: usize = 512;
        let n = path.len() - 1;
        // Σ dₙ² and Σ (dₙ₊₁ − dₙ)² over the points in `from..to`, all of which have a right neighbour.
        let sums = |from: usize, to: usize| {
            let (mut steps, mut bends, mut totals) = ([0.0; BLOCK], [0.0; BLOCK], (0.0, 0.0));
            for start in (from..to).step_by(BLOCK) {
                let len = BLOCK.min(to - start);
                let (left, here, right) = (&path[start - 1..][..len], &path[start..][..len], &path[start + 1..][..len]);
                for i in 0..len {
                    steps[i] = here[i] - left[i];
                    bends[i] = (right[i] - here[i]) - steps[i];
                }
                totals = (totals.0 + dot(&steps[..len], &steps), totals.1 + dot(&bends[..len], &bends));
            }
            totals
        };
        let from = ends.saturating_add(1).min(n);
        let to = (n + 1).saturating_sub(ends).clamp(from, n);
        let (head, inner, tail) = (sums(1, from), sums(from, to), sums(to, n));
        let last = (path[n] - path[n - 1]).powi(2);
        let cv = (head.1 + inner.1 + tail.1) / 2.0 + last;
        let icv = if ends == 0 { cv } else { inner.1 / 2.0 };
        [head.0 + inner.0 + tail.0 + last, cv, icv].map(|sum| sum / (gap * n as f64))
    }
}

/// A closed form takes this many roundings at most.
const OPERATIONS: f64 = 8.0;

/// For y alone, about a given mean.
pub struct Interpolant(pub Columns);

impl Interpolant {
    fn x(&self) -> &[f64] {
        self.0.data.x()
    }

    fn y(&self) -> &Column {
        &self.0.all[0]
    }

    /// For what has no closed form.
    fn filter(&self) -> Markov<1> {
        Markov::new(self.0.clone(), &Covariance::along(Kernel::Brownian, 1.0, 0.0), 0.0)
    }

    /// dₙ and Δₙ.
    #[inline]
    fn step(&self, x: &[f64], n: usize) -> (f64, f64) {
        (self.y().value(n) - self.y().before(n), x[n] - left_of(x, n))
    }

    /// From each point's miss and its variance.
    fn misses(&self, term: impl Fn(usize) -> (f64, f64)) -> Misses<f64> {
        let (misses, variances) = (0..self.x().len()).map(term).unzip();
        Misses::new(vec![misses], variances, OPERATIONS * f64::EPSILON)
    }

    fn data_fit(&self) -> f64 {
        let x = self.x();
        (0..x.len()).map(|n| self.step(x, n)).map(|(step, gap)| step * step / gap).sum()
    }
}

/// The place before point `n`: the origin, for the first.
#[inline]
fn left_of(x: &[f64], n: usize) -> f64 {
    if n == 0 { 0.0 } else { x[n - 1] }
}

impl Factor for Interpolant {
    type Number = f64;

    fn products(&self) -> Products<f64> {
        let (x, data_fit) = (self.x(), self.data_fit());
        let (summing, log_det) = ((x.len() as f64).sqrt(), sum_of_logs((0..x.len()).map(|n| x[n] - left_of(x, n))));
        Products {
            sums: vec![data_fit],
            roundings: vec![Rounding { whitened: 0.0, product: (summing * data_fit).sqrt() }],
            log_det,
            log_det_error: f64::EPSILON * summing,
            accumulation: 1.0,
        }
    }

    fn one_step_ahead(&self) -> Misses<f64> {
        let x = self.x();
        self.misses(|n| self.step(x, n))
    }

    fn leave_one_out(&self, _: &Watch) -> Result<Misses<f64>, Cancelled> {
        let x = self.x();
        // The miss is (Δₙ₊₁·dₙ − Δₙ·dₙ₊₁)/(Δₙ + Δₙ₊₁), of variance Δₙ·Δₙ₊₁/(Δₙ + Δₙ₊₁).
        Ok(self.misses(|n| {
            let (step, gap) = self.step(x, n);
            if n + 1 == x.len() {
                return (step, gap);
            }
            let (next_step, next_gap) = self.step(x, n + 1);
            let (share, next_share) = (gap / (gap + next_gap), next_gap / (gap + next_gap));
            (next_share * step - share * next_step, gap * next_share)
        }))
    }

    fn forecast(&self, asked: &[(usize, usize)]) -> Misses<f64> {
        self.filter().forecast(asked)
    }

    fn krige(&self, at: &Points, _: Terms, _: &Watch) -> Result<Kriged<f64>, Cancelled> {
        let (x, mut n) = (self.x(), 0);
        let miss = |&at: &f64| {
            // Queries mostly come in order, so the cell of the last one and its neighbour are tried first.
            let holds = |n: usize| n < x.len() && at < x[n] && at >= left_of(x, n);
            n = [n, n + 1].into_iter().find(|&n| holds(n)).unwrap_or_else(|| x.partition_point(|&x| x <= at));
            let (left, value) = (left_of(x, n), self.y().before(n));
            if n == x.len() {
                return (-value, at - left);
            }
            let (step, gap) = self.step(x, n);
            let share = (at - left) / gap;
            (-(value + share * step), share * (x[n] - at))
        };
        let (misses, variances) = at.input(0).iter().map(miss).unzip();
        Ok(Kriged { misses: Misses::new(vec![misses], variances, OPERATIONS * f64::EPSILON), doubts: Vec::new() })
    }

    fn log10_condition(&self, watch: &Watch) -> Result<Checked<f64>, Cancelled> {
        self.filter().log10_condition(watch)
    }

    fn draws(&self, asked: Draws<f64>, watch: &Watch) -> Solved<Vec<Vec<f64>>> {
        self.filter().draws(asked, watch)
    }
}
