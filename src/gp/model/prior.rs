//! Priors on the lengthscale.

/// A density for λ, in the units of x. It turns the estimate into a MAP estimate.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Prior {
    /// Shape and rate.
    Gamma(f64, f64),
    /// The mean and standard deviation of ln λ.
    LogNormal(f64, f64),
    /// Shape and scale.
    InverseGamma(f64, f64),
}

impl Prior {
    /// −2·ln p(λ).
    pub(crate) fn penalty(self, lengthscale: f64) -> f64 {
        let t = lengthscale.ln();
        -2.0 * match self {
            Self::Gamma(shape, rate) => {
                shape * rate.ln() - libm::lgamma(shape) + (shape - 1.0) * t - rate * lengthscale
            }
            Self::LogNormal(mu, sigma) => {
                -t - (sigma * std::f64::consts::TAU.sqrt()).ln() - ((t - mu) / sigma).powi(2) / 2.0
            }
            Self::InverseGamma(shape, scale) => {
                shape * scale.ln() - libm::lgamma(shape) - (shape + 1.0) * t - scale / lengthscale
            }
        }
    }

    /// The derivative of the penalty in ln λ.
    pub(crate) fn penalty_slope(self, lengthscale: f64) -> f64 {
        2.0 * match self {
            Self::Gamma(shape, rate) => rate * lengthscale - (shape - 1.0),
            Self::LogNormal(mu, sigma) => 1.0 + (lengthscale.ln() - mu) / (sigma * sigma),
            Self::InverseGamma(shape, scale) => shape + 1.0 - scale / lengthscale,
        }
    }

    /// ln λ near the bulk of the density, which a search must cover.
    pub(crate) fn log_centre(self) -> f64 {
        match self {
            Self::Gamma(shape, rate) => shape.ln() - rate.ln(),
            Self::LogNormal(mu, _) => mu,
            Self::InverseGamma(shape, scale) => scale.ln() - shape.ln_1p(),
        }
    }

    pub(crate) fn is_proper(self) -> bool {
        let positive = |v: f64| v > 0.0 && v.is_finite();
        match self {
            Self::Gamma(a, b) | Self::InverseGamma(a, b) => positive(a) && positive(b),
            Self::LogNormal(mu, sigma) => mu.abs() < 600.0 && positive(sigma),
        }
    }
}
