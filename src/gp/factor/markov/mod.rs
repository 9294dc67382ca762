//! The O(N) factor for one kernel on one input: a square-root Kalman filter in plain `f64`.
//!
//! It never forms C, so it keeps its digits at lengthscales where a Cholesky factorisation has none. It stores
//! nothing either: each question is a pass or two over the rows.

// Index loops over arrays of constant size unroll, and read like the formulas.
#![allow(clippy::needless_range_loop)]

mod course;
mod inverse;
mod ldl;
mod memo;
mod products;
mod reversal;
mod smoother;
mod state;
mod step;

use super::{Checked, Column, Columns, Draws, Factor, Kriged, Misses, Products, Solved};
use crate::gp::model::terms::Terms;
use crate::gp::{Covariance, Points};
use crate::numeric::lanczos::largest_eigenvalue;
use crate::numeric::pack::Pack;
use crate::numeric::watch::{Cancelled, Watch};
use course::Course;
use inverse::gains;
use smoother::Pass;
use state::State;
use step::Dynamics;

/// How many sets of parameters go through the data together.
pub const LANES: usize = 16;

/// Lanes past the last covariance repeat it. A Brownian kernel starts at `origin`.
fn dynamics<const W: usize>(covariances: &[Covariance], origin: f64) -> Dynamics<W> {
    let kernel = covariances[0].main.kernel;
    let lanes = |f: &dyn Fn(&Covariance) -> f64| {
        Pack(std::array::from_fn(|lane| f(&covariances[lane.min(covariances.len() - 1)])))
    };
    let rate = kernel.is_stationary().then(|| lanes(&|c| (2.0 * kernel.smoothness()).sqrt() / c.main.lengthscales[0]));
    Dynamics { rate, nugget: lanes(&|c| c.nugget), origin: if rate.is_some() { f64::NEG_INFINITY } else { origin } }
}

/// The products under up to [`LANES`] covariances with one kernel, in one pass.
pub fn products_in_lanes(columns: &Columns, covariances: &[Covariance], origin: f64) -> Vec<Products<f64>> {
    fn with_size<const D: usize>(columns: &Columns, covariances: &[Covariance], origin: f64) -> Vec<Products<f64>> {
        match covariances.len() {
            1 => vec![products::of_one::<D>(columns, dynamics(covariances, origin))],
            lanes @ ..=8 => products::of_many::<D, 8>(columns, dynamics(covariances, origin), lanes),
            lanes => products::of_many::<D, LANES>(columns, dynamics(covariances, origin), lanes),
        }
    }
    match covariances[0].main.kernel.state_size() {
        Some(1) => with_size::<1>(columns, covariances, origin),
        Some(2) => with_size::<2>(columns, covariances, origin),
        _ => with_size::<3>(columns, covariances, origin),
    }
}

/// For a kernel whose state has `D` numbers.
pub struct Markov<const D: usize> {
    columns: Columns,
    dynamics: Dynamics<1>,
}

/// Joins what `pass` gives for the columns two at a time. It is told how many of the two are wanted.
fn in_pairs<E>(
    columns: &Columns,
    pass: impl Fn([&Column; 2], usize) -> Result<Misses<f64>, E>,
) -> Result<Misses<f64>, E> {
    let of = |pair: &[Column]| pass([&pair[0], &pair[pair.len() - 1]], pair.len());
    let mut all = of(&columns.all[..columns.all.len().min(2)])?;
    for pair in columns.all.chunks(2).skip(1) {
        let more = of(pair)?;
        all.columns.extend(more.columns);
        all.slips.extend(more.slips);
    }
    Ok(all)
}

impl<const D: usize> Markov<D> {
    pub fn new(columns: Columns, covariance: &Covariance, origin: f64) -> Self {
        Self { columns, dynamics: dynamics(std::slice::from_ref(covariance), origin) }
    }

    fn x(&self) -> &[f64] {
        self.columns.data.x()
    }

    fn noise(&self, row: usize) -> Pack<1> {
        self.dynamics.nugget * self.columns.data.noise(row)
    }

