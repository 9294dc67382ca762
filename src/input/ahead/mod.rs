//! The places after a series' last row, on its own calendar. Each module uses only those above it.

mod error;
mod horizon;

mod stride;
mod weekdays;

mod monthly;

mod cadence;

mod span;

pub use error::Error;
pub use horizon::{Horizon, Unit};

use super::{Dataset, Kind, Variable, date};
use crate::gp::MOST_ROWS;
use cadence::Cadence;

/// The step is read from this many of the latest places.
const RECENT: usize = 100_000;

/// A series' continuation. It holds the rule and not the places, so its size does not depend on the horizon.
#[derive(Clone, Debug)]
pub struct Ahead {
    cadence: Cadence,
    /// How many places there are: one or more.
    pub steps: usize,
    /// The furthest of them.
    pub end: f64,
    /// For the user, if the series has no step of its own.
    pub note: Option<String>,
}

impl Ahead {
    pub fn of(dataset: &Dataset, horizon: Horizon) -> Result<Self, Error> {
        match &dataset.inputs[..] {
            [input] => Self::along(dataset.data.points().input(0), input, horizon),
            inputs => Err(Error::SeveralInputs(inputs.len())),
        }
    }

    /// `x` may be in any order, and may repeat.
    pub fn along(x: &[f64], input: &Variable, horizon: Horizon) -> Result<Self, Error> {
        let mut places = x.to_vec();
        places.sort_unstable_by(f64::total_cmp);
        places.dedup();
        let places = &places[places.len().saturating_sub(RECENT)..];
        let cadence = Cadence::of(places, input.kind).ok_or(Error::NoStep)?;
        let (steps, asked) = (span::steps(horizon, places, input, &cadence)? as usize, horizon.to_string());
        if steps == 0 {
            return Err(Error::WithinOneStep(asked));
        }
        if steps > MOST_ROWS {
            return Err(Error::TooMany(asked));
        }
        let end = cadence.after(steps).filter(|&end| input.kind != Kind::Date || date::moment_of(end).is_some());
        let end = end.ok_or_else(|| Error::PastCalendar(asked.clone()))?;
        if !end.is_finite() || cadence.after(steps - 1) == Some(end) {
            return Err(Error::PastNumbers(asked));
        }
        let note = cadence
            .median_gap(input)
            .map(|gap| format!("\"{}\" is unevenly spaced, so --ahead steps by its median gap, {gap}", input.name));
        Ok(Self { cadence, steps, end, note })
    }

    /// In rising order.
    pub fn places(&self) -> Vec<f64> {
        (1..=self.steps).filter_map(|steps| self.cadence.after(steps)).collect()
    }
}
