//! Any factor as a solver: its misses, with the estimated mean taken off and, under REML, its error added.

use std::sync::OnceLock;

use super::regression::Regression;
use super::{Evidence, Forecast, MARGIN, Predictions, ROUGH, Residuals, Solver};
use crate::gp::factor::{Basis, Checked, Draws, Factor, Misses, Normals, Products, Solved};
use crate::gp::model::terms::Terms;
use crate::gp::{Points, Response};
use crate::numeric::real::Real;
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::wide::Wide;
use crate::numeric::{dot, largest_magnitude};

/// A variance with a larger error than this has not one sure digit, and is not given.
const SWALLOWED: f64 = 5.0 * ROUGH;
/// Past this Σ z², the variances behind it have underflowed.
const UNDERFLOWED: f64 = 1e280;

/// A regression, with the products that it was made from.
type Regressed<T> = (Regression<T>, Products<T>);

pub struct Conditioned<F: Factor> {
    pub(super) factor: F,
    pub(super) response: Response,
    /// Made when first needed, which is never for a prediction about a given mean.
    regression: OnceLock<Regressed<F::Number>>,
}

/// f at new places, with the mean regressed out.
struct Estimated<T> {
    /// Minus the means.
    misses: Vec<T>,
    variances: Vec<T>,
    /// The weights of the normals that make up the mean's error.
    shared: Vec<Vec<T>>,
    /// The relative error of each variance, if they have their own.
    errors: Vec<f64>,
    error: f64,
}

impl<T: Real> Estimated<T> {
    fn predictions(self) -> Checked<Predictions> {
        let Estimated { misses, variances, errors, error, .. } = self;
        let (mut variances, unit) = T::in_common_unit(variances);
        variances.iter_mut().zip(errors).filter(|pair| pair.1 > SWALLOWED).for_each(|pair| *pair.0 = f64::NAN);
        let means = misses.into_iter().map(|miss| 0.0 - miss.float()).collect();
        Checked::new(Predictions { means, variances, unit }, error)
    }
}

/// Adds each list's squares to `sums`.
fn add_squares<T: Real>(sums: &mut [T], lists: &[Vec<T>]) {
    lists.iter().for_each(|list| sums.iter_mut().zip(list).for_each(|(sum, value)| *sum = value.squared() + sum));
}

/// A slip in the whitened rows moves a prediction by that many of its sd. This is the most that it moves any of them,
/// against its own size or that of y.
fn carried<T: Real>(slip: f64, misses: &[T], variances: &[T]) -> f64 {
    let squared = |(miss, variance): (&T, &T)| variance.float() / miss.float().powi(2).max(1.0);
    if slip == 0.0 { 0.0 } else { slip * misses.iter().zip(variances).map(squared).fold(0.0, f64::max).sqrt() }
}

fn floats<T: Real>(values: Vec<T>) -> Vec<f64> {
    values.into_iter().map(|value| value.float()).collect()
}

impl<T: Real, F: Factor<Number = T>> Conditioned<F> {
    pub fn new(factor: F, response: &Response) -> Self {
        Self { factor, response: response.clone(), regression: OnceLock::new() }
    }

    fn fitted(&self) -> &Regressed<T> {
        self.regression.get_or_init(|| {
            let products = self.factor.products();
            (Regression::new(products.sums.clone(), products.roundings.len()), products)
        })
    }

    /// See [`Regression::separate`].
    pub(super) fn separate(&self, mut columns: Vec<Vec<T>>) -> (Vec<T>, Vec<Vec<T>>) {
        if columns.len() == 1 { (columns.remove(0), columns) } else { self.fitted().0.separate(columns) }
    }

    /// From a factor's estimate of its error, and what estimating the mean brings to any answer.
    fn bound(&self, error: f64) -> f64 {
        (MARGIN * error).max(if self.response.mean.is_estimated() { self.evidence().error } else { 0.0 })
    }

    /// The length of the residual's rounding, from the columns'.
    fn slip(&self, slips: &[f64]) -> f64 {
        let coefficients = if slips.len() > 1 { floats(self.fitted().0.coefficients()) } else { Vec::new() };
        [1.0].iter().chain(&coefficients).zip(slips).map(|(coefficient, slip)| coefficient.abs() * slip).sum()
    }

