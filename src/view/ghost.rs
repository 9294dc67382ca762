//! Pinned curves, which stay behind the live ones while settings change.

use super::labelled;
use crate::figure::{Chart, Layer, Role, Screen, Shape, Stroke};

const NAME: &str = "pinned";

/// A chart's main curve, and the edges of its band.
fn traces(chart: &Chart) -> Vec<Layer> {
    let trace = |stroke, points: Vec<_>| Layer::curve(NAME, Role::Ghost, stroke, points).unlisted();
    let mut traces = Vec::new();
    for layer in &chart.layers {
        match &layer.shape {
            Shape::Band { edges, is_envelope: false } if !matches!(layer.role, Role::Fan(_)) => traces.extend(
                [1, 2].map(|side| trace(Stroke::Thin, edges.iter().map(|edge| (edge[0], edge[side])).collect())),
            ),
            Shape::Curve(points, Stroke::Solid | Stroke::Thin)
                if layer.listed && !matches!(layer.role, Role::Dim | Role::Frame | Role::Truth) =>
            {
                traces.push(trace(Stroke::Dashed, points.clone()))
            }
            _ => {}
        }
    }
    traces.iter_mut().take(1).for_each(|first| first.listed = true);
    traces
}

pub fn add(screen: &mut Screen, pinned: &Screen) {
    for (panel, old) in screen.panels.iter_mut().zip(&pinned.panels) {
        panel.updating = panel.updating.or(old.updating);
        let is_comparable =
            |(new, old): &(&mut Chart, &Chart)| new.x.label == old.x.label && new.y.label == old.y.label;
        if let Some((chart, old)) = panel.as_chart_mut().zip(old.as_chart()).filter(is_comparable) {
            let traces = traces(old);
            if !traces.is_empty() {
                chart.y.include(old.y.range);
            }
            chart.layers.splice(..0, traces);
        }
    }
    let changed = pinned.header.iter().filter(|pair| !screen.header.contains(pair) && pair.0 != "H");
    let changes: Vec<String> = changed.map(|(label, value)| format!("{label} {value}")).collect();
    screen.header.push(labelled(NAME, if changes.is_empty() { "as now".into() } else { changes.join(", ") }));
}
