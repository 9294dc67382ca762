//! A family's posterior given some rows, for the sampler.

use super::family::Family;
use super::sampler::Target;
use crate::gp::estimate::Objective;
use crate::gp::{Accuracy, Covariance, Error, Model, Response};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// From the objective's height, in the units of y itself and up to a constant that all models of these rows share.
pub fn log_likelihood(height: f64, response: &Response) -> f64 {
    response.log_jacobian() - (height + response.degrees_of_freedom() * response.unit_squared().ln()) / 2.0
}

pub struct Likelihood<'a> {
    family: &'a Family,
    model: &'a Model,
    /// All the rows under each transform.
    responses: Vec<Response>,
    /// Under each, the log likelihood at height 0 and the rows that count.
    taken: Vec<(f64, Response)>,
    /// The variance of y's rounding.
    noise_floor: Wide,
    watch: Watch,
}

impl<'a> Likelihood<'a> {
    pub fn new(
        family: &'a Family,
        model: &'a Model,
        rows: &Response,
        noise_floor: Wide,
        watch: &Watch,
    ) -> Result<Self, Error> {
        let responses = family.transforms.iter().map(|&transform| rows.under(transform)).collect::<Result<_, _>>()?;
        Ok(Self { family, model, responses, taken: Vec::new(), noise_floor, watch: watch.silent() })
    }
}

impl Target for Likelihood<'_> {
    fn dimensions(&self) -> usize {
        self.family.dimensions()
    }

    fn take_rows(&mut self, count: usize) {
        let rows: Vec<usize> = (0..count).collect();
        let taken = self.responses.iter().map(|whole| whole.select(&rows));
        self.taken = taken.map(|own| (log_likelihood(0.0, &own), own)).collect();
    }

    fn log_likelihoods(&self, points: &[Vec<f64>]) -> Result<Vec<f64>, Error> {
        let (mut all, transforms): (_, Vec<usize>) =
            (vec![0.0; points.len()], points.iter().map(|own| self.family.transform(own)).collect());
        for (transform, (constant, response)) in self.taken.iter().enumerate() {
            let chosen: Vec<usize> = (0..points.len()).filter(|&index| transforms[index] == transform).collect();
            let covariances: Vec<Covariance> =
                chosen.iter().map(|&index| self.family.covariance(&points[index])).collect();
            let mut objective = Objective::new(response, self.model, Accuracy::FLOAT, &self.watch);
            objective.noise_floor = response.in_own_unit(self.noise_floor);
            for (index, height) in chosen.into_iter().zip(objective.heights(&covariances)?) {
                let own = height.map(|height| constant - height.value / 2.0 + self.family.adjustment(&points[index]));
                all[index] = own.filter(|value| value.is_finite()).unwrap_or(f64::NEG_INFINITY);
            }
        }
        Ok(all)
    }
}
