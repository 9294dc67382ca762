//! The page of the prior: what the model believes before it sees any data.

use super::statement;
use crate::figure::{
    Axis, AxisKind, Chart, Heat, Layer, Panel, PanelHeight::*, Ramp, Role, Screen, Shape, Stroke, Text, side_by_side,
};
use crate::jobs::Latest;
use crate::numeric::extent;
use crate::numeric::stats::band_multiplier;
use crate::study::lengthscale::prior::{Portrait, PriorDraws};
use crate::text::{number, significant};

fn along(portrait: &Portrait, values: &[f64]) -> Vec<(f64, f64)> {
    portrait.x.iter().copied().zip(values.iter().copied()).collect()
}

fn kernel(study: &PriorDraws, portrait: &Portrait, input: &str) -> Panel {
    let middle = number((study.range.0 + study.range.1) / 2.0);
    let layers = vec![Layer::curve("kernel", Role::Exact, Stroke::Solid, along(portrait, &portrait.kernel)).unlisted()];
    let y =
        |(_, high): (f64, f64)| Axis::exactly(&format!("k({input}, {middle})"), AxisKind::Linear, (0.0, 1.05 * high));
    Panel::chart("Kernel", Chart::fitted(Axis::exactly(input, AxisKind::Linear, study.range), y, layers))
}

fn draws(study: &PriorDraws, portrait: &Portrait, input: &str) -> Panel {
    let halves = portrait.variances.iter().map(|variance| band_multiplier(0.95) * variance.sqrt());
    let mut layers =
        vec![Layer::band("95% band", false, portrait.x.iter().zip(halves).map(|(&x, half)| [x, -half, half]))];
    let draw = |(index, draw): (usize, &Vec<f64>)| {
        Layer::curve(format!("draw {}", index + 1), Role::Nth(index + 1), Stroke::Thin, along(portrait, draw))
    };
    layers.extend(portrait.draws.iter().enumerate().map(draw));
    // Three sd hold nearly every draw, so the axis stays still from one to the next.
    let least = 3.0 * extent(portrait.variances.iter().copied()).map_or(1.0, |range| range.1).sqrt();
    let y = |(low, high): (f64, f64)| Axis::symmetric("f at σ² = 1", least.max(high).max(-low));
    Panel::chart("Draws from the prior", Chart::fitted(Axis::exactly(input, AxisKind::Linear, study.range), y, layers))
}

fn matrix(portrait: &Portrait) -> Panel {
    let (count, most) = (portrait.matrix.nrows(), extent(portrait.matrix.iter().copied()).map_or(1.0, |range| range.1));
    let limits = (1..7).map(|class| most * f64::from(class) / 7.0).collect();
    let heat = Heat { values: portrait.matrix.clone(), limits, ramp: Ramp::Rising };
    let axis = |label| Axis::exactly(label, AxisKind::Whole, (0.5, count as f64 + 0.5));
    let swatches = (0..7).map(|class| Role::Heat(Ramp::Rising, class).span(" "));
    let key = [Role::Dim.span("0 ")].into_iter().chain(swatches).chain([Role::Dim.span(format!(" {}", number(most)))]);
    let layers = vec![Layer::new("covariance", Role::Plain, Shape::Heat(heat))];
    let chart = Chart { key: key.collect(), ..Chart::new(axis("point"), axis("point"), layers) };
    Panel::chart(format!("Covariance of {count} points"), chart)
}

fn sentence(study: &PriorDraws, portrait: &Portrait) -> Text {
    let Some(&lengthscale) = study.covariance.main.lengthscales.first() else {
        return statement(
            "No lengthscale",
            "This prior starts at 0 and spreads out without end, so only σ² is left to estimate.",
        );
    };
    let (half, far) = (number((study.range.1 - study.range.0) / 2.0), portrait.kernel[0]);
    let correlation = if far < 0.005 {
        "under 0.01".into()
    } else if far > 0.995 {
        "over 0.99".into()
    } else {
        significant(far, 2)
    };
    let matrix = &portrait.matrix;
    let closest = extent((1..matrix.nrows()).map(|i| matrix[(i, i - 1)])).map_or(0.0, |range| range.1);
    let rest = format!(
        "The longer λ is, the flatter the draws and the more alike the matrix's rows. At λ = {} the closest points' correlation is short of 1 by {}.",
        number(lengthscale),
        if closest < 1.0 - 1e-15 { significant(1.0 - closest, 2) } else { "less than 1e-15".into() },
    );
    statement(&format!("Correlation {correlation} at distance {half}"), rest)
}

pub fn page(latest: &Latest<PriorDraws>, input: &str) -> Screen {
    Screen {
        panels: vec![
            latest.panel("Kernel", |study, portrait| kernel(study, portrait, input)),
            latest.panel("Draws from the prior", |study, portrait| draws(study, portrait, input)),
            latest.panel("Covariance", |_, portrait| matrix(portrait)),
        ],
        wide: vec![(3, vec![(0, Share(2)), (1, Share(3))]), (2, vec![(2, Share(1))])],
        compact: side_by_side([0, 1]),
        sentence: latest.sentence(sentence),
        ..Screen::default()
    }
}
