//! Places in the input space.

use std::cmp::Ordering;

use ndarray::Array2;

use super::Error;
use crate::numeric::extent;

/// Places in the input space.
#[derive(Clone, Debug, PartialEq)]
pub struct Points(
    /// One row for each input, so that each input's values are contiguous.
    Array2<f64>,
    /// A bit for each input whose values are whole numbers that only name a category. Any two lie 1 apart.
    u64,
);

impl Points {
    /// From one list of values for each input.
    pub fn new(columns: Vec<Vec<f64>>) -> Result<Self, Error> {
        let shape = (columns.len(), columns.first().ok_or(Error::Malformed)?.len());
        if columns.iter().any(|column| column.len() != shape.1 || column.iter().any(|v| !v.is_finite())) {
            return Err(Error::Malformed);
        }
        let values = columns.into_iter().reduce(|mut all, column| {
            all.extend(column);
            all
        });
        Array2::from_shape_vec(shape, values.unwrap_or_default())
            .map(|values| Self(values, 0))
            .map_err(|_| Error::Malformed)
    }

    /// Places along a single input.
    pub fn along(x: Vec<f64>) -> Result<Self, Error> {
        Self::new(vec![x])
    }

    /// The number of places.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.ncols()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.0.nrows()
    }

    /// Every place's value of one input.
    #[inline(always)]
    pub fn input(&self, input: usize) -> &[f64] {
        &self.0.as_slice().expect("the inputs are stored one after another")[input * self.len()..][..self.len()]
    }

    /// One place's value of every input.
    pub fn point(&self, index: usize) -> Vec<f64> {
        self.0.column(index).to_vec()
    }

    pub(crate) fn select(&self, indices: &[usize]) -> Self {
        Self(Array2::from_shape_fn((self.inputs(), indices.len()), |(input, i)| self.0[[input, indices[i]]]), self.1)
    }

    pub(crate) fn mapped(&self, map: impl Fn(usize, f64) -> f64) -> Self {
        Self(Array2::from_shape_fn(self.0.dim(), |(input, i)| map(input, self.0[[input, i]])), self.1)
    }

    #[inline(always)]
    pub(crate) fn is_category(&self, input: usize) -> bool {
        self.1 >> input & 1 == 1
    }

    pub(super) fn mark_categories(&mut self, inputs: &[usize]) {
        self.1 = inputs.iter().fold(0, |bits, input| bits | 1 << input);
    }

    pub(crate) fn categories(&self) -> Vec<usize> {
        (0..self.inputs()).filter(|&input| self.is_category(input)).collect()
    }

    /// Other values for the same inputs, and perhaps for more after them.
    pub(crate) fn with_values(&self, columns: Vec<Vec<f64>>) -> Self {
        Self(Array2::from_shape_fn((columns.len(), self.len()), |(input, i)| columns[input][i]), self.1)
    }

    pub(crate) fn range(&self, input: usize) -> (f64, f64) {
        extent(self.input(input).iter().copied()).unwrap_or_default()
    }

    #[inline]
    pub(super) fn compare(&self, i: usize, j: usize) -> Ordering {
        let order = |input| self.0[[input, i]].partial_cmp(&self.0[[input, j]]).filter(|order| order.is_ne());
        (0..self.inputs()).find_map(order).unwrap_or(Ordering::Equal)
    }
}
