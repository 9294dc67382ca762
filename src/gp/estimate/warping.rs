//! Estimating a warp or a rotation together with the covariance's own parameters.
//!
//! Along each input the log slope is a line plus slower and slower cosines, in the rank of the input's distinct values.
//! Each coefficient has a normal prior, so the warp is shrunk towards none.

use std::f64::consts::PI;
use std::sync::Arc;

use super::objective::Objective;
use super::outcome::{Estimate, Status};
use super::retune::movable;
use super::space::Space;
use crate::gp::model::{Frame, Stretch, Warp};
use crate::gp::solver::Wanted;
use crate::gp::{Correlation, Error, Geometry, Response};
use crate::numeric::descent::{Ground, Surface, descend};
use crate::numeric::scan::Height;
use crate::numeric::{dot, spaced};

/// The prior sd of each shape in the log slope. Each of several inputs has only the first two.
const SIZES: [f64; 5] = [1.2, 0.6, 0.35, 0.25, 0.15];
const SHAPES_OF_SEVERAL: usize = 2;
const MOST_KNOTS: usize = 17;
/// With fewer distinct values there is hardly a bend for a warp to move. One input alone may have one fewer.
const FEWEST_LEVELS: usize = 4;
/// In prior sds.
const FURTHEST: f64 = 4.0;
const STEP: f64 = 1e-4;

pub struct Warped {
    pub warp: Arc<Warp>,
    pub frame: Frame,
    /// Its height leaves out the prior.
    pub estimate: Estimate,
    /// How many numbers the warp has, and minus the log of their prior density over that of no warp.
    pub coefficients: usize,
    pub strain: f64,
}

/// The parameters of `space`, then the coefficients along each input in turn.
struct Joint<'a> {
    space: Space<'a>,
    /// Each input that is warped, with its knots.
    knots: Vec<(usize, Vec<f64>)>,
    shapes: usize,
    /// Or else the rows to turn and stretch, with what their two axes are multiplied by first.
    turned: Option<(&'a Response, [f64; 2])>,
}

