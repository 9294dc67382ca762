//! The explorer's state, and how events change it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::buffer::Buffer;

use super::list::List;
use super::runtime::{Effect, Plan, Program};
use super::{Event, help, keys};
use crate::export::Export;
use crate::figure::cells::{self, Chrome, Pen};
use crate::figure::{Body, Look, Role, Screen, Text};
use crate::input::{self, Selection, Table};
use crate::settings::{Context, Series, Settings, VIEWS, name_of};
use crate::view::tour::{SCENES, Scene};
use crate::view::{self, Board, Cursor};

/// A key that comes again within this time is being held, and axes stay still until as long after it.
const HOLD: Duration = Duration::from_millis(250);

pub(super) enum Overlay {
    /// With the lines scrolled past.
    Help(usize),
    List(List),
    Notice(&'static str, Vec<Text>),
}

pub struct App {
    /// The current view's.
    pub settings: Settings,
    /// The other views'. The map shares those of the scale view.
    parked: Vec<Settings>,
    file: Option<Arc<Table>>,
    /// The file's columns, while a built-in series is shown.
    pub(super) file_selection: Selection,
    built_in: [Arc<Table>; 2],
    /// What the terminal can show, where the settings leave it open.
    pub(super) detected: Look,
    board: Board,
    pub(super) screen: Screen,
    pub(super) cursor: Option<Cursor>,
    pub(super) overlay: Option<Overlay>,
    pub(super) scene: Option<usize>,
    /// Set by `w` until the screen is complete and can be written.
    pub(super) wants_export: bool,
    last_key: Option<(KeyCode, Instant)>,
    held_until: Option<Instant>,
}

impl App {
    /// `others` are the settings of the views that do not come first.
    pub fn new(
        settings: Settings,
        others: Vec<Settings>,
        file: Option<Arc<Table>>,
        detected: Look,
    ) -> Result<Self, input::Error> {
        Ok(Self {
            settings,
            parked: others,
            file,
            file_selection: Selection::default(),
            built_in: [Arc::new(Series::Nile.table()?), Arc::new(Series::Co2.table()?)],
            detected,
            board: Board::default(),
            screen: Screen::default(),
            cursor: None,
            overlay: None,
            scene: None,
            wants_export: false,
            last_key: None,
            held_until: None,
        })
    }

    pub fn table(&self) -> &Arc<Table> {
        match (self.settings.series, &self.file) {
            (None, Some(file)) => file,
            (series, _) => &self.built_in[series.unwrap_or(Series::Nile) as usize],
        }
    }

    pub fn screen(&self) -> &Screen {
        &self.screen
    }

    pub fn look(&self) -> Look {
        self.settings.look.or(self.detected)
    }

    pub(super) fn has_file(&self) -> bool {
        self.file.is_some()
    }

    pub(super) fn open(&mut self, context: Context) {
        let is_shared =
            |settings: &Settings| settings.context == context || (settings.context.has_truth() && context.has_truth());
        let look = self.settings.look;
        if !is_shared(&self.settings) {
            let next = self
                .parked
                .iter()
                .position(is_shared)
                .map_or_else(|| Settings::new(context), |index| self.parked.remove(index));
            self.parked.push(std::mem::replace(&mut self.settings, next));
        }
        if self.settings.context != context {
            (self.settings.context, self.settings.page, self.settings.panel) = (context, 0, None);
        }
        (self.settings.look, self.cursor) = (look, None);
    }

    /// Past the last scene the tour ends. The user's own file keeps its settings.
    pub fn show_scene(&mut self, index: usize) {
        self.scene = Some(index).filter(|&index| index < SCENES.len());
        let Some(scene) = SCENES.get(index) else { return };
        self.open(scene.context);
        if let Some(settings) = scene.settings().ok().filter(|_| scene.context != Context::DataView) {
            self.settings = Settings { look: self.settings.look, ..settings };
        }
    }

    /// Takes new settings if they go together.
    pub(super) fn change(&mut self, edit: impl FnOnce(&mut Settings)) -> bool {
        let mut next = self.settings.clone();
        edit(&mut next);
        let is_valid = next.check().is_ok();
        if is_valid {
            self.settings = next;
        }
        is_valid
    }

    fn press(&mut self, key: KeyEvent, now: Instant) -> Option<Effect> {
        if key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT) {
            return match key.code {
                KeyCode::Char('c') => Some(Effect::Quit),
                KeyCode::Char('z') => Some(Effect::Suspend),
                KeyCode::Char('l') => Some(Effect::Redraw),
                _ => None,
            };
        }
        let is_editing = matches!(&self.overlay, Some(Overlay::List(list)) if list.is_editing());
        if key.code == KeyCode::Char('q') && !is_editing {
            return Some(Effect::Quit);
        }
        self.overlay = match (self.overlay.take(), key.code) {
            (Some(Overlay::List(list)), code) => list.press(code, &mut self.settings).map(Overlay::List),
            (Some(Overlay::Help(top)), KeyCode::Down | KeyCode::Char('j')) => {
                Some(Overlay::Help((top + 1).min(help::length(self))))
            }
            (Some(Overlay::Help(top)), KeyCode::PageDown | KeyCode::Char(' ')) => {
                Some(Overlay::Help((top + 15).min(help::length(self))))
            }
            (Some(Overlay::Help(top)), KeyCode::Up | KeyCode::Char('k')) => Some(Overlay::Help(top.saturating_sub(1))),
            (Some(Overlay::Help(top)), KeyCode::PageUp) => Some(Overlay::Help(top.saturating_sub(15))),
            (Some(_), _) => None,
            (None, code) => {
                let repeats =
                    self.last_key.replace((code, now)).is_some_and(|(last, at)| last == code && now < at + HOLD);
                self.held_until = (keys::press(self, code) && repeats).then(|| now + HOLD);
                return None;
            }
        };
        None
    }

