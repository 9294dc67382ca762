//! View 3: calibration over smoothness and N, and each estimator's slope against smoothness.

use ndarray::Array2;

use super::scale::{NEAR, describe, is_right, role};
use super::{labelled, sentence};
use crate::figure::{
    Axis, AxisKind, CURSOR, Chart, Heat, Layer, Mark, Panel, PanelHeight::*, Quantity, Ramp, Role, Screen, Shape,
    Stroke, Text,
};
use crate::jobs::Board;
use crate::numeric::extent;
use crate::settings::Settings;
use crate::study::scale::Estimator;
use crate::study::scale::map::{Column, Map};
use crate::study::scale::rates::Pace;
use crate::text;
use crate::truth::Family;
use crate::truth::expected::scale_slope;

/// The factors by which a band is too wide or too narrow that part the classes.
const FACTORS: [f64; 4] = [NEAR, 2.0, 8.0, 64.0];

pub fn study(settings: &Settings) -> Map {
    let options = &settings.options;
    Map::new(&settings.scenario(), options.smoothnesses.clone(), options.sizes.clone(), options.paths)
}

/// The column and row nearest to the settings.
pub fn cell(map: &Map, settings: &Settings) -> (usize, usize) {
    let nearest =
        |distances: Vec<f64>| (0..distances.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0);
    let column = nearest(map.smoothnesses.iter().map(|s| (s - settings.truth.smoothness - 1e-9).abs()).collect());
    (column, nearest(map.sizes.iter().map(|&n| (n as f64 / settings.n as f64).ln().abs()).collect()))
}

/// Each swatch says the factor by which its bands are at least too wide or too narrow.
fn key() -> Text {
    let over = |factor: &f64| format!(" >{factor}× ");
    let labels = FACTORS.iter().rev().map(over).chain([" right ".into()]).chain(FACTORS.iter().map(over));
    let swatches = labels.enumerate().map(|(class, label)| Role::Heat(Ramp::Diverging, class).span(label));
    ["too wide ".into()].into_iter().chain(swatches).chain([" too narrow".into()]).collect()
}

/// From the first value to the last, and half a step beyond each.
fn cells_axis(label: &str, spacing: AxisKind, values: &[f64]) -> Axis {
    let (low, high) = extent(values.iter().copied()).unwrap_or((0.0, 1.0));
    let half = (high - low) / (2 * values.len().saturating_sub(1).max(1)) as f64;
    Axis::exactly(label, spacing, (((low - half) * 1e9).round() / 1e9, high + half))
}

fn smoothness_axis(map: &Map) -> Axis {
    cells_axis("smoothness", AxisKind::Linear, &map.smoothnesses).of(Quantity::Smoothness)
}

fn heat(map: &Map, columns: &[Column], estimator: Estimator, cursor: Option<(usize, usize)>) -> Panel {
    let log_sizes: Vec<f64> = map.sizes.iter().map(|&n| (n as f64).log10()).collect();
    let (x, y) = (smoothness_axis(map), cells_axis("N", AxisKind::Log, &log_sizes).of(Quantity::Size));
    // Smoothnesses and sizes need not be evenly spaced, so each cell of an even grid takes the nearest.
    let nearest = |axis: &Axis, values: &[f64], cell: usize| {
        let centre = axis.at((cell as f64 + 0.5) / values.len() as f64);
        (0..values.len())
            .min_by(|&a, &b| (values[a] - centre).abs().total_cmp(&(values[b] - centre).abs()))
            .unwrap_or(0)
    };
    let ratio = |(row, column)| {
        columns[nearest(&x, &map.smoothnesses, column)].table.rows[nearest(&y, &log_sizes, row)].calibration(estimator)
    };
    let values = Array2::from_shape_fn((log_sizes.len(), columns.len()), |cell| ratio(cell).unwrap_or(f64::NAN));
    let note = if values.iter().any(|value| value.is_nan()) { "blank: not simulated" } else { "" };
    let limits =
        FACTORS.iter().rev().map(|factor| factor.powi(-2)).chain(FACTORS.map(|factor| factor * factor)).collect();
    let mut layers =
        vec![Layer::new("error² ÷ variance", Role::Plain, Shape::Heat(Heat { values, limits, ramp: Ramp::Diverging }))];
    let reach = map.scenario.reach(estimator).filter(|_| map.scenario.is_proved(estimator));
    layers.extend(reach.map(|reach| Layer::vertical(Role::Plain, reach, "")));
    let place = |(column, row): (usize, usize)| Some((*map.smoothnesses.get(column)?, *log_sizes.get(row)?));
    layers.push(Layer::marks(CURSOR, Role::Strong, Mark::Diamond, cursor.and_then(place)).unlisted());
    let title = match (estimator, reach) {
        (Estimator::None, _) => "Unscaled".into(),
        (Estimator::Matched, _) => "Matched".into(),
        (_, Some(reach)) => format!("{} keeps up to {reach}", estimator.title()),
        (_, None) => estimator.title().into(),
    };
    Panel::chart(title, Chart::new(x, y, layers)).noting(note)
}

