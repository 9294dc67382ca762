//! The posterior on the truth, and the error inside each band.

use super::role;
use crate::figure::{Axis, AxisKind, Chart, Layer, Mark, Panel, Point, Quantity, Role, Shape, Stroke};
use crate::numeric::stats::band_multiplier;
use crate::numeric::{extent, largest_magnitude};
use crate::study::scale::Estimator;
use crate::study::scale::picture::{Drawing, Picture, Profile};
use crate::text;
use crate::truth::{POINTS_A_CELL, refinement};

/// What the two pictures show beside the drawing itself.
pub struct Shown {
    pub estimator: Estimator,
    /// The share of the whole truth in the band.
    pub coverage: Option<f64>,
    /// Whether to mark the cells that the close-up enlarges.
    pub has_close_up: bool,
    /// Whether other columns stand beside this one, which then says less and outlines no other bands.
    pub is_compared: bool,
}

fn why_no_band(picture: &Picture, estimator: Estimator) -> &'static str {
    match estimator {
        Estimator::Matched if picture.n < crate::gp::matched::FEWEST_POINTS => "the matched band needs 5 points",
        Estimator::Icv if picture.n <= picture.scenario.model.icv_ends.saturating_mul(2) => {
            "ICV has no interior points"
        }
        _ => "no band: only rounding is left",
    }
}

/// The band's half-width at each place of a profile.
fn halves(picture: &Picture, drawing: &Drawing, profile: &Profile, estimator: Estimator) -> Vec<f64> {
    let multiplier = band_multiplier(picture.scenario.model.level);
    (0..profile.x.len()).map(|i| multiplier * profile.sd(&drawing.scales, estimator, i)).collect()
}

/// The pieces of a curve at which `excess` is above 0, cut where that crosses 0.
fn outside(curve: &[Point], excess: impl Iterator<Item = f64>) -> Layer {
    let (mut pieces, mut last) = (Vec::new(), None::<(Point, f64)>);
    for (&point, over) in curve.iter().zip(excess) {
        if let Some((before, earlier)) = last.filter(|last| (last.1 > 0.0) != (over > 0.0)) {
            let share = earlier / (earlier - over);
            pieces.push((before.0 + share * (point.0 - before.0), before.1 + share * (point.1 - before.1)));
            pieces.extend((earlier > 0.0).then_some((point.0, f64::NAN)));
        }
        pieces.extend((over > 0.0).then_some(point));
        last = Some((point, over));
    }
    Layer::curve("outside", Role::Miss, Stroke::Fine, pieces)
}

/// By how much an error passes the band. At the data both are nil, and what is left is rounding.
fn excess(error: f64, half: f64) -> f64 {
    if half > 0.0 { error.abs() - half } else { 0.0 }
}

impl Shown {
    fn holds(&self) -> Option<String> {
        self.coverage.map(|share| {
            format!("holds {}{}", text::percent(share), if self.is_compared { "" } else { " of the truth" })
        })
    }

    pub fn posterior(&self, picture: &Picture, drawing: &Drawing) -> Panel {
        let (profile, name) = (&drawing.whole, format!("{} band", text::level(picture.scenario.model.level)));
        let mean: Vec<Point> = profile.x.iter().copied().zip(profile.means.iter().copied()).collect();
        let edges = mean.iter().zip(halves(picture, drawing, profile, self.estimator));
        let band = Layer::band(name, drawing.is_envelope, edges.map(|(&(x, y), half)| [x, y - half, y + half]));
        let note = match self.holds() {
            _ if !band.is_in_legend() => why_no_band(picture, self.estimator).into(),
            Some(holds) if drawing.is_envelope => format!("{holds}; + zooms in"),
            holds => holds.unwrap_or_default(),
        };
        let errors = drawing.truth.iter().zip(&drawing.at_truth.means).map(|(truth, mean)| truth.1 - mean);
        let excesses = errors
            .zip(halves(picture, drawing, &drawing.at_truth, self.estimator))
            .map(|(error, half)| excess(error, half));
        // Of many cells each column's extremes are drawn, so the truth shows as a fringe around the mean.
        let stroke = if drawing.is_envelope { Stroke::Thin } else { Stroke::Fine };
        let mut layers = vec![
            band,
            Layer::curve("truth", Role::Truth, stroke, drawing.truth.clone()),
            outside(&drawing.truth, excesses),
            Layer::curve("mean", Role::Exact, Stroke::Solid, mean),
            Layer::marks(
                "data",
                Role::Strong,
                if drawing.data.len() > 48 { Mark::Speck } else { Mark::Point },
                drawing.data.clone(),
            ),
        ];
        let (from, to) = drawing.close.window;
        if self.has_close_up && to - from < 0.9 * (picture.window.1 - picture.window.0) {
            layers.push(Layer::new("close-up", Role::Dim, Shape::Stretch(from, to)));
        }
        // The axis follows the truth, which stays as N and the estimator change, unless the band goes well past it.
        let (low, high) = extent(drawing.truth.iter().chain(&drawing.data).map(|point| point.1)).unwrap_or((0.0, 1.0));
        let y = |(least, most): Point| {
            Axis::around("f", (least.min(low - 0.05 * (high - low)), most.max(high + 0.05 * (high - low))))
        };
        let x = Axis::exactly("x", AxisKind::Linear, picture.window).of(Quantity::Input);
        Panel::chart("Posterior", Chart::fitted(x, y, layers)).noting(note)
    }

