//! Searching under each kernel that the model allows, and ranking what is found.

use rayon::prelude::*;

use super::objective::Objective;
use super::outcome::{Estimate, Method, Noise, Status};
use super::retune::{retune, retune_roughly};
use super::search::search_space;
use super::space::{Space, float_nugget};
use super::{idle, joint, noise, tied};
use crate::gp::error::within_reach;
use crate::gp::model::{Form, Parameter, Role, Term};
use crate::gp::polynomial::{Polynomial, constant_inputs};
use crate::gp::sample::{sample_places, scattered_places};
use crate::gp::sizes::{FEW_ROWS, FEW_ROWS_OF_SEVERAL_INPUTS, MOST_PRECISE_ROWS, MOST_TUNING_ROWS};
use crate::gp::{
    Accuracy, Correlation, Covariance, Error, Geometry, Kernel, KernelChoice, Model, Posterior, Response, solver,
};
use crate::numeric::reordered;
use crate::numeric::scan::Height;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

const HIDING_NUGGET: f64 = 1e-3;

/// A main kernel to try.
#[derive(Clone, Copy)]
struct Candidate {
    kernel: Kernel,
    is_order_free: bool,
}

/// The estimate for each kernel tried, best first. `noise_floor` is in the response's unit. A `hint` is an
/// estimate from nearly the same rows, which can save the default model of several inputs from exploring.
pub fn estimate(
    response: &Response,
    model: &Model,
    noise_floor: Wide,
    (method, hint): (Method, Option<&Covariance>),
    watch: &Watch,
) -> Result<Vec<Estimate>, Error> {
    if response.approximation.is_some() {
        return approximately(&response.flattened(), model, noise_floor, (method, hint), watch);
    }
    if response.data.inputs() == 1 || matches!(model.kernel, KernelChoice::Sum(_)) {
        return rank_kernels(&response.flattened(), model, noise_floor, (method, None), watch);
    }
    // Starts, thinning and rounding all follow the order of the inputs, so the search gives them one of its own.
    let (canonical, order, back) = response.in_canonical_order()?;
    let model =
        Model { lengthscales: model.lengthscales.as_deref().map(|all| reordered(all, &order)), ..model.clone() };
    let method = Method { tied_but: method.tied_but.map(|swept| back[swept]), ..method };
    let mut found =
        rank_kernels(&canonical, &model, noise_floor, (method, hint.map(|own| own.with_inputs(&order))), watch)?;
    for estimate in &mut found {
        estimate.covariance = estimate.covariance.with_inputs(&back);
        estimate.statuses = reordered(&estimate.statuses, &back);
    }
    Ok(found)
}

/// A dense search of a few rows finds the valley, and the approximation follows it on a sample. The neighbours depend
/// on λ, so they are found again for a last descent.
fn approximately(
    response: &Response,
    model: &Model,
    noise_floor: Wide,
    (method, hint): (Method, Option<&Covariance>),
    watch: &Watch,
) -> Result<Vec<Estimate>, Error> {
    let scout = || {
        let mut few = response
            .select(&scattered_places(&response.data, FEW_ROWS_OF_SEVERAL_INPUTS.max(10 * response.data.inputs())));
        few.approximation = None;
        let kernel =
            if model.kernel == KernelChoice::Auto { KernelChoice::Given(Kernel::Matern(1.5)) } else { model.kernel };
        let found = estimate(
            &few,
            &Model { kernel, ..model.clone() },
            noise_floor,
            (Method { refine: false, ..method }, None),
            &watch.part(0.0, 0.1),
        )?;
        Ok::<_, Error>(found[0].covariance.clone())
    };
    let (hint, rows) =
        (hint.cloned().map_or_else(scout, Ok)?, response.select(&sample_places(&response.data, MOST_TUNING_ROWS)));
    // An input that few rows show no effect of may have one, and must count in finding the neighbours.
    let spans = (0..hint.main.lengthscales.len()).map(|input| response.data.spacing(input).span);
    let metric = hint.with_lengthscales(
        hint.main.lengthscales.iter().zip(spans).map(|(own, span)| own.clamp(0.01 * span, 10.0 * span)).collect(),
    );
    let rows = rows.pinned(&metric, &watch.silent())?;
    let mut found = rank_kernels(&rows, model, noise_floor, (method, Some(hint)), &watch.part(0.1, 0.8))?;
    let rows = rows.pinned(&found[0].covariance, &watch.silent())?;
    let mut objective = Objective::new(&rows, model, Accuracy::FLOAT, watch).paced(&watch.part(0.8, 1.0), 100);
    objective.noise_floor = noise_floor;
    // Inputs that act apart from one another suit a product of kernels, which the default model tries too.
    if !model.is_plain() && response.data.inputs() > 3 && found[0].covariance.main.kernel != Kernel::Gaussian {
        let mut product = found[0].clone();
        product.covariance.main.geometry = Geometry::Product;
        let [radial, product] = [&found[0], &product].map(|own| within_reach(retune_roughly(&objective, own)));
        if let Some((radial, product)) = radial?.zip(product?) {
            found[0] = Estimate {
                height: found[0].height,
                ..if product.height.value < radial.height.value { product } else { radial }
            };
        }
    }
    // Heights under other neighbours do not compare, so the leader keeps its own.
    if let Some(better) = within_reach(retune(&objective, &found[0]))? {
        found[0] = Estimate { height: found[0].height, ..better };
    }
    keep_within_reach(response, &mut found[0], watch)?;
    Ok(found)
}

