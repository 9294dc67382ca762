//! The page of the estimate against the noise that the model allows for.

use crate::figure::{Axis, AxisKind, Chart, Layer, Mark, Panel, Role, Screen, Stroke, Text};
use crate::gp::Status;
use crate::jobs::Latest;
use crate::study::lengthscale::noise::{MOST_NOISE, NoiseRow, NoiseSweep};
use crate::text::number;
use crate::view::statement;

const TITLE: &str = "λ against the noise allowed for";

fn panel(rows: &[NoiseRow]) -> Panel {
    let estimates = rows.iter().map(|row| (row.noise, row.lengthscale.map_or(f64::NAN, f64::log10)));
    let layers = vec![Layer::curve("estimate", Role::Exact, Stroke::Solid, estimates)];
    let x = Axis::exactly("noise sd ÷ σ", AxisKind::Linear, (0.0, MOST_NOISE));
    let mut chart = Chart::fitted(x, |range| Axis::decades("estimate of λ", range), layers);
    // A cross ends the curve where the next estimate is infinite.
    let ends = rows.windows(2).filter(|pair| pair[1].status == Status::Unbounded);
    let ends = ends.filter_map(|pair| Some((pair[0].noise, pair[0].lengthscale?.log10())));
    chart.layers.push(Layer::marks("∞ after this", Role::Fault, Mark::Cross, ends));
    if chart.legend().count() == 0 {
        return Panel::message(TITLE, Role::Dim.span("There is no finite estimate to draw."));
    }
    Panel::chart(TITLE, chart)
}

fn sentence(rows: &[NoiseRow]) -> Text {
    let finite_until = rows.iter().rposition(|row| row.status != Status::Unbounded);
    let found: Vec<f64> = rows.iter().filter_map(|row| row.lengthscale).collect();
    let why = "Noise that is large enough explains the differences in y, and then the data are as good as constant.";
    match (finite_until.map(|last| rows.get(last + 1)), crate::numeric::extent(found)) {
        (None, _) => statement(
            "λ is ∞ at every noise",
            "A nugget does not bring the estimate back; it only keeps the band open.",
        ),
        (Some(Some(first)), _) => statement(&format!("λ is ∞ from noise {}", number(first.noise)), why),
        (_, Some((low, high))) => statement(
            &format!("λ stays between {} and {}", number(low), number(high)),
            "That is over every noise shown at which there is an estimate.",
        ),
        (_, None) => statement("No estimate", "At no noise shown does the objective have a minimum within reach."),
    }
}

pub fn page(latest: &Latest<NoiseSweep>) -> Screen {
    let panels = vec![latest.panel(TITLE, |_, rows| panel(rows))];
    Screen::side_by_side(Vec::new(), panels, latest.sentence(|_, rows| sentence(rows)))
}
