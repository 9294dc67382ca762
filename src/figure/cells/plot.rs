//! The one plot widget: axes, then bands and heat maps, curves, marks and labels.

use std::collections::HashMap;

use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};

use super::canvas::{Canvas, GUIDE, row_at};
use super::palette;
use super::pen::Pen;
use crate::figure::{Chart, Colours, Heat, Layer, Mark, Point, Role, Shape, Stroke, Theme};

pub fn glyph(mark: Mark, role: Role, pen: &Pen) -> char {
    match mark {
        Mark::Speck | Mark::Ring if is_tagged(role) && (pen.is_ascii() || pen.look.colours() == Colours::None) => {
            palette::symbol(role).to_ascii_uppercase()
        }
        Mark::Speck if pen.is_ascii() => '*',
        Mark::Speck => '·',
        Mark::Point => '●',
        Mark::Ring => '○',
        Mark::Cross => '×',
        Mark::Diamond => '◆',
    }
}

/// Whether a role's curves carry its symbol where there is no colour.
pub fn is_tagged(role: Role) -> bool {
    !matches!(role, Role::Plain | Role::Strong | Role::Dim | Role::Frame)
}

/// Draws the labels, and returns what is left for the data.
fn axes(pen: &mut Pen, area: Rect, chart: &Chart) -> Rect {
    if area.width < 12 || area.height < 3 {
        return area;
    }
    let rows = area.height - 1;
    let ticks = [3.0, 2.0, 1.5].map(|apart| chart.y.ticks(f64::from(rows) / apart));
    let ticks = ticks.iter().find(|ticks| ticks.len() >= 3).unwrap_or(&ticks[2]);
    let widest = ticks.iter().map(|tick| pen.width(&[tick.1.as_str().into()])).max().unwrap_or(0);
    let gutter = (widest as u16).max(if area.width < 30 { 3 } else { 5 }).min(area.width / 2);
    let inner = Rect::new(area.x + gutter + 1, area.y, area.width - gutter - 1, rows);
    (inner.top()..inner.bottom()).for_each(|y| pen.put(inner.x - 1, y, '│', Role::Frame));
    for (at, label) in ticks {
        let (row, label) = (row_at(chart.y.share(*at), rows.into()) as u16, Role::Dim.span(label));
        let padding = " ".repeat(usize::from(gutter).saturating_sub(pen.width(std::slice::from_ref(&label))));
        pen.line(Rect::new(area.x, area.y + row, gutter + 1, 1), &[padding.into(), label, Role::Frame.span("┤")]);
    }
    let mut free_from = area.x;
    for (at, label) in chart.x.ticks_within(inner.width.into()) {
        let label = [Role::Dim.span(label)];
        let (width, centre) = (
            pen.width(&label) as u16,
            inner.x + ((chart.x.share(at) * f64::from(inner.width)) as u16).min(inner.width - 1),
        );
        let x = centre.saturating_sub(width / 2).min(area.right().saturating_sub(width));
        if x >= free_from {
            free_from = pen.line(Rect::new(x, inner.bottom(), width, 1), &label) + 1;
        }
    }
    inner
}

/// The band's lower and upper edge in one column, as shares of the height.
fn band_in(chart: &Chart, edges: &[[f64; 3]], is_envelope: bool, (left, right): Point) -> Option<Point> {
    let at = |x: f64| {
        let after = edges.partition_point(|edge| edge[0] < x);
        let (a, b) = (edges.get(after.saturating_sub(1))?, edges.get(after)?);
        let t = if b[0] > a[0] { (x - a[0]) / (b[0] - a[0]) } else { 0.0 };
        Some((a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2])))
            .filter(|pair| x >= a[0] && (pair.0 + pair.1).is_finite())
    };
    let mut samples: Vec<Point> = [0.2, 0.5, 0.8].into_iter().filter_map(|t| at(left + t * (right - left))).collect();
    let (low, high) = if is_envelope {
        let inside =
            &edges[edges.partition_point(|edge| edge[0] < left)..edges.partition_point(|edge| edge[0] <= right)];
        samples.extend(inside.iter().map(|edge| (edge[1], edge[2])));
        // The extremes of a hairline band would only show how steep the mean is.
        let is_visible = samples.iter().any(|pair| chart.y.share(pair.1) - chart.y.share(pair.0) > 0.015);
        crate::numeric::extent(samples.iter().flat_map(|pair| [pair.0, pair.1])).filter(|_| is_visible)?
    } else {
        let sum = samples.iter().copied().reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
        (sum.0 / samples.len() as f64, sum.1 / samples.len() as f64)
    };
    Some((chart.y.share(low), chart.y.share(high)))
}

