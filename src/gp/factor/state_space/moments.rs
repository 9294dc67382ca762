//! The Kalman filter's updates, for a state of any size. They keep the covariance P exactly symmetric.

use super::lines::{Line, add_multiple, combine, get, inner, one_at_a_time, set, shear, spread, zeros};
use super::system::Step;
use crate::gp::model::terms::LANES;
use crate::numeric::pack::Pack;

#[derive(Clone)]
pub struct Moments<const W: usize> {
    size: usize,
    /// So many rows of P are kept whole. Later ones, which must be those of states that no step mixes, are kept from
    /// the diagonal on, where each state has a line to itself.
    whole: usize,
    /// The lines in a vector.
    width: usize,
    /// The rows of P, and then each column's mean.
    vectors: Vec<Line>,
}

impl<const W: usize> Moments<W> {
    /// Steps mix only the first `mixed` of the `size` states.
    pub fn zero((mixed, size): (usize, usize), columns: usize) -> Self {
        Self {
            size,
            whole: if W == LANES { mixed } else { size },
            width: zeros::<W>(size).len(),
            vectors: zeros::<W>(size).repeat(size + columns),
        }
    }

    #[inline(always)]
    pub fn row(&self, i: usize) -> &[Line] {
        &self.vectors[i * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, i: usize) -> &mut [Line] {
        &mut self.vectors[i * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn mean(&self, column: usize) -> &[Line] {
        self.row(self.size + column)
    }

    #[inline(always)]
    pub fn mean_mut(&mut self, column: usize) -> &mut [Line] {
        self.row_mut(self.size + column)
    }

    /// The first line that is kept of a row or a mean.
    #[inline(always)]
    fn first_kept(&self, i: usize) -> usize {
        if W == LANES && (self.whole..self.size).contains(&i) { i } else { 0 }
    }

    /// State `to` gains `factor` times state `from`.
    #[inline(always)]
    pub fn shear(&mut self, to: usize, from: usize, factor: Pack<W>) {
        let (width, wide) = (self.width, spread(factor));
        for k in 0..width {
            self.vectors[to * width + k].0 = self.vectors[to * width + k].0 + wide * self.vectors[from * width + k].0;
            one_at_a_time();
        }
        let (rows, means) = self.vectors.split_at_mut(self.size * width);
        for vectors in [&mut rows[..self.whole * width], means] {
            for vector in vectors.chunks_exact_mut(width) {
                shear(vector, to, from, factor);
                one_at_a_time();
            }
        }
    }

    /// Each state is multiplied by its decay.
    #[inline(always)]
    pub fn decay(&mut self, decays: &[Line]) {
        for i in 0..self.vectors.len() / self.width {
            let first = self.first_kept(i);
            let own = if i < self.size { spread(get::<W>(decays, i)) } else { Pack::ONE };
            combine(
                &mut self.row_mut(i)[first..],
                &decays[first..],
                #[inline(always)]
                |entry, other| entry * (own * other),
            );
        }
    }

    /// P ← A·P·Aᵀ + Q, and each mean ← A·mean.
    #[inline(always)]
    pub fn advance(&mut self, step: &Step<W>) {
        for &(i, j, shear) in &step.shears {
            self.shear(i, j, shear);
        }
        self.decay(&step.decays);
        for &(i, j, noise) in &step.noise {
            let sum = get::<W>(self.row(i), j) + noise;
            set(self.row_mut(i), j, sum);
            set(self.row_mut(j), i, sum);
        }
    }

    /// product ← P·h. Returns Σ hᵢ²·Pᵢᵢ, the size of what cancels in hᵀ·P·h.
    #[inline(always)]
    pub fn times(&self, weights: &[Line], product: &mut [Line]) -> Pack<W> {
        product.fill(Line(Pack::ZERO));
        let mut size = Pack::ZERO;
        for (i, row) in self.vectors.chunks_exact(self.width).take(self.size).enumerate() {
            let weight = get::<W>(weights, i);
            let (first, mirrored) = (self.first_kept(i), self.whole.max(i + 1));
            add_multiple(&mut product[first..], weight, &row[first..]);
            // The rest of the row also stands for the column that later rows do not keep.
            if W == LANES {
                set(product, i, get::<W>(product, i) + inner::<W>(&row[mirrored..], &weights[mirrored..]));
            }
            size = size + weight * weight * get::<W>(row, i);
        }
        size
    }

    /// P ← P − m·mᵀ/S.
    #[inline(always)]
    pub fn downdate(&mut self, cross: &[Line], precision: Pack<W>) {
        let precision = spread(precision);
        for i in 0..self.size {
            let first = self.first_kept(i);
            let own = spread(get::<W>(cross, i));
            combine(
                &mut self.row_mut(i)[first..],
                &cross[first..],
                #[inline(always)]
                |entry, other| entry - (own * other) * precision,
            );
        }
    }
}
