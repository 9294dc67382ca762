//! Dropping a nugget that does no work.
//!
//! Half of all noise-free data show a small nugget by chance, which widens the band most where it should be
//! narrowest. So one that gains less than Schwarz's log N is dropped, if the data's rounding allows. One that only
//! keeps `f64` within reach is no evidence of noise at all, and gives way to a shorter λ if that costs little.

use super::moves::polish;
use super::noise::SUBSTANTIAL;
use super::nugget::{is_brittle, lowest_nugget, strains_precision};
use super::objective::Objective;
use super::outcome::{Estimate, Noise, Status};
use super::space::{Space, still_open};
use crate::gp::Error;
use crate::gp::model::Parameter;

/// A nugget within this factor of the least that `f64` resolves is there only for `f64`'s sake.
const NEAR_FLOAT: f64 = 30.0;
/// Dropping that one may cost this many times log N, and λ may be halved this often.
const FLOAT_ALLOWANCE: f64 = 4.0;
const MOST_HALVINGS: u32 = 3;
/// Real noise makes the objective worse by this many allowances at once, and needs no search to confirm it.
const HOPELESS: f64 = 10.0;

/// The estimate with the least nugget that rounding allows, and each λ halved so often, unless that is past `ceiling`.
fn without_nugget(space: &Space, estimate: &Estimate, halvings: u32, ceiling: f64) -> Result<Option<Estimate>, Error> {
    let lowest = lowest_nugget(space, estimate)?;
    let mut covariance = estimate.covariance.with_nugget(lowest);
    space.free_slots().into_iter().for_each(|slot| covariance.main.lengthscales[slot] /= f64::from(1 << halvings));
    let noise = if lowest > 0.0 { Noise::Rounding } else { Noise::Found };
    let height = space.objective.height(&covariance)?.filter(|height| height.value < ceiling);
    Ok(height.map(|height| Estimate { covariance, height, noise, ..estimate.clone() }))
}

/// The best from `start` that precision reaches. Where it stops λ from growing back, `may_hold` keeps λ where it is.
fn searched_on(space: &Space, start: Estimate, may_hold: bool) -> Result<Option<Estimate>, Error> {
    let mut free = start.clone();
    if !strains_precision(space, &mut free)? {
        return Ok(Some(free));
    }
    let mut held = start;
    space.free_slots().into_iter().for_each(|slot| held.statuses[slot] = Status::BeyondPrecision);
    let is_blocked =
        !may_hold || polish(space, &mut held, |parameter| *parameter == Parameter::ORDER)? || is_brittle(&held);
    Ok((!is_blocked).then_some(held))
}

pub fn drop_idle_nugget(objective: &Objective, estimate: &mut Estimate) -> Result<(), Error> {
    let (nugget, best) = (estimate.covariance.nugget, estimate.height.value);
    if !matches!(estimate.noise, Noise::Found | Noise::Float) || nugget == 0.0 || nugget >= SUBSTANTIAL {
        return Ok(());
    }
    let (space, price) = (still_open(objective.clone(), estimate), (objective.response.len() as f64).ln());
    let is_for_float = nugget < NEAR_FLOAT * space.float_nugget();
    let (allowance, most_halvings) = if is_for_float { (FLOAT_ALLOWANCE * price, MOST_HALVINGS) } else { (price, 0) };
    for halvings in 0..=most_halvings {
        let Some(start) = without_nugget(&space, estimate, halvings, best + HOPELESS * allowance)? else { continue };
        if let Some(bare) =
            searched_on(&space, start, halvings > 0)?.filter(|bare| bare.height.value < best + allowance)
        {
            *estimate = bare;
            break;
        }
    }
    Ok(())
}
