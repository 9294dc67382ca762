//! A model's parts in plain words, and the flags that ask for the same ones.

use super::mending::title;
use crate::gp::fit::TermReport;
use crate::gp::model::clock::YEAR;
use crate::gp::model::{Form, Frame, Mend, Transform};
use crate::gp::{Fit, Geometry, Mean};
use crate::input::{Kind, Variable};
use crate::text;

/// A trend has a direction if this share of its movement is a net rise or fall.
const DIRECTED: f64 = 0.5;

fn season(period: f64, input: &Variable) -> String {
    let named = [(YEAR, "yearly"), (YEAR / 12.0, "monthly"), (7.0, "weekly"), (1.0, "daily")]
        .into_iter()
        .find(|own| own.0 == period);
    match named.filter(|_| input.kind != Kind::Number) {
        Some((_, name)) => format!("a {name} season"),
        None => format!("a cycle of {}", text::distance(period, input)),
    }
}

/// "a rising trend", for one of these terms.
pub fn describe_term(term: &TermReport, all: &[TermReport], inputs: &[Variable]) -> String {
    let input = &inputs[0];
    let lengthscale = |own: &TermReport| own.form.kernel().and(own.form.correlation()?.lengthscales.first().copied());
    match &term.form {
        Form::Trend(trend) => match (trend.is_steady(), term.rise) {
            (true, rise) if rise.abs() < DIRECTED => "a nearly level line".into(),
            (true, rise) => format!("a steady {}", if rise > 0.0 { "rise" } else { "fall" }),
            (_, DIRECTED..) => "a rising trend".into(),
            (_, rise) if rise < -DIRECTED => "a falling trend".into(),
            _ => "a level that may wander".into(),
        },
        Form::Season(own) => season(own.period, input),
        Form::Offsets(_) if inputs.iter().any(|own| !own.levels.is_empty()) => "an offset for each category".into(),
        _ if all.len() == 1 || lengthscale(term).is_none() => term.title.clone(),
        _ => {
            let is_longer =
                |other: &TermReport| matches!(other.form, Form::Trend(_)) || lengthscale(other) > lengthscale(term);
            let is_shorter =
                |other: &TermReport| lengthscale(other).is_some() && lengthscale(other) < lengthscale(term);
            let range = [(all.iter().any(is_longer), "short-range "), (all.iter().any(is_shorter), "long-range ")];
            format!("{}{}", range.iter().find(|own| own.0).map_or("", |own| own.1), term.title)
        }
    }
}

fn is_linear(fit: &Fit) -> bool {
    fit.model().mean == Mean::Regression
}

/// Trend and seasons first, as in "a rising trend, a yearly season, and short-range Matérn 1/2".
pub fn describe_parts(fit: &Fit, terms: &[TermReport], inputs: &[Variable], output: &str) -> String {
    let (kernels, others): (Vec<_>, Vec<_>) = terms.iter().partition(|term| term.form.correlation().is_some());
    let mut names: Vec<String> =
        others.into_iter().chain(kernels).map(|term| describe_term(term, terms, inputs)).collect();
    names.splice(..0, is_linear(fit).then(|| "a linear mean".into()).filter(|_| !terms.is_empty()));
    let mends = fit.mends().taken.iter().filter(|own| ![Mend::Transform, Mend::Offsets].contains(own));
    let mends = text::listed(&mends.map(|&own| title(own).to_string()).collect::<Vec<_>>());
    let listed = text::listed(&names).unwrap_or(fit.kernel().title())
        + &mends.map(|own| format!(", with {own}")).unwrap_or_default();
    let listed = listed + if fit.frame().sphere.is_some() { ", on the sphere" } else { "" };
    match fit.transform() {
        Transform::NONE => listed,
        transform => {
            format!("{listed}, {}on {}", if fit.mixes_transforms() { "mostly " } else { "" }, transform.title(output))
        }
    }
}

/// The flags that ask for a fit's parts by name. `None` for a plain fit.
pub fn flags(fit: &Fit, errors: Option<&str>) -> Option<String> {
    let covariance = Some(fit.covariance()).filter(|_| !fit.is_plain())?;
    let kernels: Vec<String> = covariance.forms().filter_map(|form| Some(form.kernel()?.to_string())).collect();
    let trend = |form: Form| {
        if let Form::Trend(trend) = form { Some(if trend.is_steady() { "steady" } else { "drifting" }) } else { None }
    };
    let periods: Vec<String> = fit
        .periods()
        .into_iter()
        .map(|period| text::exact(format!("{period:.6e}").parse().unwrap_or(period)))
        .collect();
    let transform = if fit.mixes_transforms() { "auto".into() } else { fit.transform().to_string() };
    let with = |mend: Mend, flag: &str| fit.mends().has(mend).then(|| flag.into());
    let all = [
        Some(format!("--kernel {}", kernels.join("+"))),
        match fit.frame() {
            Frame { sphere: Some(_), .. } => Some("--geometry sphere".into()),
            Frame { stretch: Some(_), .. } => Some("--geometry rotated".into()),
            Frame { geometry, .. } => {
                geometry.filter(|_| covariance.main.geometry == Geometry::Radial).map(|_| "--geometry radial".into())
            }
        },
        fit.neighbours().map(|count| format!("--neighbours {count}")),
        is_linear(fit).then(|| "--mean linear".into()),
        covariance.forms().find_map(trend).map(|kind| format!("--trend {kind}")),
        (!periods.is_empty()).then(|| format!("--period {}", periods.join(","))),
        (transform != "none").then(|| format!("--transform {transform}")),
        errors.map(|column| format!("--errors {}", text::shell_word(column))),
        with(Mend::Noise, "--noise-model varying"),
        with(Mend::Offsets, "--offsets estimate"),
        with(Mend::Outliers, "--outliers auto").or(with(Mend::Tails, "--outliers auto")),
        with(Mend::Warp, "--warp estimate"),
        fit.is_averaged().then(|| "--average auto".into()),
    ];
    Some(all.into_iter().flatten().collect::<Vec<_>>().join(" "))
}