impl Joint<'_> {
    fn stretch(&self, index: usize, coefficients: &[f64]) -> Stretch {
        let (input, knots) = &self.knots[index];
        let shape = |k: usize, t: f64| SIZES[k] * if k == 0 { 2.0 * t - 1.0 } else { ((k + 1) as f64 * PI * t).cos() };
        let log_rate = |t: f64| coefficients.iter().enumerate().map(|(k, own)| own * shape(k, t)).sum();
        Stretch::new(*input, knots, &spaced(0.0, 1.0, knots.len()).into_iter().map(log_rate).collect::<Vec<f64>>())
    }

    fn warp(&self, coefficients: &[f64]) -> Arc<Warp> {
        Arc::new(Warp(coefficients.chunks(self.shapes).enumerate().map(|(k, own)| self.stretch(k, own)).collect()))
    }

    fn response(&self, coefficients: &[f64]) -> Response {
        match self.turned {
            Some((response, scales)) => turned(response, scales, coefficients),
            None => self.space.objective.response.clone().warped(self.warp(coefficients)),
        }
    }

    fn likeliest(&self, from: &Estimate, count: usize) -> Result<Option<Warped>, Error> {
        let space = &self.space;
        let start = [space.coordinates(&from.covariance), vec![0.0; count]].concat();
        let bounds = [space.bounds(), vec![(-FURTHEST, FURTHEST); count]].concat();
        let descent = if count == 0 { None } else { descend(self, &start, None, &bounds, space.tolerance())? };
        Ok(descent.map(|descent| {
            let (own, coefficients) = descent.at.split_at(space.free.len());
            let (prior, Response { warp, frame, .. }) = (dot(coefficients, coefficients), self.response(coefficients));
            let height = Height { value: descent.height.value - prior, ..descent.height };
            let estimate = Estimate { covariance: space.covariance(own), height, ..from.clone() };
            Warped { warp, frame, estimate, coefficients: count, strain: prior / 2.0 }
        }))
    }

    /// For a filter, whose likelihoods are cheap.
    fn by_differences(&self, own: &[f64], coefficients: &[f64], ceiling: f64) -> Probe {
        let response = self.response(coefficients);
        let space = Space { objective: self.space.objective.on(&response), ..self.space.clone() };
        let Some(Ground { height, mut gradient, .. }) = space.probe(own, ceiling)? else { return Ok(None) };
        for k in (0..coefficients.len()).filter(|_| height.value <= ceiling) {
            let moved = self.response(&nudged(coefficients, k));
            let Some(next) = self.space.objective.on(&moved).height(&space.covariance(own))? else { return Ok(None) };
            gradient.push((next.value - height.value) / STEP);
        }
        Ok(Some(Ground::new(height, gradient)))
    }

    /// For a dense solve, by the chain rule through each row's place.
    fn through_places(&self, own: &[f64], coefficients: &[f64], ceiling: f64) -> Probe {
        let (response, moved) = (self.response(coefficients), self.knots.iter().map(|own| own.0).collect::<Vec<_>>());
        let (objective, covariance) = (self.space.objective.on(&response), self.space.covariance(own));
        let Some(Ground { height, mut gradient, .. }) = objective.with_gradient(
            &covariance,
            Wanted { moved: &moved, ..Wanted::slopes(&self.space.free) },
            ceiling,
        )?
        else {
            return Ok(None);
        };
        let by_place = gradient.split_off(own.len().min(gradient.len()));
        for (index, (slopes, coefficients)) in
            by_place.chunks(response.len()).zip(coefficients.chunks(self.shapes)).enumerate()
        {
            let (x, w) = (response.data.points().input(moved[index]), response.timed.points().input(moved[index]));
            for k in 0..self.shapes {
                let stretch = self.stretch(index, &nudged(coefficients, k));
                let shifts: Vec<f64> = x.iter().zip(w).map(|(&x, w)| (stretch.at(x) - w) / STEP).collect();
                gradient.push(dot(slopes, &shifts));
            }
        }
        Ok(Some(Ground::new(height, gradient)))
    }
}

type Probe = Result<Option<Ground>, Error>;

fn nudged(coefficients: &[f64], k: usize) -> Vec<f64> {
    coefficients.iter().enumerate().map(|(index, own)| if index == k { own + STEP } else { *own }).collect()
}

impl Surface for Joint<'_> {
    type Error = Error;

    fn probe(&self, at: &[f64], ceiling: f64) -> Probe {
        let (own, coefficients) = at.split_at(self.space.free.len());
        let (prior, space) = (dot(coefficients, coefficients), &self.space);
        let found = match space.has_gradient() && !self.knots.is_empty() {
            true => self.through_places(own, coefficients, ceiling - prior)?,
            false => self.by_differences(own, coefficients, ceiling - prior)?,
        };
        Ok(found.map(|Ground { height, mut gradient, .. }| {
            gradient.iter_mut().skip(own.len()).zip(coefficients).for_each(|(slope, own)| *slope += 2.0 * own);
            Ground::new(Height { value: height.value + prior, ..height }, gradient)
        }))
    }
}

/// The likeliest warp of the objective's rows, with what is open in `from` moved to suit it. `None` if no input can
/// have one.
pub fn warp(objective: &Objective, from: &Estimate) -> Result<Option<Warped>, Error> {
    let data = &objective.response.data;
    let knots = |input: usize| {
        let is_idle = data.inputs() > 1
            && (from.statuses.get(input) == Some(&Status::Unbounded) || data.points().is_category(input));
        let levels = Some(data.levels(input))
            .filter(|levels| levels.len() >= FEWEST_LEVELS - usize::from(data.inputs() == 1) && !is_idle)?;
        let count = levels.len().min(MOST_KNOTS);
        Some((input, (0..count).map(|k| levels[k * (levels.len() - 1) / (count - 1)]).collect()))
    };
    let joint = Joint {
        space: movable(objective.clone(), from),
        knots: (0..data.inputs()).filter_map(knots).collect(),
        shapes: if data.inputs() == 1 { SIZES.len() } else { SHAPES_OF_SEVERAL },
        turned: None,
    };
    joint.likeliest(from, joint.knots.len() * joint.shapes)
}

