//! One path observed at N points and fitted, and how each estimator's band then does.

use std::sync::Arc;

use super::{Each, Estimator, Scenario};
use crate::gp::Accuracy;
use crate::gp::factor::brownian::even_scales;
use crate::gp::matched::Matched;
use crate::gp::scales::Scales;
use crate::gp::{Covariance, Data, Error, Fit, Points, Posterior, Response};
use crate::numeric::largest_magnitude;
use crate::numeric::stats::band_multiplier;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;
use crate::truth::{Design, Stream, normals};

/// A residual under this many roundings of the path is no longer a measurement.
const ROUNDINGS: f64 = 100.0;

/// The square of the least residual that counts, on a path of this size.
pub fn rounding_floor(size: f64) -> f64 {
    (ROUNDINGS * f64::EPSILON * size).powi(2)
}

/// σ̂² by each estimator. One that has sunk to the rounding of the path is withheld and marked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measured {
    pub scales: Each<Option<f64>>,
    pub rounding: Each<bool>,
}

impl Measured {
    /// `variances` are the typical variances, at σ² = 1, of the residuals behind ML and behind CV.
    pub fn new(scenario: &Scenario, scales: [f64; 3], variances: [f64; 2], floor: f64) -> Self {
        let mut scales = Each::scales(scenario.given_scale, scales);
        let sunk = |estimator: Estimator| {
            let variance = variances[usize::from(estimator != Estimator::Ml)];
            estimator != Estimator::None && scales[estimator].is_some_and(|scale| scale * variance < floor)
        };
        let rounding = Each::from_fn(sunk);
        scales = Each::from_fn(|estimator| scales[estimator].filter(|_| !rounding[estimator]));
        Self { scales, rounding }
    }

    /// By the closed forms, from the path at x = 0, 1/N, …, 1.
    pub fn on_even_points(scenario: &Scenario, values: &[f64], floor: f64) -> Self {
        let gap = 1.0 / (values.len() - 1) as f64;
        Self::new(scenario, even_scales(values, gap, scenario.model.icv_ends), [gap, gap / 2.0], floor)
    }
}

/// How one estimator did on one path.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Outcome {
    pub scale: Option<f64>,
    /// The share of the truth inside the band.
    pub coverage: Option<f64>,
    /// The mean of (error/sd)².
    pub mean_square_z: Option<f64>,
    /// The mean over midpoints of error²/k_N; for the matched band, of error² over its variance.
    pub midpoint: Option<f64>,
    /// The mean over midpoints of the variance that the band claims.
    #[serde(skip)]
    pub variance: Option<f64>,
    /// Whether a number is missing because it would only measure rounding.
    pub rounding: bool,
}

/// The mean at some places, with k_N and the matched band's variance (NaN where there is none).
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub x: Vec<f64>,
    pub means: Vec<f64>,
    pub unit_variances: Vec<f64>,
    pub matched_variances: Vec<f64>,
}

impl Profile {
    /// Takes away the places from `at` on.
    pub fn split_off(&mut self, at: usize) -> Self {
        let rest = |values: &mut Vec<f64>| values.split_off(at.min(values.len()));
        Self {
            x: rest(&mut self.x),
            means: rest(&mut self.means),
            unit_variances: rest(&mut self.unit_variances),
            matched_variances: rest(&mut self.matched_variances),
        }
    }

    /// The sd of an estimator's band at place `i`; NaN where it has none.
    pub fn sd(&self, scales: &Each<Option<f64>>, estimator: Estimator, i: usize) -> f64 {
        match estimator {
            Estimator::Matched => self.matched_variances.get(i).map_or(f64::NAN, |variance| variance.sqrt()),
            _ => scales[estimator].map_or(f64::NAN, |scale| (scale * self.unit_variances[i]).sqrt()),
        }
    }
}

pub struct PathTrial {
    pub path: Arc<Vec<f64>>,
    /// The observed places on the path's grid.
    pub places: Vec<usize>,
    pub response: Response,
    pub covariance: Covariance,
    pub measured: Measured,
    pub matched: Option<Matched>,
    pub floor: f64,
    multiplier: f64,
}

