//! Figures as lists of shapes, which become SVG or pixels.

mod font;
pub mod page;
pub(super) mod plot;
pub mod raster;
pub mod screenshot;
pub mod svg;

use super::{Point, Rgb, Role, Span, Theme, palette};
pub use font::Font;

/// A box in a drawing's units, with y downwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    /// The point at shares of the width and of the height from the bottom.
    pub fn at(self, (x, y): Point) -> Point {
        (self.left + x * self.width, self.top + (1.0 - y) * self.height)
    }

    pub fn outline(self) -> Vec<Point> {
        [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(|corner| self.at(corner)).to_vec()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ink {
    pub rgb: Rgb,
    pub opacity: f64,
}

impl Ink {
    pub fn solid(rgb: Rgb) -> Self {
        Self { rgb, opacity: 1.0 }
    }

    pub fn at(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// In the middle, and reading upwards.
    Upright,
}

/// Text in one colour and weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub text: String,
    pub rgb: Rgb,
    pub is_bold: bool,
}

/// Every coordinate is finite, so equal drawings compare equal.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Polygon(Vec<Point>, Ink),
    /// With sharp edges, so that no seam shows between neighbours.
    Boxes(Vec<Area>, Rgb),
    /// `dash` is the length drawn and the length skipped.
    Lines {
        lines: Vec<Vec<Point>>,
        ink: Ink,
        width: f64,
        dash: Option<Point>,
    },
    /// Filled, unless `ring` gives the width of an outline.
    Circle {
        centre: Point,
        radius: f64,
        ink: Ink,
        ring: Option<f64>,
    },
    /// On a baseline through `at`.
    Text {
        at: Point,
        anchor: Anchor,
        font: Font,
        runs: Vec<Run>,
    },
    /// Characters with their combining marks, each at its own x.
    Letters {
        baseline: f64,
        font: Font,
        rgb: Rgb,
        is_bold: bool,
        letters: Vec<(f64, String)>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    pub size: Point,
    pub paper: Rgb,
    pub theme: Theme,
    /// From the back to the front.
    pub items: Vec<Item>,
}

impl Drawing {
    pub fn new(size: Point, paper: Rgb, theme: Theme) -> Self {
        Self { size, paper, theme, items: Vec::new() }
    }

    pub fn ink(&self, role: Role) -> Ink {
        Ink::solid(palette::ink(role, self.theme))
    }

    pub fn line(&mut self, points: Vec<Point>, ink: Ink, width: f64) {
        self.items.push(Item::Lines { lines: vec![points], ink, width, dash: None });
    }

    pub fn text(&mut self, at: Point, anchor: Anchor, font: Font, text: &[Span]) {
        let run = |span: &Span| Run {
            text: crate::input::printable(&span.text),
            rgb: self.ink(span.role).rgb,
            is_bold: span.role.is_bold(),
        };
        self.items.push(Item::Text { at, anchor, font, runs: text.iter().map(run).collect() });
    }
}
