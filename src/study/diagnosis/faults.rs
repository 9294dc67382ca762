//! The checks that failed, as findings.

use super::findings::{Finding, finding};
use super::{Checks, Region, Verdict, is_float_noise};
use crate::gp::{Fit, Kernel, KernelChoice, Scale};
use crate::input::Variable;
use crate::text::{self, times};

pub fn refit(fit: &Fit, checks: &Checks) -> Option<Finding> {
    let measures = fit.measures.as_ref()?;
    let (optimism, fails) =
        (measures.optimism.filter(|&optimism| optimism > 1.2)?, checks.refit.is_some_and(|refit| refit.fails));
    let (rows, count, factor) = (fit.problem.len(), fit.estimate.statuses.len(), times(optimism.sqrt()));
    let symptom = format!(
        "{rows} rows are few for {count} lengthscales: with those too refitted on the other rows, the misses are {factor} as large."
    );
    let effect =
        if measures.widening > 1.0 { "The band is widened by that much." } else { "Only --scale cv allows for that." };
    let advice = format!("{effect} Choose fewer inputs with --x, or try --geometry isotropic.");
    Some(finding("refit", fails.then_some(Verdict::TooFewPoints), symptom, &advice))
}

/// What to try when the data are rougher, or smoother, than the kernel.
fn kernel_advice(fit: &Fit, rougher: bool) -> String {
    let flag = match (fit.model.kernel, fit.kernel()) {
        (KernelChoice::Given(Kernel::Brownian), _) if fit.model.nugget == Some(0.0) => {
            "--scale matched or --kernel auto"
        }
        (KernelChoice::Given(_), _) => "--kernel auto",
        (_, Kernel::Matern(_)) if !fit.estimate.estimated_order && fit.runners_up.len() < 4 => {
            "--kernel matern on up to 5,000 rows"
        }
        _ => "--criterion cv",
    };
    format!("The data are {} at short range than the kernel. Try {flag}.", if rougher { "rougher" } else { "smoother" })
}

pub fn failed_checks(fit: &Fit, variables: &[Variable], checks: &Checks) -> Vec<Finding> {
    let place = |input: usize, value: f64| {
        let (low, high) = fit.problem.data.points().range(input);
        text::place(value, high - low, &variables[input])
    };
    let because = |usual: &'static str| {
        if is_float_noise(fit) {
            "These misses are at the rounding of float64, not faults in the data. For a band that does not rest on rounding, try a rougher --kernel."
        } else {
            usual
        }
    };
    let sided = |too_narrow: bool| Some(if too_narrow { Verdict::Overconfident } else { Verdict::Underconfident });
    let regions = checks.regions.as_ref().filter(|regions| regions.fails).and_then(|regions| {
        let by_size = |a: &&Region, b: &&Region| a.rms_z.total_cmp(&b.rms_z);
        let (least, most) = (regions.parts.iter().min_by(by_size)?, regions.parts.iter().max_by(by_size)?);
        let span = |region: &Region| format!("{} to {}", place(regions.input, region.from), place(regions.input, region.to));
        let factor = if most.rms_z < 1e3 * least.rms_z { times(most.rms_z / least.rms_z) } else { "far".into() };
        let symptom = format!("Errors are {factor} larger for {} from {} than from {}.", variables[regions.input].name, span(most), span(least));
        Some(finding("regions", Some(Verdict::Uneven), symptom, because("One noise level and one λ do not suit the whole range. Fit the parts apart, or transform y and pick it with --y.")))
    });
    let outliers = checks.outliers.as_ref().filter(|outliers| outliers.fails).map(|worst| {
        let more = if worst.count > 1 { format!(", the worst of {} outliers", worst.count) } else { String::new() };
        let symptom = format!(
            "Line {} ({} = {}) is missed by {} sd{more}.",
            worst.line,
            variables[0].name,
            place(0, worst.x),
            text::significant(worst.z.abs(), 2)
        );
        finding(
            "outliers",
            Some(Verdict::Uneven),
            symptom,
            because("Look there for a jump or a wrong value. Fit each side apart, or try --kernel matern12."),
        )
    });
    let size = checks.size.filter(|size| size.fails).map(|size| {
        let advice = if fit.model.scale.given().is_some() {
            "The given σ² does not suit the data. Try --scale cv."
        } else {
            "It allows for rounding that the data do not show. Try --nugget 0."
        };
        finding(
            "size",
            sided(size.value > 1.0),
            format!("The band is {} for the points left out.", text::misfit(size.value)),
            advice,
        )
    });
    let disagreement = checks.cv_over_ml.filter(|ratio| ratio.fails).map(|ratio| {
        let (factor, word) = if ratio.value > 1.0 { (ratio.value, "larger") } else { (1.0 / ratio.value, "smaller") };
        let effect = if fit.model.scale == Scale::Ml {
            format!(", so the ML band is {}", text::misfit(ratio.value))
        } else {
            String::new()
        };
        finding(
            "ml-against-cv",
            sided(ratio.value > 1.0),
            format!("CV's σ² is {} {word} than ML's{effect}.", times(factor)),
            &kernel_advice(fit, ratio.value > 1.0),
        )
    });
    let drift = checks.thinning_slope.filter(|slope| slope.fails).map(|slope| {
        let (trend, effect) = if slope.value > 0.0 { ("grows", "narrow") } else { ("falls", "wide") };
        let symptom = format!(
            "The estimate of σ² {trend} like N^{} as points are added, so between them the band is too {effect}.",
            text::significant(slope.value, 2)
        );
        finding("thinning", sided(slope.value > 0.0), symptom, &kernel_advice(fit, slope.value > 0.0))
    });
    // With σ² given, its size is the direct evidence, and the other two only speak of the kernel.
    let indirect = |found: Option<Finding>| {
        found.map(|found| Finding { verdict: found.verdict.filter(|_| size.is_none()), ..found })
    };
    // One huge miss makes its whole region look bad, and is then the better account.
    let is_lone = checks.outliers.as_ref().is_some_and(|worst| worst.share > 0.2);
    let [first, second] = if is_lone { [outliers, regions] } else { [regions, outliers] };
    [first, second, size.clone(), indirect(disagreement), indirect(drift)].into_iter().flatten().collect()
}
