//! `--ahead` continues a series on its own calendar.

use crate::support::{run, text};

const GIVEN: &str = "--kernel matern12 --lengthscale 1 --nugget 0.1";

/// A table with these places, which have spaces between them.
fn table(name: &str, places: &str) -> String {
    let rows = places.split_whitespace().enumerate().map(|(row, place)| format!("{place},{}\n", (row as f64).sin()));
    format!("{name},y\n{}", rows.collect::<String>())
}

/// The exit code, the places written, and stderr.
fn predict(table: &str, flags: &str) -> (Option<i32>, String, String) {
    let output = run(&format!("predict - {GIVEN} {flags}"), table);
    let written = text(&output.stdout);
    let places: Vec<&str> = written.lines().skip(1).filter_map(|line| line.split(',').next()).collect();
    (output.status.code(), places.join(" "), text(&output.stderr))
}

fn continues(name: &str, cases: &[(&str, &str, &str)]) {
    for (places, horizon, expected) in cases {
        let (_, found, notes) = predict(&table(name, places), &format!("--ahead {horizon}"));
        assert_eq!(found, *expected, "{places} and {horizon}: {notes}");
        assert!(!notes.contains("unevenly"), "{places}: {notes}");
    }
}

#[test]
fn months_keep_their_day() {
    continues(
        "date",
        &[
            ("2023-09 2023-10 2023-12", "2", "2024-01-01 2024-02-01"),
            ("2023-09-30 2023-10-31 2023-11-30", "3m", "2023-12-31 2024-01-31 2024-02-29"),
            ("2022-12-31 2023-01-31 2023-02-28", "1mo", "2023-03-31"),
            ("2022-12-30 2023-01-30 2023-02-28", "1", "2023-03-30"),
            ("2023-01-16 2023-02-15 2023-03-16 2023-04-16", "2", "2023-05-16 2023-06-16"),
            ("2024-03-29 2024-04-30 2024-05-31", "3", "2024-06-28 2024-07-31 2024-08-30"),
            ("2023Q1 2023Q2 2023Q3", "2q", "2023-10-01 2024-01-01"),
            ("2021-07-15 2022-07-15 2023-07-15", "2y", "2024-07-15 2025-07-15"),
            ("2023-10-01 2023-11-01 2023-12-01", "90d", "2024-01-01 2024-02-01"),
        ],
    );
}

#[test]
fn days_and_times_keep_their_step() {
    let weekdays = "2024-02-28 2024-02-29 2024-03-01 2024-03-04 2024-03-05 2024-03-07";
    continues(
        "date",
        &[
            (weekdays, "3", "2024-03-08 2024-03-11 2024-03-12"),
            (weekdays, "3d", "2024-03-08"),
            ("2024-03-06 2024-03-07 2024-03-08", "1", "2024-03-09"),
            ("2024-01-15 2024-02-12 2024-03-11", "1", "2024-04-08"),
            ("2024-02-05 2024-02-12 2024-02-26 2024-02-26", "2w", "2024-03-04 2024-03-11"),
            ("2024-03-01T20:00 2024-03-01T21:00 2024-03-01T22:00", "2h", "2024-03-01T23:00:00 2024-03-02"),
            ("2024-03-01T00:00:00.1 2024-03-01T00:00:00.2 2024-03-01T00:00:00.3", "0.1s", "2024-03-01T00:00:00.4"),
        ],
    );
    continues("time", &[("14:00:00 14:15:00 14:30:00", "30m", "14:45:00 15:00:00")]);
}

#[test]
fn rounding_does_not_add_up() {
    let places = "2024-03-01T00:00:00.001 2024-03-01T00:00:00.002 2024-03-01T00:00:00.003";
    let (_, found, _) = predict(&table("date", places), "--ahead 1min");
    assert_eq!((found.split(' ').count(), found.rsplit(' ').next()), (60_000, Some("2024-03-01T00:01:00.003")));
}

#[test]
fn numbers_go_on_as_the_file_writes_them() {
    continues(
        "x",
        &[
            ("-0.3 -0.2 -0.1", "4", "0 0.1 0.2 0.3"),
            ("0.1 0.2 0.30000000000000004", "4", "0.4 0.5 0.6 0.7"),
            ("10 5 5 15 30 35", "2", "40 45"),
            ("1 2 4 6 7 9", "2", "10 11"),
        ],
    );
    continues(
        "year",
        &[
            ("1968 1969 1970", "2y", "1971 1972"),
            ("1960.583 1960.667 1960.75 1960.833 1960.917", "1q", "1961 1961.083 1961.167"),
            ("1960.708 1960.792 1960.875 1960.958", "3m", "1961.042 1961.125 1961.208"),
        ],
    );
}

#[test]
fn an_uneven_series_steps_by_its_median_gap_and_says_so() {
    let (_, found, notes) = predict(&table("x", "0 0.3 2 2.7 3.8 8"), "--ahead 2");
    assert_eq!(found, "9.1 10.2");
    assert!(notes.contains("unevenly spaced") && notes.contains("median gap, 1.1"), "{notes}");
    let (_, found, notes) = predict(&table("date", "2020-01 2020-03 2020-08 2020-11 2021-06"), "--ahead 1");
    assert!(found == "2021-09-01" && notes.contains("median gap, 3 months"), "{found}: {notes}");
}

#[test]
fn it_combines_with_the_other_places() {
    assert_eq!(predict(&table("x", "1 2 3"), "--ahead 2 --at 1.5 --grid 2").1, "1.5 1 3 4 5");
}

#[test]
fn what_cannot_be_continued_is_refused() {
    let (hours, months) = ("2024-03-01T20:00 2024-03-01T21:00 2024-03-01T22:00", "2023-09 2023-10 2023-11");
    for (table, horizon, why) in [
        (table("x", "1 2 3"), "5y", "plain numbers"),
        (table("x", "1 2 3"), "10000001", "10,000,000"),
        (table("x", "1 2 3"), "0", "number of steps"),
        (table("x", "1 2 3"), "1.5", "whole number"),
        (table("x", "1 2 3"), "3é", "such as 5y"),
        (table("date", hours), "18m", "18mo or 18min"),
        (table("date", hours), "2000y", "10,000,000"),
        (table("date", hours), "1e300y", "end of the calendar"),
        (table("date", months), "100000", "end of the calendar"),
        (table("date", months), "1e300d", "end of the calendar"),
        (table("date", months), "2d", "shorter than"),
        (table("time", "14:00:00 14:15:00 14:30:00"), "1y", "without dates"),
        ("u,v,y\n1,5,2\n2,3,1\n4,4,7\n".into(), "3", "one input"),
    ] {
        let (code, found, notes) = predict(&table, &format!("--ahead {horizon}"));
        assert!(code == Some(2) && found.is_empty() && notes.contains(why), "{horizon}: {notes}");
    }
}

#[test]
fn the_data_view_shows_that_far() {
    let shown = |flags: &str| text(&run(&format!("--view data --print --panel 1 {flags}"), "").stdout);
    assert!(!shown("").contains("2050") && shown("--ahead 100y").contains("2050"));
}
