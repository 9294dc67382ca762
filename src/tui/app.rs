//! The explorer as a program: it passes each event to the part that takes it, and draws the result.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::keys::{self, Request};
use super::overlay::{Help, List, Overlay};
use super::play::Play;
use super::pointer::Pointer;
use super::runtime::{Effect, Plan, Program};
use super::state::State;
use super::{Event, Extras};
use crate::export::{self, Export, ImageFormat, Style};
use crate::figure::cells::{self, Chrome, Pen, Placement};
use crate::figure::vector::Drawing;
use crate::figure::{Panel, Role, Screen, Text, pixels};
use crate::jobs::Board;
use crate::numeric::watch::Watch;
use crate::settings::{VIEWS, name_of};
use crate::study::Cache;
use crate::view;
use crate::view::tour::SCENES;

/// A key that comes again within this time is being held, and axes stay still until as long after it.
const HOLD: Duration = Duration::from_millis(250);

pub struct App {
    pub state: State,
    board: Board,
    screen: Screen,
    /// The size last drawn, to which the pointer's place refers.
    area: Cell<Rect>,
    overlay: Option<Overlay>,
    pointer: Pointer,
    play: Option<Play>,
    style: Style,
    /// Set by `w` until the screen is complete and can be written.
    wanted_export: Option<ImageFormat>,
    last_key: Option<(KeyCode, Instant)>,
    held_until: Option<Instant>,
}

impl App {
    /// `style` is that of the figures that keys write.
    pub fn new(state: State, style: Style) -> Self {
        Self {
            state,
            board: Board::default(),
            screen: Screen::default(),
            area: Cell::default(),
            overlay: None,
            pointer: Pointer::default(),
            play: None,
            style,
            wanted_export: None,
            last_key: None,
            held_until: None,
        }
    }

    pub fn screen(&self) -> &Screen {
        &self.screen
    }

    /// Where everything is on a terminal of this size.
    pub fn placement(&self, area: Rect) -> Placement {
        Placement::new(&self.screen, &self.chrome(), Pen(self.state.look()), area)
    }

    fn obey(&mut self, code: KeyCode, now: Instant) -> Option<Effect> {
        let view = self.state.settings.context;
        let repeats = self.last_key.replace((code, now)).is_some_and(|(last, at)| last == code && now < at + HOLD);
        self.held_until = None;
        if let KeyCode::Char(digit @ '1'..='4') = code {
            self.state.open(VIEWS[digit as usize - '1' as usize].1);
        }
        match keys::request(view, code)? {
            (Request::Change(action), forwards) => action(&mut self.state, forwards),
            (Request::Move(action), forwards) => {
                action(&mut self.state, forwards);
                self.held_until = repeats.then(|| now + HOLD);
            }
            (Request::Play, is_across) => self.play = Play::start(view, is_across, now),
            (Request::Crosshair, _) => self.pointer.enter_next_plot(&self.placement(self.area.get())),
            (Request::Write, is_svg) => {
                self.wanted_export = Some(if is_svg { ImageFormat::Svg } else { ImageFormat::Png })
            }
            (Request::Help, _) => self.overlay = Some(Overlay::Help(Help::default())),
            (Request::Settings, _) => self.overlay = Some(Overlay::Settings(List::default())),
            (Request::Figures, _) => self.overlay = Some(Overlay::Figures(0)),
            (Request::Quit, _) => return Some(Effect::Quit),
        }
        None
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
        if key.code == KeyCode::Char('q') && !self.overlay.as_ref().is_some_and(Overlay::is_editing) {
            return Some(Effect::Quit);
        }
        if let Some(overlay) = self.overlay.take() {
            self.overlay = overlay.press(key.code, &mut self.state);
            return None;
        }
        if self.play.take().is_some() {
            return None;
        }
        if self.pointer.is_steered {
            let placement = self.placement(self.area.get());
            if self.pointer.steer(key.code, &mut self.state, &self.screen, &placement) {
                return None;
            }
        }
        self.pointer = Pointer::default();
        self.obey(key.code, now)
    }

