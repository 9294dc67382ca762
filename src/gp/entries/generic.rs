//! Every kernel and its derivatives, entry by entry, for any number type.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::mixture::Mixture;
use super::series::Series;
use super::sum::Entries;
use crate::gp::{Correlation, Data, Geometry, Kernel};
use crate::numeric::big::Big;
use crate::numeric::real::Real;

type Function<T> = Box<dyn Fn(&T) -> T + Send + Sync>;

/// A number type that has the Matérn function m_ν(u) = 2^(1−ν)/Γ(ν)·u^ν·K_ν(u).
pub trait Number: Real {
    fn any_matern(&self, order: f64) -> Function<Self>;

    fn matern(&self, order: f64) -> Function<Self> {
        let decay = |u: &Self| if u.float() < 1e5 { u.clone().times(-1.0).exp() } else { u.like(0.0) };
        match order {
            0.5 => Box::new(decay),
            1.5 => Box::new(move |u| decay(u) * &u.clone().plus(1.0)),
            2.5 => Box::new(move |u| decay(u) * &(u.clone().over(3.0).plus(1.0) * u).plus(1.0)),
            _ => self.any_matern(order),
        }
    }
}

impl Number for f64 {
    fn any_matern(&self, order: f64) -> Function<f64> {
        let mixture = Mixture::new(order);
        Box::new(move |u| mixture.at(u / (2.0 * order).sqrt())[0])
    }
}

impl Number for Big {
    fn any_matern(&self, order: f64) -> Function<Big> {
        let series = Series::shared(order, self.bits());
        Box::new(move |u| series.at(u))
    }
}

/// A stationary kernel as a function of z ≥ 0: k, −k′/z and −k″.
struct Derivatives<T> {
    value: Function<T>,
    slope: Function<T>,
    bend: Function<T>,
}

impl<T: Number> Derivatives<T> {
    fn new(kernel: Kernel, one: &T, with_slopes: bool) -> Self {
        let bell = |z: &T| if z.float() < 1e3 { z.squared().times(-0.5).exp() } else { z.like(0.0) };
        let hump = |z: &T| z.like(1.0) / &z.squared().plus(1.0);
        match kernel {
            Kernel::Gaussian => Self {
                value: Box::new(bell),
                slope: Box::new(bell),
                bend: Box::new(move |z| bell(z) * &z.squared().times(-1.0).plus(1.0)),
            },
            Kernel::InverseQuadratic => Self {
                value: Box::new(hump),
                slope: Box::new(move |z| hump(z).squared().times(2.0)),
                bend: Box::new(move |z| hump(z).squared() * &hump(z) * &z.squared().times(-6.0).plus(2.0)),
            },
            _ => {
                let order = kernel.smoothness();
                let in_z = |of_order: f64| -> Function<T> {
                    let (matern, rate) = (one.matern(of_order), one.like(2.0 * order).sqrt());
                    Box::new(move |z| matern(&(z.clone() * &rate)))
                };
                // −k′/z = ν/(ν−1)·m_(ν−1), and −k″ = (2ν−1)·(−k′/z) − 2ν·m_ν.
                let lower = if with_slopes { order - 1.0 } else { 0.5 };
                let slope = || -> Function<T> {
                    let rougher = in_z(lower);
                    Box::new(move |z| rougher(z).times(order).over(lower))
                };
                let (value, first) = (in_z(order), slope());
                let bend = move |z: &T| first(z).times(2.0 * order - 1.0) - &value(z).times(2.0 * order);
                Self { value: in_z(order), slope: slope(), bend: Box::new(bend) }
            }
        }
    }
}

pub struct Generic<T> {
    correlation: Correlation,
    one: T,
    derivatives: Derivatives<T>,
    /// Values by input and exact distance: a grid has few distinct ones, and each is costly.
    known: Mutex<HashMap<(usize, u64, u64), T>>,
}

impl<T: Number> Generic<T> {
    /// `one` sets the precision.
    pub fn new(correlation: &Correlation, one: T, with_slopes: bool) -> Self {
        let derivatives = Derivatives::new(correlation.kernel, &one, with_slopes);
        Self { correlation: correlation.clone(), one, derivatives, known: Mutex::default() }
    }

    fn distance(&self, input: usize, a: f64, b: f64) -> T {
        self.one.like(a.max(b)).plus(-a.min(b)).over(self.correlation.lengthscale(input))
    }

    fn factor(&self, input: usize, a: f64, b: f64) -> T {
        // Knuth's two-sum: the distance is exactly rounded + lost.
        let (high, low) = (a.max(b), a.min(b));
        let rounded = high - low;
        let lost = (high - (rounded - (rounded - high))) - (low + (rounded - high));
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() > 20_000 {
            known.clear();
        }
        let key = (input, rounded.to_bits(), lost.to_bits());
        known.entry(key).or_insert_with(|| (self.derivatives.value)(&self.distance(input, a, b))).clone()
    }

    /// The covariance of f or f′ at `a` with f or f′ at `b`.
    fn entry(&self, (a, a_is_slope): (&[f64], bool), (b, b_is_slope): (&[f64], bool)) -> T {
        if !(a_is_slope || b_is_slope) {
            return self.between(a, b);
        }
        let (z, lengthscale) = (self.distance(0, a[0], b[0]), self.correlation.lengthscale(0));
        if a_is_slope && b_is_slope {
            return (self.derivatives.bend)(&z).over(lengthscale).over(lengthscale);
        }
        let rising = (a[0] > b[0]) == b_is_slope;
        ((self.derivatives.slope)(&z) * &z).over(if rising { lengthscale } else { -lengthscale })
    }
}

impl<T: Number> Entries for Generic<T> {
    type Number = T;

    fn against_rows(&self, data: &Data, from: usize, at: &[f64], is_slope: bool) -> Vec<T> {
        let (points, categories) = (data.points(), data.points().categories());
        let against = |row| {
            let mut other = points.point(row);
            categories.iter().for_each(|&input| other[input] = at[input] + f64::from(other[input] != at[input]));
            self.entry((at, is_slope), (&other, data.is_slope(row)))
        };
        (from..data.len()).map(against).collect()
    }

    fn between(&self, a: &[f64], b: &[f64]) -> T {
        let (low, high) = (self.one.like(a[0].min(b[0])), self.one.like(a[0].max(b[0])));
        let inputs = 0..a.len();
        match self.correlation.kernel {
            Kernel::Brownian => low,
            Kernel::IntegratedBrownian => (high.times(3.0) - &low).over(6.0) * &low.squared(),
            _ if self.correlation.geometry == Geometry::Product || a.len() == 1 => {
                inputs.fold(self.one.clone(), |product, p| product * &self.factor(p, a[p], b[p]))
            }
            _ => {
                let distances: Vec<T> = inputs.map(|p| self.distance(p, a[p], b[p])).collect();
                (self.derivatives.value)(&self.one.dot(&distances, &distances).sqrt())
            }
        }
    }
}
