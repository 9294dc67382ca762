//! Calibration over smoothness and N, and the measured slope against smoothness.

use super::rates::{RateTable, Rates};
use super::{Estimator, MOST_POINTS, Scenario, doublings, measured_slope};
use crate::numeric::watch::Watch;
use crate::study::{Cache, Error, Partial, Study};
use crate::truth::{Family, Truth};

/// The largest N that the map simulates.
const SIMULATED_UP_TO: usize = 1024;
pub const DEFAULT_PATHS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    /// Its own smoothness plays no part.
    pub scenario: Scenario,
    pub smoothnesses: Vec<f64>,
    pub sizes: Vec<usize>,
    pub paths: usize,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Column {
    pub smoothness: f64,
    #[serde(flatten)]
    pub table: RateTable,
}

impl Column {
    /// The slope of the simulated mean of σ̂².
    pub fn simulated_slope(&self, estimator: Estimator) -> Option<f64> {
        measured_slope(self.table.rows.iter().map(|row| (row.n, row.simulated.and_then(|all| all[estimator].mean))), 4)
    }
}

impl Map {
    /// Smoothness 0.1, 0.2, …, 1.9 (2.9 under a smooth prior) and N by doubling, unless given.
    /// No path has a whole smoothness, so 0.99 stands for 1. Without a closed form N stops where simulation does.
    pub fn new(
        scenario: &Scenario,
        smoothnesses: Option<Vec<f64>>,
        sizes: Option<Vec<usize>>,
        paths: Option<usize>,
    ) -> Self {
        let family =
            if scenario.truth.family == Family::Weierstrass { Family::Weierstrass } else { Family::Fractional };
        let scenario = Scenario { truth: Truth { family, smoothness: 0.5 }, ..scenario.clone() };
        let columns =
            if scenario.model.given_kernel().is_some_and(|kernel| kernel.smoothness() > 1.0) { 30 } else { 20 };
        let smoothness = |tenths: i32| f64::from(10 * tenths - i32::from(tenths % 10 == 0)) / 100.0;
        let most = if scenario.has_closed_form() { MOST_POINTS } else { SIMULATED_UP_TO };
        Self {
            smoothnesses: smoothnesses.unwrap_or_else(|| (1..columns).map(smoothness).collect()),
            sizes: sizes.unwrap_or_else(|| doublings(most).split_off(2)),
            paths: paths.filter(|&paths| paths > 0).unwrap_or(DEFAULT_PATHS),
            scenario,
        }
    }

    fn rates(&self, smoothness: f64) -> Rates {
        let scenario = Scenario { truth: Truth { smoothness, ..self.scenario.truth }, ..self.scenario.clone() };
        let simulated_up_to = if scenario.has_closed_form() { SIMULATED_UP_TO } else { usize::MAX };
        Rates { scenario, sizes: self.sizes.clone(), exact_up_to: 0, paths: self.paths, simulated_up_to }
    }
}

impl Study for Map {
    type Output = Vec<Column>;

    fn run(&self, cache: &Cache, watch: &Watch, partial: Partial<Vec<Column>>) -> Result<Vec<Column>, Error> {
        // Closed forms cost nothing, so they are all shown before any simulation starts.
        let at_once = |&smoothness: &f64| {
            Ok(Column {
                smoothness,
                table: Rates { simulated_up_to: 0, ..self.rates(smoothness) }.answer(cache, &watch.silent())?,
            })
        };
        let mut columns: Vec<Column> = self.smoothnesses.iter().map(at_once).collect::<Result<_, Error>>()?;
        for index in 0..columns.len() {
            partial(columns.clone());
            columns[index].table =
                self.rates(columns[index].smoothness).answer(cache, &watch.step(index, columns.len()))?;
        }
        Ok(columns)
    }

    fn is_quick(&self) -> bool {
        false
    }
}
