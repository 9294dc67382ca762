//! What sets the width of a band.

use super::calibration::{Calibration, MATERIAL};
use super::record::Fit;
use crate::gp::estimate::{Noise, Objective, Status};
use crate::gp::{Accuracy, Error, Model};
use crate::numeric::stats::rms;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;
use crate::numeric::{extent, largest_magnitude};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Footing {
    Data,
    Bound,
    Prior,
    Nugget,
    Rounding,
    /// Nothing that matters to the width was estimated.
    Given,
}

impl Footing {
    pub fn title(self) -> &'static str {
        ["the data", "the bound on λ", "the prior on λ", "the nugget", "rounding", "the given parameters"]
            [self as usize]
    }
}

impl Fit {
    pub(crate) fn noise_share(&self) -> f64 {
        self.calibration.as_ref().map_or(0.0, |calibration| calibration.noise_share)
    }

    /// Whether the noise found is only that of float64, in the data or in the solve.
    fn is_float_noise(&self) -> bool {
        let floor = 8.0 * f64::EPSILON * largest_magnitude(self.response.data.y());
        let is_last_digit = |calibration: &Calibration| {
            (calibration.scale * self.estimate.covariance.nugget).sqrt() < Wide::from(floor)
        };
        let is_estimated_there =
            self.estimate.noise == Noise::Found && self.calibration.as_ref().is_some_and(is_last_digit);
        self.noise_share() > 0.01 && (self.estimate.noise == Noise::Float || is_estimated_there)
    }

    /// Whether the misses of rows left out are no more than float64 makes of exact data.
    pub(crate) fn misses_are_rounding(&self) -> bool {
        /// A solve at the floor of the nugget keeps this many digits of y or more, and any other nearly all.
        const AT_THE_FLOOR: f64 = 1e-4;
        const LAST_DIGITS: f64 = 1e3 * f64::EPSILON;
        let Some(calibration) = &self.calibration else { return false };
        let (miss, y) = (rms(&calibration.left_out.misses), &self.response.values);
        let spread = extent(y.iter().copied()).map_or(0.0, |(low, high)| (high - low) / 2.0);
        miss < LAST_DIGITS * largest_magnitude(y) || (self.is_float_noise() && miss < AT_THE_FLOOR * spread)
    }

    /// Whether the data alone would rather have a lengthscale half or twice the estimate.
    fn prior_holds(&self, watch: &Watch) -> Result<bool, Error> {
        let (covariance, model) = (&self.estimate.covariance, Model { prior: None, ..self.model.clone() });
        let objective = Objective::new(&self.response, &model, Accuracy::VISIBLE, watch);
        let scaled = |factor: f64| {
            covariance.with_lengthscales(covariance.main.lengthscales.iter().map(|l| l * factor).collect())
        };
        let heights = objective.heights(&[1.0, 0.5, 2.0].map(scaled))?;
        Ok(heights[0].is_some_and(|here| heights[1..].iter().flatten().any(|other| other.value < here.value)))
    }

    /// `None` where there is no band.
    pub(crate) fn footing(&self, watch: &Watch) -> Result<Option<Footing>, Error> {
        let (Some(calibration), estimate) = (&self.calibration, &self.estimate) else { return Ok(None) };
        let has = |status| estimate.statuses.contains(&status);
        let at_floor = self.is_float_noise() || (estimate.noise == Noise::Rounding && self.noise_share() > MATERIAL);
        let all_given =
            estimate.noise == Noise::Given && estimate.statuses.iter().all(|&status| status == Status::Fixed);
        Ok(Some(if has(Status::AtBound) {
            Footing::Bound
        } else if at_floor || calibration.raised || has(Status::BeyondPrecision) {
            Footing::Rounding
        } else if self.model.prior.is_some() && has(Status::Found) && self.prior_holds(watch)? {
            Footing::Prior
        } else if all_given && self.model.scale.given().is_some() {
            Footing::Given
        } else if estimate.noise == Noise::Given && self.noise_share() > 0.5 && self.model.scale.given().is_some() {
            Footing::Nugget
        } else {
            Footing::Data
        }))
    }
}
