//! The chart widget: axes, then bands and heat maps, curves, marks, labels and the crosshair.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;
use ratatui::widgets::Widget;

use super::canvas::{CellIndex, Rank, row_at};
use super::sketch::{Dress, Sketch, dress};
use super::{Pen, Plot, fill, legend};
use crate::figure::{Chart, Glyphs, Role, Shape, palette};

pub struct ChartWidget<'a> {
    chart: &'a Chart,
    plot: &'a Plot,
    /// Absent if the plot has no cells.
    sketch: Option<Sketch>,
    crosshair: Option<Position>,
    pen: Pen,
}

impl<'a> ChartWidget<'a> {
    /// To be rendered in the area for which `plot` was placed.
    pub fn new(chart: &'a Chart, plot: &'a Plot, pointer: Option<Position>, pen: Pen) -> Self {
        let sketch = (!plot.area.is_empty()).then(|| Sketch::new(chart, plot, pen));
        Self { chart, plot, sketch, crosshair: pointer.filter(|&at| plot.area.contains(at)), pen }
    }

    pub(super) fn legend(&self) -> Vec<legend::Entry> {
        self.sketch.iter().flat_map(|sketch| legend::entries(self.chart, self.plot, &sketch.canvas, self.pen)).collect()
    }

    fn position(&self, (column, row): CellIndex) -> Position {
        Position::new(self.plot.area.x + column as u16, self.plot.area.y + row as u16)
    }

    fn draw_axes(&self, area: Rect, buffer: &mut Buffer) {
        let (pen, plot, inner) = (self.pen, self.plot, self.plot.area);
        if plot.has_title_row {
            pen.line(&[Role::Dim.span(format!(" ↑ {}", self.chart.y.label))])
                .render(Rect { height: 1, ..area }, buffer);
        }
        inner.rows().for_each(|row| pen.put(buffer, Position::new(inner.x - 1, row.y), '│', Role::Frame));
        for (at, label) in &plot.y_ticks {
            let row = inner.y + row_at(plot.axes.y.share(*at), inner.height.into()) as u16;
            let tick = pen.line(&[Role::Dim.span(label), Role::Frame.span("┤")]).right_aligned();
            tick.render(Rect::new(area.x, row, inner.x - area.x, 1), buffer);
        }
        let mut free_from = area.x;
        for (at, label) in &plot.x_ticks {
            let label = pen.line(&[Role::Dim.span(label)]);
            let (width, centre) = (label.width() as u16, plot.axes.x.share(*at) * f64::from(inner.width));
            let left = (f64::from(inner.x) + centre - f64::from(width) / 2.0).round() as u16;
            let left = left.min(area.right().saturating_sub(width));
            if left >= free_from {
                label.render(Rect::new(left, inner.bottom(), width, 1), buffer);
                free_from = left + width + 1;
            }
        }
    }

    fn draw_dots(&self, sketch: &Sketch, buffer: &mut Buffer) {
        let (pen, area) = (self.pen, self.plot.area);
        let dresses: Vec<Dress> = self.chart.layers.iter().map(|layer| dress(self.chart, layer, pen)).collect();
        for place in (0..area.height.into()).flat_map(|row| (0..area.width.into()).map(move |column| (column, row))) {
            let Some(ink) = sketch.canvas.at(place) else { continue };
            let (at, role, is_guide) =
                (self.position(place), self.chart.layers[ink.owner.layer].role, ink.owner.rank == Rank::Guide);
            // A guide gives way to the edge of a band.
            if is_guide && pen.paints() && buffer[at].fg == pen.colour(Role::Band) {
                continue;
            }
            let glyph = match (dresses[ink.owner.layer], pen.0.glyphs()) {
                (Dress::Rules, _) => ink.rule(),
                (Dress::Symbols, _) => palette::symbol(role),
                (Dress::Dots, Glyphs::Braille) => ink.braille(),
                (Dress::Dots, _) if is_guide => '·',
                (Dress::Dots, _) => ink.block(),
            };
            pen.put(buffer, at, glyph, role);
        }
    }

    /// Through the empty cells of the pointer's row and column.
    fn draw_crosshair(&self, at: Position, buffer: &mut Buffer) {
        for position in self.plot.area.positions().filter(|position| position.x == at.x || position.y == at.y) {
            if buffer[position].symbol() == " " {
                self.pen.put(buffer, position, if position.x == at.x { '│' } else { '─' }, Role::Dim);
            }
        }
        buffer[at].modifier.toggle(Modifier::REVERSED);
    }
}

impl Widget for ChartWidget<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let Some(sketch) = &self.sketch else { return };
        if self.plot.area != area {
            self.draw_axes(area, buffer);
        }
        for layer in &self.chart.layers {
            match &layer.shape {
                Shape::Band { .. } => fill::band(self.pen, self.plot, layer, &sketch.canvas, buffer),
                Shape::Heat(heat) => fill::heat(self.pen, self.plot, self.chart, heat, buffer),
                _ => {}
            }
        }
        self.draw_dots(sketch, buffer);
        for &(place, glyph, role) in &sketch.stamps {
            let cell = &mut buffer[self.position(place)];
            // A stamp cannot share a cell with the block that draws a band's edge.
            if self.pen.paints() && cell.fg == self.pen.colour(Role::Band) {
                cell.set_bg(palette::band_shade(0.5, self.pen.0));
            }
            self.pen.put(buffer, self.position(place), glyph, role);
        }
        self.crosshair.into_iter().for_each(|at| self.draw_crosshair(at, buffer));
    }
}
