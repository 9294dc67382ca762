//! One free parameter: a scan of its whole range.

use std::f64::consts::LN_10;

use super::moves::try_move;
use super::noise::ALL_NOISE;
use super::outcome::{Estimate, Noise, Status};
use super::space::Space;
use crate::gp::model::Parameter;
use crate::gp::sizes::FEW_ROWS;
use crate::gp::{Covariance, Criterion, Error, solver};
use crate::numeric::scan::{Minimum, Scan, Whereabouts};

/// ln 10³⁰⁰: about as far as a double goes.
const FARTHEST: f64 = 690.0;
/// A kernel that falls by less than this across the data.
const FLAT: f64 = 1e-80;

fn minimise(
    space: &Space,
    range: (f64, f64),
    limits: (f64, f64),
    bound: Option<f64>,
) -> Result<(Minimum, Estimate), Error> {
    let batch = if space.objective.has_lanes(&space.base) { 2 * solver::lanes(&space.base) } else { 2 };
    let inside = |(low, high): (f64, f64)| (low.clamp(-FARTHEST, FARTHEST), high.clamp(-FARTHEST, FARTHEST));
    let is_very_smooth = space.base.main.kernel.smoothness() > 3.0;
    let points_a_decade = match space.free[..] {
        // The nugget enters as ln(eigenvalue + η), which has no feature narrower than 1 in ln η.
        [Parameter::NUGGET] if !space.is_markov() => 2.0,
        // A very smooth kernel can have a narrow valley where it starts to resolve the data's rounding.
        _ if is_very_smooth && space.rows() <= FEW_ROWS => 10.0,
        _ => 4.0,
    };
    // Past the usual gap, a very smooth kernel that must pass through roughness only does worse as λ grows.
    let is_profiled = space.objective.given_scale().is_none() && space.objective.model.criterion == Criterion::Ml;
    let interpolates = space.base.nugget == 0.0 && space.free != [Parameter::NUGGET] && space.spacings.len() == 1;
    let hopeless = (is_very_smooth && is_profiled && interpolates)
        .then(|| (space.spacings[0].median.ln(), 1000.0 + 30.0 * space.rows() as f64));
    let scan = Scan { range: inside(range), points_a_decade, limits: inside(limits), bound, hopeless, batch };
    let heights =
        |at: &[f64]| space.objective.heights(&at.iter().map(|&t| space.covariance(&[t])).collect::<Vec<Covariance>>());
    let minimum =
        scan.minimise(heights)?.filter(|minimum| minimum.height.value.is_finite()).ok_or(Error::BeyondPrecision)?;
    Ok((
        minimum,
        Estimate { resolution: minimum.resolution, ..space.estimate(space.covariance(&[minimum.at]), minimum.height) },
    ))
}

pub fn lengthscale(space: &Space, slot: usize) -> Result<Estimate, Error> {
    let (model, spacing, nugget) = (space.objective.model, space.spacings[slot], space.base.nugget);
    let roughness = space.base.main.kernel.smoothness().min(1.0);
    // Without a nugget the objective has one minimum at most once λ is well past the span.
    // With one, it keeps changing until the kernel's contrast has sunk below the noise.
    let drowned = if nugget > 0.0 { (space.rows() as f64 / nugget).ln().max(0.0) / (2.0 * roughness) } else { 0.0 };
    let mut range = ((spacing.least / 20.0).ln(), (spacing.span * 30.0).ln() + drowned.min(100.0));
    if let Some(prior) = model.prior {
        range = (range.0.min(prior.log_centre() - 2.0), range.1.max(prior.log_centre() + 2.0));
    }
    // With σ² estimated only differences in the last digit of y can turn the objective further out than this.
    let far = if model.scale.given().is_some() { FARTHEST } else { range.1 + LN_10 * (10.0 + 30.0 / roughness) };
    let (minimum, mut estimate) = minimise(space, range, (range.0 - 60.0, far), model.max_lengthscale.map(f64::ln))?;
    estimate.statuses[slot] = match minimum.place {
        Whereabouts::Inside => Status::Found,
        Whereabouts::Low => Status::Vanishing,
        // With σ² given and no noise, only constant data have no minimum, and those are known beforehand.
        Whereabouts::High if minimum.at >= FARTHEST && nugget == 0.0 => Status::BeyondPrecision,
        Whereabouts::High => Status::Unbounded,
        Whereabouts::Bound => Status::AtBound,
        Whereabouts::Wall => Status::BeyondPrecision,
    };
    if let Some(bound) = model.max_lengthscale.filter(|_| minimum.place == Whereabouts::Bound) {
        estimate.covariance.main.lengthscales[slot] = bound;
    }
    Ok(estimate)
}

/// Any nugget that a scan reaches drowns such a kernel. So y is noise about a constant or, if it is not rounded, may
/// have no noise at all.
fn under_a_flat_kernel(space: &Space) -> Result<Estimate, Error> {
    let noisy = space.base.with_nugget(ALL_NOISE);
    let height = space.objective.height(&noisy)?.ok_or(Error::BeyondPrecision)?;
    let mut estimate = Estimate { noise: Noise::Everything, ..space.estimate(noisy, height) };
    if space.objective.noise_floor.is_zero() && try_move(space, &mut estimate, space.base.with_nugget(0.0))? {
        estimate.noise = Noise::Found;
    }
    Ok(estimate)
}

pub fn nugget(space: &Space) -> Result<Estimate, Error> {
    let (base, spacing) = (&space.base, space.spacings[0]);
    let power = 2.0 * base.main.kernel.smoothness().min(3.0);
    // The kernel's variance across one gap and across the data. A Brownian nugget has the units of x.
    let (local, overall) = match base.main.lengthscales.first() {
        Some(lengthscale) => ((power * (spacing.median / lengthscale).ln()).clamp(-80.0, 0.0), 0.0),
        None => (power * spacing.median.ln(), power * spacing.span.ln()),
    };
    if base.main.kernel.is_stationary() && space.contrast(base) < FLAT && space.objective.given_scale().is_none() {
        return under_a_flat_kernel(space);
    }
    let least = space.float_nugget().max(space.rounding_nugget()).ln();
    let range = ((local - 8.0).max(least), (overall + 8.0).max(least + 3.0));
    let (minimum, mut estimate) = minimise(space, range, ((range.0 - 80.0).max(least), range.1 + 200.0), None)?;
    if minimum.place == Whereabouts::High && space.objective.given_scale().is_none() {
        estimate.noise = Noise::Everything;
        return Ok(estimate);
    }
    super::nugget::settle_nugget(space, &mut estimate)?;
    Ok(estimate)
}
