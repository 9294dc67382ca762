//! A model conditioned on data, answering with whichever solver is accurate enough.

use std::sync::{Mutex, PoisonError};

use super::factor::{Checked, Solved};
use super::solver::{self, Evidence, Forecast, Predictions, ROUGH, Residuals, Solver};
use super::{Covariance, Error, MOST_PRECISE_ROWS, Points, Response};
use crate::numeric::watch::Watch;

const MOST_BITS: usize = 32_768;
/// Arbitrary precision goes on until the error is that of a double.
const EXACT: f64 = 1e-13;
/// An answer this close needs one more word of bits, where a worse one needs twice as many.
const NEARLY_THERE: f64 = 0.1;

/// The bound on the relative error past which arbitrary precision takes over from `f64`, where the data are few enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy(pub Option<f64>);

impl Accuracy {
    /// For numbers that are reported.
    pub const FULL: Self = Self(Some(1e-8));
    /// For pictures.
    pub const VISIBLE: Self = Self(Some(1e-3));
    /// Stay in `f64`, and give up where that is too rough.
    pub const FLOAT: Self = Self(None);

    /// For locating a minimum, which sharpens as the data grow.
    pub fn for_search(rows: usize) -> Self {
        Self(Some(1e-9 * (rows * rows) as f64))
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

/// Counts an answer as exact if its error is within what its use can show.
fn good_enough<T>(answer: Checked<T>, error: f64) -> Checked<T> {
    if answer.error <= error { Checked::new(answer.value, 0.0) } else { answer }
}

/// It owns its factor, so any number of questions cost one factorisation.
pub struct Posterior {
    response: Response,
    covariance: Covariance,
    accuracy: Accuracy,
    fast: Option<Box<dyn Solver>>,
    /// The arbitrary-precision solver and its bits, once it has been needed.
    precise: Mutex<(usize, Option<Box<dyn Solver>>)>,
}

impl std::fmt::Debug for Posterior {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Posterior").field("covariance", &self.covariance).finish_non_exhaustive()
    }
}

impl Posterior {
    pub fn new(response: &Response, covariance: &Covariance, accuracy: Accuracy, watch: &Watch) -> Result<Self, Error> {
        let fast = solver::fastest(response, covariance, watch)?;
        // Only kernels have entries in arbitrary precision.
        let accuracy = if covariance.added.iter().all(|term| term.form.correlation().is_some()) {
            accuracy
        } else {
            Accuracy::FLOAT
        };
        Ok(Self {
            response: response.clone(),
            covariance: covariance.clone(),
            accuracy,
            fast,
            precise: Mutex::default(),
        })
    }

    pub fn response(&self) -> &Response {
        &self.response
    }

    pub fn covariance(&self) -> &Covariance {
        &self.covariance
    }

    fn ask<T>(&self, watch: &Watch, question: impl Fn(&dyn Solver) -> Solved<T>) -> Result<Checked<T>, Error> {
        self.ask_after(self.fast.as_deref(), watch, question)
    }

    /// Asks `fast`, and then arbitrary precision if that is not accurate enough.
    fn ask_after<T>(
        &self,
        fast: Option<&dyn Solver>,
        watch: &Watch,
        question: impl Fn(&dyn Solver) -> Solved<T>,
    ) -> Result<Checked<T>, Error> {
        let rows = self.response.len();
        if let Some(answer) = fast.map(&question).transpose()?
            && self.accuracy.accepts(answer.error, rows)
        {
            return Ok(answer);
        }
        if !self.accuracy.allows_precise(rows) {
            return Err(Error::BeyondPrecision);
        }
        let mut precise = self.precise.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let bits = match precise.1.as_deref().map(&question).transpose()? {
                Some(answer) if answer.error <= EXACT => return Ok(answer),
                Some(answer) if answer.error < NEARLY_THERE => precise.0 + 64,
                _ if precise.0 == 0 => self.likely_bits(),
                _ => precise.0 * 2,
            };
            if bits > MOST_BITS {
                return Err(Error::BeyondPrecision);
            }
            *precise = (bits, solver::precise(&self.response, &self.covariance, bits, &watch.silent())?);
        }
    }

    /// A first guess from how the smallest eigenvalue falls with λ. The error estimates have the last word.
    fn likely_bits(&self) -> usize {
        let (data, covariance) = (&self.response.timed, &self.covariance);
        let rows = data.len() as f64;
        let degree = rows.powf(1.0 / data.inputs() as f64) - 1.0;
        let along = |input: usize| {
            let (spacing, lengthscale) = (data.spacing(input), covariance.main.lengthscale(input));
            let analytic = degree * ((lengthscale / spacing.span).log2() + degree.max(1.0).log2() / 2.0 + 1.5);
            2.0 * analytic
                .min(covariance.main.kernel.smoothness() * (lengthscale / spacing.least).log2().max(0.0))
                .max(0.0)
        };
        let lost = if covariance.main.kernel.is_stationary() { (0..data.inputs()).map(along).sum() } else { 0.0 };
        (lost.min(-covariance.nugget.log2()).clamp(0.0, 1e6) as usize + 72 + data.len()).next_multiple_of(64)
    }

    pub fn evidence(&self, watch: &Watch) -> Result<Evidence, Error> {
        Ok(self.ask(watch, |solver| Ok(solver.evidence()))?.value)
    }

    /// The mean's value at x = 0 and its slope along each input.
    pub fn mean(&self, watch: &Watch) -> Result<(f64, Vec<f64>), Error> {
        let coefficients = self.ask(watch, |solver| Ok(good_enough(solver.coefficients(), 1e-4)))?;
        Ok(self.response.plane(&coefficients.value))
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
        Ok(self.ask(watch, |solver| Ok(good_enough(solver.log10_condition(watch)?, 1e-2)))?.value)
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
        Ok(self.ask_after(self.started_for(at).as_deref().or(self.fast.as_deref()), watch, draw)?.value)
    }

    /// Where only `f64` is at hand, a variance that it cannot resolve is NaN and the rest stand.
    pub fn predict(&self, at: &Points, watch: &Watch) -> Result<Predictions, Error> {
        self.ask_at(at, watch, |solver, at| solver.predict(at, watch))
    }

    /// The same for one term, with or without the mean.
    pub fn predict_term(&self, at: &Points, term: usize, with_mean: bool, watch: &Watch) -> Result<Predictions, Error> {
        self.ask_at(at, watch, |solver, at| solver.predict_term(at, term, with_mean, watch))
    }

    /// A sum's filter runs forwards, so for places before its start there is another, which starts at them.
    fn started_for(&self, at: &Points) -> Option<Box<dyn Solver>> {
        let is_sum = !self.covariance.added.is_empty() && solver::is_markov(&self.response, &self.covariance);
        let earliest =
            is_sum.then(|| self.response.times(at).range(0).0).filter(|&time| time < solver::start(&self.response))?;
        Some(solver::state_space(&self.response, &self.covariance, earliest))
    }

    fn ask_at(
        &self,
        at: &Points,
        watch: &Watch,
        question: impl Fn(&dyn Solver, &Points) -> Solved<Predictions>,
    ) -> Result<Predictions, Error> {
        let started = self.started_for(at);
        match started.as_deref().or(self.fast.as_deref()) {
            Some(fast) if !self.accuracy.allows_precise(self.response.len()) => {
                let predictions = question(fast, at)?.value;
                let is_sound = predictions.means.iter().all(|mean| mean.is_finite());
                if is_sound { Ok(predictions) } else { Err(Error::BeyondPrecision) }
            }
            fast => Ok(self.ask_after(fast, watch, |solver| question(solver, at))?.value),
        }
    }
}
