//! Predictions of rows that were held out, whichever split or program made them.

use crate::gp::fit::Miss;
use crate::gp::{Data, Points};
use crate::numeric::dot;
use crate::numeric::stats::mean;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub y: f64,
    /// y less the predicted mean.
    pub miss: f64,
    /// The band's half-width over its multiplier: the sd, for a normal band.
    pub sd: f64,
    /// How many of those y lies from the band's middle.
    pub z: f64,
    /// Its interval score if the band is not normal and that is known; otherwise NaN.
    pub interval: f64,
    pub line: u32,
    /// Rows of one block were held out together, so that their errors may move together.
    pub block: u32,
}

#[derive(Clone, Debug)]
pub struct HeldOut {
    pub at: Points,
    pub rows: Vec<Row>,
    /// How many independent rows these are worth, in judging what chance can do.
    pub independent: f64,
    /// Whether the predictions claim a normal distribution, and not just a band.
    pub is_normal: bool,
}

impl HeldOut {
    /// A fit's misses of its own rows, each with its block. They count as one row for each block.
    pub fn of_misses(data: &Data, misses: impl Iterator<Item = (Miss, usize)>) -> Self {
        let one = |(miss, block): (Miss, usize)| {
            let (y, line) = (data.y()[miss.row], data.line(miss.row) as u32);
            (
                miss.row,
                Row { y, miss: miss.miss, sd: miss.sd, z: miss.z, interval: miss.interval, line, block: block as u32 },
            )
        };
        let (indices, rows): (Vec<usize>, Vec<Row>) = misses.filter(|pair| !pair.0.z.is_nan()).map(one).unzip();
        let held_out = Self { at: data.points().select(&indices), rows, independent: 0.0, is_normal: true };
        Self { independent: held_out.blocks() as f64, ..held_out }
    }

    /// Rows that count for as much as the correlation of their z allows: along each input, and within blocks.
    pub fn measured(at: Points, rows: Vec<Row>, is_normal: bool) -> Self {
        let mut held_out = Self { at, rows, independent: 0.0, is_normal };
        let along = |input| serial_dependence(&held_out.z_along(held_out.at.input(input)));
        let dependence = (0..held_out.at.inputs()).map(along).fold(held_out.block_dependence(), f64::max);
        held_out.independent = (held_out.len() as f64 / dependence).max(1.0);
        held_out
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn each(&self, pick: impl Fn(&Row) -> f64) -> Vec<f64> {
        self.rows.iter().map(pick).collect()
    }

    /// How much more a mean over the rows varies than if they were independent.
    pub fn dependence(&self) -> f64 {
        self.len() as f64 / self.independent
    }

    /// Each row's key and z, in order of the key.
    pub fn sorted_by(&self, keys: &[f64]) -> Vec<(f64, f64)> {
        let mut sorted: Vec<(f64, f64)> = keys.iter().zip(&self.rows).map(|(&key, row)| (key, row.z)).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        sorted
    }

    pub fn z_along(&self, keys: &[f64]) -> Vec<f64> {
        self.sorted_by(keys).into_iter().map(|pair| pair.1).collect()
    }

    pub fn select(&self, indices: &[usize]) -> Self {
        Self { at: self.at.select(indices), rows: indices.iter().map(|&index| self.rows[index]).collect(), ..*self }
    }

    fn blocks(&self) -> usize {
        let mut blocks: Vec<u32> = self.rows.iter().map(|row| row.block).collect();
        blocks.sort_unstable();
        blocks.dedup();
        blocks.len()
    }

    /// 1 + (m − 1)·ρ² for blocks of m rows whose z have correlation ρ.
    fn block_dependence(&self) -> f64 {
        let (mut products, mut pairs, mut squares) = (0.0, 0.0, 0.0);
        for block in self.sorted_by(&self.each(|row| row.block.into())).chunk_by(|a, b| a.0 == b.0) {
            let (sum, own) = block.iter().fold((0.0, 0.0), |(sum, own), row| (sum + row.1, own + row.1 * row.1));
            (products, squares) = (products + sum * sum - own, squares + own);
            pairs += (block.len() * (block.len() - 1)) as f64;
        }
        let correlation = products / pairs / (squares / self.len() as f64);
        (1.0 + pairs / self.len() as f64 * correlation * correlation).max(1.0)
    }
}

/// How much more a mean of z² varies than if the z were independent: 1 + 2·Σρₖ², over the lags until ρ is lost in
/// chance. Lags go in growing strides, so that the time stays near linear however far the correlation reaches.
pub fn serial_dependence(z: &[f64]) -> f64 {
    // A bias is a fault of its own, and no reason to take the rows for fewer.
    let centre = mean(z);
    let z: Vec<f64> = z.iter().map(|z| z - centre).collect();
    let (total, chance) = (dot(&z, &z), 1.0 / z.len() as f64);
    let (mut dependence, mut lag, mut lost) = (1.0, 1, 0);
    while lag < z.len() && lost < 3 {
        let (square, stride) = ((dot(&z, &z[lag..]) / total).powi(2), 1 + lag / 8);
        if square > 4.0 * chance {
            dependence += 2.0 * stride as f64 * (square - chance);
        } else {
            lost += 1;
        }
        lag += stride;
    }
    dependence
}
