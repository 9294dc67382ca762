//! `gpscope fit`.

use std::process::ExitCode;

use color_eyre::Result;

use super::report::{self, LABEL};
use super::{Run, in_file, output};
use crate::export;
use crate::gp::fit::TermReport;
use crate::gp::model::{Form, Transform};
use crate::gp::{Mean, Model, Scale};
use crate::input::{Stored, printable};
use crate::settings::Context;
use crate::study::Study;
use crate::study::diagnosis::{
    Advise, Diagnose, Diagnosis, Footing, Lengthscale, Parameters, RunnerUp, Verdict, describe_lengthscale,
    describe_term, repeats_note,
};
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

/// "u 2.5, v ∞", or one alone without its input.
fn listed(all: &[Lengthscale]) -> String {
    let named =
        |one: &Lengthscale| if all.len() > 1 { format!("{} {}", one.input, one.describe()) } else { one.describe() };
    all.iter().map(named).collect::<Vec<_>>().join(", ")
}

/// "a yearly season: 12% of the signal, changing over 31 years".
fn term(index: usize, term: &TermReport, diagnosis: &Diagnosis) -> String {
    let inputs = &diagnosis.variables;
    let lengthscale = |(&(value, status), input)| describe_lengthscale(value, status, input);
    let lengthscales = match index {
        0 => listed(&diagnosis.parameters.lengthscales),
        _ => term.estimates.iter().zip(inputs).map(lengthscale).collect::<Vec<_>>().join(", "),
    };
    let detail = match &term.form {
        _ if lengthscales.is_empty() || term.share == 0.0 => String::new(),
        Form::Trend(trend) if trend.is_steady() => String::new(),
        Form::Trend(_) => format!(", its slope turning over {lengthscales}"),
        Form::Season(_) => format!(", changing shape over {lengthscales}"),
        _ => format!(", λ {lengthscales}"),
    };
    let name = describe_term(term, &diagnosis.parameters.terms, inputs);
    format!("{name}: {} of the signal{detail}", text::percent(term.share))
}

