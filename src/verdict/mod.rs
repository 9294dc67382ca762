//! Judging a band on rows that it has not seen: splits, held-out rows, the checks, and the verdict by reach.

pub mod audit;
pub mod checks;
mod doubt;
mod examiner;
mod held_out;
mod reach;
pub mod scores;
pub mod splits;
mod territory;
mod tested;

pub use examiner::between;
pub use held_out::{HeldOut, Row};
pub use reach::Reaches;
pub use territory::{Reach, describe_distance};
pub use tested::{Rung, Tested};

/// With fewer places the checks would pass almost anything.
pub const FEWEST_PLACES: usize = 20;

/// Whether the band can be trusted. The first that applies is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The band collapses: there are no error bars.
    IllPosed,
    /// The data are too few to show that the band holds.
    TooFewPoints,
    /// Too narrow in some places and too wide in others.
    Uneven,
    /// Too narrow.
    Overconfident,
    /// Too wide.
    Underconfident,
    /// Further from the data than any test could go.
    Untested,
    /// It held on rows that it had not seen, and no check found a fault.
    Calibrated,
}

impl Verdict {
    /// The name for people.
    pub fn title(self) -> &'static str {
        ["Ill-posed", "Too few points", "Uneven", "Overconfident", "Underconfident", "Untested", "Calibrated"]
            [self as usize]
    }

    pub(crate) fn sided(is_too_narrow: bool) -> Self {
        if is_too_narrow { Self::Overconfident } else { Self::Underconfident }
    }

    /// The gravest that the findings call for.
    pub(crate) fn of(findings: &[Finding]) -> Self {
        findings.iter().filter_map(|finding| finding.verdict).min().unwrap_or(Self::Calibrated)
    }
}

/// Something wrong with a band, or worth knowing about it.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Finding {
    /// A fixed name for programs.
    pub code: &'static str,
    /// The symptom and its cause.
    pub message: String,
    /// The verdict that this finding calls for, if it is a fault.
    pub verdict: Option<Verdict>,
    #[serde(skip)]
    pub(crate) symptom: String,
}

pub fn finding(code: &'static str, verdict: Option<Verdict>, symptom: String, cause: &str) -> Finding {
    Finding { code, message: format!("{symptom} {cause}").trim_end().into(), verdict, symptom }
}

/// The finding behind the verdict that they call for.
pub fn leading(findings: &[Finding]) -> Option<&Finding> {
    let verdict = Verdict::of(findings);
    findings.iter().find(|finding| finding.verdict == Some(verdict))
}
