//! The reasons for which a column is set aside.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aside {
    RowNames,
    Id,
    Flag,
    /// The error of another column. One that `is_named` after its value is surer than one that stands beside it.
    Error {
        value: usize,
        is_named: bool,
    },
    /// What a model made of another column.
    Fit,
    /// One of the columns that spell a date between them.
    DatePart,
    /// The year or month of a date that the table also has whole.
    DateRepeat,
}
