//! The verdict by reach, rows that share places, and the faults that leaving out one row hid.

use gpscope::{Data, Diagnosis, Fit, Kernel, KernelChoice, Model, Points, Reach, Scale, Status, Verdict};
use serde_json::Value;

use crate::support::draws::{Random, even, from_prior, noisy_wave, series, with_jump};
use crate::support::{csv, json, run, text};

fn given(kernel: Kernel) -> Model {
    Model { kernel: KernelChoice::Given(kernel), ..Model::default() }
}

fn report(fit: &Fit) -> Value {
    serde_json::to_value(Diagnosis::of(fit).unwrap()).unwrap()
}

fn sd_at(fit: &Fit, at: &[f64]) -> f64 {
    fit.predict(&Points::new(at.iter().map(|&x| vec![x]).collect()).unwrap()).unwrap()[0].sd_y.unwrap()
}

#[test]
fn sound_data_are_calibrated_at_every_reach() {
    let mut calibrated = [0; 3];
    for seed in 0..20 {
        let (kernel, mut random) = (Kernel::Matern(0.5 + (seed % 3) as f64), Random::new(seed));
        let data = from_prior(kernel, 0.15, 0.1, vec![random.uniform(200)], &mut random);
        let diagnosis = Diagnosis::of(&Fit::new(data, &given(kernel)).unwrap()).unwrap();
        for (count, reach) in calibrated.iter_mut().zip([Reach::Between, Reach::Gap, Reach::Ahead]) {
            *count += usize::from(diagnosis.verdict_for(reach) == Some(Verdict::Calibrated));
        }
    }
    assert!(calibrated.iter().all(|&count| count >= 17), "{calibrated:?}");
}

#[test]
fn each_place_gets_its_reach_and_untested_hides_no_failure() {
    let x: Vec<f64> = (0..300).filter(|i| !(100..120).contains(i)).map(f64::from).collect();
    let data = from_prior(Kernel::Matern(1.5), 8.0, 0.1, vec![x], &mut Random::new(1));
    let outlook = |model: &Model, at: &[f64]| {
        Diagnosis::of(&Fit::new(data.clone(), model).unwrap())
            .unwrap()
            .at(&Points::along(at.to_vec()).unwrap())
            .unwrap()
    };
    let (model, places) = (given(Kernel::Matern(1.5)), [50.5, 110.0, 300.0, -40.0, 900.0]);
    let all = outlook(&model, &places);
    assert_eq!(all.reaches, [Reach::Between, Reach::Gap, Reach::Ahead, Reach::Ahead, Reach::Untested]);
    assert_eq!((all.verdict, outlook(&model, &places[..4]).verdict), (Verdict::Untested, Verdict::Calibrated));
    let narrow = Model { scale: Scale::Given(0.1), nugget: Some(0.01), lengthscales: Some(vec![8.0]), ..model };
    assert_eq!(outlook(&narrow, &[900.0]).verdict, Verdict::Overconfident);
}

#[test]
fn a_forecast_that_misses_a_trend_is_faulted_and_predict_says_so() {
    let until_1991: Vec<&str> =
        include_str!("../../assets/co2.csv").lines().take_while(|line| !line.starts_with("1992")).collect();
    let output = run("predict - --plain --at 2001-06-01 --at 2100-01-01", &until_1991.join("\n"));
    let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
    let reaches: Vec<&str> = stdout.lines().filter_map(|line| line.rsplit(',').next()).collect();
    assert_eq!(reaches, ["reach", "ahead", "untested"]);
    assert!(["Overconfident", "too narrow", "untested"].iter().all(|word| stderr.contains(word)), "{stderr}");
}

#[test]
fn a_gap_is_tested_at_its_own_width() {
    // A band that suits the steps of a wave is far too wide across many of its cycles.
    let mut random = Random::new(2);
    let x: Vec<f64> = (0..3000).filter(|i| !(1400..1700).contains(i)).map(f64::from).collect();
    let y: Vec<f64> = x.iter().map(|x| (x / 3.0).sin() + 0.3 * random.normal()).collect();
    let model = given(Kernel::Brownian);
    let answer = report(&Fit::new(series(x, y), &model).unwrap());
    assert!(answer["reach"]["gap"]["distance"].as_f64() > Some(150.0));
    assert_eq!(
        (&answer["reach"]["gap"]["verdict"], &answer["verdict"]),
        (&"underconfident".into(), &answer["reach"]["gap"]["verdict"])
    );
}

