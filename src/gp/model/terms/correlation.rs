//! A kernel with its lengthscales.

use super::part::{Part, Role};
use crate::gp::model::kernel::{Geometry, Kernel};

#[derive(Clone, Debug, PartialEq)]
pub struct Correlation {
    pub kernel: Kernel,
    pub geometry: Geometry,
    /// One for each input; one in all if isotropic; none for the Brownian kernels.
    pub lengthscales: Vec<f64>,
}

impl Correlation {
    /// On one input. The Brownian kernels ignore `lengthscale`.
    pub fn along(kernel: Kernel, lengthscale: f64) -> Self {
        let lengthscales = if kernel.is_stationary() { vec![lengthscale] } else { Vec::new() };
        Self { kernel, geometry: Geometry::Product, lengthscales }
    }

    /// Which of the lengthscales an input uses.
    pub fn slot(&self, input: usize) -> usize {
        if self.geometry == Geometry::Isotropic { 0 } else { input }
    }

    pub fn lengthscale(&self, input: usize) -> f64 {
        self.lengthscales[self.slot(input)]
    }
}

impl Part for Correlation {
    fn kind(&self) -> String {
        self.kernel.to_string()
    }

    fn title(&self) -> String {
        self.kernel.title()
    }

    fn visit(&mut self, visitor: &mut dyn FnMut(Role, &mut f64)) {
        for (slot, lengthscale) in self.lengthscales.iter_mut().enumerate() {
            visitor(Role::Lengthscale(slot), lengthscale);
        }
        if let Kernel::Matern(order) = &mut self.kernel {
            visitor(Role::Order, order);
        }
    }
}
