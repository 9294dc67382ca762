//! Paths have the covariance that they claim, and keep their shape.

use gpscope::numeric::stats::{mean, mean_square};
use gpscope::truth::{Design, Family, Sampler, Truth, Workspace};

use crate::support::draws::path;

/// c·[|x − y|^2s − Σₖ C(2s, k)·((−x)ᵏ·y^(2s−k) + (−y)ᵏ·x^(2s−k))], over k ≤ ℓ.
fn fractional_covariance(s: f64, x: f64, y: f64) -> f64 {
    let integrals = s as i32;
    let constant =
        (-1f64).powi(integrals + 1) * libm::tgamma(2.0 * s.fract() + 1.0) / (2.0 * libm::tgamma(2.0 * s + 1.0));
    let term = |k: i32| {
        let binomial: f64 = (0..k).map(|j| (2.0 * s - f64::from(j)) / f64::from(j + 1)).product();
        binomial * ((-x).powi(k) * y.powf(2.0 * s - f64::from(k)) + (-y).powi(k) * x.powf(2.0 * s - f64::from(k)))
    };
    constant * ((x - y).abs().powf(2.0 * s) - (0..=integrals).map(term).sum::<f64>())
}

/// A draw is linear in its normals, so its covariance is the sum of the outer products of its responses to each.
fn assert_covariance(truth: Truth, cells: usize, wanted: impl Fn(f64, f64) -> f64) {
    let mut workspace = Workspace::default();
    let sampler = Sampler::new(truth, cells, &mut workspace).unwrap();
    let respond = |mode: usize| {
        let mut drawn = 0..;
        sampler.draw(|| f64::from(drawn.next() == Some(mode)), &mut workspace)
    };
    let modes: Vec<Vec<f64>> = (0..sampler.normals()).map(respond).collect();
    let places = [1, 2, 3, cells / 3, cells - 1, cells];
    for (i, j) in places.into_iter().flat_map(|i| places.map(|j| (i, j))) {
        let [x, y] = [i, j].map(|place| place as f64 / cells as f64);
        let got: f64 = modes.iter().map(|mode| mode[i] * mode[j]).sum();
        assert!(
            (got - wanted(x, y)).abs() < 1e-8 * (wanted(x, x) * wanted(y, y)).sqrt(),
            "{truth:?} at {x}, {y}: {got} against {}",
            wanted(x, y)
        );
    }
}

#[test]
fn fractional_paths_and_their_integrals_have_exactly_the_stated_covariance() {
    for integrals in [0.0, 1.0, 2.0] {
        for (hurst, cells) in [(0.01, 64), (0.2, 37), (0.5, 4), (0.8, 200), (0.99, 50)] {
            let s = integrals + hurst;
            assert_covariance(Truth::fractional(s), cells, |x, y| fractional_covariance(s, x, y));
        }
    }
}

#[test]
fn the_ornstein_uhlenbeck_path_has_exactly_its_covariance() {
    let truth = Truth { family: Family::OrnsteinUhlenbeck, smoothness: 0.5 };
    assert_covariance(truth, 40, |x, y| ((-0.2 * (x - y).abs()).exp() - (-0.2 * (x + y)).exp()) / 4.0);
}

#[test]
fn every_hurst_exponent_has_an_embedding() {
    let mut workspace = Workspace::default();
    for hundredths in (1..300).filter(|hundredths| hundredths % 100 != 0) {
        for cells in [5, 4096] {
            assert!(
                Sampler::new(Truth::fractional(f64::from(hundredths) / 100.0), cells, &mut workspace).is_ok(),
                "{hundredths}"
            );
        }
    }
}

