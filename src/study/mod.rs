//! One question a file: settings go in, and a plain result comes out. The explorer and the commands share them.

pub mod band;
pub mod data;
pub mod diagnosis;
pub mod lengthscale;
pub mod predictions;
pub mod reduce;
pub mod scale;
pub mod validation;

use std::fmt::Debug;

use crate::numeric::watch::{Cancelled, Watch};
use crate::{gp, input};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Model(#[from] gp::Error),
    #[error(transparent)]
    Input(#[from] input::Error),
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

/// Takes what a slow study has so far.
pub type Partial<'a, T> = &'a (dyn Fn(T) + Sync);

/// A question that holds exactly the settings its answer depends on, so that equal studies have equal answers.
pub trait Study: Clone + Debug + PartialEq + Send + Sync + 'static {
    type Output: Send + Sync + 'static;

    fn run(&self, watch: &Watch, partial: Partial<Self::Output>) -> Result<Self::Output, Error>;

    /// Whether it is sure to take no more than a frame or two.
    fn is_quick(&self) -> bool;

    /// The whole answer, without partial ones.
    fn answer(&self, watch: &Watch) -> Result<Self::Output, Error> {
        self.run(watch, &drop)
    }
}
