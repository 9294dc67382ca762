//! A chart's legend in cells.

use ratatui::style::Color;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, MOSTLY};
use super::sketch::{Dress, dress, is_tagged, mark_glyph};
use super::{Pen, Plot};
use crate::figure::{Chart, Layer, Point, Role, Shape, Stroke, palette};
use crate::numeric::spaced;

/// A sample of the layer, where the colour of its name is not enough.
fn sample(chart: &Chart, layer: &Layer, pen: Pen) -> Option<Span<'static>> {
    let (role, look) = (layer.role, pen.0);
    let sample = match &layer.shape {
        Shape::Band { .. } if look.has_pixels() && pen.paints() => {
            let [red, green, blue] =
                palette::blend(look.paper(), palette::band_ink(role, look.theme()), palette::stacked_opacity(role));
            return Some(Span::raw("  ").style(ratatui::style::Style::new().bg(Color::Rgb(red, green, blue))));
        }
        Shape::Band { .. } if pen.paints() => {
            let fill = if matches!(role, Role::Fan(_)) { role } else { Role::Band };
            return Some(Span::raw(" ").style(pen.style(role).bg(pen.colour(fill))));
        }
        Shape::Band { .. } => Role::Dim.span(palette::band_glyph(role, pen.is_ascii())),
        Shape::Stretch(..) => role.span("└┘"),
        Shape::Marks(_, mark) => role.span(mark_glyph(*mark, pen)),
        Shape::Curve(_, stroke) => match dress(chart, layer, pen) {
            Dress::Rules => role.span("─"),
            Dress::Symbols => role.span(palette::symbol(role)),
            Dress::Dots if *stroke == Stroke::Dotted => role.span("··"),
            Dress::Dots if !pen.has_colour() && is_tagged(role) => role.span(palette::symbol(role)),
            Dress::Dots if !pen.has_colour() => role.span("⠔"),
            Dress::Dots => return None,
        },
        _ => return None,
    };
    Some(pen.span(&sample))
}

/// A later curve, as wide or wider, that runs within a line's width of this one nearly all the way.
fn cover_in_pixels(chart: &Chart, index: usize, plot: &Plot) -> Option<usize> {
    let (places, reach) = (spaced(chart.x.range.0, chart.x.range.1, 20), 0.1 * plot.cell_size().1);
    let own: Vec<Point> = places.into_iter().filter_map(|x| Some((x, chart.layers[index].height_at(x)?))).collect();
    let has = |layer: &Layer, wanted: Stroke| matches!(layer.shape, Shape::Curve(_, stroke) if stroke == wanted);
    (index + 1..chart.layers.len()).rfind(|&other| {
        let other = &chart.layers[other];
        let is_near = |point: &&Point| other.height_at(point.0).is_some_and(|y| (y - point.1).abs() < reach);
        (has(other, Stroke::Solid) || (has(other, Stroke::Thin) && !has(&chart.layers[index], Stroke::Solid)))
            && own.iter().filter(is_near).count() as f64 > MOSTLY * own.len() as f64
    })
}

#[derive(Clone)]
pub struct Entry {
    name: String,
    label: Line<'static>,
    /// Says which curve hides this one.
    remark: Option<Span<'static>>,
}

impl Entry {
    pub fn line(mut self) -> Line<'static> {
        self.label.extend(self.remark);
        self.label
    }
}

pub fn entries(chart: &Chart, plot: &Plot, canvas: &Canvas, pen: Pen) -> Vec<Entry> {
    if !chart.key.is_empty() {
        let label = pen.line(&[&[" ".into()], &chart.key[..], &[" ".into()]].concat());
        return vec![Entry { name: String::new(), label, remark: None }];
    }
    let entry = |(index, layer): (usize, &Layer)| {
        let role = match (&layer.shape, layer.role) {
            (Shape::Band { .. }, _) | (_, Role::Frame) => Role::Dim,
            (_, Role::Strong) => Role::Plain,
            (_, role) => role,
        };
        let mut label = Line::from(" ");
        label.extend(sample(chart, layer, pen).into_iter().flat_map(|sample| [sample, Span::raw(" ")]));
        label.push_span(pen.span(&role.span(format!("{} ", layer.name))));
        let cover = match layer.shape {
            Shape::Curve(..) if matches!(layer.role, Role::Miss | Role::Dim | Role::Frame) => None,
            Shape::Curve(..) if pen.0.has_pixels() => cover_in_pixels(chart, index, plot),
            Shape::Curve(..) => canvas.cover(index),
            _ => None,
        };
        let cover = cover.map(|cover| &chart.layers[cover]).filter(|cover| cover.listed && cover.role != Role::Miss);
        let remark = cover.map(|cover| pen.span(&Role::Dim.span(format!("under {} ", cover.name))));
        Entry { name: layer.name.clone(), label, remark }
    };
    chart.layers.iter().enumerate().filter(|(_, layer)| layer.is_in_legend()).map(entry).collect()
}

/// One legend for several charts, of as many entries as fit. A remark stays if it holds for them all.
pub fn shared(all: impl Iterator<Item = Entry>, width: u16) -> Line<'static> {
    let mut distinct: Vec<Entry> = Vec::new();
    for entry in all {
        match distinct.iter_mut().find(|known| known.name == entry.name) {
            Some(known) => drop(known.remark.take_if(|remark| Some(&*remark) != entry.remark.as_ref())),
            None => distinct.push(entry),
        }
    }
    let mut line = Line::default();
    for entry in distinct.into_iter().map(Entry::line) {
        if line.width() + entry.width() <= width.into() {
            line.extend(entry.spans);
        }
    }
    line
}
