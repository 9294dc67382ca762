//! A screen as a figure for a paper: black on white, with all its text.

use std::collections::HashSet;

use ratatui::layout::Rect;

use super::plot::{Frame, Weight, wash};
use super::{Anchor, Area, Drawing, Font, Item, Run};
use crate::figure::layout::arrange;
use crate::figure::look::is_bright;
use crate::figure::{
    Body, Chart, Layer, Layout, Panel, PanelHeight, Point, Role, Screen, Shape, Span, Text, TextTable, Theme,
};

/// All text on a page has this size.
pub const FONT: Font = Font { is_mono: false, size: 13.0 };
/// The width of a page that has no printed size.
pub const FULL_WIDTH: f64 = 1200.0;
const WEIGHT: Weight = Weight { unit: 0.9, font: FONT };
const LINE: f64 = 19.0;
const MARGIN: f64 = 14.0;
/// Columns narrower than this are stacked instead.
const NARROWEST_COLUMN: f64 = 235.0;

/// Breaks a paragraph at its spaces.
fn wrap(text: &[Span], width: f64) -> Vec<Text> {
    let (mut lines, mut used): (Vec<Text>, f64) = (Vec::new(), f64::INFINITY);
    for (word, role) in text.iter().flat_map(|span| span.text.split_inclusive(' ').map(|word| (word, span.role))) {
        if used + FONT.measure(word.trim_end(), role.is_bold()) > width && !word.trim().is_empty() {
            lines.push(Text::new());
            used = 0.0;
        }
        used += FONT.measure(word, role.is_bold());
        let Some(line) = lines.last_mut() else { continue };
        match line.last_mut() {
            Some(last) if last.role == role => last.text += word,
            _ => line.push(role.span(word)),
        }
    }
    lines
}

/// Writes below a top left corner, and returns where the text ends.
fn write(drawing: &mut Drawing, (left, mut top): Point, width: f64, text: &[Span]) -> f64 {
    for line in wrap(text, width) {
        top += LINE;
        drawing.text((left, top - 5.0), Anchor::Start, FONT, &line);
    }
    top
}

/// Sets things side by side, in as many lines as they need.
struct Flow {
    area: Area,
    at: Point,
}

impl Flow {
    fn new(area: Area) -> Self {
        Self { area, at: (f64::INFINITY, area.top) }
    }

    /// The left end of the baseline for something this wide.
    fn take(&mut self, width: f64) -> Point {
        if self.at.0 + width > self.area.left + self.area.width {
            self.at = (self.area.left, self.at.1 + LINE);
        }
        self.at.0 += width;
        (self.at.0 - width, self.at.1 - 5.0)
    }
}

/// Text in which the classes of a heat map are swatches. Returns where it ends.
fn key(drawing: &mut Drawing, area: Area, key: &[Span]) -> f64 {
    let mut flow = Flow::new(area);
    for span in key {
        let width = FONT.width(std::slice::from_ref(span)).max(14.0);
        let ((left, y), rgb) = (flow.take(width), drawing.ink(span.role).rgb);
        let is_swatch = matches!(span.role, Role::Heat(..));
        let ink = if is_swatch { [if is_bright(rgb) { 28 } else { 255 }; 3] } else { rgb };
        drawing
            .items
            .extend(is_swatch.then(|| Item::Boxes(vec![Area { left, top: y - 13.0, width, height: 17.0 }], rgb)));
        let runs = vec![Run { text: span.text.trim().into(), rgb: ink, is_bold: false }];
        drawing.items.push(Item::Text { at: (left + width / 2.0, y), anchor: Anchor::Middle, font: FONT, runs });
    }
    flow.at.1
}

/// Returns where the legend ends.
fn legend<'a>(drawing: &mut Drawing, area: Area, layers: impl Iterator<Item = &'a Layer>) -> f64 {
    let (mut flow, mut named) = (Flow::new(area), HashSet::new());
    for layer in layers.filter(|layer| named.insert(&layer.name)) {
        let name = [layer.name.as_str().into()];
        let (x, y) = flow.take(32.0 + FONT.width(&name));
        match layer.shape {
            Shape::Curve(_, stroke) => {
                WEIGHT.stroke(drawing, vec![vec![(x, y - 4.0), (x + 17.0, y - 4.0)]], layer.role, stroke)
            }
            Shape::Marks(_, mark) => WEIGHT.mark(drawing, (x + 11.0, y - 4.0), layer.role, mark),
            _ => {
                let swatch = Area { left: x, top: y - 10.0, width: 17.0, height: 11.0 };
                drawing.items.push(Item::Polygon(swatch.outline(), wash(drawing, layer)));
            }
        }
        drawing.text((x + 21.0, y), Anchor::Start, FONT, &name);
    }
    flow.at.1
}