/// Edges are drawn to an eighth of a cell. A cell that a curve crosses is filled if the band covers most of it.
fn band(
    pen: &mut Pen,
    area: Rect,
    chart: &Chart,
    (edges, is_envelope): (&[[f64; 3]], bool),
    is_free: impl Fn((usize, usize)) -> bool,
) {
    let (colour, rows) = (pen.colour(Role::Band), f64::from(area.height));
    let (paints, is_ascii) = (pen.paints(), pen.is_ascii());
    for column in 0..area.width {
        let [left, right] = [column, column + 1].map(|edge| chart.x.at(f64::from(edge) / f64::from(area.width)));
        let Some((low, high)) = band_in(chart, edges, is_envelope, (left, right)) else { continue };
        for row in 0..area.height {
            let eighths =
                |share: f64| (8.0 * (share * rows - f64::from(area.height - 1 - row))).round().clamp(0.0, 8.0) as u32;
            let (from, to) = (eighths(low), eighths(high));
            let lower_block = |eighths: u32| char::from_u32(0x2580 + eighths).unwrap_or(' ');
            let is_fine = paints && !is_ascii && is_free((column.into(), row.into()));
            let cell = &mut pen.buffer[(area.x + column, area.y + row)];
            match (from, to) {
                (0, 1..8) if is_fine => cell.set_char(lower_block(to)).set_fg(colour),
                // The lower edge is the block's negative, which needs no knowledge of the terminal's background.
                (1..8, 8) if is_fine => cell.set_char(lower_block(from)).set_fg(colour).set_style(Modifier::REVERSED),
                _ if to < from + 4 => continue,
                _ if paints => cell.set_bg(colour),
                _ => cell.set_char(if is_ascii { palette::symbol(Role::Band) } else { '░' }),
            };
        }
    }
}

fn heat(pen: &mut Pen, area: Rect, heat: &Heat) {
    for (x, y) in area.positions().map(|position| (position.x, position.y)) {
        let column = ((f64::from(x - area.x) + 0.5) / f64::from(area.width) * heat.values.ncols() as f64) as usize;
        let role_at = |within: f64| {
            heat.role(
                ((f64::from(area.bottom() - y) - within) / f64::from(area.height) * heat.values.nrows() as f64)
                    as usize,
                column,
            )
        };
        let (upper, lower) = (role_at(0.25).map(|role| pen.colour(role)), role_at(0.75).map(|role| pen.colour(role)));
        let (paints, is_ascii, middle) =
            (pen.paints(), pen.is_ascii(), role_at(0.5).map(|role| (palette::symbol(role), pen.colour(role))));
        let cell = &mut pen.buffer[(x, y)];
        match (upper, lower, middle) {
            (Some(upper), Some(lower), _) if paints && !is_ascii && upper != lower => {
                cell.set_char('▀').set_fg(upper).set_bg(lower)
            }
            (.., Some((_, colour))) if paints => cell.set_bg(colour),
            (.., Some((symbol, colour))) => cell.set_char(symbol).set_fg(colour),
            _ => continue,
        };
    }
}

struct Plot<'c> {
    chart: &'c Chart,
    canvas: Canvas,
    /// Whole-cell glyphs over the dots.
    stamps: Vec<((usize, usize), char, Role)>,
    labels: Vec<(Point, &'c str, Role)>,
    rings: HashMap<(usize, usize), usize>,
}

impl<'c> Plot<'c> {
    fn add(&mut self, pen: &Pen, index: usize, layer: &'c Layer) {
        let (chart, role) = (self.chart, layer.role);
        match &layer.shape {
            Shape::Curve(points, stroke) => {
                let rank = if role == Role::Dim { GUIDE } else { GUIDE + [3, 3, 2, 1][*stroke as usize] };
                let lone =
                    points.iter().filter(|_| *stroke != Stroke::Dotted).filter_map(|&point| chart.clip(point, point));
                let segments: Vec<_> =
                    points.windows(2).filter_map(|pair| chart.clip(pair[0], pair[1])).chain(lone).collect();
                segments
                    .iter()
                    .for_each(|&(from, to)| self.canvas.line(from, to, role, rank, *stroke == Stroke::Dotted));
                if pen.look.colours() == Colours::None && !pen.is_ascii() && is_tagged(role) {
                    // Each curve carries its symbol at its own places along x.
                    for share in (0..4).map(|k| (f64::from(k) + 0.1 + (index as f64 * 0.29).fract() * 0.8) / 4.0) {
                        let crossing = segments.iter().find(|(from, to)| from.0 <= share && share < to.0);
                        let at = |&(from, to): &(Point, Point)| {
                            (share, from.1 + (to.1 - from.1) * (share - from.0) / (to.0 - from.0))
                        };
                        self.stamps.extend(
                            crossing.map(|segment| (self.canvas.cell_at(at(segment)), palette::symbol(role), role)),
                        );
                    }
                }
            }
            Shape::Marks(points, mark) => {
                let glyph = glyph(*mark, role, pen);
                for point in points.iter().filter_map(|&point| chart.locate(point)) {
                    if glyph == '·' {
                        self.canvas.line(point, point, role, GUIDE + 2, false);
                    } else {
                        // Rings of different series in one cell take turns, as curves do.
                        let cell = self.canvas.cell_at(point);
                        let rivals = if *mark == Mark::Ring {
                            self.rings.entry(cell).and_modify(|count| *count += 1).or_insert(0).to_owned()
                        } else {
                            0
                        };
                        if (cell.0 / [1, 1, 2][rivals.min(2)]) % (rivals + 1) == rivals {
                            self.stamps.push((cell, glyph, role));
                        }
                    }
                }
            }
            Shape::Vertical(x, label) => self.guide(((*x, chart.y.range.0), (*x, chart.y.range.1)), label, role),
            Shape::Horizontal(y, label) => self.guide(((chart.x.range.1, *y), (chart.x.range.0, *y)), label, role),
            Shape::Label(at, text) => self.labels.extend(chart.locate(*at).map(|at| (at, text.as_str(), role))),
            Shape::Band { .. } | Shape::Heat(_) => {}
        }
    }

