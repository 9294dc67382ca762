//! Averaging over the parameters' posterior.

mod family;
mod mixture;
mod sampler;

mod target;

mod runs;

pub use family::{Family, time_unit};
pub use mixture::{Mixture, Normal};
pub use runs::{Draws, over_runs};
pub use sampler::{Cloud, Target, sample};
pub use target::{Likelihood, log_likelihood};
