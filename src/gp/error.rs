//! Why a model cannot be fitted to some data.

use super::model::Kernel;
use super::sizes::{MOST_APPROXIMATED_ROWS, MOST_DENSE_ROWS, MOST_INPUTS, MOST_PRECISE_ROWS, MOST_SEARCHED_ROWS};
use crate::numeric::watch::Cancelled;

/// A model that cannot be fitted or evaluated. Each message names the way round it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Fewer than two usable rows.
    #[error("a fit needs at least 2 rows at different inputs, and there is {0}")]
    TooFewRows(usize),
    /// Inputs and outputs that do not make a table of finite numbers.
    #[error("the data must be finite numbers, with one value of each input for each y")]
    Malformed,
    /// More inputs than the limit.
    #[error("{0} inputs are past the limit of {MOST_INPUTS}; choose some with --x")]
    TooManyInputs(usize),
    /// More rows than a dense solver takes.
    #[error(
        "{0} rows are past the limit for this model: {MOST_SEARCHED_ROWS}, or {MOST_DENSE_ROWS} with --lengthscale and \
         --nugget given; thin the rows with --every, or use matern12, matern32 or matern52 without --neighbours none"
    )]
    TooManyRows(usize),
    /// More rows of several inputs than the approximation takes.
    #[error("{0} rows are past the limit of {MOST_APPROXIMATED_ROWS} for several inputs; thin them with --every")]
    FarTooManyRows(usize),
    /// Two values at one place, with no noise to explain them.
    #[error(
        "lines {0} and {1} give different values at the same input, which --nugget 0 rules out; use --nugget estimate"
    )]
    Conflict(usize, usize),
    /// A point at or before the origin of a Brownian kernel.
    #[error("the {0} kernel starts at x = 0 and needs x > 0, not {1}; shift x, or use --kernel brownian --mean reml")]
    BeforeOrigin(Kernel, f64),
    /// A lengthscale list of the wrong length.
    #[error("--lengthscale has {given} values where this model takes {wanted}")]
    LengthscaleCount {
        /// How many were given.
        given: usize,
        /// How many the inputs and geometry call for.
        wanted: usize,
    },
    /// A value that a transform cannot take.
    #[error("line {0} has a y that the transform cannot take: a power needs 0 or more, and log more than 0")]
    NotPositive(usize),
    /// Inputs whose slopes a linear mean cannot tell apart.
    #[error(
        "--mean linear needs three rows more than there are inputs, and no input that is a linear function of the \
         others; leave some out with --x"
    )]
    Collinear,
    /// Parts of a model that do not go together, or a number out of range.
    #[error("{0}")]
    Unsupported(&'static str),
    /// Too ill-conditioned for the precision at hand.
    #[error(
        "the covariance matrix is too ill-conditioned for float64, and arbitrary precision stops at \
         {MOST_PRECISE_ROWS} rows and 32,768 bits; use --nugget estimate, a shorter --lengthscale or a rougher --kernel"
    )]
    BeyondPrecision,
    /// The caller asked the work to stop.
    #[error("cancelled")]
    Cancelled,
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// Turns a value that precision cannot reach into `None`, and keeps other errors.
pub fn within_reach<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::BeyondPrecision) => Ok(None),
        other => other.map(Some),
    }
}
