//! A fit's terms, each by itself.

use std::collections::BTreeMap;

use super::record::Fit;
use crate::gp::error::within_reach;
use crate::gp::estimate::Status;
use crate::gp::model::{Form, Parameter, Process, Role};
use crate::gp::series::sample_rows;
use crate::gp::{Accuracy, Error, Points, Posterior};
use crate::numeric::scattered;
use crate::numeric::stats::{mean, rms};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// One term of the covariance.
#[derive(Clone, Debug, serde::Serialize)]
pub struct TermReport {
    pub kind: String,
    #[serde(skip)]
    pub title: String,
    /// Its part of the variation that all the terms explain across the data.
    pub share: f64,
    /// σ² times its own factor.
    pub variance: Option<Wide>,
    /// One that tends to 0 or ∞, or is out of reach, has no value.
    #[serde(rename = "lengthscales", serialize_with = "values_alone")]
    pub estimates: Vec<(Option<f64>, Status)>,
    /// The parameters that only this kind of term has.
    #[serde(flatten)]
    pub own: BTreeMap<&'static str, f64>,
    /// From −1 to 1: how much of its movement across the data is a net rise.
    #[serde(skip)]
    pub rise: f64,
    #[serde(skip)]
    pub form: Form,
}

fn values_alone<S: serde::Serializer>(estimates: &[(Option<f64>, Status)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(estimates.iter().map(|estimate| estimate.0))
}

/// One term's posterior at some places, on the scale on which y is modelled.
#[derive(Clone, Debug)]
pub struct TermCurve {
    pub means: Vec<f64>,
    pub sds: Vec<f64>,
}

impl Fit {
    /// The estimate, or the centre of the draws. `None` where the band collapses.
    pub(crate) fn process(&self) -> Option<Process> {
        let (covariance, scale) = (self.covariance().clone(), self.calibration()?.band_scale());
        Some(Process { transform: self.transform(), mean: self.model.mean, covariance, scale })
    }

    /// The mean goes with the trend, or else with the main term.
    fn curves_by(&self, posterior: &Posterior, at: &Points, watch: &Watch) -> Result<Vec<TermCurve>, Error> {
        let Some(Process { covariance, scale, .. }) = self.process() else { return Ok(Vec::new()) };
        let count = 1 + covariance.added.len();
        let curve = |term: usize| {
            let with_mean = term == covariance.trend().unwrap_or(0);
            let mut own = posterior.predict_term(at, term, with_mean, &watch.step(term, count))?;
            if with_mean {
                self.response.restore(&mut own.means, at);
            } else {
                own.means.iter_mut().for_each(|mean| *mean *= self.response.unit);
            }
            let size = (scale * own.unit).sqrt().to_f64();
            Ok(TermCurve {
                means: own.means,
                sds: own.variances.iter().map(|variance| size * variance.sqrt()).collect(),
            })
        };
        (0..count).map(curve).collect()
    }

    /// Each term's posterior, the main one first.
    pub(crate) fn term_curves(&self, at: &Points, watch: &Watch) -> Result<Vec<TermCurve>, Error> {
        self.posteriors.as_ref().map_or(Ok(Vec::new()), |posteriors| self.curves_by(&posteriors.fitted, at, watch))
    }

    /// Each term of a sum at rows spread through the data. Of a long series, only the sampled rows are used.
    fn spread_curves(&self, watch: &Watch) -> Result<Vec<TermCurve>, Error> {
        const MOST_PLACES: usize = 256;
        if self.covariance().added.is_empty() {
            return Ok(Vec::new());
        }
        let (rows, count) = (sample_rows(self.data().len()), self.data().len().min(MOST_PLACES));
        let spread = |k: usize| rows[((k as f64 + scattered(k)) / count as f64 * rows.len() as f64) as usize];
        let at = self.data().points().select(&(0..count).map(spread).collect::<Vec<_>>());
        if rows.len() == self.data().len() || !self.is_markov() {
            return self.term_curves(&at, watch);
        }
        self.curves_by(
            &Posterior::new(&self.response.select(&rows), self.covariance(), Accuracy::FLOAT, watch)?,
            &at,
            watch,
        )
    }

    /// Each term, the main one first.
    pub(crate) fn terms(&self, watch: &Watch) -> Result<Vec<TermReport>, Error> {
        let Some(Process { covariance, scale, .. }) = self.process() else { return Ok(Vec::new()) };
        let (parameters, curves) =
            (covariance.parameters(), within_reach(self.spread_curves(watch))?.unwrap_or_default());
        let sd = |own: &TermCurve| rms(&own.means.iter().map(|value| value - mean(&own.means)).collect::<Vec<_>>());
        let sds: Vec<f64> = curves.iter().map(sd).collect();
        let is_scaled = !self.is_all_noise() && self.calibration().is_some_and(|own| !own.scale_diverges);
        let report = |(term, (form, (variance, part))): (usize, (Form, (f64, &dyn crate::gp::model::terms::Part)))| {
            let all = || parameters.iter().filter(move |own| own.0.term == term);
            let lengthscales = all().filter(|own| matches!(own.0.role, Role::Lengthscale(_)));
            let is_gone = self.estimate.status(Parameter { term, role: Role::Variance }) == Status::Vanishing;
            let share = sds
                .get(term)
                .map_or(1.0 / covariance.terms().count() as f64, |sd| (sd / rms(&sds)).powi(2) / sds.len() as f64);
            TermReport {
                kind: part.kind(),
                title: part.title(),
                share: if is_gone { 0.0 } else { share },
                variance: is_scaled.then_some(if is_gone { Wide::ZERO } else { scale * variance }),
                estimates: lengthscales.map(|&(own, value)| self.estimate.status(own).with_value(value)).collect(),
                own: all()
                    .filter_map(|own| if let Role::Own(name) = own.0.role { Some((name, own.1)) } else { None })
                    .collect(),
                rise: curves.get(term).map_or(0.0, rise),
                form,
            }
        };
        Ok(covariance.forms().zip(covariance.terms()).enumerate().map(report).collect())
    }
}

/// From the first place to the last, over its range and its doubt at the end.
fn rise(curve: &TermCurve) -> f64 {
    /// A line that rises by this many sds of its end has a slope beyond chance.
    const SURE: f64 = 4.0;
    let (first, last) = (curve.means[0], curve.means[curve.means.len() - 1]);
    let range = crate::numeric::extent(curve.means.iter().copied()).map_or(0.0, |(low, high)| high - low);
    (last - first) / (range + SURE * curve.sds[curve.sds.len() - 1])
}
