//! The truths that are not fractional paths.

use std::f64::consts::TAU;

use super::{Family, Truth};

pub const JUMP_AT: f64 = 0.55;
const WEIERSTRASS_TERMS: i32 = 40;

/// A fixed function at x = 0, 1/cells, …, 1.
pub fn values(truth: Truth, cells: usize) -> Vec<f64> {
    if truth.family == Family::Weierstrass {
        return weierstrass(truth.smoothness, cells);
    }
    let value = |x: f64| (10.0 * x).sin() + f64::from(truth.family == Family::Jump && x >= JUMP_AT);
    (0..=cells).map(|i| value(i as f64 / cells as f64)).collect()
}

/// Angles are reduced in whole numbers, so even the highest frequencies are exact on the grid.
/// Each block of points is one table of sines turned by one angle.
fn weierstrass(smoothness: f64, cells: usize) -> Vec<f64> {
    let block = cells.isqrt().max(1);
    let (mut sum, mut frequency) = (vec![0.0; cells + 1], 1u64);
    let angle = |frequency: u64, i: usize| TAU * (frequency * i as u64 % cells as u64) as f64 / cells as f64;
    for k in 0..WEIERSTRASS_TERMS {
        let (amplitude, phase) = (3f64.powf(-f64::from(k) * smoothness), f64::from(k));
        let (sines, cosines): (Vec<f64>, Vec<f64>) = (0..block).map(|i| angle(frequency, i).sin_cos()).unzip();
        for (start, values) in (0..).step_by(block).zip(sum.chunks_mut(block)) {
            let ((sin, cos), offset) = ((angle(frequency, start) + phase).sin_cos(), phase.sin());
            for ((value, sine), cosine) in values.iter_mut().zip(&sines).zip(&cosines) {
                *value += amplitude * (sin * cosine + cos * sine - offset);
            }
        }
        frequency = frequency * 3 % cells as u64;
    }
    sum[0] = 0.0;
    sum
}

/// Turns a Brownian path into the Ornstein-Uhlenbeck path that the same steps drive, exactly on the grid.
pub fn pull_to_zero(path: &mut [f64]) {
    let gap = 1.0 / (path.len() - 1) as f64;
    let (keep, kick) = ((-0.2 * gap).exp(), (-(-0.4 * gap).exp_m1() / (4.0 * gap)).sqrt());
    let (mut driver, mut value) = (0.0, 0.0);
    for point in path {
        (value, driver) = (keep * value + kick * (*point - driver), *point);
        *point = value;
    }
}
