//! Known errors, uneven noise, outliers, offsets, warps and few runs.

use gpscope::{Data, Fit, Kernel, KernelChoice, Mean, Model, Parts, Points, Scale, Sum};
use nalgebra::{DMatrix, DVector};
use serde_json::Value;

use crate::support::draws::{FAULTY, Random, Split, borehole, branin, plain_split, reported, runs_of, series};
use crate::support::{csv, json, run, text};

fn has(list: &Value, name: &str) -> bool {
    list.as_array().unwrap().iter().any(|own| own == name || own["code"] == name)
}

fn fit(data: &Data) -> Fit {
    Fit::new(data.clone(), &Model::default()).unwrap()
}

fn plain_fit(data: &Data) -> Fit {
    Fit::new(data.clone(), &Model { parts: Parts::plain(), ..Model::default() }).unwrap()
}

/// A wave whose rows have sds from 0.03 to 1, stated as `stated` times those.
fn with_errors(rows: usize, stated: f64, random: &mut Random) -> Data {
    let (x, sds): (_, Vec<f64>) =
        (random.uniform(rows), random.uniform(rows).iter().map(|u| 0.03f64.powf(*u)).collect());
    let y = x.iter().zip(&sds).map(|(x, sd)| (10.0 * x).sin() + sd * random.normal()).collect();
    Data::with_errors(Points::along(x).unwrap(), y, sds.iter().map(|sd| stated * sd).collect()).unwrap()
}

/// σ²·k + diag(e² + σ²η), by the textbook, through the filter for one kernel, the filter for sums and the dense factor.
#[test]
fn stated_errors_give_the_textbook_band_on_every_solver() {
    let data = with_errors(30, 1.0, &mut Random::new(1));
    let matern32 = |z: f64| (1.0 + 3f64.sqrt() * z) * (-(3f64.sqrt()) * z).exp();
    let sum = KernelChoice::Sum(Sum::new(&[Kernel::Matern(1.5), Kernel::Matern(0.5)]).unwrap());
    for (kernel, lengthscales) in [
        (KernelChoice::Given(Kernel::Matern(1.5)), vec![0.2]),
        (KernelChoice::Given(Kernel::Gaussian), vec![0.2]),
        (sum, vec![0.2, 0.05]),
    ] {
        let model = Model {
            kernel,
            lengthscales: Some(lengthscales),
            scale: Scale::Given(2.0),
            nugget: Some(0.01),
            mean: Mean::Given(0.0),
            ..Model::default()
        };
        let fit = Fit::new(data.clone(), &model).unwrap();
        let second = reported(&fit)["terms"][1]["variance"].as_f64().unwrap_or(0.0);
        let k = |a: f64, b: f64| match (a - b).abs() / 0.2 {
            z if kernel == KernelChoice::Given(Kernel::Gaussian) => 2.0 * (-z * z / 2.0).exp(),
            z => 2.0 * matern32(z) + second * (-4.0 * z).exp(),
        };
        let (x, errors) = (data.points().input(0), data.errors());
        let covariance =
            DMatrix::from_fn(30, 30, |i, j| k(x[i], x[j]) + f64::from(i == j) * (errors[i].powi(2) + 0.02));
        let weights = covariance.cholesky().unwrap().solve(&DVector::from_fn(30, |i, _| k(x[i], 0.37)));
        let variance = k(0.0, 0.0) - (0..30).map(|i| weights[i] * k(x[i], 0.37)).sum::<f64>();
        let band = fit.predict_with_errors(&Points::along(vec![0.37]).unwrap(), &[0.5]).unwrap()[0];
        assert!((band.mean - weights.dot(&DVector::from_column_slice(data.y()))).abs() < 1e-7, "{kernel:?}");
        assert!((band.sd_y.unwrap() - (variance + 0.25 + 0.02).sqrt()).abs() < 1e-7, "{kernel:?}");
    }
}

