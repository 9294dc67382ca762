//! Small runs of the simulations in the `calibration` benchmark, and the smoothness estimate.

use std::sync::Arc;

use gpscope::gp::Response;
use gpscope::gp::smoothness::Smoothness;
use gpscope::numeric::stats::mean;
use gpscope::truth::Design;
use gpscope::{Data, Kernel, Mean, Model, Scale, Verdict};

use crate::support::draws::*;

fn count(wanted: Verdict, model: &Model, draw: impl Fn(&mut Random, u64) -> Data) -> usize {
    (0..20).filter(|&seed| verdict(draw(&mut Random::new(seed), seed), model) == wanted).count()
}

#[test]
fn data_from_the_fitted_family_are_calibrated() {
    let draw = |random: &mut Random, seed: u64| {
        from_prior(Kernel::Matern(0.5 + (seed % 3) as f64), 0.15, 0.1, vec![random.uniform(200)], random)
    };
    assert!(count(Verdict::Calibrated, &Model::default(), draw) >= 18);
}

#[test]
fn a_jump_is_uneven_and_so_is_growing_noise_until_it_is_mended() {
    assert!(count(Verdict::Uneven, &Model::default(), |random, _| with_jump(200, 0.05, random)) >= 18);
    let plain = Model { parts: gpscope::Parts::plain(), ..Model::default() };
    assert!(count(Verdict::Uneven, &plain, |random, _| with_tripling_noise(600, random)) >= 18);
    assert!(count(Verdict::Calibrated, &Model::default(), |random, _| with_tripling_noise(600, random)) >= 18);
}

#[test]
fn the_brownian_ml_band_is_faulted_on_the_right_side() {
    for (smoothness, wanted) in
        [(0.2, Verdict::Overconfident), (0.5, Verdict::Calibrated), (1.5, Verdict::Underconfident)]
    {
        let model = Model::interpolating(Kernel::Brownian, Scale::Ml);
        assert!(
            count(wanted, &model, |_, seed| series(even(1000), path(smoothness, 1000, seed).split_off(1))) >= 18,
            "{smoothness}"
        );
    }
}

#[test]
fn a_given_scale_is_judged_by_its_size() {
    for (scale, wanted) in [(0.5, Verdict::Overconfident), (1.0, Verdict::Calibrated), (2.0, Verdict::Underconfident)] {
        assert_eq!(
            verdict(
                series(even(500), path(0.5, 500, 1).split_off(1)),
                &Model::interpolating(Kernel::Brownian, Scale::Given(scale))
            ),
            wanted
        );
    }
}

#[test]
fn the_default_band_holds_unseen_points_of_rough_and_smooth_truths() {
    for smoothness in [0.2, 1.2, 1.8] {
        let share = mean(&[1, 2].map(|seed| default_coverage(smoothness, 400, Design::Even, seed)));
        assert!((0.9..=0.99).contains(&share), "{smoothness}: {share}");
    }
}

#[test]
fn the_smoothness_interval_holds_the_truth_on_even_and_on_random_points() {
    for (design, smoothnesses) in
        [(Design::Even, &[0.15, 0.5, 0.9, 1.3, 1.8, 2.4][..]), (Design::Random, &[0.2, 0.8, 1.5])]
    {
        for &smoothness in smoothnesses {
            let holds = |&seed: &u64| {
                let (truth, places) = (path(smoothness, 16 * 400, seed), design.places(400, 16, seed));
                let data = series(
                    places.iter().map(|&place| place as f64).collect(),
                    places.iter().map(|&place| truth[place]).collect(),
                );
                let found = Smoothness::of(&Response::new(Arc::new(data), Mean::Reml).unwrap()).unwrap();
                assert!(found.high - found.low < 0.4);
                (found.low..=found.high).contains(&smoothness)
            };
            let held = (0..100).filter(holds).count();
            assert!(held >= 88, "{design:?}, {smoothness}: {held}");
        }
    }
}

/// At λ = ∞ Matérn 1/2 is Brownian motion, which interpolates linearly.
#[test]
fn under_a_flat_kernel_exact_data_are_interpolated_and_rounded_ones_are_noise() {
    let kernel = gpscope::KernelChoice::Given(Kernel::Matern(0.5));
    let (model, x) = (Model { kernel, lengthscales: Some(vec![1e300]), ..Model::default() }, even(12));
    let fit = |round: fn(f64) -> f64| {
        gpscope::Fit::new(series(x.clone(), x.iter().map(|x| round(50.0 * (3.0 * x).sin())).collect()), &model).unwrap()
    };
    let (exact, rounded) = (fit(|y| y), fit(f64::round));
    let between = exact.predict(&gpscope::Points::along(vec![0.54]).unwrap()).unwrap()[0].mean;
    let linear = 50.0 * (0.52 * 1.5f64.sin() + 0.48 * 1.75f64.sin());
    assert!((between - linear).abs() < 1e-9 && exact.noise_variance() == Some(0.0));
    assert!(rounded.noise_variance().unwrap() > 100.0 && reported(&rounded)["band_set_by"] == "data");
}
