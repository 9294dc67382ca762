//! What a fit's mends are, and what they mended.

use super::checks::Checks;
use crate::gp::Fit;
use crate::gp::mend::{Axis, Curve, Outlier};
use crate::gp::model::{Mend, Stretch};
use crate::input::{Variable, name_lines};
use crate::text::{self, number, times};
use crate::verdict::checks::Trial;
use crate::verdict::{Finding, HeldOut, Verdict, finding, leading};

/// Something that varies: where it is least and most, and the one over the other.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Variation {
    /// An input's name, "season", "level" or "stated error".
    pub along: String,
    pub least_at: f64,
    pub most_at: f64,
    pub ratio: f64,
    #[serde(skip)]
    pub words: String,
}

#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Mending {
    /// In the order in which they were taken.
    pub mends: Vec<Mend>,
    /// Of the noise's sd, and of the lengthscales.
    pub noise_varies: Vec<Variation>,
    pub warp: Vec<Variation>,
    pub outliers: Vec<Outlier>,
}

fn of_curve(curve: &Curve, fit: &Fit, variables: &[Variable]) -> Variation {
    let ([least, most], points) = (curve.extremes(), fit.data().points());
    let ratio = ((most.1 - least.1) / 2.0).exp();
    let on_input = |input: usize, value: f64| {
        let (low, high) = points.range(input);
        text::place(value, high - low, &variables[input])
    };
    let (along, least_at, most_at) = match curve.axis {
        Axis::Input(input) => (variables[input].name.clone(), least.0, most.0),
        Axis::Cycle(period) => {
            let latest = |phase: f64| points.range(0).1 - (points.range(0).1 - phase).rem_euclid(period);
            ("season".into(), latest(least.0), latest(most.0))
        }
        Axis::Level => ("level".into(), fit.transform().undo(least.0), fit.transform().undo(most.0)),
        Axis::Error => ("stated error".into(), least.0, most.0),
    };
    let places = match curve.axis {
        Axis::Input(input) => {
            format!("at {along} = {} than at {}", on_input(input, most_at), on_input(input, least_at))
        }
        Axis::Cycle(_) => {
            format!("in the season of {} than in that of {}", on_input(0, most_at), on_input(0, least_at))
        }
        _ => format!("where the {along} is {} than where it is {}", number(most_at), number(least_at)),
    };
    Variation { words: format!("{} larger {places}", times(ratio)), along, least_at, most_at, ratio }
}

fn of_stretch(stretch: &Stretch, fit: &Fit, variables: &[Variable]) -> Variation {
    let ([least, most], input) = (stretch.extremes(), &variables[stretch.input]);
    let (low, high) = fit.data().points().range(stretch.input);
    let (ratio, [shortest, longest]) = (most.1 / least.1, [least.0, most.0].map(|x| text::place(x, high - low, input)));
    let words = format!("{} longer at {} = {longest} than at {shortest}", times(ratio), input.name);
    Variation { along: input.name.clone(), least_at: least.0, most_at: most.0, ratio, words }
}

impl Mending {
    pub fn of(fit: &Fit, variables: &[Variable]) -> Self {
        let mends = fit.mends();
        let curves = mends.noise.iter().flat_map(|noise| &noise.curves);
        let mut warp: Vec<Variation> = fit.warp().0.iter().map(|own| of_stretch(own, fit, variables)).collect();
        warp.sort_by(|a, b| b.ratio.total_cmp(&a.ratio));
        let mut outliers = mends.outliers.clone();
        outliers.sort_by_key(|own| own.line);
        Self {
            mends: mends.taken.clone(),
            noise_varies: curves.map(|own| of_curve(own, fit, variables)).collect(),
            warp,
            outliers,
        }
    }
}

/// As it would follow "with".
pub fn title(mend: Mend) -> &'static str {
    match mend {
        Mend::Errors => "the stated errors",
        Mend::Transform => "a transform",
        Mend::Outliers => "outliers set aside",
        Mend::Noise => "varying noise",
        Mend::Warp => "a varying lengthscale",
        Mend::Rotation => "anisotropy at an angle",
        Mend::Offsets => "offsets",
        Mend::Tails => "heavy tails",
    }
}

