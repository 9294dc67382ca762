//! The textbook factor, for any kernel and any number type.

use nalgebra::{DMatrix, DVector};

use super::{Checked, Column, Columns, Draws, Factor, Kriged, Misses, Products, Rounding, Solved};
use crate::gp::Points;
use crate::gp::entries::{Entries, Matrix};
use crate::gp::model::terms::Terms;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::lanczos::{largest_eigenvalue, probe};
use crate::numeric::real::Real;
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::wide::Wide;

pub struct Dense<F: Cholesky, E> {
    pub columns: Columns,
    pub matrix: Matrix<E>,
    pub cholesky: F,
    /// L⁻¹z and C⁻¹z for each column, less its level.
    pub whitened: Vec<Vec<F::Number>>,
    pub weights: Vec<Vec<F::Number>>,
    /// √Cᵢᵢ. Rounding acts on C scaled to a unit diagonal.
    sizes: Vec<F::Number>,
    /// One rounding times an estimate of the Frobenius norm of that scaled matrix's inverse.
    error: f64,
}

fn norm_squared(values: impl Iterator<Item = Wide>) -> Wide {
    values.fold(Wide::ZERO, |sum, value| sum + value.squared())
}

impl<T: Real, F: Cholesky<Number = T>, E: Entries<Number = T>> Dense<F, E> {
    /// `None` where the factorisation breaks down.
    pub fn new(columns: Columns, matrix: Matrix<E>, watch: &Watch) -> Result<Option<Self>, Cancelled> {
        let (data, sizes) = (&columns.data, std::cell::RefCell::new(Vec::new()));
        let row = |i| {
            let row = matrix.row(data, i);
            sizes.borrow_mut().push(row[0].sqrt());
            row
        };
        let Some(cholesky) = F::new(data.len(), row, watch)? else { return Ok(None) };
        let sizes = sizes.into_inner();
        let mut dense =
            Self { columns, matrix, cholesky, whitened: Vec::new(), weights: Vec::new(), sizes, error: 0.0 };
        dense.whitened = dense.columns.all.iter().map(|column| dense.whiten(dense.centred(column))).collect();
        dense.weights = dense.whitened.iter().map(|whitened| dense.back_substitute(whitened.clone())).collect();
        dense.error = (dense.number().epsilon() * dense.inverse_norm()).to_f64();
        Ok(Some(dense))
    }

    fn rows(&self) -> usize {
        self.sizes.len()
    }

    /// Any number at this factor's precision.
    fn number(&self) -> &T {
        &self.sizes[0]
    }

    /// A column less its level, which a row that observes a slope does not have.
    fn centred(&self, column: &Column) -> Vec<T> {
        let level = |row: usize| if self.columns.data.is_slope(row) { 0.0 } else { column.level };
        (0..self.rows()).map(|row| self.number().like(column.value(row)).plus(-level(row))).collect()
    }

    fn whiten(&self, mut column: Vec<T>) -> Vec<T> {
        self.cholesky.whiten(&mut column);
        column
    }

    fn back_substitute(&self, mut whitened: Vec<T>) -> Vec<T> {
        self.cholesky.back_substitute(&mut whitened);
        whitened
    }

    /// Σ (wᵢ·√Cᵢᵢ)².
    fn scaled_norm_squared(&self, weights: &[T]) -> T {
        let scaled: Vec<T> = weights.iter().zip(&self.sizes).map(|(weight, size)| weight.clone() * size).collect();
        self.number().dot(&scaled, &scaled)
    }

    /// By one probe. That can miss a lone tiny eigenvalue, but a pivot shows it.
    fn inverse_norm(&self) -> Wide {
        let noise = probe(self.rows()).iter().zip(&self.sizes).map(|(&p, size)| size.clone().times(p)).collect();
        let probed = self.scaled_norm_squared(&self.back_substitute(self.whiten(noise))).wide().sqrt();
        let pivot = |i: usize| (self.sizes[i].wide() / self.cholesky.entry(i, i).wide()).squared();
        (0..self.rows()).map(pivot).fold(probed, Wide::max)
    }

