//! After a descent: whether each parameter is really best at one of its limits.

use super::noise::{ALL_NOISE, SUBSTANTIAL};
use super::space::{Parameter, Space, still_open};
use super::{Estimate, Noise, Status};
use crate::gp::objective::Objective;
use crate::gp::{Covariance, Error};
use crate::numeric::descent::Descent;
use crate::numeric::scan::Height;

/// Moves the estimate to `covariance` if the objective is no higher there.
fn try_move(space: &Space, estimate: &mut Estimate, covariance: Covariance) -> Result<bool, Error> {
    let bar = Height { error: estimate.height.error + space.tolerance(), ..estimate.height };
    let height = space.objective.height(&covariance)?.filter(|height| height.matches_or_beats(bar));
    if let Some(height) = height {
        (estimate.covariance, estimate.height) = (covariance, height);
    }
    Ok(height.is_some())
}

/// Descends again in the parameters that `keep` picks. Returns whether precision stopped it.
pub fn polish(space: &Space, estimate: &mut Estimate, keep: impl Fn(&Parameter) -> bool) -> Result<bool, Error> {
    let rest = Space {
        base: estimate.covariance.clone(),
        free: space.free.iter().copied().filter(keep).collect(),
        ..space.clone()
    };
    let descent = if rest.free.is_empty() { None } else { rest.descend_from(&rest.base, None)? };
    let Some(descent) = descent else { return Ok(false) };
    (estimate.covariance, estimate.height) = (rest.covariance(&descent.at), descent.height);
    Ok(descent.blocked)
}

/// The nugget at which the noise would be just the data's rounding.
fn lowest_nugget(space: &Space, estimate: &Estimate) -> Result<f64, Error> {
    let floor = space.objective.noise_floor;
    if floor.is_zero() || space.objective.given_scale().is_some() {
        return Ok(space.rounding_nugget());
    }
    let score = space.objective.score(&estimate.covariance)?.ok_or(Error::BeyondPrecision)?;
    Ok((floor / (score.fit / score.count)).to_f64())
}

/// Finds out whether a free nugget is as low as it can go, and which floor that is.
pub fn settle_nugget(space: &Space, estimate: &mut Estimate) -> Result<(), Error> {
    let (nugget, lowest) = (estimate.covariance.nugget, lowest_nugget(space, estimate)?);
    let before = estimate.clone();
    let reached = nugget <= lowest * 1.001 || try_move(space, estimate, before.covariance.with_nugget(lowest))?;
    let at_float_floor = nugget <= space.float_nugget() * 1.001;
    if reached && lowest > 0.0 {
        estimate.noise = Noise::Rounding;
    } else if at_float_floor
        && (!reached || polish(space, estimate, |parameter| *parameter != Parameter::Nugget)? || is_brittle(estimate))
    {
        *estimate = Estimate { noise: Noise::Float, ..before };
    } else if is_brittle(estimate) {
        *estimate = before;
    }
    Ok(())
}

/// Finds out whether a free lengthscale is best at its bound, at infinity or at zero.
fn settle_lengthscale(space: &Space, estimate: &mut Estimate, slot: usize) -> Result<Status, Error> {
    let (spacing, from) = (space.spacings[slot], estimate.covariance.clone());
    let lengthscale = from.lengthscales[slot];
    let mut try_at = |to: f64| try_move(space, estimate, space.keeping_noise(&from, from.with_lengthscale(slot, to)));
    if let Some(bound) = space.objective.model.max_lengthscale {
        if lengthscale > bound / 100.0 && try_at(bound)? {
            return Ok(Status::AtBound);
        }
    } else if lengthscale > 30.0 * spacing.span {
        let far = (1e4 * lengthscale).max(1e9 * spacing.span);
        // Along one input a dense solve cannot follow the ridge as far as the filter can.
        let near_only = !space.is_markov() && space.spacings.len() == 1 && !space.is_precise();
        if try_at(far)? || (near_only && try_at(10.0 * lengthscale)?) {
            return Ok(Status::Unbounded);
        }
    }
    Ok(if lengthscale < spacing.median && try_at(spacing.least * 1e-6)? { Status::Vanishing } else { Status::Found })
}