    /// The error of results that do not cancel: rounding that adds up along the data.
    fn summing_error(&self) -> f64 {
        16.0 * f64::EPSILON * (self.x().len() as f64).sqrt()
    }

    /// That, unless they have underflowed.
    fn plain_error<'v>(&self, mut values: impl Iterator<Item = &'v f64>) -> f64 {
        if values.all(|v| v.is_finite() && !v.is_subnormal()) { self.summing_error() } else { f64::INFINITY }
    }

    fn smooth(&self, columns: &Columns, queries: &[f64], watch: &Watch) -> Result<Misses<f64>, Cancelled> {
        in_pairs(columns, |pair, count| Pass::<D>::new(&columns.data, pair, self.dynamics, queries).krige(count, watch))
    }

    /// Before the first point the filter has only the prior mean to measure from, which may be far away and cancel.
    /// A stationary process is the same backwards, so those places are reached from the other end. Brownian motion
    /// goes backwards from its origin independently of the data.
    fn krige_early(&self, queries: &[f64], watch: &Watch) -> Result<Misses<f64>, Cancelled> {
        if self.dynamics.rate.is_none() {
            let misses = |column: &Column| queries.iter().map(|&x| column.basis.at(&[x]) - column.level).collect();
            let variances = queries.iter().map(|x| self.dynamics.origin - x).collect();
            return Ok(Misses::new(self.columns.all.iter().map(misses).collect(), variances, 0.0));
        }
        let mirrored: Vec<f64> = queries.iter().rev().map(|x| -x).collect();
        let mut misses = self.smooth(&self.columns.mirrored(), &mirrored, watch)?;
        misses.columns.iter_mut().chain([&mut misses.variances]).for_each(|values| values.reverse());
        Ok(misses)
    }

    fn krige_sorted(&self, queries: &[f64], watch: &Watch) -> Result<Misses<f64>, Cancelled> {
        let start = if self.dynamics.rate.is_some() { self.x()[0] } else { self.dynamics.origin };
        let (early, rest) = queries.split_at(queries.partition_point(|&x| x < start));
        let mut misses = self.smooth(&self.columns, rest, watch)?;
        if !early.is_empty() {
            let early = self.krige_early(early, &watch.silent())?;
            misses.columns.iter_mut().zip(early.columns).for_each(|(own, early)| drop(own.splice(..0, early)));
            misses.variances.splice(..0, early.variances);
            misses.slips.iter_mut().zip(early.slips).for_each(|(own, early)| *own += early);
        }
        Ok(misses)
    }

    fn forecast_pair(&self, columns: [&Column; 2], count: usize, asked: &[(usize, usize)]) -> Misses<f64> {
        let (x, dynamics) = (self.x(), self.dynamics);
        let (mut state, mut course) = (State::<D, 2, 1>::at_origin(dynamics.rate.is_some()), Course::new(dynamics, x));
        let (mut seen, mut misses) = (0, Misses::new(vec![Vec::new(); count], Vec::new(), 0.0));
        for &(known, row) in asked {
            for n in std::mem::replace(&mut seen, known)..known {
                course.bring(&mut state, n);
                state.observe(columns, n, n, self.noise(n));
            }
            let mut later = state;
            later.advance(&dynamics.step(x[row] - x[known - 1]));
            let innovation = later.observe(columns, known, row, self.noise(row));
            misses.columns.iter_mut().zip(innovation.misses).for_each(|(column, miss)| column.push(miss.get()));
            misses.variances.push(innovation.variance.get());
        }
        misses
    }

    /// One joint draw of f less its mean.
    fn deviations(&self, at: &[f64], normal: &mut dyn FnMut() -> f64, watch: &Watch) -> Result<Vec<f64>, Cancelled> {
        let (early, rest) = at.split_at(at.partition_point(|&x| x < self.dynamics.origin));
        let later = Pass::<D>::new(&self.columns.data, [&self.columns.all[0]; 2], self.dynamics, rest)
            .deviations(normal, watch)?;
        let (mut place, mut value) = (self.dynamics.origin, 0.0);
        let walk_back = |&x: &f64| {
            value += (std::mem::replace(&mut place, x) - x).sqrt() * normal();
            value
        };
        let earlier: Vec<f64> = early.iter().rev().map(walk_back).collect();
        Ok(earlier.into_iter().rev().chain(later).collect())
    }
}

