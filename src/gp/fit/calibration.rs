//! The size of a fit's band.

use super::folds::Miss;
use crate::gp::matched::Matched;
use crate::gp::places::Places;
use crate::gp::ruler::Ruler;
use crate::gp::scales::Scales;
use crate::gp::solver::{Evidence, Residuals};
use crate::numeric::wide::Wide;

/// Noise that is under this share of a point's predictive variance does not set the band.
pub const MATERIAL: f64 = 0.2;

/// Whatever variance f has beyond `near`, in multiples of σ², is multiplied by `factor`.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct GapWidening {
    pub near: f64,
    pub factor: f64,
}

/// What sizes a fit's band, and the rows left out that it was sized on.
#[derive(Clone, Debug)]
pub struct Calibration {
    pub evidence: Evidence,
    pub left_out: Residuals,
    pub scales: Scales,
    /// The σ² that the checks test. For the matched band, which has none, it is CV's.
    pub scale: Wide,
    /// Whether that σ² was raised so that the noise is no less than the data's rounding.
    pub raised: bool,
    /// Whether stated errors fix it, so that no estimator may rescale them.
    pub is_known: bool,
    /// The nugget's share of the variance of a typical point left out.
    pub noise_share: f64,
    /// Whether σ² grows without end along with λ, while the band stays.
    pub scale_diverges: bool,
    pub matched: Option<Matched>,
    /// The mean's value at x = 0, and its slope along each input, if precision reaches them.
    pub mean: Option<(f64, Vec<f64>)>,
    pub ruler: Ruler,
    pub places: Places,
    /// The misses of whole places, fold by fold, where rows share places or the fit was repeated without them.
    pub by_place: Option<Vec<Vec<Miss>>>,
    /// The mean of z² over whole places, under the σ² for single rows.
    pub at_new_places: Option<f64>,
    /// The mean of z² when the lengthscales too are estimated without each place, where places are few.
    pub optimism: Option<f64>,
    /// What the CV band's variance at a new place is multiplied by, to allow for those two.
    pub widening: f64,
    pub in_gaps: Option<GapWidening>,
}

impl Calibration {
    /// The σ² that predictions at new places use.
    pub fn band_scale(&self) -> Wide {
        self.scale * self.widening
    }

    /// CV's σ² when whole places are left out, over that for single rows.
    pub fn cv_by_place(&self) -> Option<f64> {
        Some((self.scale * self.at_new_places? / self.scales.cv?).to_f64())
    }

    /// The σ² behind the noise, which rows that share a place show directly, and stated errors fix.
    pub(super) fn noise_scale(&self) -> Wide {
        if self.places.sharing.is_some() || self.is_known { self.scale } else { self.band_scale() }
    }
}
