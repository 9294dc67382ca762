//! Many rows, the sphere, turned axes, categories and maps.

use std::sync::Arc;

use gpscope::gp::factor::vecchia::Approximation;
use gpscope::gp::{Correlation, Covariance, Response, solver};
use gpscope::numeric::watch::Watch;
use gpscope::{Data, Diagnosis, Fit, Geometry, Kernel, KernelChoice, Mean, Model, Points, Verdict};
use serde_json::Value;

use crate::conformance::{Tally, conform_unordered, ratio_error, variance};
use crate::support::draws::{Random, Split, field, reported, runs_of};
use crate::support::{csv, json, on_threads, run, text};

fn column(answer: &Value, key: &str) -> Vec<f64> {
    answer["rows"].as_array().unwrap().iter().map(|row| row[key].as_f64().unwrap()).collect()
}

#[test]
fn vecchia_is_exact_when_every_earlier_place_is_a_neighbour() {
    let (mut tally, watch) = (Tally::default(), Watch::default());
    for seed in 0..60 {
        let mut random = Random::new(seed);
        let (inputs, places, nugget) = (2 + random.below(3), 8 + random.below(20), random.pick(&[0.0, 1e-3, 0.2]));
        let mut x: Vec<Vec<f64>> = (0..inputs).map(|_| random.uniform(places)).collect();
        if nugget > 0.0 {
            x.iter_mut().for_each(|input| input.extend([input[0], input[3], input[3]]));
        }
        let y = x[0].iter().map(|x| (4.0 * x).sin() + 0.3 * random.normal()).collect();
        let data = Arc::new(Data::new(Points::new(x).unwrap(), y).unwrap());
        let mut response =
            Response::new(data, random.pick(&[Mean::Given(0.0), Mean::Ml, Mean::Reml, Mean::Regression])).unwrap();
        let correlation = Correlation {
            kernel: Kernel::Matern(random.pick(&[0.5, 1.5, 2.5])),
            geometry: random.pick(&[Geometry::Product, Geometry::Radial]),
            lengthscales: (0..inputs).map(|_| random.between(0.1, 0.8)).collect(),
        };
        let covariance = Covariance::of(correlation, nugget);
        let exact = solver::precise(&response, &covariance, 256, &watch).unwrap().unwrap();
        response.approximation = Some(Approximation { neighbours: places - 1, pinned: None });
        let tried = solver::fastest(&response, &covariance, &watch).unwrap().unwrap();
        let at = Points::new((0..inputs).map(|_| random.uniform(5)).collect()).unwrap();
        let claim = conform_unordered(&*tried, &*exact, &at, &format!("seed {seed}, {covariance:?}"));
        if nugget > 0.0 {
            tally.add(claim);
        }
        // Without a nugget it claims no bound on its predictions, so they are compared outright.
        let [got, want] = [tried, exact].map(|own| own.predict(&at, &watch).unwrap().value);
        let is_near = |i: usize| {
            (got.means[i] - want.means[i]).abs() < 1e-8 && ratio_error(variance(&got, i), variance(&want, i)) < 1e-8
        };
        assert!((0..at.len()).all(is_near), "seed {seed}");
    }
    tally.expect(0.9, 1.0);
}

#[test]
fn many_rows_are_approximated_closely_and_alike_on_any_threads() {
    let (x, y) = field(3_400, 0.1, &mut Random::new(1));
    let split = Split::of(&x, &y, 2_400);
    let fit = |threads| on_threads(threads, || Fit::new(split.seen.clone(), &Model::default()).unwrap());
    let (one, two) = (fit(1), fit(2));
    let (holds, report) = (split.scores(&two, 0.95).0, reported(&two));
    assert!((0.92..0.98).contains(&holds), "{holds}");
    assert_eq!(split.scores(&one, 0.95), split.scores(&two, 0.95));
    assert_eq!((&report["verdict"], &report["approximation"]["neighbours"]), (&"calibrated".into(), &20.into()));
    assert!(report["approximation"]["sd"].as_f64().unwrap() < 0.05, "{}", report["approximation"]);
}

/// A smooth field on a patch of the globe from 150° east to 150° west.
fn pacific(written: impl Fn(f64) -> f64) -> String {
    let mut random = Random::new(2);
    let line = |_| {
        let (lon, lat) = (random.between(150.0, 210.0).round(), random.between(40.0, 80.0).round());
        let t = (3.0 * lat.to_radians()).sin() + 8.0 * lat.to_radians().cos() * lon.to_radians().sin();
        format!("{},{lat},{:.3}\n", written(lon), t + 0.05 * random.normal())
    };
    format!("lon,lat,t\n{}", (0..80).map(line).collect::<String>())
}

