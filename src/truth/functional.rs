//! Covariances of linear functionals of a fractional path F on the whole numbers.
//!
//! If two functionals both annihilate polynomials of degree ℓ, their covariance is their action on
//! K(x − y) = c·|x − y|^2s, where c = (−1)^(ℓ+1)·Γ(2H + 1)/(2Γ(2s + 1)).

use crate::numeric::chebyshev::{Piece, piece_of, piece_start};
use crate::numeric::{factorial, vectorised};

/// weight·F^(order)(place).
#[derive(Clone, Copy)]
struct Summand {
    weight: f64,
    place: f64,
    order: usize,
}

pub struct Functional(Vec<Summand>);

/// a·(a − 1)⋯(a − count + 1).
fn falling(a: f64, count: usize) -> f64 {
    (0..count).map(|k| a - k as f64).product()
}

impl Functional {
    /// The forward difference of order ℓ + 1 at 0.
    pub fn difference(integrals: usize) -> Self {
        let order = integrals + 1;
        let weight = |k: usize| (-1f64).powi((order - k) as i32) * falling(order as f64, k) / factorial(k);
        Self((0..=order).map(|k| Summand { weight: weight(k), place: k as f64, order: 0 }).collect())
    }

    /// F(place) less its Taylor polynomial at 0, which is the value of the path that starts flat at 0.
    pub fn value(integrals: usize, place: f64) -> Self {
        let taylor = (0..=integrals).map(|order| Summand {
            weight: -place.powi(order as i32) / factorial(order),
            place: 0.0,
            order,
        });
        Self(taylor.chain([Summand { weight: 1.0, place, order: 0 }]).collect())
    }
}

/// The covariance of one functional with another moved by a lag.
pub struct LagCovariance {
    exponent: f64,
    terms: Vec<Summand>,
    /// The first power of 1/lag that does not cancel, and the series' coefficients from there on.
    first: usize,
    series: Vec<f64>,
}

/// From this lag on the series converges at least like 2⁻ᵏ. The terms themselves would cancel ever worse.
const SERIES_FROM: f64 = 6.0;

impl LagCovariance {
    pub fn new(smoothness: f64, fixed: &Functional, moved: &Functional) -> Self {
        let (exponent, integrals) = (2.0 * smoothness, smoothness as usize);
        let constant = -(-1f64).powi(integrals as i32) / (2.0 * falling(exponent, 2 * integrals));
        let pair = |a: &Summand, b: &Summand| Summand {
            weight: constant * a.weight * b.weight * (-1f64).powi(a.order as i32),
            place: b.place - a.place,
            order: a.order + b.order,
        };
        let terms: Vec<Summand> = fixed.0.iter().flat_map(|a| moved.0.iter().map(move |b| pair(a, b))).collect();
        let first = 2 * integrals + 2;
        let coefficient = |j: usize| {
            let moment = |t: &Summand| t.weight * t.place.powi((j - t.order) as i32) / factorial(j - t.order);
            falling(exponent, j) * terms.iter().map(moment).sum::<f64>()
        };
        Self { exponent, first, series: (first..first + 56).map(coefficient).collect(), terms }
    }

    pub fn at(&self, lag: f64) -> f64 {
        if lag.abs() >= SERIES_FROM {
            let sum = self.series.iter().rev().fold(0.0, |sum, coefficient| sum / lag + coefficient);
            return sum * lag.abs().powf(self.exponent - self.first as f64);
        }
        let derivative = |term: &Summand| {
            let t = lag + term.place;
            let size = t.abs().powf(self.exponent - term.order as f64);
            term.weight * falling(self.exponent, term.order) * size * t.signum().powi(term.order as i32)
        };
        self.terms.iter().map(derivative).sum()
    }

    /// Fills `rows[k]` with the parts of the covariance at lag k that are even and odd in k.
    pub fn fill(&self, rows: &mut [[f64; 2]]) {
        let parts = |lag: f64| {
            let (ahead, behind) = (self.at(lag), self.at(-lag));
            [(ahead + behind) / 2.0, (ahead - behind) / 2.0]
        };
        let direct = rows.len().min(128);
        rows[..direct].iter_mut().enumerate().for_each(|(lag, row)| *row = parts(lag as f64));
        for piece in piece_of(128.0)..=piece_of(rows.len() as f64) {
            let (from, to) = (piece_start(piece) as usize, rows.len().min(piece_start(piece + 1) as usize));
            tabulate(&Piece::fit(piece, parts), from, &mut rows[from..to]);
        }
    }
}

vectorised! {
    fn tabulate(piece: &Piece<2>, from: usize, rows: &mut [[f64; 2]]) {
        for (lag, row) in (from as i32..).zip(rows) {
            *row = piece.at(f64::from(lag));
        }
    }
}
