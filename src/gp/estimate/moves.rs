//! Moving an estimate that a descent has left.

use super::outcome::Estimate;
use super::space::Space;
use crate::gp::model::Parameter;
use crate::gp::{Covariance, Error};
use crate::numeric::scan::Height;

/// Moves the estimate to `covariance` if the objective is no higher there.
pub fn try_move(space: &Space, estimate: &mut Estimate, covariance: Covariance) -> Result<bool, Error> {
    let bar = Height { error: estimate.height.error + space.tolerance(), ..estimate.height };
    let height = space.objective.height(&covariance)?.filter(|height| height.matches_or_beats(bar));
    if let Some(height) = height {
        (estimate.covariance, estimate.height) = (covariance, height);
    }
    Ok(height.is_some())
}

/// Descends again in the parameters that `keep` picks. Returns whether precision stopped it.
pub fn polish(space: &Space, estimate: &mut Estimate, keep: impl Fn(&Parameter) -> bool) -> Result<bool, Error> {
    let rest = space.within(estimate.covariance.clone(), keep);
    let descent = if rest.free.is_empty() { None } else { rest.descend_from(&rest.base, None)? };
    let Some(descent) = descent else { return Ok(false) };
    (estimate.covariance, estimate.height) = (rest.covariance(&descent.at), descent.height);
    Ok(descent.blocked)
}