impl<const D: usize> Factor for Markov<D> {
    type Number = f64;

    fn products(&self) -> Products<f64> {
        products::of_one::<D>(&self.columns, self.dynamics)
    }

    fn one_step_ahead(&self) -> Misses<f64> {
        let pass = |pair: [&Column; 2], count| gains::<D>(&self.columns.data, pair, count, self.dynamics);
        let Ok(misses) = in_pairs::<std::convert::Infallible>(&self.columns, |pair, count| {
            Ok(pass(pair, count).one_step_ahead(self.summing_error()))
        });
        misses
    }

    fn leave_one_out(&self, _: &Watch) -> Result<Misses<f64>, Cancelled> {
        in_pairs(&self.columns, |pair, count| {
            Ok(gains::<D>(&self.columns.data, pair, count, self.dynamics).leave_one_out(self.summing_error()))
        })
    }

    fn forecast(&self, asked: &[(usize, usize)]) -> Misses<f64> {
        let Ok(misses) = in_pairs::<std::convert::Infallible>(&self.columns, |pair, count| {
            Ok(self.forecast_pair(pair, count, asked))
        });
        Misses { error: self.plain_error(misses.columns[0].iter().chain(&misses.variances)), ..misses }
    }

    fn krige(&self, at: &Points, _: Terms, watch: &Watch) -> Result<Kriged<f64>, Cancelled> {
        let misses = Misses::by_rising_x(at.input(0), |sorted| self.krige_sorted(sorted, watch))?;
        let error = self.plain_error(misses.columns[0].iter().chain(&misses.variances));
        Ok(Kriged { misses: Misses { error, ..misses }, doubts: Vec::new() })
    }

    fn draws(&self, Draws { at, sds, shared, count, normal }: Draws<f64>, watch: &Watch) -> Solved<Vec<Vec<f64>>> {
        let draw = |index| {
            let normals: Vec<f64> = shared.iter().map(|_| normal(index)).collect();
            let standardise = |(i, own): (usize, f64)| {
                let deviation = shared.iter().zip(&normals).fold(own, |sum, (weights, z)| sum + weights[i] * z);
                if sds[i].is_zero() { 0.0 } else { deviation / sds[i].to_f64() }
            };
            Ok(self
                .deviations(at.input(0), &mut || normal(index), watch)?
                .into_iter()
                .enumerate()
                .map(standardise)
                .collect())
        };
        let draws: Vec<Vec<f64>> = (0..count).map(draw).collect::<Result<_, _>>()?;
        let error = self.plain_error(draws.iter().flatten());
        Ok(Checked::new(draws, error))
    }

    fn log10_condition(&self, watch: &Watch) -> Solved<f64> {
        let (x, dynamics) = (self.x(), self.dynamics);
        let gains = gains::<D>(&self.columns.data, [&self.columns.all[0]; 2], 0, dynamics);
        let from_origin = |n: usize| {
            let prior = dynamics.step::<D>(x[n] - dynamics.origin).noise;
            prior.column(0).map(|entry| entry * prior.pivots[0])
        };
        let stationary = dynamics.rate.map(|_| from_origin(0));
        let multiply =
            |v: &[f64]| gains.multiply(v, |n| self.noise(n).get(), |n| stationary.unwrap_or_else(|| from_origin(n)));
        let top = largest_eigenvalue(x.len(), multiply, &watch.part(0.0, 0.5))?;
        let inverse_top = largest_eigenvalue(x.len(), |v| gains.divide(v), &watch.part(0.5, 1.0))?;
        let value = top.log10() + inverse_top.log10();
        Ok(Checked::new(value, self.plain_error([value].iter())))
    }
}
