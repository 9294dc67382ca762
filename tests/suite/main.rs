//! The tests of whole behaviours, in one binary so that it links once.

#[path = "../support/mod.rs"]
mod support;

mod ahead;
mod averaging;
mod commands;
mod conformance;
mod estimation;
mod explorer;
mod export;
mod forecasts;
mod held_out;
mod mends;
mod paths;
mod rates;
mod reach;
mod reading;
mod reference;
mod saved;
mod screens;
mod settings;
mod solvers;
mod space;
#[cfg(unix)]
mod terminal;
mod tour;
mod verdicts;
