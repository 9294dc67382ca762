//! A factor with the mean regressed out: all that can be asked of a model and its data, at σ² = 1 and in the
//! [`Response`](super::Response)'s unit. Each answer says how far rounding may have moved it.

mod answers;
mod choice;
mod conditioned;
mod gradient;
mod regression;

pub use answers::{Evidence, Forecast, MARGIN, Predictions, ROUGH, Residuals, Solver};
pub use choice::{
    evidences_in_lanes, fastest, float_dense, has_gradient, has_lanes, is_large, is_markov, lanes, precise, start,
    state_space, with_gradient,
};
pub use gradient::Wanted;
