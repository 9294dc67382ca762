//! The smoothness s = ℓ + H of a series, with an interval. Noise in y counts as roughness.

use std::f64::consts::{PI, TAU};

use realfft::RealFftPlanner;

use super::Response;
use super::matched::{Matched, SMOOTHNESS};
use crate::numeric::extent;
use crate::numeric::stats::{bisect, mean};

const FEWEST_POINTS: usize = 16;

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Smoothness {
    pub estimate: f64,
    /// The ends of a 95% interval.
    pub low: f64,
    pub high: f64,
    /// `whittle` on even points, `two-lag` on others.
    pub method: &'static str,
    /// The range that the method covers. An estimate at an end of it is only a bound.
    pub range: (f64, f64),
    /// Whether the fit found noise, which makes y look rougher than the function under it.
    pub is_noisy: bool,
}

impl Smoothness {
    /// The estimate and its interval, or the bound that it has reached.
    pub fn describe(&self) -> String {
        let range = match self.estimate {
            estimate if estimate <= self.range.0 + 0.002 => format!("under {:.2}", self.high.max(0.02)),
            estimate if estimate >= self.range.1 - 0.002 => format!("above {:.2}", self.low.min(self.range.1 - 0.01)),
            estimate => format!("{estimate:.2} ({:.2} to {:.2})", self.low, self.high),
        };
        if self.is_noisy { range + ", noise included" } else { range }
    }

    pub fn of(response: &Response) -> Option<Self> {
        if !response.data.is_series() {
            return None;
        }
        let (mut x, mut y, mut from) = (Vec::new(), Vec::new(), 0);
        for replicates in response.data.x().chunk_by(|a, b| a == b) {
            x.push(replicates[0]);
            y.push(mean(&response.values[from..from + replicates.len()]));
            from += replicates.len();
        }
        let (least, greatest) = extent(x.windows(2).map(|w| w[1] - w[0])).filter(|_| x.len() >= FEWEST_POINTS)?;
        // Months and years count as even.
        if greatest <= 1.12 * least { whittle(y) } else { two_lag(&x, &y) }
    }
}

fn two_lag(x: &[f64], y: &[f64]) -> Option<Smoothness> {
    let estimate = Matched::new(x, y).filter(|matched| !matched.is_empty())?.smoothness;
    // The standard error measured on fractional paths at random points is at most 1.5/√N.
    let margin = 1.96 * 1.5 / (x.len() as f64).sqrt();
    let (low, high) = ((estimate - margin).max(SMOOTHNESS.0), (estimate + margin).min(SMOOTHNESS.1));
    Some(Smoothness { estimate, low, high, method: "two-lag", range: SMOOTHNESS, is_noisy: false })
}

/// Differences the series until it is rough enough for their spectrum to exist. Leaving out
/// frequency zero amounts to estimating their mean.
fn whittle(mut series: Vec<f64>) -> Option<Smoothness> {
    const LOWEST: f64 = 0.01;
    let mut found = None;
    for order in 1..=3 {
        series = series.windows(2).map(|w| w[1] - w[0]).collect();
        let bins = periodogram(series.clone());
        let deviance = |s: f64| deviance(&bins, order, s);
        let highest = f64::from(order) - 0.01;
        if !deviance(0.5).is_finite() {
            break;
        }
        let estimate = bisect(LOWEST, highest, 16, |s| deviance(s + 1e-4) - deviance(s - 1e-4));
        let level = deviance(estimate) + 3.84;
        let (low, high) = (
            bisect(LOWEST, estimate, 12, |s| level - deviance(s)),
            bisect(estimate, highest, 12, |s| deviance(s) - level),
        );
        let round = |s: f64| (s * 1e3).round() / 1e3;
        found = Some(Smoothness {
            estimate: round(estimate),
            low: round(low),
            high: round(high),
            method: "whittle",
            range: (LOWEST, 2.99),
            is_noisy: false,
        });
        if high < highest - 0.005 {
            break;
        }
    }
    found
}

/// Frequency, count and mean power of bins that widen to 3% of their frequency.
fn periodogram(mut series: Vec<f64>) -> Vec<(f64, f64, f64)> {
    let plan = RealFftPlanner::new().plan_fft_forward(series.len());
    let mut spectrum = plan.make_output_vec();
    plan.process(&mut series, &mut spectrum).expect("the buffers came from the plan");
    let (mut bins, mut from, end) = (Vec::new(), 1, series.len().div_ceil(2));
    while from < end {
        let to = end.min(from + 1 + from / 32);
        let count = (to - from) as f64;
        let power = spectrum[from..to].iter().map(|c| c.norm_sqr()).sum::<f64>() / count;
        bins.push((PI * (from + to - 1) as f64 / series.len() as f64, count, power));
        from = to;
    }
    bins
}

/// −2 log of Whittle's likelihood with the scale profiled out, for the spectrum
/// (2·sin(ω/2))^(2·order)·Σₖ |ω + 2πk|^(−2s−1). Aliases past the second are summed as an integral.
fn deviance(bins: &[(f64, f64, f64)], order: i32, s: f64) -> f64 {
    let (mut total, mut misfit, mut size) = (0.0, 0.0, 0.0);
    for &(frequency, count, power) in bins {
        let aliases: f64 = (-2..=2).map(|k| (frequency + TAU * f64::from(k)).abs().powf(-2.0 * s - 1.0)).sum();
        let tail: f64 =
            [-1.0, 1.0].iter().map(|side| (2.5 * TAU + side * frequency).powf(-2.0 * s) / (2.0 * s * TAU)).sum();
        let density = (2.0 * (frequency / 2.0).sin()).powi(2 * order) * (aliases + tail);
        (total, misfit, size) = (total + count, misfit + count * power / density, size + count * density.ln());
    }
    2.0 * (total * misfit.ln() + size)
}
