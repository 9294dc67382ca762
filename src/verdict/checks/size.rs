//! Whether the mean of z² is 1. Where σ² was fitted to these same rows it is 1 by construction, and proves nothing.

use super::{DISAGREEMENT, FALSE_ALARM, Trial};
use crate::numeric::stats::chi_squared_tail;
use crate::text;
use crate::verdict::scores::Scores;
use crate::verdict::{Finding, Verdict, finding};

/// A number that is 1, or 0 for a slope, on a sound band.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Departure {
    pub value: f64,
    pub fails: bool,
}

pub fn measure(trial: &Trial, scores: &Scores) -> Departure {
    let (value, count) = (scores.rms_z.powi(2), trial.held_out.independent);
    let above = chi_squared_tail(value * count, count);
    let is_narrow = value > DISAGREEMENT && 2.0 * above < trial.alarm();
    // Counting blocks understates the evidence, and on this side no error in the parameters makes up for that.
    let is_wide = value < 1.0 / DISAGREEMENT && 1.0 - above < FALSE_ALARM;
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