/// The places on the grid of `path`, and the data there. `index` picks the noise.
pub fn observe(scenario: &Scenario, path: &[f64], n: usize, index: u64) -> (Vec<usize>, Vec<f64>, Vec<f64>) {
    let cells = path.len() - 1;
    let places = scenario.design.places(n, cells / n, scenario.seed);
    let mut normal = normals(scenario.seed, Stream::Noise, index << 32 | n as u64);
    let noisy =
        |&place: &usize| if scenario.noise > 0.0 { path[place] + scenario.noise * normal() } else { path[place] };
    let (x, y) =
        (places.iter().map(|&place| place as f64 / cells as f64).collect(), places.iter().map(noisy).collect());
    (places, x, y)
}

/// The scenario's covariance where nothing in it is estimated.
pub fn given_covariance(scenario: &Scenario) -> Result<Covariance, Error> {
    let lengthscale = match scenario.model.lengthscales.as_deref() {
        Some(given) if given.len() > 1 => return Err(Error::LengthscaleCount { given: given.len(), wanted: 1 }),
        given => given.and_then(<[f64]>::first).copied().unwrap_or(1.0),
    };
    Ok(Covariance::along(scenario.kernel()?, lengthscale, scenario.model.nugget.unwrap_or(0.0)))
}

impl PathTrial {
    pub fn new(scenario: &Scenario, path: Arc<Vec<f64>>, n: usize, index: u64, watch: &Watch) -> Result<Self, Error> {
        let mut covariance = given_covariance(scenario)?;
        let (places, x, y) = observe(scenario, &path, n, index);
        let data = Arc::new(Data::new(Points::along(x)?, y)?);
        if !scenario.is_linear() {
            covariance = Fit::without_band(data.clone(), &scenario.model, watch)?.covariance().clone();
        }
        let (response, floor) = (Response::new(data, scenario.model.mean)?, rounding_floor(largest_magnitude(&path)));
        let measured = if scenario.is_brownian() && scenario.design == Design::Even {
            Measured::on_even_points(scenario, &[&[0.0], response.data.y()].concat(), floor)
        } else {
            let posterior = Posterior::new(&response, &covariance, Accuracy::FULL, watch)?;
            let (evidence, left_out) = (posterior.evidence(watch)?, posterior.leave_one_out(watch)?.value);
            let Scales { ml, cv, icv } = Scales::new(&response, &evidence, &left_out, scenario.model.icv_ends);
            let variances = [evidence.log_det, left_out.log_variances].map(|logs| (logs / n as f64).exp());
            Measured::new(scenario, [ml, cv, icv].map(|scale| scale.map_or(0.0, Wide::to_f64)), variances, floor)
        };
        let matched =
            scenario.interpolates_linearly().then(|| Matched::new(response.data.x(), response.data.y())).flatten();
        let matched = matched.filter(|_| !measured.rounding[Estimator::Icv]);
        Ok(Self {
            path,
            places,
            response,
            covariance,
            measured,
            matched,
            floor,
            multiplier: band_multiplier(scenario.model.level),
        })
    }

    pub fn cells(&self) -> usize {
        self.path.len() - 1
    }

    /// The grid steps between the points at which the truth is compared with the band.
    pub fn stride(&self) -> usize {
        Design::stride(self.cells() / self.places.len())
    }

    pub fn posterior(&self, watch: &Watch) -> Result<Posterior, Error> {
        Posterior::new(&self.response, &self.covariance, Accuracy::VISIBLE, watch)
    }

    /// The mean and k_N, without the matched band.
    fn predict(&self, x: Vec<f64>, watch: &Watch) -> Result<(Points, Vec<f64>, Vec<f64>), Error> {
        let at = Points::along(x)?;
        let mut predictions = self.posterior(watch)?.predict(&at, watch)?;
        let unit = predictions.unit.to_f64();
        self.response.restore(&mut predictions.means, &at);
        predictions.variances.iter_mut().for_each(|variance| *variance *= unit);
        Ok((at, predictions.means, predictions.variances))
    }

    pub fn profile(&self, x: Vec<f64>, watch: &Watch) -> Result<Profile, Error> {
        let matched = |matched: Matched| x.iter().map(|&x| matched.variance_at(&self.response, x)).collect();
        let matched_variances = self.matched.map(matched).unwrap_or_default();
        let (_, means, unit_variances) = self.predict(x.clone(), watch)?;
        Ok(Profile { x, means, unit_variances, matched_variances })
    }

