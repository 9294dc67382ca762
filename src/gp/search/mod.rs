//! Estimating the kernel, the lengthscales and the nugget.

mod escape;
mod joint;
mod limits;
mod line;
mod noise;
mod space;
mod starts;
mod tied;

use std::sync::Arc;

use rayon::prelude::*;

use super::error::within_reach;
use super::objective::Objective;
use super::posterior::Demand;
use super::ruler::canonical_inputs;
use super::structure::{Trend, constant_inputs};
use super::{Covariance, Error, Geometry, Kernel, KernelChoice, MOST_PRECISE_ROWS, Model, Problem};
use crate::numeric::scan::Height;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;
pub use joint::revised;
use space::{Parameter, Space};

/// `auto` tries the dense kernels up to this many rows.
const MOST_ROWS_FOR_ANY_KERNEL: usize = 500;

/// How a lengthscale came about.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It was given.
    Fixed,
    /// The objective has its minimum there.
    Found,
    /// The objective is lowest as λ → ∞.
    Unbounded,
    /// The objective is lowest as λ → 0.
    Vanishing,
    /// The objective is lowest at the upper bound.
    AtBound,
    /// The objective was still falling where it could no longer be computed.
    BeyondPrecision,
}

/// How the nugget came about.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Noise {
    Given,
    /// Estimated; it may be 0.
    Found,
    /// As low as the rounding of the data allows.
    Rounding,
    /// As low as `f64` can resolve.
    Float,
    /// The data are noise about the mean: η → ∞.
    Everything,
}

#[derive(Clone, Debug)]
pub struct Estimate {
    /// A parameter that tends to 0 or ∞ has a value here at which the fit has reached its limit.
    pub covariance: Covariance,
    pub statuses: Vec<Status>,
    pub noise: Noise,
    pub height: Height,
    /// How well ln λ is known, where one was searched for alone.
    pub resolution: f64,
    pub estimated_order: bool,
    /// The likeliest nugget, where the data were taken as all noise because they could not rule that out.
    pub likeliest_nugget: Option<f64>,
    /// Set where structure in the data makes the band collapse.
    pub trend: Option<Trend>,
}

impl Estimate {
    fn at(covariance: Covariance, statuses: Vec<Status>, noise: Noise, height: Height) -> Self {
        Self {
            covariance,
            statuses,
            noise,
            height,
            resolution: 0.0,
            estimated_order: false,
            likeliest_nugget: None,
            trend: None,
        }
    }

    /// The objective, with Schwarz's log N for an estimated ν. A small ν and a nugget can stand in for each
    /// other, and on a near tie the nugget is the safer reading.
    pub fn merit(&self, rows: usize) -> f64 {
        self.height.value + if self.estimated_order { (rows as f64).ln().max(2.0) } else { 0.0 }
    }

    /// How far this is behind another in log likelihood. Differences within the searches' tolerance are 0.
    pub fn behind(&self, leader: &Self, rows: usize) -> f64 {
        ((self.merit(rows) - leader.merit(rows)) / 2.0 * 1e4).round().max(0.0) / 1e4
    }

    /// Whether more precision could move the estimate.
    fn is_strained(&self) -> bool {
        self.noise == Noise::Float || self.statuses.contains(&Status::BeyondPrecision) || self.height.error > 1e-4
    }
}

/// How a search is made, beyond what the model says.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// Whether it goes on in arbitrary precision where `f64` holds it back.
    pub refine: bool,
    /// If set, every input but this one has the same lengthscale, as a share of its range.
    pub tied_but: Option<usize>,
}

/// The estimate for each kernel tried, best first. `noise_floor` is in the problem's unit.
pub fn estimate(
    problem: &Problem,
    model: &Model,
    noise_floor: Wide,
    method: Method,
    watch: &Watch,
) -> Result<Vec<Estimate>, Error> {
    let candidates = candidates(problem, model);
    if let Some(collapse) = Trend::find(problem).and_then(|trend| collapse(problem, model, &candidates, trend)) {
        return Ok(vec![collapse]);
    }
    if problem.data.inputs() == 1 {
        return rank_kernels(problem, model, noise_floor, method, watch);
    }
    // Starts, thinning and rounding all follow the order of the inputs, so the search gives them one of its own.
    let order = canonical_inputs(&problem.data);
    let back: Vec<usize> = (0..order.len()).filter_map(|input| order.iter().position(|&at| at == input)).collect();
    let reordered = Problem::new(Arc::new(problem.data.with_inputs(&order)?), model.mean)?;
    let model = Model { lengthscales: model.lengthscales.as_deref().map(|all| picked(all, &order)), ..model.clone() };
    let method = Method { tied_but: method.tied_but.map(|swept| back[swept]), ..method };
    let mut found = rank_kernels(&reordered, &model, noise_floor, method, watch)?;
    for estimate in &mut found {
        estimate.covariance.lengthscales = picked(&estimate.covariance.lengthscales, &back);
        estimate.statuses = picked(&estimate.statuses, &back);
    }
    Ok(found)
}

