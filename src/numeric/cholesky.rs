//! What a dense Cholesky factor answers, and the one in `f64`, by blocks.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

use super::real::Real;
use super::watch::{Cancelled, Watch};
use super::{dot, vectorised};

/// C = LLᵀ.
pub trait Cholesky: Sized + Send + Sync + 'static {
    type Number: Real;

    /// Factors the matrix whose row i, from the diagonal on, is `row(i)`.
    /// Gives `None` if a pivot is not positive; nothing is added to help it.
    fn new(n: usize, row: impl Fn(usize) -> Vec<Self::Number>, watch: &Watch) -> Result<Option<Self>, Cancelled>;
    /// Entry (i, j) of L, with j ≤ i.
    fn entry(&self, i: usize, j: usize) -> &Self::Number;
    /// v ← L⁻¹v.
    fn whiten(&self, v: &mut [Self::Number]);
    /// v ← L⁻ᵀv.
    fn back_substitute(&self, v: &mut [Self::Number]);
    /// C·v, as well as `f64` gives it.
    fn multiply(&self, v: &[f64]) -> Vec<f64>;
    /// The diagonal of C⁻¹.
    fn inverse_diagonal(&self, watch: &Watch) -> Result<Vec<Self::Number>, Cancelled>;

    fn whiten_all(&self, vectors: &mut [Vec<Self::Number>]) {
        vectors.iter_mut().for_each(|v| self.whiten(v));
    }

    fn back_substitute_all(&self, vectors: &mut [Vec<Self::Number>]) {
        vectors.iter_mut().for_each(|v| self.back_substitute(v));
    }
}

/// LLᵀv, from each column of L from its diagonal down.
pub(super) fn through_columns<C: AsRef<[f64]>>(v: &[f64], column: impl Fn(usize) -> C) -> Vec<f64> {
    let mut product = vec![0.0; v.len()];
    for (j, column) in (0..v.len()).map(column).enumerate() {
        let along = dot(column.as_ref(), &v[j..]);
        product[j..].iter_mut().zip(column.as_ref()).for_each(|(sum, entry)| *sum += entry * along);
    }
    product
}

/// U = Lᵀ in the upper triangle, so that the inner loops run along rows.
pub struct Blocked(Array2<f64>);

/// Blocks up to this size are solved directly; the rest is matrix multiplication.
const LEAF: usize = 16;
const PANEL: usize = 128;
/// Columns that one thread takes at a time. The cuts do not depend on the threads, so nor do the sums.
const STRIP: usize = 256;

/// `work` on each part, in parallel if the matrix has rows enough to be worth it.
fn each<P: Send, T: Send>(rows: usize, parts: impl Iterator<Item = P>, work: impl Fn(P) -> T + Sync + Send) -> Vec<T> {
    if rows > 2 * STRIP {
        parts.collect::<Vec<P>>().into_par_iter().map(work).collect()
    } else {
        parts.map(work).collect()
    }
}

vectorised! {
    fn solve_leaf(u: ArrayView2<f64>, mut b: ArrayViewMut2<f64>) {
        let mut rows: Vec<&mut [f64]> = b.outer_iter_mut().filter_map(|row| row.into_slice()).collect();
        for i in 0..rows.len() {
            let (done, rest) = rows.split_at_mut(i);
            for (k, earlier) in done.iter().enumerate() {
                let factor = u[[k, i]];
                for (value, known) in rest[0].iter_mut().zip(earlier.iter()) {
                    *value -= factor * known;
                }
            }
            let reciprocal = 1.0 / u[[i, i]];
            for value in rest[0].iter_mut() {
                *value *= reciprocal;
            }
        }
    }
}

/// B ← U⁻ᵀB, for B with contiguous rows.
fn solve(u: ArrayView2<f64>, b: ArrayViewMut2<f64>) {
    if u.nrows() <= LEAF {
        return solve_leaf(u, b);
    }
    let half = (u.nrows() / 2).next_multiple_of(8);
    let (mut top, mut bottom) = b.split_at(Axis(0), half);
    solve(u.slice(s![..half, ..half]), top.view_mut());
    general_mat_mul(-1.0, &u.slice(s![..half, half..]).t(), &top, 1.0, &mut bottom);
    solve(u.slice(s![half.., half..]), bottom);
}

