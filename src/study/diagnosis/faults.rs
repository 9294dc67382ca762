//! What is wrong between the data, as findings: too little evidence, and the checks that failed.

use super::checks::Checks;
use crate::gp::fit::{Calibration, MATERIAL};
use crate::gp::places::Sharing;
use crate::gp::sizes::FEW_PLACES;
use crate::gp::{Fit, Scale};
use crate::input::Variable;
use crate::text::{self, count, times};
use crate::verdict::{FEWEST_PLACES, Finding, Verdict, finding};

/// A widening of the variance below this is not worth a word.
const NOTABLE: f64 = 1.2;

/// "30 rows", or "10 runs".
pub fn counted_places(calibration: &Calibration, rows: usize) -> String {
    let noun = match calibration.places.sharing {
        None if calibration.places.count == rows => "rows",
        None | Some(Sharing::Replicates) => "places",
        Some(Sharing::Clusters(_)) => "clusters",
        Some(Sharing::Runs(..)) => "runs",
    };
    format!("{} {noun}", count(calibration.places.count))
}

fn too_few(fit: &Fit, calibration: &Calibration, tested: usize) -> Option<Finding> {
    let (places, counted) = (calibration.places.count, counted_places(calibration, fit.data().len()));
    if places < FEWEST_PLACES {
        let symptom = format!("{counted} are too few to check a band; that takes {FEWEST_PLACES}.");
        let cause = if places < fit.data().len() { "More rows at the same places do not help." } else { "" };
        return Some(finding("too-few-points", Some(Verdict::TooFewPoints), symptom, cause));
    }
    if 2 * tested < FEWEST_PLACES {
        let symptom = format!("Precision gives a band for only {tested} of the rows when they are left out.");
        return Some(finding("too-few-points", Some(Verdict::TooFewPoints), symptom, ""));
    }
    let given = fit.model().lengthscales.as_ref().filter(|_| fit.kernel().is_stationary())?.len();
    (places < FEW_PLACES * given).then(|| {
        let each = format!("that takes {FEW_PLACES} for each");
        let symptom = format!("{counted} are too few to vouch for lengthscales that were given; {each}.");
        let cause =
            "If they were tuned on these rows, leaving rows out flatters them. Test on others with validate --test.";
        finding("given", Some(Verdict::TooFewPoints), symptom, cause)
    })
}

/// Where noise makes little of the band, all of it rests on the lengthscales. Refitting shows their error on average,
/// but with fewer places than this for each, bands that passed still held under 88% of new runs.
const PLACES_TO_VOUCH: usize = 15;

fn few_runs(fit: &Fit, calibration: &Calibration) -> Option<Finding> {
    let (tuned, counted) = (fit.statuses().len(), counted_places(calibration, fit.data().len()));
    (fit.is_flattered() && fit.noise_share() < 0.5 && calibration.places.count < PLACES_TO_VOUCH * tuned).then(|| {
        let needed = PLACES_TO_VOUCH * tuned;
        let symptom = format!(
            "{counted} are too few to vouch for a band that rests on {tuned} lengthscales; that takes {needed}."
        );
        finding("few-runs", Some(Verdict::TooFewPoints), symptom, "It may well hold, but they cannot show that.")
    })
}

fn widened(fit: &Fit) -> &'static str {
    if fit.model().scale == Scale::Cv {
        "The band is widened by that much."
    } else {
        "This scale does not allow for that."
    }
}

fn refit(fit: &Fit, calibration: &Calibration, checks: &Checks) -> Option<Finding> {
    let factor = times(calibration.optimism.filter(|&optimism| optimism > NOTABLE)?.sqrt());
    let (counted, tuned) = (counted_places(calibration, fit.data().len()), fit.statuses().len());
    if !fit.is_flattered() {
        let symptom = format!("With the mends too refitted on the other rows, the misses are {factor} as large.");
        return Some(finding("refit", None, symptom, widened(fit)));
    }
    let symptom = format!(
        "{counted} are few for {tuned} lengthscales: with those too refitted on the others, the misses are {factor} as large."
    );
    Some(finding(
        "refit",
        checks.refit.is_some_and(|refit| refit.fails).then_some(Verdict::TooFewPoints),
        symptom,
        widened(fit),
    ))
}

