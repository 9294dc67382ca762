//! The estimate of λ against the noise that the model allows for.

use crate::gp::Status;
use crate::gp::error::within_reach;
use crate::gp::{Fit, Model};
use crate::numeric::spaced;
use crate::numeric::watch::Watch;
use crate::study::data::Subject;
use crate::study::{Cache, Error, Partial, Study};

/// In units of σ, as in Karvonen and Oates's Figure 4.
pub const MOST_NOISE: f64 = 0.7;
const STEPS: usize = 141;

#[derive(Clone, Debug, PartialEq)]
pub struct NoiseSweep {
    /// Its own nugget plays no part.
    pub subject: Subject,
    /// Which of the lengthscales is reported.
    pub slot: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct NoiseRow {
    /// The noise sd over σ, whose square is the nugget.
    pub noise: f64,
    pub lengthscale: Option<f64>,
    pub status: Status,
}

impl Study for NoiseSweep {
    type Output = Vec<NoiseRow>;

    fn run(&self, cache: &Cache, watch: &Watch, partial: Partial<Vec<NoiseRow>>) -> Result<Vec<NoiseRow>, Error> {
        let (data, mut rows) = (self.subject.source.load(&cache.data)?.data, Vec::new());
        for noise in spaced(0.0, MOST_NOISE, STEPS) {
            watch.progress(noise / MOST_NOISE)?;
            let model = Model { nugget: Some(noise * noise), ..self.subject.model.clone() };
            let fit = match within_reach(Fit::without_band(data.clone(), &model, &watch.silent())) {
                // Rows that repeat an x have no fit without noise, but have one with it.
                Err(_) if noise == 0.0 => None,
                fit => fit?,
            };
            let estimate = fit.and_then(|fit| fit.lengthscales().get(self.slot).copied());
            let (lengthscale, status) = estimate.unwrap_or((None, Status::BeyondPrecision));
            rows.push(NoiseRow { noise, lengthscale, status });
            if data.len() > 16 {
                partial(rows.clone());
            }
        }
        Ok(rows)
    }

    fn is_quick(&self) -> bool {
        false
    }
}
