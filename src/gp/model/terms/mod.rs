//! The terms that a covariance is a sum of: a file for each.

mod correlation;
mod part;

pub use correlation::Correlation;
pub use part::{Part, Role};

/// A term without its variance.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Kernel(Correlation),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// As a multiple of σ².
    pub variance: f64,
    pub form: Form,
}

impl Form {
    pub fn part(&self) -> &dyn Part {
        match self {
            Self::Kernel(part) => part,
        }
    }

    pub fn part_mut(&mut self) -> &mut dyn Part {
        match self {
            Self::Kernel(part) => part,
        }
    }

    pub fn correlation(&self) -> Option<&Correlation> {
        match self {
            Self::Kernel(correlation) => Some(correlation),
        }
    }
}
