//! Each point's term in the ML scale, where it is predicted one step ahead, and in CV, where it is left out.

use super::Scenario;
use super::path::is_quick;
use super::picture::{close_window, rows_around};
use super::trial::PathTrial;
use crate::gp::solver::Residuals;
use crate::numeric::stats::mean;
use crate::numeric::watch::Watch;
use crate::study::{Cache, Error, Partial, Study};

const MOST_MARKS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub scenario: Scenario,
    pub n: usize,
    pub window: (f64, f64),
}

#[derive(Clone, Debug)]
pub struct Breakdown {
    /// x and z² for the points in the window, or the means of runs of `run` points.
    pub terms: Vec<(f64, f64)>,
    pub run: usize,
    /// The last point, which is never part of a run.
    pub last: (f64, f64),
    /// The mean of all the terms.
    pub mean: f64,
    /// The window of a few cells, and there each x, observation and prediction.
    pub close: ((f64, f64), Vec<[f64; 3]>),
}

fn breakdown(trial: &PathTrial, residuals: &Residuals, window: (f64, f64)) -> Breakdown {
    let (x, y) = (trial.response.data.x(), trial.response.data.y());
    let unit = (residuals.unit * trial.response.unit_squared()).to_f64();
    let squares: Vec<f64> = residuals.z.iter().map(|z| z * z * unit).collect();
    let (rows, last) = (rows_around(x, window), x.len() - 1);
    let (rows, run) = (rows.start..rows.end.min(last), rows.len().div_ceil(MOST_MARKS));
    let misses = &residuals.misses[rows.clone()];
    let is_measured =
        |misses: &[f64]| crate::numeric::stats::mean_square(misses) * trial.response.unit.powi(2) >= trial.floor;
    let runs = x[rows.clone()].chunks(run).zip(squares[rows].chunks(run)).zip(misses.chunks(run));
    let close = close_window(x, window, 8);
    Breakdown {
        terms: runs.filter(|run| is_measured(run.1)).map(|((x, squares), _)| (mean(x), mean(squares))).collect(),
        run,
        last: (x[last], squares[last]),
        mean: mean(&squares),
        close: (
            close,
            rows_around(x, close)
                .map(|row| [x[row], y[row], y[row] - residuals.misses[row] * trial.response.unit])
                .collect(),
        ),
    }
}

impl Study for Terms {
    /// For ML, then for CV.
    type Output = [Breakdown; 2];

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Self::Output>) -> Result<Self::Output, Error> {
        let trial = cache.paths.trial(&self.scenario, self.n, watch)?;
        let posterior = trial.posterior(watch)?;
        let ahead = breakdown(&trial, &posterior.one_step_ahead(watch)?, self.window);
        Ok([ahead, breakdown(&trial, &posterior.leave_one_out(watch)?.value, self.window)])
    }

    fn is_quick(&self) -> bool {
        is_quick(&self.scenario, self.n)
    }
}