#[test]
fn shared_places_are_found_and_plain_designs_have_none() {
    let mut random = Random::new(3);
    let mut places = |inputs: Vec<Vec<f64>>| {
        let y = (0..inputs[0].len()).map(|_| random.normal()).collect();
        let model =
            Model { lengthscales: Some(vec![0.3; inputs.len()]), nugget: Some(0.1), ..given(Kernel::Matern(1.5)) };
        report(&Fit::new(Data::new(Points::new(inputs).unwrap(), y).unwrap(), &model).unwrap())["places"]
            .as_u64()
            .unwrap()
    };
    let mut random = Random::new(4);
    let each =
        |values: Vec<f64>, times: usize| values.iter().flat_map(|&value| vec![value; times]).collect::<Vec<f64>>();
    let mut jittered =
        |values: Vec<f64>| values.iter().map(|x| x + 1e-3 * random.between(0.0, 1.0)).collect::<Vec<f64>>();
    assert_eq!(places(vec![even(12).repeat(5)]), 12);
    assert_eq!(places(vec![jittered(even(12).repeat(5))]), 12);
    assert_eq!(places(vec![jittered(even(4).repeat(12)), jittered(each(even(3), 16))]), 12);
    let measured = [jittered(each(even(10), 15)), jittered(each([0.3, 0.9, 0.1, 0.7, 0.5].repeat(2), 15))];
    assert_eq!(places([vec![even(15).repeat(10)], measured.to_vec()].concat()), 10);
    assert_eq!(places(vec![even(15).repeat(10), each(random.uniform(10), 15), each(random.uniform(10), 15)]), 10);
    assert_eq!(places(vec![even(10).repeat(10), each(even(10), 10)]), 100);
    assert_eq!(places(vec![random.uniform(60), each(vec![0.0, 1.0], 30)]), 60);
    assert_eq!(places(vec![even(40).iter().map(|x| 1e6f64.powf(*x)).collect()]), 40);
    assert!((0..40).all(|_| places(vec![random.uniform(30)]) == 30));
}

#[test]
fn the_cv_scale_leaves_out_whole_places() {
    let mut random = Random::new(5);
    let (x, offsets): (Vec<f64>, Vec<f64>) = (even(25).repeat(4), (0..25).map(|_| 0.3 * random.normal()).collect());
    let y: Vec<f64> = (0..100).map(|row| (6.0 * x[row]).sin() + offsets[row % 25] + 0.02 * random.normal()).collect();
    let model = Model { lengthscales: Some(vec![0.1]), nugget: Some(1e-3), ..given(Kernel::Matern(2.5)) };
    let mut sum = 0.0;
    for place in 0..25 {
        let (own, rest): (Vec<usize>, Vec<usize>) = (0..100).partition(|row| row % 25 == place);
        let rest = series(rest.iter().map(|&row| x[row]).collect(), rest.iter().map(|&row| y[row]).collect());
        let unscaled = Fit::new(rest, &Model { scale: Scale::Given(1.0), ..model.clone() }).unwrap();
        let band = unscaled.predict(&Points::along(vec![x[place]]).unwrap()).unwrap()[0];
        sum += own.iter().map(|&row| ((y[row] - band.mean) / band.sd_y.unwrap()).powi(2)).sum::<f64>();
    }
    let fit = Fit::new(series(x, y), &model).unwrap();
    let answer = report(&fit);
    assert!((answer["scales"]["cv"].as_f64().unwrap() / (sum / 100.0) - 1.0).abs() < 1e-9);
    assert!((answer["scale"].as_f64().unwrap() / (sum / 100.0) - 1.0).abs() < 1e-9);
    // The replicates still give the noise, and so the band at a place that is known.
    assert!((0.015..0.035).contains(&sd_at(&fit, &[0.4])));
}

#[test]
fn white_noise_keeps_its_band_at_the_data_and_is_said_to_have_no_skill() {
    for seed in 0..60 {
        let mut random = Random::new(seed);
        let data = series((0..1000).map(f64::from).collect(), (0..1000).map(|_| random.normal()).collect());
        let fit = Fit::new(data, &Model::default()).unwrap();
        assert!((0.9..1.1).contains(&sd_at(&fit, &[10.0])), "seed {seed}");
        assert!(seed > 3 || Diagnosis::of(&fit).unwrap().findings.iter().any(|finding| finding.code == "no-skill"));
    }
}

