//! Settings of the parts that a model may have beyond the plain one.

use super::Context::*;
use super::value::*;
use super::{Context, Setting, Settings, Takes};
use crate::gp::model::clock::YEAR;
use crate::gp::model::{Choice, Parts, Transform, TrendKind};
use crate::gp::sizes::MOST_NEIGHBOURS;
use crate::input::ErrorColumn;

const WITH_PARTS: &[Context] = &[DataView, Fit, Predict, Validate];

const TRENDS: [(&str, TrendKind); 3] =
    [("none", TrendKind::None), ("steady", TrendKind::Steady), ("drifting", TrendKind::Drifting)];
const NOISE_MODELS: [(&str, bool); 2] = [("constant", false), ("varying", true)];
const OUTLIERS: [(&str, bool); 2] = [("keep", false), ("set-aside", true)];
const ESTIMATED: [(&str, bool); 2] = [("none", false), ("estimate", true)];
const TRANSFORMS: [(&str, Transform); 3] =
    [("none", Transform::NONE), ("sqrt", Transform::SQRT), ("log", Transform::LOG)];

/// `auto` is kept apart from a part left unset, since a plain model takes only the first.
fn choice<T>(text: &str, given: impl Fn(&str) -> Parsed<T>) -> Parsed<Choice<T>> {
    match text {
        "auto" => Ok(Choice::Auto),
        "default" => Ok(Choice::Unset),
        _ => given(text).map(Choice::Given).map_err(|why| why + ", or auto"),
    }
}

fn show_choice<T>(choice: &Choice<T>, given: impl Fn(&T) -> String) -> Vec<String> {
    match choice {
        Choice::Unset => show("default"),
        Choice::Auto => show("auto"),
        Choice::Given(value) => show(given(value)),
    }
}

/// A number, or a number of hours, days, weeks, months or years, which comes to days.
fn period(text: &str) -> Parsed<f64> {
    const UNITS: [(&str, f64); 5] = [("h", 1.0 / 24.0), ("d", 1.0), ("w", 7.0), ("mo", YEAR / 12.0), ("y", YEAR)];
    let (number, days) =
        UNITS.iter().find_map(|unit| Some((text.strip_suffix(unit.0)?, unit.1))).unwrap_or((text, 1.0));
    Ok(positive(number)? * days)
}

fn periods(text: &str) -> Parsed<Vec<f64>> {
    let periods = if text == "none" { Ok(Vec::new()) } else { list(text, period) };
    let are_distinct =
        |all: &Vec<f64>| all.len() <= Parts::MOST_PERIODS && all.windows(2).all(|pair| pair[0] != pair[1]);
    periods
        .ok()
        .filter(are_distinct)
        .ok_or_else(|| "expected one or two periods that differ, such as 12 or 1d,1w; none".into())
}

fn transform(text: &str) -> Parsed<Transform> {
    let power = || number(text).ok().and_then(Transform::of_power);
    let (least, most) = Transform::POWERS.into_inner();
    named(&TRANSFORMS, text).or_else(|why| power().ok_or(format!("{why}, a power from {least} to {most}")))
}

fn errors(settings: &mut Settings, text: &str) -> Result<(), String> {
    let given = choice(text, |text| Ok(text != "none"))?;
    let is_column = given == Choice::Given(true) && !text.is_empty();
    settings.selection.errors = if is_column { ErrorColumn::Named(text.into()) } else { ErrorColumn::Auto };
    set(&mut settings.model.parts.errors, Ok(given))
}

fn show_errors(settings: &Settings) -> Vec<String> {
    show_choice(&settings.model.parts.errors, |&is_used| match &settings.selection.errors {
        ErrorColumn::Named(name) if is_used => name.clone(),
        _ => if is_used { "auto" } else { "none" }.into(),
    })
}

/// Naming any part of the plain model selects it, even at its default value. The explorer's list only changes values.
pub fn keep_plain(settings: &mut Settings, named: impl Fn(&str) -> bool) {
    const SETTLING: [&str; 8] =
        ["lengthscale", "nugget", "mean", "scale", "criterion", "lengthscale-prior", "max-lengthscale", "geometry"];
    if WITH_PARTS.contains(&settings.context) && !settings.model.is_plain() && SETTLING.into_iter().any(named) {
        settings.model.parts.plain = true;
    }
}

