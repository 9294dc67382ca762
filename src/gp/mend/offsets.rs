//! Offsets that the rows at one place, batch or station share.

use super::attempt::{Attempt, Offer, Workshop};
use crate::gp::error::within_reach;
use crate::gp::estimate::{Estimate, Status};
use crate::gp::model::Mend;
use crate::gp::model::terms::Offsets;
use crate::gp::model::{Form, Term};
use crate::gp::places::{Places, Sharing};
use crate::gp::ruler::Ruler;
use crate::gp::{Accuracy, Correlation, Covariance, Data, Error, Geometry, Kernel, Posterior};
use crate::numeric::stats::mean;

/// A kernel that is 1 within a place and 0 between two. Where no places are shared, it is 1 within a category.
fn offsets(data: &Data, sharing: Option<Sharing>) -> Offsets {
    /// In least gaps, a λ over which nothing is shared; and in links, one that spans a cluster.
    const NIL: f64 = 1e-3;
    const LINKS: f64 = 3.0;
    let link = if let Some(Sharing::Clusters(link) | Sharing::Runs(_, link)) = sharing { link } else { 0.0 };
    let is_swept = |input: usize| {
        sharing
            .map_or(!data.points().is_category(input), |own| matches!(own, Sharing::Runs(swept, _) if swept == input))
    };
    let mut lengthscales = vec![0.0; data.inputs()];
    for (input, weight) in Ruler::new(data).inputs() {
        lengthscales[input] = match data.spacing(input) {
            spacing if is_swept(input) => spacing.span / f64::EPSILON,
            spacing if link == 0.0 => NIL * spacing.least,
            _ => LINKS * link / weight,
        };
    }
    let kernel = Kernel::Matern(if link == 0.0 { 0.5 } else { 1.5 });
    Offsets(Correlation { kernel, geometry: Geometry::Product, lengthscales })
}

impl Workshop<'_> {
    /// The log density of whole places left out, in the units of the transformed y. Each place counts once.
    pub(super) fn of_new_places(&self, attempt: &Attempt, places: &Places) -> Result<f64, Error> {
        const FOLDS: usize = 5;
        const ENOUGH_ROWS: usize = 200;
        let (response, covariance) = (attempt.response(), &attempt.estimate.covariance);
        let mut scores = Vec::new();
        for fold in 0..FOLDS {
            let (asked, kept): (Vec<usize>, Vec<usize>) =
                (0..response.len()).partition(|&row| places.of(row) % FOLDS == fold);
            let asked: Vec<usize> = asked.iter().copied().step_by(asked.len().div_ceil(ENOUGH_ROWS).max(1)).collect();
            let at = response.data.points().select(&asked);
            let posterior = Posterior::new(&response.select(&kept), covariance, Accuracy::FLOAT, &self.watch)?;
            let Some(predicted) = within_reach(posterior.predict(&at, &self.watch))? else { return Ok(f64::NAN) };
            scores.extend(asked.iter().enumerate().map(|(i, &row)| {
                let variance = attempt.scale * predicted.variances[i] * predicted.unit.to_f64() + attempt.noise(row);
                -((response.values[row] - predicted.means[i]).powi(2) / variance + variance.ln()) / 2.0
            }));
        }
        Ok(mean(&scores) * places.count as f64)
    }

    /// Without offsets the kernel has had to be rough or short to pass through each place, so a smooth one is tried too.
    pub(super) fn with_offsets(&self, from: &Attempt, sharing: Option<Sharing>) -> Result<Option<Offer>, Error> {
        /// What the variance must gain in log likelihood.
        const PRICE: f64 = 2.5;
        let (data, own) = (&from.response().timed, &from.estimate);
        let term = Term { variance: 0.1, form: Form::Offsets(offsets(data, sharing)) };
        let with_term = Covariance { added: [&own.covariance.added[..], &[term]].concat(), ..own.covariance.clone() };
        let mut starts = vec![Estimate { covariance: with_term, ..own.clone() }];
        if self.model.lengthscales.is_none() {
            let mut smooth = starts[0].clone();
            smooth.statuses.fill(Status::Found);
            smooth.estimated_order = false;
            let main = &mut smooth.covariance.main;
            main.kernel = self.model.given_kernels().first().copied().unwrap_or(Kernel::Matern(2.5));
            main.lengthscales.iter_mut().enumerate().for_each(|(input, own)| *own = data.spacing(input).span / 2.0);
            smooth.covariance.nugget = self.model.nugget.unwrap_or(smooth.covariance.nugget.clamp(1e-6, 1.0));
            starts.push(smooth);
        }
        let attempts = starts.iter().map(|start| self.attempt(from.response(), start, from.mends.and(Mend::Offsets)));
        let attempts: Vec<Option<Attempt>> = attempts.collect::<Result<_, _>>()?;
        // On a near tie the smooth kernel, whose offsets are the larger, is the safer reading.
        let merit = |(index, own): &(usize, Attempt)| own.likelihood + *index as f64;
        let best = attempts.into_iter().flatten().enumerate().max_by(|a, b| merit(a).total_cmp(&merit(b)));
        Ok(best.map(|(_, attempt)| Offer { attempt, price: PRICE }))
    }
}
