//! Which places each place is conditioned on: its nearest earlier ones, in a random order and the metric of λ.

use std::ops::Range;

use rayon::prelude::*;

use crate::gp::{Correlation, Data};
use crate::numeric::scattered;
use crate::numeric::tree::Tree;
use crate::numeric::watch::{Cancelled, Watch};

/// Stands where a place has fewer neighbours than the others.
pub const NOBODY: u32 = u32::MAX;
/// So many places are worked on between two reports of progress.
pub const BATCH: usize = 1 << 15;

/// Places are numbered in their random order.
#[derive(Debug)]
pub struct Plan {
    /// Each place's rows.
    pub rows: Vec<Range<u32>>,
    /// For each input, where its coordinate starts and what one of its units counts for.
    metric: Vec<(f64, f64)>,
    tree: Tree,
    /// Each place's neighbours and then itself, `width` numbers in all, with near places together.
    pub sets: Vec<u32>,
    pub width: usize,
}

impl Plan {
    pub fn new(data: &Data, kernel: &Correlation, neighbours: usize, watch: &Watch) -> Result<Self, Cancelled> {
        let (points, ends) = (data.points(), (1..=data.len()).filter(|&row| row == data.len() || !data.repeats(row)));
        let mut rows: Vec<Range<u32>> =
            ends.scan(0, |start, end| Some(std::mem::replace(start, end as u32)..end as u32)).collect();
        rows.par_sort_unstable_by_key(|own| scattered(own.start as usize).to_bits());
        let metric: Vec<(f64, f64)> =
            (0..points.inputs()).map(|input| (points.input(input)[0], 1.0 / kernel.lengthscale(input))).collect();
        let place = |own: &Range<u32>| {
            let row = own.start as usize;
            metric.iter().enumerate().map(move |(input, (start, rate))| (points.input(input)[row] - start) * rate)
        };
        let tree = Tree::new(&rows.iter().flat_map(place).collect::<Vec<f64>>(), points.inputs());
        let width = neighbours.min(rows.len() - 1) + 1;
        let mut sets = vec![NOBODY; width * rows.len()];
        for (batch, some) in sets.chunks_mut(BATCH * width).enumerate() {
            watch.progress((batch * BATCH) as f64 / rows.len() as f64)?;
            some.par_chunks_mut(width).enumerate().with_min_len(64).for_each(|(index, set)| {
                let (number, at) = tree.point(batch * BATCH + index);
                set.iter_mut()
                    .zip(tree.nearest(at, width - 1, number as usize, |_| true))
                    .for_each(|(slot, own)| *slot = own.1);
                set[width - 1] = number;
            });
        }
        Ok(Self { rows, metric, tree, sets, width })
    }

    /// How many places a new one is predicted from. More inputs need more, since few places are near in all of them.
    pub fn breadth(&self) -> usize {
        const IN_SPACE: usize = 80;
        const FOR_AN_INPUT: usize = 40;
        const MOST: usize = 320;
        let usual = if self.metric.len() <= 3 { IN_SPACE } else { (FOR_AN_INPUT * self.metric.len()).min(MOST) };
        usual.max(self.width).min(self.rows.len())
    }

    /// Those places. In a gap the nearest all lie on one side, so in space half come from ever thinner samples.
    pub fn around(&self, at: &[f64]) -> Vec<u32> {
        const THINNER: usize = 6;
        const SAMPLES: usize = 4;
        let at: Vec<f64> = at.iter().zip(&self.metric).map(|(x, (start, rate))| (x - start) * rate).collect();
        let (count, mut found) = (self.breadth(), Vec::new());
        for sample in (0..if self.metric.len() <= 3 { SAMPLES as u32 } else { 0 })
            .rev()
            .map(|level| self.rows.len() / THINNER.pow(level + 1))
        {
            let more = self.tree.nearest(&at, count / 2 / SAMPLES, sample, |number| !found.contains(&number));
            found.extend(more.into_iter().map(|own| own.1));
        }
        let rest = self.tree.nearest(&at, count - found.len(), self.rows.len(), |number| !found.contains(&number));
        found.extend(rest.into_iter().map(|own| own.1));
        found.resize(count, NOBODY);
        found
    }
}
