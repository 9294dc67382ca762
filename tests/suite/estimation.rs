//! The search: what it finds, how it names limits, and what it must not depend on.

use gpscope::numeric::spaced;
use gpscope::{
    Criterion, Data, Diagnosis, Error, Fit, Geometry, Kernel, KernelChoice, Mean, Model, Points, Scale, Status, Verdict,
};

use crate::support::draws::{Random, even, from_prior, noisy_wave, series};
use crate::support::json;

fn papers(kernel: Kernel) -> Model {
    Model::interpolating(kernel, Scale::Given(1.0))
}

fn given(kernel: Kernel) -> Model {
    Model { kernel: KernelChoice::Given(kernel), ..Model::default() }
}

fn lengthscale(data: Data, model: &Model) -> (Option<f64>, Status) {
    Fit::new(data, model).unwrap().lengthscales()[0]
}

fn codes(fit: &Fit) -> Vec<&'static str> {
    Diagnosis::of(fit).unwrap().findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn the_paper_s_example_and_its_nearly_constant_cousins_have_their_estimates() {
    for (order, bump, wanted) in [(2.5, 0.1, 4.019), (2.5, 1e-3, 44.32), (2.5, 1e-6, 1414.0), (0.5, 1e-6, 3.2e12)] {
        let (value, status) =
            lengthscale(series(vec![1.0, 1.2, 2.0], vec![1.0, 1.0, 1.0 + bump]), &papers(Kernel::Matern(order)));
        assert!(status == Status::Found && (value.unwrap() / wanted - 1.0).abs() < 1e-3, "{value:?} against {wanted}");
    }
}

#[test]
fn results_do_not_depend_on_row_order_units_or_offset() {
    for seed in 0..36 {
        let mut random = Random::new(seed);
        let (inputs, n) = (1 + usize::from(seed % 4 == 3), 25 + random.below(20));
        let columns: Vec<Vec<f64>> = (0..inputs).map(|_| random.uniform(n)).collect();
        let step = random.pick(&[1e-9, 1e-3]);
        let y: Vec<f64> = (0..n)
            .map(|i| {
                (((7.0 * columns[0][i]).sin() + 3.0 * columns[inputs - 1][i].powi(2) + 0.1 * random.normal()) / step)
                    .round()
                    * step
            })
            .collect();
        let kernel = random.pick(&[
            KernelChoice::Auto,
            KernelChoice::Given(Kernel::Matern(1.5)),
            KernelChoice::Given(Kernel::InverseQuadratic),
        ]);
        let model = Model {
            kernel,
            mean: random.pick(&[Mean::Ml, Mean::Reml]),
            geometry: random.pick(&[Geometry::Product, Geometry::Radial]),
            ..Model::default()
        };
        let fit = |columns: Vec<Vec<f64>>, y: Vec<f64>| {
            Fit::new(Data::new(Points::new(columns).unwrap(), y).unwrap(), &model).unwrap()
        };
        let band = |fit: &Fit, at: f64| fit.predict(&Points::new(vec![vec![at]; inputs]).unwrap()).unwrap()[0];
        let original = fit(columns.clone(), y.clone());
        let reversed = |values: &Vec<f64>| values.iter().rev().copied().collect::<Vec<_>>();
        assert_eq!(
            band(&fit(columns.iter().map(reversed).collect(), reversed(&y)), 0.4),
            band(&original, 0.4),
            "seed {seed}"
        );
        let (across, up) = (10f64.powf(random.between(-30.0, 30.0)), 10f64.powf(random.between(-200.0, 200.0)));
        let converted = fit(
            columns.iter().map(|column| column.iter().map(|x| (x + 50.0) * across).collect()).collect(),
            y.iter().map(|y| (y - 300.0) * up).collect(),
        );
        let (before, after) = (band(&original, 0.4), band(&converted, 50.4 * across));
        assert!(
            (after.sd_y.unwrap() / up / before.sd_y.unwrap() - 1.0).abs() < 1e-3,
            "seed {seed}: {before:?} {after:?}"
        );
        assert!((after.mean / up + 300.0 - before.mean).abs() < 1e-3 * before.sd_y.unwrap(), "seed {seed}");
        for (a, b) in original.lengthscales().iter().zip(converted.lengthscales()) {
            assert!(
                a.1 == b.1 && a.0.zip(b.0).is_none_or(|(a, b)| (b / across / a - 1.0).abs() < 1e-2),
                "seed {seed}: {a:?} {b:?}"
            );
        }
        assert_eq!(Diagnosis::of(&original).unwrap().verdict, Diagnosis::of(&converted).unwrap().verdict);
    }
}

