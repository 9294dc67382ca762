//! Quasi-Newton descent in a box, for functions that may be out of reach in places.

use nalgebra::{DMatrix, DVector};

use super::scan::Height;

/// A surface about one place.
pub struct Ground {
    pub height: Height,
    pub gradient: Vec<f64>,
    /// Something near the Hessian, without negative eigenvalues, if that is cheap.
    pub curvature: Option<DMatrix<f64>>,
}

impl Ground {
    pub fn new(height: Height, gradient: Vec<f64>) -> Self {
        Self { height, gradient, curvature: None }
    }
}

pub trait Surface {
    type Error;

    /// If the height is above `ceiling` the gradient may be left empty.
    fn probe(&self, at: &[f64], ceiling: f64) -> Result<Option<Ground>, Self::Error>;
}

#[derive(Clone, Debug)]
pub struct Descent {
    pub at: Vec<f64>,
    pub height: Height,
    /// Stopped, still going down, where the function could no longer be computed.
    pub blocked: bool,
    /// The Hessian as learnt on the way, to start a like descent with.
    pub hessian: DMatrix<f64>,
}

/// No parameter moves by more than this in one step, or twice this down a straight slope.
const LONGEST_STEP: f64 = 2.5;
const MOST_STEPS: usize = 200;
/// Once a step gains less than this, the steps themselves say more of the Hessian than a surface's curvature does.
const NEAR: f64 = 0.3;

/// Newton steps on the surface's curvature or else BFGS, with the parameters that press on a face of the box held there.
/// It stops when a step promises less than `tolerance` and, without a curvature, the last has gained as little.
pub fn descend<S: Surface>(
    surface: &S,
    start: &[f64],
    hessian: Option<DMatrix<f64>>,
    bounds: &[(f64, f64)],
    tolerance: f64,
) -> Result<Option<Descent>, S::Error> {
    let n = start.len();
    let inside = |at: DVector<f64>| DVector::from_fn(n, |i, _| at[i].min(bounds[i].1).max(bounds[i].0));
    let mut at = inside(DVector::from_column_slice(start));
    let Some(Ground { mut height, gradient, curvature }) = surface.probe(at.as_slice(), f64::INFINITY)? else {
        return Ok(None);
    };
    let (mut gradient, is_informed) = (DVector::from_vec(gradient), curvature.is_some());
    let fresh = |gradient: &DVector<f64>| DMatrix::identity(n, n) * gradient.amax().max(1e-3);
    let mut hessian = curvature.or(hessian).unwrap_or_else(|| fresh(&gradient));
    let (mut walls, mut gain, mut longest) = (0, f64::INFINITY, LONGEST_STEP);
    for _ in 0..MOST_STEPS {
        let leaves = |i: usize, way: f64| (at[i] <= bounds[i].0 && way < 0.0) || (at[i] >= bounds[i].1 && way > 0.0);
        let held = |i: usize| leaves(i, -gradient[i]);
        let downhill = DVector::from_fn(n, |i, _| if held(i) { 0.0 } else { -gradient[i] });
        let direction = match is_informed {
            true => damped(&hessian, &downhill, &held, longest).and_then(|first| {
                if (0..n).any(|i| leaves(i, first[i])) {
                    damped(&hessian, &downhill, &|i| held(i) || leaves(i, first[i]), longest)
                } else {
                    Some(first)
                }
            }),
            false => newton(&hessian, &downhill, &held, 0.0),
        };
        let Some(mut direction) = direction else {
            hessian = fresh(&gradient);
            continue;
        };
        let (promise, enough) = (direction.dot(&downhill), tolerance + height.noise());
        let is_trusted = gain < enough || is_informed;
        if !promise.is_finite() || promise < enough / 100.0 || (promise < enough && is_trusted) {
            break;
        }
        direction *= (longest / direction.amax()).min(1.0);
        let mut accepted = None;
        let walls_before = walls;
        while accepted.is_none() && direction.dot(&downhill) > enough / 100.0 && walls < 12 {
            let next = inside(&at + &direction);
            let ceiling = height.value + 1e-4 * gradient.dot(&(&next - &at)).min(0.0);
            match surface.probe(next.as_slice(), ceiling)? {
                Some(ground) if ground.height.value <= ceiling => accepted = Some((next, ground)),
                Some(_) => {}
                None => walls += 1,
            }
            direction *= 0.3;
        }
        let Some((next, Ground { height: lower, gradient: slope, curvature })) = accepted else { break };
        if walls == walls_before {
            walls = 0;
        }
        let (slope, step) = (DVector::from_vec(slope), &next - &at);
        let change = &slope - &gradient;
        gain = height.value - lower.value;
        let is_straight = is_informed && step.amax() > longest / 2.0 && gain > 0.7 * promise.max(1.0);
        longest = if is_straight { 2.0 * LONGEST_STEP } else { LONGEST_STEP };
        match curvature.filter(|_| gain > NEAR) {
            // The step shows whether the curvature has the right size.
            Some(curvature) => {
                hessian = &curvature * (step.dot(&change) / step.dot(&(&curvature * &step))).clamp(0.65, 3.0)
            }
            None => learn(&mut hessian, &step, &change),
        }
        (at, height, gradient) = (next, lower, slope);
    }
    Ok(Some(Descent { at: at.as_slice().to_vec(), height, blocked: walls > 0, hessian }))
}

