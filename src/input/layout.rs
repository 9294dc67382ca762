//! Finds the table among the cells: its columns, its header, and where its rows start and end.

use super::cell::{is_date, is_missing, is_number, is_value};
use super::column::{Column, Kind};
use super::grid::Grid;
use super::header::UNITS;
use super::{DateOrder, Format, MOST_COLUMNS, Problem, Table, date, name_lines, number};
use crate::gp::MOST_ROWS;

pub struct Shape<'a> {
    pub grid: &'a Grid,
    /// `None` for a column of text or of nothing.
    pub kinds: Vec<Option<Kind>>,
}

/// What most of a column's filled cells are.
fn kind_of(cells: &[&str], dates: Option<DateOrder>) -> Option<Kind> {
    let share =
        |test: &dyn Fn(&str) -> bool| cells.iter().filter(|cell| test(cell)).count() as f64 / cells.len().max(1) as f64;
    if dates != Some(DateOrder::None) && share(&|cell| date::compact(cell).is_some()) >= 0.9 {
        Some(Kind::Date)
    } else if share(&|cell| is_number(cell)) >= 0.5 {
        Some(Kind::Number)
    } else if share(&|cell| is_date(cell)) >= 0.5 {
        let is_clock = |cell: &str| date::parse(cell, DateOrder::DayFirst).is_some_and(|moment| !moment.has_date);
        Some(if share(&is_clock) >= 0.5 { Kind::Clock } else { Kind::Date })
    } else {
        None
    }
}

impl<'a> Shape<'a> {
    /// From the rows of the commonest width among those with values.
    fn new(grid: &'a Grid, format: &Format) -> Result<(Self, Vec<usize>), Problem> {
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
        let filled = |column| {
            rows.iter().map(|&row| grid.cell(row, column)).filter(|cell| !is_missing(cell)).collect::<Vec<_>>()
        };
        Ok((Self { grid, kinds: (0..width).map(|column| kind_of(&filled(column), format.dates)).collect() }, rows))
    }

    /// The row's cells in the columns of values.
    fn value_cells(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.kinds.len())
            .filter(|&column| self.kinds[column].is_some())
            .map(move |column| self.grid.cell(row, column))
    }

    fn has_width(&self, row: usize) -> bool {
        if self.grid.is_spaced {
            self.grid.width(row) == self.kinds.len()
        } else {
            self.grid.filled_width(row) <= self.kinds.len()
        }
    }

    fn is_text(&self, row: usize) -> bool {
        !self.value_cells(row).any(is_value) && !self.value_cells(row).all(is_missing)
    }

    fn is_complete(&self, row: usize) -> bool {
        !self.grid.is_comment(row) && self.has_width(row) && self.value_cells(row).all(is_value)
    }

    fn starts_with_value(&self, row: usize) -> bool {
        self.value_cells(row).next().is_some_and(is_value)
    }

    /// Whether the row names every column of values, but perhaps the first.
    fn could_be_header(&self, row: usize) -> bool {
        self.is_text(row) && self.value_cells(row).skip(1).all(|cell| !cell.is_empty())
    }

    /// Text that no header would hold: "<0.1", or one word such as ERR in every column.
    fn is_failed_reading(&self, row: usize) -> bool {
        let is_censored = |cell: &str| cell.strip_prefix(['<', '>']).is_some_and(|limit| is_value(limit.trim()));
        let (mut cells, first) = (self.value_cells(row), self.value_cells(row).next().unwrap_or_default());
        let is_repeated =
            cells.clone().count() > 1 && first.contains(char::is_alphabetic) && cells.clone().all(|cell| cell == first);
        cells.any(is_censored) || (is_repeated && !UNITS.contains(&first.to_lowercase().as_str()))
    }

    /// Rising years above cells that are not years, as in "country,2019,2020".
    fn is_row_of_years(&self, row: usize) -> bool {
        let year = |cell: &str| cell.parse::<u16>().ok().filter(|year| (1800..2200).contains(year));
        let years: Option<Vec<u16>> = self.value_cells(row).map(year).collect();
        let is_rising = years.is_some_and(|years| years.len() > 1 && years.is_sorted_by(|a, b| a < b));
        is_rising && row + 1 < self.grid.len() && !self.value_cells(row + 1).any(|cell| year(cell).is_some())
    }

    /// Whether the row is labelled as a summary, and the one above it is not labelled the same.
    fn is_total(&self, row: usize) -> bool {
        const LABELS: [&str; 12] =
            ["total", "totals", "grand total", "sum", "mean", "average", "avg", "median", "min", "max", "sd", "count"];
        let is_label = |(column, cell): (usize, &str)| {
            LABELS.contains(&cell.trim_end_matches(':').to_lowercase().as_str())
                && row > 0
                && self.grid.cell(row - 1, column) != cell
        };
        self.grid.cells(row).take(2).enumerate().any(is_label)
    }

    /// The first row of data. Faulty rows just above the first sound one belong to the data, where they are reported.
    fn start(&self) -> Result<usize, Problem> {
        let rows = || (0..self.grid.len()).filter(|&row| !self.grid.is_comment(row));
        let is_partial = |&row: &usize| {
            self.value_cells(row).any(is_value) && self.value_cells(row).all(|c| is_value(c) || is_missing(c))
        };
        let sound =
            rows().find(|&row| self.is_complete(row)).or_else(|| rows().find(is_partial)).ok_or(Problem::NoRows)?;
        if self.is_row_of_years(sound)
            && !(0..sound).rev().take(1).any(|row| self.could_be_header(row) && self.names_in(row).is_some())
        {
            return Ok(sound + 1);
        }
        let above = || (0..sound).rev().filter(|&row| !self.grid.is_comment(row));
        let is_data_like = |&row: &usize| {
            (!self.is_text(row) || self.is_failed_reading(row)) && (self.has_width(row) || self.starts_with_value(row))
        };
        let top = above().take_while(is_data_like).last().unwrap_or(sound);
        if above().find(|&row| row < top).is_some_and(|row| self.could_be_header(row) && self.has_width(row)) {
            return Ok(top);
        }
        // Without a header above it, a row like "year,2020" or ",0,1" is the header.
        let is_unnamed_corner = |row: usize| self.grid.cell(row, 0).is_empty() && self.kinds[0].is_some();
        let is_own = |&row: &usize| self.starts_with_value(row) || (is_partial(&row) && !is_unnamed_corner(row));
        Ok(above()
            .take_while(|row| *row >= top && is_own(row) && self.grid.width(*row) >= self.kinds.len())
            .last()
            .unwrap_or(sound))
    }
}

