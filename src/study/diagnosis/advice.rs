//! Flags that might give a better band. Each is tried, and suggested only if held-out rows bear it out.

use rayon::prelude::*;

use super::checks::left_out;
use super::record::Diagnosis;
use crate::gp::sizes::MOST_ADVISED_ROWS;
use crate::gp::{self, Fit, Geometry, Kernel, KernelChoice, Model, Scale};
use crate::numeric::watch::Watch;
use crate::study::data::Subject;
use crate::study::{Cache, Error, Partial, Study};
use crate::text::number;
use crate::verdict::{Finding, Verdict, between, finding};

/// The share of the interval score that a flag must save.
const WORTHWHILE: f64 = 0.05;

/// The best flag that was tried, if any helps.
#[derive(Clone, Debug, PartialEq)]
pub struct Advise(pub Subject);

impl Diagnosis {
    /// Whether there is a band, and something about it between the data that a flag might mend.
    pub(crate) fn wants_advice(&self) -> bool {
        let is_set_aside =
            |finding: &Finding| ["nugget", "nearly-constant", "beyond-precision"].contains(&finding.code);
        let is_faulted = self.reach.between.as_ref().is_some_and(|between| between.verdict != Verdict::Calibrated);
        self.checks.as_ref().is_some_and(|checks| checks.held_out.size.is_some())
            && (is_faulted || self.findings.iter().any(is_set_aside))
    }
}

fn candidates(fit: &Fit) -> Vec<(&'static str, Model)> {
    let (model, data) = (fit.model(), fit.data());
    let (is_auto, is_small) = (model.kernel == KernelChoice::Auto, data.len() <= MOST_ADVISED_ROWS);
    let with_kernel = |kernel: Kernel| Model { kernel: KernelChoice::Given(kernel), ..model.clone() };
    let has_tried = |kernel: Kernel| fit.runners_up().any(|other| other.0 == kernel);
    let all = [
        ("--scale cv", Model { scale: Scale::Cv, ..model.clone() }, true),
        ("--nugget estimate", Model { nugget: None, ..model.clone() }, true),
        ("--lengthscale estimate", Model { lengthscales: None, ..model.clone() }, true),
        ("--kernel auto", Model { kernel: KernelChoice::Auto, ..model.clone() }, true),
        ("--kernel matern12", with_kernel(Kernel::Matern(0.5)), is_auto && fit.kernel() != Kernel::Matern(0.5)),
        (
            "--kernel gaussian",
            with_kernel(Kernel::Gaussian),
            is_auto && is_small && fit.kernel() == Kernel::Matern(2.5) && !has_tried(Kernel::Gaussian),
        ),
        ("--geometry isotropic", Model { geometry: Geometry::Isotropic, ..model.clone() }, fit.is_flattered()),
    ];
    let is_affordable = (is_small || fit.is_markov()) && fit.frame().is_none();
    let worth_trying = all.into_iter().filter(|(_, other, applies)| *applies && is_affordable && other != model);
    worth_trying.map(|(flag, model, _)| (flag, model)).collect()
}

impl Study for Advise {
    type Output = Option<Finding>;

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Self::Output>) -> Result<Self::Output, Error> {
        let fitted = self.0.fitted(&cache.data, watch)?;
        let (fit, level) = (&fitted.fit, self.0.model.level);
        let Some(calibration) = fit.calibration() else { return Ok(None) };
        let with_ends = left_out(fit, calibration).len() == fit.data().len();
        let score = |fit: &Fit| Some(between(fit, fit.calibration()?, with_ends).scores(level).interval_score);
        let attempt = |(flag, model): (&'static str, Model)| match fit.rival(&model, &watch.silent()) {
            Err(gp::Error::Cancelled) => Err(gp::Error::Cancelled),
            // A flag that does not go with the others is no advice.
            rival => Ok(rival.ok().as_ref().and_then(score).map(|score| (flag, score))),
        };
        let tried: Vec<_> = candidates(fit).into_par_iter().map(attempt).collect::<Result<_, _>>()?;
        let best = tried.into_iter().flatten().min_by(|a, b| a.1.total_cmp(&b.1));
        let gain = best.zip(score(fit)).filter(|((_, better), own)| *better < (1.0 - WORTHWHILE) * own);
        Ok(gain.map(|((flag, better), own)| {
            let (from, to) = (number(own), number(better));
            finding(
                "advice",
                None,
                format!("Try {flag}: it lowers the held-out interval score from {from} to {to}."),
                "",
            )
        }))
    }

    fn is_quick(&self) -> bool {
        false
    }
}
