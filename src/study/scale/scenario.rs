//! A truth, a way to observe it and a prior, and what is proved about them.

use super::{Each, Estimator};
use crate::gp::{Error, Kernel, Mean, Model, Scale};
use crate::truth::expected::{self, REACH};
use crate::truth::{Design, Family, Truth};

#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    pub truth: Truth,
    pub design: Design,
    /// The sd of the noise added to each observation.
    pub noise: f64,
    pub seed: u64,
    /// Every estimator is computed, so its scale is always ML.
    pub model: Model,
    /// The σ² of the estimator "none".
    pub given_scale: f64,
}

/// Powers of N, where a theorem gives them.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Theory {
    /// In E σ̂².
    pub slope: Option<f64>,
    /// In the calibration ratio.
    pub ratio_slope: Option<f64>,
}

impl Scenario {
    pub fn new(truth: Truth, design: Design, noise: f64, seed: u64, model: &Model) -> Self {
        let given_scale = model.scale.given().unwrap_or(1.0);
        let truth = if truth.has_smoothness() { truth } else { Truth { smoothness: 0.5, ..truth } };
        Self { truth, design, noise, seed, model: Model { scale: Scale::Ml, ..model.clone() }, given_scale }
    }

    /// The papers' setting: the Brownian prior on a fractional truth at even points.
    pub fn plain(smoothness: f64, seed: u64) -> Self {
        Self::new(
            Truth::fractional(smoothness),
            Design::Even,
            0.0,
            seed,
            &Model::interpolating(Kernel::Brownian, Scale::Ml),
        )
    }

    /// The prior, which must be one of the O(N) kernels.
    pub fn kernel(&self) -> Result<Kernel, Error> {
        crate::gp::check_model(&self.model)?;
        let reason = "a known truth takes --kernel brownian, integrated-brownian, matern12, matern32 or matern52";
        self.model.given_kernel().filter(|kernel| kernel.state_size().is_some()).ok_or(Error::Unsupported(reason))
    }

    /// Whether the mean is the linear interpolant of the observations, as the matched band needs.
    pub fn interpolates_linearly(&self) -> bool {
        self.model.given_kernel() == Some(Kernel::Brownian) && self.model.nugget == Some(0.0)
    }

    /// Brownian interpolation of exact values about the mean 0.
    pub fn is_brownian(&self) -> bool {
        self.interpolates_linearly() && self.noise == 0.0 && self.model.mean == Mean::Given(0.0)
    }

    /// Whether the model interpolates observations that have noise, so that no estimated band shrinks below it.
    pub fn takes_noise_for_truth(&self) -> bool {
        self.noise > 0.0 && self.model.nugget == Some(0.0)
    }

    pub fn has_closed_form(&self) -> bool {
        self.is_brownian()
            && self.design == Design::Even
            && self.truth.family == Family::Fractional
            && self.truth.smoothness < 2.0
    }

    /// Whether nothing but σ² and the mean is estimated, so that every prediction is linear in the data.
    pub fn is_linear(&self) -> bool {
        let has_lengthscale =
            self.model.lengthscales.is_some() || self.model.given_kernel().is_some_and(|k| !k.is_stationary());
        self.model.nugget.is_some() && has_lengthscale
    }

    /// The smoothness up to which an estimator follows the truth under the Brownian prior.
    pub fn reach(&self, estimator: Estimator) -> Option<f64> {
        match estimator {
            Estimator::Icv if self.model.icv_ends == 0 => Some(REACH[1]),
            _ => Estimator::SCALES.iter().position(|&other| other == estimator).map(|index| REACH[index]),
        }
    }

    pub fn theory(&self) -> Each<Theory> {
        Each::from_fn(|estimator| {
            let (smoothness, reach) = (self.truth.smoothness, self.reach(estimator));
            let slope = if estimator == Estimator::None {
                Some(0.0)
            } else {
                reach.map(|reach| expected::scale_slope(smoothness, reach))
            };
            if !self.is_brownian() || !self.design.is_quasi_uniform() {
                return Theory { slope: slope.filter(|_| estimator == Estimator::None), ratio_slope: None };
            }
            if self.truth.family == Family::Fractional {
                return Theory { slope, ratio_slope: slope.map(|slope| expected::error_slope(smoothness) - slope) };
            }
            let has_variation = expected::quadratic_variation(self.truth).is_some() && self.design == Design::Even;
            let slope = match estimator {
                Estimator::None => slope,
                Estimator::Ml | Estimator::Cv if has_variation => Some(0.0),
                Estimator::Ml => expected::slope_energy(self.truth).map(|_| -1.0),
                _ => None,
            };
            Theory { slope, ratio_slope: None }
        })
    }

    /// Whether a theorem gives the rate of this band's calibration.
    pub fn is_proved(&self, estimator: Estimator) -> bool {
        self.theory()[estimator].ratio_slope.is_some()
    }
}
