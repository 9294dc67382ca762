//! A framed panel: its title, legend, note and body.

use ratatui::layout::{Margin, Rect};

use super::pen::Pen;
use super::{palette, plot};
use crate::figure::{Body, Chart, Colours, Panel, Role, Shape, Span, Stroke, Table, Text};

/// Each entry is a sample of the layer, if its colour is not enough, and its name.
fn legend(pen: &Pen, chart: &Chart) -> Vec<Text> {
    if !chart.key.is_empty() {
        return vec![[&[" ".into()], &chart.key[..], &[" ".into()]].concat()];
    }
    let needs_symbols = pen.is_ascii() || pen.look.colours() == Colours::None;
    let entry = |layer: &crate::figure::Layer| {
        let sample = match &layer.shape {
            Shape::Band { .. } if pen.is_ascii() => Role::Dim.span(": "),
            Shape::Band { .. } if pen.paints() => Role::Frame.span("█ "),
            Shape::Band { .. } => Role::Dim.span("░ "),
            Shape::Marks(_, mark) => layer.role.span(format!("{} ", plot::glyph(*mark, layer.role, pen))),
            Shape::Curve(_, Stroke::Dotted) if !needs_symbols => layer.role.span("·· "),
            _ if pen.is_ascii() || (needs_symbols && plot::is_tagged(layer.role)) => {
                layer.role.span(format!("{} ", palette::symbol(layer.role)))
            }
            _ => "".into(),
        };
        let role = match layer.role {
            Role::Band => Role::Dim,
            Role::Strong => Role::Plain,
            role => role,
        };
        vec![" ".into(), sample, role.span(format!("{} ", layer.name))]
    };
    chart.legend().map(entry).collect()
}

/// Sets as many entries as fit between `from` and the corner, flush right, and returns the rest.
fn set_right<'e>(pen: &mut Pen, border: Rect, from: u16, entries: &'e [Text]) -> &'e [Text] {
    let room = usize::from(border.right().saturating_sub(from + 3));
    let count = (0..=entries.len()).rfind(|&count| pen.width(&entries[..count].concat()) <= room).unwrap_or(0);
    let line = entries[..count].concat();
    let width = pen.width(&line) as u16;
    pen.line(Rect { x: border.right().saturating_sub(width + 2), width, ..border }, &line);
    &entries[count..]
}

fn table(pen: &mut Pen, area: Rect, table: &Table) {
    let headings: Vec<Span> = table.headings.iter().map(|heading| Role::Dim.span(heading)).collect();
    let rows = || [&headings].into_iter().chain(&table.rows);
    let width_of = |cell: &Span| pen.width(std::slice::from_ref(cell));
    let mut widths: Vec<usize> = (0..headings.len())
        .map(|column| rows().filter_map(|row| row.get(column)).map(width_of).max().unwrap_or(0))
        .collect();
    // A column that does not fit is left out, since part of a number is another number.
    while widths.len() > 1 && widths.iter().sum::<usize>() + widths.len() > area.width.into() {
        widths.pop();
    }
    let spare = usize::from(area.width).saturating_sub(2 + widths.iter().sum::<usize>());
    let gap = (spare / widths.len().saturating_sub(1).max(1)).clamp(1, 4);
    let line = |(index, row): (usize, &Vec<Span>)| {
        let mut line = vec![Role::Strong.span(if table.selected.map(|selected| selected + 1) == Some(index) {
            "▸"
        } else {
            " "
        })];
        for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
            let padding = |more: usize| Span::from(" ".repeat(width - width_of(cell) + more));
            line.extend(if column == 0 { [cell.clone(), padding(0)] } else { [padding(gap), cell.clone()] });
        }
        line
    };
    let lines: Vec<Text> = rows().enumerate().map(line).collect();
    pen.lines(area, &lines);
}

pub fn draw(pen: &mut Pen, area: Rect, panel: &Panel) {
    if area.width < 4 || area.height < 3 {
        return;
    }
    let (title_end, inside) = (pen.frame(area, &panel.title), area.inner(Margin::new(1, 1)));
    let bottom = Rect { y: area.bottom() - 1, height: 1, ..area };
    let mut entries = Vec::new();
    match &panel.body {
        Body::Chart(chart) => {
            plot::draw(pen, inside, chart);
            entries = legend(pen, chart);
        }
        Body::Table(rows) => table(pen, inside, rows),
        Body::Paragraphs(paragraphs) => {
            let inside = inside.inner(Margin::new(1, 0));
            let lines: Vec<Text> = paragraphs.iter().flat_map(|paragraph| pen.wrap(paragraph, inside.width)).collect();
            pen.lines(inside, &lines);
        }
    }
    // A legend too long for the top border moves to the bottom one, and takes the place of the note.
    let fits_top = pen.width(&entries.concat()) + usize::from(title_end) + 3 <= area.right().into();
    let fits_bottom = pen.width(&entries.concat()) + 4 <= area.width.into();
    let rest = if fits_top || !fits_bottom { set_right(pen, area, title_end, &entries) } else { &entries };
    let status = panel.updating.map(|done| {
        if done >= 0.01 { format!(" updating {:.0}% ", (100.0 * done).floor()) } else { " updating… ".into() }
    });
    let note = [status.map_or_else(|| Role::Dim.span(format!(" {} ", panel.note)), |status| Role::Fault.span(status))];
    let has_room = pen.width(&note) + pen.width(&rest.concat()) + 5 <= area.width.into();
    let shows_note = panel.updating.is_some() || (has_room && !panel.note.is_empty());
    let from =
        if shows_note { pen.line(Rect { x: area.x + 1, width: area.width - 2, ..bottom }, &note) } else { area.x + 1 };
    set_right(pen, bottom, from, rest);
}
