//! What the likelihood needs in one forward pass, for one set of parameters or for a SIMD lane of each.

use super::course::Course;
use super::state::{Innovation, State};
use super::step::Dynamics;
use crate::gp::Data;
use crate::gp::factor::{Column, Columns, Products, Rounding};
use crate::numeric::pack::{LogSum, Pack};
use crate::numeric::vectorised;

/// Past this size the variances behind the sums have underflowed.
const UNDERFLOWED: f64 = 1e280;

/// Sums over the innovations v of `R` columns, of variance S.
struct Sums<const R: usize, const W: usize> {
    /// Σ vᵢ·vⱼ/S for j ≤ i.
    products: [[Pack<W>; R]; R],
    /// Σ size²/S, where each v is known to a rounding of its size.
    roundings: [Pack<W>; R],
    log_det: LogSum<W>,
}

impl<const R: usize, const W: usize> Sums<R, W> {
    #[inline(always)]
    fn new() -> Self {
        Self { products: [[Pack::ZERO; R]; R], roundings: [Pack::ZERO; R], log_det: LogSum::default() }
    }

    #[inline(always)]
    fn add<const D: usize>(&mut self, seen: &Innovation<D, R, W>) {
        for i in 0..R {
            for j in 0..=i {
                self.products[i][j] = self.products[i][j] + seen.misses[i] * seen.misses[j] * seen.precision;
            }
            self.roundings[i] = self.roundings[i] + seen.standardised_size(i);
        }
        self.log_det.push(seen.variance);
    }

    /// Writes each lane's sums for the columns of these numbers.
    fn write(&self, columns: [usize; R], rows: usize, lanes: &mut [Products<f64>]) {
        let summing = (rows as f64).sqrt();
        for (lane, all) in lanes.iter_mut().enumerate() {
            let count = all.roundings.len();
            for (i, j) in (0..R).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                all.sums[columns[i] * count + columns[j]] = self.products[i][j].0[lane];
                all.sums[columns[j] * count + columns[i]] = self.products[i][j].0[lane];
            }
            for i in 0..R {
                let own = self.products[i][i].0[lane];
                let product = if own < UNDERFLOWED { (summing * own).sqrt() } else { f64::INFINITY };
                all.roundings[columns[i]] = Rounding { whitened: self.roundings[i].0[lane].sqrt(), product };
            }
            (all.log_det, all.log_det_error) = (self.log_det.total(lane), 4.0 * f64::EPSILON * summing);
        }
    }
}

vectorised! {
    fn single<const D: usize, const R: usize>(data: &Data, columns: [&Column; R], dynamics: Dynamics<1>) -> Sums<R, 1> {
        let (mut state, mut sums) = (State::<D, R, 1>::at_origin(dynamics.rate.is_some()), Sums::new());
        let mut course = Course::new(dynamics, data.x());
        for n in 0..data.len() {
            course.bring(&mut state, n);
            sums.add(&state.observe(columns, n, n, dynamics.nugget * data.noise(n)));
        }
        sums
    }
}

vectorised! {
    fn packed<const D: usize, const R: usize, const W: usize>(
        data: &Data,
        columns: [&Column; R],
        dynamics: Dynamics<W>,
    ) -> Sums<R, W> {
        let (mut state, mut sums) = (State::<D, R, W>::at_origin(dynamics.rate.is_some()), Sums::new());
        let mut place = dynamics.origin;
        for (n, &x) in data.x().iter().enumerate() {
            if x > place {
                state.advance(&dynamics.step(x - place));
            }
            place = x;
            sums.add(&state.observe(columns, n, n, dynamics.nugget * data.noise(n)));
        }
        sums
    }
}

/// A pass takes y alone or two columns, so more of them take a pass for each pair.
fn by_pairs<const W: usize>(
    columns: &Columns,
    lanes: usize,
    alone: impl Fn([&Column; 1]) -> Sums<1, W>,
    pair: impl Fn([&Column; 2]) -> Sums<2, W>,
) -> Vec<Products<f64>> {
    let (count, rows) = (columns.all.len(), columns.data.len());
    let roundings = vec![Rounding { whitened: 0.0, product: 0.0 }; count];
    let empty =
        Products { sums: vec![0.0; count * count], roundings, log_det: 0.0, log_det_error: 0.0, accumulation: 1.0 };
    let mut all = vec![empty; lanes];
    if count == 1 {
        alone([&columns.all[0]]).write([0], rows, &mut all);
    }
    for (i, j) in (1..count).flat_map(|j| (0..j).map(move |i| (i, j))) {
        pair([&columns.all[i], &columns.all[j]]).write([i, j], rows, &mut all);
    }
    all
}

pub fn of_one<const D: usize>(columns: &Columns, dynamics: Dynamics<1>) -> Products<f64> {
    let data = &*columns.data;
    by_pairs(columns, 1, |y| single::<D, 1>(data, y, dynamics), |pair| single::<D, 2>(data, pair, dynamics))
        .swap_remove(0)
}

/// For the first `lanes` of the `W`.
pub fn of_many<const D: usize, const W: usize>(
    columns: &Columns,
    dynamics: Dynamics<W>,
    lanes: usize,
) -> Vec<Products<f64>> {
    let data = &*columns.data;
    by_pairs(columns, lanes, |y| packed::<D, 1, W>(data, y, dynamics), |pair| packed::<D, 2, W>(data, pair, dynamics))
}
