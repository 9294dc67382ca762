//! A file's table, and its cells by row and column.

use std::sync::Arc;

use super::cell::{UNCOMPUTED, is_missing};
use super::error::QuotedCell;
use super::grid::Grid;
use super::name::Name;
use super::number::{self, Decimal};
use super::{Column, Format, Stored, excerpt};

/// A sample has up to this many rows from the top, and as many again spread over the rest.
const SAMPLED_ROWS: usize = 200;

/// The rows and columns of a file. Cells stay text until their column is chosen.
#[derive(Debug)]
pub struct Table {
    /// The file's name, safe to print.
    pub source: String,
    /// Those of the file, and after them any date that several of them spell.
    pub columns: Vec<Column>,
    /// How many columns the file has.
    pub(super) width: usize,
    pub(super) grid: Grid,
    /// The rows of the grid that hold data.
    pub(super) rows: Vec<u32>,
    pub(super) format: Format,
    /// The decimal mark that other cells show, for a column that leaves it open.
    pub(super) usual_decimal: Option<Decimal>,
    pub(super) notes: Vec<String>,
    /// If the file is a saved model. The table then has only its columns' names, and any selection gives its data.
    pub stored: Option<Arc<Stored>>,
}

/// A table is read once, so two are the same only if they are one.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Table {
    pub fn row_count(&self) -> usize {
        self.stored.as_ref().map_or(self.rows.len(), |own| own.dataset.data.len())
    }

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
