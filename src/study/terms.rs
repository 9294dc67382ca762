//! Each term of a fit by itself along a slice, and what they leave over.

use super::band::Slice;
use super::data::Fitted;
use super::grid::Grid;
use super::{Cache, Error, Partial, Study};
use crate::gp::model::Form;
use crate::numeric::scattered;
use crate::numeric::stats::band_multiplier;
use crate::numeric::watch::Watch;

const MOST_ROWS: usize = 2500;
/// Of a season with more cycles in view than the first, only the second many are drawn.
const MOST_CYCLES: f64 = 5.0;
pub const LATEST_CYCLES: f64 = 3.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Decompose(pub Slice);

/// One term's posterior, on the scale on which y is modelled.
#[derive(Clone, Debug)]
pub struct Strand {
    pub range: (f64, f64),
    /// x, lower edge, mean and upper edge.
    pub curve: Vec<[f64; 4]>,
}

#[derive(Clone, Debug)]
pub struct Decomposition {
    pub range: (f64, f64),
    /// The main term first. There are none where the band collapses.
    pub strands: Vec<Strand>,
    /// x, and y less every term's mean. Of very many rows, a scattered sample.
    pub left_over: Vec<(f64, f64)>,
}

impl Decompose {
    fn strands(&self, fitted: &Fitted, range: (f64, f64), watch: &Watch) -> Result<Vec<Strand>, Error> {
        let (grid, multiplier) = (Grid::new(fitted, range, &[]), band_multiplier(self.0.subject.model.level));
        let curves = fitted.fit.term_curves(&self.0.points(fitted, &grid.places)?, watch)?;
        let strand = |own: &crate::gp::fit::TermCurve| {
            let each = grid.places.iter().zip(own.means.iter().zip(&own.sds));
            let curve = each.map(|(&x, (&mean, sd))| [x, mean - multiplier * sd, mean, mean + multiplier * sd]);
            Strand { range, curve: grid.drawn(curve.collect()) }
        };
        Ok(curves.iter().map(strand).collect())
    }

    fn left_over(&self, fitted: &Fitted, range: (f64, f64), watch: &Watch) -> Result<Vec<(f64, f64)>, Error> {
        let (fit, data) = (&fitted.fit, fitted.fit.data());
        let x = data.points().input(self.0.input(fitted));
        let mut rows: Vec<usize> =
            (0..data.len()).filter(|&row| (range.0..=range.1).contains(&x[row]) && !data.is_slope(row)).collect();
        let share = MOST_ROWS as f64 / rows.len() as f64;
        rows.retain(|&row| scattered(row) < share);
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let curves = fit.term_curves(&data.points().select(&rows), watch)?;
        let explained = |index: usize| curves.iter().map(|curve| curve.means[index]).sum::<f64>();
        let left = |(index, &row): (usize, &usize)| (x[row], fit.transform().apply(data.y()[row]) - explained(index));
        Ok(rows.iter().enumerate().map(left).collect())
    }
}

impl Study for Decompose {
    type Output = Decomposition;

    fn run(&self, cache: &Cache, watch: &Watch, _: Partial<Decomposition>) -> Result<Decomposition, Error> {
        let fitted = self.0.subject.fitted(&cache.data, &watch.part(0.0, 0.2))?;
        let range = self.0.range(&fitted)?;
        let mut strands = self.strands(&fitted, range, &watch.part(0.2, 0.6))?;
        for (term, (strand, form)) in strands.iter_mut().zip(fitted.fit.covariance().forms()).enumerate() {
            if let Form::Season(season) = form
                && range.1 - range.0 > MOST_CYCLES * season.period
            {
                let width = LATEST_CYCLES * season.period;
                let end = fitted.fit.data().points().range(0).1.max(range.0 + width).min(range.1);
                *strand = self.strands(&fitted, (end - width, end), &watch.silent())?.swap_remove(term);
            }
        }
        Ok(Decomposition { range, strands, left_over: self.left_over(&fitted, range, &watch.part(0.6, 1.0))? })
    }

    fn is_quick(&self) -> bool {
        self.0.subject.fits_quickly()
    }
}