    fn residuals(&self, misses: Vec<T>, mut variances: Vec<T>, error: f64, slips: &[f64]) -> Checked<Residuals> {
        let log_variances = T::sum_of_logs(&variances);
        variances.iter_mut().for_each(|variance| *variance = variance.sqrt());
        let (z, root) = T::in_common_unit(misses.iter().zip(&variances).map(|(miss, sd)| miss.clone() / sd).collect());
        let in_unit = |sd: T| if root == Wide::ONE { sd.float() } else { (root * sd.wide()).to_f64() };
        let (sds, slip) = (variances.into_iter().map(in_unit).collect(), self.slip(slips));
        let bound = self.bound(error);
        let error = match dot(&z, &z) {
            _ if !log_variances.is_finite() => f64::INFINITY,
            0.0 if slip == 0.0 => bound,
            total @ ..UNDERFLOWED => bound + MARGIN * slip / total.sqrt(),
            _ => f64::INFINITY,
        };
        Checked::new(Residuals { misses: floats(misses), z, sds, unit: root.squared(), log_variances }, error)
    }

    /// Of some terms, with or without the mean.
    fn estimate(&self, at: &Points, terms: Terms, with_mean: bool, watch: &Watch) -> Result<Estimated<T>, Cancelled> {
        let times = self.response.times(at);
        let kriged = self.factor.krige(&times, terms, watch)?;
        let Misses { mut columns, mut variances, error, slips } = kriged.misses;
        // The factor has taken each regressor at the place that it saw, and a slope belongs to the input itself.
        for (misses, basis) in
            columns.iter_mut().skip(1).zip(self.response.regressors()).filter(|_| !self.response.frame.is_none())
        {
            let shift = |i: usize| basis.at(&at.point(i)) - basis.at(&times.point(i));
            misses
                .iter_mut()
                .enumerate()
                .filter(|_| *basis != Basis::One)
                .for_each(|(i, miss)| *miss = miss.clone().plus(shift(i)));
        }
        if !with_mean {
            for (misses, column) in columns.iter_mut().zip(self.response.columns().all) {
                let own = |i: usize| column.basis.at(&at.point(i)) - column.level;
                misses.iter_mut().enumerate().for_each(|(i, miss)| *miss = miss.clone().plus(-own(i)));
            }
        }
        let (misses, mut shared) = self.separate(columns);
        shared.truncate(self.response.restrictions());
        add_squares(&mut variances, &shared);
        let relative = |(&doubt, variance): (&Wide, &T)| match variance.wide() {
            _ if doubt.is_zero() => 0.0,
            variance if variance > Wide::ZERO => MARGIN * (doubt / variance).to_f64(),
            _ => f64::INFINITY,
        };
        let errors: Vec<f64> = kriged.doubts.iter().zip(&variances).map(relative).collect();
        let error = self.bound(error) + MARGIN * carried(self.slip(&slips), &misses, &variances);
        let error = errors.iter().fold(error, |worst, &own| worst.max(own));
        Ok(Estimated { misses, variances, shared, errors, error })
    }
}

impl<T: Real, F: Factor<Number = T>> Solver for Conditioned<F> {
    fn evidence(&self) -> Checked<Evidence> {
        let (regression, products) = self.fitted();
        regression.evidence(products, &self.response)
    }

    fn coefficients(&self) -> Checked<Vec<f64>> {
        // Rounding moves them by a share of their standard errors, which at a long λ dwarf y.
        let (coefficients, evidence) = (floats(self.fitted().0.coefficients()), self.evidence().value);
        let spread = self.fitted().0.coefficient_spread() / largest_magnitude(&coefficients).max(1.0);
        Checked::new(coefficients, evidence.fit_error.max(evidence.log_det_error) * spread.max(1.0))
    }

    fn one_step_ahead(&self) -> Checked<Residuals> {
        let Misses { columns, variances, error, slips } = self.factor.one_step_ahead();
        self.residuals(self.separate(columns).0, variances, error, &slips)
    }

