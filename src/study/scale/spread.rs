//! σ̂² against N on many paths.

use std::sync::Arc;

use rayon::prelude::*;

use super::thinning::{Curve, Thinning};
use super::{Estimator, Scenario, measured_slope};
use crate::numeric::stats::{mean, standard_error};
use crate::numeric::watch::Watch;
use crate::study::{Cache, Error, Partial, Study};
use crate::truth::{Design, POINTS_A_CELL, Sampler, Stream, Workspace, normals};

pub const PATHS: usize = 100;
const PATHS_A_STEP: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Spread(pub Scenario);

#[derive(Clone, Debug, Default)]
pub struct Paths(pub Vec<Curve>);

/// An estimate over the paths at one N.
#[derive(Clone, Copy, Debug)]
pub struct Dispersion {
    pub n: usize,
    pub mean: f64,
    /// Unknown for a single path.
    pub sd: Option<f64>,
}

impl Paths {
    /// At each N where every path has an estimate.
    pub fn levels(&self, estimator: Estimator) -> Vec<Dispersion> {
        let level = |(row, &(n, _)): (usize, &(usize, _))| {
            let scales: Vec<f64> =
                self.0.iter().map(|curve| curve.0[row].1.scales[estimator]).collect::<Option<_>>()?;
            let sd = standard_error(&scales).map(|error| error * (scales.len() as f64).sqrt());
            Some(Dispersion { n, mean: mean(&scales), sd })
        };
        self.0.iter().take(1).flat_map(|first| first.0.iter().enumerate()).filter_map(level).collect()
    }

    /// Of the mean, over the last four doublings.
    pub fn slope(&self, estimator: Estimator) -> Option<f64> {
        measured_slope(self.levels(estimator).into_iter().map(|level| (level.n, Some(level.mean))), 5)
    }
}

impl Study for Spread {
    type Output = Paths;

    fn run(&self, _: &Cache, watch: &Watch, partial: Partial<Paths>) -> Result<Paths, Error> {
        let scenario = &self.0;
        scenario.kernel()?;
        let most = if scenario.is_linear() { 1024 } else { 256 };
        let cells = if scenario.design == Design::Even { most } else { most * POINTS_A_CELL };
        let (thinning, quiet) = (Thinning { scenario: scenario.clone(), cells }, watch.silent());
        let sampler = Sampler::new(scenario.truth, cells, &mut Workspace::default())?;
        let one = |workspace: &mut Workspace, index: usize| {
            let path = sampler.draw(normals(scenario.seed, Stream::Path, index as u64), workspace);
            thinning.curve(Arc::new(path), index as u64, &quiet, &drop)
        };
        let count = if scenario.truth.is_random() || scenario.noise > 0.0 { PATHS } else { 1 };
        let mut paths = Paths::default();
        for first in (0..count).step_by(PATHS_A_STEP) {
            watch.progress(first as f64 / count as f64)?;
            let step = (first..count.min(first + PATHS_A_STEP)).into_par_iter().map_init(Workspace::default, one);
            paths.0.extend(step.collect::<Result<Vec<Curve>, Error>>()?);
            if !self.is_quick() {
                partial(paths.clone());
            }
        }
        Ok(paths)
    }

    fn is_quick(&self) -> bool {
        self.0.has_closed_form()
    }
}
