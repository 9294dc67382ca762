//! One lengthscale, as a share of their ranges, for the inputs that vary only from run to run.
//!
//! The likelihood counts every row of a sweep, and so is far surer of those lengthscales than a few runs allow.

use super::outcome::{Estimate, Status};
use super::search::search_space;
use super::space::Space;
use crate::gp::Error;
use crate::gp::error::within_reach;
use crate::gp::model::Parameter;

/// Few runs tell the share no better than to a factor of two. A λ past the range would claim that y is nearly linear
/// between them, which they cannot show.
const SHARES: [f64; 3] = [0.175, 0.35, 0.7];

/// The best estimate in which only the `swept` input has a lengthscale of its own.
pub fn search(space: &Space, swept: usize) -> Result<Estimate, Error> {
    let tied: Vec<usize> = space.free_slots().into_iter().filter(|&slot| slot != swept).collect();
    let is_open = |parameter: &Parameter| !parameter.slot().is_some_and(|slot| tied.contains(&slot));
    let mut found = Vec::new();
    for share in SHARES {
        let mut rest = Space { free: space.free.iter().copied().filter(is_open).collect(), ..space.clone() };
        tied.iter().for_each(|&slot| rest.base.main.lengthscales[slot] = share * space.spacings[slot].span);
        found.extend(within_reach(search_space(rest))?);
    }
    let mut best =
        found.into_iter().min_by(|a, b| a.height.value.total_cmp(&b.height.value)).ok_or(Error::BeyondPrecision)?;
    tied.iter().for_each(|&slot| best.statuses[slot] = Status::Found);
    Ok(best)
}
