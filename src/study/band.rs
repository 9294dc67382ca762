//! A fit's mean, band and draws along one input, with the data and how each point was missed.

use super::data::{Fitted, Source, Subject};
use super::diagnosis::standardised;
use super::reduce::extremes;
use super::{Cache, Error, Partial, Study};
use crate::gp::fit::Prediction;
use crate::gp::{self, Points};
use crate::input::Variable;
use crate::numeric::spaced;
use crate::numeric::watch::Watch;
use crate::truth::{Stream, normals};

const MOST_DOTS: usize = 2500;
/// A point is near a slice if no other input is further from it than this share of its range.
const NEAR: f64 = 0.15;

/// A line through the input space: one input varies, and the others stay at their medians.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    pub subject: Subject,
    pub along: usize,
    /// As shares of the whole chart.
    pub window: (f64, f64),
}

impl Slice {
    fn input(&self, fitted: &Fitted) -> usize {
        self.along.min(fitted.dataset.inputs.len() - 1)
    }

    fn range(&self, fitted: &Fitted) -> (f64, f64) {
        let (low, high) = fitted.dataset.data.points().range(self.input(fitted));
        let margin = if high > low { (high - low) * 0.02 } else { 1.0 };
        let (low, high) = match &self.subject.source {
            Source::Example(example) => (example.span.0.min(low), example.span.1.max(high)),
            Source::File(..) => (low - margin, high + margin),
        };
        let low = if fitted.fit.has_origin() { low.max(0.0) } else { low };
        (low + (high - low) * self.window.0, low + (high - low) * self.window.1)
    }

    fn medians(fitted: &Fitted) -> Vec<f64> {
        let points = fitted.dataset.data.points();
        let median = |input| *points.input(input).to_vec().select_nth_unstable_by(points.len() / 2, f64::total_cmp).1;
        (0..points.inputs()).map(median).collect()
    }

    fn points(&self, fitted: &Fitted, x: &[f64]) -> Result<Points, gp::Error> {
        let column = |(input, median)| if input == self.input(fitted) { x.to_vec() } else { vec![median; x.len()] };
        Points::new(Self::medians(fitted).into_iter().enumerate().map(column).collect())
    }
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
    /// In order along the input. Of very many, those most extreme in y or z.
    pub dots: Vec<Dot>,
    /// The sd of f at the place that the remedies are compared at.
    pub probe: (f64, Option<f64>),
}

impl Study for Band {
    type Output = Section;

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Section>) -> Result<Section, Error> {
        let (slice, fitted) = (&self.0, self.0.subject.fitted(&cache.data, &watch.part(0.0, 0.8))?);
        let (along, range, fit) = (slice.input(&fitted), slice.range(&fitted), &fitted.fit);
        let (data, medians) = (fit.data(), Slice::medians(&fitted));
        let (x, y, z) = (data.points().input(along), data.y(), standardised(fit));
        let mut rows: Vec<usize> = (0..data.len()).filter(|&row| (range.0..=range.1).contains(&x[row])).collect();
        rows.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
        let mut places = spaced(range.0, range.1, if data.len() <= gp::MOST_PRECISE_ROWS { 161 } else { 481 });
        places.extend(rows.iter().map(|&row| x[row]).filter(|_| rows.len() <= 48));
        places.sort_by(f64::total_cmp);
        let probe = super::lengthscale::probe(data.points())[along];
        places.push(probe);
        let mut predictions = fit.predict_watched(&slice.points(&fitted, &places)?, &watch.part(0.8, 1.0))?;
        let probe = (probe, predictions.pop().and_then(|prediction| prediction.sd));
        if rows.len() > MOST_DOTS {
            let by_z = extremes(rows.iter().copied(), MOST_DOTS / 4, |row| z.get(row).copied().unwrap_or(0.0));
            rows = [extremes(rows.iter().copied(), MOST_DOTS / 4, |row| y[row]), by_z].concat();
            rows.sort_by(|&a, &b| x[a].total_cmp(&x[b]).then(a.cmp(&b)));
            rows.dedup();
        }
        let others = || (0..data.inputs()).filter(|&input| input != along);
        let reaches: Vec<f64> =
            (0..data.inputs()).map(|input| data.points().range(input)).map(|(low, high)| NEAR * (high - low)).collect();
        let misses = fit.rows_left_out();
        let dot = |&row: &usize| Dot {
            x: x[row],
            y: y[row],
            miss: misses.get(row).map_or(f64::NAN, |own| own.miss),
            z: z.get(row).copied().unwrap_or(f64::NAN),
            is_slope: data.is_slope(row),
            is_near: others().all(|input| (data.points().input(input)[row] - medians[input]).abs() <= reaches[input]),
        };
        Ok(Section {
            input: fitted.dataset.inputs[along].clone(),
            along,
            output: fitted.dataset.output.clone(),
            range,
            held: others().map(|input| (fitted.dataset.inputs[input].clone(), medians[input])).collect(),
            curve: places.into_iter().zip(predictions).collect(),
            dots: rows.iter().map(dot).collect(),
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
        let (fit, (low, high)) = (&fitted.fit, self.slice.range(&fitted));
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
