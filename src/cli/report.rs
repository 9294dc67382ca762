//! The form of every report that has a verdict: the verdict and its reason, the facts, and the other findings.

use std::process::ExitCode;

use super::Run;
use crate::text::wrap;
use crate::verdict::{Finding, Verdict};

const WIDTH: usize = 80;
pub const LABEL: usize = 13;

/// A hanging paragraph.
pub fn hanging(label: &str, indent: usize, text: &str) -> String {
    let line = |(index, line): (usize, String)| format!("{:<indent$}{line}\n", if index == 0 { label } else { "" });
    wrap(text, WIDTH - indent).into_iter().enumerate().map(line).collect()
}

pub fn facts(facts: &[(&str, String)]) -> String {
    facts.iter().map(|(label, value)| hanging(label, LABEL, value)).collect()
}

pub fn around(verdict: Verdict, summary: &str, findings: &[Finding], body: &str) -> String {
    // The finding behind the verdict is given in full at the top, and not again below.
    let lead = findings.iter().position(|finding| finding.verdict == Some(verdict));
    let reason = lead.map_or(summary, |lead| &findings[lead].message);
    let others = findings.iter().enumerate().filter(|(index, _)| Some(*index) != lead);
    let others: String = others
        .map(|(_, finding)| hanging(if finding.verdict.is_some() { "!" } else { "-" }, 2, &finding.message))
        .collect();
    let verdict = hanging("", 0, &format!("{}. {reason}", verdict.title()));
    format!("{verdict}\n{body}{}{others}", if others.is_empty() { "" } else { "\n" })
}

pub fn exit_code(run: &Run, verdict: Verdict) -> ExitCode {
    if run.settings.options.check && verdict != Verdict::Calibrated { 3.into() } else { ExitCode::SUCCESS }
}
