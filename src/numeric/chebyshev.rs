//! Polynomial stand-ins for functions that are costly and analytic away from zero.

use std::f64::consts::PI;
use std::sync::LazyLock;

/// On a quarter of an octave such a function's coefficients fall 18-fold each, so 13 reach rounding.
const TERMS: usize = 13;

/// cos(k·θⱼ) at the Chebyshev nodes θⱼ, indexed `[k][j]`.
static COSINES: LazyLock<[[f64; TERMS]; TERMS]> = LazyLock::new(|| {
    let angle = |k: usize, j: usize| PI * (k * (2 * j + 1) % (4 * TERMS)) as f64 / (2 * TERMS) as f64;
    std::array::from_fn(|k| std::array::from_fn(|j| angle(k, j).cos()))
});

/// The quarter-octave that holds a positive number, counted through all doubles.
#[inline(always)]
pub fn piece_of(x: f64) -> u64 {
    x.to_bits() >> 50
}

pub fn piece_start(piece: u64) -> f64 {
    f64::from_bits(piece << 50)
}

/// `F` functions on one quarter-octave.
pub struct Piece<const F: usize> {
    centre: f64,
    inverse_radius: f64,
    coefficients: [[f64; F]; TERMS],
}

impl<const F: usize> Piece<F> {
    pub fn fit(piece: u64, f: impl Fn(f64) -> [f64; F]) -> Self {
        let (low, high) = (piece_start(piece), piece_start(piece + 1));
        let (centre, radius) = ((low + high) / 2.0, (high - low) / 2.0);
        let values = COSINES[1].map(|node| f(centre + radius * node));
        // Transforming the departure from the middle value keeps the rounding in proportion to it.
        let middle = values[TERMS / 2];
        let coefficient = |k: usize, i: usize| {
            let sum: f64 = (0..TERMS).map(|j| (values[j][i] - middle[i]) * COSINES[k][j]).sum();
            if k == 0 { middle[i] + sum / TERMS as f64 } else { 2.0 * sum / TERMS as f64 }
        };
        let coefficients = std::array::from_fn(|k| std::array::from_fn(|i| coefficient(k, i)));
        Self { centre, inverse_radius: 1.0 / radius, coefficients }
    }

    /// Clenshaw's recurrence.
    #[inline(always)]
    pub fn at(&self, x: f64) -> [f64; F] {
        let t = (x - self.centre) * self.inverse_radius;
        let (mut last, mut before) = ([0.0; F], [0.0; F]);
        for k in (1..TERMS).rev() {
            for i in 0..F {
                (last[i], before[i]) = (2.0 * t * last[i] + (self.coefficients[k][i] - before[i]), last[i]);
            }
        }
        for i in 0..F {
            last[i] = (t * last[i] - before[i]) + self.coefficients[0][i];
        }
        last
    }
}