    /// The other bands' outlines where they say something: not far outside the chart, nor on top of each other.
    /// With them, a remark on the first that is far outside.
    fn rivals(&self, picture: &Picture, drawing: &Drawing, own: f64, top: f64) -> (Vec<Layer>, Option<String>) {
        let (x, mut layers, mut drawn, mut beyond) = (&drawing.close.profile.x, Vec::new(), Vec::<f64>::new(), None);
        for rival in Estimator::SCALES.into_iter().filter(|&rival| rival != self.estimator && !self.is_compared) {
            let half = halves(picture, drawing, &drawing.close.profile, rival);
            let size = largest_magnitude(&half);
            if size > 2.0 * top && own > 0.0 {
                beyond.get_or_insert(format!("{} is {} as wide", rival.title(), text::times(size / own)));
            } else if size > 0.0 && drawn.iter().all(|other| (other - size).abs() > 0.05 * top) {
                let side = |sign: f64| x.iter().zip(&half).map(move |(&x, half)| (x, sign * half));
                let outline = side(1.0).chain([(f64::NAN, f64::NAN)]).chain(side(-1.0));
                layers.push(Layer::curve(rival.title(), role(rival), Stroke::Dotted, outline));
                drawn.push(size);
            }
        }
        (layers, beyond)
    }

    pub fn close_up(&self, picture: &Picture, drawing: &Drawing) -> Panel {
        let (close, known) = (&drawing.close, refinement(picture.n));
        let (own, errors) =
            (halves(picture, drawing, &close.profile, self.estimator), close.errors.iter().map(|error| error.1));
        let widest = largest_magnitude(&own);
        let y =
            Axis::symmetric("truth − mean", errors.clone().fold(widest, |most, error| most.max(error.abs())) * 1.02);
        let name = format!("{} band", text::level(picture.scenario.model.level));
        let mut layers =
            vec![Layer::band(name, false, close.profile.x.iter().zip(&own).map(|(&x, &half)| [x, -half, half]))];
        let (rivals, beyond) = self.rivals(picture, drawing, widest, y.range.1);
        layers.extend(rivals);
        let excesses = errors
            .zip(halves(picture, drawing, &close.at_errors, self.estimator))
            .map(|(error, half)| excess(error, half));
        if known < 8 {
            let (out, inside): (Vec<_>, Vec<_>) =
                close.errors.iter().copied().zip(excesses).partition(|error| error.1 > 0.0);
            layers.push(Layer::marks("error", Role::Truth, Mark::Diamond, inside.into_iter().map(|error| error.0)));
            layers.push(Layer::marks("outside", Role::Miss, Mark::Cross, out.into_iter().map(|error| error.0)));
        } else {
            layers.push(Layer::curve("error", Role::Truth, Stroke::Fine, close.errors.clone()));
            layers.push(outside(&close.errors, excesses));
        }
        layers.push(Layer::marks("data", Role::Strong, Mark::Point, close.data.clone()).unlisted());
        let title = match known {
            POINTS_A_CELL.. => "Close-up of the error".into(),
            _ => format!("Error, known at {known} points a cell"),
        };
        let rounding = close.errors.is_empty().then(|| "the error is only rounding".into());
        let note = rounding.or(beyond).or(self.holds().filter(|_| !self.has_close_up)).unwrap_or_default();
        Panel::chart(title, Chart::new(Axis::exactly("x", AxisKind::Linear, close.window), y, layers)).noting(note)
    }
}
