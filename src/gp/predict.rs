//! A fit's mean and band at new places.

use super::error::within_reach;
use super::posterior::Demand;
use super::{Covariance, Error, Fit, Kernel, Points, Posterior, Problem};
use crate::numeric::stats::band_multiplier;
use crate::numeric::watch::Watch;

/// The mean and the band at one place. The band is absent where it has collapsed or is out of reach.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Prediction {
    /// The posterior mean.
    pub mean: f64,
    /// The standard deviation of f.
    pub sd: Option<f64>,
    /// The standard deviation of a new observation.
    pub sd_y: Option<f64>,
    /// The lower end of the band for a new observation.
    pub lower: Option<f64>,
    /// Its upper end.
    pub upper: Option<f64>,
}

impl Fit {
    /// The mean and band at each place.
    pub fn predict(&self, at: &Points) -> Result<Vec<Prediction>, Error> {
        self.predict_watched(at, &Watch::default())
    }

    pub(crate) fn predict_watched(&self, at: &Points, watch: &Watch) -> Result<Vec<Prediction>, Error> {
        self.check_places(at)?;
        self.predict_from(&self.problem, at, self.demand(), watch)
    }

    /// With the fitted parameters, from the rows of `problem`.
    pub(super) fn predict_from(
        &self,
        problem: &Problem,
        at: &Points,
        demand: Demand,
        watch: &Watch,
    ) -> Result<Vec<Prediction>, Error> {
        let x = at.input(0);
        let bare = |value: f64, x: f64| Prediction {
            mean: problem.restore(value, x),
            sd: None,
            sd_y: None,
            lower: None,
            upper: None,
        };
        if let Some(trend) = &self.estimate.trend {
            return Ok((0..at.len()).map(|i| bare(trend.at(&at.point(i)), x[i])).collect());
        }
        let under = |covariance: &Covariance, watch: &Watch| {
            Posterior::new(problem, covariance, demand, &watch.part(0.0, 0.5))?.predict(at, &watch.part(0.5, 1.0))
        };
        let predictions = under(&self.estimate.covariance, watch)?;
        let cautious = self.measures.as_ref().and_then(|measures| measures.cautious.as_ref());
        let cautious = cautious.map(|cautious| within_reach(under(cautious, &watch.silent()))).transpose()?.flatten();
        let multiplier = band_multiplier(self.model.level);
        let predict = |i: usize| {
            let bare = bare(predictions.means[i], x[i]);
            let Some(measures) = &self.measures else { return bare };
            let is_known = measures.places.sharing.is_some()
                && measures.places.is_known(&measures.ruler, problem.data.points(), &at.point(i));
            let scale = if is_known { measures.scale } else { measures.band_scale() };
            let mut variance = match measures.matched {
                Some(matched) => problem.unit_squared() * matched.variance_at(problem, x[i]),
                None => scale * predictions.unit * predictions.variances[i],
            };
            if let Some(other) = cautious.as_ref().filter(|other| !other.variances[i].is_nan()) {
                let own = scale * other.unit * other.variances[i];
                variance = if predictions.variances[i].is_nan() { own } else { variance.max(own) };
            }
            // At a new place, what widening adds to the noise of known ones is uncertainty about f there.
            let noise = measures.noise_scale() * self.estimate.covariance.nugget;
            if !is_known && measures.places.sharing.is_some() {
                variance = variance + noise * (measures.widening - 1.0);
            }
            let [sd, sd_y] = [variance, variance + noise].map(|variance| variance.sqrt().representable());
            let end = |sign: f64| sd_y.map(|sd| bare.mean + sign * multiplier * sd);
            Prediction { sd, sd_y, lower: end(-1.0), upper: end(1.0), ..bare }
        };
        Ok((0..at.len()).map(predict).collect())
    }

    /// Whether the kernel starts at x = 0 and says nothing before it.
    pub(crate) fn has_origin(&self) -> bool {
        !(self.kernel().is_stationary() || (self.kernel() == Kernel::Brownian && self.problem.is_restricted()))
    }

    fn check_places(&self, at: &Points) -> Result<(), Error> {
        if at.inputs() != self.problem.data.inputs() {
            return Err(Error::Unsupported("each place to predict at needs one value for each input, as in --at 1,2"));
        }
        match at.input(0).iter().find(|&&x| x < 0.0) {
            Some(&x) if self.has_origin() => Err(Error::BeforeOrigin(self.kernel(), x)),
            _ => Ok(()),
        }
    }
}
