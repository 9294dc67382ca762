//! What every command has: its settings, its file and its figure.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgMatches;
use color_eyre::Result;
use color_eyre::eyre::eyre;

use super::output::{self, note};
use super::{Usage, typed};
use crate::export::{self, Export, ImageFormat, Style};
use crate::figure::Screen;
use crate::gp::Model;
use crate::input::{Stored, Table};
use crate::settings::{Context, Settings};
use crate::study::Cache;
use crate::study::data::Subject;

/// The figures that were asked for.
pub struct Figures {
    files: Vec<(PathBuf, ImageFormat)>,
    pub style: Style,
}

impl Figures {
    /// Fails now if a file could not be written after the work.
    pub fn new(matches: &ArgMatches) -> Result<Self> {
        let named = |format: ImageFormat| Some((matches.get_one::<PathBuf>(format.extension())?.clone(), format));
        let files: Vec<_> = [ImageFormat::Svg, ImageFormat::Png].into_iter().filter_map(named).collect();
        for (path, format) in &files {
            if !format.suits(path) {
                let own = format.extension();
                return Err(Usage(format!(
                    "--{own} takes a name that ends in .{own}; gpscope writes figures with --svg and --png"
                ))
                .into());
            }
            export::ensure_free(path)?;
        }
        let printed = |text: &String| {
            let width = text.parse().ok().filter(|width| (50.0..=1200.0).contains(width));
            width.ok_or_else(|| Usage("--width takes millimetres, from 50 to 1200".into()))
        };
        let millimetres = matches.get_one::<String>("width").map(printed).transpose()?;
        Ok(Self { files, style: Style { is_bare: matches.get_flag("bare"), millimetres } })
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Refuses a style that no figure would get.
    pub fn ensure_used(&self) -> Result<(), Usage> {
        let is_idle = self.is_empty() && self.style != Style::default();
        if is_idle { Err(Usage("--bare and --width need --svg or --png".into())) } else { Ok(()) }
    }
}

/// A saved model brings its own settings, of which only the level may change.
pub fn take_model(settings: &mut Settings, stored: &Stored, matches: &ArgMatches) -> Result<(), Usage> {
    let usual = Settings::new(settings.context);
    if (Model { level: usual.model.level, ..settings.model.clone() }) != usual.model
        || settings.selection != usual.selection
    {
        return Err(Usage(
            "a saved model takes no flags for the model or its columns but --level; fit the data again".into(),
        ));
    }
    let level =
        if matches.try_contains_id("level").unwrap_or(false) { settings.model.level } else { stored.model().level };
    settings.model = Model { level, ..stored.model().clone() };
    Ok(())
}

/// One run of a command.
pub struct Run {
    pub settings: Settings,
    /// The file, for a command that fits one.
    pub table: Option<Arc<Table>>,
    pub figures: Figures,
    /// The command as typed, without the flags for figures.
    pub command_line: String,
    /// Shared by the command and its figure, so that nothing is fitted twice.
    pub cache: Cache,
}

impl Run {
    pub fn new(context: Context, matches: &ArgMatches, typed: &[OsString]) -> Result<Self> {
        let mut settings = Settings::new(context).with_flags(&typed::flags(matches)).map_err(Usage)?;
        let figures = Figures::new(matches)?;
        figures.ensure_used()?;
        let path = |name: &str| matches.try_get_one::<PathBuf>(name).ok().flatten().cloned();
        settings.file = path("file").or(path("model"));
        let table = match settings.file.as_deref().filter(|_| context != Context::Audit) {
            Some(file) => {
                settings.options.save.as_deref().map(export::ensure_free).transpose()?;
                Some(Arc::new(Table::open(file, &settings.format)?))
            }
            None => None,
        };
        match table.as_ref().map(|table| (table, &table.stored)) {
            Some((_, Some(stored))) => take_model(&mut settings, stored, matches)?,
            Some((table, None)) if path("model").is_some() => {
                return Err(eyre!("{}: this is no model that fit --save wrote, or its start is damaged", table.source));
            }
            _ => {}
        }
        Ok(Self { settings, table, figures, command_line: typed::as_typed(typed), cache: Cache::default() })
    }

    /// The file's data, with a note on stderr of what was left out.
    pub fn subject(&self) -> Result<(Arc<Table>, Subject)> {
        let table = self.table.clone().ok_or_else(|| Usage("this command needs a file".into()))?;
        let subject = Subject::of_file(&table, &self.settings.selection, &self.settings.model);
        subject.source.load(&self.cache.data)?.notes.iter().for_each(|text| note(text));
        Ok((table, subject))
    }

    /// Writes the figure, if one was asked for.
    pub fn figure(&self, screen: impl FnOnce() -> Result<Screen>) -> Result<()> {
        let Some((first, _)) = self.figures.files.first() else { return Ok(()) };
        let export = Export::new(&screen()?, self.figures.style, &self.command_line);
        self.figures.files.iter().try_for_each(|(path, format)| export.write_figure(path, *format))?;
        let names: Vec<String> = self.figures.files.iter().map(|file| file.0.display().to_string()).collect();
        let numbers = export.write_numbers(first)?;
        note(&format!("wrote {} and {} from: {}", names.join(", "), numbers.display(), self.command_line));
        Ok(())
    }

    /// The explorer's view of the same settings.
    pub fn view(&self, context: Context, table: &Arc<Table>) -> Screen {
        output::watching("drawing", |watch| {
            crate::view::complete(&Settings { context, ..self.settings.clone() }, table, &self.cache, watch)
        })
    }
}
