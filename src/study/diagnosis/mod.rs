//! Whether a fit's band can be trusted, and why. Each module uses only those above it.

mod checks;
mod parameters;

mod faults;

mod findings;

mod record;

mod advice;
mod outlook;

pub use advice::Advise;
pub use checks::{Checks, left_out, standardised};
pub use outlook::Outlook;
pub use parameters::{Lengthscale, Parameters, describe_lengthscale};
pub use record::{Diagnose, Diagnosis, repeats_note};

pub use crate::gp::fit::{Footing, Level};
pub use crate::verdict::{Finding, Verdict};
