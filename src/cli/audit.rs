//! `gpscope audit`, and the report that `validate` shares.

use std::process::ExitCode;

use color_eyre::Result;

use super::report::{self, hanging};
use super::{Run, output};
use crate::input::Table;
use crate::study::predictions::Predictions;
use crate::text::{self, count, number, significant};
use crate::verdict::audit::Audit;
use crate::verdict::{Finding, Verdict};
use crate::view::data::audit::screen;

fn facts(audit: &Audit, predictions: &Predictions) -> String {
    let (scores, is_normal) = (&audit.scores, predictions.held_out.is_normal);
    let is_dependent = audit.independent < 0.9 * scores.n as f64;
    let worth = if is_dependent {
        format!(", worth {} independent ones", count(audit.independent.round() as usize))
    } else {
        String::new()
    };
    let held =
        |at: &crate::verdict::audit::AtLevel| format!("{} at {}", text::percent(at.coverage), text::level(at.level));
    let factor = format!("{} × {}", if is_normal { "sd" } else { "width" }, significant(audit.suggested_scale, 3));
    let caveat = if audit.verdict == Verdict::Uneven { ", on average but not evenly" } else { "" };
    let facts = [
        ("data", predictions.description.clone()),
        ("rows", format!("{}{worth}; checked along {}", count(scores.n), audit.inputs.join(", "))),
        ("holds", audit.levels.iter().map(held).collect::<Vec<_>>().join(", ")),
        ("errors", format!("rmse {}, R² {}, rms z {}", number(scores.rmse), scores.r2_text(), number(scores.rms_z))),
        (
            "scores",
            format!(
                "interval {}, CRPS {}, NLPD {}",
                number(scores.interval_score),
                number(audit.crps),
                number(audit.nlpd)
            ),
        ),
        ("to mend it", format!("{factor} would hold {} of these rows{caveat}", text::level(audit.level))),
    ];
    let assumed = "Only the band's ends were given: z, the other levels, CRPS and NLPD take it as normal.";
    report::facts(&facts) + &if is_normal { String::new() } else { hanging("", report::LABEL, assumed) }
}

/// Judges the predictions, and gives the verdict in the forms that were asked for.
pub fn conclude(run: &Run, predictions: &Predictions, known: Vec<Finding>) -> Result<ExitCode> {
    predictions.notes.iter().for_each(|text| output::note(text));
    let audit = Audit::of(&predictions.held_out, &predictions.inputs, run.settings.model.level, known);
    run.figure(|| Ok(screen(&audit, predictions)))?;
    if run.settings.options.json {
        output::json(&audit)?;
    } else {
        output::text(&report::around(audit.verdict, &audit.summary, &audit.findings, &facts(&audit, predictions)))?;
    }
    Ok(report::exit_code(run, audit.verdict))
}

pub fn run(run: &Run) -> Result<ExitCode> {
    let settings = &run.settings;
    let table = Table::open(settings.file.as_deref().unwrap_or("-".as_ref()), &settings.format)?;
    conclude(
        run,
        &Predictions::read(&table, &settings.selection, &settings.options.columns, settings.model.level)?,
        Vec::new(),
    )
}