    /// The row that observes f(at) without noise, if any.
    fn observed(&self, at: &[f64]) -> Option<usize> {
        let data = &self.columns.data;
        let from = data.x().partition_point(|&x| x < at[0]);
        let mut rows = (from..data.len()).take_while(|&row| self.matrix.nugget == 0.0 && data.x()[row] == at[0]);
        rows.find(|&row| !data.is_slope(row) && data.points().point(row) == at)
    }

    /// Adds one place to `kriged`, from L⁻¹ and C⁻¹ times its covariance with the rows.
    fn krige_one(&self, at: &[f64], terms: Terms, (cross, weights): (&Vec<T>, &Vec<T>), kriged: &mut Kriged<T>) {
        let (number, observed) = (self.number(), self.observed(at).filter(|_| terms == Terms::ALL));
        for ((column, whitened), misses) in self.columns.all.iter().zip(&self.whitened).zip(&mut kriged.misses.columns)
        {
            let predicted = match observed {
                Some(row) => number.like(column.value(row)),
                None => number.dot(cross, whitened).plus(column.level),
            };
            misses.push(number.like(column.basis.at(at)) - &predicted);
        }
        let (mut variance, mut doubt) = (number.like(0.0), Wide::ZERO);
        if observed.is_none() {
            let prior = self.matrix.between(at, at, terms);
            variance = prior.clone() - &number.dot(cross, cross);
            // Rounding in C reaches the variance through the kriging weights.
            doubt = number.epsilon() * (self.scaled_norm_squared(weights) + &prior).wide();
        }
        kriged.misses.variances.push(variance);
        kriged.doubts.push(doubt);
    }

    /// Row `row` of L from column `from` to the diagonal.
    fn row_of_root(&self, row: usize, from: usize) -> Vec<T> {
        (from..=row).map(|k| self.cholesky.entry(row, k).clone()).collect()
    }
}

impl<T: Real, F: Cholesky<Number = T>, E: Entries<Number = T>> Factor for Dense<F, E> {
    type Number = T;

    fn products(&self) -> Products<T> {
        // In these sums the roundings of long dot products add up, as measured against arbitrary precision.
        let (number, accumulation) = (self.number(), ((self.rows() as f64).sqrt() / 6.0).max(1.0));
        let rounding = |weights: &Vec<T>| Rounding {
            whitened: number.like(0.0),
            product: self.scaled_norm_squared(weights).times(accumulation).sqrt(),
        };
        Products {
            sums: self.whitened.iter().flat_map(|a| self.whitened.iter().map(|b| number.dot(a, b))).collect(),
            roundings: self.weights.iter().map(rounding).collect(),
            log_det: (0..self.rows()).map(|i| 2.0 * self.cholesky.entry(i, i).wide().ln()).sum(),
            log_det_error: accumulation * self.error,
            accumulation,
        }
    }

    fn one_step_ahead(&self) -> Misses<T> {
        let pivots = || (0..self.rows()).map(|i| self.cholesky.entry(i, i));
        let misses = |whitened: &Vec<T>| whitened.iter().zip(pivots()).map(|(z, sd)| z.clone() * sd).collect();
        Misses::new(self.whitened.iter().map(misses).collect(), pivots().map(Real::squared).collect(), self.error)
    }

    /// The miss is (C⁻¹z)ᵢ/(C⁻¹)ᵢᵢ, of variance 1/(C⁻¹)ᵢᵢ.
    fn leave_one_out(&self, watch: &Watch) -> Result<Misses<T>, Cancelled> {
        let variances: Vec<T> = self.cholesky.inverse_diagonal(watch)?.iter().map(|p| p.like(1.0) / p).collect();
        let misses = |weights: &Vec<T>| weights.iter().zip(&variances).map(|(w, v)| w.clone() * v).collect();
        Ok(Misses::new(self.weights.iter().map(misses).collect(), variances.clone(), self.error))
    }

    /// z = L·w for independent w, so what the first rows leave unknown of a later one is the rest of its row of L.
    fn forecast(&self, asked: &[(usize, usize)]) -> Misses<T> {
        let mut misses = Misses::new(vec![Vec::new(); self.whitened.len()], Vec::new(), self.error);
        for &(known, row) in asked {
            let rest = self.row_of_root(row, known);
            misses.variances.push(self.number().dot(&rest, &rest));
            for (column, whitened) in misses.columns.iter_mut().zip(&self.whitened) {
                column.push(self.number().dot(&rest, &whitened[known..]));
            }
        }
        misses
    }

