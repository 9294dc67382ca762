//! y as the solvers take it: transformed, less what is known of the mean, in a unit near its size, with the columns on which it is
//! to be regressed.

use std::borrow::Cow;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::data::RowNoise;
use super::factor::vecchia::{Approximation, Plan};
use super::factor::{Basis, Column, Columns};
use super::model::clock::Clock;
use super::model::{Covariance, Frame, Transform, Warp};
use super::ruler::canonical_inputs;
use super::{Data, Error, Mean, Points};
use crate::numeric::watch::{Cancelled, Watch};
use crate::numeric::wide::Wide;
use crate::numeric::{extent, largest_magnitude};

#[derive(Clone, Debug)]
pub struct Response {
    pub data: Arc<Data>,
    pub mean: Mean,
    pub transform: Transform,
    pub clock: Clock,
    pub warp: Arc<Warp>,
    pub frame: Frame,
    pub approximation: Option<Approximation>,
    /// The same rows at the times that the clock shows, and warped, which is where solvers see them.
    pub timed: Arc<Data>,
    /// (transformed y − tilt)/unit. The level is not taken off, so that differences keep their digits.
    pub values: Arc<Vec<f64>>,
    /// A given mean over the unit; where the mean is estimated, the first value, from which the estimate is measured.
    pub level: f64,
    /// A power of two, so that squares stay in range and nothing is rounded.
    pub unit: f64,
    /// The slopes taken off y: those given, or a first estimate that leaves the solver little to cancel.
    tilt: Vec<(f64, Basis)>,
    /// The functions whose coefficients are estimated.
    regressors: Vec<Basis>,
}

/// A constant, and each input that varies, in shares of its range. Measured from the first row, an input is far from
/// parallel to the constant at any λ.
fn linear_bases(data: &Data) -> Vec<Basis> {
    let along = |input: usize| {
        let (low, high) =
            Some(data.points().range(input)).filter(|range| range.0 < range.1 && !data.points().is_category(input))?;
        Some(Basis::Input { input, centre: data.points().input(input)[0], rate: 1.0 / (high - low) })
    };
    [Basis::One].into_iter().chain((0..data.inputs()).filter_map(along)).collect()
}

/// The ordinary least-squares coefficient of each basis function after the first.
fn least_squares(data: &Data, y: &[f64], bases: &[Basis]) -> Result<Vec<(f64, Basis)>, Error> {
    /// An input that the others explain to within this share of its range has no slope of its own.
    const COLLINEAR: f64 = 1e-6;
    if data.len() < bases.len() + 2 {
        return Err(Error::Collinear);
    }
    let columns: Vec<Column> = bases.iter().map(|&basis| Column::of_basis(basis, data)).collect();
    let design = DMatrix::from_fn(data.len(), bases.len(), |row, column| columns[column].value(row));
    let is_independent = |root: &nalgebra::Cholesky<f64, nalgebra::Dyn>| {
        root.l_dirty().diagonal().min() > COLLINEAR * (data.len() as f64).sqrt()
    };
    let root = design.tr_mul(&design).cholesky().filter(is_independent).ok_or(Error::Collinear)?;
    let size = largest_magnitude(y).max(f64::MIN_POSITIVE);
    let y = DVector::from_column_slice(y) / size;
    let mut coefficients = root.solve(&design.tr_mul(&y));
    coefficients += root.solve(&design.tr_mul(&(y - &design * &coefficients)));
    Ok(coefficients.iter().map(|coefficient| coefficient * size).zip(bases.iter().copied()).skip(1).collect())
}

