//! The largest file that is read.

pub const MOST_BYTES: u64 = 1 << 30;
pub const MOST_LINE_BYTES: usize = 1 << 20;
pub const MOST_COLUMNS: usize = 10_000;
