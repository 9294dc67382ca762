//! Fitting the noise's log variance to rows left out.
//!
//! A row's miss has variance rest + d, where log d is a constant plus curves. The slope of that likelihood in each d is
//! the slope of the whole model's, so fitting it in turn with the covariance finds their joint maximum on any solver.

use nalgebra::{DMatrix, DVector};

use super::curve::{Curve, Hat, PRIORS};

/// The prior sd of the constant about its start, which is only there to keep it finite.
const CONSTANT_SD: f64 = 6.0;
const MOST_STEPS: usize = 30;
const LONGEST_STEP: f64 = 2.0;
const SETTLED: f64 = 0.01;

/// The rows, in any one unit.
pub struct Scatter {
    pub squares: Vec<f64>,
    /// The variance of each miss that is not the noise sought.
    pub rest: Vec<f64>,
    /// The log variance from which the constant starts.
    pub start: f64,
}

/// A curve, with where each row lies on it.
#[derive(Clone)]
pub struct Placed {
    pub curve: Curve,
    hats: Vec<Hat>,
    root: DMatrix<f64>,
}

impl Placed {
    pub fn new(curve: Curve, places: &[f64]) -> Self {
        let hats = places.iter().map(|&place| curve.hat(place)).collect();
        Self { root: curve.prior_root(PRIORS[3]), curve, hats }
    }
}

/// The most probable constant and curves. Its coordinates are standard normal under the prior.
#[derive(Clone)]
pub struct Fitted {
    pub placed: Vec<Placed>,
    coordinates: DVector<f64>,
    /// The log of each row's d.
    logs: Vec<f64>,
    /// The posterior covariance of the constant and the knots' values.
    covariance: DMatrix<f64>,
    /// The log likelihood, and what Laplace's approximation takes off it for the curves.
    likelihood: f64,
    pub occam: f64,
}

impl Fitted {
    pub fn evidence(&self) -> f64 {
        self.likelihood - self.occam
    }

    /// The constant, then each curve's values, from the coordinates.
    fn root(&self) -> DMatrix<f64> {
        let (size, mut first) = (1 + self.placed.iter().map(|own| own.root.nrows()).sum::<usize>(), 1);
        let mut root = DMatrix::from_diagonal_element(size, size, CONSTANT_SD);
        for own in &self.placed {
            root.view_mut((first, first), own.root.shape()).copy_from(&own.root);
            first += own.root.nrows();
        }
        root
    }

    /// A row's weights on those.
    fn design(&self, row: usize, weights: &mut Vec<(usize, f64)>) {
        weights.splice(.., [(0, 1.0)]);
        let mut first = 1;
        for own in &self.placed {
            weights.extend(own.hats[row].map(|(knot, weight)| (first + knot, weight)));
            first += own.root.nrows();
        }
    }

    /// The constant less its start, and the curves.
    pub fn curves(&self) -> (f64, Vec<Curve>) {
        let all = self.root() * &self.coordinates;
        let mut values = all.iter().copied().skip(1);
        let curve =
            |own: &Placed| Curve { values: values.by_ref().take(own.root.nrows()).collect(), ..own.curve.clone() };
        (all[0], self.placed.iter().map(curve).collect())
    }
}

impl Scatter {
    /// A row's log likelihood at this log d, with its slope and its expected curvature.
    fn at(&self, row: usize, log: f64) -> (f64, f64, f64) {
        let noise = log.exp();
        let variance = self.rest[row] + noise;
        let (share, squared) = (noise / variance, self.squares[row] / variance);
        (-(squared + variance.ln()) / 2.0, share * (squared - 1.0) / 2.0, share * share / 2.0)
    }

    /// Moves to these coordinates, and gives the log posterior there.
    fn place(&self, fitted: &mut Fitted, root: &DMatrix<f64>, coordinates: DVector<f64>) -> f64 {
        let (values, mut weights) = (root * &coordinates, Vec::new());
        let log = |row: usize| {
            fitted.design(row, &mut weights);
            self.start + weights.iter().map(|&(index, weight)| weight * values[index]).sum::<f64>()
        };
        fitted.logs = (0..self.squares.len()).map(log).collect();
        fitted.likelihood = fitted.logs.iter().enumerate().map(|(row, &log)| self.at(row, log).0).sum();
        fitted.coordinates = coordinates;
        fitted.likelihood - fitted.coordinates.norm_squared() / 2.0
    }

