//! Errors as the commands report them.

use crate::input::Table;

/// Wrong usage, as opposed to input that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Puts the file's name before an error in its data, which the mathematics reports without one.
pub fn in_file(table: &Table) -> impl Fn(crate::study::Error) -> color_eyre::Report {
    move |error| match error {
        crate::study::Error::Model(error) => {
            crate::input::Error { source_name: table.source.clone(), problem: error.into() }.into()
        }
        other => other.into(),
    }
}
