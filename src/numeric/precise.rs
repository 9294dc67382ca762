//! A Cholesky factor in arbitrary precision: O(N³), or O(N²) for the Toeplitz matrix of an even grid.

use super::big::Big;
use super::cholesky::{Cholesky, through_columns};
use super::real::Real;
use super::watch::{Cancelled, Watch};
use super::wide::Wide;

/// The recursion's errors can add up as N² roundings. These cover that.
const GUARD_BITS: usize = 64;

type Rows = Vec<Vec<Big>>;

pub struct Precise {
    /// Those of L, each up to its diagonal.
    rows: Rows,
    is_toeplitz: bool,
}

fn root_of(pivot: &Big) -> Option<Big> {
    (pivot.wide() > Wide::ZERO).then(|| pivot.sqrt())
}

/// From the matrix's columns, each from its diagonal down.
fn by_dot_products(columns: Rows, watch: &Watch) -> Result<Option<Rows>, Cancelled> {
    let mut rows: Rows = vec![Vec::new(); columns.len()];
    for (j, column) in columns.into_iter().enumerate() {
        watch.check()?;
        let Some(root) = root_of(&(column[0].clone() - &column[0].dot(&rows[j], &rows[j]))) else { return Ok(None) };
        let reciprocal = root.like(1.0) / &root;
        for (i, entry) in (j..).zip(column).skip(1) {
            let below = (entry - &root.dot(&rows[i], &rows[j])) * &reciprocal;
            rows[i].push(below);
        }
        rows[j].push(root);
    }
    Ok(Some(rows))
}

/// Bareiss's recursion, from the first column alone. It is as stable as Cholesky's (Bojanczyk, Brent, de Hoog and
/// Sweet, 1995). `column` is the first of what is left to factor, and `excess` is how far that is from Toeplitz.
fn by_recursion(first: &[Big], watch: &Watch) -> Result<Option<Rows>, Cancelled> {
    let (mut rows, size): (Rows, _) = (vec![Vec::new(); first.len()], first[0].wide());
    let (mut column, mut excess, mut bits) = (first.to_vec(), first[1..].to_vec(), first[0].bits());
    for j in 0..first.len() {
        watch.check()?;
        let (pivot, one) = (column[0].with_bits(bits + GUARD_BITS), Big::new(1.0, bits + GUARD_BITS));
        let Some(root) = root_of(&pivot) else { return Ok(None) };
        let reciprocal = one.clone() / &root;
        rows[j..].iter_mut().zip(&column).for_each(|(row, entry)| row.push(reciprocal.clone() * entry));
        let Some(lead) = excess.first() else { break };
        let reflection = (one.clone() * lead / &pivot).times(-1.0);
        let mixed = |a: &Big, b: &Big| one.dot_of([(a, &one), (b, &reflection)].into_iter());
        (column, excess) = (
            column.iter().zip(&excess).map(|(own, other)| mixed(own, other)).collect(),
            excess.iter().zip(&column).skip(1).map(|(own, other)| mixed(own, other)).collect(),
        );
        // What is left is smaller than the matrix, and needs that many fewer bits to be as good.
        let largest = column.iter().fold(Wide::ZERO, |largest, entry| largest.max(entry.wide().abs()));
        let shrinkage = (column[0].wide() * size / largest.squared()).ln() / std::f64::consts::LN_2;
        bits = first[0].bits().saturating_sub(shrinkage as usize);
    }
    Ok(Some(rows))
}

impl Precise {
    /// The trailing part of L⁻¹eⱼ.
    fn inverse_column(&self, j: usize) -> Vec<Big> {
        let mut column: Vec<Big> = (j..self.rows.len()).map(|i| self.rows[0][0].like(f64::from(i == j))).collect();
        self.whiten_from(j, &mut column);
        column
    }

    /// Solves the trailing system that starts at row `start`.
    fn whiten_from(&self, start: usize, v: &mut [Big]) {
        for (i, row) in self.rows[start..].iter().enumerate() {
            v[i] = (v[i].clone() - &v[i].dot(&row[start..start + i], v)) / &row[start + i];
        }
    }

