//! A model fitted to data.

use std::sync::Arc;

use super::caution::cautious;
use super::error::within_reach;
use super::leave_out::Miss;
use super::matched::Matched;
use super::objective::Objective;
use super::places::Places;
use super::posterior::Demand;
pub use super::predict::Prediction;
use super::prepare::prepare;
use super::resolution::resolution;
use super::ruler::Ruler;
use super::scales::Scales;
use super::search::{self, Estimate, Method, Noise, Status};
use super::solver::{Evidence, Residuals};
use super::structure::Trend;
use super::{Covariance, Criterion, Data, Error, Kernel, Model, Points, Posterior, Problem, Scale};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// Noise that is under this share of a point's predictive variance does not set the band.
pub const MATERIAL: f64 = 0.2;

/// The numbers of a fit that has a band.
#[derive(Clone, Debug)]
pub struct Measures {
    pub evidence: Evidence,
    pub left_out: Residuals,
    pub scales: Scales,
    /// The σ² that the checks test. For the matched band, which has none, it is CV's.
    pub scale: Wide,
    /// Whether that σ² was raised so that the noise is no less than the data's rounding.
    pub raised: bool,
    /// The nugget's share of the variance of a typical point left out.
    pub noise_share: f64,
    /// Whether σ² grows without end along with λ, while the band stays.
    pub scale_diverges: bool,
    pub matched: Option<Matched>,
    pub ruler: Ruler,
    pub places: Places,
    /// The covariance that keeps a band along inputs that few places have shown no effect of.
    pub cautious: Option<Covariance>,
    /// The misses of whole places, fold by fold, where rows share places or the fit was repeated without them.
    pub by_place: Option<Vec<Vec<Miss>>>,
    /// The mean of z² over whole places, under the σ² for single rows.
    pub at_new_places: Option<f64>,
    /// The mean of z² when the lengthscales too are estimated without each place, where places are few.
    pub optimism: Option<f64>,
    /// What the CV band's variance at a new place is multiplied by, to allow for those two.
    pub widening: f64,
}

impl Measures {
    /// The σ² that predictions at new places use.
    pub fn band_scale(&self) -> Wide {
        self.scale * self.widening
    }

    /// CV's σ² when whole places are left out, over that for single rows.
    pub fn cv_by_place(&self) -> Option<f64> {
        Some((self.scale * self.at_new_places? / self.scales.cv?).to_f64())
    }

    /// The σ² behind the noise, which rows that share a place show directly.
    pub(super) fn noise_scale(&self) -> Wide {
        if self.places.sharing.is_some() { self.scale } else { self.band_scale() }
    }
}

/// A model with everything estimated, ready to predict.
#[derive(Clone, Debug)]
pub struct Fit {
    pub(crate) problem: Problem,
    pub(crate) model: Model,
    pub(crate) estimate: Estimate,
    /// The other kernels that were tried, best first.
    pub(crate) runners_up: Vec<Estimate>,
    /// `None` where the band collapses.
    pub(crate) measures: Option<Measures>,
    /// The lines of rows that only repeated an earlier one, and were counted once.
    pub(crate) repeated_lines: Vec<usize>,
    /// The step to which y is rounded, where the nugget is estimated; otherwise 0.
    pub(crate) resolution: f64,
    pub(crate) method: Method,
}

impl Fit {
    /// Estimates whatever `model` leaves open.
    pub fn new(data: Data, model: &Model) -> Result<Self, Error> {
        Self::watched(Arc::new(data), model, &Watch::default())
    }

    pub(crate) fn watched(data: Arc<Data>, model: &Model, watch: &Watch) -> Result<Self, Error> {
        let split = match (model.nugget.is_none() || model.lengthscales.is_none(), data.inputs()) {
            (false, _) => 0.3,
            (true, 1) => 0.9,
            (true, _) => 0.7,
        };
        let measured = (2.0 * split + 1.0) / 3.0;
        let fit =
            Self::estimated(data, model, true, &watch.part(0.0, split))?.measured(&watch.part(split, measured))?;
        if fit.is_flattered() { fit.tested_by_refitting(&watch.part(measured, 1.0)) } else { Ok(fit) }
    }