    /// Fisher's step and what it promises. Also sets the covariance and the Occam factor.
    fn step(&self, fitted: &mut Fitted, root: &DMatrix<f64>) -> Option<(DVector<f64>, f64)> {
        let (size, mut weights) = (root.nrows(), Vec::new());
        let (mut score, mut information) = (DVector::zeros(size), DMatrix::zeros(size, size));
        for (row, &log) in fitted.logs.iter().enumerate() {
            let (_, slope, curvature) = self.at(row, log);
            fitted.design(row, &mut weights);
            for &(i, a) in &weights {
                score[i] += a * slope;
                weights.iter().for_each(|&(j, b)| information[(i, j)] += a * b * curvature);
            }
        }
        let precision = root.tr_mul(&(information * root)) + DMatrix::identity(size, size);
        let (of_constant, cholesky) = (precision[(0, 0)].ln(), precision.cholesky()?);
        let slope = root.tr_mul(&score) - &fitted.coordinates;
        fitted.occam =
            (fitted.coordinates.rows(1, size - 1).norm_squared() + cholesky.ln_determinant() - of_constant) / 2.0;
        fitted.covariance = root * cholesky.solve(&root.transpose());
        let step = cholesky.solve(&slope);
        let promise = step.dot(&slope) / 2.0;
        promise.is_finite().then_some((step, promise))
    }

    /// At most `steps` steps on from `from` with one more curve, if any. Also gives what a further step would promise.
    fn climb(&self, from: &Fitted, more: Option<Placed>, steps: usize) -> Option<(Fitted, f64)> {
        let mut fitted = from.clone();
        fitted.placed.extend(more);
        let root = fitted.root();
        let mut height = self.place(&mut fitted, &root, from.coordinates.clone().resize_vertically(root.nrows(), 0.0));
        let (mut step, mut promise) = self.step(&mut fitted, &root)?;
        for _ in 0..steps {
            if promise < SETTLED {
                break;
            }
            let (here, mut length) = (fitted.coordinates.clone(), (LONGEST_STEP / (&root * &step).amax()).min(1.0));
            let before = std::mem::replace(&mut height, f64::NEG_INFINITY);
            while height < before && length > 1e-6 {
                height = self.place(&mut fitted, &root, &here + &step * length);
                length /= 3.0;
            }
            (step, promise) = self.step(&mut fitted, &root)?;
        }
        Some((fitted, promise))
    }

    /// One level for all the rows.
    pub fn constant(&self) -> Option<Fitted> {
        let (coordinates, covariance) = (DVector::zeros(1), DMatrix::zeros(1, 1));
        let start =
            Fitted { placed: Vec::new(), coordinates, logs: Vec::new(), covariance, likelihood: 0.0, occam: 0.0 };
        Some(self.climb(&start, None, MOST_STEPS)?.0)
    }

    /// With the one of `open` that promises most, under its likeliest prior, if that gains `price` in log evidence.
    pub fn with_best_of(&self, from: &Fitted, open: &mut Vec<Placed>, price: f64) -> Option<Fitted> {
        /// A first step can promise this much less than the climb then gains.
        const SLACK: f64 = 4.0;
        let promise = |own: &Placed| {
            self.climb(from, Some(own.clone()), 0).map_or(f64::MIN, |(fitted, promise)| fitted.evidence() + promise)
        };
        let (best, promised) = open.iter().map(promise).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let chosen = (promised - from.evidence() > price - SLACK).then(|| open.remove(best))?;
        let under = |prior| {
            Some(
                self.climb(from, Some(Placed { root: chosen.curve.prior_root(prior), ..chosen.clone() }), MOST_STEPS)?
                    .0,
            )
        };
        let likeliest = PRIORS.into_iter().filter_map(under).max_by(|a, b| a.evidence().total_cmp(&b.evidence()))?;
        (likeliest.evidence() - from.evidence() > price).then_some(likeliest)
    }

    /// How each row's log d would differ had that row not been fitted, by one step of Newton's method.
    pub fn without_each(&self, fitted: &Fitted) -> Vec<f64> {
        let mut weights = Vec::new();
        let change = |(row, &log): (usize, &f64)| {
            fitted.design(row, &mut weights);
            let pairs = weights.iter().flat_map(|a| weights.iter().map(move |b| (a, b)));
            let variance: f64 = pairs.map(|(a, b)| a.1 * b.1 * fitted.covariance[(a.0, b.0)]).sum();
            let (_, slope, curvature) = self.at(row, log);
            (-slope * variance / (1.0 - curvature * variance)).clamp(-LONGEST_STEP, LONGEST_STEP)
        };
        fitted.logs.iter().enumerate().map(change).collect()
    }
}