    fn point(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) {
        let is_click = matches!(kind, MouseEventKind::Down(_));
        if let Some(overlay) = self.overlay.take() {
            self.overlay = match kind {
                MouseEventKind::ScrollUp => overlay.press(KeyCode::Up, &mut self.state),
                MouseEventKind::ScrollDown => overlay.press(KeyCode::Down, &mut self.state),
                _ => Some(overlay).filter(|overlay| !is_click || overlay.is_editing()),
            };
        } else if self.play.take_if(|_| is_click).is_none() {
            let placement = self.placement(self.area.get());
            self.pointer.is_steered = false;
            self.pointer.handle(kind, Position::new(column, row), &mut self.state, &self.screen, &placement);
        }
    }

    fn wake(&mut self, now: Instant) {
        self.held_until.take_if(|until| *until <= now);
        if self.play.as_mut().filter(|play| play.due <= now).is_some_and(|play| !play.step(&mut self.state, now)) {
            self.play = None;
        }
    }

    fn report_written(&mut self, written: Result<[PathBuf; 2], export::Error>) {
        self.overlay = Some(match written {
            Ok(paths) => {
                let [figure, numbers] = paths.map(|path| Role::Strong.span(path.to_string_lossy()));
                let wrote =
                    vec!["Wrote the figure to ".into(), figure, " and its numbers to ".into(), numbers, ".".into()];
                let paragraphs = vec![wrote, Text::new(), vec![Role::Dim.span("This command opens the same screen:")]];
                Overlay::Notice { title: "Written", paragraphs, command: Some(self.state.settings.command_line()) }
            }
            Err(error) => Overlay::Notice {
                title: "Not written",
                paragraphs: vec![vec![error.to_string().into()]],
                command: None,
            },
        });
    }

    /// Takes a new screen. While something moves by degrees, each y axis may grow but not shrink.
    fn show(&mut self, mut next: Screen) {
        self.state.scene.into_iter().for_each(|index| SCENES[index].dress(&mut next, &self.state.settings));
        if self.held_until.is_some() || self.play.is_some() || self.pointer.is_dragging() {
            for (old, new) in
                self.screen.panels.iter().map(Panel::as_chart).zip(next.panels.iter_mut().map(Panel::as_chart_mut))
            {
                if let Some((old, new)) =
                    old.zip(new).filter(|(old, new)| old.y.label == new.y.label && new.heat().is_none())
                {
                    new.y.include(old.y.range);
                }
            }
        }
        self.pointer.hold_axis(&mut next);
        self.screen = next;
    }

    fn chrome(&self) -> Chrome {
        let view = self.state.settings.context;
        let invite = |key: &str, what: &str| vec![Role::Strong.span(key), Role::Dim.span(what)];
        let corner = match (self.wanted_export, &self.play) {
            (Some(_), _) => vec![Role::Fault.span("writing when done…")],
            (_, Some(_)) => vec![Role::Matched.span("playing; any key stops")],
            _ if self.pointer.is_steered => invite("←→↑↓ Tab Enter Esc", ""),
            _ if self.state.scene.is_some() => Text::new(),
            _ => [vec![Role::Dim.span("new? ")], invite("t", " for a tour")].concat(),
        };
        let owned = |hints: Vec<(&str, &str)>| hints.into_iter().map(|(key, hint)| (key.into(), hint.into())).collect();
        let chrome =
            Chrome { corner, pointer: self.pointer.at.filter(|_| self.overlay.is_none()), ..Chrome::default() };
        let Some(index) = self.state.scene else {
            let tab = |(index, (name, _)): (usize, &(&str, _))| {
                format!("{} {}{}", index + 1, name[..1].to_uppercase(), &name[1..])
            };
            let current_tab = VIEWS.iter().position(|entry| entry.1 == view).unwrap_or(0);
            return Chrome {
                tabs: VIEWS.iter().enumerate().map(tab).collect(),
                current_tab,
                hints: owned(keys::hints(view)),
                ..chrome
            };
        };
        let scene = &SCENES[index];
        let prompt = [
            Role::Matched.span(" Try "),
            Role::Strong.span(scene.key),
            Role::Matched.span(format!(", which {}.", scene.effect)),
        ];
        Chrome {
            tabs: vec![format!("{} of {}: {}", index + 1, SCENES.len(), scene.title)],
            caption: [&[scene.text.into()], &prompt[..]].concat(),
            hints: owned(vec![
                ("Space", "next"),
                ("Backspace", "back"),
                ("t", "leave the tour"),
                ("?", "help"),
                ("q", "quit"),
            ]),
            ..chrome
        }
    }