/// `whole` is below the panel's heading, and takes in the axes' labels.
fn chart(drawing: &mut Drawing, whole: Area, chart: &Chart) {
    let height = (whole.height - 2.0 * LINE).max(LINE);
    let y_ticks = chart.y.ticks((height / 30.0).clamp(2.0, 8.0));
    let gutter = 26.0 + y_ticks.iter().map(|tick| FONT.measure(&tick.1, false)).fold(24.0, f64::max);
    let area = Area { left: whole.left + gutter, width: whole.width - gutter, height, ..whole };
    let (x_ticks, axes) = (chart.x.ticks_within(area.width / FONT.measure("0", false)), chart.axes());
    Frame { chart, axes: &axes, area, weight: WEIGHT }.draw(drawing, &x_ticks, &y_ticks);
    let (rule, outline) = (drawing.ink(Role::Dim), area.outline());
    drawing.line([&outline[..], &outline[..1]].concat(), rule, WEIGHT.unit);
    for (at, label) in y_ticks {
        let (x, y) = area.at((0.0, chart.y.share(at)));
        drawing.line(vec![(x - 4.0, y), (x, y)], rule, WEIGHT.unit);
        drawing.text((x - 7.0, y + 4.0), Anchor::End, FONT, &[label.into()]);
    }
    for (at, label) in x_ticks {
        let (x, y) = area.at((chart.x.share(at), 0.0));
        drawing.line(vec![(x, y), (x, y + 4.0)], rule, WEIGHT.unit);
        drawing.text((x, y + 17.0), Anchor::Middle, FONT, &[label.into()]);
    }
    let (x, y) = area.at((0.5, 0.5));
    drawing.text((x, area.top + height + 34.0), Anchor::Middle, FONT, &[chart.x.label.as_str().into()]);
    drawing.text((whole.left + 11.0, y), Anchor::Upright, FONT, &[chart.y.label.as_str().into()]);
}

fn table(drawing: &mut Drawing, area: Area, table: &TextTable) {
    const INDENT: f64 = 14.0;
    let headings: Vec<Span> = table.headings.iter().map(|heading| Role::Dim.span(heading)).collect();
    let rows: Vec<&Vec<Span>> = [&headings].into_iter().chain(&table.rows).collect();
    let widest = |column| {
        rows.iter().filter_map(|row| row.get(column..=column)).map(|cell| FONT.width(cell)).fold(0.0, f64::max)
    };
    let widths: Vec<f64> = (0..headings.len()).map(widest).collect();
    let gap = ((area.width - INDENT - widths.iter().sum::<f64>()) / widths.len() as f64).clamp(6.0, 36.0);
    for (index, row) in rows.iter().enumerate() {
        let (y, mut left) = (area.top + LINE * (index + 1) as f64 - 5.0, area.left + INDENT);
        if table.selected.map(|selected| selected + 1) == Some(index) {
            drawing.text((area.left, y), Anchor::Start, FONT, &["▸".into()]);
        }
        for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
            let (x, anchor) = if column == 0 { (left, Anchor::Start) } else { (left + width, Anchor::End) };
            // A column that does not fit is left out, as it is in cells.
            if left + width <= area.left + area.width + MARGIN {
                drawing.text((x, y), anchor, FONT, std::slice::from_ref(cell));
            }
            left += width + gap;
        }
    }
}

/// The title, verdict, note and legend. Returns where they end.
fn heading(drawing: &mut Drawing, area: Area, panel: &Panel, has_legend: bool) -> f64 {
    let mut title = vec![Role::Strong.span(format!("{}   ", panel.title))];
    title.extend(
        panel.verdict.iter().map(|verdict| verdict.role.span(format!("{}   ", verdict.text.replace(' ', "\u{a0}")))),
    );
    let fits = FONT.measure(&panel.note, false) <= area.width;
    title.push(Role::Dim.span(if fits { panel.note.replace(' ', "\u{a0}") } else { panel.note.clone() }));
    let top = write(drawing, (area.left, area.top), area.width, &title);
    match panel.as_chart() {
        Some(chart) if !chart.key.is_empty() => key(drawing, Area { top, ..area }, &chart.key) + 6.0,
        Some(chart) => legend(drawing, Area { top, ..area }, chart.legend().filter(|_| has_legend)) + 6.0,
        None => top,
    }
}

