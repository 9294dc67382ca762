//! Whether the estimate of λ is well posed, and what sets the band.

use crate::figure::Text;
use crate::gp::Status;
use crate::study::diagnosis::{Diagnosis, Footing, Verdict};
use crate::study::lengthscale::profile::Curves;
use crate::text;
use crate::view::sentence;

/// Where plain `f64` first fails or is off by more than 1 in the objective.
fn float_remark(curves: &Curves) -> Option<String> {
    let is_wrong = |float: Option<(f64, f64)>, exact: f64| {
        float.is_none_or(|float| (float.0 - exact).abs() > 1.0 + 0.01 * exact.abs())
    };
    let first = curves
        .rows
        .iter()
        .find(|row| row.float64.zip(row.objective).is_some_and(|(float, exact)| is_wrong(float, exact)))?;
    Some(format!(" Float64 goes wrong from λ ≈ {}.", text::significant(first.lengthscale, 1)))
}

/// The paper leaves open what kernels that are not stationary do, so this says whose finding it is.
fn warp_remark(diagnosis: &Diagnosis, curves: &Curves) -> Option<String> {
    let known: Vec<(f64, (f64, f64))> = curves.rows.iter().filter_map(|row| row.objective.zip(row.unwarped)).collect();
    let (lowest, &(objective, (unwarped, ratio))) = known.iter().enumerate().min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
    let course = match lowest + 1 == known.len() {
        true if diagnosis.verdict == Verdict::IllPosed => "λ still runs off",
        true => "the objective is lowest at the longest λ",
        false => "the objective keeps a minimum",
    };
    let (gain, ratio) = (text::significant((unwarped - objective).max(0.0), 2), text::times(ratio));
    Some(format!(
        " Ours, not the paper's: with a warp fitted at each λ, {course}. It gains {gain} there, as λ varies {ratio}."
    ))
}

pub fn write(diagnosis: &Diagnosis, curves: Option<&Curves>) -> Text {
    let found = |code: &str| diagnosis.findings.iter().find(|finding| finding.code == code);
    let has = |status| diagnosis.parameters.lengthscales.iter().any(|lengthscale| lengthscale.status == status);
    let mut each: Vec<String> =
        diagnosis.parameters.lengthscales.iter().map(|lengthscale| lengthscale.describe()).collect();
    let last = each.pop().unwrap_or_default();
    let estimate = if each.is_empty() { last } else { format!("{} and {last}", each.join(", ")) };
    let unbounded =
        diagnosis.parameters.lengthscales.iter().filter(|lengthscale| lengthscale.status == Status::Unbounded).count();
    let subject = if found("constant").is_some() {
        "Constant data would send λ to infinity"
    } else {
        "The data would take λ elsewhere"
    };
    let (is_sound, lead, rest) = match diagnosis.band_set_by {
        _ if diagnosis.verdict == Verdict::IllPosed => (false, "Ill-posed", diagnosis.summary.clone()),
        _ if has(Status::BeyondPrecision) => {
            (false, "Out of reach", "The objective is still falling where precision ends.".into())
        }
        Some(Footing::Bound) => (
            false,
            "Set by the bound",
            format!("{subject}, so the estimate is the bound, {estimate}, and another bound gives another band."),
        ),
        Some(Footing::Prior) => {
            (true, "Set by the prior", format!("{subject}; the prior holds it at {estimate}, and so sets the band."))
        }
        Some(Footing::Nugget) if has(Status::Unbounded) => (
            true,
            "Set by the nugget",
            "λ is still infinite, but the band no longer collapses. Its width is the nugget's, not the data's.".into(),
        ),
        _ if found("irrelevant-input").is_some() => (
            true,
            if unbounded > 1 { "Some inputs are irrelevant" } else { "One input is irrelevant" },
            format!(
                "The estimates are {estimate}: the fit does not change along an input whose λ is ∞, and keeps its band along the rest."
            ),
        ),
        _ if has(Status::Unbounded) => {
            (true, "Unbounded, but harmless", "λ tends to infinity, yet the band has a limit and stays.".into())
        }
        _ if has(Status::Vanishing) => (
            true,
            "No correlation",
            "The objective is lowest as λ tends to 0: these values say nothing of their neighbours.".into(),
        ),
        _ if found("nearly-constant").is_some() && diagnosis.parameters.nugget == Some(0.0) => (
            false,
            "Nearly ill-posed",
            format!("The data are nearly constant: λ is {estimate}, and it and the band hang on their last digits."),
        ),
        _ => (true, "Well posed", format!("The objective has its minimum at λ = {estimate}.")),
    };
    let remark = curves.and_then(|curves| warp_remark(diagnosis, curves).or_else(|| float_remark(curves)));
    sentence(is_sound, lead, rest + &remark.unwrap_or_default())
}
