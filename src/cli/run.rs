//! What every command has: its settings, its file and its figure.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgMatches;
use color_eyre::Result;

use super::output::{self, note};
use super::{Usage, arguments};
use crate::export::{self, Export};
use crate::figure::Screen;
use crate::input::Table;
use crate::settings::{Context, Settings};
use crate::study::data::{Source, Subject};

/// One run of a command.
pub struct Run {
    pub settings: Settings,
    pub svg: Option<PathBuf>,
    /// The command as typed, without `--svg`.
    pub command_line: String,
}

impl Run {
    pub fn new(context: Context, matches: &ArgMatches, typed: &[OsString]) -> Result<Self> {
        let mut settings = Settings::new(context).with_flags(&arguments::flags(matches)).map_err(Usage)?;
        settings.file = matches.try_get_one::<PathBuf>("file").ok().flatten().cloned();
        let svg = matches.get_one::<PathBuf>("svg").cloned();
        svg.as_deref().map(export::ensure_free).transpose()?;
        Ok(Self { settings, svg, command_line: arguments::as_typed(typed) })
    }

    /// Reads the file, and says on stderr what was left out of it.
    pub fn subject(&self) -> Result<(Arc<Table>, Subject)> {
        let table =
            Arc::new(Table::open(self.settings.file.as_deref().unwrap_or("-".as_ref()), &self.settings.format)?);
        let source = Source::File(table.clone(), self.settings.selection.clone());
        source.load()?.notes.iter().for_each(|text| note(text));
        Ok((table, Subject { source, model: self.settings.model.clone() }))
    }

    /// Writes the figure, if one was asked for.
    pub fn figure(&self, screen: impl FnOnce() -> Result<Screen>) -> Result<()> {
        if let Some(path) = &self.svg {
            let [figure, numbers] = Export::new(&screen()?, &self.command_line).write_to(path)?;
            note(&format!("wrote {} and {} from: {}", figure.display(), numbers.display(), self.command_line));
        }
        Ok(())
    }

    /// The explorer's view of the same settings.
    pub fn view(&self, context: Context, table: &Arc<Table>) -> Screen {
        output::watching("drawing", |watch| {
            crate::view::complete(&Settings { context, ..self.settings.clone() }, table, watch)
        })
    }
}
