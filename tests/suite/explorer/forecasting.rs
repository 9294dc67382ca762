//! View 4's forecast fan, its page of terms, and the keys that switch parts.

use std::f64::consts::TAU;

use crossterm::event::KeyCode::Char;
use gpscope::figure::{Chart, Look, Shape};
use gpscope::gp::model::{Choice, TrendKind};
use gpscope::input::Table;
use gpscope::settings::{Context, Settings};
use gpscope::tui::State;

use super::Driver;

/// A rise, a cycle of 12 rows and a little noise.
fn series(rows: usize, flags: &[(&'static str, &str)]) -> Driver {
    let noise = |row: usize| ((row * row) as f64 * 0.754_877_666).fract() - 0.5;
    let y = |row: usize| -5.0 + 0.2 * row as f64 + 3.0 * (TAU * row as f64 / 12.0).sin() + noise(row);
    let text: String = (0..rows).map(|row| format!("{row},{}\n", y(row))).collect();
    let table = Table::from_bytes("series", format!("x,y\n{text}").as_bytes(), &Default::default()).unwrap();
    let flags: Vec<_> = flags.iter().map(|&(name, value)| (name, vec![value.to_string()])).collect();
    let settings = Settings::new(Context::DataView).with_flags(&flags).unwrap();
    let settings = Settings { file: Some("series".into()), ..settings };
    let mut driver = Driver::of(State::new(settings, Vec::new(), Some(table.into()), Look::default()).unwrap());
    driver.settle();
    driver
}

fn fit_chart(driver: &Driver) -> &Chart {
    driver.app.screen().panels[0].as_chart().unwrap()
}

fn band_at(chart: &Chart, name: &str, x: f64) -> Option<(f64, f64)> {
    chart.layers.iter().find(|layer| layer.name == name)?.edges_at(x)
}

#[test]
fn a_series_goes_on_in_a_nested_fan_that_stays_in_view() {
    let mut driver = series(96, &[]);
    let [outer, middle, inner] =
        ["95% band", "80%", "50%"].map(|name| band_at(fit_chart(&driver), name, 110.0).unwrap());
    assert!([outer.0, middle.0, inner.0, inner.1, middle.1, outer.1].is_sorted());
    assert!(band_at(fit_chart(&driver), "50%", 60.0).is_none());
    let shown = driver.text(120, 36);
    assert!(!["Objective", "λ by", "σ² CV"].iter().any(|untrue| shown.contains(untrue)), "{shown}");
    driver.play("ff");
    assert!(fit_chart(&driver).x.range.1 >= 191.0 && fit_chart(&driver).y.range.1 > 33.0);
    driver.play("f");
    assert!(fit_chart(&driver).x.range.1 < 100.0);
}

#[test]
fn cycles_too_many_to_draw_keep_their_range() {
    let driver = series(6000, &[("period", "12"), ("trend", "steady"), ("average", "none")]);
    let Shape::Curve(points, _) = &fit_chart(&driver).subject().unwrap().shape else { unreachable!() };
    assert!(driver.text(120, 36).contains("too many cycles"));
    assert!(points.chunks(2).all(|pair| pair[1].1 - pair[0].1 > 5.0));
}

#[test]
fn the_terms_add_up_to_the_data() {
    let driver = series(96, &[("page", "3"), ("window", "0.3,0.6")]);
    let charts: Vec<&Chart> = driver.app.screen().panels.iter().map(|panel| panel.as_chart().unwrap()).collect();
    let (left_over, terms) = charts.split_last().unwrap();
    assert!(left_over.layers.iter().flat_map(|layer| layer.heights()).all(|left| left.abs() < 1.0));
    let sum: f64 = terms.iter().map(|chart| chart.subject().unwrap().height_at(51.0).unwrap()).sum();
    assert!(terms.len() >= 3 && (sum - 8.2).abs() < 0.6, "{sum}");
}

#[test]
fn turning_a_part_off_keeps_the_others_and_shows_both_scores() {
    let mut driver = series(96, &[]);
    driver.play("no");
    let parts = driver.app.state.settings.model.parts.clone();
    assert_eq!((parts.trend, parts.average), (Choice::Given(TrendKind::None), Choice::Given(true)));
    assert!(matches!(parts.periods, Choice::Given(periods) if periods.len() == 1));
    let shown = driver.text(80, 24);
    assert!(["Parts", "Backtest", "all auto", "forecast"].iter().all(|word| shown.contains(word)), "{shown}");
    // Neither key waits for the fit that the first one asks for.
    driver.press(Char('o'));
    assert_eq!(driver.app.state.settings.model.parts.trend, Choice::Given(TrendKind::Drifting));
    driver.press(Char('o'));
    assert_eq!(driver.app.state.settings.model.parts.trend, Choice::Given(TrendKind::None));
    driver.play("u");
    assert_eq!(driver.app.state.settings.model, Default::default());
    driver.play("u");
    assert!(driver.app.state.settings.model.parts.plain);
}

#[test]
fn the_header_names_a_sum() {
    assert!(series(30, &[("kernel", "matern52+matern12")]).text(120, 36).contains("kernel Matérn 5/2 + Matérn 1/2"));
}

#[test]
fn the_tour_gives_the_file_back_after_its_own_data() {
    let mut driver = series(30, &[("plain", "yes")]);
    let own = driver.app.state.settings.clone();
    driver.app.state.show_scene(19);
    assert!(driver.app.state.settings.series.is_some());
    driver.app.state.show_scene(21);
    assert_eq!(driver.app.state.settings, own);
}