#[test]
fn the_sphere_has_no_seam_and_takes_either_convention() {
    let (eastward, signed) = (pacific(|lon| lon), pacific(|lon| if lon > 180.0 { lon - 360.0 } else { lon }));
    let means =
        |table: &str| column(&json("predict - --at 180,60 --at=-180,60 --at 190,50 --at=-170,50", table), "mean");
    let (a, b) = (means(&eastward), means(&signed));
    assert!(a.iter().zip(&b).all(|(a, b)| (a - b).abs() < 1e-6), "{a:?} and {b:?}");
    assert!((a[0] - a[1]).abs() < 1e-9 && (a[2] - a[3]).abs() < 1e-9, "{a:?}");
    let swapped = run("predict - --at 60,170", &signed);
    assert!(swapped.status.code() == Some(1) && text(&swapped.stderr).contains("latitude past ±90"));
    let report = json("fit -", &signed);
    assert_eq!((&report["geometry"], &report["lengthscales"][0]["unit"]), (&"sphere".into(), &"km".into()));
}

/// Two opposite places, and a third that is a quarter turn from both.
#[test]
fn distance_on_the_sphere_is_the_chord_in_km() {
    let flags = "--geometry sphere --kernel matern12 --lengthscale 5000 --scale 1 --mean 0 --nugget 0";
    let answer = json(&format!("predict - {flags} --at 120,0"), "lon,lat,t\n30,20,1\n-150,-20,3\n");
    let (quarter, across) = ((-6371.0088 * 2f64.sqrt() / 5000.0).exp(), (-2.0 * 6371.0088f64 / 5000.0).exp());
    assert!((column(&answer, "mean")[0] - 4.0 * quarter / (1.0 + across)).abs() < 1e-9);
}

#[test]
fn ridges_at_an_angle_are_found() {
    let mut random = Random::new(3);
    let (x, (sin, cos)) = ([random.uniform(200), random.uniform(200)], 30f64.to_radians().sin_cos());
    let ridges = |(a, b): (&f64, &f64)| {
        (14.0 * (b * cos - a * sin)).sin() + 0.5 * (2.0 * (a * cos + b * sin)).sin() + 0.05 * random.normal()
    };
    let y: Vec<f64> = x[0].iter().zip(&x[1]).map(ridges).collect();
    let found = &json("fit -", &csv(&x, &y))["anisotropy"];
    assert!((found["angle"].as_f64().unwrap() - 30.0).abs() < 3.0 && found["ratio"].as_f64().unwrap() > 3.0, "{found}");
}

#[test]
fn text_is_a_category_and_a_new_level_gets_a_wider_band() {
    let (mut random, soils) = (Random::new(4), [("clay", 0.0), ("loam", 2.0), ("sand", -1.5), ("silt", 1.0)]);
    let line = |row: usize| {
        let (dose, (soil, offset)) = (random.between(0.0, 6.0), soils[row % 4]);
        format!("{dose},{soil},{}\n", dose.sin() + offset + 0.1 * random.normal())
    };
    let table = format!("dose,soil,growth\n{}", (0..80).map(line).collect::<String>());
    let answer = json("predict - --at 3,clay --at 3,Loam --at 3,peat", &table);
    let (means, sds) = (column(&answer, "mean"), column(&answer, "sd_y"));
    assert!((means[0] - 3f64.sin()).abs() < 0.15 && (means[1] - means[0] - 2.0).abs() < 0.15, "{means:?}");
    assert!(sds[0] < 0.2 && sds[2] > 0.7, "{sds:?}");
    assert_eq!(answer["rows"][2]["reach"], "untested");
    assert!(!text(&run("fit -", &table).stdout).contains("no effect seen"));
    let test = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&test, "dose,soil,growth\n3,silt,1.14\n0,loam,2\n").unwrap();
    assert!(json(&format!("validate - --test {}", test.path().display()), &table)["rmse"].as_f64().unwrap() < 0.3);
    let notes = text(&run("predict - --at 3,clay", &table.replacen("loam", "laom", 1)).stderr);
    assert!(notes.contains("against \"dose\", \"soil\"") && notes.contains("\"laom\""), "{notes}");
}

#[test]
fn two_inputs_are_shown_and_drawn_as_maps() {
    let (folder, table) = (tempfile::tempdir().unwrap(), pacific(|lon| lon));
    let (file, figure) = (folder.path().join("t.csv"), folder.path().join("map.svg"));
    std::fs::write(&file, &table).unwrap();
    let screen = text(&run(&format!("--print {}", file.display()), "").stdout);
    assert!(run(&format!("predict - --grid 12 --svg {}", figure.display()), &table).status.success());
    for shown in [screen, std::fs::read_to_string(figure).unwrap()] {
        assert!(["t: the mean", "missed"].iter().all(|words| shown.contains(words)), "{shown}");
    }
}

