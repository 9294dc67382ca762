//! What every factor answers. Four of its questions have one shape: how is each column missed somewhere, when it is
//! predicted from some of the rows, and with what variance?

use crate::gp::Points;
use crate::gp::model::terms::Terms;
use crate::numeric::real::Real;
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::wide::Wide;

/// An answer with its relative error, which is infinite if it has no digits.
#[derive(Clone, Debug)]
pub struct Checked<T> {
    pub value: T,
    pub error: f64,
}

impl<T> Checked<T> {
    pub fn new(value: T, error: f64) -> Self {
        Self { value, error: if error.is_nan() { f64::INFINITY } else { error } }
    }
}

pub type Solved<T> = Result<Checked<T>, Cancelled>;

/// What rounding does to one column z, in units of one rounding.
#[derive(Clone, Debug)]
pub struct Rounding<T> {
    /// The length of the error in L⁻¹z.
    pub whitened: T,
    /// The square root of the further error in zᵀC⁻¹z.
    pub product: T,
}

/// All that the likelihood needs.
#[derive(Clone, Debug)]
pub struct Products<T> {
    /// ZᵀC⁻¹Z for the columns Z, row by row.
    pub sums: Vec<T>,
    pub roundings: Vec<Rounding<T>>,
    pub log_det: f64,
    /// The absolute error of `log_det`.
    pub log_det_error: f64,
    /// How many times the error of a single answer these errors are, since they are sums over all the rows.
    pub accumulation: f64,
}

#[derive(Clone, Debug)]
pub struct Misses<T> {
    /// For each column, its value less its prediction, in each case.
    pub columns: Vec<Vec<T>>,
    pub variances: Vec<T>,
    /// Their relative error.
    pub error: f64,
    /// For each column, the length of the further error in its misses over their sds. Empty if there is none.
    pub slips: Vec<f64>,
}

impl<T> Misses<T> {
    pub fn new(columns: Vec<Vec<T>>, variances: Vec<T>, error: f64) -> Self {
        Self { columns, variances, error, slips: Vec::new() }
    }
}

impl Misses<f64> {
    /// The misses at places in any order, from a method that needs them rising.
    pub fn by_rising_x<E>(x: &[f64], method: impl FnOnce(&[f64]) -> Result<Self, E>) -> Result<Self, E> {
        if x.is_sorted() {
            return method(x);
        }
        let mut order: Vec<usize> = (0..x.len()).collect();
        order.sort_by(|&i, &j| x[i].total_cmp(&x[j]));
        let mut misses = method(&order.iter().map(|&i| x[i]).collect::<Vec<_>>())?;
        for values in misses.columns.iter_mut().chain([&mut misses.variances]) {
            values.clone().into_iter().zip(&order).for_each(|(value, &i)| values[i] = value);
        }
        Ok(misses)
    }
}

/// Misses at new places, where the variances are those of f.
pub struct Kriged<T> {
    pub misses: Misses<T>,
    /// The absolute error of each variance. Empty if they are found without a subtraction.
    pub doubts: Vec<Wide>,
}

/// The next standard normal number for the draw of this index.
pub type Normals<'a> = &'a mut dyn FnMut(usize) -> f64;

/// A request for `count` joint draws of (f − mean)/sd at rising places.
pub struct Draws<'a, T> {
    pub at: &'a Points,
    pub sds: &'a [Wide],
    /// Each list adds one more independent normal, with that weight at each place. `sds` allow for them.
    pub shared: &'a [Vec<T>],
    pub count: usize,
    pub normal: Normals<'a>,
}

/// C in factored form, with the columns that it was made for.
pub trait Factor: Send + Sync + 'static {
    type Number: Real;

    fn products(&self) -> Products<Self::Number>;
    /// Each row from those before it.
    fn one_step_ahead(&self) -> Misses<Self::Number>;
    /// Each row from all the others.
    fn leave_one_out(&self, watch: &Watch) -> Result<Misses<Self::Number>, Cancelled>;
    /// For each `(known, row)`, in rising order of `known`, the row from the first `known` alone.
    fn forecast(&self, asked: &[(usize, usize)]) -> Misses<Self::Number>;
    /// Each place from all the rows, by the sum of these terms. There is at least one.
    fn krige(&self, at: &Points, terms: Terms, watch: &Watch) -> Result<Kriged<Self::Number>, Cancelled>;
    /// log₁₀ of C's largest over its smallest eigenvalue.
    fn log10_condition(&self, watch: &Watch) -> Solved<f64>;
    fn draws(&self, asked: Draws<Self::Number>, watch: &Watch) -> Solved<Vec<Vec<f64>>>;
}
