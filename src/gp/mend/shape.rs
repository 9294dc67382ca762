//! Reshaping y by a power, and the inputs by a warp.

use super::attempt::{Attempt, Offer, Workshop};
use crate::gp::Error;
use crate::gp::average::log_likelihood;
use crate::gp::error::within_reach;
use crate::gp::estimate::{self, Warped};
use crate::gp::model::Mend;
use crate::gp::model::Transform;
use crate::gp::sizes::FEW_ROWS;
use crate::numeric::stats::mean_square;

/// What a transform must gain in log likelihood. Along one input the logarithm costs more, since a band far ahead
/// explodes under it.
fn price_of(transform: Transform, inputs: usize) -> f64 {
    if transform == Transform::LOG && inputs == 1 { 6.0 } else { 3.0 }
}

/// Whether z is larger along some of a series than along the rest, by Bartlett's test at about one in a thousand.
fn is_uneven(z: &[f64]) -> bool {
    const PARTS: usize = 6;
    let each =
        z.chunks(z.len().div_ceil(PARTS)).map(|part| part.len() as f64 * (mean_square(z) / mean_square(part)).ln());
    each.sum::<f64>() > 20.0
}

impl Workshop<'_> {
    /// The best of some transforms.
    pub(super) fn transformed(&self, from: &Attempt, transforms: &[Transform]) -> Result<Option<Offer>, Error> {
        let price = |transform: Transform| price_of(transform, from.response().data.inputs());
        let mut best: Option<Offer> = None;
        // Parameters tuned under one power favour it, so the choice is made again once they have moved.
        for _ in 0..2 {
            let (last, mut merits) = (best.as_ref().map_or(from, |own| &own.attempt), Vec::new());
            let rows = self.tuning_rows(from.response(), &last.estimate.covariance)?;
            for &transform in transforms {
                let response = rows.under(transform)?;
                let height = self.objective(&response).height(&last.estimate.covariance)?;
                merits.extend(height.map(|own| (transform, log_likelihood(own.value, &response) - price(transform))));
            }
            let Some((transform, _)) = merits.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            if transform == last.response().transform || transform == Transform::NONE {
                break;
            }
            let attempt =
                self.attempt(&from.response().under(transform)?, &last.estimate, from.mends.and(Mend::Transform))?;
            best = attempt.map(|attempt| Offer { attempt, price: price(transform) }).or(best);
        }
        Ok(best)
    }

    /// Unless it `is_wanted`, one is sought only where that is cheap or the rows hint at it.
    pub(super) fn warped(&self, from: &Attempt, is_wanted: bool) -> Result<Option<Offer>, Error> {
        let rows = self.tuning_rows(from.response(), &from.estimate.covariance)?;
        let is_cheap = rows.len() <= FEW_ROWS;
        if !is_wanted && rows.data.inputs() == 1 && !is_cheap && !is_uneven(&from.z()) {
            return Ok(None);
        }
        let found = within_reach(estimate::warp(&self.objective(&rows), &from.estimate))?.flatten();
        self.reshaped(from, found, Mend::Warp)
    }

    pub(super) fn rotated(&self, from: &Attempt) -> Result<Option<Offer>, Error> {
        let rows = self.tuning_rows(from.response(), &from.estimate.covariance)?;
        self.reshaped(
            from,
            within_reach(estimate::rotation(&self.objective(&rows), &from.estimate))?.flatten(),
            Mend::Rotation,
        )
    }

    fn reshaped(&self, from: &Attempt, found: Option<Warped>, mend: Mend) -> Result<Option<Offer>, Error> {
        let Some(Warped { warp, frame, estimate, coefficients, strain }) = found else { return Ok(None) };
        let response =
            from.response().clone().warped(warp).framed(frame).pinned(&estimate.covariance, &self.watch.silent())?;
        let attempt = self.judge(&response, estimate, from.mends.and(mend))?;
        // Half of χ² at about 99%.
        let price = strain + coefficients as f64 / 2.0 + 1.5 * (coefficients as f64).sqrt() + 1.0;
        Ok(attempt.map(|attempt| Offer { attempt, price }))
    }
}