/// A level field that climbs in its last stretch towards high x1, which the inner rows cannot foresee.
#[test]
fn an_edge_past_which_the_band_held_little_is_not_vouched_for() {
    let mut doubted = 0;
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let x = vec![random.uniform(400), random.uniform(400)];
        let value = |(a, b): (&f64, &f64)| {
            (9.0 * a).sin() * (8.0 * b).cos() + 9.0 * (a - 0.7).max(0.0) * b + 0.2 * random.normal()
        };
        let y = x[0].iter().zip(&x[1]).map(value).collect();
        let model = Model { kernel: KernelChoice::Given(Kernel::Matern(1.5)), ..Model::default() };
        let fit = Fit::new(Data::new(Points::new(x).unwrap(), y).unwrap(), &model).unwrap();
        let (diagnosis, report) = (Diagnosis::of(&fit).unwrap(), reported(&fit));
        let beyond = |x: f64| diagnosis.at(&Points::new(vec![vec![x], vec![0.5]]).unwrap()).unwrap();
        let tests = report["reach"]["ahead"]["tests"].as_array().unwrap();
        let worst = tests.iter().map(|test| test["coverage"].as_f64().unwrap()).fold(1.0, f64::min);
        assert!(worst < 0.88 && beyond(1.2).verdict != Verdict::Calibrated, "seed {seed}: {worst}");
        if report["reach"]["ahead"]["verdict"] == "calibrated" {
            assert!(beyond(1.2).warnings[0].contains("towards high x1"), "seed {seed}");
            doubted += usize::from(beyond(-0.2).verdict == Verdict::Calibrated);
        }
    }
    assert!(doubted > 0);
}

#[test]
fn exact_rows_past_the_dense_limit_keep_a_nugget_that_float64_resolves() {
    let friedman = |u: &[f64]| 10.0 * (3.0 * u[0] * u[1]).sin() + 20.0 * (u[2] - 0.5).powi(2) + 10.0 * u[3];
    let (x, y) = runs_of(friedman, 5, 2_600, &mut Random::new(1));
    let split = Split::of(&x, &y, 2_200);
    let fit = Fit::new(split.seen.clone(), &Model::default()).unwrap();
    assert!(split.scores(&fit, 0.95).0 > 0.9 && fit.noise_variance().unwrap() < 1e-4);
}

#[test]
fn the_levels_of_a_category_beside_one_input_are_judged_row_by_row() {
    let mut random = Random::new(4);
    let line = |row: usize| {
        let (load, level) = (random.between(0.0, 1.0), row % 6);
        let value = (3.0 * load).sin() + [0.0, 4.0, -3.0, 1.0, 7.0, -1.5][level] + 0.1 * random.normal();
        format!("{load},{},{value}\n", ["ash", "elm", "fir", "oak", "teak", "yew"][level])
    };
    let table = format!("load,wood,value\n{}", (0..120).map(line).collect::<String>());
    let report = json("fit -", &table);
    assert!(report["verdict"] == "calibrated" && report["r2"].as_f64().unwrap() > 0.99, "{report}");
    let sds = column(&json("predict - --at 0.5,oak --at 0.5,pine", &table), "sd_y");
    assert!(sds[0] < 0.15 && sds[1] > 2.0, "{sds:?}");
    assert!(text(&run("fit - --plain", &table).stderr).contains("it would be a category"));
}

/// Rain: three places in four are dry.
#[test]
fn rows_on_a_floor_do_not_turn_the_others_into_noise_and_validate_scores_the_band_itself() {
    let mut random = Random::new(5);
    let x = [random.uniform(500), random.uniform(500)];
    let rain =
        |(a, b): (&f64, &f64)| 20.0 * ((7.0 * a).sin() * (6.0 * b).cos() - 0.35 + 0.05 * random.normal()).max(0.0);
    let y: Vec<f64> = x[0].iter().zip(&x[1]).map(rain).collect();
    let part = |rows: std::ops::Range<usize>| csv(&x.clone().map(|own| own[rows.clone()].to_vec()), &y[rows.clone()]);
    let unseen = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&unseen, part(300..500)).unwrap();
    let [validated, predicted] = ["validate - --test", "predict - --at-file"]
        .map(|command| json(&format!("{command} {}", unseen.path().display()), &part(0..300)));
    let (lower, upper) = (column(&predicted, "lower"), column(&predicted, "upper"));
    let score = |i: usize| upper[i] - lower[i] + 40.0 * (lower[i] - y[300 + i]).max(y[300 + i] - upper[i]).max(0.0);
    let by_hand = (0..200).map(score).sum::<f64>() / 200.0;
    assert!(validated["r2"].as_f64().unwrap() > 0.9, "{validated}");
    assert!((validated["interval_score"].as_f64().unwrap() / by_hand - 1.0).abs() < 1e-9);
    let sds_wide = (upper[0] - lower[0]) / column(&predicted, "sd_y")[0];
    assert!((sds_wide - 3.92).abs() > 0.05, "the band is normal, so its score shows nothing");
}
