//! What the checks and the search found, each as a symptom and its cause.

use super::checks::Checks;
use super::faults::{failed_checks, of_evidence};
use super::mending::share_aside;
use crate::gp::estimate::{Noise, Status};
use crate::gp::fit::Footing;
use crate::gp::{Fit, Mean};
use crate::input::Variable;
use crate::text::{self, number};
use crate::verdict::checks::no_skill;
use crate::verdict::{Finding, Reach, Reaches, Verdict, finding, leading};

/// A smaller widening would not show in a chart.
const NOTABLE: f64 = 1.05;

/// Structure in the data, and whether it has made the band collapse.
fn structure(fit: &Fit, basis: Option<Footing>) -> Option<Finding> {
    let (degree, collapsed) = (fit.exact_degree(), fit.calibration().is_none().then_some(Verdict::IllPosed));
    let about = if matches!(fit.model().mean, Mean::Linear(..) | Mean::Regression) { " about the mean" } else { "" };
    let shape = match (degree, fit.data().inputs()) {
        _ if fit.is_level() => "a constant, to within their last digit".into(),
        (Some(1), 1) => "a straight line".into(),
        (Some(1), _) => "a plane".into(),
        (degree, _) => format!("a polynomial of degree {}", degree.unwrap_or(0)),
    };
    Some(match (degree, basis) {
        (_, None) if fit.leaves_nothing() => finding(
            "constant",
            collapsed,
            format!("The data are constant{about}, so the estimated σ² is 0 and there is no band."),
            "They say nothing of the size of errors. To state it yourself, give --scale and --nugget.",
        ),
        (Some(0), None) => finding(
            "constant",
            collapsed,
            format!(
                "The data are constant{about}: the objective falls without end as λ grows, and the band shrinks to nothing."
            ),
            "Try --nugget 1e-4, --lengthscale-prior gamma:2,1 or --max-lengthscale; that choice then sets the band.",
        ),
        (Some(0), Some(basis)) => finding(
            "constant",
            None,
            format!("The data are constant{about}, so the band is set by {} and not by them.", basis.title()),
            "Vary that choice to see how much it matters.",
        ),
        (Some(_), None) => finding(
            "polynomial",
            collapsed,
            format!("The data lie exactly on {shape}: λ and σ² grow without end, and the band shrinks to nothing."),
            "Nothing in them shows a size of error. To state one, give --scale and --nugget.",
        ),
        (None, None) => finding(
            "diverges",
            collapsed,
            "The band shrinks to nothing as the objective falls.".into(),
            "The kernel can follow these data exactly. Try a rougher --kernel, a --nugget or --max-lengthscale.",
        ),
        _ => finding(
            "nearly-constant",
            None,
            format!(
                "The data are nearly constant{about}: they vary by {} of their size.",
                number(fit.near_constancy()?)
            ),
            "λ and the band then hang on that small difference.",
        ),
    })
}

fn lengthscales(fit: &Fit, variables: &[Variable]) -> Vec<Finding> {
    let statuses = fit.statuses();
    let of = |status: Status| {
        // A category whose levels share one shape still acts through its offsets.
        let is_offset = |own: &Variable| !own.levels.is_empty() && fit.covariance().offsets().is_some();
        let own = statuses.iter().zip(variables).filter(|pair| *pair.0 == status && !is_offset(pair.1));
        let names: Vec<&str> = own.map(|pair| pair.1.name.as_str()).collect();
        (!names.is_empty())
            .then(|| if statuses.len() == 1 { "λ".into() } else { format!("λ for {}", names.join(", ")) })
    };
    let all_unbounded = statuses.iter().all(|&status| status == Status::Unbounded);
    let unbounded = of(Status::Unbounded).map(|which| match all_unbounded {
        true => finding(
            "unbounded",
            None,
            format!("{which} is unbounded, which is harmless here: the band has a limit."),
            "The data show no return to a mean.",
        ),
        false => finding(
            "irrelevant-input",
            None,
            format!("{which} is unbounded: no effect seen."),
            if fit.is_cautious() {
                "So few places can miss a small one, and the band allows for the largest that they do not rule out."
            } else {
                "The other inputs keep their band."
            },
        ),
    });
    let vanishing = of(Status::Vanishing).map(|which| {
        let cause = "Neighbouring values are unrelated, so the fit is the mean with noise around it. Check --x and --y, or sample more densely.";
        finding("vanishing", None, format!("{which} tends to 0."), cause)
    });
    let at_bound = of(Status::AtBound).map(|which| {
        finding(
            "at-bound",
            None,
            format!("{which} is at its bound, so the bound sets the band."),
            "The data would go further. Raise --max-lengthscale to see how far.",
        )
    });
    let beyond = of(Status::BeyondPrecision).map(|which| {
        let cause = "The band shown is that of the last λ within reach.";
        finding(
            "beyond-precision",
            None,
            format!("{which} is out of reach: the objective still falls where precision ends."),
            cause,
        )
    });
    let tied = fit.tied_but().map(|swept| {
        let symptom = format!("Every λ but that for {} is the same share of its input's range.", variables[swept].name);
        finding("tied", None, symptom, "So few runs do not show that a λ for each predicts better.")
    });
    [unbounded, vanishing, at_bound, beyond, tied].into_iter().flatten().collect()
}

