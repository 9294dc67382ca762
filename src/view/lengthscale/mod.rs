//! View 2: where the lengthscale's estimate goes, what that does to the band, and where float64 gives out.

pub mod curves;
mod remedies;
mod sentence;
pub mod stability;

use super::{Board, Cursor, fitted, labelled};
use crate::figure::{Axis, Height::*, Layer, Mark, Panel, Role, Screen, Stroke};
use crate::gp::Model;
use crate::numeric::extent;
use crate::settings::{SHAPES, Settings, name_of};
use crate::study::band::{Band, Draws, Section, Slice};
use crate::study::data::{Source, Subject};
use crate::study::diagnosis::{Diagnose, Diagnosis};
use crate::study::lengthscale::Shape;
use crate::study::lengthscale::profile::{Detail, Lengthscales, Profile};
use crate::study::lengthscale::remedies::{Remedies, Remedy};
use crate::study::lengthscale::surface::Surface;
use crate::text::{maybe, number, significant};

/// The powers of ten that the curves span: to 10⁸, or past the estimate ε^(−1/ν) of nearly constant data.
fn decades(settings: &Settings) -> (f64, f64) {
    let order = settings.model.given_kernel().map_or(2.5, |kernel| kernel.smoothness()).min(settings.n as f64 - 1.0);
    let estimate = if settings.epsilon == 0.0 { 0.0 } else { -settings.epsilon.abs().log10() / order };
    (if settings.n > 12 { -3.0 } else { -2.0 }, (((estimate + 3.0) / 4.0).ceil() * 4.0).clamp(8.0, 40.0))
}

fn posterior(section: &Section, settings: &Settings, title: &str, draws: Option<&Vec<Vec<(f64, f64)>>>) -> Panel {
    let draw = |(index, draw): (usize, &Vec<(f64, f64)>)| Layer {
        listed: index == 0,
        ..Layer::curve("draws", Role::Dim, Stroke::Thin, draw.clone())
    };
    let lines = draws.into_iter().flatten().enumerate().map(draw).collect();
    // The axis leaves room for the prior's band and does not follow λ, so that the collapse is seen.
    let (low, high) = extent(section.dots.iter().filter(|dot| !dot.is_slope).map(|dot| dot.y)).unwrap_or((0.0, 1.0));
    let mut chart = fitted::chart(section, settings.model.level, lines, |_| {
        Axis::around(&section.output, (low.min(0.0) - 1.0, high.max(0.0) + 1.0))
    });
    if let (Some(point), Ok((inputs, y))) = (settings.point, settings.example().table()) {
        let selected = y.get(point - 1).map(|&y| (inputs[section.along.min(inputs.len() - 1)][point - 1], y));
        chart.layers.push(Layer::marks(format!("point {point}"), Role::Fault, Mark::Diamond, selected));
    }
    let sd = match section.probe.1 {
        Some(sd) => format!("sd at {} is {}", number(section.probe.0), significant(sd, 2)),
        None => "no band is left".into(),
    };
    Panel::chart(title, chart).noting(if section.held.is_empty() {
        sd
    } else {
        format!("{}; {sd}", fitted::held(section))
    })
}

