//! The method of search that suits the free parameters.

use super::outcome::Estimate;
use super::space::Space;
use super::{joint, line};
use crate::gp::model::{Parameter, Role};
use crate::gp::{Accuracy, Error, MOST_PRECISE_ROWS};

pub fn search_space(space: Space) -> Result<Estimate, Error> {
    let precise = || space.with_accuracy(Accuracy::for_search(space.rows()));
    match space.free[..] {
        [] => {
            let height = precise().objective.height(&space.base)?.ok_or(Error::BeyondPrecision)?;
            Ok(space.estimate(space.base.clone(), height))
        }
        [Parameter { term: 0, role: Role::Lengthscale(slot) }] => line::lengthscale(&precise(), slot),
        [Parameter::NUGGET] => line::nugget(&precise()),
        _ => match joint::search(&space) {
            Err(Error::BeyondPrecision) if space.rows() <= MOST_PRECISE_ROWS => joint::search(&precise()),
            result => result,
        },
    }
}
