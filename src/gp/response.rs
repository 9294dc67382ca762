//! y as the solvers take it: less what is known of the mean, in a unit near its size, with the columns on which it is
//! to be regressed.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::factor::{Basis, Column, Columns};
use super::{Data, Error, Mean, Points};
use crate::numeric::wide::Wide;
use crate::numeric::{extent, largest_magnitude};

#[derive(Clone, Debug)]
pub struct Response {
    pub data: Arc<Data>,
    pub mean: Mean,
    /// (y − tilt)/unit. The level is not taken off, so that differences keep their digits.
    pub values: Arc<Vec<f64>>,
    /// A given mean over the unit; where the mean is estimated, the first value, from which the estimate is measured.
    pub level: f64,
    /// A power of two, so that squares stay in range and nothing is rounded.
    pub unit: f64,
    /// The slopes taken off y: those given, or a first estimate that leaves the solver little to cancel.
    tilt: Vec<(f64, Basis)>,
    /// The functions whose coefficients are estimated.
    regressors: Vec<Basis>,
}

/// A constant, and each input that varies, in shares of its range. Measured from the first row, an input is far from
/// parallel to the constant at any λ.
fn linear_bases(data: &Data) -> Vec<Basis> {
    let along = |input: usize| {
        let (low, high) = Some(data.points().range(input)).filter(|range| range.0 < range.1)?;
        Some(Basis::Input { input, centre: data.points().input(input)[0], rate: 1.0 / (high - low) })
    };
    [Basis::One].into_iter().chain((0..data.inputs()).filter_map(along)).collect()
}

/// The ordinary least-squares coefficient of each basis function after the first.
fn least_squares(data: &Data, bases: &[Basis]) -> Result<Vec<(f64, Basis)>, Error> {
    /// An input that the others explain to within this share of its range has no slope of its own.
    const COLLINEAR: f64 = 1e-6;
    if data.len() < bases.len() + 2 {
        return Err(Error::Collinear);
    }
    let columns: Vec<Column> = bases.iter().map(|&basis| Column::of_basis(basis, data)).collect();
    let design = DMatrix::from_fn(data.len(), bases.len(), |row, column| columns[column].value(row));
    let is_independent = |root: &nalgebra::Cholesky<f64, nalgebra::Dyn>| {
        root.l_dirty().diagonal().min() > COLLINEAR * (data.len() as f64).sqrt()
    };
    let root = design.tr_mul(&design).cholesky().filter(is_independent).ok_or(Error::Collinear)?;
    let size = largest_magnitude(data.y()).max(f64::MIN_POSITIVE);
    let y = DVector::from_column_slice(data.y()) / size;
    let mut coefficients = root.solve(&design.tr_mul(&y));
    coefficients += root.solve(&design.tr_mul(&(y - &design * &coefficients)));
    Ok(coefficients.iter().map(|coefficient| coefficient * size).zip(bases.iter().copied()).skip(1).collect())
}

/// y less the tilt. Data on a plane parallel to it are left with a constant plus rounding, which is dropped.
fn untilted(data: &Data, tilt: &[(f64, Basis)], level: Option<f64>) -> Vec<f64> {
    let (mut values, mut size) = (data.y().to_vec(), largest_magnitude(data.y()));
    for &(slope, basis) in tilt.iter().filter(|part| part.0 != 0.0) {
        let column = Column::of_basis(basis, data);
        values.iter_mut().enumerate().for_each(|(row, value)| *value -= slope * column.value(row));
        if let Basis::Input { input, rate, .. } = basis {
            size += (slope * rate).abs() * largest_magnitude(data.points().input(input));
        }
    }
    if tilt.iter().any(|part| part.0 != 0.0) {
        let (rounding, value_rows) = (4.0 * f64::EPSILON * size, (0..data.len()).filter(|&row| !data.is_slope(row)));
        let (low, high) = extent(value_rows.clone().map(|row| values[row])).unwrap_or_default();
        if high - low <= rounding {
            let constant = level.filter(|level| (low - level).abs() <= rounding).unwrap_or((low + high) / 2.0);
            value_rows.for_each(|row| values[row] = constant);
        }
    }
    values
}

