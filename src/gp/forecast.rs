//! Predicting rows of a series from those on one side of them.

use super::leave_out::Miss;
use super::{Error, Fit, Posterior};
use crate::numeric::watch::Watch;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Forwards,
    Backwards,
}

impl Fit {
    /// For each `(known, row)`, in rising order of `known`, the row's miss when predicted from the first `known`
    /// rows. Backwards, both count from the last row. The mean is estimated from those rows too.
    pub(crate) fn forecasts(
        &self,
        direction: Direction,
        asked: &[(usize, usize)],
        watch: &Watch,
    ) -> Result<Vec<Miss>, Error> {
        let Some(measures) = &self.measures else { return Ok(Vec::new()) };
        let mirrored = (direction == Direction::Backwards).then(|| self.problem.mirrored());
        let problem = mirrored.as_ref().unwrap_or(&self.problem);
        let forecasts = Posterior::new(problem, &self.estimate.covariance, self.demand().for_tests(), watch)?
            .forecasts(asked, watch)?;
        let miss = |(&(_, row), forecast): (&(usize, usize), &super::solver::Forecast)| Miss {
            row: if mirrored.is_some() { problem.len() - 1 - row } else { row },
            miss: forecast.miss * problem.unit,
            sd: (measures.band_scale() * forecast.variance).sqrt().to_f64(),
        };
        Ok(asked.iter().zip(&forecasts).map(miss).collect())
    }
}
