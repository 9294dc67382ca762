//! The built-in data of the lengthscale view.

use std::sync::Arc;

use crate::gp::entries::Gram;
use crate::gp::{Correlation, Data, Error, Kernel, Mean, Points};
use crate::input::{Dataset, Variable};
use crate::numeric::cholesky::{Blocked, Cholesky};
use crate::numeric::watch::Watch;
use crate::truth::{Stream, normals};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DataShape {
    /// y = (1, …, 1, 1.1): at N = 3, the example of Karvonen and Oates.
    Paper,
    Constant,
    /// Constant, with ε starting at 10⁻⁶.
    NearlyConstant,
    /// y = 1 + x/2, under the mean x/2.
    Sloping,
    Line,
    Wave,
    /// A draw from the Matérn 5/2 prior with λ = 0.4.
    Random,
    /// Constant, with f′ = 0 observed between the first two points.
    ZeroSlope,
    /// Two inputs, with y constant along the second.
    Grid,
}

impl DataShape {
    /// The prior mean that these data are meant for.
    pub fn mean(self) -> Mean {
        if self == Self::Sloping { Mean::Linear(0.0, 0.5) } else { Mean::Given(0.0) }
    }

    /// Three points do not show a line, a wave or a draw for what it is.
    pub fn points(self) -> usize {
        if matches!(self, Self::Line | Self::Wave | Self::Random) { 8 } else { 3 }
    }

    pub fn epsilon(self) -> f64 {
        if self == Self::NearlyConstant { 1e-6 } else { 0.0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub shape: DataShape,
    pub n: usize,
    /// The user's own points, in order of x, in place of the shape's.
    pub points: Option<Vec<(f64, f64)>>,
    /// The part of the x axis that charts show, if the points lie within it.
    pub span: (f64, f64),
    /// Added to the last y.
    pub epsilon: f64,
    /// Points, counted from 1, and what the user has added to each.
    pub moves: Vec<(usize, f64)>,
    pub seed: u64,
}

/// From 1 to 2. The gap has few binary digits, so all distances are exact, and few are distinct.
fn even(count: usize) -> Vec<f64> {
    let gap = (1_048_576.0 / (count - 1) as f64).floor() / 1_048_576.0;
    (0..count).map(|i| 1.0 + gap * i as f64).collect()
}

impl Example {
    fn side(&self) -> usize {
        self.n.isqrt().max(3)
    }

    /// The observations of y.
    pub fn values(&self) -> usize {
        let usual = if self.shape == DataShape::Grid { self.side().pow(2) } else { self.n };
        self.points.as_ref().map_or(usual, Vec::len)
    }

    /// The observations, a slope included.
    pub fn rows(&self) -> usize {
        self.values() + usize::from(self.shape == DataShape::ZeroSlope)
    }

    pub fn is_series(&self) -> bool {
        !matches!(self.shape, DataShape::ZeroSlope | DataShape::Grid)
    }

    fn random(&self, x: &[f64]) -> Result<Vec<f64>, Error> {
        let points = Points::along(x.to_vec())?;
        let gram = Gram::new(&Correlation::along(Kernel::Matern(2.5), 0.4), false);
        let factor = Blocked::new(x.len(), |i| gram.against(&points, i, &x[i..=i]), &Watch::default())?
            .ok_or(Error::BeyondPrecision)?;
        let z: Vec<f64> = std::iter::repeat_with(normals(self.seed, Stream::Path, 0)).take(x.len()).collect();
        Ok((0..x.len()).map(|i| (0..=i).map(|j| factor.entry(i, j) * z[j]).sum()).collect())
    }

    /// The shape's own points.
    fn shaped(&self) -> Result<(Vec<Vec<f64>>, Vec<f64>), Error> {
        let (side, grid) = (self.side(), even(self.side()));
        let inputs = match (self.shape, self.n) {
            (DataShape::Grid, _) => vec![
                (0..side * side).map(|i| grid[i / side]).collect(),
                (0..side * side).map(|i| grid[i % side]).collect(),
            ],
            (_, 3) => vec![vec![1.0, 1.2, 2.0]],
            (_, n) => vec![even(n)],
        };
        let value = |&x: &f64| match self.shape {
            DataShape::Sloping => 1.0 + 0.5 * x,
            DataShape::Line => 2.0 * x - 2.0,
            DataShape::Wave => (6.0 * x).sin(),
            DataShape::Grid => 1.0 + (3.0 * (x - 1.0)).sin(),
            _ => 1.0,
        };
        let y = if self.shape == DataShape::Random {
            self.random(&inputs[0])?
        } else {
            inputs[0].iter().map(value).collect()
        };
        Ok((inputs, y))
    }

    /// Each input's values, and y, in the order in which points are counted.
    pub fn table(&self) -> Result<(Vec<Vec<f64>>, Vec<f64>), Error> {
        let (inputs, mut y) = match &self.points {
            Some(points) => {
                (vec![points.iter().map(|point| point.0).collect()], points.iter().map(|point| point.1).collect())
            }
            None => self.shaped()?,
        };
        let is_raised = self.shape == DataShape::Paper && self.points.is_none();
        let last = (y.len(), if is_raised { 0.1 } else { 0.0 } + self.epsilon);
        for &(point, by) in self.moves.iter().chain([&last]) {
            y.get_mut(point.wrapping_sub(1)).into_iter().for_each(|value| *value += by);
        }
        Ok((inputs, y))
    }

    pub fn dataset(&self) -> Result<Dataset, Error> {
        let (mut inputs, mut y) = self.table()?;
        let mut slopes = vec![false; y.len()];
        if self.shape == DataShape::ZeroSlope {
            let between = (inputs[0][0] + inputs[0][1]) / 2.0;
            inputs[0].push(between);
            y.push(0.0);
            slopes.push(true);
        }
        let names: &[&str] = if inputs.len() == 1 { &["x"] } else { &["u", "v"] };
        let data = Arc::new(Data::from_rows(Points::new(inputs)?, y, slopes, Vec::new(), Vec::new())?);
        Ok(Dataset {
            data,
            inputs: names.iter().map(|name| Variable::number(name)).collect(),
            output: "y".into(),
            errors: None,
            notes: Vec::new(),
        })
    }
}