    /// Gohberg and Semencul: with x the first column of C⁻¹, each entry exceeds the last by (xᵢ² − xₙ₋ᵢ²)/x₀. The
    /// second half would cancel, and mirrors the first.
    fn toeplitz_inverse_diagonal(&self) -> Vec<Big> {
        let (n, mut x) = (self.rows.len(), self.inverse_column(0));
        self.back_substitute(&mut x);
        let mut diagonal = vec![x[0].clone()];
        for i in 1..n {
            let rise = || (x[i].squared() - &x[n - i].squared()) / &x[0];
            diagonal.push(diagonal.get(n - 1 - i).cloned().unwrap_or_else(|| rise() + &diagonal[i - 1]));
        }
        diagonal
    }
}

impl Cholesky for Precise {
    type Number = Big;

    fn new(n: usize, row: impl Fn(usize) -> Vec<Big>, watch: &Watch) -> Result<Option<Self>, Cancelled> {
        let columns = (0..n).map(|j| watch.check().map(|()| row(j))).collect::<Result<Rows, _>>()?;
        let is_toeplitz = n > 2 && columns.iter().all(|column| columns[0].starts_with(column));
        let rows = if is_toeplitz { by_recursion(&columns[0], watch) } else { by_dot_products(columns, watch) };
        Ok(rows?.map(|rows| Self { rows, is_toeplitz }))
    }

    fn entry(&self, i: usize, j: usize) -> &Big {
        &self.rows[i][j]
    }

    fn whiten(&self, v: &mut [Big]) {
        self.whiten_from(0, v);
    }

    fn back_substitute(&self, v: &mut [Big]) {
        for (i, row) in self.rows.iter().enumerate().rev() {
            let later = v[i].dot_of(self.rows[i + 1..].iter().map(|below| &below[i]).zip(&v[i + 1..]));
            v[i] = (v[i].clone() - &later) / &row[i];
        }
    }

    fn multiply(&self, v: &[f64]) -> Vec<f64> {
        through_columns(v, |j| self.rows[j..].iter().map(|row| row[j].float()).collect::<Vec<f64>>())
    }

    fn inverse_diagonal(&self, watch: &Watch) -> Result<Vec<Big>, Cancelled> {
        if self.is_toeplitz {
            return Ok(self.toeplitz_inverse_diagonal());
        }
        let squared = |column: Vec<Big>| column[0].dot(&column, &column);
        (0..self.rows.len()).map(|j| watch.check().map(|()| squared(self.inverse_column(j)))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_recursion_is_as_good_as_dot_products_at_its_precision() {
        for (n, lengthscale, bits) in [(3, 1.0, 128), (30, 0.7, 128), (31, 40.0, 512), (24, 1e7, 1536)] {
            let entry = |lag: usize| Big::new(lag as f64, bits).over(lengthscale).squared().times(-0.5).exp();
            let (first, watch): (Vec<Big>, _) = ((0..n).map(entry).collect(), Watch::default());
            let fast = Precise::new(n, |j| first[..n - j].to_vec(), &watch).unwrap().unwrap();
            let finer = |j: usize| first[..n - j].iter().map(|entry| entry.with_bits(2 * bits)).collect();
            let rows = by_dot_products((0..n).map(finer).collect(), &watch).unwrap().unwrap();
            let slow = Precise { rows, is_toeplitz: false };
            assert!(fast.is_toeplitz);
            for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let entry = slow.rows[0][0].dot(&fast.rows[i], &fast.rows[j]);
                assert!((entry - &first[i - j]).wide().abs() < first[0].epsilon(), "{n} rows, at {i}, {j}");
            }
            let [fast, slow] = [fast, slow].map(|factor| factor.inverse_diagonal(&watch).unwrap());
            assert!(fast.iter().zip(slow).all(|(a, b)| (b / a).plus(-1.0).float().abs() < 1e-20), "{n} rows");
        }
    }

    #[test]
    fn a_singular_or_indefinite_matrix_is_refused() {
        for first in [[1.0, 1.0, 1.0], [1.0, 0.9, 0.0]] {
            let row = |j: usize| first[..3 - j].iter().map(|&entry| Big::new(entry, 128)).collect();
            assert!(Precise::new(3, row, &Watch::default()).unwrap().is_none());
        }
    }
}
