//! A prediction as a mixture of normals, each on its own transform of y.

use std::f64::consts::TAU;

use crate::gp::model::Transform;
use crate::numeric::extent;
use crate::numeric::stats::{normal_quantile, normal_tail};

/// The positive nodes of the 9-point Gauss-Hermite rule, with their weights; the node at 0 has the rest.
const HERMITE: [(f64, f64); 4] = [
    (1.023_255_663_789_132_6, 0.244_097_502_894_939_44),
    (2.076_847_978_677_83, 0.049_916_406_765_217_87),
    (3.205_429_002_856_47, 0.002_789_141_321_231_769),
    (4.512_745_863_399_783, 0.000_022_345_844_007_746_58),
];

#[derive(Clone, Copy, Debug)]
pub struct Normal {
    pub transform: Transform,
    pub mean: f64,
    pub sd: f64,
    pub weight: f64,
}

impl Normal {
    /// The mean and the sd of y.
    fn moments(&self) -> (f64, f64) {
        let middle = self.transform.undo(self.mean);
        match self.transform {
            Transform::NONE => (self.mean, self.sd),
            Transform::LOG => {
                let mean = middle * (self.sd * self.sd / 2.0).exp();
                (mean, mean * (self.sd * self.sd).exp_m1().sqrt())
            }
            _ => {
                let rise = |node: f64| self.transform.undo(self.mean + node * self.sd) - middle;
                let rises = HERMITE.map(|(node, weight)| (weight, rise(node), rise(-node)));
                let size = rises[3].1.max(f64::MIN_POSITIVE);
                let first: f64 = rises.iter().map(|(weight, up, down)| weight * (up + down) / size).sum();
                let second: f64 =
                    rises.iter().map(|(weight, up, down)| weight * ((up / size).powi(2) + (down / size).powi(2))).sum();
                (middle + size * first, size * (second - first * first).sqrt())
            }
        }
    }

    /// How many sds y lies above the mean, and the derivative of that in y.
    fn standardised(&self, y: f64) -> (f64, f64) {
        let z = self.transform.apply(if self.transform == Transform::NONE { y } else { y.max(0.0) });
        (if z == self.mean { 0.0 } else { (z - self.mean) / self.sd }, self.transform.slope(y, z) / self.sd)
    }
}

/// The weights need not add up to 1.
pub struct Mixture<'a>(pub &'a [Normal]);

impl Mixture<'_> {
    fn average(&self, value: impl Fn(&Normal) -> f64) -> f64 {
        self.0.iter().map(|own| own.weight * value(own)).sum::<f64>() / self.0.iter().map(|own| own.weight).sum::<f64>()
    }

    /// The mean and the sd of y.
    pub fn moments(&self) -> (f64, f64) {
        let each: Vec<(f64, f64)> = self.0.iter().map(Normal::moments).collect();
        let total: f64 = self.0.iter().map(|own| own.weight).sum();
        let weighted = || self.0.iter().map(|own| own.weight / total).zip(&each);
        let mean = each[0].0 + weighted().map(|(weight, own)| weight * (own.0 - each[0].0)).sum::<f64>();
        let size = each.iter().map(|own| own.1 + (own.0 - mean).abs()).fold(f64::MIN_POSITIVE, f64::max);
        let squares =
            weighted().map(|(weight, own)| weight * ((own.1 / size).powi(2) + ((own.0 - mean) / size).powi(2)));
        (mean, size * squares.sum::<f64>().sqrt())
    }

    /// The standard normal value with as much probability below it as y has.
    pub fn z(&self, y: f64) -> f64 {
        let side = self.0[0].standardised(y).0.signum();
        let tail = self.average(|own| normal_tail(side * own.standardised(y).0));
        if tail > 1e-300 && tail < 1.0 {
            return -side * normal_quantile(tail);
        }
        // So far out, the nearest of the normals has all the tail.
        self.0.iter().map(|own| own.standardised(y).0).min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(f64::NAN)
    }

    /// The y at which [`Self::z`] is `z`, by Newton's method inside the range of the normals' own.
    pub fn quantile(&self, z: f64) -> f64 {
        const MOST_STEPS: usize = 60;
        let own = |normal: &Normal| normal.transform.undo(normal.mean + z * normal.sd);
        let Some((mut low, mut high)) = extent(self.0.iter().map(own)) else { return f64::NAN };
        let (side, enough, mut y) = (z.signum(), 1e-7 * (high - low), self.average(own).clamp(low, high));
        let wanted = normal_tail(z.abs()) * self.0.iter().map(|own| own.weight).sum::<f64>();
        for _ in (0..MOST_STEPS).take_while(|_| enough > 0.0) {
            let (mut tail, mut density) = (0.0, 0.0);
            for normal in self.0 {
                let (own, slope) = normal.standardised(y);
                tail += normal.weight * normal_tail(side * own);
                density += normal.weight * (-own * own / 2.0).exp() * slope / TAU.sqrt();
            }
            let shortfall = side * (tail - wanted);
            *if shortfall > 0.0 { &mut low } else { &mut high } = y;
            let next = Some(y + shortfall / density).filter(|next| density.is_normal() && (low..=high).contains(next));
            let next = next.unwrap_or(low + (high - low) / 2.0);
            if (next - std::mem::replace(&mut y, next)).abs() <= enough {
                break;
            }
        }
        y
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Many evenly spread values from each normal stand in for the mixture.
    #[test]
    fn moments_and_quantiles_match_a_long_list_of_values() {
        let normal = |transform, mean, sd| Normal { transform, mean, sd, weight: 2.0 };
        let normals = [
            normal(Transform::NONE, 20.0, 3.0),
            normal(Transform::SQRT, 5.0, 0.6),
            normal(Transform::FOURTH_ROOT, 2.1, 0.2),
            normal(Transform::LOG, 3.0, 0.3),
        ];
        let spread = |own: &Normal| {
            let value =
                |rank: i32| own.transform.undo(own.mean + own.sd * normal_quantile((f64::from(rank) + 0.5) / 5e4));
            (0..50_000).map(value).collect::<Vec<_>>()
        };
        let (values, mixture): (Vec<f64>, _) = (normals.iter().flat_map(spread).collect(), Mixture(&normals));
        let (mean, sd) = mixture.moments();
        assert!((mean - crate::numeric::stats::mean(&values)).abs() < 1e-3);
        assert!((sd - crate::numeric::stats::rms(&values.iter().map(|y| y - mean).collect::<Vec<_>>())).abs() < 2e-3);
        for z in [-2.5, 0.0, 1.96] {
            let listed = crate::numeric::stats::quantile(values.clone(), normal_tail(-z));
            assert!(
                (mixture.quantile(z) - listed).abs() < 0.01 && (mixture.z(mixture.quantile(z)) - z).abs() < 1e-9,
                "{z}"
            );
        }
    }
}
