//! The program against answers worked out independently.

use std::path::Path;

use serde_json::Value;

use crate::support::{gpscope, run_with, text};

fn agrees(got: &Value, want: &Value) -> bool {
    match want {
        Value::Array(parts) => {
            let [value, relative, absolute] = [0, 1, 2].map(|index| parts[index].as_f64().unwrap());
            got.as_f64().is_some_and(|got| (got - value).abs() <= relative * value.abs() + absolute)
        }
        Value::Object(rule) if rule.contains_key("least") => got.as_f64() >= rule["least"].as_f64(),
        Value::Object(rule) => *got != rule["not"],
        _ => got == want,
    }
}

fn check_group(file: &str, group: &str, count: usize) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference");
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(folder.join(file)).unwrap()).unwrap();
    let cases: Vec<&Value> = cases.iter().filter(|case| case["group"] == group).collect();
    assert_eq!(cases.len(), count);
    for case in cases {
        let mut command =
            gpscope(&case["args"].as_str().unwrap().replace("FILE", case["file"].as_str().unwrap_or("-")));
        command.current_dir(&folder);
        let (name, output) = (&case["name"], run_with(command, case["csv"].as_str().unwrap_or_default().as_bytes()));
        let stderr = text(&output.stderr).replace(case["file"].as_str().unwrap_or("standard input"), "");
        assert_eq!(output.status.code().map(i64::from), Some(case["exit"].as_i64().unwrap_or(0)), "{name}: {stderr}");
        for wanted in case["stderr"].as_array().into_iter().flatten() {
            assert!(stderr.contains(wanted.as_str().unwrap()), "{name}: {stderr}");
        }
        for (path, want) in case["expect"].as_object().into_iter().flatten() {
            let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
            let got = answer.pointer(&format!("/{}", path.replace('.', "/")));
            assert!(got.is_some_and(|got| agrees(got, want)), "{name}: {path} is {got:?}, not {want}");
        }
    }
}

#[test]
fn scale_cases() {
    check_group("cases.json", "scale", 10);
}

#[test]
fn lengthscale_cases() {
    check_group("cases.json", "lengthscale", 62);
}

#[test]
fn prior_cases() {
    check_group("cases.json", "priors", 6);
}

#[test]
fn data_cases() {
    check_group("data.json", "data", 17);
}

#[test]
fn verdict_cases() {
    check_group("data.json", "verdict", 11);
}

#[test]
fn file_cases() {
    check_group("data.json", "files", 16);
}
