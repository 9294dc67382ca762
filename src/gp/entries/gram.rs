//! Stationary kernels in `f64`, a row at a time so that the loops vectorise, with their derivatives.

use std::ops::Range;

use super::mixture::Mixture;
use super::shapes::{Block, Gaussian, HalfInteger, InverseQuadratic, Shape};
use super::sum::Entries;
use crate::gp::{Correlation, Data, Geometry, Kernel, Points};
use crate::numeric::pack::{Pack, decay, one_at_a_time};
use crate::numeric::{dot, vectorised};

enum Formula {
    /// (1 + a·u + b·u² + c·u³)·e⁻ᵘ with u = rate·z.
    HalfInteger {
        rate: f64,
        abc: [f64; 3],
    },
    Gaussian,
    InverseQuadratic,
    Matern(Mixture),
}

pub struct Gram {
    correlation: Correlation,
    formula: Formula,
    /// 1/λ.
    rates: Vec<f64>,
}

/// Sums of weight × ∂K/∂θ for the logarithms θ of the parameters.
#[derive(Clone)]
pub struct Sensitivity {
    pub variance: f64,
    pub lengthscales: Vec<f64>,
    pub order: f64,
    /// For each input, the same in each row's value of it; empty where that is not wanted.
    pub places: Vec<Vec<f64>>,
    /// A vector w, or none.
    pub pulled: Vec<f64>,
    /// ∂K/∂θ·w off the diagonal: for each lengthscale, and then for the variance.
    pub pulls: Vec<Vec<f64>>,
}

impl Sensitivity {
    pub fn zero(points: &Points, moved: &[usize], pulled: &[f64]) -> Self {
        let along = |input: usize| vec![0.0; if moved.contains(&input) { points.len() } else { 0 }];
        let places = (0..points.inputs()).map(along).collect();
        let (pulls, pulled) = (vec![vec![0.0; pulled.len()]; points.inputs() + 1], pulled.to_vec());
        Self { variance: 0.0, lengthscales: vec![0.0; points.inputs()], order: 0.0, places, pulled, pulls }
    }

    /// Adds a row of ∂K/∂θ, left of the diagonal, and its mirror image.
    #[inline(always)]
    fn pull(&mut self, index: usize, row: &[f64]) {
        if let Some((earlier, [own, ..])) = self.pulls[index].split_at_mut_checked(row.len()) {
            let along = self.pulled[row.len()];
            *own += dot(row, &self.pulled);
            earlier.iter_mut().zip(row).for_each(|(sum, entry)| *sum += entry * along);
        }
    }
}

impl Gram {
    /// `with_order` makes the derivative in ν available, which the closed forms lack.
    pub fn new(correlation: &Correlation, with_order: bool) -> Self {
        const POLYNOMIALS: [(f64, [f64; 3]); 4] =
            [(0.5, [0.0; 3]), (1.5, [1.0, 0.0, 0.0]), (2.5, [1.0, 1.0 / 3.0, 0.0]), (3.5, [1.0, 0.4, 1.0 / 15.0])];
        let order = correlation.kernel.smoothness();
        let formula = match (correlation.kernel, POLYNOMIALS.into_iter().find(|own| own.0 == order)) {
            (Kernel::Gaussian, _) => Formula::Gaussian,
            (Kernel::InverseQuadratic, _) => Formula::InverseQuadratic,
            (_, Some((_, abc))) if !with_order => Formula::HalfInteger { rate: (2.0 * order).sqrt(), abc },
            _ => Formula::Matern(Mixture::new(order)),
        };
        Self {
            correlation: correlation.clone(),
            formula,
            rates: correlation.lengthscales.iter().map(|own| 1.0 / own).collect(),
        }
    }

    fn is_product(&self, points: &Points) -> bool {
        self.correlation.geometry == Geometry::Product || points.inputs() == 1
    }

