//! What views 2 and 4 share: the model in words, and a fit's band on its data.

use super::labelled;
use crate::figure::{Axis, Chart, Layer, Mark, Panel, Point, Role, Stroke};
use crate::gp::{Criterion, Geometry, KernelChoice, Mean, Model, Prior};
use crate::study::band::{Dot, Section};
use crate::text::{self, number};

pub fn mean(mean: Mean) -> String {
    match mean {
        Mean::Given(level) => number(level),
        Mean::Linear(0.0, slope) => format!("{}x", number(slope)),
        Mean::Linear(level, slope) => format!("{} + {}x", number(level), number(slope)),
        Mean::Ml => "ML".into(),
        Mean::Reml => "REML".into(),
        Mean::Regression => "linear".into(),
    }
}

pub fn prior(prior: Prior) -> String {
    let (name, a, b) = match prior {
        Prior::Gamma(a, b) => ("gamma", a, b),
        Prior::LogNormal(a, b) => ("log-normal", a, b),
        Prior::InverseGamma(a, b) => ("inverse-gamma", a, b),
    };
    format!("{name}({}, {})", number(a), number(b))
}

pub fn kernel(choice: KernelChoice) -> String {
    match choice {
        KernelChoice::Given(kernel) => kernel.title(),
        KernelChoice::Matern => "Matérn, ν estimated".into(),
        KernelChoice::Sum(sum) => sum.kernels().iter().map(|kernel| kernel.title()).collect::<Vec<_>>().join(" + "),
        KernelChoice::Auto => "auto".into(),
    }
}

/// Everything but the kernel and λ.
pub fn describe(model: &Model, inputs: usize) -> Vec<(String, String)> {
    let criterion = if model.criterion == Criterion::Ml { "ML" } else { "CV" };
    let mut header = vec![
        labelled("λ by", if model.prior.is_some() { format!("MAP ({criterion})") } else { criterion.into() }),
        labelled("σ²", model.scale.given().map_or(model.scale.title(), number)),
        labelled("mean", mean(model.mean)),
        labelled("nugget", model.nugget.map_or("fitted".into(), number)),
    ];
    header.extend(model.prior.map(|given| labelled("prior", prior(given))));
    header.extend(model.max_lengthscale.map(|bound| labelled("bound", number(bound))));
    let geometry = match model.geometry {
        Geometry::Product => "product",
        Geometry::Radial => "radial",
        Geometry::Isotropic => "isotropic",
        Geometry::Rotated => "rotated",
        Geometry::Sphere => "sphere",
    };
    header.extend((inputs > 1).then(|| labelled("inputs", geometry)));
    header
}

/// Few points are drawn large.
pub fn dots(name: &str, role: Role, points: Vec<Point>) -> Layer {
    Layer::marks(name, role, if points.len() > 40 { Mark::Speck } else { Mark::Point }, points)
}

/// Whether a column of cells may hold much of a cycle, so that a band must be drawn to its extremes there.
pub fn is_crowded(section: &Section) -> bool {
    section.cycles > 16.0
}

/// The band for a new observation, its median and the data. `y` makes the axis from their extent.
pub fn chart(section: &Section, level: f64, extra: Vec<Layer>, y: impl FnOnce(Point) -> Axis) -> Chart {
    let edges =
        section.curve.iter().map(|(x, band)| [*x, band.lower.unwrap_or(f64::NAN), band.upper.unwrap_or(f64::NAN)]);
    let of = |keep: fn(&Dot) -> bool| {
        section.dots.iter().filter(|dot| keep(dot)).map(|dot| (dot.x, dot.y)).collect::<Vec<Point>>()
    };
    let mean_at = |x: f64| {
        section
            .curve
            .iter()
            .min_by(|a, b| (a.0 - x).abs().total_cmp(&(b.0 - x).abs()))
            .map_or(f64::NAN, |near| near.1.median)
    };
    let mut layers = vec![Layer::band(format!("{} band", text::level(level)), is_crowded(section), edges)];
    let is_skewed = section.curve.iter().any(|(_, band)| band.median != band.mean && !band.mean.is_nan());
    let centre = if is_skewed || section.is_outline { "median" } else { "mean" };
    layers.extend(extra);
    layers.extend([
        Layer::curve(centre, Role::Exact, Stroke::Solid, section.curve.iter().map(|(x, band)| (*x, band.median))),
        dots(
            if section.held.is_empty() { "data" } else { "data nearby" },
            Role::Strong,
            of(|dot| dot.is_near && !dot.is_slope),
        ),
        Layer::marks(
            "slope",
            Role::Strong,
            Mark::Ring,
            of(|dot| dot.is_slope).into_iter().map(|dot| (dot.0, mean_at(dot.0))),
        ),
    ]);
    Chart::fitted(Axis::along(&section.input, section.range), y, layers)
}

/// "u = 1.5", for the inputs that a slice holds.
pub fn held(section: &Section) -> String {
    let each = section
        .held
        .iter()
        .map(|(input, value)| format!("{} = {}", input.name, input.spell(*value).unwrap_or(number(*value))));
    if section.held.len() > 2 { "others at their medians".into() } else { each.collect::<Vec<_>>().join(", ") }
}

pub fn no_band(title: &str) -> Panel {
    Panel::message(title, Role::Dim.span("There is no band to check."))
}
