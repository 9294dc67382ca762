//! What view 4 draws of the mends: error bars, rows set aside, and what varies along the input.

use crate::figure::{Axis, AxisKind, Chart, Layer, Mark, Panel, Point, Role, Stroke};
use crate::study::band::Section;
use crate::view::fitted;

/// More bars than this would hide the band.
const MOST_BARS: usize = 400;

/// For the chart of the fit. A row set aside that lies beyond `shown` is marked at its edge, by a diamond.
pub fn layers(section: &Section, shown: Point) -> Vec<Layer> {
    let stated = || section.dots.iter().filter(|dot| dot.is_near).filter_map(|dot| Some((dot.x, dot.y, dot.error?)));
    let bars = stated().step_by(stated().count().div_ceil(MOST_BARS).max(1));
    let bars = bars.flat_map(|(x, y, sd)| [(x, y - sd), (x, y + sd), (x, f64::NAN)]);
    let (near, far): (Vec<Point>, Vec<Point>) =
        section.aside.iter().partition(|own| !(own.1 < shown.0 || own.1 > shown.1));
    let edge = |end: usize| section.unmended.iter().map(move |own| (own[0], own[end])).chain([(f64::NAN, f64::NAN)]);
    vec![
        Layer::curve("unmended", Role::Ml, Stroke::Dotted, edge(1).chain(edge(2))),
        Layer::curve("± stated sd", Role::Dim, Stroke::Thin, bars),
        Layer::marks("set aside", Role::Fault, Mark::Cross, near),
        Layer::marks(
            "set aside, off the chart",
            Role::Fault,
            Mark::Diamond,
            far.into_iter().map(|(x, y)| (x, y.max(shown.0).min(shown.1))),
        ),
    ]
}

/// The noise's sd, among the misses that it was fitted to or the errors that were stated.
fn noise(section: &Section) -> Panel {
    let stated: Vec<Point> = section.dots.iter().filter_map(|dot| Some((dot.x, dot.error?))).collect();
    let misses = section.dots.iter().filter(|dot| dot.is_near).map(|dot| (dot.x, dot.miss.abs())).collect();
    let (dots, name) = match stated.is_empty() {
        true => (fitted::dots("|miss|", Role::Dim, misses), "noise sd"),
        false => (fitted::dots("stated", Role::Dim, stated), "as in the band"),
    };
    let layers = vec![dots, Layer::curve(name, Role::Cv, Stroke::Solid, section.noise.iter().copied())];
    let y = |(_, high): Point| Axis::exactly("sd", AxisKind::Linear, (0.0, 1.05 * high));
    Panel::chart(
        format!("Noise along {}", section.input.name),
        Chart::fitted(Axis::along(&section.input, section.range), y, layers),
    )
}

fn lengthscale(section: &Section) -> Panel {
    let logs = section.lengthscale.iter().map(|&(x, own)| (x, own.log10()));
    let y = |(low, high): Point| Axis::exactly("λ", AxisKind::Log, (low - 0.15, high + 0.15));
    let layers = vec![Layer::curve("λ", Role::Exact, Stroke::Solid, logs).unlisted()];
    Panel::chart(
        format!("λ along {}", section.input.name),
        Chart::fitted(Axis::along(&section.input, section.range), y, layers),
    )
}

/// The noise and the lengthscale along the input, for each that a mend has made vary.
pub fn panels(section: &Section) -> Vec<Panel> {
    let all = [
        (!section.noise.is_empty()).then(|| noise(section)),
        (!section.lengthscale.is_empty()).then(|| lengthscale(section)),
    ];
    all.into_iter().flatten().collect()
}
