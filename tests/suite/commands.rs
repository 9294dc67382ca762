//! The commands as a user or a script meets them.

use std::io::Read;
use std::process::Stdio;

use crate::support::draws::noisy_wave;
use crate::support::{csv, gpscope, json, run, run_with, text};

const PLAIN: &str = "--kernel brownian --mean 0 --nugget 0";

fn wave(n: usize) -> String {
    let (x, y) = noisy_wave(n, 1);
    csv(&[x], &y)
}

#[test]
fn a_sample_fits_to_the_scales_that_the_explorer_shows() {
    let sample = text(&run("sample --hurst 0.3 -n 64 --seed 5", "").stdout);
    assert!(
        sample.starts_with("x,y\n0.015625,")
            && sample.lines().count() == 65
            && sample.lines().last().unwrap().starts_with("1.0,")
    );
    let (fit, screen) =
        (json(&format!("fit - {PLAIN}"), &sample), text(&run("--print --smoothness 0.3 -n 64 --seed 5", "").stdout));
    for (name, key) in [("▸ML", "ml"), (" CV", "cv"), (" ICV", "icv")] {
        let row = screen.lines().find_map(|line| line.split_once(&format!("│{name} "))).unwrap().1;
        assert_eq!(row.split_whitespace().next().unwrap(), gpscope::text::number(fit["scales"][key].as_f64().unwrap()));
    }
}

#[test]
fn any_number_of_points_can_be_sampled() {
    for n in [1, 3, 1009, 70_001] {
        assert_eq!(
            json(&format!("sample --smoothness 1.4 -n {n} --design random"), "")["y"].as_array().unwrap().len(),
            n
        );
    }
}

#[test]
fn the_threads_do_not_change_the_output() {
    for (arguments, input) in [
        ("rates --smoothness 1.2 --sizes 8,50 --paths 40 --kernel matern32 --json", String::new()),
        ("fit - --json", wave(80)),
    ] {
        let [one, many] = ["1", "5"].map(|threads| {
            let mut command = gpscope(arguments);
            command.env("RAYON_NUM_THREADS", threads);
            run_with(command, input.as_bytes()).stdout
        });
        assert!(one.len() > 100 && one == many, "{arguments}");
    }
}

#[test]
fn a_mistake_gets_one_line_and_its_exit_code() {
    let many = wave(5001);
    let cases = [
        ("sample --smoothness 1", "", 2, "--smoothness"),
        ("sample -n 2^25", "", 2, "16,777,216"),
        ("sample --sed 3", "", 2, "did you mean --seed"),
        ("rates --sizes 8,x", "", 2, "--sizes"),
        ("rates --kernel gaussian", "", 2, "matern52"),
        ("rates --sizes 2^21 --paths 2", "", 2, "1,048,576"),
        ("fit", "", 2, "<FILE>"),
        ("fit - --level 95", "", 2, "0.95"),
        ("fit - --scale matched --kernel gaussian", "", 2, "--kernel brownian"),
        ("predict - --at soon", "1,2\n2,3\n3,5", 2, "--at"),
        ("--view scale --epsilon 1 --print", "", 2, "does not apply"),
        ("", "", 2, "needs a terminal"),
        ("fit no-such-file.csv", "", 1, "no-such-file.csv"),
        ("fit - --kernel brownian --mean 0", "0,2\n2,3", 1, "x > 0"),
        ("fit - --nugget 0", "x,y\n1,2\n2,3\n1,4", 1, "lines 2 and 4"),
        ("fit - --lengthscale 1,2", "1,2\n2,3", 1, "--lengthscale"),
        ("fit - --kernel gaussian", &many, 1, "5000"),
        ("profile - --kernel brownian", "1,2\n2,3", 1, "no lengthscale"),
    ];
    for (arguments, input, code, wanted) in cases {
        let output = run(arguments, input);
        let stderr = text(&output.stderr);
        assert_eq!(
            (output.status.code(), stderr.lines().count(), output.stdout.len()),
            (Some(code), 1, 0),
            "{arguments}: {stderr}"
        );
        assert!(stderr.contains(wanted), "{arguments}: {stderr}");
    }
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let mut child = gpscope("sample -n 200000").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn check_exits_with_3_unless_calibrated() {
    assert_eq!(run("fit - --check", &wave(100)).status.code(), Some(0));
    assert_eq!(run("fit - --check", &wave(10)).status.code(), Some(3));
    assert_eq!(run("fit -", &wave(10)).status.code(), Some(0));
}

#[test]
fn the_report_starts_with_the_verdict_and_fits_a_screen() {
    for (file, verdict) in [
        ("assets/nile.csv", "Calibrated"),
        ("tests/reference/awkward/step.csv", "Uneven"),
        ("tests/reference/awkward/constant-y.csv", "Ill-posed"),
    ] {
        let report = text(&run(&format!("fit {file}"), "").stdout);
        assert!(
            report.starts_with(verdict)
                && report.lines().count() <= 23
                && report.lines().all(|line| line.chars().count() <= 80),
            "{report}"
        );
    }
}

#[test]
fn a_collapsed_band_is_left_empty() {
    let output = run("predict - --at 1.5", "x,y\n1,3.7\n2,3.7\n3,3.7\n");
    assert_eq!(text(&output.stdout), "x,mean,sd,sd_y,lower,upper,median,reach\n1.5,3.7,,,,,3.7,untested\n");
    assert!(text(&output.stderr).contains("constant"));
}

#[test]
fn the_band_follows_the_level_and_allows_for_noise() {
    let row = &json(
        "predict - --at -3 --level 0.5 --kernel matern32 --lengthscale 2 --scale 4 --nugget 0.25",
        &wave(20),
    )["rows"][0];
    let [mean, sd, sd_y, upper] = ["mean", "sd", "sd_y", "upper"].map(|key| row[key].as_f64().unwrap());
    assert!((sd_y * sd_y - sd * sd - 1.0).abs() < 1e-12 && (upper - mean - 0.674_489_750_196 * sd_y).abs() < 1e-11);
}

#[test]
fn places_come_from_flags_files_and_grids_and_dates_stay_dates() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "note,date\nsoon,1991-02-03\n").unwrap();
    let answer =
        json(&format!("predict assets/co2.csv --at 19900601 --at-file {} --grid 2", file.path().display()), "");
    let places: Vec<&str> = answer["rows"].as_array().unwrap().iter().map(|row| row["x"].as_str().unwrap()).collect();
    assert_eq!(places, ["1990-06-01", "1991-02-03", "1958-03-29", "2001-12-29"]);
    assert!(text(&run("fit assets/co2.csv", "").stdout).contains(" days"));
    let grid = json("predict - --grid 3 --at 0.5,7", "u,v,y\n0,0,1\n0,1,2\n1,0,4\n1,1,3\n");
    assert_eq!(
        (&grid["rows"][0]["x"], &grid["rows"][2]["x"]),
        (&serde_json::json!([0.5, 7.0]), &serde_json::json!([0.0, 0.5]))
    );
}

