//! The textbook solver, for any kernel and any number type.

use nalgebra::{DMatrix, DVector};

use super::{Answer, Checked, Evidence, Forecast, Normals, Predictions, ROUGH, Residuals, SoFar, Solver};
use crate::gp::covariance::Entries;
use crate::gp::{Covariance, Points, Problem};
use crate::numeric::cholesky::Cholesky;
use crate::numeric::lanczos::{largest_eigenvalue, probe};
use crate::numeric::real::Real;
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::wide::Wide;

/// What estimating the mean adds: L⁻¹1, C⁻¹1 and 1ᵀC⁻¹1.
pub(super) struct MeanTerms<T> {
    whitened: Vec<T>,
    pub weights: Vec<T>,
    pub precision: T,
}

pub struct Dense<'a, F: Cholesky, E> {
    pub(super) problem: &'a Problem,
    pub(super) entries: E,
    pub(super) factor: F,
    pub(super) nugget: f64,
    level: F::Number,
    /// L⁻¹r and C⁻¹r.
    whitened: Vec<F::Number>,
    pub(super) weights: Vec<F::Number>,
    pub(super) mean: Option<MeanTerms<F::Number>>,
    /// √C_ii. Rounding acts on C scaled to a unit diagonal.
    sizes: Vec<Wide>,
    /// One rounding times an estimate of the Frobenius norm of that scaled matrix's inverse.
    error: f64,
}

fn norm_squared(values: impl Iterator<Item = Wide>) -> Wide {
    values.fold(Wide::ZERO, |sum, value| sum + value.squared())
}

impl<'a, T: Real, F: Cholesky<Number = T>, E: Entries<Number = T>> Dense<'a, F, E> {
    pub fn new(
        problem: &'a Problem,
        covariance: &Covariance,
        entries: E,
        watch: &Watch,
    ) -> Result<Option<Self>, Cancelled> {
        let n = problem.len();
        let diagonal = std::cell::RefCell::new(Vec::with_capacity(n));
        let row = |i| {
            let row = entries.row(i);
            diagonal.borrow_mut().push(row[0].wide().sqrt());
            row
        };
        let Some(factor) = F::new(n, row, watch)? else { return Ok(None) };
        let sizes = diagonal.into_inner();
        let number = factor.diagonal(0).clone();
        let ones: Vec<T> = (0..n).map(|i| number.like(f64::from(!problem.data.is_slope(i)))).collect();
        let mut level = number.like(problem.level);
        let residual = |(&value, one): (&f64, &T)| number.like(value) - &(level.clone() * one);
        let mut whitened: Vec<T> = problem.values.iter().zip(&ones).map(residual).collect();
        factor.whiten(&mut whitened);
        let solved = |mut whitened: Vec<T>| {
            factor.back_substitute(&mut whitened);
            whitened
        };
        let mut mean = None;
        if problem.estimates_mean() {
            let mut ones = ones;
            factor.whiten(&mut ones);
            let precision = number.dot(&ones, &ones);
            let shift = number.dot(&ones, &whitened) / &precision;
            whitened = whitened.into_iter().zip(&ones).map(|(value, one)| value - &(shift.clone() * one)).collect();
            level = level + &shift;
            mean = Some(MeanTerms { weights: solved(ones.clone()), whitened: ones, precision });
        }
        let mut noise: Vec<T> =
            probe(n).iter().zip(&sizes).map(|(p, size)| number.like((*size * *p).to_f64())).collect();
        factor.whiten(&mut noise);
        let probed = norm_squared(solved(noise).iter().zip(&sizes).map(|(value, &size)| value.wide() * size)).sqrt();
        // One probe can miss a lone tiny eigenvalue, but a pivot shows it.
        let norm = (0..n).fold(probed, |norm, i| norm.max((sizes[i] / factor.diagonal(i).wide()).squared()));
        let (weights, error) = (solved(whitened.clone()), (number.epsilon() * norm).to_f64());
        Ok(Some(Self {
            problem,
            entries,
            factor,
            nugget: covariance.nugget,
            level,
            whitened,
            weights,
            mean,
            sizes,
            error,
        }))
    }

    fn restriction(&self) -> Option<&MeanTerms<T>> {
        self.mean.as_ref().filter(|_| self.problem.is_restricted())
    }

    fn scaled_norm_squared(&self, weights: &[T]) -> Wide {
        norm_squared(weights.iter().zip(&self.sizes).map(|(weight, &size)| weight.wide() * size))
    }

    /// From each point's z and variance.
    fn residuals(&self, terms: Vec<(Wide, Wide)>) -> Checked<Residuals> {
        let largest = terms.iter().fold(Wide::ZERO, |largest, term| largest.max(term.0.abs()));
        let root = if largest.is_zero() { Wide::ONE } else { largest };
        let value = Residuals {
            misses: terms.iter().map(|&(z, variance)| (z * variance.sqrt()).to_f64()).collect(),
            z: terms.iter().map(|term| (term.0 / root).to_f64()).collect(),
            sds: terms.iter().map(|term| (root * term.1.sqrt()).to_f64()).collect(),
            unit: root.squared(),
            log_variances: terms.iter().map(|term| term.1.ln()).sum(),
        };
        Checked { error: if value.log_variances.is_finite() { self.error } else { f64::NAN }, value }
    }

