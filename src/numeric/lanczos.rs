//! The largest eigenvalue of a positive definite operator, from products alone.

use nalgebra::DMatrix;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::dot;
use super::watch::{Cancelled, Watch};

/// Lanczos's method is within about 1/steps² of the top even where eigenvalues crowd there.
const MOST_STEPS: usize = 40;
/// An isolated top eigenvalue needs this many steps to stand out from 10⁷ others.
const FEWEST_STEPS: usize = 12;

/// The same n numbers each time, of mean 0 and variance 1.
pub fn probe(n: usize) -> Vec<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    (0..n).map(|_| (rng.random::<f64>() - 0.5) * 12f64.sqrt()).collect()
}

/// Within about 0.2%, and exact to rounding where the top eigenvalue stands apart.
pub fn largest_eigenvalue(n: usize, apply: impl Fn(&[f64]) -> Vec<f64>, watch: &Watch) -> Result<f64, Cancelled> {
    let (mut current, mut previous) = (probe(n), vec![0.0; n]);
    let mut norm = dot(&current, &current).sqrt();
    let mut tridiagonal = DMatrix::zeros(MOST_STEPS + 1, MOST_STEPS + 1);
    // Working in units of the first product keeps squares inside the range of a double.
    let (mut unit, mut largest) = (0.0, 0.0);
    for step in 0..MOST_STEPS {
        watch.progress(step as f64 / MOST_STEPS as f64)?;
        current.iter_mut().for_each(|v| *v /= norm);
        let mut next = apply(&current);
        if step == 0 {
            unit = dot(&next, &current);
        }
        let diagonal = dot(&next, &current) / unit;
        if !diagonal.is_finite() {
            return Ok(f64::NAN);
        }
        for ((value, now), before) in next.iter_mut().zip(&current).zip(&previous) {
            *value = *value / unit - diagonal * now - norm * before;
        }
        norm = dot(&next, &next).sqrt();
        tridiagonal[(step, step)] = diagonal;
        tridiagonal[(step + 1, step)] = norm;
        let estimate = tridiagonal.view((0, 0), (step + 1, step + 1)).symmetric_eigenvalues().max();
        let settled = step >= FEWEST_STEPS && estimate - largest < 1e-4 * estimate;
        largest = estimate;
        if settled || norm < 1e-7 * largest {
            break;
        }
        previous = std::mem::replace(&mut current, next);
    }
    Ok(largest * unit)
}