#[test]
fn stated_errors_are_never_rescaled_and_a_wrong_size_is_named() {
    let report = |stated: f64| reported(&fit(&with_errors(200, stated, &mut Random::new(2))));
    let (right, small, large) = (report(1.0), report(0.4), report(3.0));
    assert_eq!((&right["verdict"], &right["noise_variance"]), (&"calibrated".into(), &0.0.into()));
    assert!(!has(&right["findings"], "errors-too-small") && has(&small["findings"], "errors-too-small"));
    assert_eq!((&small["verdict"], &large["verdict"]), (&"calibrated".into(), &"underconfident".into()));
    assert!(has(&large["findings"], "errors-too-large"));
}

#[test]
fn predict_reads_each_new_error_from_the_file_of_places() {
    let data = with_errors(60, 1.0, &mut Random::new(3));
    let table = |name: &str, power: i32| {
        let row =
            |i: usize| format!("{},{},{}\n", data.points().input(0)[i], data.y()[i], data.errors()[i].powi(power));
        format!("t,flux,{name}\n{}", (0..60).map(row).collect::<String>())
    };
    let folder = tempfile::tempdir().unwrap();
    let places = folder.path().join("at.csv");
    std::fs::write(&places, "flux_err,t\n0,0.5\n2,0.5\n,0.5\n").unwrap();
    let rows = &json(&format!("predict - --json --at-file {}", places.display()), &table("flux_err", 1))["rows"];
    let [f, exact, rough, typical] =
        [(0, "sd"), (0, "sd_y"), (1, "sd_y"), (2, "sd_y")].map(|(row, key)| rows[row][key].as_f64().unwrap());
    assert!((exact - f).abs() < 1e-12 && (rough - f.hypot(2.0)).abs() < 1e-9);
    assert!((typical - f.hypot(gpscope::numeric::stats::rms(data.errors()))).abs() < 1e-9);
    let scale = |name: &str, power| {
        json(&format!("fit - --json --errors {name}"), &table(name, power))["scale"].as_f64().unwrap()
    };
    for (name, power) in [("flux_var", 2), ("flux_ivar", -2)] {
        assert!((scale(name, power) / scale("flux_err", 1) - 1.0).abs() < 1e-3, "{name}");
    }
    for flags in ["--plain", "--errors none", "--kernel matern32"] {
        assert_eq!(json(&format!("fit - --json {flags}"), &table("flux_err", 1))["errors"], Value::Null, "{flags}");
    }
    assert_eq!(json("fit - --json --plain --y flux --errors w", &table("w", 1))["errors"], "w");
    assert_eq!(json("fit - --json", &table("flux_rel_err", 1))["errors"], Value::Null);
    let negative = run("fit - --errors w --y flux", &(table("w", 1) + "2,1,-1\n"));
    assert!(negative.status.code() == Some(1) && text(&negative.stderr).contains("line 62"));
}

#[test]
fn each_fault_gets_its_mend_and_a_band_that_holds_better() {
    for (name, mend, draw) in FAULTY {
        let (mut mended, mut holds, mut ratio) = (0.0, 0.0, 0.0);
        for seed in 0..8 {
            let split = draw(&mut Random::new(seed));
            let (fit, level) = (fit(&split.seen), 0.95);
            let ((held, score), report) = (split.scores(&fit, level), reported(&fit));
            mended += f64::from(has(&report["mends"], mend) && has(&report["findings"], "mended")) / 8.0;
            holds += held / 8.0;
            ratio += score / split.scores(&plain_fit(&split.seen), level).1 / 8.0;
        }
        assert!(mended >= 0.75 && holds > 0.9 && ratio < 1.0, "{name}: {mended}, {holds}, {ratio}");
    }
}

#[test]
fn data_from_the_plain_family_seldom_take_a_mend() {
    let is_mended = |seed: &u64| {
        let split = plain_split([0.5, 1.5, 2.5][*seed as usize % 3], 0.1, 1, 80, &mut Random::new(*seed));
        reported(&fit(&split.seen))["mends"] != serde_json::json!([])
    };
    assert!((0..24).filter(is_mended).count() <= 1);
}

