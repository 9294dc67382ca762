//! Exact expectations for any linear prior, truth and design.
//!
//! The data are a fixed part plus independent normals times fixed modes. The expectation of a squared
//! residual is the sum of its squares over the modes, so no covariance matrix is formed and nothing cancels.

use std::sync::Arc;

use rayon::prelude::*;

use super::trial::{Measured, given_covariance, rounding_floor};
use super::{Each, Scenario};
use crate::gp::{Covariance, Data, Error, Mean, Points, Response, solver};
use crate::numeric::largest_magnitude;
use crate::numeric::stats::mean;
use crate::numeric::watch::Watch;
use crate::truth::expected::on_even_points;
use crate::truth::{Design, POINTS_A_CELL, Sampler, Workspace};

#[derive(Clone, Copy, Debug, Default)]
pub struct Exact {
    pub measured: Measured,
    /// The largest and the mean, over the midpoints between data, of E error²/k_N.
    pub midpoint: Option<(f64, f64)>,
    /// The mean of k_N there.
    pub unit_variance: f64,
}

/// `None` where the cost, which grows as N², would be too high: past `most` points, or a quarter of that if uneven.
pub fn exact(scenario: &Scenario, n: usize, most: usize, watch: &Watch) -> Result<Option<Exact>, Error> {
    if scenario.has_closed_form() {
        let expected = on_even_points(scenario.truth.smoothness, n, scenario.model.icv_ends);
        let measured = Measured { scales: Each::scales(scenario.given_scale, expected.scales), ..Measured::default() };
        return Ok(Some(Exact {
            measured,
            midpoint: Some((expected.midpoint, expected.midpoint)),
            unit_variance: 0.25 / n as f64,
        }));
    }
    let most = if scenario.design == Design::Even { most } else { most.min(256) };
    (scenario.is_linear() && n <= most).then(|| by_modes(scenario, n, watch)).transpose()
}

/// Sums of squares over modes.
#[derive(Clone)]
struct Squares {
    /// For ML, CV and ICV.
    fits: [f64; 3],
    errors: Vec<f64>,
    size: f64,
}

impl Squares {
    fn plus(mut self, other: &Self) -> Self {
        self.fits
            .iter_mut()
            .chain(&mut self.errors)
            .zip(other.fits.iter().chain(&other.errors))
            .for_each(|(sum, term)| *sum += term);
        Self { size: self.size + other.size, ..self }
    }
}

struct Layout {
    covariance: Covariance,
    places: Vec<usize>,
    points: Points,
    middles: Vec<usize>,
    at_middles: Points,
    icv_ends: usize,
}

impl Layout {
    fn response(&self, y: Vec<f64>, mean: Mean) -> Result<Response, Error> {
        Response::new(Arc::new(Data::new(self.points.clone(), y)?), mean)
    }

    /// One mode: a path, and noise of this size at one point.
    fn squares(&self, path: &[f64], noise: (usize, f64), mean: Mean, watch: &Watch) -> Result<Squares, Error> {
        let mut y: Vec<f64> = self.places.iter().map(|&place| path[place]).collect();
        y[noise.0] += noise.1;
        let response = self.response(y, mean)?;
        let solver = solver::fastest(&response, &self.covariance, watch)?.ok_or(Error::BeyondPrecision)?;
        let (left_out, mut predicted) =
            (solver.leave_one_out(watch)?.value, solver.predict(&self.at_middles, watch)?.value);
        let sums =
            [solver.evidence().value.data_fit, left_out.sum_of_squares(0), left_out.sum_of_squares(self.icv_ends)];
        response.restore(&mut predicted.means, &self.at_middles);
        let error = |(&place, &mean): (&usize, &f64)| (path[place] - mean).powi(2);
        Ok(Squares {
            fits: sums.map(|sum| (sum * response.unit_squared()).to_f64()),
            errors: self.middles.iter().zip(&predicted.means).map(error).collect(),
            size: largest_magnitude(path).powi(2),
        })
    }
}

