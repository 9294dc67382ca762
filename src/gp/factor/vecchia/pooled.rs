//! The rows at one place as their weighted mean, so that replicates cost no more than their places.
//!
//! The differences from that mean are noise alone, and independent of it.

use std::ops::Range;

use crate::gp::factor::Columns;

pub struct Pooled {
    /// For each place, Σ 1/noise over its rows, in nuggets.
    weights: Vec<f64>,
    /// For each column and place, the weighted mean less the level.
    pub means: Vec<Vec<f64>>,
    nugget: f64,
}

fn each(rows: &Range<u32>) -> impl Iterator<Item = usize> {
    rows.clone().map(|row| row as usize)
}

impl Pooled {
    pub fn new(columns: &Columns, places: &[Range<u32>], nugget: f64) -> Self {
        let weight = |row: usize| 1.0 / columns.data.noise(row);
        let weights: Vec<f64> = places.iter().map(|rows| each(rows).map(weight).sum()).collect();
        let means = columns.all.iter().map(|column| {
            let mean = |(rows, total): (&Range<u32>, &f64)| match rows.len() {
                1 => column.value(rows.start as usize) - column.level,
                _ => each(rows).map(|row| weight(row) * (column.value(row) - column.level)).sum::<f64>() / total,
            };
            places.iter().zip(&weights).map(mean).collect()
        });
        Self { means: means.collect(), weights, nugget }
    }

    /// The variance of the noise in a place's mean.
    pub fn noise(&self, place: usize) -> f64 {
        self.nugget / self.weights[place]
    }

    /// Adds the differences' part of ZᵀC⁻¹Z to `sums`, and gives their part of log det C.
    pub fn add_within(&self, columns: &Columns, places: &[Range<u32>], sums: &mut [f64]) -> f64 {
        let (count, mut log_det) = (columns.all.len(), 0.0);
        for (place, rows) in places.iter().enumerate().filter(|own| own.1.len() > 1) {
            log_det -= self.noise(place).ln();
            for row in each(rows) {
                let (noise, off) = (self.nugget * columns.data.noise(row), |j: usize| {
                    columns.all[j].value(row) - columns.all[j].level - self.means[j][place]
                });
                sums.iter_mut()
                    .enumerate()
                    .for_each(|(index, sum)| *sum += off(index / count) * off(index % count) / noise);
                log_det += noise.ln();
            }
        }
        log_det
    }

    /// From how each place's mean is missed by the other places, how each row is by all the other rows.
    pub fn by_row(
        &self,
        columns: &Columns,
        places: &[Range<u32>],
        misses: &[Vec<f64>],
        variances: &[f64],
    ) -> (Vec<Vec<f64>>, Vec<f64>) {
        let (mut own, mut spreads) = (vec![vec![0.0; columns.data.len()]; misses.len()], vec![0.0; columns.data.len()]);
        for (place, rows) in places.iter().enumerate() {
            let (total, of_f) = (self.weights[place], variances[place] - self.noise(place));
            for row in each(rows) {
                // The other rows here, as one observation of f, take this share in its prediction.
                let (weight, is_alone) = (1.0 / columns.data.noise(row), rows.len() == 1);
                let share = if is_alone { 0.0 } else { of_f / (of_f + self.nugget / (total - weight)) };
                spreads[row] = if is_alone { variances[place] } else { (1.0 - share) * of_f + self.nugget / weight };
                for (j, column) in columns.all.iter().enumerate() {
                    let off = column.value(row) - column.level - self.means[j][place];
                    own[j][row] = (1.0 - share) * (misses[j][place] + off)
                        + if is_alone { 0.0 } else { share * off * total / (total - weight) };
                }
            }
        }
        (own, spreads)
    }
}
