//! Expectations, rates and coverage on known truths.

use gpscope::numeric::watch::Watch;
use gpscope::study::scale::rates::{RateTable, Rates};
use gpscope::study::scale::thinning::{Curve, Thinning};
use gpscope::study::scale::{Estimator, Scenario};
use gpscope::study::{Cache, Study};
use gpscope::truth::{Design, Family, Truth};
use gpscope::{Kernel, Mean};

use crate::support::draws::{of_family, simulated, with_prior};
use crate::support::json;

fn rates(scenario: Scenario, sizes: &[usize], paths: usize) -> RateTable {
    Rates::asked(scenario, sizes.to_vec(), paths).answer(&Cache::default(), &Watch::default()).unwrap()
}

fn thinned(scenario: &Scenario) -> Curve {
    Thinning::at(scenario, 8).answer(&Cache::default(), &Watch::default()).unwrap()
}

#[test]
fn expectations_and_single_paths_have_the_slopes_of_the_rates_table() {
    // The slopes of E σ̂² by ML, CV and ICV, then of the ratio for none, ML, CV and ICV.
    let table = [
        (0.2, [0.6, 0.6, 0.6], [0.6, 0.0, 0.0, 0.0]),
        (0.5, [0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0]),
        (0.8, [-0.6, -0.6, -0.6], [-0.6, 0.0, 0.0, 0.0]),
        (1.2, [-1.0, -1.4, -1.4], [-1.4, -0.4, 0.0, 0.0]),
        (1.5, [-1.0, -2.0, -2.0], [-2.0, -1.0, 0.0, 0.0]),
        (1.8, [-1.0, -2.0, -2.6], [-2.6, -1.6, -0.6, 0.0]),
    ];
    for (smoothness, scales, ratios) in table {
        let (exact, path) =
            (rates(Scenario::plain(smoothness, 1), &[1 << 19, 1 << 20], 0), thinned(&Scenario::plain(smoothness, 1)));
        for (estimator, wanted) in Estimator::SCALES.into_iter().zip(scales) {
            assert!((exact.theory[estimator].slope.unwrap() - wanted).abs() < 1e-12);
            assert!(
                (exact.measured[estimator].slope.unwrap() - wanted).abs() < 2e-3,
                "s = {smoothness}, {estimator:?}"
            );
            assert!((path.slope(estimator).unwrap() - wanted).abs() < 0.06, "s = {smoothness}, {estimator:?}");
        }
        for (estimator, wanted) in Estimator::ALL.into_iter().zip(ratios) {
            assert!((exact.theory[estimator].ratio_slope.unwrap() - wanted).abs() < 1e-12);
            assert!(
                (exact.measured[estimator].ratio_slope.unwrap() - wanted).abs() < 2e-3,
                "s = {smoothness}, {estimator:?}"
            );
        }
    }
}

#[test]
fn simulation_agrees_with_the_exact_expectations() {
    let mut noisy = Scenario { noise: 0.1, design: Design::Random, ..with_prior(Kernel::Matern(1.5), 0.7) };
    (noisy.model.nugget, noisy.model.mean) = (Some(0.01), Mean::Reml);
    let mut shifted = Scenario { design: Design::Clustered, ..of_family(Family::OrnsteinUhlenbeck) };
    shifted.model.mean = Mean::Given(0.3);
    let plain = [0.2, 0.5, 0.9, 1.1, 1.8, 2.5].map(|smoothness| Scenario::plain(smoothness, 1));
    for scenario in plain.into_iter().chain([with_prior(Kernel::IntegratedBrownian, 1.3), noisy, shifted]) {
        let row = rates(scenario.clone(), &[24], 3000).rows.remove(0);
        for estimator in Estimator::SCALES {
            let simulated = row.simulated.unwrap()[estimator];
            assert!(
                (simulated.mean.unwrap() - row.expected[estimator].unwrap()).abs() < 4.0 * simulated.se.unwrap(),
                "{scenario:?}"
            );
            assert!(simulated.se.unwrap() < 0.03 * simulated.mean.unwrap());
            assert!(
                (simulated.mean_ratio.unwrap() / row.mean_ratio[estimator].unwrap() - 1.0).abs() < 0.1,
                "{scenario:?}"
            );
        }
    }
}

