//! Observations in one fixed order, so that no result depends on the order of a file's rows.

use std::cmp::Ordering;

use super::{Error, MOST_INPUTS, Points};
use crate::numeric::extent;

/// Observed values, and perhaps observed slopes, sorted by input.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    points: Points,
    y: Vec<f64>,
    /// Empty when every row is a value.
    slopes: Vec<bool>,
    /// Where each row came from; empty when that is its own position.
    lines: Vec<usize>,
    /// Whether the only input is a time in days, counted from 1970 if it has a date.
    is_dated: bool,
    /// Each row's stated sd; empty if there are none.
    errors: Vec<f64>,
    noise: RowNoise,
    /// The inputs that are a longitude and a latitude.
    globe: Option<[usize; 2]>,
}

/// How a fit has found the noise to differ from row to row.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct RowNoise {
    /// Each row's noise variance over σ²η; empty if all are 1.
    pub factors: Vec<f64>,
    /// √(σ²η) in the units of the transformed y, where stated errors fix it.
    pub known_sd: Option<f64>,
}

/// The same longitude, in the 360° from `start`.
fn turned(longitude: f64, start: f64) -> f64 {
    longitude - 360.0 * ((longitude - start) / 360.0).floor()
}

/// Some of a list that has a value for each row, or is empty.
fn some_rows(values: &[f64], rows: &[usize]) -> Vec<f64> {
    if values.is_empty() { Vec::new() } else { rows.iter().map(|&row| values[row]).collect() }
}

impl Data {
    /// Values `y` at `points`, in any order.
    pub fn new(points: Points, y: Vec<f64>) -> Result<Self, Error> {
        Self::from_rows(points, y, Vec::new(), Vec::new(), Vec::new())
    }

    /// The same with each value's known standard deviation.
    pub fn with_errors(points: Points, y: Vec<f64>, errors: Vec<f64>) -> Result<Self, Error> {
        Self::from_rows(points, y, Vec::new(), Vec::new(), errors)
    }

    /// `slopes` marks the rows that observe f′, `lines` names rows in messages, and `errors` are their stated sds. Each
    /// may be empty.
    pub(crate) fn from_rows(
        points: Points,
        y: Vec<f64>,
        mut slopes: Vec<bool>,
        lines: Vec<usize>,
        errors: Vec<f64>,
    ) -> Result<Self, Error> {
        if points.len() != y.len() || y.iter().any(|v| !v.is_finite()) {
            return Err(Error::Malformed);
        }
        if !errors.is_empty() && (errors.len() != y.len() || errors.iter().any(|sd| !(0.0..f64::INFINITY).contains(sd)))
        {
            return Err(Error::Unsupported("each y needs one error, which is a finite number and not negative"));
        }
        if points.inputs() > MOST_INPUTS {
            return Err(Error::TooManyInputs(points.inputs()));
        }
        if !slopes.contains(&true) {
            slopes = Vec::new();
        }
        Ok(Self { points, y, slopes, lines, is_dated: false, errors, noise: RowNoise::default(), globe: None }.sorted())
    }

    fn sorted(self) -> Self {
        if self.x().is_sorted_by(|a, b| a < b) {
            return self;
        }
        let order = |&i: &usize, &j: &usize| {
            let rest = || self.is_slope(i).cmp(&self.is_slope(j)).then(self.y[i].total_cmp(&self.y[j]));
            let by_error = || self.errors.get(i).partial_cmp(&self.errors.get(j)).unwrap_or(Ordering::Equal);
            self.points.compare(i, j).then_with(rest).then_with(by_error)
        };
        let mut rows: Vec<usize> = (0..self.len()).collect();
        rows.sort_by(order);
        self.select(&rows)
    }

    /// Says that the only input is a date, in days since 1970-01-01, so that seasons and months can follow the calendar.
    #[must_use]
    pub fn dated(self) -> Self {
        Self { is_dated: self.inputs() == 1, ..self }
    }

    /// Says that these inputs, counted from 0, hold whole numbers that only name a category.
    pub fn with_categories(mut self, inputs: &[usize]) -> Result<Self, Error> {
        let is_whole =
            |&input: &usize| input < self.inputs() && self.points.input(input).iter().all(|own| own.fract() == 0.0);
        if !inputs.iter().all(is_whole) || inputs.len() >= self.inputs() {
            return Err(Error::Unsupported(
                "a category needs whole numbers, and an input of numbers or dates beside it",
            ));
        }
        self.points.mark_categories(inputs);
        Ok(self)
    }

