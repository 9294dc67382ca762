//! Known truths on [0, 1], the places at which they are observed, and what theory says of them.

mod design;
pub mod expected;
mod family;
mod fractional;
mod functional;
mod functions;
mod kernels;
mod random;
mod sampler;

pub use design::{Design, POINTS_A_CELL, refinement};
pub use family::{Family, Truth, is_drawable};
pub use fractional::Workspace;
pub use functions::JUMP_AT;
pub use random::{Stream, generator, normals};
pub use sampler::Sampler;
