//! Why a file cannot be used.

use super::MOST_COLUMNS;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{source_name}: {problem}")]
pub struct Error {
    pub source_name: String,
    pub problem: Problem,
}

/// A cell, for a message.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}, column {position} ({name}): \"{text}\"")]
pub struct QuotedCell {
    pub line: usize,
    pub position: usize,
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("is past the limit of 1 GiB; keep only the columns and rows that you need")]
    TooLarge,
    #[error("line {0} is past the limit of 1 MiB; put each observation on a line of its own")]
    LongLine(usize),
    #[error("has more rows than the limit of 10,000,000; thin or split it")]
    TooManyRows,
    #[error("has more columns than the limit of {MOST_COLUMNS}; put each observation on a line of its own")]
    TooManyColumns,
    #[error("is not text, for it holds NUL bytes, nor an xlsx, xls or ods workbook; save it as CSV UTF-8")]
    NotText,
    #[error("cannot be read as an xlsx, xls or ods workbook: {0}")]
    Workbook(String),
    #[error("has no sheet \"{0}\"; its sheets are {1}")]
    NoSuchSheet(String, String),
    #[error("has no visible sheet with rows of numbers; its sheets are {0}, and --sheet picks one")]
    NoSheetOfNumbers(String),
    #[error(
        "{0} is a formula with no stored value; open the workbook in a spreadsheet and save it, or choose other \
         columns with --x and --y"
    )]
    Uncomputed(QuotedCell),
    #[error("line {0} opens a quotation mark that is never closed")]
    OpenQuote(usize),
    #[error("has no rows of numbers")]
    NoRows,
    #[error(
        "line {line} has {found} cells where the other rows have {expected}; check it for a stray delimiter or decimal comma"
    )]
    ExtraCells { line: usize, found: usize, expected: usize },
    #[error(
        "line {0} has one name above two columns of whole numbers; for one column use --decimal comma or \
         --delimiter none, and for two name the --delimiter"
    )]
    OneNameTwoColumns(usize),
    #[error("{0} is not {1}; correct the cell or leave it empty")]
    BadCell(QuotedCell, &'static str),
    #[error("{0} is not {1}")]
    BadPlace(QuotedCell, &'static str),
    #[error("{0} is negative, which an error cannot be; --errors none leaves that column out")]
    NegativeError(QuotedCell),
    #[error("the saved model is damaged: {0}; save it again with fit --save")]
    DamagedModel(&'static str),
    #[error("the model was saved in version {0} of the format, and this gpscope reads up to {1}; upgrade it")]
    LaterModel(u64, u64),
    #[error("{0} may have a decimal mark or a thousands separator; say which with --decimal point or --decimal comma")]
    AmbiguousNumber(QuotedCell),
    #[error("{0} may have the day, the month or the year first; say which with --dates dmy, mdy or ymd")]
    AmbiguousDate(QuotedCell),
    #[error("{0} may be a month or a day without its year; for a month use --dates my, and for a day add the year")]
    AmbiguousMonth(QuotedCell),
    #[error("{0} may be hours and minutes, or minutes and seconds; say which with --dates hm or --dates ms")]
    AmbiguousClock(QuotedCell),
    #[error(
        "{0} is not a time of day; correct the cell, or for elapsed times use --dates hm (hours and minutes) or \
         --dates ms (minutes and seconds)"
    )]
    OffTheClock(QuotedCell),
    #[error("{0} is in another time zone than the rows above it; give each time its offset, as in 14:30+01:00")]
    TwoZones(QuotedCell),
    #[error(
        "{0} looks like a date or time, but cannot be read as one; write it like 2024-03-01 14:30, choose the \
         inputs with --x, or leave it out with --dates none"
    )]
    UnreadTime(QuotedCell),
    #[error("{0} looks like a number for y, but cannot be read as one; correct the column, or choose another with --y")]
    UnreadOutput(QuotedCell),
    #[error(
        "{0} looks like a date or time without its separators; write it like 2024-03-01 14:30, or keep it as a plain \
         number with --dates none"
    )]
    RunTogetherTime(QuotedCell),
    #[error("{0} may be a reading or a code for a missing value; say which with --missing none or --missing={1}")]
    AmbiguousCode(QuotedCell, String),
    /// `date` is empty unless the doubt is that each date has several series.
    #[error("{}", ask_for_output(.columns, .date))]
    AmbiguousOutput { columns: String, date: String },
    #[error("has no column \"{0}\"; its columns are {1}")]
    NoSuchColumn(String, String),
    #[error("has two columns named \"{0}\"; choose one by its position")]
    SharedName(String),
    #[error("column \"{0}\" is chosen twice; --x, --y and --slope take different columns")]
    ChosenTwice(String),
    #[error("has no column of numbers to use as y; choose one with --y")]
    NoOutput,
    #[error("column \"{0}\", which would be y, is empty; choose another with --y")]
    EmptyOutput(String),
    #[error("column \"{0}\" holds dates, which can be an input but not y")]
    DateOutput(String),
    #[error(
        "column \"{0}\" varies only in digits that a double cannot hold; give it as a number measured from its first value"
    )]
    TooFine(String),
    #[error("has no input that varies, so there is nothing to fit along")]
    NoInput,
    #[error("a fit needs at least 2 complete rows, and it has {0}")]
    TooFewRows(usize),
    #[error("--increments needs one input and a step on every row, each at its own x; see line {0}")]
    BrokenSteps(usize),
    #[error(transparent)]
    Data(#[from] crate::gp::Error),
}

fn ask_for_output(columns: &str, date: &str) -> String {
    if date.is_empty() {
        return format!("any of {columns} could be y; choose one with --y, and its inputs with --x");
    }
    format!(
        "has one row for each date, and any of {columns} could be y; choose one with --y, and add --x \"{date}\" to \
         fit it against that alone"
    )
}
