//! A chart's layers as shapes, for a terminal's pixels and for a page alike.

use super::{Anchor, Area, Drawing, Font, Ink, Item};
use crate::figure::{Axes, Chart, Heat, Layer, Mark, Point, Role, Shape, Stroke, Tick, palette};

/// How heavily things are drawn.
#[derive(Clone, Copy)]
pub struct Weight {
    /// The width of a thin line.
    pub unit: f64,
    pub font: Font,
}

impl Weight {
    pub fn stroke(self, drawing: &mut Drawing, lines: Vec<Vec<Point>>, role: Role, stroke: Stroke) {
        let (width, dash) = match stroke {
            // Wide lines would blot out a path that turns at every pixel.
            _ if lines.iter().map(Vec::len).sum::<usize>() > 600 => (1.0, None),
            Stroke::Solid => (2.2, None),
            Stroke::Dashed => (2.0, Some((6.0, 6.0))),
            Stroke::Dotted => (1.3, Some((2.0, 4.0))),
            Stroke::Thin => (1.3, None),
            Stroke::Fine => (1.0, None),
        };
        let dash = dash.map(|(on, off)| (on * self.unit, off * self.unit));
        drawing.items.push(Item::Lines { lines, ink: drawing.ink(role), width: width * self.unit, dash });
    }

    pub fn mark(self, drawing: &mut Drawing, (x, y): Point, role: Role, mark: Mark) {
        let (ink, rim) = (drawing.ink(role), Ink::solid(drawing.paper));
        let disc = |radius: f64, ink| Item::Circle { centre: (x, y), radius: radius * self.unit, ink, ring: None };
        let around = |size: f64, corners: &[Point]| -> Vec<Point> {
            corners.iter().map(|corner| (x + corner.0 * size * self.unit, y + corner.1 * size * self.unit)).collect()
        };
        let diamond = |size, ink| Item::Polygon(around(size, &[(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)]), ink);
        match mark {
            Mark::Speck => drawing.items.push(disc(1.8, ink.at(0.8))),
            Mark::Point => drawing.items.extend([disc(4.9, rim), disc(3.8, ink)]),
            Mark::Diamond => drawing.items.extend([diamond(8.5, rim), diamond(6.5, ink)]),
            Mark::Ring => drawing.items.push(Item::Circle {
                centre: (x, y),
                radius: 3.5 * self.unit,
                ink,
                ring: Some(1.4 * self.unit),
            }),
            Mark::Cross => {
                let lines = [1.0, -1.0].map(|sign| around(3.2, &[(-1.0, -sign), (1.0, sign)])).to_vec();
                drawing.items.push(Item::Lines { lines, ink, width: 1.4 * self.unit, dash: None });
            }
        }
    }
}

/// The translucent ink of a band or a stretch.
pub fn wash(drawing: &Drawing, layer: &Layer) -> Ink {
    match layer.shape {
        Shape::Stretch(..) => drawing.ink(layer.role).at(0.16),
        _ => Ink::solid(palette::band_ink(layer.role, drawing.theme)).at(palette::BAND_OPACITY),
    }
}

/// A chart in its place on a drawing.
pub struct Frame<'a> {
    pub chart: &'a Chart,
    pub axes: &'a Axes,
    pub area: Area,
    pub weight: Weight,
}

