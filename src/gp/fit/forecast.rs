//! Predicting rows of a series from those on one side of them.
//!
//! Parameters fitted to the whole series already know how far it goes. So a forecast takes its mean and σ² from the
//! rows that it knows, and λ and the nugget too wherever those rows reject the fitted ones.

use rayon::prelude::*;

use super::folds::Miss;
use super::plan::{Direction, Lead, Plan};
use super::record::Fit;
use crate::gp::error::within_reach;
use crate::gp::solver::{self, Forecast};
use crate::gp::{Accuracy, Error, Posterior, Response, estimate};
use crate::numeric::scattered;
use crate::numeric::watch::Watch;

/// Over this many λ, a part of the series tells its parameters as well as the whole.
const SETTLED: f64 = 1000.0;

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

    /// Forecasts from many origins, by distance from the furthest down to `step`. An averaged fit made its own when it
    /// was fitted, and only forwards.
    pub(crate) fn backtest(&self, direction: Direction, step: f64, watch: &Watch) -> Result<Vec<Lead>, Error> {
        let Some(calibration) = self.calibration() else { return Ok(Vec::new()) };
        if let Some(averaging) = &self.averaging {
            return Ok(if direction == Direction::Forwards { averaging.leads.clone() } else { Vec::new() });
        }
        let plan = Plan::new(self.data().x(), &calibration.places, step, direction);
        let mirrored = (direction == Direction::Backwards).then(|| self.response.mirrored());
        let response = mirrored.as_ref().unwrap_or(&self.response);
        let whole = calibration.evidence.data_fit / response.degrees_of_freedom();
        let is_estimated = self.model.scale.given().is_none() && !calibration.raised && !calibration.is_known;
        let miss = |(&(_, row), forecast): (&(usize, usize), Forecast)| {
            let scale =
                if is_estimated { calibration.band_scale() * forecast.scale / whole } else { calibration.band_scale() };
            let row = if mirrored.is_some() { response.len() - 1 - row } else { row };
            let miss = Miss::new(row, forecast.miss * response.unit, (scale * forecast.variance).sqrt().to_f64())
                .untransformed(self.data().y()[row], response.transform);
            self.with_tails(self.data(), miss)
        };
        let forecasts = self.forecasts_by_epoch(response, &plan, &watch.silent())?;
        Ok(plan.leads(&plan.asked.iter().zip(forecasts).map(miss).collect::<Vec<_>>()))
    }

    fn forecasts_by_epoch(&self, response: &Response, plan: &Plan, watch: &Watch) -> Result<Vec<Forecast>, Error> {
        let (asked, epochs) = (&plan.asked[..], plan.by_epoch());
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
