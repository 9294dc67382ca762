//! What a single cell looks like.

use super::date::{self, DateOrder};
use super::number::{self, Decimal};

const MISSING: [&str; 25] = [
    "na", "n/a", "n.a.", "nan", "-nan", "<na>", "nat", "null", "none", "nil", "missing", "-", "--", "–", "—", "?", ".",
    "\\n", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!",
];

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

pub fn is_missing(cell: &str) -> bool {
    cell.is_empty()
        || (!cell.ends_with(|c: char| c.is_ascii_digit()) && MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell)))
}

/// A number under either decimal mark, perhaps with a unit after it.
pub fn is_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| number::parse(cell, decimal).is_some())
}

pub fn is_date(cell: &str) -> bool {
    [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst]
        .into_iter()
        .any(|order| date::parse(cell, order).is_some())
}

pub fn is_value(cell: &str) -> bool {
    is_number(cell) || is_date(cell)
}