impl Frame<'_> {
    /// A point outside is moved to the edge.
    fn nearest(&self, (x, y): Point) -> Point {
        self.area.at((self.axes.x.share(x).clamp(0.0, 1.0), self.axes.y.share(y).clamp(0.0, 1.0)))
    }

    /// The visible pieces of a line.
    fn trace(&self, points: &[Point]) -> Vec<Vec<Point>> {
        let mut pieces: Vec<Vec<Point>> = Vec::new();
        for (from, to) in points.windows(2).filter_map(|pair| self.axes.clip(pair[0], pair[1])) {
            let (from, to) = (self.area.at(from), self.area.at(to));
            match pieces.last_mut() {
                Some(piece) if piece.last() == Some(&from) => piece.push(to),
                _ => pieces.push(vec![from, to]),
            }
        }
        pieces
    }

    fn marks(&self, drawing: &mut Drawing, points: impl Iterator<Item = Point>, role: Role, mark: Mark) {
        points
            .filter_map(|point| self.axes.locate(point))
            .for_each(|at| self.weight.mark(drawing, self.area.at(at), role, mark));
    }

    /// `lines` below the point, or just above it for 0.
    fn label(&self, drawing: &mut Drawing, at: Point, lines: usize, text: crate::figure::Span) {
        let Some(at) = self.axes.locate(at).filter(|_| !text.text.is_empty()) else { return };
        let ((x, y), font, text) = (self.area.at(at), self.weight.font, [text]);
        let y = (y + font.size * (1.3 * lines as f64 - 0.35)).max(self.area.top + font.size);
        let fits = x + font.size + font.width(&text) < self.area.left + self.area.width;
        let (x, anchor) = if fits { (x + 0.4 * font.size, Anchor::Start) } else { (x - 0.4 * font.size, Anchor::End) };
        drawing.text((x, y), anchor, font, &text);
    }

    fn band(&self, drawing: &mut Drawing, layer: &Layer, edges: &[[f64; 3]]) {
        for run in edges.split(|edge| !edge.iter().sum::<f64>().is_finite()).filter(|run| run.len() > 1) {
            let upper = run.iter().map(|edge| (edge[0], edge[2]));
            let outline = upper.chain(run.iter().rev().map(|edge| (edge[0], edge[1])));
            drawing
                .items
                .push(Item::Polygon(outline.map(|corner| self.nearest(corner)).collect(), wash(drawing, layer)));
        }
    }

    fn heat(&self, drawing: &mut Drawing, heat: &Heat) {
        let (rows, columns) = heat.values.dim();
        let corner = |row: usize, column: usize| {
            self.nearest((self.chart.x.at(column as f64 / columns as f64), self.chart.y.at(row as f64 / rows as f64)))
        };
        let mut classes: Vec<(Role, Vec<Area>)> = Vec::new();
        for ((row, column), _) in heat.values.indexed_iter() {
            let Some(role) = heat.role(row, column) else { continue };
            let ((left, top), (right, bottom)) = (corner(row + 1, column), corner(row, column + 1));
            let cell = Area { left, top, width: right - left, height: bottom - top };
            match classes.iter_mut().find(|class| class.0 == role) {
                Some(class) => class.1.push(cell),
                None => classes.push((role, vec![cell])),
            }
        }
        for (role, cells) in classes {
            drawing.items.push(Item::Boxes(cells, drawing.ink(role).rgb));
        }
    }

    /// `earlier` counts the labelled vertical lines before this layer, so that their labels do not meet.
    fn layer(&self, drawing: &mut Drawing, layer: &Layer, earlier: usize) {
        let (role, x, y) = (layer.role, self.axes.x.range, self.axes.y.range);
        match &layer.shape {
            Shape::Band { edges, .. } => self.band(drawing, layer, edges),
            Shape::Curve(points, stroke) => {
                self.weight.stroke(drawing, self.trace(points), role, *stroke);
                let lone = points.split(|point| !(point.0 + point.1).is_finite()).filter(|run| run.len() == 1);
                self.marks(drawing, lone.map(|run| run[0]), role, Mark::Speck);
            }
            Shape::Marks(points, mark) => self.marks(drawing, points.iter().copied(), role, *mark),
            Shape::Vertical(at, text) => {
                let line = self.trace(&[(*at, y.0), (*at, y.1)]);
                // On a heat map the line may lie on any colour, so it has a backing.
                if self.chart.heat().is_some() {
                    let (ink, width) = (Ink::solid(drawing.paper), 2.0 * self.weight.unit);
                    drawing.items.push(Item::Lines { lines: line.clone(), ink, width, dash: None });
                }
                self.weight.stroke(drawing, line, role, Stroke::Dotted);
                self.label(drawing, (*at, y.1), earlier + 1, role.span(text));
            }
            Shape::Horizontal(at, text) => {
                self.weight.stroke(drawing, self.trace(&[(x.0, *at), (x.1, *at)]), role, Stroke::Dotted);
                self.label(drawing, (x.0, *at), 0, role.span(text));
            }
            Shape::Label(at, text) => self.label(drawing, *at, 0, role.span(text)),
            Shape::Stretch(from, to) => {
                let ((left, top), (right, _)) = (self.nearest((*from, y.1)), self.nearest((*to, y.1)));
                let width = (right - left).max(3.0 * self.weight.unit);
                let strip = Area { left: (left + right - width) / 2.0, top, width, ..self.area };
                drawing.items.push(Item::Polygon(strip.outline(), wash(drawing, layer)));
            }
            Shape::Heat(heat) => self.heat(drawing, heat),
        }
    }

    /// Faint lines at the ticks, and the layers over them.
    pub fn draw(&self, drawing: &mut Drawing, x_ticks: &[Tick], y_ticks: &[Tick]) {
        let (area, width) = (self.area, self.weight.unit.round().max(1.0));
        let across =
            y_ticks.iter().map(|tick| Area { top: self.nearest((0.0, tick.0)).1 - width / 2.0, height: width, ..area });
        let down = x_ticks.iter().map(|tick| Area { left: self.nearest((tick.0, 0.0)).0 - width / 2.0, width, ..area });
        if self.chart.heat().is_none() {
            let faint = palette::blend(drawing.paper, drawing.ink(Role::Plain).rgb, 0.09);
            drawing.items.push(Item::Boxes(across.chain(down).collect(), faint));
        }
        let mut labelled = 0;
        for layer in &self.chart.layers {
            self.layer(drawing, layer, labelled);
            labelled += usize::from(matches!(&layer.shape, Shape::Vertical(_, text) if !text.is_empty()));
        }
    }
}
