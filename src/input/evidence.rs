//! What the numbers show of a column, to set beside what its name says.

use super::levels::{are_settings, levels};
use super::{Kind, Table};
use crate::numeric::stats::mean;

/// Among fewer rows, unrelated columns often seem to follow one another.
const FEWEST_ROWS_TO_FOLLOW: usize = 8;
/// One column follows another if that leaves less than this share of its variance, which chance seldom does.
const MOST_UNEXPLAINED: f64 = 0.5;

fn sum_of_squares(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|value| (value - centre).powi(2)).sum()
}

impl Table {
    /// The sampled rows in which both columns have a value.
    pub(super) fn sampled_pairs(&self, first: usize, second: usize) -> Vec<(f64, f64)> {
        let pairs = self.sampled_rows(first).into_iter().zip(self.sampled_rows(second));
        pairs.filter(|(a, b)| !a.is_nan() && !b.is_nan()).collect()
    }

    pub(super) fn is_setting(&self, column: usize) -> bool {
        let values = self.sampled_numbers(column);
        are_settings(levels(&values).0, values.len())
    }

    /// Whether the column is much the same in rows that have much the same `input`.
    fn follows(&self, column: usize, input: usize) -> bool {
        let mut pairs = self.sampled_pairs(input, column);
        if pairs.len() < FEWEST_ROWS_TO_FOLLOW {
            return false;
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let values: Vec<f64> = pairs.iter().map(|pair| pair.1).collect();
        let (mut start, mut within, mut freedom) = (0, 0.0, 0);
        // Rows at one input stay in one group, or the order within a grid would pass for a relation.
        for end in 1..=pairs.len() {
            if end == pairs.len() || (end - start >= pairs.len().isqrt() && pairs[end].0 != pairs[end - 1].0) {
                within += sum_of_squares(&values[start..end]);
                (start, freedom) = (end, freedom + end - start - 1);
            }
        }
        !self.is_constant(column)
            && within / (freedom as f64) < MOST_UNEXPLAINED * sum_of_squares(&values) / (values.len() - 1) as f64
    }

    /// Whether the column's own numbers come near those of the `value`.
    pub(super) fn lies_close(&self, column: usize, value: usize) -> bool {
        let pairs = self.sampled_pairs(column, value);
        let misses: f64 = pairs.iter().map(|(own, value)| (own - value).powi(2)).sum();
        let values: Vec<f64> = pairs.iter().map(|pair| pair.1).collect();
        misses < MOST_UNEXPLAINED * sum_of_squares(&values)
    }

    /// Whether it follows any column to its left.
    pub(super) fn is_explained(&self, column: usize) -> bool {
        // A wide table is not searched to its start, since each of its columns may ask.
        const MOST_SEARCHED: usize = 8;
        (0..column).rev().take(MOST_SEARCHED).any(|input| self.follows(column, input))
    }

    pub(super) fn is_dated(&self) -> bool {
        self.columns.iter().any(|column| matches!(column.kind, Some(Kind::Date | Kind::Clock)))
    }

    /// Whether the rows rise or fall along this column.
    pub(super) fn is_ordered(&self, column: usize) -> bool {
        let values = self.sampled_numbers(column);
        values.len() > 2 && (values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b))
    }

    /// Whether the table has dates, or its rows run along a time, a depth or the like.
    pub(super) fn is_series(&self) -> bool {
        self.is_dated() || (0..self.columns.len()).any(|column| self.name(column).is_axis() && self.is_ordered(column))
    }
}
