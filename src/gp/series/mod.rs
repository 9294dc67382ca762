//! Finding what a series has: seasons, a trend, a second scale and a transform. Each module uses only those above it.

mod periodogram;
mod rows;

mod seasons;

mod choose;

pub use choose::{Sampled, averaged, choose, transforms};
pub use rows::{EPOCHS, sample_rows};
