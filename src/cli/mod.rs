//! The commands and their reports.

mod arguments;
mod audit;
mod commands;
mod error;
mod explore;
mod fit;
mod map;
mod output;
mod predict;
mod profile;
mod rates;
mod report;
mod run;
mod sample;
mod stability;
mod typed;
mod validate;

use std::ffi::OsString;
use std::process::ExitCode;

use color_eyre::Result;

use commands::COMMANDS;
use error::{Usage, in_file};
use run::Run;

fn dispatch(arguments: Vec<OsString>) -> Result<ExitCode> {
    let Some(matches) = arguments::parse(&arguments)? else { return Ok(ExitCode::SUCCESS) };
    let Some((name, matches)) = matches.subcommand() else { return explore::run(&matches) };
    let Some(command) = COMMANDS.iter().find(|command| command.name == name) else {
        return arguments::completions(matches).map(|()| ExitCode::SUCCESS);
    };
    let run = Run::new(command.context, matches, &arguments)?;
    // A command that reads no file can only have been asked for the wrong thing.
    (command.run)(&run).map_err(|report| {
        if command.context.has_truth() && report.is::<crate::study::Error>() {
            Usage(report.to_string()).into()
        } else {
            report
        }
    })
}

/// Runs the program on its arguments, the first of which is its own name. An error is one line on stderr.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    dispatch(arguments.into_iter().collect()).unwrap_or_else(|report| {
        output::note(&report.to_string());
        if report.is::<Usage>() { 2 } else { 1 }.into()
    })
}