/// y less the tilt. Data on a plane parallel to it are left with a constant plus rounding, which is dropped.
fn untilted(data: &Data, mut values: Vec<f64>, tilt: &[(f64, Basis)], level: Option<f64>) -> Vec<f64> {
    let mut size = if tilt.is_empty() { 0.0 } else { largest_magnitude(&values) };
    for &(slope, basis) in tilt.iter().filter(|part| part.0 != 0.0) {
        let column = Column::of_basis(basis, data);
        values.iter_mut().enumerate().for_each(|(row, value)| *value -= slope * column.value(row));
        if let Basis::Input { input, rate, .. } = basis {
            size += (slope * rate).abs() * largest_magnitude(data.points().input(input));
        }
    }
    if tilt.iter().any(|part| part.0 != 0.0) {
        let (rounding, value_rows) = (4.0 * f64::EPSILON * size, (0..data.len()).filter(|&row| !data.is_slope(row)));
        let (low, high) = extent(value_rows.clone().map(|row| values[row])).unwrap_or_default();
        if high - low <= rounding {
            let constant = level.filter(|level| (low - level).abs() <= rounding).unwrap_or((low + high) / 2.0);
            value_rows.for_each(|row| values[row] = constant);
        }
    }
    values
}

impl Response {
    pub fn new(data: Arc<Data>, mean: Mean) -> Result<Self, Error> {
        Self::transformed(data, mean, Transform::NONE)
    }

    pub fn transformed(data: Arc<Data>, mean: Mean, transform: Transform) -> Result<Self, Error> {
        let y: Vec<f64> = data.y().iter().map(|&y| transform.apply(y)).collect();
        if transform != Transform::NONE {
            let unfit = (0..y.len()).find(|&row| data.y()[row] < 0.0 || !y[row].is_finite() || data.is_slope(row));
            unfit.map_or(Ok(()), |row| Err(Error::NotPositive(data.line(row))))?;
        }
        let (given, tilt, regressors) = match mean {
            Mean::Given(level) => (Some(level), Vec::new(), Vec::new()),
            Mean::Linear(level, slope) => {
                (Some(level), vec![(slope, Basis::Input { input: 0, centre: 0.0, rate: 1.0 })], Vec::new())
            }
            Mean::Ml | Mean::Reml => (None, Vec::new(), vec![Basis::One]),
            Mean::Regression => (None, least_squares(&data, &y, &linear_bases(&data))?, linear_bases(&data)),
        };
        let mut values = untilted(&data, y, &tilt, given);
        let first = || (0..data.len()).find(|&row| !data.is_slope(row)).map_or(0.0, |row| values[row]);
        let level = given.unwrap_or_else(first);
        let size = largest_magnitude(&values).max(level.abs());
        if !size.is_finite() || level.is_nan() {
            return Err(Error::Unsupported("the mean is too large to subtract from y"));
        }
        let unit = libm::ldexp(0.5, libm::frexp(size).1.max(-1000));
        let reciprocal = 1.0 / unit;
        values.iter_mut().for_each(|value| *value *= reciprocal);
        let (timed, clock, values) = (data.clone(), Clock::Plain, Arc::new(values));
        Ok(Self {
            data,
            mean,
            transform,
            clock,
            warp: Arc::default(),
            frame: Frame::default(),
            approximation: None,
            timed,
            values,
            level: level / unit,
            unit,
            tilt,
            regressors,
        })
    }

    /// In calendar months, if the rows are dated and keep to those.
    pub fn on_own_clock(self) -> Self {
        let clock = if self.data.is_series() && self.data.is_dated() { Clock::of(self.data.x()) } else { Clock::Plain };
        self.on_clock(clock)
    }

    /// The same in another time. A slope in the mean is one along x itself, so that keeps the plain clock.
    pub fn on_clock(self, clock: Clock) -> Self {
        if clock == self.clock || !self.tilt.is_empty() {
            return self;
        }
        Self { clock, ..self }.retimed()
    }

    /// The same with a lengthscale that varies. The mean must have no slope.
    pub fn warped(self, warp: Arc<Warp>) -> Self {
        if warp == self.warp { self } else { Self { warp, ..self }.retimed() }
    }

    fn retimed(self) -> Self {
        let timed = match self.times(self.data.points()) {
            Cow::Borrowed(_) => self.data.clone(),
            Cow::Owned(points) => Arc::new(self.data.at(points)),
        };
        Self { timed, ..self }
    }

    pub fn framed(self, frame: Frame) -> Self {
        if frame == self.frame { self } else { Self { frame, ..self }.retimed() }
    }

