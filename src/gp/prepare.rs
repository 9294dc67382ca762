//! From data and a model to the problem that a fit solves.

use std::sync::Arc;

use super::{Data, Error, Model, Problem};

/// Checks the model against the data, and counts once the rows that only repeat another. Returns their lines.
///
/// Replicates that never differ carry nothing on the noise, and would make every point look well predicted.
pub(crate) fn prepare(mut data: Arc<Data>, model: &Model) -> Result<(Problem, Vec<usize>), Error> {
    let mut repeats = data.repeated_rows();
    if data.len() - repeats.len() < 2 {
        return Err(Error::TooFewRows(data.len() - repeats.len()));
    }
    let conflict = repeats.iter().find(|&&row| data.y()[row] != data.y()[row - 1]);
    match (conflict, model.nugget) {
        (Some(&row), Some(0.0)) => {
            let (a, b) = (data.line(row - 1), data.line(row));
            return Err(Error::Conflict(a.min(b), a.max(b)));
        }
        (None, Some(0.0) | None) => {}
        _ => repeats.clear(),
    }
    let mut lines: Vec<usize> = repeats.iter().map(|&row| data.line(row)).collect();
    lines.sort_unstable();
    if !repeats.is_empty() {
        data = Arc::new(data.select(&(0..data.len()).filter(|&row| !data.repeats(row)).collect::<Vec<_>>()));
    }
    model.check(&data)?;
    if (0..data.inputs()).map(|input| data.points().range(input)).any(|(low, high)| high - low > 1e290) {
        return Err(Error::Unsupported("an input spans more than 1e290; rescale it"));
    }
    Ok((Problem::new(data, model.mean)?, lines))
}
