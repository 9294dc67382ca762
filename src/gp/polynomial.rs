//! Exact structure in the data that sends λ to infinity, recognised before any search.
//!
//! Constant data are the case of Karvonen and Oates. The rule for polynomials is this project's own.

use nalgebra::{DMatrix, DVector};

use super::{Criterion, Kernel, Model, Prior, Response};
use crate::numeric::{extent, largest_magnitude};

const HIGHEST_DEGREE: usize = 5;

/// A polynomial through all the data, to within their rounding. It works in the response's unit.
#[derive(Clone, Debug)]
pub enum Polynomial {
    Constant(f64),
    /// Through these points of one input.
    Curve(Vec<(f64, f64)>),
    /// value + Σ slope·(x − origin) over several inputs.
    Plane {
        origin: Vec<f64>,
        value: f64,
        slopes: Vec<f64>,
    },
}

impl Polynomial {
    pub fn find(response: &Response) -> Option<Self> {
        let data = &response.data;
        let first = response.values[(0..data.len()).find(|&row| !data.is_slope(row))?];
        if response.values.iter().enumerate().all(|(row, &value)| value == if data.is_slope(row) { 0.0 } else { first })
        {
            Some(Self::Constant(first))
        } else if data.is_series() {
            (1..=HIGHEST_DEGREE.min(data.len() - 2)).find_map(|degree| Self::curve(response, degree))
        } else if data.has_slopes() {
            None
        } else {
            Self::plane(response)
        }
    }

    fn curve(response: &Response, degree: usize) -> Option<Self> {
        let (x, y) = (response.timed.x(), &response.values);
        let nodes: Vec<(f64, f64)> = (0..=degree).map(|k| k * (x.len() - 1) / degree).map(|i| (x[i], y[i])).collect();
        let steepest = nodes.windows(2).map(|w| ((w[1].1 - w[0].1) / (w[1].0 - w[0].0)).abs()).fold(0.0, f64::max);
        let rounding = f64::EPSILON * (size_of_y(response) + degree as f64 * steepest * inexact_size(x));
        let fits = |(&x, &y): (&f64, &f64)| {
            let (value, amplification) = lagrange(&nodes, x);
            amplification < 1e3 && (value - y).abs() <= 2.0 * (1.0 + amplification) * rounding
        };
        (x.iter().zip(y.iter()).all(fits) && x.iter().any(|x| nodes.iter().all(|node| node.0 != *x)))
            .then_some(Self::Curve(nodes))
    }

    fn plane(response: &Response) -> Option<Self> {
        let (points, n, inputs) = (response.data.points(), response.len(), response.data.inputs());
        if n <= 2 * (inputs + 1) {
            return None;
        }
        let (origin, value) = (points.point(0), response.values[0]);
        let spans: Vec<f64> = (0..inputs).map(|input| response.data.spacing(input).span).collect();
        let design =
            DMatrix::from_fn(n, inputs, |row, input| (points.input(input)[row] - origin[input]) / spans[input]);
        let rises = DVector::from_fn(n, |row, _| response.values[row] - value);
        let normal = design.tr_mul(&design).cholesky()?;
        let mut slopes = normal.solve(&design.tr_mul(&rises));
        slopes += normal.solve(&design.tr_mul(&(&rises - &design * &slopes)));
        let worst = (rises - design * &slopes).amax();
        let slopes: Vec<f64> = slopes.iter().zip(&spans).map(|(slope, span)| slope / span).collect();
        let from_inputs: f64 =
            slopes.iter().enumerate().map(|(input, slope)| slope.abs() * inexact_size(points.input(input))).sum();
        (worst <= 16.0 * f64::EPSILON * (size_of_y(response) + from_inputs)).then_some(Self::Plane {
            origin,
            value,
            slopes,
        })
    }

    pub fn degree(&self) -> usize {
        match self {
            Self::Constant(_) => 0,
            Self::Curve(nodes) => nodes.len() - 1,
            Self::Plane { .. } => 1,
        }
    }

    pub fn at(&self, point: &[f64]) -> f64 {
        match self {
            Self::Constant(value) => *value,
            Self::Curve(nodes) => lagrange(nodes, point[0]).0,
            Self::Plane { origin, value, slopes } => {
                value
                    + slopes.iter().zip(point).zip(origin).map(|((slope, x), origin)| slope * (x - origin)).sum::<f64>()
            }
        }
    }

