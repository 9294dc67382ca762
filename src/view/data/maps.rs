//! View 4's maps of two inputs: the mean with the data, and the sd with the misses and what no test speaks for.

use ndarray::Array2;

use crate::figure::{Axis, Chart, Heat, Layer, Mark, Panel, Point, Ramp, Role, Shape, Text};
use crate::input::Variable;
use crate::jobs::Latest;
use crate::numeric::stats::quantile;
use crate::study::diagnosis::Diagnosis;
use crate::study::surface::{Field, Surface};
use crate::text;
use crate::view::fitted::no_band;

const CLASSES: usize = 7;

/// Even classes over all but the most extreme of the values.
fn heat(values: &Array2<f64>) -> Option<Heat> {
    let known: Vec<f64> = values.iter().copied().filter(|own| own.is_finite()).collect();
    let [low, high] = [0.01, 0.99].map(|share| (!known.is_empty()).then(|| quantile(known.clone(), share)));
    let (low, high) = low.zip(high)?;
    let limits = (1..CLASSES).map(|class| low + (high - low) * class as f64 / CLASSES as f64).collect();
    Some(Heat { values: values.clone(), limits, ramp: Ramp::Rising })
}

/// The swatches between the first limit and the last.
fn key(heat: &Heat) -> Text {
    let (low, high) = (heat.limits[0], heat.limits[CLASSES - 2]);
    let end = |side: char, value: f64| {
        Role::Dim.span(format!(" {side}{} ", text::place(value, (high - low) * 10.0, &Variable::number(""))))
    };
    [end('<', low)]
        .into_iter()
        .chain((0..CLASSES).map(|class| Role::Heat(heat.ramp, class).span(" ")))
        .chain([end('>', high)])
        .collect()
}

fn map(title: String, field: &Field, values: &Array2<f64>, diagnosis: &Diagnosis, marks: Vec<Layer>) -> Panel {
    let Some(heat) = heat(values) else { return no_band(&title) };
    let [x, y] = [0, 1].map(|input| Axis::along(&diagnosis.variables[input], field.ranges[input]));
    let key = key(&heat);
    let layers = [vec![Layer::new(&title, Role::Plain, Shape::Heat(heat)).unlisted()], marks].concat();
    Panel::chart(title, Chart { key, ..Chart::new(x, y, layers) })
}

/// A dot in some of the cells that no test speaks for.
fn untested(field: &Field, diagnosis: &Diagnosis) -> Vec<Point> {
    const DOTS_ALONG: usize = 40;
    let stride = field.places.nrows().div_ceil(DOTS_ALONG);
    let some = field.places.indexed_iter().filter(|((row, column), _)| row % stride == 0 && column % stride == 0);
    some.filter(|own| !diagnosis.reach.locate(own.1).1).map(|(_, at)| (at[0], at[1])).collect()
}

pub fn panels(latest: &Latest<Surface>, diagnosis: &Diagnosis) -> [Panel; 2] {
    let mean = |_: &Surface, field: &Field| {
        // The sd shows where very many rows lie, and dots would hide the map.
        let data = field.data.iter().copied().filter(|_| !field.is_sample);
        let dots =
            Layer::marks("data", Role::Strong, if field.data.len() > 250 { Mark::Speck } else { Mark::Point }, data);
        let title = format!(
            "{}: the {}",
            diagnosis.output,
            if diagnosis.parameters.transform.power() == 1.0 { "mean" } else { "median" }
        );
        map(title, field, &field.medians, diagnosis, vec![dots]).noting(if field.is_sample {
            ""
        } else {
            "dots: the data"
        })
    };
    let sd = |_: &Surface, field: &Field| {
        let untested = untested(field, diagnosis);
        let note = format!(
            "×: missed when left out{}{}",
            if field.is_sample { ", in a sample" } else { "" },
            if untested.is_empty() { "" } else { "; dots: untested" }
        );
        let marks = vec![
            Layer::marks("untested", Role::Cv, Mark::Speck, untested),
            Layer::marks("missed", Role::Matched, Mark::Cross, field.missed.clone()),
        ];
        map("The sd of a new reading".into(), field, &field.sds, diagnosis, marks).noting(note)
    };
    [latest.panel("The mean", mean), latest.panel("The sd", sd)]
}
