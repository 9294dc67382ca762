//! Where a truth is observed.

use std::f64::consts::TAU;

use rand::RngExt;

use super::{Stream, generator};

/// The points a cell at which coverage is defined.
pub const POINTS_A_CELL: usize = 16;

/// How many grid cells the explorer's path has in each of `n` cells: 16, but at least 2¹⁶ and at most 2²¹ in all.
pub fn refinement(n: usize) -> usize {
    let wanted = POINTS_A_CELL * (1usize << 12).div_ceil(n);
    wanted.min((1 << 21) / n).max(2)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Design {
    /// x = 1/N, …, 1.
    Even,
    /// Each even point moved back by up to two thirds of a gap.
    Jittered,
    /// Uniform, without repeats.
    Random,
    /// Random, and 19 times as dense in four clusters as between them.
    Clustered,
}

impl Design {
    /// Whether the largest gap stays within a fixed multiple of the smallest, as the theorems need.
    pub fn is_quasi_uniform(self) -> bool {
        matches!(self, Self::Even | Self::Jittered)
    }

    /// `n` rising places on a grid of `refinement`·n cells. They lie on its 16 points a cell if it has
    /// more, so a finer path does not move them. An uneven design needs a refinement of 2 or more.
    pub fn places(self, n: usize, refinement: usize, seed: u64) -> Vec<usize> {
        let (each, stride) = split(refinement);
        let (cells, mut rng) = (n * each, generator(seed, Stream::Design, n as u64));
        let mut places: Vec<usize> = match self {
            Self::Even => return (1..=n).map(|i| i * refinement).collect(),
            Self::Jittered => (1..=n).map(|i| i * each - rng.random_range(0..=2 * each as u32 / 3) as usize).collect(),
            Self::Random | Self::Clustered => {
                let mut wanted = n;
                let taken = |&place: &usize| {
                    let taken = rng.random::<f64>() * ((cells - place + 1) as f64) < wanted as f64;
                    wanted -= usize::from(taken);
                    taken
                };
                (1..=cells).filter(taken).collect()
            }
        };
        if self == Self::Clustered {
            let mut last = 0;
            for (i, place) in places.iter_mut().enumerate() {
                let x = *place as f64 / cells as f64;
                let warped = ((x + 0.9 * (4.0 * TAU * x).sin() / (4.0 * TAU)) * cells as f64).round() as usize;
                last = warped.clamp(last + 1, cells - (n - 1 - i));
                *place = last;
            }
        }
        places.iter().map(|place| place * stride).collect()
    }

    /// The grid steps between the points at which coverage is counted.
    pub fn stride(refinement: usize) -> usize {
        split(refinement).1
    }
}

fn split(refinement: usize) -> (usize, usize) {
    if refinement.is_multiple_of(POINTS_A_CELL) { (POINTS_A_CELL, refinement / POINTS_A_CELL) } else { (refinement, 1) }
}
