//! Averaging over the parameters' posterior.

mod family;
mod mixture;
mod sampler;

pub use family::{Family, time_unit};
pub use mixture::{Mixture, Normal};
pub use sampler::{Cloud, Target, sample};
