//! Whether a fit's band can be trusted, and why.

mod basis;
mod checks;
mod faults;
mod findings;
mod thinning;

pub use basis::{Basis, basis};
use basis::{is_float_noise, noise_share};
pub use checks::{Checks, Region, standardised};
pub use findings::Finding;
pub use thinning::Level;

use super::data::Subject;
use super::{Error, Partial, Study};
use crate::gp::error::within_reach;
use crate::gp::fit::MATERIAL;
use crate::gp::scales::Scales;
use crate::gp::search::{Noise, Status};
use crate::gp::smoothness::Smoothness;
use crate::gp::{self, Covariance, Fit, Geometry, Kernel, Mean, Scale};
use crate::input::{Kind, Variable, name_lines};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// With fewer rows the checks would pass almost anything.
pub const FEWEST_ROWS: usize = 20;

/// Whether the band can be trusted. The first that applies is given.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The band collapses: there are no error bars.
    IllPosed,
    /// Under 20 rows, which is too few to check.
    TooFewPoints,
    /// Too narrow in some places and too wide in others.
    Uneven,
    /// Too narrow.
    Overconfident,
    /// Too wide.
    Underconfident,
    /// No check found a fault.
    Calibrated,
}

impl Verdict {
    /// The name for people.
    pub fn title(self) -> &'static str {
        ["Ill-posed", "Too few points", "Uneven", "Overconfident", "Underconfident", "Calibrated"][self as usize]
    }
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Lengthscale {
    pub input: String,
    pub value: Option<f64>,
    pub status: Status,
    /// "days" along a date or time.
    pub unit: Option<&'static str>,
}

impl Lengthscale {
    /// The value, or the limit that it tends to.
    pub fn describe(&self) -> String {
        let input = Variable { kind: if self.unit.is_some() { Kind::Date } else { Kind::Number }, name: String::new() };
        describe_lengthscale(self.value, self.status, &input)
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

/// A kernel that lost, and by how much log likelihood (or log predictive score).
#[derive(Clone, Debug, serde::Serialize)]
pub struct RunnerUp {
    pub kernel: Kernel,
    pub behind: f64,
}

/// The verdict on a fit, with the numbers behind it. It serialises to the JSON of `gpscope fit`.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Diagnosis {
    /// Whether the band can be trusted.
    pub verdict: Verdict,
    /// The verdict's reason, in a sentence.
    pub summary: String,
    pub(crate) n: usize,
    pub(crate) inputs: Vec<String>,
    pub(crate) output: String,
    pub(crate) kernel: Kernel,
    pub(crate) runners_up: Vec<RunnerUp>,
    pub(crate) lengthscales: Vec<Lengthscale>,
    pub(crate) mean: Option<f64>,
    pub(crate) scale: Option<Wide>,
    pub(crate) scales: Scales,
    pub(crate) nugget: Option<f64>,
    pub(crate) noise_variance: Option<f64>,
    pub(crate) log_likelihood: Option<f64>,
    pub(crate) log10_condition: Option<f64>,
    /// An estimate of the relative error that rounding has left in these numbers.
    pub(crate) rounding_error: Option<f64>,
    pub(crate) smoothness: Option<Smoothness>,
    pub(crate) matched_smoothness: Option<f64>,
    pub(crate) band_set_by: Option<Basis>,
    pub(crate) checks: Option<Checks>,
    /// Faults first, then things worth knowing.
    pub findings: Vec<Finding>,
    /// What the reader and the fit left out.
    #[serde(skip)]
    pub(crate) notes: Vec<String>,
    #[serde(skip)]
    pub(crate) variables: Vec<Variable>,
    /// The fitted lengthscales, with stand-ins for those at a limit.
    #[serde(skip)]
    pub(crate) covariance: Covariance,
}

impl Diagnosis {
    /// Checks a fit's band. Messages call the inputs x, or x1, x2 and so on.
    pub fn of(fit: &Fit) -> Result<Self, gp::Error> {
        let inputs = fit.problem.data.inputs();
        let name = |input: usize| Variable::number(&if inputs == 1 { "x".into() } else { format!("x{}", input + 1) });
        Self::named(fit, &(0..inputs).map(name).collect::<Vec<_>>(), "y", true, &Watch::default())
    }

