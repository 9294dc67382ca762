//! Whether large errors come in bursts along a single input: the autocorrelation of |z|, past that of z itself.

use std::ops::RangeInclusive;

use super::{FALSE_ALARM, Trial};
use crate::numeric::dot;
use crate::numeric::stats::{mean, normal_tail};
use crate::text::significant;
use crate::verdict::scores::Scores;
use crate::verdict::{Finding, Verdict, finding};

/// Nearer rows are predicted from one another, so that one large error makes three.
const LAGS: RangeInclusive<usize> = 3..=12;
/// The least mean correlation that matters. Stretches whose sd differ twofold give about this.
const BURSTY: f64 = 0.12;
/// Its null distribution has a longer right tail than a normal's, which this allows for.
const SKEW: f64 = 1.5;

pub fn fault(trial: &Trial, _: &Scores) -> Option<Finding> {
    let held_out = Some(trial.held_out).filter(|held_out| held_out.at.inputs() == 1 && held_out.independent >= 50.0)?;
    let z = held_out.z_along(held_out.at.input(0));
    let centre = mean(&held_out.each(|row| row.z.abs()));
    let sizes: Vec<f64> = z.iter().map(|z| z.abs() - centre).collect();
    let correlation = |values: &[f64], lag: usize| dot(values, &values[lag..]) / dot(values, values);
    // Normal z with correlation ρ have |z| with correlation just under ρ².
    let excess = mean(&LAGS.map(|lag| correlation(&sizes, lag) - correlation(&z, lag).powi(2)).collect::<Vec<_>>());
    let standard_error = SKEW * held_out.dependence() / ((LAGS.count() * z.len()) as f64).sqrt();
    (excess > BURSTY && normal_tail(excess / standard_error) < FALSE_ALARM).then(|| {
        let symptom =
            format!("Large errors come in bursts: the sizes of nearby ones correlate by {}.", significant(excess, 2));
        finding(
            "bursts",
            Some(Verdict::Uneven),
            symptom,
            "The band is too wide in calm stretches and too narrow in the others.",
        )
    })
}
