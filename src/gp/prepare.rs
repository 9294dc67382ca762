//! From data and a model to the problem that a fit solves.

use std::sync::Arc;

use super::resolution::resolution;
use super::{Data, Error, Model, Problem};
use crate::numeric::stats::quantile;

/// Equal replicates are copies if they are this many times as common as chance would make them, or nearly all there is.
const BEYOND_CHANCE: f64 = 4.0;
const NEARLY_ALL: f64 = 0.9;

/// The rows that repeat the one before them exactly, unless rounding or a common value explains that many.
///
/// Copies carry nothing on the noise, and would make every point look well predicted.
fn copies(data: &Data, repeats: &[usize]) -> Vec<usize> {
    let y = data.y();
    let (copies, differing): (Vec<usize>, Vec<usize>) = repeats.iter().partition(|&&row| y[row] == y[row - 1]);
    if copies.is_empty() || differing.is_empty() {
        return copies;
    }
    // Sorted replicates that lie d apart on a lattice of step q coincide about q/d of the time.
    let apart = quantile(differing.iter().map(|&row| y[row] - y[row - 1]).collect(), 0.5);
    // A value that is common, such as no rain, also recurs from one place to the next.
    let firsts: Vec<f64> = (0..data.len()).filter(|&row| !data.repeats(row)).map(|row| y[row]).collect();
    let recurring = firsts.windows(2).filter(|pair| pair[0] == pair[1]).count() as f64 / firsts.len() as f64;
    let share = copies.len() as f64 / repeats.len() as f64;
    let is_pasted = share > NEARLY_ALL && repeats.len() < BEYOND_CHANCE as usize * firsts.len();
    let is_beyond_rounding = is_pasted || share > BEYOND_CHANCE * resolution(y) / apart;
    if is_beyond_rounding && share > BEYOND_CHANCE * recurring { copies } else { Vec::new() }
}

/// Checks the model against the data, and counts once the rows that are copies of another. Returns their lines.
pub(crate) fn prepare(mut data: Arc<Data>, model: &Model) -> Result<(Problem, Vec<usize>), Error> {
    let repeats = data.repeated_rows();
    if data.len() - repeats.len() < 2 {
        return Err(Error::TooFewRows(data.len() - repeats.len()));
    }
    let conflict = repeats.iter().find(|&&row| data.y()[row] != data.y()[row - 1]);
    let copies = match (conflict, model.nugget) {
        (Some(&row), Some(0.0)) => {
            let (a, b) = (data.line(row - 1), data.line(row));
            return Err(Error::Conflict(a.min(b), a.max(b)));
        }
        (_, Some(0.0) | None) => copies(&data, &repeats),
        _ => Vec::new(),
    };
    let mut lines: Vec<usize> = copies.iter().map(|&row| data.line(row)).collect();
    lines.sort_unstable();
    if !copies.is_empty() {
        let kept: Vec<usize> = (0..data.len()).filter(|row| copies.binary_search(row).is_err()).collect();
        data = Arc::new(data.select(&kept));
    }
    model.check(&data)?;
    if (0..data.inputs()).map(|input| data.points().range(input)).any(|(low, high)| high - low > 1e290) {
        return Err(Error::Unsupported("an input spans more than 1e290; rescale it"));
    }
    Ok((Problem::new(data, model.mean)?, lines))
}
