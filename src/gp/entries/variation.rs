//! How much each term of a covariance varies across some places.

use super::generic::Generic;
use super::sum::Entries;
use crate::gp::{Covariance, Points};

/// For each term, the mean of k(a, a) − k(a, b) over all pairs: the variance that it is expected to show among them.
pub fn variations(covariance: &Covariance, places: &Points) -> Vec<f64> {
    let places: Vec<Vec<f64>> = (0..places.len()).map(|i| places.point(i)).collect();
    let variation = |(variance, own)| {
        let entries = Generic::new(own, 1.0, false);
        let from = |a: &Vec<f64>| places.iter().map(|b| entries.between(a, a) - entries.between(a, b)).sum::<f64>();
        variance * places.iter().map(from).sum::<f64>() / (places.len() * places.len()) as f64
    };
    covariance.correlations().unwrap_or_default().into_iter().map(variation).collect()
}
