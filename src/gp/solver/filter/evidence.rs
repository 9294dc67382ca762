//! The likelihood in one forward pass, for one set of parameters or for a SIMD lane of each.

use super::state::{Innovation, State, residual};
use super::step::{Process, Steps};
use crate::gp::Problem;
use crate::gp::solver::Evidence;
use crate::numeric::pack::{LogSum, Pack};
use crate::numeric::vectorised;

/// Sums over the innovations v of the residuals and w of the ones, of variance S.
struct Sums<const W: usize> {
    /// Σ v²/S, Σ v·w/S and Σ w²/S.
    products: [Pack<W>; 3],
    /// Σ size²/S, where each v is known to a rounding of its size.
    rounding: Pack<W>,
    log_det: LogSum<W>,
}

impl<const W: usize> Sums<W> {
    #[inline(always)]
    fn new() -> Self {
        Self { products: [Pack::ZERO; 3], rounding: Pack::ZERO, log_det: LogSum::default() }
    }

    #[inline(always)]
    fn add<const D: usize, const R: usize>(&mut self, innovation: &Innovation<D, R, W>) {
        let (v, w) = (innovation.misses[0], innovation.misses[R - 1]);
        self.products[0] = self.products[0] + v * v * innovation.precision;
        if R > 1 {
            self.products[1] = self.products[1] + v * w * innovation.precision;
            self.products[2] = self.products[2] + w * w * innovation.precision;
        }
        self.rounding = self.rounding + innovation.size * innovation.size * innovation.precision;
        self.log_det.push(innovation.variance);
    }

    fn evidence(&self, problem: &Problem, lane: usize) -> Evidence {
        let [total, cross, ones] = self.products.map(|sum| sum.0[lane]);
        let shift = if problem.estimates_mean() { cross / ones } else { 0.0 };
        let data_fit = total - shift * cross;
        let summing = f64::EPSILON * (problem.len() as f64).sqrt();
        let moved = 2.0 * f64::EPSILON * self.rounding.0[lane].sqrt() * total.sqrt() + summing * total;
        // Past this size the variances behind the sums have underflowed.
        let fit_error = match total {
            0.0 => 0.0,
            ..1e280 if data_fit > 0.0 => moved / data_fit,
            _ => f64::NAN,
        };
        let log_det = self.log_det.total(lane) + if problem.is_restricted() { ones.ln() } else { 0.0 };
        let size_error = if log_det.is_finite() { 4.0 * summing } else { f64::NAN };
        Evidence { data_fit: data_fit.into(), log_det, shift, errors: (fit_error, size_error) }
    }
}

vectorised! {
    fn single<const D: usize, const R: usize>(problem: &Problem, process: Process<1>) -> Evidence {
        let (mut state, mut sums) = (State::<D, R, 1>::at_origin(process.rate.is_some()), Sums::new());
        let mut steps = Steps::new(process, problem.data.x());
        for n in 0..problem.len() {
            if let Some(step) = steps.arriving_at(n) {
                state.advance(&step);
            }
            let (value, rise) = residual(problem, 0.0, n);
            sums.add(&state.observe(value, rise, process.nugget));
        }
        sums.evidence(problem, 0)
    }
}

vectorised! {
    fn packed<const D: usize, const R: usize, const W: usize>(problem: &Problem, process: Process<W>) -> Vec<Evidence> {
        let (mut state, mut sums) = (State::<D, R, W>::at_origin(process.rate.is_some()), Sums::new());
        let mut place = process.origin;
        for (n, &x) in problem.data.x().iter().enumerate() {
            if x > place {
                state.advance(&process.step(x - place));
            }
            place = x;
            let (value, rise) = residual(problem, 0.0, n);
            sums.add(&state.observe(value, rise, process.nugget));
        }
        (0..W).map(|lane| sums.evidence(problem, lane)).collect()
    }
}

pub fn of_one<const D: usize>(problem: &Problem, process: Process<1>) -> Evidence {
    if problem.estimates_mean() { single::<D, 2>(problem, process) } else { single::<D, 1>(problem, process) }
}

pub fn of_many<const D: usize, const W: usize>(problem: &Problem, process: Process<W>) -> Vec<Evidence> {
    if problem.estimates_mean() { packed::<D, 2, W>(problem, process) } else { packed::<D, 1, W>(problem, process) }
}