#[test]
fn outliers_are_named_by_line_with_their_share_unless_they_are_kept() {
    let mut random = Random::new(6);
    let x = random.sorted(100);
    let mut y: Vec<f64> = x.iter().map(|x| (8.0 * x).sin() + 0.05 * random.normal()).collect();
    (y[10], y[70]) = (40.0, y[70] - 1.0);
    let (report, kept) = (
        json("fit - --json", &csv(std::slice::from_ref(&x), &y)),
        json("fit - --json --outliers keep", &csv(&[x], &y)),
    );
    assert_eq!(report["outliers"].as_array().unwrap().iter().map(|own| &own["line"]).collect::<Vec<_>>(), [12, 72]);
    assert!(report["verdict"] == "calibrated" && report["summary"].as_str().unwrap().contains("the 2% set aside"));
    assert!(kept["verdict"] == "uneven" && kept["outliers"] == serde_json::json!([]));
}

#[test]
fn a_jump_and_the_last_row_of_a_record_are_not_outliers() {
    let mut random = Random::new(7);
    for step in [60, 119] {
        let y = (0..120).map(|row| f64::from(row >= step) + 0.02 * random.normal()).collect();
        let report = reported(&fit(&series((0..120).map(f64::from).collect(), y)));
        assert!(report["outliers"] == serde_json::json!([]) && report["verdict"] != "calibrated", "{step}");
    }
}

#[test]
fn heavy_tails_are_held_far_out() {
    let (split, level) = (FAULTY[3].2(&mut Random::new(8)), 0.5);
    let holds = |level: f64, parts: Parts| {
        split.scores(&Fit::new(split.seen.clone(), &Model { level, parts, ..Model::default() }).unwrap(), level).0
    };
    assert!((holds(level, Parts::default()) - level).abs() < 0.08 && holds(level, Parts::plain()) > 0.7);
    assert!(holds(0.99, Parts::default()) > 0.975);
}

#[test]
fn noise_follows_the_season_into_the_future() {
    let mut random = Random::new(9);
    let days: Vec<f64> = (0..400).map(|row| 4.0 * f64::from(row)).collect();
    let wave = |day: f64| (std::f64::consts::TAU * day / 365.25).cos();
    let y = days.iter().map(|&day| 10.0 * wave(day) + (2.0 + 1.5 * wave(day)) * random.normal()).collect();
    let bands =
        fit(&series(days, y).dated()).predict(&Points::along(vec![4.5 * 365.25, 5.0 * 365.25]).unwrap()).unwrap();
    let [summer, winter] = [0, 1].map(|i| bands[i].sd_y.unwrap());
    assert!((0.4..0.9).contains(&summer) && (2.7..4.3).contains(&winter), "{summer}, {winter}");
}

#[test]
fn a_positive_field_gets_a_positive_band() {
    let split = FAULTY[1].2(&mut Random::new(10));
    let lowest = |fit: Fit| {
        fit.predict(split.unseen.points()).unwrap().iter().map(|band| band.lower.unwrap()).fold(f64::MAX, f64::min)
    };
    assert!(lowest(fit(&split.seen)) > 0.0 && lowest(plain_fit(&split.seen)) < 0.0);
}

