//! Where everything goes on a terminal. Cells, pixels and the pointer all read this.

use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};

use super::Pen;
use crate::figure::layout::arrange;
use crate::figure::{Axes, Axis, Chart, Panel, Point, Role, Screen, Span, Text, Tick, side_by_side};

pub(super) const NAME: &str = "gpscope";

/// What surrounds a screen in the explorer.
#[derive(Clone, Debug, Default)]
pub struct Chrome {
    pub tabs: Vec<String>,
    pub current_tab: usize,
    /// At the right of the tabs.
    pub corner: Text,
    /// Takes the place of the closing sentence.
    pub caption: Text,
    /// Keys and what they do, the most useful first. The last two are always kept.
    pub hints: Vec<(String, String)>,
    pub pointer: Option<Position>,
}

/// The cells that a chart's data fill.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    pub area: Rect,
    /// The chart's, widened to suit the cells.
    pub axes: Axes,
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    /// Whether the row above is kept for the title of the y axis.
    pub has_title_row: bool,
}

impl Plot {
    fn new(chart: &Chart, inside: Rect, pen: Pen) -> Self {
        if inside.width < 12 || inside.height < 3 {
            return Self { area: inside, axes: chart.axes(), x_ticks: vec![], y_ticks: vec![], has_title_row: false };
        }
        let has_title_row = inside.height >= 9;
        let rows = inside.height - 1 - u16::from(has_title_row);
        let (y, y_ticks) = chart.y.on_rows(rows);
        let widest = y_ticks.iter().map(|tick| pen.width(&[tick.1.as_str().into()])).max().unwrap_or(0);
        let gutter = 1 + widest.max(if inside.width < 30 { 3 } else { 5 }).min(inside.width / 2);
        let area = Rect::new(inside.x + gutter, inside.y + u16::from(has_title_row), inside.width - gutter, rows);
        // The ends of the x axis go to the middles of the outer columns, so that a mark there is whole.
        let half = if chart.heat().is_some() { 0.0 } else { 0.5 / f64::from(area.width - 1) };
        let x = Axis { range: (chart.x.at(-half), chart.x.at(1.0 + half)), ..chart.x.clone() };
        Self { area, axes: Axes { x, y }, x_ticks: chart.x.ticks_within(area.width.into()), y_ticks, has_title_row }
    }

    /// The coordinates at the middle of a cell. From outside the plot, those of the nearest cell.
    pub fn point_at(&self, cell: Position) -> Point {
        let share = |at: u16, from: u16, count: u16| {
            (f64::from(at.saturating_sub(from).min(count.saturating_sub(1))) + 0.5) / f64::from(count.max(1))
        };
        let Rect { x, y, width, height } = self.area;
        (self.axes.x.at(share(cell.x, x, width)), self.axes.y.at(1.0 - share(cell.y, y, height)))
    }

    /// A cell's width and height in the units of the axes.
    pub fn cell_size(&self) -> Point {
        let each = |axis: &Axis, count: u16| (axis.range.1 - axis.range.0) / f64::from(count.max(1));
        (each(&self.axes.x, self.area.width), each(&self.axes.y, self.area.height))
    }
}

#[derive(Clone, Debug)]
pub struct Placed {
    /// Among the screen's panels.
    pub index: usize,
    pub frame: Rect,
    pub plot: Option<Plot>,
}

impl Placed {
    /// For a table: the row at a position, below the headings.
    pub fn row_at(&self, at: Position) -> Option<usize> {
        let inside = self.frame.inner(Margin::new(1, 1));
        at.y.checked_sub(inside.y + 1).filter(|_| inside.contains(at)).map(usize::from)
    }
}

#[derive(Clone, Debug)]
pub struct Placement {
    pub tabs: Vec<Rect>,
    pub panels: Vec<Placed>,
    pub(super) top: Rect,
    pub(super) header: (Rect, Vec<Text>),
    pub(super) sentence: Rect,
    pub(super) hints: Rect,
}

/// The rows inside a frame for the panel's verdict, and for its body.
pub(super) fn parts(panel: &Panel, frame: Rect) -> [Rect; 2] {
    const LONGEST_VERDICT: u16 = 36;
    let inside = frame.inner(Margin::new(1, 1));
    let rows = if inside.width >= LONGEST_VERDICT { 1 } else { 2 };
    let rows = if panel.verdict.is_some() && inside.height >= 8 { rows } else { 0 };
    [Rect { height: rows, ..inside }, Rect { y: inside.y + rows, height: inside.height - rows, ..inside }]
}

