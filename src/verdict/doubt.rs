//! Places outside the data whose test passed only because its errors were too few to fail it.

use super::checks::{doubtful_coverage, hopeless_coverage};
use super::examiner::Test;
use super::splits::Edge;
use super::territory::Territory;
use super::{Finding, describe_distance, finding};
use crate::gp::places::HAIR;
use crate::input::Variable;
use crate::text;

#[derive(Clone, Debug)]
pub struct Doubt {
    /// Up to this far out, other tests vouch for the band.
    pub beyond: f64,
    /// Where it applies; everywhere if there are none.
    pub edges: Vec<Edge>,
    /// What the band held in that test.
    held: f64,
}

impl Doubt {
    /// What a test that passed leaves in doubt, among `all` those of its reach. Places as `near` the data as they are to
    /// each other need no test of an edge.
    pub(super) fn of<'a>(
        test: &Test,
        held: f64,
        all: impl Iterator<Item = &'a Test>,
        level: f64,
        near: f64,
    ) -> Option<Self> {
        let beyond = if test.direction.is_some() {
            let nearer = all.filter(|other| other.direction == test.direction && other.distance < test.distance);
            nearer.map(|other| other.distance).reduce(f64::max).filter(|_| held < hopeless_coverage(level))
        } else {
            (!test.edges.is_empty() && near < test.distance && held < doubtful_coverage(level)).then_some(near)
        };
        Some(Self { beyond: beyond?, edges: test.edges.clone(), held })
    }

    pub fn covers(&self, territory: &Territory, at: &[f64]) -> bool {
        let past_edges = self.edges.iter().map(|&edge| territory.past(edge, at)).reduce(f64::max);
        past_edges.unwrap_or_else(|| territory.overshoot(at)) > self.beyond * HAIR
    }

    pub fn finding(&self, inputs: &[Variable]) -> Finding {
        let end = |edge: &Edge| format!("{} {}", if edge.sign > 0.0 { "high" } else { "low" }, inputs[edge.input].name);
        let place = match self.edges.iter().map(end).collect::<Vec<_>>().join(" or ") {
            ends if ends.is_empty() => format!("Further than {} from the data", describe_distance(self.beyond, inputs)),
            ends => format!("Outside the data towards {ends}"),
        };
        let held = text::percent(self.held);
        let symptom = format!("{place} the band held {held}, in too few tests to tell that from chance.");
        finding("far", None, symptom, "Nothing vouches for it there.")
    }
}
