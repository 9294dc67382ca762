//! A fit's mean, band and draws along one input, with the data and how each point was missed.

use super::data::{Fitted, Source, Subject};
use super::diagnosis::standardised;
use super::grid::Grid;
use super::reduce::extremes;
use super::{Cache, Error, Partial, Study};
use crate::gp::fit::Prediction;
use crate::gp::model::Stretch;
use crate::gp::{self, Points};
use crate::input::ahead::{Ahead, Horizon};
use crate::input::{Kind, Variable};
use crate::numeric::spaced;
use crate::numeric::watch::Watch;
use crate::truth::{Stream, normals};

const MOST_DOTS: usize = 2500;
/// A point is near a slice if no other input is further from it than this share of its range.
const NEAR: f64 = 0.15;
/// And if its own prediction is within so many sds of the slice's.
const LEVEL: f64 = 0.7;

/// The levels of a fan's inner bands, the widest first.
const FAN: [f64; 2] = [0.8, 0.5];
/// A series is continued by this share of its span, unless another is asked for.
const USUALLY_AHEAD: f64 = 0.2;

/// How far past the last row to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookahead {
    /// In a chart, some way if the input is a date or the fit has a trend or a season.
    Auto,
    None,
    Given(Horizon),
}

impl Lookahead {
    pub fn given(self) -> Option<Horizon> {
        if let Self::Given(horizon) = self { Some(horizon) } else { None }
    }
}

/// A line through the input space: one input varies, and the others stay at their medians.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    pub subject: Subject,
    pub along: usize,
    /// As shares of the whole chart.
    pub window: (f64, f64),
    /// How far past the data the whole chart goes.
    pub ahead: Lookahead,
}

impl Slice {
    pub(super) fn input(&self, fitted: &Fitted) -> usize {
        self.along.min(fitted.dataset.inputs.len() - 1)
    }

    /// Where the forecast ends, if there is one.
    fn end(&self, fitted: &Fitted) -> Result<Option<f64>, Error> {
        let (dataset, (first, last)) = (&fitted.dataset, fitted.dataset.data.points().range(0));
        let has_course = fitted.fit.covariance().forms().any(|form| form.correlation().is_none());
        let is_series = matches!(&dataset.inputs[..], [input] if has_course || input.kind == Kind::Date);
        Ok(match self.ahead {
            Lookahead::Given(horizon) => Some(Ahead::of(dataset, horizon)?.end),
            Lookahead::Auto if is_series => Some(last + USUALLY_AHEAD * (last - first)),
            _ => None,
        })
    }

    fn fan(&self, fitted: &Fitted, grid: &Grid, watch: &Watch) -> Result<Option<Fan>, Error> {
        let origin = fitted.fit.data().points().range(0).1;
        let places = &grid.places[grid.places.partition_point(|&x| x < origin)..];
        if places.is_empty() || self.end(fitted)?.is_none() {
            return Ok(None);
        }
        let (at, mut bands) = (self.points(fitted, places)?, Vec::new());
        for (index, level) in FAN.into_iter().enumerate().filter(|own| own.1 < self.subject.model.level) {
            let predictions = fitted.fit.predict_at_level(&at, level, &watch.step(index, FAN.len()))?;
            let drawn = grid.drawn(places.iter().zip(&predictions).map(|(&x, own)| quantiles(x, own)).collect());
            bands.push((level, drawn.into_iter().map(|[x, lower, _, upper]| [x, lower, upper]).collect()));
        }
        Ok(Some(Fan { origin, bands }))
    }

    pub(super) fn range(&self, fitted: &Fitted) -> Result<(f64, f64), Error> {
        let (low, high) = fitted.dataset.data.points().range(self.input(fitted));
        let margin = if high > low { (high - low) * 0.02 } else { 1.0 };
        let (low, high) = match &self.subject.source {
            Source::Example(example) => (example.span.0.min(low), example.span.1.max(high)),
            // An averaged fit is tested forwards only, so a margin before it would all be marked as untested.
            Source::File(..) if fitted.fit.is_averaged() && high > low => (low, high + margin),
            Source::File(..) => (low - margin, high + margin),
        };
        let low = if fitted.fit.has_origin() { low.max(0.0) } else { low };
        let high = self.end(fitted)?.map_or(high, |end| high.max(end));
        Ok((low + (high - low) * self.window.0, low + (high - low) * self.window.1))
    }

