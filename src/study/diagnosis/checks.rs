//! The tests behind the verdict. Each can fail, and must be both beyond chance and large enough to matter.
//!
//! The mean of z² under the CV scale is 1 by construction, so it is never used to pass a band.

use super::FEWEST_ROWS;
use super::thinning::{Level, levels};
use crate::gp::{Error, Fit, Scale};
use crate::numeric::stats::{band_multiplier, chi_squared_tail, mean_square, normal_tail, slope};
use crate::numeric::watch::Watch;
use crate::numeric::{dot, extent};

/// The chance that one test fails a sound band.
const FALSE_ALARM: f64 = 0.005;
/// The least ratio of the rms z of two regions, of two variances, and the least slope, that matter.
const UNEVEN: f64 = 1.5;
const DISAGREEMENT: f64 = 1.25;
const DRIFT: f64 = 0.25;

/// Each point's miss when left out, over the sd that the band claims for it. Empty where there is no band.
pub fn standardised(fit: &Fit) -> Vec<f64> {
    let Some(measures) = &fit.measures else { return Vec::new() };
    let (left_out, x) = (&measures.left_out, fit.problem.data.x());
    if let Some(matched) = measures.matched {
        let inner = |i: usize| left_out.misses[i] / matched.variance(x[i] - x[i - 1], x[i + 1] - x[i]).sqrt();
        return (0..x.len()).map(|i| if i == 0 || i + 1 == x.len() { f64::NAN } else { inner(i) }).collect();
    }
    let factor = (left_out.unit * fit.problem.unit_squared() / measures.scale).sqrt().to_f64();
    left_out.z.iter().map(|z| z * factor).collect()
}

