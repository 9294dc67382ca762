//! A fit's mean and band at new places.

use super::calibration::Calibration;
use super::record::{Fit, Posteriors};
use crate::gp::error::within_reach;
use crate::gp::estimate::Status;
use crate::gp::solver::Predictions;
use crate::gp::{Accuracy, Error, Points, Posterior, Response, Scale};
use crate::numeric::stats::band_multiplier;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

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

impl Prediction {
    fn bare(mean: f64) -> Self {
        Self { mean, sd: None, sd_y: None, lower: None, upper: None }
    }
}

/// What the solvers say at some places, from the rows of `response`.
struct Kriging<'a> {
    response: &'a Response,
    at: &'a Points,
    fitted: Predictions,
    cautious: Option<Predictions>,
}

impl Kriging<'_> {
    /// The variance of f at place `i`, under the band's σ².
    fn variance(&self, calibration: &Calibration, nugget: f64, i: usize) -> Wide {
        let (is_shared, points) = (calibration.places.sharing.is_some(), self.response.data.points());
        let is_known = is_shared && calibration.places.is_known(&calibration.ruler, points, &self.at.point(i));
        let scale = if is_known { calibration.scale } else { calibration.band_scale() };
        let mut variance = match calibration.matched {
            Some(matched) => self.response.unit_squared() * matched.variance_at(self.response, self.at.input(0)[i]),
            None => scale * self.fitted.unit * self.fitted.variances[i],
        };
        if let Some(other) = self.cautious.as_ref().filter(|other| !other.variances[i].is_nan()) {
            let own = scale * other.unit * other.variances[i];
            variance = if self.fitted.variances[i].is_nan() { own } else { variance.max(own) };
        }
        // At a new place, what widening adds to the noise of known ones is uncertainty about f there.
        if is_shared && !is_known {
            variance + calibration.noise_scale() * nugget * (calibration.widening - 1.0)
        } else {
            variance
        }
    }
}

impl Fit {
    /// The mean and band at each place.
    pub fn predict(&self, at: &Points) -> Result<Vec<Prediction>, Error> {
        self.predict_watched(at, &Watch::default())
    }

    pub(crate) fn predict_watched(&self, at: &Points, watch: &Watch) -> Result<Vec<Prediction>, Error> {
        self.check_places(at)?;
        self.predict_by(self.posteriors.as_deref(), at, watch)
    }

    /// From the rows that `posteriors` know, or else by the polynomial.
    pub(super) fn predict_by(
        &self,
        posteriors: Option<&Posteriors>,
        at: &Points,
        watch: &Watch,
    ) -> Result<Vec<Prediction>, Error> {
        let Some(Posteriors { fitted, cautious }) = posteriors else {
            let on_curve = |i: usize| self.polynomial.as_ref().map_or(f64::NAN, |curve| curve.at(&at.point(i)));
            let mut means: Vec<f64> = (0..at.len()).map(on_curve).collect();
            self.response.restore(&mut means, at);
            return Ok(means.into_iter().map(Prediction::bare).collect());
        };
        let cautious =
            cautious.as_ref().map(|own| within_reach(own.predict(at, &watch.silent()))).transpose()?.flatten();
        let mut kriging = Kriging { response: fitted.response(), at, fitted: fitted.predict(at, watch)?, cautious };
        kriging.response.restore(&mut kriging.fitted.means, at);
        let (multiplier, nugget) = (band_multiplier(self.model.level), self.covariance().nugget);
        let predict = |(i, &mean): (usize, &f64)| {
            let Some(calibration) = self.calibration() else { return Prediction::bare(mean) };
            let (variance, noise) = (kriging.variance(calibration, nugget, i), calibration.noise_scale() * nugget);
            let [sd, sd_y] = [variance, variance + noise].map(|variance| variance.sqrt().representable());
            let end = |sign: f64| sd_y.map(|sd| mean + sign * multiplier * sd);
            Prediction { mean, sd, sd_y, lower: end(-1.0), upper: end(1.0) }
        };
        Ok(kriging.fitted.means.iter().enumerate().map(predict).collect())
    }

    /// The predictions with each λ moved by as much as the search leaves it in doubt.
    pub(crate) fn predict_nudged(&self, at: &Points, watch: &Watch) -> Result<Vec<Prediction>, Error> {
        /// How well a descent knows ln λ.
        const BY_DESCENT: f64 = 1e-4;
        if self.posteriors.is_none() || !self.statuses().contains(&Status::Found) {
            return self.predict_watched(at, watch);
        }
        let factor = if self.estimate.resolution > 0.0 { self.estimate.resolution } else { BY_DESCENT }.exp();
        let nudged = self
            .covariance()
            .with_lengthscales(self.covariance().main.lengthscales.iter().map(|own| own * factor).collect());
        let fitted = Posterior::new(&self.response, &nudged, self.accuracy(), watch)?;
        let cautious = self.posteriors_on(&self.response, watch)?.cautious;
        self.predict_by(Some(&Posteriors { fitted, cautious }), at, watch)
    }

    /// Functions drawn from the posterior at rising places: one from each stream of normals that `streams` makes.
    /// There are none where the band has collapsed or has no joint distribution.
    pub(crate) fn draws<N: FnMut() -> f64>(
        &self,
        at: &Points,
        streams: impl Fn() -> Vec<N>,
        watch: &Watch,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let predictions = self.predict_watched(at, &watch.part(0.0, 0.25))?;
        if predictions.iter().any(|prediction| prediction.sd.is_none()) || self.model.scale == Scale::Matched {
            return Ok(Vec::new());
        }
        let posterior = Posterior::new(&self.response, self.covariance(), Accuracy::VISIBLE, &watch.silent())?;
        let placed =
            |z: Vec<f64>| predictions.iter().zip(z).map(|(own, z)| own.mean + own.sd.unwrap_or(0.0) * z).collect();
        Ok(posterior.draws(at, streams, &watch.part(0.25, 1.0))?.into_iter().map(placed).collect())
    }

    pub(super) fn check_places(&self, at: &Points) -> Result<(), Error> {
        if at.inputs() != self.data().inputs() {
            return Err(Error::Unsupported("each place to predict at needs one value for each input, as in --at 1,2"));
        }
        match at.input(0).iter().find(|&&x| x < 0.0) {
            Some(&x) if self.has_origin() => Err(Error::BeforeOrigin(self.kernel(), x)),
            _ => Ok(()),
        }
    }
}
