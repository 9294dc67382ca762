//! The page of σ² over many paths: CV beside ML.

use super::rates::logs;
use super::role;
use crate::figure::{Axis, AxisKind, Chart, Layer, Panel, Role, Screen, Stroke, Text};
use crate::jobs::Board;
use crate::numeric::extent;
use crate::study::scale::spread::{Dispersion, Paths, Spread};
use crate::study::scale::{Estimator, Scenario};
use crate::text::{self, maybe};
use crate::view::statement;

const SHOWN: [Estimator; 2] = [Estimator::Cv, Estimator::Ml];

fn panel(paths: &Paths, estimator: Estimator) -> Panel {
    let (levels, name, role) = (paths.levels(estimator), estimator.title(), role(estimator));
    let gap = [(f64::NAN, f64::NAN)];
    let each = paths.0.iter().flat_map(|curve| logs(curve.of(estimator)).into_iter().chain(gap));
    // A log axis has no place for a lower limit under 0, so that leaves a gap.
    let away = |sds: f64| logs(levels.iter().map(|level| (level.n, level.sd.map(|sd| level.mean + sds * sd))));
    let layers = vec![
        Layer::curve(
            if paths.0.len() == 1 { "the path".into() } else { format!("{} paths", paths.0.len()) },
            Role::Frame,
            Stroke::Thin,
            each,
        ),
        Layer::curve(format!("{name} ± 2 sd"), role, Stroke::Dotted, [away(2.0), gap.to_vec(), away(-2.0)].concat()),
        Layer::curve(
            format!("{name} mean"),
            role,
            Stroke::Solid,
            logs(levels.iter().map(|level| (level.n, Some(level.mean)))),
        ),
    ];
    // Both panels take in both means, and a decade below for the paths.
    let means = SHOWN.into_iter().flat_map(|shown| paths.levels(shown)).map(|level: Dispersion| level.mean.log10());
    let (low, high) = extent(means).unwrap_or((0.0, 0.0));
    let sizes = extent(paths.0.iter().take(1).flat_map(|curve| &curve.0).map(|row| (row.0 as f64).log10()));
    let x = Axis::exactly("N", AxisKind::Log, sizes.unwrap_or((0.0, 1.0)));
    let chart = Chart::new(x, Axis::decades(&format!("σ² by {name}"), (low - 0.9, high + 0.7)), layers);
    Panel::chart(format!("{name} over paths"), chart)
        .noting(format!("slope {}", maybe(paths.slope(estimator), text::slope)))
}

fn sentence(Spread(scenario): &Spread, paths: &Paths) -> Text {
    let [cv, ml] = SHOWN.map(|estimator| maybe(paths.slope(estimator), text::slope));
    let theory = match SHOWN.map(|estimator| scenario.theory()[estimator].slope.map(text::slope)) {
        [Some(cv), Some(ml)] => format!("Theory gives {cv} and {ml} as N grows."),
        _ => "No theorem gives both here.".into(),
    };
    let scatter =
        SHOWN.map(|estimator| paths.levels(estimator).pop().and_then(|last| Some((last.n, last.sd? / last.mean))));
    let scatter = match scatter {
        [Some((n, cv)), Some((same, ml))] if n == same => {
            let [cv, ml] = [cv, ml].map(|share| text::significant(100.0 * share, 2));
            format!(" At N = {} the sd over paths is {cv}% of the mean for CV and {ml}% for ML.", text::count(n))
        }
        _ => String::new(),
    };
    statement(
        &format!("Slope {cv} by CV, {ml} by ML"),
        format!("These are the powers of N in the mean of σ². {theory}{scatter}"),
    )
}

pub fn page(scenario: Scenario, board: &Board) -> Screen {
    let latest = board.ask(Spread(scenario));
    let panels = SHOWN.map(|estimator| latest.panel(estimator.title(), |_, paths| panel(paths, estimator)));
    Screen::side_by_side(Vec::new(), panels.to_vec(), latest.sentence(sentence))
}
