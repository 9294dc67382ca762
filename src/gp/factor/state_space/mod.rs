//! The O(N) factor for a sum of Markov terms on one input: a Kalman filter whose state has any size.
//!
//! A season or a steady slope has little or no noise of its own, which the square-root filter of `markov` cannot
//! take. This one keeps the covariance itself, and so has about the accuracy of a dense solve.

mod filter;
mod lines;
mod moments;
mod smoother;
mod system;

use super::dense::Dense;
use super::{Checked, Columns, Draws, Factor, Kriged, Misses, Products, Solved};
use crate::gp::entries::{Entries, Matrix};
use crate::gp::model::terms::{LANES, Terms};
use crate::gp::sizes::LARGE_DENSE_ROWS;
use crate::gp::{Covariance, Points};
use crate::numeric::cholesky::Blocked;
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::wide::Wide;
use smoother::{Wanted, sweep};
use system::{KEPT_FOR_FORECASTS, System};

/// The products under up to [`LANES`] covariances of one structure, in one pass.
pub fn products_in_lanes(columns: &Columns, covariances: &[Covariance], start: f64) -> Vec<Products<f64>> {
    filter::products::<LANES>(&mut System::new(covariances, start), columns, covariances.len())
}

pub struct StateSpace {
    pub columns: Columns,
    pub covariance: Covariance,
    /// No row or place lies before this.
    pub start: f64,
}

impl StateSpace {
    fn system(&self) -> System<1> {
        System::new(std::slice::from_ref(&self.covariance), self.start)
    }

    /// Only the papers' views ask for condition numbers and joint draws, and on few rows, so a dense factor gives them.
    fn dense(&self, watch: &Watch) -> Result<Option<Dense<Blocked, impl Entries<Number = f64>>>, Cancelled> {
        let matrix = Matrix::generic(&self.covariance, 1.0, false, self.start);
        if self.columns.data.len() > LARGE_DENSE_ROWS {
            Ok(None)
        } else {
            Dense::new(self.columns.clone(), matrix, watch)
        }
    }
}

impl Factor for StateSpace {
    type Number = f64;

    fn products(&self) -> Products<f64> {
        filter::products::<1>(&mut self.system(), &self.columns, 1).swap_remove(0)
    }

    fn one_step_ahead(&self) -> Misses<f64> {
        filter::one_step_ahead(&mut self.system(), &self.columns)
    }

    fn leave_one_out(&self, watch: &Watch) -> Result<Misses<f64>, Cancelled> {
        Ok(sweep(&mut self.system(), &self.columns, Wanted { places: &[], terms: Terms::ALL }, watch)?.misses)
    }

    fn forecast(&self, asked: &[(usize, usize)]) -> Misses<f64> {
        let mut system = self.system();
        system.kept_steps = KEPT_FOR_FORECASTS;
        filter::forecast(&mut system, &self.columns, asked)
    }

    fn krige(&self, at: &Points, terms: Terms, watch: &Watch) -> Result<Kriged<f64>, Cancelled> {
        let mut doubts = Vec::new();
        let mut misses = Misses::by_rising_x(at.input(0), |places| {
            let kriged = sweep(&mut self.system(), &self.columns, Wanted { places, terms }, watch)?;
            doubts = kriged.doubts;
            Ok(kriged.misses)
        })?;
        misses.columns.iter_mut().chain([&mut misses.variances]).for_each(|values| values.truncate(at.len()));
        // Without noise, f at a row is that row.
        let (x, is_exact) = (self.columns.data.x(), self.covariance.nugget == 0.0 && terms == Terms::ALL);
        for (i, place) in at.input(0).iter().enumerate().filter(|_| is_exact) {
            let Ok(row) = x.binary_search_by(|own| own.total_cmp(place)) else { continue };
            let known = misses.columns.iter_mut().zip(&self.columns.all);
            known.for_each(|(own, column)| own[i] = column.basis.at(&[*place]) - column.value(row));
            (misses.variances[i], doubts[i]) = (0.0, Wide::ZERO);
        }
        Ok(Kriged { misses, doubts })
    }

    fn log10_condition(&self, watch: &Watch) -> Solved<f64> {
        self.dense(watch)?.map_or(Ok(Checked::new(f64::NAN, f64::INFINITY)), |dense| dense.log10_condition(watch))
    }

    fn draws(&self, asked: Draws<f64>, watch: &Watch) -> Solved<Vec<Vec<f64>>> {
        let Some(dense) = self.dense(watch)? else { return Ok(Checked::new(Vec::new(), f64::INFINITY)) };
        dense.draws(asked, watch)
    }
}
