//! After a descent: whether each parameter is really best at one of its limits.

use super::moves::{polish, try_move};
use super::noise::ALL_NOISE;
use super::nugget::settle_nugget;
use super::outcome::{Estimate, Noise, Status};
use super::space::{Space, VARIANCE_REACH};
use crate::gp::Error;
use crate::gp::model::{Parameter, Role};
use crate::numeric::descent::Descent;

/// A λ within this factor of its bound may be on its way there.
const NEAR_THE_BOUND: f64 = 100.0;
/// In spans of the data: past the first a λ may be on its way to ∞, and past the second it may need the others to go
/// with it. The third stands for ∞, as long as it is `MUCH_FURTHER` than the estimate.
const LONG: f64 = 30.0;
const VERY_LONG: f64 = 1e3;
const ENDLESS: f64 = 1e9;
const MUCH_FURTHER: f64 = 1e4;
/// In least gaps, a λ that stands for 0.
const NIL: f64 = 1e-6;
/// Moves that gain this many tolerances leave the other parameters worth searching again.
const WORTH_POLISHING: f64 = 10.0;

/// Whether the data are best taken as noise about the mean.
fn try_all_noise(space: &Space, estimate: &mut Estimate) -> Result<bool, Error> {
    let all_noise = estimate.covariance.with_nugget(ALL_NOISE);
    let is_best = space.objective.given_scale().is_none() && try_move(space, estimate, all_noise)?;
    if is_best {
        space.free_slots().into_iter().for_each(|slot| estimate.statuses[slot] = Status::Vanishing);
        estimate.added.iter_mut().for_each(|own| own.1 = Status::Vanishing);
        estimate.noise = Noise::Everything;
    }
    Ok(is_best)
}

/// The very long lengthscales, if they diverge together. None of them need do so alone.
fn diverging_together(space: &Space, estimate: &mut Estimate) -> Result<Vec<usize>, Error> {
    let from = estimate.covariance.clone();
    let is_long = |slot: &usize| from.main.lengthscales[*slot] > VERY_LONG * space.spacings[*slot].span;
    let long: Vec<usize> = space.free_slots().into_iter().filter(is_long).collect();
    let mut further = from.clone();
    long.iter().for_each(|&slot| further.main.lengthscales[slot] *= VERY_LONG);
    let may_diverge = long.len() > 1 && space.objective.model.max_lengthscale.is_none();
    Ok(if may_diverge && try_move(space, estimate, space.keeping_noise(&from, further))? { long } else { Vec::new() })
}

/// Finds out whether a free lengthscale, along input `slot`, is best at its bound, at infinity or at zero.
fn settle_lengthscale(
    space: &Space,
    estimate: &mut Estimate,
    parameter: Parameter,
    slot: usize,
) -> Result<Status, Error> {
    let (spacing, from) = (space.spacings[slot], estimate.covariance.clone());
    let lengthscale = from.values(&[parameter])[0];
    let mut try_at = |to: f64| try_move(space, estimate, space.keeping_noise(&from, from.with(parameter, to)));
    if let Some(bound) = space.objective.model.max_lengthscale {
        if lengthscale > bound / NEAR_THE_BOUND && try_at(bound)? {
            return Ok(Status::AtBound);
        }
    } else if lengthscale > LONG * spacing.span {
        // Along one input a dense solve cannot follow the ridge as far as the filter can.
        let near_only = !space.is_markov() && space.spacings.len() == 1 && !space.is_precise();
        if try_at((MUCH_FURTHER * lengthscale).max(ENDLESS * spacing.span))?
            || (near_only && try_at(10.0 * lengthscale)?)
        {
            return Ok(Status::Unbounded);
        }
    }
    Ok(if lengthscale < spacing.median && try_at(spacing.least * NIL)? { Status::Vanishing } else { Status::Found })
}

/// The same for the added terms, whose variance may also vanish and take their lengthscales with it.
fn settle_added(space: &Space, estimate: &mut Estimate) -> Result<(), Error> {
    for index in 0..estimate.added.len() {
        let parameter = estimate.added[index].0;
        let is_gone = estimate.status(Parameter { role: Role::Variance, ..parameter }) == Status::Vanishing;
        let faint =
            estimate.covariance.with(parameter, estimate.covariance.values(&[parameter])[0] * (-VARIANCE_REACH).exp());
        estimate.added[index].1 = match parameter.role {
            _ if is_gone => Status::Vanishing,
            Role::Variance if try_move(space, estimate, faint)? => Status::Vanishing,
            Role::Lengthscale(slot) => settle_lengthscale(space, estimate, parameter, slot)?,
            _ => Status::Found,
        };
    }
    Ok(())
}

/// Searches again in the parameters that are not at a limit. Returns whether precision stopped it.
fn polish_the_rest(space: &Space, estimate: &mut Estimate) -> Result<bool, Error> {
    let settled = estimate.clone();
    // Far along a ridge the nugget may lie below the box that a dense search keeps it in.
    let is_nugget_in_box = space.is_markov() || settled.statuses.iter().any(|&status| status != Status::Unbounded);
    polish(space, estimate, |&parameter| match parameter {
        Parameter::NUGGET => settled.covariance.nugget > 0.0 && is_nugget_in_box,
        Parameter::ORDER => true,
        _ => settled.status(parameter) == Status::Found,
    })
}

pub fn settle(space: &Space, descent: Descent) -> Result<Estimate, Error> {
    let mut estimate = space.estimate(space.covariance(&descent.at), descent.height);
    if space.free.contains(&Parameter::NUGGET) {
        if try_all_noise(space, &mut estimate)? {
            return Ok(estimate);
        }
        settle_nugget(space, &mut estimate)?;
    }
    let before = estimate.height.value;
    let diverging = diverging_together(space, &mut estimate)?;
    for slot in space.free_slots() {
        estimate.statuses[slot] = match diverging.contains(&slot) {
            true => Status::Unbounded,
            false => settle_lengthscale(space, &mut estimate, Parameter::lengthscale(slot), slot)?,
        };
    }
    settle_added(space, &mut estimate)?;
    let is_blocked = match estimate.height.value < before - WORTH_POLISHING * space.tolerance() {
        true => polish_the_rest(space, &mut estimate)?,
        false => descent.blocked && estimate.noise != Noise::Float,
    };
    let found = estimate.statuses.iter_mut().filter(|status| is_blocked && **status == Status::Found);
    found.for_each(|status| *status = Status::BeyondPrecision);
    Ok(estimate)
}