    /// |x − at|/λ along one input.
    #[inline(always)]
    fn distances<'p>(
        &self,
        points: &'p Points,
        input: usize,
        at: f64,
        rows: Range<usize>,
    ) -> impl Iterator<Item = f64> + use<'p> {
        let (reciprocal, most) = (self.rates[self.correlation.slot(input)], furthest(points, input));
        points.input(input)[rows]
            .iter()
            .map(move |x| (if (x - at).abs() < most { (x - at).abs() } else { most }) * reciprocal)
    }

    #[inline(always)]
    fn radii(&self, points: &Points, at: &[f64], rows: Range<usize>) -> Vec<f64> {
        let mut radii = vec![0.0; rows.len()];
        for (input, &at) in at.iter().enumerate() {
            for (sum, z) in radii.iter_mut().zip(self.distances(points, input, at, rows.clone())) {
                *sum += z * z;
            }
        }
        for radius in &mut radii {
            *radius = radius.sqrt();
        }
        radii
    }

    /// The kernel between `at` and each point from number `from` on.
    pub fn against(&self, points: &Points, from: usize, at: &[f64]) -> Vec<f64> {
        correlations(self, points, at, from..points.len())
    }

    /// Adds the terms of row `i` left of the diagonal, where `weights[j]` goes with K_ij.
    pub fn accumulate(&self, points: &Points, i: usize, weights: &[f64], sums: &mut Sensitivity) {
        accumulate(self, points, i, weights, sums);
    }
}

impl Formula {
    /// Turns each z into value·∂ln k/∂ln λ, and returns Σ weight·value·∂ln k/∂ln ν.
    #[inline(always)]
    fn slopes(&self, z: &mut [f64], values: &[f64], weights: &[f64]) -> f64 {
        let each = z.iter_mut().zip(values);
        let mut by_order = 0.0;
        match *self {
            Self::HalfInteger { rate, abc: [a, b, c] } => {
                for (z, value) in each {
                    let u = *z * rate;
                    *z = value * u * ((1.0 - a) + u * ((a - 2.0 * b) + u * ((b - 3.0 * c) + u * c)))
                        / (1.0 + u * (a + u * (b + u * c)));
                }
            }
            Self::Gaussian => each.for_each(|(z, value)| *z = value * z.powi(2)),
            Self::InverseQuadratic => each.for_each(|(z, value)| *z = 2.0 * value * *z * *z / (1.0 + *z * *z)),
            Self::Matern(ref mixture) => {
                for ((z, value), weight) in each.zip(weights) {
                    let [own, lengthscale, order] = mixture.at(*z);
                    let others = if own > 0.0 { value / own } else { 0.0 };
                    *z = lengthscale * others;
                    by_order += weight * order * others;
                }
            }
        }
        by_order
    }
}

/// The most by which two values of an input can differ.
#[inline(always)]
fn furthest(points: &Points, input: usize) -> f64 {
    if points.is_category(input) { 1.0 } else { f64::INFINITY }
}

impl Gram {
    #[inline(always)]
    fn scaled(&self, points: &Points, input: usize, difference: Block) -> Block {
        let (distance, most) = (difference.abs(), furthest(points, input));
        distance.choose(most, distance, Pack::splat(most)) * self.rates[self.correlation.slot(input)]
    }

    /// Adds `variance` times the kernel to the packed lower triangle of a matrix in each lane. `places` holds the
    /// coordinates of one place after another, in inputs like those of `points`.
    pub fn add_lanes(&self, points: &Points, places: &[Block], variance: f64, triangle: &mut [Block]) {
        add_lanes(self, points, places, variance, triangle);
    }

    #[inline(always)]
    fn in_lanes(&self, shape: &impl Shape, points: &Points, places: &[Block], variance: f64, triangle: &mut [Block]) {
        let mut entries = triangle.iter_mut();
        for (i, a) in places.chunks_exact(points.inputs()).enumerate() {
            for (b, entry) in places.chunks_exact(points.inputs()).take(i + 1).zip(&mut entries) {
                let (mut factor, mut exponent) = (Block::ONE, Block::ZERO);
                if self.is_product(points) {
                    for input in 0..a.len() {
                        let parts = shape.parts(self.scaled(points, input, a[input] - b[input]));
                        (factor, exponent) = (factor * parts.0, exponent + parts.1);
                        one_at_a_time();
                    }
                } else {
                    for input in 0..a.len() {
                        let z = self.scaled(points, input, a[input] - b[input]);
                        exponent = exponent + z * z;
                        one_at_a_time();
                    }
                    (factor, exponent) = shape.parts(exponent.map(f64::sqrt));
                }
                *entry = *entry + factor * exponent.map(decay) * variance;
            }
        }
    }