/// Two axes scaled, and then stretched by exp [[a, b], [b, −a]], which is smooth in (a, b) where an angle would not be.
fn turned(response: &Response, scales: [f64; 2], coefficients: &[f64]) -> Response {
    let (a, b) = (coefficients[0], coefficients[1]);
    let size = a.hypot(b);
    let (even, odd) = (size.cosh(), if size == 0.0 { 1.0 } else { size.sinh() / size });
    let stretch =
        [[even + odd * a, odd * b], [odd * b, even - odd * a]].map(|row| [row[0] * scales[0], row[1] * scales[1]]);
    response.clone().framed(Frame {
        stretch: Some(stretch),
        geometry: Some(Geometry::Isotropic),
        ..response.frame.clone()
    })
}

/// The likeliest anisotropy of two inputs, at any angle. It starts from the lengthscales that `from` has along them.
pub fn rotation(objective: &Objective, from: &Estimate) -> Result<Option<Warped>, Error> {
    let main = &from.covariance.main;
    let (ratio, mut start) = ((main.lengthscale(1) / main.lengthscale(0)).sqrt(), from.clone());
    let scales = [ratio, 1.0 / ratio];
    start.covariance.main =
        Correlation { geometry: Geometry::Isotropic, lengthscales: vec![main.lengthscale(0) * ratio], ..*main };
    start.statuses.truncate(1);
    let flat = turned(objective.response, scales, &[0.0; 2]).flattened();
    let space = movable(objective.on(&flat), &start);
    Joint { space, knots: Vec::new(), shapes: 2, turned: Some((objective.response, scales)) }.likeliest(&start, 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gp::estimate::Noise;
    use crate::gp::{Accuracy, Covariance, Data, Kernel, Model, Points};
    use crate::numeric::scattered;
    use crate::numeric::watch::Watch;

    #[test]
    fn the_gradient_through_places_matches_differences() {
        let column = |seed: usize| (0..30).map(|row| scattered(seed + row)).collect::<Vec<_>>();
        let y = column(0).iter().zip(column(50)).map(|(u, v)| (6.0 * u * u).sin() + v).collect();
        let (data, model) =
            (Data::new(Points::new(vec![column(0), column(50)]).unwrap(), y).unwrap(), Model::default());
        let response = Response::new(Arc::new(data), model.mean).unwrap();
        for (kernel, geometry) in [(Kernel::Matern(1.5), Geometry::Product), (Kernel::Gaussian, Geometry::Radial)] {
            let covariance = Covariance::of(Correlation { kernel, geometry, lengthscales: vec![0.3, 0.8] }, 0.05);
            let from =
                Estimate::at(covariance, vec![Status::Found; 2], Noise::Found, Height { value: 0.0, error: 0.0 });
            let space = movable(Objective::new(&response, &model, Accuracy::FLOAT, &Watch::default()), &from);
            let (own, coefficients) = (space.coordinates(&from.covariance), [0.5, -0.3, -0.8, 0.2]);
            let joint = Joint {
                space,
                knots: (0..2).map(|input| (input, spaced(0.0, 1.0, 5))).collect(),
                shapes: 2,
                turned: None,
            };
            let exact = joint.through_places(&own, &coefficients, f64::INFINITY).unwrap().unwrap().gradient;
            let differenced = joint.by_differences(&own, &coefficients, f64::INFINITY).unwrap().unwrap().gradient;
            assert_eq!(exact.len(), 7);
            for (a, b) in exact.iter().zip(&differenced) {
                assert!((a - b).abs() < 2e-3 * (1.0 + b.abs()), "{exact:?} against {differenced:?}");
            }
        }
    }
}
