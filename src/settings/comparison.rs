//! One setting at several values.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub setting: &'static str,
    /// As they would be typed.
    pub values: Vec<String>,
}

impl Comparison {
    pub const MOST_VALUES: usize = 6;
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let between = if self.values.iter().any(|value| value.contains(',')) { ";" } else { "," };
        write!(f, "{}={}", self.setting, self.values.join(between))
    }
}
