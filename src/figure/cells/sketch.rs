//! A chart's curves, marks and labels, worked out on a grid of cells.

use super::canvas::{Canvas, CellIndex, Owner, Rank};
use super::{Pen, Plot};
use crate::figure::chart::between;
use crate::figure::{Axes, Chart, Glyphs, Layer, Mark, Point, Role, Shape, Stroke, palette};

/// Whether a role's curves carry its symbol where there is no colour.
pub fn is_tagged(role: Role) -> bool {
    !matches!(role, Role::Plain | Role::Strong | Role::Truth | Role::Dim | Role::Frame)
}

pub fn mark_glyph(mark: Mark, pen: Pen) -> char {
    match mark {
        Mark::Speck if pen.is_ascii() => '*',
        Mark::Speck => '·',
        Mark::Point if pen.0.glyphs() == Glyphs::Braille && !pen.0.has_pixels() => '■',
        Mark::Point => '●',
        Mark::Ring => '○',
        Mark::Cross => '×',
        Mark::Diamond => '◆',
    }
}

/// How a curve is told from the others.
#[derive(Clone, Copy, PartialEq)]
pub enum Dress {
    /// By its colour, or by its symbol here and there.
    Dots,
    /// By its symbol in every cell.
    Symbols,
    /// As a ruled line, which a mean is when there is no colour to part it from a band or a cloud of paths.
    Rules,
}

pub fn dress(chart: &Chart, layer: &Layer, pen: Pen) -> Dress {
    let has_spread =
        chart.layers.iter().any(|layer| matches!(layer.shape, Shape::Band { .. }) || layer.role == Role::Frame);
    let is_mean =
        has_spread && is_tagged(layer.role) && chart.subject().is_some_and(|subject| std::ptr::eq(subject, layer));
    match (pen.is_ascii(), pen.has_colour()) {
        (true, _) | (_, false) if is_mean => Dress::Rules,
        (true, _) => Dress::Symbols,
        (_, false) if layer.role == Role::Miss => Dress::Symbols,
        _ => Dress::Dots,
    }
}

/// A path's value at the middle of each of `count` columns, with a gap where it has none.
fn at_columns(points: &[Point], axes: &Axes, count: usize) -> Vec<Point> {
    let mut sampled: Vec<Point> = (0..count).map(|k| (axes.x.at((k as f64 + 0.5) / count as f64), f64::NAN)).collect();
    for pair in points.windows(2).filter(|pair| pair[0].0 < pair[1].0) {
        let first = sampled.partition_point(|column| column.0 < pair[0].0);
        for column in sampled[first..].iter_mut().take_while(|column| column.0 <= pair[1].0) {
            column.1 = between(pair[0], pair[1], column.0).unwrap_or(column.1);
        }
    }
    sampled
}

pub struct Sketch {
    pub canvas: Canvas,
    /// Whole-cell glyphs over the dots.
    pub stamps: Vec<(CellIndex, char, Role)>,
    size: CellIndex,
    axes: Axes,
    pen: Pen,
}

impl Sketch {
    /// The plot must not be empty.
    pub fn new(chart: &Chart, plot: &Plot, pen: Pen) -> Self {
        let size = (usize::from(plot.area.width), usize::from(plot.area.height));
        let canvas = Canvas::new(pen.0.glyphs(), size, chart.layers.len());
        let mut sketch = Self { canvas, stamps: Vec::new(), size, axes: plot.axes.clone(), pen };
        let (x, y) = (plot.axes.x.range, plot.axes.y.range);
        let mut labels = Vec::new();
        for (index, layer) in chart.layers.iter().enumerate() {
            match &layer.shape {
                Shape::Curve(points, stroke) => sketch.curve(chart, index, points, *stroke),
                Shape::Marks(points, mark) => sketch.marks(index, layer.role, points, *mark),
                Shape::Vertical(at, text) => {
                    labels.push((sketch.guide(index, (*at, y.0), (*at, y.1)), text, layer.role))
                }
                Shape::Horizontal(at, text) => {
                    labels.push((sketch.guide(index, (x.1, *at), (x.0, *at)), text, layer.role))
                }
                Shape::Label(at, text) => labels.push((plot.axes.locate(*at), text, layer.role)),
                Shape::Stretch(from, to) => sketch.stretch(*from, *to, layer.role),
                Shape::Band { .. } | Shape::Heat(_) => {}
            }
        }
        (0..chart.layers.len()).filter(|_| !pen.has_colour()).for_each(|index| sketch.tag(chart, index));
        for (at, text, role) in labels {
            at.into_iter().for_each(|at| sketch.label(at, text, role));
        }
        sketch
    }

