//! The kinds of a grid's columns, and what each of its rows looks like against them.

use super::cell::{MOST_CELLS, is_date, is_missing, is_number, is_value, share};
use super::column::Kind;
use super::grid::Grid;
use super::unit::is_unit;
use super::{DateOrder, Decimal, Format, MOST_COLUMNS, Problem, date, number};

pub struct Outline<'a> {
    pub grid: &'a Grid,
    /// `None` for a column of text or of nothing.
    pub kinds: Vec<Option<Kind>>,
    /// The columns that have a kind.
    pub value_columns: Vec<usize>,
}

fn filled_cells<'a>(grid: &'a Grid, rows: &[usize], column: usize) -> Vec<&'a str> {
    rows.iter().map(|&row| grid.cell(row, column)).filter(|cell| !is_missing(cell)).collect()
}

/// What most of a column's filled cells are.
fn kind_of(cells: &[&str], format: &Format) -> Option<Kind> {
    let is_kept = |cell: &&str| !format.missing.names(cell);
    let cells: &[&str] = &cells.iter().copied().filter(is_kept).collect::<Vec<_>>();
    // Seven digits are more often a serial number than a year and its day.
    let is_compact = |cell: &str| cell.len() != 7 && date::compact(cell).is_some();
    if format.dates != Some(DateOrder::None) && share(cells, is_compact) >= MOST_CELLS {
        Some(Kind::Date)
    } else if format.dates != Some(DateOrder::MonthYear) && super::unread::are_split_years(cells) {
        None
    } else if share(cells, is_date) >= 0.5 {
        let is_clock = |cell: &str| date::parse(cell, DateOrder::DayFirst).is_some_and(|moment| !moment.has_date);
        // In "12 mag", one word throughout is a unit, though it also starts a month's name.
        let unit = |cell| number::parse(cell, Decimal::Point).map(|number| number.1);
        let has_one_unit = cells.iter().all(|cell| unit(cell).is_some() && unit(cell) == unit(cells[0]));
        let dated = if has_one_unit { Kind::Number } else { Kind::Date };
        Some(if share(cells, is_clock) >= 0.5 { Kind::Clock } else { dated })
    } else {
        (share(cells, is_number) >= 0.5).then_some(Kind::Number)
    }
}

impl<'a> Outline<'a> {
    /// From the rows of the commonest width among those with values.
    pub(super) fn new(grid: &'a Grid, format: &Format) -> Result<(Self, Vec<usize>), Problem> {
        let mut rows: Vec<usize> = grid.sample().into_iter().filter(|&row| grid.cells(row).any(is_value)).collect();
        rows.sort_by_key(|&row| grid.width(row));
        let usual = rows
            .chunk_by(|&a, &b| grid.width(a) == grid.width(b))
            .max_by_key(|same| same.len())
            .ok_or(Problem::NoRows)?;
        let mut width = grid.width(usual[0]);
        // Writers may leave out empty cells at the end of a row, and then only the header shows the width.
        if !grid.is_spaced {
            let first = rows.iter().copied().min().unwrap_or(0);
            width = width
                .max(first.checked_sub(1).filter(|&row| !grid.is_comment(row)).map_or(0, |row| grid.filled_width(row)));
        }
        if width > MOST_COLUMNS {
            return Err(Problem::TooManyColumns);
        }
        let rows: Vec<usize> =
            rows.iter().copied().filter(|&row| (grid.width(usual[0])..=width).contains(&grid.width(row))).collect();
        let filled = |column| filled_cells(grid, &rows, column);
        let mut kinds: Vec<Option<Kind>> = (0..width).map(|column| kind_of(&filled(column), format)).collect();
        // A few figures past an empty column are remarks beside the table.
        let (all, first) = (grid.sample(), kinds.iter().position(Option::is_some).unwrap_or(width));
        let gap = (first..width).find(|&column| all.iter().all(|&row| grid.cell(row, column).is_empty()));
        for column in (gap.unwrap_or(width)..width).filter(|&column| 2 * filled(column).len() < rows.len()) {
            kinds[column] = None;
        }
        Ok((Self::of_kinds(grid, kinds), rows))
    }