/// A stretch of one input.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Region {
    pub from: f64,
    pub to: f64,
    pub rms_z: f64,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Regions {
    /// The input along which z differs most, counted from 0.
    pub input: usize,
    pub parts: Vec<Region>,
    pub fails: bool,
    /// For each input, to draw.
    #[serde(skip)]
    pub by_input: Vec<Vec<Region>>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Outliers {
    /// The |z| that counts as an outlier among this many points, and how many pass it.
    pub limit: f64,
    pub count: usize,
    /// The worst point's line in the file, first input and z.
    pub line: usize,
    pub x: f64,
    pub z: f64,
    /// Its share of Σ z².
    pub share: f64,
    pub fails: bool,
}

/// A number that is 1, or 0 for a slope, on a sound band.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Departure {
    pub value: f64,
    pub fails: bool,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Checks {
    /// The share of points that lie inside the band when left out.
    pub coverage: f64,
    pub regions: Option<Regions>,
    pub outliers: Option<Outliers>,
    /// Mean z², where σ² was not fitted to it.
    pub size: Option<Departure>,
    /// σ̂² CV over σ̂² ML.
    pub cv_over_ml: Option<Departure>,
    /// The power of N in σ̂² over the first two thinnings.
    pub thinning_slope: Option<Departure>,
    pub thinning: Vec<Level>,
    /// Mean z² with the lengthscales refitted for each fold, where rows are few for them.
    pub refit: Option<Departure>,
}

/// How much more a mean of z² varies than if the z were independent: 1 + 2·Σρₖ².
fn dependence(z: &[f64]) -> f64 {
    let total = dot(z, z);
    let excess = |lag: usize| (dot(z, &z[lag..]) / total).powi(2) - 1.0 / z.len() as f64;
    (1.0 + 2.0 * (1..=6).map(excess).sum::<f64>()).max(1.0)
}

/// Bartlett's test on stretches of equal count. `sorted` holds each point's place and z.
fn regions_along(sorted: &[(f64, f64)], dependence: f64) -> (Vec<Region>, f64) {
    let count = (sorted.len() / 20).clamp(2, 6);
    let mean_square = |part: &[(f64, f64)]| part.iter().map(|point| point.1 * point.1).sum::<f64>() / part.len() as f64;
    let (overall, mut statistic) = (mean_square(sorted), 0.0);
    let region = |k: usize| {
        let part = &sorted[k * sorted.len() / count..(k + 1) * sorted.len() / count];
        statistic -= part.len() as f64 / dependence * (mean_square(part) / overall).ln();
        Region { from: part[0].0, to: part[part.len() - 1].0, rms_z: mean_square(part).sqrt() }
    };
    let parts = (0..count).map(region).collect();
    let correction = 1.0 + (count + 1) as f64 * dependence / (3.0 * sorted.len() as f64);
    (parts, chi_squared_tail(statistic.max(0.0) / correction, (count - 1) as f64))
}

fn regions(fit: &Fit, z: &[f64], first: usize, dependence: f64) -> Regions {
    let points = fit.problem.data.points();
    let along = |input: usize| {
        let mut sorted: Vec<(f64, f64)> = points.input(input)[first..].iter().copied().zip(z.iter().copied()).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        regions_along(&sorted, dependence)
    };
    let (by_input, chances): (Vec<Vec<Region>>, Vec<f64>) = (0..points.inputs()).map(along).unzip();
    let input = (0..chances.len()).min_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(0);
    let (least, most) = extent(by_input[input].iter().map(|region| region.rms_z)).unwrap_or((1.0, 1.0));
    let fails = chances[input] * (chances.len() as f64) < FALSE_ALARM && most > UNEVEN * least;
    Regions { input, parts: by_input[input].clone(), fails, by_input }
}

/// The worst point is measured against the spread of the others, its neighbours aside, by Student's t.
/// It must also lie outside the band itself: one too wide everywhere has no outliers.
fn outliers(fit: &Fit, z: &[f64], first: usize, dependence: f64) -> Outliers {
    let worst = (0..z.len()).max_by(|&a, &b| z[a].abs().total_cmp(&z[b].abs())).unwrap_or(0);
    let (before, after) = (&z[..worst.saturating_sub(1)], &z[(worst + 2).min(z.len())..]);
    let others = (before.len() + after.len()) as f64;
    let (spread, degrees) = (((dot(before, before) + dot(after, after)) / others).sqrt(), others / dependence);
    let normal = band_multiplier(1.0 - FALSE_ALARM / z.len() as f64);
    let student = (degrees * (normal * normal / (degrees - 0.5)).exp_m1()).sqrt();
    let limit = (student * spread).max(band_multiplier(1.0 - 0.5 / z.len() as f64));
    let (data, count) = (&fit.problem.data, z.iter().filter(|z| z.abs() > limit).count());
    Outliers {
        limit,
        count,
        line: data.line(first + worst),
        x: data.x()[first + worst],
        z: z[worst],
        share: z[worst].powi(2) / dot(z, z),
        fails: count > 0,
    }
}

impl Checks {
    pub fn run(fit: &Fit, watch: &Watch) -> Result<Self, Error> {
        let (all, data, scale) = (standardised(fit), &fit.problem.data, fit.model.scale);
        let (multiplier, known) = (band_multiplier(fit.model.level), all.iter().filter(|z| !z.is_nan()));
        let coverage = known.clone().filter(|z| z.abs() <= multiplier).count() as f64 / known.count() as f64;
        let thinning = if scale == Scale::Matched { Vec::new() } else { levels(fit, watch)? };
        let mut checks = Self {
            coverage,
            regions: None,
            outliers: None,
            size: None,
            cv_over_ml: None,
            thinning_slope: None,
            thinning,
            refit: None,
        };
        if data.len() < FEWEST_ROWS {
            return Ok(checks);
        }
        // Without noise the two end points are extrapolated, and err on another scale than the rest.
        let ends = usize::from(data.inputs() == 1 && (super::noise_share(fit) < 0.1 || super::is_float_noise(fit)));
        let (z, rows) = (&all[ends..all.len() - ends], data.len() as f64);
        // Across several inputs the rows have no order in which to measure it; this is its size on fitted kernels.
        let dependence = if data.inputs() == 1 { dependence(z) } else { 2.0 };
        // Misses that are nil but for rounding have no pattern to test.
        let dependence = if mean_square(z) > 1e-16 {
            checks.regions = Some(regions(fit, z, ends, dependence));
            checks.outliers = Some(outliers(fit, z, ends, dependence));
            dependence
        } else {
            1.0
        };
        let is_beyond_chance =
            |departure: f64, variance: f64| 2.0 * normal_tail(departure.abs() / variance.sqrt()) < FALSE_ALARM;
        let ratio = |value: f64, variance: f64| Departure {
            value,
            fails: is_beyond_chance(value.ln(), variance) && value.ln().abs() > DISAGREEMENT.ln(),
        };
        let optimism = fit.measures.as_ref().and_then(|measures| measures.optimism);
        checks.refit = optimism.map(|value| Departure { value, fails: value > 1.0 && ratio(value, 4.0 / rows).fails });
        let Some(whole) = checks.thinning.first() else { return Ok(checks) };
        let is_unfitted = scale.given().is_some() || fit.measures.as_ref().is_some_and(|measures| measures.raised);
        checks.size = is_unfitted.then(|| ratio(mean_square(&all), 2.0 * dependence / rows));
        checks.cv_over_ml = Some(ratio(whole.cv / whole.ml, 2.0 * (dependence - 0.8) / rows));
        let logs = |level: &Level| ((level.n as f64).ln(), if scale == Scale::Ml { level.ml } else { level.cv }.ln());
        let measured = checks.thinning.get(..3).and_then(|levels| slope(&levels.iter().map(logs).collect::<Vec<_>>()));
        let departure = |value: f64| Departure {
            value,
            fails: is_beyond_chance(value, 2.5 * dependence / rows) && value.abs() > DRIFT,
        };
        checks.thinning_slope = measured.filter(|slope| slope.is_finite()).map(departure);
        Ok(checks)
    }
}
