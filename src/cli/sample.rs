//! `gpscope sample`.

use color_eyre::Result;

use super::{Run, output};
use crate::figure::{Axis, AxisKind, Chart, Layer, Panel, Role, Screen, Stroke};
use crate::study::reduce::{BUCKETS, extremes};
use crate::study::scale::path::sample;
use crate::view::scale::describe_truth;

#[derive(serde::Serialize)]
struct Columns<'a> {
    x: &'a [f64],
    y: &'a [f64],
}

pub fn run(run: &Run) -> Result<()> {
    let scenario = run.settings.scenario();
    let (x, y) = sample(&scenario, run.settings.n)?;
    run.figure(|| {
        let points = extremes(0..x.len(), 2 * BUCKETS, |i| y[i]).into_iter().map(|i| (x[i], y[i]));
        let layers = vec![Layer::curve("sample", Role::Plain, Stroke::Thin, points).unlisted()];
        let chart =
            Chart::fitted(Axis::exactly("x", AxisKind::Linear, (0.0, 1.0)), |range| Axis::around("y", range), layers);
        Ok(Screen::side_by_side(describe_truth(&scenario), vec![Panel::chart("Sample", chart)], Vec::new()))
    })?;
    if run.settings.options.json {
        return output::json(&Columns { x: &x, y: &y });
    }
    output::stream(|out| {
        writeln!(out, "x,y")?;
        x.iter().zip(&y).try_for_each(|(x, y)| writeln!(out, "{x:?},{y:?}"))
    })
}