type Held<'a> = &'a dyn Fn(usize) -> bool;

/// (H + damping·I)⁻¹·downhill in the parameters that are not held.
fn newton(hessian: &DMatrix<f64>, downhill: &DVector<f64>, held: Held, damping: f64) -> Option<DVector<f64>> {
    let (n, unit) = (downhill.len(), |i: usize, j: usize| f64::from(i == j));
    let entry = |i, j| if held(i) || held(j) { unit(i, j) } else { hessian[(i, j)] + damping * unit(i, j) };
    let downhill = DVector::from_fn(n, |i, _| if held(i) { 0.0 } else { downhill[i] });
    DMatrix::from_fn(n, n, entry).cholesky().map(|factor| factor.solve(&downhill))
}

/// Levenberg's step: with the least damping that keeps it short, so that a flat parameter does not stall the others.
fn damped(hessian: &DMatrix<f64>, downhill: &DVector<f64>, held: Held, longest: f64) -> Option<DVector<f64>> {
    let dampings = (-15..=3).map(|power| (downhill.amax() * 2f64.powi(power)).max(f64::MIN_POSITIVE));
    let mut steps = [0.0].into_iter().chain(dampings).filter_map(|damping| newton(hessian, downhill, held, damping));
    steps.find(|step| step.amax() <= longest)
}

/// The BFGS update, with Powell's damping to keep the Hessian positive definite.
fn learn(hessian: &mut DMatrix<f64>, step: &DVector<f64>, change: &DVector<f64>) {
    let expected = &*hessian * step;
    let (assumed, seen) = (step.dot(&expected), step.dot(change));
    if assumed > 0.0 && seen.is_finite() {
        let trust = if seen >= 0.1 * assumed { 1.0 } else { 0.9 * assumed / (assumed - seen) };
        let change = change * trust + &expected * (1.0 - trust);
        *hessian += &change * change.transpose() / step.dot(&change) - &expected * expected.transpose() / assumed;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Rosenbrock;

    impl Surface for Rosenbrock {
        type Error = ();

        fn probe(&self, at: &[f64], _: f64) -> Result<Option<Ground>, ()> {
            let (x, bend) = (at[0], at[1] - at[0] * at[0]);
            let height = Height { value: (1.0 - x).powi(2) + 100.0 * bend * bend, error: 0.0 };
            Ok(Some(Ground::new(height, vec![2.0 * (x - 1.0) - 400.0 * x * bend, 200.0 * bend])))
        }
    }

    #[test]
    fn a_curved_valley_is_followed_to_its_floor_or_to_the_box() {
        for (right, x) in [(5.0, 1.0), (0.5, 0.5)] {
            let found =
                descend(&Rosenbrock, &[-1.2, 1.0], None, &[(-5.0, right), (-5.0, 5.0)], 1e-12).unwrap().unwrap();
            assert!((found.at[0] - x).abs() < 1e-4 && (found.at[1] - x * x).abs() < 1e-4, "{found:?}");
        }
    }
}
