//! The periods at which a series' spectrum stands out from its surroundings.

use std::f64::consts::PI;

use realfft::RealFftPlanner;

use crate::numeric::stats::{mean, quantile, slope};

/// A slower cycle cannot be told from a bend in the trend.
pub const FEWEST_CYCLES: f64 = 2.5;
/// The grid has at most this many cells, and this many for each row.
const MOST_CELLS: usize = 1 << 21;
const CELLS_FOR_A_ROW: usize = 16;
const MOST_PEAKS: usize = 3;

/// The power of y less its line, tapered, on a grid of about this step; and the frequency between its entries.
fn spectrum(x: &[f64], y: &[f64], step: f64) -> Option<(Vec<f64>, f64)> {
    let (span, centre) = (x[x.len() - 1] - x[0], (mean(x), mean(y)));
    let step = step.max(span / (CELLS_FOR_A_ROW * x.len()).min(MOST_CELLS) as f64);
    let cells = (span / step).round() as usize + 1;
    // Zeros after the data put a few entries in each peak.
    let length = if 4 * cells <= MOST_CELLS { 4 * cells } else { cells }.next_power_of_two();
    let rise = slope(&x.iter().zip(y).map(|(x, y)| ((x - centre.0) / span, *y)).collect::<Vec<_>>())?;
    let mut grid = vec![0.0; length];
    for (at, y) in x.iter().zip(y) {
        let taper = (PI * (at - x[0]) / span).sin();
        grid[((at - x[0]) / step).round() as usize] += taper * (y - centre.1 - rise * (at - centre.0) / span);
    }
    let transform = RealFftPlanner::new().plan_fft_forward(length);
    let mut spectrum = transform.make_output_vec();
    transform.process(&mut grid, &mut spectrum).ok()?;
    Some((spectrum.iter().map(|value| value.norm_sqr()).collect(), 1.0 / (step * length as f64)))
}

/// The periods of the clearest peaks that chance does not explain, for rising x that lie `step` or more apart.
pub fn peaks(x: &[f64], y: &[f64], step: f64) -> Vec<f64> {
    /// The surroundings of a frequency span a third of it, and at least this many that the data tell apart.
    const NARROWEST: f64 = 12.0;
    let Some((power, spacing)) = spectrum(x, y, step) else { return Vec::new() };
    let resolved = 1.0 / (spacing * (x[x.len() - 1] - x[0]));
    // Noise has exponential power, whose median is ln 2 of its mean.
    let chance = (power.len() as f64 / resolved).ln() / std::f64::consts::LN_2;
    let (mut found, mut from) = (Vec::new(), ((FEWEST_CYCLES * resolved) as usize).max(1));
    while from + 1 < power.len() {
        let width = (from / 3).max((NARROWEST * resolved) as usize + 1);
        let to = (from + width).min(power.len() - 1);
        let around = quantile(power[to.saturating_sub(width)..to].to_vec(), 0.5);
        for k in (from..to).filter(|&k| power[k] > power[k - 1].max(power[k + 1]).max(chance * around)) {
            // The top of a parabola through the logarithms.
            let [left, top, right] = [k - 1, k, k + 1].map(|k| power[k].max(f64::MIN_POSITIVE).ln());
            found.push((
                power[k] / around,
                1.0 / (spacing * (k as f64 + (right - left) / (2.0 * (2.0 * top - left - right)))),
            ));
        }
        from = to;
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(MOST_PEAKS).map(|peak| peak.1).collect()
}
