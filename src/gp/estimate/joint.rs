//! Several free parameters: descents from several starts.

use rayon::prelude::*;

use super::escape::escape;
use super::limits::settle;
use super::objective::Objective;
use super::outcome::Estimate;
use super::space::{Space, still_open};
use super::starts::{lopsided_starts, lowest, starts};
use crate::gp::Accuracy;
use crate::gp::model::Parameter;
use crate::gp::sizes::{FEW_PLACES, FEW_ROWS, FEW_ROWS_OF_SEVERAL_INPUTS};
use crate::gp::{Covariance, Error};
use crate::numeric::descent::Descent;

/// The rows on which a dense search finds its way before it pays for them all.
fn rehearsal_rows(space: &Space) -> Option<Vec<usize>> {
    const RUN: usize = 20;
    let (rows, inputs) = (space.rows(), space.objective.response.data.inputs());
    let enough = if inputs == 1 { FEW_ROWS } else { (10 * inputs).max(FEW_ROWS_OF_SEVERAL_INPUTS) };
    if space.is_markov() || space.is_approximate() || rows <= enough {
        return None;
    }
    let count = (rows * 2 / 5).max(enough * 3 / 5);
    // Along one input, runs of neighbours keep the short lengthscales in view as well as the long.
    let run = if inputs == 1 { RUN } else { 1 };
    let runs = count / run;
    Some((0..runs).flat_map(|k| (0..run).map(move |i| k * (rows - run) / (runs - 1) + i)).collect())
}

/// From each start, the lowest first.
fn descents(space: &Space, starts: &[Covariance]) -> Result<Vec<Descent>, Error> {
    let all: Result<Vec<_>, Error> = starts.par_iter().map(|start| space.descend_from(start, None)).collect();
    let mut all: Vec<Descent> = all?.into_iter().flatten().collect();
    all.sort_by(|a, b| a.height.value.total_cmp(&b.height.value));
    Ok(all)
}

/// Several lengthscales have many valleys. Rough descents at a fixed ν find the deepest, and only that is followed.
fn explore(space: &Space) -> Result<Option<Descent>, Error> {
    let free = space.free.iter().copied().filter(|&parameter| parameter != Parameter::ORDER).collect();
    let rough = Space { free, is_rehearsal: true, ..space.clone() };
    // Few runs cannot show three inputs at work together, and the default model averages over them anyway.
    let is_thin = !space.objective.model.is_plain() && space.rows() < FEW_PLACES * space.spacings.len();
    let found = descents(&rough, &[starts(&rough)?, lopsided_starts(&rough, space.is_rehearsal || is_thin)?].concat())?;
    // Rough descents stop short, so a valley that is nearly as deep, and another one, is followed too.
    let is_rival = |other: &&Descent| (0.5..4.0).contains(&(other.height.value - found[0].height.value));
    let leaders = found.first().into_iter().chain(found.iter().find(is_rival));
    let leaders: Vec<Covariance> = leaders.map(|descent| rough.covariance(&descent.at)).collect();
    Ok(descents(space, &leaders)?.into_iter().next())
}

/// Thinned rows can hide a short lengthscale, so the residuals are searched for one at every size.
fn best_descent(space: &Space) -> Result<Option<Descent>, Error> {
    let is_escapable = space.objective.response.data.inputs() > 1 && !space.is_precise() && !space.is_approximate();
    first_descent(space)?.map(|descent| if is_escapable { escape(space, descent) } else { Ok(descent) }).transpose()
}

/// From the hint's lengthscales, at the common stretch and the nugget that suit this kernel best.
fn from_hint(space: &Space, hint: &Covariance) -> Result<Option<Descent>, Error> {
    let stretched = |factor: f64| {
        let each = hint.main.lengthscales.iter().zip(&space.spacings);
        let covariance = Covariance { added: hint.added.clone(), ..space.base.clone() }.with_lengthscales(
            each.map(|(own, spacing)| factor * own.clamp(0.1 * spacing.median, 100.0 * spacing.span)).collect(),
        );
        [hint.nugget.clamp(1e-9, 1.0), 1e-3].map(|nugget| covariance.with_nugget(nugget))
    };
    let starts = lowest(space, [0.1, 0.3, 1.0, 3.0, 10.0].into_iter().flat_map(stretched).collect(), 1)?;
    Ok(descents(space, &starts)?.into_iter().next())
}

