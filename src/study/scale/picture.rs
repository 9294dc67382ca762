//! The truth, the data and the posterior in a window of x, reduced to what a chart can show.

use super::path::is_quick;
use super::trial::PathTrial;
pub use super::trial::Profile;
use super::{Each, Scenario};
use crate::gp;
use crate::numeric::spaced;
use crate::numeric::watch::Watch;
use crate::study::reduce::{BUCKETS, extremes};
use crate::study::{Cache, Error, Partial, Study};
use crate::truth::{Family, JUMP_AT};

/// With more cells than this in view, single bulges of the band cannot be told apart.
const MOST_SEPARATE_CELLS: usize = 48;
/// The close-up follows this many cells.
const CLOSE_CELLS: usize = 4;
/// The fewest points of the truth across the whole picture and the close-up, so that a rough one looks rough.
const FEWEST_PLACES: [usize; 2] = [BUCKETS, 400];

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub scenario: Scenario,
    pub n: usize,
    pub window: (f64, f64),
}

#[derive(Clone, Debug)]
pub struct Drawing {
    pub scales: Each<Option<f64>>,
    pub truth: Vec<(f64, f64)>,
    /// The band at the truth's places; empty in an envelope.
    pub at_truth: Profile,
    /// Empty where there are too many to show.
    pub data: Vec<(f64, f64)>,
    pub whole: Profile,
    /// Whether `whole` holds the extremes of many cells, each with the variance of a midpoint.
    pub is_envelope: bool,
    pub close: CloseUp,
}

/// A few cells in the middle of the window.
#[derive(Clone, Debug)]
pub struct CloseUp {
    pub window: (f64, f64),
    pub profile: Profile,
    /// f − mean wherever the truth is known; empty if that is only rounding.
    pub errors: Vec<(f64, f64)>,
    /// The band at the errors' places.
    pub at_errors: Profile,
    /// The observations, less the mean.
    pub data: Vec<(f64, f64)>,
}

/// The observations from the last one before a window to the first one after it.
pub(super) fn rows_around(x: &[f64], (low, high): (f64, f64)) -> std::ops::Range<usize> {
    x.partition_point(|&x| x <= low).saturating_sub(1)..(x.partition_point(|&x| x < high) + 1).min(x.len())
}

/// The ends of the few cells around the middle of a window.
pub(super) fn close_window(x: &[f64], window: (f64, f64), cells: usize) -> (f64, f64) {
    let middle = x.partition_point(|&x| x < (window.0 + window.1) / 2.0) + 1;
    let last = (middle + cells / 2).max(cells).min(x.len());
    (
        last.checked_sub(cells + 1).map_or(0.0, |first| x[first]).max(window.0),
        x[last - 1].min(window.1).max(window.0 + (window.1 - window.0) * 1e-9),
    )
}

/// Evenly spaced places in a window, and the data's own, where the band has its corners.
fn with_data(x: &[f64], window: (f64, f64), count: usize) -> Vec<f64> {
    let mut places = spaced(window.0, window.1, count);
    places.extend(&x[rows_around(x, window)]);
    places.sort_by(f64::total_cmp);
    places
}

/// Grid places across a window: the points at which coverage is counted, or finer ones if those are under `fewest`.
fn grid_across(
    trial: &PathTrial,
    (low, high): (f64, f64),
    fewest: usize,
) -> impl ExactSizeIterator<Item = usize> + Clone + use<> {
    let (cells, mut stride) = (trial.cells(), trial.stride());
    while stride.is_multiple_of(2) && (high - low) * (cells as f64) < (fewest * stride) as f64 {
        stride /= 2;
    }
    let at = |x: f64| x * (cells / stride) as f64;
    (at(low).floor() as usize..at(high).ceil() as usize + 1).map(move |step| step * stride)
}

