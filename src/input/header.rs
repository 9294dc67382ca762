//! The names of the columns.

use super::column::Kind;
use super::excerpt;
use super::layout::Shape;

pub const UNITS: [&str; 24] = [
    "s", "ms", "sec", "min", "h", "d", "days", "years", "yr", "mm", "cm", "m", "km", "g", "kg", "hz", "pa", "°c",
    "ppm", "%", "m/s", "unit", "units", "a.u.",
];

impl Shape<'_> {
    /// One name for each column from a row, if it has the right number.
    pub fn names_in(&self, row: usize) -> Option<Vec<String>> {
        let mut names: Vec<String> = self.grid.cells(row).map(excerpt).collect();
        if self.grid.is_comment(row) {
            names[0] = names[0].trim_start_matches(['#', '%', '/', ' ']).to_string();
        }
        let width = self.kinds.len();
        if self.grid.is_spaced {
            // A bracketed unit is part of the name before it, and a leading "Data:" is no name.
            names.dedup_by(|unit, name| unit.starts_with(['(', '[']).then(|| *name += &format!(" {unit}")).is_some());
            if names[0].is_empty() || (names.len() > width && names[0].ends_with(':')) {
                names.remove(0);
            }
        }
        if names.len() + 1 == width && !self.grid.is_comment(row) && !names.last().is_none_or(String::is_empty) {
            // R gives its row names no header cell, and a date and its time may share one.
            let at = self
                .kinds
                .windows(2)
                .position(|pair| pair == [Some(Kind::Date), Some(Kind::Clock)])
                .map_or(0, |date| date + 1);
            let last_is_empty = self.kinds[width - 1].is_none() && self.grid.cell(row + 1, width - 1).is_empty();
            if last_is_empty || width > 2 || self.grid.is_spaced || self.kinds[0].is_none() {
                names.insert(if last_is_empty { width - 1 } else { at }, String::new());
            }
        }
        // A column headed AM/PM has joined its time.
        names.retain(|name| !(self.grid.is_spaced && ["ampm", "am/pm"].contains(&name.to_lowercase().as_str())));
        let fits = names.len() >= width && names[width..].iter().all(String::is_empty);
        names.truncate(width);
        let named = names.iter().zip(&self.kinds).filter(|(name, kind)| kind.is_some() && !name.is_empty()).count();
        (fits
            && named + 1 >= self.kinds.iter().flatten().count()
            && named > 0
            && (width == 1 || !names[1..].iter().all(String::is_empty)))
        .then_some(names)
    }

    /// The header's row and names. A row of units or rules may stand between it and the data.
    pub fn header(&self, start: usize) -> Option<(usize, Vec<String>)> {
        let is_unit = |cell: &str| {
            cell.starts_with(['(', '['])
                || cell.chars().all(|c| "-=_:".contains(c))
                || UNITS.contains(&cell.to_lowercase().as_str())
        };
        let mut above = (0..start).rev().filter(|&row| !self.grid.is_comment(row)).take(2);
        let (nearest, further) = (above.next(), above.next());
        let over_units = further.filter(|_| nearest.is_some_and(|row| self.grid.cells(row).all(is_unit)));
        let commented = start.checked_sub(1).filter(|&row| self.grid.is_comment(row));
        [over_units, nearest, commented].into_iter().flatten().find_map(|row| Some((row, self.names_in(row)?)))
    }
}