    /// Runs every job here and now, for drawing without a terminal.
    pub fn complete(&mut self, cache: &Cache, watch: &Watch) {
        self.show(view::complete(&self.state.settings, self.state.table(), cache, watch));
    }

    /// The screen as a terminal of this size shows it.
    pub fn screenshot(&self, area: Rect) -> Drawing {
        let mut buffer = Buffer::empty(area);
        self.draw(&mut buffer);
        pixels::screenshot(&self.screen, &self.placement(area), buffer, self.state.look())
    }
}

impl Program for App {
    fn update(&mut self, event: Event, now: Instant) -> color_eyre::Result<Option<Effect>> {
        let (before, was_wanted, mut effect) = (self.state.settings.clone(), self.wanted_export.is_some(), None);
        let (scene, was_covered) = (self.state.scene, matches!(self.overlay, Some(Overlay::Figures(_))));
        match event {
            Event::Key(key) => effect = self.press(key, now),
            Event::Mouse(mouse) => self.point(mouse),
            Event::Found(look) => self.state.learn(look),
            Event::Report(job, report) => self.board.receive(job, report),
            Event::Alarm => self.wake(now),
            Event::Written(written) => self.report_written(written),
        }
        if self.state.settings != before {
            // A scene or a figure brings its own comparison.
            if self.state.scene == scene && !was_covered {
                self.state.release_compared(&before);
            }
            // A write that is still waiting was for the screen that has just been left.
            self.wanted_export.take_if(|_| was_wanted);
        }
        Ok(effect)
    }

    fn plan(&mut self) -> Plan {
        let settings = &self.state.settings;
        let (view, jobs) = (view::compose(settings, self.state.table(), &self.board), self.board.take_wanted());
        let export = self.wanted_export.take_if(|_| jobs.is_empty()).map(|format| {
            let stem = format!("gpscope-{}", name_of(&VIEWS, &settings.context));
            (Export::new(&view.screen, self.style, &settings.command_line()), stem, format)
        });
        (self.state.cursor, self.state.choices) = (view.cursor.or(self.state.cursor.take()), view.choices);
        self.state.taken = view.taken.or(self.state.taken.take());
        self.show(view.screen);
        // A sweep waits for its first panel, so that no step is skipped.
        let is_shown = self.screen.panels.first().is_none_or(|first| first.updating.is_none()) || jobs.is_empty();
        let next_step = self.play.as_ref().filter(|_| is_shown).map(|play| play.due);
        Plan { jobs, export, alarm: self.held_until.into_iter().chain(next_step).min() }
    }

    fn draw(&self, buffer: &mut Buffer) -> Extras {
        self.area.set(buffer.area);
        let (look, chrome) = (self.state.look(), self.chrome());
        let placement = Placement::new(&self.screen, &chrome, Pen(look), buffer.area);
        cells::draw(&self.screen, &chrome, &placement, Pen(look), buffer);
        let mut pictures = pixels::pictures(&self.screen, &placement, chrome.pointer, look);
        if let Some(overlay) = &self.overlay {
            let covered = overlay.draw(&self.state, Pen(look), buffer);
            pictures.iter_mut().for_each(|picture| picture.hide(covered));
        }
        // A notice has a command to select, which takes the terminal's own use of the mouse.
        let wants_mouse = self.state.settings.mouse && !matches!(self.overlay, Some(Overlay::Notice { .. }));
        Extras { pictures, graphics: look.graphics, wants_mouse }
    }
}
