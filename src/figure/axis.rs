//! Axes with round ends and round ticks.

use jiff::civil::{Date, DateTime};

use crate::input::{Kind, Variable, date};
use crate::text::{significant, superscript};

/// A coordinate that is not finite leaves a gap.
pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AxisKind {
    Linear,
    /// Linear, with ticks only at whole numbers.
    Whole,
    /// Coordinates are powers of ten.
    Log,
    /// Coordinates are days, since 1970 or since midnight.
    Date,
    Clock,
}

/// A setting that an axis stands for, so that a pointer can move it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// The input, of which a window is in view.
    Input,
    /// The values of points that can be edited.
    Observations,
    Size,
    Smoothness,
    Lengthscale,
}

/// A place on an axis, and its label.
pub type Tick = (f64, String);

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub range: (f64, f64),
    pub spacing: AxisKind,
    pub label: String,
    pub quantity: Option<Quantity>,
}

/// The part of the plane that a plot shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Axes {
    pub x: Axis,
    pub y: Axis,
}

impl Axes {
    /// The part of a segment in view, as shares of the width and height.
    pub fn clip(&self, from: Point, to: Point) -> Option<(Point, Point)> {
        let [a, b] = [from, to].map(|point| [self.x.share(point.0), self.y.share(point.1)]);
        if !a.iter().chain(&b).all(|share| share.is_finite()) {
            return None;
        }
        let (mut a, mut b) = (a, b);
        // Each end is moved in from the other's side, which keeps its digits however far out it was.
        for axis in 0..2 {
            for (edge, outward) in [(0.0, -1.0), (1.0, 1.0)] {
                let is_out = |end: [f64; 2]| (end[axis] - edge) * outward > 1e-9;
                let (inner, outer) = match (is_out(a), is_out(b)) {
                    (true, true) => return None,
                    (false, false) => continue,
                    (true, false) => (b, &mut a),
                    (false, true) => (a, &mut b),
                };
                outer[1 - axis] = inner[1 - axis]
                    + (outer[1 - axis] - inner[1 - axis]) * ((edge - inner[axis]) / (outer[axis] - inner[axis]));
                outer[axis] = edge;
            }
        }
        Some(((a[0], a[1]), (b[0], b[1])))
    }

    /// A point as shares of the width and height, if it is inside.
    pub fn locate(&self, point: Point) -> Option<Point> {
        self.clip(point, point).map(|ends| ends.0)
    }
}

/// The least of 1, 2, 2.5, 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = libm::exp10(least.log10().floor());
    [1.0, 2.0, 2.5, 5.0, 10.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|&step| step >= least * (1.0 - 1e-9))
        .unwrap_or(least)
}

fn multiples((low, high): (f64, f64), step: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((low / step - 1e-6).ceil(), (high / step + 1e-6).floor());
    (0..((last - first + 1.0) as usize).min(100)).map(move |k| (first + k as f64) * step)
}

impl Axis {
    /// Exactly this range, unless it is empty.
    pub fn exactly(label: &str, spacing: AxisKind, (low, high): (f64, f64)) -> Self {
        let margin = if high - low > 1e-14 * high.abs().max(low.abs()) {
            0.0
        } else if low == 0.0 {
            1.0
        } else {
            low.abs() / 2.0
        };
        Self { range: (low - margin, high + margin), spacing, label: label.into(), quantity: None }
    }

    /// Widened to round ends, so that it changes seldom as the data move.
    pub fn around(label: &str, range: (f64, f64)) -> Self {
        let (low, high) = Self::exactly(label, AxisKind::Linear, range).range;
        let step = round_step((high - low) / 30.0);
        Self::exactly(label, AxisKind::Linear, ((low / step - 0.3).floor() * step, (high / step + 0.3).ceil() * step))
    }

    /// From −size to size, or a little more.
    pub fn symmetric(label: &str, size: f64) -> Self {
        let size = if size > 0.0 && size.is_finite() { size } else { 1.0 };
        let step = round_step(size / 10.0);
        let end = (size / step).ceil() * step;
        Self::exactly(label, AxisKind::Linear, (-end, end))
    }

