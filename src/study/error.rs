//! Why a study has no answer.

use crate::numeric::watch::Cancelled;
use crate::{gp, input};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Model(#[from] gp::Error),
    #[error(transparent)]
    Input(#[from] input::Error),
    #[error(transparent)]
    Ahead(#[from] input::ahead::Error),
}

impl Error {
    /// Whether the table would be fitted once someone says which column is y.
    pub fn is_doubt_about_y(&self) -> bool {
        matches!(self, Self::Input(input::Error { problem: input::Problem::AmbiguousOutput { .. }, .. }))
    }
}

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::Model(cancelled.into())
    }
}