    /// While a key is held, each y axis may grow but not shrink.
    fn steady(&self, next: &mut Screen) {
        for (old, new) in self.screen.panels.iter().zip(&mut next.panels) {
            if let (Body::Chart(old), Body::Chart(new)) = (&old.body, &mut new.body) {
                new.y.range = (old.y.range.0.min(new.y.range.0), old.y.range.1.max(new.y.range.1));
            }
        }
    }

    fn chrome(&self) -> Chrome {
        let tab = |(index, (name, context)): (usize, &(&str, Context))| {
            (format!("{} {}{}", index + 1, name[..1].to_uppercase(), &name[1..]), *context == self.settings.context)
        };
        let caption = self.scene.map(|index| {
            let scene = &SCENES[index];
            let prompt = [
                Role::Dim.span(" Try "),
                Role::Strong.span(scene.key),
                Role::Dim.span(format!(", which {}.", scene.effect)),
            ];
            vec![[&[Role::Matched.span(format!("{}. ", scene.title)), scene.text.into()], &prompt[..]].concat()]
        });
        let corner = match self.scene {
            _ if self.wants_export => vec![Role::Fault.span("writing when done…")],
            Some(index) => vec![Role::Matched.span(format!("tour {} of {}", index + 1, SCENES.len()))],
            None => vec![Role::Dim.span("new? "), Role::Strong.span("t"), Role::Dim.span(" for a tour")],
        };
        Chrome {
            tabs: VIEWS.iter().enumerate().map(tab).collect(),
            corner,
            caption: caption.unwrap_or_default(),
            hints: keys::hints(self),
        }
    }

    /// Runs every job here and now, for drawing without a terminal.
    pub fn complete(&mut self, watch: &crate::numeric::watch::Watch) {
        self.screen = view::complete(&self.settings, self.table(), watch);
    }
}

impl Program for App {
    fn update(&mut self, event: Event, now: Instant) -> color_eyre::Result<Option<Effect>> {
        match event {
            Event::Key(key) => {
                let asked_for = self.wants_export.then(|| self.settings.clone());
                let effect = self.press(key, now);
                // A write that is still waiting was for the screen that the key has just left.
                self.wants_export &= asked_for.is_none_or(|settings| settings == self.settings);
                return Ok(effect);
            }
            Event::Background(theme) => self.detected.theme = Some(theme),
            Event::Report(job, report) => self.board.receive(job, report),
            Event::Alarm => self.held_until = None,
            Event::Written(Ok(paths)) => {
                let [figure, numbers] = paths.map(|path| Role::Strong.span(path.to_string_lossy()));
                let command =
                    [Role::Dim.span("This command opens the same screen:"), self.settings.command_line().into()]
                        .map(|span| vec![span]);
                let wrote =
                    vec!["Wrote the figure to ".into(), figure, " and its numbers to ".into(), numbers, ".".into()];
                self.overlay = Some(Overlay::Notice("Written", [&[wrote, Text::new()], &command[..]].concat()));
            }
            Event::Written(Err(error)) => {
                self.overlay = Some(Overlay::Notice("Not written", vec![vec![error.to_string().into()]]))
            }
        }
        Ok(None)
    }

    fn plan(&mut self) -> Plan {
        let mut view = view::compose(&self.settings, self.table(), &self.board);
        let jobs = self.board.take_wanted();
        let export = (self.wants_export && jobs.is_empty()).then(|| {
            (
                Export::new(&view.screen, &self.settings.command_line()),
                format!("gpscope-{}", name_of(&VIEWS, &self.settings.context)),
            )
        });
        self.wants_export &= export.is_none();
        let scene = self
            .scene
            .map(|index| &SCENES[index])
            .filter(|scene| scene.context == self.settings.context && self.settings.page == 0);
        view.screen.compact = scene.and_then(Scene::compact_layout).unwrap_or(view.screen.compact);
        if self.held_until.is_some() {
            self.steady(&mut view.screen);
        }
        (self.screen, self.cursor) = (view.screen, view.cursor.or(self.cursor.take()));
        Plan { jobs, export, alarm: self.held_until }
    }

    fn draw(&self, buffer: &mut Buffer) {
        cells::draw(&self.screen, &self.chrome(), self.look(), buffer);
        let mut pen = Pen::new(buffer, self.look());
        match &self.overlay {
            Some(Overlay::Help(top)) => help::draw(&mut pen, self, *top),
            Some(Overlay::List(list)) => list.draw(&mut pen, &self.settings),
            Some(Overlay::Notice(title, paragraphs)) => help::notice(&mut pen, title, paragraphs),
            None => {}
        }
    }
}
