//! σ̂² on every 2nd, 4th, 8th… point. It is flat in N if the kernel's smoothness fits the data.

use std::sync::Arc;

use super::record::Fit;
use crate::gp::scales::Scales;
use crate::gp::{Accuracy, Error, Posterior};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

const FEWEST_PLACES: usize = 10;

/// The estimates at one density, as multiples of the σ² of the band.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Level {
    pub n: usize,
    pub ml: f64,
    pub cv: f64,
}

impl Fit {
    /// From all the rows down. The kernel, λ and η stay as fitted.
    pub(crate) fn thinning(&self, watch: &Watch) -> Result<Vec<Level>, Error> {
        let Some(calibration) = &self.calibration else { return Ok(Vec::new()) };
        let (data, relative) = (&self.response.data, |scale: Option<Wide>| {
            scale.map_or(f64::NAN, |scale| (scale / calibration.scale).to_f64())
        });
        let mut levels =
            vec![Level { n: data.len(), ml: relative(calibration.scales.ml), cv: relative(calibration.scales.cv) }];
        let places = data.len() - data.repeated_rows().len();
        if self.neighbours().is_some() {
            return Ok(levels);
        }
        for stride in
            (1..).map(|power| 1 << power).take_while(|stride| places / stride >= FEWEST_PLACES && !data.has_slopes())
        {
            // Averaging over where the thinning starts takes out much of the noise, which large files do not have.
            let starts = if places / stride > 10_000 || data.len() > 100_000 { 1 } else { stride.min(4) };
            let one = |start: usize| {
                let response = self.response.of_other(Arc::new(data.thinned(stride, start * stride / starts)))?;
                let quiet = watch.silent();
                let posterior = Posterior::new(
                    &response,
                    &self.estimate.covariance,
                    if self.method.refine { Accuracy::VISIBLE } else { Accuracy::FLOAT },
                    &quiet,
                )?;
                let scales =
                    Scales::new(&response, &posterior.evidence(&quiet)?, &posterior.leave_one_out(&quiet)?.value, 0);
                Ok(Level { n: response.len(), ml: relative(scales.ml), cv: relative(scales.cv) })
            };
            watch.progress(1.0 - 2.0 / stride as f64)?;
            let all = match (0..starts).map(one).collect::<Result<Vec<Level>, Error>>() {
                Err(Error::BeyondPrecision | Error::Collinear) => break,
                all => all?,
            };
            let mean = |pick: fn(&Level) -> f64| all.iter().map(pick).sum::<f64>() / starts as f64;
            levels.push(Level {
                n: mean(|level| level.n as f64).round() as usize,
                ml: mean(|level| level.ml),
                cv: mean(|level| level.cv),
            });
        }
        Ok(levels)
    }
}
