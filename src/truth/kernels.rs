//! Finite sums of Matérn kernels, which are smooth except at their centres.

use crate::gp::entries::Gram;
use crate::gp::{Correlation, Kernel, Points};

pub const CENTRES: usize = 10;

/// Σ aᵢ·k(x, zᵢ) at x = 0, 1/cells, …, 1 for normal aᵢ, and one more kernel at 0 that makes f(0) = 0.
pub fn draw(order: f64, cells: usize, mut normal: impl FnMut() -> f64) -> Vec<f64> {
    let grid = Points::along((0..=cells).map(|i| i as f64 / cells as f64).collect()).expect("the grid is finite");
    let gram = Gram::new(&Correlation::along(Kernel::Matern(order), 1.0), false);
    let mut path = vec![0.0; cells + 1];
    let add = |path: &mut [f64], weight: f64, centre: f64| {
        path.iter_mut().zip(gram.against(&grid, 0, &[centre])).for_each(|(value, kernel)| *value += weight * kernel);
    };
    // Multiples of the golden ratio spread evenly, and lie on no grid.
    let golden = (5f64.sqrt() - 1.0) / 2.0;
    (1..=CENTRES).for_each(|i| add(&mut path, normal(), (i as f64 * golden).fract()));
    let start = path[0];
    add(&mut path, -start, 0.0);
    path[0] = 0.0;
    path
}
