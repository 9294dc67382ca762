//! What reading a column gives.

/// A column's values, NaN where one is missing, with what the user should know of how they were read.
pub(super) struct Reading {
    pub values: Vec<f64>,
    pub note: Option<String>,
}
