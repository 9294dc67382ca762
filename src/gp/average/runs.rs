//! Averaging over the kernel, the transform and the lengthscales, for few runs of several inputs.
//!
//! Each kernel under each transform is a family. Laplace's approximation at its mode gives its share of the draws, and
//! the sampler goes from that normal to the posterior itself.

use nalgebra::{DMatrix, DVector, DVectorView};
use rayon::prelude::*;

use super::family::Family;
use super::sampler::{Target, sample};
use super::target::{Likelihood, log_likelihood};
use crate::gp::estimate::Objective;
use crate::gp::model::{Process, Transform};
use crate::gp::solver::Wanted;
use crate::gp::{Accuracy, Covariance, Error, Model, Response};
use crate::numeric::descent::{Ground, Surface, descend};
use crate::numeric::dot;
use crate::numeric::scan::Height;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

const DRAWS: usize = 48;
/// A family is sampled with at least so many points, and left out if it is due fewer draws than a quarter of them.
const FEWEST_POINTS: usize = 8;
/// What a transform costs in log evidence.
const PRICE: f64 = 2.5;
/// A family whose mode is this far behind in log density would get no draw.
const BEHIND: f64 = 5.0;
/// The draws follow the mode, so it is found closely enough not to depend on where the search ended.
const TOLERANCE: f64 = 0.01;
/// The sampler's stages, in twelfths of the way from the normal to the posterior.
const WAY: usize = 12;

pub struct Draws {
    /// Equally weighted.
    pub all: Vec<Process>,
    /// The middle of the likeliest family.
    pub centre: Process,
}

struct Posterior<'a> {
    family: Family,
    response: Response,
    model: &'a Model,
    rounding: Wide,
    watch: &'a Watch,
}

/// −2·log of its density.
impl Surface for Posterior<'_> {
    type Error = Error;

    fn probe(&self, at: &[f64], ceiling: f64) -> Result<Option<Ground>, Error> {
        self.ground(at, Wanted { curvature: true, ..Wanted::slopes(self.family.free()) }, ceiling)
    }
}

impl Posterior<'_> {
    fn ground(&self, at: &[f64], wanted: Wanted, ceiling: f64) -> Result<Option<Ground>, Error> {
        let mut objective = Objective::new(&self.response, self.model, Accuracy::FLOAT, self.watch);
        objective.noise_floor = self.response.in_own_unit(self.rounding);
        let prior = dot(at, at);
        let found = objective.with_gradient(&self.family.covariance(at), wanted, ceiling - prior)?;
        let chained = |slopes: DVectorView<f64>| DVector::from_vec(self.family.chain(at, slopes.as_slice()));
        let along_columns =
            |matrix: DMatrix<f64>| DMatrix::from_columns(&matrix.column_iter().map(chained).collect::<Vec<_>>());
        Ok(found.map(|Ground { height, gradient, curvature }| Ground {
            height: Height { value: height.value + prior, ..height },
            gradient: self.family.chain(at, &gradient).iter().zip(at).map(|(slope, z)| slope + 2.0 * z).collect(),
            curvature: curvature
                .map(|own| along_columns(along_columns(own).transpose()) + DMatrix::identity(at.len(), at.len()) * 2.0),
        }))
    }
}

/// A normal that is near a posterior.
struct Guide<'a> {
    posterior: Posterior<'a>,
    mode: DVector<f64>,
    root: DMatrix<f64>,
    log_evidence: f64,
}

/// A posterior at its mode.
struct Peak<'a> {
    posterior: Posterior<'a>,
    at: Vec<f64>,
    /// The log of its density there, less the price of its transform.
    merit: f64,
}

impl<'a> Posterior<'a> {
    fn merit(&self, height: Height) -> f64 {
        log_likelihood(height.value, &self.response)
            - if self.response.transform == Transform::NONE { 0.0 } else { PRICE }
    }

    /// `None` if `f64` does not reach it, or if it starts below `least`.
    fn climbed(self, least: f64) -> Result<Option<Peak<'a>>, Error> {
        let start = self.family.start();
        if self.probe(&start, f64::NEG_INFINITY)?.is_none_or(|own| self.merit(own.height) < least) {
            return Ok(None);
        }
        // The prior alone gives each coordinate a curvature of 2, and the data give most of them more.
        let (size, curvature) = (start.len(), 10.0);
        let top = descend(
            &self,
            &start,
            Some(DMatrix::identity(size, size) * curvature),
            &vec![(-6.0, 6.0); size],
            TOLERANCE,
        )?;
        Ok(top.map(|top| Peak { merit: self.merit(top.height), at: top.at, posterior: self }))
    }
}

impl<'a> Guide<'a> {
    fn new(Peak { posterior, at, merit }: Peak<'a>) -> Result<Option<Self>, Error> {
        /// In prior sds: long enough to outweigh rounding.
        const STEP: f64 = 0.03;
        let size = at.len();
        let slope = |at: &DVector<f64>| {
            let ground = posterior.ground(at.as_slice(), Wanted::slopes(posterior.family.free()), f64::INFINITY)?;
            Ok::<_, Error>(ground.map(|own| DVector::from_vec(own.gradient)))
        };
        let (mode, mut curvature) = (DVector::from_vec(at), DMatrix::identity(size, size));
        let Some(here) = slope(&mode)? else { return Ok(None) };
        // Shorter lengthscales are always within reach.
        for k in 0..posterior.family.free().len() {
            let back = &mode - DVector::from_fn(size, |index, _| if index == k { STEP } else { 0.0 });
            slope(&back)?.into_iter().for_each(|there| curvature.set_column(k, &((&here - there) / (2.0 * STEP))));
        }
        // The data do not make a posterior wider than its prior, so such a direction is a ripple.
        let mut eigen = ((&curvature + curvature.transpose()) / 2.0).symmetric_eigen();
        eigen.eigenvalues.apply(|own| *own = own.max(1.0).sqrt().recip());
        let log_evidence = merit + eigen.eigenvalues.product().ln();
        Ok(log_evidence.is_finite().then(|| Self { posterior, mode, root: eigen.recompose(), log_evidence }))
    }

