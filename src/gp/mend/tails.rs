//! Noise with heavy tails, as a mixture of normals that differ in their sd.

use crate::gp::average::{Mixture, Normal};
use crate::gp::model::Transform;

/// The noise's sd in each part of the mixture, over that of the whole, doubles from 2⁻⁵ to 2⁴.
const PARTS: usize = 10;
const ROUNDS: usize = 40;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Tails {
    /// Of each part.
    pub weights: [f64; PARTS],
    /// Whether they shape the whole miss, and not just its noise.
    pub is_whole: bool,
}

/// A miss over its sd, and the noise's share of its variance.
pub type Standardised = (f64, f64);

fn sd(part: usize, noise_share: f64) -> f64 {
    (1.0 - noise_share + noise_share * 4f64.powi(part as i32 - 5)).sqrt()
}

/// Up to the factor √(2π).
fn densities((z, noise_share): Standardised) -> [f64; PARTS] {
    std::array::from_fn(|part| (-(z / sd(part, noise_share)).powi(2) / 2.0).exp() / sd(part, noise_share))
}

impl Tails {
    /// By expectation-maximisation. Half a row is added over the wide parts, since more rows would show worse ones.
    pub fn fit(rows: &[Standardised]) -> Self {
        const UNSEEN: [f64; PARTS] = [0.0, 0.0, 0.0, 0.0, 0.0, 0.25, 0.2, 0.04, 0.008, 0.002];
        let (all, mut weights): (Vec<_>, _) = (rows.iter().copied().map(densities).collect(), [1.0; PARTS]);
        for _ in 0..ROUNDS {
            let mut counts = UNSEEN;
            for own in &all {
                let total = crate::numeric::dot(own, &weights).max(f64::MIN_POSITIVE);
                (0..PARTS).for_each(|part| counts[part] += own[part] * weights[part] / total);
            }
            weights = counts.map(|count| count / counts.iter().sum::<f64>());
        }
        Self { weights, is_whole: false }
    }

    /// The log of its density at a row, over that of one normal.
    pub fn gain(&self, row: Standardised) -> f64 {
        crate::numeric::dot(&densities(row), &self.weights).max(f64::MIN_POSITIVE).ln() + row.0 * row.0 / 2.0
    }

    fn normals(&self, noise_share: f64) -> [Normal; PARTS] {
        let noise_share = if self.is_whole { 1.0 } else { noise_share };
        let normal = |part| Normal {
            transform: Transform::NONE,
            mean: 0.0,
            sd: sd(part, noise_share),
            weight: self.weights[part],
        };
        std::array::from_fn(normal)
    }

    /// The standard normal value with as much probability below it.
    pub fn z(&self, (z, noise_share): Standardised) -> f64 {
        Mixture(&self.normals(noise_share)).z(z)
    }

    /// How many sds from the middle the band ends, where a normal one would end at `multiplier`.
    pub fn multiplier(&self, multiplier: f64, noise_share: f64) -> f64 {
        Mixture(&self.normals(noise_share)).quantile(multiplier)
    }
}
