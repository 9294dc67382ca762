//! The matched band, this project's own: its shape within a cell and its size both follow the data.
//!
//! On a path of smoothness s, linear interpolation at distances u and v from two points errs with variance
//! A·V_s, where h = u + v, t = u/h and V_s = h^2s·t(1 − t)·(t^(2s−1) + (1 − t)^(2s−1) − 1)/(1 − s).
//! Interpolating each point from its neighbours one place away, and again two places away, gives two
//! estimates of A. The s at which they agree is taken.

use super::{Error, Response};

/// s is sought between these.
pub const SMOOTHNESS: (f64, f64) = (0.001, 2.0);
pub const FEWEST_POINTS: usize = 5;

/// A place within a cell, as V_s needs it. Widths are in units of the mean gap.
#[derive(Clone, Copy)]
struct Position {
    share: f64,
    log_shares: [f64; 2],
    log_width: f64,
}

impl Position {
    fn new(u: f64, v: f64, gap: f64) -> Self {
        Self {
            share: u / (u + v),
            log_shares: [u, v].map(|part| (part / (u + v)).ln()),
            log_width: ((u + v) / gap).ln(),
        }
    }

    fn variance(&self, s: f64) -> f64 {
        // t^(2s−1) − t = t·(t^(2s−2) − 1), which keeps its digits near s = 1.
        let part = |log: f64| if s == 1.0 { -2.0 * log } else { ((2.0 * s - 2.0) * log).exp_m1() / (1.0 - s) };
        let (t, rest) = (self.share, 1.0 - self.share);
        (2.0 * s * self.log_width).exp() * t * rest * (t * part(self.log_shares[0]) + rest * part(self.log_shares[1]))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Matched {
    pub smoothness: f64,
    amplitude: f64,
    gap: f64,
}

/// The mean squared residuals of interpolation from `lag` places away. Runs of equal spacing are summed.
fn residuals(x: &[f64], y: &[f64], lag: usize, gap: f64) -> Vec<(Position, f64)> {
    let (mut runs, mut last): (Vec<(Position, f64)>, _) = (Vec::new(), (f64::NAN, f64::NAN));
    let count = (x.len() - 2 * lag) as f64;
    for i in lag..x.len() - lag {
        let (u, v) = (x[i] - x[i - lag], x[i + lag] - x[i]);
        let square = ((v * (y[i] - y[i - lag]) - u * (y[i + lag] - y[i])) / (u + v)).powi(2) / count;
        match runs.last_mut() {
            Some(run) if (u - last.0).abs() + (v - last.1).abs() <= 1e-8 * u.min(v) => run.1 += square,
            _ => {
                last = (u, v);
                runs.push((Position::new(u, v, gap), square));
            }
        }
    }
    runs
}

impl Matched {
    pub fn of(response: &Response) -> Result<Self, Error> {
        Self::new(response.data.x(), &response.values)
            .ok_or(Error::Unsupported("--scale matched needs at least 5 rows; use --scale cv"))
    }

    /// From values at distinct rising `x`.
    pub fn new(x: &[f64], y: &[f64]) -> Option<Self> {
        if x.len() < FEWEST_POINTS {
            return None;
        }
        let gap = (x[x.len() - 1] - x[0]) / (x.len() - 1) as f64;
        let (near, far) = (residuals(x, y, 1, gap), residuals(x, y, 2, gap));
        let amplitude =
            |runs: &[(Position, f64)], s: f64| runs.iter().map(|run| run.1 / run.0.variance(s)).sum::<f64>();
        // Rises with s; on even points it is a straight line, which false position solves in a step.
        let mismatch = |s: f64| (s, (amplitude(&near, s) / amplitude(&far, s)).ln());
        let (mut low, mut high) = (mismatch(SMOOTHNESS.0), mismatch(SMOOTHNESS.1));
        let mut smoothness = if low.1 >= 0.0 { low.0 } else { high.0 };
        for _ in 0..if low.1 < 0.0 && high.1 > 0.0 { 60 } else { 0 } {
            let next = mismatch(low.0 - low.1 * (high.0 - low.0) / (high.1 - low.1));
            smoothness = next.0;
            if next.1.abs() < 1e-7 {
                break;
            }
            // The Anderson-Björck rule keeps the far end from sticking.
            let (same, other) = if next.1 < 0.0 { (&mut low, &mut high) } else { (&mut high, &mut low) };
            other.1 *= Some(1.0 - next.1 / same.1).filter(|&shrink| shrink > 0.0).unwrap_or(0.5);
            *same = next;
        }
        Some(Self { smoothness, amplitude: amplitude(&near, smoothness), gap })
    }

    /// Whether the data lie on a line, so that the band has no width.
    pub fn is_empty(&self) -> bool {
        self.amplitude == 0.0
    }

    /// The variance at distances u and v from the data on either side.
    pub fn variance(&self, u: f64, v: f64) -> f64 {
        if u == 0.0 || v == 0.0 {
            0.0
        } else {
            self.amplitude * Position::new(u, v, self.gap).variance(self.smoothness)
        }
    }

    /// NaN outside the data, where there is no cell. A given mean counts as a point at x = 0.
    pub fn variance_at(&self, response: &Response, at: f64) -> f64 {
        let x = response.data.x();
        let right = x.partition_point(|&x| x < at);
        match (right.checked_sub(1), x.get(right)) {
            (_, Some(&right)) if right == at => 0.0,
            (Some(left), Some(right)) => self.variance(at - x[left], right - at),
            (None, Some(right)) if !response.mean.is_estimated() => self.variance(at, right - at),
            _ => f64::NAN,
        }
    }
}
