//! Stationary kernels in `f64`, a row at a time so that the loops vectorise, with their derivatives.

use std::ops::Range;

use super::mixture::Mixture;
use super::shapes::{BLOCK, Block, Gaussian, HalfInteger, InverseQuadratic, Shape};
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
}

impl Sensitivity {
    pub fn zero(points: &Points, moved: &[usize]) -> Self {
        let along = |input: usize| vec![0.0; if moved.contains(&input) { points.len() } else { 0 }];
        let places = (0..points.inputs()).map(along).collect();
        Self { variance: 0.0, lengthscales: vec![0.0; points.inputs()], order: 0.0, places }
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
    fn distances(&self, points: &Points, input: usize, at: f64, rows: Range<usize>, z: &mut [f64]) {
        let reciprocal = self.rates[self.correlation.slot(input)];
        let most = furthest(points, input);
        for (z, x) in z.iter_mut().zip(&points.input(input)[rows]) {
            *z = (if (x - at).abs() < most { (x - at).abs() } else { most }) * reciprocal;
        }
    }

    #[inline(always)]
    fn radii(&self, points: &Points, at: &[f64], rows: Range<usize>) -> Vec<f64> {
        let (mut z, mut radii) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
        for (input, &at) in at.iter().enumerate() {
            self.distances(points, input, at, rows.clone(), &mut z);
            for (sum, z) in radii.iter_mut().zip(&z) {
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
    /// Turns each z into ∂ln k/∂ln λ, and returns Σ weight·∂ln k/∂ln ν.
    #[inline(always)]
    fn log_slopes(&self, z: &mut [f64], weights: &[f64]) -> f64 {
        let mut by_order = 0.0;
        match *self {
            Self::HalfInteger { rate, abc: [a, b, c] } => {
                for z in z {
                    let u = *z * rate;
                    *z = u * ((1.0 - a) + u * ((a - 2.0 * b) + u * ((b - 3.0 * c) + u * c)))
                        / (1.0 + u * (a + u * (b + u * c)));
                }
            }
            Self::Gaussian => z.iter_mut().for_each(|z| *z *= *z),
            Self::InverseQuadratic => z.iter_mut().for_each(|z| *z = 2.0 * *z * *z / (1.0 + *z * *z)),
            Self::Matern(ref mixture) => {
                for (z, weight) in z.iter_mut().zip(weights) {
                    let [value, lengthscale, order] = mixture.at(*z);
                    let reciprocal = if value > 0.0 { 1.0 / value } else { 0.0 };
                    *z = lengthscale * reciprocal;
                    by_order += weight * order * reciprocal;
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
    /// |x − at|/λ along one input, for a block of rows. Lanes past the last row repeat it.
    #[inline(always)]
    fn block_of(&self, points: &Points, input: usize, at: f64, first: usize) -> Block {
        let x = &points.input(input)[first..];
        let block = x
            .first_chunk()
            .map_or_else(|| Pack(std::array::from_fn(|lane| x[lane.min(x.len() - 1)])), |own| Pack(*own));
        self.scaled(points, input, block - at)
    }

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

    /// The last block may overlap the one before, or rows that were not asked for.
    #[inline(always)]
    fn in_blocks(&self, shape: &impl Shape, points: &Points, at: &[f64], rows: Range<usize>) -> Vec<f64> {
        let mut all = Vec::with_capacity(rows.len() + BLOCK);
        for start in rows.clone().step_by(BLOCK) {
            let (first, mut factor, mut exponent) =
                (start.min(points.len().saturating_sub(BLOCK)), Block::ONE, Block::ZERO);
            if self.is_product(points) {
                for (input, &at) in at.iter().enumerate() {
                    let parts = shape.parts(self.block_of(points, input, at, first));
                    (factor, exponent) = (factor * parts.0, exponent + parts.1);
                    one_at_a_time();
                }
            } else {
                for (input, &at) in at.iter().enumerate() {
                    let z = self.block_of(points, input, at, first);
                    exponent = exponent + z * z;
                    one_at_a_time();
                }
                (factor, exponent) = shape.parts(exponent.map(f64::sqrt));
            }
            let values = (factor * exponent.map(decay)).0;
            if first == start { all.extend(values) } else { all.extend(&values[start - first..]) }
        }
        all.truncate(rows.len());
        all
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
        shaped!(gram.in_blocks(points, at, rows))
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
        let mut weighted = correlations(gram, points, &at, 0..i);
        sums.variance += dot(&weighted, weights);
        for (value, weight) in weighted.iter_mut().zip(weights) {
            *value *= weight;
        }
        if !gram.is_product(points) {
            // The slope in the radius is shared among the inputs as z_p²/z².
            let radii = gram.radii(points, &at, 0..i);
            let mut slopes = radii.clone();
            sums.order += gram.formula.log_slopes(&mut slopes, &weighted);
            for ((value, slope), radius) in weighted.iter_mut().zip(&slopes).zip(&radii) {
                *value = if *radius > 0.0 { *value * slope / (radius * radius) } else { 0.0 };
            }
        }
        let mut z = vec![0.0; i];
        for (input, &at) in at.iter().enumerate() {
            gram.distances(points, input, at, 0..i, &mut z);
            let formula = if gram.is_product(points) { &gram.formula } else { &Formula::Gaussian };
            sums.order += formula.log_slopes(&mut z, &weighted);
            sums.lengthscales[gram.correlation.slot(input)] += dot(&z, &weighted);
            if let Some((earlier, [own, ..])) = sums.places[input].split_at_mut_checked(i) {
                // k depends on Δ/λ, so ∂k/∂Δ = −(∂k/∂ln λ)/Δ.
                for ((z, x), (sum, weight)) in z.iter_mut().zip(points.input(input)).zip(earlier.iter_mut().zip(&weighted)) {
                    *z = if at == *x { 0.0 } else { *z / (at - x) };
                    *sum += *z * weight;
                }
                *own -= dot(&z, &weighted);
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