/// One value for each input, in another order. A single value stands for them all.
fn picked<T: Copy>(values: &[T], order: &[usize]) -> Vec<T> {
    if values.len() == order.len() { order.iter().map(|&input| values[input]).collect() } else { values.to_vec() }
}

fn rank_kernels(
    problem: &Problem,
    model: &Model,
    noise_floor: Wide,
    method: Method,
    watch: &Watch,
) -> Result<Vec<Estimate>, Error> {
    let mut candidates = candidates(problem, model);
    // How smooth a sweep is says nothing across runs, where the smoothest kernels would claim the most.
    let is_modest = |&(kernel, free_order): &(Kernel, bool)| !free_order && kernel != Kernel::Gaussian;
    candidates.retain(|candidate| method.tied_but.is_none() || is_modest(candidate));
    let mut objective = Objective::new(problem, model, Demand::FLOAT, watch).paced(watch, 50 * candidates.len());
    objective.noise_floor = noise_floor;
    let search = |&(kernel, free_order): &(Kernel, bool)| within_reach(search(&objective, kernel, free_order, method));
    let found: Result<Vec<_>, Error> = if problem.len() > 1000 {
        candidates.iter().map(search).collect()
    } else {
        candidates.par_iter().map(search).collect()
    };
    let mut found: Vec<Estimate> = found?.into_iter().flatten().collect();
    // On a tie the earlier candidate leads, so that rounding never picks the kernel.
    let rank = |found: &mut Vec<Estimate>| {
        let rows = problem.len();
        if let Some(best) = found.iter().min_by(|a, b| a.merit(rows).total_cmp(&b.merit(rows))).cloned() {
            found.sort_by(|a, b| a.behind(&best, rows).total_cmp(&b.behind(&best, rows)));
        }
    };
    // Arbitrary precision is slow, so it is spent on the leader, and first on the Gaussian kernel,
    // which gains most from it. Choosing among kernels for several inputs stays in `f64`.
    if method.refine && problem.len() <= MOST_PRECISE_ROWS && (candidates.len() == 1 || problem.data.inputs() == 1) {
        let gaussian = found.iter().position(|estimate| estimate.covariance.kernel == Kernel::Gaussian);
        for index in gaussian.into_iter().chain([0]) {
            if let Some(strained) = found.get_mut(index).filter(|estimate| estimate.is_strained()) {
                *strained = joint::refine(&objective.clone().paced(watch, 150), strained)?;
            }
            rank(&mut found);
        }
    }
    rank(&mut found);
    let leader = found.first_mut().ok_or(Error::BeyondPrecision)?;
    if method.tied_but.is_some() {
        return Ok(found);
    }
    if model.kernel == KernelChoice::Auto && problem.len() > MOST_PRECISE_ROWS {
        limits::drop_idle_nugget(&objective, leader)?;
    }
    noise::include_noise(&objective, leader)?;
    Ok(found)
}

/// Each kernel to try, and whether its order is free.
fn candidates(problem: &Problem, model: &Model) -> Vec<(Kernel, bool)> {
    let any_order = (Kernel::Matern(1.5), true);
    match model.kernel {
        KernelChoice::Given(kernel) => vec![(kernel, false)],
        KernelChoice::Matern => vec![any_order],
        KernelChoice::Auto => {
            let orders = [2.5, 1.5, 0.5].into_iter().filter(|&order| order > 1.0 || !problem.data.has_slopes());
            let dense = [(Kernel::Gaussian, false), any_order]
                .into_iter()
                .filter(|_| problem.len() <= MOST_ROWS_FOR_ANY_KERNEL);
            orders.map(|order| (Kernel::Matern(order), false)).chain(dense).collect()
        }
    }
}

