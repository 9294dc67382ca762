//! The rule by which a series goes on after its last row.

use super::monthly::Monthly;
use super::stride::Stride;
use super::weekdays::Weekdays;
use crate::input::date::{self, SECONDS_A_DAY};
use crate::input::{Kind, Variable};
use crate::text::distance;

/// A day, an hour and a minute, in seconds.
const ROUND_TIMES: [f64; 3] = [SECONDS_A_DAY, 3600.0, 60.0];

#[derive(Clone, Copy, Debug)]
pub enum Cadence {
    Months(Monthly),
    Steps {
        stride: Stride,
        /// The stride's units in one of x. Times are stepped in seconds, in which their steps are round numbers.
        scale: f64,
        weekdays: Option<Weekdays>,
    },
}

impl Cadence {
    /// From rising places; `None` unless two of them differ.
    pub fn of(places: &[f64], kind: Kind) -> Option<Self> {
        let is_counted = kind == Kind::Number || places.iter().all(|day| day.fract() == 0.0);
        let (scale, units): (f64, &[f64]) = if is_counted { (1.0, &[]) } else { (SECONDS_A_DAY, &ROUND_TIMES) };
        // As finely as each kind is printed.
        let ticks = if kind == Kind::Date { 1e5 } else { 1e6 };
        let scaled = |&x: &f64| if is_counted { x } else { (x * scale * ticks).round() / ticks };
        let mut times: Vec<f64> = places.iter().map(scaled).collect();
        times.dedup();
        if times.len() < 2 {
            return None;
        }
        let weekdays = Weekdays::of(&times, scale).filter(|_| kind == Kind::Date);
        if let Some(weekdays) = weekdays {
            times.iter_mut().for_each(|time| *time = weekdays.without_weekends(*time));
        }
        let stride = Stride::of(&times, units);
        let monthly = || Monthly::of(&places.iter().map(|&day| date::moment_of(day)).collect::<Option<Vec<_>>>()?);
        // A few rows four weeks apart keep near one day of the month, but are not monthly.
        let is_better = |monthly: &Monthly| monthly.is_exact || !stride.is_exact;
        Some(match (kind == Kind::Date).then(monthly).flatten().filter(is_better) {
            Some(monthly) => Self::Months(monthly),
            None => Self::Steps { stride, scale, weekdays },
        })
    }

    /// The place so many steps after the last; `None` for a month past the end of the calendar.
    pub fn after(&self, steps: usize) -> Option<f64> {
        match *self {
            Self::Months(monthly) => monthly.after(steps).map(date::seconds_of).map(date::days),
            Self::Steps { stride, scale, weekdays } => {
                let time = stride.after(steps);
                Some(weekdays.map_or(time, |weekdays| weekdays.with_weekends(time)) / scale)
            }
        }
    }

    /// How many steps fit into a length of x after the place `last`.
    pub fn steps_within(&self, last: f64, length: f64) -> f64 {
        match *self {
            Self::Months(_) => {
                let is_within = |&steps: &usize| self.after(steps).is_some_and(|place| place <= last + length);
                (1..).take_while(is_within).count() as f64
            }
            Self::Steps { stride, scale, weekdays: None } => stride.steps_within(length * scale),
            Self::Steps { stride, scale, weekdays: Some(weekdays) } => {
                let [from, to] = [last, last + length].map(|x| weekdays.without_weekends(x * scale));
                let steps = stride.steps_within(to - from);
                // Without weekends, Saturday is the same moment as the start of Monday.
                let is_past = |place: f64| place > last + length + stride.step / scale / 2.0;
                if self.after(steps as usize).is_some_and(is_past) { steps - 1.0 } else { steps }
            }
        }
    }

    /// The step in units of x, unless it is a number of months.
    pub fn step(&self) -> Option<f64> {
        match self {
            Self::Months(_) => None,
            Self::Steps { stride, scale, .. } => Some(stride.step / scale),
        }
    }

    /// The step in words, if it is only the median of uneven gaps.
    pub fn median_gap(&self, input: &Variable) -> Option<String> {
        match self {
            Self::Months(monthly) => (!monthly.is_even).then(|| format!("{} months", monthly.months)),
            Self::Steps { stride, scale, .. } => (!stride.is_even).then(|| distance(stride.step / scale, input)),
        }
    }
}
