//! The whole judgement of one set of held-out predictions, as `validate` and `audit` report it.

use super::checks::{Judgement, Trial, no_skill};
use super::scores::Scores;
use super::{FEWEST_PLACES, Finding, HeldOut, Verdict, finding, leading};
use crate::input::Variable;
use crate::text;

const LEVELS: [f64; 5] = [0.5, 0.8, 0.9, 0.95, 0.99];
/// Rows whose errors move together must be worth this many independent ones.
const FEWEST_INDEPENDENT: f64 = 10.0;

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct AtLevel {
    pub level: f64,
    pub coverage: f64,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Audit {
    pub verdict: Verdict,
    pub summary: String,
    pub findings: Vec<Finding>,
    pub level: f64,
    #[serde(flatten)]
    pub scores: Scores,
    pub independent: f64,
    pub crps: f64,
    pub nlpd: f64,
    pub levels: Vec<AtLevel>,
    /// The factor on the sd that would make the band hold its level on these rows.
    pub suggested_scale: f64,
    pub inputs: Vec<String>,
    pub checks: Judgement,
}

fn too_few(held_out: &HeldOut, has_fault: bool) -> Option<Finding> {
    let (rows, independent) = (held_out.len(), held_out.independent);
    let symptom = if rows < FEWEST_PLACES {
        format!("{rows} rows are too few to check a band; that takes {FEWEST_PLACES}.")
    } else if independent < FEWEST_INDEPENDENT && !has_fault {
        let worth = format!("only {independent:.0} independent ones, where a check takes {FEWEST_INDEPENDENT}");
        format!("The errors move together, so that {} rows are worth {worth}.", text::count(rows))
    } else {
        return None;
    };
    Some(finding("too-few-points", Some(Verdict::TooFewPoints), symptom, ""))
}

impl Audit {
    /// `known` are findings on how the rows came about.
    pub fn of(held_out: &HeldOut, inputs: &[Variable], level: f64, known: Vec<Finding>) -> Self {
        let checks = Trial { held_out, inputs, level, is_rounding: false, one_of: 1 }.judge();
        let scores = checks.scores;
        let mut findings: Vec<Finding> = too_few(held_out, !checks.findings.is_empty()).into_iter().collect();
        findings.extend(checks.findings.iter().cloned().chain(known).chain(no_skill(&scores)));
        findings.sort_by_key(|finding| finding.verdict.unwrap_or(Verdict::Calibrated));
        let mut levels: Vec<f64> = LEVELS.into_iter().chain([level]).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let passed = || {
            let (band, held) = (text::level(level), text::percent(scores.coverage));
            format!(
                "The {band} band holds {held} of {} held-out rows, and no check found a fault.",
                text::count(scores.n)
            )
        };
        Self {
            verdict: Verdict::of(&findings),
            summary: leading(&findings).map_or_else(passed, |fault| fault.symptom.clone()),
            findings,
            level,
            scores,
            independent: held_out.independent,
            crps: held_out.crps(),
            nlpd: held_out.nlpd(),
            levels: levels.into_iter().map(|level| AtLevel { level, coverage: held_out.coverage(level) }).collect(),
            suggested_scale: held_out.needed_factor(level),
            inputs: inputs.iter().map(|input| input.name.clone()).collect(),
            checks,
        }
    }
}
