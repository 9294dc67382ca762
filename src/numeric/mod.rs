//! Numerical tools that know nothing of Gaussian processes.

pub mod big;
pub mod chebyshev;
pub mod cholesky;
pub mod descent;
pub mod lanczos;
pub mod pack;
pub mod precise;
mod products;
pub mod real;
pub mod scan;
pub mod stats;
pub mod tree;
pub mod watch;
pub mod wide;

/// Compiles a hot loop once for each vector width and picks among them at run time.
/// Nothing inside may fuse multiplies and adds, so that every width gives the same bits.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
        $function
    };
}
pub(crate) use vectorised;

/// `count` evenly spaced numbers from `low` to `high`, both included.
pub fn spaced(low: f64, high: f64, count: usize) -> Vec<f64> {
    let last = count.saturating_sub(1).max(1) as f64;
    let blend = |t: f64| if t == 1.0 { high } else { low + (high - low) * t };
    (0..count).map(|i| blend(i as f64 / last)).collect()
}

/// A number in [0, 1) that shows no pattern in `index`: the finaliser of SplitMix64.
pub fn scattered(index: usize) -> f64 {
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
    let bits = mix(
        mix((index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15), 30, 0xbf58_476d_1ce4_e5b9),
        27,
        0x94d0_49bb_1331_11eb,
    );
    (bits >> 11) as f64 / (1u64 << 53) as f64
}

/// The values in another order. A list of another length, such as one value that stands for all, stays as it is.
pub fn reordered<T: Copy>(values: &[T], order: &[usize]) -> Vec<T> {
    if values.len() == order.len() { order.iter().map(|&index| values[index]).collect() } else { values.to_vec() }
}

/// The least and greatest finite value, if there is one.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let widen = |(low, high): (f64, f64), v: f64| (low.min(v), high.max(v));
    let finite = values.into_iter().filter(|v| v.is_finite());
    let (low, high) = finite.fold((f64::INFINITY, f64::NEG_INFINITY), widen);
    (low <= high).then_some((low, high))
}

pub fn largest_magnitude(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, v| if v.abs() > most { v.abs() } else { most })
}

pub fn factorial(n: usize) -> f64 {
    (1..=n).map(|k| k as f64).product()
}

/// Σ aᵢbᵢ in eight running sums, which the compiler keeps in vector registers.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a[..len].as_chunks::<8>(), b[..len].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (p, q) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..8 {
            sums[lane] += p[lane] * q[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(p, q)| p * q).sum::<f64>()
}
