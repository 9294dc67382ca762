//! The entries of C = K + η·I, fast in `f64` or generic over the number type.

mod generic;
mod gram;
mod mixture;
mod series;

pub use generic::Generic;
pub use gram::{Gram, Sensitivity};

use super::{Geometry, Kernel};

/// A kernel with all its parameters settled.
#[derive(Clone, Debug, PartialEq)]
pub struct Covariance {
    pub kernel: Kernel,
    pub geometry: Geometry,
    /// One for each input; one in all if isotropic; none for the Brownian kernels.
    pub lengthscales: Vec<f64>,
    pub nugget: f64,
}

impl Covariance {
    /// A kernel on one input. The Brownian kernels ignore `lengthscale`.
    pub fn along(kernel: Kernel, lengthscale: f64, nugget: f64) -> Self {
        let lengthscales = if kernel.is_stationary() { vec![lengthscale] } else { Vec::new() };
        Self { kernel, geometry: Geometry::Product, lengthscales, nugget }
    }

    /// Which of the lengthscales an input uses.
    pub fn slot(&self, input: usize) -> usize {
        if self.geometry == Geometry::Isotropic { 0 } else { input }
    }

    pub fn lengthscale(&self, input: usize) -> f64 {
        self.lengthscales[self.slot(input)]
    }

    pub fn with_nugget(&self, nugget: f64) -> Self {
        Self { nugget, ..self.clone() }
    }

    pub fn with_lengthscale(&self, slot: usize, lengthscale: f64) -> Self {
        let mut changed = self.clone();
        changed.lengthscales[slot] = lengthscale;
        changed
    }
}

/// What a dense solver asks of a kernel.
pub trait Entries {
    type Number;

    /// Row `i` of C from the diagonal on.
    fn row(&self, i: usize) -> Vec<Self::Number>;
    /// The covariance of f(at) with each observation.
    fn cross(&self, at: &[f64]) -> Vec<Self::Number>;
    /// k(a, b).
    fn between(&self, a: &[f64], b: &[f64]) -> Self::Number;
}
