//! Many paths at one N, on all cores. Each path has its own stream, so the threads do not matter.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::trial::PathTrial;
use super::{Each, Estimator, Outcome, Scenario};
use crate::gp::Error;
use crate::gp::error::within_reach;
use crate::numeric::stats::{mean, standard_error};
use crate::numeric::watch::Watch;
use crate::truth::{POINTS_A_CELL, Sampler, Stream, Workspace, normals};

/// One estimator, averaged over paths.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Simulated {
    /// The mean of σ̂², and its standard error.
    pub mean: Option<f64>,
    pub se: Option<f64>,
    pub coverage: Option<f64>,
    pub rms_z: Option<f64>,
    /// The calibration ratio, averaged over the midpoints.
    pub mean_ratio: Option<f64>,
    /// The variance that the band claims at the midpoints.
    #[serde(skip)]
    pub variance: Option<f64>,
    /// Whether a number is missing because on some path it would only measure rounding.
    pub rounding: bool,
}

pub fn simulate(scenario: &Scenario, n: usize, paths: usize, watch: &Watch) -> Result<Each<Simulated>, Error> {
    let paths = if scenario.truth.is_random() || scenario.noise > 0.0 { paths } else { 1 };
    let mut first = Workspace::default();
    let sampler = Sampler::new(scenario.truth, n * POINTS_A_CELL, &mut first)?;
    let (spare, done, quiet) = (Mutex::new(vec![first]), AtomicUsize::new(0), watch.silent());
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let one = |index: usize| {
        let mut workspace = spare().pop().unwrap_or_default();
        let path = Arc::new(sampler.draw(normals(scenario.seed, Stream::Path, index as u64), &mut workspace));
        spare().push(workspace);
        let outcomes = within_reach(
            PathTrial::new(scenario, path, n, index as u64, &quiet).and_then(|trial| trial.outcomes(&quiet)),
        )?;
        watch.progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / paths as f64)?;
        Ok(outcomes.unwrap_or(Each([Outcome { rounding: true, ..Outcome::default() }; 5])))
    };
    // A path of 2²⁴ points takes most of a gigabyte, so few of those are drawn at once.
    let per_task = paths.div_ceil(((1 << 21) / n).max(2));
    let all: Vec<Each<Outcome>> = (0..paths)
        .into_par_iter()
        .with_min_len(per_task.min(paths / 2).max(1))
        .map(one)
        .collect::<Result<_, Error>>()?;
    Ok(Each::from_fn(|estimator| {
        let over_paths = |pick: fn(&Outcome) -> Option<f64>| {
            all.iter().map(|outcomes| pick(&outcomes[estimator])).collect::<Option<Vec<f64>>>()
        };
        let average = |pick| over_paths(pick).map(|values| mean(&values));
        let scale = average(|outcome| outcome.scale);
        let divisor = if estimator == Estimator::Matched { Some(1.0) } else { scale };
        Simulated {
            mean: scale,
            se: over_paths(|outcome| outcome.scale).and_then(|scales| standard_error(&scales)),
            coverage: average(|outcome| outcome.coverage),
            rms_z: average(|outcome| outcome.mean_square_z).map(f64::sqrt),
            mean_ratio: average(|outcome| outcome.midpoint).zip(divisor).map(|(midpoint, scale)| midpoint / scale),
            variance: average(|outcome| outcome.variance),
            rounding: all.iter().any(|outcomes| outcomes[estimator].rounding),
        }
    }))
}