fn what_set_the_band(fit: &Fit, basis: Footing) -> Option<Finding> {
    Some(match (basis, fit.noise()) {
        (_, Noise::Float) if fit.noise_share() > 0.01 => finding(
            "float-floor",
            None,
            format!("The nugget stopped at {}, the least that float64 resolves here.", number(fit.covariance().nugget)),
            "The data may be more exact than the band allows for.",
        ),
        (Footing::Rounding, Noise::Rounding | Noise::Found) if fit.rounding_step() > 0.0 => finding(
            "rounding",
            None,
            format!("y is rounded to {}, and no noise shows beyond that.", number(fit.rounding_step())),
            "So rounding sets the band. If the values are exact, use --nugget 0.",
        ),
        (Footing::Prior, _) => finding(
            "prior",
            None,
            "The prior holds λ where the data alone would not.".into(),
            "So the prior sets the band. Vary --lengthscale-prior to see how much.",
        ),
        (Footing::Nugget, _) => finding("nugget", None, "The given nugget makes up most of the band.".into(), ""),
        _ => return None,
    })
}

pub fn all(
    fit: &Fit,
    variables: &[Variable],
    checks: Option<&Checks>,
    basis: Option<Footing>,
    log10_condition: Option<f64>,
) -> Vec<Finding> {
    let mut all: Vec<Finding> = structure(fit, basis).into_iter().collect();
    let (Some(checks), Some(basis), Some(calibration)) = (checks, basis, fit.calibration()) else { return all };
    let is_constant = all.iter().any(|finding| finding.code == "constant");
    all.extend(of_evidence(fit, calibration, variables, checks));
    let mut failed = failed_checks(fit, calibration, checks);
    if is_constant {
        // That one cause is behind every failure.
        all[0].verdict = failed.drain(..).find_map(|finding| finding.verdict);
    }
    all.extend(failed);
    all.extend(no_skill(&checks.held_out.scores).filter(|_| !is_constant));
    all.extend(lengthscales(fit, variables).into_iter().filter(|finding| !is_constant || finding.code != "unbounded"));
    all.extend(what_set_the_band(fit, basis).filter(|_| !is_constant));
    all.extend(log10_condition.filter(|&log10| log10 > 16.0).map(|log10| {
        let symptom =
            format!("The condition number is {}, past what a float64 Cholesky can factor.", text::from_log10(log10, 2));
        finding(
            "ill-conditioned",
            None,
            symptom,
            "These numbers hold, but other packages will add jitter or fail. A --nugget bounds it.",
        )
    }));
    all
}

/// What the further reaches add. Only a gap that the data really have counts against the fit as a whole.
pub fn of_reaches(reaches: &Reaches, variables: &[Variable]) -> Vec<Finding> {
    let fault = |reach: Reach| reaches.get(reach)?.fault.clone();
    let gap = fault(Reach::Gap).map(|fault| Finding { verdict: fault.verdict.filter(|_| reaches.has_gaps()), ..fault });
    let ahead = fault(Reach::Ahead).map(|fault| Finding { verdict: None, ..fault });
    let void = reaches.untested_gap().filter(|_| reaches.gap.is_some() && variables.len() == 1).map(|width| {
        let symptom = format!("The widest gap, of {}, is wider than any test.", text::distance(width, &variables[0]));
        finding("untested-gap", None, symptom, "Nothing vouches for the band in its middle.")
    });
    // An input with two values is a switch, with nothing between them.
    let coarse = reaches
        .territory
        .iter()
        .flat_map(|territory| &territory.coarse)
        .find(|(input, levels)| levels.len() > 2 && variables[*input].levels.is_empty());
    let coarse = coarse.map(|(input, levels)| {
        let symptom = format!("{} takes only {} values.", variables[*input].name, levels.len());
        finding("untested-gap", None, symptom, "Nothing vouches for the band between them.")
    });
    let doubts = reaches.ahead.iter().filter(|own| own.fault.is_none()).flat_map(|own| &own.doubts);
    gap.into_iter().chain(ahead).chain(doubts.map(|own| own.finding(variables))).chain(void.or(coarse)).collect()
}

pub fn widened_in_gaps(fit: &Fit) -> Option<Finding> {
    let factor = fit.calibration()?.in_gaps.map(|own| own.factor.sqrt()).filter(|&factor| factor > NOTABLE)?;
    let symptom = format!("In gaps the band is widened, by up to {}.", text::times(factor));
    Some(finding("widened-in-gaps", None, symptom, "Rows held out in gaps were missed by more than it allowed."))
}

pub fn widened_ahead(fit: &Fit, variables: &[Variable]) -> Option<Finding> {
    let (distance, factor) = fit.widening_ahead()?.most().filter(|most| most.1 > NOTABLE)?;
    let (factor, distance) = (text::times(factor), text::distance(distance, &variables[0]));
    let symptom = format!("The band ahead is widened, by up to {factor} at {distance}.");
    Some(finding("widened", None, symptom, "Forecasts from the series' own past missed by more than it allowed."))
}

/// The symptom behind the verdict or, without one, what was shown and where that stops.
pub fn summary(fit: &Fit, findings: &[Finding], reaches: &Reaches) -> String {
    if let Some(fault) = leading(findings) {
        return fault.symptom.clone();
    }
    let held = text::maybe(reaches.between.as_ref().map(|between| between.scores.coverage), text::percent);
    let has = |code: &str| findings.iter().any(|finding| finding.code == code);
    let aside = format!(" It does not speak for the {} set aside as outliers.", text::percent(share_aside(fit)));
    let caveats = [
        (has("set-aside"), aside.as_str()),
        (has("no-skill"), " It predicts no better than the mean."),
        (has("untested-gap"), " Some gaps are untested."),
        (has("ahead"), " That does not carry beyond them."),
    ];
    let caveats: String = caveats.iter().filter(|caveat| caveat.0).map(|caveat| caveat.1).collect();
    format!("Among the data, the {} band holds {held} of the points left out.{caveats}", text::level(fit.model().level))
}
