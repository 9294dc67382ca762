//! A kernel with its lengthscales.

use super::matern::MaternStep;
use super::part::{LANES, Lanes, Part, Role, Transition};
use crate::gp::model::kernel::{Geometry, Kernel};
use crate::numeric::pack::Pack;
use crate::numeric::vectorised;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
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

vectorised! {
    /// A = e⁻ᵘ·U, where U_ij = u^(j−i)/(j−i)!.
    fn step<const D: usize>(variance: Lanes, u: Lanes, transition: &mut Transition) {
        let (first, u) = (transition.decays.len(), u.choose(1e3, u, Pack::splat(1e3)));
        let step = MaternStep::<D, LANES>::across(u);
        for i in 0..D {
            transition.decays.push(step.transition[0]);
            transition.shears.extend((i + 1..D).zip([u, u * u * 0.5]).map(|(j, shear)| (first + i, first + j, shear)));
            transition.noise.extend((0..=i).map(|j| (first + i, first + j, variance * step.noise[i][j])));
        }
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

    fn states(&self) -> Option<usize> {
        self.kernel.state_size().filter(|_| self.kernel.is_stationary())
    }

    fn step(&self, variance: Lanes, own: &[Lanes], gap: Option<f64>, transition: &mut Transition) {
        let u = Pack::splat((2.0 * self.kernel.smoothness()).sqrt() * gap.unwrap_or(f64::INFINITY)) / own[0];
        match self.states() {
            Some(1) => step::<1>(variance, u, transition),
            Some(2) => step::<2>(variance, u, transition),
            _ => step::<3>(variance, u, transition),
        }
    }
}
