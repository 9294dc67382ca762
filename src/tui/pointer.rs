//! What the mouse does, and the keys that stand in for it.

use crossterm::event::{KeyCode, MouseButton, MouseEventKind};
use ratatui::layout::{Offset, Position};

use super::state::State;
use super::{actions, forecasting, points};
use crate::figure::cells::{Placement, Plot};
use crate::figure::{Axis, Body, Chart, Point, Quantity, Screen};
use crate::settings::{Context, Settings, VIEWS};
use crate::study::lengthscale::remedies::Remedy;
use crate::study::scale::{Estimator, MOST_POINTS, doublings};
use crate::view::map;

/// What a pressed button holds.
enum Held {
    /// The selected point, which was here.
    Point(Point),
    /// The window, which was this.
    Window((f64, f64)),
    /// The settings that the axes stand for.
    Settings,
}

/// A drag reads the plot as it was when the button went down, so that nothing runs away from the pointer.
struct Grab {
    held: Held,
    from: Position,
    plot: Plot,
    panel: usize,
    /// Of the chart's y axis.
    range: (f64, f64),
}

#[derive(Default)]
pub struct Pointer {
    pub at: Option<Position>,
    /// Whether the arrow keys move it.
    pub is_steered: bool,
    grab: Option<Grab>,
}

/// Moves the setting that an axis stands for to a coordinate on it.
fn set(state: &mut State, axis: &Axis, at: f64) {
    let nearest = |options: &[f64]| options.iter().copied().min_by(|a, b| (a - at).abs().total_cmp(&(b - at).abs()));
    let settings = &mut state.settings;
    match axis.quantity {
        Some(Quantity::Size) => {
            let sizes =
                if settings.context == Context::MapView { map::study(settings).sizes } else { doublings(MOST_POINTS) };
            let logs: Vec<f64> = sizes.iter().map(|&n| (n as f64).log10()).collect();
            settings.n = nearest(&logs).map_or(settings.n, |log| libm::exp10(log).round() as usize);
        }
        Some(Quantity::Smoothness) => {
            settings.truth.smoothness = nearest(&map::study(settings).smoothnesses).unwrap_or(settings.truth.smoothness)
        }
        Some(Quantity::Lengthscale) => {
            actions::move_lengthscale(state, |_, (low, high)| actions::rounded(libm::exp10(at.max(low).min(high)), 2))
        }
        _ => {}
    }
}

/// Selects the point within a cell or so of `at`, and returns it.
fn select_near(settings: &mut Settings, plot: &Plot, at: Position) -> Option<Point> {
    let ((x, y), (width, height)) = (plot.point_at(at), plot.cell_size());
    let cells_away = |point: &Point| ((point.0 - x) / width / 1.6).abs().max(((point.1 - y) / height).abs());
    let nearest =
        points::shown(settings)?.into_iter().enumerate().min_by(|a, b| cells_away(&a.1).total_cmp(&cells_away(&b.1)));
    let (index, point) = nearest.filter(|nearest| cells_away(&nearest.1) <= 1.0)?;
    settings.point = Some(index + 1);
    Some(point)
}

/// A round place in a cell. On the row of another point it has that point's y, so that data can be made constant.
fn place_in(settings: &Settings, plot: &Plot, at: Position) -> Point {
    let ((x, y), (width, height)) = (plot.point_at(at), plot.cell_size());
    let others = points::shown(settings)
        .unwrap_or_default()
        .into_iter()
        .zip(1..)
        .filter(|other| Some(other.1) != settings.point);
    let level = others.map(|other| other.0.1).find(|other| (other - y).abs() < height / 2.0);
    (points::snapped(x, width / 2.0), level.unwrap_or(points::snapped(y, height / 4.0)))
}

fn choose_row(state: &mut State, row: usize) {
    match state.settings.context {
        Context::LengthscaleView => {
            Remedy::ALL.get(row).into_iter().for_each(|&remedy| actions::apply_remedy(&mut state.settings, remedy))
        }
        Context::ScaleView => {
            Estimator::ALL.get(row).map(|estimator| state.change(|settings| settings.model.scale = estimator.scale()));
        }
        _ => {}
    }
}

fn can_edit(chart: &Chart, settings: &Settings) -> bool {
    chart.y.quantity == Some(Quantity::Observations) && points::shown(settings).is_some()
}

impl Pointer {
    fn press_in(&mut self, state: &mut State, (panel, plot): (usize, &Plot), chart: &Chart, at: Position) {
        let (before, settings) = (state.settings.clone(), &mut state.settings);
        let held = if can_edit(chart, settings) {
            let near = select_near(settings, plot, at);
            Held::Point(near.unwrap_or_else(|| {
                settings.point = None;
                let added = place_in(settings, plot, at);
                points::add(settings, added);
                added
            }))
        } else if chart.x.quantity == Some(Quantity::Input) {
            Held::Window(settings.window)
        } else {
            Held::Settings
        };
        // A point that could not be added leaves nothing to drag.
        let is_empty = matches!(held, Held::Point(_)) && settings.point.is_none();
        self.grab = (!is_empty).then(|| Grab { held, from: at, plot: plot.clone(), panel, range: chart.y.range });
        self.drag(state, at);
        if chart.y.quantity == Some(Quantity::Size) && state.settings == before {
            actions::open_cell(state, true);
            self.grab = None;
        }
    }

