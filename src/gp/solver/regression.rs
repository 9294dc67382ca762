//! Generalised least squares and REML, for any columns and any number type.
//!
//! Gram-Schmidt in the inner product aᵀC⁻¹b takes each regressor out of the later ones and out of y. That leaves
//! the residual r = y − Xβ̂ and orthogonal regressors uⱼ of squared length dⱼ, so that det XᵀC⁻¹X = Π dⱼ, and the
//! error of β̂ adds Σ uⱼ²/dⱼ to a variance. Whatever is linear in the columns can take the same steps.

use super::Evidence;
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

    /// `products` must be those that this was made from.
    pub fn evidence(&self, products: &Products<T>, response: &Response) -> Checked<Evidence> {
        let (fit, epsilon) = (self.data_fit(), self.data_fit().epsilon());
        // The steps cancel, so each sum's own rounding counts beside the factor's.
        let length = |j: usize| products.sums[j * self.count + j].sqrt();
        let product = self.combined(|j| products.roundings[j].product.clone()).squared();
        let moved = self.combined(|j| products.roundings[j].whitened.clone()).times(2.0) * &self.combined(length);
        let error = product + &moved + &self.combined(length).squared();
        let fit_error = match fit.wide() {
            _ if products.sums[0].wide().is_zero() => 0.0,
            fit if fit > Wide::ZERO => (epsilon * error.wide() / fit).to_f64(),
            _ => f64::INFINITY,
        };
        let (mut log_det, mut log_det_error) = (products.log_det, products.log_det_error);
        if response.mean.is_restricted() {
            log_det += (1..self.count).map(|j| self.entry(j, j).wide().ln()).sum::<f64>() + response.log_det_of_units();
        }
        if !log_det.is_finite() || fit_error.is_nan() {
            log_det_error = f64::INFINITY;
        }
        let evidence = Evidence { data_fit: fit.wide(), log_det, fit_error, log_det_error };
        Checked::new(evidence, fit_error.max(log_det_error) / products.accumulation)
    }
}

/// The columns that regressor `j` is taken out of.
fn later(j: usize, count: usize) -> impl Iterator<Item = usize> {
    (j + 1..count).chain([0])
}
