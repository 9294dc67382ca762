//! How the lengthscale's estimate behaves, and how well conditioned the response is around it.

pub mod averaging;
mod example;
pub mod noise;
pub mod prior;
pub mod profile;
pub mod remedies;
pub mod stability;
pub mod surface;

pub use example::{DataShape, Example};

use crate::gp::Points;

/// Where predictions are compared by default: three fifths of the way along each input, which is 1.6 for the
/// paper's data. If that is an observed place, where the band is always nil, it is moved just off it.
pub fn probe(points: &Points) -> Vec<f64> {
    let along = |input: usize| {
        let ((low, high), x) = (points.range(input), points.input(input));
        let place = low + 0.6 * (high - low);
        let next = x.iter().copied().filter(|&x| x > place + 1e-4 * (high - low)).fold(high, f64::min);
        if x.iter().any(|x| (x - place).abs() <= 1e-4 * (high - low)) { (place + next) / 2.0 } else { place }
    };
    (0..points.inputs()).map(along).collect()
}
