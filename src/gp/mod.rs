//! Gaussian processes. Each module uses only those above it.

pub mod sizes;

pub mod model;

pub mod error;

mod points;

pub mod data;
pub mod places;
mod rounding;
pub mod ruler;
mod sample;

pub mod entries;

pub mod factor;

mod prepare;
mod response;

pub mod solver;

pub mod matched;
pub mod polynomial;
mod posterior;
pub mod scales;
pub mod smoothness;

pub mod estimate;

pub mod average;

pub mod series;

pub mod mend;

pub mod fit;

pub use data::Data;
pub use error::Error;
pub use estimate::Status;
pub use fit::Fit;
pub use model::{Correlation, Covariance, Criterion, Geometry, Kernel, KernelChoice, Mean, Model, Prior, Scale, Sum};
pub use points::Points;
pub use posterior::{Accuracy, Posterior};
pub use prepare::{check_model, prepare};
pub use response::Response;
pub use sizes::{MOST_INPUTS, MOST_PRECISE_ROWS, MOST_ROWS};
