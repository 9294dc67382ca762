//! What a fit holds, and what it tells of itself.

use std::sync::Arc;

use super::calibration::Calibration;
use super::ensemble::{Ensemble, TESTED_DRAWS};
use super::folds::{Miss, scaled};
use super::plan::Lead;
use super::widening::Widening;
use crate::gp::estimate::{Estimate, Method, Noise, Objective, Status};
use crate::gp::mend::Mends;
use crate::gp::model::{Frame, Mend, Process, Transform, Warp};
use crate::gp::places::Places;
use crate::gp::polynomial::Polynomial;
use crate::gp::sizes::FEW_PLACES;
use crate::gp::solver::Residuals;
use crate::gp::{Accuracy, Covariance, Data, Error, Kernel, Model, Posterior, Response, solver};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// A fit's covariance, factored for some rows.
#[derive(Debug)]
pub(super) struct Posteriors {
    pub fitted: Posterior,
    /// Keeps a band along inputs that few places have shown no effect of.
    pub cautious: Option<Posterior>,
    /// The draws, which predict in its place if there are any.
    pub ensemble: Option<Ensemble>,
}

/// What a fit holds if it averages over its parameters.
#[derive(Clone, Debug, Default)]
pub(super) struct Averaging {
    pub draws: Vec<Process>,
    /// Whether they were free to differ in their transform.
    pub mixes_transforms: bool,
    /// The draws from the rows before each epoch of a backtest.
    pub earlier: Vec<Vec<Process>>,
    pub left_out: Vec<Miss>,
    pub leads: Vec<Lead>,
    pub widening: Widening,
    pub narrowing: Narrowing,
}

/// Few runs that are missed by less than their band allows narrow it by their rms z to this power.
#[derive(Clone, Copy, Debug)]
pub(super) struct Narrowing(pub f64);

impl Default for Narrowing {
    fn default() -> Self {
        Self(2.0 / 3.0)
    }
}

/// The model before any mend, and how it missed each row left out.
#[derive(Clone, Debug)]
pub struct Unmended {
    pub response: Response,
    pub covariance: Covariance,
    pub scale: Wide,
    pub misses: Vec<Miss>,
}

impl Unmended {
    /// `scale` is σ² in the response's unit, and `left_out` saves solving again.
    pub(super) fn new(
        response: Response,
        covariance: Covariance,
        scale: f64,
        left_out: Option<&Residuals>,
        watch: &Watch,
    ) -> Result<Self, Error> {
        let solved = || {
            Ok::<_, Error>(Posterior::new(&response, &covariance, Accuracy::FLOAT, watch)?.leave_one_out(watch)?.value)
        };
        let (left_out, scale) = (left_out.cloned().map_or_else(solved, Ok)?, response.unit_squared() * scale);
        let misses = (0..response.len()).map(scaled(&left_out, &response, scale)).collect();
        Ok(Self { response, covariance, scale, misses })
    }
}

/// A model with everything estimated, ready to predict.
#[derive(Clone, Debug)]
pub struct Fit {
    pub(super) model: Model,
    pub(super) response: Response,
    /// The lines of rows that only repeated an earlier one, and were counted once.
    pub(super) repeated_lines: Vec<usize>,
    /// The step to which y is rounded, where the nugget is estimated; otherwise 0.
    pub(super) rounding_step: f64,
    /// One that goes through all the data.
    pub(super) polynomial: Option<Polynomial>,
    pub(super) method: Method,
    pub(super) estimate: Estimate,
    /// The other kernels that were tried, best first.
    pub(super) runners_up: Vec<Estimate>,
    pub(super) mends: Mends,
    pub(super) unmended: Option<Arc<Unmended>>,
    /// `None` where the polynomial is the whole answer.
    pub(super) posteriors: Option<Arc<Posteriors>>,
    /// If there is any, `estimate` is the centre of its draws.
    pub(super) averaging: Option<Averaging>,
    /// `None` where the band collapses.
    pub(super) calibration: Option<Calibration>,
}

/// Rounding to a step adds noise of variance step²/12.
pub(super) fn rounding_variance(step: f64) -> Wide {
    Wide::from(step).squared() / 12.0
}

impl Fit {
    /// The kernel, as given or chosen. In a sum it is the main one.
    pub fn kernel(&self) -> Kernel {
        self.covariance().main.kernel
    }

    /// Each lengthscale and how it came about. One that tends to 0 or ∞, or is out of reach, has no value.
    pub fn lengthscales(&self) -> Vec<(Option<f64>, Status)> {
        let entry = |(&value, &status): (&f64, &Status)| status.with_value(value);
        self.covariance().main.lengthscales.iter().zip(self.statuses()).map(entry).collect()
    }

    /// σ²η, the variance of the noise; `None` where the band collapses. It is the typical one if the noise varies, and
    /// what is added to the stated errors if there are any.
    pub fn noise_variance(&self) -> Option<f64> {
        (self.calibration()?.noise_scale() * self.nugget()).representable()
    }

    /// That over σ².
    pub(crate) fn nugget(&self) -> f64 {
        self.covariance().nugget * self.mends.noise.as_ref().map_or(1.0, |noise| noise.extra)
    }

    pub(crate) fn mends(&self) -> &Mends {
        &self.mends
    }

    pub(crate) fn unmended(&self) -> Option<&Unmended> {
        self.unmended.as_deref()
    }

    /// On how many neighbours each place is conditioned, if the fit is an approximation.
    pub(crate) fn neighbours(&self) -> Option<usize> {
        self.response.approximation.as_ref().map(|own| own.neighbours)
    }

    pub(crate) fn frame(&self) -> &Frame {
        &self.response.frame
    }