pub(super) fn by_modes(scenario: &Scenario, n: usize, watch: &Watch) -> Result<Exact, Error> {
    let refinement = if scenario.design == Design::Even { 2 } else { POINTS_A_CELL };
    let (cells, places) = (n * refinement, scenario.design.places(n, refinement, scenario.seed));
    let middles: Vec<usize> = places.windows(2).filter(|w| w[1] > w[0] + 1).map(|w| (w[0] + w[1]) / 2).collect();
    let along = |places: &[usize]| Points::along(places.iter().map(|&place| place as f64 / cells as f64).collect());
    let (points, at_middles, icv_ends) = (along(&places)?, along(&middles)?, scenario.model.icv_ends);
    let layout = Layout { covariance: given_covariance(scenario)?, places, points, middles, at_middles, icv_ends };
    let (sampler, quiet) = (Sampler::new(scenario.truth, cells, &mut Workspace::default())?, watch.silent());
    let fixed =
        layout.squares(&sampler.draw(|| 0.0, &mut Workspace::default()), (0, 0.0), scenario.model.mean, &quiet)?;
    let centred = if scenario.model.mean.is_estimated() { scenario.model.mean } else { Mean::Given(0.0) };
    let mode = |workspace: &mut Workspace, mode: usize| {
        if let Some(point) = mode.checked_sub(sampler.normals()) {
            return layout.squares(&vec![0.0; cells + 1], (point, scenario.noise), centred, &quiet);
        }
        let mut drawn = 0..;
        layout.squares(&sampler.draw(|| f64::from(drawn.next() == Some(mode)), workspace), (0, 0.0), centred, &quiet)
    };
    let (modes, mut total) = (sampler.normals() + if scenario.noise > 0.0 { n } else { 0 }, fixed);
    for from in (0..modes).step_by(256) {
        watch.progress(from as f64 / modes as f64)?;
        let batch: Result<Vec<Squares>, Error> =
            (from..modes.min(from + 256)).into_par_iter().map_init(Workspace::default, mode).collect();
        total = batch?.iter().fold(total, Squares::plus);
    }
    let response = layout.response(vec![0.0; n], centred)?;
    let solver = solver::fastest(&response, &layout.covariance, &quiet)?.ok_or(Error::BeyondPrecision)?;
    let logs = [solver.evidence().value.log_det, solver.leave_one_out(&quiet)?.value.log_variances];
    let [ml, cv, icv] = total.fits;
    let (scales, floor) =
        ([ml / response.degrees_of_freedom(), cv / n as f64, icv / n as f64], rounding_floor(total.size.sqrt()));
    let variances = solver.predict(&layout.at_middles, &quiet)?.value.variances;
    let ratios: Vec<f64> = total.errors.iter().zip(&variances).map(|(error, variance)| error / variance).collect();
    Ok(Exact {
        measured: Measured::new(scenario, scales, logs.map(|sum| (sum / n as f64).exp()), floor),
        midpoint: (mean(&total.errors) > floor).then(|| (largest_magnitude(&ratios), mean(&ratios))),
        unit_variance: mean(&variances),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summing_over_modes_gives_the_closed_forms() {
        for (smoothness, n, ends) in
            [(0.01, 5, 1), (0.3, 40, 0), (0.99, 17, 3), (1.01, 33, 1), (1.5, 2, 1), (1.99, 64, 2)]
        {
            let mut scenario = Scenario::plain(smoothness, 1);
            scenario.model.icv_ends = ends;
            let closed = exact(&scenario, n, 0, &Watch::default()).unwrap().unwrap();
            let summed = by_modes(&scenario, n, &Watch::default()).unwrap();
            let numbers = |exact: Exact| {
                exact.measured.scales.0.into_iter().chain([exact.midpoint.map(|m| m.0), exact.midpoint.map(|m| m.1)])
            };
            for (a, b) in numbers(closed).zip(numbers(summed)) {
                assert_eq!(a.is_some(), b.is_some());
                assert!(
                    a.zip(b).is_none_or(|(a, b)| (a / b - 1.0).abs() < 1e-10),
                    "s = {smoothness}: {a:?} against {b:?}"
                );
            }
        }
    }
}
