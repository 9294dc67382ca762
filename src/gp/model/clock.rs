//! The time in which a series moves. Calendar months are even steps, though their days are not.

use jiff::SignedDuration;
use jiff::civil::{Date, date};

/// The Gregorian year, in days.
pub const YEAR: f64 = 365.2425;
const EPOCH: Date = date(1970, 1, 1);

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Clock {
    /// x itself.
    #[default]
    Plain,
    /// Days in which every month lasts a twelfth of a year, for dates that lie this long after the first of a month.
    Months(f64),
}

/// The month that holds a day counted from 1970: its number from then, its first day and its length.
fn month_of(day: f64) -> Option<(f64, f64, f64)> {
    let date = EPOCH.checked_add(SignedDuration::try_from_secs_f64(day.floor() * 86_400.0).ok()?).ok()?;
    let number = 12.0 * f64::from(date.year() - 1970) + f64::from(date.month() - 1);
    Some((number, day.floor() - f64::from(date.day() - 1), date.days_in_month().into()))
}

impl Clock {
    /// For rising dates: months, if all lie as far from the start of their month, or all as far from its end.
    pub fn of(days: &[f64]) -> Self {
        let Some((_, first, length)) = days.first().and_then(|&day| month_of(day)) else { return Self::Plain };
        let is_first = |day: f64| month_of(day).is_some_and(|month| (day - month.1).abs() < 1e-6);
        let offsets = [days[0] - first, days[0] - first - length];
        offsets
            .into_iter()
            .find(|offset| days.iter().all(|day| is_first(day - offset + 1e-7)))
            .map_or(Self::Plain, Self::Months)
    }

    pub fn time(self, x: f64) -> f64 {
        let Self::Months(offset) = self else { return x };
        // Past the calendar's ends, a day is a day.
        month_of(x - offset)
            .map_or(x, |(number, first, length)| (number + (x - offset - first) / length) * YEAR / 12.0 + offset)
    }
}
