//! The backward pass (de Jong; Durbin and Koopman), for rows left out and for new places.
//!
//! Later rows tell of the state through r, for each column, and N. With m = P·h at a place, they add mᵀ·r to its mean
//! and take mᵀ·N·m from its variance. r and N go back across a step as a mean and a covariance do under Aᵀ.

use super::filter::Filter;
use super::lines::{Line, add_multiple, combine, get, inner, one_at_a_time, spread, zeros};
use super::moments::Moments;
use super::system::System;
use crate::gp::factor::{Columns, Kriged, Misses};
use crate::gp::model::terms::Terms;
use crate::numeric::pack::Pack;
use crate::numeric::vectorised;
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::wide::Wide;

/// The forward pass is kept only this many stops at a time, and redone from checkpoints.
const BLOCK: usize = 2048;

/// What is wanted of a sweep: some terms at rising places, or else every row left out.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub places: &'a [f64],
    pub terms: Terms,
}

/// A forward pass through rows and places in order of x.
#[derive(Clone)]
struct Walk {
    filter: Filter<1>,
    rows: usize,
    places: usize,
}

#[derive(Clone, Copy)]
enum Stop {
    Row(usize),
    Place(usize),
}

/// What the forward pass saw at each stop of a block.
#[derive(Default)]
struct Notes {
    /// The x that it came from and came to, and what was there.
    stops: Vec<(f64, f64, Stop)>,
    /// For each stop m; and the misses, then their variance.
    crosses: Vec<Line>,
    numbers: Vec<Pack<1>>,
}

vectorised! {
    fn walk_a_block(walk: &mut Walk, system: &mut System<1>, columns: &Columns, wanted: Wanted, notes: &mut Notes) {
        notes.stops.clear();
        notes.crosses.clear();
        notes.numbers.clear();
        for _ in 0..BLOCK {
            let (row, place, from) = (columns.data.x().get(walk.rows), wanted.places.get(walk.places), walk.filter.place);
            let stop = match place.filter(|place| row.is_none_or(|row| row > place)) {
                Some(&x) => {
                    walk.filter.move_to(system, x);
                    walk.filter.look(system, wanted.terms, |j| columns.all[j].basis.at(&[x]) - columns.all[j].level);
                    walk.places += 1;
                    Stop::Place(walk.places - 1)
                }
                None if row.is_none() => break,
                None => {
                    walk.filter.observe(system, columns, walk.rows);
                    walk.rows += 1;
                    Stop::Row(walk.rows - 1)
                }
            };
            notes.stops.push((from, walk.filter.place, stop));
            notes.crosses.extend_from_slice(&walk.filter.cross);
            notes.numbers.extend(walk.filter.misses.iter().chain([&walk.filter.variance]));
        }
    }
}

vectorised! {
    /// Writes the answers for one block, and returns whether there are any left to give.
    fn sweep_back(later: &mut Moments<1>, system: &mut System<1>, notes: &Notes, of_rows: bool, answers: &mut Misses<f64>) -> bool {
        let (size, count) = (system.sizes().1, answers.columns.len());
        let mut told = zeros::<1>(size);
        let seen = notes.crosses.chunks_exact(told.len()).zip(notes.numbers.chunks_exact(count + 1));
        for (&(from, x, stop), (cross, numbers)) in notes.stops.iter().zip(seen).rev() {
            let (misses, variance) = (&numbers[..count], numbers[count]);
            later.times(cross, &mut told);
            let explained = inner::<1>(cross, &told);
            match stop {
                Stop::Place(place) => {
                    (0..count).for_each(|j| answers.columns[j][place] = (misses[j] - inner::<1>(cross, later.mean(j))).get());
                    answers.variances[place] = (variance - explained).get();
                    if place == 0 {
                        return false;
                    }
                }
                Stop::Row(row) => {
                    // (C⁻¹)ₙₙ = 1/S + mᵀNm/S², and (C⁻¹z)ₙ = (v − mᵀr)/S.
                    let (weights, precision) = (system.weights(x, Terms::ALL), Pack::ONE / variance);
                    let diagonal = precision + explained * precision * precision;
                    for (j, &miss) in misses.iter().enumerate() {
                        let solved = (miss - inner::<1>(cross, later.mean(j))) * precision;
                        add_multiple(later.mean_mut(j), solved, weights);
                        if of_rows {
                            (answers.columns[j][row], answers.variances[row]) = ((solved / diagonal).get(), diagonal.get().recip());
                        }
                    }
                    // N ← N + h·gᵀ + g·hᵀ, with g = (C⁻¹)ₙₙ·h/2 − N·m/S.
                    combine(&mut told, weights, |g, h| spread(diagonal * 0.5) * h - g * spread(precision));
                    for i in 0..size {
                        let (h, g) = (spread(get::<1>(weights, i)), spread(get::<1>(&told, i)));
                        for ((entry, other_g), other_h) in later.row_mut(i).iter_mut().zip(&told).zip(weights) {
                            entry.0 = entry.0 + (h * other_g.0 + g * other_h.0);
                            one_at_a_time();
                        }
                    }
                }
            }
            if x > from {
                let step = system.step(Some(x - from));
                later.decay(&step.decays);
                for &(i, j, shear) in step.shears.iter().rev() {
                    later.shear(j, i, shear);
                }
            }
        }
        true
    }
}

/// The misses at the places wanted or, if there are none, of each row left out.
pub fn sweep(
    system: &mut System<1>,
    columns: &Columns,
    wanted: Wanted,
    watch: &Watch,
) -> Result<Kriged<f64>, Cancelled> {
    let (count, rows, of_rows) = (columns.all.len(), columns.data.len(), wanted.places.is_empty());
    let (blocks, mut notes) = ((rows + wanted.places.len()).div_ceil(BLOCK), Notes::default());
    let (mut walk, mut checkpoints) = (Walk { filter: Filter::new(system, count), rows: 0, places: 0 }, Vec::new());
    for block in 0..blocks {
        watch.progress(0.3 * block as f64 / blocks as f64)?;
        checkpoints.push(walk.clone());
        walk_a_block(&mut walk, system, columns, wanted, &mut notes);
    }
    let zeros = vec![0.0; if of_rows { rows } else { wanted.places.len() }];
    let (mut answers, mut later) =
        (walk.filter.checked(vec![zeros.clone(); count], zeros, rows), Moments::zero(system.sizes(), count));
    for (done, mut checkpoint) in checkpoints.into_iter().rev().enumerate() {
        watch.progress(0.3 + 0.7 * done as f64 / blocks as f64)?;
        if done > 0 {
            walk_a_block(&mut checkpoint, system, columns, wanted, &mut notes);
        }
        if !sweep_back(&mut later, system, &notes, of_rows, &mut answers) {
            break;
        }
    }
    // A variance is what is left of the filter's after a subtraction.
    let doubt = Wide::from(f64::EPSILON * (rows as f64).sqrt() * walk.filter.peak.get());
    Ok(Kriged { doubts: vec![doubt; wanted.places.len()], misses: answers })
}