    fn medians(fitted: &Fitted) -> Vec<f64> {
        let points = fitted.dataset.data.points();
        let median = |input| *points.input(input).to_vec().select_nth_unstable_by(points.len() / 2, f64::total_cmp).1;
        (0..points.inputs()).map(median).collect()
    }

    pub(super) fn points(&self, fitted: &Fitted, x: &[f64]) -> Result<Points, gp::Error> {
        let column = |(input, median)| if input == self.input(fitted) { x.to_vec() } else { vec![median; x.len()] };
        Points::new(Self::medians(fitted).into_iter().enumerate().map(column).collect())
    }
}

fn quantiles(x: f64, prediction: &Prediction) -> [f64; 4] {
    [x, prediction.lower.unwrap_or(f64::NAN), prediction.median, prediction.upper.unwrap_or(f64::NAN)]
}

/// The predictions at a grid's places or, where its cycles are too many to draw, their range.
fn curve(grid: &Grid, predictions: Vec<Prediction>) -> Vec<(f64, Prediction)> {
    let all = grid.places.iter().copied().zip(predictions);
    if !grid.is_outline() {
        return all.collect();
    }
    let outline = grid.drawn(all.map(|(x, own)| quantiles(x, &own)).collect());
    let ranged = |[x, lower, median, upper]: [f64; 4]| {
        (x, Prediction { mean: median, sd: None, sd_y: None, lower: Some(lower), upper: Some(upper), median })
    };
    outline.into_iter().map(ranged).collect()
}

