//! Dates that look like other numbers, and that only their column's name gives away.

use super::cell::{MOST_CELLS, share};
use super::column::Kind;
use super::date::DateOrder;
use super::numbering::Numbering;
use super::reading::Reading;
use super::{Problem, Table};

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
