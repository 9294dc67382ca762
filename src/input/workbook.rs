//! One sheet of an xlsx workbook into cells.

use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::cell::is_value;
use super::grid::Grid;
use super::{Format, MOST_COLUMNS, Problem, date, excerpt};

type Book<'a> = Xlsx<Cursor<&'a [u8]>>;

fn broken(error: XlsxError) -> Problem {
    Problem::Workbook(super::printable(&error.to_string()))
}

/// Numbers are written with an exponent, which no other reading fits.
fn text_of(value: &DataRef) -> String {
    let number =
        |value: f64| if value.fract() == 0.0 && value.abs() < 1e15 { value.to_string() } else { format!("{value:e}") };
    match value {
        DataRef::Int(value) => value.to_string(),
        DataRef::Float(value) => number(*value),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => text.to_string(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => date::clock(moment.as_f64()),
        DataRef::DateTime(moment) if moment.as_f64() < 2_958_466.0 => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        DataRef::DateTime(moment) => number(moment.as_f64()),
        _ => String::new(),
    }
}

/// Cell by cell, so that one stray cell far away costs nothing.
fn sheet(book: &mut Book, name: &str) -> Result<Grid, Problem> {
    let (mut grid, mut cells, mut line) = (Grid::default(), Vec::<String>::new(), 0);
    let mut reader = book.worksheet_cells_reader(name).map_err(broken)?;
    while let Some(cell) = reader.next_cell().map_err(broken)? {
        let ((row, column), text) = (cell.get_position(), text_of(cell.get_value()));
        if row as usize + 1 != line {
            grid.push(line, cells.iter().map(String::as_str))?;
            cells.clear();
            line = row as usize + 1;
        }
        if !text.is_empty() {
            if column as usize >= MOST_COLUMNS {
                return Err(Problem::TooManyColumns);
            }
            cells.resize(cells.len().max(column as usize + 1), String::new());
            cells[column as usize] = text;
        }
    }
    grid.push(line, cells.iter().map(String::as_str))?;
    Ok(grid)
}

/// The sheet asked for, or the first with rows of numbers.
pub fn read(bytes: &[u8], format: &Format) -> Result<Grid, Problem> {
    let mut book: Book = Xlsx::new(Cursor::new(bytes)).map_err(broken)?;
    let names = book.sheet_names();
    let listed = || names.iter().map(|name| excerpt(name)).collect::<Vec<_>>().join(", ");
    if let Some(wanted) = &format.sheet {
        let by_position = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let name = names.iter().find(|name| *name == wanted).or_else(by_position);
        return sheet(&mut book, name.ok_or_else(|| Problem::NoSuchSheet(excerpt(wanted), listed()))?);
    }
    for name in &names {
        let mut grid = sheet(&mut book, name)?;
        let rows = grid.sample();
        let with_values = rows.iter().filter(|&&row| grid.cells(row).any(is_value)).count();
        if names.len() == 1 || (with_values >= 2 && 2 * with_values > rows.len()) {
            grid.notes.extend(
                (names.len() > 1)
                    .then(|| format!("read sheet \"{}\" of {}; --sheet picks another", excerpt(name), listed())),
            );
            return Ok(grid);
        }
    }
    Err(Problem::NoRows)
}
