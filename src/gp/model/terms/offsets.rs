//! An offset that the rows at one place share, and that says nothing of any other place.

use super::correlation::Correlation;
use super::part::{Lanes, Part, Role, Transition};

/// A kernel whose lengthscales are not estimated: they are longer than a place, and far shorter than the way to the next.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Offsets(pub Correlation);

impl Part for Offsets {
    fn kind(&self) -> String {
        "offsets".into()
    }

    fn title(&self) -> String {
        "an offset for each place".into()
    }

    fn visit(&mut self, _: &mut dyn FnMut(Role, &mut f64)) {}

    fn states(&self) -> Option<usize> {
        self.0.states()
    }

    fn step(&self, variance: Lanes, _: &[Lanes], gap: Option<f64>, transition: &mut Transition) {
        self.0.step(variance, &[Lanes::splat(self.0.lengthscales[0])], gap, transition);
    }
}
