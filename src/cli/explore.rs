//! `gpscope [FILE]`: the explorer, or one picture of it.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::ArgMatches;
use color_eyre::Result;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::run::{Figures, take_model};
use super::{Run, Usage, output, typed};
use crate::export::{self, ImageFormat};
use crate::figure::cells::ansi;
use crate::figure::{Colours, Look};
use crate::input::Table;
use crate::settings::{self, Context, Flags, Settings, VIEWS, name_of};
use crate::study::Cache;
use crate::study::data::Source;
use crate::tui::{self, App, Link, Program, State};
use crate::view::figures::{FIGURES, Preset};
use crate::view::tour::SCENES;

/// In kB/s: slow enough for a poor link, and still several frames a second.
const OVER_SSH: f64 = 30.0;

/// View 2 has the flags for files too, but only when it is given one.
fn takes(context: Context, name: &str, has_file: bool) -> bool {
    let is_idle = |setting: &settings::Setting| context != Context::DataView && setting.is_for_files() && !has_file;
    settings::of(context).any(|setting| setting.name == name && !is_idle(setting))
}

fn figure(matches: &ArgMatches) -> Result<Option<Preset>, Usage> {
    let find = |name: &String| {
        let figure = FIGURES.iter().find(|figure| figure.name == name);
        figure.map(|figure| figure.preset).ok_or_else(|| Usage("no such figure; --figure list names them".into()))
    };
    matches.get_one::<String>("figure").map(find).transpose()
}

/// From 0.
fn scene(matches: &ArgMatches) -> Result<Option<usize>, Usage> {
    let Some(text) = matches.get_one::<String>("scene") else { return Ok(matches.get_flag("tour").then_some(0)) };
    let number = text.parse::<usize>().ok().filter(|number| (1..=SCENES.len()).contains(number));
    number
        .map(|number| Some(number - 1))
        .ok_or_else(|| Usage(format!("--scene takes a number from 1 to {}", SCENES.len())))
}

/// A view's settings from the flags. View 2 shows a file that it is given, unless they name other data.
fn settings_for(context: Context, flags: &Flags, file: Option<&PathBuf>) -> Result<Settings, String> {
    let mut settings = Settings { file: file.cloned(), ..Settings::new(context) };
    if context == Context::LengthscaleView
        && file.is_some()
        && flags.iter().all(|flag| !["data", "points"].contains(&flag.0))
    {
        settings.choose_file();
    }
    let settings = settings.with_flags(flags)?;
    if settings.uses_file && file.is_none() { Err("--data file needs a file".into()) } else { Ok(settings) }
}

/// The first view's settings, and those of the others that have a file to come back to.
fn settings(matches: &ArgMatches) -> Result<(Settings, Vec<Settings>), Usage> {
    let (mut flags, file, figure) = (typed::flags(matches), matches.get_one::<PathBuf>("file"), figure(matches)?);
    let from_figure: Flags = figure
        .iter()
        .flat_map(|preset| preset.flags())
        .filter(|own| flags.iter().all(|flag| flag.0 != own.0))
        .collect();
    flags.extend(from_figure);
    let named = matches.get_one::<String>("view").and_then(|name| VIEWS.iter().find(|view| view.0 == name));
    let chosen = named.map(|view| view.1).or(figure.map(|preset| preset.context)).or(file.map(|_| Context::DataView));
    let candidates = chosen.map_or(VIEWS.map(|view| view.1).to_vec(), |view| vec![view]);
    // With a file, flags that the first view has no use for may wait for view 4.
    let can_wait = |name: &str| file.is_some() && takes(Context::DataView, name, true);
    let stray =
        |context: Context| flags.iter().find(|flag| !takes(context, flag.0, file.is_some()) && !can_wait(flag.0));
    let attempt = |&context: &Context| match stray(context) {
        Some((name, _)) => {
            Err(format!("{} does not apply to the {} view", settings::flag(name), name_of(&VIEWS, &context)))
        }
        None => settings_for(context, &flags, file.filter(|_| figure.is_none())),
    };
    let likeliest = candidates.iter().find(|&&context| stray(context).is_none()).unwrap_or(&candidates[0]);
    let first =
        candidates.iter().map(attempt).find(Result::is_ok).unwrap_or_else(|| attempt(likeliest)).map_err(Usage)?;
    let is_for_files =
        |name: &str| settings::of(Context::DataView).any(|setting| setting.name == name && setting.is_for_files());
    let other = |context: Context| {
        let is_left = |name: &str| context == Context::DataView && !takes(first.context, name, true);
        let waiting: Flags = flags.iter().filter(|flag| is_for_files(flag.0) || is_left(flag.0)).cloned().collect();
        settings_for(context, &waiting, file).map_err(Usage)
    };
    let others = [Context::LengthscaleView, Context::DataView].into_iter().filter(|&context| context != first.context);
    let others = others.map(other).collect::<Result<_, _>>()?;
    Ok((Settings { file: file.cloned(), ..first }, others))
}

