//! Generalised least squares and REML, for any columns and any number type.
//!
//! Gram-Schmidt in the inner product aᵀC⁻¹b takes each regressor out of the later ones and out of y. That leaves
//! the residual r = y − Xβ̂ and orthogonal regressors uⱼ of squared length dⱼ, so that det XᵀC⁻¹X = Π dⱼ, and the
//! error of β̂ adds Σ uⱼ²/dⱼ to a variance. Whatever is linear in the columns can take the same steps.

use super::{Evidence, MARGIN};
use crate::gp::Response;
use crate::gp::factor::{Checked, Products};
use crate::numeric::real::Real;
use crate::numeric::wide::Wide;

pub struct Regression<T> {
    /// y and the regressors.
    count: usize,
    /// ZᵀC⁻¹Z after the steps. Entry (j, j) is dⱼ, or rᵀC⁻¹r for y; (k, j) is how much of uⱼ was taken from column k.
    swept: Vec<T>,
}

impl<T: Real> Regression<T> {
    /// From ZᵀC⁻¹Z for `count` columns, y first.
    pub fn new(mut swept: Vec<T>, count: usize) -> Self {
        for j in 1..count {
            for k in later(j, count) {
                let share = swept[k * count + j].clone() / &swept[j * count + j];
                for l in later(j, count) {
                    swept[k * count + l] = swept[k * count + l].clone() - &(share.clone() * &swept[j * count + l]);
                }
                swept[k * count + j] = share;
            }
        }
        Self { count, swept }
    }

    fn entry(&self, row: usize, column: usize) -> &T {
        &self.swept[row * self.count + column]
    }

    /// rᵀC⁻¹r.
    pub fn data_fit(&self) -> &T {
        self.entry(0, 0)
    }

    /// β̂, by back substitution.
    pub fn coefficients(&self) -> Vec<T> {
        let mut coefficients: Vec<T> = (1..self.count).map(|j| self.entry(0, j).clone()).collect();
        for j in (1..self.count).rev() {
            for k in j + 1..self.count {
                coefficients[j - 1] = coefficients[j - 1].clone() - &(coefficients[k - 1].clone() * self.entry(k, j));
            }
        }
        coefficients
    }

    /// Takes anything linear in the columns through the steps. Gives the residual's, and each uⱼ/√dⱼ's: the weights
    /// of the independent standard normals that make up the error of β̂.
    pub fn separate(&self, mut columns: Vec<Vec<T>>) -> (Vec<T>, Vec<Vec<T>>) {
        for j in 1..self.count {
            let mut own = std::mem::take(&mut columns[j]);
            for k in later(j, self.count) {
                let share = self.entry(k, j);
                columns[k].iter_mut().zip(&own).for_each(|(value, u)| *value = value.clone() - &(u.clone() * share));
            }
            let reciprocal = self.entry(j, j).like(1.0) / &self.entry(j, j).sqrt();
            own.iter_mut().for_each(|u| *u = u.clone() * &reciprocal);
            columns[j] = own;
        }
        (columns.remove(0), columns)
    }

    /// The size in r of something that has these sizes in the columns, if none of it cancels.
    pub fn combined(&self, size: impl Fn(usize) -> T) -> T {
        let weighted = (1..).zip(self.coefficients()).map(|(j, coefficient)| (coefficient * &size(j)).abs());
        weighted.fold(size(0), |sum, part| sum + &part)
    }

    /// How many times shorter the steps have made the regressors' squared lengths, summed. Their errors grow by that.
    pub fn cancellation(&self, sums: &[T]) -> f64 {
        (1..self.count).map(|j| (sums[j * self.count + j].clone() / self.entry(j, j)).float().abs()).sum()
    }

    /// The relative error that slips of these lengths in the whitened columns leave in the regressors.
    pub fn loss(&self, slips: &[f64]) -> f64 {
        slips.iter().enumerate().skip(1).map(|(j, slip)| slip / self.entry(j, j).float().sqrt()).sum()
    }

    /// The largest standard error of a coefficient of some uⱼ, times √N.
    pub fn coefficient_spread(&self) -> f64 {
        (1..self.count).map(|j| (self.data_fit().clone() / self.entry(j, j)).float().sqrt()).fold(0.0, f64::max)
    }

    /// `products` must be those that this was made from.
    pub fn evidence(&self, products: &Products<T>, response: &Response) -> Checked<Evidence> {
        let (roundings, length) = (&products.roundings, |j: usize| products.sums[j * self.count + j].sqrt());
        // The steps cancel, so each sum's own rounding counts beside the factor's.
        let relative_error = |[product, whitened, length]: [T; 3], square: &T| {
            let error = product.squared() + &(whitened.times(2.0) * &length) + &length.squared();
            let is_positive = square.wide() > Wide::ZERO;
            if is_positive { (square.epsilon() * (error / square).wide()).to_f64() } else { f64::INFINITY }
        };
        let of_residual = [
            self.combined(|j| roundings[j].product.clone()),
            self.combined(|j| roundings[j].whitened.clone()),
            self.combined(length),
        ];
        let fit_error =
            if products.sums[0].wide().is_zero() { 0.0 } else { relative_error(of_residual, self.data_fit()) };
        let of_regressor = |j: usize| {
            relative_error([roundings[j].product.clone(), roundings[j].whitened.clone(), length(j)], self.entry(j, j))
        };
        let (mut log_det, mut log_det_error) = (products.log_det, products.log_det_error);
        log_det_error = (1..self.count).map(of_regressor).fold(log_det_error, f64::max);
        if response.mean.is_restricted() {
            log_det += (1..self.count).map(|j| self.entry(j, j).wide().ln()).sum::<f64>() + response.log_det_of_units();
        }
        if !log_det.is_finite() || fit_error.is_nan() {
            log_det_error = f64::INFINITY;
        }
        let (fit_error, log_det_error) = (MARGIN * fit_error, MARGIN * log_det_error);
        let evidence = Evidence { data_fit: self.data_fit().wide(), log_det, fit_error, log_det_error };
        Checked::new(evidence, fit_error.max(log_det_error) / products.accumulation)
    }
}

/// The columns that regressor `j` is taken out of.
fn later(j: usize, count: usize) -> impl Iterator<Item = usize> {
    (j + 1..count).chain([0])
}
