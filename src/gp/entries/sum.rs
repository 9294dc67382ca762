//! C as the sum of its terms and the nugget.

use crate::gp::Data;
use crate::numeric::real::Real;

/// What a dense solver asks of one term.
pub trait Entries: Send + Sync + 'static {
    type Number: Real;

    /// The covariance of f(at), or of f′(at) if `is_slope`, with each row from number `from` on.
    fn against_rows(&self, data: &Data, from: usize, at: &[f64], is_slope: bool) -> Vec<Self::Number>;
    /// k(a, b).
    fn between(&self, a: &[f64], b: &[f64]) -> Self::Number;
}

pub struct Matrix<E> {
    /// Each with its variance, which is 1 for the first.
    pub terms: Vec<(f64, E)>,
    pub nugget: f64,
}

impl<T: Real, E: Entries<Number = T>> Matrix<E> {
    /// Adds up what `of` gives for each term.
    fn summed(&self, of: impl Fn(&E) -> Vec<T>) -> Vec<T> {
        self.terms[1..].iter().fold(of(&self.terms[0].1), |sums, (variance, term)| {
            sums.into_iter().zip(of(term)).map(|(sum, entry)| sum + &entry.times(*variance)).collect()
        })
    }

    /// Row `i` from the diagonal on.
    pub fn row(&self, data: &Data, i: usize) -> Vec<T> {
        let mut row = self.summed(|term| term.against_rows(data, i, &data.points().point(i), data.is_slope(i)));
        // A slope's noise is η times its own prior variance, which keeps η free of the units of x.
        let unit = if data.is_slope(i) { row[0].clone() } else { row[0].like(1.0) };
        row[0] = unit.times(self.nugget) + &row[0];
        row
    }

    /// The covariance of f(at) with each row.
    pub fn cross(&self, data: &Data, at: &[f64]) -> Vec<T> {
        self.summed(|term| term.against_rows(data, 0, at, false))
    }

    pub fn between(&self, a: &[f64], b: &[f64]) -> T {
        self.summed(|term| vec![term.between(a, b)]).swap_remove(0)
    }
}
