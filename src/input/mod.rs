//! From a user's table to validated data.

mod aside;
mod cell;
mod choice;
mod column;
pub mod date;
mod delimited;
mod error;
mod evidence;
mod grid;
mod gslib;
mod header;
mod layout;
mod missing;
mod name;
mod number;
mod numbered;
mod output;
mod parts;
mod places;
mod select;
mod sheet;
mod times;
mod uncertainty;
mod unit;
mod unread;
mod values;
mod workbook;

use std::io::Read;
use std::path::Path;

pub use column::{Column, Kind, Variable};
pub use date::DateOrder;
pub use delimited::NO_DELIMITER;
pub use error::{Error, Problem};
use grid::Grid;
pub use missing::Missing;
pub use number::Decimal;
pub use select::{Dataset, Selection, name_lines};

pub const MOST_BYTES: u64 = 1 << 30;
pub const MOST_LINE_BYTES: usize = 1 << 20;
pub const MOST_COLUMNS: usize = 10_000;

/// What settles a file that can be read in more than one way. Each is found from the file if absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format {
    /// A space stands for any run of spaces and tabs, and [`NO_DELIMITER`] for one column.
    pub delimiter: Option<u8>,
    pub decimal: Option<Decimal>,
    pub dates: Option<DateOrder>,
    pub missing: Missing,
    /// A workbook's sheet, by name or position from 1.
    pub sheet: Option<String>,
}

/// The rows and columns of a file. Cells stay text until their column is chosen.
#[derive(Debug)]
pub struct Table {
    /// The file's name, safe to print.
    pub source: String,
    /// Those of the file, and after them any date that several of them spell.
    pub columns: Vec<Column>,
    /// How many columns the file has.
    width: usize,
    grid: Grid,
    /// The rows of the grid that hold data.
    rows: Vec<u32>,
    format: Format,
    /// The decimal mark that other cells show, for a column that leaves it open.
    usual_decimal: Option<Decimal>,
    notes: Vec<String>,
}

/// A table is read once, so two are the same only if they are one.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Table {
    /// `-` is standard input.
    pub fn open(path: &Path, format: &Format) -> Result<Self, Error> {
        let source = if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy() };
        match read(path) {
            Ok(bytes) => Self::from_bytes(&source, &bytes, format),
            Err(problem) => Err(Error { source_name: printable(&source), problem }),
        }
    }

    pub fn from_bytes(source: &str, bytes: &[u8], format: &Format) -> Result<Self, Error> {
        let source = printable(source);
        let mut format = format.clone();
        let grid = if workbook::is_workbook(bytes) {
            workbook::read(bytes, &format)
        } else {
            delimited::read(bytes, &mut format)
        };
        grid.and_then(|grid| layout::table(source.clone(), grid, format))
            .map_err(|problem| Error { source_name: source, problem })
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let unreadable = |error: std::io::Error| Problem::Unreadable(error.to_string());
    let (reader, size): (Box<dyn Read>, u64) = if path == Path::new("-") {
        (Box::new(std::io::stdin().lock()), 0)
    } else {
        let file = std::fs::File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), size)
    };
    if size > MOST_BYTES {
        return Err(Problem::TooLarge);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    reader.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MOST_BYTES { Err(Problem::TooLarge) } else { Ok(bytes) }
}

/// Users' text with nothing in it that a terminal or an SVG reader would act on.
pub fn printable(text: &str) -> String {
    let steers = |c: char| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
    let safe = |c: char| match c {
        '\n' | '\r' | '\t' => ' ',
        _ if c.is_control() || steers(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(safe).collect()
}

/// Printable, and short enough for a message.
pub fn excerpt(text: &str) -> String {
    const MOST: usize = 40;
    let cut = text.char_indices().nth(MOST).map(|(at, _)| at);
    printable(&text[..cut.unwrap_or(text.len())]) + if cut.is_some() { "…" } else { "" }
}
