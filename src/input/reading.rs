//! Reading each of a column's cells, and what that gives.

use super::cell::{UNCOMPUTED, is_missing};
use super::{Problem, Table};

/// A column's values, NaN where one is missing, with what the user should know of how they were read.
pub(super) struct Reading {
    pub values: Vec<f64>,
    pub note: Option<String>,
}

impl Table {
    pub(super) fn read_all<'t>(
        &'t self,
        column: usize,
        wanted: &'static str,
        mut read: impl FnMut(&'t str) -> Option<f64>,
    ) -> Result<Vec<f64>, Problem> {
        // Formulas without values may be why the column was taken for the wrong kind, so they are named first.
        let refused = |row: usize, wanted| match self.cells(column).position(|cell| cell == UNCOMPUTED) {
            Some(formula) => Problem::Uncomputed(self.place(formula, column)),
            None => Problem::BadCell(self.place(row, column), wanted),
        };
        let mut values = Vec::with_capacity(self.rows.len());
        for (row, cell) in self.cells(column).enumerate() {
            values.push(match if is_missing(cell) { Some(f64::NAN) } else { read(cell) } {
                Some(value) if !value.is_infinite() => value,
                _ if self.format.missing.names(cell) => f64::NAN,
                Some(_) => return Err(refused(row, "a finite number")),
                None => return Err(refused(row, wanted)),
            });
        }
        Ok(values)
    }
}
