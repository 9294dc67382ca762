//! Editing view 2's points, by key or by pointer. The selected one is counted from 1.

use super::actions::next;
use super::state::State;
use crate::figure::Point;
use crate::gp::MOST_PRECISE_ROWS;
use crate::settings::Settings;
use crate::study::lengthscale::DataShape;

/// The points as they are shown, if they can be edited: a file's cannot, nor the grid's.
pub fn shown(settings: &Settings) -> Option<Vec<Point>> {
    let (inputs, y) =
        settings.example().table().ok().filter(|_| !settings.uses_file && settings.shape != DataShape::Grid)?;
    Some(inputs[0].iter().copied().zip(y).collect())
}

/// Makes these the user's own points, and selects the one at `x`, if they are fit to be.
fn adopt(settings: &mut Settings, mut points: Vec<Point>, x: Option<f64>) {
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_in_range = points.iter().all(|point| point.0.abs() <= 1e6 && point.1.abs() <= 1e6);
    if (2..=MOST_PRECISE_ROWS).contains(&points.len()) && points.is_sorted_by(|a, b| a.0 < b.0) && is_in_range {
        settings.point = points.iter().position(|point| Some(point.0) == x).map(|index| index + 1);
        (settings.points, settings.moves, settings.epsilon) = (Some(points), Vec::new(), 0.0);
    }
}

/// The points and the index of the selected one, or of the last.
fn selected(settings: &Settings) -> Option<(Vec<Point>, usize)> {
    let points = shown(settings)?;
    let index = settings.point.unwrap_or(usize::MAX).min(points.len()) - 1;
    Some((points, index))
}

pub fn add(settings: &mut Settings, point: Point) {
    if let Some(points) = shown(settings) {
        adopt(settings, [&points[..], &[point]].concat(), Some(point.0));
    }
}

pub fn move_selected(settings: &mut Settings, to: impl FnOnce(Point) -> Point) {
    let Some((mut points, index)) = selected(settings) else { return };
    let moved = to(points[index]);
    if moved != points[index] {
        points[index] = moved;
        adopt(settings, points, Some(moved.0));
    }
}

/// To the power of ten below `step`, so that the command that reproduces the screen stays short.
pub fn snapped(value: f64, step: f64) -> f64 {
    let decimals = (-step.log10()).ceil().clamp(0.0, 12.0) as usize;
    format!("{value:.decimals$}").parse::<f64>().unwrap_or(value) + 0.0
}

pub fn select(state: &mut State, forwards: bool) {
    let count = if state.settings.uses_file { 0 } else { state.settings.example().values() };
    let options: Vec<Option<usize>> = [None].into_iter().chain((1..=count).map(Some)).collect();
    state.settings.point = next(&options, &state.settings.point, forwards);
}

/// With none selected, the last point moves.
pub fn raise(state: &mut State, upwards: bool) {
    let (last, settings) = (state.settings.example().values(), &mut state.settings);
    if settings.uses_file {
        return;
    }
    let point = *settings.point.get_or_insert(last);
    let so_far: f64 = settings.moves.extract_if(.., |moved| moved.0 == point).map(|moved| moved.1).sum();
    let by = ((so_far * 10.0).round() + if upwards { 1.0 } else { -1.0 }) / 10.0;
    settings.moves.extend((by != 0.0).then_some((point, by.clamp(-1e6, 1e6))));
    settings.moves.sort_by_key(|moved| moved.0);
}

/// By a sixtieth of the axis, and over any point that is in the way.
pub fn slide(state: &mut State, rightwards: bool) {
    let ((low, high), taken) = (state.settings.span, shown(&state.settings).unwrap_or_default());
    let step = crate::figure::round_step((high - low) / 60.0);
    move_selected(&mut state.settings, |(x, y)| {
        let mut places = (1..=taken.len())
            .map(|steps| snapped(x + steps as f64 * if rightwards { step } else { -step }, step / 10.0));
        (
            places
                .find(|&place| taken.iter().all(|other| other.0 != place))
                .filter(|place| (low..=high).contains(place))
                .unwrap_or(x),
            y,
        )
    });
}

/// Halfway from the selected point to the next, or to the one before the last.
pub fn insert(state: &mut State, _: bool) {
    let Some((points, index)) = selected(&state.settings) else { return };
    let (a, b) = (points[index.min(points.len() - 2)], points[(index + 1).min(points.len() - 1)]);
    add(&mut state.settings, (snapped((a.0 + b.0) / 2.0, (b.0 - a.0) / 10.0), (a.1 + b.1) / 2.0));
}

pub fn delete(state: &mut State, _: bool) {
    if let Some((mut points, index)) = selected(&state.settings) {
        points.remove(index);
        adopt(&mut state.settings, points, None);
    }
}
