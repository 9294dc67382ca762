//! The terms that a covariance is a sum of: a file for each.

mod correlation;
mod matern;
mod offsets;
mod part;
mod poisson;
mod season;
mod trend;

pub use correlation::Correlation;
pub use matern::MaternStep;
pub use offsets::Offsets;
pub use part::{LANES, Lanes, Part, Role, Terms, Transition};
pub use season::Season;
pub use trend::Trend;

/// Makes `Form` of a list of variants and their types.
macro_rules! forms {
    ($($variant:ident($part:ty)),*) => {
        /// A term without its variance.
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub enum Form {
            $($variant($part)),*
        }

        impl Form {
            pub fn part(&self) -> &dyn Part {
                match self {
                    $(Self::$variant(part) => part),*
                }
            }

            pub fn part_mut(&mut self) -> &mut dyn Part {
                match self {
                    $(Self::$variant(part) => part),*
                }
            }
        }
    };
}
forms!(Kernel(Correlation), Trend(Trend), Season(Season), Offsets(Offsets));

impl Form {
    /// The kernel that gives its entries, if one does.
    pub fn correlation(&self) -> Option<&Correlation> {
        if let Self::Kernel(own) | Self::Offsets(Offsets(own)) = self { Some(own) } else { None }
    }

    /// The kernel, if it is one that `--kernel` would name.
    pub fn kernel(&self) -> Option<super::Kernel> {
        if let Self::Kernel(own) = self { Some(own.kernel) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Term {
    /// As a multiple of σ².
    pub variance: f64,
    pub form: Form,
}
