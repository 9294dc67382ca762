//! Step 1: from data and a model to the parameters.

use std::sync::Arc;

use super::record::{Fit, rounding_variance};
use crate::gp::estimate::{self, Method};
use crate::gp::polynomial::Polynomial;
use crate::gp::rounding::rounding_step;
use crate::gp::{Data, Error, Model, Response, prepare};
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

/// A fit that has no band yet.
pub(super) fn search(data: Arc<Data>, model: &Model, method: Method, watch: &Watch) -> Result<Fit, Error> {
    let model = model.settled();
    let (response, repeated_lines) = prepare(data, &model)?;
    let polynomial = Polynomial::find(&response);
    let rounding_step = step_of(&response, &model, polynomial.as_ref());
    let mut runners_up = match polynomial.clone().and_then(|found| estimate::collapse(&response, &model, found)) {
        Some(collapse) => vec![collapse],
        None => estimate::estimate(&response, &model, rounding_variance(rounding_step / response.unit), method, watch)?,
    };
    let estimate = runners_up.remove(0);
    Ok(Fit {
        model,
        response,
        repeated_lines,
        rounding_step,
        polynomial,
        method,
        estimate,
        runners_up,
        posteriors: None,
        calibration: None,
    })
}