    pub(super) fn of_kinds(grid: &'a Grid, kinds: Vec<Option<Kind>>) -> Self {
        Self { grid, value_columns: (0..kinds.len()).filter(|&column| kinds[column].is_some()).collect(), kinds }
    }

    /// The shape under a header: a few figures that it does not name are remarks too. `rows` are a sample of the data.
    pub(super) fn under(&self, names: &[String], rows: &[usize]) -> Self {
        let mut kinds = self.kinds.clone();
        for &column in self.value_columns.iter().skip(1).filter(|&&column| names[column].is_empty()) {
            if 2 * filled_cells(self.grid, rows, column).len() < rows.len() {
                kinds[column] = None;
            }
        }
        Self::of_kinds(self.grid, kinds)
    }

    /// The row's cells in the columns of values.
    pub(super) fn value_cells(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        self.value_columns.iter().map(move |&column| self.grid.cell(row, column))
    }

    pub(super) fn has_width(&self, row: usize) -> bool {
        if self.grid.is_spaced {
            self.grid.width(row) == self.kinds.len()
        } else {
            self.grid.filled_width(row) <= self.kinds.len()
        }
    }

    pub(super) fn is_text(&self, row: usize) -> bool {
        !self.value_cells(row).any(is_value) && !self.value_cells(row).all(is_missing)
    }

    pub(super) fn is_complete(&self, row: usize) -> bool {
        !self.grid.is_comment(row) && self.has_width(row) && self.value_cells(row).all(is_value)
    }

    pub(super) fn starts_with_value(&self, row: usize) -> bool {
        self.value_cells(row).next().is_some_and(is_value)
    }

    /// Whether the row names every column of values, but perhaps the first.
    pub(super) fn could_be_header(&self, row: usize) -> bool {
        self.is_text(row) && self.value_cells(row).skip(1).all(|cell| !cell.is_empty())
    }

    /// Text that no header would hold: "<0.1", or one word such as ERR in every column.
    pub(super) fn is_failed_reading(&self, row: usize) -> bool {
        let is_censored = |cell: &str| cell.strip_prefix(['<', '>']).is_some_and(|limit| is_value(limit.trim()));
        let (mut cells, first) = (self.value_cells(row), self.value_cells(row).next().unwrap_or_default());
        let is_repeated =
            cells.clone().count() > 1 && first.contains(char::is_alphabetic) && cells.clone().all(|cell| cell == first);
        cells.any(is_censored) || (is_repeated && !is_unit(first))
    }

    /// Rising years above cells that are not years, as in "country,2019,2020".
    pub(super) fn is_row_of_years(&self, row: usize) -> bool {
        let year = |cell: &str| cell.parse::<u16>().ok().filter(|year| (1800..2200).contains(year));
        let years: Option<Vec<u16>> = self.value_cells(row).map(year).collect();
        let is_rising = years.is_some_and(|years| years.len() > 1 && years.is_sorted_by(|a, b| a < b));
        is_rising && row + 1 < self.grid.len() && !self.value_cells(row + 1).any(|cell| year(cell).is_some())
    }

    /// The widths and types, such as 5s, 20d and 14n, that stand under the names in an RDB file.
    pub(super) fn is_row_of_formats(&self, row: usize) -> bool {
        let is_format =
            |cell: &str| cell.strip_suffix(['s', 'd', 'n']).is_some_and(|width| width.parse::<u8>().is_ok());
        self.grid.cells(row).all(is_format) && self.grid.cells(row).any(|cell| cell.ends_with('n'))
    }

    /// Whether the row is labelled as a summary, and the one above it is not labelled the same.
    pub(super) fn is_total(&self, row: usize) -> bool {
        const LABELS: [&str; 12] =
            ["total", "totals", "grand total", "sum", "mean", "average", "avg", "median", "min", "max", "sd", "count"];
        let is_label = |(column, cell): (usize, &str)| {
            LABELS.contains(&cell.trim_end_matches(':').to_lowercase().as_str())
                && row > 0
                && self.grid.cell(row - 1, column) != cell
        };
        self.grid.cells(row).take(2).enumerate().any(is_label)
    }
}