#[test]
fn few_runs_are_vouched_for_with_each_inputs_share_and_the_widest_place() {
    let (x, y) = runs_of(|u| 2.0 * u[0] + (6.0 * u[1]).sin() / 6f64.sqrt() - 9.0, 3, 530, &mut Random::new(11));
    let split = Split::of(&x, &y, 30);
    let (fit, numbers) = (fit(&split.seen), |list: &Value| {
        list.as_array().unwrap().iter().map(|own| own.as_f64().unwrap()).collect::<Vec<f64>>()
    });
    let report = reported(&fit);
    // The variances are 1/3, about 1/12 and 0.
    let shares = numbers(&report["input_shares"]);
    assert!(
        (shares[0] - 0.8).abs() < 0.08 && shares[2] < 1e-3 && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-9,
        "{shares:?}"
    );
    let widest = Points::new(numbers(&report["widest"]["x"]).into_iter().map(|own| vec![own]).collect()).unwrap();
    let (sd, seen) = (fit.predict(&widest).unwrap()[0].sd.unwrap(), split.seen.points());
    let is_inside = |i: &usize| {
        (0..3).all(|k| {
            let (low, high) = gpscope::numeric::extent(seen.input(k).iter().copied()).unwrap();
            (low..=high).contains(&split.unseen.points().input(k)[*i])
        })
    };
    let bands = fit.predict(split.unseen.points()).unwrap();
    assert!((0..500).filter(is_inside).all(|i| bands[i].sd.unwrap() <= sd) && report["widest"]["sd"] == sd);
    for (simulator, inputs, runs) in [(branin as fn(&[f64]) -> f64, 2, 25), (borehole, 8, 30)] {
        let (x, y) = runs_of(simulator, inputs, runs + 400, &mut Random::new(12));
        let split = Split::of(&x, &y, runs);
        let fit = self::fit(&split.seen);
        let (holds, report) = (split.scores(&fit, 0.95).0, reported(&fit));
        assert!(holds > 0.9 && report["verdict"] == "calibrated", "{inputs} inputs: {holds}, {report}");
    }
}

#[test]
fn mends_that_are_named_are_taken_or_refused_with_the_reason() {
    let split = plain_split(1.5, 0.1, 1, 50, &mut Random::new(13));
    let table = csv(&[split.seen.points().input(0).to_vec()], split.seen.y());
    let report = json("fit - --json --kernel matern32 --noise-model varying --warp estimate", &table);
    assert!(has(&report["mends"], "noise") && has(&report["mends"], "warp"));
    for (flags, reason) in [
        ("--offsets estimate", "share a place"),
        ("--warp estimate --mean linear", "constant mean"),
        ("--noise-model varying --nugget 0", "needs noise"),
    ] {
        let output = run(&format!("fit - {flags}"), &table);
        assert!(output.status.code() == Some(1) && text(&output.stderr).contains(reason), "{flags}");
    }
}

/// A warp crowds the points together, which lowers the objective, and still λ runs off.
#[test]
fn constant_data_send_the_lengthscale_to_infinity_under_a_warp_too() {
    let objectives = |warp: &str| -> Vec<f64> {
        let flags = format!(
            "profile - --json --kernel matern52 --scale none --mean 0 --nugget 0 --lengthscales 1,100,1e4,1e6 --warp {warp}"
        );
        let profile = json(&flags, "x,y\n1,1\n1.2,1\n1.7,1\n2,1\n");
        profile["rows"].as_array().unwrap().iter().map(|row| row["objective"].as_f64().unwrap()).collect()
    };
    let (warped, straight) = (objectives("estimate"), objectives("none"));
    assert!(
        warped.is_sorted_by(|a, b| *a > b + 10.0) && warped.iter().zip(&straight).all(|(a, b)| a < b),
        "{warped:?}"
    );
}

/// Ishigami's function, which a warp suits.
#[test]
fn a_warp_of_few_runs_is_taken_only_where_its_band_holds() {
    let ishigami = |u: &[f64]| {
        let [a, b, c] = [0, 1, 2].map(|input| std::f64::consts::TAU * (u[input] - 0.5));
        a.sin() * (1.0 + 0.1 * c.powi(4)) + 7.0 * b.sin().powi(2)
    };
    for (runs, is_warped) in [(90, false), (130, true)] {
        let mut holds = 0.0;
        for seed in 0..4 {
            let (x, y) = runs_of(ishigami, 3, runs + 500, &mut Random::new(seed));
            let split = Split::of(&x, &y, runs);
            let fit = fit(&split.seen);
            assert_eq!(has(&reported(&fit)["mends"], "warp"), is_warped, "{runs} runs, seed {seed}");
            holds += split.scores(&fit, 0.95).0 / 4.0;
        }
        assert!(holds > 0.92, "{runs} runs: {holds}");
    }
}
