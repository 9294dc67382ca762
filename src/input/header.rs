//! The names of the columns, from a header of one row or several.

use super::cell::is_value;
use super::column::Kind;
use super::excerpt;
use super::name::Name;
use super::outline::Outline;
use super::unit::{is_surely_unit, is_unit};

/// Loggers write up to four: a title, names, units and a statistic.
const MOST_HEADER_ROWS: usize = 5;
/// What a line of a preamble starts with, as in "Operator,Ann".
const KEYS: &str =
    "instrument device operator user author site station title name file project experiment source comment";

pub struct Header {
    /// The row of names, and those of units and the like below it.
    pub rows: Vec<usize>,
    pub names: Vec<String>,
}

impl Outline<'_> {
    /// One cell for each column from a row, if it has the right number.
    fn aligned(&self, row: usize) -> Option<Vec<String>> {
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
            names.insert(self.unnamed_column(row)?, String::new());
        }
        // A column headed AM/PM has joined its time.
        names.retain(|name| !(self.grid.is_spaced && ["ampm", "am/pm"].contains(&name.to_lowercase().as_str())));
        let fits = names.len() >= width && names[width..].iter().all(String::is_empty);
        names.truncate(width);
        fits.then_some(names)
    }

    /// The column that a header with one cell too few leaves out.
    fn unnamed_column(&self, header: usize) -> Option<usize> {
        let last = self.kinds.len() - 1;
        // R gives its row names no header cell. They are text, or they count up.
        let count = |row: usize| (row < self.grid.len()).then(|| self.grid.cell(row, 0).parse::<u32>().ok()).flatten();
        let counts_up = count(header + 1).zip(count(header + 2)).is_some_and(|(a, b)| 0 < a && a < b);
        let has_row_names = self.kinds[0].is_none() || (counts_up && (last > 2 || self.grid.is_spaced));
        let is_remark = self.kinds[last].is_none() && (!has_row_names || self.grid.cell(header + 1, last).is_empty());
        // A date and its time may share one name.
        let time = self.kinds.windows(2).position(|pair| pair == [Some(Kind::Date), Some(Kind::Clock)]);
        match time {
            Some(date) if self.grid.is_spaced => Some(date + 1),
            _ if is_remark => Some(last),
            _ => (last > 1 || self.grid.is_spaced || self.kinds[0].is_none()).then(|| time.map_or(0, |date| date + 1)),
        }
    }

    /// The names above the columns of values.
    fn over_values<'n>(&self, names: &'n [String]) -> impl Iterator<Item = &'n String> + Clone {
        self.value_columns.iter().map(move |&column| &names[column])
    }

    /// Whether these name every column of values but one, and are more than a title in the first cell.
    fn suffice(&self, names: &[String]) -> bool {
        let named = self.over_values(names).filter(|name| !name.is_empty()).count();
        let is_title = self.value_columns.len() > 1 && names[1..].iter().all(String::is_empty);
        named + 1 >= self.value_columns.len().max(2) && !is_title
    }

    pub fn is_header(&self, row: usize) -> bool {
        self.aligned(row).is_some_and(|names| self.suffice(&names))
    }

    /// Whether the row has a name such as x, time or value, and no value.
    fn has_known_name(&self, row: usize) -> bool {
        let is_known = |name: Name| name.is_axis() || name.is_output() || name.is("y");
        !self.grid.cells(row).any(is_value) && self.grid.cells(row).map(Name::new).any(is_known)
    }

    /// Whether the row is a key and its value.
    fn is_preamble(&self, row: usize) -> bool {
        let key = self.grid.cell(row, 0);
        self.grid.filled_width(row) == 2 && (key.ends_with(':') || (self.kinds[0].is_some() && Name::new(key).is(KEYS)))
    }

    /// Whether the row mostly holds units, blanks or one word repeated, which tell no columns apart.
    fn only_describes(&self, row: usize) -> bool {
        let Some(cells) = self.aligned(row) else { return self.grid.cells(row).skip(1).all(is_unit) };
        let cells: Vec<&String> = self.over_values(&cells).collect();
        let mut sorted = cells.clone();
        sorted.sort_unstable();
        // Single letters are names as often as units, so they count only among nothing but units.
        let is_all_units = cells.iter().all(|cell| is_unit(cell));
        let is_weak = |same: &&[&String]| same.len() > 1 || (is_unit(same[0]) && (is_all_units || same[0].len() != 1));
        let weak: usize = sorted.chunk_by(|a, b| a == b).filter(is_weak).map(<[_]>::len).sum();
        let sure = cells.iter().filter(|cell| is_surely_unit(cell)).count();
        // Past a blank line, the row above is more likely to be part of a preamble.
        if row == 0 || self.grid.line(row - 1) + 1 < self.grid.line(row) || self.is_preamble(row - 1) {
            return 2 * sure > cells.len();
        }
        // Units that are not known show themselves by standing under names that are.
        let is_under_known_names = self.grid.is_comment(row) == self.grid.is_comment(row - 1)
            && self.has_known_name(row - 1)
            && !self.has_known_name(row)
            && self.is_header(row - 1);
        2 * weak > cells.len() || 2 * sure >= cells.len() || is_under_known_names
    }

    /// Names from `row`, with blanks filled and repeats told apart by the groups in the row above.
    fn under_groups(&self, row: usize, above: Option<usize>) -> Option<Vec<String>> {
        let names = self.aligned(row)?;
        let has_groups = |cells: &Vec<String>| cells.iter().skip(1).any(|cell| !cell.is_empty());
        let Some(groups) = above.and_then(|above| self.aligned(above)).filter(has_groups) else { return Some(names) };
        let mut sorted: Vec<&String> = names.iter().collect();
        sorted.sort_unstable();
        let is_shared = |name: &String| sorted.get(sorted.partition_point(|other| *other < name) + 1) == Some(&name);
        // A merged cell is stored in its first column.
        let mut group = "";
        let qualified = names.iter().zip(&groups).map(|(name, own)| {
            group = if own.is_empty() { group } else { own };
            match name {
                _ if name.is_empty() => own.clone(),
                _ if is_shared(name) && !group.is_empty() => excerpt(&format!("{group} {name}")),
                _ => name.clone(),
            }
        });
        Some(qualified.collect())
    }

    /// The header among these rows, of which the first is nearest to the data.
    fn header_among(&self, rows: &[usize]) -> Option<Header> {
        let below = rows.iter().take_while(|&&row| self.only_describes(row)).count();
        let over_units = || {
            let mut names = self.aligned(*rows.get(below).filter(|_| below > 0)?)?;
            // pandas puts the name of its index on a row of its own.
            if self.grid.filled_width(rows[0]) == 1 && !is_unit(self.grid.cell(rows[0], 0)) && !self.grid.is_spaced {
                names[0] = self.aligned(rows[0]).map_or(names[0].clone(), |cells| cells[0].clone());
            }
            let is_full = self.over_values(&names).skip(1).all(|name| !name.is_empty());
            (is_full && self.suffice(&names)).then(|| Header { rows: rows[..=below].to_vec(), names })
        };
        let at = |depth: usize| {
            let names = self.under_groups(*rows.get(depth)?, rows.get(depth + 1).copied())?;
            self.suffice(&names).then(|| Header { rows: rows[..=depth].to_vec(), names })
        };
        // Names that repeat under their groups may still have units below them.
        let is_all_units = |&&row: &&usize| self.grid.cells(row).all(is_unit);
        let units = rows[..below].iter().take_while(is_all_units).count();
        over_units().or_else(|| at(units)).or_else(|| at(0))
    }

    /// The header above the row where the data start. It may be commented out.
    pub fn header(&self, start: usize) -> Option<Header> {
        let plain: Vec<usize> =
            (0..start).rev().filter(|&row| !self.grid.is_comment(row)).take(MOST_HEADER_ROWS).collect();
        let commented: Vec<usize> =
            (0..start).rev().take_while(|&row| self.grid.is_comment(row)).take(MOST_HEADER_ROWS).collect();
        self.header_among(&plain).or_else(|| self.header_among(&commented))
    }
}