/// All the rows lie closer than the sample, under other neighbours, and may need a nugget where it did not.
fn keep_within_reach(response: &Response, estimate: &mut Estimate, watch: &Watch) -> Result<(), Error> {
    let (floor, quiet) = (float_nugget(response.len()), watch.silent());
    if estimate.noise != Noise::Given && estimate.covariance.nugget < floor {
        let left_out = Posterior::new(response, &estimate.covariance, Accuracy::FLOAT, &quiet)?.leave_one_out(&quiet);
        // Folds have other neighbours again, so some room is left.
        if within_reach(left_out)?.is_none_or(|own| own.error > solver::ROUGH / 100.0) {
            (estimate.covariance.nugget, estimate.noise) = (floor, Noise::Float);
        }
    }
    Ok(())
}

/// On a tie the earlier candidate leads, so that rounding never picks the kernel.
fn rank(found: &mut [Estimate], rows: usize) {
    if let Some(best) = found.iter().min_by(|a, b| a.merit(rows).total_cmp(&b.merit(rows))).cloned() {
        found.sort_by(|a, b| a.behind(&best, rows).total_cmp(&b.behind(&best, rows)));
    }
}

/// Arbitrary precision is slow, so it is spent on the leader, and first on the Gaussian kernel, which gains most.
fn refine_leaders(objective: &Objective, found: &mut [Estimate], watch: &Watch) -> Result<(), Error> {
    let gaussian = found.iter().position(|estimate| estimate.covariance.main.kernel == Kernel::Gaussian);
    for index in gaussian.into_iter().chain([0]) {
        if let Some(strained) = found.get_mut(index).filter(|estimate| estimate.is_strained()) {
            *strained = joint::refine(&objective.clone().paced(watch, 150), strained)?;
        }
        rank(found, objective.response.len());
    }
    Ok(())
}