pub const SETTINGS: &[Setting] = &[
    Setting {
        name: "trend",
        takes: Takes::One("KIND"),
        help: "auto, none, steady (a line) or drifting (a level and a slope that both wander)",
        contexts: WITH_PARTS,
        live: true,
        parse: |s, text| set(&mut s.model.parts.trend, choice(text, |text| named(&TRENDS, text))),
        print: |s| show_choice(&s.model.parts.trend, |trend| name_of(&TRENDS, trend).into()),
    },
    Setting {
        name: "period",
        takes: Takes::One("P,…"),
        help: "Seasons: auto, none, or up to two periods in the units of x; along a date in days, or such as 1d,1w or 1y",
        contexts: WITH_PARTS,
        live: true,
        parse: |s, text| set(&mut s.model.parts.periods, choice(text, periods)),
        print: |s| show_choice(&s.model.parts.periods, |all| if all.is_empty() { "none".into() } else { numbers(all) }),
    },
    Setting {
        name: "transform",
        takes: Takes::One("NAME"),
        help: "The scale on which positive y is modelled: auto, none, log, sqrt or a power",
        contexts: WITH_PARTS,
        live: true,
        parse: |s, text| set(&mut s.model.parts.transform, choice(text, transform)),
        print: |s| show_choice(&s.model.parts.transform, Transform::to_string),
    },
    Setting {
        name: "errors",
        takes: Takes::One("COLUMN"),
        help: "Each row's known sd: auto, none, or its column. predict reads the same column of --at-file",
        contexts: WITH_PARTS,
        live: true,
        parse: errors,
        print: show_errors,
    },
    Setting {
        name: "noise-model",
        takes: Takes::One("KIND"),
        help: "auto, constant, or varying: along the inputs, with the season or with the level",
        contexts: WITH_PARTS,
        live: true,
        parse: |s, text| set(&mut s.model.parts.varying_noise, choice(text, |text| named(&NOISE_MODELS, text))),
        print: |s| show_choice(&s.model.parts.varying_noise, |own| name_of(&NOISE_MODELS, own).into()),
    },
    Setting {
        name: "offsets",
        takes: Takes::One("WHEN"),
        help: "An offset that the rows at one place, batch or station share: auto, none or estimate",
        contexts: WITH_PARTS,
        live: true,
        parse: |s, text| set(&mut s.model.parts.offsets, choice(text, |text| named(&ESTIMATED, text))),
        print: |s| show_choice(&s.model.parts.offsets, |own| name_of(&ESTIMATED, own).into()),
    },
    Setting {
        name: "outliers",
        takes: Takes::One("WHAT"),
        help: "auto sets a few wild rows aside and allows for heavy tails; keep does neither",
        contexts: WITH_PARTS,
        live: true,
        parse: |s, text| set(&mut s.model.parts.outliers, choice(text, |text| named(&OUTLIERS, text))),
        print: |s| show_choice(&s.model.parts.outliers, |own| name_of(&OUTLIERS, own).into()),
    },
    Setting {
        name: "warp",
        takes: Takes::One("WHEN"),
        help: "A lengthscale that varies along the inputs: auto, none or estimate",
        contexts: &[LengthscaleView, DataView, Profile, Fit, Predict, Validate],
        live: true,
        parse: |s, text| set(&mut s.model.parts.warp, choice(text, |text| named(&ESTIMATED, text))),
        print: |s| show_choice(&s.model.parts.warp, |own| name_of(&ESTIMATED, own).into()),
    },
    Setting {
        name: "neighbours",
        takes: Takes::One("M"),
        help: "For several inputs: auto approximates many rows; a number of neighbours does so for any; none solves exactly",
        contexts: WITH_PARTS,
        live: true,
        parse: |s, text| {
            let count = |text: &str| match text {
                "none" => Ok(None),
                _ => whole(text, 1, MOST_NEIGHBOURS).map(Some).map_err(|why| why + ", none"),
            };
            set(&mut s.model.parts.neighbours, choice(text, count))
        },
        print: |s| show_choice(&s.model.parts.neighbours, |own| own.map_or("none".into(), |count| count.to_string())),
    },
    Setting {
        name: "average",
        takes: Takes::One("WHEN"),
        help: "auto averages over the parameters' posterior, and none plugs in their estimate",
        contexts: WITH_PARTS,
        live: true,
        parse: |s, text| {
            set(&mut s.model.parts.average, choice(text, |text| named(&[("none", false), ("always", true)], text)))
        },
        print: |s| show_choice(&s.model.parts.average, |&always| if always { "always" } else { "none" }.into()),
    },
];
