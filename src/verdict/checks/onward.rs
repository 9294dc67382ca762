//! Signs that a series' forecasts will fail, though its backtests are too few to show it.
//!
//! Under a fitting model, the z of each row predicted from those before it are independent and alike.

use super::{DISAGREEMENT, FALSE_ALARM};
use crate::numeric::stats::{mean, mean_square, normal_tail};
use crate::numeric::{dot, spaced};
use crate::text::{significant, times};
use crate::verdict::{Finding, Verdict, finding};

/// Only growth is tested for, and it is the commonest way for a forecast's band to fail, so it gets more rope.
const GROWTH_ALARM: f64 = 2.0 * FALSE_ALARM;
/// A cycle matters once it has this share of the errors' variance.
const REPEATING: f64 = 0.3;
/// Cycles are sought up to a year of days, in the latest rows.
const LONGEST_LAG: usize = 370;
const LATEST: usize = 5000;

/// A straight line through z², by the score test of Breusch and Pagan.
fn growth(z: &[f64]) -> Option<Finding> {
    let (time, overall) = (spaced(-1.0, 1.0, z.len()), mean_square(z));
    let rise = z.iter().zip(&time).map(|(z, time)| time * z * z / overall).sum::<f64>() / dot(&time, &time);
    let is_beyond_chance = normal_tail(rise * (dot(&time, &time) / 2.0).sqrt()) < GROWTH_ALARM;
    (is_beyond_chance && 1.0 + rise > DISAGREEMENT).then(|| {
        let factor = times((1.0 + rise).sqrt());
        let symptom = format!(
            "Errors grow along the series, to about {factor} their average at its end, and the band ahead does not."
        );
        finding("ahead", Some(Verdict::Overconfident), symptom, "")
    })
}

/// Errors that are all to one side add up, so far ahead even a slight drift is most of the miss.
fn drift(z: &[f64]) -> Option<Finding> {
    let lean = mean(z) / mean_square(z).sqrt();
    (2.0 * normal_tail(lean.abs() * (z.len() as f64).sqrt()) < FALSE_ALARM).then(|| {
        let (size, side) = (significant(lean.abs(), 2), if lean > 0.0 { "low" } else { "high" });
        let symptom = format!("Forecasts miss a trend: one step ahead they are {size} sd too {side} on average.");
        finding("ahead", Some(Verdict::Overconfident), symptom, "")
    })
}

fn repetition(z: &[f64]) -> Option<Finding> {
    let z = &z[z.len().saturating_sub(LATEST)..];
    let (lags, total) = (2..LONGEST_LAG.min(z.len() / 4), dot(z, z));
    let (lag, correlation) =
        lags.clone().map(|lag| (lag, dot(z, &z[lag..]) / total)).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let is_beyond_chance = normal_tail(correlation * (z.len() as f64).sqrt()) * (lags.len() as f64) < FALSE_ALARM;
    (is_beyond_chance && correlation > REPEATING).then(|| {
        let correlation = significant(correlation, 2);
        let symptom = format!("Forecasts miss a pattern: their errors {lag} rows apart correlate by {correlation}.");
        finding("ahead", Some(Verdict::Uneven), symptom, "")
    })
}

pub fn fault(z: &[f64]) -> Option<Finding> {
    growth(z).or_else(|| drift(z)).or_else(|| repetition(z))
}
