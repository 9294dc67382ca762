//! Cells that describe a column rather than name it: units, types and rules.

use super::date::runs;
use super::words::among;

/// Those that take a prefix.
const SYMBOLS: &str = "s m g l v a w j n pa hz wh mol bar ohm ev jy sec amp volt watt gram meter metre liter litre";
const PREFIXES: [&str; 14] = ["", "k", "m", "c", "d", "h", "µ", "μ", "u", "n", "g", "kilo", "milli", "centi"];
const OTHERS: &str = "h hr hrs min mins d dy mo yr yrs c f k deg degc degf degk degt degree degrees celsius kelvin \
    fahrenheit rad ppm ppb ppt psu psi atm ft in mi nmi mph kph kt kts knots lb lbs oz ha db rpm ntu cfs cumecs pct \
    percent usd eur gbp au arb unit units unitless none counts minutes hours days weeks months years feet tonnes \
    per utc gmt yyyy yy dd hh ss";
/// How loggers and databases describe a column.
const TYPES: &str = "ts rn smp avg tot int integer float double real numeric number string text";

/// For a word in lower case.
pub fn is_unit_word(word: &str) -> bool {
    let is_symbol = |rest: &str| among(SYMBOLS, rest) || (rest.len() > 3 && among(SYMBOLS, rest.trim_end_matches('s')));
    among(OTHERS, word) || PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(is_symbol))
}

/// Whether the cell could be a unit or a type.
pub fn is_unit(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let mut words = runs(&cell).filter(|run| run.starts_with(char::is_alphabetic));
    // n1 and s2 are names, while m2 and m3 are not.
    let is_numbered = runs(&cell).count() == 2
        && cell.ends_with(|c: char| c.is_ascii_digit())
        && !cell.ends_with("m2")
        && !cell.ends_with("m3");
    cell.starts_with(['(', '['])
        || (!is_numbered && cell.parse::<f64>().is_err() && words.all(|word| is_unit_word(word) || among(TYPES, word)))
}

/// Whether the cell could be nothing else: (s), m/s, %, a rule, or nothing.
pub fn is_surely_unit(cell: &str) -> bool {
    is_unit(cell) && (cell.is_empty() || cell.contains(|c: char| !c.is_alphanumeric() && c != '_' && c != ' '))
}
