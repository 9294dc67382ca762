//! The list of settings, which takes typed values.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::help::window;
use crate::figure::cells::Pen;
use crate::figure::{Role, Text};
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
    settings::of(settings.context).filter(|setting| setting.live).collect()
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
        self.error = None;
        match (&mut self.typed, code) {
            (Some(typed), KeyCode::Char(c)) if typed.len() < MOST_TYPED => typed.push(c),
            (Some(typed), KeyCode::Backspace) => drop(typed.pop()),
            (Some(typed), KeyCode::Enter) => match with_typed(settings, rows[self.selected], typed) {
                Ok(next) => (*settings, self.typed) = (next, None),
                Err(_) if typed.is_empty() => self.typed = None,
                Err(why) => self.error = Some(why),
            },
            (Some(_), KeyCode::Esc) => self.typed = None,
            (None, KeyCode::Down | KeyCode::Tab | KeyCode::Char('j')) => {
                self.selected = (self.selected + 1) % rows.len()
            }
            (None, KeyCode::Up | KeyCode::BackTab | KeyCode::Char('k')) => {
                self.selected = (self.selected + rows.len() - 1) % rows.len()
            }
            (None, KeyCode::Enter) => self.typed = Some(String::new()),
            (None, KeyCode::Char(c @ ('0'..='9' | '.' | '-'))) => self.typed = Some(c.into()),
            (None, KeyCode::Esc | KeyCode::Char('s')) => return None,
            _ => {}
        }
        Some(self)
    }

    pub fn draw(&self, pen: &mut Pen, settings: &Settings) {
        const NOTE_ROWS: u16 = 3;
        let rows = rows(settings);
        let hint =
            if self.is_editing() { "Enter applies, Esc cancels" } else { "↑↓ choose, Enter to type, Esc closes" };
        let inside = window(pen, "Settings", hint, (66, rows.len() as u16 + NOTE_ROWS + 1));
        let line = |(index, setting): (usize, &&Setting)| -> Text {
            let (is_selected, value) = (index == self.selected, printable(&(setting.print)(settings).join(",")));
            let name = if is_selected { Role::Strong } else { Role::Dim }.span(format!(
                "{} {:<19}",
                if is_selected { "▸" } else { " " },
                setting.name
            ));
            match self.typed.as_ref().filter(|_| is_selected) {
                Some(typed) => vec![
                    name,
                    Role::Sound.span(format!("{}_", printable(typed))),
                    Role::Dim.span(format!("   was {value}")),
                ],
                None if value.is_empty() => vec![name, Role::Dim.span("auto")],
                None => vec![name, value.into()],
            }
        };
        let visible = inside.height.saturating_sub(NOTE_ROWS + 1).max(1);
        let lines: Vec<Text> = rows
            .iter()
            .enumerate()
            .skip((self.selected + 1).saturating_sub(visible.into()))
            .take(visible.into())
            .map(line)
            .collect();
        pen.lines(Rect { height: visible.min(inside.height), ..inside }, &lines);
        let note =
            self.error.as_ref().map_or(Role::Dim.span(rows[self.selected].help), |error| Role::Fault.span(error));
        let note = pen.wrap(&[note], inside.width);
        pen.lines(
            Rect { y: inside.y + visible + 1, height: inside.height.saturating_sub(visible + 1), ..inside },
            &note,
        );
    }
}