#[test]
fn an_estimate_without_noise_follows_a_change_of_units() {
    for kernel in [Kernel::Matern(0.5), Kernel::Matern(2.5), Kernel::Matern(0.8), Kernel::Gaussian] {
        let estimate = |across: f64, up: f64| {
            let data = series(
                even(6).iter().map(|x| x * across).collect(),
                even(6).iter().map(|x| (2.0 + 1e-3 * (3.0 * x).sin()) * up).collect(),
            );
            lengthscale(data, &Model::interpolating(kernel, Scale::Given(up * up))).0.unwrap() / across
        };
        assert!((estimate(3.7e-12, 4.1e90) / estimate(1.0, 1.0) - 1.0).abs() < 1e-4, "{kernel}");
    }
}

#[test]
fn no_grid_of_parameters_beats_the_search() {
    for seed in 0..24 {
        let mut random = Random::new(seed);
        // Two waves and noise give the likelihood several peaks.
        let (x, fast, noise) = (random.sorted(30), random.between(20.0, 70.0), random.pick(&[0.01, 0.1, 0.5]));
        let data = series(
            x.clone(),
            x.iter().map(|x| (4.0 * x).sin() + 0.4 * (fast * x).sin() + noise * random.normal()).collect(),
        );
        let model = given(random.pick(&[Kernel::Matern(0.5), Kernel::Matern(2.5), Kernel::Gaussian]));
        let found = Fit::new(data.clone(), &model).unwrap().log_likelihood().unwrap();
        for (lengthscale, nugget) in
            spaced(-2.5, 1.5, 17).into_iter().flat_map(|l| spaced(-5.0, 1.0, 13).into_iter().map(move |n| (l, n)))
        {
            let fixed = Model {
                lengthscales: Some(vec![10f64.powf(lengthscale)]),
                nugget: Some(10f64.powf(nugget)),
                ..model.clone()
            };
            assert!(
                Fit::new(data.clone(), &fixed).unwrap().log_likelihood().unwrap() <= found + 1e-6,
                "seed {seed}: {fixed:?}"
            );
        }
    }
}

#[test]
fn parameters_are_recovered_from_a_draw() {
    let mut random = Random::new(1);
    let data = from_prior(Kernel::Matern(1.0), 0.02, 0.02, vec![even(480)], &mut random);
    let fit = Fit::new(data, &Model { kernel: KernelChoice::Matern, ..Model::default() }).unwrap();
    assert!(
        (fit.kernel().smoothness() - 1.0).abs() < 0.25 && (fit.lengthscales()[0].0.unwrap() / 0.02 - 1.0).abs() < 0.4
    );
    let (x, y) = noisy_wave(3000, 1);
    for model in [given(Kernel::Matern(2.5)), Model { criterion: Criterion::Cv, ..given(Kernel::Matern(1.5)) }] {
        assert!(
            (Fit::new(series(x.clone(), y.clone()), &model).unwrap().noise_variance().unwrap() / 0.01 - 1.0).abs()
                < 0.15
        );
    }
}

#[test]
fn an_input_that_does_not_matter_is_named_and_the_band_stays() {
    let mut random = Random::new(2);
    let inputs: Vec<Vec<f64>> = (0..3).map(|_| random.uniform(300)).collect();
    let y = (0..300).map(|i| (6.0 * inputs[0][i]).sin() * inputs[2][i]).collect();
    let fit = Fit::new(Data::new(Points::new(inputs).unwrap(), y).unwrap(), &given(Kernel::Matern(1.5))).unwrap();
    assert_eq!(
        fit.lengthscales().iter().map(|entry| entry.1).collect::<Vec<_>>(),
        [Status::Found, Status::Unbounded, Status::Found]
    );
    assert!(codes(&fit).contains(&"irrelevant-input"));
    assert!(fit.predict(&Points::new(vec![vec![0.5]; 3]).unwrap()).unwrap()[0].sd > Some(0.0));
}

