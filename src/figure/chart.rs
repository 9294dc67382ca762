//! A chart as data. On a log axis every coordinate is a power of ten, so 10¹⁶⁰⁰ is just 1600.

use ndarray::Array2;

use super::{Axis, Ramp, Role, Text};

/// A coordinate that is not finite leaves a gap.
pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    Solid,
    /// Lets a curve beneath it show: by taking turns in cells, and by dashes on paper.
    Dashed,
    /// Gives way to solid curves where they meet.
    Thin,
    Dotted,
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

    pub fn horizontal(role: Role, y: f64, label: impl Into<String>) -> Self {
        Self::new("", role, Shape::Horizontal(y, label.into())).unlisted()
    }

    pub fn label(role: Role, at: Point, text: impl Into<String>) -> Self {
        Self::new("", role, Shape::Label(at, text.into())).unlisted()
    }

    pub fn unlisted(self) -> Self {
        Self { listed: false, ..self }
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
        self.layers.iter().filter(|layer| layer.listed && layer.heights().iter().any(|y| y.is_finite()))
    }

    /// The part of a segment inside the chart, as shares of its width and height.
    pub fn clip(&self, from: Point, to: Point) -> Option<(Point, Point)> {
        let [a, b] = [from, to].map(|point| [self.x.share(point.0), self.y.share(point.1)]);
        if !a.iter().chain(&b).all(|share| share.is_finite()) {
            return None;
        }
        let (mut a, mut b) = (a, b);
        // Each end is moved in from the other's side, which keeps its digits however far out it was.
        for axis in 0..2 {
            for (edge, outward) in [(0.0, -1.0), (1.0, 1.0)] {
                let is_out = |end: [f64; 2]| (end[axis] - edge) * outward > 1e-9;
                let (inner, outer) = match (is_out(a), is_out(b)) {
                    (true, true) => return None,
                    (false, false) => continue,
                    (true, false) => (b, &mut a),
                    (false, true) => (a, &mut b),
                };
                outer[1 - axis] = inner[1 - axis]
                    + (outer[1 - axis] - inner[1 - axis]) * ((edge - inner[axis]) / (outer[axis] - inner[axis]));
                outer[axis] = edge;
            }
        }
        Some(((a[0], a[1]), (b[0], b[1])))
    }

    /// A point as shares of the width and height, if it is inside.
    pub fn locate(&self, point: Point) -> Option<Point> {
        self.clip(point, point).map(|ends| ends.0)
    }
}
