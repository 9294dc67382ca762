//! Forecasts from many origins in one forward pass.

use super::state::{State, residual};
use super::step::{Process, Steps};
use crate::gp::Problem;
use crate::gp::solver::{Forecast, SoFar};

/// See [`crate::gp::solver::Solver::forecasts`].
pub fn forecasts<const D: usize>(problem: &Problem, process: Process<1>, asked: &[(usize, usize)]) -> Vec<Forecast> {
    let (x, y) = (problem.data.x(), &problem.values);
    let (mut state, mut steps) = (State::<D, 2, 1>::at_origin(process.rate.is_some()), Steps::new(process, x));
    let (mut seen, mut sums) = (0, SoFar::default());
    let forecast = |&(known, row): &(usize, usize)| {
        for n in seen..known {
            if let Some(step) = steps.arriving_at(n) {
                state.advance(&step);
            }
            let (value, rise) = residual(problem, 0.0, n);
            let innovation = state.observe(value, rise, process.nugget);
            sums.add(innovation.misses.map(|miss| miss.get() * innovation.precision.get().sqrt()));
        }
        seen = known;
        let mut later = state;
        later.advance(&process.step(x[row] - x[known - 1]));
        let innovation = later.observe(residual(problem, 0.0, row).0, y[row] - y[known - 1], process.nugget);
        sums.forecast(problem, innovation.misses.map(|miss| miss.get()), innovation.variance.get())
    };
    asked.iter().map(forecast).collect()
}
