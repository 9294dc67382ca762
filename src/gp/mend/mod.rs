//! Mending what rows left out show to be wrong with a model. Each module uses only those above it.

mod curve;
mod tails;

mod record;
mod variance;

mod attempt;

mod noise;
mod offsets;
mod outliers;
mod shape;

mod choose;

pub use attempt::{Attempt, Workshop};
pub use choose::{is_allowed, is_named, mend, retake, shape_tails};
pub use curve::{Axis, Curve, Site};
pub use record::{Mends, NoiseLevel, Outlier};
pub use tails::Tails;
