//! The objective and the condition number against λ.

use ndarray::Array2;

use crate::figure::{
    Axis, AxisKind, CURSOR, Chart, Heat, Layer, Mark, Panel, Point, Quantity, Ramp, Role, Shape, Stroke,
};
use crate::gp::{Criterion, Model};
use crate::numeric::extent;
use crate::study::diagnosis::Lengthscale;
use crate::study::lengthscale::profile::{Curves, ProfileRow};
use crate::study::lengthscale::surface::RANGES;
use crate::text::number;

/// log₁₀ of 2⁵², past which a double has no digits left for a solve.
const FLOAT_LIMIT: f64 = 15.65;

/// The values of λ to point out.
#[derive(Default)]
pub struct Marks<'a> {
    pub given: Option<f64>,
    pub estimate: Option<&'a Lengthscale>,
    pub bound: Option<f64>,
    pub name: &'a str,
}

impl Marks<'_> {
    fn estimate(&self) -> Option<f64> {
        self.estimate.and_then(|estimate| estimate.value).map(f64::log10)
    }

    fn cursor(&self) -> Option<Layer> {
        self.given.map(f64::log10).or(self.estimate()).map(Layer::cursor)
    }

    fn axis(&self, curves: &Curves) -> Axis {
        Axis::exactly(self.name, AxisKind::Log, (curves.range.0.log10(), curves.range.1.log10()))
            .of(Quantity::Lengthscale)
    }
}

fn curve(curves: &Curves, pick: impl Fn(&ProfileRow) -> Option<f64>) -> Vec<Point> {
    let mut points: Vec<Point> =
        curves.rows.iter().map(|row| (row.lengthscale.log10(), pick(row).unwrap_or(f64::NAN))).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points
}

/// Crosses along the bottom of the chart where the factorisation broke down.
fn failures(curves: &Curves, y: &Axis) -> Layer {
    Layer::marks(
        "fails",
        Role::Float,
        Mark::Cross,
        curve(curves, |row| (row.float64 == Some(None)).then_some(y.at(0.03))),
    )
}

/// The objective may climb without end, so the axis takes in its valley and the level at short λ, and no more.
fn valley(points: &[Point]) -> Point {
    let (lowest, highest) = extent(points.iter().map(|point| point.1)).unwrap_or((0.0, 1.0));
    let start = points.iter().map(|point| point.1).find(|value| value.is_finite()).unwrap_or(highest);
    let depth = (start - lowest).max((highest - lowest).min(20.0));
    let turns = points
        .iter()
        .rev()
        .map(|point| point.1)
        .find(|value| value.is_finite())
        .is_some_and(|end| end > lowest + 0.1 * depth);
    (lowest - if turns { 0.4 } else { 0.02 } * depth, (start + 0.6 * depth).min(highest + 0.1 * depth))
}