    pub(crate) fn warp(&self) -> &Warp {
        &self.response.warp
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    /// Without the rows that were copies of others, or were set aside.
    pub(crate) fn data(&self) -> &Arc<Data> {
        &self.response.data
    }

    pub(crate) fn repeated_lines(&self) -> &[usize] {
        &self.repeated_lines
    }

    pub(crate) fn rounding_step(&self) -> f64 {
        self.rounding_step
    }

    /// A parameter that tends to 0 or ∞ has a value here at which the fit has reached its limit.
    pub(crate) fn covariance(&self) -> &Covariance {
        &self.estimate.covariance
    }

    pub(crate) fn statuses(&self) -> &[Status] {
        &self.estimate.statuses
    }

    pub(crate) fn noise(&self) -> Noise {
        self.estimate.noise
    }

    pub(crate) fn calibration(&self) -> Option<&Calibration> {
        self.calibration.as_ref()
    }

    pub(crate) fn is_all_noise(&self) -> bool {
        self.noise() == Noise::Everything
    }

    /// The nugget, if the data alone have one that they like best. All noise is sometimes only not ruled out.
    pub(crate) fn likeliest_nugget(&self) -> Option<f64> {
        self.estimate.likeliest_nugget.or((!self.is_all_noise()).then_some(self.covariance().nugget))
    }

    /// The swept input, if all the others share one lengthscale.
    pub(crate) fn tied_but(&self) -> Option<usize> {
        self.method.tied_but
    }

    /// The scale on which y is modelled, to which σ² and the noise variance refer. Where several are averaged, it is
    /// the likeliest.
    pub fn transform(&self) -> Transform {
        self.response.transform
    }

    /// The period of each season, shortest first.
    pub fn periods(&self) -> Vec<f64> {
        self.covariance().periods()
    }

    /// Over how many draws of the parameters it averages, if it does.
    pub(crate) fn draw_count(&self) -> Option<usize> {
        Some(self.averaging.as_ref()?.draws.len())
    }

    /// Whether it has only kernels, plugged in, on y itself.
    pub(crate) fn is_plain(&self) -> bool {
        let has_named_terms = self.covariance().added.len() + 1 == self.model.given_kernels().len().max(1);
        has_named_terms
            && !self.is_averaged()
            && self.transform() == Transform::NONE
            && self.mends.taken.is_empty()
            && self.frame().geometry.is_none()
            && self.neighbours().is_none()
    }

    pub(crate) fn mixes_transforms(&self) -> bool {
        self.averaging.as_ref().is_some_and(|averaging| averaging.mixes_transforms)
    }

    pub(crate) fn is_averaged(&self) -> bool {
        self.averaging.is_some()
    }

    /// What the backtest has added to the band ahead.
    pub(crate) fn widening_ahead(&self) -> Option<&Widening> {
        Some(&self.averaging.as_ref()?.widening)
    }

    pub(crate) fn is_cautious(&self) -> bool {
        self.posteriors.as_ref().is_some_and(|posteriors| posteriors.cautious.is_some())
    }

    /// Whether a solve takes O(N).
    pub(crate) fn is_markov(&self) -> bool {
        solver::is_markov(&self.response, self.covariance())
    }

    /// Whether the kernel starts at x = 0 and says nothing before it.
    pub(crate) fn has_origin(&self) -> bool {
        let is_free = self.kernel() == Kernel::Brownian && self.model.mean.is_restricted() && self.is_markov();
        let mut kernels = self.covariance().forms().filter_map(|form| Some(form.correlation()?.kernel));
        !is_free && kernels.any(|kernel| !kernel.is_stationary())
    }

    /// Whether the lengthscales were tuned on so few places that an honest test must estimate them again.
    pub(crate) fn is_flattered(&self) -> bool {
        let is_few = |own: &Calibration| self.is_tuned_on_few(&own.places) && own.places.count > 4;
        self.calibration().is_some_and(is_few) && !self.is_all_noise()
    }

    /// Along several inputs, a warp and noise curves have so many numbers that they flatter the rows they were tuned on.
    pub(super) fn has_many_mends(&self) -> bool {
        self.data().inputs() > 1
            && (self.mends.has(Mend::Warp) || self.mends.has(Mend::Noise))
            && self.neighbours().is_none()
            && !self.is_averaged()
            && self.calibration.is_some()
    }

    pub(super) fn is_tuned_on_few(&self, places: &Places) -> bool {
        let tuned = self.statuses().iter().filter(|&&status| status != Status::Fixed).count();
        !self.is_averaged() && tuned > 1 && places.count < FEW_PLACES * tuned
    }

    /// How exact its numbers must be.
    pub(super) fn accuracy(&self) -> Accuracy {
        if self.method.refine { Accuracy::FULL } else { Accuracy::FLOAT }
    }

    /// The objective that the search minimised.
    pub(super) fn objective(&self, accuracy: Accuracy, watch: &Watch) -> Objective<'_> {
        let mut objective = Objective::new(&self.response, &self.model, accuracy, watch);
        objective.noise_floor = rounding_variance(self.rounding_step / self.response.unit);
        objective
    }

    /// The fitted parameters on other rows, as exactly as a test needs.
    pub(super) fn posteriors_on(&self, response: &Response, watch: &Watch) -> Result<Posteriors, Error> {
        let under = |covariance: &Covariance| Posterior::new(response, covariance, self.accuracy().for_tests(), watch);
        let ensemble = self.posteriors.as_ref().and_then(|own| own.ensemble.as_ref());
        let cautious = self.posteriors.as_ref().and_then(|own| own.cautious.as_ref());
        Ok(Posteriors {
            fitted: under(self.covariance())?,
            cautious: cautious.map(|own| under(own.covariance())).transpose()?,
            ensemble: ensemble.map(|own| own.on(response, TESTED_DRAWS, watch)).transpose()?,
        })
    }
}
