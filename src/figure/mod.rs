//! A screen as data: panels of charts, tables and text. It is drawn to cells, to pixels, to a page or as CSV.

mod axis;
pub mod cells;
mod chart;
mod layout;
mod look;
pub mod numbers;
mod palette;
pub mod pixels;
mod readout;
pub mod vector;

pub use axis::{Axes, Axis, AxisKind, Quantity, Tick, round_step};
pub use chart::{CURSOR, Chart, Heat, Layer, Mark, Point, Shape, Stroke};
pub use layout::{Layout, PanelHeight, side_by_side};
pub use look::{Colours, Glyphs, Graphics, Look, Rgb, Theme};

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
    /// A known truth, or its error.
    Truth,
    /// The truth where it is outside the band.
    Miss,
    /// What was pinned under other settings.
    Ghost,
    /// One of several compared values, from 0.
    Nth(usize),
    /// A class of a heat map, from the lowest.
    Heat(Ramp, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ramp {
    /// Nine classes from blue through white to red.
    Diverging,
    /// Seven classes from bright to faint.
    Sequential,
    /// The same from faint to bright.
    Rising,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub text: String,
    pub role: Role,
}

impl Role {
    pub fn is_bold(self) -> bool {
        matches!(self, Self::Strong | Self::Fault | Self::Sound)
    }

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
pub struct TextTable {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<Span>>,
    pub selected: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Chart(Chart),
    Table(TextTable),
    Paragraphs(Vec<Text>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    pub title: String,
    /// What the panel comes to, in a few words below the title.
    pub verdict: Option<Span>,
    /// A remark in the bottom border.
    pub note: String,
    pub body: Body,
    /// The share done, while the panel shows an earlier result or part of one.
    pub updating: Option<f64>,
}

impl Panel {
    pub fn new(title: impl Into<String>, body: Body) -> Self {
        Self { title: title.into(), verdict: None, note: String::new(), body, updating: None }
    }

    pub fn chart(title: impl Into<String>, chart: Chart) -> Self {
        Self::new(title, Body::Chart(chart))
    }

    pub fn message(title: impl Into<String>, message: Span) -> Self {
        Self::new(title, Body::Paragraphs(vec![vec![message]]))
    }

    pub fn as_chart(&self) -> Option<&Chart> {
        if let Body::Chart(chart) = &self.body { Some(chart) } else { None }
    }

    pub fn as_chart_mut(&mut self) -> Option<&mut Chart> {
        if let Body::Chart(chart) = &mut self.body { Some(chart) } else { None }
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    /// The settings in force, as labels and values.
    pub header: Vec<(String, String)>,
    /// The key to a heat map's colours.
    pub key: Text,
    /// Whether the panels have one legend, above them all.
    pub shares_legend: bool,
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
        let wide = side_by_side(0..panels.len());
        Self { header, panels, compact: wide.clone(), wide, sentence, ..Self::default() }
    }

    /// The screen without what is not for print: the settings, the cursors and the sentence.
    pub fn bare(mut self) -> Self {
        (self.header, self.sentence) = (Vec::new(), Text::new());
        for chart in self.panels.iter_mut().filter_map(Panel::as_chart_mut) {
            chart.layers.retain(|layer| layer.name != CURSOR);
        }
        self
    }

    pub fn layout(&self, is_wide: bool) -> Layout {
        match self.zoomed.filter(|&index| index < self.panels.len()) {
            Some(index) => side_by_side([index]),
            None if is_wide => self.wide.clone(),
            None => self.compact.clone(),
        }
    }
}