#[test]
fn the_order_of_the_columns_changes_nothing() {
    let mut random = Random::new(6);
    let x: Vec<Vec<f64>> = (0..3).map(|_| random.uniform(300)).collect();
    let y: Vec<f64> = (0..300).map(|i| (60.0 * x[1][i]).sin() + x[2][i] + 0.1 * random.normal()).collect();
    let [first, second] = [[0, 1, 2], [2, 0, 1]].map(|order| {
        let points = Points::new(order.iter().map(|&input| x[input].clone()).collect()).unwrap();
        report(&Fit::new(Data::new(points, y.clone()).unwrap(), &given(Kernel::Matern(2.5))).unwrap())
    });
    assert!((first["noise_variance"].as_f64().unwrap() / 0.01 - 1.0).abs() < 0.4);
    assert_eq!(
        (&first["lengthscales"][1]["value"], &first["verdict"]),
        (&second["lengthscales"][2]["value"], &second["verdict"])
    );
    for reach in ["between", "gap", "ahead"] {
        let [a, b] = [&first, &second].map(|answer| answer["reach"][reach]["interval_score"].as_f64().unwrap());
        assert!((a / b - 1.0).abs() < 1e-3, "{reach}: {a} against {b}");
    }
}

#[test]
fn an_input_whose_small_effect_few_runs_miss_keeps_a_band() {
    let (mut unbounded, mut held) = (0, 0);
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let x: Vec<Vec<f64>> = (0..4).map(|_| random.uniform(24)).collect();
        let f = |at: [f64; 4]| (4.0 * at[0]).sin() * at[1] + (5.0 * at[2]).cos() + 0.02 * at[3];
        let y = (0..24).map(|i| f([0, 1, 2, 3].map(|input| x[input][i]))).collect();
        let model = Model { nugget: Some(0.0), ..given(Kernel::Matern(2.5)) };
        let fit = Fit::new(Data::new(Points::new(x.clone()).unwrap(), y).unwrap(), &model).unwrap();
        if fit.lengthscales()[3].1 == Status::Unbounded {
            unbounded += 1;
            held += usize::from(2.0 * sd_at(&fit, &[x[0][0], x[1][0], x[2][0], (x[3][0] + 0.5) % 1.0]) > 0.01);
            assert!(report(&fit)["findings"].to_string().contains("no effect seen"));
        }
    }
    assert!(unbounded >= 3 && held == unbounded, "{held} of {unbounded}");
}

#[test]
fn copies_count_once_but_replicates_that_rounding_makes_equal_do_not() {
    let rows =
        |x: Vec<f64>, y: Vec<f64>| report(&Fit::new(series(x, y), &given(Kernel::Matern(1.5))).unwrap())["n"].clone();
    let (x, y) = noisy_wave(50, 3);
    let mut pasted = y.repeat(2);
    pasted[7] += 0.2;
    assert_eq!(rows(x.repeat(2), pasted), 51);
    let mut random = Random::new(7);
    assert_eq!(rows(x.repeat(3), y.repeat(3).iter().map(|y| (5.0 * y + random.normal()).round()).collect()), 150);
}

#[test]
fn one_more_row_does_not_flip_the_verdict_on_a_noisy_sine() {
    for noise in [0.03, 0.1, 0.3] {
        let mut random = Random::new(8);
        let y: Vec<f64> =
            (0..501).map(|i| (f64::from(i) * std::f64::consts::TAU / 12.0).sin() + noise * random.normal()).collect();
        for n in [500, 501] {
            let fit = Fit::new(series((0..n).map(|i| i as f64).collect(), y[..n].to_vec()), &Model::default()).unwrap();
            assert_eq!(Diagnosis::of(&fit).unwrap().verdict, Verdict::Calibrated, "{n} rows, noise {noise}");
        }
    }
}