    /// The row that observes f(at) without noise, if any.
    fn observed(&self, at: &[f64]) -> Option<usize> {
        let data = &self.problem.data;
        let from = data.x().partition_point(|&x| x < at[0]);
        let mut rows = (from..data.len()).take_while(|&row| self.nugget == 0.0 && data.x()[row] == at[0]);
        rows.find(|&row| !data.is_slope(row) && data.points().point(row) == at)
    }

    /// The posterior covariance of two places from their prior one and their whitened cross-covariances.
    fn condition(&self, prior: T, a: &[T], b: &[T]) -> T {
        let covariance = prior - &self.level.dot(a, b);
        let Some(mean) = self.restriction() else { return covariance };
        let shortfall = |cross: &[T]| self.level.dot(&mean.whitened, cross).plus(-1.0);
        shortfall(a) * &shortfall(b) / &mean.precision + &covariance
    }

    /// The mean, the variance and its relative error.
    fn predict_one(&self, at: &[f64], mut cross: Vec<T>) -> (f64, Wide, f64) {
        if let Some(row) = self.observed(at) {
            return (self.problem.values[row], Wide::ZERO, 0.0);
        }
        let mean = self.level.dot(&cross, &self.whitened) + &self.level;
        let prior = self.entries.between(at, at);
        let variance = self.condition(prior.clone(), &cross, &cross).wide();
        if prior.wide().is_zero() {
            return (mean.float(), variance, 0.0);
        }
        // Rounding in C reaches the variance through the kriging weights.
        self.factor.back_substitute(&mut cross);
        let rounding = self.level.epsilon() * (prior.wide() + self.scaled_norm_squared(&cross));
        (mean.float(), variance, if variance > Wide::ZERO { (rounding / variance).to_f64() } else { f64::INFINITY })
    }
}