impl Response {
    pub fn new(data: Arc<Data>, mean: Mean) -> Result<Self, Error> {
        let (given, tilt, regressors) = match mean {
            Mean::Given(level) => (Some(level), Vec::new(), Vec::new()),
            Mean::Linear(level, slope) => {
                (Some(level), vec![(slope, Basis::Input { input: 0, centre: 0.0, rate: 1.0 })], Vec::new())
            }
            Mean::Ml | Mean::Reml => (None, Vec::new(), vec![Basis::One]),
            Mean::Regression => (None, least_squares(&data, &linear_bases(&data))?, linear_bases(&data)),
        };
        let mut values = untilted(&data, &tilt, given);
        let first = || (0..data.len()).find(|&row| !data.is_slope(row)).map_or(0.0, |row| values[row]);
        let level = given.unwrap_or_else(first);
        let size = largest_magnitude(&values).max(level.abs());
        if !size.is_finite() || level.is_nan() {
            return Err(Error::Unsupported("the mean is too large to subtract from y"));
        }
        let unit = libm::ldexp(0.5, libm::frexp(size).1.max(-1000));
        let reciprocal = 1.0 / unit;
        values.iter_mut().for_each(|value| *value *= reciprocal);
        Ok(Self { data, mean, values: Arc::new(values), level: level / unit, unit, tilt, regressors })
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// y, then each regressor.
    pub fn columns(&self) -> Columns {
        let regressors = self.regressors.iter().map(|&basis| Column::of_basis(basis, &self.data));
        let all = [Column::observed(self.values.clone(), self.level)].into_iter().chain(regressors).collect();
        Columns { data: self.data.clone(), all }
    }

    /// How many coefficients are integrated out.
    pub fn restrictions(&self) -> usize {
        if self.mean.is_restricted() { self.regressors.len() } else { 0 }
    }

    /// N, less those.
    pub fn degrees_of_freedom(&self) -> f64 {
        self.len() as f64 - self.restrictions() as f64
    }

    /// What log det XᵀC⁻¹X gains when X holds the inputs themselves, as REML is usually stated, and not the regressors.
    pub fn log_det_of_units(&self) -> f64 {
        let of = |basis: &Basis| if let Basis::Input { rate, .. } = basis { -2.0 * rate.abs().ln() } else { 0.0 };
        self.regressors.iter().map(of).sum()
    }

    /// The unit of variances.
    pub fn unit_squared(&self) -> Wide {
        Wide::from(self.unit).squared()
    }

    /// A solver's values at some places, back in the units of y.
    pub fn restore(&self, values: &mut [f64], at: &Points) {
        values.iter_mut().for_each(|value| *value *= self.unit);
        for &(slope, basis) in &self.tilt {
            if let Basis::Input { input, centre, rate } = basis {
                values.iter_mut().zip(at.input(input)).for_each(|(value, x)| *value += slope * ((x - centre) * rate));
            }
        }
    }

    /// The mean's value at x = 0 and its slope along each input, in the units of y, from the regressors' coefficients.
    pub fn plane(&self, coefficients: &[f64]) -> (f64, Vec<f64>) {
        let (mut intercept, mut slopes) = (self.level * self.unit, vec![0.0; self.data.inputs()]);
        let estimated = coefficients.iter().map(|coefficient| coefficient * self.unit).zip(self.regressors.clone());
        for (coefficient, basis) in estimated.chain(self.tilt.clone()) {
            intercept += coefficient * basis.at(&vec![0.0; slopes.len()]);
            if let Basis::Input { input, rate, .. } = basis {
                slopes[input] += coefficient * rate;
            }
        }
        (intercept, slopes)
    }

    /// A series with x turned into −x.
    pub fn mirrored(&self) -> Self {
        Self {
            data: Arc::new(self.data.mirrored()),
            values: Arc::new(self.values.iter().rev().copied().collect()),
            tilt: self.tilt.iter().map(|&(slope, basis)| (slope, basis.mirrored())).collect(),
            regressors: self.regressors.iter().map(|basis| basis.mirrored()).collect(),
            ..*self
        }
    }

    /// Some of the rows, in the same unit.
    pub fn select(&self, rows: &[usize]) -> Self {
        let values = Arc::new(rows.iter().map(|&row| self.values[row]).collect());
        Self { data: Arc::new(self.data.select(rows)), values, ..self.clone() }
    }
}
