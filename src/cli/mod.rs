//! The commands and their reports.

mod arguments;
mod audit;
mod commands;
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
mod validate;

use std::ffi::OsString;
use std::process::ExitCode;

use color_eyre::Result;

use crate::input::Table;
use commands::COMMANDS;
use run::Run;

/// Wrong usage, as opposed to input that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// Puts the file's name before an error in its data, which the mathematics reports without one.
fn in_file(table: &Table) -> impl Fn(crate::study::Error) -> color_eyre::Report {
    move |error| match error {
        crate::study::Error::Model(error) => {
            crate::input::Error { source_name: table.source.clone(), problem: error.into() }.into()
        }
        other => other.into(),
    }
}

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