    fn curve(&mut self, chart: &Chart, index: usize, points: &[Point], stroke: Stroke) {
        let role = chart.layers[index].role;
        let rank = match stroke {
            _ if matches!(role, Role::Dim | Role::Frame) => Rank::Guide,
            Stroke::Dotted | Stroke::Dashed => Rank::Broken,
            Stroke::Thin => Rank::Thin,
            Stroke::Fine => Rank::Fine,
            Stroke::Solid => Rank::Solid,
        };
        let points = if stroke == Stroke::Fine { &at_columns(points, &self.axes, 2 * self.size.0) } else { points };
        let lone = points.iter().filter(|_| stroke != Stroke::Dotted).filter_map(|&point| self.axes.clip(point, point));
        let segments: Vec<_> =
            points.windows(2).filter_map(|pair| self.axes.clip(pair[0], pair[1])).chain(lone).collect();
        for &(from, to) in &segments {
            self.canvas.line(from, to, Owner { rank, layer: index }, stroke == Stroke::Dotted);
        }
    }

    /// Without colour, a listed curve carries its symbol at a few places along the part of it that shows.
    fn tag(&mut self, chart: &Chart, index: usize) {
        const APART: usize = 16;
        let layer = &chart.layers[index];
        let is_line = matches!(layer.shape, Shape::Curve(_, stroke) if stroke != Stroke::Dotted);
        if is_line && layer.listed && is_tagged(layer.role) && dress(chart, layer, self.pen) == Dress::Dots {
            let shown = self.canvas.cells_of(index);
            let count = shown.len().div_ceil(APART).min(4);
            let places = (0..count).map(|k| shown[(2 * k + 1) * shown.len() / (2 * count)]);
            self.stamps.extend(places.map(|place| (place, palette::symbol(layer.role), layer.role)));
        }
    }

    fn marks(&mut self, index: usize, role: Role, points: &[Point], mark: Mark) {
        let (glyph, is_crowded) = (mark_glyph(mark, self.pen), 4 * points.len() > self.size.0);
        for point in points.iter().filter_map(|&point| self.axes.locate(point)) {
            let ((x, y), cell) = (self.canvas.dot_at(point), self.canvas.cell_at(point));
            match glyph {
                '·' => self.canvas.line(point, point, Owner { rank: Rank::Thin, layer: index }, false),
                // Part of a cell lies on the dots of a curve through the point, which a centred disc may miss.
                '■' if is_crowded => self.stamps.push((cell, ['▘', '▝', '▖', '▗'][x % 2 + (y & 2)], role)),
                '■' => self.stamps.push((cell, if y % 4 < 2 { '▀' } else { '▄' }, role)),
                _ => self.stamps.push((cell, glyph, role)),
            }
        }
    }

    /// Returns the line's second end, by which its label goes.
    fn guide(&mut self, layer: usize, from: Point, to: Point) -> Option<Point> {
        let (from, to) = self.axes.clip(from, to)?;
        self.canvas.line(from, to, Owner { rank: Rank::Guide, layer }, true);
        Some(to)
    }

    /// A bracket along the bottom row, or an arrow if that would be narrower than two cells.
    fn stretch(&mut self, from: f64, to: f64, role: Role) {
        let bottom = self.axes.y.range.0;
        let Some((from, to)) = self.axes.clip((from, bottom), (to, bottom)) else { return };
        let ((first, row), (last, _)) = (self.canvas.cell_at(from), self.canvas.cell_at(to));
        for column in first..=last {
            let glyph = match (column == first, column == last) {
                (true, true) => '▲',
                (true, false) => '└',
                (false, true) => '┘',
                (false, false) => '─',
            };
            self.stamps.extend(self.canvas.is_blank((column, row)).then_some(((column, row), glyph, role)));
        }
    }

    /// A label moves up or down a little to keep clear of curves and other labels.
    fn label(&mut self, at: Point, text: &str, role: Role) {
        let (letters, (column, row)) = (self.pen.spell(text), self.canvas.cell_at(at));
        let (count, size) = (letters.chars().count(), self.size);
        let start = if column + 1 + count <= size.0 { column + 1 } else { column.saturating_sub(count) };
        let cells = |row: usize| (start..size.0.min(start + count)).map(move |column| (column, row));
        let is_free = |cell: CellIndex| self.canvas.is_blank(cell) && self.stamps.iter().all(|stamp| stamp.0 != cell);
        let mut rows = [0, -1, 1, -2, 2].into_iter().filter_map(|by| row.checked_add_signed(by));
        if let Some(row) = rows.find(|&row| row < size.1 && cells(row).all(is_free)) {
            self.stamps.extend(cells(row).zip(letters.chars()).map(|(cell, letter)| (cell, letter, role)));
        }
    }
}
