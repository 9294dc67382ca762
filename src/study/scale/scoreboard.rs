//! How each estimator's band does on the seed's path.

use super::path::is_quick;
use super::{Each, Outcome, Scenario};
use crate::numeric::watch::Watch;
use crate::study::{Cache, Error, Partial, Study};
use crate::truth::{POINTS_A_CELL, refinement};

#[derive(Clone, Debug, PartialEq)]
pub struct Scoring {
    pub scenario: Scenario,
    pub n: usize,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Scoreboard {
    pub outcomes: Each<Outcome>,
    /// The smoothness that the matched band found.
    pub matched_smoothness: Option<f64>,
    /// How many points of the truth each cell has.
    pub points_a_cell: usize,
}

impl Study for Scoring {
    type Output = Scoreboard;

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Scoreboard>) -> Result<Scoreboard, Error> {
        let trial = cache.paths.trial(&self.scenario, self.n, &watch.part(0.0, 0.5))?;
        Ok(Scoreboard {
            outcomes: trial.outcomes(&watch.part(0.5, 1.0))?,
            matched_smoothness: trial.matched.map(|matched| matched.smoothness),
            points_a_cell: refinement(self.n).min(POINTS_A_CELL),
        })
    }

    fn is_quick(&self) -> bool {
        is_quick(&self.scenario, self.n)
    }
}