    pub(crate) fn are_degrees(&self, longitude: usize, latitude: usize) -> bool {
        let is_within = |input: usize, most: f64| {
            input < self.inputs() && self.points.input(input).iter().all(|own| own.abs() <= most)
        };
        longitude != latitude && is_within(longitude, 360.0) && is_within(latitude, 90.0)
    }

    /// Says that these two inputs are a longitude and a latitude in degrees. The longitudes may follow any convention.
    pub fn on_sphere(self, longitude: usize, latitude: usize) -> Result<Self, Error> {
        if !self.are_degrees(longitude, latitude) {
            return Err(Error::Unsupported("the sphere needs a longitude within ±360 and a latitude within ±90"));
        }
        // The cut goes through the widest stretch without data, if that is clearly wider than the one where it is now.
        let mut around: Vec<f64> = self.levels(longitude).iter().map(|own| own.rem_euclid(360.0)).collect();
        around.sort_by(f64::total_cmp);
        let gaps = around
            .windows(2)
            .map(|pair| (pair[1] - pair[0], pair[1]))
            .chain([(around[0] + 360.0 - around[around.len() - 1], around[0])]);
        let ((widest, west), (low, high)) =
            (gaps.fold((0.0, 0.0), |a, b| if b.0 > a.0 { b } else { a }), self.points.range(longitude));
        let is_cut = widest > (360.0 - (high - low)).max(0.0) + 20.0;
        let start = west - widest / 2.0 - if west > 180.0 { 360.0 } else { 0.0 };
        let points = self.points.mapped(|input, x| if input == longitude && is_cut { turned(x, start) } else { x });
        Ok(Self { points, globe: Some([longitude, latitude]), ..self }.sorted())
    }

    pub(crate) fn globe(&self) -> Option<[usize; 2]> {
        self.globe
    }

    /// A place with its longitude, if it has one, on the same turn of the globe as the data.
    pub(crate) fn facing(&self, at: &Points) -> Points {
        let Some([longitude, _]) = self.globe else { return at.clone() };
        let (low, high) = self.points.range(longitude);
        at.mapped(|input, x| if input == longitude { turned(x, (low + high) / 2.0 - 180.0) } else { x })
    }

    pub(crate) fn is_dated(&self) -> bool {
        self.is_dated
    }

    /// The number of observations.
    pub fn len(&self) -> usize {
        self.y.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.y.is_empty()
    }

    /// Where the observations are.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// What was observed.
    pub fn y(&self) -> &[f64] {
        &self.y
    }

    /// Each row's stated sd; empty if there are none.
    pub fn errors(&self) -> &[f64] {
        &self.errors
    }

    pub(crate) fn without_errors(&self) -> Self {
        Self { errors: Vec::new(), ..self.clone() }
    }

    pub(crate) fn row_noise(&self) -> &RowNoise {
        &self.noise
    }

    pub(crate) fn with_noise(&self, noise: RowNoise) -> Self {
        Self { noise, ..self.clone() }
    }

    /// A row's noise variance, in nuggets.
    #[inline(always)]
    pub(crate) fn noise(&self, row: usize) -> f64 {
        self.noise.factors.get(row).copied().unwrap_or(1.0)
    }

    pub(crate) fn inputs(&self) -> usize {
        self.points.inputs()
    }

    /// The first input, which is in rising order.
    pub(crate) fn x(&self) -> &[f64] {
        self.points.input(0)
    }

    pub(crate) fn has_slopes(&self) -> bool {
        !self.slopes.is_empty()
    }

    #[inline]
    pub(crate) fn is_slope(&self, row: usize) -> bool {
        self.slopes.get(row) == Some(&true)
    }

    /// Values along one input: what the O(N) solvers take.
    pub(crate) fn is_series(&self) -> bool {
        self.inputs() == 1 && !self.has_slopes()
    }

    pub(crate) fn line(&self, row: usize) -> usize {
        self.lines.get(row).copied().unwrap_or(row + 1)
    }

    /// The last row that holds a value and not a slope.
    pub(crate) fn last_value(&self) -> usize {
        (0..self.len()).rfind(|&row| !self.is_slope(row)).unwrap_or(0)
    }