    /// As if the rows lay where the warp and the frame put them, so that a search takes its ranges from there.
    pub fn flattened(&self) -> Self {
        if self.warp.is_none() && self.frame.is_none() {
            return self.clone();
        }
        let frame = Frame { geometry: self.frame.geometry, ..Frame::default() };
        Self { data: self.timed.clone(), clock: Clock::Plain, warp: Arc::default(), frame, ..self.clone() }
    }

    fn unpinned(&self) -> Option<Approximation> {
        self.approximation.as_ref().map(|own| Approximation { pinned: None, ..*own })
    }

    /// The neighbours under a covariance, or those that are pinned. `None` if the rows are solved exactly.
    pub fn plan(&self, covariance: &Covariance, watch: &Watch) -> Result<Option<Arc<Plan>>, Cancelled> {
        let plan = |own: &Approximation| match &own.pinned {
            Some(plan) => Ok(plan.clone()),
            None => Plan::new(&self.timed, &covariance.main, own.neighbours, watch).map(Arc::new),
        };
        self.approximation.as_ref().map(plan).transpose()
    }

    /// With the neighbours that this covariance gives, under any other too.
    pub fn pinned(mut self, covariance: &Covariance, watch: &Watch) -> Result<Self, Cancelled> {
        self.approximation = self.unpinned();
        let pinned = self.plan(covariance, watch)?;
        self.approximation.iter_mut().for_each(|own| own.pinned = pinned.clone());
        Ok(self)
    }

    /// Flattened, with the inputs in an order that the data decide. Also gives that order, and the one that undoes it.
    pub fn in_canonical_order(&self) -> Result<(Self, Vec<usize>, Vec<usize>), Error> {
        let (flat, order) = (self.flattened(), canonical_inputs(&self.timed));
        let back = (0..order.len()).filter_map(|input| order.iter().position(|&at| at == input)).collect();
        Ok((flat.of_other(Arc::new(flat.data.with_inputs(&order)?))?, order, back))
    }

    pub fn with_noise(&self, noise: RowNoise) -> Self {
        Self { data: Arc::new(self.data.with_noise(noise)), ..self.clone() }.retimed()
    }

    /// σ², where stated errors fix σ²η.
    pub fn known_scale(&self, covariance: &Covariance) -> Option<Wide> {
        Some(Wide::from(self.data.row_noise().known_sd?).squared() / covariance.nugget)
    }

    /// The same rows under another transform.
    pub fn under(&self, transform: Transform) -> Result<Self, Error> {
        if transform == self.transform {
            return Ok(self.clone());
        }
        Ok(Self {
            clock: self.clock,
            warp: self.warp.clone(),
            frame: self.frame.clone(),
            approximation: self.approximation.clone(),
            timed: self.timed.clone(),
            ..Self::transformed(self.data.clone(), self.mean, transform)?
        })
    }

    /// The variance of y's rounding in a solver's unit. Under a transform it differs from row to row, and is let go, as
    /// it is where the noise does.
    pub fn in_own_unit(&self, rounding: Wide) -> Wide {
        let is_even = self.transform == Transform::NONE && *self.data.row_noise() == RowNoise::default();
        if is_even { rounding / self.unit_squared() } else { Wide::ZERO }
    }

    /// The same model of other data.
    pub fn of_other(&self, data: Arc<Data>) -> Result<Self, Error> {
        let other = Self { approximation: self.unpinned(), ..Self::transformed(data, self.mean, self.transform)? };
        Ok(other.on_clock(self.clock).warped(self.warp.clone()).framed(self.frame.clone()))
    }

