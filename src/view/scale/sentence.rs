//! What the band's rate and its size come to.

use super::NEAR;
use crate::figure::Text;
use crate::study::scale::path::Scoreboard;
use crate::study::scale::rates::{Row, Table};
use crate::study::scale::{Estimator, Scenario};
use crate::text::{self, misfit, percent};
use crate::truth::Family;
use crate::view::sentence;

/// A measured slope within this of 0 counts as flat. Each N draws its own uneven points, which doubles the noise.
const FLAT: f64 = 0.15;

fn is_right(ratio: f64) -> bool {
    ratio.ln().abs() < 2.0 * NEAR.ln()
}

fn rate(slope: f64, flat: f64) -> &'static str {
    match slope {
        _ if slope > flat => "shrinks too fast as N rises",
        _ if slope < -flat => "shrinks too slowly as N rises",
        _ => "shrinks at the right rate",
    }
}

/// The lead follows the size at this N.
fn verdict(ratio: f64, rate_is_right: bool, rest: String) -> Text {
    match (is_right(ratio), rate_is_right) {
        (true, true) => sentence(true, "Calibrated", rest),
        (true, false) => sentence(false, "Right size, wrong rate", rest),
        _ => sentence(false, if ratio > 1.0 { "Overconfident" } else { "Underconfident" }, rest),
    }
}

fn size(ratio: f64) -> String {
    if is_right(ratio) { "the right size".into() } else { misfit(ratio) }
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
pub fn expected(scenario: &Scenario, row: &Row, estimator: Estimator) -> Text {
    let (Some(ratio), Some(slope)) = (row.ratio[estimator], scenario.theory()[estimator].ratio_slope) else {
        return no_band(scenario, estimator, false);
    };
    let (cause, better) = cause(scenario, estimator);
    verdict(
        ratio,
        slope.abs() < 1e-9,
        format!("{cause} {}; here it is {} at the midpoints, on average.{better}", rate(slope, 1e-9), size(ratio)),
    )
}

/// From this path's errors, with the rate from a theorem if there is one and otherwise as measured.
pub fn measured(scenario: &Scenario, board: &Scoreboard, expected: Option<&Table>, estimator: Estimator) -> Text {
    let outcome = board.outcomes[estimator];
    let (Some(ratio), Some(coverage)) = (outcome.mean_square_z, outcome.coverage) else {
        return no_band(scenario, estimator, outcome.rounding);
    };
    // An average over cells would hide that one of them holds nearly all the error.
    if scenario.truth.family == Family::Jump && scenario.noise == 0.0 {
        let rest = "The error at the jump never shrinks, so no rate is right: the band is too narrow there and too wide elsewhere.";
        return sentence(false, "Uneven", format!("{rest} Over all it holds {} of the truth.", percent(coverage)));
    }
    let here = format!("on this path it is {} and holds {} of the truth.", size(ratio), percent(coverage));
    if let Some(slope) = scenario.theory()[estimator].ratio_slope {
        let (cause, better) = cause(scenario, estimator);
        return verdict(ratio, slope.abs() < 1e-9, format!("{cause} {}; {here}{better}", rate(slope, 1e-9)));
    }
    let subject = match board.matched_smoothness.filter(|_| estimator == Estimator::Matched) {
        Some(smoothness) => format!("The matched band reads smoothness {smoothness:.2} from the data"),
        None if scenario.noise > 0.0 && scenario.model.nugget == Some(0.0) => {
            "The model takes the noise for the truth".into()
        }

        None => "No theorem gives this band's calibration".into(),
    };
    let flat = if scenario.design.is_quasi_uniform() { FLAT } else { 2.0 * FLAT };
    match expected.and_then(|table| table.measured[estimator].ratio_slope) {
        Some(slope) => verdict(
            ratio,
            slope.abs() <= flat,
            format!(
                "{subject}. As measured it {} (the ratio has slope {}); {here}",
                rate(slope, flat),
                text::slope(slope)
            ),
        ),
        None => vec![format!("{subject}. Its rate is not yet measured; {here}").into()],
    }
}
