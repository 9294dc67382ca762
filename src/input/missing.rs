//! Codes such as -999 that stand for a missing value.

use super::levels::{MOST_SETTINGS, are_settings};
use crate::numeric::{extent, largest_magnitude};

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
/// No long tail reaches this many times the range of the other values beyond them.
const RANGES_PAST_ANY_TAIL: f64 = 20.0;
/// Quantities as large as a fill value, such as densities of atoms, may span this factor in one table.
const WIDEST_SPAN: f64 = 1e10;
/// A reading at the end of a range may occur twice by chance, but hardly this often.
const FEWEST_IN_A_PILE: usize = 3;
/// Readings pile up at the end of a scale too, but then others come within this share of it.
const LEAST_GAP_TO_A_PILE: f64 = 0.1;

/// The codes found in a column.
#[derive(Default)]
pub(super) struct Found {
    pub codes: Vec<f64>,
    /// One that could as well be a reading.
    pub doubtful: Option<f64>,
}

enum Verdict {
    Reading,
    Doubtful,
    Code,
}

/// How the values of a column repeat.
#[derive(Clone, Copy, PartialEq)]
enum Repeats {
    Seldom,
    /// A few values, each many times.
    Often,
    /// A few values, each as often as the next: the design of an experiment.
    Evenly,
}

fn repeats(values: &[f64]) -> Repeats {
    let mut counts: Vec<(f64, usize)> = Vec::new();
    for &value in values.iter().filter(|value| !value.is_nan()) {
        match counts.iter().position(|level| level.0 == value) {
            Some(level) => counts[level].1 += 1,
            None if counts.len() == MOST_SETTINGS => return Repeats::Seldom,
            None => counts.push((value, 1)),
        }
    }
    let each = || counts.iter().map(|level| level.1);
    match (each().min(), each().max()) {
        (Some(least @ 2..), Some(most)) if most <= least + 1 => Repeats::Evenly,
        _ if are_settings(counts.len(), each().sum()) => Repeats::Often,
        _ => Repeats::Seldom,
    }
}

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

/// For a usual code that occurs `count` times beside other values from `low` to `high`.
fn judge(code: f64, count: usize, (low, high): (f64, f64), repeats: Repeats) -> Verdict {
    let (size, gap, range) = (code.abs(), (low - code).max(code - high), high - low);
    let is_fill = size >= LEAST_FILL_VALUE;
    let ranges = match code {
        _ if is_fill => 1e6,
        // Long tails seldom point down.
        ..=-99.0 => 0.0,
        _ if size < LEAST_RARE_CODE => 3.0,
        _ => 1.5,
    };
    let is_apart = gap > size / 2.0;
    let is_far = is_apart && gap > ranges * range;
    let is_pile = count >= FEWEST_IN_A_PILE && !is_fill && (code < 0.0 || size >= LEAST_RARE_CODE);
    if !(is_far || is_pile) || (range == 0.0 && code > 0.0) {
        return Verdict::Reading;
    }
    let is_beyond_reach = if is_fill {
        size > WIDEST_SPAN * largest_magnitude(&[low, high])
    } else {
        is_far && (gap > RANGES_PAST_ANY_TAIL * range || code <= -999.0 || (code < 0.0 && low >= 0.0))
    };
    let is_repeated = !is_fill && count > 1 && (is_apart || code <= -999.0);
    match repeats {
        Repeats::Evenly if code > 0.0 && !is_beyond_reach => Verdict::Reading,
        Repeats::Evenly if code > -999.0 => Verdict::Doubtful,
        _ if is_beyond_reach => Verdict::Code,
        _ if is_repeated && (repeats == Repeats::Seldom || code < 0.0) => Verdict::Code,
        _ => Verdict::Doubtful,
    }
}

/// The usual codes that lie apart from the other values.
fn far_codes(values: &[f64]) -> Found {
    let is_at_an_end =
        extent(values.iter().copied()).is_some_and(|(low, high)| is_usual_code(low) || is_usual_code(high));
    let rest = is_at_an_end.then(|| extent(values.iter().copied().filter(|&value| !is_usual_code(value))));
    let Some(mut rest) = rest.flatten() else { return Found::default() };
    let is_outside =
        |value: f64, (low, high): (f64, f64)| (low - value).max(value - high) > LEAST_GAP_TO_A_PILE * value.abs();
    let mut outside: Vec<f64> = values.iter().copied().filter(|&value| is_outside(value, rest)).collect();
    if outside.is_empty() {
        return Found::default();
    }
    // The nearest come first, since each that is a reading widens the range for the next.
    outside.sort_unstable_by(|a, b| a.abs().total_cmp(&b.abs()).then(a.total_cmp(b)));
    let (repeats, mut found, mut count) = (repeats(values), Found::default(), 0);
    for same in outside.chunk_by(|a, b| a == b) {
        let code = same[0];
        match if is_outside(code, rest) { judge(code, same.len(), rest, repeats) } else { Verdict::Reading } {
            Verdict::Reading => {
                rest = (rest.0.min(code), rest.1.max(code));
                continue;
            }
            Verdict::Doubtful => found.doubtful = found.doubtful.or(Some(code)),
            Verdict::Code => found.codes.push(code),
        }
        count += 1;
    }
    // Many different ones are the data's own tail.
    if count > MOST_CODES { Found::default() } else { found }
}

impl Missing {
    pub(super) fn names(&self, cell: &str) -> bool {
        matches!(self, Self::Codes(codes) if codes.iter().any(|code| code.eq_ignore_ascii_case(cell)))
    }

    /// Turns the codes among the values into NaN, and returns those that it found.
    pub(super) fn blank(&self, values: &mut [f64]) -> Found {
        let mut found = match self {
            Self::Auto => far_codes(values),
            Self::Codes(codes) => {
                Found { codes: codes.iter().filter_map(|code| code.parse().ok()).collect(), doubtful: None }
            }
        };
        found.codes.retain(|code| values.contains(code));
        values.iter_mut().filter(|value| found.codes.contains(value)).for_each(|value| *value = f64::NAN);
        found
    }
}
