//! The rows from which a series' parameters are learnt.

use crate::gp::sizes::MOST_SAMPLED_ROWS;
use crate::numeric::scattered;

/// The shares of the rows after which a backtest looks at the parameters again. Its forecasts start at the first.
pub const EPOCHS: [f64; 4] = [1.0 / 3.0, 0.5, 0.625, 0.75];

/// All of them, or else the latest and runs scattered through the others, so that both short and long ranges show.
pub fn sample_rows(rows: usize) -> Vec<usize> {
    const RUN: usize = 24;
    if rows <= MOST_SAMPLED_ROWS {
        return (0..rows).collect();
    }
    let (latest, runs) = (rows - MOST_SAMPLED_ROWS / 3, 2 * MOST_SAMPLED_ROWS / 3 / RUN);
    let run = |k: usize| {
        let first = k * latest / runs + (scattered(k) * (latest / runs - RUN) as f64) as usize;
        first..first + RUN
    };
    (0..runs).flat_map(run).chain(latest..rows).collect()
}
