//! The parameters of the plain model, or of a series' parts where those win.

use super::ensemble::some_of;
use super::record::{Averaging, rounding_variance};
use crate::gp::average::log_likelihood;
use crate::gp::error::within_reach;
use crate::gp::estimate::{self, Estimate, Method, Noise, Status};
use crate::gp::model::{Parts, Process, Transform};
use crate::gp::series::{self, Sampled};
use crate::gp::sizes::{FEW_ROWS, MOST_ROWS_OF_ALL_DRAWS};
use crate::gp::{Covariance, Error, Kernel, KernelChoice, Model, Response};
use crate::numeric::scan::Height;
use crate::numeric::watch::Watch;

/// What the searches share.
#[derive(Clone)]
pub(super) struct Task {
    pub model: Model,
    pub response: Response,
    pub rounding_step: f64,
    pub method: Method,
    /// See [`estimate::estimate`].
    pub hint: Option<Covariance>,
}

/// Estimates, the best first, with the rows that they are for.
pub(super) struct Found {
    pub response: Response,
    pub estimates: Vec<Estimate>,
    pub averaging: Option<Averaging>,
}

impl Task {
    pub fn estimates(&self, response: Response, model: &Model, watch: &Watch) -> Result<Found, Error> {
        let floor = response.in_own_unit(rounding_variance(self.rounding_step));
        Ok(Found {
            estimates: estimate::estimate(&response, model, floor, (self.method, self.hint.as_ref()), watch)?,
            response,
            averaging: None,
        })
    }

    /// One kernel or a given sum, under the likeliest transform of those that were asked for.
    pub fn plain(&self, watch: &Watch) -> Result<Found, Error> {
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
            log_likelihood(own.estimates[0].merit(own.response.len()), &own.response) - price
        };
        all.into_iter().max_by(|a, b| merit(a).total_cmp(&merit(b))).ok_or(Error::BeyondPrecision)
    }

    /// Whether parts beat each Markov kernel alone, on the rows that they were sampled from.
    fn beats_markov_kernels(&self, sampled: &Sampled, watch: &Watch) -> Result<bool, Error> {
        let rows = self.response.select(&series::sample_rows(self.response.len()));
        let kernels = Some(self.model.given_kernels()).filter(|given| !given.is_empty());
        let quick = Task { response: rows.clone(), method: Method { refine: false, ..self.method }, ..self.clone() };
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
    pub fn averaged(&self, Sampled { family, cloud, response, .. }: Sampled) -> Result<Found, Error> {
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
        self.centred(&response, centre, averaging)
    }

    pub fn centred(&self, response: &Response, centre: Process, averaging: Option<Averaging>) -> Result<Found, Error> {
        let status = if self.model.lengthscales.is_some() { Status::Fixed } else { Status::Found };
        let (statuses, height) =
            (vec![status; centre.covariance.main.lengthscales.len()], Height { value: f64::NAN, error: 0.0 });
        let noise = if self.model.nugget.is_some() { Noise::Given } else { Noise::Found };
        let estimates = vec![Estimate::at(centre.covariance, statuses, noise, height)];
        Ok(Found { response: response.under(centre.transform)?, estimates, averaging })
    }

    /// With parts if they were asked for, or if the data call for them.
    pub fn best(&self, watch: &Watch) -> Result<Found, Error> {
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
