//! σ̂² on every 2nd, 4th, 8th… point. It is flat in N if the kernel's smoothness fits the data.

use std::sync::Arc;

use crate::gp::error::within_reach;
use crate::gp::posterior::Demand;
use crate::gp::scales::Scales;
use crate::gp::{Error, Fit, Posterior, Problem};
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

/// From all the rows down. The kernel, λ and η stay as fitted.
pub fn levels(fit: &Fit, watch: &Watch) -> Result<Vec<Level>, Error> {
    let Some(measures) = &fit.measures else { return Ok(Vec::new()) };
    let (data, relative) =
        (&fit.problem.data, |scale: Option<Wide>| scale.map_or(f64::NAN, |scale| (scale / measures.scale).to_f64()));
    let mut levels = vec![Level { n: data.len(), ml: relative(measures.scales.ml), cv: relative(measures.scales.cv) }];
    let places = data.len() - data.repeated_rows().len();
    for stride in
        (1..).map(|power| 1 << power).take_while(|stride| places / stride >= FEWEST_PLACES && !data.has_slopes())
    {
        // Averaging over where the thinning starts takes out much of the noise, which large files do not have.
        let starts = if places / stride > 10_000 || data.len() > 100_000 { 1 } else { stride.min(4) };
        let one = |start: usize| {
            let problem = Problem::new(Arc::new(data.thinned(stride, start * stride / starts)), fit.model.mean)?;
            let quiet = watch.silent();
            let posterior = Posterior::new(&problem, &fit.estimate.covariance, Demand::VISIBLE, &quiet)?;
            let scales =
                Scales::new(&problem, &posterior.evidence(&quiet)?, &posterior.leave_one_out(&quiet)?.value, 0);
            Ok(Level { n: problem.len(), ml: relative(scales.ml), cv: relative(scales.cv) })
        };
        watch.progress(1.0 - 2.0 / stride as f64)?;
        let Some(all) = within_reach((0..starts).map(one).collect::<Result<Vec<Level>, Error>>())? else { break };
        let mean = |pick: fn(&Level) -> f64| all.iter().map(pick).sum::<f64>() / starts as f64;
        levels.push(Level {
            n: mean(|level| level.n as f64).round() as usize,
            ml: mean(|level| level.ml),
            cv: mean(|level| level.cv),
        });
    }
    Ok(levels)
}
