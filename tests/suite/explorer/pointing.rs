//! The pointer on the charts' axes, and the keys that stand in for it.

use crossterm::event::KeyCode;
use crossterm::event::MouseButton::Left;
use crossterm::event::MouseEventKind::*;
use gpscope::figure::cells::Plot;
use ratatui::layout::{Position, Rect};

use super::{Driver, after};

/// A panel's plot on a terminal of 120×36.
fn plot(driver: &Driver, panel: usize) -> Plot {
    driver.text(120, 36);
    let placement = driver.app.placement(Rect::new(0, 0, 120, 36));
    placement.panels.into_iter().find(|placed| placed.index == panel).unwrap().plot.unwrap()
}

/// The cell of the plot's top row at `x`.
fn at(plot: &Plot, x: f64) -> (u16, u16) {
    (plot.area.x + (plot.axes.x.share(x) * f64::from(plot.area.width)) as u16, plot.area.y)
}

#[test]
fn n_and_the_lengthscale_are_dragged_along_their_axes() {
    let mut driver = after("");
    let sizes = plot(&driver, 2);
    driver.point(Down(Left), at(&sizes, 64f64.log10()));
    assert_eq!(driver.app.state.settings.n, 64);
    driver.point(Drag(Left), (at(&sizes, 2048f64.log10()).0, 35));
    assert_eq!(driver.app.state.settings.n, 2048);
    driver.play("2");
    let objective = plot(&driver, 2);
    driver.point(Down(Left), (at(&objective, 0.0).0, objective.area.bottom()));
    driver.point(Drag(Left), at(&objective, 3.0));
    let lengthscale = driver.app.state.settings.model.lengthscales.as_ref().unwrap()[0];
    assert!((lengthscale.log10() - 3.0).abs() <= objective.cell_size().0, "{lengthscale}");
}

#[test]
fn the_wheel_zooms_about_the_pointer_and_a_drag_pans() {
    let mut driver = after("");
    let whole = plot(&driver, 0);
    let cell = at(&whole, 0.8);
    let x = whole.point_at(Position::from(cell)).0;
    driver.point(ScrollUp, cell);
    let (low, high) = driver.app.state.settings.window;
    assert!((high - low - 0.5).abs() < 1e-12 && ((x - low) / (high - low) - x).abs() < 1e-12);
    driver.settle();
    driver.point(Down(Left), cell);
    driver.point(Drag(Left), (cell.0 + 6, cell.1));
    assert!((driver.app.state.settings.window.0 - (low - 6.0 * 0.5 / f64::from(whole.area.width))).abs() < 1e-12);
}

#[test]
fn the_keys_crosshair_reads_the_chart_s_own_numbers_and_clicks() {
    let mut driver = after("2");
    let posterior = plot(&driver, 0);
    driver.play("/ll");
    let area = posterior.area;
    let (x, _) = posterior.point_at(Position::new(area.x + area.width / 2 + 2, area.y));
    let mean = driver.app.screen().panels[0].as_chart().unwrap().subject().unwrap().height_at(x).unwrap();
    let shown = driver.text(120, 36);
    let read: f64 =
        shown.lines().last().unwrap().split_once("mean ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    assert!((read - mean).abs() < 0.005, "{shown}");
    driver.play("jj\n");
    driver.press(KeyCode::Esc);
    assert!(
        driver.app.state.settings.points.as_ref().is_some_and(|points| points.len() == 4)
            && driver.text(120, 36).contains("q quit")
    );
}
