//! One part of a date that has a column to itself, such as its month.

use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::date;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DatePart {
    Year,
    Quarter,
    Month,
    Week,
    DayOfYear,
    Day,
    /// A whole date, which the parts of a time follow.
    Date,
    Clock,
    Hour,
    Minute,
    Second,
}

impl DatePart {
    /// Its names, the values that it takes, and what a message calls it.
    pub(super) fn spelling(self) -> (&'static str, RangeInclusive<f64>, &'static str) {
        match self {
            Self::Year => {
                ("year yr yyyy yy jahr année annee año ano anno jaar år rok год 年", 1000.0..=2999.0, "a year")
            }
            Self::Quarter => ("quarter qtr q quartal trimestre kwartaal", 1.0..=4.0, "a quarter"),
            Self::Month => (
                "month mon mo mm mn mnth mth monthno monthnum monthnumber monthname monat mois mes mês mese maand månad месяц 月",
                1.0..=12.0,
                "a month",
            ),
            Self::Week => {
                ("week wk isoweek weekno weeknumber kw woche semaine semana", 1.0..=53.0, "an ISO week of its year")
            }
            Self::DayOfYear => ("doy dayofyear yday jday julianday day", 1.0..=366.0, "a day of its year"),
            Self::Day => {
                ("day dd dy da dom dayofmonth tag jour día dia giorno dag день 日", 1.0..=31.0, "a day of its month")
            }
            Self::Date | Self::Clock => ("", 0.0..=0.0, "a date or time"),
            Self::Hour => ("hour hr hh hourofday stunde heure hora ora uur", 0.0..=24.0, "an hour"),
            Self::Minute => ("minute min mi mm mn minuto", 0.0..=59.0, "a minute"),
            Self::Second => ("second sec ss sekunde seconde segundo", 0.0..=61.0, "a second"),
        }
    }

    pub(super) fn read(self, cell: &str) -> Option<f64> {
        let value = match (self, cell.parse::<f64>()) {
            (Self::Year, Ok(short)) if cell.len() == 2 && short >= 0.0 => date::full_year(short as i16).into(),
            (_, Ok(value)) => value,
            (Self::Month, _) => {
                date::month_named(cell.trim_end_matches('.')).or_else(|| cell.strip_prefix('M')?.parse().ok())?.into()
            }
            (Self::Quarter | Self::Week, _) => cell.strip_prefix(['Q', 'q', 'W'])?.parse::<u8>().ok()?.into(),
            _ => return None,
        };
        (self.spelling().1.contains(&value) && (value.fract() == 0.0 || self == Self::Second)).then_some(value)
    }

    /// The day that this part picks within the year or month that starts on `start`.
    pub(super) fn within(self, start: Date, value: i16) -> Option<Date> {
        match self {
            Self::Quarter => start.with().month(3 * value as i8 - 2).build().ok(),
            Self::Month => start.with().month(value as i8).build().ok(),
            Self::Week => date::from_week(start.year(), value, 1),
            Self::DayOfYear => date::from_ordinal(start.year(), value),
            Self::Day => start.with().day(value as i8).build().ok(),
            _ => Date::new(value, 1, 1).ok(),
        }
    }

    /// For a part of a time, what one of it lasts.
    pub(super) fn seconds(self) -> Option<f64> {
        match self {
            Self::Hour => Some(3600.0),
            Self::Minute => Some(60.0),
            Self::Second | Self::Clock => Some(1.0),
            _ => None,
        }
    }
}

/// Each part with its column, from the coarsest to the finest.
pub type Parts = Vec<(DatePart, usize)>;