    /// Places as the solvers see them.
    pub fn times<'a>(&self, at: &'a Points) -> Cow<'a, Points> {
        let timed = || Points::along(at.input(0).iter().map(|&x| self.clock.time(x)).collect()).ok();
        let timed = (self.clock != Clock::Plain).then(timed).flatten().map_or(Cow::Borrowed(at), Cow::Owned);
        let timed =
            if self.warp.is_none() { timed } else { Cow::Owned(timed.mapped(|input, x| self.warp.at(input, x))) };
        if self.frame.is_none() {
            return timed;
        }
        let mut columns = (0..timed.inputs()).map(|input| timed.input(input).to_vec()).collect();
        self.frame.apply(&mut columns);
        Cow::Owned(timed.with_values(columns))
    }

    /// Σ log dz/dy for the transformed z, less the share of the coefficients integrated out. With it, likelihoods
    /// under different transforms compare, in any units. A y of 0 has no density, and adds nothing.
    pub fn log_jacobian(&self) -> f64 {
        let log_slope = |&y: &f64| self.transform.slope(y, self.transform.apply(y)).ln();
        let sum: f64 = if self.transform == Transform::NONE {
            0.0
        } else {
            self.data.y().iter().filter(|&&y| y > 0.0).map(log_slope).sum()
        };
        sum * self.degrees_of_freedom() / self.len() as f64
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// y, then each regressor.
    pub fn columns(&self) -> Columns {
        let regressors = self.regressors.iter().map(|&basis| Column::of_basis(basis, &self.data));
        let all = [Column::observed(self.values.clone(), self.level)].into_iter().chain(regressors).collect();
        Columns { data: self.timed.clone(), all }
    }

    pub fn regressors(&self) -> &[Basis] {
        &self.regressors
    }

    /// How many coefficients are integrated out.
    pub fn restrictions(&self) -> usize {
        if self.mean.is_restricted() { self.regressors.len() } else { 0 }
    }

    /// N, less those.
    pub fn degrees_of_freedom(&self) -> f64 {
        self.len() as f64 - self.restrictions() as f64
    }

    /// What log det XᵀC⁻¹X gains when X holds the inputs themselves, as REML is usually stated, and not the regressors.
    pub fn log_det_of_units(&self) -> f64 {
        let of = |basis: &Basis| if let Basis::Input { rate, .. } = basis { -2.0 * rate.abs().ln() } else { 0.0 };
        self.regressors.iter().map(of).sum()
    }

    /// The unit of variances.
    pub fn unit_squared(&self) -> Wide {
        Wide::from(self.unit).squared()
    }

    /// A solver's values at some places, back in the units of y, still transformed.
    pub fn restore(&self, values: &mut [f64], at: &Points) {
        values.iter_mut().for_each(|value| *value *= self.unit);
        for &(slope, basis) in &self.tilt {
            if let Basis::Input { input, centre, rate } = basis {
                values.iter_mut().zip(at.input(input)).for_each(|(value, x)| *value += slope * ((x - centre) * rate));
            }
        }
    }

    /// The mean's value at x = 0 and its slope along each input, in the units of y, from the regressors' coefficients.
    pub fn plane(&self, coefficients: &[f64]) -> (f64, Vec<f64>) {
        let (mut intercept, mut slopes) = (self.level * self.unit, vec![0.0; self.data.inputs()]);
        let estimated = coefficients.iter().map(|coefficient| coefficient * self.unit).zip(self.regressors.clone());
        for (coefficient, basis) in estimated.chain(self.tilt.clone()) {
            intercept += coefficient * basis.at(&vec![0.0; slopes.len()]);
            if let Basis::Input { input, rate, .. } = basis {
                slopes[input] += coefficient * rate;
            }
        }
        (intercept, slopes)
    }

    /// A series with x turned into −x.
    pub fn mirrored(&self) -> Self {
        let data = Arc::new(self.timed.mirrored());
        Self {
            timed: data.clone(),
            clock: Clock::Plain,
            warp: Arc::default(),
            frame: Frame::default(),
            approximation: None,
            data,
            values: Arc::new(self.values.iter().rev().copied().collect()),
            tilt: self.tilt.iter().map(|&(slope, basis)| (slope, basis.mirrored())).collect(),
            regressors: self.regressors.iter().map(|basis| basis.mirrored()).collect(),
            ..*self
        }
    }

    /// Some of the rows, in the same unit.
    pub fn select(&self, rows: &[usize]) -> Self {
        let values = Arc::new(rows.iter().map(|&row| self.values[row]).collect());
        let data = Arc::new(self.data.select(rows));
        let timed = if Arc::ptr_eq(&self.data, &self.timed) { data.clone() } else { Arc::new(self.timed.select(rows)) };
        Self { data, timed, values, approximation: self.unpinned(), ..self.clone() }
    }
}
