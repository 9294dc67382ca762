//! The forward pass.

use super::lines::{Line, add_multiple, combine, get, inner, one_at_a_time, shear, zeros};
use super::moments::Moments;
use super::system::{SAME_GAP, System};
use crate::gp::factor::{Columns, Misses, Products, Rounding};
use crate::gp::model::terms::Terms;
use crate::numeric::pack::{LogSum, Pack};
use crate::numeric::vectorised;

/// The filter at one place, with what it made of the last row.
#[derive(Clone)]
pub struct Filter<const W: usize> {
    pub moments: Moments<W>,
    pub place: f64,
    /// P·h.
    pub cross: Vec<Line>,
    /// Each column's innovation, and their variance.
    pub misses: Vec<Pack<W>>,
    pub variance: Pack<W>,
    /// The largest variance that has been cancelled so far, whose rounding stays in P.
    pub peak: Pack<W>,
    /// Σ peak/variance over the rows, and for each column Σ value²/variance.
    strain: Pack<W>,
    sizes: Vec<Pack<W>>,
}

impl<const W: usize> Filter<W> {
    pub fn new(system: &mut System<W>, columns: usize) -> Self {
        let mut moments = Moments::zero(system.sizes(), columns);
        moments.advance(system.step(None));
        let (cross, each) = (zeros::<W>(system.sizes().1), vec![Pack::ZERO; columns]);
        let zero = Pack::ZERO;
        Self {
            moments,
            place: system.start(),
            cross,
            misses: each.clone(),
            variance: zero,
            peak: zero,
            strain: zero,
            sizes: each,
        }
    }

    #[inline(always)]
    pub fn move_to(&mut self, system: &mut System<W>, x: f64) {
        if x > self.place {
            self.moments.advance(system.step(Some(x - self.place)));
            self.place = x;
        }
    }

    /// Sets `cross`, and the `variance` and `misses` of these terms here, where column j has the value `value(j)`.
    #[inline(always)]
    pub fn look(&mut self, system: &mut System<W>, terms: Terms, value: impl Fn(usize) -> f64) {
        let weights = system.weights(self.place, terms);
        let size = self.moments.times(weights, &mut self.cross);
        self.peak = (self.peak - size).choose(0.0, size, self.peak);
        self.variance = inner(weights, &self.cross);
        for (column, miss) in self.misses.iter_mut().enumerate() {
            *miss = Pack::splat(value(column)) - inner::<W>(weights, self.moments.mean(column));
        }
    }

    /// Takes in row `n`. Returns the reciprocal of its variance.
    #[inline(always)]
    pub fn observe(&mut self, system: &mut System<W>, columns: &Columns, n: usize) -> Pack<W> {
        let value = |column: usize| columns.all[column].value(n) - columns.all[column].level;
        self.move_to(system, columns.data.x()[n]);
        self.look(system, Terms::ALL, value);
        self.variance = self.variance + system.nugget * columns.data.noise(n);
        // A variance that rounding has taken to 0 or below spoils all that follows, and must show in the error.
        let precision = self.variance.choose(f64::MIN_POSITIVE, Pack::splat(f64::NAN), Pack::ONE / self.variance);
        for column in 0..self.misses.len() {
            add_multiple(self.moments.mean_mut(column), self.misses[column] * precision, &self.cross);
            self.sizes[column] = self.sizes[column] + precision * (value(column) * value(column));
        }
        self.moments.downdate(&self.cross, precision);
        self.strain = self.strain + self.peak * precision;
        precision
    }

    /// The relative error of a variance after `rows` rows, in roundings.
    fn roundings(&self, lane: usize, rows: usize) -> f64 {
        let rows = rows as f64;
        self.strain.0[lane] / rows.sqrt() + rows.sqrt() + SAME_GAP / f64::EPSILON
    }
}

