//! The posterior on the truth, and the error inside each band.

use super::role;
use crate::figure::{Axis, Chart, Layer, Mark, Panel, Role, Spacing, Stroke};
use crate::numeric::stats::band_multiplier;
use crate::numeric::{extent, largest_magnitude};
use crate::study::scale::Estimator;
use crate::study::scale::picture::{Drawing, Picture};
use crate::text;
use crate::truth::{Family, POINTS_A_CELL, refinement};

fn why_no_band(picture: &Picture, estimator: Estimator) -> &'static str {
    match estimator {
        Estimator::Matched if picture.n < crate::gp::matched::FEWEST_POINTS => "the matched band needs 5 points",
        Estimator::Icv if picture.n <= picture.scenario.model.icv_ends.saturating_mul(2) => {
            "ICV has no interior points"
        }
        _ => "no band: only rounding is left",
    }
}

pub fn posterior(picture: &Picture, drawing: &Drawing, estimator: Estimator) -> Panel {
    let (profile, level) = (&drawing.whole, picture.scenario.model.level);
    let multiplier = band_multiplier(level);
    let edge = |i: usize| {
        let half = multiplier * profile.sd(&drawing.scales, estimator, i);
        [profile.x[i], profile.means[i] - half, profile.means[i] + half]
    };
    let band = Layer::band(format!("{} band", text::level(level)), drawing.is_envelope, (0..profile.x.len()).map(edge));
    let note = if band.heights().iter().any(|y| y.is_finite()) {
        if drawing.is_envelope { "each column's extremes; + zooms in" } else { "" }
    } else {
        why_no_band(picture, estimator)
    };
    // Of many cells the mean's range is drawn over the truth's, which shows as a fringe. Otherwise the two take turns.
    let is_rough = picture.scenario.truth.smoothness < 1.0 && picture.scenario.truth.family != Family::Smooth;
    let truth_stroke = if drawing.is_envelope && is_rough { Stroke::Thin } else { Stroke::Solid };
    let layers = vec![
        band,
        Layer::curve("truth", Role::Plain, truth_stroke, drawing.truth.clone()),
        Layer::curve(
            "mean",
            role(estimator),
            Stroke::Solid,
            profile.x.iter().copied().zip(profile.means.iter().copied()),
        ),
        Layer::marks(
            "data",
            Role::Strong,
            if drawing.data.len() > 48 { Mark::Speck } else { Mark::Point },
            drawing.data.clone(),
        ),
    ];
    // The axis follows the truth, which stays as N and the estimator change, unless the band goes well past it.
    let (low, high) = extent(drawing.truth.iter().chain(&drawing.data).map(|point| point.1)).unwrap_or((0.0, 1.0));
    let y = |(least, most): (f64, f64)| {
        Axis::around("f", (least.min(low - 0.12 * (high - low)), most.max(high + 0.12 * (high - low))))
    };
    Panel::chart("Posterior", Chart::fitted(Axis::exactly("x", Spacing::Linear, picture.window), y, layers))
        .noting(note)
}

pub fn close_up(picture: &Picture, drawing: &Drawing, estimator: Estimator) -> Panel {
    let (close, multiplier) = (&drawing.close, band_multiplier(picture.scenario.model.level));
    let halves = |estimator| {
        (0..close.profile.x.len())
            .map(|i| multiplier * close.profile.sd(&drawing.scales, estimator, i))
            .collect::<Vec<f64>>()
    };
    let (x, own) = (&close.profile.x, halves(estimator));
    let errors: Vec<f64> = close.errors.iter().map(|error| error.1).collect();
    let y = Axis::symmetric("f − mean", largest_magnitude(&own).max(largest_magnitude(&errors)) * 1.02);
    let mut layers =
        vec![Layer::band(estimator.title(), false, x.iter().zip(&own).map(|(&x, &half)| [x, -half, half]))];
    let mut beyond = Vec::new();
    // The rivals are outlined where that says something: not far outside the chart, nor on top of each other.
    let mut drawn = vec![largest_magnitude(&own)];
    for rival in Estimator::SCALES.into_iter().filter(|&rival| rival != estimator) {
        let (half, mirrored) = (halves(rival), x.iter().rev().chain([&f64::NAN]).chain(x));
        let size = largest_magnitude(&half);
        if size > 2.0 * y.range.1 {
            beyond.push(format!(
                "{} is {} as wide",
                rival.title(),
                text::times(size / drawn[0].max(f64::MIN_POSITIVE))
            ));
        } else if size > 0.0 && drawn[1..].iter().all(|other| (other - size).abs() > 0.05 * y.range.1) {
            let outline = half.iter().rev().copied().chain([f64::NAN]).chain(half.iter().map(|half| -half));
            layers.push(Layer::curve(rival.title(), role(rival), Stroke::Dotted, mirrored.copied().zip(outline)));
            drawn.push(size);
        }
    }
    let known = refinement(picture.n);
    layers.push(if known < 8 {
        Layer::marks("error", Role::Plain, Mark::Diamond, close.errors.clone())
    } else {
        Layer::curve("error", Role::Plain, Stroke::Solid, close.errors.clone())
    });
    layers.push(Layer::marks("data", Role::Strong, Mark::Point, close.data.clone()).unlisted());
    let title = match known {
        POINTS_A_CELL.. => "Error inside the band".into(),
        _ => format!("Error, known at {known} points a cell"),
    };
    let rounding = errors.is_empty().then(|| "the error is only rounding".into());
    let note = rounding.or(beyond.into_iter().next().filter(|_| drawn[0] > 0.0)).unwrap_or_default();
    Panel::chart(title, Chart::new(Axis::exactly("x", Spacing::Linear, close.window), y, layers)).noting(note)
}
