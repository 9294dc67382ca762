//! What a search finds, and how each parameter came about.

use crate::gp::Covariance;
use crate::gp::model::Parameter;
use crate::gp::polynomial::Polynomial;
use crate::numeric::scan::Height;

/// An objective with a larger error than this no longer shows where its minimum is.
const STRAINED: f64 = 1e-4;

/// How a lengthscale came about.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It was given.
    Fixed,
    /// The objective has its minimum there.
    Found,
    /// The objective is lowest as λ → ∞.
    Unbounded,
    /// The objective is lowest as λ → 0.
    Vanishing,
    /// The objective is lowest at the upper bound.
    AtBound,
    /// The objective was still falling where it could no longer be computed.
    BeyondPrecision,
}

impl Status {
    /// With the value, unless that only stands for a limit.
    pub(crate) fn with_value(self, value: f64) -> (Option<f64>, Self) {
        (matches!(self, Self::Fixed | Self::Found | Self::AtBound).then_some(value), self)
    }
}

/// How the nugget came about.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Noise {
    Given,
    /// Estimated; it may be 0.
    Found,
    /// As low as the rounding of the data allows.
    Rounding,
    /// As low as `f64` can resolve.
    Float,
    /// The data are noise about the mean: η → ∞.
    Everything,
}

#[derive(Clone, Debug)]
pub struct Estimate {
    /// A parameter that tends to 0 or ∞ has a value here at which the fit has reached its limit.
    pub covariance: Covariance,
    /// For each of the main term's lengthscales.
    pub statuses: Vec<Status>,
    /// For each of the added terms' parameters that was searched for.
    pub added: Vec<(Parameter, Status)>,
    pub noise: Noise,
    pub height: Height,
    /// How well ln λ is known, where one was searched for alone.
    pub resolution: f64,
    pub estimated_order: bool,
    /// The likeliest nugget, where the data were taken as all noise because they could not rule that out.
    pub likeliest_nugget: Option<f64>,
    /// Set where structure in the data makes the band collapse.
    pub polynomial: Option<Polynomial>,
}

impl Estimate {
    pub fn at(covariance: Covariance, statuses: Vec<Status>, noise: Noise, height: Height) -> Self {
        Self {
            covariance,
            statuses,
            added: Vec::new(),
            noise,
            height,
            resolution: 0.0,
            estimated_order: false,
            likeliest_nugget: None,
            polynomial: None,
        }
    }

    /// How a parameter of any term came about.
    pub fn status(&self, parameter: Parameter) -> Status {
        match parameter.slot() {
            Some(slot) => self.statuses[slot],
            None => self.added.iter().find(|own| own.0 == parameter).map_or(Status::Fixed, |own| own.1),
        }
    }

    /// The objective, with Schwarz's log N for an estimated ν. A small ν and a nugget can stand in for each
    /// other, and on a near tie the nugget is the safer reading.
    pub fn merit(&self, rows: usize) -> f64 {
        self.height.value + if self.estimated_order { (rows as f64).ln().max(2.0) } else { 0.0 }
    }

    /// How far this is behind another in log likelihood. Differences within the searches' tolerance are 0.
    pub fn behind(&self, leader: &Self, rows: usize) -> f64 {
        ((self.merit(rows) - leader.merit(rows)) / 2.0 * 1e4).round().max(0.0) / 1e4
    }

    /// With what an `earlier` estimate knew of the parameters that were not `searched` again.
    pub(super) fn with_limits_of(mut self, earlier: &Self, searched: &[Parameter]) -> Self {
        let held = (0..earlier.statuses.len()).filter(|&slot| !searched.contains(&Parameter::lengthscale(slot)));
        held.for_each(|slot| self.statuses[slot] = earlier.statuses[slot]);
        self.added.extend(earlier.added.iter().filter(|own| !searched.contains(&own.0)));
        let noise = if self.noise == Noise::Given { earlier.noise } else { self.noise };
        Self { noise, estimated_order: earlier.estimated_order, ..self }
    }

    /// Whether more precision could move the estimate.
    pub(super) fn is_strained(&self) -> bool {
        self.noise == Noise::Float || self.statuses.contains(&Status::BeyondPrecision) || self.height.error > STRAINED
    }
}

/// How a search is made, beyond what the model says.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Method {
    /// Whether it goes on in arbitrary precision where `f64` holds it back.
    pub refine: bool,
    /// Whether one input keeps to the kernels that take O(N), where the kernel is open.
    pub is_markov: bool,
    /// If set, every input but this one has the same lengthscale, as a share of its range.
    pub tied_but: Option<usize>,
}
