//! How far the estimate and the prediction move when the last y moves by ε.

use std::sync::Arc;

use rayon::prelude::*;

use crate::gp::Status;
use crate::gp::error::within_reach;
use crate::gp::{self, Fit, Kernel, Points};
use crate::numeric::extent;
use crate::numeric::stats::{hellinger, slope};
use crate::numeric::watch::Watch;
use crate::study::data::{Settled, Subject};
use crate::study::{Cache, Error, Partial, Study};

#[derive(Clone, Debug, PartialEq)]
pub struct Stability {
    pub subject: Subject,
    /// Where the predictions are compared.
    pub at: Option<Vec<f64>>,
    /// Without them, from a tenth to 10⁻⁸ of the range of y, or of its size if it is constant.
    pub perturbations: Option<Vec<f64>>,
    /// The input whose λ is reported.
    pub along: usize,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct StabilityRow {
    pub perturbation: f64,
    /// The estimate with ε added.
    pub lengthscale: Option<f64>,
    pub status: Status,
    /// Between the predictions with ε and with ε/2. Absent where a band collapses or rounding would make it up.
    pub hellinger: Option<f64>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Sweep {
    pub kernel: Kernel,
    pub nugget: f64,
    pub at: Vec<f64>,
    /// Of the estimate and of the distance against ε on log axes, over the four smallest ε that have one.
    pub lengthscale_slope: Option<f64>,
    pub hellinger_slope: Option<f64>,
    pub rows: Vec<StabilityRow>,
}

/// A prediction, and the Hellinger distance by which rounding and the search's tolerance may have moved it.
type Blurred = Option<((f64, f64), f64)>;

impl Stability {
    fn refit(
        &self,
        settled: &Settled,
        at: &Points,
        epsilon: f64,
        watch: &Watch,
    ) -> Result<((Option<f64>, Status), Blurred), gp::Error> {
        const LOST: ((Option<f64>, Status), Blurred) = ((None, Status::BeyondPrecision), None);
        let (data, row) = (&settled.response.data, settled.response.data.last_value());
        let moved = data.y()[row] + epsilon;
        // An ε that y cannot hold would only measure its rounding.
        if !(0.99..=1.01).contains(&((moved - data.y()[row]) / epsilon)) {
            return Ok(LOST);
        }
        let Some(fit) = within_reach(Fit::watched(Arc::new(data.with_value(row, moved)), &settled.model, watch))?
        else {
            return Ok(LOST);
        };
        let all = fit.lengthscales();
        let estimate = all[self.along.min(all.len() - 1)];
        let first =
            |predictions: Vec<gp::fit::Prediction>| predictions.first().and_then(|own| Some((own.mean, own.sd?)));
        let Some(best) = first(fit.predict_watched(at, watch)?).filter(|_| estimate.1 != Status::BeyondPrecision)
        else {
            return Ok((estimate, None));
        };
        let blur = first(fit.predict_nudged(at, watch)?).map_or(1.0, |near| hellinger(best, near))
            + f64::EPSILON * (best.0 / best.1).abs()
            + 1e-12;
        Ok((estimate, Some((best, blur))))
    }

    fn row(&self, settled: &Settled, at: &Points, perturbation: f64, watch: &Watch) -> Result<StabilityRow, gp::Error> {
        let pair: Vec<_> = [1.0, 0.5]
            .par_iter()
            .map(|share| self.refit(settled, at, perturbation * share, watch))
            .collect::<Result<_, _>>()?;
        let distance = pair[0].1.zip(pair[1].1).map(|(a, b)| (hellinger(a.0, b.0), a.1 + b.1));
        let hellinger = distance.filter(|(distance, blur)| *distance > 10.0 * blur).map(|distance| distance.0);
        Ok(StabilityRow { perturbation, lengthscale: pair[0].0.0, status: pair[0].0.1, hellinger })
    }
}

fn measured_slope(rows: &[StabilityRow], pick: impl Fn(&StabilityRow) -> Option<f64>) -> Option<f64> {
    let mut points: Vec<(f64, f64)> =
        rows.iter().filter_map(|row| Some((row.perturbation.abs().ln(), pick(row)?.ln()))).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    slope(&points[..points.len().min(4)])
}

impl Study for Stability {
    type Output = Sweep;

    fn run(&self, cache: &Cache, watch: &Watch, partial: Partial<Sweep>) -> Result<Sweep, Error> {
        let settled = self.subject.settled(false, &cache.data, &watch.part(0.0, 0.1))?;
        let place = self.at.clone().unwrap_or_else(|| super::probe(settled.response.data.points()));
        let at = Points::new(place.iter().map(|&x| vec![x]).collect())?;
        let (low, high) = extent(settled.response.data.y().iter().copied()).unwrap_or_default();
        let size = [high - low, high.abs(), 1.0]
            .into_iter()
            .find(|&size| size > 0.0)
            .map_or(0, |size| size.log10().floor() as i32);
        let perturbations =
            self.perturbations.clone().unwrap_or_else(|| (1..=8).map(|k| libm::exp10(f64::from(size - k))).collect());
        let (kernel, nugget) = (settled.covariance.main.kernel, settled.covariance.nugget);
        let mut sweep =
            Sweep { kernel, nugget, at: place, lengthscale_slope: None, hellinger_slope: None, rows: Vec::new() };
        for (index, &perturbation) in perturbations.iter().enumerate() {
            watch.progress(0.1 + 0.9 * index as f64 / perturbations.len() as f64)?;
            sweep.rows.push(self.row(&settled, &at, perturbation, &watch.silent())?);
            sweep.lengthscale_slope = measured_slope(&sweep.rows, |row| row.lengthscale);
            sweep.hellinger_slope = measured_slope(&sweep.rows, |row| row.hellinger);
            partial(sweep.clone());
        }
        Ok(sweep)
    }

    fn is_quick(&self) -> bool {
        false
    }
}
