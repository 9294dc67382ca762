//! Quasi-Newton descent in a box, for functions that may be out of reach in places.

use nalgebra::{DMatrix, DVector};

use super::scan::Height;

pub trait Surface {
    type Error;

    /// The height and gradient at `at`. If the height is above `ceiling` the gradient may be left empty.
    fn probe(&self, at: &[f64], ceiling: f64) -> Result<Option<(Height, Vec<f64>)>, Self::Error>;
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

/// No parameter moves by more than this in one step.
const LONGEST_STEP: f64 = 2.5;
const MOST_STEPS: usize = 200;

/// BFGS with the parameters that press on a face of the box held there.
/// It stops when a step promises, and the last has gained, less than `tolerance`.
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
    let Some((mut height, gradient)) = surface.probe(at.as_slice(), f64::INFINITY)? else {
        return Ok(None);
    };
    let mut gradient = DVector::from_vec(gradient);
    let fresh = |gradient: &DVector<f64>| DMatrix::identity(n, n) * gradient.amax().max(1e-3);
    let mut hessian = hessian.unwrap_or_else(|| fresh(&gradient));
    let (mut walls, mut gain) = (0, f64::INFINITY);
    for _ in 0..MOST_STEPS {
        let held =
            |i: usize| (at[i] <= bounds[i].0 && gradient[i] > 0.0) || (at[i] >= bounds[i].1 && gradient[i] < 0.0);
        let reduced =
            DMatrix::from_fn(n, n, |i, j| if held(i) || held(j) { f64::from(i == j) } else { hessian[(i, j)] });
        let downhill = DVector::from_fn(n, |i, _| if held(i) { 0.0 } else { -gradient[i] });
        let Some(mut direction) = reduced.cholesky().map(|factor| factor.solve(&downhill)) else {
            hessian = fresh(&gradient);
            continue;
        };
        let (promise, enough) = (direction.dot(&downhill), tolerance + height.noise());
        if !promise.is_finite() || promise < enough / 100.0 || (promise < enough && gain < enough) {
            break;
        }
        direction *= (LONGEST_STEP / direction.amax()).min(1.0);
        let mut accepted = None;
        let walls_before = walls;
        while accepted.is_none() && direction.dot(&downhill) > enough / 100.0 && walls < 12 {
            let next = inside(&at + &direction);
            let ceiling = height.value + 1e-4 * gradient.dot(&(&next - &at)).min(0.0);
            match surface.probe(next.as_slice(), ceiling)? {
                Some((lower, slope)) if lower.value <= ceiling => {
                    accepted = Some((next, lower, DVector::from_vec(slope)))
                }
                Some(_) => {}
                None => walls += 1,
            }
            direction *= 0.3;
        }
        let Some((next, lower, slope)) = accepted else { break };
        if walls == walls_before {
            walls = 0;
        }
        learn(&mut hessian, &(&next - &at), &(&slope - &gradient));
        gain = height.value - lower.value;
        (at, height, gradient) = (next, lower, slope);
    }
    Ok(Some(Descent { at: at.as_slice().to_vec(), height, blocked: walls > 0, hessian }))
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

        fn probe(&self, at: &[f64], _: f64) -> Result<Option<(Height, Vec<f64>)>, ()> {
            let (x, bend) = (at[0], at[1] - at[0] * at[0]);
            let height = Height { value: (1.0 - x).powi(2) + 100.0 * bend * bend, error: 0.0 };
            Ok(Some((height, vec![2.0 * (x - 1.0) - 400.0 * x * bend, 200.0 * bend])))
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
