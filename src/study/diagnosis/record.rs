//! From a fit to its verdict.

use super::checks::{Checks, left_out};
use super::parameters::{Names, Parameters};
use super::{faults, findings, mending};
use crate::gp::fit::{Closeness, Footing};
use crate::gp::smoothness::Smoothness;
use crate::gp::{self, Fit, Points};
use crate::input::{Variable, name_lines};
use crate::numeric::watch::Watch;
use crate::study::data::Subject;
use crate::study::{Cache, Error, Partial, Study};
use crate::text;
use crate::verdict::checks::Trial;
use crate::verdict::{Finding, Reaches, Verdict};

/// Where in the data's box f is least known, and its sd there.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Widest {
    pub x: Vec<f64>,
    pub sd: f64,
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
    #[serde(flatten)]
    pub(crate) parameters: Parameters,
    /// Each of several inputs' share of the variation of the mean.
    pub(crate) input_shares: Option<Vec<f64>>,
    /// Where the rows are too many to solve exactly.
    pub(crate) approximation: Option<Closeness>,
    pub(crate) widest: Option<Widest>,
    pub(crate) log10_condition: Option<f64>,
    /// An estimate of the relative error that rounding has left in these numbers.
    pub(crate) rounding_error: Option<f64>,
    pub(crate) smoothness: Option<Smoothness>,
    pub(crate) matched_smoothness: Option<f64>,
    pub(crate) band_set_by: Option<Footing>,
    pub(crate) checks: Option<Checks>,
    /// Faults first, then things worth knowing.
    pub findings: Vec<Finding>,
    /// What the reader and the fit left out.
    #[serde(skip)]
    pub(crate) notes: Vec<String>,
    #[serde(skip)]
    pub(crate) variables: Vec<Variable>,
}

impl Diagnosis {
    /// Checks a fit's band. Messages call the inputs x, or x1, x2 and so on.
    pub fn of(fit: &Fit) -> Result<Self, gp::Error> {
        let inputs = fit.data().inputs();
        let name = |input: usize| Variable::number(&if inputs == 1 { "x".into() } else { format!("x{}", input + 1) });
        let inputs: Vec<Variable> = (0..inputs).map(name).collect();
        Self::of_named(fit, Names { inputs: &inputs, output: "y", errors: Some("errors") }, None, &Watch::default())
    }

    /// With `only_for`, whatever the verdict at those places does not rest on is left out.
    pub(crate) fn of_named(
        fit: &Fit,
        names @ Names { inputs: variables, output, .. }: Names,
        only_for: Option<&Points>,
        watch: &Watch,
    ) -> Result<Self, gp::Error> {
        let (calibration, with_extras, rows) = (fit.calibration(), only_for.is_none(), fit.data().len());
        // Between the data: each place left out, and the checks on that.
        let held_out = calibration.map(|calibration| left_out(fit, calibration));
        let (level, is_rounding) = (fit.model().level, fit.misses_are_rounding());
        let trial =
            held_out.as_ref().map(|held_out| Trial { held_out, inputs: variables, level, is_rounding, one_of: 1 });
        let run = |(calibration, trial)| Checks::run(fit, calibration, trial, &watch.part(0.0, 0.2));
        let checks = calibration.zip(trial).map(run).transpose()?;
        let log10_condition = if with_extras { fit.log10_condition(&watch.part(0.2, 0.4))? } else { None };
        let band_set_by = fit.footing(&watch.silent())?;
        let mut findings = findings::all(fit, variables, checks.as_ref(), band_set_by, log10_condition);
        findings.extend(
            trial.zip(checks.as_ref()).into_iter().flat_map(|(trial, checks)| mending::findings(fit, trial, checks)),
        );
        // Further out: in gaps, and ahead.
        let near = trial.zip(checks.as_ref().map(|checks| &checks.held_out));
        let test = |near| Reaches::test(fit, near, Verdict::of(&findings), only_for, &watch.part(0.4, 1.0));
        let reach = near.map(test).transpose()?.unwrap_or_default();
        findings.extend(findings::of_reaches(&reach, variables));
        findings.extend(findings::widened_ahead(fit, variables).or_else(|| findings::widened_in_gaps(fit)));
        findings.sort_by_key(|finding| finding.verdict.unwrap_or(Verdict::Calibrated));
        Ok(Self {
            verdict: Verdict::of(&findings),
            summary: findings::summary(fit, &findings, &reach),
            rmse: reach.between.as_ref().map(|between| between.scores.rmse),
            r2: reach.between.as_ref().map(|between| between.scores.r2),
            reach,
            n: rows,
            places: calibration.map(|own| own.places.count),
            shared: calibration.filter(|own| own.places.sharing.is_some()).map(|own| faults::counted_places(own, rows)),
            inputs: variables.iter().map(|variable| variable.name.clone()).collect(),
            output: output.into(),
            parameters: Parameters::of(fit, names, &watch.silent())?,
            input_shares: with_extras.then(|| fit.input_shares()).flatten(),
            approximation: if with_extras { fit.closeness(&watch.silent())? } else { None },
            widest: if with_extras { fit.widest_place(&watch.silent())?.map(|(x, sd)| Widest { x, sd }) } else { None },
            log10_condition,
            rounding_error: calibration
                .map(|own| own.evidence.fit_error.max(own.evidence.log_det_error).max(f64::EPSILON)),
            smoothness: with_extras.then(|| fit.smoothness()).flatten(),
            matched_smoothness: calibration.and_then(|own| Some(own.matched?.smoothness)),
            band_set_by,
            checks,
            findings,
            notes: repeats_note(fit).into_iter().collect(),
            variables: variables.to_vec(),
        })
    }
}

