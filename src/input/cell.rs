//! What a single cell looks like.

use super::date::{self, DateOrder};
use super::number::{self, Decimal};

const MISSING: [&str; 20] = [
    "na", "n/a", "n.a.", "nan", "-nan", "<na>", "nat", "null", "none", "nil", "missing", "-", "--", "–", "—", "?", ".",
    "\\n", "#n/a", "#nv",
];
/// Stands for a workbook's formula that has no stored value. It counts as a number until it is read.
pub const UNCOMPUTED: &str = "=…";
/// The share of a column's cells that shows what it holds, so that the others are faults.
pub const MOST_CELLS: f64 = 0.9;

/// Without the padding, and the marks with which spreadsheets keep a number as text.
pub fn clean(cell: &str) -> &str {
    if cell
        .as_bytes()
        .first()
        .zip(cell.as_bytes().last())
        .is_some_and(|(a, b)| a.is_ascii_digit() && b.is_ascii_digit())
    {
        return cell;
    }
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}'));
    let quoted = |open: &str, close: char| cell.strip_prefix(open)?.strip_suffix(close);
    let inner = quoted("=\"", '"')
        .or_else(|| quoted("\"", '"'))
        .or_else(|| quoted("'", '\''))
        .or_else(|| cell.strip_prefix('\''));
    inner.map_or(cell, str::trim)
}

/// #DIV/0!, #NAME? or #WERT!.
fn is_spreadsheet_error(cell: &str) -> bool {
    cell.starts_with('#') && cell.ends_with(['!', '?']) && !cell.contains(|c: char| c.is_lowercase() || c == ' ')
}

pub fn is_missing(cell: &str) -> bool {
    let is_word = || MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell)) || is_spreadsheet_error(cell);
    cell.as_bytes().last().is_none_or(|last| !last.is_ascii_digit() && is_word())
}

/// A number under either decimal mark, perhaps with a unit after it.
pub fn is_number(cell: &str) -> bool {
    cell == UNCOMPUTED
        || [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| number::parse(cell, decimal).is_some())
}

pub fn is_date(cell: &str) -> bool {
    [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst, DateOrder::MonthYear]
        .into_iter()
        .any(|order| date::parse(cell, order).is_some())
}

pub fn is_value(cell: &str) -> bool {
    is_number(cell) || is_date(cell)
}

/// Equality for units and zones, which are mostly empty. `==` calls `memcmp`, which is slow on an empty text.
pub fn is_same_suffix(a: &str, b: &str) -> bool {
    (a.is_empty() && b.is_empty()) || a == b
}

/// The share of the cells that pass a test, or 0 if there are none.
pub fn share(cells: &[&str], test: impl Fn(&str) -> bool) -> f64 {
    cells.iter().filter(|cell| test(cell)).count() as f64 / cells.len().max(1) as f64
}