pub fn settle(space: &Space, descent: Descent) -> Result<Estimate, Error> {
    let mut estimate = space.estimate(space.covariance(&descent.at), descent.height);
    if space.free.contains(&Parameter::Nugget) {
        let all_noise = estimate.covariance.with_nugget(ALL_NOISE);
        if space.objective.given_scale().is_none() && try_move(space, &mut estimate, all_noise)? {
            space.free_slots().into_iter().for_each(|slot| estimate.statuses[slot] = Status::Vanishing);
            return Ok(Estimate { noise: Noise::Everything, ..estimate });
        }
        settle_nugget(space, &mut estimate)?;
    }
    let before = estimate.height.value;
    // Long lengthscales may diverge only together.
    let is_long = |slot: &usize| estimate.covariance.lengthscales[*slot] > 1e3 * space.spacings[*slot].span;
    let long: Vec<usize> = space.free_slots().into_iter().filter(is_long).collect();
    let further = long
        .iter()
        .fold(estimate.covariance.clone(), |all, &slot| all.with_lengthscale(slot, 1e3 * all.lengthscales[slot]));
    let further = space.keeping_noise(&estimate.covariance, further);
    let together =
        long.len() > 1 && space.objective.model.max_lengthscale.is_none() && try_move(space, &mut estimate, further)?;
    for slot in space.free_slots() {
        estimate.statuses[slot] = if together && long.contains(&slot) {
            Status::Unbounded
        } else {
            settle_lengthscale(space, &mut estimate, slot)?
        };
    }
    let mut blocked = descent.blocked && estimate.noise != Noise::Float;
    if estimate.height.value < before - 10.0 * space.tolerance() {
        let (statuses, noisy) = (estimate.statuses.clone(), estimate.covariance.nugget > 0.0);
        let open = |parameter: &Parameter| match *parameter {
            Parameter::Lengthscale(slot) => statuses[slot] == Status::Found,
            Parameter::Nugget => noisy && nugget_is_in_box(space, &statuses),
            Parameter::Order => true,
        };
        blocked = polish(space, &mut estimate, open)?;
    }
    if blocked {
        estimate
            .statuses
            .iter_mut()
            .filter(|status| **status == Status::Found)
            .for_each(|status| *status = Status::BeyondPrecision);
    }
    Ok(estimate)
}

/// Far along a ridge the nugget may lie below the box that a dense search keeps it in.
fn nugget_is_in_box(space: &Space, statuses: &[Status]) -> bool {
    space.is_markov() || statuses.iter().any(|&status| status != Status::Unbounded)
}

/// Without a nugget the variance falls to 0 at the data, so a fit near the end of `f64` has no band beside them.
fn is_brittle(estimate: &Estimate) -> bool {
    estimate.covariance.nugget == 0.0 && estimate.height.error > 0.015
}

/// Half of all noise-free data show a small nugget by chance, which widens the band most where it should be
/// narrowest. So one that gains less than Schwarz's log N is dropped, if the data's rounding allows. One that only
/// keeps `f64` within reach is no evidence of noise at all, and gives way to a shorter λ if that costs little.
pub fn drop_idle_nugget(objective: &Objective, estimate: &mut Estimate) -> Result<(), Error> {
    let is_small = estimate.covariance.nugget > 0.0 && estimate.covariance.nugget < SUBSTANTIAL;
    if !matches!(estimate.noise, Noise::Found | Noise::Float) || !is_small {
        return Ok(());
    }
    let (space, price) = (still_open(objective.clone(), estimate), (objective.problem.len() as f64).ln());
    let (allowance, halvings) =
        if estimate.covariance.nugget < 30.0 * space.float_nugget() { (4.0 * price, 3) } else { (price, 0) };
    let lowest = lowest_nugget(&space, estimate)?;
    for halving in 0..=halvings {
        let mut covariance = estimate.covariance.with_nugget(lowest);
        space.free_slots().into_iter().for_each(|slot| covariance.lengthscales[slot] /= f64::from(1 << halving));
        // Real noise makes the objective far worse at once, and needs no search to confirm it.
        let Some(height) =
            objective.height(&covariance)?.filter(|height| height.value < estimate.height.value + 10.0 * allowance)
        else {
            continue;
        };
        let start = Estimate {
            covariance,
            height,
            noise: if lowest > 0.0 { Noise::Rounding } else { Noise::Found },
            ..estimate.clone()
        };
        let mut bare = start.clone();
        let mut blocked = polish(&space, &mut bare, |parameter| *parameter != Parameter::Nugget)? || is_brittle(&bare);
        if blocked && halving > 0 {
            bare = start;
            space.free_slots().into_iter().for_each(|slot| bare.statuses[slot] = Status::BeyondPrecision);
            blocked = polish(&space, &mut bare, |parameter| *parameter == Parameter::Order)? || is_brittle(&bare);
        }
        if !blocked && bare.height.value < estimate.height.value + allowance {
            *estimate = bare;
            break;
        }
    }
    Ok(())
}
