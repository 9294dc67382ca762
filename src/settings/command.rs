//! Settings of what the commands write. Of these, the explorer takes only `ahead`.

use super::Context::*;
use super::value::*;
use super::{Setting, Takes};
use crate::study::band::Lookahead;

/// A file with one of these names needs a path in front of it.
pub const NAMES: [&str; 11] =
    ["sample", "rates", "map", "profile", "stability", "fit", "predict", "validate", "audit", "completions", "help"];

const MOST_PLACES: usize = crate::gp::MOST_ROWS;

/// These never appear in the explorer's command line, so they have nothing to print.
const fn option(
    name: &'static str,
    takes: Takes,
    contexts: &'static [super::Context],
    help: &'static str,
    parse: fn(&mut super::Settings, &str) -> Parsed<()>,
) -> Setting {
    Setting { name, takes, help, contexts, live: false, parse, print: |_| Vec::new() }
}

pub const SETTINGS: &[Setting] = &[
    option(
        "sizes",
        Takes::One("N,…"),
        &[Rates, Map],
        "The numbers of points; by default a range of doublings",
        |s, text| set(&mut s.options.sizes, list(text, |text| whole(text, 2, 1 << 40)).map(Some)),
    ),
    option("paths", Takes::One("P"), &[Rates, Map], "Simulate this many paths at each size", |s, text| {
        set(&mut s.options.paths, whole(text, 0, 1_000_000).map(Some))
    }),
    option(
        "smoothness",
        Takes::One("S,…"),
        &[Map],
        "The smoothnesses; by default 0.1, 0.2, …, 1.9, or 2.9 under a smooth prior, with 0.99 for 1",
        |s, text| set(&mut s.options.smoothnesses, list(text, super::synthetic::smoothness).map(Some)),
    ),
    option(
        "lengthscales",
        Takes::One("L,…"),
        &[Profile],
        "The values of λ; by default two a decade across the data's range",
        |s, text| set(&mut s.options.lengthscales, list(text, positive).map(Some)),
    ),
    option(
        "no-condition",
        Takes::Nothing,
        &[Profile],
        "Skip the condition number, which is the costlier part",
        |s, text| set(&mut s.options.no_condition, switch(text)),
    ),
    option(
        "perturbations",
        Takes::One("E,…"),
        &[Stability],
        "What is added to the last y; by default 0.1 to 1e-8 of the range of y",
        |s, text| {
            set(
                &mut s.options.perturbations,
                list(text, |text| number_that(text, |e| e != 0.0, "a number other than 0")).map(Some),
            )
        },
    ),
    option(
        "at",
        Takes::Many("X"),
        &[Stability, Predict],
        "A place to predict at: a number or date, or 1,2 for several inputs",
        |s, text| {
            s.options.at.push(text.into());
            Ok(())
        },
    ),
    option("at-file", Takes::One("FILE"), &[Predict], "A table of places to predict at", |s, text| {
        set(&mut s.options.at_file, Ok(Some(text.into())))
    }),
    option(
        "grid",
        Takes::One("N"),
        &[Predict],
        "N even places along each input; the default is about 200 in all",
        |s, text| set(&mut s.options.grid, whole(text, 2, MOST_PLACES).map(Some)),
    ),
    Setting {
        name: "ahead",
        takes: Takes::One("N|SPAN"),
        help: "Go on after the last row for N steps, or for a span such as 5y, 18mo, 6w, 90d, 36h or 30min; or none",
        contexts: &[Predict, DataView],
        live: true,
        parse: |s, text| {
            let ahead = match text {
                "auto" => Ok(Lookahead::Auto),
                "none" => Ok(Lookahead::None),
                _ => text.parse().map(Lookahead::Given),
            };
            set(&mut s.ahead, ahead)
        },
        print: |s| match s.ahead {
            Lookahead::Auto if s.context == DataView => show("auto"),
            other => show_or("none", other.given(), |horizon| horizon.to_string()),
        },
    },
    option(
        "save",
        Takes::One("MODEL"),
        &[Fit],
        "Write the fitted model there, for predict --model; never over a file",
        |s, text| set(&mut s.options.save, Ok(Some(text.into()))),
    ),
    option(
        "split",
        Takes::One("SPLIT"),
        &[Validate],
        "loo, folds:K, blocks:K, forward:STEPS or by:COLUMN; by default folds:10",
        |s, text| set(&mut s.options.split, text.parse().map(Some)),
    ),
    option("test", Takes::One("FILE"), &[Validate], "Judge the fit on this table's rows instead", |s, text| {
        set(&mut s.options.test, Ok(Some(text.into())))
    }),
    option(
        "predictions",
        Takes::One("FILE"),
        &[Validate],
        "Write the held-out predictions, as audit reads them",
        |s, text| set(&mut s.options.predictions, Ok(Some(text.into()))),
    ),
    option("mean", Takes::One("COLUMN"), &[Audit], "The predicted mean, where its name does not tell", |s, text| {
        set(&mut s.options.columns.mean, Ok(Some(text.into())))
    }),
    option("sd", Takes::One("COLUMN"), &[Audit], "The predicted sd of an observation, noise included", |s, text| {
        set(&mut s.options.columns.sd, Ok(Some(text.into())))
    }),
    option("lower", Takes::One("COLUMN"), &[Audit], "The band's lower end, at --level", |s, text| {
        set(&mut s.options.columns.lower, Ok(Some(text.into())))
    }),
    option("upper", Takes::One("COLUMN"), &[Audit], "The band's upper end", |s, text| {
        set(&mut s.options.columns.upper, Ok(Some(text.into())))
    }),
    option(
        "check",
        Takes::Nothing,
        &[Fit, Validate, Audit],
        "Exit with 3 unless the verdict is calibrated",
        |s, text| set(&mut s.options.check, switch(text)),
    ),
    option(
        "json",
        Takes::Nothing,
        &[Sample, Rates, Map, Profile, Stability, Fit, Predict, Validate, Audit],
        "Print one JSON object",
        |s, text| set(&mut s.options.json, switch(text)),
    ),
];
