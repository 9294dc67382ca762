//! σ̂² against N on the seed's path.

use std::sync::Arc;

pub use super::trial::Measured;
use super::trial::{PathTrial, rounding_floor};
use super::{Estimator, MOST_POINTS, Scenario, doublings, measured_slope};
use crate::numeric::largest_magnitude;
use crate::numeric::watch::Watch;
use crate::study::{Cache, Error, Partial, Study};
use crate::truth::{Design, Family, refinement};

#[derive(Clone, Debug, PartialEq)]
pub struct Thinning {
    pub scenario: Scenario,
    /// The cells of the path's grid.
    pub cells: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Curve(pub Vec<(usize, Measured)>);

impl Curve {
    pub fn of(&self, estimator: Estimator) -> impl Iterator<Item = (usize, Option<f64>)> {
        self.0.iter().map(move |(n, measured)| (*n, measured.scales[estimator]))
    }

    /// Over the last six doublings that rounding has left.
    pub fn slope(&self, estimator: Estimator) -> Option<f64> {
        measured_slope(self.of(estimator), 7)
    }

    /// The first N at which the estimate is only rounding.
    pub fn rounding_from(&self, estimator: Estimator) -> Option<usize> {
        self.0.iter().find(|row| row.1.rounding[estimator]).map(|row| row.0)
    }
}

impl Thinning {
    /// On the grid that the explorer draws for `n`, or for the next power of two.
    pub fn at(scenario: &Scenario, n: usize) -> Self {
        let n = n.next_power_of_two();
        Self { scenario: scenario.clone(), cells: n * refinement(n) }
    }

    fn is_closed_form(&self) -> bool {
        self.scenario.is_brownian() && self.scenario.design == Design::Even
    }

    /// On any path of this grid. `index` picks its noise.
    pub(super) fn curve(
        &self,
        path: Arc<Vec<f64>>,
        index: u64,
        watch: &Watch,
        partial: Partial<Curve>,
    ) -> Result<Curve, Error> {
        let mut curve = Curve::default();
        if self.is_closed_form() {
            let (floor, mut thinned) = (rounding_floor(largest_magnitude(&path)), Vec::new());
            for n in doublings(self.cells.min(MOST_POINTS)).into_iter().rev() {
                let finer = if thinned.is_empty() { &path[..] } else { &thinned[..] };
                thinned = finer.iter().step_by((finer.len() - 1) / n).copied().collect();
                curve.0.insert(0, (n, Measured::on_even_points(&self.scenario, &thinned, floor)));
            }
            return Ok(curve);
        }
        // An uneven design needs room between its points.
        let most = if self.scenario.design == Design::Even { self.cells } else { self.cells / 16 }.min(MOST_POINTS);
        for n in doublings(most) {
            let part = watch.part(n as f64 / (2 * most) as f64, n as f64 / most as f64);
            part.progress(0.0)?;
            let trial = crate::gp::error::within_reach(PathTrial::new(&self.scenario, path.clone(), n, index, &part))?;
            curve.0.push((
                n,
                trial.map_or(Measured { rounding: super::Each([true; 5]), ..Measured::default() }, |trial| {
                    trial.measured
                }),
            ));
            if n >= 1 << 12 {
                partial(curve.clone());
            }
        }
        Ok(curve)
    }
}

impl Study for Thinning {
    type Output = Curve;

    fn run(&self, cache: &Cache, watch: &Watch, partial: Partial<Curve>) -> Result<Curve, Error> {
        self.scenario.kernel()?;
        self.curve(cache.paths.path(&self.scenario, self.cells, self.is_quick(), watch)?, 0, watch, partial)
    }

    fn is_quick(&self) -> bool {
        self.cells <= 1 << 16 && self.is_closed_form() && self.scenario.truth.family != Family::KernelSum
    }
}
