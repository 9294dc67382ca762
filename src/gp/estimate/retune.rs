//! Following an estimate to where a changed model has its minimum.

use super::limits::settle;
use super::objective::Objective;
use super::outcome::Estimate;
use super::space::{Space, still_open};
use crate::gp::Error;
use crate::gp::model::{Parameter, Role};

/// What is still open in an estimate, with the variance of every term. ν stays.
pub(super) fn movable<'a>(objective: Objective<'a>, from: &Estimate) -> Space<'a> {
    let mut space = still_open(objective, from);
    space.free.retain(|&own| own != Parameter::ORDER && own.role != Role::Variance);
    space
        .free
        .extend(from.covariance.parameters().into_iter().map(|own| own.0).filter(|own| own.role == Role::Variance));
    Space { is_rehearsal: true, ..space }
}

/// Well enough to compare two models. Whatever was at a limit stays there.
pub fn retune_roughly(objective: &Objective, from: &Estimate) -> Result<Estimate, Error> {
    let space = movable(objective.clone(), from);
    if space.free.is_empty() {
        return Ok(Estimate {
            height: objective.height(&from.covariance)?.ok_or(Error::BeyondPrecision)?,
            ..from.clone()
        });
    }
    let descent = space.descend_from(&from.covariance, None)?.ok_or(Error::BeyondPrecision)?;
    Ok(Estimate { covariance: space.covariance(&descent.at), height: descent.height, ..from.clone() })
}

/// As well as a search would, with each parameter that moved tried at its limits.
pub fn retune(objective: &Objective, from: &Estimate) -> Result<Estimate, Error> {
    let space = Space { is_rehearsal: false, ..movable(objective.clone(), from) };
    if space.free.is_empty() {
        return retune_roughly(objective, from);
    }
    let settled = settle(&space, space.descend_from(&from.covariance, None)?.ok_or(Error::BeyondPrecision)?)?;
    Ok(settled.with_limits_of(from, &space.free))
}