/// Factors `a` in place, `block` rows at a time: each block takes the update from all above it.
fn factor(mut a: ArrayViewMut2<f64>, block: usize, watch: &Watch) -> Result<bool, Cancelled> {
    let n = a.nrows();
    for start in (0..n).step_by(block) {
        let size = block.min(n - start);
        let (above, rest) = a.slice_mut(s![..start + size, start..]).split_at(Axis(0), start);
        let ((own, others), (mut corner, mut right)) =
            (above.view().split_at(Axis(1), size), rest.split_at(Axis(1), size));
        general_mat_mul(-1.0, &own.t(), &own, 1.0, &mut corner);
        let positive =
            if size > LEAF { factor(corner.view_mut(), LEAF, &watch.silent())? } else { factor_leaf(&mut corner) };
        if !positive {
            return Ok(false);
        }
        let strips = right.axis_chunks_iter_mut(Axis(1), STRIP).zip(others.axis_chunks_iter(Axis(1), STRIP));
        each(n, strips, |(mut strip, above)| {
            general_mat_mul(-1.0, &own.t(), &above, 1.0, &mut strip);
            solve(corner.view(), strip);
        });
        let share = (start + size) as f64 / n as f64;
        watch.progress(share * share * (3.0 - 2.0 * share))?;
    }
    Ok(true)
}

vectorised! {
    /// A row at a time, each less its share of those above it.
    fn factor_leaf(a: &mut ArrayViewMut2<f64>) -> bool {
        let mut rows: Vec<&mut [f64]> = a.outer_iter_mut().filter_map(|row| row.into_slice()).collect();
        for i in 0..rows.len() {
            let (done, rest) = rows.split_at_mut(i);
            let row = &mut rest[0][i..];
            for earlier in done.iter() {
                let factor = earlier[i];
                row.iter_mut().zip(&earlier[i..]).for_each(|(value, known)| *value -= factor * known);
            }
            if !(row[0] > 0.0 && row[0].is_finite()) {
                return false;
            }
            let pivot = row[0].sqrt();
            row.iter_mut().for_each(|value| *value /= pivot);
            row[0] = pivot;
        }
        true
    }
}

vectorised! {
    fn backward(u: &Blocked, v: &mut [f64]) {
        for i in (0..v.len()).rev() {
            let row = u.row(i);
            v[i] = (v[i] - dot(&row[1..], &v[i + 1..])) / row[0];
        }
    }
}

vectorised! {
    fn forward(u: &Blocked, v: &mut [f64]) {
        for i in 0..v.len() {
            let row = u.row(i);
            v[i] /= row[0];
            let known = v[i];
            for (value, entry) in v[i + 1..].iter_mut().zip(&row[1..]) {
                *value -= known * entry;
            }
        }
    }
}

impl Blocked {
    /// Row i of U from the diagonal on.
    #[inline(always)]
    fn row(&self, i: usize) -> &[f64] {
        &self.0.as_slice().expect("rows are contiguous")[i * self.0.ncols()..][i..self.0.ncols()]
    }

    /// Writes the columns of L⁻¹ from `start` on, below the zeros, into the zeroed `panel`.
    fn inverse_panel(&self, start: usize, mut panel: ArrayViewMut2<f64>) {
        panel.diag_mut().fill(1.0);
        solve(self.0.slice(s![start.., start..]), panel);
    }

    /// C⁻¹ = L⁻ᵀL⁻¹. Only the lower triangle is filled.
    pub fn inverse(&self, watch: &Watch) -> Result<Array2<f64>, Cancelled> {
        let n = self.0.nrows();
        let mut inverse = Array2::zeros((n, n));
        each(n, (0..n).step_by(PANEL).zip(inverse.axis_chunks_iter_mut(Axis(1), PANEL)), |(start, mut panel)| {
            watch.check().map(|()| self.inverse_panel(start, panel.slice_mut(s![start.., ..])))
        });
        for (start, end) in (0..n).step_by(PANEL).map(|start| (start, (start + PANEL).min(n))) {
            watch.check()?;
            let (own, all) = (inverse.slice(s![start.., start..end]), inverse.slice(s![start.., ..end]));
            let strips = each(n, all.axis_chunks_iter(Axis(1), STRIP), |strip| own.t().dot(&strip));
            let mut rows = inverse.slice_mut(s![start..end, ..end]);
            rows.axis_chunks_iter_mut(Axis(1), STRIP).zip(&strips).for_each(|(mut place, strip)| place.assign(strip));
        }
        Ok(inverse)
    }
}

