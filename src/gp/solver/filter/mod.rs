//! The O(N) solver for one input: a square-root Kalman filter in plain `f64`.
//!
//! It never forms C, so it keeps its digits at lengthscales where a Cholesky factorisation has none.

// Index loops over arrays of constant size unroll, and read like the formulas.
#![allow(clippy::needless_range_loop)]

mod evidence;
mod factor;
mod forecast;
mod inverse;
mod smoother;
mod state;
mod step;

use std::cell::OnceCell;

use super::{Answer, Checked, Evidence, Forecast, Normals, Predictions, Residuals, Solver};
use crate::gp::{Covariance, Kernel, Points, Problem};
use crate::numeric::lanczos::largest_eigenvalue;
use crate::numeric::pack::Pack;
use crate::numeric::watch::{Cancelled, Watch};
use inverse::{Gains, gains};
use smoother::Cursor;
use step::Process;

/// How many sets of parameters go through the data together.
pub const LANES: usize = 16;

/// Where the process starts. Under `reml` the origin of Brownian motion does not matter,
/// so it is put as far before `first` as the data are long.
fn origin(problem: &Problem, kernel: Kernel, first: f64) -> f64 {
    let x = problem.data.x();
    match kernel {
        Kernel::Brownian if problem.is_restricted() => first.min(x[0]) - (x[x.len() - 1] - x[0]),
        Kernel::Brownian | Kernel::IntegratedBrownian => 0.0,
        _ => f64::NEG_INFINITY,
    }
}

/// Lanes past the last covariance repeat it.
fn process<const W: usize>(problem: &Problem, covariances: &[Covariance]) -> Process<W> {
    let kernel = covariances[0].kernel;
    let lanes = |f: &dyn Fn(&Covariance) -> f64| {
        Pack(std::array::from_fn(|lane| f(&covariances[lane.min(covariances.len() - 1)])))
    };
    let rate = kernel.is_stationary().then(|| lanes(&|c| (2.0 * kernel.smoothness()).sqrt() / c.lengthscales[0]));
    Process { rate, nugget: lanes(&|c| c.nugget), origin: origin(problem, kernel, f64::INFINITY) }
}

/// The evidence for up to [`LANES`] covariances with one kernel, in one pass.
pub fn evidences(problem: &Problem, covariances: &[Covariance]) -> Vec<Evidence> {
    fn with_size<const D: usize>(problem: &Problem, covariances: &[Covariance]) -> Vec<Evidence> {
        match covariances.len() {
            1 => vec![evidence::of_one::<D>(problem, process(problem, covariances))],
            ..=8 => evidence::of_many::<D, 8>(problem, process(problem, covariances)),
            _ => evidence::of_many::<D, LANES>(problem, process(problem, covariances)),
        }
    }
    let mut all = match covariances[0].kernel.state_size() {
        Some(1) => with_size::<1>(problem, covariances),
        Some(2) => with_size::<2>(problem, covariances),
        _ => with_size::<3>(problem, covariances),
    };
    all.truncate(covariances.len());
    all
}

pub fn solver<'a>(problem: &'a Problem, covariance: &Covariance) -> Box<dyn Solver + 'a> {
    let (kernel, process, evidence) =
        (covariance.kernel, process(problem, std::slice::from_ref(covariance)), OnceCell::new());
    match kernel.state_size() {
        Some(1) => Box::new(Filter::<1> { problem, kernel, process, evidence }),
        Some(2) => Box::new(Filter::<2> { problem, kernel, process, evidence }),
        _ => Box::new(Filter::<3> { problem, kernel, process, evidence }),
    }
}

struct Filter<'a, const D: usize> {
    problem: &'a Problem,
    kernel: Kernel,
    process: Process<1>,
    evidence: OnceCell<Evidence>,
}

