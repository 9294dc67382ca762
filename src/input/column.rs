//! A column's name and kind, and its cells as numbers.

use super::cell::is_missing;
use super::date::{self, DateOrder};
use super::error::Place;
use super::number::{self, Decimal};
use super::{Problem, Table, excerpt};
use crate::numeric::extent;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    /// Days since 1970-01-01.
    Date,
    /// A time without a date, in days.
    Clock,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// Safe to print. A column without a header is named by its position.
    pub name: String,
    /// `None` for text, for an empty column, and for the time that belongs to the date before it.
    pub kind: Option<Kind>,
    pub is_named: bool,
    pub is_row_names: bool,
    takes_next_as_time: bool,
}

impl Column {
    /// `first_counts` says whether the first column of values holds distinct whole numbers.
    pub(super) fn all(kinds: &[Option<Kind>], names: Option<Vec<String>>, first_counts: bool) -> Vec<Self> {
        const ROW_NAMES: [&str; 10] =
            ["", "rownames", "rowname", "row", "rowid", "unnamed", "index", "idx", "id", "no"];
        let joins = |index: usize| kinds.get(index..index + 2) == Some(&[Some(Kind::Date), Some(Kind::Clock)]);
        let column = |index: usize| {
            let given = names.as_ref().map(|names| names[index].as_str());
            let letters = |name: &str| name.chars().filter(|c| c.is_alphabetic()).collect::<String>().to_lowercase();
            let like_row_names = |name: &str| {
                name.is_empty()
                    || (first_counts && ROW_NAMES.contains(&letters(name).as_str()) && name.parse::<f64>().is_err())
            };
            let is_first = kinds[..index].iter().all(Option::is_none);
            Self {
                name: given
                    .filter(|name| !name.is_empty())
                    .map_or_else(|| format!("column {}", index + 1), str::to_string),
                kind: kinds[index].filter(|_| !(index > 0 && joins(index - 1))),
                is_named: given.is_some_and(|name| !name.is_empty()),
                is_row_names: kinds[index] == Some(Kind::Number) && is_first && given.is_some_and(like_row_names),
                takes_next_as_time: joins(index),
            }
        };
        (0..kinds.len()).map(column).collect()
    }
}

/// An input or output, as results name and show it.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
}

impl Variable {
    pub fn number(name: &str) -> Self {
        Self { name: name.into(), kind: Kind::Number }
    }

    /// A value as a date or time, if that is what it is.
    pub fn as_time(&self, value: f64) -> Option<String> {
        match self.kind {
            Kind::Number => None,
            Kind::Date => date::iso(value),
            Kind::Clock => Some(date::clock(value)),
        }
    }

    /// A value typed as the file would hold it. A date that could be read two ways needs an order.
    pub fn parse(&self, text: &str, order: Option<DateOrder>) -> Option<f64> {
        let text = text.trim();
        if self.kind == Kind::Number {
            return text.parse().ok().filter(|value: &f64| value.is_finite());
        }
        let read = |order| seconds(text, order);
        let value = match (order, read(DateOrder::DayFirst), read(DateOrder::MonthFirst)) {
            (Some(order), ..) if order != DateOrder::None => read(order),
            (_, Some(a), Some(b)) => (a == b).then_some(a),
            (_, a, b) => a.or(b),
        };
        value.map(date::days)
    }
}

fn seconds(cell: &str, order: DateOrder) -> Option<f64> {
    date::compact(cell).or_else(|| Some(date::parse(cell, order)?.seconds))
}