impl Filter<1> {
    /// With the errors of a pass over `rows` rows.
    pub fn checked(&self, columns: Vec<Vec<f64>>, variances: Vec<f64>, rows: usize) -> Misses<f64> {
        let slips = self.sizes.iter().map(|size| f64::EPSILON * size.get().sqrt()).collect();
        Misses { columns, variances, error: f64::EPSILON * self.roundings(0, rows), slips }
    }
}

vectorised! {
    /// For the first `lanes` of the `W`.
    pub fn products<const W: usize>(system: &mut System<W>, columns: &Columns, lanes: usize) -> Vec<Products<f64>> {
        let (count, rows) = (columns.all.len(), columns.data.len());
        let (mut filter, mut sums, mut log_det) = (Filter::new(system, count), vec![Pack::ZERO; count * count], LogSum::default());
        for n in 0..rows {
            let precision = filter.observe(system, columns, n);
            for (row, &miss) in sums.chunks_exact_mut(count).zip(&filter.misses) {
                for (sum, &other) in row.iter_mut().zip(&filter.misses) {
                    *sum = *sum + miss * precision * other;
                    one_at_a_time();
                }
            }
            log_det.push(filter.variance);
        }
        let lane = |lane: usize| {
            let (roundings, accumulation) = (filter.roundings(lane, rows), (rows as f64).sqrt());
            let rounding = |j: usize| Rounding {
                whitened: filter.sizes[j].0[lane].sqrt(),
                product: (roundings * sums[j * count + j].0[lane]).sqrt(),
            };
            Products {
                sums: sums.iter().map(|sum| sum.0[lane]).collect(),
                roundings: (0..count).map(rounding).collect(),
                log_det: if roundings.is_finite() { log_det.total(lane) } else { f64::NAN },
                log_det_error: f64::EPSILON * roundings * accumulation,
                accumulation,
            }
        };
        (0..lanes).map(lane).collect()
    }
}

vectorised! {
    pub fn one_step_ahead(system: &mut System<1>, columns: &Columns) -> Misses<f64> {
        let (count, rows) = (columns.all.len(), columns.data.len());
        let (mut filter, mut misses, mut variances) = (Filter::new(system, count), vec![Vec::new(); count], Vec::new());
        for n in 0..rows {
            filter.observe(system, columns, n);
            misses.iter_mut().zip(&filter.misses).for_each(|(all, miss)| all.push(miss.get()));
            variances.push(filter.variance.get());
        }
        filter.checked(misses, variances, rows)
    }
}

vectorised! {
    /// Across a gap, the row's weights h on the later state are Aᵀ·h on the present one, plus noise of variance hᵀ·Q·h.
    pub fn forecast(system: &mut System<1>, columns: &Columns, asked: &[(usize, usize)]) -> Misses<f64> {
        let (count, x) = (columns.all.len(), columns.data.x());
        let (mut filter, mut misses, mut variances) = (Filter::new(system, count), vec![Vec::new(); count], Vec::new());
        let (mut seen, mut weights, mut product) = (0, Vec::new(), filter.cross.clone());
        for &(known, row) in asked {
            for n in std::mem::replace(&mut seen, known)..known {
                filter.observe(system, columns, n);
            }
            system.weights(x[row], Terms::ALL).clone_into(&mut weights);
            let mut variance = system.nugget * columns.data.noise(row);
            if x[row] > filter.place {
                let step = system.step(Some(x[row] - filter.place));
                for &(i, j, noise) in &step.noise {
                    variance = variance + noise * get::<1>(&weights, i) * get::<1>(&weights, j) * if i == j { 1.0 } else { 2.0 };
                }
                combine(&mut weights, &step.decays, |weight, decay| weight * decay);
                step.shears.iter().rev().for_each(|&(i, j, factor)| shear(&mut weights, j, i, factor));
            }
            filter.moments.times(&weights, &mut product);
            variances.push((variance + inner::<1>(&weights, &product)).get());
            for (j, (all, column)) in misses.iter_mut().zip(&columns.all).enumerate() {
                all.push((column.value(row) - column.level) - inner::<1>(&weights, filter.moments.mean(j)).get());
            }
        }
        filter.checked(misses, variances, seen.max(1))
    }
}
