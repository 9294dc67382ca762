//! Random numbers from a seed.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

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
