//! The band at a chosen λ, and its sd on a log axis, where a narrow band can be told from none.

use crate::figure::{Axis, AxisKind, CURSOR, Chart, Layer, Mark, Panel, Point, Quantity, Role, Stroke};
use crate::gp::MOST_PRECISE_ROWS;
use crate::numeric::extent;
use crate::settings::Settings;
use crate::study::band::Section;
use crate::text::{number, significant};
use crate::view::fitted;

pub fn band(section: &Section, settings: &Settings, title: String, draws: Option<&Vec<Vec<Point>>>) -> Panel {
    let draw = |(index, draw): (usize, &Vec<Point>)| Layer {
        listed: index == 0,
        ..Layer::curve("draws", Role::Dim, Stroke::Thin, draw.clone())
    };
    let lines = draws.into_iter().flatten().enumerate().map(draw).collect();
    // The axis leaves room for the prior's band and does not follow λ, so that the collapse is seen.
    let (low, high) = extent(section.dots.iter().filter(|dot| !dot.is_slope).map(|dot| dot.y)).unwrap_or((0.0, 1.0));
    let y = |_| {
        if settings.uses_file {
            return Axis::around(&section.output, (low - 0.2 * (high - low), high + 0.2 * (high - low)));
        }
        let margin = (0.1 * (high - low)).max(1.0);
        let [bottom, top] = [low.min(-1.0) - margin, high.max(1.0) + margin].map(|end| (2.0 * end).round() / 2.0);
        Axis::exactly(&section.output, AxisKind::Linear, (bottom, top)).of(Quantity::Observations)
    };
    let mut chart = fitted::chart(section, settings.model.level, lines, y);
    if let (Some(point), Ok((inputs, y))) = (settings.point, settings.example().table()) {
        let selected = y.get(point - 1).map(|&y| (inputs[section.along.min(inputs.len() - 1)][point - 1], y));
        chart.layers.push(Layer::marks(CURSOR, Role::Fault, Mark::Diamond, selected).unlisted());
    }
    let sd = match section.probe.1 {
        Some(sd) => format!(
            "sd at {} is {}",
            section.input.as_time(section.probe.0).unwrap_or(number(section.probe.0)),
            significant(sd, 2)
        ),
        None => "no band is left".into(),
    };
    Panel::chart(title, chart).noting(if section.held.is_empty() {
        sd
    } else {
        format!("{}; {sd}", fitted::held(section))
    })
}

/// `prior` is the sd before any data, where σ² is given.
pub fn sd(section: &Section, prior: Option<f64>) -> Panel {
    // At an exact observation the sd is 0, which a log axis has no place for.
    let reach = 1e-9 * (section.range.1 - section.range.0);
    let is_observed =
        |x: f64| section.dots.len() <= MOST_PRECISE_ROWS && section.dots.iter().any(|dot| (dot.x - x).abs() < reach);
    let between_data = section.curve.iter().filter(|(x, _)| !is_observed(*x));
    let logs: Vec<Point> = between_data.filter_map(|(x, band)| Some((*x, band.sd?.log10()))).collect();
    let (x, anchor) = (Axis::along(&section.input, section.range), prior.map(f64::log10));
    let (lowest, highest) =
        extent(logs.iter().map(|point| point.1)).unwrap_or((anchor.unwrap_or(0.0), anchor.unwrap_or(0.0)));
    // The sd dives to 0 at each point, so the axis stops a little below its value between them.
    let between = section.probe.1.map_or(highest, f64::log10).min(highest);
    let (top, floor) = (anchor.unwrap_or(highest).max(highest), (between - 1.5).max(lowest));
    let y = Axis::decades("sd of f", (anchor.map_or(floor, |prior| floor.min(prior - 3.9)), top));
    let mut layers: Vec<Layer> = anchor.map(|prior| Layer::horizontal(Role::Dim, prior, "")).into_iter().collect();
    if logs.iter().any(|point| point.1.is_finite()) {
        layers.push(Layer::curve("sd", Role::Exact, Stroke::Solid, logs).unlisted());
    } else {
        layers.push(Layer::label(Role::Fault, (x.at(0.05), y.at(0.1)), "↓ the sd is 0 everywhere"));
    }
    Panel::chart("The band's width", Chart::new(x, y, layers)).noting(anchor.map_or("", |_| "dotted: without data"))
}