impl<const D: usize> Filter<'_, D> {
    fn shift(&self) -> f64 {
        if self.problem.estimates_mean() { self.evidence().value.shift } else { 0.0 }
    }

    /// `queries` must be in rising order.
    fn smoother<'q>(&'q self, queries: &'q [f64]) -> Cursor<'q, D> {
        let origin = origin(self.problem, self.kernel, queries.first().copied().unwrap_or(f64::INFINITY));
        Cursor::new(self.problem, Process { origin, ..self.process }, self.shift(), queries)
    }

    /// Before the first point the filter has only the prior mean to measure from, which may be far away and
    /// cancel. A stationary process is the same backwards, so those places are reached from the other end.
    fn predict_sorted(&self, queries: &[f64], watch: &Watch) -> Result<Predictions, Cancelled> {
        let early =
            if self.kernel.is_stationary() { queries.partition_point(|&x| x < self.problem.data.x()[0]) } else { 0 };
        let mut predictions = if early < queries.len() {
            self.smoother(&queries[early..]).predict(watch)?
        } else {
            Predictions::default()
        };
        if early > 0 {
            let (problem, mirrored): (_, Vec<f64>) =
                (self.problem.mirrored(), queries[..early].iter().rev().map(|x| -x).collect());
            let before = Cursor::<D>::new(&problem, self.process, self.shift(), &mirrored).predict(&watch.silent())?;
            predictions.means.splice(..0, before.means.into_iter().rev());
            predictions.variances.splice(..0, before.variances.into_iter().rev());
            predictions.unit = before.unit;
        }
        Ok(predictions)
    }

    fn gains(&self) -> Gains<D> {
        gains(self.problem, self.process, self.shift())
    }

    /// The error of results that do not cancel: rounding that adds up along the data, unless they underflowed.
    fn plain_error<'v>(&self, mut values: impl Iterator<Item = &'v f64>) -> f64 {
        let sound = values.all(|v| v.is_finite() && !v.is_subnormal());
        if sound { 16.0 * f64::EPSILON * (self.problem.len() as f64).sqrt() } else { f64::NAN }
    }
}

impl<const D: usize> Solver for Filter<'_, D> {
    fn evidence(&self) -> Checked<Evidence> {
        self.evidence.get_or_init(|| evidence::of_one::<D>(self.problem, self.process)).checked()
    }

    fn one_step_ahead(&self) -> Checked<Residuals> {
        self.gains().one_step_ahead()
    }

    fn leave_one_out(&self, _: &Watch) -> Answer<Residuals> {
        Ok(self.gains().leave_one_out())
    }

    fn forecasts(&self, asked: &[(usize, usize)]) -> Checked<Vec<Forecast>> {
        let value = forecast::forecasts::<D>(self.problem, self.process, asked);
        let own = self.plain_error(value.iter().flat_map(|forecast| [&forecast.miss, &forecast.variance]));
        Checked { error: own + self.evidence().error, value }
    }

    fn predict(&self, at: &Points, watch: &Watch) -> Answer<Predictions> {
        let at = at.input(0);
        let smooth = |sorted: &[f64]| self.predict_sorted(sorted, watch);
        let value = if at.is_sorted() {
            smooth(at)?
        } else {
            let mut order: Vec<usize> = (0..at.len()).collect();
            order.sort_by(|&i, &j| at[i].total_cmp(&at[j]));
            let sorted = smooth(&order.iter().map(|&i| at[i]).collect::<Vec<_>>())?;
            let mut value = sorted.clone();
            for (rank, &i) in order.iter().enumerate() {
                (value.means[i], value.variances[i]) = (sorted.means[rank], sorted.variances[rank]);
            }
            value
        };
        Ok(Checked { error: self.plain_error(value.means.iter().chain(&value.variances)), value })
    }

    fn draws(&self, at: &Points, count: usize, normal: Normals, watch: &Watch) -> Answer<Vec<Vec<f64>>> {
        let smoother = self.smoother(at.input(0));
        let variances = self.predict_sorted(at.input(0), watch)?.variances;
        let standardise =
            |(deviation, variance): (f64, &f64)| if *variance == 0.0 { 0.0 } else { deviation / variance.sqrt() };
        let draw = |index| {
            Ok(smoother
                .deviations(&mut || normal(index), watch)?
                .into_iter()
                .zip(&variances)
                .map(standardise)
                .collect())
        };
        let value: Vec<Vec<f64>> = (0..count).map(draw).collect::<Result<_, _>>()?;
        Ok(Checked { error: self.plain_error(value.iter().flatten()), value })
    }

    fn log10_condition(&self, watch: &Watch) -> Answer<f64> {
        let (gains, x) = (gains::<D>(self.problem, self.process, 0.0), self.problem.data.x());
        let from_origin = |n: usize| {
            let prior = self.process.step::<D>(x[n] - self.process.origin).noise;
            prior.column(0).map(|entry| entry * prior.pivots[0])
        };
        let stationary = self.process.rate.map(|_| from_origin(0));
        let multiply =
            |v: &[f64]| gains.multiply(v, self.process.nugget.get(), |n| stationary.unwrap_or_else(|| from_origin(n)));
        let top = largest_eigenvalue(x.len(), multiply, &watch.part(0.0, 0.5))?;
        let inverse_top = largest_eigenvalue(x.len(), |v| gains.divide(v), &watch.part(0.5, 1.0))?;
        let value = top.log10() + inverse_top.log10();
        Ok(Checked { value, error: self.plain_error([value].iter()) })
    }
}