impl Table {
    /// A row that has lost a cell among spaces does not show which, so all of its cells count as missing.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let is_short = |row: usize| self.grid.is_spaced && self.grid.width(row) < self.columns.len();
        self.rows.iter().map(move |&row| if is_short(row as usize) { "" } else { self.grid.cell(row as usize, column) })
    }

    pub fn line(&self, row: usize) -> usize {
        self.grid.line(self.rows[row] as usize)
    }

    pub fn place(&self, row: usize, column: usize) -> Place {
        let text = excerpt(self.grid.cell(self.rows[row] as usize, column));
        Place { line: self.line(row), position: column + 1, name: self.columns[column].name.clone(), text }
    }

    /// Every row's value in a column; NaN where it is missing.
    pub fn values(&self, column: usize) -> Result<Vec<f64>, Problem> {
        if !matches!(self.columns[column].kind, Some(Kind::Date | Kind::Clock)) {
            return self.numbers(column);
        }
        let mut values = self.seconds(column)?;
        if self.columns[column].takes_next_as_time {
            values.iter_mut().zip(self.seconds(column + 1)?).for_each(|(date, time)| *date += time);
        }
        Ok(values.into_iter().map(date::days).collect())
    }

    fn read_all<'t>(
        &'t self,
        column: usize,
        wanted: &'static str,
        mut read: impl FnMut(&'t str) -> Option<f64>,
    ) -> Result<Vec<f64>, Problem> {
        let value = |(row, cell): (usize, &'t str)| match if is_missing(cell) { Some(f64::NAN) } else { read(cell) } {
            Some(value) if value.is_infinite() => Err(Problem::BadCell(self.place(row, column), "a finite number")),
            value => value.ok_or_else(|| Problem::BadCell(self.place(row, column), wanted)),
        };
        self.cells(column).enumerate().map(value).collect()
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
                .filter(|(_, unit)| unit == first_unit.get_or_insert(*unit))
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

    fn seconds(&self, column: usize) -> Result<Vec<f64>, Problem> {
        let mut order = self.format.dates.filter(|&order| order != DateOrder::None);
        let mut in_doubt = None;
        // Cells that start with the year say nothing of the order, and are the common case.
        let could_tell = |(_, cell): &(usize, &str)| !cell.bytes().take(4).all(|byte| byte.is_ascii_digit());
        for (row, cell) in self.cells(column).enumerate().filter(could_tell) {
            order =
                order.or_else(|| match (seconds(cell, DateOrder::DayFirst), seconds(cell, DateOrder::MonthFirst)) {
                    (Some(_), None) => Some(DateOrder::DayFirst),
                    (None, Some(_)) => Some(DateOrder::MonthFirst),
                    (a, b) => {
                        in_doubt = in_doubt.or((a != b).then_some(row));
                        None
                    }
                });
        }
        let is_year_first = |order: DateOrder| {
            let span = |order| {
                extent(self.cells(column).take(200).filter_map(|cell| seconds(cell, order)))
                    .map_or(0.0, |(low, high)| high - low)
            };
            let all_fit = self
                .cells(column)
                .take(200)
                .all(|cell| is_missing(cell) || seconds(cell, DateOrder::YearFirst).is_some());
            all_fit && 10.0 * span(DateOrder::YearFirst) < span(order)
        };
        // 24-01-02 is a date in any order. Rows that lie far closer together with the year first are in doubt.
        if self.format.dates.is_none() && is_year_first(order.unwrap_or(DateOrder::DayFirst)) {
            (order, in_doubt) = (None, self.cells(column).position(|cell| !is_missing(cell)));
        }
        match (order, in_doubt) {
            (None, Some(row)) => Err(Problem::AmbiguousDate(self.place(row, column))),
            _ => self.read_all(column, "a date or time", |cell| seconds(cell, order.unwrap_or(DateOrder::DayFirst))),
        }
    }

    /// Whether a column of text has anything in it.
    pub(super) fn holds_text(&self, column: usize) -> bool {
        let is_time_of_date = column > 0 && self.columns[column - 1].takes_next_as_time;
        self.columns[column].kind.is_none()
            && !is_time_of_date
            && self.cells(column).take(100).any(|cell| !is_missing(cell))
    }

    /// Whether every filled cell is spelt as the first is, or has its value.
    pub(super) fn is_constant(&self, column: usize) -> bool {
        let mut filled = self.cells(column).filter(|cell| !is_missing(cell));
        let (first, value) =
            (filled.next().unwrap_or_default(), |cell| number::parse(cell, Decimal::Point).map(|number| number.0));
        let same = filled.all(|cell| cell == first || (value(cell).is_some() && value(cell) == value(first)));
        same && (!self.columns[column].takes_next_as_time || self.is_constant(column + 1))
    }
}
