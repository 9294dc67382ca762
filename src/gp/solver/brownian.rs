//! Interpolation under the Brownian prior in closed form (Naslidnyk, Kanagawa, Karvonen and Mahsereci).
//!
//! With gaps Δₙ and steps dₙ from the origin (0, m), the mean is the linear interpolant.

use super::{Answer, Checked, Evidence, Forecast, Normals, Predictions, Residuals, Solver, filter};
use crate::gp::{Covariance, Kernel, Points, Problem};
use crate::numeric::pack::sum_of_logs;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;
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

pub struct Interpolant<'a> {
    problem: &'a Problem,
    x: &'a [f64],
}

impl<'a> Interpolant<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self { problem, x: problem.data.x() }
    }

    /// For what has no closed form.
    fn filter(&self) -> Box<dyn Solver + 'a> {
        filter::solver(self.problem, &Covariance::along(Kernel::Brownian, 1.0, 0.0))
    }

    /// The point before point `n`: the origin, for the first.
    #[inline]
    fn before(&self, n: usize) -> (f64, f64) {
        if n == 0 { (0.0, self.problem.level) } else { (self.x[n - 1], self.problem.values[n - 1]) }
    }

    /// dₙ and Δₙ.
    #[inline]
    fn step(&self, n: usize) -> (f64, f64) {
        let (x, y) = self.before(n);
        (self.problem.values[n] - y, self.x[n] - x)
    }

    /// From each point's miss and its variance.
    fn residuals(&self, term: impl Fn(usize) -> (f64, f64)) -> Checked<Residuals> {
        let (misses, mut sds): (Vec<f64>, Vec<f64>) = (0..self.x.len()).map(term).unzip();
        let log_variances = sum_of_logs(sds.iter().copied());
        sds.iter_mut().for_each(|variance| *variance = variance.sqrt());
        let z = misses.iter().zip(&sds).map(|(miss, sd)| miss / sd).collect();
        Checked { value: Residuals { misses, z, sds, unit: Wide::ONE, log_variances }, error: f64::EPSILON }
    }
}

impl Solver for Interpolant<'_> {
    fn evidence(&self) -> Checked<Evidence> {
        let steps = || (0..self.x.len()).map(|n| self.step(n));
        let data_fit: f64 = steps().map(|(step, gap)| step * step / gap).sum();
        let error = if data_fit.is_finite() { f64::EPSILON * (self.x.len() as f64).sqrt() } else { f64::NAN };
        let log_det = sum_of_logs(steps().map(|(_, gap)| gap));
        Evidence { data_fit: data_fit.into(), log_det, shift: 0.0, errors: (error, error) }.checked()
    }

    fn one_step_ahead(&self) -> Checked<Residuals> {
        self.residuals(|n| self.step(n))
    }

    fn leave_one_out(&self, _: &Watch) -> Answer<Residuals> {
        // The miss is (Δₙ₊₁·dₙ − Δₙ·dₙ₊₁)/(Δₙ + Δₙ₊₁), of variance Δₙ·Δₙ₊₁/(Δₙ + Δₙ₊₁).
        Ok(self.residuals(|n| {
            let (step, gap) = self.step(n);
            if n + 1 == self.x.len() {
                return (step, gap);
            }
            let (next_step, next_gap) = self.step(n + 1);
            let (share, next_share) = (gap / (gap + next_gap), next_gap / (gap + next_gap));
            (next_share * step - share * next_step, gap * next_share)
        }))
    }

    fn forecasts(&self, asked: &[(usize, usize)]) -> Checked<Vec<Forecast>> {
        self.filter().forecasts(asked)
    }

    fn predict(&self, at: &Points, _: &Watch) -> Answer<Predictions> {
        let mut n = 0;
        let predict = |&at: &f64| {
            // Queries mostly come in order, so the cell of the last one and its neighbour are tried first.
            let holds = |n: usize| n < self.x.len() && at < self.x[n] && at >= self.before(n).0;
            n = [n, n + 1].into_iter().find(|&n| holds(n)).unwrap_or_else(|| self.x.partition_point(|&x| x <= at));
            let (left, value) = self.before(n);
            if n == self.x.len() {
                return (value, at - left);
            }
            let (step, gap) = self.step(n);
            let share = (at - left) / gap;
            (value + share * step, share * (self.x[n] - at))
        };
        let (means, variances) = at.input(0).iter().map(predict).unzip();
        Ok(Checked { value: Predictions { means, variances, unit: Wide::ONE }, error: f64::EPSILON })
    }

    fn log10_condition(&self, watch: &Watch) -> Answer<f64> {
        self.filter().log10_condition(watch)
    }

    fn draws(&self, at: &Points, count: usize, normal: Normals, watch: &Watch) -> Answer<Vec<Vec<f64>>> {
        self.filter().draws(at, count, normal, watch)
    }
}
