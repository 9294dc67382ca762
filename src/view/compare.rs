//! One view at several values of a setting: side by side on shared axes, or overlaid.

use super::View;
use super::latest::{UPDATING, dimmed};
use crate::figure::{Chart, Layer, Layout, Mark, Panel, PanelHeight, Role, Screen, Shape, Span, Text};
use crate::input::excerpt;
use crate::settings::{Comparison, Settings};

type Pair = (String, String);

/// What each value is called: by the part of the header that tells them all apart, if there is one.
fn labels(comparison: &Comparison, screens: &[Screen]) -> Vec<Pair> {
    let across = |label: &String| -> Option<Vec<Pair>> {
        let pairs: Vec<Pair> = screens
            .iter()
            .map(|screen| screen.header.iter().find(|pair| pair.0 == *label).cloned())
            .collect::<Option<_>>()?;
        (1..pairs.len()).all(|i| !pairs[..i].contains(&pairs[i])).then_some(pairs)
    };
    let own = across(&comparison.setting.into());
    own.or_else(|| screens[0].header.iter().find_map(|pair| across(&pair.0)))
        .unwrap_or_else(|| comparison.values.iter().map(|value| (comparison.setting.into(), excerpt(value))).collect())
}

/// A sentence's opening words without their full stop. They are dim until they are current.
fn lead(screen: &Screen) -> Span {
    let first = screen.sentence.iter().find(|span| span.text != UPDATING);
    first.map_or(Role::Dim.span(""), |first| first.role.span(first.text.trim_end().trim_end_matches('.')))
}

fn sentence(screens: &[Screen], labels: &[Pair]) -> Text {
    if screens.iter().all(|screen| screen.sentence == screens[0].sentence) {
        return screens[0].sentence.clone();
    }
    let each = |((label, value), screen): (&Pair, &Screen)| {
        [format!("With {label} {value}: ").into(), lead(screen), ". ".into()]
    };
    let text = labels.iter().zip(screens).flat_map(each).collect();
    if screens.iter().any(|screen| lead(screen).role == Role::Dim) { dimmed(text) } else { text }
}

fn share_axes(row: &mut [Panel]) {
    let all: Vec<_> = row.iter().filter_map(Panel::as_chart).map(Chart::axes).collect();
    for chart in row.iter_mut().filter_map(Panel::as_chart_mut).filter(|chart| chart.heat().is_none()) {
        for axes in all.iter().filter(|axes| axes.y.label == chart.y.label).collect::<Vec<_>>() {
            chart.y.include(axes.y.range);
            // Close-ups at different N are of different places, and each keeps its own.
            if axes.x.quantity.is_some() && axes.x.label == chart.x.label {
                chart.x.include(axes.x.range);
            }
        }
    }
}

/// Each panel's main curve and its marks, in one chart.
fn overlaid(row: &[Panel], labels: &[Pair]) -> Panel {
    let first = row.iter().find(|panel| panel.as_chart().is_some()).unwrap_or(&row[0]);
    let mut panel =
        Panel { note: String::new(), updating: row.iter().find_map(|panel| panel.updating), ..first.clone() };
    let Some(whole) = panel.as_chart_mut() else { return panel };
    let (mut curves, mut marks) = (Vec::new(), Vec::new());
    for (place, (other, (label, value))) in row.iter().zip(labels).enumerate() {
        let (Some(chart), role, name) = (other.as_chart(), Role::Nth(place), format!("{label} {value}")) else {
            continue;
        };
        curves.extend(chart.subject().map(|curve| Layer { name: name.clone(), listed: true, role, ..curve.clone() }));
        for layer in chart.layers.iter().filter(|layer| layer.role != Role::Float) {
            match layer.shape {
                Shape::Marks(_, Mark::Point) if !marks.contains(layer) => marks.push(layer.clone()),
                Shape::Marks(_, Mark::Diamond | Mark::Cross) => marks.push(Layer {
                    name: format!("{} at {name}", layer.name),
                    listed: false,
                    role,
                    ..layer.clone()
                }),
                _ => {}
            }
        }
    }
    let crosses = row.iter().filter_map(Panel::as_chart).flat_map(Chart::legend);
    let cross = crosses
        .filter(|layer| layer.role != Role::Float)
        .find(|layer| matches!(layer.shape, Shape::Marks(_, Mark::Cross)));
    whole.layers = [curves, marks].concat();
    panel.note = cross.map(|cross| format!("× {}", cross.name)).unwrap_or_default();
    let title = first.as_chart().and_then(Chart::subject).map(|curve| format!("The {}", curve.name));
    Panel {
        title: title.filter(|_| row.iter().any(|other| other.title != first.title)).unwrap_or(panel.title),
        ..panel
    }
}

