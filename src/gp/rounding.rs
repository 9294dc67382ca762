//! How coarsely the data were rounded.

use crate::numeric::{extent, largest_magnitude};

/// The step of the coarsest lattice that holds all the values, or 0 if they use a double in full.
/// It is found from differences, not from printed digits, so it follows a change of units or offset.
pub fn rounding_step(values: &[f64]) -> f64 {
    let Some((low, high)) = extent(values.iter().copied()).filter(|(low, high)| low < high) else {
        return 0.0;
    };
    let fuzz = 2.0 * f64::EPSILON * largest_magnitude(values);
    let mut distinct: Vec<f64> =
        values.iter().step_by(values.len().div_ceil(65_536)).copied().chain([low, high]).collect();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    // Two levels lie on a lattice whatever they are.
    if distinct.len() < 3 {
        return 0.0;
    }
    let mut gaps: Vec<f64> = distinct.windows(2).map(|w| w[1] - w[0]).collect();
    gaps.sort_by(f64::total_cmp);
    let span = high - low;
    let common = common_step(&gaps, fuzz).map(|step| span / (span / step).round());
    // Euclid's algorithm loses very fine steps, which in practice are decimal places.
    let decimals = (0..16).map(|k| 10f64.powi(span.log10().floor() as i32 - k));
    common.into_iter().chain(decimals).find(|&step| on_multiples(values, low, step, fuzz)).unwrap_or(0.0)
}

fn on_multiples(values: &[f64], origin: f64, step: f64, fuzz: f64) -> bool {
    step > 1e3 * fuzz && values.iter().all(|v| (v - origin - ((v - origin) / step).round() * step).abs() <= 4.0 * fuzz)
}

/// Euclid's algorithm on rising `gaps`, each known to `fuzz`. It gives up once the errors near the step.
fn common_step(gaps: &[f64], fuzz: f64) -> Option<f64> {
    let (mut step, mut error) = (*gaps.first()?, fuzz);
    for &gap in gaps {
        let (mut rest, mut rest_error) = (gap, fuzz);
        loop {
            let multiple = (rest / step).round();
            (rest, rest_error) = ((rest - multiple * step).abs(), rest_error + multiple * error);
            if rest_error * 1e4 > step {
                return None;
            }
            if rest <= rest_error {
                break;
            }
            ((step, error), (rest, rest_error)) = ((rest, rest_error), (step, error));
        }
        let count = (gap / step).round();
        (step, error) = (gap / count, fuzz / count);
    }
    Some(step)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(step: f64) -> Vec<f64> {
        (0..50).map(|i| (f64::from(i).sin() / step).round() * step).collect()
    }

    #[test]
    fn the_step_follows_units_and_offset() {
        for step in [0.25, 1e-2, 1e-4] {
            let converted: Vec<f64> = wave(step).iter().map(|v| v * 2.54 + 32.0).collect();
            assert!((rounding_step(&wave(step)) / step - 1.0).abs() < 1e-6);
            assert!((rounding_step(&converted) / (step * 2.54) - 1.0).abs() < 1e-6);
        }
        assert!((rounding_step(&wave(1e-10)) / 1e-10 - 1.0).abs() < 1e-3);
    }

    #[test]
    fn unrounded_values_have_no_step() {
        assert_eq!(rounding_step(&(0..50).map(|i| f64::from(i).sin()).collect::<Vec<_>>()), 0.0);
        assert_eq!(rounding_step(&[2.0, 2.0]), 0.0);
    }
}
