//! The figure of `audit` and `validate`: coverage at every level, the shape of z, and z along an input.

use super::z_chart;
use crate::figure::{Axis, AxisKind, Chart, Layer, Panel, PanelHeight::Share, Role, Screen, Stroke};
use crate::numeric::stats::band_multiplier;
use crate::numeric::{largest_magnitude, spaced};
use crate::study::predictions::Predictions;
use crate::study::reduce::{BUCKETS, extremes};
use crate::text;
use crate::verdict::audit::Audit;
use crate::verdict::{HeldOut, Verdict};
use crate::view::{fitted, labelled, sentence};

/// The most points that a QQ plot draws from the bulk of z. The tails are drawn in full.
const QUANTILES: usize = 200;

fn diagonal(name: &str, (low, high): (f64, f64)) -> Layer {
    Layer::curve(name, Role::Dim, Stroke::Dotted, [(low, low), (high, high)])
}

fn calibration(held_out: &HeldOut) -> Panel {
    let mut sizes = held_out.each(|row| row.z.abs());
    sizes.sort_unstable_by(f64::total_cmp);
    let held = |level: f64| sizes.partition_point(|&z| z <= band_multiplier(level)) as f64 / sizes.len() as f64;
    let curve = spaced(0.01, 0.99, 99).into_iter().map(|level| (100.0 * level, 100.0 * held(level)));
    let layers = vec![diagonal("calibrated", (0.0, 100.0)), Layer::curve("held", Role::Exact, Stroke::Solid, curve)];
    let axis = |label| Axis::exactly(label, AxisKind::Linear, (0.0, 100.0));
    Panel::chart("Share held against level", Chart::new(axis("level, %"), axis("held, %"), layers))
        .noting("below the line is too narrow")
}

fn quantiles(held_out: &HeldOut) -> Panel {
    let mut z = held_out.each(|row| row.z);
    z.sort_unstable_by(f64::total_cmp);
    let (n, stride) = (z.len(), z.len().div_ceil(QUANTILES));
    let normal = |rank: usize| {
        let centred = 2.0 * (rank as f64 + 0.5) / n as f64 - 1.0;
        band_multiplier(centred.abs()).copysign(centred)
    };
    let is_drawn = |&rank: &usize| rank % stride == 0 || rank.min(n - 1 - rank) < QUANTILES / 4;
    let points: Vec<(f64, f64)> = (0..n).filter(is_drawn).map(|rank| (normal(rank), z[rank])).collect();
    let x = Axis::symmetric("normal quantile", 1.05 * normal(n - 1));
    let finite: Vec<f64> = z.into_iter().filter(|z| z.is_finite()).collect();
    let y = Axis::symmetric("z", (1.05 * largest_magnitude(&finite)).max(x.range.1));
    let layers = vec![diagonal("normal", x.range), fitted::dots("z", Role::Exact, points)];
    Panel::chart("Quantiles of z = miss ÷ sd", Chart::new(x, y, layers))
}

fn along_input(audit: &Audit, predictions: &Predictions) -> Panel {
    let (held_out, input) = (&predictions.held_out, audit.checks.regions.as_ref().map_or(0, |regions| regions.input));
    let (sorted, variable) = (held_out.sorted_by(held_out.at.input(input)), &predictions.inputs[input]);
    let points =
        extremes(0..sorted.len(), 2 * BUCKETS, |row| sorted[row].1).into_iter().map(|row| sorted[row]).collect();
    let (low, high) = held_out.at.range(input);
    let x = Axis::along(variable, (low - (high - low) / 50.0, high + (high - low) / 50.0));
    Panel::chart(format!("z along {}", variable.name), z_chart(x, points, Some(&audit.checks), input, audit.level))
        .noting(format!("{} inside", text::percent(audit.scores.coverage)))
}

pub fn screen(audit: &Audit, predictions: &Predictions) -> Screen {
    let layout = vec![(2, vec![(0, Share(1)), (1, Share(1))]), (3, vec![(2, Share(1))])];
    Screen {
        header: vec![
            labelled("data", &predictions.description),
            labelled("N", text::count(audit.scores.n)),
            labelled("level", text::level(audit.level)),
        ],
        panels: vec![
            calibration(&predictions.held_out),
            quantiles(&predictions.held_out),
            along_input(audit, predictions),
        ],
        compact: layout.clone(),
        wide: layout,
        sentence: sentence(audit.verdict == Verdict::Calibrated, audit.verdict.title(), &audit.summary),
        ..Screen::default()
    }
}
