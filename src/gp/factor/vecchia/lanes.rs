//! Many small kriging systems of one size, one in each SIMD lane.

use crate::gp::entries::Block;
use crate::numeric::pack::{Pack, one_at_a_time};
use crate::numeric::vectorised;

#[inline(always)]
fn inner(a: &[Block], b: &[Block]) -> Block {
    let ((pairs, rest), (others, _)) = (a.as_chunks::<2>(), b.as_chunks::<2>());
    let (mut even, mut odd) = (Block::ZERO, Block::ZERO);
    for (a, b) in pairs.iter().zip(others) {
        (even, odd) = (even + a[0] * b[0], odd + a[1] * b[1]);
        one_at_a_time();
    }
    match rest {
        [last] => even + odd + *last * b[a.len() - 1],
        _ => even + odd,
    }
}

vectorised! {
    /// From the packed lower triangle of the covariance of `size` places. Its last row is left holding the weights that
    /// predict the last place from the others, and then the variance that remains. A pivot that is not positive gives NaN.
    pub fn condition(triangle: &mut [Block], size: usize) {
        let start = |i: usize| i * (i + 1) / 2;
        // The diagonal keeps the reciprocals of the pivots.
        for i in 0..size {
            let (done, row) = triangle.split_at_mut(start(i));
            for j in 0..i {
                let earlier = &done[start(j)..=start(j) + j];
                row[j] = (row[j] - inner(&row[..j], earlier)) * earlier[j];
            }
            row[i] = row[i] - inner(&row[..i], &row[..i]);
            if i + 1 < size {
                row[i] = Pack::ONE / row[i].map(f64::sqrt);
            }
        }
        let (done, weights) = triangle.split_at_mut(start(size - 1));
        for j in (0..size - 1).rev() {
            let (earlier, weight) = (&done[start(j)..start(j) + j], weights[j] * done[start(j) + j]);
            weights[j] = weight;
            for (own, &entry) in weights.iter_mut().zip(earlier) {
                *own = *own - weight * entry;
                one_at_a_time();
            }
        }
    }
}
