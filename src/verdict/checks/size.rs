//! Whether the mean of z² is 1. Where σ² was fitted to these same rows it is 1 by construction, and proves nothing.

use super::{DISAGREEMENT, FALSE_ALARM, Trial};
use crate::numeric::stats::chi_squared_tail;
use crate::text;
use crate::verdict::scores::Scores;
use crate::verdict::{Finding, Verdict, finding};

/// Rows that move together in blocks this long are worth at least this many to a block, in a mean of z².
const LONG_BLOCK: f64 = 8.0;
const BLOCK_WORTH: f64 = 1.5;

/// A number that is 1, or 0 for a slope, on a sound band.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Departure {
    pub value: f64,
    pub fails: bool,
}

pub fn measure(trial: &Trial, scores: &Scores) -> Departure {
    let (value, count) = (scores.rms_z.powi(2), trial.held_out.independent);
    let is_narrow = value > DISAGREEMENT && 2.0 * chi_squared_tail(value * count, count) < trial.alarm();
    // A long block is worth more than one row. On the narrow side the error of the parameters takes that up.
    let count = if trial.held_out.dependence() > LONG_BLOCK { BLOCK_WORTH * count } else { count };
    let is_wide = value < 1.0 / DISAGREEMENT && 1.0 - chi_squared_tail(value * count, count) < FALSE_ALARM;
    Departure { value, fails: is_narrow || is_wide }
}

pub fn fault(trial: &Trial, size: Departure, scores: &Scores) -> Option<Finding> {
    let amount = match size.value {
        0.0 => "far too wide".into(),
        f64::INFINITY => "without width where it misses".into(),
        ratio => text::misfit(ratio),
    };
    let symptom =
        format!("The {} band is {amount}, and holds {}.", text::level(trial.level), text::percent(scores.coverage));
    size.fails.then(|| finding("size", Some(Verdict::sided(size.value > 1.0)), symptom, ""))
}