    /// The label goes by the line's second end.
    fn guide(&mut self, (from, to): (Point, Point), label: &'c str, role: Role) {
        if let Some((from, to)) = self.chart.clip(from, to) {
            self.canvas.line(from, to, role, GUIDE, true);
            self.labels.extend((!label.is_empty()).then_some((to, label, role)));
        }
    }
}

/// Sets a glyph over whatever fills the cell. Plain ink on a painted cell must not depend on the terminal's own.
fn overprint(pen: &mut Pen, x: u16, y: u16, glyph: char, role: Role) {
    let painted = palette::rgb(pen.buffer[(x, y)].bg)
        .map(|[r, g, b]| 2 * u16::from(r) + 5 * u16::from(g) + u16::from(b) > 8 * 140);
    pen.buffer[(x, y)].modifier = Modifier::empty();
    pen.put(x, y, glyph, role);
    if let Some(is_bright) = painted.filter(|_| pen.colour(role) == Color::Reset) {
        pen.buffer[(x, y)].set_fg(Color::Indexed(if is_bright {
            233
        } else if pen.look.theme() == Theme::Dark {
            253
        } else {
            255
        }));
    }
}

pub fn draw(pen: &mut Pen, area: Rect, chart: &Chart) {
    let area = axes(pen, area.intersection(pen.buffer.area), chart);
    if area.is_empty() {
        return;
    }
    let size = (usize::from(area.width), usize::from(area.height));
    let mut plot = Plot {
        chart,
        canvas: Canvas::new(pen.look.glyphs(), size),
        stamps: Vec::new(),
        labels: Vec::new(),
        rings: HashMap::new(),
    };
    chart.layers.iter().enumerate().for_each(|(index, layer)| plot.add(pen, index, layer));
    let Plot { canvas, mut stamps, labels, .. } = plot;
    for (at, text, role) in labels {
        let (letters, (column, row)) =
            (if pen.is_ascii() { super::transliterate(text) } else { text.into() }, canvas.cell_at(at));
        let count = letters.chars().count();
        let start = if column + 1 + count <= size.0 { column + 1 } else { column.saturating_sub(count) };
        // A label moves up or down a little to keep clear of curves and other labels.
        let cells = |row: usize| (start..size.0.min(start + count)).map(move |column| (column, row));
        let is_clear = |&row: &usize| {
            row < size.1 && cells(row).all(|cell| canvas.is_blank(cell) && stamps.iter().all(|stamp| stamp.0 != cell))
        };
        if let Some(row) = [0, -1, 1, -2, 2].into_iter().filter_map(|by| row.checked_add_signed(by)).find(is_clear) {
            stamps.extend(cells(row).zip(letters.chars()).map(|(cell, letter)| (cell, letter, role)));
        }
    }
    for layer in &chart.layers {
        match &layer.shape {
            Shape::Band { edges, is_envelope } => {
                band(pen, area, chart, (edges, *is_envelope), |cell| canvas.is_blank(cell))
            }
            Shape::Heat(map) => heat(pen, area, map),
            _ => {}
        }
    }
    for (column, row) in (0..size.1).flat_map(|row| (0..size.0).map(move |column| (column, row))) {
        let (x, y) = (area.x + column as u16, area.y + row as u16);
        let is_band_edge =
            canvas.is_blank((column, row)) && pen.paints() && pen.buffer[(x, y)].fg == pen.colour(Role::Band);
        if let Some((glyph, role)) = canvas.cell((column, row)).filter(|_| !is_band_edge) {
            overprint(pen, x, y, glyph.unwrap_or(palette::symbol(role)), role);
        }
    }
    stamps.into_iter().for_each(|((column, row), glyph, role)| {
        overprint(pen, area.x + column as u16, area.y + row as u16, glyph, role)
    });
}