#[test]
fn the_matched_band_holds_a_finer_sample_and_ends_with_the_data() {
    let fine = text(&run("sample --smoothness 0.25 -n 4096", "").stdout);
    let coarse: String = fine.lines().step_by(8).map(|line| format!("{line}\n")).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &fine).unwrap();
    let answer = json(&format!("predict - --scale matched --at 2 --at-file {}", file.path().display()), &coarse);
    let (beyond, rows) = answer["rows"].as_array().unwrap().split_first().unwrap();
    let unseen = rows.iter().zip(fine.lines().skip(1)).filter(|(row, _)| row["sd"].as_f64() > Some(0.0));
    let z: Vec<f64> = unseen
        .map(|(row, line)| {
            (line.split_once(',').unwrap().1.parse::<f64>().unwrap() - row["mean"].as_f64().unwrap())
                / row["sd"].as_f64().unwrap()
        })
        .collect();
    assert!(beyond["sd"].is_null() && z.len() == 511 * 7);
    assert!((gpscope::numeric::stats::mean_square(&z) - 1.0).abs() < 0.2);
}

#[test]
fn column_names_stay_text() {
    let table = wave(30).replacen("x1,y", "=cmd|' /C calc'!A0,\"\u{1b}]0;owned\u{7}\u{9b}2Jy\"", 1);
    for arguments in ["fit -", "predict - --at 1", "- --print", "fit - --y nothing"] {
        let output = run(arguments, &table);
        let said = text(&output.stdout) + &text(&output.stderr);
        assert!(said.contains("owned") && !said.contains(|c: char| c.is_control() && c != '\n'), "{arguments}");
    }
    assert!(text(&run("predict - --at 1", &table).stdout).starts_with("'=cmd"));
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    for command in ["", "fit", "predict", "validate", "audit", "sample", "rates", "map", "profile", "stability"] {
        assert!(
            text(&run(&format!("{command} --help"), "").stdout).contains(&format!("Examples:\n  gpscope {command}")),
            "{command}"
        );
    }
    for shell in ["bash", "zsh", "fish"] {
        assert!(text(&run(&format!("completions {shell}"), "").stdout).contains("lengthscale-prior"));
    }
}

#[test]
fn stability_ignores_an_offset_and_says_when_it_cannot_tell() {
    let (x, y) = noisy_wave(40, 1);
    let raised = csv(&[x], &y.iter().map(|y| y + 1e6).collect::<Vec<_>>());
    assert!([wave(40), raised].iter().all(|table| text(&run("stability -", table).stdout).contains("Well posed")));
    assert!(text(&run("stability - --perturbations 1e-12", &wave(40)).stdout).contains("Unclear"));
}