#[test]
fn the_finest_grid_is_right_at_the_ends_of_the_range() {
    let cells = 1 << 21;
    for s in [0.01, 0.99, 1.01, 1.99] {
        // Third differences have a short memory for every s here, so one path measures their variance well.
        let (values, stride) = (path(s, cells, 1), if s > 1.5 { 16 } else { 1 });
        let differences: Vec<f64> = (0..cells - 3 * stride)
            .map(|i| values[i + 3 * stride] - 3.0 * (values[i + 2 * stride] - values[i + stride]) - values[i])
            .collect();
        let weights = [-1.0, 3.0, -3.0, 1.0];
        let on_whole_numbers: f64 = (0..16)
            .map(|k| weights[k / 4] * weights[k % 4] * fractional_covariance(s, (k / 4 + 1) as f64, (k % 4 + 1) as f64))
            .sum();
        let wanted = on_whole_numbers * (stride as f64 / cells as f64).powf(2.0 * s);
        assert!((mean_square(&differences) / wanted - 1.0).abs() < 0.02, "s = {s}");
    }
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let centred = |values: &[f64]| values.iter().map(|value| value - mean(values)).collect::<Vec<_>>();
    let (a, b) = (centred(a), centred(b));
    a.iter().zip(&b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64 / (mean_square(&a) * mean_square(&b)).sqrt()
}

#[test]
fn a_path_keeps_its_shape_as_smoothness_and_grid_change_but_not_as_the_seed_does() {
    let steps = |s: f64, cells: usize, seed: u64| {
        let values = path(s, cells, seed);
        (0..256).map(|i| values[(i + 1) * cells / 256] - values[i * cells / 256]).collect::<Vec<_>>()
    };
    assert_eq!(steps(0.6, 4096, 1), steps(0.6, 4096, 1));
    assert!(correlation(&steps(0.6, 4096, 1), &steps(0.65, 4096, 1)) > 0.98);
    assert!(correlation(&steps(0.6, 4096, 1), &steps(0.6, 65_536, 1)) > 0.97);
    assert!(correlation(&steps(1.6, 4096, 1), &steps(1.65, 65_536, 1)) > 0.98);
    assert!(correlation(&steps(0.6, 4096, 1), &steps(0.6, 4096, 2)).abs() < 0.3);
}

#[test]
fn the_weierstrass_function_equals_its_sum() {
    let values = Sampler::new(Truth { family: Family::Weierstrass, smoothness: 1.3 }, 1000, &mut Workspace::default())
        .unwrap()
        .draw(|| 0.0, &mut Workspace::default());
    for place in [0, 1, 333, 1000] {
        let term = |k: f64| {
            3f64.powf(-1.3 * k) * ((std::f64::consts::TAU * 3f64.powf(k) * place as f64 / 1000.0 + k).sin() - k.sin())
        };
        assert!((values[place] - (0..24).map(|k| term(f64::from(k))).sum::<f64>()).abs() < 1e-12);
    }
}

#[test]
fn designs_take_distinct_points_of_the_grid() {
    for design in [Design::Even, Design::Jittered, Design::Random, Design::Clustered] {
        for (n, refinement) in [(1, 2), (2, 16), (100, 2), (100, 5), (500, 64)] {
            let places = design.places(n, refinement, 7);
            assert!(
                places.len() == n
                    && places[0] > 0
                    && places[n - 1] <= n * refinement
                    && places.is_sorted_by(|a, b| a < b),
                "{design:?}"
            );
        }
        assert_eq!(
            design.places(50, 64, 7),
            design.places(50, 16, 7).iter().map(|place| 4 * place).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_sum_of_kernels_is_that_and_starts_at_zero() {
    let sampler =
        Sampler::new(Truth { family: Family::KernelSum, smoothness: 1.5 }, 100, &mut Workspace::default()).unwrap();
    let mut weights = (1..).map(|i| f64::from(i).sin());
    let path = sampler.draw(|| weights.next().unwrap(), &mut Workspace::default());
    let kernel = |a: f64, b: f64| (1.0 + 3f64.sqrt() * (a - b).abs()) * (-3f64.sqrt() * (a - b).abs()).exp();
    let centre = |i: u32| (f64::from(i) * (5f64.sqrt() - 1.0) / 2.0).fract();
    let sum = |x: f64| (1..=10).map(|i| f64::from(i).sin() * kernel(x, centre(i))).sum::<f64>();
    for (place, value) in path.iter().enumerate() {
        let x = place as f64 / 100.0;
        assert!((value - (sum(x) - sum(0.0) * kernel(x, 0.0))).abs() < 1e-12);
    }
    assert_eq!((path[0], sampler.normals()), (0.0, 10));
}
