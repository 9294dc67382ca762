//! Codes such as -999 that stand for a missing value.

use crate::numeric::extent;

/// Which cells are missing, besides the empty ones and words like NA.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Missing {
    /// The usual codes, where they lie far from the rest of their column.
    #[default]
    Auto,
    /// These numbers or words, wherever they stand.
    Codes(Vec<String>),
}

/// Of either sign: those of well logs, of loggers and climate archives, and the ends of the integer types.
const OTHER_CODES: [f64; 13] = [
    999.25,
    6999.0,
    7999.0,
    7777.0,
    8888.0,
    9998.0,
    888.8,
    32766.0,
    32767.0,
    32768.0,
    65535.0,
    2147483647.0,
    2147483648.0,
];
/// Fill values such as 1e20 and 9.97e36 start here.
const LEAST_FILL_VALUE: f64 = 1e20;
/// Archives tell apart a few reasons for a gap, such as not measured and below the limit.
const MOST_CODES: usize = 4;
/// Below this size a row of nines is also an ordinary reading, so it has to lie further off.
const LEAST_RARE_CODE: f64 = 100.0;

/// Nothing but nines, as in 99, -9.99 and -9999.9, or one of the other codes.
fn is_usual_code(value: f64) -> bool {
    let size = value.abs();
    let is_nines = |places: i32| {
        let next = size * 10f64.powi(places) + 1.0;
        (next - 10f64.powf(next.log10().round())).abs() < 1e-3
    };
    // Nines are always within a tenth below a power of ten, which is quick to rule out.
    let is_near_power = || {
        (1..13).map(|power| 10f64.powi(power)).find(|&power| power > size).is_some_and(|power| size >= 0.989 * power)
    };
    size >= LEAST_FILL_VALUE
        || OTHER_CODES.contains(&size)
        || ((value < 0.0 || size > 10.0) && is_near_power() && (0..=4).any(is_nines))
}

/// Whether a code lies too far outside the range of the other values to be one of them.
fn is_far(code: f64, (low, high): (f64, f64)) -> bool {
    let gap = (low - code).max(code - high);
    let ranges = match code {
        _ if code.abs() >= LEAST_FILL_VALUE => 1e6,
        // Long tails seldom point down.
        ..=-99.0 => 0.0,
        _ if code.abs() < LEAST_RARE_CODE => 3.0,
        _ => 1.5,
    };
    gap > code.abs() / 2.0 && gap > ranges * (high - low) && (high > low || code < 0.0)
}

/// The usual codes that lie far from the other values.
fn far_codes(values: &[f64]) -> Vec<f64> {
    let is_at_an_end =
        extent(values.iter().copied()).is_some_and(|(low, high)| is_usual_code(low) || is_usual_code(high));
    let rest = is_at_an_end.then(|| extent(values.iter().copied().filter(|&value| !is_usual_code(value))));
    let Some(rest) = rest.flatten() else { return Vec::new() };
    let mut codes: Vec<f64> = values.iter().copied().filter(|&value| is_far(value, rest)).collect();
    codes.sort_unstable_by(f64::total_cmp);
    codes.dedup();
    // Many different ones are the data's own tail.
    if codes.len() > MOST_CODES { Vec::new() } else { codes }
}

impl Missing {
    pub(super) fn names(&self, cell: &str) -> bool {
        matches!(self, Self::Codes(codes) if codes.iter().any(|code| code.eq_ignore_ascii_case(cell)))
    }

    /// Turns the codes among the values into NaN, and returns those that it found.
    pub(super) fn blank(&self, values: &mut [f64]) -> Vec<f64> {
        let mut codes = match self {
            Self::Auto => far_codes(values),
            Self::Codes(codes) => codes.iter().filter_map(|code| code.parse().ok()).collect(),
        };
        codes.retain(|code| values.contains(code));
        values.iter_mut().filter(|value| codes.contains(value)).for_each(|value| *value = f64::NAN);
        codes
    }
}
