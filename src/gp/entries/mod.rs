//! The entries of C, fast in `f64` or generic over the number type.

mod build;
mod generic;
mod gram;
mod mixture;
mod series;
mod shapes;
mod sum;

pub use build::AnyTerm;
pub use generic::{Generic, Number};
pub use gram::{Gram, Sensitivity};
pub use shapes::{BLOCK, Block};
pub use sum::{Entries, Matrix};
