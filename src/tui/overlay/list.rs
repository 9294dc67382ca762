//! The list of settings, which takes typed values.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::window::{Window, draw_choices, step};
use crate::figure::Role;
use crate::figure::cells::Pen;
use crate::input::printable;
use crate::settings::{self, Setting, Settings, Takes};

const MOST_TYPED: usize = 200;

#[derive(Default)]
pub struct List {
    selected: usize,
    /// What has been typed, while a value is being edited.
    typed: Option<String>,
    error: Option<String>,
}

fn rows(settings: &Settings) -> Vec<&'static Setting> {
    settings::of(settings.context)
        .filter(|setting| setting.live && (settings.shows_table() || !setting.is_for_files()))
        .collect()
}

/// The settings with one changed, by the same parser as its flag.
fn with_typed(settings: &Settings, setting: &Setting, text: &str) -> Result<Settings, String> {
    let mut next = settings.clone();
    if let Takes::Many(_) = setting.takes {
        next.selection.x.clear();
    }
    (setting.parse)(&mut next, text.trim())?;
    next.check().map(|()| next)
}

impl List {
    pub fn is_editing(&self) -> bool {
        self.typed.is_some()
    }

    /// Returns the list unless the key closes it.
    pub fn press(mut self, code: KeyCode, settings: &mut Settings) -> Option<Self> {
        let rows = rows(settings);
        (self.error, self.selected) = (None, self.selected.min(rows.len() - 1));
        match (&mut self.typed, code) {
            (Some(typed), KeyCode::Char(c)) if typed.len() < MOST_TYPED => typed.push(c),
            (Some(typed), KeyCode::Backspace) => drop(typed.pop()),
            (Some(typed), KeyCode::Enter) => match with_typed(settings, rows[self.selected], typed) {
                Ok(next) => (*settings, self.typed) = (next, None),
                Err(_) if typed.is_empty() => self.typed = None,
                Err(why) => self.error = Some(why),
            },
            (Some(_), KeyCode::Esc) => self.typed = None,
            (None, KeyCode::Enter) => self.typed = Some(String::new()),
            (None, KeyCode::Char(c @ ('0'..='9' | '.' | '-'))) => self.typed = Some(c.into()),
            (None, KeyCode::Esc | KeyCode::Char('s')) => return None,
            (None, code) => self.selected = step(self.selected, rows.len(), code),
            _ => {}
        }
        Some(self)
    }

    pub fn draw(&self, settings: &Settings, pen: Pen, buffer: &mut Buffer) -> Rect {
        const NOTE_ROWS: u16 = 3;
        let rows = rows(settings);
        let selected = self.selected.min(rows.len() - 1);
        let hint =
            if self.is_editing() { "Enter applies, Esc cancels" } else { "↑↓ choose, Enter to type, Esc closes" };
        let window = Window::open("Settings", hint, (66, rows.len() as u16 + NOTE_ROWS + 1), pen, buffer);
        let row = |(index, setting): (usize, &&Setting)| {
            let value = printable(&(setting.print)(settings).join(","));
            let shown = match self.typed.as_ref().filter(|_| index == selected) {
                Some(typed) => {
                    vec![Role::Sound.span(format!("{}_", printable(typed))), Role::Dim.span(format!("   was {value}"))]
                }
                None if value.is_empty() => vec![Role::Dim.span("auto")],
                None => vec![value.into()],
            };
            (setting.name, shown)
        };
        let [choices, below] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(NOTE_ROWS)]).spacing(1).areas(window.inside);
        draw_choices(rows.iter().enumerate().map(row).collect(), selected, pen, choices, buffer);
        let note = self.error.as_ref().map_or(Role::Dim.span(rows[selected].help), |error| Role::Fault.span(error));
        pen.write(&[vec![note]], below, buffer);
        window.area
    }
}
