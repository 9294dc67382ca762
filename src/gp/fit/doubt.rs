//! Averaging where too few places leave the parameters in doubt.

use super::contest::{Found, Task};
use super::record::{Averaging, rounding_variance};
use crate::gp::average::{Draws, over_runs};
use crate::gp::estimate::{Estimate, Noise};
use crate::gp::model::{Choice, Transform};
use crate::gp::places::{Places, Sharing};
use crate::gp::ruler::Ruler;
use crate::gp::sizes::{FEW_PLACES, FEW_ROWS_OF_SEVERAL_INPUTS};
use crate::gp::{Covariance, Error, Model, series};
use crate::numeric::watch::Watch;

/// So few runs leave doubt whatever the number of inputs.
const FEW_RUNS: usize = 100;
/// Under this nugget the whole band rests on the lengthscales, and more runs than that still leave doubt.
const NEARLY_EXACT: f64 = 1e-6;
/// A kernel this far behind in log likelihood does not come back under another transform.
const HOPELESS: f64 = 25.0;

/// The likelihood counts every row of a sweep, and so is surer across runs than it should be. Those are refitted
/// instead, as a warp is.
fn is_in_doubt(found: &Found) -> bool {
    let (data, estimate) = (&found.response.data, &found.estimates[0]);
    let may_be = match data.inputs() {
        1 => estimate.covariance.offsets().is_some(),
        _ => {
            data.len() <= FEW_ROWS_OF_SEVERAL_INPUTS
                && found.response.approximation.is_none()
                && found.response.warp.is_none()
        }
    };
    if !may_be || estimate.noise == Noise::Everything {
        return false;
    }
    let places = Places::find(data, &Ruler::new(data));
    let is_exact = data.inputs() > 1 && estimate.covariance.nugget < NEARLY_EXACT;
    (is_exact || places.count <= FEW_RUNS.max(FEW_PLACES * data.inputs()))
        && !matches!(places.sharing, Some(Sharing::Runs(..)))
}

impl Task {
    /// `found` averaged over its parameters, if `request` or the data call for that and it is not yet.
    pub fn with_doubt(&self, found: &Found, request: &Model, watch: &Watch) -> Result<Option<Found>, Error> {
        let is_open = request.parts.average.settled(request.is_plain(), false).is_none();
        if found.averaging.is_some() || !(request.must_average() || (is_open && is_in_doubt(found))) {
            return Ok(None);
        }
        let (response, leader, rounding) =
            (&found.response, &found.estimates[0], rounding_variance(self.rounding_step));
        if response.data.inputs() == 1 {
            let mut model = self.model.clone();
            model.parts.transform = Choice::Given(response.transform);
            return self
                .averaged(series::averaged(response, &model, leader.covariance.clone(), rounding, watch)?)
                .map(Some);
        }
        let is_rival = |own: &&Estimate| !own.estimated_order && own.behind(leader, response.len()) < HOPELESS;
        let mut starts: Vec<Covariance> =
            found.estimates.iter().filter(is_rival).map(|own| own.covariance.clone()).collect();
        starts.extend(starts.is_empty().then(|| leader.covariance.clone()));
        // A transform that was only a mend is averaged over too.
        let is_tied = !response.warp.is_none() || !response.data.row_noise().factors.is_empty();
        let mut transforms =
            if is_tied { vec![response.transform] } else { series::transforms(&response.data, request) };
        transforms.extend((transforms.len() > 1).then_some(Transform::LOG));
        let Some(Draws { all, centre }) = over_runs(response, &self.model, (&starts, &transforms), rounding, watch)?
        else {
            return if request.must_average() { Err(Error::BeyondPrecision) } else { Ok(None) };
        };
        let mixes_transforms = all.iter().any(|own| own.transform != centre.transform);
        self.centred(response, centre, Some(Averaging { draws: all, mixes_transforms, ..Averaging::default() }))
            .map(Some)
    }
}
