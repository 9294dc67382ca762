//! A fit of two inputs on a grid, with the data, for maps.

use ndarray::Array2;

use super::data::Subject;
use super::{Cache, Error, Partial, Study};
use crate::gp::Points;
use crate::numeric::scattered;
use crate::numeric::stats::band_multiplier;
use crate::numeric::watch::Watch;

/// More would hide the map.
const MOST_DOTS: usize = 600;

#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    pub subject: Subject,
    /// How many cells each side has, if that was asked for.
    pub side: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub ranges: [(f64, f64); 2],
    /// Each cell's centre, and the median and the sd of a new observation there; by row from the bottom.
    pub places: Array2<[f64; 2]>,
    pub medians: Array2<f64>,
    pub sds: Array2<f64>,
    /// The places of the rows, or of a sample; and of those that their band missed when they were left out.
    pub data: Vec<(f64, f64)>,
    pub missed: Vec<(f64, f64)>,
    pub is_sample: bool,
}

impl Study for Surface {
    type Output = Field;

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Field>) -> Result<Field, Error> {
        const MOST_CELLS_ALONG: usize = 400;
        let fitted = self.subject.fitted(&cache.data, &watch.part(0.0, 0.6))?;
        let (fit, points) = (&fitted.fit, fitted.fit.data().points());
        let usual = if fit.neighbours().is_some() {
            160
        } else if fit.is_averaged() || points.len() > 500 {
            64
        } else {
            100
        };
        let side = self.side.unwrap_or(usual).min(MOST_CELLS_ALONG);
        // The outer cells are centred on the ends of the data, as `predict --grid` is.
        let along = [0, 1].map(|input| crate::numeric::spaced(points.range(input).0, points.range(input).1, side));
        let ranges = along.each_ref().map(|own| {
            let half = (own[1] - own[0]) / 2.0;
            (own[0] - half, own[side - 1] + half)
        });
        let places = Array2::from_shape_fn((side, side), |(row, column)| [along[0][column], along[1][row]]);
        let at = Points::new([0, 1].map(|input| places.iter().map(|own| own[input]).collect()).to_vec())?;
        let predictions = fit.predict_watched(&at, &watch.part(0.6, 1.0))?;
        let grid =
            |of: &dyn Fn(usize) -> f64| Array2::from_shape_fn((side, side), |(row, column)| of(row * side + column));
        let (place, misses) = (|row: usize| (points.input(0)[row], points.input(1)[row]), fit.places_left_out());
        let is_shown = |row: usize, count: usize| scattered(row + 1) * (count as f64) < MOST_DOTS as f64;
        let multiplier = band_multiplier(fit.model().level);
        let missed = misses.iter().filter(|miss| miss.z.abs() > multiplier && is_shown(miss.row, misses.len()));
        Ok(Field {
            ranges,
            medians: grid(&|i| predictions[i].median),
            sds: grid(&|i| predictions[i].sd_y.unwrap_or(f64::NAN)),
            places,
            data: (0..points.len()).filter(|&row| is_shown(row, points.len())).map(place).collect(),
            missed: missed.map(|miss| place(miss.row)).collect(),
            is_sample: points.len() > MOST_DOTS,
        })
    }

    fn is_quick(&self) -> bool {
        false
    }
}
