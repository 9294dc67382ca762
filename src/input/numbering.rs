//! The ways in which a date can look like another number.

use std::ops::Range;

use jiff::civil::Date;

use super::date::{self, LIKELY_YEARS};

/// The serial numbers of 1970 to 2050. Days since 1970 lie below them, and today's modified Julian dates above.
const LIKELY_SERIALS: Range<f64> = 25_569.0..55_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numbering {
    /// 202429, or 2024-29.
    Week,
    /// 2024061.
    DayOfYear,
    /// 03.2024, or 2024.03.
    Month,
    /// 45352, which a spreadsheet shows of a date that has lost its format.
    Serial,
}

impl Numbering {
    pub(super) const ALL: [Self; 4] = [Self::Week, Self::DayOfYear, Self::Month, Self::Serial];

    /// The names that give it away, and what a message calls it.
    pub(super) fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Week => ("week yearweek isoweek yyyyww woche kw semaine semana", "a year and its ISO week"),
            Self::DayOfYear => ("date day datum fecha yyyyddd yeardoy ordinaldate", "a year and its day"),
            Self::Month => ("month yearmonth date period monat datum mois mes", "a year and its month"),
            Self::Serial => ("date datetime timestamp day month datum fecha", "a spreadsheet's date"),
        }
    }

    pub(super) fn seconds(self, cell: &str) -> Option<f64> {
        let year = |digits: &str| digits.parse().ok().filter(|year| LIKELY_YEARS.contains(year));
        let day = match self {
            Self::Week => {
                let (first, rest) = cell.split_at_checked(4).filter(|_| cell.len() > 5)?;
                date::from_week(year(first)?, rest.trim_start_matches(['-', '/']).parse().ok()?, 1)?
            }
            Self::DayOfYear => return date::compact(cell).filter(|_| cell.len() == 7),
            Self::Month => {
                let (first, second) = cell.split_once('.')?;
                let (year, month) = match year(first) {
                    // As a number, October loses its nought.
                    Some(year) if second == "1" => (year, "10"),
                    Some(year) => (year, Some(second).filter(|month| month.len() == 2)?),
                    None => (year(second)?, first),
                };
                Date::new(year, month.parse().ok()?, 1).ok()?
            }
            Self::Serial => {
                let serial = cell.replace(',', ".").parse().ok().filter(|serial| LIKELY_SERIALS.contains(serial))?;
                return date::from_serial(serial, false).map(date::seconds_of);
            }
        };
        Some(date::seconds_of(day.into()))
    }
}