    fn krige(&self, at: &Points, terms: Terms, watch: &Watch) -> Result<Kriged<T>, Cancelled> {
        const BATCH: usize = 32;
        let misses = Misses::new(vec![Vec::new(); self.whitened.len()], Vec::new(), self.error);
        let mut kriged = Kriged { misses, doubts: Vec::new() };
        for start in (0..at.len()).step_by(BATCH) {
            watch.progress(start as f64 / at.len() as f64)?;
            let places: Vec<Vec<f64>> = (start..at.len().min(start + BATCH)).map(|i| at.point(i)).collect();
            let mut crosses: Vec<Vec<T>> =
                places.iter().map(|at| self.matrix.cross(&self.columns.data, at, terms)).collect();
            self.cholesky.whiten_all(&mut crosses);
            let mut weights = crosses.clone();
            self.cholesky.back_substitute_all(&mut weights);
            for (place, solved) in places.iter().zip(crosses.iter().zip(&weights)) {
                self.krige_one(place, terms, solved, &mut kriged);
            }
        }
        Ok(kriged)
    }

    fn log10_condition(&self, watch: &Watch) -> Solved<f64> {
        let n = self.rows();
        // C⁻¹ may be far past the range of a double, so it is applied in units of its first product.
        let unit = std::cell::OnceCell::new();
        let divide = |v: &[f64]| {
            let mut solved: Vec<T> = v.iter().map(|&v| self.number().like(v)).collect();
            self.cholesky.whiten(&mut solved);
            self.cholesky.back_substitute(&mut solved);
            let unit = *unit.get_or_init(|| norm_squared(solved.iter().map(Real::wide)).sqrt());
            solved.iter().map(|value| (value.wide() / unit).to_f64()).collect()
        };
        let top = largest_eigenvalue(n, |v| self.cholesky.multiply(v), &watch.part(0.0, 0.5))?;
        let inverse_top = largest_eigenvalue(n, divide, &watch.part(0.5, 1.0))?;
        let value = (unit.into_inner().unwrap_or(Wide::ONE) * top * inverse_top).log10();
        Ok(Checked::new(value, if value.is_finite() { self.error } else { f64::INFINITY }))
    }

    fn draws(&self, Draws { at, sds, shared, count, normal }: Draws<T>, watch: &Watch) -> Solved<Vec<Vec<f64>>> {
        let places: Vec<Vec<f64>> = (0..at.len()).map(|i| at.point(i)).collect();
        let (mut crosses, mut correlations): (Vec<Vec<T>>, _) = (Vec::new(), DMatrix::identity(at.len(), at.len()));
        for (i, place) in places.iter().enumerate() {
            watch.progress(i as f64 / at.len() as f64)?;
            crosses.push(self.whiten(self.matrix.cross(&self.columns.data, place, Terms::ALL)));
            for j in (0..i).filter(|&j| !(sds[i] * sds[j]).is_zero()) {
                let own =
                    self.matrix.between(place, &places[j], Terms::ALL) - &self.number().dot(&crosses[i], &crosses[j]);
                let covariance = shared.iter().fold(own, |sum, weights| sum + &(weights[i].clone() * &weights[j]));
                correlations[(i, j)] = (covariance.wide() / (sds[i] * sds[j])).to_f64();
                correlations[(j, i)] = correlations[(i, j)];
            }
        }
        if !correlations.iter().all(|entry| entry.is_finite()) {
            return Ok(Checked::new(Vec::new(), f64::INFINITY));
        }
        // The symmetric square root changes smoothly with λ, so the draws keep their character as it moves.
        // Eigenvalues below zero are the rounding of the correlations.
        let mut root = correlations.symmetric_eigen();
        root.eigenvalues.apply(|eigenvalue| *eigenvalue = eigenvalue.max(0.0).sqrt());
        let root = root.recompose();
        let draw = |index| (&root * DVector::from_fn(at.len(), |_, _| normal(index))).as_slice().to_vec();
        Ok(Checked::new((0..count).map(draw).collect(), self.error))
    }
}
