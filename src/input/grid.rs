//! Cells as text, packed end to end.

use super::Problem;
use crate::gp::MOST_ROWS;

#[derive(Debug, Default)]
pub struct Grid {
    text: String,
    /// Where each cell ends in the text.
    ends: Vec<u32>,
    /// Where each row's cells end, and the row's line in the file.
    rows: Vec<(u32, u32)>,
    /// A sheet stores only its filled cells, and this is the column of each. Empty for text.
    positions: Vec<u16>,
    /// Every row of a sheet is as wide as the widest, as in its CSV. 0 for text.
    sheet_width: usize,
    /// Whether cells are only told apart by their order, so that an empty one leaves no trace.
    pub is_spaced: bool,
    /// Said of the file as a whole.
    pub notes: Vec<String>,
}

impl Grid {
    /// Adds a row unless it is blank.
    pub fn push<'a>(&mut self, line: usize, cells: impl Iterator<Item = &'a str>) -> Result<(), Problem> {
        let (text_before, cells_before) = (self.text.len(), self.ends.len());
        for cell in cells {
            self.text.push_str(super::cell::clean(cell));
            self.ends.push(u32::try_from(self.text.len()).map_err(|_| Problem::TooLarge)?);
        }
        if self.text.len() == text_before {
            self.ends.truncate(cells_before);
        } else {
            self.rows.push((u32::try_from(self.ends.len()).map_err(|_| Problem::TooLarge)?, line as u32));
        }
        // A header and notes are allowed for here; the rows of data are counted exactly later.
        if self.rows.len() > MOST_ROWS + 10_000 { Err(Problem::TooManyRows) } else { Ok(()) }
    }

    /// Adds a sheet's row from its cells and their columns, and takes them out of `cells`.
    pub fn push_sparse(&mut self, line: usize, cells: &mut Vec<(u16, String)>) -> Result<(), Problem> {
        cells.retain(|cell| !super::cell::clean(&cell.1).is_empty());
        cells.sort_by_key(|cell| cell.0);
        self.push(line, cells.iter().map(|cell| cell.1.as_str()))?;
        self.sheet_width = self.sheet_width.max(cells.last().map_or(0, |cell| usize::from(cell.0) + 1));
        self.positions.extend(cells.drain(..).map(|cell| cell.0));
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn line(&self, row: usize) -> usize {
        self.rows[row].1 as usize
    }

    fn first_cell(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.rows[before].0 as usize)
    }

    pub fn width(&self, row: usize) -> usize {
        self.sheet_width.max(self.rows[row].0 as usize - self.first_cell(row))
    }

    /// The width without empty cells at the end.
    pub fn filled_width(&self, row: usize) -> usize {
        if let Some(&last) = self.positions.get(self.rows[row].0 as usize - 1) {
            return usize::from(last) + 1;
        }
        (0..self.width(row)).rfind(|&column| !self.cell(row, column).is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty past the end of the row.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        let (first, end) = (self.first_cell(row), self.rows[row].0 as usize);
        let index = match self.positions.get(first..end) {
            Some(filled) => filled.binary_search_by_key(&column, |&at| at.into()).map_or(end, |found| first + found),
            None => first + column,
        };
        if index >= end {
            return "";
        }
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[index] as usize]
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.width(row)).map(move |column| self.cell(row, column))
    }

    /// The first rows and an even spread of the others: enough to see what the file is like.
    pub fn sample(&self) -> Vec<usize> {
        let width = self.ends.len().div_ceil(self.len().max(1)).max(self.sheet_width).max(1);
        let count = (200_000 / width).clamp(20, 400);
        let head = self.len().min(count / 4);
        (0..head)
            .chain((head..self.len()).step_by(self.len().div_ceil(count).max(1)))
            .filter(|&row| !self.is_comment(row))
            .collect()
    }

    pub fn is_comment(&self, row: usize) -> bool {
        let first = self.cell(row, 0);
        (first.starts_with(['#', '%']) || first.starts_with("//")) && !super::cell::is_missing(first)
    }
}
