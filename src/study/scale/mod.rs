//! How the scale estimators behave on a known truth.

mod estimator;
mod exact;
pub mod map;
pub mod path;
pub mod picture;
pub mod rates;
mod scenario;
pub mod scoreboard;
mod simulation;
pub mod spread;
pub mod terms;
pub mod thinning;
mod trial;

pub use estimator::{Each, Estimator};
pub use scenario::{Scenario, Theory};
pub use simulation::Simulated;
pub use trial::Outcome;

/// The largest N in the explorer and in simulation, and in `sample`.
pub const MOST_POINTS: usize = 1 << 20;
pub const MOST_SAMPLED: usize = 1 << 24;

/// 2, 4, 8, … up to `most`.
pub fn doublings(most: usize) -> Vec<usize> {
    (1..usize::BITS).map(|power| 1 << power).take_while(|&n| n <= most).collect()
}

/// The slope of a curve against N on log axes, over its last `count` points.
pub fn measured_slope(curve: impl IntoIterator<Item = (usize, Option<f64>)>, count: usize) -> Option<f64> {
    let logs: Vec<(f64, f64)> = curve
        .into_iter()
        .filter_map(|(n, value)| Some(((n as f64).ln(), Some(value?.ln()).filter(|log| log.is_finite())?)))
        .collect();
    crate::numeric::stats::slope(&logs[logs.len().saturating_sub(count)..])
}
