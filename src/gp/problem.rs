//! Data and mean in the form that solvers take.

use std::sync::Arc;

use super::{Data, Error, Mean};
use crate::numeric::wide::Wide;
use crate::numeric::{extent, largest_magnitude};

/// Solvers work on y/unit, where the unit is a power of two near the size of y, so that squares stay in range.
#[derive(Clone, Debug)]
pub struct Problem {
    pub data: Arc<Data>,
    pub mean: Mean,
    /// (y − B·x)/unit for a mean A + B·x. The level is not taken off, so that differences keep their digits.
    pub values: Vec<f64>,
    /// A/unit; where the mean is estimated, the first value, from which the estimate is measured.
    pub level: f64,
    pub unit: f64,
}

impl Problem {
    pub fn new(data: Arc<Data>, mean: Mean) -> Result<Self, Error> {
        let mut values = data.y().to_vec();
        let value_rows = || (0..data.len()).filter(|&row| !data.is_slope(row));
        let level = match mean {
            Mean::Given(level) => level,
            Mean::Linear(level, slope) => {
                for (row, (value, x)) in values.iter_mut().zip(data.x()).enumerate() {
                    *value -= if data.is_slope(row) { slope } else { slope * x };
                }
                // Data on a line parallel to the mean differ from it by a constant plus the rounding of B·x.
                let rounding =
                    4.0 * f64::EPSILON * (largest_magnitude(data.y()) + slope.abs() * largest_magnitude(data.x()));
                let (low, high) = extent(value_rows().map(|row| values[row])).unwrap_or_default();
                if slope != 0.0 && high - low <= rounding {
                    let constant = if (low - level).abs() <= rounding { level } else { (low + high) / 2.0 };
                    value_rows().for_each(|row| values[row] = constant);
                }
                level
            }
            Mean::Ml | Mean::Reml => value_rows().next().map_or(0.0, |row| values[row]),
        };
        let size = largest_magnitude(&values).max(level.abs());
        if !size.is_finite() || level.is_nan() {
            return Err(Error::Unsupported("the mean is too large to subtract from y"));
        }
        let unit = libm::ldexp(0.5, libm::frexp(size).1.max(-1000));
        let reciprocal = 1.0 / unit;
        values.iter_mut().for_each(|value| *value *= reciprocal);
        Ok(Self { data, mean, values, level: level / unit, unit })
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn estimates_mean(&self) -> bool {
        matches!(self.mean, Mean::Ml | Mean::Reml)
    }

    pub fn is_restricted(&self) -> bool {
        self.mean == Mean::Reml
    }

    /// N, less one under `reml`.
    pub fn degrees_of_freedom(&self) -> f64 {
        (self.len() - usize::from(self.is_restricted())) as f64
    }

    /// The unit of variances.
    pub fn unit_squared(&self) -> Wide {
        Wide::from(self.unit).squared()
    }

    /// A solver's value at first input `x`, back in the units of y.
    pub fn restore(&self, value: f64, x: f64) -> f64 {
        match self.mean {
            Mean::Linear(_, slope) => value * self.unit + slope * x,
            _ => value * self.unit,
        }
    }

    /// A series with x turned into −x.
    pub fn mirrored(&self) -> Self {
        Self { data: Arc::new(self.data.mirrored()), values: self.values.iter().rev().copied().collect(), ..*self }
    }

    /// Some of the rows, in the same unit.
    pub fn select(&self, rows: &[usize]) -> Self {
        let values = rows.iter().map(|&row| self.values[row]).collect();
        Self { data: Arc::new(self.data.select(rows)), values, ..*self }
    }
}
