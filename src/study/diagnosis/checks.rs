//! The checks between the data: those on held-out rows, and three that only a fitted model allows.

use crate::gp::fit::{Calibration, Level};
use crate::gp::{Error, Fit, Scale};
use crate::numeric::stats::{normal_tail, slope};
use crate::numeric::watch::Watch;
use crate::verdict::between;
use crate::verdict::checks::{DISAGREEMENT, Departure, FALSE_ALARM, Judgement, Trial};
use crate::verdict::{FEWEST_PLACES, HeldOut};

/// The least power of N in σ̂² that matters.
const DRIFT: f64 = 0.25;

/// Each row's miss when its place is left out, over the sd that the band claims for it. Empty where there is no band.
pub fn standardised(fit: &Fit) -> Vec<f64> {
    let mut z = vec![f64::NAN; if fit.calibration().is_some() { fit.data().len() } else { 0 }];
    fit.places_left_out().iter().for_each(|miss| z[miss.row] = miss.z);
    z
}

/// The rows that test the band between the data.
pub fn left_out(fit: &Fit, calibration: &Calibration) -> HeldOut {
    // Without noise the two end points are extrapolated, and err on another scale than the rest.
    between(fit, calibration, fit.noise_share() >= 0.1 && !fit.misses_are_rounding())
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Checks {
    #[serde(flatten)]
    pub held_out: Judgement,
    /// σ̂² CV over σ̂² ML.
    pub cv_over_ml: Option<Departure>,
    /// The power of N in σ̂² over the first two thinnings.
    pub thinning_slope: Option<Departure>,
    pub thinning: Vec<Level>,
    /// Mean z² with the lengthscales refitted for each fold, where places are few for them.
    pub refit: Option<Departure>,
}

fn is_beyond_chance(departure: f64, variance: f64) -> bool {
    2.0 * normal_tail(departure.abs() / variance.sqrt()) < FALSE_ALARM
}

/// A ratio of variances, given the variance of its logarithm on a sound band.
fn ratio(value: f64, variance: f64) -> Departure {
    Departure { value, fails: is_beyond_chance(value.ln(), variance) && value.ln().abs() > DISAGREEMENT.ln() }
}

impl Checks {
    pub fn run(fit: &Fit, calibration: &Calibration, trial: Trial, watch: &Watch) -> Result<Self, Error> {
        let (scale, places) = (fit.model().scale, calibration.places.count);
        let thinning = if scale == Scale::Matched { Vec::new() } else { fit.thinning(watch)? };
        if places < FEWEST_PLACES {
            let held_out = Judgement { size: None, findings: Vec::new(), ..trial.judge_size() };
            return Ok(Self { held_out, cv_over_ml: None, thinning_slope: None, thinning, refit: None });
        }
        let (rows, dependence) = (trial.held_out.len() as f64, trial.held_out.dependence());
        let logs = |level: &Level| ((level.n as f64).ln(), if scale == Scale::Ml { level.ml } else { level.cv }.ln());
        let drift = thinning.get(..3).and_then(|levels| slope(&levels.iter().map(logs).collect::<Vec<_>>()));
        let departure = |value: f64| Departure {
            value,
            fails: is_beyond_chance(value, 2.5 * dependence / rows) && value.abs() > DRIFT,
        };
        let refit = |value: f64| Departure { value, fails: value > 1.0 && ratio(value, 4.0 / places as f64).fails };
        Ok(Self {
            held_out: trial.judge(),
            cv_over_ml: thinning.first().map(|whole| ratio(whole.cv / whole.ml, 2.0 * (dependence - 0.6) / rows)),
            thinning_slope: drift.filter(|slope| slope.is_finite()).map(departure),
            refit: calibration.optimism.map(refit),
            thinning,
        })
    }
}
