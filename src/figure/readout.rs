//! What a chart holds under the pointer.

use super::{Axis, AxisKind, Chart, Layer, Point, Role, Shape, Text};
use crate::input::date;
use crate::text::{from_log10, number, significant};

/// With the digits that tell a value from others a thousandth of the axis away.
fn value(axis: &Axis, at: f64) -> String {
    let (span, size) = (axis.range.1 - axis.range.0, at.abs().min(axis.range.0.abs().max(axis.range.1.abs())));
    match axis.spacing {
        AxisKind::Linear => significant(at, ((size / span).log10().ceil().max(0.0) as usize + 3).min(17)),
        AxisKind::Whole => at.round().to_string(),
        AxisKind::Log => from_log10(at, 3),
        AxisKind::Date => date::iso(if span > 30.0 { at.floor() } else { at }).unwrap_or_default(),
        AxisKind::Clock => date::clock(at),
    }
}

fn reading(chart: &Chart, layer: &Layer, (x, y): Point, reach: f64) -> Option<String> {
    match &layer.shape {
        Shape::Curve(..) => Some(value(&chart.y, layer.height_at(x)?)),
        Shape::Band { .. } => {
            layer.edges_at(x).map(|(low, high)| format!("{} to {}", value(&chart.y, low), value(&chart.y, high)))
        }
        Shape::Marks(points, _) => {
            let near = points.iter().filter(|point| (point.0 - x).abs() <= reach && point.1.is_finite());
            near.min_by(|a, b| (a.1 - y).abs().total_cmp(&(b.1 - y).abs())).map(|point| value(&chart.y, point.1))
        }
        Shape::Heat(heat) => chart.heat_cell((x, y)).map(|cell| number(heat.values[cell])),
        _ => None,
    }
}

/// The place itself, then each listed series there. A mark counts if it is within `reach` along x.
pub fn read(chart: &Chart, at: Point, reach: f64) -> Text {
    let pair = |role: Role, name: &str, value: String| [role.span(format!("{name} ")), format!("{value}   ").into()];
    let mut text = pair(Role::Dim, &chart.x.label, value(&chart.x, at.0)).to_vec();
    text.extend(pair(Role::Dim, &chart.y.label, value(&chart.y, at.1)));
    for layer in chart.layers.iter().rev().filter(|layer| layer.listed && layer.role != Role::Miss) {
        let role = if matches!(layer.role, Role::Band | Role::Fan(_) | Role::Plain | Role::Strong) {
            Role::Dim
        } else {
            layer.role
        };
        text.extend(reading(chart, layer, at, reach).into_iter().flat_map(|value| pair(role, &layer.name, value)));
    }
    text
}
