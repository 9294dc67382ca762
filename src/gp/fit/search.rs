//! Step 1: from data and a model to the parameters, plain or with parts.

use std::sync::Arc;

use super::ensemble::some_of;
use super::record::{Averaging, Fit, rounding_variance};
use crate::gp::error::within_reach;
use crate::gp::estimate::{self, Estimate, Method, Noise, Status};
use crate::gp::model::clock::Clock;
use crate::gp::model::{Parts, Transform};
use crate::gp::polynomial::Polynomial;
use crate::gp::rounding::rounding_step;
use crate::gp::series::{self, Sampled};
use crate::gp::sizes::{FEW_ROWS, MOST_ROWS_OF_ALL_DRAWS};
use crate::gp::{Data, Error, Kernel, KernelChoice, Model, Response, prepare};
use crate::numeric::scan::Height;
use crate::numeric::watch::Watch;

/// The step to which y is rounded, if that can bound an estimated nugget; otherwise 0.
fn step_of(response: &Response, model: &Model, polynomial: Option<&Polynomial>) -> f64 {
    // A polynomial on even points lies on a lattice without any rounding.
    if model.nugget.is_some() || polynomial.is_some_and(|polynomial| polynomial.is_beyond_chance(response)) {
        return 0.0;
    }
    let data = &response.data;
    rounding_step(&(0..data.len()).filter(|&row| !data.is_slope(row)).map(|row| data.y()[row]).collect::<Vec<_>>())
}

/// What the searches share.
struct Task {
    model: Model,
    response: Response,
    rounding_step: f64,
    method: Method,
}

/// Estimates, the best first, with the rows that they are for.
struct Found {
    response: Response,
    estimates: Vec<Estimate>,
    averaging: Option<Averaging>,
}

impl Task {
    fn estimates(&self, response: Response, model: &Model, watch: &Watch) -> Result<Found, Error> {
        let floor = response.in_own_unit(rounding_variance(self.rounding_step));
        Ok(Found {
            estimates: estimate::estimate(&response, model, floor, self.method, watch)?,
            response,
            averaging: None,
        })
    }

    /// One kernel or a given sum, under the likeliest transform of those that were asked for.
    fn plain(&self, watch: &Watch) -> Result<Found, Error> {
        /// What a transform must gain in log likelihood.
        const PRICE: f64 = 2.0;
        let asked = Model { parts: Parts { plain: true, ..self.model.parts.clone() }, ..self.model.clone() };
        let (transforms, mut all) = (series::transforms(&self.response.data, &asked), Vec::new());
        for (index, &transform) in transforms.iter().enumerate() {
            all.push(self.estimates(
                self.response.under(transform)?,
                &self.model,
                &watch.step(index, transforms.len()),
            )?);
        }
        let merit = |own: &Found| {
            let price = if own.response.transform == Transform::NONE { 0.0 } else { PRICE };
            series::log_likelihood(own.estimates[0].merit(own.response.len()), &own.response) - price
        };
        all.into_iter().max_by(|a, b| merit(a).total_cmp(&merit(b))).ok_or(Error::BeyondPrecision)
    }

