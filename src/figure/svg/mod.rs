//! Drawing a screen as a vector figure for a paper, or a terminal's cells as a picture of it.

mod chart;
mod document;
pub mod screenshot;

use super::{Area, Body, Panel, Role, Screen, Span, Table, Text, arrange};
use crate::text::wrap;
use document::{Anchor, CHARACTER, Document, LINE};

const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 16.0;

/// Breaks a paragraph into lines of about `width` pixels.
fn lines(text: &[Span], width: f64) -> Vec<Text> {
    let whole: Vec<(char, Role)> = text.iter().flat_map(|span| span.text.chars().map(|c| (c, span.role))).collect();
    let mut rest = &whole[..];
    let line = |line: String| {
        let (taken, after) = rest.split_at(line.chars().count());
        rest = after.get(1..).unwrap_or_default();
        taken
            .chunk_by(|a, b| a.1 == b.1)
            .map(|run| run[0].1.span(run.iter().map(|letter| letter.0).collect::<String>()))
            .collect()
    };
    wrap(&whole.iter().map(|letter| letter.0).collect::<String>(), (width / CHARACTER) as usize)
        .into_iter()
        .map(line)
        .collect()
}

fn table(document: &mut Document, area: Area, table: &Table) {
    let headings: Vec<Span> = table.headings.iter().map(|heading| Role::Dim.span(heading)).collect();
    let rows: Vec<&Vec<Span>> = [&headings].into_iter().chain(&table.rows).collect();
    let widest = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.text.chars().count() + 2).max().unwrap_or(0)
            as f64
    };
    let total: f64 = (0..headings.len()).map(widest).sum();
    for (index, row) in rows.iter().enumerate() {
        let (y, mut right) = (area.top + LINE * (index + 1) as f64, area.left + 14.0);
        if table.selected.map(|selected| selected + 1) == Some(index) {
            document.text((area.left, y), Anchor::Start, &["▸".into()]);
        }
        for (column, cell) in row.iter().enumerate() {
            let left = right;
            right += widest(column) * ((area.width - 14.0) / total).min(1.5 * CHARACTER);
            let (x, anchor) = if column == 0 { (left, Anchor::Start) } else { (right, Anchor::End) };
            document.text((x, y), anchor, std::slice::from_ref(cell));
        }
    }
}

fn panel(document: &mut Document, area: Area, panel: &Panel) {
    let note = Role::Dim.span(if panel.note.is_empty() { String::new() } else { format!("   {}", panel.note) });
    let title = lines(&[Role::Strong.span(&panel.title), note], area.width - MARGIN);
    let top = document.lines((area.left, area.top), &title);
    let body = Area { top, width: area.width - 1.5 * MARGIN, height: area.height - (top - area.top) - MARGIN, ..area };
    match &panel.body {
        Body::Chart(chart) => chart::draw(document, body, chart),
        Body::Table(rows) => table(document, body, rows),
        Body::Paragraphs(paragraphs) => {
            document.lines(
                (body.left, top),
                &paragraphs.iter().flat_map(|paragraph| lines(paragraph, body.width)).collect::<Vec<_>>(),
            );
        }
    }
}

/// Black on white, with the settings above the panels and the sentence below. `command` goes into the description.
pub fn figure(screen: &Screen, command: &str) -> String {
    let (layout, width) = (screen.layout(true), WIDTH - 2.0 * MARGIN);
    let pair = |(label, value): &(String, String)| {
        [Role::Dim.span(format!("{label}\u{a0}")), Role::Strong.span(value.replace(' ', "\u{a0}")), "   ".into()]
    };
    let (header, sentence) =
        (lines(&screen.header.iter().flat_map(pair).collect::<Text>(), width), lines(&screen.sentence, width));
    let mut document = Document::default();
    let mut top = document.lines((MARGIN, MARGIN / 2.0), &header) + MARGIN / 2.0;
    if !screen.key.is_empty() {
        document.key((MARGIN, top + LINE), &screen.key);
        top += LINE + MARGIN / 2.0;
    }
    let height = if layout.iter().all(|column| column.1.len() == 1) { 460.0 } else { 780.0 };
    for (index, area) in arrange(&layout, Area { left: MARGIN, top, width: width + MARGIN, height }, LINE) {
        screen.panels.get(index).into_iter().for_each(|shown| panel(&mut document, area, shown));
    }
    let bottom = document.lines((MARGIN, top + height), &sentence);
    document.finish((WIDTH, bottom + MARGIN), command)
}
