//! A column's cells as numbers.

use super::cell::is_same_suffix;
use super::number::{self, Decimal};
use super::part::DatePart;
use super::reading::Reading;
use super::{Column, Kind, Missing, Problem, Table, date};

impl Table {
    /// Every row's value in a column; NaN where it is missing.
    pub fn values(&self, column: usize) -> Result<Vec<f64>, Problem> {
        Ok(self.read(column)?.values)
    }

    /// The column as data: its codes for missing values are missing, and its times must be beyond doubt.
    pub(super) fn read(&self, column: usize) -> Result<Reading, Problem> {
        let mut reading = self.written(column)?;
        self.check_hours(column, &reading.values)?;
        if !matches!(self.columns[column].kind, Some(Kind::Date | Kind::Clock)) {
            let spelt = |code: f64| if code.abs() < 1e15 { code.to_string() } else { format!("{code:e}") };
            self.check_run_together(column)?;
            let found = self.format.missing.blank(&mut reading.values);
            let mut codes: Vec<String> = found.codes.into_iter().map(spelt).collect();
            if let Some(code) = found.doubtful {
                let row = reading.values.iter().position(|&value| value == code).unwrap_or_default();
                codes.push(spelt(code));
                return Err(Problem::AmbiguousCode(self.place(row, column), codes.join(",")));
            }
            let remedy = if self.format.missing == Missing::Auto { "; --missing none keeps such numbers" } else { "" };
            let note = || {
                format!("took {} in \"{}\" for a missing value{remedy}", codes.join(" and "), self.columns[column].name)
            };
            reading.note = (!codes.is_empty()).then(note);
        }
        Ok(reading)
    }

    /// What the cells spell, with dates and times in days.
    pub(super) fn written(&self, column: usize) -> Result<Reading, Problem> {
        let Column { kind, parts, takes_next_as_time, .. } = &self.columns[column];
        let mut reading = match kind {
            Some(Kind::Date) if !parts.is_empty() => self.joined_seconds(parts)?,
            Some(Kind::Date) if *takes_next_as_time => {
                self.joined_seconds(&[(DatePart::Date, column), (DatePart::Clock, column + 1)])?
            }
            Some(Kind::Date) => self.date_seconds(column)?,
            Some(Kind::Clock) => Reading { values: self.clock_seconds(column)?, note: None },
            _ => return Ok(Reading { values: self.numbers(column)?, note: None }),
        };
        reading.values.iter_mut().for_each(|value| *value = date::days(*value));
        Ok(reading)
    }

    fn numbers(&self, column: usize) -> Result<Vec<f64>, Problem> {
        let known = self.format.decimal.or_else(|| number::usual(self.cells(column))).or(self.usual_decimal);
        // A point is a decimal mark unless semicolons suggest otherwise; a comma is always in doubt.
        let marks: &[char] = if self.format.delimiter == Some(b';') { &[',', '.'] } else { &[','] };
        let in_doubt = |cell: &str| cell.contains(marks) && number::parse(cell, Decimal::Point).is_some();
        if let Some(row) = self.cells(column).take_while(|_| known.is_none()).position(in_doubt) {
            return Err(Problem::AmbiguousNumber(self.place(row, column)));
        }
        let (decimal, mut first_unit) = (known.unwrap_or(Decimal::Point), None);
        let read = |cell| {
            number::parse(cell, decimal)
                .filter(|(_, unit)| is_same_suffix(unit, first_unit.get_or_insert(*unit)))
                .map(|number| number.0)
        };
        self.read_all(
            column,
            if self.columns[column].kind.is_none() {
                "a number, or a date in a known spelling such as 2024-03-01"
            } else if decimal == Decimal::Point {
                "a number"
            } else {
                "a number with a decimal comma"
            },
            read,
        )
    }
}
