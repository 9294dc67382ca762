//! Step 1: from data and a model to the parameters, plain or with parts.

use std::sync::Arc;

use super::contest::{Found, Task};
use super::mending::Mended;
use super::record::Fit;
use crate::gp::estimate::{self, Method, retune};
use crate::gp::model::Mend;
use crate::gp::model::Transform;
use crate::gp::model::clock::Clock;
use crate::gp::polynomial::Polynomial;
use crate::gp::rounding::rounding_step;
use crate::gp::solver::Residuals;
use crate::gp::{Accuracy, Data, Error, Model, Posterior, Response, prepare};
use crate::numeric::watch::Watch;

/// The step to which y is rounded, if that can bound an estimated nugget; otherwise 0.
fn step_of(response: &Response, model: &Model, polynomial: Option<&Polynomial>) -> f64 {
    // A polynomial on even points lies on a lattice without any rounding.
    if model.nugget.is_some() || polynomial.is_some_and(|polynomial| polynomial.is_beyond_chance(response)) {
        return 0.0;
    }
    let data = &response.data;
    rounding_step(&(0..data.len()).filter(|&row| !data.is_slope(row)).map(|row| data.y()[row]).collect::<Vec<_>>())
}

/// With a polynomial through all the data, if there is one. Left to itself, a model also sees one in calendar months.
fn with_polynomial(response: Response, model: &Model) -> (Response, Option<Polynomial>) {
    let in_months = Some(response.clone().on_own_clock()).filter(|own| own.clock != Clock::Plain && !model.is_plain());
    let found =
        [Some(response.clone()), in_months].into_iter().flatten().find_map(|own| Some((Polynomial::find(&own)?, own)));
    found.map_or((response, None), |(polynomial, own)| (own, Some(polynomial)))
}

/// With stated errors the nugget that is searched for is their size over σ², and a given one is the extra.
fn to_search(request: &Model, data: &Data) -> Model {
    let mut model = request.clone();
    if !data.errors().is_empty() {
        (model.nugget, model.parts.plain) = (None, request.is_plain());
    }
    model
}

/// A fit that has no band yet, with its factor and its rows left out if the search made those.
pub(super) struct Searched {
    pub fit: Fit,
    pub factored: Option<(Posterior, Residuals)>,
}

/// `find` is not called where a polynomial is the whole answer.
fn conclude(
    response: Response,
    request: &Model,
    method: Method,
    find: impl FnOnce(Task) -> Result<Mended, Error>,
) -> Result<Searched, Error> {
    let (response, polynomial) = with_polynomial(response, request);
    let model = to_search(request, &response.data);
    let task =
        Task { rounding_step: step_of(&response, &model, polynomial.as_ref()), model, response, method, hint: None };
    let Mended { task, found: Found { response, mut estimates, averaging }, mends, unmended, factored } =
        match polynomial.clone().and_then(|found| estimate::collapse(&task.response, &task.model, found)) {
            Some(collapse) => {
                Mended::not(Found { response: task.response.clone(), estimates: vec![collapse], averaging: None }, task)
            }
            None => find(task)?,
        };
    let is_even = response.transform == Transform::NONE && mends.noise.is_none();
    let fit = Fit {
        model: request.clone(),
        rounding_step: if is_even { task.rounding_step } else { 0.0 },
        response,
        repeated_lines: Vec::new(),
        polynomial,
        method,
        estimate: estimates.remove(0),
        runners_up: estimates,
        mends,
        unmended: unmended.map(Arc::new),
        posteriors: None,
        averaging,
        calibration: None,
    };
    Ok(Searched { fit, factored })
}

pub(super) fn search(data: Arc<Data>, model: &Model, method: Method, watch: &Watch) -> Result<Searched, Error> {
    let request = model.settled();
    let (response, repeated_lines) = prepare(data, &request)?;
    let share = if request.is_plain() { 0.95 } else { 0.5 };
    let mut searched = conclude(response, &request, method, |task| {
        let found = task.best(&watch.part(0.0, share))?;
        let rest = watch.part(share, 1.0);
        let mut mended = task.mended(found, &request, &rest.part(0.0, 0.7))?;
        if let Some(averaged) = mended.task.with_doubt(&mended.found, &request, &rest.part(0.7, 1.0))? {
            let is_transformed = averaged.response.transform != Transform::NONE;
            mended.mends.taken.retain(|&own| own != Mend::Transform || is_transformed);
            // The draws give the whole miss tails of their own.
            if mended.mends.tails.take_if(|tails| tails.is_whole).is_some() {
                mended.mends.taken.retain(|&own| own != Mend::Tails);
            }
            (mended.found, mended.factored) = (averaged, None);
        }
        Ok(mended)
    })?;
    searched.fit.repeated_lines = repeated_lines;
    Ok(searched)
}

/// The parameters of `model` from some of a fit's rows alone. Its mends stay, unless they are many.
pub(super) fn search_again(
    fit: &Fit,
    rows: &[usize],
    model: &Model,
    method: Method,
    watch: &Watch,
) -> Result<Searched, Error> {
    conclude(fit.response.of_other(Arc::new(fit.data().select(rows)))?, model, method, |mut task| {
        if fit.data().row_noise().known_sd.is_some() && model.scale.given().is_some() {
            task.model.nugget = Some(fit.covariance().nugget);
        }
        if fit.has_many_mends() {
            return task.mended_again(&fit.estimate, &fit.mends, &fit.model, watch);
        }
        let (response, objective) = (task.response.clone(), fit.objective(Accuracy::FLOAT, watch));
        let estimates = match fit.covariance().offsets() {
            Some(_) => vec![retune(&objective.on(&response.flattened()), &fit.estimate)?],
            None => task.estimates(response.clone(), &task.model, watch)?.estimates,
        };
        let found = Found { response, estimates, averaging: None };
        Ok(Mended { mends: fit.mends.clone(), ..Mended::not(found, task) })
    })
}
