//! The estimators of σ².

use super::solver::{Evidence, Residuals};
use super::{Response, Scale};
use crate::numeric::wide::Wide;

/// σ̂² by each estimator. ICV needs one input and points between the ends.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Scales {
    pub ml: Option<Wide>,
    pub cv: Option<Wide>,
    pub icv: Option<Wide>,
}

impl Scales {
    pub fn new(response: &Response, evidence: &Evidence, left_out: &Residuals, icv_ends: usize) -> Self {
        let (rows, unit) = (response.len(), response.unit_squared());
        let has_interior = response.data.inputs() == 1 && rows > icv_ends.saturating_mul(2);
        Self {
            ml: Some(evidence.data_fit * unit / response.degrees_of_freedom()),
            cv: Some(left_out.sum_of_squares(0) * unit / rows as f64),
            icv: has_interior.then(|| left_out.sum_of_squares(icv_ends) * unit / rows as f64),
        }
    }

    /// The matched band has no σ².
    pub fn of(&self, scale: Scale) -> Option<Wide> {
        match scale {
            Scale::Given(value) => Some(value.into()),
            Scale::Ml => self.ml,
            Scale::Cv => self.cv,
            Scale::Icv => self.icv,
            Scale::Matched => None,
        }
    }
}