impl Cholesky for Blocked {
    type Number = f64;

    fn new(n: usize, row: impl Fn(usize) -> Vec<f64>, watch: &Watch) -> Result<Option<Self>, Cancelled> {
        let mut entries = vec![0.0; n * n];
        for i in 0..n {
            watch.check()?;
            entries[i * n + i..(i + 1) * n].copy_from_slice(&row(i));
        }
        let mut matrix = Array2::from_shape_vec((n, n), entries).expect("n × n entries");
        Ok(factor(matrix.view_mut(), PANEL, watch)?.then_some(Self(matrix)))
    }

    fn entry(&self, i: usize, j: usize) -> &f64 {
        &self.0[[j, i]]
    }

    fn whiten(&self, v: &mut [f64]) {
        forward(self, v);
    }

    fn back_substitute(&self, v: &mut [f64]) {
        backward(self, v);
    }

    fn multiply(&self, v: &[f64]) -> Vec<f64> {
        through_columns(v, |j| self.row(j))
    }

    fn inverse_diagonal(&self, watch: &Watch) -> Result<Vec<f64>, Cancelled> {
        let n = self.0.nrows();
        let of_panel = |start: usize| {
            let mut panel = Array2::zeros((n - start, PANEL.min(n - start)));
            self.inverse_panel(start, panel.view_mut());
            panel.mapv_into(|v| v * v).sum_axis(Axis(0))
        };
        let (mut diagonal, together) = (Vec::with_capacity(n), PANEL * rayon::current_num_threads());
        for start in (0..n).step_by(together) {
            watch.progress(1.0 - ((n - start) as f64 / n as f64).powi(3))?;
            diagonal.extend(each(n, (start..n.min(start + together)).step_by(PANEL), of_panel).into_iter().flatten());
        }
        Ok(diagonal)
    }

    fn whiten_all(&self, vectors: &mut [Vec<f64>]) {
        as_columns(vectors, |block| solve(self.0.view(), block));
    }

    /// With its rows and columns in reverse order, L is upper triangular.
    fn back_substitute_all(&self, vectors: &mut [Vec<f64>]) {
        as_columns(vectors, |mut block| solve(self.0.t().slice(s![..;-1, ..;-1]), block.slice_mut(s![..;-1, ..])));
    }
}

fn as_columns(vectors: &mut [Vec<f64>], work: impl FnOnce(ArrayViewMut2<f64>)) {
    let shape = (vectors.first().map_or(0, Vec::len), vectors.len());
    let mut block = Array2::from_shape_fn(shape, |(i, j)| vectors[j][i]);
    work(block.view_mut());
    for (vector, column) in vectors.iter_mut().zip(block.columns()) {
        *vector = column.to_vec();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use nalgebra::DMatrix;

    #[test]
    fn the_blocked_factor_agrees_with_a_plain_inverse() {
        for n in [1, 17, 150, 530] {
            let entry =
                |i: usize, j: usize| (-(i.abs_diff(j) as f64) / 9.0).exp() + f64::from(i == j) * (1 + i % 3) as f64;
            let watch = Watch::default();
            let factor = Blocked::new(n, |i| (i..n).map(|j| entry(i, j)).collect(), &watch).unwrap().unwrap();
            let plain = DMatrix::from_fn(n, n, entry).try_inverse().unwrap();
            let (inverse, diagonal) = (factor.inverse(&watch).unwrap(), factor.inverse_diagonal(&watch).unwrap());
            let mut first: Vec<f64> = (0..n).map(|i| f64::from(i == 0)).collect();
            factor.whiten(&mut first);
            let mut together = vec![vec![1.0; n], first.clone()];
            factor.back_substitute(&mut first);
            factor.back_substitute_all(&mut together);
            for i in 0..n {
                assert!((diagonal[i] - plain[(i, i)]).abs() < 1e-13);
                assert!((first[i] - plain[(i, 0)]).abs() < 1e-13);
                assert!((together[1][i] - plain[(i, 0)]).abs() < 1e-13);
                assert!((0..=i).all(|j| (inverse[[i, j]] - plain[(i, j)]).abs() < 1e-13));
            }
        }
    }

    #[test]
    fn a_singular_matrix_is_refused() {
        assert!(Blocked::new(3, |i| vec![1.0; 3 - i], &Watch::default()).unwrap().is_none());
    }
}