fn shared(fit: &Fit, calibration: &Calibration, variables: &[Variable]) -> Option<Finding> {
    let factor = times(calibration.at_new_places.filter(|&ratio| ratio > NOTABLE)?.sqrt());
    let what = match calibration.places.sharing? {
        Sharing::Replicates => "place".into(),
        Sharing::Clusters(_) => "cluster".into(),
        Sharing::Runs(input, _) => format!("sweep of {}", variables[input].name),
    };
    let symptom = format!("Leaving out a whole {what} gives misses {factor} as large, in sd, as leaving out a row.");
    let effect =
        if fit.model().scale == Scale::Cv { "At new places the band is widened by that much." } else { widened(fit) };
    Some(finding("places", None, symptom, effect))
}

fn misfit_kernel(is_rougher: bool) -> String {
    format!("The data are {} at short range than the kernel.", if is_rougher { "rougher" } else { "smoother" })
}

/// Only the ML band suffers from it.
fn disagreement(fit: &Fit, checks: &Checks) -> Option<Finding> {
    let ratio = checks.cv_over_ml.filter(|ratio| ratio.fails)?.value;
    let (factor, word) = if ratio > 1.0 { (ratio, "larger") } else { (1.0 / ratio, "smaller") };
    let verdict = (fit.model().scale == Scale::Ml).then(|| Verdict::sided(ratio > 1.0));
    let effect = verdict.map(|_| format!(", so the ML band is {}", text::misfit(ratio))).unwrap_or_default();
    let symptom = format!("CV's σ² is {} {word} than ML's{effect}.", times(factor));
    Some(finding("ml-against-cv", verdict, symptom, &misfit_kernel(ratio > 1.0)))
}

/// A new place is nearer the data than one left out. Without noise its band is off by about 2^slope; with noise, which
/// is the same at any distance, the rows left out speak for it.
fn drift(fit: &Fit, calibration: &Calibration, checks: &Checks) -> Option<Finding> {
    let slope = checks.thinning_slope.filter(|slope| slope.fails)?.value;
    // Half the runs of several inputs are hardly further apart, so their σ² says little of the band between them all.
    let is_of_runs = fit.is_averaged() && fit.data().inputs() > 1;
    let matters = fit.noise_share() < MATERIAL && calibration.places.sharing.is_none() && !is_of_runs;
    let (trend, size) = if slope > 0.0 { ("grows", "narrow") } else { ("falls", "wide") };
    let effect = if matters { format!(", so between them the band is too {size}") } else { String::new() };
    let symptom =
        format!("The estimate of σ² {trend} like N^{} as points are added{effect}.", text::significant(slope, 2));
    Some(finding("thinning", matters.then(|| Verdict::sided(slope > 0.0)), symptom, &misfit_kernel(slope > 0.0)))
}

/// Whether the evidence is enough.
pub fn of_evidence(fit: &Fit, calibration: &Calibration, variables: &[Variable], checks: &Checks) -> Vec<Finding> {
    [
        too_few(fit, calibration, checks.held_out.scores.n).or_else(|| few_runs(fit, calibration)),
        refit(fit, calibration, checks),
        shared(fit, calibration, variables),
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub fn failed_checks(fit: &Fit, calibration: &Calibration, checks: &Checks) -> Vec<Finding> {
    let mut direct = checks.held_out.findings.clone();
    let mut indirect: Vec<Finding> =
        [disagreement(fit, checks), drift(fit, calibration, checks)].into_iter().flatten().collect();
    // Estimates of σ² from rounding say nothing of the kernel.
    indirect.retain(|_| !fit.misses_are_rounding());
    // With σ² given, its size is the direct evidence, and the other two only speak of the kernel.
    if fit.model().scale.given().is_some() && direct.iter().any(|finding| finding.code == "size") {
        indirect.iter_mut().for_each(|finding| finding.verdict = None);
    }
    // Under ML the size of the band and the disagreement are one fact, and the second has its cause.
    if indirect.iter().any(|finding| finding.code == "ml-against-cv" && finding.verdict.is_some()) {
        direct.retain(|finding| finding.code != "size");
    }
    [direct, indirect].concat()
}