/// Panels that start at one height get plots that do too.
fn panels(drawing: &mut Drawing, placed: &[(&Panel, Area)], have_legends: bool) {
    let ends: Vec<f64> = placed.iter().map(|(panel, area)| heading(drawing, *area, panel, have_legends)).collect();
    for ((panel, area), &end) in placed.iter().zip(&ends) {
        let beside =
            placed.iter().zip(&ends).filter(|(other, _)| other.1.top == area.top && other.0.as_chart().is_some());
        let below = |top: f64| Area { top, height: area.top + area.height - top, ..*area };
        match &panel.body {
            Body::Chart(shown) => chart(drawing, below(beside.map(|other| *other.1).fold(end, f64::max)), shown),
            Body::Table(rows) => table(drawing, below(end), rows),
            Body::Paragraphs(paragraphs) => {
                paragraphs.iter().fold(end, |top, text| write(drawing, (area.left, top), area.width, text));
            }
        }
    }
}

/// The layout for a width, and the height that it needs.
fn layout(screen: &Screen, width: f64) -> (Layout, f64) {
    let mut layout = screen.layout(true);
    if width / (layout.len() as f64) < NARROWEST_COLUMN {
        let even =
            |(index, height)| (index, if let PanelHeight::Share(_) = height { PanelHeight::Share(1) } else { height });
        layout = vec![(1, layout.into_iter().flat_map(|column| column.1).map(even).collect())];
    }
    let chart_height = (0.7 * width / layout.len().max(1) as f64).clamp(290.0, 460.0);
    let needed = |(_, panels): &(u16, Vec<(usize, PanelHeight)>)| {
        let each = if panels.len() > 1 { chart_height.min(300.0) } else { chart_height };
        panels
            .iter()
            .map(|panel| if let PanelHeight::Rows(rows) = panel.1 { f64::from(rows) * LINE } else { each })
            .sum::<f64>()
    };
    let height = layout.iter().map(needed).fold(0.0, f64::max);
    (layout, height)
}

/// With the settings above the panels and the sentence below.
pub fn page(screen: &Screen, full_width: f64) -> Drawing {
    let (mut drawing, width) = (Drawing::new((full_width, 0.0), [255; 3], Theme::Light), full_width - 2.0 * MARGIN);
    let mut flow = Flow::new(Area { left: MARGIN, top: MARGIN / 2.0, width: width + MARGIN, height: 0.0 });
    for (label, value) in &screen.header {
        let pair = [Role::Dim.span(format!("{label} ")), Role::Strong.span(value)];
        drawing.text(flow.take(FONT.width(&pair) + MARGIN), Anchor::Start, FONT, &pair);
    }
    let top = key(&mut drawing, Area { top: flow.at.1 + 3.0, ..flow.area }, &screen.key) + 3.0;
    let (layout, height) = layout(screen, width);
    let charts = screen.panels.iter().filter_map(Panel::as_chart).filter(|_| screen.shares_legend);
    let top = legend(&mut drawing, Area { top, ..flow.area }, charts.flat_map(Chart::legend));
    let whole = Rect::new(MARGIN as u16, top as u16, (width + MARGIN) as u16, height as u16);
    let place = |(index, area): (usize, Rect)| {
        let [left, top, width, height] = [area.x, area.y, area.width, area.height].map(f64::from);
        Some((
            screen.panels.get(index)?,
            Area { left, top, width: width - 1.5 * MARGIN, height: height - MARGIN / 2.0 },
        ))
    };
    panels(
        &mut drawing,
        &arrange(&layout, whole, LINE as u16).into_iter().filter_map(place).collect::<Vec<_>>(),
        !screen.shares_legend,
    );
    drawing.size.1 = (write(&mut drawing, (MARGIN, top + height), width, &screen.sentence) + MARGIN / 2.0).ceil();
    drawing
}
