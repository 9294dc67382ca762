//! What mending leaves with a fit, beyond the transform, the warp and the terms.

use super::curve::{Curve, Site};
use super::tails::Tails;
use crate::gp::model::Mend;

/// The variance of an observation's noise, in nuggets: its stated error squared, plus `extra`·exp(Σ curves).
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct NoiseLevel {
    pub curves: Vec<Curve>,
    pub extra: f64,
    /// The stated error that makes one nugget, on the scale on which y is modelled.
    pub known_sd: Option<f64>,
}

impl NoiseLevel {
    pub fn stated(&self, site: Site) -> f64 {
        self.known_sd.map_or(0.0, |unit| (site.error / unit).powi(2))
    }

    pub fn unstated(&self, site: Site) -> f64 {
        self.extra * self.curves.iter().map(|curve| curve.at(curve.axis.of(site))).sum::<f64>().exp()
    }

    pub fn factor(&self, site: Site) -> f64 {
        self.stated(site) + self.unstated(site)
    }
}

/// A row that was set aside.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Outlier {
    pub line: usize,
    #[serde(rename = "x")]
    pub at: Vec<f64>,
    pub y: f64,
    /// Its miss, over the sd of the band from the other rows.
    pub z: f64,
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Mends {
    /// In the order in which they were taken.
    pub taken: Vec<Mend>,
    pub noise: Option<NoiseLevel>,
    pub outliers: Vec<Outlier>,
    pub tails: Option<Tails>,
}

impl Mends {
    pub fn has(&self, mend: Mend) -> bool {
        self.taken.contains(&mend)
    }

    pub(super) fn and(&self, mend: Mend) -> Self {
        let mut more = self.clone();
        more.taken.extend((!self.has(mend)).then_some(mend));
        more
    }
}
