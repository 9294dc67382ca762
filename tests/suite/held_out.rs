//! `validate` and `audit`, as a user meets them.

use gpscope::Verdict;
use serde_json::Value;

use crate::support::draws::{Random, audited, noisy_wave};
use crate::support::{csv, json, run, text};

fn number(answer: &Value, key: &str) -> f64 {
    answer[key].as_f64().unwrap_or_else(|| panic!("no {key} in {answer}"))
}

fn wave(n: usize, seed: u64) -> String {
    let (x, y) = noisy_wave(n, seed);
    csv(&[x], &y)
}

/// A table of 2,000 predictions whose errors have sd 1, with the cells that `band` gives from the mean.
fn predictions(header: &str, band: impl Fn(f64) -> Vec<f64>) -> String {
    let mut random = Random::new(1);
    let row = |i: i32| {
        let mean = 5.0 * (f64::from(i) / 50.0).sin();
        let cells = [vec![f64::from(i), mean + random.normal()], band(mean)].concat();
        cells.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n"
    };
    [format!("{header}\n")].into_iter().chain((0..2000).map(row)).collect()
}

#[test]
fn the_scores_are_those_of_their_definitions() {
    let answer = json("audit -", "y,mean,sd\n1,0,1\n0,3,1\n2,2,2\n");
    // The CRPS of a standard normal at 1, 3 and 0, by numerical integration.
    let crps = (0.602_441_357_6 + 2.436_574_725_1 + 2.0 * 0.233_694_977_3) / 3.0;
    let nlpd = (10.0 / 2.0 + 1.5 * std::f64::consts::TAU.ln() + 2f64.ln()) / 3.0;
    let interval = (8.0 * 1.959_963_984_5 + 40.0 * (3.0 - 1.959_963_984_5)) / 3.0;
    let root = (10f64 / 3.0).sqrt();
    let wanted =
        [("coverage", 2.0 / 3.0), ("rmse", root), ("rms_z", root), ("r2", -4.0), ("crps", crps), ("nlpd", nlpd)];
    for (key, value) in wanted.into_iter().chain([("interval_score", interval)]) {
        assert!((number(&answer, key) - value).abs() < 1e-8, "{key}: {answer}");
    }
    assert_eq!(answer["verdict"], "too-few-points");
}

#[test]
fn a_band_is_judged_the_same_in_each_of_its_forms() {
    let forms = [
        ("", predictions("x,y,mean,sd", |mean| vec![mean, 0.5])),
        ("", predictions("x,y_true,y_pred,variance", |mean| vec![mean, 0.25])),
        ("", predictions("x,y,lower,upper", |mean| vec![mean - 0.979_981_992, mean + 0.979_981_992])),
        ("", predictions("x,y,mean,sd,sd_y", |mean| vec![mean, 0.1, 0.5])),
        ("--y b --mean c --sd d", predictions("a,b,c,d", |mean| vec![mean, 0.5])),
    ];
    let first = json("audit -", &forms[0].1);
    assert!((number(&first, "suggested_scale") - 2.0).abs() < 0.1);
    for (flags, table) in &forms {
        let answer = json(&format!("audit - {flags}"), table);
        assert_eq!((&answer["verdict"], &answer["coverage"]), (&"overconfident".into(), &first["coverage"]));
        assert!((number(&answer, "interval_score") / number(&first, "interval_score") - 1.0).abs() < 1e-6);
    }
    let mended = predictions("x,y,mean,sd", |mean| vec![mean, 0.5 * number(&first, "suggested_scale")]);
    assert_eq!(run("audit - --check", &mended).status.code(), Some(0));
    assert_eq!(run("audit - --check", &forms[0].1).status.code(), Some(3));
}

#[test]
fn an_audit_finds_each_kind_of_fault_and_passes_a_sound_band() {
    let count = |wanted: Verdict, code: &str, error: fn(&mut Random, f64, f64) -> f64| {
        let is_right = |seed: &u64| {
            let audit = audited(1000, &mut Random::new(*seed), error);
            audit.verdict == wanted && audit.findings.first().map_or("", |finding| finding.code) == code
        };
        assert!((0..20).filter(is_right).count() >= 17, "{wanted:?} {code}");
    };
    count(Verdict::Calibrated, "", |random, _, _| random.normal());
    count(Verdict::Calibrated, "", |random, _, last| 0.8 * last + 0.6 * random.normal());
    count(Verdict::Underconfident, "size", |random, _, _| 0.7 * random.normal());
    count(Verdict::Uneven, "regions", |random, x, _| (0.5 + x) * random.normal());
    count(Verdict::Uneven, "season", |random, x, _| (1.0 + 0.5 * (150.0 * x).sin()) * random.normal());
    // Errors of ±1 have a mean z² of 1, and a 95% band twice as wide as they need.
    count(Verdict::Underconfident, "coverage", |random, _, _| random.normal().signum());
}

