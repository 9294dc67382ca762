//! Finds the table among the cells: its columns, its header, and where its rows start and end.

use super::cell::{is_missing, is_value};
use super::column::Column;
use super::grid::Grid;
use super::outline::Outline;
use super::{Format, Problem, Table, name_lines, number};
use crate::gp::MOST_ROWS;

impl Outline<'_> {
    /// The first row of data. Faulty rows just above the first sound one belong to the data, where they are reported.
    fn start(&self) -> Result<usize, Problem> {
        let second = (0..self.grid.len()).filter(|&row| !self.grid.is_comment(row)).nth(1);
        if let Some(formats) = second.filter(|&row| self.is_row_of_formats(row)) {
            return Ok(formats + 1);
        }
        let rows = || (0..self.grid.len()).filter(|&row| !self.grid.is_comment(row));
        let is_partial = |&row: &usize| {
            self.value_cells(row).any(is_value) && self.value_cells(row).all(|c| is_value(c) || is_missing(c))
        };
        let sound =
            rows().find(|&row| self.is_complete(row)).or_else(|| rows().find(is_partial)).ok_or(Problem::NoRows)?;
        if self.is_row_of_years(sound)
            && !(0..sound).rev().take(1).any(|row| self.could_be_header(row) && self.is_header(row))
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
    let (outline, sample) = Outline::new(&grid, &format)?;
    let (start, width) = (outline.start()?, outline.kinds.len());
    let header = outline.header(start);
    let (names, header_rows) =
        header.as_ref().map_or((None, &[][..]), |header| (Some(&header.names[..]), &header.rows[..]));
    let outline = names.map(|names| outline.under(names, &sample)).unwrap_or(outline);
    // Notes and totals below the table do not start with a value.
    let ends_table = |&row: &usize| {
        !grid.is_comment(row)
            && (outline.starts_with_value(row) || outline.value_cells(row).next().is_some_and(is_missing))
    };
    let end = (start..grid.len())
        .rfind(|row| ends_table(row) && !outline.is_text(*row) && !outline.is_total(*row))
        .map_or(start, |last| last + 1);
    let footer: Vec<usize> = (end..grid.len()).filter(|&row| !grid.is_comment(row)).map(|row| grid.line(row)).collect();
    notes.extend(
        (!footer.is_empty())
            .then(|| format!("skipped the notes or totals below the table, on {}", name_lines(&footer))),
    );
    let repeats_header = |row: usize| header_rows.iter().any(|&header| grid.cells(row).eq(grid.cells(header)));
    let rows: Vec<u32> =
        (start..end).filter(|&row| !grid.is_comment(row) && !repeats_header(row)).map(|row| row as u32).collect();
    let is_hidden_row =
        |&row: &usize| grid.is_comment(row) && grid.width(row) == width && grid.cells(row).skip(1).any(is_value);
    let hidden: Vec<usize> = (header_rows.first().map_or(start, |row| row + 1)..grid.len())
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
        number::usual(sample.iter().filter(|&&row| row >= start).flat_map(|&row| outline.value_cells(row)));
    let first = outline.kinds.iter().position(Option::is_some).unwrap_or(0);
    let mut labels: Vec<Option<u64>> = sample
        .iter()
        .filter(|&&row| (start..end).contains(&row))
        .map(|&row| grid.cell(row, first).parse().ok())
        .collect();
    labels.sort_unstable();
    let first_counts = labels.iter().all(Option::is_some) && labels.is_sorted_by(|a, b| a < b);
    let columns = Column::all(&outline.kinds, names, first_counts, &format);
    let mut table = Table { source, columns, width, grid, rows, format, usual_decimal, notes, stored: None };
    table.find_numbered_dates();
    table.join_date_parts();
    Ok(table)
}
