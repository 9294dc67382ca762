//! Panels, and the screen that they make up.

use super::{CURSOR, Chart, Layout, Span, Text, side_by_side};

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
