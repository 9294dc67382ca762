//! One question a file: settings go in, and a plain result comes out. The explorer and the commands share them.

pub mod band;
mod cache;
pub mod data;
pub mod diagnosis;
mod error;
mod grid;
pub mod lengthscale;
pub mod parts;
pub mod predictions;
pub mod reduce;
pub mod scale;
pub mod surface;
pub mod terms;
pub mod validation;

use std::fmt::Debug;

use crate::numeric::watch::Watch;
pub use cache::Cache;
pub use error::Error;

/// Takes what a slow study has so far.
pub type Partial<'a, T> = &'a (dyn Fn(T) + Sync);

/// A question that holds exactly the settings its answer depends on, so that equal studies have equal answers.
pub trait Study: Clone + Debug + PartialEq + Send + Sync + 'static {
    type Output: Send + Sync + 'static;

    fn run(&self, cache: &Cache, watch: &Watch, partial: Partial<Self::Output>) -> Result<Self::Output, Error>;

    /// Whether it is sure to take no more than a frame or two.
    fn is_quick(&self) -> bool;

    /// The whole answer, without partial ones.
    fn answer(&self, cache: &Cache, watch: &Watch) -> Result<Self::Output, Error> {
        self.run(cache, watch, &drop)
    }
}
