//! A prior before any data: its kernel, draws from it, and its covariance matrix.

use ndarray::Array2;

use crate::gp::Covariance;
use crate::gp::entries::{Entries, Generic};
use crate::numeric::watch::Watch;
use crate::numeric::{dot, spaced};
use crate::study::{Cache, Error, Partial, Study};
use crate::truth::{Stream, normals};

/// A larger matrix would have more rows than a chart.
pub const MOST_IN_MATRIX: usize = 64;
const DRAWS: u64 = 3;
const PLACES: usize = 257;

#[derive(Clone, Debug, PartialEq)]
pub struct PriorDraws {
    /// On one input.
    pub covariance: Covariance,
    pub range: (f64, f64),
    /// Those of the matrix.
    pub places: Vec<f64>,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct Portrait {
    pub x: Vec<f64>,
    /// The covariance of f at each x with f at the middle of the range, and with itself.
    pub kernel: Vec<f64>,
    pub variances: Vec<f64>,
    pub draws: Vec<Vec<f64>>,
    pub matrix: Array2<f64>,
}

/// Rows whose products are the covariances of `count` = 2ᵏ + 1 places: a Cholesky factor, taken from coarse to fine.
///
/// A place that the earlier ones fix to within 10⁻⁵ of its sd adds no column, so no jitter is needed. The order is
/// fixed, so a draw keeps its shape as λ changes.
fn factor(count: usize, covariance: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|place| std::cmp::Reverse(place.trailing_zeros()));
    let mut rows = vec![vec![0.0; count]; count];
    for (column, &pivot) in order.iter().enumerate() {
        let earlier = rows[pivot][..column].to_vec();
        let left = covariance(pivot, pivot) - dot(&earlier, &earlier);
        if left > 1e-10 * covariance(pivot, pivot) {
            for &place in &order[column..] {
                rows[place][column] = (covariance(place, pivot) - dot(&rows[place], &earlier)) / left.sqrt();
            }
        }
    }
    rows
}

impl Study for PriorDraws {
    type Output = Portrait;

    fn run(&self, _: &Cache, _: &Watch, _: Partial<Portrait>) -> Result<Portrait, Error> {
        let x = spaced(self.range.0, self.range.1, PLACES);
        let entries = Generic::new(&self.covariance.main, 1.0, false);
        let kernel = |a: f64, b: f64| entries.between(&[a], &[b]);
        let by_lag: Vec<f64> = x.iter().map(|&at| kernel(x[0], at)).collect();
        let is_stationary = self.covariance.main.kernel.is_stationary();
        let on_grid = |i: usize, j: usize| if is_stationary { by_lag[i.abs_diff(j)] } else { kernel(x[i], x[j]) };
        let rows = factor(PLACES, on_grid);
        let draw = |index: u64| {
            let z: Vec<f64> = std::iter::repeat_with(normals(self.seed, Stream::Path, index)).take(PLACES).collect();
            rows.iter().map(|row| dot(row, &z)).collect()
        };
        let count = self.places.len();
        Ok(Portrait {
            kernel: (0..PLACES).map(|i| on_grid(i, PLACES / 2)).collect(),
            variances: (0..PLACES).map(|i| on_grid(i, i)).collect(),
            draws: (0..DRAWS).map(draw).collect(),
            matrix: Array2::from_shape_fn((count, count), |(i, j)| kernel(self.places[i], self.places[j])),
            x,
        })
    }

    fn is_quick(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_factor_gives_back_covariances_that_cholesky_would_fail_on() {
        let kernels: [fn(f64) -> f64; 3] =
            [|z| (-z * z / 2.0).exp(), |z| (1.0 + z + z * z / 3.0) * (-z).exp(), |z| 1.0 / (1.0 + z * z)];
        for (kernel, lengthscale) in kernels.into_iter().flat_map(|k| [0.01, 0.03, 0.1, 1.0, 1e3, 1e8].map(|l| (k, l)))
        {
            let covariance = |i: usize, j: usize| kernel(i.abs_diff(j) as f64 / 256.0 / lengthscale);
            let rows = factor(PLACES, covariance);
            for (i, j) in (0..PLACES).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                assert!((dot(&rows[i], &rows[j]) - covariance(i, j)).abs() < 1e-4, "λ = {lengthscale} at {i}, {j}");
            }
        }
    }
}
