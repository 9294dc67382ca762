//! View 1: how each scale estimator's band does on a known truth.

mod band;
mod estimators;
pub mod rates;
mod sentence;
mod spread;
mod terms;

use super::{labelled, prior};
use crate::figure::{PanelHeight::*, Screen};
use crate::gp::{Covariance, Kernel, Mean};
use crate::jobs::Board;
use crate::settings::{DESIGNS, Settings, name_of};
use crate::study::lengthscale::prior::{MOST_IN_MATRIX, PriorDraws};
use crate::study::scale::picture::Picture;
use crate::study::scale::rates::{FALLBACK_PATHS, Rates};
use crate::study::scale::scoreboard::Scoring;
use crate::study::scale::thinning::Thinning;
use crate::study::scale::{Estimator, MOST_POINTS, Scenario, doublings};
use crate::text::{self, number};
use crate::truth::{Design, Family, POINTS_A_CELL};
pub use estimators::{NEAR, is_right, role};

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
    header.extend((truth.family == Family::Fractional).then(|| labelled("H", decimals(truth.smoothness.fract()))));
    let name = if truth.family == Family::KernelSum { "ν" } else { "smoothness" };
    header.extend(truth.has_smoothness().then(|| labelled(name, decimals(truth.smoothness))));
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

/// The prior at the scenario's points, or at as many of them as a matrix can show.
fn prior_page(scenario: &Scenario, n: usize, board: &Board) -> Screen {
    let (count, model) = (n.min(MOST_IN_MATRIX), &scenario.model);
    let places = scenario.design.places(count, POINTS_A_CELL, scenario.seed);
    let places = places.into_iter().map(|place| place as f64 / (count * POINTS_A_CELL) as f64).collect();
    let lengthscale = model.lengthscales.as_ref().map_or(1.0, |given| given[0]);
    let covariance = Covariance::along(model.given_kernel().unwrap_or(Kernel::Brownian), lengthscale, 0.0);
    prior::page(&board.ask(PriorDraws { covariance, range: (0.0, 1.0), places, seed: scenario.seed }), "x")
}

fn first_page(settings: &Settings, board: &Board) -> Screen {
    let (scenario, n, estimator) = (settings.scenario(), settings.n, Estimator::of(settings.model.scale));
    let picture = board.ask(Picture { scenario: scenario.clone(), n, window: settings.window });
    let scores = board.ask(Scoring { scenario: scenario.clone(), n });
    let has_theorem = scenario.has_closed_form() && estimator != Estimator::Matched;
    let here = has_theorem.then(|| board.ask_as(1, Rates::asked(scenario.clone(), vec![n], 0), true));
    let thinning = board.ask(Thinning::at(&scenario, n));
    let expected = board.ask(expectations(&scenario, estimator));

    let most = if scenario.has_closed_form() { MOST_POINTS } else { n.max(1 << 16) };
    let context = rates::RateCharts { estimator, n: Some(n), sizes: (2, most) };
    let shown = band::Shown {
        estimator,
        coverage: scores.current().and_then(|board| board.outcomes[estimator].coverage),
        has_close_up: settings.panel.is_none(),
        is_compared: settings.comparison.is_some(),
    };
    let scales = |study: &Thinning, curve: &_| context.scales(&study.scenario, Some(curve), expected.output());
    let table = |study: &Scoring, board: &_| rates::table(&study.scenario, board, thinning.output(), estimator);
    let panels = vec![
        scores.marking(picture.panel("Posterior", |study, drawing| shown.posterior(study, drawing))),
        scores.marking(picture.panel("Close-up of the error", |study, drawing| shown.close_up(study, drawing))),
        expected.marking(thinning.panel("σ² against N", scales)),
        expected.panel("Error² ÷ claimed variance", |_, table| context.ratios(table)),
        thinning.marking(scores.panel("Estimators", table)),
    ];
    let sentence = match here {
        Some(here) => here.sentence(|study, table| sentence::expected(&study.scenario, &table.rows[0], estimator)),
        None => {
            let text = scores
                .sentence(|study, board| sentence::measured(&study.scenario, board, expected.current(), estimator));
            if scenario.is_proved(estimator) { text } else { expected.dimming(text) }
        }
    };
    Screen {
        panels,
        wide: vec![(7, vec![(0, Share(3)), (1, Share(2))]), (5, vec![(2, Share(1)), (3, Share(1)), (4, Rows(8))])],
        // Once single cells are lost in the whole picture, only the close-up shows the band.
        compact: vec![(3, vec![(usize::from(n >= 64), Share(1))]), (2, vec![(2, Share(1))])],
        sentence,
        ..Screen::default()
    }
}

pub fn view(settings: &Settings, board: &Board) -> Screen {
    let (scenario, n) = (settings.scenario(), settings.n);
    let sample = vec![labelled("N", text::count(n)), labelled("estimator", settings.model.scale.title())];
    let header = match settings.page {
        2 => [&sample[..1], &describe(&scenario)].concat(),
        3 => [describe_truth(&scenario), describe(&scenario)].concat(),
        _ => [describe_truth(&scenario), sample, describe(&scenario)].concat(),
    };
    let page = match settings.page {
        0 => first_page(settings, board),
        1 => terms::page(scenario, n, settings.window, board),
        2 => prior_page(&scenario, n, board),
        _ => spread::page(scenario, board),
    };
    Screen { header, ..page }
}
