//! Whether a fit's band can be trusted, and why.

mod advice;
mod basis;
mod checks;
mod faults;
mod findings;
mod outlook;
mod thinning;

pub use advice::Advise;
pub use basis::{Basis, basis};
use basis::{misses_are_rounding, noise_share};
pub use checks::{Checks, left_out, standardised};
pub use outlook::Outlook;
pub use thinning::Level;

use super::data::Subject;
use super::{Cache, Error, Partial, Study};
use crate::gp::error::within_reach;
use crate::gp::fit::MATERIAL;
use crate::gp::scales::Scales;
use crate::gp::search::{Noise, Status};
use crate::gp::smoothness::Smoothness;
use crate::gp::{self, Covariance, Fit, Geometry, Kernel, Mean, Points, Scale};
use crate::input::{Kind, Variable, name_lines};
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;
use crate::verdict::Reaches;
use crate::verdict::checks::Trial;
pub use crate::verdict::{Finding, Verdict};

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
    /// Whether the band can be trusted among the data. [`Diagnosis::at`] speaks for particular places.
    pub verdict: Verdict,
    /// The verdict's reason, in a sentence.
    pub summary: String,
    pub(crate) reach: Reaches,
    /// Of the rows left out between the data.
    pub(crate) rmse: Option<f64>,
    pub(crate) r2: Option<f64>,
    pub(crate) n: usize,
    pub(crate) places: Option<usize>,
    /// Such as "10 runs", where rows share places.
    #[serde(skip)]
    pub(crate) shared: Option<String>,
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
        Self::named(fit, &(0..inputs).map(name).collect::<Vec<_>>(), "y", None, &Watch::default())
    }

    /// With `only_for`, whatever the verdict at those places does not rest on is left out.
    pub(crate) fn named(
        fit: &Fit,
        variables: &[Variable],
        output: &str,
        only_for: Option<&Points>,
        watch: &Watch,
    ) -> Result<Self, gp::Error> {
        let (problem, estimate, measures) = (&fit.problem, &fit.estimate, fit.measures.as_ref());
        let (with_extras, held_out) = (only_for.is_none(), measures.map(|measures| left_out(fit, measures)));
        let (level, is_rounding) = (fit.model.level, misses_are_rounding(fit));
        let trial =
            held_out.as_ref().map(|held_out| Trial { held_out, inputs: variables, level, is_rounding, one_of: 1 });
        let run = |(measures, trial)| Checks::run(fit, measures, trial, &watch.part(0.0, 0.2));
        let checks = measures.zip(trial).map(run).transpose()?;
        let at_limit = estimate.statuses.contains(&Status::Unbounded) && estimate.covariance.nugget == 0.0;
        let diverges = measures.is_some_and(|measures| measures.scale_diverges);
        let condition = || fit.posterior(&watch.part(0.2, 0.3))?.log10_condition(&watch.part(0.3, 0.4));
        let log10_condition =
            if with_extras && measures.is_some() && !at_limit && !diverges { within_reach(condition())? } else { None };
        let band_set_by = basis(fit, &watch.silent())?;
        let mut findings = findings::all(fit, variables, checks.as_ref(), band_set_by, log10_condition);
        let near = trial.zip(checks.as_ref().map(|checks| &checks.held_out));
        let test = |near| Reaches::test(fit, near, Verdict::of(&findings), only_for, &watch.part(0.4, 1.0));
        let reach = near.map(test).transpose()?.unwrap_or_default();
        findings.extend(findings::of_reaches(&reach, variables));
        findings.sort_by_key(|finding| finding.verdict.unwrap_or(Verdict::Calibrated));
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
            verdict: Verdict::of(&findings),
            summary: findings::summary(fit, &findings, &reach),
            rmse: reach.between.as_ref().map(|between| between.scores.rmse),
            r2: reach.between.as_ref().map(|between| between.scores.r2),
            reach,
            n: problem.len(),
            places: measures.map(|measures| measures.places.count),
            shared: measures
                .filter(|measures| measures.places.sharing.is_some())
                .map(|measures| faults::counted_places(measures, problem.len())),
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
                cv: scales.cv.map(|cv| cv * measures.and_then(|m| m.cv_by_place()).unwrap_or(1.0)).and_then(limit),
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

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Diagnosis>) -> Result<Diagnosis, Error> {
        let fitted = self.0.fitted(&cache.data, &watch.part(0.0, 0.85))?;
        let mut diagnosis = Diagnosis::named(
            &fitted.fit,
            &fitted.dataset.inputs,
            &fitted.dataset.output,
            None,
            &watch.part(0.85, 1.0),
        )?;
        diagnosis.notes.splice(..0, fitted.dataset.notes.clone());
        Ok(diagnosis)
    }

    fn is_quick(&self) -> bool {
        self.0.fits_quickly()
    }
}