/// The panel that the user has picked, or else the view's first two.
fn rows(screen: &Screen) -> Vec<usize> {
    let shared = screen
        .layout(true)
        .into_iter()
        .flat_map(|column| column.1)
        .filter(|panel| matches!(panel.1, PanelHeight::Share(_)));
    let rows: Vec<usize> = shared.map(|panel| panel.0).filter(|&index| index < screen.panels.len()).take(2).collect();
    if rows.is_empty() { vec![0] } else { rows }
}

/// `single` gives the view of a column at its settings.
pub fn view(settings: &Settings, comparison: &Comparison, single: impl Fn(usize, &Settings) -> View) -> View {
    let column = |(index, variant): (usize, Result<Settings, String>)| match variant {
        Ok(variant) => single(index, &variant),
        Err(why) => {
            let sentence = super::sentence(false, "No result", "");
            let panels = vec![Panel::message("", format!("These settings do not go together: {why}.").into())];
            View { screen: Screen::side_by_side(Vec::new(), panels, sentence), cursor: None, taken: None, choices: 1 }
        }
    };
    let views: Vec<View> = comparison.variants(settings).into_iter().enumerate().map(column).collect();
    let (cursor, choices) = (views[0].cursor.clone(), views.iter().map(|view| view.choices).max().unwrap_or(0));
    let screens: Vec<Screen> = views.into_iter().map(|view| view.screen).collect();
    let (labels, count) = (labels(comparison, &screens), screens.len());
    let fullest = screens.iter().rev().max_by_key(|screen| screen.header.len()).unwrap_or(&screens[0]);
    let is_common =
        |pair: &&Pair| screens.iter().all(|screen| screen.header.is_empty() || screen.header.contains(pair));
    let (header, sentence) = (fullest.header.iter().filter(is_common).cloned().collect(), sentence(&screens, &labels));
    let row = |row: usize| {
        let of = |screen: &Screen| {
            let picked = rows(screen);
            screen.panels[picked[row.min(picked.len() - 1)]].clone()
        };
        let mut panels: Vec<Panel> = screens.iter().map(of).collect();
        share_axes(&mut panels);
        panels
    };
    if settings.overlay {
        return View {
            screen: Screen::side_by_side(header, vec![overlaid(&row(0), &labels)], sentence),
            cursor,
            taken: None,
            choices,
        };
    }
    let mut panels: Vec<Panel> = (0..rows(fullest).len()).flat_map(row).collect();
    let do_leads_differ = screens.iter().any(|screen| lead(screen).text != lead(&screens[0]).text);
    for ((panel, screen), (label, value)) in panels.iter_mut().zip(&screens).zip(&labels) {
        (panel.title, panel.verdict) = (format!("{label} {value}"), do_leads_differ.then(|| lead(screen)));
    }
    let layout = |rows: usize| -> Layout {
        let height = |row: usize| PanelHeight::Share(if row == 0 { 5 } else { 4 });
        (0..count).map(|column| (1, (0..rows).map(|row| (row * count + column, height(row))).collect())).collect()
    };
    let (wide, compact, key) = (layout(panels.len() / count), layout(1), fullest.key.clone());
    let screen = Screen { header, shares_legend: key.is_empty(), key, panels, wide, compact, zoomed: None, sentence };
    View { screen, cursor, taken: None, choices }
}