fn size(matches: &ArgMatches) -> Result<Rect, Usage> {
    let Some(text) = matches.get_one::<String>("size") else { return Ok(Rect::new(0, 0, 120, 36)) };
    let side = |text: &str| text.parse().ok().filter(|&side: &u16| side <= 1000);
    let size = text.split_once('x').and_then(|(columns, rows)| Some(Rect::new(0, 0, side(columns)?, side(rows)?)));
    size.ok_or_else(|| Usage("--size takes COLSxROWS, each at most 1000, as in 120x36".into()))
}

fn link(matches: &ArgMatches) -> Result<Link, Usage> {
    let rate = match matches.get_one::<String>("link") {
        Some(text) => text
            .parse()
            .ok()
            .filter(|&rate| rate == 0.0 || (1.0..=1e9).contains(&rate))
            .ok_or_else(|| Usage("--link takes kB/s, from 1 up, or 0".into()))?,
        None if std::env::var_os("SSH_CONNECTION").is_some() => OVER_SSH,
        None => 0.0,
    };
    Ok(Link { rate: (rate > 0.0).then_some(1000.0 * rate) })
}

/// Reads the file, if there is one, and checks that it has the columns that view 4 is to show.
/// Where y is in doubt and someone `can_choose`, that view asks.
fn open_file<'a>(
    mut all: impl Iterator<Item = &'a Settings>,
    can_choose: bool,
    cache: &Cache,
) -> Result<Option<Arc<Table>>> {
    let Some(settings) = all.find(|settings| settings.context == Context::DataView) else { return Ok(None) };
    let Some(path) = &settings.file else { return Ok(None) };
    let table = Arc::new(Table::open(path, &settings.format)?);
    match settings.series.is_none().then(|| Source::File(table.clone(), settings.selection.clone()).load(&cache.data)) {
        Some(Err(error)) if !(can_choose && error.is_doubt_about_y()) => Err(error.into()),
        _ => Ok(Some(table)),
    }
}

fn screenshot_file(matches: &ArgMatches, area: Rect) -> Result<Option<(&PathBuf, ImageFormat)>> {
    let Some(path) = matches.get_one::<PathBuf>("screenshot") else { return Ok(None) };
    let format = [ImageFormat::Svg, ImageFormat::Png].into_iter().find(|format| format.suits(path));
    let format = format.ok_or_else(|| Usage("--screenshot takes a name that ends in .svg or .png".into()))?;
    if format == ImageFormat::Png && area.is_empty() {
        return Err(Usage("a PNG needs a --size of at least 1x1".into()).into());
    }
    export::ensure_free(path)?;
    Ok(Some((path, format)))
}

pub fn run(matches: &ArgMatches) -> Result<ExitCode> {
    if matches.get_one::<String>("figure").is_some_and(|name| name == "list") {
        let lines: String = FIGURES.iter().map(|figure| format!("{:<13}{}\n", figure.name, figure.about)).collect();
        return output::text(&lines).map(|()| ExitCode::SUCCESS);
    }
    let ((mut first, mut others), area, scene) = (settings(matches)?, size(matches)?, scene(matches)?);
    let (prints, picture, figures) =
        (matches.get_flag("print"), screenshot_file(matches, area)?, Figures::new(matches)?);
    let is_live = !prints && picture.is_none() && figures.is_empty();
    let takes_escapes = io::stdout().is_terminal() && !std::env::var("TERM").is_ok_and(|term| term == "dumb");
    if is_live && !takes_escapes {
        let instead =
            "gpscope --print, or the commands fit, predict, validate, audit, sample, rates, map, profile and stability";
        return Err(Usage(format!("the explorer needs a terminal; without one use {instead}")).into());
    }
    let cache = Cache::default();
    let file = open_file(others.iter().chain([&first]), is_live, &cache)?;
    if let Some(stored) = file.as_ref().and_then(|table| table.stored.as_ref()) {
        let mut all = others.iter_mut().chain([&mut first]).filter(|own| own.context == Context::DataView);
        all.try_for_each(|own| take_model(own, stored, matches))?;
    }
    let mut detected = if picture.is_some() && !prints { Look::default() } else { output::detected_look() };
    if prints && !takes_escapes {
        detected.colours = Some(Colours::None);
    }
    let mut state = State::new(first, others, file, detected)?;
    scene.into_iter().for_each(|index| state.show_scene(index));
    let mut app = App::new(state, figures.style);
    if is_live {
        return tui::run(app, cache, link(matches)?);
    }
    figures.ensure_used()?;
    output::watching("computing", |watch| app.complete(&cache, watch));
    let (settings, command_line) = (app.state.settings.clone(), app.state.settings.command_line());
    picture
        .map(|(path, format)| export::write_new(path, &format.encode(&app.screenshot(area), None, &command_line)))
        .transpose()?;
    Run { settings, table: None, figures, command_line, cache }.figure(|| Ok(app.screen().clone()))?;
    if prints {
        let mut buffer = Buffer::empty(area);
        app.state.settings.look.graphics = None;
        app.draw(&mut buffer);
        let is_styled = takes_escapes || app.state.look().colours() != Colours::None;
        output::stream(|out| out.write_all(ansi::lines(&buffer, is_styled).as_bytes()))?;
    }
    Ok(ExitCode::SUCCESS)
}
