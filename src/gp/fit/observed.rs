//! The noise of one observation, where that is not the same for all.

use std::sync::Arc;

use super::folds::Miss;
use super::record::Fit;
use crate::gp::data::RowNoise;
use crate::gp::mend::Site;
use crate::gp::{Data, Error, Points};
use crate::numeric::watch::Watch;

/// What is known of the observations at some places.
#[derive(Clone, Copy)]
pub(super) enum Observed<'a> {
    /// Their stated errors; if there are none, each is taken to have the rms of the data's.
    New(&'a [f64]),
    /// They are these rows.
    Rows(&'a Data, &'a [usize]),
}

impl Fit {
    /// The variance of the noise at place `i`, in nuggets. `level` is the transformed value predicted there.
    pub(super) fn noise_factor(&self, (at, observed): (&Points, Observed), i: usize, level: f64) -> f64 {
        let Some(noise) = &self.mends.noise else { return 1.0 };
        let stated = match observed {
            Observed::Rows(data, rows) if !data.row_noise().factors.is_empty() => return data.noise(rows[i]),
            Observed::Rows(data, rows) => data.errors().get(rows[i]),
            Observed::New(errors) => errors.get(i),
        };
        let slope = || self.transform().slope(self.transform().undo(level), level).abs();
        let error =
            stated.map(|error| error * slope()).filter(|error| error.is_finite()).or(noise.known_sd).unwrap_or(0.0);
        noise.factor(Site { at: &|input| at.input(input)[i], level, error })
    }

    /// The sd of the noise in the units of y, at places with these medians. Empty unless it varies or was stated.
    pub(crate) fn noise_sds(&self, at: &Points, medians: impl Iterator<Item = f64>) -> Vec<f64> {
        let Some(calibration) = self.calibration().filter(|_| self.mends.noise.is_some()) else { return Vec::new() };
        let sd = |(i, y): (usize, f64)| {
            let transform = self.transform();
            let factor = self.noise_factor((at, Observed::New(&[])), i, transform.apply(y));
            (calibration.noise_scale() * self.covariance().nugget * factor).sqrt().to_f64()
                / transform.slope(y, transform.apply(y))
        };
        medians.enumerate().map(sd).collect()
    }

    /// Other data with this fit's noise, under which the rows that it set aside count for nothing.
    pub(super) fn weighed(&self, data: &Arc<Data>, watch: &Watch) -> Result<Arc<Data>, Error> {
        const NOTHING: f64 = 1e12;
        let is_even = self.mends.noise.is_none() && self.mends.outliers.is_empty();
        let Some(posteriors) = self.posteriors.as_ref().filter(|_| !is_even) else { return Ok(data.clone()) };
        let mut levels = posteriors.fitted.predict(data.points(), &watch.silent())?.means;
        self.response.restore(&mut levels, data.points());
        let factor = |(row, level): (usize, f64)| match self.mends.outliers.iter().any(|own| own.line == data.line(row))
        {
            true => NOTHING,
            false => self.noise_factor((data.points(), Observed::New(data.errors())), row, level),
        };
        let factors = levels.into_iter().enumerate().map(factor).collect();
        Ok(Arc::new(data.with_noise(RowNoise { factors, known_sd: self.data().row_noise().known_sd })))
    }

    /// A miss of one of these rows, with the z that it has under the noise's heavy tails.
    pub(super) fn with_tails(&self, data: &Data, miss: Miss) -> Miss {
        let Some((tails, calibration)) = self.mends.tails.as_ref().zip(self.calibration()) else { return miss };
        let (transform, predicted) = (self.transform(), data.y()[miss.row] - miss.miss);
        let noise = (calibration.noise_scale() * self.covariance().nugget * data.noise(miss.row)).sqrt().to_f64();
        let share = (noise / transform.slope(predicted, transform.apply(predicted)) / miss.sd).powi(2).min(1.0);
        if miss.z.is_finite() { Miss { z: tails.z((miss.z, share)), ..miss } } else { miss }
    }
}