pub fn objective(curves: &Curves, model: &Model, marks: &Marks, with_parts: bool) -> Panel {
    let (exact, x) = (curve(curves, |row| row.objective), marks.axis(curves));
    let (low, high) = valley(&exact);
    let (fit, size) = (curve(curves, |row| Some(row.parts?.0)), curve(curves, |row| Some(row.parts?.1)));
    let starts = [&fit, &size]
        .map(|part| part.first().map_or(low, |point| point.1))
        .into_iter()
        .filter(|start| with_parts && start.abs() < 3.0 * (high - low));
    let y = Axis::around("objective", extent(starts.chain([low, high])).unwrap_or((0.0, 1.0)));
    let mut layers: Vec<Layer> = marks
        .cursor()
        .into_iter()
        .chain(marks.bound.map(|bound| Layer::vertical(Role::Fault, bound.log10(), "bound")))
        .collect();
    let is_compared = curves.rows.iter().any(|row| row.float64.is_some());
    let unwarped = || Layer::curve("no warp", Role::Ghost, Stroke::Dotted, curve(curves, |row| Some(row.unwarped?.0)));
    layers.extend(model.is_warped().then(unwarped));
    layers.push(Layer {
        listed: is_compared || with_parts,
        ..Layer::curve("exact", Role::Exact, Stroke::Solid, exact.clone())
    });
    if is_compared {
        layers.extend([
            Layer::curve("float64", Role::Float, Stroke::Dashed, curve(curves, |row| Some(row.float64??.0))),
            failures(curves, &y).unlisted(),
        ]);
    }
    let is_plain = model.criterion == Criterion::Ml && model.scale.given() == Some(1.0);
    if with_parts {
        let size_name = if model.criterion == Criterion::Ml { "log det" } else { "log var" };
        layers.extend([
            Layer::curve("data fit", Role::DataFit, Stroke::Thin, fit),
            Layer::curve(size_name, Role::LogDet, Stroke::Thin, size),
        ]);
    }
    // The objective at the estimate lies between those of its neighbours on the grid, or just below.
    let lowest_near = |at: f64| {
        exact
            .iter()
            .filter(|point| point.1.is_finite())
            .min_by(|a, b| (a.0 - at).abs().total_cmp(&(b.0 - at).abs()))
            .map(|near| (at, near.1))
    };
    layers
        .push(Layer::marks("estimate", Role::Strong, Mark::Diamond, marks.estimate().and_then(lowest_near)).unlisted());
    let note = marks.estimate.map(|estimate| {
        format!("{}estimate {}", if estimate.value.is_some() { "◆ " } else { "" }, estimate.describe())
    });
    // In the note, where no spike of the float64 curve can cover it.
    let limit = curves.data_fit_limit.filter(|_| is_plain && with_parts);
    let notes: Vec<String> = note.into_iter().chain(limit.map(|own| format!("data fit → {}", number(own)))).collect();
    Panel::chart("Objective", Chart::new(x, y, layers)).noting(notes.join("; "))
}

pub fn condition(curves: &Curves, marks: &Marks) -> Panel {
    let mut layers: Vec<Layer> = marks.cursor().into_iter().collect();
    layers.extend([
        Layer::horizontal(Role::Dim, FLOAT_LIMIT, "float64 ends"),
        Layer::curve("exact", Role::Exact, Stroke::Solid, curve(curves, |row| row.log10_condition)),
        Layer::curve("float64", Role::Float, Stroke::Dashed, curve(curves, |row| Some(row.float64??.1))),
        Layer::curve(
            "no nugget",
            Role::DataFit,
            Stroke::Dotted,
            curve(curves, |row| row.log10_condition_without_nugget),
        ),
    ]);
    let y = |(_, high): Point| {
        Axis::exactly("condition number", AxisKind::Log, (0.0, Axis::decades("", (0.0, high.max(20.0))).range.1))
    };
    let mut chart = Chart::fitted(marks.axis(curves), y, layers);
    chart.layers.push(failures(curves, &chart.y));
    Panel::chart("Condition number", chart)
}

pub fn surface(values: &Array2<f64>, given: Option<&[f64]>) -> Panel {
    let (lowest, _) = extent(values.iter().copied()).unwrap_or_default();
    // The classes share out the fall from where both lengthscales are short.
    let depth = (values[(0, 0)] - lowest).max(1.0);
    let limits: Vec<f64> = (1..=6).map(|class| lowest + depth * f64::from(class) / 5.5).collect();
    let axis = |label: &str, (low, high): Point, cells: usize| {
        let half = (high - low) / (2 * (cells - 1)) as f64;
        Axis::exactly(label, AxisKind::Log, (low - half, high + half))
    };
    // The irrelevant input runs across, as in the curves below.
    let (x, y) = (axis("λ of v", RANGES[1], values.nrows()), axis("λ of u", RANGES[0], values.ncols()));
    let heat = Heat { values: values.t().to_owned(), limits, ramp: Ramp::Sequential };
    let cursor = given.and_then(|given| Some((given.get(1)?.log10(), given[0].log10())));
    let layers = vec![
        Layer::new("objective", Role::Plain, Shape::Heat(heat)),
        Layer::marks(CURSOR, Role::Strong, Mark::Diamond, cursor),
    ];
    let swatches = (0..7).map(|class| Role::Heat(Ramp::Sequential, class).span(" "));
    let key = [Role::Dim.span(format!("{} ", number(lowest)))]
        .into_iter()
        .chain(swatches)
        .chain([Role::Dim.span(format!(" {}+", number(lowest + depth * 6.0 / 5.5)))]);
    Panel::chart("Objective over both λ", Chart { key: key.collect(), ..Chart::new(x, y, layers) })
}
