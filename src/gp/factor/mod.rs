//! Ways to factor C, behind one contract. They work at σ² = 1 and know nothing of a mean.

pub mod brownian;
mod columns;
mod contract;
pub mod dense;
pub mod markov;
pub mod state_space;
pub mod vecchia;

pub use columns::{Basis, Column, Columns};
pub use contract::{Checked, Draws, Factor, Kriged, Misses, Normals, Products, Rounding, Solved};
