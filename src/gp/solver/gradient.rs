//! Derivatives of the objectives, each of the form tr(M·∂C) for one matrix M.

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, Axis};

use super::conditioned::Conditioned;
use crate::gp::Criterion;
use crate::gp::entries::{Gram, Sensitivity};
use crate::gp::factor::dense::Dense;
use crate::gp::model::{Parameter, Role};
use crate::numeric::cholesky::{Blocked, Cholesky};
use crate::numeric::dot;
use crate::numeric::watch::{Cancelled, Watch};

/// The derivatives that are wanted: in the logarithms of some parameters, and perhaps more.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub parameters: &'a [Parameter],
    /// Inputs, for the slope in each row's value of them.
    pub moved: &'a [usize],
    /// Only the likelihood has it, and not in ν.
    pub curvature: bool,
}

impl<'a> Wanted<'a> {
    pub fn slopes(parameters: &'a [Parameter]) -> Self {
        Self { parameters, moved: &[], curvature: false }
    }
}

impl Conditioned<Dense<Blocked, Gram>> {
    /// At a fixed σ²: in the parameters, and then in the places, input by input. The curvature has ln σ² last.
    pub fn gradient(
        &self,
        criterion: Criterion,
        scale: f64,
        Wanted { parameters, moved, curvature }: Wanted,
        watch: &Watch,
    ) -> Result<(Vec<f64>, Option<DMatrix<f64>>), Cancelled> {
        let (weights, matrix, data) =
            (self.trace_weights(criterion, scale, watch)?, &self.factor.matrix, &self.response.timed);
        let (points, pulled) =
            (data.points(), if curvature { self.separate(self.factor.weights.clone()).0 } else { Vec::new() });
        let mut sums = vec![Sensitivity::zero(points, moved, &pulled); matrix.terms.len()];
        for (i, row) in weights.outer_iter().enumerate() {
            watch.check()?;
            for ((_, gram), sums) in matrix.terms.iter().zip(&mut sums) {
                gram.accumulate(points, i, row.as_slice().expect("rows are contiguous"), sums);
            }
        }
        // Only the entries left of the diagonal were summed, and on it every kernel is 1.
        let trace = weights.diag().sum();
        let slope = |&Parameter { term, role }: &Parameter| match role {
            Role::Nugget => {
                matrix.nugget * weights.diag().iter().enumerate().map(|(i, own)| own * data.noise(i)).sum::<f64>()
            }
            Role::Variance => matrix.terms[term].0 * (2.0 * sums[term].variance + trace),
            Role::Lengthscale(slot) => matrix.terms[term].0 * 2.0 * sums[term].lengthscales[slot],
            Role::Order => matrix.terms[term].0 * 2.0 * sums[term].order,
            Role::Own(_) => f64::NAN,
        };
        let by_place = |(input, row): (usize, usize)| {
            matrix.terms.iter().zip(&sums).map(|(term, sums)| term.0 * 2.0 * sums.places[input][row]).sum::<f64>()
        };
        let places = moved.iter().flat_map(|&input| (0..points.len()).map(move |row| (input, row)));
        let gradient = parameters.iter().map(slope).chain(places.map(by_place)).collect();
        Ok((gradient, curvature.then(|| self.information(parameters, &sums) / scale)))
    }

    /// The average of the observed and the expected Hessian (Gilmour, Thompson and Cullis, 1995): VᵀPV, where V has a
    /// column ∂C·w for each parameter and P is C⁻¹ with the regressors projected out. It takes only O(N²).
    fn information(&self, parameters: &[Parameter], sums: &[Sensitivity]) -> DMatrix<f64> {
        let (matrix, data, w) = (&self.factor.matrix, &self.response.timed, &sums[0].pulled);
        let pull = |Parameter { term, role }: Parameter, row: usize| match role {
            Role::Nugget => matrix.nugget * data.noise(row) * w[row],
            Role::Variance => matrix.terms[term].0 * (sums[term].pulls[data.inputs()][row] + w[row]),
            Role::Lengthscale(slot) => matrix.terms[term].0 * sums[term].pulls[slot][row],
            Role::Order | Role::Own(_) => f64::NAN,
        };
        let mut columns: Vec<Vec<f64>> =
            parameters.iter().map(|&parameter| (0..w.len()).map(|row| pull(parameter, row)).collect()).collect();
        self.factor.cholesky.whiten_all(&mut columns);
        // For σ² the column is C·w, which is the residual.
        let (residual, regressors) = self.separate(self.factor.whitened.clone());
        columns.push(residual);
        for (regressor, index) in regressors.iter().flat_map(|own| (0..parameters.len()).map(move |i| (own, i))) {
            let share = dot(regressor, &columns[index]);
            columns[index].iter_mut().zip(regressor).for_each(|(value, u)| *value -= share * u);
        }
        DMatrix::from_fn(columns.len(), columns.len(), |i, j| dot(&columns[i], &columns[j]))
    }

    /// M, of which the lower triangle counts. Below, w = C⁻¹r and P is C⁻¹, with the regressors projected out under REML.
    fn trace_weights(&self, criterion: Criterion, scale: f64, watch: &Watch) -> Result<Array2<f64>, Cancelled> {
        let (mut inverse, (w, regressors)) =
            (self.factor.cholesky.inverse(watch)?, self.separate(self.factor.weights.clone()));
        let (projected, unprojected) = regressors.split_at(self.response.restrictions());
        projected.iter().for_each(|weights| subtract_outer(&mut inverse, weights, 1.0));
        if criterion == Criterion::Ml {
            // M = P − wwᵀ/σ².
            subtract_outer(&mut inverse, &w, 1.0 / scale);
            return Ok(inverse);
        }
        // The objective is Σ wᵢ²/(σ²Pᵢᵢ) − log Pᵢᵢ, with ∂P = −P·∂C·P and ∂w = −R·∂C·w, where R has all the
        // regressors projected out.
        let n = inverse.nrows();
        let (p, w) = (Array2::from_shape_fn((n, n), |(i, j)| inverse[[i.max(j), i.min(j)]]), Array1::from(w));
        let by_weight = &w / &p.diag() / scale;
        let by_diagonal = (&by_weight * &w + 1.0) / p.diag();
        let mut through_weights = p.dot(&by_weight);
        for weights in unprojected.iter().cloned().map(Array1::from) {
            through_weights -= &(&weights * weights.dot(&by_weight));
        }
        let through_diagonal = (&p * &by_diagonal.insert_axis(Axis(0))).dot(&p);
        let entry = |(i, j)| through_diagonal[[i, j]] - through_weights[i] * w[j] - w[i] * through_weights[j];
        Ok(Array2::from_shape_fn((n, n), entry))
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
