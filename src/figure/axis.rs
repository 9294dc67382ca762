//! Axes with round ends and round ticks.

use jiff::civil::{Date, DateTime};

use crate::input::{Kind, Variable, date};
use crate::text::{significant, superscript};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spacing {
    Linear,
    /// Coordinates are powers of ten.
    Log,
    /// Coordinates are days, since 1970 or since midnight.
    Date,
    Clock,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub range: (f64, f64),
    pub spacing: Spacing,
    pub label: String,
}

/// The least of 1, 2, 2.5, 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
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
    pub fn exactly(label: &str, spacing: Spacing, (low, high): (f64, f64)) -> Self {
        let margin = if high - low > 1e-14 * high.abs().max(low.abs()) {
            0.0
        } else if low == 0.0 {
            1.0
        } else {
            low.abs() / 2.0
        };
        Self { range: (low - margin, high + margin), spacing, label: label.into() }
    }

    /// Widened to round ends, so that it changes seldom as the data move.
    pub fn around(label: &str, range: (f64, f64)) -> Self {
        let (low, high) = Self::exactly(label, Spacing::Linear, range).range;
        let step = round_step((high - low) / 10.0);
        Self::exactly(label, Spacing::Linear, ((low / step - 0.1).floor() * step, (high / step + 0.1).ceil() * step))
    }

    /// From −size to size, or a little more.
    pub fn symmetric(label: &str, size: f64) -> Self {
        let size = if size > 0.0 && size.is_finite() { size } else { 1.0 };
        let end = [1.0, 1.25, 1.6].map(|over| round_step(size / over) * over).into_iter().fold(f64::INFINITY, f64::min);
        Self::exactly(label, Spacing::Linear, (-end, end))
    }

    /// Widened to whole powers of ten: the more decades, the rounder.
    pub fn decades(label: &str, (low, high): (f64, f64)) -> Self {
        let step = round_step(((high - low) / 8.0).max(1.0)).floor();
        Self::exactly(label, Spacing::Log, (((low - 0.05) / step).floor() * step, ((high + 0.05) / step).ceil() * step))
    }

    pub fn along(input: &Variable, range: (f64, f64)) -> Self {
        let spacing = match input.kind {
            Kind::Number => Spacing::Linear,
            Kind::Date => Spacing::Date,
            Kind::Clock => Spacing::Clock,
        };
        Self::exactly(&input.name, spacing, range)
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
    pub fn ticks(&self, intervals: f64) -> Vec<(f64, String)> {
        let least = (self.range.1 - self.range.0) / intervals.max(1.0);
        match self.spacing {
            Spacing::Linear => self.linear_ticks(least),
            Spacing::Log => self.log_ticks(least),
            Spacing::Date | Spacing::Clock => self.time_ticks(least),
        }
    }

    fn linear_ticks(&self, least: f64) -> Vec<(f64, String)> {
        let (step, size) = (round_step(least), self.range.0.abs().max(self.range.1.abs()));
        let digits = ((size / step).log10().max(0.0) as usize + 3).min(17);
        let label = |value: f64| match significant(value, digits).parse::<f64>() {
            Ok(0.0) | Err(_) => "0".into(),
            Ok(rounded) if (2e-3..1e6).contains(&size) || (step >= 1.0 && size < 1e15 && digits > 5) => {
                rounded.to_string()
            }
            Ok(rounded) => format!("{rounded:e}"),
        };
        multiples(self.range, step).map(|value| (value, label(value))).collect()
    }

    fn log_ticks(&self, least: f64) -> Vec<(f64, String)> {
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
        let label = |power: f64| {
            if power == 0.0 {
                "1".into()
            } else if power == 1.0 {
                "10".into()
            } else {
                format!("10{}", superscript(power as i64))
            }
        };
        multiples(self.range, step).map(|power| (power, label(power))).collect()
    }

    fn time_ticks(&self, least: f64) -> Vec<(f64, String)> {
        const SECONDS: [f64; 17] = [
            1.0, 2.0, 5.0, 15.0, 30.0, 60.0, 120.0, 300.0, 900.0, 1800.0, 3600.0, 10_800.0, 21_600.0, 43_200.0,
            86_400.0, 172_800.0, 604_800.0,
        ];
        let short = SECONDS.into_iter().map(date::days).find(|&step| step >= least);
        let Some(start) = date::moment_of(self.range.0).filter(|_| self.spacing == Spacing::Date && short.is_none())
        else {
            let step = if least < date::days(0.5) {
                date::days(round_step(least * 86_400.0))
            } else {
                short.unwrap_or(round_step(least).ceil())
            };
            let label = |at: f64| match date::iso(at).filter(|iso| self.spacing == Spacing::Date && !iso.contains('T'))
            {
                Some(day) => day,
                None => date::clock(if self.spacing == Spacing::Date { at.rem_euclid(1.0) } else { at })[..]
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
    pub fn ticks_within(&self, width: f64) -> Vec<(f64, String)> {
        let fits = |ticks: &Vec<(f64, String)>| {
            let room = |pair: &[(f64, String)]| (self.share(pair[1].0) - self.share(pair[0].0)) * width;
            ticks
                .windows(2)
                .all(|pair| room(pair) >= pair[0].1.chars().count().max(pair[1].1.chars().count()) as f64 + 2.5)
        };
        (1..=(width as usize / 5).min(8))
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
        assert_eq!(labels(Axis::exactly("", Spacing::Linear, (0.0, 1.0)), 4.0), ["0", "0.25", "0.5", "0.75", "1"]);
        assert_eq!(
            labels(Axis::exactly("", Spacing::Linear, (0.499_999, 0.500_001)), 2.0),
            ["0.499999", "0.5", "0.500001"]
        );
        assert_eq!(labels(Axis::symmetric("", 3.7e-9), 4.0), ["-4e-9", "-2e-9", "0", "2e-9", "4e-9"]);
        assert_eq!(labels(Axis::decades("", (0.2, 1590.0)), 4.0), ["1", "10⁵⁰⁰", "10¹⁰⁰⁰", "10¹⁵⁰⁰"]);
        assert_eq!(
            labels(Axis::exactly("", Spacing::Date, (-4300.0, 11_700.0)), 5.0),
            ["1960", "1970", "1980", "1990", "2000"]
        );
        assert_eq!(labels(Axis::exactly("", Spacing::Date, (0.4, 1.1)), 3.0), ["12:00", "18:00", "1970-01-02"]);
    }
}
