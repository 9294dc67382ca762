//! What the lengthscales and the nugget minimise: fit/σ² + N·log σ² + size − 2·log p(λ).

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::gp::error::within_reach;
use crate::gp::factor::Checked;
use crate::gp::model::{Parameter, Role};
use crate::gp::solver::{self, Evidence, Residuals, Solver, Wanted};
use crate::gp::{Accuracy, Covariance, Criterion, Error, Model, Posterior, Prior, Response};
use crate::numeric::descent::Ground;
use crate::numeric::scan::Height;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// The objective at one covariance, in the response's unit.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    /// rᵀC⁻¹r, or Σ z² left out.
    pub fit: Wide,
    /// log det C, or Σ log of the variances left out.
    pub size: f64,
    pub count: f64,
    /// The σ² used: given, or the best allowed.
    pub scale: Wide,
    pub height: Height,
}

impl Score {
    /// fit/σ².
    pub fn misfit(&self) -> f64 {
        if self.fit.is_zero() { 0.0 } else { (self.fit / self.scale).to_f64() }
    }

    /// The objective with y in its own units.
    pub fn objective(&self, response: &Response) -> f64 {
        self.height.value + self.count * response.unit_squared().ln()
    }
}

/// −2·log p over the lengthscales of every kernel.
fn penalty(prior: Prior, covariance: &Covariance) -> f64 {
    let lengthscales = covariance.parameters().into_iter().filter(|own| matches!(own.0.role, Role::Lengthscale(_)));
    let is_kernel = |term: usize| term == 0 || covariance.added[term - 1].form.correlation().is_some();
    lengthscales.filter(|own| is_kernel(own.0.term)).map(|own| prior.penalty(own.1)).sum()
}

#[derive(Clone)]
pub struct Objective<'a> {
    pub response: &'a Response,
    pub model: &'a Model,
    pub accuracy: Accuracy,
    /// The least noise variance σ²η that an estimated nugget may give: that of the data's rounding.
    pub noise_floor: Wide,
    pub watch: Watch,
    /// Evaluations so far and about how many are expected, for progress.
    pace: (Arc<AtomicUsize>, f64),
}

impl<'a> Objective<'a> {
    pub fn new(response: &'a Response, model: &'a Model, accuracy: Accuracy, watch: &Watch) -> Self {
        Self { response, model, accuracy, noise_floor: Wide::ZERO, watch: watch.silent(), pace: (Arc::default(), 1.0) }
    }

    /// Reports progress to `watch` as if `expected` evaluations did most of the work.
    pub fn paced(self, watch: &Watch, expected: usize) -> Self {
        Self { watch: watch.clone(), pace: (Arc::default(), expected as f64), ..self }
    }

    pub fn with_accuracy(&self, accuracy: Accuracy) -> Self {
        Self { accuracy, ..self.clone() }
    }