    /// Whether it shows that there is no noise. A few rounded values can lie on a higher polynomial by chance.
    pub fn is_beyond_chance(&self, response: &Response) -> bool {
        self.degree() <= 1 || response.len() >= self.degree() + 8
    }

    /// Whether the mean alone explains the data, so that an estimated σ² is 0 under any kernel.
    pub fn leaves_nothing(&self, response: &Response, model: &Model) -> bool {
        model.scale.given().is_none() && matches!(self, Self::Constant(value) if *value == response.level)
    }

    /// Whether the objective falls without end as λ grows, from its slope in ln λ far out.
    pub fn diverges(&self, response: &Response, model: &Model, kernel: Kernel) -> bool {
        let (degree, order, rows) = (self.degree() as f64, kernel.smoothness(), response.len());
        let free = kernel.is_stationary() && model.lengthscales.is_none() && model.max_lengthscale.is_none();
        let noiseless = model.nugget.map_or(self.is_beyond_chance(response), |nugget| nugget == 0.0);
        if !free || !noiseless || degree >= order || (degree > 0.0 && model.scale.given().is_some()) {
            return false;
        }
        let prior_slope = match model.prior {
            None => 0.0,
            Some(Prior::InverseGamma(shape, _)) if response.data.inputs() == 1 => 2.0 * (shape + 1.0),
            Some(_) => return false,
        };
        // The k-th pivot of C falls like λ^(−2·min(k, ν)), and the data fit grows like λ^(2·degree).
        let slope = match model.criterion {
            Criterion::Ml => {
                2.0 * (response.degrees_of_freedom() * degree - (0..rows).map(|k| order.min(k as f64)).sum::<f64>())
            }
            Criterion::Cv if model.scale.given().is_some() => -2.0 * rows as f64 * order.min(rows as f64 - 1.0),
            Criterion::Cv => return model.prior.is_none(),
        };
        slope + prior_slope < 0.0
    }
}

/// The interpolating polynomial at x, and how much it amplifies errors in its nodes' values.
fn lagrange(nodes: &[(f64, f64)], x: f64) -> (f64, f64) {
    let (mut value, mut amplification) = (nodes[0].1, 0.0);
    for (i, node) in nodes.iter().enumerate() {
        let others = nodes.iter().enumerate().filter(|other| other.0 != i);
        let weight: f64 = others.map(|(_, other)| (x - other.0) / (node.0 - other.0)).product();
        value += weight * (node.1 - nodes[0].1);
        amplification += weight.abs();
    }
    (value, amplification)
}

fn size_of_y(response: &Response) -> f64 {
    largest_magnitude(&response.values).max(largest_magnitude(response.data.y()) / response.unit)
}

/// The size that sets the rounding of an input: none for whole numbers, which are exact.
fn inexact_size(x: &[f64]) -> f64 {
    if x.iter().all(|x| x.fract() == 0.0) { 0.0 } else { largest_magnitude(x) }
}

/// The range of y − m(x) as a share of the larger of its size and a given σ, if that is under 1%.
pub fn near_constancy(response: &Response, model: &Model) -> Option<f64> {
    let (low, high) =
        extent((0..response.len()).filter(|&row| !response.data.is_slope(row)).map(|row| response.values[row]))?;
    let offset = if response.mean.is_estimated() { 0.0 } else { (low - response.level).abs() };
    let share = (high - low) / offset.max(model.scale.given().map_or(0.0, |scale| scale.sqrt() / response.unit));
    (share > 0.0 && share <= 0.010_001).then_some(share)
}

/// The inputs along which no line of the design shows a change in y.
pub fn constant_inputs(response: &Response) -> Vec<usize> {
    let points = response.data.points();
    let constant_along = |&input: &usize| {
        let others = |row: usize| {
            let mut point = points.point(row);
            point.remove(input);
            point
        };
        let mut rows: Vec<(Vec<f64>, f64)> =
            (0..response.len()).map(|row| (others(row), response.values[row])).collect();
        rows.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        rows.chunk_by(|a, b| a.0 == b.0).all(|line| line.len() > 1 && line.iter().all(|row| row.1 == line[0].1))
    };
    if points.inputs() > 1 { (0..points.inputs()).filter(constant_along).collect() } else { Vec::new() }
}
