//! A fit's parameters as reports give them, with each limit named.

use super::mending::Mending;
use super::words;
use crate::gp::estimate::{Noise, Status};
use crate::gp::fit::TermReport;
use crate::gp::model::{Mend, Transform};
use crate::gp::scales::Scales;
use crate::gp::{Covariance, Error, Fit, Geometry, Kernel, Mean, Scale};
use crate::input::{Dataset, Kind, Variable};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// What reports call a fit's columns.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub inputs: &'a [Variable],
    pub output: &'a str,
    pub errors: Option<&'a str>,
}

impl<'a> Names<'a> {
    pub fn of(dataset: &'a Dataset) -> Self {
        Self { inputs: &dataset.inputs, output: &dataset.output, errors: dataset.errors.as_deref() }
    }
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Lengthscale {
    pub input: String,
    pub value: Option<f64>,
    pub status: Status,
    /// "days" along a date or time, and "km" on the sphere.
    pub unit: Option<&'static str>,
}

impl Lengthscale {
    /// The value, or the limit that it tends to.
    pub fn describe(&self) -> String {
        let input = Variable {
            kind: if self.unit == Some("days") { Kind::Date } else { Kind::Number },
            ..Variable::number("")
        };
        describe_lengthscale(self.value, self.status, &input)
            + if self.unit == Some("km") && self.value.is_some() { " km" } else { "" }
    }
}

pub fn describe_lengthscale(value: Option<f64>, status: Status, input: &Variable) -> String {
    match (value, status) {
        (Some(value), _) => crate::text::distance(value, input),
        (_, Status::Unbounded) => "∞".into(),
        (_, Status::Vanishing) => "0".into(),
        _ => "out of reach".into(),
    }
}

/// λ is `ratio` times as long in one direction as across it, and is itself the geometric mean of the two.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Anisotropy {
    /// In degrees from east towards north, or from the first input towards the second.
    pub angle: f64,
    pub ratio: f64,
}

/// A kernel that lost, and by how much log likelihood (or log predictive score).
#[derive(Clone, Debug, serde::Serialize)]
pub struct RunnerUp {
    pub kernel: Kernel,
    pub behind: f64,
}

/// In a sum, all but `terms` describe the main term.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Parameters {
    pub kernel: Kernel,
    pub runners_up: Vec<RunnerUp>,
    pub lengthscales: Vec<Lengthscale>,
    /// The terms and the transform in words, and the flags that ask for them if the fit is not plain.
    pub parts: String,
    pub flags: Option<String>,
    pub terms: Vec<TermReport>,
    pub periods: Vec<f64>,
    /// The mean, σ² and the noise are those of y on this scale.
    pub transform: Transform,
    /// How the inputs combine: "sphere", or as `--geometry` names it.
    pub geometry: &'static str,
    pub anisotropy: Option<Anisotropy>,
    /// The column of each row's known sd.
    pub errors: Option<String>,
    #[serde(flatten)]
    pub mending: Mending,
    /// Over how many draws of the parameters the band averages. The values here are then their centre.
    pub draws: Option<usize>,
    /// At x = 0.
    pub mean: Option<f64>,
    /// The mean's slope along each input, where those were estimated.
    pub slopes: Option<Vec<f64>>,
    pub scale: Option<Wide>,
    pub scales: Scales,
    pub nugget: Option<f64>,
    pub noise_variance: Option<f64>,
    pub log_likelihood: Option<f64>,
    /// With stand-ins for the parameters at a limit.
    #[serde(skip)]
    pub covariance: Covariance,
}

fn lengthscales(fit: &Fit, variables: &[Variable]) -> Vec<Lengthscale> {
    let (is_shared, sphere) =
        (fit.covariance().main.geometry == Geometry::Isotropic && variables.len() > 1, fit.frame().sphere);
    let lengthscale = |((value, status), (input, variable)): (_, (usize, &Variable))| Lengthscale {
        input: if is_shared { "all".into() } else { variable.name.clone() },
        value,
        status,
        unit: sphere
            .filter(|own| own.inputs.contains(&input))
            .map(|_| "km")
            .or((variable.kind != Kind::Number).then_some("days")),
    };
    fit.lengthscales().into_iter().zip(variables.iter().enumerate()).map(lengthscale).collect()
}

impl Parameters {
    pub fn of(fit: &Fit, Names { inputs: variables, output, errors }: Names, watch: &Watch) -> Result<Self, Error> {
        let (model, calibration, mean) = (fit.model(), fit.calibration(), fit.mean());
        // σ² and η have limits of their own where λ or the noise has taken over.
        let diverges = calibration.is_some_and(|calibration| calibration.scale_diverges);
        let limit = |scale: Wide| if fit.is_all_noise() { Some(Wide::ZERO) } else { (!diverges).then_some(scale) };
        let nugget = if diverges && fit.noise() != Noise::Given { 0.0 } else { fit.nugget() };
        let scales = calibration.map(|calibration| calibration.scales).unwrap_or_default();
        let by_place = calibration.and_then(|calibration| calibration.cv_by_place()).unwrap_or(1.0);
        let estimated = calibration.filter(|_| model.scale != Scale::Matched).and_then(|own| limit(own.band_scale()));
        let (terms, errors) = (fit.terms(watch)?, errors.filter(|_| fit.mends().has(Mend::Errors)));
        Ok(Self {
            kernel: fit.kernel(),
            runners_up: fit.runners_up().map(|(kernel, behind)| RunnerUp { kernel, behind }).collect(),
            lengthscales: lengthscales(fit, variables),
            parts: words::describe_parts(fit, &terms, variables, output),
            flags: words::flags(fit, errors),
            errors: errors.map(String::from),
            geometry: match fit.covariance().main.geometry {
                _ if fit.frame().sphere.is_some() => "sphere",
                _ if fit.frame().stretch.is_some() => "rotated",
                Geometry::Product => "product",
                Geometry::Radial => "radial",
                _ => "isotropic",
            },
            anisotropy: fit.frame().anisotropy().map(|(angle, ratio)| Anisotropy { angle, ratio }),
            mending: Mending::of(fit, variables),
            terms,
            periods: fit.periods(),
            transform: fit.transform(),
            draws: fit.draw_count(),
            mean: mean.as_ref().map(|plane| plane.0),
            slopes: mean.filter(|_| model.mean == Mean::Regression).map(|plane| plane.1),
            scale: model.scale.given().map(Wide::from).or(estimated),
            scales: Scales {
                ml: scales.ml.and_then(limit),
                cv: scales.cv.map(|cv| cv * by_place).and_then(limit),
                icv: scales.icv.and_then(limit),
            },
            nugget: (!fit.is_all_noise()).then_some(nugget),
            noise_variance: fit.noise_variance(),
            log_likelihood: fit.log_likelihood(),
            covariance: fit.covariance().clone(),
        })
    }
}