fn rank_kernels(
    response: &Response,
    model: &Model,
    noise_floor: Wide,
    (method, mut hint): (Method, Option<Covariance>),
    watch: &Watch,
) -> Result<Vec<Estimate>, Error> {
    let mut candidates = candidates(response, model);
    if method.is_markov && model.kernel == KernelChoice::Auto && response.data.inputs() == 1 {
        candidates.retain(|own| !own.is_order_free && own.kernel.state_size().is_some());
    }
    // How smooth a sweep is says nothing across runs, where the smoothest kernels would claim the most.
    candidates.retain(|own| method.tied_but.is_none() || !(own.is_order_free || own.kernel == Kernel::Gaussian));
    let mut objective = Objective::new(response, model, Accuracy::FLOAT, watch).paced(watch, 50 * candidates.len());
    objective.noise_floor = noise_floor;
    // The default model explores the valleys of several inputs under its first kernel alone.
    let shares_valleys = (!model.is_plain() || response.approximation.is_some())
        && response.data.inputs() > 1
        && method.tied_but.is_none();
    let first = (shares_valleys && hint.is_none())
        .then(|| within_reach(search(&objective, candidates.remove(0), method, None)));
    let first = first.transpose()?.flatten();
    hint = first.as_ref().map(|own| own.covariance.clone()).or(hint).filter(|_| shares_valleys);
    let any_order = candidates.pop_if(|own| own.is_order_free && !model.is_plain());
    let search = |&candidate: &Candidate| within_reach(search(&objective, candidate, method, hint.clone()));
    let is_large = candidates.iter().any(|own| solver::is_large(response, &base(response, model, own.kernel)));
    let found: Result<Vec<_>, Error> =
        if is_large { candidates.iter().map(search).collect() } else { candidates.par_iter().map(search).collect() };
    let mut found: Vec<Estimate> = first.into_iter().chain(found?.into_iter().flatten()).collect();
    // Noise hides the order of a smooth f, so there the default model saves the time that a free ν takes.
    rank(&mut found, response.len());
    let is_hidden =
        |own: &Estimate| own.covariance.main.kernel.smoothness() > 2.0 && own.covariance.nugget > HIDING_NUGGET;
    if let Some(candidate) = any_order.filter(|_| !found.first().is_some_and(is_hidden)) {
        found.extend(search(&candidate)?);
    }
    // A sum stays in `f64`, and so does choosing among kernels for several inputs.
    let may_refine = method.refine && !matches!(model.kernel, KernelChoice::Sum(_));
    if may_refine && response.len() <= MOST_PRECISE_ROWS && (candidates.len() == 1 || response.data.inputs() == 1) {
        refine_leaders(&objective, &mut found, watch)?;
    }
    rank(&mut found, response.len());
    let leader = found.first_mut().ok_or(Error::BeyondPrecision)?;
    if method.tied_but.is_none() {
        if model.kernel == KernelChoice::Auto && response.len() > MOST_PRECISE_ROWS {
            idle::drop_idle_nugget(&objective, leader)?;
        }
        noise::include_noise(&objective, leader)?;
    }
    Ok(found)
}

fn candidates(response: &Response, model: &Model) -> Vec<Candidate> {
    let fixed = |kernel: Kernel| Candidate { kernel, is_order_free: false };
    let any_order = Candidate { kernel: Kernel::Matern(1.5), is_order_free: true };
    match model.kernel {
        KernelChoice::Given(_) | KernelChoice::Sum(_) => vec![fixed(model.given_kernels()[0])],
        KernelChoice::Matern => vec![any_order],
        KernelChoice::Auto => {
            let orders = [2.5, 1.5, 0.5].into_iter().filter(|&order| order > 1.0 || !response.data.has_slopes());
            // Among several inputs a free ν takes most of the time, and averaging over kernels does as much.
            let between =
                if response.data.inputs() > 1 && !model.is_plain() { fixed(Kernel::Matern(3.5)) } else { any_order };
            let dense = [fixed(Kernel::Gaussian), between].into_iter().filter(|_| response.len() <= FEW_ROWS);
            // Many rows of many inputs are still far apart, so the smoothest kernel can suit them.
            let smooth = (response.approximation.is_some() && response.len() > FEW_ROWS && response.data.inputs() > 3)
                .then_some(fixed(Kernel::Gaussian));
            orders.map(|order| fixed(Kernel::Matern(order))).chain(dense).chain(smooth).collect()
        }
    }
}

/// The model's given parameters with `kernel` as the main one. Each λ and variance still to be found is 1, and such a
/// nugget 0.
pub fn base(response: &Response, model: &Model, kernel: Kernel) -> Covariance {
    let mut given = model.lengthscales.iter().flatten().copied().chain(std::iter::repeat(1.0));
    let mut correlation = |kernel: Kernel| {
        let geometry = response.frame.geometry.unwrap_or(model.geometry);
        let count = if geometry == Geometry::Isotropic { 1 } else { response.timed.inputs() };
        let count = if kernel.is_stationary() { count } else { 0 };
        Correlation { kernel, geometry, lengthscales: given.by_ref().take(count).collect() }
    };
    let main = correlation(kernel);
    let term = |kernel| Term { variance: 1.0, form: Form::Kernel(correlation(kernel)) };
    Covariance {
        main,
        added: model.given_kernels().into_iter().skip(1).map(term).collect(),
        nugget: model.nugget.unwrap_or(0.0),
    }
}

