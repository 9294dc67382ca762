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
mod retune;
mod tied;

mod warping;

mod kernels;

pub use caution::cautious;
pub use joint::revised;
pub use kernels::{base, collapse, estimate};
pub(crate) use noise::as_pure_noise;
pub use objective::{Objective, Score};
pub use outcome::{Estimate, Method, Noise, Status};
pub use retune::{retune, retune_roughly};
pub use space::float_nugget;
pub use warping::{Warped, rotation, warp};
