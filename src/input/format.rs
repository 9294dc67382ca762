//! How a file is to be read.

use super::{DateOrder, Decimal, Missing};

/// What settles a file that can be read in more than one way. Each is found from the file if absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format {
    /// A space stands for any run of spaces and tabs, and [`NO_DELIMITER`](super::NO_DELIMITER) for one column.
    pub delimiter: Option<u8>,
    pub decimal: Option<Decimal>,
    pub dates: Option<DateOrder>,
    pub missing: Missing,
    /// A workbook's sheet, by name or position from 1.
    pub sheet: Option<String>,
}
