//! Finds the table among the cells: its columns, its header, and where its rows start and end.

use super::cell::{is_date, is_missing, is_number, is_value};
use super::column::{Column, Kind};
use super::grid::Grid;
use super::{DateOrder, Format, MOST_COLUMNS, Problem, Table, date, excerpt, name_lines, number};
use crate::gp::MOST_ROWS;

const UNITS: [&str; 24] = [
    "s", "ms", "sec", "min", "h", "d", "days", "years", "yr", "mm", "cm", "m", "km", "g", "kg", "hz", "pa", "°c",
    "ppm", "%", "m/s", "unit", "units", "a.u.",
];

struct Shape<'a> {
    grid: &'a Grid,
    /// `None` for a column of text or of nothing.
    kinds: Vec<Option<Kind>>,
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

    /// The first row of data. Faulty rows just above the first sound one belong to the data, where they are reported.
    fn start(&self) -> Result<usize, Problem> {
        let rows = || (0..self.grid.len()).filter(|&row| !self.grid.is_comment(row));
        let is_partial = |&row: &usize| {
            self.value_cells(row).any(is_value) && self.value_cells(row).all(|c| is_value(c) || is_missing(c))
        };
        let sound =
            rows().find(|&row| self.is_complete(row)).or_else(|| rows().find(is_partial)).ok_or(Problem::NoRows)?;
        let above = || (0..sound).rev().filter(|&row| !self.grid.is_comment(row));
        let is_data_like = |&row: &usize| !self.is_text(row) && (self.has_width(row) || self.starts_with_value(row));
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

    /// One name for each column from a row, if it has the right number.
    fn names_in(&self, row: usize) -> Option<Vec<String>> {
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
            let last_is_empty = self.grid.cell(row + 1, width - 1).is_empty();
            if last_is_empty || width > 2 || self.grid.is_spaced || self.kinds[0].is_none() {
                names.insert(if last_is_empty { width - 1 } else { at }, String::new());
            }
        }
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
    fn header(&self, start: usize) -> Option<(usize, Vec<String>)> {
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

pub fn table(source: String, mut grid: Grid, format: Format) -> Result<Table, Problem> {
    let mut notes = std::mem::take(&mut grid.notes);
    let (shape, sample) = Shape::new(&grid, &format)?;
    let (start, width) = (shape.start()?, shape.kinds.len());
    let header = shape.header(start);
    // Notes and totals below the table do not start with a value.
    let ends_table = |&row: &usize| {
        !grid.is_comment(row) && (shape.starts_with_value(row) || shape.value_cells(row).next().is_some_and(is_missing))
    };
    let end = (start..grid.len()).rfind(|row| ends_table(row) && !shape.is_text(*row)).map_or(start, |last| last + 1);
    let footer: Vec<usize> = (end..grid.len()).filter(|&row| !grid.is_comment(row)).map(|row| grid.line(row)).collect();
    notes.extend((!footer.is_empty()).then(|| format!("skipped the text below the table, on {}", name_lines(&footer))));
    let repeats_header = |row: usize| header.as_ref().is_some_and(|header| grid.cells(row).eq(grid.cells(header.0)));
    let rows: Vec<u32> =
        (start..end).filter(|&row| !grid.is_comment(row) && !repeats_header(row)).map(|row| row as u32).collect();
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
    let columns = Column::all(&shape.kinds, header.map(|header| header.1));
    Ok(Table { source, columns, grid, rows, format, usual_decimal, notes })
}
