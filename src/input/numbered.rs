//! Dates that look like other numbers, and that only their column's name gives away.

use std::ops::Range;

use jiff::civil::Date;

use super::cell::{MOST_CELLS, share};
use super::column::Kind;
use super::date::{self, DateOrder, LIKELY_YEARS};
use super::values::Reading;
use super::{Problem, Table};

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
    const ALL: [Self; 4] = [Self::Week, Self::DayOfYear, Self::Month, Self::Serial];

    /// The names that give it away, and what a message calls it.
    fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Week => ("week yearweek isoweek yyyyww woche kw semaine semana", "a year and its ISO week"),
            Self::DayOfYear => ("date day datum fecha yyyyddd yeardoy ordinaldate", "a year and its day"),
            Self::Month => ("month yearmonth date period monat datum mois mes", "a year and its month"),
            Self::Serial => ("date datetime timestamp day month datum fecha", "a spreadsheet's date"),
        }
    }

    fn seconds(self, cell: &str) -> Option<f64> {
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

impl Table {
    pub(super) fn find_numbered_dates(&mut self) {
        for column in (0..self.columns.len()).filter(|_| self.format.dates != Some(DateOrder::None)) {
            let fits = |numbering: &Numbering| {
                // Any weeks that fail are faults, but other numbers that fail show the whole guess to be wrong.
                let least = if *numbering == Numbering::Week { MOST_CELLS } else { 1.0 };
                self.name(column).is(numbering.spelling().0)
                    && share(&self.sample(column), |cell| numbering.seconds(cell).is_some()) >= least
            };
            if let Some(numbering) = Numbering::ALL.into_iter().find(fits) {
                (self.columns[column].kind, self.columns[column].numbering) = (Some(Kind::Date), Some(numbering));
            }
        }
    }

    pub(super) fn numbered_seconds(&self, column: usize, numbering: Numbering) -> Result<Reading, Problem> {
        let (name, called) = (&self.columns[column].name, numbering.spelling().1);
        let values = self.read_all(column, called, |cell| numbering.seconds(cell))?;
        Ok(Reading { values, note: Some(format!("took each cell of \"{name}\" for {called}; --dates none does not")) })
    }
}