    /// How exact its numbers must be.
    pub(super) fn demand(&self) -> Demand {
        if self.method.refine { Demand::FULL } else { Demand::FLOAT }
    }

    /// With a search that stays in `f64`, and no refits of its own.
    pub(super) fn quickly(
        data: Arc<Data>,
        model: &Model,
        tied_but: Option<usize>,
        watch: &Watch,
    ) -> Result<Self, Error> {
        Self::searched(data, model, Method { refine: false, tied_but }, watch)?.measured(watch)
    }

    /// The search alone. With `refine` it goes on in arbitrary precision where `f64` holds it back.
    pub(crate) fn estimated(data: Arc<Data>, model: &Model, refine: bool, watch: &Watch) -> Result<Self, Error> {
        Self::searched(data, model, Method { refine, tied_but: None }, watch)
    }

    fn searched(data: Arc<Data>, model: &Model, method: Method, watch: &Watch) -> Result<Self, Error> {
        let model = model.settled();
        let (problem, repeated_lines) = prepare(data, &model)?;
        let values = (0..problem.len()).filter(|&row| !problem.data.is_slope(row)).map(|row| problem.data.y()[row]);
        // A polynomial on even points lies on a lattice without any rounding.
        let may_be_rounded =
            model.nugget.is_none() && Trend::find(&problem).is_none_or(|trend| !trend.is_beyond_chance(&problem));
        let resolution = if may_be_rounded { resolution(&values.collect::<Vec<_>>()) } else { 0.0 };
        let mut estimates =
            search::estimate(&problem, &model, rounding_variance(resolution / problem.unit), method, watch)?;
        let estimate = estimates.remove(0);
        Ok(Self { problem, model, estimate, runners_up: estimates, measures: None, repeated_lines, resolution, method })
    }

    /// Everything that follows from the estimate, short of refitting.
    fn measured(self, watch: &Watch) -> Result<Self, Error> {
        let measures = if self.estimate.trend.is_none() { self.measure(&watch.part(0.0, 0.5))? } else { None };
        let mut fit = Self { measures, ..self };
        fit.cross_validate_by_place(&watch.part(0.5, 1.0))?;
        Ok(fit)
    }

