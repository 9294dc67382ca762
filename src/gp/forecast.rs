//! Predicting rows of a series from those on one side of them.
//!
//! Parameters fitted to the whole series already know how far it goes. So a forecast takes its mean and σ² from the
//! rows that it knows, and λ and the nugget too wherever those rows reject the fitted ones.

use rayon::prelude::*;

use super::fit::Measures;
use super::leave_out::Miss;
use super::posterior::Demand;
use super::solver::Forecast;
use super::{Error, Fit, Posterior, Problem, search};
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
        let (x, mut first) = (self.problem.data.x(), 0);
        let one_of = |(site, rows): (usize, &[f64])| {
            first += rows.len();
            first - 1 - (scattered(site) * rows.len() as f64) as usize
        };
        let rows: Vec<usize> = x.chunk_by(|a, b| a == b).enumerate().map(one_of).collect();
        let single = (rows.len() < x.len()).then(|| self.problem.select(&rows));
        let problem = single.as_ref().unwrap_or(&self.problem);
        let posterior = Posterior::new(problem, &self.estimate.covariance, self.demand().for_tests(), watch)?;
        Ok(posterior.one_step_ahead(watch)?.z.split_off(1))
    }

    /// For each `(known, row)`, in rising order of `known`, the row's miss when predicted from the first `known`
    /// rows. Backwards, both count from the last row.
    pub(crate) fn forecasts(
        &self,
        measures: &Measures,
        direction: Direction,
        asked: &[(usize, usize)],
        watch: &Watch,
    ) -> Result<Vec<Miss>, Error> {
        let mirrored = (direction == Direction::Backwards).then(|| self.problem.mirrored());
        let problem = mirrored.as_ref().unwrap_or(&self.problem);
        let whole = measures.evidence.data_fit / problem.degrees_of_freedom();
        let is_estimated = self.model.scale.given().is_none() && !measures.raised;
        let miss = |(&(_, row), forecast): (&(usize, usize), Forecast)| {
            let scale =
                if is_estimated { measures.band_scale() * forecast.scale / whole } else { measures.band_scale() };
            Miss {
                row: if mirrored.is_some() { problem.len() - 1 - row } else { row },
                miss: forecast.miss * problem.unit,
                sd: (scale * forecast.variance).sqrt().to_f64(),
            }
        };
        Ok(asked.iter().zip(self.forecasts_by_epoch(problem, asked, &watch.silent())?).map(miss).collect())
    }

    fn forecasts_by_epoch(
        &self,
        problem: &Problem,
        asked: &[(usize, usize)],
        watch: &Watch,
    ) -> Result<Vec<Forecast>, Error> {
        let epoch =
            |pair: &(usize, usize)| EPOCHS[1..].partition_point(|share| share * problem.len() as f64 <= pair.0 as f64);
        let epochs: Vec<&[(usize, usize)]> = asked.chunk_by(|a, b| epoch(a) == epoch(b)).collect();
        let span = problem.data.x()[problem.len() - 1] - problem.data.x()[0];
        let is_settled = self.estimate.covariance.lengthscales.iter().all(|lengthscale| SETTLED * lengthscale < span);
        let revised = |pairs: &&[(usize, usize)]| {
            if is_settled {
                return Ok(None);
            }
            let known = problem.select(&(0..pairs[0].0).collect::<Vec<_>>());
            search::revised(&self.objective(Demand::FLOAT, watch).on(&known), &self.estimate)
        };
        let revised: Vec<_> = if super::solver::is_large(problem, self.kernel()) {
            epochs.iter().map(revised).collect::<Result<_, _>>()?
        } else {
            epochs.par_iter().map(revised).collect::<Result<_, _>>()?
        };
        let under =
            |covariance, demand, pairs| Posterior::new(problem, covariance, demand, watch)?.forecasts(pairs, watch);
        let (mut all, mut done) = (under(&self.estimate.covariance, self.demand().for_tests(), asked)?, 0);
        for (pairs, covariance) in epochs.into_iter().zip(&revised) {
            let own = covariance.as_ref().map(|covariance| under(covariance, self.demand().for_tests(), pairs));
            if let Some(own) = own.map(super::error::within_reach).transpose()?.flatten() {
                all[done..done + pairs.len()].copy_from_slice(&own);
            }
            done += pairs.len();
        }
        Ok(all)
    }
}
