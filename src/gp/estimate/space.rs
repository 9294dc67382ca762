//! The free parameters as logarithms, with ranges taken from the data.

use nalgebra::DMatrix;

use super::objective::Objective;
use super::outcome::{Estimate, Noise, Status};
use crate::gp::Accuracy;
use crate::gp::data::Spacing;
use crate::gp::model::{Parameter, Role};
use crate::gp::sizes::{FEW_ROWS, FEW_ROWS_OF_SEVERAL_INPUTS};
use crate::gp::solver::{self, Wanted};
use crate::gp::{Covariance, Error, Geometry, Kernel, Response};
use crate::numeric::descent::{Descent, Ground, Surface, descend};
use crate::numeric::scan::Height;

/// Past this ν a Matérn kernel is all but Gaussian.
pub const HIGHEST_ORDER: f64 = 20.0;
/// A term's variance is sought within this many powers of e of the main term's, past which one of the two is lost.
pub const VARIANCE_REACH: f64 = 25.0;

/// The least nugget at which a dense `f64` solve of so many rows is sure to be within reach.
pub fn float_nugget(rows: usize) -> f64 {
    100.0 * f64::EPSILON * (rows as f64).sqrt()
}

#[derive(Clone)]
pub struct Space<'a> {
    pub objective: Objective<'a>,
    /// Holds the parameters that are not free.
    pub base: Covariance,
    pub free: Vec<Parameter>,
    /// For each lengthscale. With several inputs `median` is the side of a point's share of the box.
    pub spacings: Vec<Spacing>,
    /// Whether this is searched only for a start.
    pub is_rehearsal: bool,
    /// Where another kernel's search has ended, which then stands in for exploring the valleys.
    pub hint: Option<Covariance>,
}

impl<'a> Space<'a> {
    pub fn new(objective: Objective<'a>, base: Covariance, free: Vec<Parameter>) -> Self {
        let data = &objective.response.data;
        let mut spacings: Vec<Spacing> = (0..data.inputs()).map(|input| data.spacing(input)).collect();
        if data.inputs() > 1 {
            if base.main.geometry == Geometry::Isotropic {
                let join =
                    |a: Spacing, b: Spacing| Spacing { least: a.least.min(b.least), span: a.span.max(b.span), ..a };
                spacings = spacings.into_iter().reduce(join).into_iter().collect();
            }
            let share = (data.len() as f64).powf(-1.0 / data.inputs() as f64);
            spacings.iter_mut().for_each(|spacing| spacing.median = spacing.span * share);
        }
        Self { objective, base, free, spacings, is_rehearsal: false, hint: None }
    }

    pub fn with_accuracy(&self, accuracy: Accuracy) -> Self {
        Self { objective: self.objective.with_accuracy(accuracy), ..self.clone() }
    }

