//! A chart as data. On a log axis every coordinate is a power of ten, so 10¹⁶⁰⁰ is just 1600.

use ndarray::Array2;

use super::{Axes, Axis, Point, Ramp, Role, Text};

/// The name of the layers that show where a setting stands.
pub const CURSOR: &str = "cursor";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    Solid,
    /// Lets a curve beneath it show. In cells it appears only where the two part.
    Dashed,
    /// Gives way to solid curves where they meet.
    Thin,
    Dotted,
    /// A thin path known more finely than cells can show, so they take its value at each column of dots.
    Fine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// The smallest that can be drawn, for many points.
    Speck,
    Point,
    Ring,
    Cross,
    Diamond,
}

/// Values on a regular grid that fills the chart, sorted into classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Heat {
    /// Indexed by row from the bottom, then by column. NaN is left blank.
    pub values: Array2<f64>,
    /// Rising limits between the classes.
    pub limits: Vec<f64>,
    pub ramp: Ramp,
}

impl Heat {
    pub fn role(&self, row: usize, column: usize) -> Option<Role> {
        let value = *self.values.get((row, column)).filter(|value| !value.is_nan())?;
        Some(Role::Heat(self.ramp, self.limits.partition_point(|&limit| limit <= value)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// x, lower and upper. An envelope is drawn to each column's extremes, and any other band to their means.
    Band {
        edges: Vec<[f64; 3]>,
        is_envelope: bool,
    },
    Curve(Vec<Point>, Stroke),
    Marks(Vec<Point>, Mark),
    /// A line across the chart at this x, or at this y, with a label.
    Vertical(f64, String),
    Horizontal(f64, String),
    Label(Point, String),
    /// The part of the x axis that another panel enlarges.
    Stretch(f64, f64),
    Heat(Heat),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// Names the series in exported numbers, and in the legend if `listed`.
    pub name: String,
    pub listed: bool,
    pub role: Role,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub layers: Vec<Layer>,
    /// Stands in place of a legend made from the layers.
    pub key: Text,
}

/// The height at `x` of the segment from `a` to `b`, if it passes there.
pub(super) fn between(a: Point, b: Point, x: f64) -> Option<f64> {
    let share = (x - a.0) / (b.0 - a.0);
    Some(a.1 + share * (b.1 - a.1)).filter(|y| (0.0..=1.0).contains(&share) && y.is_finite())
}

impl Layer {
    pub fn new(name: impl Into<String>, role: Role, shape: Shape) -> Self {
        Self { name: name.into(), listed: true, role, shape }
    }

    pub fn curve(name: impl Into<String>, role: Role, stroke: Stroke, points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(name, role, Shape::Curve(points.into_iter().collect(), stroke))
    }

    pub fn marks(name: impl Into<String>, role: Role, mark: Mark, points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(name, role, Shape::Marks(points.into_iter().collect(), mark))
    }

    pub fn band(name: impl Into<String>, is_envelope: bool, edges: impl IntoIterator<Item = [f64; 3]>) -> Self {
        Self::new(name, Role::Band, Shape::Band { edges: edges.into_iter().collect(), is_envelope })
    }

    pub fn vertical(role: Role, x: f64, label: impl Into<String>) -> Self {
        Self::new("", role, Shape::Vertical(x, label.into())).unlisted()
    }

    pub fn cursor(x: f64) -> Self {
        Self { name: CURSOR.into(), ..Self::vertical(Role::Dim, x, "") }
    }

    pub fn horizontal(role: Role, y: f64, label: impl Into<String>) -> Self {
        Self::new("", role, Shape::Horizontal(y, label.into())).unlisted()
    }

    pub fn label(role: Role, at: Point, text: impl Into<String>) -> Self {
        Self::new("", role, Shape::Label(at, text.into())).unlisted()
    }

    pub fn unlisted(self) -> Self {
        Self { listed: false, ..self }
    }

    pub fn is_in_legend(&self) -> bool {
        self.listed && (matches!(self.shape, Shape::Stretch(..)) || self.heights().iter().any(|y| y.is_finite()))
    }

    /// A curve's y at `x`, by straight lines between its points.
    pub fn height_at(&self, x: f64) -> Option<f64> {
        let Shape::Curve(points, _) = &self.shape else { return None };
        points.windows(2).find_map(|pair| between(pair[0], pair[1], x))
    }

    /// A band's lower and upper edge at `x`.
    pub fn edges_at(&self, x: f64) -> Option<Point> {
        let Shape::Band { edges, .. } = &self.shape else { return None };
        let after = edges.partition_point(|edge| edge[0] < x).max(1);
        let (a, b) = (edges.get(after - 1)?, edges.get(after)?);
        between((a[0], a[1]), (b[0], b[1]), x).zip(between((a[0], a[2]), (b[0], b[2]), x))
    }

    /// Every y that the layer draws.
    pub fn heights(&self) -> Vec<f64> {
        match &self.shape {
            Shape::Band { edges, .. } => edges.iter().flat_map(|edge| [edge[1], edge[2]]).collect(),
            Shape::Curve(points, _) | Shape::Marks(points, _) => points.iter().map(|point| point.1).collect(),
            Shape::Horizontal(y, _) => vec![*y],
            _ => Vec::new(),
        }
    }
}

impl Chart {
    pub fn new(x: Axis, y: Axis, layers: Vec<Layer>) -> Self {
        Self { x, y, layers, key: Text::new() }
    }

    /// With a y axis made from the extent of the layers.
    pub fn fitted(x: Axis, y: impl FnOnce(Point) -> Axis, layers: Vec<Layer>) -> Self {
        let extent = crate::numeric::extent(layers.iter().flat_map(Layer::heights)).unwrap_or((0.0, 1.0));
        Self::new(x, y(extent), layers)
    }

    /// The listed layers that draw something.
    pub fn legend(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.is_in_legend())
    }

    pub fn axes(&self) -> Axes {
        Axes { x: self.x.clone(), y: self.y.clone() }
    }

    pub fn heat(&self) -> Option<&Heat> {
        self.layers.iter().find_map(|layer| if let Shape::Heat(heat) = &layer.shape { Some(heat) } else { None })
    }

    /// The row and column of the heat map at a point.
    pub fn heat_cell(&self, (x, y): Point) -> Option<(usize, usize)> {
        let (rows, columns) = self.heat()?.values.dim();
        let index = |share: f64, count: usize| (0.0..1.0).contains(&share).then_some((share * count as f64) as usize);
        index(self.y.share(y), rows).zip(index(self.x.share(x), columns))
    }

    /// The curve that the chart is about: the solid one on top.
    pub fn subject(&self) -> Option<&Layer> {
        self.layers
            .iter()
            .rfind(|layer| matches!(layer.shape, Shape::Curve(_, Stroke::Solid)) && layer.role != Role::Miss)
    }
}
