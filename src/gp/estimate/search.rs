//! The method of search that suits the free parameters.

use super::outcome::Estimate;
use super::space::Space;
use super::{joint, line};
use crate::gp::model::{Parameter, Role};
use crate::gp::{Accuracy, Error, KernelChoice, MOST_PRECISE_ROWS};

pub fn search_space(space: Space) -> Result<Estimate, Error> {
    let precise = || space.with_accuracy(Accuracy::for_search(space.rows()));
    // A free ν is very slow in arbitrary precision, and the automatic choice has other kernels to turn to.
    let is_optional = space.free.contains(&Parameter::ORDER) && space.objective.model.kernel == KernelChoice::Auto;
    match space.free[..] {
        [] => {
            let height = precise().objective.height(&space.base)?.ok_or(Error::BeyondPrecision)?;
            Ok(space.estimate(space.base.clone(), height))
        }
        [Parameter { term: 0, role: Role::Lengthscale(slot) }] => line::lengthscale(&precise(), slot),
        [Parameter::NUGGET] => line::nugget(&precise()),
        _ => match joint::search(&space) {
            Err(Error::BeyondPrecision) if space.rows() <= MOST_PRECISE_ROWS && !is_optional => {
                joint::search(&precise())
            }
            result => result,
        },
    }
}