#[test]
fn limits_are_told_apart() {
    let zigzag = series(even(12), (0..12).map(|i| f64::from(i % 2) - 0.5).collect());
    assert_eq!(lengthscale(zigzag, &papers(Kernel::Matern(1.5))), (None, Status::Vanishing));
    // Under `reml`, Matérn 1/2 tends to the Brownian kernel, and the band stays.
    let bend = series(even(30), even(30).iter().map(|x| x.exp()).collect());
    let (harmless, brownian) = [Kernel::Matern(0.5), Kernel::Brownian]
        .map(|kernel| Fit::new(bend.clone(), &Model { nugget: Some(0.0), ..given(kernel) }).unwrap())
        .into();
    assert_eq!(harmless.lengthscales(), [(None, Status::Unbounded)]);
    let sd = |fit: &Fit| fit.predict(&Points::along(vec![0.51]).unwrap()).unwrap()[0].sd.unwrap();
    assert!((sd(&harmless) / sd(&brownian) - 1.0).abs() < 1e-6);
    // Past 100 rows there is no arbitrary precision.
    let smooth = series(even(150), even(150).iter().map(|x| (3.0 * x).sin()).collect());
    assert_eq!(lengthscale(smooth.clone(), &papers(Kernel::Gaussian)), (None, Status::BeyondPrecision));
    assert_eq!(
        Fit::new(smooth, &Model { lengthscales: Some(vec![1.0]), ..papers(Kernel::Gaussian) }).unwrap_err(),
        Error::BeyondPrecision
    );
}

#[test]
fn exact_structure_is_named_even_through_decimal_rounding() {
    let x: Vec<f64> = (1..=9).map(|i| f64::from(i) / 10.0).collect();
    let of =
        |f: fn(f64) -> f64| series(x.clone(), x.iter().map(|&x| format!("{:.6}", f(x)).parse().unwrap()).collect());
    let estimating = |kernel| Model::interpolating(kernel, Scale::Ml);
    let cases = [
        (of(|x| 0.7 + 0.3 * x), Model { mean: Mean::Linear(0.0, 0.3), ..papers(Kernel::Gaussian) }, "constant", 0.865),
        (of(|x| 0.7 + 0.3 * x), estimating(Kernel::Matern(1.5)), "polynomial", 0.865),
        (of(|x| 0.7 + 0.3 * x), Model::default(), "polynomial", 0.865),
        (of(|x| x * x), estimating(Kernel::Gaussian), "polynomial", 0.3025),
        (series(even(29), even(29).iter().map(|x| x * x).collect()), Model::default(), "polynomial", 0.3025),
    ];
    for (data, model, code, mean) in cases {
        let fit = Fit::new(data, &model).unwrap();
        let band = fit.predict(&Points::along(vec![0.55]).unwrap()).unwrap()[0];
        assert_eq!((Diagnosis::of(&fit).unwrap().verdict, codes(&fit), band.sd), (Verdict::IllPosed, vec![code], None));
        assert!((band.mean - mean).abs() < 1e-12);
    }
    // Four points on a line are the edge: the objective has a finite limit, which the search must meet, and the band still collapses.
    let edge =
        Fit::new(series(vec![0.0, 1.0, 2.0, 3.0], vec![1.0, 3.0, 5.0, 7.0]), &estimating(Kernel::Matern(1.5))).unwrap();
    assert_eq!(Diagnosis::of(&edge).unwrap().verdict, Verdict::IllPosed);
    assert_eq!(lengthscale(of(|x| 0.7 + 0.3 * x), &papers(Kernel::Matern(1.5))).1, Status::Found);
    assert!(
        codes(&Fit::new(of(|x| 5.0 + 1e-4 * x * x), &papers(Kernel::Matern(1.5))).unwrap())
            .contains(&"nearly-constant")
    );
}

#[test]
fn with_a_nugget_the_variance_on_constant_data_tends_to_eta_over_n_plus_eta() {
    let fit = Fit::new(
        series(vec![1.0, 1.2, 2.0], vec![1.0; 3]),
        &Model { nugget: Some(1e-4), ..papers(Kernel::Matern(2.5)) },
    )
    .unwrap();
    let sd = fit.predict(&Points::along(vec![1.6]).unwrap()).unwrap()[0].sd.unwrap();
    assert!((sd * sd / (1e-4 / 3.0001) - 1.0).abs() < 1e-6);
}

#[test]
fn the_data_fit_of_constant_data_tends_to_its_limit() {
    for (kernel, table, wanted) in [
        ("gaussian", "1,2\n1.2,2\n2,2", Some(6.0)),
        ("inverse-quadratic", "1,2\n1.2,2\n2,2", Some(4.8)),
        ("inverse-quadratic", "1,3\n2,3\n3,3\n5,3\n6,3\n9,3\n11,3", None),
    ] {
        let curves =
            json(&format!("profile - --kernel {kernel} --mean 0 --nugget 0 --scale 1 --lengthscales 1e9"), table);
        let limit = curves["data_fit_limit"].as_f64().unwrap();
        assert!(
            (curves["rows"][0]["data_fit"].as_f64().unwrap() / limit - 1.0).abs() < 1e-9
                && wanted.is_none_or(|wanted| (limit - wanted).abs() < 1e-12)
        );
    }
}

