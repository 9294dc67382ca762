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
        self.rows[row].0 as usize - self.first_cell(row)
    }

    /// The width without empty cells at the end.
    pub fn filled_width(&self, row: usize) -> usize {
        (0..self.width(row)).rfind(|&column| !self.cell(row, column).is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty past the end of the row.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        let index = self.first_cell(row) + column;
        if index >= self.rows[row].0 as usize {
            return "";
        }
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[index] as usize]
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.width(row)).map(move |column| self.cell(row, column))
    }

    /// The first rows and an even spread of the others: enough to see what the file is like.
    pub fn sample(&self) -> Vec<usize> {
        let count = (200_000 / self.ends.len().div_ceil(self.len().max(1)).max(1)).clamp(20, 400);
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