impl Diagnosis {
    /// "u1 83%, u4 9%, …", the largest first.
    pub(crate) fn describe_shares(&self) -> Option<String> {
        let mut shares: Vec<(f64, &String)> = self.input_shares.as_ref()?.iter().copied().zip(&self.inputs).collect();
        shares.sort_by(|a, b| b.0.total_cmp(&a.0));
        let share = |&(share, name): &(f64, &String)| {
            format!("{name} {}", if share < 0.001 { "under 0.1%".into() } else { text::percent(share) })
        };
        Some(shares.iter().map(share).collect::<Vec<_>>().join(", "))
    }

    pub(crate) fn describe_approximation(&self) -> Option<String> {
        let Closeness { neighbours, rows, mean, sd } = self.approximation?;
        let measured = mean.zip(sd).map(|(mean, sd)| {
            let (rows, mean, sd) = (text::count(rows), text::significant(mean, 1), text::significant(100.0 * sd, 1));
            format!("; on {rows} of the rows its means are {mean} sd from the exact ones, and its sds {sd}%")
        });
        Some(format!("Vecchia's approximation, with {neighbours} neighbours{}", measured.unwrap_or_default()))
    }

    pub(crate) fn describe_widest(&self) -> Option<String> {
        let Widest { x, sd } = self.widest.as_ref()?;
        let value = |(&x, input): (&f64, &Variable)| {
            format!("{}={}", input.name, input.spell(x).unwrap_or_else(|| text::significant(x, 4)))
        };
        let place: Vec<String> = x.iter().zip(&self.variables).map(value).collect();
        Some(format!("{} (sd {}); a new run would tell most there", place.join(", "), text::number(*sd)))
    }
}

pub fn repeats_note(fit: &Fit) -> Option<String> {
    (!fit.repeated_lines().is_empty()).then(|| {
        format!("counted once the rows that repeat an earlier one exactly, on {}", name_lines(fit.repeated_lines()))
    })
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnose(pub Subject);

impl Study for Diagnose {
    type Output = Diagnosis;

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Diagnosis>) -> Result<Diagnosis, Error> {
        let fitted = self.0.fitted(&cache.data, &watch.part(0.0, 0.85))?;
        let mut diagnosis = Diagnosis::of_named(&fitted.fit, Names::of(&fitted.dataset), None, &watch.part(0.85, 1.0))?;
        diagnosis.notes.splice(..0, fitted.dataset.notes.clone());
        Ok(diagnosis)
    }

    fn is_quick(&self) -> bool {
        self.0.fits_quickly()
    }
}
