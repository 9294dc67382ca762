//! Draws of the parameters, each conditioned on the data, and their predictions mixed.

use rayon::prelude::*;

use super::folds::Miss;
use crate::gp::average::{Mixture, Normal};
use crate::gp::error::within_reach;
use crate::gp::model::Process;
use crate::gp::{Accuracy, Error, Points, Posterior, Response};
use crate::numeric::stats::normal_quantile;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// How many of the draws a test on held-out rows mixes. More would move its coverage by less than chance does.
pub(super) const TESTED_DRAWS: usize = 12;

#[derive(Debug)]
struct Member {
    posterior: Posterior,
    /// σ², in the squared units of the transformed y.
    scale: Wide,
}

/// Equally weighted.
#[derive(Debug, Default)]
pub(super) struct Ensemble(Vec<Member>);

/// `count` of the items, evenly spread.
pub(super) fn some_of<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |k| &items[k * items.len() / count])
}

/// What multiplies σ̂² in draw `index` of `count`: one over a quantile of χ² for each degree of freedom, by the cube
/// root of Wilson and Hilferty. The quantiles are dealt out of order, since neighbouring draws are often alike.
pub(super) fn scale_draw(index: usize, count: usize, degrees: f64) -> f64 {
    /// A prime, so that its multiples visit every rank.
    const SHUFFLE: usize = 7919;
    if count == 1 {
        return 1.0;
    }
    let (z, variance) =
        (normal_quantile(((index * SHUFFLE % count) as f64 + 0.5) / count as f64), 2.0 / (9.0 * degrees.max(3.0)));
    (1.0 - variance + z * variance.sqrt()).powi(-3)
}

/// `response` under each process's transform. Those with the same one share their numbers.
pub(super) fn responses<'a>(
    response: &Response,
    processes: impl Iterator<Item = &'a Process>,
) -> Result<Vec<Response>, Error> {
    let mut all: Vec<Response> = Vec::new();
    for process in processes {
        let known = all.iter().find(|own| own.transform == process.transform);
        all.push(known.map_or_else(|| response.under(process.transform), |own| Ok(own.clone()))?);
    }
    Ok(all)
}

/// One member's predictions: the transformed means, and the sds of f.
pub(super) struct Opinion {
    pub normal: Normal,
    pub means: Vec<f64>,
    pub sds: Vec<f64>,
}

impl Ensemble {
    /// Each process gets its own draw of σ², unless that is `given` or stated errors fix it. One that precision does not reach is left out.
    pub fn new(response: &Response, processes: &[Process], given: Option<f64>, watch: &Watch) -> Result<Self, Error> {
        let (responses, quiet) = (responses(response, processes.iter())?, watch.silent());
        let member = |(index, (process, response)): (usize, (&Process, &Response))| {
            let posterior = Posterior::new(response, &process.covariance, Accuracy::FLOAT, &quiet)?;
            let Some(evidence) = within_reach(posterior.evidence(&quiet))? else { return Ok(None) };
            let degrees = response.degrees_of_freedom();
            let drawn =
                evidence.data_fit * response.unit_squared() * (scale_draw(index, processes.len(), degrees) / degrees);
            Ok(Some(Member {
                posterior,
                scale: given.map(Wide::from).or(response.known_scale(&process.covariance)).unwrap_or(drawn),
            }))
        };
        let members: Result<Vec<_>, Error> = processes.par_iter().zip(&responses).enumerate().map(member).collect();
        Some(Self(members?.into_iter().flatten().collect()))
            .filter(|own| !own.0.is_empty())
            .ok_or(Error::BeyondPrecision)
    }

    /// Multiplies each σ².
    pub fn rescale(&mut self, factor: f64) {
        self.0.iter_mut().for_each(|member| member.scale = member.scale * factor);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Up to `count` of the members, conditioned on the rows of `response` instead.
    pub fn on(&self, response: &Response, count: usize, watch: &Watch) -> Result<Self, Error> {
        let process = |own: &Member| {
            let (response, covariance) = (own.posterior.response(), own.posterior.covariance().clone());
            Process { transform: response.transform, mean: response.mean, covariance, scale: own.scale }
        };
        let processes: Vec<Process> = some_of(&self.0, count).map(process).collect();
        let member = |(process, response): (&Process, Response)| {
            Ok(Member {
                posterior: Posterior::new(&response, &process.covariance, Accuracy::FLOAT, watch)?,
                scale: process.scale,
            })
        };
        Ok(Self(
            processes.iter().zip(responses(response, processes.iter())?).map(member).collect::<Result<_, Error>>()?,
        ))
    }

    /// What `ask` gives for each member, on all cores. A single one shows its progress.
    fn each<T: Send>(
        &self,
        watch: &Watch,
        ask: impl Fn(&Member, &Watch) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let watch = if self.len() == 1 { watch.clone() } else { watch.silent() };
        self.0.par_iter().map(|member| ask(member, &watch)).collect()
    }

    /// Each with `normal` holding its transform and the sd of its noise.
    pub fn opinions(&self, at: &Points, watch: &Watch) -> Result<Vec<Opinion>, Error> {
        self.each(watch, |Member { posterior, scale }, watch| {
            let (response, mut predictions) = (posterior.response(), posterior.predict(at, watch)?);
            response.restore(&mut predictions.means, at);
            let (size, noise) =
                ((*scale * predictions.unit).sqrt().to_f64(), (*scale * posterior.covariance().nugget).sqrt().to_f64());
            let normal = Normal { transform: response.transform, mean: 0.0, sd: noise, weight: 1.0 };
            Ok(Opinion {
                normal,
                means: predictions.means,
                sds: predictions.variances.iter().map(|own| size * own.sqrt()).collect(),
            })
        })
    }

    /// Each row from all the others. The draws have seen it, so each is weighted by one over the density that it gave
    /// the row, which takes that back (Gelfand, Dey and Chang).
    pub fn leave_one_out(&self, watch: &Watch) -> Result<Vec<Miss>, Error> {
        let all = self.each(watch, |member, watch| Ok(member.posterior.leave_one_out(watch)?.value))?;
        let factors: Vec<f64> =
            self.0.iter().zip(&all).map(|(member, own)| (member.scale / own.unit).sqrt().to_f64()).collect();
        let miss = |(row, &y): (usize, &f64)| {
            let normal = |((member, own), factor): ((&Member, &crate::gp::solver::Residuals), &f64)| {
                let response = member.posterior.response();
                let (z, miss, sd) =
                    (response.transform.apply(y), own.misses[row] * response.unit, factor * own.sds[row]);
                let log_weight =
                    (miss / sd).powi(2) / 2.0 + (sd / if y > 0.0 { response.transform.slope(y, z) } else { 1.0 }).ln();
                Normal { transform: response.transform, mean: z - miss, sd, weight: log_weight }
            };
            let mut normals: Vec<Normal> = self.0.iter().zip(&all).zip(&factors).map(normal).collect();
            let most = normals.iter().map(|own| own.weight).fold(f64::MIN, f64::max);
            normals.iter_mut().for_each(|own| own.weight = (own.weight - most).exp());
            Miss::under(row, y, &Mixture(&normals))
        };
        Ok(self.0[0].posterior.response().data.y().par_iter().enumerate().map(miss).collect())
    }
}