/// The bands inside the model's own, after the last row.
#[derive(Clone, Debug)]
pub struct Fan {
    pub origin: f64,
    /// Each level, the widest first, with its x, lower and upper edges.
    pub bands: Vec<(f64, Vec<[f64; 3]>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Band(pub Slice);

/// An observation in a chart.
#[derive(Clone, Copy, Debug)]
pub struct Dot {
    pub x: f64,
    pub y: f64,
    /// Its miss when left out, and that over the band's sd; NaN where there is no band.
    pub miss: f64,
    pub z: f64,
    /// Its stated sd.
    pub error: Option<f64>,
    pub is_slope: bool,
    pub is_near: bool,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub input: Variable,
    pub along: usize,
    pub output: String,
    pub range: (f64, f64),
    /// The other inputs and where they are held.
    pub held: Vec<(Variable, f64)>,
    pub curve: Vec<(f64, Prediction)>,
    pub fan: Option<Fan>,
    /// How many cycles of the shortest season are in view, and whether only their range is drawn.
    pub cycles: f64,
    pub is_outline: bool,
    /// In order along the input. Of very many, those most extreme in y or z.
    pub dots: Vec<Dot>,
    /// The rows in view that were set aside.
    pub aside: Vec<(f64, f64)>,
    /// The band before the mends, if there are any: x, lower and upper.
    pub unmended: Vec<[f64; 3]>,
    /// Along the input, where they vary: the noise's sd in the units of y, and the lengthscale.
    pub noise: Vec<(f64, f64)>,
    pub lengthscale: Vec<(f64, f64)>,
    /// The sd of f at the place that the remedies are compared at.
    pub probe: (f64, Option<f64>),
}

impl Study for Band {
    type Output = Section;

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Section>) -> Result<Section, Error> {
        let (slice, fitted) = (&self.0, self.0.subject.fitted(&cache.data, &watch.part(0.0, 0.8))?);
        let (along, range, fit) = (slice.input(&fitted), slice.range(&fitted)?, &fitted.fit);
        let (data, medians) = (fit.data(), Slice::medians(&fitted));
        let (x, y, z) = (data.points().input(along), data.y(), standardised(fit));
        let mut rows: Vec<usize> = (0..data.len()).filter(|&row| (range.0..=range.1).contains(&x[row])).collect();
        rows.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
        let grid = Grid::new(&fitted, range, &rows.iter().map(|&row| x[row]).collect::<Vec<_>>());
        let probe = super::lengthscale::probe(data.points())[along];
        let places = [&grid.places[..], &[probe]].concat();
        let mut predictions = fit.predict_watched(&slice.points(&fitted, &places)?, &watch.part(0.8, 0.9))?;
        let probe = (probe, predictions.pop().and_then(|prediction| prediction.sd));
        if rows.len() > MOST_DOTS {
            let by_z = extremes(rows.iter().copied(), MOST_DOTS / 4, |row| z.get(row).copied().unwrap_or(0.0));
            rows = [extremes(rows.iter().copied(), MOST_DOTS / 4, |row| y[row]), by_z].concat();
            rows.sort_by(|&a, &b| x[a].total_cmp(&x[b]).then(a.cmp(&b)));
            rows.dedup();
        }
        let others = || (0..data.inputs()).filter(|&input| input != along);
        let reach = |input: usize| {
            let (low, high) = data.points().range(input);
            if data.points().is_category(input) { 0.0 } else { NEAR * (high - low) }
        };
        let reaches: Vec<f64> = (0..data.inputs()).map(reach).collect();
        let misses = fit.rows_left_out();
        let is_near = |row: usize| {
            let apart = |input: usize| (data.points().input(input)[row] - medians[input]).abs();
            // A row where the fit itself differs from the slice would look like a miss of the band.
            let is_level = || {
                let here = predictions.get(grid.places.partition_point(|&place| place < x[row]))?;
                Some((y[row] - misses.get(row)?.miss - here.mean).abs() < LEVEL * here.sd_y?)
            };
            others().all(|input| apart(input) == 0.0)
                || (others().all(|input| apart(input) <= reaches[input]) && is_level().unwrap_or(true))
        };
        let dot = |&row: &usize| Dot {
            x: x[row],
            y: y[row],
            miss: misses.get(row).map_or(f64::NAN, |own| own.miss),
            z: z.get(row).copied().unwrap_or(f64::NAN),
            error: data.errors().get(row).copied(),
            is_slope: data.is_slope(row),
            is_near: is_near(row),
        };
        let dots = rows.iter().map(dot).collect();
        let aside = fit.mends().outliers.iter().map(|own| (own.at[along], own.y));
        let lengthscale = |stretch: &Stretch| {
            let typical = fit.covariance().main.lengthscale(along);
            grid.places.iter().map(|&x| (x, typical * stretch.lengthscale(x))).collect()
        };
        let at = slice.points(&fitted, &grid.places)?;
        let unmended = if grid.is_outline() { Vec::new() } else { fit.unmended_band(&at, &watch.silent())? };
        Ok(Section {
            unmended: grid.places.iter().zip(unmended).map(|(&x, (lower, upper))| [x, lower, upper]).collect(),
            aside: aside.filter(|own| (range.0..=range.1).contains(&own.0)).collect(),
            noise: grid
                .places
                .iter()
                .copied()
                .zip(fit.noise_sds(&at, predictions.iter().map(|own| own.median)))
                .collect(),
            lengthscale: fit.warp().along(along).map(lengthscale).unwrap_or_default(),
            input: fitted.dataset.inputs[along].clone(),
            along,
            output: fitted.dataset.output.clone(),
            range,
            held: others().map(|input| (fitted.dataset.inputs[input].clone(), medians[input])).collect(),
            curve: curve(&grid, predictions),
            fan: slice.fan(&fitted, &grid, &watch.part(0.9, 1.0))?,
            cycles: grid.cycles,
            is_outline: grid.is_outline(),
            dots,
            probe,
        })
    }

    fn is_quick(&self) -> bool {
        self.0.subject.fits_quickly()
    }
}

/// Functions drawn from the posterior.
#[derive(Clone, Debug, PartialEq)]
pub struct Draws {
    pub slice: Slice,
    pub seed: u64,
}

impl Study for Draws {
    type Output = Vec<Vec<(f64, f64)>>;

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Self::Output>) -> Result<Self::Output, Error> {
        let fitted = self.slice.subject.fitted(&cache.data, &watch.part(0.0, 0.2))?;
        let (fit, (low, high)) = (&fitted.fit, self.slice.range(&fitted)?);
        let x = spaced(low, high, 65);
        let at = self.slice.points(&fitted, &x)?;
        let streams = || (0..2).map(|index| normals(self.seed, Stream::Noise, index)).collect();
        let placed = |values: Vec<f64>| x.iter().copied().zip(values).collect();
        Ok(fit.draws(&at, streams, &watch.part(0.2, 1.0))?.into_iter().map(placed).collect())
    }

    fn is_quick(&self) -> bool {
        self.slice.subject.fits_quickly()
    }
}
