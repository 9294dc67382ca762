//! Exact expectations and rates for the Brownian prior (Naslidnyk, Kanagawa, Karvonen and Mahsereci).

use super::{Family, Truth};

/// For a fractional truth observed at x = 1/N, …, 1.
pub struct Expected {
    /// E σ̂² by ML, CV and ICV.
    pub scales: [f64; 3],
    /// E (f − mean)²/k_N at the midpoint of any cell.
    pub midpoint: f64,
}

/// Every term is the variance of a step or of a second difference. The sums telescope, so this is O(1).
pub fn on_even_points(smoothness: f64, n: usize, icv_ends: usize) -> Expected {
    let (integrals, count) = (smoothness as usize, n as f64);
    let (p, gap) = (2.0 * smoothness.fract(), 1.0 / count);
    assert!(integrals < 2, "twice-integrated truths have no stationary second differences");
    // On the whole numbers: the variance of a second difference, of the last step, and of all the steps together.
    let (bend, last, steps) = if integrals == 0 {
        (4.0 - p.exp2(), 1.0, count)
    } else {
        // The step over [n − 1, n] has variance ∫xᵖdx − 1/((p + 1)(p + 2)).
        let (all, constant) = (count.powf(p + 1.0) / (p + 1.0), 1.0 / ((p + 1.0) * (p + 2.0)));
        let share = -((p + 1.0) * (-gap).ln_1p()).exp_m1();
        (4.0 * (p.exp2() - 1.0) * constant, all * share - constant, all - count * constant)
    };
    let unit = gap.powf(2.0 * smoothness);
    let cv = (count - 1.0) * bend / 2.0 + last;
    let icv = if icv_ends == 0 { cv } else { n.saturating_sub(icv_ends.saturating_mul(2)) as f64 * bend / 2.0 };
    Expected {
        scales: [steps, cv, icv].map(|sum| sum * unit),
        midpoint: bend * (gap / 2.0).powf(2.0 * smoothness) / gap,
    }
}

/// The smoothness up to which ML, CV and ICV follow the truth.
pub const REACH: [f64; 3] = [1.0, 1.5, 2.0];

/// The power of N in E σ̂², for an estimator that follows the truth up to `reach`.
pub fn scale_slope(smoothness: f64, reach: f64) -> f64 {
    1.0 - 2.0 * smoothness.min(reach)
}

/// The power of N in the unscaled calibration ratio. The error of linear interpolation saturates at s = 2.
pub fn error_slope(smoothness: f64) -> f64 {
    scale_slope(smoothness, 2.0)
}

/// The quadratic variation, to which ML and CV tend on even points, where it is finite and not zero.
pub fn quadratic_variation(truth: Truth) -> Option<f64> {
    match truth.family {
        Family::Fractional => (truth.smoothness == 0.5).then_some(1.0),
        Family::OrnsteinUhlenbeck => Some(0.1),
        Family::Jump => Some(1.0),
        Family::Smooth | Family::Weierstrass | Family::KernelSum => None,
    }
}

/// ∫f′², to which N·σ̂² ML tends, for the fixed truths that have it.
pub fn slope_energy(truth: Truth) -> Option<f64> {
    match truth.family {
        Family::Smooth => Some(50.0 + 2.5 * 20f64.sin()),
        Family::Weierstrass if truth.smoothness > 1.0 => {
            let ratio = 9f64.powf(1.0 - truth.smoothness);
            Some(std::f64::consts::TAU.powi(2) / 2.0 * (1.0 - ratio.powi(40)) / (1.0 - ratio))
        }
        _ => None,
    }
}
