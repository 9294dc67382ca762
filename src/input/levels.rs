//! How many different values a column has, and what that makes of them.

/// A column with no more different values than this, each repeated, holds the settings of an experiment.
pub const MOST_SETTINGS: usize = 20;

/// How many different values there are, and how often the commonest occurs.
pub fn levels(values: &[f64]) -> (usize, usize) {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted.chunk_by(|a, b| a == b).fold((0, 0), |(count, most), same| (count + 1, most.max(same.len())))
}

/// Whether so few different values among so many rows are settings and not measurements.
pub fn are_settings(levels: usize, rows: usize) -> bool {
    levels <= MOST_SETTINGS && 3 * levels <= rows
}