    /// Without `with_extras` the condition number and the smoothness, on which no verdict rests, are left out.
    pub(crate) fn named(
        fit: &Fit,
        variables: &[Variable],
        output: &str,
        with_extras: bool,
        watch: &Watch,
    ) -> Result<Self, gp::Error> {
        let (problem, estimate, measures) = (&fit.problem, &fit.estimate, fit.measures.as_ref());
        let checks = measures.map(|_| Checks::run(fit, &watch.part(0.0, 0.4))).transpose()?;
        let at_limit = estimate.statuses.contains(&Status::Unbounded) && estimate.covariance.nugget == 0.0;
        let diverges = measures.is_some_and(|measures| measures.scale_diverges);
        let condition = || fit.posterior(&watch.part(0.4, 0.6))?.log10_condition(&watch.part(0.6, 1.0));
        let log10_condition =
            if with_extras && measures.is_some() && !at_limit && !diverges { within_reach(condition())? } else { None };
        let band_set_by = basis(fit, &watch.silent())?;
        let findings = findings::all(fit, variables, checks.as_ref(), band_set_by, log10_condition);
        let verdict = findings
            .iter()
            .filter_map(|finding| finding.verdict)
            .fold(Verdict::Calibrated, |a, b| if b < a { b } else { a });
        let name = |slot: usize| {
            if fit.model.geometry == Geometry::Isotropic && variables.len() > 1 { "all" } else { &variables[slot].name }
        };
        let lengthscale = |(slot, (value, status))| {
            let is_time = variables.get(slot).is_some_and(|variable: &Variable| variable.kind != Kind::Number);
            Lengthscale { input: name(slot).to_string(), value, status, unit: is_time.then_some("days") }
        };
        // σ² and η have limits of their own where λ or the noise has taken over.
        let limit = |scale: Wide| if fit.is_all_noise() { Some(Wide::ZERO) } else { (!diverges).then_some(scale) };
        let scales = measures.map(|measures| measures.scales).unwrap_or_default();
        let level = measures.map(|measures| problem.level + measures.evidence.shift).or(estimate
            .trend
            .as_ref()
            .filter(|trend| trend.degree() == 0)
            .map(|trend| trend.at(&[])));
        let vanishes = diverges && estimate.noise != Noise::Given;
        Ok(Self {
            verdict,
            summary: findings::summary(fit, verdict, &findings, checks.as_ref()),
            n: problem.len(),
            inputs: variables.iter().map(|variable| variable.name.clone()).collect(),
            output: output.into(),
            kernel: fit.kernel(),
            runners_up: fit
                .runners_up
                .iter()
                .map(|other| RunnerUp {
                    kernel: other.covariance.kernel,
                    behind: other.behind(estimate, problem.len()),
                })
                .collect(),
            lengthscales: fit.lengthscales().into_iter().enumerate().map(lengthscale).collect(),
            mean: match fit.model.mean {
                Mean::Given(level) | Mean::Linear(level, _) => Some(level),
                _ => level.map(|level| level * problem.unit),
            },
            scale: fit
                .model
                .scale
                .given()
                .map(Wide::from)
                .or(measures.filter(|_| fit.model.scale != Scale::Matched).and_then(|m| limit(m.band_scale()))),
            scales: Scales {
                ml: scales.ml.and_then(limit),
                cv: scales.cv.and_then(limit),
                icv: scales.icv.and_then(limit),
            },
            nugget: (!fit.is_all_noise()).then_some(if vanishes { 0.0 } else { estimate.covariance.nugget }),
            noise_variance: fit.noise_variance(),
            log_likelihood: fit.log_likelihood(),
            log10_condition,
            rounding_error: measures.map(|measures| measures.evidence.checked().error.max(f64::EPSILON)),
            smoothness: measures.filter(|_| with_extras).and_then(|measures| {
                Some(Smoothness { is_noisy: measures.noise_share > MATERIAL, ..Smoothness::of(problem)? })
            }),
            matched_smoothness: measures.and_then(|measures| Some(measures.matched?.smoothness)),
            band_set_by,
            checks,
            findings,
            notes: repeats_note(fit).into_iter().collect(),
            variables: variables.to_vec(),
            covariance: estimate.covariance.clone(),
        })
    }
}

pub fn repeats_note(fit: &Fit) -> Option<String> {
    (!fit.repeated_lines.is_empty()).then(|| {
        format!("counted once the rows that repeat an earlier one exactly, on {}", name_lines(&fit.repeated_lines))
    })
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnose(pub Subject);

impl Study for Diagnose {
    type Output = Diagnosis;

    fn run(&self, watch: &Watch, _: Partial<Diagnosis>) -> Result<Diagnosis, Error> {
        let fitted = self.0.fitted(&watch.part(0.0, 0.85))?;
        let mut diagnosis = Diagnosis::named(
            &fitted.fit,
            &fitted.dataset.inputs,
            &fitted.dataset.output,
            true,
            &watch.part(0.85, 1.0),
        )?;
        diagnosis.notes.splice(..0, fitted.dataset.notes.clone());
        Ok(diagnosis)
    }

    fn is_quick(&self) -> bool {
        self.0.fits_quickly()
    }
}
