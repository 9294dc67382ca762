//! A workbook: which of its sheets to read, and that sheet's cells.

use std::io::Cursor;
use std::panic;
use std::sync::Once;

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};

use super::cell::is_value;
use super::grid::Grid;
use super::sheet::{self, Cell, Sheet};
use super::{Format, Problem, excerpt, printable};

/// How a zip archive (xlsx, xlsb, ods) and a compound file (xls) start.
const SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

type Book<'a> = Sheets<Cursor<&'a [u8]>>;

pub fn is_workbook(bytes: &[u8]) -> bool {
    SIGNATURES.iter().any(|signature| bytes.starts_with(signature))
}

fn broken(error: impl ToString) -> Problem {
    Problem::Workbook(printable(&error.to_string()))
}

struct Named<'b, 'a> {
    book: &'b mut Book<'a>,
    name: &'b str,
}

impl Sheet for Named<'_, '_> {
    fn counts_from_1904(&self) -> bool {
        match &self.book {
            Sheets::Xlsx(book) => book.has_1904_epoch(),
            Sheets::Xlsb(book) => book.has_1904_epoch(),
            Sheets::Xls(book) => book.has_1904_epoch(),
            Sheets::Ods(_) => false,
        }
    }

    fn visit(&mut self, each: &mut dyn FnMut(Cell) -> Result<(), Problem>) -> Result<(), Problem> {
        // An xlsx sheet can be read cell by cell, so that one stray cell far away costs nothing.
        if let Sheets::Xlsx(book) = self.book {
            let mut reader = book.worksheet_cells_reader(self.name).map_err(broken)?;
            while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(broken)? {
                each(Cell { position: cell.pos, value: &cell.value.into(), is_formula: cell.formula.is_some() })?;
            }
            return Ok(());
        }
        let values = self.book.worksheet_range(self.name).map_err(broken)?;
        // A formula that cannot be spelt out still has its value.
        let formulas = self.book.worksheet_formula(self.name).unwrap_or_default();
        let corners = || [values.start(), values.end(), formulas.start(), formulas.end()].into_iter().flatten();
        let span = |part: fn((u32, u32)) -> u32| {
            corners().map(part).min().unwrap_or(0)..=corners().map(part).max().unwrap_or(0)
        };
        let columns = span(|corner| corner.1);
        for position in span(|corner| corner.0).flat_map(|row| columns.clone().map(move |column| (row, column))) {
            let is_formula = formulas.get_value(position).is_some_and(|formula| !formula.is_empty());
            // These formats store no value for a formula whose result is the empty text.
            let blank = if is_formula { &Data::String(String::new()) } else { &Data::Empty };
            let value = values.get_value(position).filter(|value| **value != Data::Empty).unwrap_or(blank);
            each(Cell { position, value, is_formula })?;
        }
        Ok(())
    }
}

/// calamine panics on some damaged xls files. That is caught here, and the report of it is held back.
pub fn read(bytes: &[u8], format: &Format) -> Result<Grid, Problem> {
    thread_local!(static IS_READING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_READING.get() {
                report(panic);
            }
        }));
    });
    IS_READING.set(true);
    let outcome = panic::catch_unwind(|| chosen_sheet(bytes, format));
    IS_READING.set(false);
    outcome.unwrap_or_else(|_| Err(broken("it is damaged")))
}

/// The sheet asked for, or the first visible one with rows of numbers.
fn chosen_sheet(bytes: &[u8], format: &Format) -> Result<Grid, Problem> {
    let unopened = "it is damaged, has a password, or is another kind of file";
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| broken(unopened))?;
    let sheets = book.sheets_metadata().to_vec();
    let label = |sheet: &calamine::Sheet| {
        excerpt(&sheet.name) + if sheet.visible == SheetVisible::Visible { "" } else { " (hidden)" }
    };
    let listed = sheets.iter().map(label).collect::<Vec<_>>().join(", ");
    let mut tabs = sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    if let Some(wanted) = &format.sheet {
        let by_position = || tabs.nth(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let found = sheets.iter().find(|sheet| sheet.name == *wanted).or_else(by_position);
        return match found.ok_or_else(|| Problem::NoSuchSheet(excerpt(wanted), listed))? {
            found if found.typ == SheetType::WorkSheet => {
                sheet::grid(&mut Named { book: &mut book, name: &found.name })
            }
            _ => Err(Problem::NoRows),
        };
    }
    let worksheets: Vec<&str> =
        tabs.filter(|sheet| sheet.typ == SheetType::WorkSheet).map(|sheet| sheet.name.as_str()).collect();
    for &name in &worksheets {
        let mut grid = sheet::grid(&mut Named { book: &mut book, name })?;
        let rows = grid.sample();
        let with_values = rows.iter().filter(|&&row| grid.cells(row).any(is_value)).count();
        if sheets.len() == 1 || (with_values >= 2 && (2 * with_values > rows.len() || worksheets.len() == 1)) {
            let note = || format!("read sheet \"{}\" of {listed}; --sheet picks another", excerpt(name));
            grid.notes.extend((sheets.len() > 1).then(note));
            return Ok(grid);
        }
    }
    Err(Problem::NoSheetOfNumbers(listed))
}
