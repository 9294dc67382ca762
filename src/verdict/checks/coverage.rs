//! Whether the band holds the share that it was asked to. Skewed or lumpy errors can miss that with a mean z² of 1.

use super::{DISAGREEMENT, Trial};
use crate::numeric::stats::{band_multiplier, binomial_tail, normal_tail};
use crate::text;
use crate::verdict::scores::Scores;
use crate::verdict::{Finding, Verdict, finding};

/// A band that holds less than one this much too narrow would, 88% for 95%, is not vouched for even within chance.
const DOUBTFUL: f64 = 1.25;
/// That is, unless chance would often do as badly. One that holds less than a band this much too narrow, 78% for 95%,
/// is not vouched for even then; nor, as the worst of many tests, one that holds under 61%.
const OFTEN: f64 = 0.05;
const HOPELESS: f64 = 1.6;
const HOPELESS_AMONG_MANY: f64 = 2.3;
/// A band that holds too much matters once it is this much wider than it need be.
const TOO_WIDE: f64 = 1.25;

/// What a band of this level holds if it is so many times too narrow.
fn held_if_narrow(level: f64, factor: f64) -> f64 {
    1.0 - 2.0 * normal_tail(band_multiplier(level) / factor)
}

pub fn doubtful_coverage(level: f64) -> f64 {
    held_if_narrow(level, DOUBTFUL)
}

pub fn hopeless_coverage(level: f64) -> f64 {
    held_if_narrow(level, HOPELESS)
}

pub fn fault(trial: &Trial, scores: &Scores) -> Option<Finding> {
    let (level, held, count) = (trial.level, scores.coverage, trial.held_out.independent);
    let as_few = binomial_tail((1.0 - held) * count, count, 1.0 - level);
    let is_narrow = held < held_if_narrow(level, DISAGREEMENT.sqrt()) && as_few < trial.alarm();
    let is_wide = binomial_tail(held * count, count, level) < trial.alarm()
        && TOO_WIDE * trial.held_out.needed_factor(level) < 1.0;
    let holds = format!("The {} band holds {}", text::level(level), text::percent(held));
    if is_narrow || is_wide {
        let symptom = format!("{holds}: it is {}.", text::misfit(trial.held_out.needed_factor(level).powi(2)));
        let cause =
            if trial.held_out.is_normal { "The errors do not have the normal shape that it assumes." } else { "" };
        let is_shape = scores.rms_z.ln().abs() < DISAGREEMENT.ln() / 2.0;
        return Some(finding("coverage", Some(Verdict::sided(is_narrow)), symptom, if is_shape { cause } else { "" }));
    }
    let hopeless = if trial.one_of > 3 { HOPELESS_AMONG_MANY } else { HOPELESS };
    (held < held_if_narrow(level, if as_few * (trial.one_of as f64) < OFTEN { DOUBTFUL } else { hopeless })).then(
        || {
            let symptom = format!("{holds}, in too few independent tests ({count:.0}) to tell that from chance.");
            finding("coverage", Some(Verdict::TooFewPoints), symptom, "")
        },
    )
}
