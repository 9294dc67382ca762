//! What the lengthscales and the nugget minimise: fit/σ² + N·log σ² + size − 2·log p(λ).

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::covariance::Gram;
use super::error::within_reach;
use super::posterior::Demand;
use super::solver::dense::Dense;
use super::solver::{self, Checked, Evidence, Gradient, Residuals, Solver, filter};
use super::{Covariance, Criterion, Error, Kernel, Model, Posterior, Problem};
use crate::numeric::cholesky::Blocked;
use crate::numeric::scan::Height;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// The objective at one covariance, in the problem's unit.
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
    pub fn objective(&self, problem: &Problem) -> f64 {
        self.height.value + self.count * problem.unit_squared().ln()
    }
}

#[derive(Clone)]
pub struct Objective<'a> {
    pub problem: &'a Problem,
    pub model: &'a Model,
    pub demand: Demand,
    /// The least noise variance σ²η that an estimated nugget may give: that of the data's rounding.
    pub noise_floor: Wide,
    pub watch: Watch,
    /// Evaluations so far and about how many are expected, for progress.
    pace: (Arc<AtomicUsize>, f64),
}

impl<'a> Objective<'a> {
    pub fn new(problem: &'a Problem, model: &'a Model, demand: Demand, watch: &Watch) -> Self {
        Self { problem, model, demand, noise_floor: Wide::ZERO, watch: watch.silent(), pace: (Arc::default(), 1.0) }
    }

    /// Reports progress to `watch` as if `expected` evaluations did most of the work.
    pub fn paced(self, watch: &Watch, expected: usize) -> Self {
        Self { watch: watch.clone(), pace: (Arc::default(), expected as f64), ..self }
    }

    pub fn with_demand(&self, demand: Demand) -> Self {
        Self { demand, ..self.clone() }
    }

    /// The same objective on other rows, without progress.
    pub fn on<'b>(&self, problem: &'b Problem) -> Objective<'b>
    where
        'a: 'b,
    {
        Objective { noise_floor: self.noise_floor, ..Objective::new(problem, self.model, self.demand, &self.watch) }
    }

    fn tick(&self) -> Result<Watch, Error> {
        let done = self.pace.0.fetch_add(1, Ordering::Relaxed) as f64 / self.pace.1;
        self.watch.progress(if done < 0.8 { done } else { 1.0 - 0.16 / done })?;
        Ok(self.watch.silent())
    }

    pub fn given_scale(&self) -> Option<Wide> {
        self.model.scale.given().map(|scale| Wide::from(scale) / self.problem.unit_squared())
    }

    fn assemble(&self, covariance: &Covariance, (fit, size, count): (Wide, f64, f64), errors: (f64, f64)) -> Score {
        let least = if self.noise_floor.is_zero() { Wide::ZERO } else { self.noise_floor / covariance.nugget };
        let scale = self.given_scale().unwrap_or((fit / count).max(least));
        let mut score = Score { fit, size, count, scale, height: Height { value: 0.0, error: 0.0 } };
        let penalty: f64 =
            self.model.prior.iter().flat_map(|prior| covariance.lengthscales.iter().map(|&l| prior.penalty(l))).sum();
        let misfit = score.misfit();
        score.height =
            Height { value: misfit + count * scale.ln() + size + penalty, error: errors.0 * misfit + errors.1 };
        score
    }

    pub fn likelihood_score(&self, covariance: &Covariance, evidence: &Evidence) -> Score {
        self.assemble(
            covariance,
            (evidence.data_fit, evidence.log_det, self.problem.degrees_of_freedom()),
            evidence.errors,
        )
    }

    fn left_out_score(&self, covariance: &Covariance, left_out: &Checked<Residuals>) -> Score {
        let parts = (left_out.value.sum_of_squares(0), left_out.value.log_variances, self.problem.len() as f64);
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
        let posterior = Posterior::new(self.problem, covariance, self.demand, &self.tick()?)?;
        within_reach(self.score_of(covariance, &posterior))
    }

    pub fn height(&self, covariance: &Covariance) -> Result<Option<Height>, Error> {
        Ok(self.score(covariance)?.map(|score| score.height))
    }

    /// Whether many covariances with this kernel cost little more than one.
    pub fn has_lanes(&self, kernel: Kernel) -> bool {
        self.model.criterion == Criterion::Ml && solver::is_markov(self.problem, kernel)
    }

    /// The evidence at many covariances, through SIMD lanes where the kernel allows, and on all cores.
    pub fn evidences(&self, covariances: &[Covariance]) -> Result<Vec<Option<Evidence>>, Error> {
        let alone = |covariance| {
            let watch = self.tick()?;
            within_reach(Posterior::new(self.problem, covariance, self.demand, &watch)?.evidence(&watch))
        };
        if !covariances.iter().all(|c| c.kernel == covariances[0].kernel && solver::is_markov(self.problem, c.kernel)) {
            return self.each(covariances, alone);
        }
        let packed = |chunk| {
            self.tick()?;
            let check = |(evidence, covariance): (Evidence, _)| {
                if self.demand.accepts(evidence.checked().error, self.problem.len()) {
                    Ok(Some(evidence))
                } else {
                    alone(covariance)
                }
            };
            filter::evidences(self.problem, chunk).into_iter().zip(chunk).map(check).collect::<Result<Vec<_>, Error>>()
        };
        Ok(covariances.par_chunks(filter::LANES).map(packed).collect::<Result<Vec<_>, Error>>()?.concat())
    }

    /// `f` at each covariance: on all cores, unless so many solvers at once would fill the memory.
    pub fn each<'c, T: Send>(
        &self,
        covariances: &'c [Covariance],
        f: impl Fn(&'c Covariance) -> Result<T, Error> + Send + Sync,
    ) -> Result<Vec<T>, Error> {
        let large = covariances.iter().any(|c| solver::is_large(self.problem, c.kernel));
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

    /// The height by a dense `f64` solve and, unless it is above `ceiling`, its exact gradient.
    pub fn with_gradient(
        &self,
        covariance: &Covariance,
        with_order: bool,
        ceiling: f64,
    ) -> Result<Option<(Height, Option<Gradient>)>, Error> {
        let (watch, gram) = (self.tick()?, Gram::new(self.problem.data.points(), covariance, with_order));
        let dense = Dense::<Blocked, _>::new(self.problem, covariance, gram, &watch)?;
        let Some(dense) = dense.filter(|dense| self.demand.accepts(dense.evidence().error, self.problem.len())) else {
            return Ok(None);
        };
        let score = self.score_by(covariance, &dense)?;
        if score.height.value > ceiling {
            return Ok(Some((score.height, None)));
        }
        let mut gradient =
            dense.gradient(self.model.criterion, score.scale.to_f64(), covariance.lengthscales.len(), &watch)?;
        if self.given_scale().is_none() {
            // On the noise floor σ² moves as 1/η. Off it σ² is at its best, and this is zero.
            gradient.nugget += score.misfit() - score.count;
        }
        for (slope, &lengthscale) in gradient.lengthscales.iter_mut().zip(&covariance.lengthscales) {
            *slope += self.model.prior.map_or(0.0, |prior| prior.penalty_slope(lengthscale));
        }
        Ok(Some((score.height, Some(gradient))))
    }
}