    #[inline(always)]
    fn along_rows(&self, shape: &impl Shape, points: &Points, at: &[f64], rows: Range<usize>) -> Vec<f64> {
        if !self.is_product(points) {
            let mut values = self.radii(points, at, rows);
            for value in &mut values {
                let (factor, exponent) = shape.parts(Pack([*value]));
                *value = factor.get() * decay(exponent.get());
            }
            return values;
        }
        let (mut values, mut exponents) = (vec![1.0; rows.len()], vec![0.0; rows.len()]);
        for (input, &at) in at.iter().enumerate() {
            let distances = self.distances(points, input, at, rows.clone());
            for ((value, sum), z) in values.iter_mut().zip(&mut exponents).zip(distances) {
                let (factor, exponent) = shape.parts(Pack([z]));
                (*value, *sum) = (*value * factor.get(), *sum + exponent.get());
            }
        }
        for (value, exponent) in values.iter_mut().zip(&exponents) {
            *value *= decay(*exponent);
        }
        values
    }
}

/// Calls a method with the formula's shape, so that the choice is made outside its loops.
macro_rules! shaped {
    ($gram:ident.$method:ident($($argument:expr),*)) => {
        match $gram.formula {
            Formula::HalfInteger { rate, abc } => $gram.$method(&HalfInteger(rate, abc), $($argument),*),
            Formula::Gaussian => $gram.$method(&Gaussian, $($argument),*),
            Formula::InverseQuadratic => $gram.$method(&InverseQuadratic, $($argument),*),
            Formula::Matern(ref mixture) => $gram.$method(mixture, $($argument),*),
        }
    };
}

vectorised! {
    fn correlations(gram: &Gram, points: &Points, at: &[f64], rows: Range<usize>) -> Vec<f64> {
        // A few more rows, to fill the last vector, are quicker than a few odd ones.
        let count = rows.len().next_multiple_of(8).min(points.len());
        let first = rows.start.min(points.len() - count);
        let mut values = shaped!(gram.along_rows(points, at, first..first + count));
        values.drain(..rows.start - first);
        values.truncate(rows.len());
        values
    }
}

vectorised! {
    fn add_lanes(gram: &Gram, points: &Points, places: &[Block], variance: f64, triangle: &mut [Block]) {
        shaped!(gram.in_lanes(points, places, variance, triangle))
    }
}

vectorised! {
    fn accumulate(gram: &Gram, points: &Points, i: usize, weights: &[f64], sums: &mut Sensitivity) {
        let at = points.point(i);
        let mut values = correlations(gram, points, &at, 0..i);
        sums.variance += dot(&values, weights);
        sums.pull(at.len(), &values);
        if !gram.is_product(points) {
            // The slope in the radius is shared among the inputs as z_p²/z².
            let radii = gram.radii(points, &at, 0..i);
            let mut slopes = radii.clone();
            sums.order += gram.formula.slopes(&mut slopes, &values, weights);
            for ((value, slope), radius) in values.iter_mut().zip(&slopes).zip(&radii) {
                *value = if *radius > 0.0 { slope / (radius * radius) } else { 0.0 };
            }
        }
        let mut z = vec![0.0; i];
        for (input, &at) in at.iter().enumerate() {
            for (z, distance) in z.iter_mut().zip(gram.distances(points, input, at, 0..i)) {
                *z = distance;
            }
            let formula = if gram.is_product(points) { &gram.formula } else { &Formula::Gaussian };
            sums.order += formula.slopes(&mut z, &values, weights);
            sums.lengthscales[gram.correlation.slot(input)] += dot(&z, weights);
            sums.pull(gram.correlation.slot(input), &z);
            if let Some((earlier, [own, ..])) = sums.places[input].split_at_mut_checked(i) {
                // k depends on Δ/λ, so ∂k/∂Δ = −(∂k/∂ln λ)/Δ.
                for ((z, x), (sum, weight)) in z.iter_mut().zip(points.input(input)).zip(earlier.iter_mut().zip(weights)) {
                    *z = if at == *x { 0.0 } else { *z / (at - x) };
                    *sum += *z * weight;
                }
                *own -= dot(&z, weights);
            }
        }
    }
}

impl Entries for Gram {
    type Number = f64;

    fn against_rows(&self, data: &Data, from: usize, at: &[f64], _: bool) -> Vec<f64> {
        self.against(data.points(), from, at)
    }

    fn between(&self, a: &[f64], b: &[f64]) -> f64 {
        let other = Points::new(b.iter().map(|&v| vec![v]).collect());
        other.map_or(f64::NAN, |other| correlations(self, &other, a, 0..1)[0])
    }
}
