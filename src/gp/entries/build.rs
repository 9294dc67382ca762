//! A covariance's matrix, by the kind of entries that suits it.

use super::generic::{Generic, Number};
use super::gram::Gram;
use super::sum::{Entries, Matrix};
use crate::gp::model::Form;
use crate::gp::{Covariance, Data};

/// Any term, entry by entry. One that is no kernel is worked out in `f64`, from the time at which it starts.
pub enum AnyTerm<T> {
    Kernel(Generic<T>),
    InTime { form: Form, start: f64, one: T },
}

impl<T: Number> Entries for AnyTerm<T> {
    type Number = T;

    fn against_rows(&self, data: &Data, from: usize, at: &[f64], is_slope: bool) -> Vec<T> {
        match self {
            Self::Kernel(kernel) => kernel.against_rows(data, from, at, is_slope),
            Self::InTime { .. } => data.x()[from..].iter().map(|&x| self.between(at, &[x])).collect(),
        }
    }

    fn between(&self, a: &[f64], b: &[f64]) -> T {
        match self {
            Self::Kernel(kernel) => kernel.between(a, b),
            Self::InTime { form, start, one } => {
                one.like(form.part().between(a[0] - start, b[0] - start).unwrap_or(f64::NAN))
            }
        }
    }
}

impl<T: Number> Matrix<AnyTerm<T>> {
    /// At the precision of `one`.
    pub fn generic(covariance: &Covariance, one: T, with_slopes: bool, start: f64) -> Self {
        let entries = |form: Form| match form.correlation() {
            Some(correlation) => AnyTerm::Kernel(Generic::new(correlation, one.clone(), with_slopes)),
            None => AnyTerm::InTime { form, start, one: one.clone() },
        };
        let terms = covariance.terms().map(|term| term.0).zip(covariance.forms().map(entries)).collect();
        Self { terms, nugget: covariance.nugget }
    }
}

impl Matrix<Gram> {
    /// For stationary kernels. `with_order` makes the derivative in the main term's ν available.
    pub fn grams(covariance: &Covariance, with_order: bool) -> Self {
        let terms = covariance.correlations().unwrap_or_default().into_iter().enumerate();
        let terms = terms.map(|(term, (variance, own))| (variance, Gram::new(own, with_order && term == 0))).collect();
        Self { terms, nugget: covariance.nugget }
    }
}