/// The model's given parameters, with 1 for each λ and 0 for a nugget that are still to be found.
fn base(problem: &Problem, model: &Model, kernel: Kernel) -> Covariance {
    let count = if kernel.is_stationary() { model.lengthscale_count(problem.data.inputs()) } else { 0 };
    let lengthscales = model.lengthscales.clone().filter(|_| count > 0).unwrap_or(vec![1.0; count]);
    Covariance { kernel, geometry: model.geometry, lengthscales, nugget: model.nugget.unwrap_or(0.0) }
}

fn collapse(problem: &Problem, model: &Model, candidates: &[(Kernel, bool)], trend: Trend) -> Option<Estimate> {
    let collapses = |kernel: &Kernel| trend.leaves_nothing(problem, model) || trend.diverges(problem, model, *kernel);
    let mut covariance = base(problem, model, candidates.iter().map(|candidate| candidate.0).find(collapses)?);
    let status = match (&model.lengthscales, model.max_lengthscale) {
        (Some(_), _) => Status::Fixed,
        (None, None) => Status::Unbounded,
        (None, Some(bound)) => {
            covariance.lengthscales.fill(bound);
            Status::AtBound
        }
    };
    let (statuses, noise) =
        (vec![status; covariance.lengthscales.len()], if model.nugget.is_some() { Noise::Given } else { Noise::Found });
    Some(Estimate {
        trend: Some(trend),
        ..Estimate::at(covariance, statuses, noise, Height { value: f64::NEG_INFINITY, error: 0.0 })
    })
}

fn search(objective: &Objective, kernel: Kernel, free_order: bool, method: Method) -> Result<Estimate, Error> {
    let (problem, model) = (objective.problem, objective.model);
    let base = base(problem, model, kernel);
    let searched = if model.lengthscales.is_none() { base.lengthscales.len() } else { 0 };
    let unpenalised = model.prior.is_none() && model.max_lengthscale.is_none();
    let may_drop_inputs =
        searched > 1 && model.nugget == Some(0.0) && model.geometry != Geometry::Isotropic && unpenalised;
    let irrelevant = if may_drop_inputs { constant_inputs(problem) } else { Vec::new() };
    let mut free: Vec<Parameter> =
        (0..searched).filter(|slot| !irrelevant.contains(slot)).map(Parameter::Lengthscale).collect();
    free.extend(model.nugget.is_none().then_some(Parameter::Nugget));
    free.extend(free_order.then_some(Parameter::Order));
    if let Some(swept) = method.tied_but {
        return tied::search(&Space::new(objective.clone(), base, free), swept);
    }
    // An irrelevant input stands as far out as precision allows while the others are searched.
    let reaches: &[f64] = match (irrelevant.is_empty(), problem.len() <= MOST_PRECISE_ROWS) {
        (true, _) | (_, true) => &[1e6],
        _ => &[1e4, 1e3, 100.0, 10.0, 1.0],
    };
    let mut last = Err(Error::BeyondPrecision);
    for reach in reaches {
        let mut base = base.clone();
        irrelevant.iter().for_each(|&input| base.lengthscales[input] = reach * problem.data.spacing(input).span);
        let Some(mut estimate) = within_reach(search_space(Space::new(objective.clone(), base, free.clone())))? else {
            continue;
        };
        irrelevant.iter().for_each(|&input| estimate.statuses[input] = Status::Unbounded);
        let settled = !estimate.statuses.contains(&Status::BeyondPrecision);
        last = Ok(Estimate { estimated_order: free_order, ..estimate });
        if settled {
            break;
        }
    }
    last
}

fn search_space(space: Space) -> Result<Estimate, Error> {
    let precise = || space.with_demand(Demand::for_search(space.objective.problem.len()));
    match space.free[..] {
        [] => {
            let height = precise().objective.height(&space.base)?.ok_or(Error::BeyondPrecision)?;
            Ok(space.estimate(space.base.clone(), height))
        }
        [Parameter::Lengthscale(slot)] => line::lengthscale(&precise(), slot),
        [Parameter::Nugget] => line::nugget(&precise()),
        _ => match joint::search(&space) {
            Err(Error::BeyondPrecision) if space.objective.problem.len() <= MOST_PRECISE_ROWS => {
                joint::search(&precise())
            }
            result => result,
        },
    }
}
