//! Estimating a covariance's parameters. Each module uses only those above it.

mod objective;
mod outcome;
mod space;

mod moves;
mod starts;

mod escape;
mod noise;
mod nugget;

mod idle;
mod limits;

mod joint;
mod line;

mod search;

mod caution;
mod tied;

mod kernels;

pub use caution::cautious;
pub use joint::revised;
pub use kernels::{base, collapse, estimate};
pub(crate) use noise::as_pure_noise;
pub use objective::{Objective, Score};
pub use outcome::{Estimate, Method, Noise, Status};
