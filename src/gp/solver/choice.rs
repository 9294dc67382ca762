//! Which factor answers for a covariance.

use super::conditioned::Conditioned;
use super::regression::Regression;
use super::{Evidence, Solver};
use crate::gp::entries::{Generic, Gram, Matrix, Number};
use crate::gp::factor::brownian::Interpolant;
use crate::gp::factor::dense::Dense;
use crate::gp::factor::markov::{self, Markov};
use crate::gp::factor::{Checked, Factor};
use crate::gp::sizes::{LARGE_DENSE_ROWS, LARGE_MARKOV_ROWS};
use crate::gp::{Covariance, Kernel, Response};
use crate::numeric::big::Big;
use crate::numeric::cholesky::{Blocked, Cholesky, Precise};
use crate::numeric::watch::{Cancelled, Watch};

/// `None` where the factorisation breaks down.
type Built = Result<Option<Box<dyn Solver>>, Cancelled>;

fn solver(factor: impl Factor, response: &Response) -> Box<dyn Solver> {
    Box::new(Conditioned::new(factor, response))
}

/// Whether an O(N) factor applies.
pub fn is_markov(response: &Response, covariance: &Covariance) -> bool {
    response.data.is_series() && covariance.added.is_empty() && covariance.main.kernel.state_size().is_some()
}

/// Whether a solver for each core would fill the memory.
pub fn is_large(response: &Response, covariance: &Covariance) -> bool {
    response.len() > if is_markov(response, covariance) { LARGE_MARKOV_ROWS } else { LARGE_DENSE_ROWS }
}

/// Where a Brownian kernel starts. Under REML that does not matter for Brownian motion itself, so its start is put as
/// far before the data as they are long.
fn origin(response: &Response, covariance: &Covariance) -> f64 {
    let x = response.data.x();
    let is_free = covariance.main.kernel == Kernel::Brownian && response.mean.is_restricted();
    if is_free { x[0] - (x[x.len() - 1] - x[0]) } else { 0.0 }
}

/// The quickest solver, in `f64`.
pub fn fastest(response: &Response, covariance: &Covariance, watch: &Watch) -> Built {
    if !is_markov(response, covariance) {
        return float_dense(response, covariance, watch);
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
    covariances.iter().all(|own| own.main.kernel == covariances[0].main.kernel && is_markov(response, own))
}

/// How many like this one go together.
pub fn lanes(_: &Covariance) -> usize {
    markov::LANES
}

/// The evidence under up to [`lanes`] covariances for which [`has_lanes`] holds, in one pass.
pub fn evidences_in_lanes(response: &Response, covariances: &[Covariance]) -> Vec<Checked<Evidence>> {
    let all = markov::products_in_lanes(&response.columns(), covariances, origin(response, &covariances[0]));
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
    let terms = covariance.correlations().unwrap_or_default().into_iter().enumerate();
    let terms = terms.map(|(term, (variance, own))| (variance, Gram::new(own, with_order && term == 0))).collect();
    let dense = Dense::new(response.columns(), Matrix { terms, nugget: covariance.nugget }, watch)?;
    Ok(dense.map(|dense| Conditioned::new(dense, response)))
}

/// A dense solver that works out each entry by itself, at the precision of `one`.
fn entry_by_entry<F: Cholesky<Number: Number>>(
    response: &Response,
    covariance: &Covariance,
    one: F::Number,
    watch: &Watch,
) -> Built {
    let term = |(variance, own)| (variance, Generic::new(own, one.clone(), response.data.has_slopes()));
    let terms = covariance.correlations().unwrap_or_default().into_iter().map(term).collect();
    let dense = Dense::<F, _>::new(response.columns(), Matrix { terms, nugget: covariance.nugget }, watch)?;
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
