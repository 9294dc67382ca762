//! A chart in SVG.

use super::document::{Anchor, CHARACTER, Document, LINE, escape, ink};
use crate::figure::{Area, Chart, Layer, Mark, Point, Role, Shape, Stroke};

fn path(points: impl IntoIterator<Item = Point>) -> String {
    points
        .into_iter()
        .enumerate()
        .map(|(i, (x, y))| format!("{}{x:.1} {y:.1}", if i == 0 { 'M' } else { 'L' }))
        .collect()
}

fn stroke(document: &mut Document, path: &str, role: Role, stroke: Stroke) {
    let style = [
        r#"stroke-width="1.5""#,
        r#"stroke-width="1.5" stroke-dasharray="5 5""#,
        r#"stroke-width="0.9""#,
        r#"stroke-width="1.2" stroke-dasharray="2 3""#,
    ][stroke as usize];
    document.add(&format!(r#"<path d="{path}" fill="none" stroke="{}" stroke-linejoin="round" {style}/>"#, ink(role)));
}

fn mark(document: &mut Document, (x, y): Point, role: Role, mark: Mark) {
    let (colour, circle) = (ink(role), |radius: f64| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}""#));
    document.add(&match mark {
        Mark::Speck => format!(r#"{} fill="{colour}"/>"#, circle(1.5)),
        Mark::Point => format!(r#"{} fill="{colour}"/>"#, circle(3.2)),
        Mark::Ring => format!(r#"{} fill="none" stroke="{colour}" stroke-width="1.2"/>"#, circle(3.2)),
        Mark::Cross => {
            format!(r#"<path d="M{x:.1} {y:.1}m-3 -3l6 6m0 -6l-6 6" stroke="{colour}" stroke-width="1.3"/>"#)
        }
        Mark::Diamond => format!(r##"<path d="M{x:.1} {y:.1}m0 -6l6 6l-6 6l-6 -6z" fill="{colour}" stroke="#fff"/>"##),
    });
}

/// Returns where the legend ends.
fn legend(document: &mut Document, area: Area, chart: &Chart) -> f64 {
    let (mut x, mut y) = (area.left, area.top + 13.0);
    if !chart.key.is_empty() {
        document.key((x, y), &chart.key);
        return y + 14.0;
    }
    for layer in chart.legend() {
        let width = 40.0 + CHARACTER * layer.name.chars().count() as f64;
        if x > area.left && x + width > area.left + area.width {
            (x, y) = (area.left, y + LINE);
        }
        match layer.shape {
            Shape::Curve(_, style) => stroke(document, &path([(x, y - 4.0), (x + 18.0, y - 4.0)]), layer.role, style),
            Shape::Marks(_, kind) => mark(document, (x + 11.0, y - 4.0), layer.role, kind),
            _ => document.rectangle(
                Area { left: x, top: y - 10.0, width: 18.0, height: 11.0 },
                &format!(r#"fill="{}""#, ink(layer.role)),
            ),
        }
        document.text((x + 22.0, y), Anchor::Start, &[layer.name.as_str().into()]);
        x += width;
    }
    if x > area.left { y + 14.0 } else { area.top + 8.0 }
}

struct Frame<'c> {
    chart: &'c Chart,
    area: Area,
}

impl Frame<'_> {
    fn pixel(&self, (x, y): Point) -> Point {
        (self.area.left + x * self.area.width, self.area.top + (1.0 - y) * self.area.height)
    }

    /// The visible pieces of a line, with a new piece after each gap.
    fn trace(&self, points: &[Point]) -> String {
        let (mut drawn, mut last) = (String::new(), None);
        for (from, to) in points.windows(2).filter_map(|pair| self.chart.clip(pair[0], pair[1])) {
            let segment = path([from, to].map(|end| self.pixel(end)));
            drawn +=
                if last == Some(from) { segment.find('L').map_or("", |second| &segment[second..]) } else { &segment };
            last = Some(to);
        }
        drawn
    }

    fn label(&self, document: &mut Document, at: Point, offset: f64, role: Role, text: &str) {
        let Some(at) = self.chart.locate(at).filter(|_| !text.is_empty()) else { return };
        let (x, y) = self.pixel(at);
        let fits = x + CHARACTER * (text.chars().count() as f64) < self.area.left + self.area.width;
        let y = (y + offset).max(self.area.top + 13.0);
        document.text(
            (x + if fits { 5.0 } else { -5.0 }, y),
            if fits { Anchor::Start } else { Anchor::End },
            &[role.span(text)],
        );
    }

    fn layer(&self, document: &mut Document, layer: &Layer, order: usize) {
        let (chart, role) = (self.chart, layer.role);
        match &layer.shape {
            Shape::Band { edges, .. } => {
                let corner =
                    |x: f64, y: f64| self.pixel((chart.x.share(x).clamp(0.0, 1.0), chart.y.share(y).clamp(0.0, 1.0)));
                for run in edges.split(|edge| !(edge[1] + edge[2]).is_finite()).filter(|run| run.len() > 1) {
                    let outline = run
                        .iter()
                        .map(|edge| corner(edge[0], edge[2]))
                        .chain(run.iter().rev().map(|edge| corner(edge[0], edge[1])));
                    document.add(&format!(r#"<path d="{}z" fill="{}"/>"#, path(outline), ink(role)));
                }
            }
            Shape::Curve(points, style) => {
                stroke(document, &self.trace(points), role, *style);
                let lone = points.split(|point| !(point.0 + point.1).is_finite()).filter(|run| run.len() == 1);
                lone.filter_map(|run| chart.locate(run[0]))
                    .for_each(|at| mark(document, self.pixel(at), role, Mark::Speck));
            }
            Shape::Marks(points, kind) => points
                .iter()
                .filter_map(|&point| chart.locate(point))
                .for_each(|at| mark(document, self.pixel(at), role, *kind)),
            Shape::Vertical(x, text) => {
                stroke(document, &self.trace(&[(*x, chart.y.range.0), (*x, chart.y.range.1)]), role, Stroke::Dotted);
                self.label(document, (*x, chart.y.range.1), 14.0 * (order + 1) as f64, role, text);
            }
            Shape::Horizontal(y, text) => {
                stroke(document, &self.trace(&[(chart.x.range.0, *y), (chart.x.range.1, *y)]), role, Stroke::Dotted);
                self.label(document, (chart.x.range.0, *y), -4.0, role, text);
            }
            Shape::Label(at, text) => self.label(document, *at, -4.0, role, text),
            Shape::Heat(heat) => {
                let (width, height) =
                    (self.area.width / heat.values.ncols() as f64, self.area.height / heat.values.nrows() as f64);
                for ((row, column), _) in heat.values.indexed_iter() {
                    let (left, top) = (
                        self.area.left + width * column as f64,
                        self.area.top + self.area.height - height * (row + 1) as f64,
                    );
                    // A slight overlap keeps seams from showing between the cells.
                    let cell = Area { left, top, width: width + 0.4, height: height + 0.4 };
                    heat.role(row, column).into_iter().for_each(|class| {
                        document.rectangle(cell, &format!(r#"fill="{}" shape-rendering="crispEdges""#, ink(class)))
                    });
                }
            }
        }
    }
}

pub fn draw(document: &mut Document, whole: Area, chart: &Chart) {
    let top = legend(document, whole, chart);
    let height = whole.top + whole.height - top - 1.7 * LINE;
    let ticks = chart.y.ticks((height / 30.0).min(8.0));
    let gutter = 26.0 + CHARACTER * ticks.iter().map(|tick| tick.1.chars().count()).max().unwrap_or(0).max(5) as f64;
    let frame = Frame { chart, area: Area { left: whole.left + gutter, top, width: whole.width - gutter, height } };
    let is_labelled = |layer: &&Layer| matches!(&layer.shape, Shape::Vertical(_, text) if !text.is_empty());
    for (index, layer) in chart.layers.iter().enumerate() {
        frame.layer(document, layer, chart.layers[..index].iter().filter(is_labelled).count());
    }
    document.rectangle(frame.area, &format!(r#"fill="none" stroke="{}""#, ink(Role::Dim)));
    for (at, label) in ticks {
        let (x, y) = frame.pixel((0.0, chart.y.share(at)));
        stroke(document, &path([(x - 4.0, y), (x, y)]), Role::Dim, Stroke::Thin);
        document.text((x - 7.0, y + 4.0), Anchor::End, &[label.into()]);
    }
    for (at, label) in chart.x.ticks_within(frame.area.width / CHARACTER) {
        let (x, y) = frame.pixel((chart.x.share(at), 0.0));
        stroke(document, &path([(x, y), (x, y + 4.0)]), Role::Dim, Stroke::Thin);
        document.text((x, y + 17.0), Anchor::Middle, &[label.into()]);
    }
    let (x, y) = frame.pixel((0.5, 0.5));
    document.text((x, top + height + 33.0), Anchor::Middle, &[Role::Dim.span(&chart.x.label)]);
    let turned = format!(
        r#"transform="translate({:.1} {y:.1}) rotate(-90)" text-anchor="middle" fill="{}""#,
        whole.left + 11.0,
        ink(Role::Dim)
    );
    document.add(&format!("<text {turned}>{}</text>", escape(&chart.y.label)));
}
