//! The second page: how the estimate and the prediction answer a small change in the data.

use crate::figure::{Axis, AxisKind, Chart, Layer, Mark, Panel, Point, Role, Screen, Stroke, Text};
use crate::gp::Model;
use crate::gp::Status;
use crate::jobs::Board;
use crate::numeric::extent;
use crate::settings::Settings;
use crate::study::data::{Source, Subject};
use crate::study::lengthscale::Example;
use crate::study::lengthscale::remedies::Remedy;
use crate::study::lengthscale::stability::{Stability, StabilityRow, Sweep};
use crate::text;
use crate::view::sentence;

const PERTURBATIONS: [f64; 9] = [1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9];

/// A sweep with its name and colour.
pub type Named<'a> = (String, Role, &'a Sweep);

fn points(sweep: &Sweep, pick: impl Fn(&StabilityRow) -> Option<f64>) -> Vec<Point> {
    let mut points: Vec<Point> =
        sweep.rows.iter().map(|row| (row.perturbation.abs().log10(), pick(row).map_or(f64::NAN, f64::log10))).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points
}

fn chart(
    label: &str,
    sweeps: &[Named],
    pick: fn(&StabilityRow) -> Option<f64>,
    slope: fn(&Sweep) -> Option<f64>,
) -> Chart {
    let sizes = sweeps.iter().flat_map(|named| &named.2.rows).map(|row| row.perturbation.abs().log10());
    let (low, high) = extent(sizes).unwrap_or((-9.0, -1.0));
    let layers = sweeps.iter().enumerate().flat_map(|(index, (name, role, sweep))| {
        let short = if index == 0 { name } else { "remedy" };
        let curve = Layer::curve(
            slope(sweep).map_or(short.into(), |slope| format!("{short} ({})", text::slope(slope))),
            *role,
            Stroke::Solid,
            points(sweep, pick),
        );
        [curve, Layer::marks(name, *role, Mark::Point, points(sweep, pick)).unlisted()]
    });
    Chart::fitted(
        Axis::exactly("ε", AxisKind::Log, (low - 0.3, high + 0.3)),
        |range| Axis::decades(label, range),
        layers.collect(),
    )
}

pub fn panels(sweeps: &[Named]) -> Vec<Panel> {
    let mut estimates = chart("estimate of λ", sweeps, |row| row.lengthscale, |sweep| sweep.lengthscale_slope);
    for (_, role, sweep) in sweeps {
        let infinite = sweep
            .rows
            .iter()
            .filter(|row| row.status == Status::Unbounded)
            .map(|row| (row.perturbation.abs().log10(), estimates.y.range.1));
        estimates.layers.push(Layer::marks("∞", *role, Mark::Cross, infinite.collect::<Vec<_>>()));
    }
    let distances = chart("Hellinger distance", sweeps, |row| row.hellinger, |sweep| sweep.hellinger_slope);
    let panel = |title: &str, chart: Chart, why: &str| match chart.legend().count() {
        0 => Panel::message(title, Role::Dim.span(why)),
        _ => Panel::chart(title, chart).noting("slopes in brackets"),
    };
    vec![
        panel("λ against ε", estimates, "At no ε is there an estimate: λ tends to 0, or is out of reach."),
        panel(
            "Hellinger distance against ε",
            distances,
            "The prediction does not move by more than rounding, or has no band.",
        ),
    ]
}

/// Whether the sweep is stable, if it shows that, and what it shows.
fn describe(sweep: &Sweep) -> (Option<bool>, String) {
    let measured = sweep.rows.iter().filter(|row| row.hellinger.is_some());
    let last =
        measured.min_by(|a, b| a.perturbation.abs().total_cmp(&b.perturbation.abs())).and_then(|row| row.hellinger);
    let (Some(slope), Some(distance)) = (sweep.hellinger_slope, last) else {
        return (None, "fewer than two distances stand clear of rounding, so there is no trend to read".into());
    };
    let (slope_text, distance_text) = (text::slope(slope), text::significant(distance, 2));
    match slope {
        0.5.. => (Some(true), format!("halving ε moves the prediction less and less (slope {slope_text})")),
        ..0.1 if distance > 0.01 => {
            (Some(false), format!("halving even the smallest ε moves the prediction by a distance of {distance_text}"))
        }
        _ => (None, format!("the distance is {distance_text} at the smallest ε, with slope {slope_text}")),
    }
}

/// The first sweep is the plain one, and any second has the remedy.
pub fn summary(sweeps: &[Named]) -> Text {
    let (is_stable, plain) = describe(sweeps[0].2);
    let growth = sweeps[0].2.lengthscale_slope.filter(|slope| *slope < -0.05);
    let growth = growth.map(|slope| format!("λ grows like ε^{} and ", text::significant(slope, 2))).unwrap_or_default();
    let remedy = sweeps.get(1).map(|(name, _, sweep)| (name, describe(sweep)));
    let rest = remedy.as_ref().map(|(name, (_, effect))| format!(" With {name}, {effect}.")).unwrap_or_default();
    let (is_sound, lead) = match (is_stable, remedy.map_or(is_stable, |remedy| remedy.1.0)) {
        (Some(false), Some(true)) => (true, "Remedied"),
        (_, Some(true)) => (true, "Well posed"),
        (_, Some(false)) => (false, "Ill-posed"),
        (_, None) => (false, "Unclear"),
    };
    sentence(is_sound, lead, format!("As ε falls, {growth}{plain}.{rest}"))
}

pub fn page(settings: &Settings, open: &Subject, along: usize, board: &Board) -> Screen {
    let (source, perturbations) = match &open.source {
        Source::Example(example) => {
            (Source::Example(Example { epsilon: 0.0, ..example.clone() }), Some(PERTURBATIONS.to_vec()))
        }
        file => (file.clone(), None),
    };
    let study = |model: Model| Stability {
        subject: Subject { source: source.clone(), model },
        at: None,
        perturbations: perturbations.clone(),
        along,
    };
    let mean = settings.shape.mean();
    // The paper's model, with σ² = 1 and mean 0, means nothing in a file's units.
    let bare = if settings.uses_file { open.model.clone() } else { Remedy::None.applied(&open.model, mean) };
    let first_name = if settings.uses_file { "this model" } else { "no remedy" };
    let plain = board.ask(study(bare.clone()));
    let remedied = (bare != open.model).then(|| board.ask_as(1, study(open.model.clone()), true));
    let name = |model: &Model| {
        Remedy::of(model, mean).map_or("these settings".into(), |remedy| super::remedies::name(remedy, model))
    };
    let second = remedied
        .as_ref()
        .and_then(|latest| latest.shown())
        .map(|(study, sweep)| (name(&study.subject.model), Role::Exact, sweep));
    let sweeps: Vec<Named> =
        plain.output().map(|sweep| (first_name.into(), Role::Float, sweep)).into_iter().chain(second).collect();
    let panel = |index: usize| {
        let panel = plain
            .panel(["λ against ε", "Hellinger distance against ε"][index], |_, _| panels(&sweeps).remove(index));
        remedied.iter().fold(panel, |panel, latest| latest.marking(panel))
    };
    let sentence = remedied.iter().fold(plain.sentence(|_, _| summary(&sweeps)), |text, latest| latest.dimming(text));
    Screen::side_by_side(Vec::new(), vec![panel(0), panel(1)], sentence)
}
