//! Predicting rows of a series from those on one side of them.
//!
//! Parameters fitted to the whole series already know how far it goes. So a forecast takes its mean and σ² from the
//! rows that it knows, and λ and the nugget too wherever those rows reject the fitted ones.

use rayon::prelude::*;

use super::folds::Miss;
use super::record::Fit;
use crate::gp::error::within_reach;
use crate::gp::solver::{self, Forecast};
use crate::gp::{Accuracy, Error, Posterior, Response, estimate};
use crate::numeric::scattered;
use crate::numeric::watch::Watch;

/// The shares of the rows after which λ and the nugget are looked at again. Forecasts start at the first.
pub const EPOCHS: [f64; 4] = [1.0 / 3.0, 0.5, 0.625, 0.75];
/// Over this many λ, a part of the series tells its parameters as well as the whole.
const SETTLED: f64 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Forwards,
    Backwards,
}

impl Fit {
    /// Each row's z, in no particular unit, when predicted from those before it. The first has none.
    pub(crate) fn one_step_z(&self, watch: &Watch) -> Result<Vec<f64>, Error> {
        // Replicates are sorted by y, which would be a pattern. So one of each is taken, at a rank that varies.
        let (x, mut first) = (self.response.data.x(), 0);
        let one_of = |(site, rows): (usize, &[f64])| {
            first += rows.len();
            first - 1 - (scattered(site) * rows.len() as f64) as usize
        };
        let rows: Vec<usize> = x.chunk_by(|a, b| a == b).enumerate().map(one_of).collect();
        let single = (rows.len() < x.len()).then(|| self.response.select(&rows));
        let response = single.as_ref().unwrap_or(&self.response);
        let posterior = Posterior::new(response, &self.estimate.covariance, self.accuracy().for_tests(), watch)?;
        Ok(posterior.one_step_ahead(watch)?.z.split_off(1))
    }

    /// For each `(known, row)`, in rising order of `known`, the row's miss when predicted from the first `known`
    /// rows. Backwards, both count from the last row.
    pub(crate) fn forecasts(
        &self,
        direction: Direction,
        asked: &[(usize, usize)],
        watch: &Watch,
    ) -> Result<Vec<Miss>, Error> {
        let Some(calibration) = self.calibration() else { return Ok(Vec::new()) };
        let mirrored = (direction == Direction::Backwards).then(|| self.response.mirrored());
        let response = mirrored.as_ref().unwrap_or(&self.response);
        let whole = calibration.evidence.data_fit / response.degrees_of_freedom();
        let is_estimated = self.model.scale.given().is_none() && !calibration.raised;
        let miss = |(&(_, row), forecast): (&(usize, usize), Forecast)| {
            let scale =
                if is_estimated { calibration.band_scale() * forecast.scale / whole } else { calibration.band_scale() };
            Miss {
                row: if mirrored.is_some() { response.len() - 1 - row } else { row },
                miss: forecast.miss * response.unit,
                sd: (scale * forecast.variance).sqrt().to_f64(),
            }
        };
        Ok(asked.iter().zip(self.forecasts_by_epoch(response, asked, &watch.silent())?).map(miss).collect())
    }

    fn forecasts_by_epoch(
        &self,
        response: &Response,
        asked: &[(usize, usize)],
        watch: &Watch,
    ) -> Result<Vec<Forecast>, Error> {
        let epoch =
            |pair: &(usize, usize)| EPOCHS[1..].partition_point(|share| share * response.len() as f64 <= pair.0 as f64);
        let epochs: Vec<&[(usize, usize)]> = asked.chunk_by(|a, b| epoch(a) == epoch(b)).collect();
        let span = response.data.x()[response.len() - 1] - response.data.x()[0];
        let is_settled =
            self.estimate.covariance.main.lengthscales.iter().all(|lengthscale| SETTLED * lengthscale < span);
        let revised = |pairs: &&[(usize, usize)]| {
            if is_settled {
                return Ok(None);
            }
            let known = response.select(&(0..pairs[0].0).collect::<Vec<_>>());
            estimate::revised(&self.objective(Accuracy::FLOAT, watch).on(&known), &self.estimate)
        };
        let revised: Vec<_> = if solver::is_large(response, self.covariance()) {
            epochs.iter().map(revised).collect::<Result<_, _>>()?
        } else {
            epochs.par_iter().map(revised).collect::<Result<_, _>>()?
        };
        let under = |covariance, accuracy, pairs| {
            Posterior::new(response, covariance, accuracy, watch)?.forecasts(pairs, watch)
        };
        let (mut all, mut done) = (under(&self.estimate.covariance, self.accuracy().for_tests(), asked)?, 0);
        for (pairs, covariance) in epochs.into_iter().zip(&revised) {
            let own = covariance.as_ref().map(|covariance| under(covariance, self.accuracy().for_tests(), pairs));
            if let Some(own) = own.map(within_reach).transpose()?.flatten() {
                all[done..done + pairs.len()].copy_from_slice(&own);
            }
            done += pairs.len();
        }
        Ok(all)
    }
}
