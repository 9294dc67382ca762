//! Tail probabilities and small summaries.

use std::f64::consts::SQRT_2;

use statrs::distribution::{ChiSquared, ContinuousCDF, Normal, StudentsT};
use statrs::function::beta::checked_beta_reg;
use statrs::function::erf::erf_inv;

/// P(Z > z) for a standard normal Z.
pub fn normal_tail(z: f64) -> f64 {
    // statrs' own tail has only ten digits.
    libm::erfc(z / SQRT_2) / 2.0
}

/// The z with P(Z ≤ z) = p. NaN unless p is from 0 to 1.
pub fn normal_quantile(p: f64) -> f64 {
    if (0.0..=1.0).contains(&p) { Normal::standard().inverse_cdf(p) } else { f64::NAN }
}

/// The α for which mean ± α·sd holds the share `level` of a normal distribution.
pub fn band_multiplier(level: f64) -> f64 {
    // The quantile at (1 + level)/2 would round away the digits of a level near 0 or 1.
    SQRT_2 * erf_inv(level)
}

/// The t with P(T ≤ t) = p for Student's T. NaN unless p is from 0 to 1 and `degrees` is above 0.
pub fn student_quantile(p: f64, degrees: f64) -> f64 {
    let student = StudentsT::new(0.0, 1.0, degrees).ok().filter(|_| (0.0..=1.0).contains(&p));
    student.map_or(f64::NAN, |student| student.inverse_cdf(p))
}

/// Where an increasing function crosses zero; the nearer end if it does not.
pub fn bisect(mut low: f64, mut high: f64, steps: usize, f: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..steps {
        let middle = (low + high) / 2.0;
        if f(middle) > 0.0 { high = middle } else { low = middle }
    }
    (low + high) / 2.0
}

/// P(χ²ₖ > x), for any k above 0.
pub fn chi_squared_tail(x: f64, degrees: f64) -> f64 {
    // statrs panics where x/2 rounds to 0.
    if x / 2.0 > 0.0 { ChiSquared::new(degrees).map_or(0.0, |chi_squared| chi_squared.sf(x)) } else { 1.0 }
}

/// The chance of `count` or more successes in `trials`, where neither need be whole.
pub fn binomial_tail(count: f64, trials: f64, chance: f64) -> f64 {
    checked_beta_reg(count, trials - count + 1.0, chance).unwrap_or(1.0)
}

/// The least of the values that at least `share` of them do not exceed. NaN if there are none.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let rank = ((share * values.len() as f64).ceil() as usize).saturating_sub(1).min(last);
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The root mean square, even of values whose squares would overflow.
pub fn rms(values: &[f64]) -> f64 {
    let size = super::largest_magnitude(values);
    if size == 0.0 || size.is_infinite() {
        return size;
    }
    size * (values.iter().map(|value| (value / size).powi(2)).sum::<f64>() / values.len() as f64).sqrt()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn mean_square(values: &[f64]) -> f64 {
    super::dot(values, values) / values.len() as f64
}

pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [a, b] = [a, b].map(|values| {
        let centre = mean(values);
        values.iter().map(|value| value - centre).collect::<Vec<_>>()
    });
    super::dot(&a, &b) / (rms(&a) * rms(&b) * a.len() as f64)
}

/// The standard error of the mean; unknown for a single value.
pub fn standard_error(values: &[f64]) -> Option<f64> {
    let (centre, n) = (mean(values), values.len() as f64);
    (n > 1.0).then(|| (values.iter().map(|v| (v - centre).powi(2)).sum::<f64>() / (n * (n - 1.0))).sqrt())
}

/// The least-squares slope of y on x; unknown for fewer than two distinct x.
pub fn slope(points: &[(f64, f64)]) -> Option<f64> {
    let centre = points.iter().map(|p| p.0).sum::<f64>() / points.len() as f64;
    let spread: f64 = points.iter().map(|p| (p.0 - centre).powi(2)).sum();
    (spread > 0.0).then(|| points.iter().map(|p| (p.0 - centre) * p.1).sum::<f64>() / spread)
}

/// The Hellinger distance of two normals, each given as (mean, sd). Small distances keep their digits.
pub fn hellinger((a, s): (f64, f64), (b, t): (f64, f64)) -> f64 {
    let size = s.hypot(t);
    let log_overlap = 0.5 * (-((s - t) / size).powi(2)).ln_1p() - ((a - b) / size).powi(2) / 4.0;
    (-log_overlap.exp_m1()).sqrt()
}

/// Of a band at this level that a value lies so far `outside` (Gneiting and Raftery).
pub fn interval_score(width: f64, outside: f64, level: f64) -> f64 {
    width + 2.0 / (1.0 - level) * outside
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn band_multipliers_match_the_normal_table() {
        for (level, multiplier) in
            [(0.95, 1.959_963_984_540_054), (0.5, 0.674_489_750_196_081_7), (0.2, 0.253_347_103_135_799_7)]
        {
            assert!((band_multiplier(level) - multiplier).abs() < 1e-14);
        }
    }

    #[test]
    fn quantiles_and_tails_match_their_tables() {
        assert!((normal_quantile(0.025) + 1.959_963_984_540_054).abs() < 1e-14);
        assert!((student_quantile(1e-5, 3.0) + 47.927_728_375_933_9).abs() < 1e-11);
        assert!((chi_squared_tail(3.0, 2.0) - (-1.5f64).exp()).abs() < 1e-14);
        assert_eq!([5e-324, f64::INFINITY].map(|x| chi_squared_tail(x, 2.0)), [1.0, 0.0]);
        assert!(normal_quantile(1.5).is_nan() && student_quantile(0.5, 0.0).is_nan());
    }

    #[test]
    fn the_hellinger_distance_keeps_its_digits_near_zero() {
        // Equal sd: d² = 1 − exp(−δ²/8).
        assert!((hellinger((0.0, 1.0), (1e-12, 1.0)) * 8f64.sqrt() / 1e-12 - 1.0).abs() < 1e-9);
        assert!((hellinger((0.0, 1.0), (0.0, 2.0)) - (1.0 - 0.8f64.sqrt()).sqrt()).abs() < 1e-15);
    }
}