    fn leave_one_out(&self, watch: &Watch) -> Solved<Residuals> {
        let Misses { columns, mut variances, mut error, slips } = self.factor.leave_one_out(watch)?;
        let (mut misses, shared) = self.separate(columns);
        if self.response.mean.is_restricted() {
            // A row had a share h in the mean. Without it, its miss and its variance both grow by 1/(1 − h).
            let mut most = 1.0f64;
            for (row, (miss, variance)) in misses.iter_mut().zip(&mut variances).enumerate() {
                let rest = shared.iter().fold(variance.clone(), |rest, weights| rest - &weights[row].squared());
                let growth = variance.clone() / &rest;
                most = most.max(growth.float());
                (*miss, *variance) = (miss.clone() * &growth, growth * variance);
            }
            error += most * variances[0].epsilon().to_f64();
        }
        Ok(self.residuals(misses, variances, error, &slips))
    }

    fn forecasts(&self, asked: &[(usize, usize)]) -> Checked<Vec<Forecast>> {
        let (steps, ahead) = (self.factor.one_step_ahead(), self.factor.forecast(asked));
        let (count, restrictions) = (steps.columns.len(), self.response.restrictions());
        let mut sums = vec![steps.variances[0].like(0.0); count * count];
        let (mut seen, mut forecasts, mut error) = (0, Vec::with_capacity(asked.len()), 0.0f64);
        let base = MARGIN * ahead.error.max(steps.error);
        for from_origin in asked.chunk_by(|a, b| a.0 == b.0) {
            let (known, cases) = (from_origin[0].0, forecasts.len()..forecasts.len() + from_origin.len());
            // The mean and σ² too come from the rows known.
            for row in std::mem::replace(&mut seen, known)..known {
                for (index, sum) in sums.iter_mut().enumerate() {
                    let product = steps.columns[index / count][row].clone() * &steps.columns[index % count][row];
                    *sum = product / &steps.variances[row] + sum;
                }
            }
            let so_far = Regression::new(sums.clone(), count);
            let (misses, shared) =
                so_far.separate(ahead.columns.iter().map(|all| all[cases.clone()].to_vec()).collect());
            let mut variances = ahead.variances[cases].to_vec();
            add_squares(&mut variances, &shared[..restrictions]);
            let slip = so_far.combined(|j| sums[0].like(steps.slips.get(j).copied().unwrap_or(0.0))).float();
            let cancelled = so_far.cancellation(&sums) * steps.error + so_far.loss(&steps.slips);
            error = error.max(base + MARGIN * (cancelled + carried(slip, &misses, &variances)));
            let scale = so_far.data_fit().float() / (known as f64 - restrictions as f64);
            let forecast =
                |(miss, variance): (T, T)| Forecast { miss: miss.float(), variance: variance.float(), scale };
            forecasts.extend(misses.into_iter().zip(variances).map(forecast));
        }
        Checked::new(forecasts, error)
    }

    fn predict(&self, at: &Points, watch: &Watch) -> Solved<Predictions> {
        Ok(self.estimate(at, Terms::ALL, true, watch)?.predictions())
    }

    fn predict_term(&self, at: &Points, term: usize, with_mean: bool, watch: &Watch) -> Solved<Predictions> {
        Ok(self.estimate(at, Terms::only(term), with_mean, watch)?.predictions())
    }

    fn log10_condition(&self, watch: &Watch) -> Solved<f64> {
        let condition = self.factor.log10_condition(watch)?;
        Ok(Checked::new(condition.value, MARGIN * condition.error))
    }

    fn draws(&self, at: &Points, count: usize, normal: Normals, watch: &Watch) -> Solved<Vec<Vec<f64>>> {
        let Estimated { variances, mut shared, error, .. } = self.estimate(at, Terms::ALL, true, &watch.silent())?;
        if error > SWALLOWED {
            return Ok(Checked::new(Vec::new(), f64::INFINITY));
        }
        // A known mean takes a normal too, so that a seed's draws keep their character when it is estimated.
        if shared.is_empty() {
            shared.push(variances.iter().map(|variance| variance.like(0.0)).collect());
        }
        let sds: Vec<Wide> = variances.iter().map(|variance| variance.wide().sqrt()).collect();
        let draws = self
            .factor
            .draws(Draws { at: &self.response.times(at), sds: &sds, shared: &shared, count, normal }, watch)?;
        Ok(Checked::new(draws.value, error.max(MARGIN * draws.error)))
    }
}
