//! Which rows to hold out together: blocks among the data, and their outer parts.

use rayon::prelude::*;

use crate::gp::Points;
use crate::gp::fit::Fold;
use crate::gp::places::Places;
use crate::gp::ruler::Ruler;
use crate::numeric::extent;
use crate::numeric::stats::quantile;

/// Each row's block, of `count` that hold about as many whole places. The widest side is cut first.
pub fn blocks(points: &Points, places: &Places, ruler: &Ruler, count: usize) -> Vec<usize> {
    let (mut of_place, mut waiting) = (vec![0; places.count], vec![(places.first_rows(), 0..count)]);
    while let Some((mut rows, names)) = waiting.pop() {
        if names.len() == 1 || rows.len() < 2 {
            rows.iter().for_each(|&row| of_place[places.of(row)] = names.start);
            continue;
        }
        let width = |(input, weight): (usize, f64)| {
            let (low, high) = extent(rows.iter().map(|&row| points.input(input)[row])).unwrap_or_default();
            // Sides that differ only by rounding are equal, so that units cannot choose between them.
            (((high - low) * weight * 1e9).round() as u64, input)
        };
        let widest = ruler
            .inputs()
            .filter(|own| !points.is_category(own.0))
            .map(width)
            .max_by_key(|side| side.0)
            .map_or(0, |side| side.1);
        rows.par_sort_by(|&a, &b| points.input(widest)[a].total_cmp(&points.input(widest)[b]));
        let half = names.len() / 2;
        let upper = rows.split_off(rows.len() * half / names.len());
        waiting.extend([(rows, names.start..names.start + half), (upper, names.start + half..names.end)]);
    }
    (0..points.len()).map(|row| of_place[places.of(row)]).collect()
}

/// Each row's stretch of a single input, of those `width` long. A place lies whole in the stretch where it starts.
pub fn stretches(x: &[f64], places: &Places, width: f64) -> Vec<usize> {
    // The offset keeps the edges off evenly spaced points, where rounding would decide.
    let (first, start) = (places.first_rows(), x[0] - 0.381_966 * width);
    (0..x.len()).map(|row| ((x[first[places.of(row)]] - start) / width) as usize).collect()
}

/// One end of an input.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub input: usize,
    /// 1 for the high end, and −1 for the low.
    pub sign: f64,
}

/// `count` folds that between them leave out both ends of every input, each about `share` of the rows.
pub fn outskirts(points: &Points, ruler: &Ruler, count: usize, share: f64) -> Vec<(Fold, Vec<Edge>)> {
    let ends: Vec<Edge> = [1.0, -1.0]
        .into_iter()
        .flat_map(|sign| ruler.inputs().map(move |(input, _)| Edge { input, sign }))
        .filter(|end| !points.is_category(end.input))
        .collect();
    let count = count.min(ends.len());
    let fold = |fold: usize| {
        let own = ends.iter().skip(fold).step_by(count);
        let edge = |&Edge { input, sign }: &Edge| {
            let values: Vec<f64> = points.input(input).iter().map(|x| sign * x).collect();
            let top = values.iter().copied().fold(f64::MIN, f64::max);
            // An input with a few levels still loses its last.
            (input, sign, quantile(values, 1.0 - share / own.len() as f64).min(top.next_down()))
        };
        let edges: Vec<(usize, f64, f64)> = own.clone().map(edge).collect();
        let is_outer = |row: usize| edges.iter().any(|&(input, sign, edge)| sign * points.input(input)[row] > edge);
        (Fold::of(points.len(), is_outer), own.copied().collect())
    };
    (0..count).map(fold).collect()
}
