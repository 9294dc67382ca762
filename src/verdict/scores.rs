//! How good held-out predictions are. The three scores are proper, and lower is better.

use std::f64::consts::{PI, TAU};

use super::HeldOut;
use crate::numeric::stats::{band_multiplier, interval_score, mean, normal_tail, quantile, rms};

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Scores {
    pub n: usize,
    /// The share of the rows inside the band.
    pub coverage: f64,
    pub mean_z: f64,
    pub rms_z: f64,
    pub rmse: f64,
    /// The share of the rows' variance that the predictions explain.
    pub r2: f64,
    /// The band's width, plus 2/(1 − level) times each miss (Gneiting and Raftery).
    pub interval_score: f64,
}

impl HeldOut {
    pub fn coverage(&self, level: f64) -> f64 {
        let multiplier = band_multiplier(level);
        self.rows.iter().filter(|row| row.z.abs() <= multiplier).count() as f64 / self.len() as f64
    }

    /// What the band's width must be multiplied by to hold just the share `level`.
    pub fn needed_factor(&self, level: f64) -> f64 {
        quantile(self.each(|row| row.z.abs()), level) / band_multiplier(level)
    }

    pub fn scores(&self, level: f64) -> Scores {
        let (multiplier, centre) = (band_multiplier(level), mean(&self.each(|row| row.y)));
        let interval = |row: &super::Row| {
            let outside = if row.sd == 0.0 { row.miss.abs() } else { (row.z.abs() - multiplier).max(0.0) * row.sd };
            let as_normal = interval_score(2.0 * multiplier * row.sd, outside, level);
            if row.interval.is_nan() { as_normal } else { row.interval }
        };
        let rmse = rms(&self.each(|row| row.miss));
        Scores {
            n: self.len(),
            coverage: self.coverage(level),
            mean_z: mean(&self.each(|row| row.z)),
            rms_z: rms(&self.each(|row| row.z)),
            rmse,
            r2: 1.0 - (rmse / rms(&self.each(|row| row.y - centre))).powi(2),
            interval_score: mean(&self.each(interval)),
        }
    }

    /// The z of the normal that stands for a prediction: that with its mean and sd, or else with its band.
    fn normal_z(&self, row: &super::Row) -> f64 {
        if self.is_normal && row.miss != 0.0 { row.miss / row.sd } else { row.z }
    }

    /// The continuous ranked probability score of a normal: sd·(z·(2Φ(z) − 1) + 2φ(z) − 1/√π).
    pub fn crps(&self) -> f64 {
        mean(&self.each(|row| {
            let z = self.normal_z(row).abs();
            let density = (-z * z / 2.0).exp() / TAU.sqrt();
            let normal = row.sd * (z * (1.0 - 2.0 * normal_tail(z)) + 2.0 * density - 1.0 / PI.sqrt());
            if row.sd == 0.0 { row.miss.abs() } else { normal }
        }))
    }

    /// The negative log of the normal density.
    pub fn nlpd(&self) -> f64 {
        mean(&self.each(|row| (self.normal_z(row).powi(2) + TAU.ln()) / 2.0 + row.sd.ln()))
    }
}

impl Scores {
    /// R² with enough digits to tell it from 1.
    pub fn r2_text(&self) -> String {
        match self.r2 {
            _ if !self.r2.is_finite() => crate::text::UNKNOWN.into(),
            1.0 => "1".into(),
            0.999_99.. => "over 0.99999".into(),
            0.99.. => format!("{:.*}", (1.0 - (1.0 - self.r2).log10()).ceil().min(5.0) as usize, self.r2),
            -0.005..0.005 => "0.00".into(),
            -100.0.. => format!("{:.2}", self.r2),
            _ => crate::text::number(self.r2),
        }
    }
}