    /// Whether a row observes the same thing as the one before it.
    #[inline]
    pub(crate) fn repeats(&self, row: usize) -> bool {
        row > 0 && self.points.compare(row - 1, row).is_eq() && self.is_slope(row - 1) == self.is_slope(row)
    }

    /// The rows that observe the same thing as the one before them.
    pub(crate) fn repeated_rows(&self) -> Vec<usize> {
        let x = self.x();
        (1..self.len()).filter(|&row| x[row] == x[row - 1] && self.repeats(row)).collect()
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let slopes: Vec<bool> = rows.iter().map(|&row| self.is_slope(row)).collect();
        Self {
            points: self.points.select(rows),
            y: rows.iter().map(|&row| self.y[row]).collect(),
            slopes: if slopes.contains(&true) { slopes } else { Vec::new() },
            lines: rows.iter().map(|&row| self.line(row)).collect(),
            is_dated: self.is_dated,
            globe: self.globe,
            errors: some_rows(&self.errors, rows),
            noise: RowNoise { factors: some_rows(&self.noise.factors, rows), ..self.noise },
        }
    }

    /// Every `stride`-th place from place `offset` on, with all its replicates.
    pub(crate) fn thinned(&self, stride: usize, offset: usize) -> Self {
        self.places_where(|place| place % stride == offset)
    }

    /// The rows at the places, counted from 0, that `keep` picks.
    pub(crate) fn places_where(&self, keep: impl Fn(usize) -> bool) -> Self {
        let mut place = 0;
        let kept = |&row: &usize| {
            place += usize::from(row > 0 && self.points.compare(row - 1, row).is_ne());
            keep(place)
        };
        self.select(&(0..self.len()).filter(kept).collect::<Vec<_>>())
    }

    /// A series with x turned into −x, and no record of lines.
    pub(crate) fn mirrored(&self) -> Self {
        let points = self.points.with_values(vec![self.x().iter().rev().map(|x| -x).collect()]);
        Self {
            points,
            y: self.y.iter().rev().copied().collect(),
            slopes: Vec::new(),
            lines: Vec::new(),
            is_dated: false,
            globe: None,
            errors: Vec::new(),
            noise: RowNoise { factors: self.noise.factors.iter().rev().copied().collect(), ..self.noise },
        }
    }

    /// The same rows at other places, which are in the same order.
    pub(crate) fn at(&self, points: Points) -> Self {
        Self { points, ..self.clone() }
    }

    /// The same rows with the inputs in another order.
    pub(crate) fn with_inputs(&self, order: &[usize]) -> Result<Self, Error> {
        let mut points = Points::new(order.iter().map(|&input| self.points.input(input).to_vec()).collect())?;
        points
            .mark_categories(&(0..order.len()).filter(|&new| self.points.is_category(order[new])).collect::<Vec<_>>());
        Ok(Self { is_dated: false, globe: None, ..self.at(points) }.sorted())
    }

    /// The path whose steps these values are.
    pub(crate) fn accumulated(mut self) -> Result<Self, Error> {
        (1..self.len()).for_each(|row| self.y[row] += self.y[row - 1]);
        if self.y.iter().all(|value| value.is_finite()) { Ok(self) } else { Err(Error::Malformed) }
    }

    /// The same rows with one value replaced.
    pub(crate) fn with_value(&self, row: usize, value: f64) -> Self {
        let mut data = self.clone();
        data.y[row] = value;
        data
    }

    /// The distinct values that an input takes.
    pub(crate) fn levels(&self, input: usize) -> Vec<f64> {
        let mut values = self.points.input(input).to_vec();
        values.sort_by(f64::total_cmp);
        values.dedup();
        values
    }

    /// The range of one input and the gaps between its distinct values.
    pub(crate) fn spacing(&self, input: usize) -> Spacing {
        let mut values = self.points.input(input).to_vec();
        values.sort_unstable_by(f64::total_cmp);
        let span = values[values.len() - 1] - values[0];
        let mut gaps: Vec<f64> = values.windows(2).map(|w| w[1] - w[0]).filter(|&gap| gap > 0.0).collect();
        let Some((least, _)) = extent(gaps.iter().copied()) else {
            return Spacing { least: 1.0, median: 1.0, span: 1.0 };
        };
        let middle = gaps.len() / 2;
        Spacing { least, median: *gaps.select_nth_unstable_by(middle, f64::total_cmp).1, span }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Spacing {
    pub least: f64,
    pub median: f64,
    pub span: f64,
}