impl<T: Real, F: Cholesky<Number = T>, E: Entries<Number = T>> Solver for Dense<'_, F, E> {
    fn evidence(&self) -> Checked<Evidence> {
        let data_fit = self.level.dot(&self.whitened, &self.whitened).wide();
        let pivots: f64 = (0..self.problem.len()).map(|i| 2.0 * self.factor.diagonal(i).wide().ln()).sum();
        let log_det = pivots + self.restriction().map_or(0.0, |mean| mean.precision.wide().ln());
        let moved = self.level.epsilon() * self.scaled_norm_squared(&self.weights);
        let fit_error = if data_fit.is_zero() { 0.0 } else { (moved / data_fit).to_f64() };
        let each = Evidence {
            data_fit,
            log_det,
            shift: self.level.clone().plus(-self.problem.level).float(),
            errors: (fit_error, self.error),
        }
        .checked();
        // In these two sums the roundings of long dot products add up, as measured against arbitrary precision.
        let growth = ((self.problem.len() as f64).sqrt() / 6.0).max(1.0);
        Checked { value: Evidence { errors: (growth * fit_error, growth * self.error), ..each.value }, ..each }
    }

    fn one_step_ahead(&self) -> Checked<Residuals> {
        let term = |(i, z): (usize, &T)| (z.wide(), self.factor.diagonal(i).wide().squared());
        self.residuals(self.whitened.iter().enumerate().map(term).collect())
    }

    fn leave_one_out(&self, watch: &Watch) -> Answer<Residuals> {
        let term = |(i, mut precision): (usize, T)| {
            if let Some(mean) = self.restriction() {
                precision = precision - &(mean.weights[i].squared() / &mean.precision);
            }
            (self.weights[i].wide() / precision.wide().sqrt(), Wide::ONE / precision.wide())
        };
        Ok(self.residuals(self.factor.inverse_diagonal(watch)?.into_iter().enumerate().map(term).collect()))
    }

    /// r = L·w for independent w, so what the first rows leave unknown of a later one is the rest of its row of L.
    fn forecasts(&self, asked: &[(usize, usize)]) -> Checked<Vec<Forecast>> {
        let one = |k: usize| self.mean.as_ref().map_or(0.0, |mean| mean.whitened[k].float());
        let whitened: Vec<[f64; 2]> = (0..self.problem.len()).map(|k| [self.whitened[k].float(), one(k)]).collect();
        let (mut seen, mut sums) = (0, SoFar::default());
        let forecast = |&(known, row): &(usize, usize)| {
            whitened[seen..known].iter().for_each(|&pair| sums.add(pair));
            seen = known;
            let (mut misses, mut variance) = ([0.0; 2], 0.0);
            for (k, [value, one]) in whitened.iter().enumerate().take(row + 1).skip(known) {
                let entry = self.factor.entry(row, k);
                misses = [misses[0] + entry * value, misses[1] + entry * one];
                variance += entry * entry;
            }
            sums.forecast(self.problem, misses, variance)
        };
        Checked { value: asked.iter().map(forecast).collect(), error: self.error }
    }

    fn predict(&self, at: &Points, watch: &Watch) -> Answer<Predictions> {
        const BATCH: usize = 32;
        let mut rows = Vec::with_capacity(at.len());
        for start in (0..at.len()).step_by(BATCH) {
            watch.progress(start as f64 / at.len() as f64)?;
            let places: Vec<Vec<f64>> = (start..at.len().min(start + BATCH)).map(|i| at.point(i)).collect();
            let mut crosses: Vec<Vec<T>> = places.iter().map(|place| self.entries.cross(place)).collect();
            self.factor.whiten_all(&mut crosses);
            rows.extend(places.iter().zip(crosses).map(|(place, cross)| self.predict_one(place, cross)));
        }
        let largest = rows.iter().fold(Wide::ZERO, |largest, row| largest.max(row.1));
        let unit = if largest.is_zero() { Wide::ONE } else { largest };
        let variance = |row: &(f64, Wide, f64)| if row.2 <= 5.0 * ROUGH { (row.1 / unit).to_f64() } else { f64::NAN };
        let value = Predictions {
            means: rows.iter().map(|row| row.0).collect(),
            variances: rows.iter().map(variance).collect(),
            unit,
        };
        Ok(Checked { value, error: rows.iter().fold(self.error, |worst, row| worst.max(row.2)) })
    }

    fn log10_condition(&self, watch: &Watch) -> Answer<f64> {
        let n = self.problem.len();
        let multiply = |v: &[f64]| {
            let mut product = vec![0.0; n];
            for j in 0..n {
                let along: f64 = (j..n).map(|i| self.factor.entry(i, j) * v[i]).sum();
                (j..n).for_each(|i| product[i] += self.factor.entry(i, j) * along);
            }
            product
        };
        // C⁻¹ may be far past the range of a double, so it is applied in units of its first product.
        let unit = std::cell::OnceCell::new();
        let divide = |v: &[f64]| {
            let mut solved: Vec<T> = v.iter().map(|&v| self.level.like(v)).collect();
            self.factor.whiten(&mut solved);
            self.factor.back_substitute(&mut solved);
            let unit = *unit.get_or_init(|| norm_squared(solved.iter().map(Real::wide)).sqrt());
            solved.iter().map(|value| (value.wide() / unit).to_f64()).collect()
        };
        let top = largest_eigenvalue(n, multiply, &watch.part(0.0, 0.5))?;
        let inverse_top = largest_eigenvalue(n, divide, &watch.part(0.5, 1.0))?;
        let value = (unit.into_inner().unwrap_or(Wide::ONE) * top * inverse_top).log10();
        Ok(Checked { value, error: if value.is_finite() { self.error } else { f64::NAN } })
    }

    fn draws(&self, at: &Points, count: usize, normal: Normals, watch: &Watch) -> Answer<Vec<Vec<f64>>> {
        let places: Vec<Vec<f64>> = (0..at.len()).map(|i| at.point(i)).collect();
        let (mut crosses, mut sds, mut error) = (Vec::new(), Vec::new(), self.error);
        let mut value = DMatrix::identity(at.len(), at.len());
        for (i, place) in places.iter().enumerate() {
            watch.progress(i as f64 / at.len() as f64)?;
            let mut cross = self.entries.cross(place);
            self.factor.whiten(&mut cross);
            let (_, variance, rounding) = self.predict_one(place, cross.clone());
            error = error.max(rounding);
            sds.push(variance.sqrt());
            for j in (0..i).filter(|&j| !(sds[i] * sds[j]).is_zero()) {
                let earlier: &Vec<T> = &crosses[j];
                let covariance = self.condition(self.entries.between(place, &places[j]), &cross, earlier);
                value[(i, j)] = (covariance.wide() / (sds[i] * sds[j])).to_f64();
                value[(j, i)] = value[(i, j)];
            }
            crosses.push(cross);
        }
        if !(error <= 5.0 * ROUGH && value.iter().all(|entry| entry.is_finite())) {
            return Ok(Checked { value: Vec::new(), error: f64::NAN });
        }
        // The symmetric square root changes smoothly with λ, so the draws keep their character as it moves.
        // Eigenvalues below zero are the rounding of the correlations.
        let mut root = value.symmetric_eigen();
        root.eigenvalues.apply(|eigenvalue| *eigenvalue = eigenvalue.max(0.0).sqrt());
        let root = root.recompose();
        let draw = |index| (&root * DVector::from_fn(at.len(), |_, _| normal(index))).as_slice().to_vec();
        Ok(Checked { value: (0..count).map(draw).collect(), error })
    }
}