pub fn table(source: String, mut grid: Grid, format: Format) -> Result<Table, Problem> {
    let mut notes = std::mem::take(&mut grid.notes);
    let (shape, sample) = Shape::new(&grid, &format)?;
    let (start, width) = (shape.start()?, shape.kinds.len());
    let header = shape.header(start);
    // Notes and totals below the table do not start with a value.
    let ends_table = |&row: &usize| {
        !grid.is_comment(row) && (shape.starts_with_value(row) || shape.value_cells(row).next().is_some_and(is_missing))
    };
    let end = (start..grid.len())
        .rfind(|row| ends_table(row) && !shape.is_text(*row) && !shape.is_total(*row))
        .map_or(start, |last| last + 1);
    let footer: Vec<usize> = (end..grid.len()).filter(|&row| !grid.is_comment(row)).map(|row| grid.line(row)).collect();
    notes.extend(
        (!footer.is_empty())
            .then(|| format!("skipped the notes or totals below the table, on {}", name_lines(&footer))),
    );
    let repeats_header = |row: usize| header.as_ref().is_some_and(|header| grid.cells(row).eq(grid.cells(header.0)));
    let rows: Vec<u32> =
        (start..end).filter(|&row| !grid.is_comment(row) && !repeats_header(row)).map(|row| row as u32).collect();
    let is_hidden_row =
        |&row: &usize| grid.is_comment(row) && grid.width(row) == width && grid.cells(row).skip(1).any(is_value);
    let hidden: Vec<usize> = (header.as_ref().map_or(start, |header| header.0 + 1)..grid.len())
        .filter(is_hidden_row)
        .map(|row| grid.line(row))
        .collect();
    notes.extend(
        (!hidden.is_empty())
            .then(|| format!("skipped {} of the rows as comments, on {}", hidden.len(), name_lines(&hidden))),
    );
    // With one column the row number is x, so it matters whether a blank line stands for a missing value.
    let lines = if width == 1 && end > start { grid.line(end - 1) + 1 - grid.line(start) } else { 0 };
    let blank = lines.saturating_sub(end.saturating_sub(start));
    notes.extend((blank > 0).then(|| format!("closed up {blank} blank lines; write NA on a line to keep its place")));
    if rows.len() > MOST_ROWS {
        return Err(Problem::TooManyRows);
    }
    if let Some(row) =
        rows.iter().map(|&row| row as usize).find(|&row| grid.width(row) > width && grid.filled_width(row) > width)
    {
        return Err(Problem::ExtraCells { line: grid.line(row), found: grid.filled_width(row), expected: width });
    }
    let usual_decimal =
        number::usual(sample.iter().filter(|&&row| row >= start).flat_map(|&row| shape.value_cells(row)));
    let first = shape.kinds.iter().position(Option::is_some).unwrap_or(0);
    let mut labels: Vec<Option<u64>> = sample
        .iter()
        .filter(|&&row| (start..end).contains(&row))
        .map(|&row| grid.cell(row, first).parse().ok())
        .collect();
    labels.sort_unstable();
    let first_counts = labels.iter().all(Option::is_some) && labels.is_sorted_by(|a, b| a < b);
    let columns = Column::all(&shape.kinds, header.map(|header| header.1), first_counts);
    Ok(Table { source, columns, grid, rows, format, usual_decimal, notes })
}