    /// The objective that the search minimised.
    pub(crate) fn objective(&self, demand: Demand, watch: &Watch) -> Objective<'_> {
        let mut objective = Objective::new(&self.problem, &self.model, demand, watch);
        objective.noise_floor = rounding_variance(self.resolution / self.problem.unit);
        objective
    }

    fn measure(&self, watch: &Watch) -> Result<Option<Measures>, Error> {
        let covariance = &self.estimate.covariance;
        let posterior = self.posterior(&watch.part(0.0, 0.5))?;
        let (evidence, left_out) = (posterior.evidence(watch)?, posterior.leave_one_out(&watch.part(0.5, 1.0))?.value);
        drop(posterior);
        let scales = Scales::new(&self.problem, &evidence, &left_out, self.model.icv_ends);
        let estimated = scales.of(self.model.scale).or(scales.cv).unwrap_or(Wide::ZERO);
        let noise_share = (covariance.nugget.ln() - left_out.log_variances / self.problem.len() as f64).exp();
        let floored = self.resolution > 0.0 && self.model.scale.given().is_none() && noise_share > MATERIAL;
        let least = if floored { rounding_variance(self.resolution) / covariance.nugget } else { Wide::ZERO };
        let matched = (self.model.scale == Scale::Matched).then(|| Matched::of(&self.problem)).transpose()?;
        let (collapses, scale_diverges) = self.limit(&watch.silent())?;
        let scale = estimated.max(least);
        let ruler = Ruler::new(&self.problem.data);
        let places = Places::find(&self.problem.data, &ruler);
        let cautious = match self.tuned_on_few(&places) {
            Some(_) => cautious(&self.objective(self.demand().for_tests(), watch), &self.estimate)?,
            None => None,
        };
        let measures = Measures {
            evidence,
            left_out,
            scales,
            scale,
            raised: least > estimated,
            noise_share,
            scale_diverges,
            matched,
            ruler,
            places,
            cautious,
            by_place: None,
            at_new_places: None,
            optimism: None,
            widening: 1.0,
        };
        let vanishes = scale.is_zero() || matched.is_some_and(|matched| matched.is_empty());
        Ok((!collapses && !vanishes).then_some(measures))
    }

    /// As the unbounded lengthscales grow tenfold: whether the band shrinks, and whether σ² grows.
    fn limit(&self, watch: &Watch) -> Result<(bool, bool), Error> {
        let (far, statuses) = (&self.estimate.covariance, &self.estimate.statuses);
        if !statuses.contains(&Status::Unbounded) {
            return Ok((false, false));
        }
        let mut near = far.clone();
        near.lengthscales
            .iter_mut()
            .zip(statuses)
            .filter(|pair| *pair.1 == Status::Unbounded)
            .for_each(|pair| *pair.0 /= 10.0);
        if self.model.nugget.is_none() && statuses.iter().all(|&status| status == Status::Unbounded) {
            near.nugget *= 100f64.powf(far.kernel.smoothness().min(1.0));
        }
        let points = self.problem.data.points();
        let inside = |input| {
            let (low, high) = points.range(input);
            vec![low + (high - low) * 0.381_966_011]
        };
        let (probe, objective) =
            (Points::new((0..points.inputs()).map(inside).collect())?, self.objective(self.demand(), watch));
        let at = |covariance: &Covariance| {
            let posterior = Posterior::new(&self.problem, covariance, self.demand(), watch)?;
            let (scale, band) = (objective.score_of(covariance, &posterior)?.scale, posterior.predict(&probe, watch)?);
            Ok((scale * band.unit * band.variances[0], scale))
        };
        let (Some(far_end), Some(near_end)) = (within_reach(at(far))?, within_reach(at(&near))?) else {
            return Ok((false, false));
        };
        Ok((far.nugget == 0.0 && far_end.0 < near_end.0 * 0.8, far_end.1 > near_end.1 * 1.2))
    }

    pub(crate) fn posterior(&self, watch: &Watch) -> Result<Posterior<'_>, Error> {
        Posterior::new(&self.problem, &self.estimate.covariance, self.demand(), watch)
    }

    /// The kernel, as given or chosen.
    pub fn kernel(&self) -> Kernel {
        self.estimate.covariance.kernel
    }

    /// Each lengthscale and how it came about. One that tends to 0 or ∞, or is out of reach, has no value.
    pub fn lengthscales(&self) -> Vec<(Option<f64>, Status)> {
        let entry = |(&value, &status): (&f64, &Status)| {
            (matches!(status, Status::Fixed | Status::Found | Status::AtBound).then_some(value), status)
        };
        self.estimate.covariance.lengthscales.iter().zip(&self.estimate.statuses).map(entry).collect()
    }

    /// σ²η, the variance of the noise; `None` where the band collapses.
    pub fn noise_variance(&self) -> Option<f64> {
        (self.measures.as_ref()?.noise_scale() * self.estimate.covariance.nugget).representable()
    }

    /// The log likelihood at the given σ² or, where σ² is estimated, at the σ² that maximises it.
    pub fn log_likelihood(&self) -> Option<f64> {
        let model = Model { criterion: Criterion::Ml, prior: None, ..self.model.clone() };
        let mut objective = self.objective(Demand::FULL, &Watch::default());
        objective.model = &model;
        let score = objective.likelihood_score(&self.estimate.covariance, &self.measures.as_ref()?.evidence);
        Some(-(score.objective(&self.problem) + score.count * std::f64::consts::TAU.ln()) / 2.0)
            .filter(|v| v.is_finite())
    }

    pub(crate) fn is_all_noise(&self) -> bool {
        self.estimate.noise == Noise::Everything
    }
}

/// Rounding to a step adds noise of variance step²/12.
fn rounding_variance(step: f64) -> Wide {
    Wide::from(step).squared() / 12.0
}
