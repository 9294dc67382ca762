//! The boxes that open over the screen and take the keys.

mod help;
mod list;
mod window;

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Clear, Widget};

use super::state::State;
use crate::figure::Text;
use crate::figure::cells::Pen;
use crate::view::figures::FIGURES;
pub use help::Help;
pub use list::List;
use window::{Window, draw_choices, step};

pub enum Overlay {
    Help(Help),
    Settings(List),
    /// With the one selected.
    Figures(usize),
    Notice {
        title: &'static str,
        paragraphs: Vec<Text>,
        command: Option<String>,
    },
}

/// A long command in lines with continuation marks, broken only before its flags.
fn command_lines(command: &str, width: u16) -> Vec<Text> {
    let unbroken = command.replace(" -", "\n-").replace(' ', "\u{a0}").replace('\n', " ");
    let mut lines = crate::text::wrap(&unbroken, usize::from(width).saturating_sub(2));
    lines.iter_mut().rev().skip(1).for_each(|line| *line += " \\");
    lines.iter().map(|line| vec![line.replace('\u{a0}', " ").into()]).collect()
}

/// Without sides, so that a command can be selected and pasted.
fn draw_notice(title: &str, paragraphs: &[Text], command: Option<&str>, pen: Pen, buffer: &mut Buffer) -> Rect {
    let (screen, width) = (buffer.area, buffer.area.width.saturating_sub(2));
    let text = pen
        .paragraphs(&[paragraphs, &command.map(|command| command_lines(command, width)).unwrap_or_default()].concat());
    let window = Window::open(title, "any key closes", (screen.width, text.line_count(width) as u16), pen, buffer);
    let open = window.area.inner(Margin::new(0, 1));
    Clear.render(open, buffer);
    text.render(open.inner(Margin::new(1, 0)), buffer);
    window.area
}

impl Overlay {
    /// Whether keys are being taken as text.
    pub fn is_editing(&self) -> bool {
        matches!(self, Self::Settings(list) if list.is_editing())
    }

    /// Returns the overlay unless the key closes it.
    pub fn press(self, code: KeyCode, state: &mut State) -> Option<Self> {
        match (self, code) {
            (Self::Help(help), _) => help.press(code, state.settings.context).map(Self::Help),
            (Self::Settings(list), _) => list.press(code, &mut state.settings).map(Self::Settings),
            (Self::Figures(selected), KeyCode::Enter) => {
                state.scene = None;
                state.show(FIGURES[selected].preset);
                None
            }
            (Self::Figures(_), KeyCode::Esc | KeyCode::Char('G')) | (Self::Notice { .. }, _) => None,
            (Self::Figures(selected), _) => Some(Self::Figures(step(selected, FIGURES.len(), code))),
        }
    }

    /// Returns the cells that it covers.
    pub fn draw(&self, state: &State, pen: Pen, buffer: &mut Buffer) -> Rect {
        match self {
            Self::Help(help) => help.draw(state.settings.context, pen, buffer),
            Self::Settings(list) => list.draw(&state.settings, pen, buffer),
            Self::Figures(selected) => {
                let size = (70, FIGURES.len() as u16);
                let window =
                    Window::open("The papers' figures", "↑↓ choose, Enter opens, Esc closes", size, pen, buffer);
                let rows = FIGURES.iter().map(|figure| (figure.name, vec![figure.about.into()]));
                draw_choices(rows.collect(), *selected, pen, window.inside, buffer);
                window.area
            }
            Self::Notice { title, paragraphs, command } => {
                draw_notice(title, paragraphs, command.as_deref(), pen, buffer)
            }
        }
    }
}
