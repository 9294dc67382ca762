//! Saved models: the same answers as fitting again, and the files of every release.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::draws::{FAULTY, Random, field, monthly, months};
use crate::support::{csv, json, run, text};

fn save(table: &str, flags: &str, file: &Path) {
    let output = run(&format!("fit - {flags} --save {}", file.display()), table);
    assert!(output.status.success(), "{}", text(&output.stderr));
}

fn assert_alike(got: &Value, want: &Value, tolerance: f64, name: &str) {
    assert_eq!(got["verdict"], want["verdict"], "{name}");
    let [got, want] = [got, want].map(|answer| answer["rows"].as_array().unwrap());
    assert!(!want.is_empty() && got.len() == want.len(), "{name}");
    for (got, want) in got.iter().zip(want) {
        assert_eq!(got["reach"], want["reach"], "{name}");
        for key in ["mean", "sd_y", "lower", "upper"] {
            let is_near = |(a, b): (f64, f64)| (a - b).abs() <= tolerance * want["sd_y"].as_f64().unwrap_or(1.0);
            let is_same = got[key].as_f64().zip(want[key].as_f64()).map_or(got[key] == want[key], is_near);
            assert!(is_same, "{name}: {got} and {want}");
        }
    }
}

#[test]
fn a_saved_model_predicts_as_fitting_again_does() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Random::new(1));
    let mut cases: Vec<(String, &str)> = Vec::new();
    for own in FAULTY {
        let data = own.2(&mut random).seen;
        let inputs: Vec<Vec<f64>> = (0..data.points().inputs()).map(|k| data.points().input(k).to_vec()).collect();
        cases.extend((inputs.len() < 3).then(|| (csv(&inputs, data.y()), "")));
    }
    let (x, y) = field(300, 0.1, &mut random);
    cases.extend([(csv(&x, &y), "--neighbours 10"), (csv(&[months(60)], &monthly(60, true, 1)), "")]);
    for (index, (table, flags)) in cases.iter().enumerate() {
        let file = folder.path().join(format!("{index}.json"));
        save(table, flags, &file);
        let again = json(&format!("predict - {flags} --grid 6"), table);
        assert_alike(
            &json(&format!("predict --model {} --grid 6", file.display()), ""),
            &again,
            1e-6,
            &index.to_string(),
        );
    }
}

/// `NAME.json` was saved by a release, and `NAME.answer` is what that release predicted from it. Neither may change.
#[test]
fn every_released_kind_of_model_opens() {
    let files = std::fs::read_dir("tests/reference/models").unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<PathBuf> = files.filter(|file| file.extension().is_some_and(|own| own == "json")).collect();
    assert!(models.len() >= 15);
    for file in models {
        let want = serde_json::from_slice(&std::fs::read(file.with_extension("answer")).unwrap()).unwrap();
        let got = json(&format!("predict --model {} --grid 3", file.display()), "");
        assert_alike(&got, &want, 1e-3, &file.display().to_string());
    }
}

/// Version 1 took the levels of a category for runs, and so had no verdict at any of them.
#[test]
fn a_model_that_took_levels_for_runs_keeps_its_mean_and_gains_a_verdict() {
    let file = Path::new("tests/reference/models/migrated/levels.json");
    let want: Value = serde_json::from_slice(&std::fs::read(file.with_extension("answer")).unwrap()).unwrap();
    let got = json(&format!("predict --model {} --at 0.5,oak --at 0.3,yew", file.display()), "");
    assert_eq!((&want["verdict"], &got["verdict"]), (&"too-few-points".into(), &"calibrated".into()));
    let [got, want] = [&got, &want].map(|answer| answer["rows"].as_array().unwrap());
    assert_eq!(got.len(), want.len());
    for (got, want) in got.iter().zip(want) {
        let ratio = |key: &str| got[key].as_f64().unwrap() / want[key].as_f64().unwrap();
        assert!((ratio("mean") - 1.0).abs() < 1e-6 && (ratio("sd_y") - 1.0).abs() < 0.1, "{got} and {want}");
    }
}

#[test]
fn a_model_is_never_replaced_and_a_bad_one_is_named() {
    let (folder, table) = (tempfile::tempdir().unwrap(), "x,y\n1,2\n2,3.5\n3,3\n4,5\n");
    let file = folder.path().join("model.json");
    save(table, "", &file);
    let whole = std::fs::read_to_string(&file).unwrap();
    assert_eq!(run(&format!("fit - --plain --save {}", file.display()), table).status.code(), Some(1));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), whole);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    for (contents, cause) in [
        (whole[..whole.len() / 2].to_string(), "it ends too soon"),
        (whole.replace("3.5", "3.6"), "its contents have changed"),
        (whole.replace("\"version\":2", "\"version\":99"), "version 99"),
    ] {
        std::fs::write(&file, contents).unwrap();
        let output = run(&format!("predict --model {} --at 1", file.display()), "");
        assert!(output.status.code() == Some(1) && text(&output.stderr).contains(cause), "{}", text(&output.stderr));
    }
}
