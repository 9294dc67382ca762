//! Stationary kernels in `f64`, a row at a time so that the loops vectorise, with their derivatives.

use std::ops::Range;

use super::mixture::Mixture;
use super::sum::Entries;
use crate::gp::{Correlation, Data, Geometry, Kernel, Points};
use crate::numeric::pack::{Pack, decay};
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
        for (z, x) in z.iter_mut().zip(&points.input(input)[rows]) {
            *z = (x - at).abs() * reciprocal;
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

/// How many rows are worked out together.
const BLOCK: usize = 16;
type Block = Pack<BLOCK>;

/// A kernel as factor·e^(−exponent) of z, so that a product needs one exponential.
trait Shape {
    fn parts(&self, z: Block) -> (Block, Block);
}

#[derive(Clone, Copy)]
struct HalfInteger(f64, [f64; 3]);
struct Gaussian;
struct InverseQuadratic;

impl Shape for HalfInteger {
    #[inline(always)]
    fn parts(&self, z: Block) -> (Block, Block) {
        // Up to here a product of 50 polynomials cannot overflow, and past it k is under 10⁻⁸⁰.
        let (Self(rate, [a, b, c]), most) = (*self, if self.1[2] == 0.0 { 800.0 } else { 200.0 });
        let u = (z * rate).choose(most, z * rate, Pack::splat(most));
        (u * (u * (u * c + b) + a) + 1.0, u)
    }
}

impl Shape for Gaussian {
    #[inline(always)]
    fn parts(&self, z: Block) -> (Block, Block) {
        (Pack::ONE, z * z * 0.5)
    }
}

impl Shape for InverseQuadratic {
    #[inline(always)]
    fn parts(&self, z: Block) -> (Block, Block) {
        (Block::ONE / (z * z + 1.0), Pack::ZERO)
    }
}

impl Shape for Mixture {
    fn parts(&self, z: Block) -> (Block, Block) {
        (z.map(|z| self.at(z)[0]), Pack::ZERO)
    }
}

impl Gram {
    /// |x − at|/λ along one input, for a block of rows. Lanes past the last row repeat it.
    #[inline(always)]
    fn block_of(&self, points: &Points, input: usize, at: f64, first: usize) -> Block {
        let x = &points.input(input)[first..];
        let block = x
            .first_chunk()
            .map_or_else(|| Pack(std::array::from_fn(|lane| x[lane.min(x.len() - 1)])), |own| Pack(*own));
        (block - at).abs() * self.rates[self.correlation.slot(input)]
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
                }
            } else {
                for (input, &at) in at.iter().enumerate() {
                    let z = self.block_of(points, input, at, first);
                    exponent = exponent + z * z;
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

vectorised! {
    fn correlations(gram: &Gram, points: &Points, at: &[f64], rows: Range<usize>) -> Vec<f64> {
        match gram.formula {
            Formula::HalfInteger { rate, abc } => gram.in_blocks(&HalfInteger(rate, abc), points, at, rows),
            Formula::Gaussian => gram.in_blocks(&Gaussian, points, at, rows),
            Formula::InverseQuadratic => gram.in_blocks(&InverseQuadratic, points, at, rows),
            Formula::Matern(ref mixture) => gram.in_blocks(mixture, points, at, rows),
        }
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
