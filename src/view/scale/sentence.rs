//! What the band's rate and its size come to.

use super::is_right;
use crate::figure::Text;
use crate::study::scale::rates::{Pace, RateRow, RateTable};
use crate::study::scale::scoreboard::Scoreboard;
use crate::study::scale::{Estimator, Scenario};
use crate::text::{self, misfit, percent};
use crate::truth::Family;
use crate::view::{sentence, statement};

/// A slope that a theorem gives is 0 to rounding, or clear of it.
const PROVED_FLAT: f64 = 1e-9;

fn rate(pace: Pace) -> &'static str {
    match pace {
        Pace::Right => "shrinks as fast as the error",
        Pace::TooFast => "shrinks faster than the error as N rises",
        Pace::TooSlow => "shrinks more slowly than the error as N rises",
        Pace::Stops => "stops shrinking as N rises",
    }
}

fn size(ratio: f64) -> String {
    if is_right(ratio) { "right size".into() } else { misfit(ratio) }
}

/// Leads with the rate, which is what the theorems are about, and then gives the size at this N.
fn verdict(pace: Pace, ratio: f64, rest: String) -> Text {
    let size = size(ratio);
    match pace {
        Pace::Right if is_right(ratio) => sentence(true, "Right rate, right size", rest),
        Pace::Right => statement(&format!("Right rate, {size}"), rest),
        Pace::TooFast => sentence(false, &format!("Shrinks too fast, {size}"), rest),
        Pace::TooSlow => sentence(false, &format!("Falls behind, {size}"), rest),
        Pace::Stops => sentence(false, &format!("Stops shrinking, {size}"), rest),
    }
}

/// Why the rate is what the theorem says, and who would do better.
fn cause(scenario: &Scenario, estimator: Estimator) -> (String, &'static str) {
    let (smoothness, name) = (scenario.truth.smoothness, estimator.title());
    let compared = if smoothness < 0.5 { "rougher" } else { "smoother" };
    match scenario.reach(estimator) {
        _ if smoothness == 0.5 => ("The truth matches the prior, so the band".into(), ""),
        None => (format!("The truth is {compared} than the prior, so the unscaled band"), ""),
        Some(reach) if smoothness <= reach => {
            (format!("The truth is {compared} than the prior, but {name} follows it, so the band"), "")
        }
        Some(2.0) => (format!("Past smoothness 2 neither the error nor {name} falls any faster, so the band"), ""),
        Some(_) => {
            let better = match Estimator::SCALES
                .map(|other| scenario.reach(other).is_some_and(|reach| smoothness.min(2.0) <= reach))
            {
                [_, true, _] => " CV keeps up.",
                [.., true] => " Only ICV keeps up.",
                _ => "",
            };
            (format!("The truth is smoother than {name} can follow, so the band"), better)
        }
    }
}

fn no_band(scenario: &Scenario, estimator: Estimator, is_rounding: bool) -> Text {
    match estimator {
        _ if is_rounding => sentence(
            false,
            "Rounding",
            "What is left to measure here is the rounding of the path itself. Lower N to see the band.",
        ),
        Estimator::Matched => sentence(false, "No band", "The matched band needs at least 5 points. Raise N."),
        _ => sentence(
            false,
            "No band",
            format!("ICV leaves out {} at each end, and no others remain. Raise N.", scenario.model.icv_ends),
        ),
    }
}

/// From the theorem and the exact expectation at this N.
pub fn expected(scenario: &Scenario, row: &RateRow, estimator: Estimator) -> Text {
    let (Some(ratio), Some(slope)) = (row.ratio[estimator], scenario.theory()[estimator].ratio_slope) else {
        return no_band(scenario, estimator, false);
    };
    let ((cause, better), pace) = (cause(scenario, estimator), Pace::of(slope, PROVED_FLAT));
    verdict(
        pace,
        ratio,
        format!("{cause} {}.{better} The size is at the midpoints, on average over paths.", rate(pace)),
    )
}

/// From this path's errors, with the rate from a theorem if there is one and otherwise as measured.
pub fn measured(scenario: &Scenario, board: &Scoreboard, expected: Option<&RateTable>, estimator: Estimator) -> Text {
    let outcome = board.outcomes[estimator];
    let (Some(ratio), Some(coverage)) = (outcome.mean_square_z, outcome.coverage) else {
        return no_band(scenario, estimator, outcome.rounding);
    };
    // An average over cells would hide that one of them holds nearly all the error.
    if scenario.truth.family == Family::Jump && scenario.noise == 0.0 {
        let rest = "The error at the jump never shrinks, so no rate is right: as N rises the band ends too narrow there and too wide elsewhere.";
        return sentence(false, "Uneven", format!("{rest} Over all it holds {} of the truth.", percent(coverage)));
    }
    let here = format!("The size is on this path, of which it holds {}.", percent(coverage));
    if let Some(slope) = scenario.theory()[estimator].ratio_slope {
        let ((cause, better), pace) = (cause(scenario, estimator), Pace::of(slope, PROVED_FLAT));
        return verdict(pace, ratio, format!("{cause} {}.{better} {here}", rate(pace)));
    }
    if scenario.takes_noise_for_truth() && estimator != Estimator::None {
        let why = "The model takes the noise for the truth, so however large N is the band gets no narrower than the noise allows.";
        return verdict(Pace::Stops, ratio, format!("{why} {here}"));
    }
    let subject = match board.matched_smoothness.filter(|_| estimator == Estimator::Matched) {
        Some(smoothness) => format!("The matched band reads smoothness {smoothness:.2} from the data"),
        None => "No theorem covers this band".into(),
    };
    match expected.and_then(|table| table.pace(scenario, estimator).zip(table.measured_between(estimator))) {
        Some((pace, (from, to))) => {
            let range = format!("from N = {} to {}", text::count(from), text::count(to));
            verdict(
                pace,
                ratio,
                format!("{subject}. As measured {range}, it {}. {here}", rate(pace).trim_end_matches(" as N rises")),
            )
        }
        None => statement(&format!("Rate unknown, {}", size(ratio)), format!("{subject}. {here}")),
    }
}