    /// Calls `visit(left, place, right)` for each compared point up to the last observation, the data aside.
    fn for_each_compared(&self, mut visit: impl FnMut(usize, usize, usize)) {
        let (stride, mut left) = (self.stride(), 0);
        for &right in &self.places {
            let mut place = left + stride;
            while place < right {
                visit(left, place, right);
                place += stride;
            }
            left = right;
        }
    }

    pub fn outcomes(&self, watch: &Watch) -> Result<Each<Outcome>, Error> {
        let (gap, stride) = (1.0 / self.cells() as f64, self.stride());
        let mut x = Vec::with_capacity(self.cells() / stride - self.places.len());
        self.for_each_compared(|_, place, _| x.push(place as f64 * gap));
        let (_, means, variances) = self.predict(x, watch)?;
        let (mut scaled, mut matched) = (Tally::default(), Tally::default());
        let reach = self.multiplier.powi(2);
        let limits = [0, 1, 2, 3].map(|i| reach * self.measured.scales.0[i].unwrap_or(0.0));
        // The matched variance depends only on the distances to both neighbours, and a grid has few of those.
        let mut known = vec![[f64::NAN; 64]; 64];
        let (mut index, mut squared_errors) = (0, 0.0);
        self.for_each_compared(|left, place, right| {
            let squared_error = (self.path[place] - means[index]).powi(2);
            let is_midpoint = left > 0 && (left + right).wrapping_sub(2 * place) < 2 * stride;
            scaled.add(squared_error, variances[index], limits, is_midpoint);
            if let Some(band) = self.matched.filter(|_| left > 0 || !self.response.mean.is_estimated()) {
                let (u, v) = ((place - left) as u32 / stride as u32, (right - place) as u32 / stride as u32);
                let mut spare = f64::NAN;
                let variance = known.get_mut(u as usize).and_then(|row| row.get_mut(v as usize)).unwrap_or(&mut spare);
                if variance.is_nan() {
                    *variance = band.variance((place - left) as f64 * gap, (right - place) as f64 * gap);
                }
                matched.add(squared_error, *variance, [reach; 4], is_midpoint);
            }
            (index, squared_errors) = (index + 1, squared_errors + squared_error);
        });
        let errors_are_rounding = squared_errors < self.floor * index as f64;
        Ok(Each::from_fn(|estimator| {
            let scale = self.measured.scales[estimator];
            let (tally, slot, divisor) = match estimator {
                Estimator::Matched => (&matched, 0, self.matched.map(|_| 1.0)),
                _ => (&scaled, estimator as usize, scale),
            };
            let divisor = divisor.filter(|_| !errors_are_rounding && tally.count > 0);
            Outcome {
                scale,
                coverage: divisor.map(|_| tally.inside[slot] as f64 / tally.count as f64),
                mean_square_z: divisor.map(|divisor| tally.sum / tally.count as f64 / divisor),
                midpoint: divisor.map(|_| tally.midpoint_sum / tally.midpoints as f64).filter(|mean| mean.is_finite()),
                variance: divisor.map(|scale| scale * tally.variance_sum / tally.midpoints as f64),
                rounding: errors_are_rounding || self.measured.rounding[estimator],
            }
        }))
    }
}

/// Sums of error²/variance, and counts of how often it was within each of four limits.
#[derive(Default)]
struct Tally {
    count: usize,
    sum: f64,
    inside: [usize; 4],
    midpoints: usize,
    midpoint_sum: f64,
    variance_sum: f64,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, squared_error: f64, variance: f64, limits: [f64; 4], is_midpoint: bool) {
        let square = squared_error / variance;
        (self.count, self.sum) = (self.count + 1, self.sum + square);
        self.inside.iter_mut().zip(limits).for_each(|(inside, limit)| *inside += usize::from(square <= limit));
        if is_midpoint {
            (self.midpoints, self.midpoint_sum) = (self.midpoints + 1, self.midpoint_sum + square);
            self.variance_sum += variance;
        }
    }
}