pub fn view(settings: &Settings, board: &Board) -> (Screen, Option<Cursor>) {
    let (example, model, is_grid) = (settings.example(), &settings.model, settings.shape == Shape::Grid);
    let (inputs, rows) = (1 + usize::from(is_grid), example.values());
    let along = settings.along.unwrap_or(1).min(inputs - 1);
    let slot = along.min(model.lengthscale_count(inputs) - 1);
    let chosen = Subject { source: Source::Example(example), model: model.clone() };
    let open = chosen.with_model(Model { lengthscales: None, ..model.clone() });
    let given = model.lengthscales.as_ref().and_then(|given| given.get(slot)).copied();
    let name = if is_grid { ["λ of u", "λ of v"][along] } else { "λ" };
    let mut header = vec![
        labelled("data", name_of(&SHAPES, &settings.shape)),
        labelled("ε", number(settings.epsilon)),
        labelled("N", rows),
    ];
    header.extend((!settings.moves.is_empty()).then(|| labelled("moved", settings.moves.len())));
    header.extend([
        labelled("kernel", fitted::kernel(model.kernel)),
        labelled(name, given.map_or("estimate".into(), number)),
    ]);
    header.extend(fitted::describe(model, inputs));
    if settings.page == 1 {
        return (Screen { header, ..stability::page(settings, &open, along, board) }, None);
    }
    let slice = Slice { subject: chosen, along, window: settings.window };
    let band = board.ask_as(1, Band(slice.clone()), true);
    let diagnosis = board.ask_as(1, Diagnose(open.clone()), true);
    let draws = board.ask_as(0, Draws { slice, seed: settings.seed }, band.current().is_some());
    let range = decades(settings);
    let lengthscales = Lengthscales::Decades(range.0, range.1, 101);
    let profile = Profile {
        subject: open.clone(),
        lengthscales,
        along: is_grid.then_some(along),
        detail: Detail::Comparison,
        for_picture: true,
    };
    let profile = board.ask_as(1, profile, !is_grid || diagnosis.updating.is_none());
    let effects = board.ask(Remedies::new(&open, settings.shape.mean(), slot));
    let estimate = diagnosis.current().and_then(|diagnosis: &Diagnosis| diagnosis.lengthscales.get(slot));
    let marks = curves::Marks { given, estimate, bound: model.max_lengthscale, name };
    let shown = |band: &Band| {
        band.0
            .subject
            .model
            .lengthscales
            .as_ref()
            .map_or(estimate.map(|found| found.describe()), |given| given.get(slot).copied().map(number))
    };
    let title = |band: &Band| format!("Posterior at {} = {}", marks.name, shown(band).unwrap_or(maybe(None, number)));
    let mut panels = vec![
        draws.marking(
            band.panel("Posterior", |study, section| posterior(section, settings, &title(study), draws.current())),
        ),
        effects.panel("What helps", |study, effects| {
            remedies::table(study, effects, Remedy::of(model, settings.shape.mean()))
        }),
        diagnosis.marking(
            profile.panel("Objective", |study, curves| curves::objective(curves, &study.subject.model, &marks, true)),
        ),
        profile.panel("Condition number", |_, curves| curves::condition(curves, &marks)),
    ];
    // Without a given λ, these two show the estimate.
    for index in [0, 3].into_iter().filter(|_| given.is_none()) {
        panels[index].updating = panels[index].updating.or(diagnosis.updating);
    }
    let (mut right, mut compact) = (vec![(2, Share(1)), (3, Share(1))], 2);
    if is_grid && model.lengthscale_count(2) == 2 {
        panels.push(
            board
                .ask(Surface(open))
                .panel("Objective over both λ", |_, values| curves::surface(values, model.lengthscales.as_deref())),
        );
        (right, compact) = (vec![(4, Share(6)), (2, Share(5)), (3, Share(5))], 4);
    }
    let cursor = diagnosis.output().map(|found| Cursor {
        kernel: found.kernel,
        lengthscales: found.covariance.lengthscales.clone(),
        slot,
        range,
        inputs,
    });
    let screen = Screen {
        header,
        panels,
        wide: vec![(1, vec![(0, Share(1)), (1, Rows(10))]), (1, right)],
        compact: vec![(1, vec![(0, Share(1))]), (1, vec![(compact, Share(1))])],
        sentence: diagnosis.sentence(|_, diagnosis| sentence::write(diagnosis, profile.current())),
        ..Screen::default()
    };
    let fallback = || {
        Some(Cursor { kernel: model.given_kernel()?, lengthscales: model.lengthscales.clone()?, slot, range, inputs })
    };
    (screen, cursor.filter(|cursor| cursor.lengthscales.len() == model.lengthscale_count(inputs)).or_else(fallback))
}