    fn drag(&self, state: &mut State, at: Position) {
        let Some(Grab { held, from, plot, .. }) = &self.grab else { return };
        match *held {
            Held::Point(origin) => {
                // A coordinate keeps its digits until the pointer leaves its column or row.
                let (x, y) = place_in(&state.settings, plot, at);
                let to = (if at.x == from.x { origin.0 } else { x }, if at.y == from.y { origin.1 } else { y });
                points::move_selected(&mut state.settings, |_| to);
            }
            Held::Window((low, high)) if at.x != from.x || state.settings.window != (low, high) => {
                let share = (f64::from(from.x) - f64::from(at.x)) / f64::from(plot.area.width);
                actions::place_window(
                    &mut state.settings,
                    (low + high) / 2.0 + share * (high - low),
                    (high - low).max(2e-7),
                );
            }
            Held::Window(_) => {}
            Held::Settings => {
                let (x, y) = plot.point_at(at);
                set(state, &plot.axes.x, x);
                set(state, &plot.axes.y, y);
            }
        }
    }

    fn press(&mut self, state: &mut State, screen: &Screen, placement: &Placement, at: Position) {
        if let Some(tab) = placement.tabs.iter().position(|tab| tab.contains(at)) {
            return if state.scene.is_some() { actions::scene(state, true) } else { state.open(VIEWS[tab].1) };
        }
        let Some(placed) = placement.panel_at(at) else { return };
        match (&screen.panels[placed.index].body, &placed.plot) {
            (Body::Table(table), _) if state.settings.context == Context::DataView && table.selected.is_some() => {
                placed.row_at(at).into_iter().for_each(|row| forecasting::click(state, row))
            }
            (Body::Table(_), _) => placed.row_at(at).into_iter().for_each(|row| choose_row(state, row)),
            // The row of labels under a plot is its x axis.
            (Body::Chart(chart), Some(plot))
                if plot.area.contains(at) || plot.area.contains(at.offset(Offset::new(0, -1))) =>
            {
                self.press_in(state, (placed.index, plot), chart, at)
            }
            _ => {}
        }
    }

    pub fn handle(
        &mut self,
        kind: MouseEventKind,
        at: Position,
        state: &mut State,
        screen: &Screen,
        placement: &Placement,
    ) {
        self.at = Some(at);
        let over = placement.plot_at(at).and_then(|(panel, plot)| Some((screen.panels[panel].as_chart()?, plot)));
        match (kind, over) {
            (MouseEventKind::Down(MouseButton::Left), _) => {
                self.grab = None;
                self.press(state, screen, placement, at);
            }
            (MouseEventKind::Drag(MouseButton::Left), _) => self.drag(state, at),
            (MouseEventKind::Up(_) | MouseEventKind::Moved, _) => self.grab = None,
            (MouseEventKind::Down(MouseButton::Right), Some((chart, plot))) if can_edit(chart, &state.settings) => {
                select_near(&mut state.settings, plot, at).into_iter().for_each(|_| points::delete(state, true));
            }
            (MouseEventKind::ScrollUp | MouseEventKind::ScrollDown, Some((chart, plot)))
                if chart.x.quantity == Some(Quantity::Input) =>
            {
                let share = chart.x.share(plot.point_at(at).0).clamp(0.0, 1.0);
                actions::zoom_about(&mut state.settings, share, kind == MouseEventKind::ScrollUp);
            }
            _ => {}
        }
    }

    /// Puts a crosshair that the keys steer in the middle of the next plot.
    pub fn enter_next_plot(&mut self, placement: &Placement) {
        let plots: Vec<_> = placement.panels.iter().filter_map(|placed| Some(placed.plot.as_ref()?.area)).collect();
        let current = plots.iter().position(|area| self.at.is_some_and(|at| area.contains(at)));
        let next = plots.get(current.map_or(0, |index| (index + 1) % plots.len()));
        self.at = next.map(|area| Position::new(area.x + area.width / 2, area.y + area.height / 2));
        self.is_steered = self.at.is_some();
    }

    /// Returns whether the key was one of the crosshair's.
    pub fn steer(&mut self, code: KeyCode, state: &mut State, screen: &Screen, placement: &Placement) -> bool {
        let Some(at) = self.at.filter(|_| self.is_steered) else { return false };
        let mut shift = |x: i32, y: i32| {
            let to = at.offset(Offset::new(x, y));
            self.at = placement.plot_at(to).map(|_| to).or(self.at);
        };
        match code {
            KeyCode::Left | KeyCode::Char('h') => shift(-1, 0),
            KeyCode::Right | KeyCode::Char('l') => shift(1, 0),
            KeyCode::Up | KeyCode::Char('k') => shift(0, -1),
            KeyCode::Down | KeyCode::Char('j') => shift(0, 1),
            KeyCode::Tab => self.enter_next_plot(placement),
            KeyCode::Enter => {
                self.press(state, screen, placement, at);
                self.grab = None;
            }
            KeyCode::Esc | KeyCode::Char('/') => *self = Self::default(),
            _ => return false,
        }
        true
    }

    pub fn is_dragging(&self) -> bool {
        self.grab.is_some()
    }

    /// Keeps the y axis of the chart in which a point is being dragged.
    pub fn hold_axis(&self, screen: &mut Screen) {
        if let Some(grab) = self.grab.as_ref().filter(|grab| matches!(grab.held, Held::Point(_))) {
            screen
                .panels
                .get_mut(grab.panel)
                .and_then(|panel| panel.as_chart_mut())
                .into_iter()
                .for_each(|chart| chart.y.range = grab.range);
        }
    }
}