    fn point(&self, standard: &[f64]) -> Vec<f64> {
        (&self.mode + &self.root * DVector::from_column_slice(standard)).data.into()
    }

    fn sample(&self, count: usize) -> Result<Vec<Vec<f64>>, Error> {
        let Posterior { family, response, model, rounding, watch } = &self.posterior;
        let mut likelihood = Likelihood::new(family, model, response, *rounding, watch)?;
        likelihood.take_rows(response.len());
        let cloud = sample(Guided { guide: self, likelihood, power: 0.0 }, WAY, &[], count.max(FEWEST_POINTS), watch)?;
        let points = cloud.map(|cloud| cloud.points).unwrap_or_default();
        Ok((0..count.min(points.len())).map(|k| self.point(&points[k * points.len() / count])).collect())
    }
}

/// The posterior over its guide, to a power that rises to 1.
struct Guided<'a> {
    guide: &'a Guide<'a>,
    likelihood: Likelihood<'a>,
    power: f64,
}

impl Target for Guided<'_> {
    fn dimensions(&self) -> usize {
        self.likelihood.dimensions()
    }

    fn take_rows(&mut self, rows: usize) {
        self.power = rows as f64 / WAY as f64;
    }

    fn log_likelihoods(&self, standards: &[Vec<f64>]) -> Result<Vec<f64>, Error> {
        let points: Vec<Vec<f64>> = standards.iter().map(|own| self.guide.point(own)).collect();
        let ratio = |((own, point), standard): ((f64, &Vec<f64>), &Vec<f64>)| {
            self.power * (own + (dot(standard, standard) - dot(point, point)) / 2.0)
        };
        Ok(self.likelihood.log_likelihoods(&points)?.into_iter().zip(&points).zip(standards).map(ratio).collect())
    }
}

/// Draws from the families of these covariances, each under these transforms. `None` if `f64` reaches none.
pub fn over_runs(
    response: &Response,
    model: &Model,
    (starts, transforms): (&[Covariance], &[Transform]),
    rounding: Wide,
    watch: &Watch,
) -> Result<Option<Draws>, Error> {
    let ((response, order, back), quiet) = (response.in_canonical_order()?, watch.silent());
    let peaks = |pairs: Vec<(Covariance, Transform)>, least: f64| {
        let peak = |(start, transform): (Covariance, Transform)| {
            let response = response.under(transform)?;
            let family = Family::new(&response, model, start, &[], vec![transform]);
            Posterior { family, response, model, rounding, watch: &quiet }.climbed(least)
        };
        Ok::<Vec<Peak>, Error>(
            pairs.into_par_iter().map(peak).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect(),
        )
    };
    let best = |peaks: &[Peak]| peaks.iter().map(|own| own.merit).fold(f64::MIN, f64::max);
    // Each kernel under the rows' own transform, and then the leading ones under the others.
    let mut found = peaks(starts.iter().map(|own| (own.with_inputs(&order), response.transform)).collect(), f64::MIN)?;
    let bar = best(&found) - BEHIND;
    let others = |own: &Peak| {
        let start = own.posterior.family.covariance(&own.at);
        transforms
            .iter()
            .filter(|&&other| other != response.transform)
            .map(|&other| (start.clone(), other))
            .collect::<Vec<_>>()
    };
    found.extend(peaks(found.iter().filter(|own| own.merit > bar).flat_map(others).collect(), bar - BEHIND)?);
    let bar = best(&found) - BEHIND;
    let guides = found.into_par_iter().filter(|own| own.merit > bar).map(Guide::new).collect::<Result<Vec<_>, _>>()?;
    let mut guides: Vec<Guide> = guides.into_iter().flatten().collect();
    guides.sort_by(|a, b| b.log_evidence.total_cmp(&a.log_evidence));
    watch.progress(0.4)?;
    let weights: Vec<f64> = guides.iter().map(|own| (own.log_evidence - guides[0].log_evidence).exp()).collect();
    let due = |weight: &f64| (DRAWS as f64 * weight / weights.iter().sum::<f64>()).round() as usize;
    let counts: Vec<usize> = weights.iter().map(due).take_while(|count| 4 * count >= FEWEST_POINTS).collect();
    let clouds: Vec<Vec<Vec<f64>>> =
        guides.par_iter().zip(counts).map(|(own, count)| own.sample(count)).collect::<Result<_, _>>()?;
    let process = |family: &Family, point: &[f64]| {
        let own = family.process(point);
        Process { covariance: own.covariance.with_inputs(&back), ..own }
    };
    let sampled = || guides.iter().map(|own| &own.posterior.family).zip(&clouds).filter(|own| !own.1.is_empty());
    Ok(sampled().next().map(|(family, points)| Draws {
        all: sampled().flat_map(|(family, points)| points.iter().map(move |own| process(family, own))).collect(),
        centre: process(family, &family.centre(points)),
    }))
}
