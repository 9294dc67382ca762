//! `gpscope fit`.

use std::process::ExitCode;

use color_eyre::Result;

use super::report::{self, LABEL};
use super::{Run, in_file, output};
use crate::gp::fit::TermReport;
use crate::gp::{Mean, Model, Scale};
use crate::input::Variable;
use crate::settings::Context;
use crate::study::Study;
use crate::study::diagnosis::{Advise, Diagnose, Diagnosis, Lengthscale, Verdict, describe_lengthscale, repeats_note};
use crate::text::{self, maybe, number, significant};
use crate::verdict::{Reach, describe_distance};

/// " + 2·u − 0.5·v", for a linear mean.
fn slopes(diagnosis: &Diagnosis) -> String {
    let each = diagnosis.parameters.slopes.iter().flatten().zip(&diagnosis.inputs);
    each.map(|(slope, name)| {
        format!(" {} {}·{name}", if *slope < 0.0 { "−" } else { "+" }, significant(slope.abs(), 5))
    })
    .collect()
}

fn describe_term(term: &TermReport, inputs: &[Variable]) -> String {
    let lengthscale = |(&(value, status), input)| describe_lengthscale(value, status, input);
    let lengthscales: Vec<String> = term.estimates.iter().zip(inputs).map(lengthscale).collect();
    let with = if lengthscales.is_empty() || term.share == 0.0 {
        String::new()
    } else {
        format!(", λ {}", lengthscales.join(", "))
    };
    format!("{}: {} of the variation{with}", term.title, text::percent(term.share))
}

fn facts(diagnosis: &Diagnosis, model: &Model, source: &str) -> Vec<(&'static str, String)> {
    let mut facts = vec![(
        "data",
        format!(
            "{source}: {} against {}, {} rows{}",
            diagnosis.output,
            diagnosis.inputs.join(", "),
            text::count(diagnosis.n),
            diagnosis.shared.as_ref().map(|places| format!(" in {places}")).unwrap_or_default()
        ),
    )];
    let others: Vec<String> = diagnosis
        .parameters
        .runners_up
        .iter()
        .take(2)
        .map(|other| format!("{} by {}", other.kernel.title(), significant(other.behind, 2)))
        .collect();
    facts.push((
        "kernel",
        diagnosis.parameters.kernel.title()
            + &if others.is_empty() { String::new() } else { format!("; beats {}", others.join(", ")) },
    ));
    let named = |one: &Lengthscale| {
        if diagnosis.parameters.lengthscales.len() > 1 {
            format!("{} {}", one.input, one.describe())
        } else {
            one.describe()
        }
    };
    let given = if model.lengthscales.is_some() { " (given)" } else { "" };
    facts.extend((!diagnosis.parameters.lengthscales.is_empty()).then(|| {
        ("lengthscale", diagnosis.parameters.lengthscales.iter().map(named).collect::<Vec<_>>().join(", ") + given)
    }));
    facts.extend(diagnosis.parameters.mean.map(|mean| match model.mean {
        Mean::Linear(level, slope) => ("mean", format!("{level} + {slope}x (given)")),
        Mean::Given(level) => ("mean", format!("{} (given)", text::exact(level))),
        _ => ("mean", significant(mean, 5) + &slopes(diagnosis)),
    }));
    let terms = &diagnosis.parameters.terms;
    facts.extend(
        terms.iter().filter(|_| terms.len() > 1).map(|term| ("term", describe_term(term, &diagnosis.variables))),
    );
    let Some(basis) = diagnosis.band_set_by else { return facts };
    let estimates = [
        (Scale::Ml, diagnosis.parameters.scales.ml),
        (Scale::Cv, diagnosis.parameters.scales.cv),
        (Scale::Icv, diagnosis.parameters.scales.icv),
    ];
    let estimates: Vec<String> = estimates
        .iter()
        .filter_map(|(scale, value)| Some(format!("{} {}", scale.title(), text::wide((*value)?))))
        .collect();
    let used = match (model.scale, diagnosis.matched_smoothness) {
        (_, Some(smoothness)) => format!("a matched band of smoothness {smoothness:.2}"),
        (Scale::Given(value), _) => format!("the given {}", number(value)),
        (Scale::Cv, _) if diagnosis.parameters.scale > diagnosis.parameters.scales.cv => {
            format!("CV raised to {}", diagnosis.parameters.scale.map(text::wide).unwrap_or_default())
        }
        (scale, _) => scale.title(),
    };
    facts.push((
        "scale σ²",
        if estimates.is_empty() {
            "grows without end along with λ".into()
        } else {
            format!("{}; using {used}", estimates.join(", "))
        },
    ));
    facts.push((
        "noise",
        format!(
            "sd {}, nugget {}",
            maybe(diagnosis.parameters.noise_variance.map(f64::sqrt), number),
            diagnosis.parameters.nugget.map_or("∞".into(), number)
        ),
    ));
    let condition =
        diagnosis.log10_condition.map_or("unbounded, or out of reach".into(), |log10| text::from_log10(log10, 2));
    let likelihood = maybe(diagnosis.parameters.log_likelihood, |value| significant(value, 5));
    facts.push(("likelihood", format!("log {likelihood}; condition number {condition}")));
    facts.extend(diagnosis.smoothness.map(|smoothness| ("smoothness", smoothness.describe())));
    facts.push(("band set by", basis.title().into()));
    facts
}

/// A row for each reach, with the numbers of the test that decides it.
fn reaches(diagnosis: &Diagnosis) -> String {
    let row = |reach: Reach| {
        let name = |verdict: Verdict| format!("{:<LABEL$}{}", reach.name(), verdict.title().to_lowercase());
        let Some(tested) = diagnosis.reach.get(reach) else { return vec![name(Verdict::Untested)] };
        let (scores, distance) = (tested.scores, describe_distance(tested.distance, &diagnosis.variables));
        let numbers =
            [text::percent(scores.coverage), significant(scores.rms_z, 2), number(scores.rmse), scores.r2_text()];
        [vec![name(tested.verdict), distance], numbers.to_vec()].concat()
    };
    let heading = ["held out", "as far as", "holds", "rms z", "rmse", "R²"].map(String::from).to_vec();
    if diagnosis.reach.between.is_none() {
        return String::new();
    }
    output::table(&[vec![heading], Reach::TESTED.map(row).to_vec()].concat()) + "\n"
}

pub fn run(run: &Run) -> Result<ExitCode> {
    let (table, subject) = run.subject()?;
    let work = |watch: &crate::numeric::watch::Watch| {
        let mut diagnosis = Diagnose(subject.clone()).answer(&run.cache, &watch.part(0.0, 0.9))?;
        if diagnosis.wants_advice() {
            diagnosis.findings.extend(Advise(subject.clone()).answer(&run.cache, &watch.part(0.9, 1.0))?);
        }
        Ok((diagnosis, subject.fitted(&run.cache.data, watch)?))
    };
    let (diagnosis, fitted) = output::watching("fitting", work).map_err(in_file(&table))?;
    repeats_note(&fitted.fit).iter().for_each(|text| output::note(text));
    run.figure(|| Ok(run.view(Context::DataView, &table)))?;
    if run.settings.options.json {
        output::json(&diagnosis)
    } else {
        let body = reaches(&diagnosis) + &report::facts(&facts(&diagnosis, &run.settings.model, &table.source));
        output::text(&report::around(diagnosis.verdict, &diagnosis.summary, &diagnosis.findings, &body))
    }?;
    Ok(report::exit_code(run, diagnosis.verdict))
}
