//! What overlays are made of: a framed box, and a list to choose from.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::widgets::{Clear, Row, StatefulWidget, Table, TableState, Widget};

use crate::figure::cells::Pen;
use crate::figure::{Role, Text};

pub struct Window {
    pub area: Rect,
    pub inside: Rect,
}

impl Window {
    /// Clears and frames a box in the middle of the screen, with an inside of this size if there is room.
    pub fn open(title: &str, hint: &str, (width, height): (u16, u16), pen: Pen, buffer: &mut Buffer) -> Self {
        let area = buffer.area.centered(Constraint::Length(width + 4), Constraint::Length(height + 2));
        Clear.render(area, buffer);
        pen.frame(&[Role::Strong.span(title)])
            .title_bottom(pen.line(&[Role::Dim.span(format!(" {hint} "))]))
            .render(area, buffer);
        Self { area, inside: area.inner(Margin::new(2, 1)) }
    }
}

/// Names and what goes with each, scrolled to the one selected.
pub fn draw_choices(rows: Vec<(&str, Text)>, selected: usize, pen: Pen, area: Rect, buffer: &mut Buffer) {
    let widest = rows.iter().map(|row| row.0.len() as u16).max().unwrap_or(0);
    let row = |(index, (name, text)): (usize, &(&str, Text))| {
        Row::new([pen.line(&[if index == selected { Role::Strong } else { Role::Dim }.span(*name)]), pen.line(text)])
    };
    let table = Table::new(rows.iter().enumerate().map(row), [Constraint::Length(widest), Constraint::Fill(1)])
        .column_spacing(2)
        .highlight_symbol(pen.line(&[Role::Strong.span("▸ ")]));
    StatefulWidget::render(table, area, buffer, &mut TableState::new().with_selected(selected));
}

/// The choice after a key, wrapping round.
pub fn step(selected: usize, count: usize, code: KeyCode) -> usize {
    match code {
        KeyCode::Down | KeyCode::Tab | KeyCode::Char('j') => (selected + 1) % count,
        KeyCode::Up | KeyCode::BackTab | KeyCode::Char('k') => (selected + count - 1) % count,
        _ => selected,
    }
}
