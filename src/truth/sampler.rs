//! Draws of any truth on an even grid.

use super::fractional::{Embedding, Workspace};
use super::{Family, Truth, functions, is_drawable, kernels};
use crate::gp::Error;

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