    /// Whether parts beat each Markov kernel alone, on the rows that they were sampled from.
    fn beats_markov_kernels(&self, sampled: &Sampled, watch: &Watch) -> Result<bool, Error> {
        let rows = self.response.select(&series::sample_rows(self.response.len()));
        let kernels = Some(self.model.given_kernels()).filter(|given| !given.is_empty());
        let quick = Task {
            model: self.model.clone(),
            response: rows.clone(),
            method: Method { refine: false, ..self.method },
            ..*self
        };
        for kernel in kernels
            .map_or([0.5, 1.5, 2.5].map(Kernel::Matern).map(KernelChoice::Given).to_vec(), |_| vec![self.model.kernel])
        {
            let plain = within_reach(quick.estimates(rows.clone(), &Model { kernel, ..self.model.clone() }, watch))?;
            if let Some(plain) = plain
                && !sampled.beats(&plain.estimates[0], &rows, &self.model)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The centre of the draws stands for them in reports, and for itself where none are to be averaged.
    fn averaged(&self, Sampled { family, cloud, response, .. }: Sampled) -> Result<Found, Error> {
        let centre = family.process(&family.centre(&cloud.points));
        let count = MOST_ROWS_OF_ALL_DRAWS / response.len();
        let processes = |points: &Vec<Vec<f64>>| match count {
            0 | 1 => vec![family.process(&family.centre(points))],
            _ => some_of(points, count).map(|point| family.process(point)).collect(),
        };
        let is_wanted = self.model.parts.average.settled(self.model.is_plain(), false) != Some(false);
        let averaging = is_wanted.then(|| Averaging {
            draws: processes(&cloud.points),
            mixes_transforms: family.transforms.len() > 1,
            earlier: cloud.earlier.iter().map(processes).collect(),
            ..Averaging::default()
        });
        let status = if self.model.lengthscales.is_some() { Status::Fixed } else { Status::Found };
        let (statuses, height) =
            (vec![status; centre.covariance.main.lengthscales.len()], Height { value: f64::NAN, error: 0.0 });
        let noise = if self.model.nugget.is_some() { Noise::Given } else { Noise::Found };
        let estimates = vec![Estimate::at(centre.covariance, statuses, noise, height)];
        Ok(Found { response: response.under(centre.transform)?, estimates, averaging })
    }

    /// With parts if they were asked for, or if the data call for them.
    fn best(&self, watch: &Watch) -> Result<Found, Error> {
        let (data, floor) = (&self.response.data, rounding_variance(self.rounding_step));
        // Of a long series, parts are chosen on a few of the rows.
        let share = if self.model.is_plain() || !data.is_series() {
            0.0
        } else {
            0.7 * series::sample_rows(data.len()).len() as f64 / data.len() as f64
        };
        let kernel = || Ok(self.plain(&watch.silent())?.estimates[0].covariance.main.kernel);
        let sampled = series::choose(&self.response, &self.model, floor, kernel, &watch.part(0.0, share))?;
        let plain = || self.plain(&watch.part(share, 1.0));
        match sampled {
            Some(sampled) if sampled.is_named => self.averaged(sampled),
            Some(sampled) if self.beats_markov_kernels(&sampled, &watch.silent())? => {
                // The dense kernels can win too, but seldom on a dated series, where they would take most of the time.
                let rival = if data.is_dated() || data.len() > FEW_ROWS { None } else { within_reach(plain())? };
                match rival {
                    Some(plain) if !sampled.beats(&plain.estimates[0], &plain.response, &self.model)? => Ok(plain),
                    _ => self.averaged(sampled),
                }
            }
            _ => plain(),
        }
    }
}

/// With a polynomial through all the data, if there is one. Left to itself, a model also sees one in calendar months.
fn with_polynomial(response: Response, model: &Model) -> (Response, Option<Polynomial>) {
    let in_months = Some(response.clone().on_own_clock()).filter(|own| own.clock != Clock::Plain && !model.is_plain());
    let found =
        [Some(response.clone()), in_months].into_iter().flatten().find_map(|own| Some((Polynomial::find(&own)?, own)));
    found.map_or((response, None), |(polynomial, own)| (own, Some(polynomial)))
}

/// A fit that has no band yet.
pub(super) fn search(data: Arc<Data>, model: &Model, method: Method, watch: &Watch) -> Result<Fit, Error> {
    let model = model.settled();
    let (response, repeated_lines) = prepare(data, &model)?;
    let (response, polynomial) = with_polynomial(response, &model);
    let task = Task { rounding_step: step_of(&response, &model, polynomial.as_ref()), model, response, method };
    let Found { response, mut estimates, averaging } =
        match polynomial.clone().and_then(|found| estimate::collapse(&task.response, &task.model, found)) {
            Some(collapse) => Found { response: task.response.clone(), estimates: vec![collapse], averaging: None },
            None => task.best(watch)?,
        };
    Ok(Fit {
        model: task.model,
        rounding_step: if response.transform == Transform::NONE { task.rounding_step } else { 0.0 },
        response,
        repeated_lines,
        polynomial,
        method,
        estimate: estimates.remove(0),
        runners_up: estimates,
        posteriors: None,
        averaging,
        calibration: None,
    })
}