/// A slope is the limit of two values close together, which checks each kernel's derivatives.
#[test]
fn an_observed_slope_acts_as_two_close_values() {
    for kernel in ["matern32", "matern52", "matern:1.8", "gaussian", "inverse-quadratic"] {
        let model = format!(
            "predict - --kernel {kernel} --mean 0 --nugget 0 --scale 1 --lengthscale 0.7 --at 0.8 --at 0.1 --x x --y y"
        );
        let by_slope = json(&format!("{model} --slope dy"), "x,y,dy\n0.5,1,2\n1,0,-1\n1.4,0.3,\n");
        let by_pairs = json(&model, "x,y\n0.5,1\n0.50000001,1.00000002\n1,0\n1.00000001,-0.00000001\n1.4,0.3\n");
        for pointer in ["/rows/0/mean", "/rows/0/sd", "/rows/1/mean", "/rows/1/sd"] {
            let [a, b] = [&by_slope, &by_pairs].map(|answer| answer.pointer(pointer).unwrap().as_f64().unwrap());
            assert!((a - b).abs() < 1e-6, "{kernel} {pointer}: {a} against {b}");
        }
    }
}

#[test]
fn rounding_sets_a_floor_under_the_noise_and_says_so() {
    let rounded = series(even(60), even(60).iter().map(|x| (100.0 * (2.0 * x).sin()).round() / 100.0).collect());
    let fit = Fit::new(rounded, &Model::default()).unwrap();
    assert!((1.0..1.6).contains(&(fit.noise_variance().unwrap() * 12.0 / 1e-4 + 1e-9)), "{:?}", fit.noise_variance());
    let whole = Fit::new(
        series((0..30).map(f64::from).collect(), (0..30).map(|i| (f64::from(i * i) / 3.7).round()).collect()),
        &Model::default(),
    )
    .unwrap();
    assert!(codes(&whole).contains(&"rounding") && whole.noise_variance().unwrap() >= 0.999 / 12.0);
}

#[test]
fn rows_that_only_repeat_do_not_narrow_the_band() {
    let (x, y) = noisy_wave(50, 3);
    let band = |copies: usize| {
        Fit::new(series(x.repeat(copies), y.repeat(copies)), &Model::default())
            .unwrap()
            .predict(&Points::along(vec![20.0]).unwrap())
            .unwrap()
    };
    assert_eq!(band(2), band(1));
}

#[test]
fn a_narrow_valley_where_a_smooth_kernel_meets_the_rounding_is_not_stepped_over() {
    let x = spaced(0.0, 1.0, 30);
    let data = series(x.clone(), x.iter().map(|x| (6.0 * x).sin() + if *x == 1.0 { 1e-8 } else { 0.0 }).collect());
    let model = Model { nugget: Some(1e-35), ..given(Kernel::Gaussian) };
    let at = |lengthscales| {
        Fit::new(data.clone(), &Model { lengthscales, ..model.clone() }).unwrap().log_likelihood().unwrap()
    };
    let found = at(None);
    assert!(spaced(-1.0, 0.5, 40).into_iter().all(|power| at(Some(vec![10f64.powf(power)])) <= found + 1e-6));
}

#[test]
fn many_lengthscales_on_few_rows_do_not_flatter_the_band() {
    let (mut held, mut flagged) = (0, 0);
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let mut noise = |n: usize| {
            (
                Points::new((0..12).map(|_| random.uniform(n)).collect()).unwrap(),
                (0..n).map(|_| random.normal()).collect::<Vec<_>>(),
            )
        };
        let ((points, y), (unseen, truth)) = (noise(40), noise(200));
        let fit = Fit::new(Data::new(points, y).unwrap(), &given(Kernel::Matern(2.5))).unwrap();
        held += fit
            .predict(&unseen)
            .unwrap()
            .iter()
            .zip(truth)
            .filter(|(band, y)| band.lower < Some(*y) && Some(*y) < band.upper)
            .count();
        flagged += usize::from(codes(&fit).contains(&"refit"));
    }
    assert!(held > 1080 && flagged >= 4, "{held} of 1,200 held, and {flagged} of 6 flagged");
}
