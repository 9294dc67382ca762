//! `gpscope [FILE]`: the explorer, or one picture of it.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::ArgMatches;
use color_eyre::Result;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Run, Usage, arguments, output};
use crate::export;
use crate::figure::cells::ansi;
use crate::figure::svg::screenshot::screenshot;
use crate::figure::{Colours, Look};
use crate::input::Table;
use crate::settings::{self, Context, Flags, Settings, VIEWS, name_of};
use crate::study::data::Source;
use crate::tui::{self, App, Link, Program};

/// In kB/s: slow enough for a poor link, and still several frames a second.
const OVER_SSH: f64 = 30.0;

fn takes(context: Context, name: &str) -> bool {
    settings::of(context).any(|setting| setting.name == name)
}

/// The first view's settings, and those of the data view if that has a file to come back to.
fn settings(matches: &ArgMatches) -> Result<(Settings, Vec<Settings>), Usage> {
    let (flags, file) = (arguments::flags(matches), matches.get_one::<PathBuf>("file"));
    let named =
        matches.get_one::<String>("view").and_then(|name| VIEWS.iter().find(|view| view.0 == name)).map(|view| view.1);
    let candidates =
        named.or(file.map(|_| Context::DataView)).map_or(VIEWS.map(|view| view.1).to_vec(), |view| vec![view]);
    let is_for_file =
        |context: Context, name: &str| file.is_some() && !takes(context, name) && takes(Context::DataView, name);
    let stray = |context: Context| flags.iter().find(|flag| !takes(context, flag.0) && !is_for_file(context, flag.0));
    let attempt = |&context: &Context| match stray(context) {
        Some((name, _)) => {
            Err(format!("{} does not apply to the {} view", settings::flag(name), name_of(&VIEWS, &context)))
        }
        None => Settings::new(context).with_flags(&flags),
    };
    let likeliest = candidates.iter().find(|&&context| stray(context).is_none()).unwrap_or(&candidates[0]);
    let mut first =
        candidates.iter().map(attempt).find(Result::is_ok).unwrap_or_else(|| attempt(likeliest)).map_err(Usage)?;
    if first.context == Context::DataView {
        first.file = file.cloned();
        return Ok((first, Vec::new()));
    }
    let for_file: Flags = flags.iter().filter(|flag| is_for_file(first.context, flag.0)).cloned().collect();
    Ok((
        first,
        vec![Settings {
            file: file.cloned(),
            ..Settings::new(Context::DataView).with_flags(&for_file).map_err(Usage)?
        }],
    ))
}

fn size(matches: &ArgMatches) -> Result<Rect, Usage> {
    let Some(text) = matches.get_one::<String>("size") else { return Ok(Rect::new(0, 0, 120, 36)) };
    let side = |text: &str| text.parse().ok().filter(|&side: &u16| side <= 1000);
    let size = text.split_once('x').and_then(|(columns, rows)| Some(Rect::new(0, 0, side(columns)?, side(rows)?)));
    size.ok_or_else(|| Usage("--size takes COLSxROWS, each at most 1000, as in 120x36".into()))
}

fn link(matches: &ArgMatches, look: Look) -> Result<Link, Usage> {
    let rate = match matches.get_one::<String>("link") {
        Some(text) => text
            .parse()
            .ok()
            .filter(|&rate| rate == 0.0 || (1.0..=1e9).contains(&rate))
            .ok_or_else(|| Usage("--link takes kB/s, from 1 up, or 0".into()))?,
        None if std::env::var_os("SSH_CONNECTION").is_some() => OVER_SSH,
        None => 0.0,
    };
    Ok(Link {
        ask_background: cfg!(unix) && look.theme.is_none() && look.colours() != Colours::None,
        rate: (rate > 0.0).then_some(1000.0 * rate),
    })
}

pub fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let ((first, others), area) = (settings(matches)?, size(matches)?);
    let (prints, picture, svg) =
        (matches.get_flag("print"), matches.get_one::<PathBuf>("screenshot"), matches.get_one::<PathBuf>("svg"));
    let (is_live, is_terminal) = (!prints && picture.is_none() && svg.is_none(), io::stdout().is_terminal());
    if is_live && (!is_terminal || std::env::var("TERM").is_ok_and(|term| term == "dumb")) {
        let instead = "gpscope --print, or the commands fit, predict, sample, rates, map, profile and stability";
        return Err(Usage(format!("the explorer needs a terminal; without one use {instead}")).into());
    }
    picture.into_iter().chain(svg).try_for_each(|path| export::ensure_free(path))?;
    let mut file = None;
    for (settings, path) in
        others.iter().chain([&first]).filter_map(|settings| Some((settings, settings.file.as_ref()?)))
    {
        let table = file.insert(Arc::new(Table::open(path, &settings.format)?));
        Source::File(table.clone(), settings.selection.clone())
            .load()
            .map(drop)
            .or_else(|error| if settings.series.is_some() { Ok(()) } else { Err(error) })?;
    }
    let mut detected = if picture.is_some() && !prints { Look::default() } else { output::detected_look() };
    if prints && !is_terminal {
        detected.colours = Some(Colours::None);
    }
    let mut app = App::new(first, others, file, detected)?;
    if matches.get_flag("tour") {
        app.show_scene(0);
    }
    if is_live {
        let link = link(matches, app.look())?;
        return tui::run(app, link);
    }
    output::watching("computing", |watch| app.complete(watch));
    let (mut buffer, command_line) = (Buffer::empty(area), app.settings.command_line());
    app.draw(&mut buffer);
    picture
        .map(|path| export::write_new(path, screenshot(&buffer, app.look().theme(), &command_line).as_bytes()))
        .transpose()?;
    Run { settings: app.settings.clone(), svg: svg.cloned(), command_line }.figure(|| Ok(app.screen().clone()))?;
    if prints {
        output::stream(|out| {
            out.write_all(ansi::lines(&buffer, is_terminal || app.look().colours() != Colours::None).as_bytes())
        })?;
    }
    Ok(ExitCode::SUCCESS)
}
