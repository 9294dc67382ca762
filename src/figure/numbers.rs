//! The numbers behind a screen, as one long CSV table.

use super::{Axis, AxisKind, Body, Chart, Screen, Shape};
use crate::input::date;
use crate::text::{exact, from_log10};

/// Users' text as a CSV cell that no spreadsheet takes for a formula.
pub fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text.into() }
}

fn coordinate(axis: &Axis, value: f64) -> String {
    match axis.spacing {
        _ if !value.is_finite() => String::new(),
        AxisKind::Linear | AxisKind::Whole => exact(value),
        AxisKind::Log if value.abs() < 300.0 => exact(from_log10(value, 12).parse().unwrap_or(f64::NAN)),
        AxisKind::Log => from_log10(value, 9),
        AxisKind::Date => date::iso(value).unwrap_or_default(),
        AxisKind::Clock => date::clock(value),
    }
}

/// Series, x, y, lower, upper and value.
fn chart_rows(chart: &Chart) -> Vec<[String; 6]> {
    let (x, y, none) = (|value| coordinate(&chart.x, value), |value| coordinate(&chart.y, value), String::new);
    let mut rows = Vec::new();
    for layer in &chart.layers {
        let name = || inert(&layer.name);
        match &layer.shape {
            Shape::Band { edges, .. } => {
                rows.extend(edges.iter().map(|edge| [name(), x(edge[0]), none(), y(edge[1]), y(edge[2]), none()]))
            }
            Shape::Curve(points, _) | Shape::Marks(points, _) => {
                rows.extend(
                    points
                        .iter()
                        .filter(|point| point.1.is_finite())
                        .map(|point| [name(), x(point.0), y(point.1), none(), none(), none()]),
                );
            }
            Shape::Heat(heat) => {
                let centre = |axis: &Axis, index: usize, count: usize| axis.at((index as f64 + 0.5) / count as f64);
                let cell = |((row, column), &value): ((usize, usize), &f64)| {
                    let (at_x, at_y) =
                        (centre(&chart.x, column, heat.values.ncols()), centre(&chart.y, row, heat.values.nrows()));
                    [name(), x((at_x * 1e12).round() / 1e12), y(at_y), none(), none(), exact(value)]
                };
                rows.extend(heat.values.indexed_iter().filter(|cell| cell.1.is_finite()).map(cell));
            }
            _ => {}
        }
    }
    rows
}

/// A table's cells appear with their row as the series and their heading as x.
pub fn csv(screen: &Screen) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |panel: &str, row: [String; 6]| {
        writer.write_record([inert(panel)].into_iter().chain(row)).expect("rows of one width are written to memory");
    };
    write("panel", ["series", "x", "y", "lower", "upper", "value"].map(String::from));
    for panel in screen
        .panels
        .iter()
        .enumerate()
        .filter(|(index, _)| screen.zoomed.is_none_or(|zoomed| zoomed == *index))
        .map(|panel| panel.1)
    {
        match &panel.body {
            Body::Chart(chart) => chart_rows(chart).into_iter().for_each(|row| write(&panel.title, row)),
            Body::Table(table) => {
                for row in &table.rows {
                    for (heading, cell) in table.headings.iter().zip(row).skip(1) {
                        write(&panel.title, [&row[0].text, heading, "", "", "", &cell.text].map(inert));
                    }
                }
            }
            Body::Paragraphs(_) => {}
        }
    }
    writer.into_inner().expect("memory takes every write")
}
