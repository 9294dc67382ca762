//! The one set of checks on held-out rows. To fail, a departure must be beyond chance and large enough to matter.

mod bursts;
mod coverage;
pub mod onward;
mod outliers;
mod regions;
mod season;
mod size;
mod trial;

pub use coverage::{doubtful_coverage, hopeless_coverage};
pub use regions::{Region, Regions};
pub use size::Departure;
pub use trial::{DISAGREEMENT, FALSE_ALARM, Trial};

use super::scores::Scores;
use super::{Finding, finding};

type Check = fn(&Trial, &Scores) -> Option<Finding>;

/// The checks for a pattern in the errors, tried in this order once the regions of the inputs have passed.
/// One pattern tends to show in several of them, so only the first fault is reported.
const PATTERNS: &[Check] = &[season::fault, regions::along_predictions, regions::along_widths, bursts::fault];

/// Patterns are sought in this many independent rows or more.
const ENOUGH_FOR_PATTERNS: f64 = 8.0;
/// Under this R² a model has nothing to show for itself.
const NO_SKILL: f64 = 0.02;

#[derive(Clone, Debug, serde::Serialize)]
pub struct Judgement {
    #[serde(skip)]
    pub scores: Scores,
    pub coverage: f64,
    /// The mean of z².
    pub size: Option<Departure>,
    pub regions: Option<Regions>,
    pub outliers: Option<outliers::Outliers>,
    /// The faults, the best account of them first.
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

impl Trial<'_> {
    /// Whether the band is the right size as a whole.
    pub fn judge_size(&self) -> Judgement {
        let scores = self.held_out.scores(self.level);
        let size = self.held_out.is_normal.then(|| size::measure(self, &scores));
        let by_size = size.and_then(|size| size::fault(self, size, &scores));
        let findings = by_size.or_else(|| coverage::fault(self, &scores)).into_iter().collect();
        Judgement { scores, coverage: scores.coverage, size, regions: None, outliers: None, findings }
    }

    /// That, and whether it is as good in one part of the rows as in another.
    pub fn judge(&self) -> Judgement {
        let mut judgement = self.judge_size();
        let scores = judgement.scores;
        // Misses that are nil but for rounding have no pattern to test.
        if self.is_rounding || self.held_out.independent < ENOUGH_FOR_PATTERNS || !(1e-8..1e150).contains(&scores.rms_z)
        {
            return judgement;
        }
        let (regions, outliers) = (regions::measure(self), self.held_out.is_normal.then(|| outliers::measure(self)));
        let pattern = regions.fault(self).or_else(|| PATTERNS.iter().find_map(|check| check(self, &scores)));
        let mut uneven = [pattern, outliers.as_ref().and_then(|outliers| outliers.fault(self))];
        // One huge miss makes its whole region look bad, and is then the better account.
        if outliers.as_ref().is_some_and(|worst| worst.share > 0.2) {
            uneven.reverse();
        }
        judgement.findings.splice(..0, uneven.into_iter().flatten());
        Judgement { regions: Some(regions), outliers, ..judgement }
    }
}

/// A band can be right and the model still useless.
pub fn no_skill(scores: &Scores) -> Option<Finding> {
    (scores.r2.is_finite() && scores.r2 < NO_SKILL).then(|| {
        let symptom = format!("It predicts no better than the mean of y: held-out R² is {}.", scores.r2_text());
        finding("no-skill", None, symptom, "")
    })
}
