//! C as the sum of its terms and the nugget.

use crate::gp::Data;
use crate::gp::model::terms::Terms;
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
    /// Adds up what `of` gives for some of the terms.
    fn summed(&self, terms: Terms, of: impl Fn(&E) -> Vec<T>) -> Vec<T> {
        let weighted = |(_, (variance, term)): (usize, &(f64, E))| match of(term) {
            entries if *variance == 1.0 => entries,
            entries => entries.into_iter().map(|entry| entry.times(*variance)).collect(),
        };
        let add =
            |sums: Vec<T>, entries: Vec<T>| sums.into_iter().zip(&entries).map(|(sum, entry)| sum + entry).collect();
        self.terms.iter().enumerate().filter(|term| terms.has(term.0)).map(weighted).reduce(add).unwrap_or_default()
    }

    /// Row `i` from the diagonal on.
    pub fn row(&self, data: &Data, i: usize) -> Vec<T> {
        let mut row =
            self.summed(Terms::ALL, |term| term.against_rows(data, i, &data.points().point(i), data.is_slope(i)));
        // A slope's noise is η times its own prior variance, which keeps η free of the units of x.
        let unit = if data.is_slope(i) { row[0].clone() } else { row[0].like(1.0) };
        row[0] = unit.times(self.nugget * data.noise(i)) + &row[0];
        row
    }

    /// The covariance of these terms at a place with each row.
    pub fn cross(&self, data: &Data, at: &[f64], terms: Terms) -> Vec<T> {
        self.summed(terms, |term| term.against_rows(data, 0, at, false))
    }

    pub fn between(&self, a: &[f64], b: &[f64], terms: Terms) -> T {
        self.summed(terms, |term| vec![term.between(a, b)]).swap_remove(0)
    }
}