fn first_descent(space: &Space) -> Result<Option<Descent>, Error> {
    if let Some(descent) = space.hint.as_ref().map(|hint| from_hint(space, hint)).transpose()?.flatten() {
        return Ok(Some(descent));
    }
    if let Some(rows) = rehearsal_rows(space) {
        let part = space.objective.response.select(&rows);
        if let Some(rehearsal) = best_descent(&space.on(&part))? {
            // A parameter that has run off has no gradient left, so it is brought back to where more rows can pull on it.
            let mut start = space.covariance(&rehearsal.at);
            for slot in space.free_slots() {
                start.main.lengthscales[slot] = start.main.lengthscales[slot].min(1e3 * space.spacings[slot].span);
            }
            let hessian = &rehearsal.hessian * (space.rows() as f64 / rows.len() as f64);
            if let Some(descent) = space.descend_from(&start, Some(hessian))? {
                return Ok(Some(descent));
            }
        }
    }
    if space.free_slots().len() > 1 && !space.is_precise() {
        return explore(space);
    }
    Ok(descents(space, &starts(space)?)?.into_iter().next())
}

pub fn search(space: &Space) -> Result<Estimate, Error> {
    settle(space, best_descent(space)?.ok_or(Error::BeyondPrecision)?)
}

/// Where the objective's rows would take an estimate that was made on others, if they reject it.
pub fn revised(objective: &Objective, estimate: &Estimate) -> Result<Option<Covariance>, Error> {
    /// χ² at 95%, for λ and the nugget.
    const REJECTED: f64 = 5.99;
    let space = Space { is_rehearsal: true, ..still_open(objective.clone(), estimate) };
    let space = Space { free: space.free.iter().copied().filter(|&p| p != Parameter::ORDER).collect(), ..space };
    let Some(kept) = objective.height(&estimate.covariance)?.filter(|_| !space.free.is_empty()) else {
        return Ok(None);
    };
    let descent = space.descend_from(&estimate.covariance, None)?;
    Ok(descent.filter(|own| own.height.value < kept.value - REJECTED).map(|own| space.covariance(&own.at)))
}

/// Carries on in arbitrary precision from where `f64` stopped.
pub fn refine(objective: &Objective, rough: &Estimate) -> Result<Estimate, Error> {
    let space = still_open(objective.with_accuracy(Accuracy::for_search(objective.response.len())), rough);
    // A parameter searched for alone has had full precision already.
    let descent = if rough.resolution == 0.0 && !space.free.is_empty() {
        space.descend_from(&rough.covariance, None)?
    } else {
        None
    };
    let Some(descent) = descent else { return Ok(rough.clone()) };
    Ok(settle(&space, descent)?.with_limits_of(rough, &space.free))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::gp::{Correlation, Data, Geometry, Kernel, Model, Points, Response};
    use crate::numeric::watch::Watch;

    /// Short waves along one or two of up to four inputs, and a slope along the last.
    fn waves(random: &mut Xoshiro256PlusPlus) -> Data {
        let (inputs, rows) = (random.random_range(2..5), random.random_range(50..90));
        let x: Vec<Vec<f64>> = (0..inputs).map(|_| (0..rows).map(|_| random.random()).collect()).collect();
        let (a, b) = (random.random_range(0..inputs), random.random_range(0..inputs));
        let rate = if a == b { random.random_range(15.0..40.0) } else { random.random_range(5.0..11.0) };
        let value = |row: usize| {
            let bend: f64 = if a == b { 1.0 } else { f64::cos(rate * x[b][row]) };
            f64::sin(rate * x[a][row]) * bend + 0.5 * x[inputs - 1][row] + random.random_range(-0.1..0.1)
        };
        let y = (0..rows).map(value).collect();
        Data::new(Points::new(x).unwrap(), y).unwrap()
    }

    #[test]
    fn many_random_starts_find_no_deeper_valley() {
        let model = Model::default();
        for seed in 0..16 {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let response = Response::new(Arc::new(waves(&mut random)), model.mean).unwrap();
            let (inputs, kernel) = (response.data.inputs(), [Kernel::Gaussian, Kernel::Matern(2.5)][seed as usize % 2]);
            let base = Covariance::of(
                Correlation { kernel, geometry: Geometry::Product, lengthscales: vec![1.0; inputs] },
                0.0,
            );
            let free = (0..inputs).map(Parameter::lengthscale).chain([Parameter::NUGGET]).collect();
            let space = Space::new(Objective::new(&response, &model, Accuracy::FLOAT, &Watch::default()), base, free);
            let mut anywhere = || (0..=inputs).map(|_| random.random_range(-4.5..1.5)).collect::<Vec<f64>>();
            let starts: Vec<Covariance> = (0..40).map(|_| space.covariance(&anywhere())).collect();
            let (found, reference) = (search(&space).unwrap().height, descents(&space, &starts).unwrap()[0].height);
            assert!(found.value < reference.value + 1.0, "seed {seed}: {found:?} against {reference:?}");
        }
    }
}