/// Pairs set in lines of at most `width`, never split.
pub(super) fn flow(pen: Pen, pairs: &[(String, String)], roles: [Role; 2], width: u16, gap: &str) -> Vec<Text> {
    let mut lines: Vec<Text> = Vec::new();
    for (first, second) in pairs {
        let pair = [roles[0].span(format!("{first} ")), roles[1].span(second)];
        match lines.last_mut() {
            Some(line)
                if pen.width(line).saturating_add(pen.width(&pair)) <= width.saturating_sub(gap.len() as u16) =>
            {
                line.extend([Span::from(gap)].into_iter().chain(pair))
            }
            _ => lines.push(pair.to_vec()),
        }
    }
    lines
}

impl Placement {
    /// Any size is safe, down to none.
    pub fn new(screen: &Screen, chrome: &Chrome, pen: Pen, area: Rect) -> Self {
        let (is_wide, is_tiny) = (area.width >= 100 && area.height >= 30, area.width < 60 || area.height < 16);
        let indented = |area: Rect| area.inner(Margin::new(1, 0));
        let width = indented(area).width;
        let mut header =
            flow(pen, &screen.header, [Role::Dim, Role::Strong], width, if is_wide { "   " } else { "  " });
        header.truncate(if is_tiny { 1 } else { 2 });
        // The header and the sentence keep their rows whatever they say, so that the charts stay still.
        if area.width < 100 && !is_tiny && screen.key.is_empty() && !screen.shares_legend && chrome.caption.is_empty() {
            header.resize(2, Text::new());
        }
        header.extend((!screen.key.is_empty()).then(|| screen.key.clone()));
        header.extend(screen.shares_legend.then(Text::new));
        let sentence_rows = match &chrome.caption[..] {
            [] if area.width >= 100 || is_tiny => 2,
            [] => 3,
            _ => pen.paragraphs(std::slice::from_ref(&chrome.caption)).line_count(width) as u16,
        };
        let [top, header_area, middle, sentence, hints] = Layout::vertical([
            Constraint::Length((!chrome.tabs.is_empty()).into()),
            Constraint::Length(header.len() as u16),
            Constraint::Fill(1),
            Constraint::Length(sentence_rows),
            Constraint::Length((!chrome.hints.is_empty()).into()),
        ])
        .areas(area);
        let mut layout = screen.layout(is_wide);
        if is_tiny {
            layout = side_by_side(layout.first().and_then(|column| column.1.first()).map(|first| first.0));
        }
        let place = |(index, frame): (usize, Rect)| {
            let panel = screen.panels.get(index).filter(|_| frame.width >= 4 && frame.height >= 3)?;
            let plot = panel.as_chart().map(|chart| Plot::new(chart, parts(panel, frame)[1], pen));
            Some(Placed { index, frame, plot })
        };
        let mut left = indented(top).x + NAME.len() as u16 + 2;
        let tab = |name: &String| {
            let tab = Rect { x: left, width: pen.width(&[name.into()]) + 2, ..top };
            left = tab.right() + 1;
            tab.intersection(top)
        };
        Self {
            tabs: chrome.tabs.iter().map(tab).collect(),
            panels: arrange(&layout, middle, 1).into_iter().filter_map(place).collect(),
            top: indented(top),
            header: (indented(header_area), header),
            sentence: indented(sentence),
            hints: indented(hints),
        }
    }

    /// Each chart that has cells for its data.
    pub fn plots<'a>(&'a self, screen: &'a Screen) -> impl Iterator<Item = (&'a Chart, &'a Plot)> {
        let both =
            self.panels.iter().filter_map(|placed| screen.panels[placed.index].as_chart().zip(placed.plot.as_ref()));
        both.filter(|(_, plot)| !plot.area.is_empty())
    }

    pub fn panel_at(&self, at: Position) -> Option<&Placed> {
        self.panels.iter().find(|placed| placed.frame.contains(at))
    }

    /// The panel's index and its plot.
    pub fn plot_at(&self, at: Position) -> Option<(usize, &Plot)> {
        let placed = self.panel_at(at)?;
        Some((placed.index, placed.plot.as_ref().filter(|plot| plot.area.contains(at))?))
    }
}