#[test]
fn unusable_predictions_get_a_message_and_odd_ones_a_verdict() {
    let cases = [
        ("audit -", "x,y\n1,2\n2,3\n", 1, "--sd"),
        ("audit -", "a,b,mean,sd\n1,2,3,4\n2,3,4,5\n", 1, "--y"),
        ("audit -", "y,mean,sd\n1,2,1\n2,3,-1\n", 1, "line 3"),
        ("audit - --y mean --mean mean", "y,mean,sd\n1,2,1\n2,3,1\n", 1, "two parts"),
        ("validate - --split folds:1", "", 2, "folds:K"),
        ("validate - --split by:site", "x,y\n1,2\n2,3\n", 1, "site"),
        ("validate - --split forward:30", &wave(40, 1), 1, "fewer steps"),
    ];
    for (arguments, input, code, wanted) in cases {
        let output = run(arguments, input);
        assert!(
            output.status.code() == Some(code) && text(&output.stderr).contains(wanted),
            "{}",
            text(&output.stderr)
        );
    }
    for sd in [0.0, 1e-300] {
        assert_eq!(json("audit -", &predictions("x,y,mean,sd", |mean| vec![mean, sd]))["verdict"], "overconfident");
    }
}

#[test]
fn every_split_holds_out_what_it_says_and_audit_agrees_with_validate() {
    let (folder, table) = (tempfile::tempdir().unwrap(), wave(120, 1));
    for (split, rows) in [("loo", 120), ("folds:5", 120), ("blocks:4", 120), ("forward:6", 60)] {
        let file = folder.path().join(split.replace(':', ""));
        let own =
            json(&format!("validate - --kernel matern52 --split {split} --predictions {}", file.display()), &table);
        let audit = json(&format!("audit {}", file.display()), "");
        assert_eq!(
            (&own["n"], &own["verdict"], &own["coverage"]),
            (&rows.into(), &audit["verdict"], &audit["coverage"])
        );
        assert!((number(&own, "crps") / number(&audit, "crps") - 1.0).abs() < 1e-9, "{split}");
    }
}

#[test]
fn a_held_out_row_gets_the_band_that_predict_gives_without_it() {
    let (folder, table) = (tempfile::tempdir().unwrap(), wave(60, 2));
    let lines: Vec<&str> = table.lines().collect();
    let (test, written) = (folder.path().join("test.csv"), folder.path().join("written.csv"));
    std::fs::write(&test, [&lines[..1], &lines[56..]].concat().join("\n")).unwrap();
    let (past, model) = (lines[..56].join("\n"), "--kernel matern32");
    let wanted = json(&format!("predict - {model} --at-file {}", test.display()), &past)["rows"][4].clone();
    for (flags, input) in [(format!("--test {}", test.display()), &past), ("--split forward:5".into(), &table)] {
        json(&format!("validate - {model} {flags} --predictions {}", written.display()), input);
        let rows = std::fs::read_to_string(&written).unwrap();
        let last: Vec<f64> = rows.lines().last().unwrap().split(',').map(|cell| cell.parse().unwrap()).collect();
        assert!((last[2] - number(&wanted, "mean")).abs() < 1e-12 && last[3] == number(&wanted, "sd_y"), "{flags}");
        std::fs::remove_file(&written).unwrap();
    }
}

#[test]
fn leaving_out_whole_sites_shows_the_offsets_that_they_share() {
    let mut random = Random::new(3);
    let mut table = "site,x,y\n".to_string();
    for site in 0..12 {
        let offset = random.normal();
        for _ in 0..10 {
            let x = f64::from(site) + random.between(0.0, 0.9);
            table += &format!("{},{x},{}\n", 7 * site % 12, offset + 0.05 * random.normal());
        }
    }
    let by_site = json("validate - --kernel matern12 --split by:site", &table);
    let by_row = json("validate - --kernel matern12 --x x --split folds:10", &table);
    assert_eq!(by_site["inputs"], serde_json::json!(["x"]));
    assert!(number(&by_site, "rmse") > 2.0 * number(&by_row, "rmse"));
}

#[test]
fn a_value_on_an_end_is_inside_and_a_column_of_errors_is_no_input() {
    let rows: String =
        (0..60).map(|i| format!("{},0.1,0.7,{}\n", [0.1, 0.3, 0.7][i % 3], [0.3, 0.1, 0.3][i % 3])).collect();
    let answer = json("audit -", &format!("y,lower,upper,off\n{rows}"));
    assert_eq!((&answer["coverage"], &answer["inputs"]), (&1.0.into(), &serde_json::json!(["row"])));
}

#[test]
fn a_collapsed_band_misses_and_fitted_rows_are_no_test() {
    let line: String = (0..40).map(|i| format!("{i},{}\n", 2 * i + i32::from(i == 17) * 9)).collect();
    assert_eq!(json("validate - --kernel matern32", &line)["verdict"], "overconfident");
    assert_eq!(
        json("validate assets/nile.csv --test assets/nile.csv", "")["findings"]
            .to_string()
            .matches("not-held-out")
            .count(),
        1
    );
}