    /// A log axis with round ends, wide enough to hold two powers of ten.
    pub fn decades(label: &str, (low, high): (f64, f64)) -> Self {
        let step = if high - low < 1.5 { 1.0 } else { round_step((high - low) / 30.0).max(0.25) };
        Self::exactly(
            label,
            AxisKind::Log,
            (((low - 0.05) / step).floor() * step, ((high + 0.05) / step).ceil() * step),
        )
    }

    pub fn along(input: &Variable, range: (f64, f64)) -> Self {
        let spacing = match input.kind {
            Kind::Number => AxisKind::Linear,
            Kind::Date => AxisKind::Date,
            Kind::Clock => AxisKind::Clock,
        };
        Self::exactly(&input.name, spacing, range).of(Quantity::Input)
    }

    pub fn of(self, quantity: Quantity) -> Self {
        Self { quantity: Some(quantity), ..self }
    }

    /// Takes in another range too.
    pub fn include(&mut self, (low, high): (f64, f64)) {
        self.range = (self.range.0.min(low), self.range.1.max(high));
    }

    /// Widened so that each tick falls on the middle of one of `rows` rows, the same number of rows apart.
    pub fn on_rows(&self, rows: u16) -> (Self, Vec<Tick>) {
        let (rows, span) = (f64::from(rows), self.range.1 - self.range.0);
        let aligned = |step: f64| {
            let place = |rows_a_step: f64| {
                let row = step / rows_a_step;
                let (first, last) = ((self.range.0 / row + 0.5).floor(), (self.range.1 / row - 0.5).ceil());
                let spare = rows - (last - first + 1.0);
                let bottom = (first - (spare / 2.0).floor() - 0.5) * row;
                (spare >= 0.0).then_some((rows_a_step, (bottom, bottom + rows * row)))
            };
            let most = (step / span * rows).floor();
            let (rows_a_step, range) = [most, most - 1.0].into_iter().filter(|&count| count >= 1.0).find_map(place)?;
            let count = multiples(range, step).count();
            let crowding =
                if rows_a_step < 2.0 { 0.6 } else { 0.03 * (count as f64 - (rows / 4.0).clamp(3.0, 8.0)).abs() };
            let digit = step / libm::exp10((step.log10() + 1e-9).floor());
            let oddness = if [1.0, 2.0, 5.0].iter().any(|round| (digit - round).abs() < 1e-6) { 0.0 } else { 0.08 };
            let cost = (range.1 - range.0) / span + crowding + if count < 3 { 0.35 } else { 0.0 } + oddness;
            (count >= 2).then_some((cost, step, range))
        };
        match self.even_steps(span / rows).into_iter().filter_map(aligned).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, step, range)) => {
                let axis = Self { range, ..self.clone() };
                let ticks = multiples(range, step).map(|at| (at, axis.label_at(at, step))).collect();
                (axis, ticks)
            }
            None => (self.clone(), self.ticks(rows / 2.0)),
        }
    }

    /// Round distances between ticks, from about `least` up.
    fn even_steps(&self, least: f64) -> Vec<f64> {
        let power = libm::exp10(least.log10().floor());
        let round =
            [1.0, 10.0, 100.0].into_iter().flat_map(|ten| [1.0, 2.0, 2.5, 3.0, 4.0, 5.0].map(|by| by * ten * power));
        match self.spacing {
            AxisKind::Linear => round.collect(),
            AxisKind::Whole => round.filter(|step| step.fract() == 0.0).collect(),
            AxisKind::Log if self.range.1 - self.range.0 < 2.6 && self.range.0 > -3.0 && self.range.1 < 4.0 => {
                vec![2f64.log10(), 4f64.log10(), 1.0]
            }
            AxisKind::Log => round.chain([1.0, 6.0, 8.0]).filter(|step| *step >= 1.0 && step.fract() == 0.0).collect(),
            AxisKind::Date | AxisKind::Clock => Vec::new(),
        }
    }

    /// The label of one of some ticks that are `step` apart.
    fn label_at(&self, at: f64, step: f64) -> String {
        if self.spacing == AxisKind::Log {
            return match at {
                _ if step < 1.0 || at == 0.0 || at == 1.0 => significant(libm::exp10(at), 4),
                _ => format!("10{}", superscript(at as i64)),
            };
        }
        let size = self.range.0.abs().max(self.range.1.abs());
        let digits = ((size / step).log10().max(0.0) as usize + 3).min(17);
        match significant(at, digits).parse::<f64>() {
            Ok(0.0) | Err(_) => "0".into(),
            Ok(rounded) if (2e-3..1e6).contains(&size) || (step >= 1.0 && size < 1e15 && digits > 5) => {
                rounded.to_string()
            }
            Ok(rounded) => format!("{rounded:e}"),
        }
    }

    /// Where a coordinate lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.range.0) / (self.range.1 - self.range.0)
    }

    /// The coordinate at a share of the axis.
    pub fn at(&self, share: f64) -> f64 {
        self.range.0 + share * (self.range.1 - self.range.0)
    }

    /// Round places and their labels, at least 1/`intervals` of the axis apart.
    pub fn ticks(&self, intervals: f64) -> Vec<Tick> {
        let least = (self.range.1 - self.range.0) / intervals.max(1.0);
        match self.spacing {
            AxisKind::Linear => self.linear_ticks(least),
            AxisKind::Whole => self.linear_ticks(if (2.0..=2.5).contains(&least) { 5.0 } else { least.max(1.0) }),
            AxisKind::Log => self.log_ticks(least),
            AxisKind::Date | AxisKind::Clock => self.time_ticks(least),
        }
    }

    fn linear_ticks(&self, least: f64) -> Vec<Tick> {
        let step = round_step(least);
        multiples(self.range, step).map(|at| (at, self.label_at(at, step))).collect()
    }

    fn log_ticks(&self, least: f64) -> Vec<Tick> {
        let (low, high) = self.range;
        if least <= 0.34 && low > -4.0 && high < 5.0 {
            let factors: &[f64] = if least <= 0.15 { &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0] } else { &[1.0, 2.0, 5.0] };
            let places = multiples((low - 1.0, high), 1.0)
                .flat_map(|power| factors.iter().map(move |factor| power + factor.log10()));
            return places
                .filter(|at| (low - 1e-9..=high + 1e-9).contains(at))
                .map(|at| (at, significant(libm::exp10(at), 2)))
                .collect();
        }
        let step = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0]
            .into_iter()
            .find(|&step| step >= least * (1.0 - 1e-9))
            .unwrap_or(round_step(least));
        multiples(self.range, step).map(|power| (power, self.label_at(power, step))).collect()
    }

    fn time_ticks(&self, least: f64) -> Vec<Tick> {
        const SECONDS: [f64; 17] = [
            1.0, 2.0, 5.0, 15.0, 30.0, 60.0, 120.0, 300.0, 900.0, 1800.0, 3600.0, 10_800.0, 21_600.0, 43_200.0,
            86_400.0, 172_800.0, 604_800.0,
        ];
        let short = SECONDS.into_iter().map(date::days).find(|&step| step >= least);
        let Some(start) = date::moment_of(self.range.0).filter(|_| self.spacing == AxisKind::Date && short.is_none())
        else {
            let step = if least < date::days(0.5) {
                date::days(round_step(least * 86_400.0))
            } else {
                short.unwrap_or(round_step(least).ceil())
            };
            let label = |at: f64| match date::iso(at).filter(|iso| self.spacing == AxisKind::Date && !iso.contains('T'))
            {
                Some(day) => day,
                None => date::clock(if self.spacing == AxisKind::Date { at.rem_euclid(1.0) } else { at })[..]
                    .strip_suffix(if step >= date::days(60.0) { ":00" } else { "" })
                    .unwrap_or_default()
                    .to_string(),
            };
            return multiples(self.range, step).map(|at| (at, label(at))).collect();
        };
        let years =
            [1.0, 2.0, 5.0, 10.0, 20.0, 25.0, 50.0, 100.0, 200.0, 500.0, 1000.0, 5000.0].map(|years| 12.0 * years);
        let months =
            [1.0, 2.0, 3.0, 6.0].into_iter().chain(years).find(|months| months * 30.4 >= least).unwrap_or(120_000.0);
        let first = f64::from(start.year()) * 12.0 + f64::from(start.month() - 1);
        let tick = |month: f64| {
            let day = Date::new((month / 12.0).floor() as i16, month.rem_euclid(12.0) as i8 + 1, 1).ok()?;
            let label =
                if months >= 12.0 { day.year().to_string() } else { format!("{}-{:02}", day.year(), day.month()) };
            Some((date::days(date::seconds_of(DateTime::from(day))), label))
                .filter(|tick| (self.range.0..=self.range.1).contains(&tick.0))
        };
        multiples((first, first + (self.range.1 - self.range.0) / 28.0 + 1.0), months).filter_map(tick).collect()
    }

    /// As many ticks as fit in `width` characters without their labels touching.
    pub fn ticks_within(&self, width: f64) -> Vec<Tick> {
        let fits = |ticks: &Vec<Tick>| {
            let room = |pair: &[Tick]| (self.share(pair[1].0) - self.share(pair[0].0)) * width;
            ticks
                .windows(2)
                .all(|pair| room(pair) >= pair[0].1.chars().count().max(pair[1].1.chars().count()) as f64 + 1.5)
        };
        (1..=(width as usize / 4).min(8))
            .rev()
            .map(|intervals| self.ticks(intervals as f64))
            .find(fits)
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, intervals: f64) -> Vec<String> {
        axis.ticks(intervals).into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_on_every_kind_of_axis() {
        assert_eq!(labels(Axis::exactly("", AxisKind::Linear, (0.0, 1.0)), 4.0), ["0", "0.25", "0.5", "0.75", "1"]);
        assert_eq!(
            labels(Axis::exactly("", AxisKind::Linear, (0.499_999, 0.500_001)), 2.0),
            ["0.499999", "0.5", "0.500001"]
        );
        assert_eq!(labels(Axis::symmetric("", 3.7e-9), 4.0), ["-4e-9", "-2e-9", "0", "2e-9", "4e-9"]);
        assert_eq!(labels(Axis::decades("", (0.2, 1590.0)), 4.0), ["1", "10⁵⁰⁰", "10¹⁰⁰⁰", "10¹⁵⁰⁰"]);
        assert_eq!(
            labels(Axis::exactly("", AxisKind::Date, (-4300.0, 11_700.0)), 5.0),
            ["1960", "1970", "1980", "1990", "2000"]
        );
        assert_eq!(labels(Axis::exactly("", AxisKind::Date, (0.4, 1.1)), 3.0), ["12:00", "18:00", "1970-01-02"]);
    }

    #[test]
    fn ticks_on_rows_are_evenly_spaced_and_nothing_is_cut_off() {
        let axes = [Axis::around("", (-0.37, 1.9)), Axis::symmetric("", 3e-7), Axis::decades("", (-7.3, 2.0))];
        for (axis, rows) in axes.iter().flat_map(|axis| (5..60).map(move |rows| (axis, rows))) {
            let (shown, ticks) = axis.on_rows(rows);
            assert!(shown.share(axis.range.0) > -1e-9 && shown.share(axis.range.1) < 1.0 + 1e-9 && ticks.len() >= 2);
            let off_centre = |tick: &Tick| ((shown.share(tick.0) * f64::from(rows)).fract() - 0.5).abs();
            assert!(ticks.iter().all(|tick| off_centre(tick) < 1e-6), "{axis:?} on {rows}");
        }
    }
}
