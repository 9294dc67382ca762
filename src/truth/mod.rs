//! Known truths on [0, 1], the places at which they are observed, and what theory says of them.

mod design;
pub mod expected;
mod fractional;
mod functional;
mod functions;
mod kernels;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::gp::Error;
pub use design::Design;
use fractional::Embedding;
pub use fractional::Workspace;
pub use functions::JUMP_AT;

/// The points a cell at which coverage is defined.
pub const POINTS_A_CELL: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Fractional Brownian motion, integrated once or twice above smoothness 1 and 2.
    Fractional,
    /// Covariance (e^(−0.2|x−y|) − e^(−0.2(x+y)))/4.
    OrnsteinUhlenbeck,
    /// sin(10x), plus 1 from x = 0.55 on.
    Jump,
    /// sin(10x).
    Smooth,
    /// Σₖ 3^(−ks)·(sin(2π·3ᵏx + k) − sin k) for k < 40.
    Weierstrass,
    /// A random sum of Matérn kernels with λ = 1, whose order ν is the truth's `smoothness`.
    KernelSum,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Truth {
    pub family: Family,
    /// s = ℓ + H. The families of fixed smoothness ignore it.
    pub smoothness: f64,
}

/// Whether H is from 0.01 to 0.99, and ℓ at most 2.
pub fn is_drawable(smoothness: f64) -> bool {
    (0.0..3.0).contains(&smoothness) && (smoothness.fract() - 0.5).abs() <= 0.49 + 1e-9
}

impl Truth {
    pub fn fractional(smoothness: f64) -> Self {
        Self { family: Family::Fractional, smoothness }
    }

    pub fn has_smoothness(self) -> bool {
        matches!(self.family, Family::Fractional | Family::Weierstrass | Family::KernelSum)
    }

    pub fn is_random(self) -> bool {
        matches!(self.family, Family::Fractional | Family::OrnsteinUhlenbeck | Family::KernelSum)
    }

    pub fn title(self) -> &'static str {
        match self.family {
            Family::Fractional if self.smoothness < 1.0 => "fBM",
            Family::Fractional if self.smoothness < 2.0 => "integrated fBM",
            Family::Fractional => "twice-integrated fBM",
            Family::OrnsteinUhlenbeck => "Ornstein-Uhlenbeck",
            Family::Jump => "sine with a jump",
            Family::Smooth => "sine",
            Family::Weierstrass => "Weierstrass",
            Family::KernelSum => "sum of Matérn kernels",
        }
    }
}

/// How many grid cells the explorer's path has in each of `n` cells: 16, but at least 2¹⁶ and at most 2²¹ in all.
pub fn refinement(n: usize) -> usize {
    let wanted = POINTS_A_CELL * (1usize << 12).div_ceil(n);
    wanted.min((1 << 21) / n).max(2)
}

/// The purposes for which one seed gives independent numbers.
#[derive(Clone, Copy)]
pub enum Stream {
    Path,
    Design,
    Noise,
}

pub fn generator(seed: u64, stream: Stream, index: u64) -> Xoshiro256PlusPlus {
    let scrambled: u64 = Xoshiro256PlusPlus::seed_from_u64(seed).random();
    Xoshiro256PlusPlus::seed_from_u64(scrambled ^ (index << 2 | stream as u64))
}

/// Standard normal numbers, the same for the same arguments on any machine.
pub fn normals(seed: u64, stream: Stream, index: u64) -> impl FnMut() -> f64 {
    let mut rng = generator(seed, stream, index);
    move || rng.sample(StandardNormal)
}

/// Draws one truth at x = 0, 1/cells, …, 1.
pub struct Sampler {
    pub truth: Truth,
    pub cells: usize,
    embedding: Option<Embedding>,
}

impl Sampler {
    pub fn new(truth: Truth, cells: usize, workspace: &mut Workspace) -> Result<Self, Error> {
        if !is_drawable(truth.smoothness) {
            return Err(Error::Unsupported("the smoothness must be ℓ + H with ℓ = 0, 1 or 2 and H from 0.01 to 0.99"));
        }
        let smoothness = if truth.family == Family::Fractional { truth.smoothness } else { 0.5 };
        let is_embedded = truth.is_random() && truth.family != Family::KernelSum;
        let embedding = is_embedded.then(|| Embedding::new(smoothness, cells, workspace)).transpose()?;
        Ok(Self { truth, cells, embedding })
    }

    /// How many normal numbers a draw takes. The draw is linear in them.
    pub fn normals(&self) -> usize {
        let others = if self.truth.family == Family::KernelSum { kernels::CENTRES } else { 0 };
        self.embedding.as_ref().map_or(others, Embedding::normals)
    }

    pub fn draw(&self, normal: impl FnMut() -> f64, workspace: &mut Workspace) -> Vec<f64> {
        if self.truth.family == Family::KernelSum {
            return kernels::draw(self.truth.smoothness, self.cells, normal);
        }
        let Some(embedding) = &self.embedding else {
            return functions::values(self.truth, self.cells);
        };
        let mut path = embedding.draw(normal, workspace);
        if self.truth.family == Family::OrnsteinUhlenbeck {
            functions::pull_to_zero(&mut path);
        }
        path
    }
}
