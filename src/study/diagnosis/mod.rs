//! Whether a fit's band can be trusted, and why. Each module uses only those above it.

mod checks;
mod words;

mod parameters;

mod faults;

mod findings;
mod mending;

mod record;

mod advice;
mod outlook;

pub use advice::Advise;
pub use checks::{Checks, left_out, standardised};
pub use outlook::Outlook;
pub use parameters::{Lengthscale, Names, Parameters, RunnerUp, describe_lengthscale};
pub use record::{Diagnose, Diagnosis, repeats_note};
pub use words::describe_term;

pub use crate::gp::fit::{Footing, Level};
pub use crate::verdict::{Finding, Verdict};
