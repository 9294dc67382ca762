//! σ̂² and calibration against N, and the table of estimators.

use super::role;
use crate::figure::{Axis, AxisKind, Body, Chart, Layer, Mark, Panel, Point, Quantity, Role, Span, Stroke, TextTable};
use crate::study::scale::rates::{RateRow, RateTable};
use crate::study::scale::scoreboard::Scoreboard;
use crate::study::scale::thinning::Curve;
use crate::study::scale::{Estimator, Scenario};
use crate::text::{self, maybe, number};
use crate::truth::Family;
use crate::truth::expected::{quadratic_variation, slope_energy};

pub struct RateCharts {
    pub estimator: Estimator,
    /// The N to mark.
    pub n: Option<usize>,
    pub sizes: (usize, usize),
}

pub(super) fn logs(curve: impl IntoIterator<Item = (usize, Option<f64>)>) -> Vec<Point> {
    curve.into_iter().map(|(n, value)| ((n as f64).log10(), value.map_or(f64::NAN, f64::log10))).collect()
}

fn of_rows(table: &RateTable, pick: impl Fn(&RateRow) -> Option<f64>) -> Vec<Point> {
    let mut points = logs(table.rows.iter().map(|row| (row.n, pick(row))));
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points
}

/// The known limits of the estimates.
fn limits(scenario: &Scenario, x: &Axis) -> Vec<Layer> {
    let variation = quadratic_variation(scenario.truth).filter(|_| scenario.truth.family != Family::Fractional);
    let level =
        variation.map(|limit| Layer::horizontal(Role::Dim, limit.log10(), format!("quadratic variation {limit}")));
    let falling = |energy: f64| {
        Layer::curve("∫f′²/N", Role::Dim, Stroke::Dotted, [x.range.0, x.range.1].map(|n| (n, energy.log10() - n)))
    };
    level.into_iter().chain(slope_energy(scenario.truth).map(falling)).filter(|_| scenario.is_brownian()).collect()
}

impl RateCharts {
    fn chart(&self, label: &str, least: Point, mut layers: Vec<Layer>) -> Chart {
        layers.extend(self.n.map(|n| Layer::cursor((n as f64).log10())));
        Chart::fitted(self.x(), |(low, high)| Axis::decades(label, (low.min(least.0), high.max(least.1))), layers)
    }

    fn x(&self) -> Axis {
        Axis::exactly("N", AxisKind::Log, ((self.sizes.0 as f64).log10(), (self.sizes.1 as f64).log10()))
            .of(Quantity::Size)
    }

    /// The chosen estimator's curve stands out, and lies over the others.
    fn stroke(&self, estimator: Estimator) -> Stroke {
        if estimator == self.estimator || self.n.is_none() { Stroke::Solid } else { Stroke::Thin }
    }

    /// One path's estimates, if given, over their expectations.
    pub fn scales(&self, scenario: &Scenario, path: Option<&Curve>, expected: Option<&RateTable>) -> Panel {
        let mut layers = limits(scenario, &self.x());
        let mut is_simulated = false;
        for estimator in Estimator::SCALES {
            let (name, role) = (estimator.title(), role(estimator));
            layers
                .extend(path.map(|curve| Layer::curve(name, role, self.stroke(estimator), logs(curve.of(estimator)))));
            let Some(table) = expected else { continue };
            let simulated = |row: &RateRow| row.simulated.and_then(|all| all[estimator].mean);
            if path.is_some() {
                is_simulated |=
                    table.rows.iter().any(|row| row.expected[estimator].is_none() && simulated(row).is_some());
                layers.push(
                    Layer::curve(
                        format!("{name} expected"),
                        role,
                        Stroke::Dotted,
                        of_rows(table, |row| row.scale(estimator)),
                    )
                    .unlisted(),
                );
            } else {
                layers.push(Layer::curve(name, role, Stroke::Solid, of_rows(table, |row| row.expected[estimator])));
                layers.push(Layer::marks(format!("{name} simulated"), role, Mark::Ring, of_rows(table, simulated)));
            }
        }
        let sunk = path
            .into_iter()
            .flat_map(|curve| Estimator::SCALES.map(|estimator| curve.rounding_from(estimator)))
            .flatten()
            .min();
        layers.extend(sunk.map(|n| Layer::vertical(Role::Fault, (n as f64).log10(), "rounding")));
        let note = match (path, is_simulated) {
            (None, _) => "expected over paths",
            (_, false) => "dotted: expected",
            (_, true) if scenario.is_linear() => "dotted: mean, exact to 256",
            (_, true) => "dotted: simulated mean",
        };
        Panel::chart("σ² against N", self.chart("σ²", (-0.9, 0.9), layers)).noting(note)
    }

    pub fn ratios(&self, table: &RateTable) -> Panel {
        let mut layers = vec![Layer::horizontal(Role::Dim, 0.0, "")];
        // The unscaled band soon leaves the others far behind, so it is shown only when it is the subject.
        let shown = Estimator::ALL
            .into_iter()
            .filter(|&e| e == self.estimator || Estimator::SCALES.contains(&e) || self.n.is_none());
        layers.extend(
            shown.map(|e| Layer::curve(e.title(), role(e), self.stroke(e), of_rows(table, |row| row.calibration(e)))),
        );
        Panel::chart("Error² ÷ claimed variance", self.chart("ratio", (-0.9, 0.9), layers))
            .noting("above 1 is too narrow")
    }
}

pub fn table(scenario: &Scenario, board: &Scoreboard, curve: Option<&Curve>, selected: Estimator) -> Panel {
    let theory = scenario.theory();
    let row = |estimator: Estimator| {
        let outcome = board.outcomes[estimator];
        let or_rounding = |value: Option<f64>, show: fn(f64) -> String| {
            if value.is_none() && outcome.rounding { "rounding".into() } else { maybe(value, show) }
        };
        let scale = match estimator {
            Estimator::Matched => maybe(board.matched_smoothness, |s| format!("s {s:.2}")),
            _ => or_rounding(outcome.scale, number),
        };
        let slope = curve.and_then(|curve| curve.slope(estimator));
        let numbers = [
            scale,
            maybe(slope, text::slope),
            maybe(theory[estimator].slope, text::slope),
            maybe(outcome.coverage, text::percent),
        ];
        let rms_z = maybe(outcome.mean_square_z, |square| text::significant(square.sqrt(), 2));
        [role(estimator).span(estimator.title())]
            .into_iter()
            .chain(numbers.map(Span::from))
            .chain([rms_z.into()])
            .collect()
    };
    let headings = ["", "σ²", "slope", "theory", "holds", "rms z"].map(String::from).to_vec();
    let table = TextTable { headings, rows: Estimator::ALL.map(row).to_vec(), selected: Some(selected as usize) };
    Panel::new("Estimators on this path", Body::Table(table))
}
