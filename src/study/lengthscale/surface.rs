//! The objective over two lengthscales.

use ndarray::Array2;

use crate::gp::Accuracy;
use crate::gp::estimate::Objective;
use crate::numeric::spaced;
use crate::numeric::watch::Watch;
use crate::study::data::Subject;
use crate::study::{Cache, Error, Partial, Study};

/// log₁₀ λ of the first input and of the second, at the centres of the first and last cells.
pub const RANGES: [(f64, f64); 2] = [(-1.5, 1.0), (-1.5, 4.0)];
const CELLS: [usize; 2] = [21, 23];

#[derive(Clone, Debug, PartialEq)]
pub struct ObjectiveSurface(pub Subject);

impl Study for ObjectiveSurface {
    /// Indexed by the second input's λ, then the first's. NaN where not yet known or out of reach.
    type Output = Array2<f64>;

    fn run(&self, cache: &Cache, watch: &Watch, partial: Partial<Array2<f64>>) -> Result<Array2<f64>, Error> {
        let settled = self.0.settled(false, &cache.data, &watch.silent())?;
        let (response, base) = (&settled.response, &settled.covariance);
        let objective = Objective::new(response, &settled.model, Accuracy::VISIBLE, watch);
        let [first, second] = [0, 1].map(|input| spaced(RANGES[input].0, RANGES[input].1, CELLS[input]));
        let mut values = Array2::from_elem((second.len(), first.len()), f64::NAN);
        for (row, &v) in second.iter().enumerate() {
            watch.progress(row as f64 / second.len() as f64)?;
            let at = |&u: &f64| base.with_lengthscales(vec![10f64.powf(u), 10f64.powf(v)]);
            let scores =
                objective.each(&first.iter().map(at).collect::<Vec<_>>(), |covariance| objective.score(covariance))?;
            values
                .row_mut(row)
                .iter_mut()
                .zip(scores)
                .for_each(|(value, score)| *value = score.map_or(f64::NAN, |score| score.objective(response)));
            if response.len() > 16 {
                partial(values.clone());
            }
        }
        Ok(values)
    }

    fn is_quick(&self) -> bool {
        false
    }
}