    pub fn on<'b>(&self, response: &'b Response) -> Space<'b>
    where
        'a: 'b,
    {
        Space { is_rehearsal: true, ..Space::new(self.objective.on(response), self.base.clone(), self.free.clone()) }
    }

    pub fn rows(&self) -> usize {
        self.objective.response.len()
    }

    pub fn is_precise(&self) -> bool {
        self.objective.accuracy.allows_precise(self.rows())
    }

    pub fn is_markov(&self) -> bool {
        solver::is_markov(self.objective.response, &self.base) && !self.free.contains(&Parameter::ORDER)
    }

    pub fn is_approximate(&self) -> bool {
        self.objective.response.approximation.is_some()
    }

    /// Whether a dense `f64` solve gives the gradient.
    pub fn has_gradient(&self) -> bool {
        !(self.is_markov() || self.is_precise() || self.is_approximate())
            && solver::has_gradient(self.objective.response, &self.base)
    }

    pub fn free_slots(&self) -> Vec<usize> {
        self.free.iter().filter_map(|parameter| parameter.slot()).collect()
    }

    /// The same with only some of the parameters free, and the others as in `base`.
    pub fn within(&self, base: Covariance, keep: impl Fn(&Parameter) -> bool) -> Self {
        Self { base, free: self.free.iter().copied().filter(keep).collect(), ..self.clone() }
    }

    pub fn covariance(&self, at: &[f64]) -> Covariance {
        self.base.with_each(&self.free, |index| at[index].exp())
    }

    pub fn coordinates(&self, covariance: &Covariance) -> Vec<f64> {
        covariance.values(&self.free).into_iter().map(f64::ln).collect()
    }

    /// An estimate in which whatever is free counts as found.
    pub fn estimate(&self, covariance: Covariance, height: Height) -> Estimate {
        let status =
            |slot| if self.free.contains(&Parameter::lengthscale(slot)) { Status::Found } else { Status::Fixed };
        let statuses = (0..covariance.main.lengthscales.len()).map(status).collect();
        let noise = if self.free.contains(&Parameter::NUGGET) { Noise::Found } else { Noise::Given };
        let added = self.free.iter().filter(|parameter| parameter.term > 0).map(|&own| (own, Status::Found)).collect();
        Estimate { added, ..Estimate::at(covariance, statuses, noise, height) }
    }

    /// That, where it applies.
    pub fn float_nugget(&self) -> f64 {
        if (self.is_markov() && self.base.added.is_empty()) || self.is_precise() {
            0.0
        } else {
            float_nugget(self.rows())
        }
    }

    /// The least nugget that the data's rounding allows when σ² is given.
    pub fn rounding_nugget(&self) -> f64 {
        self.objective.given_scale().map_or(0.0, |scale| (self.objective.noise_floor / scale).to_f64())
    }

    /// The log variance at which a term varies across the data about as much as the main one.
    fn even_variance(&self, term: usize) -> f64 {
        let size = |kernel: Kernel| {
            if kernel.is_stationary() { 0.0 } else { 2.0 * kernel.smoothness() * self.spacings[0].span.ln() }
        };
        size(self.base.main.kernel) - self.base.added[term - 1].form.correlation().map_or(0.0, |own| size(own.kernel))
    }

    /// The logarithms between which a parameter usually lies.
    pub fn likely(&self, parameter: Parameter) -> (f64, f64) {
        let (low, high) = match parameter.role {
            Role::Lengthscale(slot) => (self.spacings[slot].median.ln() - 1.0, self.spacings[slot].span.ln() + 1.0),
            Role::Variance => (self.even_variance(parameter.term) - 6.0, self.even_variance(parameter.term) + 6.0),
            Role::Nugget => (-12.0, 1.0),
            Role::Order | Role::Own(_) => (-1.0, 1.0),
        };
        let bounds = self.bounds_of(parameter);
        (low.clamp(bounds.0, bounds.1), high.clamp(bounds.0, bounds.1))
    }

    fn bounds_of(&self, parameter: Parameter) -> (f64, f64) {
        let model = self.objective.model;
        match parameter.role {
            Role::Lengthscale(slot) => {
                let spacing = self.spacings[slot];
                let reach = if self.is_precise() { 1e40 } else { 1e9 };
                let centre = model.prior.map_or(spacing.span.ln(), |prior| prior.log_centre());
                let high = model.max_lengthscale.map_or((spacing.span * reach).ln().max(centre + 9.0), f64::ln);
                ((spacing.least * 1e-3).ln().min(centre - 9.0).min(high - 1.0), high)
            }
            Role::Own(_) => (-VARIANCE_REACH, VARIANCE_REACH),
            Role::Variance => {
                let even = self.even_variance(parameter.term);
                (even - VARIANCE_REACH, even + VARIANCE_REACH)
            }
            Role::Nugget => {
                let low = self.float_nugget().max(self.rounding_nugget()).max(1e-60).ln();
                (low, low.max(0.0) + if model.scale.given().is_some() { 200.0 } else { 18.0 })
            }
            Role::Order => {
                (if self.objective.response.data.has_slopes() { 1.05f64 } else { 0.05 }.ln(), HIGHEST_ORDER.ln())
            }
        }
    }

    pub fn bounds(&self) -> Vec<(f64, f64)> {
        self.free.iter().map(|&parameter| self.bounds_of(parameter)).collect()
    }

    /// The fall in the objective that is worth another step: less where steps are cheap.
    pub fn tolerance(&self) -> f64 {
        match (self.rows(), self.spacings.len()) {
            _ if self.is_approximate() => 0.5,
            _ if self.is_rehearsal => 0.1,
            (_, 2..) if !self.objective.model.is_plain() => 0.01,
            (rows, inputs)
                if self.is_markov() || rows <= if inputs == 1 { FEW_ROWS } else { FEW_ROWS_OF_SEVERAL_INPUTS } =>
            {
                1e-8 * (rows as f64).sqrt()
            }
            (_, 1) => 1e-3,
            _ => 0.03,
        }
    }

    /// About 1 − k across the data. At long λ the noise stays the same along η ∝ this.
    pub fn contrast(&self, covariance: &Covariance) -> f64 {
        let power = 2.0 * covariance.main.kernel.smoothness().min(1.0);
        let sum: f64 =
            self.spacings.iter().zip(&covariance.main.lengthscales).map(|(s, l)| (s.span / l).powf(power)).sum();
        1.0 / (1.0 + 1.0 / sum)
    }

    /// `to`, with a free nugget moved from that of `from` so as to keep the noise.
    pub fn keeping_noise(&self, from: &Covariance, to: Covariance) -> Covariance {
        let follows = self.free.contains(&Parameter::NUGGET) && self.objective.given_scale().is_none();
        if follows { to.with_nugget(from.nugget * self.contrast(&to) / self.contrast(from)) } else { to }
    }

    pub fn descend_from(&self, start: &Covariance, hessian: Option<DMatrix<f64>>) -> Result<Option<Descent>, Error> {
        descend(self, &self.coordinates(start), hessian, &self.bounds(), self.tolerance())
    }

    /// Differences serve where there is no dense `f64` solve to take the gradient from.
    fn differences(&self, at: &[f64], ceiling: f64) -> Result<Option<Ground>, Error> {
        const STEP: f64 = 2e-4;
        let moved = |i: usize, by: f64| {
            let mut at = at.to_vec();
            at[i] += by;
            self.covariance(&at)
        };
        let around = (0..at.len()).flat_map(|i| [moved(i, STEP), moved(i, -STEP)]);
        let all: Vec<Covariance> = [self.covariance(at)].into_iter().chain(around).collect();
        let together = if self.objective.has_lanes(&self.base) && self.is_markov() { all.len() } else { 1 };
        let mut heights = self.objective.heights(&all[..together])?;
        let Some(height) = heights[0] else { return Ok(None) };
        if height.value > ceiling {
            return Ok(Some(Ground::new(height, Vec::new())));
        }
        // Arbitrary precision and approximations are slow, and exact enough for one small step forwards.
        if together == 1
            && ((self.is_precise() && height.error < 1e-13) || (self.is_approximate() && height.error < 1e-7))
        {
            let ahead = self.objective.heights(&(0..at.len()).map(|i| moved(i, 1e-6)).collect::<Vec<_>>())?;
            let slopes: Option<Vec<f64>> =
                ahead.iter().map(|next| Some((next.as_ref()?.value - height.value) / 1e-6)).collect();
            return Ok(slopes.map(|slopes| Ground::new(height, slopes)));
        }
        heights.extend(self.objective.heights(&all[together..])?);
        let slope = |pair: &[Option<Height>]| Some((pair[0]?.value - pair[1]?.value) / (2.0 * STEP));
        Ok(heights[1..].chunks(2).map(slope).collect::<Option<Vec<f64>>>().map(|slopes| Ground::new(height, slopes)))
    }
}

