//! Which factor answers for a covariance.

use super::conditioned::Conditioned;
use super::regression::Regression;
use super::{Evidence, Solver};
use crate::gp::entries::{Gram, Matrix, Number};
use crate::gp::factor::brownian::Interpolant;
use crate::gp::factor::dense::Dense;
use crate::gp::factor::markov::{self, Markov};
use crate::gp::factor::state_space::{self, StateSpace};
use crate::gp::factor::vecchia::Vecchia;
use crate::gp::factor::{Checked, Factor};
use crate::gp::model::terms;
use crate::gp::sizes::{LARGE_DENSE_ROWS, LARGE_MARKOV_ROWS};
use crate::gp::{Covariance, Kernel, Response};
use crate::numeric::big::Big;
use crate::numeric::cholesky::{Blocked, Cholesky};
use crate::numeric::precise::Precise;
use crate::numeric::watch::{Cancelled, Watch};

/// `None` where the factorisation breaks down.
type Built = Result<Option<Box<dyn Solver>>, Cancelled>;

fn solver(factor: impl Factor, response: &Response) -> Box<dyn Solver> {
    Box::new(Conditioned::new(factor, response))
}

/// Whether an O(N) factor applies.
pub fn is_markov(response: &Response, covariance: &Covariance) -> bool {
    let is_alone = covariance.added.is_empty() && covariance.main.kernel.state_size().is_some();
    response.data.is_series() && (is_alone || covariance.terms().all(|(_, part)| part.states().is_some()))
}

/// Whether a solver for each core would fill the memory.
pub fn is_large(response: &Response, covariance: &Covariance) -> bool {
    response.len()
        > if is_markov(response, covariance) || response.approximation.is_some() {
            LARGE_MARKOV_ROWS
        } else {
            LARGE_DENSE_ROWS
        }
}

/// Where a Brownian kernel starts. Under REML that does not matter for Brownian motion itself, so its start is put as
/// far before the data as they are long.
fn origin(response: &Response, covariance: &Covariance) -> f64 {
    let x = response.data.x();
    let is_free = covariance.main.kernel == Kernel::Brownian && response.mean.is_restricted();
    if is_free { x[0] - (x[x.len() - 1] - x[0]) } else { 0.0 }
}

/// When a trend starts. The mean that is integrated out hides it, so any time will do that precedes all that is asked.
pub fn start(response: &Response) -> f64 {
    response.timed.x()[0]
}

/// The solver for a sum of Markov terms that can be asked about times from `start` on.
pub fn state_space(response: &Response, covariance: &Covariance, start: f64) -> Box<dyn Solver> {
    solver(StateSpace { columns: response.columns(), covariance: covariance.clone(), start }, response)
}

/// The quickest solver, in `f64`.
pub fn fastest(response: &Response, covariance: &Covariance, watch: &Watch) -> Built {
    if let Some(plan) = response.plan(covariance, watch)? {
        return Ok(Some(solver(Vecchia::new(response.columns(), Matrix::grams(covariance, false), plan), response)));
    }
    if !is_markov(response, covariance) {
        return float_dense(response, covariance, watch);
    }
    if !covariance.added.is_empty() {
        return Ok(Some(state_space(response, covariance, start(response))));
    }
    let (columns, kernel, origin) = (response.columns(), covariance.main.kernel, origin(response, covariance));
    let interpolates = kernel == Kernel::Brownian && covariance.nugget == 0.0 && !response.mean.is_estimated();
    Ok(Some(match kernel.state_size() {
        _ if interpolates => solver(Interpolant(columns), response),
        Some(1) => solver(Markov::<1>::new(columns, covariance, origin), response),
        Some(2) => solver(Markov::<2>::new(columns, covariance, origin), response),
        _ => solver(Markov::<3>::new(columns, covariance, origin), response),
    }))
}

/// Whether these covariances can go through the data together.
pub fn has_lanes(response: &Response, covariances: &[Covariance]) -> bool {
    covariances.iter().all(|own| own.is_like(&covariances[0]) && is_markov(response, own))
}

/// How many like this one go together.
pub fn lanes(covariance: &Covariance) -> usize {
    if covariance.added.is_empty() { markov::LANES } else { terms::LANES }
}

/// The evidence under up to [`lanes`] covariances for which [`has_lanes`] holds, in one pass.
pub fn evidences_in_lanes(response: &Response, covariances: &[Covariance]) -> Vec<Checked<Evidence>> {
    let all = match covariances[0].added.is_empty() {
        true => markov::products_in_lanes(&response.columns(), covariances, origin(response, &covariances[0])),
        false => state_space::products_in_lanes(&response.columns(), covariances, start(response)),
    };
    all.iter().map(|own| Regression::new(own.sums.clone(), own.roundings.len()).evidence(own, response)).collect()
}

/// Whether [`with_gradient`] applies: every term is a stationary kernel, and no slopes were observed.
pub fn has_gradient(response: &Response, covariance: &Covariance) -> bool {
    let are_stationary =
        |terms: Vec<(f64, &crate::gp::Correlation)>| terms.iter().all(|term| term.1.kernel.is_stationary());
    !response.data.has_slopes() && covariance.correlations().is_some_and(are_stationary)
}

/// The dense `f64` solver that knows its derivatives; `with_order` adds that in the main term's ν.
pub fn with_gradient(
    response: &Response,
    covariance: &Covariance,
    with_order: bool,
    watch: &Watch,
) -> Result<Option<Conditioned<Dense<Blocked, Gram>>>, Cancelled> {
    let dense = Dense::new(response.columns(), Matrix::grams(covariance, with_order), watch)?;
    Ok(dense.map(|dense| Conditioned::new(dense, response)))
}

/// A dense solver that works out each entry by itself, at the precision of `one`.
fn entry_by_entry<F: Cholesky<Number: Number>>(
    response: &Response,
    covariance: &Covariance,
    one: F::Number,
    watch: &Watch,
) -> Built {
    let matrix = Matrix::generic(covariance, one, response.data.has_slopes(), start(response));
    let dense = Dense::<F, _>::new(response.columns(), matrix, watch)?;
    Ok(dense.map(|dense| solver(dense, response)))
}

/// A plain `f64` Cholesky factorisation.
pub fn float_dense(response: &Response, covariance: &Covariance, watch: &Watch) -> Built {
    if has_gradient(response, covariance) {
        Ok(with_gradient(response, covariance, false, watch)?.map(|dense| Box::new(dense) as Box<dyn Solver>))
    } else {
        entry_by_entry::<Blocked>(response, covariance, 1.0, watch)
    }
}

/// A Cholesky factorisation with `bits` of precision.
pub fn precise(response: &Response, covariance: &Covariance, bits: usize, watch: &Watch) -> Built {
    entry_by_entry::<Precise>(response, covariance, Big::new(1.0, bits), watch)
}
