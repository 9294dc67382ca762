//! Finding a short lengthscale that a descent has passed over, from the trace that it leaves in the residuals.
//!
//! Under a fitting kernel, neighbours that are left out are missed on opposite sides. If they are missed on the same
//! side, there is structure at their distance that the fit has taken for noise.

use super::space::Space;
use super::starts::{lowest, with_short};
use crate::gp::error::within_reach;
use crate::gp::model::Parameter;
use crate::gp::ruler::Ruler;
use crate::gp::{Covariance, Error, Posterior};
use crate::numeric::descent::Descent;
use crate::numeric::scan::Height;
use crate::numeric::{dot, spaced};

/// A correlation of neighbours counts from this many standard errors.
const BEYOND_CHANCE: f64 = 3.0;
const MOST_ROUNDS: usize = 3;
const RUNGS: usize = 4;
/// A start that is this far behind for each row, with errors nearly three times as large, has found nothing.
const HANDICAP: f64 = 2.0;

/// The lengthscales, one or all, along which neighbouring residuals agree most, if that is beyond chance.
fn suspects(space: &Space, covariance: &Covariance) -> Result<Option<Vec<usize>>, Error> {
    let (response, watch) = (space.objective.response, space.objective.watch.silent());
    let left_out = Posterior::new(response, covariance, space.objective.accuracy, &watch)?.leave_one_out(&watch);
    let Some(z) = within_reach(left_out)?.map(|checked| checked.value.z) else { return Ok(None) };
    let (points, ruler) = (response.data.points(), Ruler::new(&response.data));
    let standard_error = dot(&z, &z) / (z.len() as f64).sqrt();
    let along = |input: usize| {
        let mut rows: Vec<usize> = (0..z.len()).collect();
        rows.sort_by(|&a, &b| points.input(input)[a].total_cmp(&points.input(input)[b]));
        (rows.windows(2).map(|pair| z[pair[0]] * z[pair[1]]).sum::<f64>(), vec![covariance.main.slot(input)])
    };
    let nearest = |row: usize| {
        let squares = ruler.squares(points, &points.point(row));
        (0..z.len()).filter(|&other| squares[other] > 0.0).min_by(|&a, &b| squares[a].total_cmp(&squares[b]))
    };
    // Nearest neighbours are mostly mutual, so that many of these pairs count twice.
    let all_round = (0..z.len()).filter_map(|row| Some(z[row] * z[nearest(row)?])).sum::<f64>() / 2f64.sqrt();
    let strongest = (0..points.inputs()).map(along).chain([(all_round, space.free_slots())]);
    let strongest = strongest.max_by(|a, b| a.0.total_cmp(&b.0));
    Ok(strongest.filter(|found| found.0 > BEYOND_CHANCE * standard_error).map(|found| found.1))
}

/// Descends again from short lengthscales for as long as the residuals call for them and that gains.
pub fn escape(space: &Space, mut best: Descent) -> Result<Descent, Error> {
    for _ in 0..MOST_ROUNDS {
        let found = space.covariance(&best.at);
        let is_free = |slots: &Vec<usize>| slots.iter().all(|&slot| space.free.contains(&Parameter::lengthscale(slot)));
        let Some(slots) = suspects(space, &found)?.filter(is_free) else { break };
        let finest = (space.rows() as f64).powf(-1.0 / slots.len() as f64).min(0.05);
        let shares = spaced(finest.ln(), 0.2f64.ln(), RUNGS);
        let ladder = shares.iter().flat_map(|share| with_short(space, &found, &slots, share.exp()));
        let Some(start) = lowest(space, ladder.collect(), 1)?.pop() else { break };
        let is_hopeful = |height: Height| height.value < best.height.value + HANDICAP * space.rows() as f64;
        if !space.objective.height(&start)?.is_some_and(is_hopeful) {
            break;
        }
        match space.descend_from(&start, None)? {
            Some(descent) if descent.height.value < best.height.value - 1.0 => best = descent,
            _ => break,
        }
    }
    Ok(best)
}
