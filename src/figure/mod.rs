//! A screen as data: panels of charts, tables and text. It is drawn to cells, to SVG or as CSV.

mod axis;
pub mod cells;
mod chart;
mod look;
pub mod numbers;
pub mod svg;

pub use axis::{Axis, Spacing};
pub use chart::{Chart, Heat, Layer, Mark, Point, Shape, Stroke};
pub use look::{Colours, Glyphs, Look, Theme};

/// What a thing is, which each medium turns into a colour or a symbol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Plain,
    Strong,
    Dim,
    Frame,
    Band,
    Unscaled,
    Ml,
    Cv,
    Icv,
    Matched,
    /// An exact curve, or a posterior mean.
    Exact,
    Float,
    DataFit,
    LogDet,
    Fault,
    Sound,
    /// A class of a heat map, from the lowest.
    Heat(Ramp, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ramp {
    /// Nine classes from blue through grey to orange.
    Diverging,
    /// Seven classes from bright to faint.
    Sequential,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub text: String,
    pub role: Role,
}

impl Role {
    pub fn span(self, text: impl Into<String>) -> Span {
        Span { text: text.into(), role: self }
    }
}

impl<T: Into<String>> From<T> for Span {
    fn from(text: T) -> Self {
        Role::Plain.span(text)
    }
}

/// Spans that flow as one paragraph.
pub type Text = Vec<Span>;

/// The first column is set left and the others right.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<Span>>,
    pub selected: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Chart(Chart),
    Table(Table),
    Paragraphs(Vec<Text>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    pub title: String,
    /// A remark in the bottom border.
    pub note: String,
    pub body: Body,
    /// The share done, while the panel shows an earlier result or part of one.
    pub updating: Option<f64>,
}

impl Panel {
    pub fn new(title: impl Into<String>, body: Body) -> Self {
        Self { title: title.into(), note: String::new(), body, updating: None }
    }

    pub fn chart(title: impl Into<String>, chart: Chart) -> Self {
        Self::new(title, Body::Chart(chart))
    }

    pub fn message(title: impl Into<String>, message: Span) -> Self {
        Self::new(title, Body::Paragraphs(vec![vec![message]]))
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Height {
    Share(u16),
    Rows(u16),
}

/// Columns, each with its share of the width and its panels by index.
pub type Layout = Vec<(u16, Vec<(usize, Height)>)>;

/// A box in the units of the medium.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

/// Where each panel of a layout goes, given the height of a row of text.
pub fn arrange(layout: &Layout, area: Area, row: f64) -> Vec<(usize, Area)> {
    let total: f64 = layout.iter().map(|column| f64::from(column.0)).sum();
    let (mut placed, mut left) = (Vec::new(), area.left);
    for (share, panels) in layout {
        let size = |height: Height, spare: f64| match height {
            Height::Share(share) => f64::from(share) * spare,
            Height::Rows(rows) => f64::from(rows) * row,
        };
        let sum = |spare: f64| panels.iter().map(|panel| size(panel.1, spare)).sum::<f64>();
        let spare = (area.height - sum(0.0)).max(0.0) / (sum(1.0) - sum(0.0)).max(1.0);
        let (width, mut top) = (area.width * f64::from(*share) / total, area.top);
        for &(index, height) in panels {
            placed.push((index, Area { left, top, width, height: size(height, spare) }));
            top += size(height, spare);
        }
        left += width;
    }
    placed
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    /// The settings in force, as labels and values.
    pub header: Vec<(String, String)>,
    /// The key to a heat map's colours.
    pub key: Text,
    pub panels: Vec<Panel>,
    pub wide: Layout,
    /// For a small terminal: fewer panels, not smaller ones.
    pub compact: Layout,
    /// The one panel shown, if the user has picked one.
    pub zoomed: Option<usize>,
    /// What the picture means.
    pub sentence: Text,
}

impl Screen {
    /// Panels side by side, for a command's figure.
    pub fn side_by_side(header: Vec<(String, String)>, panels: Vec<Panel>, sentence: Text) -> Self {
        let wide: Layout = (0..panels.len()).map(|index| (1, vec![(index, Height::Share(1))])).collect();
        Self { header, panels, compact: wide.clone(), wide, sentence, ..Self::default() }
    }

    pub fn layout(&self, is_wide: bool) -> Layout {
        match self.zoomed.filter(|&index| index < self.panels.len()) {
            Some(index) => vec![(1, vec![(index, Height::Share(1))])],
            None if is_wide => self.wide.clone(),
            None => self.compact.clone(),
        }
    }
}
