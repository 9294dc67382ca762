//! The Matérn kernel of any order in `f64`.
//!
//! It is a mixture of Gaussian kernels: k(z) = E exp(−z²/2g) for g ~ Gamma(ν, rate ν). The trapezoid
//! rule in ln g converges geometrically, has only positive terms and gives the derivatives with it.

use std::sync::OnceLock;

use crate::numeric::chebyshev::{Piece, piece_of};

/// Distances from 2⁻⁶⁴ to 2¹⁰ are tabulated as they are met. Past that k < 10⁻⁶⁰ for every order.
const NEAREST: f64 = 1.0 / 18_446_744_073_709_551_616.0;
const FARTHEST: f64 = 1024.0;

struct Node {
    /// 1/2g.
    rate: f64,
    weight: f64,
    /// The weight's derivative in ln ν.
    order_weight: f64,
    /// The sums of both over this node and all with smaller g.
    tails: (f64, f64),
}

pub struct Mixture {
    nodes: Vec<Node>,
    pieces: Vec<OnceLock<Box<Piece<3>>>>,
}

impl Mixture {
    pub fn new(order: f64) -> Self {
        let step = 0.2 / (1.0 + order / 4.0).sqrt();
        // The log density of t = ln g, up to a constant.
        let log_density = |t: f64| order * (t - t.exp_m1());
        let reach = |sign: f64| (1..).take_while(|&k| log_density(sign * step * f64::from(k)) > -45.0).count() as i32;
        let grid: Vec<f64> = (-reach(-1.0)..=reach(1.0)).map(|k| step * f64::from(k)).collect();
        let total: f64 = grid.iter().map(|&t| log_density(t).exp()).sum();
        let mean_score = grid.iter().map(|&t| log_density(t) * log_density(t).exp()).sum::<f64>() / total;
        let mut tails = (0.0, 0.0);
        let node = |&t: &f64| {
            let weight = log_density(t).exp() / total;
            let order_weight = weight * (log_density(t) - mean_score);
            tails = (tails.0 + weight, tails.1 + order_weight);
            Node { rate: (-t).exp() / 2.0, weight, order_weight, tails }
        };
        let pieces = (piece_of(NEAREST)..piece_of(FARTHEST)).map(|_| OnceLock::new()).collect();
        Self { nodes: grid.iter().map(node).collect(), pieces }
    }

    /// 1 − k, −z·∂k/∂z and −∂k/∂ln ν. The complement keeps its digits where k is near 1.
    fn integrate(&self, z: f64) -> [f64; 3] {
        let mut sums = [0.0; 3];
        for node in self.nodes.iter().rev() {
            let exponent = z * z * node.rate;
            if exponent > 45.0 {
                return [sums[0] + node.tails.0, sums[1], sums[2] + node.tails.1];
            }
            let lost = -(-exponent).exp_m1();
            sums[0] += node.weight * lost;
            sums[1] += node.weight * 2.0 * exponent * (1.0 - lost);
            sums[2] += node.order_weight * lost;
        }
        sums
    }

    /// k, ∂k/∂ln λ and ∂k/∂ln ν at distance z ≥ 0.
    #[inline]
    pub fn at(&self, z: f64) -> [f64; 3] {
        let piece = piece_of(z);
        let [complement, lengthscale, order] = match self.pieces.get(piece.wrapping_sub(piece_of(NEAREST)) as usize) {
            Some(cell) => cell.get_or_init(|| Box::new(Piece::fit(piece, |z| self.integrate(z)))).at(z),
            None if z == 0.0 => [0.0; 3],
            None if z < NEAREST => self.integrate(z),
            None => return [0.0; 3],
        };
        // A value this small is the rounding of the complement.
        if complement < 1.0 - 2e-15 { [1.0 - complement, lengthscale, -order] } else { [0.0; 3] }
    }
}