fn slopes(map: &Map, columns: &[Column], cursor: Option<f64>) -> Panel {
    let x = smoothness_axis(map);
    let mut layers: Vec<Layer> = cursor.map(Layer::cursor).into_iter().collect();
    let is_proved = map.scenario.is_proved(Estimator::Ml);
    for estimator in Estimator::SCALES {
        let (name, role) = (estimator.title(), role(estimator));
        let measured: Vec<_> = columns
            .iter()
            .map(|column| (column.smoothness, column.simulated_slope(estimator).unwrap_or(f64::NAN)))
            .collect();
        let Some(reach) = map.scenario.reach(estimator).filter(|_| is_proved) else {
            layers.push(Layer::curve(name, role, Stroke::Solid, measured));
            continue;
        };
        let corners = [x.range.0, reach.clamp(x.range.0, x.range.1), x.range.1];
        layers.push(Layer::curve(name, role, Stroke::Solid, corners.map(|s| (s, scale_slope(s, reach)))));
        layers.push(Layer::marks(format!("{name} measured"), role, Mark::Ring, measured).unlisted());
    }
    let y = |(low, high): (f64, f64)| {
        Axis::exactly("power of N in σ²", AxisKind::Linear, (low.min(-3.0).floor(), high.max(1.0).ceil()))
    };
    let note = if is_proved { "lines: theory; rings: measured" } else { "measured; no theorem applies" };
    Panel::chart("Slope of σ² in N", Chart::fitted(x, y, layers)).noting(note)
}

/// The cursor's column of each map, as curves.
fn section(map: &Map, columns: &[Column], estimator: Estimator, (column, row): (usize, usize)) -> Panel {
    let column = &columns[column.min(columns.len() - 1)];
    let sizes = map.sizes.iter().fold((usize::MAX, 0), |(low, high), &n| (low.min(n), high.max(n)));
    let context = super::scale::rates::RateCharts { estimator, n: map.sizes.get(row).copied(), sizes };
    Panel { title: format!("Error² ÷ variance at {}", column.smoothness), ..context.ratios(&column.table) }
}

/// The smoothness up to which the measured calibration stays flat in N while the band shrinks.
fn measured_reach(map: &Map, columns: &[Column], estimator: Estimator) -> Option<f64> {
    let keeps_up = |column: &&Column| column.table.pace(&map.scenario, estimator) == Some(Pace::Right);
    columns.iter().take_while(keeps_up).last().map(|column| column.smoothness)
}

fn summary(map: &Map, columns: &[Column], estimator: Estimator, cursor: Option<(usize, usize)>) -> Text {
    let reach = |estimator: Estimator| {
        let proved = map.scenario.reach(estimator).filter(|_| map.scenario.is_proved(estimator));
        let measured = |reach: f64| {
            if map.smoothnesses.last() == Some(&reach) { format!("{reach} or more") } else { reach.to_string() }
        };
        proved
            .map(|reach| reach.to_string())
            .or_else(|| measured_reach(map, columns, estimator).map(measured))
            .unwrap_or("none".into())
    };
    let basis = if map.scenario.is_proved(Estimator::Ml) { "The" } else { "As measured, the" };
    let [ml, cv, icv] = Estimator::SCALES.map(reach);
    let rates = if map.scenario.takes_noise_for_truth() {
        "The model takes the noise for the truth, so every estimated band stops shrinking.".into()
    } else {
        format!("{basis} band keeps the right rate up to smoothness {ml} for ML, {cv} for CV and {icv} for ICV.")
    };
    let here =
        cursor.and_then(|(column, row)| Some((columns.get(column)?.smoothness, columns[column].table.rows.get(row)?)));
    let Some((smoothness, n, ratio)) =
        here.and_then(|(smoothness, row)| Some((smoothness, row.n, row.calibration(estimator)?)))
    else {
        return vec![rates.into()];
    };
    let size = if is_right(ratio) { "about the right size".into() } else { text::misfit(ratio) };
    let name = if estimator == Estimator::None { "unscaled" } else { estimator.title() };
    sentence(is_right(ratio), &format!("At ◆ ({smoothness}, N = {}) the {name} band is {size}", text::count(n)), rates)
}

pub fn view(settings: &Settings, board: &Board) -> Screen {
    let (map, estimator) = (study(settings), Estimator::of(settings.model.scale));
    let (cursor, latest) = (cell(&map, settings), board.ask(map.clone()));
    let marked = Some(cursor).filter(|_| settings.context.is_view());
    let fourth = if estimator == Estimator::Matched { estimator } else { Estimator::None };
    let map_of = |shown: Estimator| {
        latest.panel(shown.title(), |map, columns| heat(map, columns, shown, marked.filter(|_| shown == estimator)))
    };
    let mut panels = [Estimator::Ml, Estimator::Cv, Estimator::Icv, fourth].map(map_of).to_vec();
    panels.push(latest.panel("Slope of σ² in N", |map, columns| {
        slopes(map, columns, marked.map(|cell| map.smoothnesses[cell.0.min(columns.len() - 1)]))
    }));
    panels.push(latest.panel("Calibration at ◆", |map, columns| section(map, columns, estimator, cursor)));
    let truth = if map.scenario.truth.family == Family::Fractional { "fBM and its integral" } else { "Weierstrass" };
    let method = if map.scenario.has_closed_form() && estimator != Estimator::Matched {
        "exact".into()
    } else {
        format!("{} paths", map.paths)
    };
    let shows_maps = settings.panel.is_none_or(|panel| panel < 4);
    let first = if Estimator::SCALES.contains(&estimator) { 0 } else { 3 };
    Screen {
        header: [
            vec![
                labelled("truth", truth),
                labelled("estimator", settings.model.scale.title()),
                labelled("map", method),
            ],
            describe(&map.scenario),
        ]
        .concat(),
        key: if shows_maps { key() } else { Text::new() },
        panels,
        wide: vec![
            (1, vec![(0, Share(1)), (3, Share(1))]),
            (1, vec![(1, Share(1)), (4, Share(1))]),
            (1, vec![(2, Share(1)), (5, Share(1))]),
        ],
        compact: [first, 1, 2].map(|panel| (1, vec![(panel, Share(1))])).to_vec(),
        sentence: latest.sentence(|map, columns| summary(map, columns, estimator, Some(cursor).filter(|_| shows_maps))),
        ..Screen::default()
    }
}
