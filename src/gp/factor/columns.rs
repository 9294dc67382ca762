//! The columns that a factor carries through C: y, and whatever it is regressed on.

use std::sync::Arc;

use crate::gp::Data;

/// What a column is at a new place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// y, which counts as 0 there, so that its miss is minus its prediction.
    Observed,
    One,
    /// (x − centre)·rate along one input.
    Input {
        input: usize,
        centre: f64,
        rate: f64,
    },
}

impl Basis {
    #[inline]
    pub fn at(self, place: &[f64]) -> f64 {
        match self {
            Self::Observed => 0.0,
            Self::One => 1.0,
            Self::Input { input, centre, rate } => (place[input] - centre) * rate,
        }
    }

    /// The same function when x is turned into −x.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Input { input, centre, rate } => Self::Input { input, centre: -centre, rate: -rate },
            other => other,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    /// One for each row; `None` if all are 1.
    values: Option<Arc<Vec<f64>>>,
    /// Its prior mean. It is not taken off the values, so that their differences keep their digits.
    pub level: f64,
    pub basis: Basis,
}

impl Column {
    pub fn observed(values: Arc<Vec<f64>>, level: f64) -> Self {
        Self { values: Some(values), level, basis: Basis::Observed }
    }

    /// A row that observes a slope holds the basis function's slope.
    pub fn of_basis(basis: Basis, data: &Data) -> Self {
        let value = |row: usize| match basis {
            Basis::Input { rate, .. } if data.is_slope(row) => rate,
            Basis::Input { input, centre, rate } => (data.points().input(input)[row] - centre) * rate,
            _ => f64::from(!data.is_slope(row)),
        };
        let is_ones = basis == Basis::One && !data.has_slopes();
        Self { values: (!is_ones).then(|| Arc::new((0..data.len()).map(value).collect())), level: 0.0, basis }
    }

    #[inline(always)]
    pub fn value(&self, row: usize) -> f64 {
        self.values.as_ref().map_or(1.0, |values| values[row])
    }

    /// The value of the row before, or the level before the first.
    #[inline(always)]
    pub fn before(&self, row: usize) -> f64 {
        if row == 0 { self.level } else { self.value(row - 1) }
    }
}

#[derive(Clone, Debug)]
pub struct Columns {
    /// For its places.
    pub data: Arc<Data>,
    /// y first.
    pub all: Vec<Column>,
}

impl Columns {
    /// A series with x turned into −x.
    pub fn mirrored(&self) -> Self {
        let mirrored = |column: &Column| Column {
            values: column.values.as_ref().map(|values| Arc::new(values.iter().rev().copied().collect())),
            level: column.level,
            basis: column.basis.mirrored(),
        };
        Self { data: Arc::new(self.data.mirrored()), all: self.all.iter().map(mirrored).collect() }
    }
}
