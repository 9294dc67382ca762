//! A column's name, kind and cells.

use super::cell::{UNCOMPUTED, is_missing};
use super::date::{self, DateOrder};
use super::error::QuotedCell;
use super::name::Name;
use super::number::{self, Decimal};
use super::numbered::Numbering;
use super::parts::Parts;
use super::times::moment;
use super::{Format, Table, excerpt};

/// A sample has up to this many rows from the top, and as many again spread over the rest.
const SAMPLED_ROWS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    /// Days since 1970-01-01.
    Date,
    /// A time without a date, in days.
    Clock,
}

#[derive(Clone, Debug, Default)]
pub struct Column {
    /// Safe to print. A column without a header is named by its position.
    pub name: String,
    /// `None` for text, for an empty column, and for the time that belongs to the date before it.
    pub kind: Option<Kind>,
    pub is_named: bool,
    pub is_row_names: bool,
    pub(super) meaning: Name,
    pub(super) takes_next_as_time: bool,
    /// For dates that only the column's name shows to be dates, how they are spelt.
    pub(super) numbering: Option<Numbering>,
    /// For a date that several of the file's columns spell, those columns.
    pub(super) parts: Parts,
    /// Whether it is the year or month of a date that another column has whole.
    pub(super) repeats_date: bool,
}

impl Column {
    /// `first_counts` says whether the first column of values holds distinct whole numbers.
    pub(super) fn all(
        kinds: &[Option<Kind>],
        names: Option<&[String]>,
        first_counts: bool,
        format: &Format,
    ) -> Vec<Self> {
        const ROW_NAMES: [&str; 10] =
            ["", "rownames", "rowname", "row", "rowid", "unnamed", "index", "idx", "id", "no"];
        let joins = |index: usize| {
            kinds.get(index..index + 2) == Some(&[Some(Kind::Date), Some(Kind::Clock)])
                && format.dates != Some(DateOrder::MinutesSeconds)
        };
        let column = |index: usize| {
            let given = names.map(|names| names[index].as_str());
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
                meaning: Name::new(given.unwrap_or_default()),
                takes_next_as_time: joins(index),
                ..Self::default()
            }
        };
        (0..kinds.len()).map(column).collect()
    }

    pub(super) fn of_parts(name: String, parts: Parts) -> Self {
        Self { name, kind: Some(Kind::Date), is_named: true, parts, ..Self::default() }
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
        let read = |how| Some(moment(text, how).filter(|moment| !moment.is_off_the_clock(order))?.seconds);
        let value = match (order, read(DateOrder::DayFirst), read(DateOrder::MonthFirst)) {
            (Some(order), ..) if order != DateOrder::None => read(order),
            (_, Some(a), Some(b)) => (a == b).then_some(a),
            (_, a, b) => a.or(b),
        };
        value.map(date::days)
    }
}

impl Table {
    pub(super) fn name(&self, column: usize) -> &Name {
        &self.columns[column].meaning
    }

    /// The file's column that stands for this one: itself, or the first of its parts.
    pub(super) fn stored(&self, column: usize) -> usize {
        self.columns[column].parts.first().map_or(column, |part| part.1)
    }

    /// A row that has lost a cell among spaces does not show which, so all of its cells count as missing.
    #[inline]
    pub(super) fn cell(&self, row: usize, stored: usize) -> &str {
        let row = self.rows[row] as usize;
        if self.grid.is_spaced && self.grid.width(row) < self.width { "" } else { self.grid.cell(row, stored) }
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let stored = self.stored(column);
        (0..self.rows.len()).map(move |row| self.cell(row, stored))
    }

    fn sampled_cells(&self, column: usize) -> impl Iterator<Item = &str> {
        let (count, stored) = (self.rows.len(), self.stored(column));
        let rows = (0..count.min(SAMPLED_ROWS)).chain((SAMPLED_ROWS..count).step_by(count / SAMPLED_ROWS + 1));
        rows.map(move |row| self.cell(row, stored))
    }

    /// Enough of the filled cells to see what the column is like, in their order.
    pub(super) fn sample(&self, column: usize) -> Vec<&str> {
        self.sampled_cells(column).filter(|cell| !is_missing(cell)).collect()
    }

    /// The number in each sampled row; NaN where there is none, or a code for a missing value.
    pub(super) fn sampled_rows(&self, column: usize) -> Vec<f64> {
        let decimal = self.format.decimal.or(self.usual_decimal).unwrap_or(Decimal::Point);
        let read = |cell| number::parse(cell, decimal).map_or(f64::NAN, |number| number.0);
        let mut values: Vec<f64> = self.sampled_cells(column).map(read).collect();
        self.format.missing.blank(&mut values);
        values
    }

    /// The numbers in the sample, without codes for missing values.
    pub(super) fn sampled_numbers(&self, column: usize) -> Vec<f64> {
        self.sampled_rows(column).into_iter().filter(|value| !value.is_nan()).collect()
    }

    pub fn line(&self, row: usize) -> usize {
        self.grid.line(self.rows[row] as usize)
    }

    pub fn place(&self, row: usize, column: usize) -> QuotedCell {
        let column = self.stored(column);
        let text = excerpt(self.grid.cell(self.rows[row] as usize, column));
        QuotedCell { line: self.line(row), position: column + 1, name: self.columns[column].name.clone(), text }
    }

    /// Whether a column of text has anything in it.
    pub(super) fn holds_text(&self, column: usize) -> bool {
        let is_time_of_date = column > 0 && self.columns[column - 1].takes_next_as_time;
        self.columns[column].kind.is_none()
            && !is_time_of_date
            && self.cells(column).take(100).any(|cell| !is_missing(cell))
    }

    /// Whether it has a name, and nothing under it.
    pub(super) fn is_empty(&self, column: usize) -> bool {
        self.columns[column].is_named && self.columns[column].kind.is_none() && self.sample(column).is_empty()
    }

    /// Whether every filled cell is spelt as the first is, or has its value.
    pub(super) fn is_constant(&self, column: usize) -> bool {
        if let parts @ [_, ..] = &self.columns[column].parts[..] {
            return parts.iter().all(|part| self.is_constant(part.1));
        }
        let mut filled = self.cells(column).filter(|cell| !is_missing(cell));
        let (first, value) =
            (filled.next().unwrap_or_default(), |cell| number::parse(cell, Decimal::Point).map(|number| number.0));
        let same = filled.all(|cell| cell == first || (value(cell).is_some() && value(cell) == value(first)));
        same && first != UNCOMPUTED && (!self.columns[column].takes_next_as_time || self.is_constant(column + 1))
    }
}
