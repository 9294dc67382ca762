//! A fit as it is stored: the rows, and all that a search found. What follows from those is worked out again.
//!
//! This is a released format. A change to it, or to a type that it holds, needs a new version and a migration.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::backtest::widen_by_backtest;
use super::calibration::GapWidening;
use super::folds::Miss;
use super::measure::measure;
use super::record::{Averaging, Fit, Narrowing, Unmended};
use super::search::{Searched, search};
use crate::gp::data::RowNoise;
use crate::gp::estimate::{Estimate, Method, Noise, Status};
use crate::gp::factor::vecchia::Approximation;
use crate::gp::mend::Mends;
use crate::gp::model::clock::Clock;
use crate::gp::model::{Frame, Process, Transform, Warp};
use crate::gp::polynomial::Polynomial;
use crate::gp::{Covariance, Data, Error, Model, Points, Response, prepare};
use crate::numeric::scan::Height;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// JSON has no NaN and no infinity, so those are written as text.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Number {
    Finite(f64),
    Other(String),
}

impl Number {
    fn of(value: f64) -> Self {
        if value.is_finite() { Self::Finite(value) } else { Self::Other(value.to_string()) }
    }

    fn get(&self) -> f64 {
        match self {
            Self::Finite(value) => *value,
            Self::Other(text) => text.parse().unwrap_or(f64::NAN),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Rows {
    /// A list for each input.
    x: Vec<Vec<f64>>,
    y: Vec<f64>,
    slopes: Vec<bool>,
    lines: Vec<usize>,
    errors: Vec<f64>,
    is_dated: bool,
    categories: Vec<usize>,
    globe: Option<[usize; 2]>,
}

impl Rows {
    pub fn of(data: &Data) -> Self {
        Self {
            x: (0..data.inputs()).map(|input| data.points().input(input).to_vec()).collect(),
            y: data.y().to_vec(),
            slopes: (0..data.len()).filter(|_| data.has_slopes()).map(|row| data.is_slope(row)).collect(),
            lines: (0..data.len()).map(|row| data.line(row)).collect(),
            errors: data.errors().to_vec(),
            is_dated: data.is_dated(),
            categories: data.points().categories(),
            globe: data.globe(),
        }
    }

    pub fn data(self) -> Result<Data, Error> {
        let data = Data::from_rows(Points::new(self.x)?, self.y, self.slopes, self.lines, self.errors)?;
        let data = if self.is_dated { data.dated() } else { data }.with_categories(&self.categories)?;
        match self.globe {
            Some([longitude, latitude]) => data.on_sphere(longitude, latitude),
            None => Ok(data),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Found {
    covariance: Covariance,
    statuses: Vec<Status>,
    /// Of the added terms' parameters, each by its place among all of them.
    added: Vec<(usize, Status)>,
    noise: Noise,
    height: Number,
    resolution: f64,
    estimated_order: bool,
    likeliest_nugget: Option<f64>,
}

impl Found {
    fn of(estimate: &Estimate) -> Self {
        let all = estimate.covariance.parameters();
        let added = estimate
            .added
            .iter()
            .filter_map(|&(own, status)| Some((all.iter().position(|other| other.0 == own)?, status)));
        let Estimate { covariance, statuses, noise, resolution, estimated_order, likeliest_nugget, .. } =
            estimate.clone();
        let height = Number::of(estimate.height.value);
        Self {
            covariance,
            statuses,
            added: added.collect(),
            noise,
            height,
            resolution,
            estimated_order,
            likeliest_nugget,
        }
    }

    fn estimate(self) -> Estimate {
        let (all, height) = (self.covariance.parameters(), Height { value: self.height.get(), error: 0.0 });
        let added = self.added.iter().filter_map(|&(index, status)| Some((all.get(index)?.0, status))).collect();
        let Self { resolution, estimated_order, likeliest_nugget, .. } = self;
        Estimate {
            added,
            resolution,
            estimated_order,
            likeliest_nugget,
            ..Estimate::at(self.covariance, self.statuses, self.noise, height)
        }
    }
}

type Draw = (Transform, Covariance);

#[derive(Clone, Serialize, Deserialize)]
struct Draws {
    all: Vec<Draw>,
    mixes_transforms: bool,
    /// From the rows before each epoch of a backtest.
    earlier: Vec<Vec<Draw>>,
    #[serde(default = "narrowing_of_version_1")]
    narrowing: f64,
}

fn narrowing_of_version_1() -> f64 {
    0.8
}

/// The model before its mends, with σ² in the unit of its response.
#[derive(Clone, Serialize, Deserialize)]
struct Before {
    draw: Draw,
    clock: Clock,
    scale: f64,
}

/// A row, and its miss, sd and z.
type Missed = (usize, [Number; 3]);

/// What tests on folds added to the band.
#[derive(Clone, Serialize, Deserialize)]
struct Folds {
    misses: Option<Vec<Vec<Missed>>>,
    at_new_places: Option<f64>,
    optimism: Option<f64>,
    widening: f64,
    in_gaps: Option<GapWidening>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    pub model: Model,
    method: Method,
    rounding_step: f64,
    transform: Transform,
    clock: Clock,
    warp: Warp,
    frame: Frame,
    neighbours: Option<usize>,
    noise: RowNoise,
    mends: Mends,
    before: Option<Before>,
    /// The best first. There are none where a polynomial is the whole answer.
    estimates: Vec<Found>,
    draws: Option<Draws>,
    folds: Option<Folds>,
}

impl Saved {
    pub fn of(fit: &Fit) -> Self {
        let draws = |all: &Vec<Process>| all.iter().map(|own| (own.transform, own.covariance.clone())).collect();
        let fold =
            |all: &Vec<Miss>| all.iter().map(|own| (own.row, [own.miss, own.sd, own.z].map(Number::of))).collect();
        let estimates =
            [&fit.estimate].into_iter().chain(&fit.runners_up).filter(|_| fit.estimate.polynomial.is_none());
        Self {
            model: fit.model.clone(),
            method: fit.method,
            rounding_step: fit.rounding_step,
            transform: fit.transform(),
            clock: fit.response.clock,
            warp: fit.warp().clone(),
            frame: fit.frame().clone(),
            neighbours: fit.neighbours(),
            noise: fit.data().row_noise().clone(),
            mends: fit.mends.clone(),
            before: fit.unmended().map(|Unmended { response, covariance, scale, .. }| Before {
                draw: (response.transform, covariance.clone()),
                clock: response.clock,
                scale: (*scale / response.unit_squared()).to_f64(),
            }),
            estimates: estimates.map(Found::of).collect(),
            draws: fit.averaging.as_ref().map(|own| Draws {
                all: draws(&own.draws),
                mixes_transforms: own.mixes_transforms,
                earlier: own.earlier.iter().map(draws).collect(),
                narrowing: own.narrowing.0,
            }),
            folds: fit.calibration().map(|own| Folds {
                misses: own.by_place.as_ref().map(|all| all.iter().map(fold).collect()),
                at_new_places: own.at_new_places,
                optimism: own.optimism,
                widening: own.widening,
                in_gaps: own.in_gaps,
            }),
        }
    }

    /// The rows that were fitted, as the solvers saw them.
    fn response(&self, prepared: &Response) -> Result<Response, Error> {
        let is_kept = |&row: &usize| self.mends.outliers.iter().all(|own| own.line != prepared.data.line(row));
        let mut response =
            prepared.under(self.transform)?.select(&(0..prepared.len()).filter(is_kept).collect::<Vec<_>>());
        response.approximation = self.neighbours.map(|neighbours| Approximation { neighbours, pinned: None });
        Ok(response
            .on_clock(self.clock)
            .warped(Arc::new(self.warp.clone()))
            .framed(self.frame.clone())
            .with_noise(self.noise.clone()))
    }

    /// The fit again, from the data that it was made from, and at this level.
    pub fn restore(self, data: Arc<Data>, level: f64, watch: &Watch) -> Result<Fit, Error> {
        let model = Model { level, ..self.model.clone() };
        if self.estimates.is_empty() {
            return Ok(search(data, &model, self.method, watch)?.fit);
        }
        let (prepared, repeated_lines) = prepare(data, &model)?;
        let response = self.response(&prepared)?;
        let unmended = |Before { draw: (transform, covariance), clock, scale }| {
            let response = prepared.under(transform)?.on_clock(clock);
            Unmended::new(response, covariance, scale, None, &watch.silent()).map(Arc::new)
        };
        let process = |(transform, covariance)| Process { transform, mean: model.mean, covariance, scale: Wide::ONE };
        let processes = |all: Vec<Draw>| all.into_iter().map(process).collect();
        let mut estimates: Vec<Estimate> = self.estimates.into_iter().map(Found::estimate).collect();
        let fit = Fit {
            polynomial: Polynomial::find(&prepared),
            estimate: estimates.remove(0),
            runners_up: estimates,
            unmended: self.before.map(unmended).transpose()?,
            averaging: self.draws.map(|own| Averaging {
                draws: processes(own.all),
                mixes_transforms: own.mixes_transforms,
                earlier: own.earlier.into_iter().map(processes).collect(),
                narrowing: Narrowing(own.narrowing),
                ..Averaging::default()
            }),
            model,
            response,
            repeated_lines,
            rounding_step: self.rounding_step,
            method: self.method,
            mends: self.mends,
            posteriors: None,
            calibration: None,
        };
        let mut fit = measure(Searched { fit, factored: None }, &watch.part(0.0, 0.6))?;
        // Version 1 took the levels of a category for runs. What it found of new ones does not go with single rows.
        let is_for_runs = |folds: &Folds| folds.at_new_places.is_some() && self.neighbours.is_none();
        let are_single = fit.calibration().is_some_and(|own| own.places.sharing.is_none());
        let folds = self.folds.filter(|folds| !(are_single && is_for_runs(folds)));
        if let Some((own, folds)) = fit.calibration.as_mut().zip(folds) {
            let miss = |(row, numbers): &Missed| Miss {
                z: numbers[2].get(),
                ..Miss::new(*row, numbers[0].get(), numbers[1].get())
            };
            own.by_place = folds.misses.map(|all| all.iter().map(|fold| fold.iter().map(miss).collect()).collect());
            own.in_gaps = folds.in_gaps;
            (own.at_new_places, own.optimism, own.widening) = (folds.at_new_places, folds.optimism, folds.widening);
        }
        widen_by_backtest(&mut fit, &watch.part(0.6, 1.0))?;
        Ok(fit)
    }
}
