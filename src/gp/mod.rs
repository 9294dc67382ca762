//! Gaussian processes: kernels, models, solvers, estimators and posteriors.

mod caution;
pub mod covariance;
pub mod data;
pub mod error;
pub mod fit;
pub mod forecast;
pub mod kernel;
pub mod leave_out;
pub mod matched;
pub mod model;
pub mod objective;
pub mod places;
pub mod posterior;
mod predict;
pub mod prepare;
pub mod prior;
pub mod problem;
pub mod resolution;
pub mod ruler;
pub mod scales;
pub mod search;
pub mod smoothness;
pub mod solver;
pub mod structure;
mod widening;

pub use covariance::Covariance;
pub use data::{Data, Points};
pub use error::Error;
pub use fit::Fit;
pub use kernel::Kernel;
pub use model::{Criterion, Geometry, KernelChoice, Mean, Model, Scale};
pub use posterior::Posterior;
pub use prior::Prior;
pub use problem::Problem;

/// Most rows for the O(N) solvers.
pub const MOST_ROWS: usize = 10_000_000;
/// Most rows for a dense solve, and for a search made of dense solves.
pub const MOST_DENSE_ROWS: usize = 20_000;
pub const MOST_SEARCHED_ROWS: usize = 5_000;
/// Most rows in arbitrary precision.
pub const MOST_PRECISE_ROWS: usize = 100;
pub const MOST_INPUTS: usize = 50;
