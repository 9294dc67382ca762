//! The century of two-digit years, from the other dates in their column.

use jiff::ToSpan;

use super::{SECONDS_A_DAY, days, moment_of, seconds_of};

const CENTURY: f64 = 36_525.0 * SECONDS_A_DAY;
/// Dates either side of 1969 belong together if they lie this near, as the steps of a census do.
const WIDEST_STEP: f64 = 0.11 * CENTURY;

fn is_in_order(values: impl Iterator<Item = f64> + Clone) -> bool {
    let filled = values.filter(|value| !value.is_nan());
    filled.clone().is_sorted() || filled.map(|value| -value).is_sorted()
}

/// The centuries to add to each date so that the rows run in order. The latest date stays where it is.
fn turns_in_order(seconds: &[f64]) -> Option<Vec<i32>> {
    let (mut turn, mut before) = (0, f64::NAN);
    let follow = |&value: &f64| {
        if (value - before).abs() > CENTURY - WIDEST_STEP {
            turn += if value > before { -1 } else { 1 };
        }
        before = if value.is_nan() { before } else { value };
        turn
    };
    let turns: Vec<i32> = seconds.iter().map(follow).collect();
    let latest = *turns.iter().max()?;
    is_in_order(seconds.iter().zip(&turns).map(|(value, &turn)| value + f64::from(turn) * CENTURY))
        .then(|| turns.iter().map(|turn| turn - latest).collect())
}

/// The same for rows in any order: dates that crowd both ends of 1969 to 2068 are cut at their widest gap instead.
fn turns_by_gap(seconds: &[f64]) -> Option<Vec<i32>> {
    let mut sorted: Vec<f64> = seconds.iter().copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let across = sorted.first()? + CENTURY - sorted.last()?;
    let widest = sorted.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
    (across < WIDEST_STEP && widest[1] - widest[0] > 2.0 * across)
        .then(|| seconds.iter().map(|&value| -i32::from(value > widest[0])).collect())
}

/// Moves dates back by whole centuries where they run on across 1969, and returns whether any moved.
pub fn keep_in_order(seconds: &mut [f64]) -> bool {
    if is_in_order(seconds.iter().copied()) {
        return false;
    }
    let Some(turns) = turns_in_order(seconds).or_else(|| turns_by_gap(seconds)) else { return false };
    for (value, turn) in seconds.iter_mut().zip(turns).filter(|(value, turn)| *turn != 0 && !value.is_nan()) {
        let moved = || moment_of(days(*value))?.checked_add(0.years().try_years(100 * turn).ok()?).ok();
        *value = moved().map_or(f64::NAN, seconds_of);
    }
    true
}