#[test]
fn the_unscaled_band_holds_its_level_when_the_prior_is_true() {
    for level in [0.5, 0.95] {
        let mut scenario = Scenario::plain(0.5, 1);
        scenario.model.level = level;
        let unscaled = simulated(scenario, 256, 100)[Estimator::None];
        assert!((unscaled.coverage.unwrap() - level).abs() < 0.006 && (unscaled.rms_z.unwrap() - 1.0).abs() < 0.01);
    }
}

#[test]
fn the_matched_band_holds_94_to_96_percent_at_every_smoothness() {
    for design in [Design::Even, Design::Random] {
        for smoothness in (0..10).map(|step| 0.1 + 0.2 * f64::from(step)) {
            let all = simulated(Scenario { design, ..Scenario::plain(smoothness, 1) }, 1024, 120);
            assert!(
                (0.94..=0.96).contains(&all[Estimator::Matched].coverage.unwrap()),
                "s = {smoothness}, {design:?}: {all:?}"
            );
        }
    }
    assert!(simulated(Scenario::plain(0.1, 1), 1024, 20)[Estimator::Cv].coverage.unwrap() < 0.8);
}

#[test]
fn ml_and_cv_tend_to_the_quadratic_variation() {
    for (scenario, limit) in
        [(Scenario::plain(0.5, 1), 1.0), (of_family(Family::OrnsteinUhlenbeck), 0.1), (of_family(Family::Jump), 1.0)]
    {
        let (_, finest) = *thinned(&scenario).0.last().unwrap();
        for estimator in [Estimator::Ml, Estimator::Cv] {
            assert!((finest.scales[estimator].unwrap() / limit - 1.0).abs() < 0.02, "{scenario:?}");
        }
    }
}

#[test]
fn n_times_ml_tends_to_the_integral_of_the_squared_slope() {
    for truth in
        [Truth { family: Family::Smooth, smoothness: 0.5 }, Truth { family: Family::Weierstrass, smoothness: 1.6 }]
    {
        let (n, finest) = *thinned(&Scenario { truth, ..Scenario::plain(0.5, 1) }).0.last().unwrap();
        let energy = gpscope::truth::expected::slope_energy(truth).unwrap();
        assert!((n as f64 * finest.scales[Estimator::Ml].unwrap() / energy - 1.0).abs() < 1e-4, "{truth:?}");
    }
}

#[test]
fn a_curve_stops_at_rounding_and_its_slope_leaves_that_out() {
    let curve = thinned(&with_prior(Kernel::Matern(2.5), 2.9));
    let from = curve.rounding_from(Estimator::Icv).unwrap();
    assert!((4096..=65_536).contains(&from), "{from}");
    assert!(curve.of(Estimator::Icv).all(|(n, scale)| n < from || scale.is_none()));
    assert!(curve.slope(Estimator::Icv).unwrap() < -0.5);
    assert_eq!(thinned(&with_prior(Kernel::Matern(2.5), 1.5)).rounding_from(Estimator::Icv), None);
}

#[test]
fn theory_is_given_only_where_there_is_a_theorem() {
    assert!(json("rates --smoothness 0.7 --sizes 8,16 --design jittered", "")["theory"]["ml"]["slope"].is_number());
    for flags in ["--kernel matern32", "--design random", "--noise 0.1", "--truth weierstrass"] {
        let table = json(&format!("rates --smoothness 0.7 --sizes 8,16 {flags}"), "");
        assert!(table["theory"]["ml"]["slope"].is_null() && table["measured"]["ml"]["slope"].is_number(), "{flags}");
    }
}

#[test]
fn the_map_gives_the_numbers_of_rates() {
    let (map, rates) = (
        json("map --smoothness 0.35,1.25 --sizes 16,64 --paths 4", ""),
        json("rates --smoothness 1.25 --sizes 16,64 --paths 4", ""),
    );
    assert!(rates["rows"][1]["ratio"]["cv"].is_number());
    assert_eq!(map["columns"][1]["rows"], rates["rows"]);
}