type Facts = Vec<(&'static str, String)>;

/// One kernel, the others that it beat, and its lengthscales.
fn kernel(parameters: &Parameters, model: &Model) -> Facts {
    let beaten = |other: &RunnerUp| format!("{} by {}", other.kernel.title(), significant(other.behind, 2));
    let others: Vec<String> = parameters.runners_up.iter().take(2).map(beaten).collect();
    let beats = if others.is_empty() { String::new() } else { format!("; beats {}", others.join(", ")) };
    let all = &parameters.lengthscales;
    let given = if model.lengthscales.is_some() { " (given)" } else { "" };
    let lengthscales = listed(all) + given;
    [("kernel", parameters.kernel.title() + &beats)]
        .into_iter()
        .chain((!all.is_empty()).then_some(("lengthscale", lengthscales)))
        .collect()
}

/// What the model is made of.
fn parts(diagnosis: &Diagnosis, model: &Model) -> Facts {
    let parameters = &diagnosis.parameters;
    let mut facts: Facts = parameters.flags.iter().map(|_| ("model", parameters.parts.clone())).collect();
    match &parameters.terms[..] {
        [] | [_] => facts.extend(kernel(parameters, model)),
        terms => facts.extend(
            terms
                .iter()
                .enumerate()
                .map(|(index, own)| (if index == 0 { "terms" } else { "" }, term(index, own, diagnosis))),
        ),
    }
    facts.extend(parameters.anisotropy.map(|own| {
        let [from, to] = if parameters.geometry == "sphere" {
            ["east", "north"]
        } else {
            [0, 1].map(|input| &*diagnosis.inputs[input])
        };
        (
            "anisotropy",
            format!("λ is {} as long at {:.0}° from {from} towards {to} as across", text::times(own.ratio), own.angle),
        )
    }));
    let warps = parameters.mending.warp.iter().take(3).enumerate();
    facts.extend(warps.map(|(index, own)| (if index == 0 { "warp" } else { "" }, format!("λ is {}", own.words))));
    facts.extend(parameters.mean.map(|mean| match model.mean {
        Mean::Linear(level, slope) => ("mean", format!("{level} + {slope}x (given)")),
        Mean::Given(level) => ("mean", format!("{} (given)", text::exact(level))),
        _ => ("mean", significant(mean, 5) + &slopes(diagnosis)),
    }));
    facts
}

/// Each estimate of σ², and the one that the band uses.
fn scale(diagnosis: &Diagnosis, model: &Model) -> String {
    let Parameters { scale, scales, .. } = diagnosis.parameters;
    let estimate = |(scale, value): (Scale, Option<_>)| Some(format!("{} {}", scale.title(), text::wide(value?)));
    let estimates = [(Scale::Ml, scales.ml), (Scale::Cv, scales.cv), (Scale::Icv, scales.icv)].map(estimate);
    let estimates = estimates.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let used = match (model.scale, diagnosis.matched_smoothness) {
        (_, Some(smoothness)) => format!("a matched band of smoothness {smoothness:.2}"),
        (Scale::Cv | Scale::Ml | Scale::Icv, _) if diagnosis.parameters.errors.is_some() => {
            return format!("{}, by ML beside the stated errors", scale.map_or("∞".into(), text::wide));
        }
        (Scale::Given(value), _) => format!("the given {}", number(value)),
        (Scale::Cv, _) if scale > scales.cv => format!("CV raised to {}", scale.map(text::wide).unwrap_or_default()),
        (scale, _) => scale.title(),
    };
    if estimates.is_empty() { "grows without end along with λ".into() } else { format!("{estimates}; using {used}") }
}

/// What sizes the band.
fn band(diagnosis: &Diagnosis, model: &Model, footing: Footing) -> Facts {
    let parameters = &diagnosis.parameters;
    let mut facts = vec![match parameters.draws {
        Some(1) => ("parameters", "the centre of their posterior, as the rows are many".into()),
        Some(draws) => ("parameters", format!("averaged over {draws} draws; the values here are their centre")),
        None => ("scale σ²", scale(diagnosis, model)),
    }];
    let (sd, nugget) =
        (maybe(parameters.noise_variance.map(f64::sqrt), number), parameters.nugget.map_or("∞".into(), number));
    let on = if parameters.transform == Transform::NONE {
        String::new()
    } else {
        format!(" in {}", parameters.transform.title(&diagnosis.output))
    };
    let mending = &parameters.mending;
    let typically = if mending.noise_varies.is_empty() { "" } else { "typically " };
    facts.push((
        "noise",
        match &parameters.errors {
            Some(column) if parameters.noise_variance == Some(0.0) => format!("as stated in {column}"),
            Some(column) => format!("as stated in {column}, and {typically}sd {sd}{on} more"),
            None => format!("{typically}sd {sd}{on}, nugget {nugget}"),
        },
    ));
    facts.extend(mending.noise_varies.iter().map(|own| ("", own.words.clone())));
    let condition = match diagnosis.log10_condition {
        None if parameters.covariance.correlations().is_none() || diagnosis.approximation.is_some() => String::new(),
        log10 => format!(
            "; condition number {}",
            log10.map_or("unbounded, or out of reach".into(), |log10| text::from_log10(log10, 2))
        ),
    };
    facts.push((
        "likelihood",
        format!("log {}{condition}", maybe(parameters.log_likelihood, |value| significant(value, 5))),
    ));
    facts.extend(diagnosis.smoothness.map(|smoothness| ("smoothness", smoothness.describe())));
    facts.push(("band set by", footing.title().into()));
    facts.extend(parameters.flags.clone().map(|flags| ("same parts", flags)));
    facts
}

/// Which of several inputs matter, and where to run next.
fn of_inputs(diagnosis: &Diagnosis) -> Facts {
    let facts = [
        ("solver", diagnosis.describe_approximation()),
        ("variation", diagnosis.describe_shares()),
        ("widest at", diagnosis.describe_widest()),
    ];
    facts.into_iter().filter_map(|(label, words)| Some((label, words?))).collect()
}

fn facts(diagnosis: &Diagnosis, model: &Model, source: &str) -> Facts {
    let (inputs, rows) = (diagnosis.inputs.join(", "), text::count(diagnosis.n));
    let places = diagnosis.shared.as_ref().map(|places| format!(" in {places}")).unwrap_or_default();
    let data = vec![("data", format!("{source}: {} against {inputs}, {rows} rows{places}", diagnosis.output))];
    [
        data,
        parts(diagnosis, model),
        of_inputs(diagnosis),
        diagnosis.band_set_by.map(|footing| band(diagnosis, model, footing)).unwrap_or_default(),
    ]
    .concat()
}

/// A row for each reach, with the numbers of the test that decides it.
fn reaches(diagnosis: &Diagnosis) -> String {
    let row = |reach: Reach| {
        let name = |verdict: Verdict| format!("{:<LABEL$}{}", reach.name(), verdict.title().to_lowercase());
        let Some(tested) = diagnosis.reach.get(reach) else { return vec![name(Verdict::Untested)] };
        let (scores, distance) = (tested.scores, describe_distance(tested.vouched(), &diagnosis.variables));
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
    if let Some(path) = &run.settings.options.save {
        export::write_whole(path, &Stored::write(&fitted.dataset, &fitted.fit)?)?;
        output::note(&format!("saved the model, with its data, as {}", printable(&path.to_string_lossy())));
    }
    run.figure(|| Ok(run.view(Context::DataView, &table)))?;
    if run.settings.options.json {
        output::json(&diagnosis)
    } else {
        let body = reaches(&diagnosis) + &report::facts(&facts(&diagnosis, &run.settings.model, &table.source));
        output::text(&report::around(diagnosis.verdict, &diagnosis.summary, &diagnosis.findings, &body))
    }?;
    Ok(report::exit_code(run, diagnosis.verdict))
}
