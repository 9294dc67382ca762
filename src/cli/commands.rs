//! The table of commands.

use std::process::ExitCode;

use color_eyre::Result;

use super::Run;
use crate::settings::Context;

pub struct Subcommand {
    pub name: &'static str,
    pub context: Context,
    pub about: &'static str,
    pub examples: &'static str,
    pub run: fn(&Run) -> Result<ExitCode>,
}

pub const COMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "fit",
        context: Context::Fit,
        about: "Fit a file, and say whether its error bars can be trusted",
        examples: "gpscope fit data.csv\n  gpscope fit data.xlsx --x date --y level --check\n  gpscope fit stations.csv --save model.json\n  gpscope sample --smoothness 0.3 -n 400 | gpscope fit -",
        run: super::fit::run,
    },
    Subcommand {
        name: "predict",
        context: Context::Predict,
        about: "Write a fit's mean and band as CSV",
        examples: "gpscope predict data.csv --at 1.5 --at 2\n  gpscope predict sales.csv --ahead 2y --svg forecast.svg\n  gpscope predict data.csv --grid 500 --level 0.99 > band.csv\n  gpscope predict --model model.json --at-file places.csv",
        run: |run| super::predict::run(run).map(|()| ExitCode::SUCCESS),
    },
    Subcommand {
        name: "validate",
        context: Context::Validate,
        about: "Hold rows out, fit again without them, and judge the band on them",
        examples: "gpscope validate data.csv --split forward:12\n  gpscope validate runs.csv --split by:site --predictions held-out.csv\n  gpscope validate train.csv --test test.csv --check",
        run: super::validate::run,
    },
    Subcommand {
        name: "audit",
        context: Context::Audit,
        about: "Judge any program's held-out predictions: y with mean and sd, or with lower and upper",
        examples: "gpscope audit predictions.csv --svg audit.svg\n  gpscope audit forecasts.csv --y sales --lower q10 --upper q90 --level 0.8",
        run: super::audit::run,
    },
    Subcommand {
        name: "sample",
        context: Context::Sample,
        about: "Write a path of known smoothness as CSV",
        examples: "gpscope sample --smoothness 1.3 -n 1000 --seed 7\n  gpscope sample --truth jump --design random --noise 0.1",
        run: |run| super::sample::run(run).map(|()| ExitCode::SUCCESS),
    },
    Subcommand {
        name: "rates",
        context: Context::Rates,
        about: "Expected σ² and calibration against N on a known truth",
        examples: "gpscope rates --smoothness 1.3\n  gpscope rates --smoothness 0.2 --sizes 64,1024 --paths 200 --json",
        run: |run| super::rates::run(run).map(|()| ExitCode::SUCCESS),
    },
    Subcommand {
        name: "map",
        context: Context::Map,
        about: "Calibration over smoothness and N",
        examples: "gpscope map --scale cv\n  gpscope map --kernel matern32 --svg map.svg",
        run: |run| super::map::run(run).map(|()| ExitCode::SUCCESS),
    },
    Subcommand {
        name: "profile",
        context: Context::Profile,
        about: "The objective and the condition number against λ",
        examples: "gpscope profile data.csv\n  gpscope profile data.csv --kernel gaussian --nugget 0 --lengthscales 1,1e4,1e8",
        run: |run| super::profile::run(run).map(|()| ExitCode::SUCCESS),
    },
    Subcommand {
        name: "stability",
        context: Context::Stability,
        about: "How far λ and a prediction move when the last y moves",
        examples: "gpscope stability data.csv --at 1.6 --perturbations 0.1,0.001",
        run: |run| super::stability::run(run).map(|()| ExitCode::SUCCESS),
    },
];
