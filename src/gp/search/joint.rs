//! Several free parameters: descents from several starts, then a look at each parameter's limits.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::space::{Parameter, Space};
use super::starts::starts;
use super::{Estimate, Noise, Status};
use crate::gp::objective::Objective;
use crate::gp::posterior::Demand;
use crate::gp::{Covariance, Error};
use crate::numeric::descent::{Descent, descend};
use crate::numeric::scan::Height;

fn descend_from(space: &Space, start: &Covariance, hessian: Option<DMatrix<f64>>) -> Result<Option<Descent>, Error> {
    descend(space, &space.coordinates(start), hessian, &space.bounds(), space.tolerance())
}

/// The rows on which a dense search finds its way before it pays for them all.
fn rehearsal_rows(space: &Space) -> Option<Vec<usize>> {
    const RUN: usize = 20;
    let (rows, inputs) = (space.rows(), space.objective.problem.data.inputs());
    let enough = if inputs == 1 { 600 } else { (10 * inputs).max(250) };
    if space.is_markov() || rows <= enough {
        return None;
    }
    let count = (rows * 2 / 5).max(enough * 3 / 5);
    // Along one input, runs of neighbours keep the short lengthscales in view as well as the long.
    let run = if inputs == 1 { RUN } else { 1 };
    let runs = count / run;
    Some((0..runs).flat_map(|k| (0..run).map(move |i| k * (rows - run) / (runs - 1) + i)).collect())
}

fn best_descent(space: &Space) -> Result<Option<Descent>, Error> {
    if let Some(rows) = rehearsal_rows(space) {
        let part = space.objective.problem.select(&rows);
        if let Some(rehearsal) = best_descent(&space.on(&part))? {
            // A parameter that has run off has no gradient left, so it is brought back to where more rows can pull on it.
            let mut start = space.covariance(&rehearsal.at);
            for slot in space.free_slots() {
                start.lengthscales[slot] = start.lengthscales[slot].min(1e3 * space.spacings[slot].span);
            }
            let hessian = &rehearsal.hessian * (space.rows() as f64 / rows.len() as f64);
            if let Some(descent) = descend_from(space, &start, Some(hessian))? {
                return Ok(Some(descent));
            }
        }
    }
    let descents: Result<Vec<_>, Error> =
        starts(space)?.par_iter().map(|start| descend_from(space, start, None)).collect();
    Ok(descents?.into_iter().flatten().min_by(|a, b| a.height.value.total_cmp(&b.height.value)))
}

pub fn search(space: &Space) -> Result<Estimate, Error> {
    settle(space, best_descent(space)?.ok_or(Error::BeyondPrecision)?)
}

/// The space of an estimate's parameters that are not given or at a limit.
fn still_open<'a>(objective: Objective<'a>, estimate: &Estimate) -> Space<'a> {
    let open =
        |slot: &usize| matches!(estimate.statuses[*slot], Status::Found | Status::BeyondPrecision | Status::AtBound);
    let mut free: Vec<Parameter> = (0..estimate.statuses.len()).filter(open).map(Parameter::Lengthscale).collect();
    free.extend((estimate.noise != Noise::Given && estimate.covariance.nugget > 0.0).then_some(Parameter::Nugget));
    free.extend(estimate.estimated_order.then_some(Parameter::Order));
    Space::new(objective, estimate.covariance.clone(), free)
}

/// Half of all noise-free data show a small nugget by chance, which widens the band most where it should be
/// narrowest. So one that gains less than Akaike's 2 is dropped, if the data's rounding allows.
pub fn drop_idle_nugget(objective: &Objective, estimate: &mut Estimate) -> Result<(), Error> {
    if !matches!(estimate.noise, Noise::Found | Noise::Float) || estimate.covariance.nugget == 0.0 {
        return Ok(());
    }
    let space = still_open(objective.clone(), estimate);
    let lowest = lowest_nugget(&space, estimate)?;
    let mut bare = Estimate { covariance: estimate.covariance.with_nugget(lowest), ..estimate.clone() };
    // Real noise makes the objective far worse at once, and needs no search to confirm it.
    let Some(height) = objective.height(&bare.covariance)?.filter(|height| height.value < estimate.height.value + 50.0)
    else {
        return Ok(());
    };
    bare.height = height;
    if !polish(&space, &mut bare, |parameter| *parameter != Parameter::Nugget)?
        && bare.height.value < estimate.height.value + 2.0
    {
        *estimate = Estimate { noise: if lowest > 0.0 { Noise::Rounding } else { Noise::Found }, ..bare };
    }
    Ok(())
}

/// Carries on in arbitrary precision from where `f64` stopped.
pub fn refine(objective: &Objective, rough: &Estimate) -> Result<Estimate, Error> {
    let space = still_open(objective.with_demand(Demand::for_search(objective.problem.len())), rough);
    let open = |slot: &usize| space.free.contains(&Parameter::Lengthscale(*slot));
    // A parameter searched for alone has had full precision already.
    let descent = if rough.resolution == 0.0 && !space.free.is_empty() {
        descend_from(&space, &rough.covariance, None)?
    } else {
        None
    };
    let Some(descent) = descent else { return Ok(rough.clone()) };
    let mut refined = settle(&space, descent)?;
    (0..rough.statuses.len()).filter(|slot| !open(slot)).for_each(|slot| refined.statuses[slot] = rough.statuses[slot]);
    let noise = if refined.noise == Noise::Given { rough.noise } else { refined.noise };
    Ok(Estimate { noise, estimated_order: rough.estimated_order, ..refined })
}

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
fn polish(space: &Space, estimate: &mut Estimate, keep: impl Fn(&Parameter) -> bool) -> Result<bool, Error> {
    let rest = Space {
        base: estimate.covariance.clone(),
        free: space.free.iter().copied().filter(keep).collect(),
        ..space.clone()
    };
    let descent = if rest.free.is_empty() { None } else { descend_from(&rest, &rest.base, None)? };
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
    } else if at_float_floor && (!reached || polish(space, estimate, |parameter| *parameter != Parameter::Nugget)?) {
        *estimate = Estimate { noise: Noise::Float, ..before };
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

fn settle(space: &Space, descent: Descent) -> Result<Estimate, Error> {
    let mut estimate = space.estimate(space.covariance(&descent.at), descent.height);
    if space.free.contains(&Parameter::Nugget) {
        let all_noise = estimate.covariance.with_nugget(1e15);
        if space.objective.given_scale().is_none() && try_move(space, &mut estimate, all_noise)? {
            space.free_slots().into_iter().for_each(|slot| estimate.statuses[slot] = Status::Vanishing);
            return Ok(Estimate { noise: Noise::Everything, ..estimate });
        }
        settle_nugget(space, &mut estimate)?;
    }
    let before = estimate.height.value;
    for slot in space.free_slots() {
        estimate.statuses[slot] = settle_lengthscale(space, &mut estimate, slot)?;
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
