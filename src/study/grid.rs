//! Where along its input a fit is drawn, so that its seasons neither alias nor comb.

use super::data::Fitted;
use crate::gp;
use crate::input::ahead::{Ahead, Horizon};
use crate::numeric::{extent, scattered, spaced};

const MOST_PLACES: usize = 6000;
const PLACES_IN_A_CYCLE: f64 = 16.0;
/// Cycles too many to draw are sampled in this many stretches, each at this many places.
const STRETCHES: usize = 200;
const PLACES_IN_A_STRETCH: usize = 48;

/// Rising places along one input.
pub struct Grid {
    pub places: Vec<f64>,
    /// How many of the shortest season's cycles are in view.
    pub cycles: f64,
}

/// The least and the greatest of each of a curve's lower edge, centre and upper edge.
fn outline(stretch: &[[f64; 4]]) -> [[f64; 4]; 2] {
    let range = |part: usize| extent(stretch.iter().map(|own| own[part])).unwrap_or((f64::NAN, f64::NAN));
    let (x, lower, centre, upper) = (range(0), range(1).0, range(2), range(3).1);
    [[x.0, lower, centre.0, upper], [x.1, lower, centre.1, upper]]
}

/// The places of the rows in `range`, and those that continue them on their own calendar.
fn own_steps(fitted: &Fitted, (low, high): (f64, f64), step: f64) -> Vec<f64> {
    let mut places = fitted.fit.data().x().to_vec();
    let steps = ((high - places[places.len() - 1]) / step * 1.1).clamp(0.0, 20.0 * MOST_PLACES as f64) as usize;
    places.extend(Ahead::of(&fitted.dataset, Horizon::Steps(steps + 1)).iter().flat_map(Ahead::places));
    places.retain(|x| (low - step..=high + step).contains(x));
    places.dedup();
    places
}

fn median_step(x: &[f64]) -> f64 {
    let mut gaps: Vec<f64> = x.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).collect();
    let middle = gaps.len() / 2;
    if gaps.is_empty() { 1.0 } else { *gaps.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// Between a series' steps the band also holds harmonics that no row has seen, so it is drawn at the steps.
fn seasonal(fitted: &Fitted, range: (f64, f64), count: usize) -> Vec<f64> {
    let step = median_step(fitted.fit.data().x());
    let (mut own, even) = (own_steps(fitted, range, step), spaced(range.0, range.1, count));
    if !(4..=MOST_PLACES).contains(&own.len()) {
        return even;
    }
    let is_far = |x: &f64| {
        let after = own.partition_point(|place| place < x);
        own[after.saturating_sub(1)..own.len().min(after + 1)].iter().all(|place| (place - x).abs() > step)
    };
    let fillers: Vec<f64> = even.into_iter().filter(is_far).collect();
    own.extend(fillers);
    own
}

/// In each stretch, steps of the series that are scattered over its cycles.
fn sampled(fitted: &Fitted, (low, high): (f64, f64)) -> Vec<f64> {
    let x = fitted.fit.data().x();
    let (step, count) = (median_step(x), STRETCHES * PLACES_IN_A_STRETCH);
    let place = |k: usize| low + (high - low) * (k as f64 + scattered(k)) / count as f64;
    (0..count).map(|k| x[0] + ((place(k) - x[0]) / step).round() * step).collect()
}

impl Grid {
    /// `rows` are the places of the rows in view, through which a curve must pass if they are few.
    pub fn new(fitted: &Fitted, range: (f64, f64), rows: &[f64]) -> Self {
        let cycles = fitted.fit.periods().first().map_or(0.0, |shortest| (range.1 - range.0) / shortest);
        let count = if fitted.fit.data().len() <= gp::MOST_PRECISE_ROWS { 161 } else { 481 };
        let mut grid = Self { places: Vec::new(), cycles };
        grid.places = if grid.is_outline() {
            sampled(fitted, range)
        } else if cycles > 0.0 {
            seasonal(fitted, range, count.max((cycles * PLACES_IN_A_CYCLE) as usize))
        } else {
            [&spaced(range.0, range.1, count)[..], if rows.len() <= 48 { rows } else { &[] }].concat()
        };
        grid.places.sort_by(f64::total_cmp);
        grid
    }

    /// Whether the cycles are too many to draw, so that only their range is.
    pub fn is_outline(&self) -> bool {
        self.cycles * PLACES_IN_A_CYCLE > MOST_PLACES as f64
    }

    /// What to draw of a curve on these places, each given as x, lower edge, centre and upper edge.
    pub fn drawn(&self, curve: Vec<[f64; 4]>) -> Vec<[f64; 4]> {
        if self.is_outline() { curve.chunks(PLACES_IN_A_STRETCH).flat_map(outline).collect() } else { curve }
    }
}
