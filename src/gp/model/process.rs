//! A model with nothing left open: transformed, y = m(x) + f(x) + noise, of covariance σ²·C.

use super::covariance::Covariance;
use super::transform::Transform;
use crate::numeric::wide::Wide;

/// The prior mean m.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Mean {
    /// This number.
    Given(f64),
    /// A + B·x.
    Linear(f64, f64),
    /// A constant, estimated and then treated as known.
    Ml,
    /// A constant, estimated, with the band allowing for that.
    Reml,
    /// An intercept and a slope for each input, estimated, with the band allowing for that.
    Regression,
}

impl Mean {
    pub(crate) fn is_estimated(self) -> bool {
        self == Self::Ml || self.is_restricted()
    }

    pub(crate) fn has_slope(self) -> bool {
        matches!(self, Self::Linear(..) | Self::Regression)
    }

    /// Whether its coefficients are integrated out, as REML does.
    pub(crate) fn is_restricted(self) -> bool {
        matches!(self, Self::Reml | Self::Regression)
    }
}

#[derive(Clone, Debug)]
pub struct Process {
    pub transform: Transform,
    pub mean: Mean,
    pub covariance: Covariance,
    /// σ².
    pub scale: Wide,
}
