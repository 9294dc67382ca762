//! The values of the settings that only the commands take.

use std::path::PathBuf;

use crate::study::predictions::Named;
use crate::study::validation::Split;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub json: bool,
    pub check: bool,
    pub no_condition: bool,
    pub sizes: Option<Vec<usize>>,
    pub paths: Option<usize>,
    pub smoothnesses: Option<Vec<f64>>,
    pub lengthscales: Option<Vec<f64>>,
    pub perturbations: Option<Vec<f64>>,
    /// As typed: they may be dates.
    pub at: Vec<String>,
    pub at_file: Option<PathBuf>,
    pub grid: Option<usize>,
    pub save: Option<PathBuf>,
    pub split: Option<Split>,
    pub test: Option<PathBuf>,
    pub predictions: Option<PathBuf>,
    pub columns: Named,
}
