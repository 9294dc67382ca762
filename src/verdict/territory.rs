//! The kinds of place, by where they lie from the data.

use std::sync::Arc;

use super::splits::Edge;
use crate::gp::fit::Calibration;
use crate::gp::places::FEWEST_GROUPS;
use crate::gp::ruler::{Ruler, Survey};
use crate::gp::{Data, Fit, Points};
use crate::input::Variable;
use crate::numeric::stats::quantile;
use crate::text;

/// Among several inputs a distance is only a rough guide, and a test speaks for places this much further than its own.
pub const LEEWAY: f64 = 1.25;

/// The kind of test that speaks for a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    /// About as near the data as they are to each other. Tested by leaving out one place.
    Between,
    /// Among the data, but further from them. Tested by leaving out blocks.
    Gap,
    /// Outside the data. Tested by predicting outward from the rest.
    Ahead,
    /// Further than any test could go.
    Untested,
}

impl Reach {
    pub(crate) const TESTED: [Self; 3] = [Self::Between, Self::Gap, Self::Ahead];

    /// As in JSON and CSV.
    pub fn name(self) -> &'static str {
        ["between", "gap", "ahead", "untested"][self as usize]
    }
}

/// A distance from the data: in the units of a single input, and in shares of the ranges of several.
pub fn describe_distance(distance: f64, inputs: &[Variable]) -> String {
    match inputs {
        [input] => text::distance(distance, input),
        _ => format!("{} ranges", text::significant(distance, 2)),
    }
}

/// How far `at` is from the nearest of some rising values.
pub(super) fn nearest_along(x: &[f64], at: f64) -> f64 {
    let right = x.partition_point(|&x| x < at);
    x[right.saturating_sub(1)..x.len().min(right + 1)].iter().fold(f64::INFINITY, |least, x| least.min((x - at).abs()))
}

/// Where the data are, and how far apart.
#[derive(Clone, Debug)]
pub struct Territory {
    data: Arc<Data>,
    ruler: Ruler,
    /// For several inputs: the rows, and those that span their convex hull.
    survey: Option<(Survey, Vec<Vec<f64>>)>,
    /// Each input's range, with the margin by which a place left out would often overshoot it.
    ranges: Vec<(f64, f64)>,
    /// The inputs that take too few values for any test to go between them, with those values.
    pub coarse: Vec<(usize, Vec<f64>)>,
    /// Nearly every place has another within this distance.
    pub near: f64,
    /// How far from the data a place among them can be.
    pub hollow: f64,
    /// The same for a place anywhere inside their ranges.
    pub emptiest: f64,
}

impl Territory {
    pub fn new(fit: &Fit, Calibration { places, ruler, .. }: &Calibration) -> Self {
        const PROBES: usize = 256;
        let (data, points) = (fit.data().clone(), fit.data().points());
        let near = places.near(points, ruler);
        let mut ranges: Vec<(f64, f64)> = (0..data.inputs()).map(|input| points.range(input)).collect();
        if data.inputs() == 1 {
            let hollow = data.x().windows(2).fold(0.0f64, |widest, pair| widest.max(pair[1] - pair[0])) / 2.0;
            return Self {
                data,
                ruler: ruler.clone(),
                survey: None,
                ranges,
                coarse: Vec::new(),
                near,
                hollow,
                emptiest: hollow,
            };
        }
        // Weyl sequences: well-spread places in the box, and the midpoints of well-spread pairs of rows.
        let share = |probe: usize, axis: usize| (probe as f64 * (2.5 + axis as f64).sqrt()).fract();
        let (rows, survey) = (ruler.sorted_rows(points), ruler.survey(points));
        let in_box = |probe: usize| {
            let mut at = vec![0.0; ranges.len()];
            for (axis, (input, _)) in ruler.inputs().enumerate() {
                at[input] = ranges[input].0 + (ranges[input].1 - ranges[input].0) * share(probe, axis);
            }
            survey.nearest(&at)
        };
        let midway = |probe: usize| {
            let [a, b] = [0, 1].map(|axis| points.point(rows[(share(probe, axis) * rows.len() as f64) as usize]));
            survey.nearest(&a.iter().zip(b).map(|(a, b)| a + (b - a) / 2.0).collect::<Vec<_>>())
        };
        let (emptiest, hollow) =
            (quantile((1..=PROBES).map(in_box).collect(), 1.0), quantile((1..=PROBES).map(midway).collect(), 0.85));
        let mut coarse = Vec::new();
        for (input, range) in ranges.iter_mut().enumerate() {
            let values = data.levels(input);
            let levels = values.len();
            coarse.extend((levels < FEWEST_GROUPS || points.is_category(input)).then_some((input, values)));
            let margin = if 2 * levels >= places.count { LEEWAY * (range.1 - range.0) / levels as f64 } else { 0.0 };
            // A new category is no further out than any other, and longitudes that go right round have no end.
            let is_round = data.globe().is_some_and(|own| own[0] == input) && range.1 - range.0 > 340.0;
            let margin = if points.is_category(input) || is_round { f64::INFINITY } else { margin };
            *range = (range.0 - margin, range.1 + margin);
        }
        let corners = survey.corners();
        Self { data, ruler: ruler.clone(), survey: Some((survey, corners)), ranges, coarse, near, hollow, emptiest }
    }

    pub(super) fn survey(&self) -> Option<&Survey> {
        self.survey.as_ref().map(|own| &own.0)
    }

    /// Places with their longitudes on the data's turn of the globe.
    pub fn facing(&self, at: &Points) -> Points {
        self.data.facing(at)
    }

    /// How far a place is from the nearest row.
    pub fn distance(&self, at: &[f64]) -> f64 {
        self.survey.as_ref().map_or_else(|| nearest_along(self.data.x(), at[0]), |own| own.0.nearest(at))
    }

    /// Whether a place inside the inputs' ranges lies in a direction that no block of the data does: off a thin cloud
    /// of them, or between the few values of an input.
    pub fn is_astray(&self, at: &[f64]) -> bool {
        self.coarse.iter().any(|(input, levels)| !levels.contains(&at[*input]))
            || self.survey.as_ref().is_some_and(|(survey, corners)| {
                self.distance(at) > self.near && survey.is_off_the_hull(corners, at, self.near)
            })
    }

    /// How far it is past one edge of the data.
    pub(super) fn past(&self, Edge { input, sign }: Edge, at: &[f64]) -> f64 {
        let mut ranges = vec![(f64::NEG_INFINITY, f64::INFINITY); at.len()];
        let (low, high) = self.ranges[input];
        ranges[input] = if sign > 0.0 { (f64::NEG_INFINITY, high) } else { (low, f64::INFINITY) };
        self.ruler.outside(&ranges, at)
    }

    /// How far it is outside the data; 0 among them.
    pub fn overshoot(&self, at: &[f64]) -> f64 {
        self.ruler.outside(&self.ranges, at)
    }
}
