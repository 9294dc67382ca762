//! A fit's mean and band at new places.

use rayon::prelude::*;

use super::calibration::{Calibration, GapWidening};
use super::ensemble::{Ensemble, Opinion};
use super::folds::Miss;
use super::observed::Observed;
use super::record::{Fit, Posteriors, Unmended};
use crate::gp::average::{Mixture, Normal};
use crate::gp::error::within_reach;
use crate::gp::estimate::Status;
use crate::gp::mend::Tails;
use crate::gp::model::{Mend, Transform};
use crate::gp::solver::Predictions;
use crate::gp::{Accuracy, Error, Points, Posterior, Response, Scale};
use crate::numeric::largest_magnitude;
use crate::numeric::stats::{band_multiplier, interval_score};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// The mean and the band at one place. The band is absent where it has collapsed or is out of reach.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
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
    /// The median of a new observation, which differs from the mean where the band is not symmetric.
    pub median: f64,
}

impl Prediction {
    fn bare(mean: f64) -> Self {
        Self { mean, sd: None, sd_y: None, lower: None, upper: None, median: mean }
    }
}

/// What a fit believes of one place.
pub(super) enum Belief<'a> {
    /// A normal y, whose sds are absent where a double cannot hold them.
    Plain { mean: f64, sd: Option<f64>, sd_y: Option<f64> },
    /// The same normals for f, and for a new observation.
    Mixed(Mixture<'a>, Mixture<'a>),
}

