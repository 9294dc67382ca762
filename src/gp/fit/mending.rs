//! Mending what a contest found, and searching again under the mends.

use std::sync::Arc;

use super::contest::{Found, Task};
use super::record::{Unmended, rounding_variance};
use crate::gp::data::RowNoise;
use crate::gp::error::within_reach;
use crate::gp::estimate::{Estimate, Method, retune};
use crate::gp::mend::{self, Attempt, Axis, Mends, Workshop};
use crate::gp::model::Mend;
use crate::gp::model::{Choice, Transform};
use crate::gp::sizes::MOST_ADVISED_ROWS;
use crate::gp::solver::{self, Residuals};
use crate::gp::{Error, Model, Posterior};
use crate::numeric::watch::Watch;

/// A search under some mends can show the need of others, once.
const PASSES: usize = 2;

pub(super) struct Mended {
    /// With the model that the mends leave.
    pub task: Task,
    pub found: Found,
    pub mends: Mends,
    pub unmended: Option<Unmended>,
    /// The factor of the first estimate and its rows left out, if they were made.
    pub factored: Option<(Posterior, Residuals)>,
}

impl Mended {
    pub fn not(found: Found, task: Task) -> Self {
        Self { task, found, mends: Mends::default(), unmended: None, factored: None }
    }
}

impl Task {
    fn workshop(&self, watch: &Watch) -> Workshop<'_> {
        Workshop { model: &self.model, rounding: rounding_variance(self.rounding_step), watch: watch.silent() }
    }

    /// For an attempt's rows. A noise level or a warp belongs to one transform, which then stays.
    fn under(&self, attempt: &Attempt) -> Result<Self, Error> {
        let (mut model, mut response) = (self.model.clone(), attempt.response().clone().on_clock(self.response.clock));
        let (covariance, mends) = (&attempt.estimate.covariance, &attempt.mends);
        let is_seasonal = mends.noise.as_ref().is_some_and(|own| {
            own.known_sd.is_none() && own.curves.iter().all(|own| matches!(own.axis, Axis::Cycle(_)))
        });
        let is_free = |own: &Mend| {
            [Mend::Outliers, Mend::Offsets].contains(own)
                || (*own == Mend::Noise && is_seasonal && covariance.correlations().is_none())
        };
        // Uneven noise can hide a season from the periodogram, so those that were found stay.
        if mends.noise.is_some()
            && !covariance.periods().is_empty()
            && model.parts.periods.settled(false, Vec::new()).is_none()
        {
            model.parts.periods = Choice::Given(covariance.periods());
        }
        if !mends.taken.iter().all(is_free) {
            model.parts.transform = Choice::Given(response.transform);
        } else if attempt.estimate.covariance.offsets().is_none() {
            response = response.under(Transform::NONE)?;
        }
        if response.data.row_noise().known_sd.is_some() && model.scale.given().is_some() {
            model.nugget = Some(attempt.estimate.covariance.nugget);
        }
        // Noise hides how smooth f is, and the smoothest kernels then claim the most from a few quiet rows.
        let method = Method { is_markov: attempt.typical_noise_share() > 0.5, ..self.method };
        // Outliers can have led the first search to the wrong valley.
        let hint = (!attempt.mends.has(Mend::Outliers)).then(|| attempt.estimate.covariance.clone());
        response.approximation.iter_mut().for_each(|own| own.pinned = None);
        Ok(Self { model, response, method, hint, ..*self })
    }

    /// A whole search where that is cheap and knows all the terms; otherwise a descent from the attempt's estimate.
    fn again(&self, attempt: &Attempt, watch: &Watch) -> Result<Found, Error> {
        let (response, estimate) = (attempt.response(), &attempt.estimate);
        let is_cheap = response.len() <= MOST_ADVISED_ROWS
            || solver::is_markov(response, &estimate.covariance)
            || (response.approximation.is_some() && response.data.inputs() <= 3);
        let descended = || {
            let workshop = self.workshop(watch);
            let rows = workshop.tuning_rows(response, &estimate.covariance)?.flattened();
            let estimates =
                vec![within_reach(retune(&workshop.objective(&rows), estimate))?.unwrap_or(estimate.clone())];
            Ok(Found { response: self.response.under(response.transform)?, estimates, averaging: None })
        };
        if !is_cheap || estimate.covariance.offsets().is_some() {
            return descended();
        }
        let searched = within_reach(if response.warp.is_none() { self.best(watch) } else { self.plain(watch) })?;
        let has_missed = |own: &Found| {
            let is_alike = own.response.transform == response.transform
                && own.estimates[0].covariance.is_like(&estimate.covariance);
            is_alike
                && response.approximation.is_none()
                && own.estimates[0].height.value > estimate.height.value + 4.0 * (response.len() as f64).ln()
        };
        searched.filter(|own| !has_missed(own)).map_or_else(descended, Ok)
    }

    /// With a warp and a noise level like those of `mends`, but fitted to these rows alone.
    pub fn mended_again(self, from: &Estimate, mends: &Mends, request: &Model, watch: &Watch) -> Result<Mended, Error> {
        let bare = self.response.clone().warped(Arc::default()).with_noise(RowNoise::default());
        let Attempt { posterior, estimate, mends, left_out, .. } =
            mend::retake(&self.workshop(watch), &bare, from, mends, request)?;
        let found = Found { response: posterior.response().clone(), estimates: vec![estimate], averaging: None };
        Ok(Mended { mends, factored: Some((posterior, left_out)), ..Mended::not(found, self) })
    }

    /// `request` is the model as it was asked for.
    pub fn mended(self, found: Found, request: &Model, watch: &Watch) -> Result<Mended, Error> {
        let mut state = Mended::not(found, self);
        if !mend::is_allowed(&state.found.response.data, request) {
            return Ok(state);
        }
        for pass in 0..=PASSES {
            let (watch, found) =
                (watch.part(1.0 - 0.3f64.powi(pass as i32), 1.0 - 0.3f64.powi(pass as i32 + 1)), &state.found);
            let workshop = Workshop { watch: watch.part(0.0, 0.5), ..state.task.workshop(&watch) };
            let Some(here) = workshop.judge(&found.response, found.estimates[0].clone(), state.mends.clone())? else {
                let is_owed = pass == 0 && mend::is_named(&found.response.data, request);
                return if is_owed { Err(Error::BeyondPrecision) } else { Ok(state) };
            };
            let better = if pass < PASSES { mend::mend(&workshop, &here, request)? } else { None };
            let mends = better.as_ref().map_or_else(|| mend::shape_tails(&here, request), |own| own.mends.clone());
            if pass == 0 && !mends.taken.is_empty() {
                let covariance = here.estimate.covariance.clone();
                state.unmended =
                    Some(Unmended::new(found.response.clone(), covariance, here.scale, Some(&here.left_out), &watch)?);
            }
            state.mends = mends;
            let Some(better) = better else {
                return Ok(Mended { factored: Some((here.posterior, here.left_out)), ..state });
            };
            state.task = state.task.under(&better)?;
            state.found = state.task.again(&better, &watch.part(0.5, 1.0))?;
        }
        Ok(state)
    }
}
