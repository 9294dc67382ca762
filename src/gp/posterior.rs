//! A model conditioned on data, answering with whichever solver is accurate enough.

use std::cell::RefCell;

use super::solver::{self, Answer, Checked, Evidence, Forecast, Predictions, ROUGH, Residuals, Solver};
use super::{Covariance, Error, MOST_PRECISE_ROWS, Points, Problem};
use crate::numeric::watch::Watch;

const MOST_BITS: usize = 32_768;

/// The relative error past which arbitrary precision takes over from `f64`, where the data are few enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Demand(pub Option<f64>);

impl Demand {
    /// For numbers that are reported.
    pub const FULL: Self = Self(Some(1e-9));
    /// For pictures.
    pub const VISIBLE: Self = Self(Some(1e-4));
    /// Stay in `f64`, and give up where that is too rough.
    pub const FLOAT: Self = Self(None);

    /// For locating a minimum, which sharpens as the data grow.
    pub fn for_search(rows: usize) -> Self {
        Self(Some(1e-10 * (rows * rows) as f64))
    }

    /// For tests of a band, which need a digit or two: arbitrary precision only where `f64` has none.
    pub fn for_tests(self) -> Self {
        Self(self.0.map(|_| ROUGH))
    }

    pub fn allows_precise(self, rows: usize) -> bool {
        self.0.is_some() && rows <= MOST_PRECISE_ROWS
    }

    /// Whether an `f64` answer with this error will do.
    pub fn accepts(self, error: f64, rows: usize) -> bool {
        error <= self.0.filter(|_| self.allows_precise(rows)).unwrap_or(ROUGH)
    }
}

pub struct Posterior<'a> {
    problem: &'a Problem,
    covariance: Covariance,
    demand: Demand,
    fast: Option<Box<dyn Solver + 'a>>,
    /// The arbitrary-precision solver and its bits, once it has been needed.
    precise: RefCell<(usize, Option<Box<dyn Solver + 'a>>)>,
}

impl<'a> Posterior<'a> {
    pub fn new(problem: &'a Problem, covariance: &Covariance, demand: Demand, watch: &Watch) -> Result<Self, Error> {
        let fast = solver::fastest(problem, covariance, watch)?;
        Ok(Self { problem, covariance: covariance.clone(), demand, fast, precise: RefCell::new((0, None)) })
    }

    fn ask<T>(&self, watch: &Watch, question: impl Fn(&dyn Solver) -> Answer<T>) -> Result<Checked<T>, Error> {
        let rows = self.problem.len();
        if let Some(answer) = self.fast.as_deref().map(&question).transpose()?
            && self.demand.accepts(answer.error, rows)
        {
            return Ok(answer);
        }
        if !self.demand.allows_precise(rows) {
            return Err(Error::BeyondPrecision);
        }
        let mut precise = self.precise.borrow_mut();
        loop {
            let bits = match precise.1.as_deref().map(&question).transpose()? {
                Some(answer) if answer.error <= 1e-14 => return Ok(answer),
                Some(answer) if answer.error < 1e-2 => precise.0 + 64,
                _ if precise.0 == 0 => self.likely_bits(),
                _ => precise.0 * 2,
            };
            if bits > MOST_BITS {
                return Err(Error::BeyondPrecision);
            }
            *precise = (bits, solver::precise(self.problem, &self.covariance, bits, &watch.silent())?);
        }
    }

    /// A first guess from how the smallest eigenvalue falls with λ. The error estimates have the last word.
    fn likely_bits(&self) -> usize {
        let (data, covariance) = (&self.problem.data, &self.covariance);
        let rows = data.len() as f64;
        let degree = rows.powf(1.0 / data.inputs() as f64) - 1.0;
        let along = |input: usize| {
            let (spacing, lengthscale) = (data.spacing(input), covariance.lengthscale(input));
            let analytic = degree * ((lengthscale / spacing.span).log2() + degree.max(1.0).log2() / 2.0 + 1.5);
            2.0 * analytic.min(covariance.kernel.smoothness() * (lengthscale / spacing.least).log2().max(0.0)).max(0.0)
        };
        let lost = if covariance.kernel.is_stationary() { (0..data.inputs()).map(along).sum() } else { 0.0 };
        (lost.min(-covariance.nugget.log2()).clamp(0.0, 1e6) as usize + 72).next_multiple_of(64)
    }

    pub fn evidence(&self, watch: &Watch) -> Result<Evidence, Error> {
        Ok(self.ask(watch, |solver| Ok(solver.evidence()))?.value)
    }

    pub fn one_step_ahead(&self, watch: &Watch) -> Result<Residuals, Error> {
        Ok(self.ask(watch, |solver| Ok(solver.one_step_ahead()))?.value)
    }

    pub fn leave_one_out(&self, watch: &Watch) -> Result<Checked<Residuals>, Error> {
        self.ask(watch, |solver| solver.leave_one_out(watch))
    }

    pub fn forecasts(&self, asked: &[(usize, usize)], watch: &Watch) -> Result<Vec<Forecast>, Error> {
        Ok(self.ask(watch, |solver| Ok(solver.forecasts(asked)))?.value)
    }

    pub fn log10_condition(&self, watch: &Watch) -> Result<f64, Error> {
        // Three digits are all that the eigenvalue iteration gives, so far more rounding is harmless.
        let relaxed = |answer: Checked<f64>| match self.demand.0 {
            Some(tolerance) if answer.error <= 1e-3 => Checked { error: answer.error.min(tolerance * 1e-9), ..answer },
            _ => answer,
        };
        Ok(self.ask(watch, |solver| solver.log10_condition(watch).map(relaxed))?.value)
    }

    /// Joint draws of (f − mean)/sd at rising places: one from each stream of normals that `streams` makes.
    pub fn draws<N: FnMut() -> f64>(
        &self,
        at: &Points,
        streams: impl Fn() -> Vec<N>,
        watch: &Watch,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let draw = |solver: &dyn Solver| {
            let mut streams = streams();
            solver.draws(at, streams.len(), &mut |index| streams[index](), watch)
        };
        Ok(self.ask(watch, draw)?.value)
    }

    /// Where only `f64` is at hand, a variance that it cannot resolve is NaN and the rest stand.
    pub fn predict(&self, at: &Points, watch: &Watch) -> Result<Predictions, Error> {
        match &self.fast {
            Some(fast) if !self.demand.allows_precise(self.problem.len()) => {
                let predictions = fast.predict(at, watch)?.value;
                if predictions.means.iter().all(|mean| mean.is_finite()) {
                    Ok(predictions)
                } else {
                    Err(Error::BeyondPrecision)
                }
            }
            _ => Ok(self.ask(watch, |solver| solver.predict(at, watch))?.value),
        }
    }
}
