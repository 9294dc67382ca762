//! A framed panel: its title, legend, note and body.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::{self, HighlightSpacing, Row, StatefulWidget, TableState, Widget};

use super::legend::Entry;
use super::placement::parts;
use super::{ChartWidget, Pen, Plot};
use crate::figure::{Body, Chart, Panel, Role, Span, Text, TextTable};

pub struct PanelWidget<'a> {
    pub panel: &'a Panel,
    pub plot: Option<&'a Plot>,
    pub pointer: Option<Position>,
    pub has_legend: bool,
    pub pen: Pen,
}

/// A row of the frame or next to it, filled from both ends.
struct Shelf {
    row: Rect,
    free: u16,
    right: Line<'static>,
}

impl Shelf {
    /// `taken` columns at the left are in use.
    fn new(row: Rect, taken: u16) -> Self {
        let row = Rect { x: row.x + 1, width: row.width.saturating_sub(3), height: 1, ..row };
        Self { row, free: row.width.saturating_sub(taken), right: Line::default() }
    }

    fn has_room(&self, width: usize) -> bool {
        width <= self.free.into()
    }

    fn push(&mut self, entry: Line<'static>) {
        self.free = self.free.saturating_sub(entry.width() as u16);
        self.right.extend(entry.spans);
    }
}

/// The legend goes whole on the first upper shelf that can take it, and otherwise wherever each entry fits.
fn shelve(legend: Vec<Line<'static>>, shelves: &mut [Shelf]) {
    let whole = legend.iter().map(Line::width).sum();
    let first = shelves[..shelves.len() - 1].iter().position(|shelf| shelf.has_room(whole)).unwrap_or(0);
    for entry in legend {
        if let Some(shelf) = shelves[first..].iter_mut().find(|shelf| shelf.has_room(entry.width())) {
            shelf.push(entry);
        }
    }
}

fn draw_table(pen: Pen, table: &TextTable, area: Rect, buffer: &mut Buffer) {
    let headings: Vec<Span> = table.headings.iter().map(|heading| Role::Dim.span(heading)).collect();
    let widest = |column: usize| {
        let cells = [&headings].into_iter().chain(&table.rows).filter_map(|row| row.get(column));
        cells.map(|cell| pen.width(std::slice::from_ref(cell))).max().unwrap_or(0)
    };
    let mut widths: Vec<u16> = (0..headings.len()).map(widest).collect();
    let total = |widths: &[u16]| widths.iter().map(|&width| usize::from(width)).sum::<usize>();
    // A column that does not fit is left out, since part of a number is another number.
    while widths.len() > 1 && total(&widths) + widths.len() > area.width.into() {
        widths.pop();
    }
    let spare = usize::from(area.width).saturating_sub(2 + total(&widths));
    let gap = (spare / widths.len().saturating_sub(1).max(1)).clamp(1, 4);
    let row = |cells: &Vec<Span>| {
        let line = |(column, cell): (usize, &Span)| {
            let line = Line::from(pen.span(cell));
            if column == 0 { line } else { line.right_aligned() }
        };
        Row::new(cells.iter().take(widths.len()).enumerate().map(line))
    };
    let widget = widgets::Table::new(table.rows.iter().map(row), widths.iter().map(|&width| Constraint::Length(width)))
        .header(row(&headings))
        .column_spacing(gap as u16)
        .highlight_symbol(pen.line(&[Role::Strong.span("▸")]))
        .highlight_spacing(HighlightSpacing::Always);
    let selected = table.selected.filter(|&row| row + 1 < area.height.into());
    StatefulWidget::render(widget, area, buffer, &mut TableState::new().with_selected(selected));
}

impl PanelWidget<'_> {
    fn note(&self) -> Span {
        match self.panel.updating {
            Some(done @ 0.01..) => Role::Fault.span(format!(" updating {:.0}% ", (100.0 * done).floor())),
            Some(_) => Role::Fault.span(" updating… "),
            None if self.panel.note.is_empty() => "".into(),
            None => Role::Dim.span(format!(" {} ", self.panel.note)),
        }
    }

    /// The titles of the axes that have no row of their own.
    fn axis_titles(&self, chart: &Chart, plot: &Plot, room: u16) -> Span {
        let across = format!(" {} → ", chart.x.label);
        let both = Role::Dim.span(format!(" ↑ {} {across}", chart.y.label));
        let is_needed = !plot.has_title_row && self.pen.width(std::slice::from_ref(&both)) <= room;
        if is_needed { both } else { Role::Dim.span(across) }
    }
}

impl Widget for PanelWidget<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let (pen, panel) = (self.pen, self.panel);
        let (title, [verdict, inside]) = ([Role::Strong.span(&panel.title)], parts(panel, area));
        // With two rows, each clause has its own.
        let clauses = |said: &Span| -> Vec<Text> {
            said.text
                .split_inclusive(if verdict.height > 1 { ", " } else { "\n" })
                .map(|clause| vec![said.role.span(clause.trim())])
                .collect()
        };
        pen.paragraphs(&panel.verdict.iter().flat_map(clauses).collect::<Vec<_>>()).centered().render(verdict, buffer);
        pen.frame(&title).render(area, buffer);
        let (last_row, note) = (Rect { y: area.bottom() - 1, height: 1, ..area }, [self.note()]);
        let mut bottom = Shelf::new(last_row, 0);
        let (mut shelves, mut legend, mut titles) = (vec![Shelf::new(area, pen.width(&title) + 2)], Vec::new(), None);
        match (&panel.body, self.plot) {
            (Body::Chart(chart), Some(plot)) => {
                let widget = ChartWidget::new(chart, plot, self.pointer, pen);
                legend.extend(widget.legend().into_iter().filter(|_| self.has_legend).map(Entry::line));
                widget.render(inside, buffer);
                if plot.has_title_row {
                    shelves.push(Shelf::new(Rect { y: inside.y, ..area }, pen.width(&[(&chart.y.label).into()]) + 4));
                }
                let line = pen.line(&[self.axis_titles(chart, plot, bottom.free.saturating_sub(pen.width(&note)))]);
                titles = bottom.has_room(line.width()).then_some(line);
            }
            (Body::Table(table), _) => draw_table(pen, table, inside, buffer),
            (Body::Paragraphs(paragraphs), _) => pen.write(paragraphs, inside.inner(Margin::new(1, 0)), buffer),
            (Body::Chart(_), None) => {}
        }
        bottom.free -= titles.as_ref().map_or(0, |line| line.width() as u16);
        shelves.push(bottom);
        shelve(legend, &mut shelves);
        if let Some(bottom) = shelves.last_mut() {
            bottom.right.extend(titles.into_iter().flat_map(|line| line.spans));
        }
        let has_room = shelves.last().is_some_and(|bottom| bottom.has_room(pen.width(&note).into()));
        shelves.into_iter().for_each(|shelf| shelf.right.right_aligned().render(shelf.row, buffer));
        if has_room || panel.updating.is_some() {
            pen.line(&note).render(last_row.inner(Margin::new(1, 0)), buffer);
        }
    }
}