/// The share of the rows that were set aside.
pub fn share_aside(fit: &Fit) -> f64 {
    fit.mends().outliers.len() as f64 / (fit.mends().outliers.len() + fit.data().len()) as f64
}

/// What was wrong before the mends, and what they gained on the rows that are left.
fn mended(fit: &Fit, trial: Trial) -> Option<Finding> {
    let (unmended, taken) = (fit.unmended()?, &fit.mends().taken);
    let names = text::listed(&taken.iter().map(|&own| title(own).to_string()).collect::<Vec<_>>())?;
    if taken[..] == [Mend::Offsets] && fit.data().points().categories().is_empty() {
        let symptom = "The rows at one place share an offset, which a band without it would take for the function.";
        return Some(finding("mended", None, symptom.into(), "At a new place the band allows for another."));
    }
    let of_rows = |keep: &dyn Fn(usize) -> bool| {
        let misses = unmended.misses.iter().filter(|miss| keep(unmended.response.data.line(miss.row)));
        HeldOut::of_misses(&unmended.response.data, misses.map(|&miss| (miss, miss.row)))
    };
    let (all, aside) =
        (of_rows(&|_| true), fit.mends().outliers.iter().map(|own| own.line).collect::<std::collections::HashSet<_>>());
    let judgement = Trial {
        held_out: &HeldOut { independent: all.len() as f64 / trial.held_out.dependence().min(2.0), ..all },
        ..trial
    }
    .judge();
    let before = of_rows(&|line| !aside.contains(&line)).scores(trial.level).interval_score;
    // Folds that were refitted keep the mends from flattering the score. Whole places are another test than the first.
    let misses = if fit.calibration()?.places.sharing.is_some() { fit.rows_left_out() } else { fit.places_left_out() };
    let after = HeldOut::of_misses(fit.data(), misses.into_iter().map(|miss| (miss, miss.row)))
        .scores(trial.level)
        .interval_score;
    let gain = format!("the interval score of rows left out goes from {} to {}", number(before), number(after));
    let symptom = match leading(&judgement.findings) {
        Some(fault) => format!(
            "The plain band was {}. {} With {names}, {gain}.",
            Verdict::of(&judgement.findings).title().to_lowercase(),
            fault.symptom
        ),
        None => format!("With {names}, {gain}."),
    };
    Some(finding("mended", None, symptom, ""))
}

fn set_aside(fit: &Fit) -> Option<Finding> {
    let mut lines: Vec<usize> = fit.mends().outliers.iter().map(|own| own.line).collect();
    lines.sort_unstable();
    let noun = if lines.len() == 1 { "an outlier".into() } else { format!("{} outliers", text::count(lines.len())) };
    (!lines.is_empty()).then(|| {
        let symptom = format!(
            "Set aside {noun}, on {}: the band does not speak for that {} of the rows.",
            name_lines(&lines),
            text::percent(share_aside(fit))
        );
        finding("set-aside", None, symptom, "--outliers keep fits every row.")
    })
}

fn stated_errors(fit: &Fit, checks: &Checks) -> Option<Finding> {
    /// A smaller excess hardly shows in a band.
    const NOTABLE: f64 = 1.1;
    fit.mends().noise.as_ref()?.known_sd?;
    let excess = crate::numeric::stats::mean(&fit.data().row_noise().factors).sqrt();
    if excess > NOTABLE && fit.model().nugget.is_none() {
        let symptom = format!("The stated errors are too small: the scatter is {} as large.", times(excess));
        return Some(finding("errors-too-small", None, symptom, "The band adds the rest."));
    }
    checks.held_out.size.filter(|size| size.fails && size.value < 1.0).map(|_| {
        finding(
            "errors-too-large",
            None,
            "The stated errors are larger than the scatter.".into(),
            "They are never scaled down; try --errors none.",
        )
    })
}

pub fn findings(fit: &Fit, trial: Trial, checks: &Checks) -> Vec<Finding> {
    [mended(fit, trial), set_aside(fit), stated_errors(fit, checks)].into_iter().flatten().collect()
}