fn envelope(trial: &PathTrial, window: (f64, f64), watch: &Watch) -> Result<Profile, gp::Error> {
    let (x, y) = (trial.response.data.x(), trial.response.data.y());
    let rows = rows_around(x, window);
    let kept: Vec<usize> = extremes(rows.clone(), BUCKETS, |row| y[row]);
    let beside = |&row: &usize| [(x[row] + row.checked_sub(1).map_or(0.0, |before| x[before])) / 2.0, x[row]];
    let both = trial.profile(kept.iter().flat_map(beside).collect(), watch)?;
    let every_other = |values: &[f64], from: usize| values.iter().skip(from).step_by(2).copied().collect();
    Ok(Profile {
        x: every_other(&both.x, 1),
        means: every_other(&both.means, 1),
        unit_variances: every_other(&both.unit_variances, 0),
        matched_variances: every_other(&both.matched_variances, 0),
    })
}

fn close_up(trial: &PathTrial, window: (f64, f64), watch: &Watch) -> Result<CloseUp, gp::Error> {
    let (x, y) = (trial.response.data.x(), trial.response.data.y());
    let (window, cells) = (close_window(x, window, CLOSE_CELLS), trial.cells() as f64);
    let (known, rows) = (grid_across(trial, window, FEWEST_PLACES[1]), rows_around(x, window));
    let smooth = with_data(x, window, 240);
    let all = smooth
        .iter()
        .copied()
        .chain(known.clone().map(|place| place as f64 / cells))
        .chain(x[rows.clone()].iter().copied());
    let mut profile = trial.profile(all.collect(), watch)?;
    let values = known.clone().map(|place| trial.path[place]).chain(y[rows].iter().copied());
    let mut errors: Vec<(f64, f64)> =
        (smooth.len()..).zip(values).map(|(i, value)| (profile.x[i], value - profile.means[i])).collect();
    let data = errors.split_off(known.len());
    if errors.iter().map(|error| error.1 * error.1).sum::<f64>() < trial.floor * errors.len() as f64 {
        errors.clear();
    }
    let at_errors = profile.split_off(smooth.len());
    Ok(CloseUp { window, profile, errors, at_errors, data })
}

impl Study for Picture {
    type Output = Drawing;

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Drawing>) -> Result<Drawing, Error> {
        let trial = cache.paths.trial(&self.scenario, self.n, &watch.part(0.0, 0.8))?;
        let (x, y) = (trial.response.data.x(), trial.response.data.y());
        let rows = rows_around(x, self.window);
        let is_envelope = rows.len() > MOST_SEPARATE_CELLS;
        let part = watch.part(0.8, 0.9);
        let whole = if is_envelope {
            envelope(&trial, self.window, &part)
        } else {
            trial.profile(with_data(x, self.window, 480), &part)
        }?;
        let truth = extremes(grid_across(&trial, self.window, FEWEST_PLACES[0]), BUCKETS, |place| trial.path[place]);
        let truth: Vec<_> =
            truth.into_iter().map(|place| (place as f64 / trial.cells() as f64, trial.path[place])).collect();
        let at_truth = if is_envelope {
            Profile::default()
        } else {
            trial.profile(truth.iter().map(|point| point.0).collect(), &part)?
        };
        // The jump is where the error is, so the close-up goes there while it is in view.
        let reach = (JUMP_AT - self.window.0).min(self.window.1 - JUMP_AT);
        let around_jump =
            (self.scenario.truth.family == Family::Jump && reach > 0.0).then_some((JUMP_AT - reach, JUMP_AT + reach));
        let shown = if self.scenario.noise > 0.0 { 300 } else { MOST_SEPARATE_CELLS };
        Ok(Drawing {
            scales: trial.measured.scales,
            truth,
            at_truth,
            data: if rows.len() > shown { Vec::new() } else { rows.map(|row| (x[row], y[row])).collect() },
            whole,
            is_envelope,
            close: close_up(&trial, around_jump.unwrap_or(self.window), &watch.part(0.9, 1.0))?,
        })
    }

    fn is_quick(&self) -> bool {
        is_quick(&self.scenario, self.n)
    }
}