#[test]
fn advice_is_given_only_where_following_it_helps() {
    let mut advised = 0;
    let (jump, (x, y)) = (with_jump(120, 0.0, &mut Random::new(9)), noisy_wave(120, 4));
    let jump = csv(&[jump.points().input(0).to_vec()], jump.y());
    for (flags, table) in [
        ("", &jump),
        ("--kernel matern12", &jump),
        ("--kernel matern32 --lengthscale 10 --nugget 0.01 --scale 100", &csv(&[x], &y)),
    ] {
        let score = |answer: &Value| answer["reach"]["between"]["interval_score"].as_f64().unwrap();
        let answer = json(&format!("fit - {flags}"), table);
        for finding in answer["findings"].as_array().unwrap() {
            let message = finding["message"].as_str().unwrap();
            let Some((flag, _)) = message.strip_prefix("Try ").and_then(|rest| rest.split_once(':')) else {
                assert!(!message.contains(" --"), "{message}");
                continue;
            };
            assert!(score(&json(&format!("fit - {flags} {flag}"), table)) < score(&answer), "{flags}: {message}");
            advised += 1;
        }
    }
    assert!(advised > 0);
}

#[test]
fn no_test_speaks_for_a_place_off_a_thin_cloud_or_between_a_few_runs() {
    let mut random = Random::new(10);
    let along = random.uniform(100);
    let beside = along.iter().map(|x| x + 0.02 * random.normal()).collect();
    let runs = [0.1, 0.4, 0.5, 0.9].repeat(25);
    for (second, on, off) in [(beside, 0.5, 0.65), (runs, 0.4, 0.45)] {
        let y = along.iter().map(|x| (4.0 * x).sin() + 0.05 * random.normal()).collect();
        let data = Data::new(Points::new(vec![along.clone(), second]).unwrap(), y).unwrap();
        let diagnosis = Diagnosis::of(&Fit::new(data, &given(Kernel::Matern(2.5))).unwrap()).unwrap();
        let reaches = diagnosis.at(&Points::new(vec![vec![0.5, 0.5], vec![on, off]]).unwrap()).unwrap().reaches;
        assert_eq!(reaches, [Reach::Between, Reach::Untested]);
    }
}

#[test]
fn a_curve_that_has_not_yet_turned_is_not_vouched_for_ahead() {
    for seed in 0..8 {
        let mut random = Random::new(seed);
        let data = series(even(150), even(150).iter().map(|x| (2.5 * x).exp() + 0.5 * random.normal()).collect());
        let diagnosis = Diagnosis::of(&Fit::new(data, &given(Kernel::Matern(2.5))).unwrap()).unwrap();
        assert_ne!(diagnosis.verdict_for(Reach::Ahead), Some(Verdict::Calibrated), "seed {seed}");
    }
}

#[test]
fn any_design_gets_a_verdict_and_a_reach_for_every_place() {
    for seed in 0..150 {
        let mut random = Random::new(seed);
        let (rows, inputs) = (random.pick(&[3, 21, 40, 90]), random.pick(&[1, 1, 2, 3]));
        let mut column = || {
            let (kind, far) = (random.below(5), 10f64.powf(random.between(0.0, 9.0)));
            let value = |row: usize| match kind {
                0 => (row / 3) as f64 + f64::from(row == 0),
                1 => row as f64 + if row < 2 { -far } else { 0.0 },
                2 => (row % 7) as f64 * far + random.between(0.0, 1.0),
                3 => far.powf(row as f64 / rows as f64) + row as f64,
                _ => random.between(0.0, 1.0),
            };
            (0..rows).map(value).collect::<Vec<f64>>()
        };
        let points = Points::new((0..inputs).map(|_| column()).collect()).unwrap();
        let data =
            Data::new(points.clone(), (0..rows).map(|row| (row as f64 / 4.0).sin() + 0.1 * random.normal()).collect());
        let fit = Fit::new(data.unwrap(), &given(Kernel::Matern(random.pick(&[0.5, 1.5])))).unwrap();
        let diagnosis = Diagnosis::of(&fit).unwrap();
        // Three rows can lie on a plane, and then there is no band to test.
        let wanted = if rows == 3 && diagnosis.verdict == Verdict::IllPosed { Reach::Untested } else { Reach::Between };
        let reaches = diagnosis.at(&points).unwrap().reaches;
        assert!(reaches.iter().all(|&reach| reach == wanted), "seed {seed}: {}", diagnosis.summary);
        for finding in diagnosis.findings {
            assert!(!finding.message.contains(['–', '∞']), "seed {seed}: {}", finding.message);
        }
    }
}