    /// The same objective on other rows, without progress.
    pub fn on<'b>(&self, response: &'b Response) -> Objective<'b>
    where
        'a: 'b,
    {
        Objective { noise_floor: self.noise_floor, ..Objective::new(response, self.model, self.accuracy, &self.watch) }
    }

    fn tick(&self) -> Result<Watch, Error> {
        let done = self.pace.0.fetch_add(1, Ordering::Relaxed) as f64 / self.pace.1;
        self.watch.progress(if done < 0.8 { done } else { 1.0 - 0.16 / done })?;
        Ok(self.watch.silent())
    }

    pub fn given_scale(&self) -> Option<Wide> {
        self.model.scale.given().map(|scale| Wide::from(scale) / self.response.unit_squared())
    }

    fn assemble(&self, covariance: &Covariance, (fit, size, count): (Wide, f64, f64), errors: (f64, f64)) -> Score {
        let least = if self.noise_floor.is_zero() { Wide::ZERO } else { self.noise_floor / covariance.nugget };
        let known = self.response.known_scale(covariance).map(|scale| scale / self.response.unit_squared());
        let scale = self.given_scale().or(known).unwrap_or((fit / count).max(least));
        let mut score = Score { fit, size, count, scale, height: Height { value: 0.0, error: 0.0 } };
        let penalty = self.model.prior.map_or(0.0, |prior| penalty(prior, covariance));
        let misfit = score.misfit();
        // A search compares heights by their usual errors.
        let error = (errors.0 * misfit + errors.1) / solver::MARGIN;
        score.height = Height { value: misfit + count * scale.ln() + size + penalty, error };
        score
    }

    pub fn likelihood_score(&self, covariance: &Covariance, evidence: &Evidence) -> Score {
        self.assemble(
            covariance,
            (evidence.data_fit, evidence.log_det, self.response.degrees_of_freedom()),
            (evidence.fit_error, evidence.log_det_error),
        )
    }

    fn left_out_score(&self, covariance: &Covariance, left_out: &Checked<Residuals>) -> Score {
        let parts = (left_out.value.sum_of_squares(0), left_out.value.log_variances, self.response.len() as f64);
        self.assemble(covariance, parts, (left_out.error, left_out.error))
    }

    pub fn score_of(&self, covariance: &Covariance, posterior: &Posterior) -> Result<Score, Error> {
        let watch = self.watch.silent();
        Ok(match self.model.criterion {
            Criterion::Ml => self.likelihood_score(covariance, &posterior.evidence(&watch)?),
            Criterion::Cv => self.left_out_score(covariance, &posterior.leave_one_out(&watch)?),
        })
    }

    /// The score from one solver, whatever its accuracy.
    pub fn score_by(&self, covariance: &Covariance, solver: &dyn Solver) -> Result<Score, Error> {
        Ok(match self.model.criterion {
            Criterion::Ml => self.likelihood_score(covariance, &solver.evidence().value),
            Criterion::Cv => self.left_out_score(covariance, &solver.leave_one_out(&self.watch.silent())?),
        })
    }

    /// `None` where precision does not reach.
    pub fn score(&self, covariance: &Covariance) -> Result<Option<Score>, Error> {
        let posterior = Posterior::new(self.response, covariance, self.accuracy, &self.tick()?)?;
        within_reach(self.score_of(covariance, &posterior))
    }

    pub fn height(&self, covariance: &Covariance) -> Result<Option<Height>, Error> {
        Ok(self.score(covariance)?.map(|score| score.height))
    }

    /// Whether many covariances like this one cost little more than one.
    pub fn has_lanes(&self, covariance: &Covariance) -> bool {
        self.model.criterion == Criterion::Ml && solver::is_markov(self.response, covariance)
    }

    /// The evidence at many covariances, through SIMD lanes where the kernel allows, and on all cores.
    pub fn evidences(&self, covariances: &[Covariance]) -> Result<Vec<Option<Evidence>>, Error> {
        let alone = |covariance| {
            let watch = self.tick()?;
            within_reach(Posterior::new(self.response, covariance, self.accuracy, &watch)?.evidence(&watch))
        };
        if covariances.is_empty() || !solver::has_lanes(self.response, covariances) {
            return self.each(covariances, alone);
        }
        let packed = |chunk| {
            self.tick()?;
            let check = |(evidence, covariance): (Checked<Evidence>, _)| {
                if self.accuracy.accepts(evidence.error, self.response.len()) {
                    Ok(Some(evidence.value))
                } else {
                    alone(covariance)
                }
            };
            solver::evidences_in_lanes(self.response, chunk)
                .into_iter()
                .zip(chunk)
                .map(check)
                .collect::<Result<Vec<_>, Error>>()
        };
        Ok(covariances
            .par_chunks(solver::lanes(&covariances[0]))
            .map(packed)
            .collect::<Result<Vec<_>, Error>>()?
            .concat())
    }

    /// `f` at each covariance: on all cores, unless so many solvers at once would fill the memory.
    pub fn each<'c, T: Send>(
        &self,
        covariances: &'c [Covariance],
        f: impl Fn(&'c Covariance) -> Result<T, Error> + Send + Sync,
    ) -> Result<Vec<T>, Error> {
        let large = covariances.iter().any(|c| solver::is_large(self.response, c));
        if large { covariances.iter().map(f).collect() } else { covariances.par_iter().map(f).collect() }
    }

    pub fn heights(&self, covariances: &[Covariance]) -> Result<Vec<Option<Height>>, Error> {
        if self.model.criterion == Criterion::Cv {
            return self.each(covariances, |covariance| self.height(covariance));
        }
        let height =
            |(evidence, covariance): (Option<Evidence>, _)| Some(self.likelihood_score(covariance, &evidence?).height);
        Ok(self.evidences(covariances)?.into_iter().zip(covariances).map(height).collect())
    }

    /// The height by a dense `f64` solve and, unless it is above `ceiling`, the derivatives that are wanted.
    pub fn with_gradient(
        &self,
        covariance: &Covariance,
        wanted: Wanted,
        ceiling: f64,
    ) -> Result<Option<Ground>, Error> {
        let (watch, free, model) = (self.tick()?, wanted.parameters, self.model);
        let has_curvature = model.criterion == Criterion::Ml
            && model.prior.is_none()
            && !free.is_empty()
            && !free.contains(&Parameter::ORDER);
        let wanted = Wanted { curvature: wanted.curvature && has_curvature, ..wanted };
        let dense = solver::with_gradient(self.response, covariance, free.contains(&Parameter::ORDER), &watch)?;
        let Some(dense) = dense.filter(|dense| self.accuracy.accepts(dense.evidence().error, self.response.len()))
        else {
            return Ok(None);
        };
        let score = self.score_by(covariance, &dense)?;
        if score.height.value > ceiling {
            return Ok(Some(Ground::new(score.height, Vec::new())));
        }
        let (mut gradient, curvature) = dense.gradient(self.model.criterion, score.scale.to_f64(), wanted, &watch)?;
        for ((slope, parameter), value) in gradient.iter_mut().zip(free).zip(covariance.values(free)) {
            *slope += match parameter.role {
                // Where the noise is known or on its floor, σ² moves as 1/η. Elsewhere σ² is at its best, and this is zero.
                Role::Nugget if self.given_scale().is_none() => score.misfit() - score.count,
                Role::Lengthscale(_) => self.model.prior.map_or(0.0, |prior| prior.penalty_slope(value)),
                _ => 0.0,
            };
        }
        let curvature = curvature.map(|with_scale| self.as_scale_follows(with_scale, free, &score));
        Ok(Some(Ground { height: score.height, gradient, curvature }))
    }

    /// The curvature in the `free` parameters, from that in them and ln σ².
    fn as_scale_follows(&self, curvature: DMatrix<f64>, free: &[Parameter], score: &Score) -> DMatrix<f64> {
        let last = free.len();
        let scale_slope = |j: usize| match self.given_scale() {
            Some(_) => 0.0,
            None if score.scale == score.fit / score.count => -curvature[(j, last)] / curvature[(last, last)],
            None => -f64::from(free[j] == Parameter::NUGGET),
        };
        let moves = DMatrix::from_fn(last + 1, last, |i, j| if i == last { scale_slope(j) } else { f64::from(i == j) });
        moves.transpose() * &curvature * moves
    }
}
