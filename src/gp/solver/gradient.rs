//! Derivatives of the objectives, each of the form tr(M·∂C) for one matrix M.

use ndarray::{Array1, Array2, Axis};

use super::dense::Dense;
use crate::gp::Criterion;
use crate::gp::covariance::{Gram, Sensitivity};
use crate::numeric::cholesky::Blocked;
use crate::numeric::watch::{Cancelled, Watch};

/// In the logarithms of the parameters, at a fixed σ².
pub struct Gradient {
    pub lengthscales: Vec<f64>,
    pub nugget: f64,
    pub order: f64,
}

impl Dense<'_, Blocked, Gram<'_>> {
    pub fn gradient(
        &self,
        criterion: Criterion,
        scale: f64,
        lengthscales: usize,
        watch: &Watch,
    ) -> Result<Gradient, Cancelled> {
        let mut weights = self.factor.inverse(watch)?;
        match criterion {
            Criterion::Ml => {
                // M = P − wwᵀ/σ², where w = C⁻¹r and P is C⁻¹, projected under `reml`.
                self.project(&mut weights, self.problem.is_restricted());
                subtract_outer(&mut weights, &self.weights, 1.0 / scale);
            }
            Criterion::Cv => weights = self.cross_validation_weights(weights, scale),
        }
        let mut sums = Sensitivity { lengthscales: vec![0.0; lengthscales], order: 0.0 };
        for (i, row) in weights.outer_iter().enumerate() {
            watch.check()?;
            self.entries.accumulate(i, row.as_slice().expect("rows are contiguous"), &mut sums);
        }
        // Only the entries left of the diagonal were summed.
        Ok(Gradient {
            lengthscales: sums.lengthscales.iter().map(|sum| 2.0 * sum).collect(),
            nugget: self.nugget * weights.diag().sum(),
            order: 2.0 * sums.order,
        })
    }

    /// C⁻¹ ← C⁻¹ − C⁻¹11ᵀC⁻¹/1ᵀC⁻¹1.
    fn project(&self, inverse: &mut Array2<f64>, wanted: bool) {
        if let Some(mean) = self.mean.as_ref().filter(|_| wanted) {
            subtract_outer(inverse, &mean.weights, 1.0 / mean.precision);
        }
    }

    /// The objective is Σ wᵢ²/(σ²Pᵢᵢ) − log Pᵢᵢ, with ∂P = −P·∂C·P and ∂w = −R·∂C·w,
    /// where R is projected whenever the mean is estimated.
    fn cross_validation_weights(&self, mut inverse: Array2<f64>, scale: f64) -> Array2<f64> {
        let n = inverse.nrows();
        self.project(&mut inverse, self.problem.is_restricted());
        let p = Array2::from_shape_fn((n, n), |(i, j)| inverse[[i.max(j), i.min(j)]]);
        let w = Array1::from(self.weights.clone());
        let pull = &w / &p.diag() / scale;
        let push = (&pull * &w + 1.0) / p.diag();
        let mut response = p.dot(&pull);
        if let Some(mean) = self.mean.as_ref().filter(|_| !self.problem.is_restricted()) {
            let ones = Array1::from(mean.weights.clone());
            response -= &(&ones * (ones.dot(&pull) / mean.precision));
        }
        let product = (&p * &push.insert_axis(Axis(0))).dot(&p);
        Array2::from_shape_fn((n, n), |(i, j)| product[[i, j]] - response[i] * w[j] - w[i] * response[j])
    }
}

/// Takes factor·vvᵀ from the lower triangle.
fn subtract_outer(matrix: &mut Array2<f64>, v: &[f64], factor: f64) {
    for (i, mut row) in matrix.outer_iter_mut().enumerate() {
        let along = factor * v[i];
        row.as_slice_mut()
            .expect("rows are contiguous")
            .iter_mut()
            .zip(&v[..=i])
            .for_each(|(entry, v)| *entry -= along * v);
    }
}
