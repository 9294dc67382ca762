//! Keeping a band along an input in which few runs have shown no effect.
//!
//! Its λ is then estimated as ∞ or nearly, and a change in that input alone would get no band at all. So the band is
//! also worked out at the shortest such λ that the data do not reject, and the wider of the two is given.

use rayon::prelude::*;

use super::objective::Objective;
use super::outcome::{Estimate, Status};
use crate::gp::{Covariance, Error};

/// Past this many ranges of its input, a λ lets the input do next to nothing.
const IDLE: f64 = 10.0;
/// The rise in −2 log likelihood at which data reject a λ: χ² at 95%.
const REJECTED: f64 = 3.84;
const HALVINGS: usize = 7;

/// The estimate with each idle λ at its least, if there is one and others are not idle.
pub fn cautious(objective: &Objective, estimate: &Estimate) -> Result<Option<Covariance>, Error> {
    let (data, fitted) = (&objective.response.timed, &estimate.covariance);
    let is_idle = |&input: &usize| {
        matches!(estimate.statuses[input], Status::Found | Status::Unbounded)
            && fitted.main.lengthscales[input] > IDLE * data.spacing(input).span
    };
    let idle: Vec<usize> = (0..estimate.statuses.len()).filter(is_idle).collect();
    if estimate.statuses.len() < 2 || idle.is_empty() {
        return Ok(None);
    }
    let least = |&input: &usize| {
        let (mut rejected, mut allowed) = (data.spacing(input).span.ln(), fitted.main.lengthscales[input].ln());
        for _ in 0..HALVINGS {
            let middle = (rejected + allowed) / 2.0;
            let height = objective.height(&fitted.with_lengthscale(input, middle.exp()))?;
            if height.is_some_and(|height| height.value > estimate.height.value + REJECTED) {
                rejected = middle;
            } else {
                allowed = middle;
            }
        }
        Ok((input, allowed.exp()))
    };
    let mut cautious = fitted.clone();
    for (input, lengthscale) in idle.par_iter().map(least).collect::<Result<Vec<_>, Error>>()? {
        cautious.main.lengthscales[input] = lengthscale;
    }
    Ok(Some(cautious))
}
