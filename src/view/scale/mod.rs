//! View 1: how each scale estimator's band does on a known truth.

mod band;
pub mod rates;
mod sentence;
mod terms;

use super::{Board, labelled};
use crate::figure::{Height::*, Role, Screen};
use crate::gp::Mean;
use crate::settings::{DESIGNS, Settings, name_of};
use crate::study::scale::path::Scores;
use crate::study::scale::picture::Picture;
use crate::study::scale::rates::{FALLBACK_PATHS, Rates};
use crate::study::scale::thinning::Thinning;
use crate::study::scale::{Estimator, MOST_POINTS, Scenario, doublings};
use crate::text::{self, number};
use crate::truth::Design;

/// A band within this factor of the right width counts as right.
pub const NEAR: f64 = 1.15;

pub fn role(estimator: Estimator) -> Role {
    [Role::Unscaled, Role::Ml, Role::Cv, Role::Icv, Role::Matched][estimator as usize]
}

/// The parts of a scenario beyond the truth that are not at their usual values, and the prior.
pub fn describe(scenario: &Scenario) -> Vec<(String, String)> {
    let model = &scenario.model;
    let mut header = vec![labelled("prior", model.given_kernel().map(|kernel| kernel.title()).unwrap_or_default())];
    if model.given_kernel().is_some_and(|kernel| kernel.is_stationary()) {
        header.push(labelled("λ", model.lengthscales.as_ref().map_or("estimated".into(), |given| number(given[0]))));
    }
    header.extend((scenario.design != Design::Even).then(|| labelled("points", name_of(&DESIGNS, &scenario.design))));
    header.extend((scenario.noise > 0.0).then(|| labelled("noise", number(scenario.noise))));
    header.extend(
        (model.nugget != Some(0.0)).then(|| labelled("nugget", model.nugget.map_or("estimated".into(), number))),
    );
    header.extend((model.mean != Mean::Given(0.0)).then(|| labelled("mean", super::fitted::mean(model.mean))));
    header.extend((model.icv_ends != 1).then(|| labelled("ICV leaves out", format!("{} a side", model.icv_ends))));
    header.push(labelled("seed", scenario.seed));
    header
}

pub fn describe_truth(scenario: &Scenario) -> Vec<(String, String)> {
    let (truth, decimals) = (scenario.truth, |value: f64| {
        format!("{value:.*}", if (value * 100.0 - (value * 100.0).round()).abs() < 1e-9 { 2 } else { 4 })
    });
    let mut header = vec![labelled("truth", truth.title())];
    header.extend(
        (truth.has_smoothness() && truth.is_random()).then(|| labelled("H", decimals(truth.smoothness.fract()))),
    );
    header.extend(truth.has_smoothness().then(|| labelled("smoothness", decimals(truth.smoothness))));
    header
}

/// E σ̂² and the calibration ratio for the charts. The matched band has them only by simulation.
fn expectations(scenario: &Scenario, estimator: Estimator) -> Rates {
    let sizes = doublings(if scenario.has_closed_form() {
        MOST_POINTS
    } else if scenario.is_linear() {
        1 << 13
    } else {
        1 << 10
    });
    let (paths, simulated_up_to) =
        if estimator == Estimator::Matched { (FALLBACK_PATHS, 1 << 12) } else { (0, usize::MAX) };
    Rates { scenario: scenario.clone(), sizes, exact_up_to: 256, paths, simulated_up_to }
}

pub fn view(settings: &Settings, board: &Board) -> Screen {
    let (scenario, n, window) = (settings.scenario(), settings.n, settings.window);
    let (scale, estimator) = (settings.model.scale, Estimator::of(settings.model.scale));
    let header = [
        describe_truth(&scenario),
        vec![labelled("N", text::count(n)), labelled("estimator", scale.title())],
        describe(&scenario),
    ]
    .concat();
    if settings.page == 1 {
        return Screen { header, ..terms::page(scenario, n, window, board) };
    }
    let picture = board.ask(Picture { scenario: scenario.clone(), n, window });
    let scores = board.ask(Scores { scenario: scenario.clone(), n });
    let thinning = board.ask(Thinning::at(&scenario, n));
    let expected = board.ask(expectations(&scenario, estimator));
    let most = if scenario.has_closed_form() { MOST_POINTS } else { n.max(1 << 16) };
    let context = rates::Context { estimator, n: Some(n), sizes: (2, most) };
    let panels =
        vec![
            picture.panel("Posterior", |study, drawing| band::posterior(study, drawing, estimator)),
            picture.panel("Error inside the band", |study, drawing| band::close_up(study, drawing, estimator)),
            expected.marking(thinning.panel("σ² against N", |study, curve| {
                context.scales(&study.scenario, Some(curve), expected.output())
            })),
            expected.panel("Error² ÷ claimed variance", |_, table| context.ratios(table)),
            thinning.marking(scores.panel("Estimators", |study, board| {
                rates::table(&study.scenario, board, thinning.output(), estimator)
            })),
        ];
    let sentence = if scenario.has_closed_form() && estimator != Estimator::Matched {
        board
            .ask_as(1, Rates::asked(scenario, vec![n], 0), true)
            .sentence(|study, table| sentence::expected(&study.scenario, &table.rows[0], estimator))
    } else {
        let text =
            scores.sentence(|study, board| sentence::measured(&study.scenario, board, expected.current(), estimator));
        if scenario.is_proved(estimator) { text } else { expected.dimming(text) }
    };
    Screen {
        header,
        panels,
        wide: vec![(7, vec![(0, Share(3)), (1, Share(2))]), (5, vec![(2, Share(4)), (3, Share(3)), (4, Rows(8))])],
        // Once single cells are lost in the whole picture, only the close-up shows the band.
        compact: vec![
            (11, if n < 64 { vec![(0, Share(1))] } else { vec![(0, Share(1)), (1, Share(1))] }),
            (9, vec![(2, Share(1))]),
        ],
        sentence,
        ..Screen::default()
    }
}
