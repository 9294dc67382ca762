//! The commands and their reports.

mod arguments;
mod explore;
mod fit;
mod map;
mod output;
mod predict;
mod profile;
mod rates;
mod sample;
mod stability;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use color_eyre::Result;

use crate::export::{self, Export};
use crate::figure::Screen;
use crate::input::{Table, printable};
use crate::settings::{Context, Settings};
use crate::study::data::{Source, Subject};
use output::note;

/// Wrong usage, as opposed to input that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// One run of a command.
struct Run {
    settings: Settings,
    svg: Option<PathBuf>,
    /// The command as typed, without `--svg`.
    command_line: String,
}

impl Run {
    /// Reads the file, and says on stderr what was left out of it.
    fn subject(&self) -> Result<(Arc<Table>, Subject)> {
        let table =
            Arc::new(Table::open(self.settings.file.as_deref().unwrap_or("-".as_ref()), &self.settings.format)?);
        let source = Source::File(table.clone(), self.settings.selection.clone());
        source.load()?.notes.iter().for_each(|text| note(text));
        Ok((table, Subject { source, model: self.settings.model.clone() }))
    }

    /// Writes the figure, if one was asked for.
    fn figure(&self, screen: impl FnOnce() -> Result<Screen>) -> Result<()> {
        if let Some(path) = &self.svg {
            let [figure, numbers] = Export::new(&screen()?, &self.command_line).write_to(path)?;
            note(&format!("wrote {} and {} from: {}", figure.display(), numbers.display(), self.command_line));
        }
        Ok(())
    }

    /// The explorer's view of the same settings.
    fn view(&self, context: Context, table: &Arc<Table>) -> Screen {
        output::watching("drawing", |watch| {
            crate::view::complete(&Settings { context, ..self.settings.clone() }, table, watch)
        })
    }
}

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
    let Some(context) = arguments::context(name) else {
        return arguments::completions(matches).map(|()| ExitCode::SUCCESS);
    };
    let mut settings = Settings::new(context).with_flags(&arguments::flags(matches)).map_err(Usage)?;
    settings.file = matches.try_get_one::<PathBuf>("file").ok().flatten().cloned();
    let run = Run {
        svg: matches.get_one::<PathBuf>("svg").cloned(),
        command_line: arguments::as_typed(&arguments),
        settings,
    };
    run.svg.as_deref().map(export::ensure_free).transpose()?;
    match context {
        Context::Fit => return fit::run(&run),
        Context::Sample => sample::run(&run),
        Context::Rates => rates::run(&run),
        Context::Map => map::run(&run),
        Context::Profile => profile::run(&run),
        Context::Stability => stability::run(&run),
        _ => predict::run(&run),
    }
    .map(|()| ExitCode::SUCCESS)
    // A command that reads no file can only have been asked for the wrong thing.
    .map_err(|report| {
        if context.has_truth() && report.is::<crate::study::Error>() {
            Usage(report.to_string()).into()
        } else {
            report
        }
    })
}

/// Runs the program on its arguments, the first of which is its own name. An error is one line on stderr.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    dispatch(arguments.into_iter().collect()).unwrap_or_else(|report| {
        drop(writeln!(io::stderr(), "gpscope: {}", printable(&report.to_string())));
        if report.is::<Usage>() { 2 } else { 1 }.into()
    })
}