/// The space of an estimate's parameters that are not given or at a limit.
pub fn still_open<'a>(objective: Objective<'a>, estimate: &Estimate) -> Space<'a> {
    let is_open =
        |&own: &Parameter| matches!(estimate.status(own), Status::Found | Status::BeyondPrecision | Status::AtBound);
    let mut free: Vec<Parameter> =
        estimate.covariance.parameters().into_iter().map(|own| own.0).filter(is_open).collect();
    free.extend((estimate.noise != Noise::Given && estimate.covariance.nugget > 0.0).then_some(Parameter::NUGGET));
    let is_order_open =
        estimate.estimated_order && estimate.covariance.main.kernel.smoothness() < 0.999 * HIGHEST_ORDER;
    free.extend(is_order_open.then_some(Parameter::ORDER));
    Space::new(objective, estimate.covariance.clone(), free)
}

impl Surface for Space<'_> {
    type Error = Error;

    fn probe(&self, at: &[f64], ceiling: f64) -> Result<Option<Ground>, Error> {
        if !self.has_gradient() {
            return self.differences(at, ceiling);
        }
        self.objective.with_gradient(
            &self.covariance(at),
            Wanted { curvature: true, ..Wanted::slopes(&self.free) },
            ceiling,
        )
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use nalgebra::DVector;

    use super::*;
    use crate::gp::entries::Matrix;
    use crate::gp::model::{Form, Term};
    use crate::gp::{Correlation, Criterion, Data, Mean, Model, Points, Prior, Scale};
    use crate::numeric::watch::Watch;

    /// With C and its derivatives as whole matrices, and σ² and the mean as parameters that are then eliminated.
    #[test]
    fn the_curvature_is_the_average_information() {
        let column = |rate: f64| (0..20).map(|i| (f64::from(i) * rate).fract()).collect::<Vec<_>>();
        let y = column(0.618).iter().zip(column(0.414)).map(|(u, v)| (9.0 * u).sin() + v * v).collect();
        let data = Arc::new(Data::new(Points::new(vec![column(0.618), column(0.414)]).unwrap(), y).unwrap());
        for (geometry, scale) in [(Geometry::Product, Scale::Ml), (Geometry::Radial, Scale::Given(0.7))] {
            let model = Model { mean: Mean::Ml, scale, ..Model::default() };
            let response = Response::new(data.clone(), model.mean).unwrap();
            let main = Correlation { kernel: Kernel::Matern(2.5), geometry, lengthscales: vec![0.3, 0.8] };
            let second = Correlation { kernel: Kernel::Gaussian, ..main.clone() };
            let base =
                Covariance { main, added: vec![Term { variance: 0.3, form: Form::Kernel(second) }], nugget: 0.02 };
            let free = base.parameters().into_iter().map(|own| own.0).filter(|own| own.role != Role::Order).collect();
            let space = Space::new(Objective::new(&response, &model, Accuracy::FLOAT, &Watch::default()), base, free);
            let at = space.coordinates(&space.base);
            let whole = |moved: usize, by: f64| {
                let at: Vec<f64> = at.iter().enumerate().map(|(k, own)| own + by * f64::from(k == moved)).collect();
                let matrix = Matrix::generic(&space.covariance(&at), 1.0, false, 0.0);
                DMatrix::from_fn(20, 20, |i, j| matrix.row(&data, i.min(j))[i.abs_diff(j)])
            };
            let inverse = whole(0, 0.0).try_inverse().unwrap();
            let projected = &inverse - inverse.column_sum() * inverse.row_sum() / inverse.sum();
            let y = DVector::from_column_slice(&response.values);
            let (w, fit) = (&projected * &y, y.dot(&(&projected * &y)));
            let pulls: Vec<_> = (0..at.len()).map(|k| (whole(k, 1e-5) - whole(k, -1e-5)) / 2e-5 * &w).collect();
            let pulls = DMatrix::from_columns(&pulls);
            let expected = match space.objective.given_scale() {
                Some(scale) => pulls.tr_mul(&projected) * &pulls / scale.to_f64(),
                None => pulls.tr_mul(&(projected - &w * w.transpose() / fit)) * &pulls * (20.0 / fit),
            };
            let found = space.probe(&at, f64::INFINITY).unwrap().unwrap().curvature.unwrap();
            assert!((&found - &expected).amax() < 1e-6 * expected.amax(), "{found} against {expected}");
        }
    }

    #[test]
    fn analytic_gradients_match_differences() {
        let column = |rate: f64| (0..24).map(|i| (f64::from(i) * rate).fract()).collect::<Vec<_>>();
        let y = column(0.618)
            .iter()
            .zip(column(0.414))
            .map(|(u, v)| (4.0 * u).sin() + v * v + 0.1 * (90.0 * u).cos())
            .collect();
        let data = Arc::new(Data::new(Points::new(vec![column(0.618), column(0.414)]).unwrap(), y).unwrap());
        let kernels = [
            Kernel::Matern(0.5),
            Kernel::Matern(1.5),
            Kernel::Matern(2.5),
            Kernel::Matern(1.1),
            Kernel::Gaussian,
            Kernel::InverseQuadratic,
        ];
        let geometries = [Geometry::Product, Geometry::Radial, Geometry::Isotropic];
        for case in 0..144 {
            let (kernel, geometry) = (kernels[case % 6], geometries[case / 6 % 3]);
            let model = Model {
                mean: [Mean::Given(0.2), Mean::Ml, Mean::Reml, Mean::Regression][case / 18 % 4],
                criterion: [Criterion::Ml, Criterion::Cv][case / 72],
                scale: if case % 5 == 0 { Scale::Given(0.7) } else { Scale::Cv },
                prior: [
                    None,
                    Some(Prior::Gamma(2.0, 1.0)),
                    Some(Prior::LogNormal(0.0, 1.0)),
                    Some(Prior::InverseGamma(1.0, 1.0)),
                ][case % 7 % 4],
                geometry,
                ..Model::default()
            };
            let response = Response::new(data.clone(), model.mean).unwrap();
            let mut objective = Objective::new(&response, &model, Accuracy::FLOAT, &Watch::default());
            objective.noise_floor = if case % 11 < 4 { 0.05 } else { 0.0 }.into();
            let lengthscales = [0.4, 0.9][..model.lengthscale_count(2)].to_vec();
            let second =
                Correlation { kernel: Kernel::Matern(1.5), geometry, lengthscales: vec![0.2; lengthscales.len()] };
            let added = (case % 13 < 5).then_some(Term { variance: 0.3, form: Form::Kernel(second) });
            let main = Correlation { kernel, geometry, lengthscales };
            let base = Covariance { main, added: added.into_iter().collect(), nugget: 0.02 };
            let is_free = |own: &Parameter| own.role != Role::Order || (own.term, kernel) == (0, Kernel::Matern(1.1));
            let free = base.parameters().into_iter().map(|own| own.0).filter(is_free).collect();
            let space = Space::new(objective, base, free);
            let at = space.coordinates(&space.base);
            let exact = space.probe(&at, f64::INFINITY).unwrap().unwrap().gradient;
            let differenced = space.differences(&at, f64::INFINITY).unwrap().unwrap().gradient;
            for (a, b) in exact.iter().zip(&differenced) {
                assert!((a - b).abs() < 1e-5 * (1.0 + b.abs()), "case {case}: {exact:?} against {differenced:?}");
            }
        }
    }
}
