//! What every check is given, and the thresholds that they share.

use crate::input::Variable;
use crate::text;
use crate::verdict::HeldOut;

/// The chance that one check fails a sound band.
pub const FALSE_ALARM: f64 = 0.005;
/// The least ratio of two variances that matters.
pub const DISAGREEMENT: f64 = 1.25;

/// Held-out rows, and what they are held to.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub held_out: &'a HeldOut,
    pub inputs: &'a [Variable],
    pub level: f64,
    /// Whether the misses are only the rounding of float64, in which no pattern means anything.
    pub is_rounding: bool,
    /// How many such trials one verdict rests on.
    pub one_of: usize,
}

impl Trial<'_> {
    /// Tests at several distances share most of their errors, so the chance is split among only half of them.
    pub(super) fn alarm(&self) -> f64 {
        FALSE_ALARM / self.one_of.div_ceil(2) as f64
    }

    /// A value of an input, with as many digits as its range calls for.
    pub(super) fn place(&self, input: usize, value: f64) -> String {
        let (low, high) = self.held_out.at.range(input);
        text::place(value, high - low, &self.inputs[input])
    }
}