/// The estimate for data that lie on a polynomial, if that makes the band collapse under any kernel allowed.
pub fn collapse(response: &Response, model: &Model, polynomial: Polynomial) -> Option<Estimate> {
    let collapses =
        |kernel: &Kernel| polynomial.leaves_nothing(response, model) || polynomial.diverges(response, model, *kernel);
    let mut covariance =
        base(response, model, candidates(response, model).iter().map(|own| own.kernel).find(collapses)?);
    let status = match (&model.lengthscales, model.max_lengthscale) {
        (Some(_), _) => Status::Fixed,
        (None, None) => Status::Unbounded,
        (None, Some(bound)) => {
            covariance.main.lengthscales.fill(bound);
            Status::AtBound
        }
    };
    let (statuses, noise) = (
        vec![status; covariance.main.lengthscales.len()],
        if model.nugget.is_some() { Noise::Given } else { Noise::Found },
    );
    Some(Estimate {
        polynomial: Some(polynomial),
        ..Estimate::at(covariance, statuses, noise, Height { value: f64::NEG_INFINITY, error: 0.0 })
    })
}

/// The inputs that exact data show to have no effect at all, if the model lets their λ go to ∞.
fn irrelevant_inputs(response: &Response, model: &Model, base: &Covariance) -> Vec<usize> {
    let has_own = model.lengthscales.is_none() && base.main.geometry != Geometry::Isotropic && base.added.is_empty();
    let is_unpenalised = model.prior.is_none() && model.max_lengthscale.is_none();
    if has_own && is_unpenalised && model.nugget == Some(0.0) { constant_inputs(response) } else { Vec::new() }
}

fn search(
    objective: &Objective,
    candidate: Candidate,
    method: Method,
    hint: Option<Covariance>,
) -> Result<Estimate, Error> {
    let (response, model) = (objective.response, objective.model);
    let base = base(response, model, candidate.kernel);
    let irrelevant = irrelevant_inputs(response, model, &base);
    let is_free = |parameter: &Parameter| match parameter.role {
        Role::Lengthscale(slot) => model.lengthscales.is_none() && !irrelevant.contains(&slot),
        Role::Nugget => model.nugget.is_none(),
        Role::Order | Role::Own(_) => false,
        Role::Variance => true,
    };
    let mut free: Vec<Parameter> = base.parameters().into_iter().map(|own| own.0).filter(is_free).collect();
    free.extend(candidate.is_order_free.then_some(Parameter::ORDER));
    let space = Space { hint, ..Space::new(objective.clone(), base, free) };
    match method.tied_but {
        Some(swept) => tied::search(&space, swept),
        None => Ok(Estimate { estimated_order: candidate.is_order_free, ..search_without(&space, &irrelevant)? }),
    }
}

/// An irrelevant input stands as far out as precision allows while the others are searched.
fn search_without(space: &Space, irrelevant: &[usize]) -> Result<Estimate, Error> {
    /// In ranges of the input: what arbitrary precision reaches, and the steps back that `f64` may need.
    const FAR: [f64; 1] = [1e6];
    const NEARER_AND_NEARER: [f64; 5] = [1e4, 1e3, 100.0, 10.0, 1.0];
    let is_unhindered = irrelevant.is_empty() || space.rows() <= MOST_PRECISE_ROWS;
    let mut last = Err(Error::BeyondPrecision);
    for reach in if is_unhindered { &FAR[..] } else { &NEARER_AND_NEARER } {
        let mut space = space.clone();
        irrelevant.iter().for_each(|&input| space.base.main.lengthscales[input] = reach * space.spacings[input].span);
        let Some(mut estimate) = within_reach(search_space(space))? else { continue };
        irrelevant.iter().for_each(|&input| estimate.statuses[input] = Status::Unbounded);
        if !estimate.statuses.contains(&Status::BeyondPrecision) {
            return Ok(estimate);
        }
        last = Ok(estimate);
    }
    last
}
