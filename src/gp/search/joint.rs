//! Several free parameters: descents from several starts.

use rayon::prelude::*;

use super::limits::settle;
use super::space::{Parameter, Space, still_open};
use super::starts::starts;
use super::{Estimate, Noise};
use crate::gp::Error;
use crate::gp::objective::Objective;
use crate::gp::posterior::Demand;
use crate::numeric::descent::Descent;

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
            if let Some(descent) = space.descend_from(&start, Some(hessian))? {
                return Ok(Some(descent));
            }
        }
    }
    let descents: Result<Vec<_>, Error> =
        starts(space)?.par_iter().map(|start| space.descend_from(start, None)).collect();
    Ok(descents?.into_iter().flatten().min_by(|a, b| a.height.value.total_cmp(&b.height.value)))
}

pub fn search(space: &Space) -> Result<Estimate, Error> {
    settle(space, best_descent(space)?.ok_or(Error::BeyondPrecision)?)
}

/// Carries on in arbitrary precision from where `f64` stopped.
pub fn refine(objective: &Objective, rough: &Estimate) -> Result<Estimate, Error> {
    let space = still_open(objective.with_demand(Demand::for_search(objective.problem.len())), rough);
    let open = |slot: &usize| space.free.contains(&Parameter::Lengthscale(*slot));
    // A parameter searched for alone has had full precision already.
    let descent = if rough.resolution == 0.0 && !space.free.is_empty() {
        space.descend_from(&rough.covariance, None)?
    } else {
        None
    };
    let Some(descent) = descent else { return Ok(rough.clone()) };
    let mut refined = settle(&space, descent)?;
    (0..rough.statuses.len()).filter(|slot| !open(slot)).for_each(|slot| refined.statuses[slot] = rough.statuses[slot]);
    let noise = if refined.noise == Noise::Given { rough.noise } else { refined.noise };
    Ok(Estimate { noise, estimated_order: rough.estimated_order, ..refined })
}
