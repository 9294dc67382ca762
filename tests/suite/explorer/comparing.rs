//! Comparisons, ghosts and the papers' figures.

use gpscope::figure::{Chart, Layer, Role, Screen, Shape};
use gpscope::view::figures::FIGURES;

use super::{Driver, after};
use crate::support::{run, text};

fn figure(name: &str) -> Screen {
    let mut driver = Driver::new(FIGURES.iter().find(|figure| figure.name == name).unwrap().preset.settings().unwrap());
    driver.settle();
    driver.app.screen().clone()
}

fn chart(screen: &Screen, panel: usize) -> &Chart {
    screen.panels[panel].as_chart().unwrap()
}

fn named<'a>(chart: &'a Chart, name: &str) -> &'a Layer {
    chart.layers.iter().find(|layer| layer.name == name).unwrap_or_else(|| panic!("no {name}"))
}

#[test]
fn a_comparison_shows_each_value_s_own_chart_on_shared_axes() {
    let compared = after("hh|").app.screen().clone();
    for (column, keys) in ["hhE", "hhe", "hh"].into_iter().enumerate() {
        let alone = after(keys).app.screen().clone();
        for row in 0..2 {
            let shown = chart(&compared, 3 * row + column);
            assert_eq!(named(shown, "95% band"), named(chart(&alone, row), "95% band"));
            assert_eq!(shown.y, chart(&compared, 3 * row).y);
        }
        assert!(alone.sentence[0].text.starts_with(&compared.panels[column].verdict.as_ref().unwrap().text));
    }
    assert_eq!(after("|e").app.state.settings.comparison, None);
}

#[test]
fn a_comparison_that_cannot_be_made_is_refused() {
    for flag in ["scale", "scale=cv", "scale=cv,x", "nonsense=1,2", "panel=1,2", "n=2,3,4,5,6,7,8", "data=nile,co2"] {
        assert_eq!(run(&format!("--print --compare {flag}"), "").status.code(), Some(2), "{flag}");
    }
}

#[test]
fn a_ghost_keeps_the_curves_that_were_pinned() {
    let (before, later) = (after("l").app.screen().clone(), after("l*llllk").app.screen().clone());
    let ghosts: Vec<_> =
        chart(&later, 0).layers.iter().filter(|layer| layer.role == Role::Ghost).map(Layer::heights).collect();
    assert!(ghosts.contains(&named(chart(&before, 0), "mean").heights()) && ghosts.len() == 3);
    assert_eq!(later.header.last().unwrap().1, "smoothness 0.55, N 8");
    assert_eq!(after("l*l*").app.state.settings.pinned, None);
}

#[test]
fn the_marked_truth_is_the_part_outside_the_band() {
    let screen = after("hhhhhhE").app.screen().clone();
    for (panel, curve) in [(0, "truth"), (1, "error")] {
        let chart = chart(&screen, panel);
        let Shape::Curve(points, _) = &named(chart, curve).shape else { panic!() };
        let (mut outside, band, marked) = (0, named(chart, "95% band"), named(chart, "outside"));
        for (x, y, (low, high)) in points.iter().filter_map(|&(x, y)| Some((x, y, band.edges_at(x)?))) {
            // The band is drawn through other places than the truth, so its very edge is passed over.
            if (y - low).abs().min((y - high).abs()) > 0.05 {
                assert_eq!(marked.height_at(x).is_some(), y < low || y > high, "{curve} at {x}");
                outside += usize::from(marked.height_at(x).is_some());
            }
        }
        assert!(outside > 100);
    }
}

#[test]
fn every_figure_is_listed_draws_and_takes_other_flags() {
    let list = text(&run("--figure list", "").stdout);
    for name in FIGURES.iter().map(|figure| figure.name) {
        assert!(list.contains(name) && figure(name).panels.iter().all(|panel| panel.as_chart().is_some()), "{name}");
    }
    assert!(text(&run("--print --figure naslidnyk-1 -n 20", "").stdout).contains("smoothness 0.20   N 20"));
    assert_eq!(run("--print --figure nobody-1", "").status.code(), Some(2));
}

#[test]
fn the_mean_over_paths_has_the_slopes_of_the_theorems() {
    let screen = figure("naslidnyk-6");
    for (panel, name, wanted) in [(1, "CV mean", -2.0), (4, "ML mean", -1.0), (3, "ML mean", -1.0)] {
        let mean = named(chart(&screen, panel), name);
        let slope = mean.height_at(3.0).unwrap() - mean.height_at(2.0).unwrap();
        assert!((slope - wanted).abs() < 0.1, "{panel}: {slope}");
    }
}

#[test]
fn the_second_paper_s_figures_have_its_numbers() {
    let objectives = figure("karvonen-2");
    for (name, wanted) in [("estimate at ε 0.1", 4.019), ("estimate at ε 0.001", 44.32)] {
        let Shape::Marks(points, _) = &named(chart(&objectives, 0), name).shape else { panic!() };
        assert!((10f64.powf(points[0].0) / wanted - 1.0).abs() < 1e-3);
    }
    let means = figure("karvonen-3");
    let far = ["λ 1", "λ 10", "λ 100"].map(|name| named(chart(&means, 0), name).height_at(4.9).unwrap());
    assert!(far[0] < 0.05 && far.is_sorted() && (far[2] - 1.0).abs() < 0.01, "{far:?}");
    let noisy = figure("karvonen-4");
    let estimate = named(chart(&noisy, 0), "ε 0.1");
    assert!((10f64.powf(estimate.height_at(0.0).unwrap()) - 4.019).abs() < 0.005);
}