impl Belief<'_> {
    /// Heavy tails belong to the noise, so they shape the band by its share of the variance.
    fn noise_share(&self) -> f64 {
        let ratio = match self {
            Self::Plain { sd, sd_y, .. } => sd.zip(*sd_y).map_or(1.0, |(f, y)| f / y),
            Self::Mixed(f, y) => f.moments().1 / y.moments().1,
        };
        (1.0 - ratio * ratio).max(0.0)
    }

    /// With the interval score of the band at this level, whose multiplier is given too.
    pub fn scored_miss(
        self,
        row: usize,
        y: f64,
        (level, multiplier): (f64, f64),
        tails: Option<&Tails>,
    ) -> Option<Miss> {
        let (miss, band) = (self.miss(row, y, tails)?, self.prediction(multiplier, tails));
        let score = |(low, high): (f64, f64)| interval_score(high - low, (low - y).max(y - high).max(0.0), level);
        Some(Miss { interval: band.lower.zip(band.upper).map_or(f64::NAN, score), ..miss })
    }

    fn prediction(self, multiplier: f64, tails: Option<&Tails>) -> Prediction {
        let multiplier = tails.map_or(multiplier, |tails| tails.multiplier(multiplier, self.noise_share()));
        match self {
            Self::Plain { mean, sd, sd_y } => {
                let end = |sign: f64| sd_y.map(|sd| mean + sign * multiplier * sd);
                Prediction { mean, sd, sd_y, lower: end(-1.0), upper: end(1.0), median: mean }
            }
            Self::Mixed(f, y) => {
                let (mean, sd_y) = y.moments();
                let known = |value: f64| Some(value).filter(|value| value.is_finite() && !sd_y.is_nan());
                let [lower, median, upper] = [-multiplier, 0.0, multiplier].map(|z| y.quantile(z));
                Prediction {
                    mean,
                    sd: known(f.moments().1),
                    sd_y: known(sd_y),
                    lower: known(lower),
                    upper: known(upper),
                    median,
                }
            }
        }
    }

    pub fn miss(&self, row: usize, y: f64, tails: Option<&Tails>) -> Option<Miss> {
        let miss = match self {
            Self::Plain { mean, sd_y, .. } => Miss::new(row, y - mean, (*sd_y)?),
            Self::Mixed(_, mixture) => Some(Miss::under(row, y, mixture)).filter(|miss| !miss.sd.is_nan())?,
        };
        Some(tails.map_or(miss, |tails| Miss { z: tails.z((miss.z, self.noise_share())), ..miss }))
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
    fn variance(&self, calibration: &Calibration, nugget: f64, i: usize, is_known: bool) -> Wide {
        let is_shared = calibration.places.sharing.is_some();
        let scale = if is_known { calibration.scale } else { calibration.band_scale() };
        let mut variance = match calibration.matched {
            Some(matched) => self.response.unit_squared() * matched.variance_at(self.response, self.at.input(0)[i]),
            None => scale * self.fitted.unit * self.fitted.variances[i],
        };
        if let Some(GapWidening { near, factor }) = calibration.in_gaps {
            variance = variance
                + scale * ((factor - 1.0) * ((self.fitted.unit * self.fitted.variances[i]).to_f64() - near).max(0.0));
        }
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

    /// The same for observations with these known sds, where the data had theirs. [`Self::predict`] gives each the rms
    /// of the data's.
    pub fn predict_with_errors(&self, at: &Points, errors: &[f64]) -> Result<Vec<Prediction>, Error> {
        if self.data().errors().is_empty()
            || errors.len() != at.len()
            || !errors.iter().all(|sd| (0.0..f64::INFINITY).contains(sd))
        {
            return Err(Error::Unsupported(
                "errors to predict with need data that have errors, and one for each place",
            ));
        }
        self.predict_stated(at, errors, &Watch::default())
    }

    pub(crate) fn predict_watched(&self, at: &Points, watch: &Watch) -> Result<Vec<Prediction>, Error> {
        self.predict_stated(at, &[], watch)
    }

    /// An error that is NaN or absent is not stated.
    pub(crate) fn predict_stated(&self, at: &Points, errors: &[f64], watch: &Watch) -> Result<Vec<Prediction>, Error> {
        self.check_places(at)?;
        self.predict_by(self.posteriors.as_deref(), (&self.data().facing(at), errors), self.model.level, watch)
    }

    /// With the band at another level than the model's.
    pub(crate) fn predict_at_level(&self, at: &Points, level: f64, watch: &Watch) -> Result<Vec<Prediction>, Error> {
        self.check_places(at)?;
        self.predict_by(self.posteriors.as_deref(), (at, &[]), level, watch)
    }

    /// From the rows that `posteriors` know, or else by the polynomial.
    pub(super) fn predict_by(
        &self,
        posteriors: Option<&Posteriors>,
        (at, errors): (&Points, &[f64]),
        level: f64,
        watch: &Watch,
    ) -> Result<Vec<Prediction>, Error> {
        let Some(posteriors) = posteriors else {
            let times = self.response.times(at);
            let on_curve = |i: usize| self.polynomial.as_ref().map_or(f64::NAN, |curve| curve.at(&times.point(i)));
            let mut means: Vec<f64> = (0..at.len()).map(on_curve).collect();
            self.response.restore(&mut means, at);
            return Ok(means.into_iter().map(Prediction::bare).collect());
        };
        let (multiplier, tails) = (band_multiplier(level), self.mends.tails.as_ref());
        self.with_beliefs(posteriors, (at, Observed::New(errors)), watch, |_, belief| {
            belief.prediction(multiplier, tails)
        })
    }

    /// Whether each place is one that some of these rows share, where the band for single rows applies.
    fn are_known(&self, rows: &Response, at: &Points) -> Vec<bool> {
        let Some(own) = self.calibration().filter(|own| own.places.sharing.is_some()) else {
            return vec![false; at.len()];
        };
        let is_known = own.places.known(&own.ruler, rows.data.points());
        (0..at.len()).into_par_iter().map(|i| is_known(&at.point(i))).collect()
    }

    /// What `make` makes of each place's number and belief.
    pub(super) fn with_beliefs<T: Send>(
        &self,
        Posteriors { fitted, cautious, ensemble }: &Posteriors,
        asked @ (at, _): (&Points, Observed),
        watch: &Watch,
        make: impl Fn(usize, Belief) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        if let Some(ensemble) = ensemble {
            return self.with_mixtures(ensemble, fitted.response(), asked, watch, make);
        }
        let cautious =
            cautious.as_ref().map(|own| within_reach(own.predict(at, &watch.silent()))).transpose()?.flatten();
        let mut kriging = Kriging { response: fitted.response(), at, fitted: fitted.predict(at, watch)?, cautious };
        kriging.response.restore(&mut kriging.fitted.means, at);
        let (transform, nugget, known) =
            (self.transform(), self.covariance().nugget, self.are_known(kriging.response, at));
        let believe = |(i, &mean): (usize, &f64)| {
            let noise = nugget * self.noise_factor(asked, i, mean);
            let variances =
                self.calibration().map(|own| (kriging.variance(own, nugget, i, known[i]), own.noise_scale() * noise));
            let sd =
                |with_noise: f64| variances.and_then(|(own, noise)| (own + noise * with_noise).sqrt().representable());
            match sd(0.0).zip(sd(1.0)).filter(|_| transform != Transform::NONE) {
                Some(sds) => {
                    let [f, y] = [sds.0, sds.1].map(|sd| [Normal { transform, mean, sd, weight: 1.0 }]);
                    make(i, Belief::Mixed(Mixture(&f), Mixture(&y)))
                }
                None => make(i, Belief::Plain { mean: transform.undo(mean), sd: sd(0.0), sd_y: sd(1.0) }),
            }
        };
        Ok(kriging.fitted.means.iter().enumerate().map(believe).collect())
    }

    fn with_mixtures<T: Send>(
        &self,
        ensemble: &Ensemble,
        rows: &Response,
        asked @ (at, _): (&Points, Observed),
        watch: &Watch,
        make: impl Fn(usize, Belief) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        /// So many predictions of single draws are held at a time.
        const HELD: usize = 4_000_000;
        let (batch, last) = (HELD / ensemble.len(), self.data().x()[self.data().len() - 1]);
        let (mut all, batches) = (Vec::with_capacity(at.len()), at.len().div_ceil(batch));
        let known = self.are_known(rows, at);
        for done in 0..batches {
            let places: Vec<usize> = (done * batch..at.len().min((done + 1) * batch)).collect();
            watch.progress(done as f64 / batches as f64)?;
            let opinions = ensemble.opinions(&at.select(&places), &watch.step(done, batches))?;
            let believe = |(own, &i): (usize, &usize)| {
                let is_new = self.calibration().filter(|_| !known[i]);
                let ahead = self.widening_ahead().map_or(1.0, |widening| widening.at(at.input(0)[i] - last));
                // What widening adds is uncertainty about f.
                let widening = ahead.max(is_new.map_or(1.0, |calibration| calibration.widening.sqrt()));
                let factor = self.noise_factor(asked, i, opinions[0].means[own]).sqrt();
                let normals = |with_noise: f64| {
                    let normal = |Opinion { normal, means, sds }: &Opinion| {
                        let noise = normal.sd * factor * (widening * widening - 1.0 + with_noise).sqrt();
                        Normal { mean: means[own], sd: (widening * sds[own]).hypot(noise), ..*normal }
                    };
                    opinions.iter().map(normal).collect::<Vec<_>>()
                };
                make(i, Belief::Mixed(Mixture(&normals(0.0)), Mixture(&normals(1.0))))
            };
            all.par_extend(places.par_iter().enumerate().map(believe));
        }
        Ok(all)
    }

    /// The ends of the band that the model had before its mends. Empty if it took none, or only heavy tails.
    pub(crate) fn unmended_band(&self, at: &Points, watch: &Watch) -> Result<Vec<(f64, f64)>, Error> {
        let Some(Unmended { response, covariance, scale, .. }) =
            self.unmended().filter(|_| self.mends.taken != [Mend::Tails])
        else {
            return Ok(Vec::new());
        };
        let posterior = Posterior::new(response, covariance, Accuracy::FLOAT, watch)?;
        let Some(mut own) = within_reach(posterior.predict(at, watch))? else { return Ok(Vec::new()) };
        response.restore(&mut own.means, at);
        let multiplier = band_multiplier(self.model.level);
        let ends = |(mean, variance): (&f64, &f64)| {
            let half = multiplier * (*scale * (own.unit * *variance + Wide::from(covariance.nugget))).sqrt().to_f64();
            (response.transform.undo(mean - half), response.transform.undo(mean + half))
        };
        Ok(own.means.iter().zip(&own.variances).map(ends).collect())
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
        self.predict_by(Some(&Posteriors { fitted, cautious, ensemble: None }), (at, &[]), self.model.level, watch)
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
        if self.frame().sphere.is_some_and(|sphere| largest_magnitude(at.input(sphere.inputs[1])) > 90.0) {
            return Err(Error::Unsupported(
                "a place to predict at has a latitude past ±90; check the order of its values",
            ));
        }
        match at.input(0).iter().find(|&&x| x < 0.0) {
            Some(&x) if self.has_origin() => Err(Error::BeforeOrigin(self.kernel(), x)),
            _ => Ok(()),
        }
    }
}
