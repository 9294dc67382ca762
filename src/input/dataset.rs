//! Validated data with the names of their columns.

use std::sync::Arc;

use super::Variable;
use crate::gp::Data;

#[derive(Clone, Debug)]
pub struct Dataset {
    pub data: Arc<Data>,
    pub inputs: Vec<Variable>,
    pub output: String,
    /// The column of each row's known sd.
    pub errors: Option<String>,
    /// What was fitted against what, if there was a choice; then what was left out, and why.
    pub notes: Vec<String>,
}
