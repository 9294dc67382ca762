//! Holding out what a prediction at each reach would lack: its own place, a block around it, or all beyond an edge.

use super::checks::onward;
use super::held_out::serial_dependence;
use super::splits::Edge;
use super::territory::{Territory, nearest_along};
use super::{Finding, HeldOut, Verdict, finding, splits};
use crate::gp::error::within_reach;
use crate::gp::fit::Calibration;
use crate::gp::fit::{Direction, FURTHEST_AHEAD, LADDER, Lead};
use crate::gp::fit::{Fold, Miss};
use crate::gp::{Data, Error, Fit};
use crate::numeric::extent;
use crate::numeric::stats::quantile;
use crate::numeric::watch::Watch;

/// A block along one input takes at most this share of the span.
const WIDEST_GAP: f64 = 0.2;
/// With fewer places, parameters are so uncertain that bands which passed every test here held far too little ahead,
/// even on data from the fitted family.
const FEWEST_TO_GO_AHEAD: usize = 75;
/// A test needs this many rows to be one.
const FEWEST_ROWS: usize = 5;

/// Rows held out at up to one distance from the rest.
pub struct Test {
    pub distance: f64,
    pub direction: Option<Direction>,
    /// Among several inputs, those that it went past, unless it went past all.
    pub edges: Vec<Edge>,
    pub held_out: HeldOut,
}

impl Test {
    pub fn new(distance: f64, held_out: HeldOut) -> Self {
        Self { distance, direction: None, edges: Vec::new(), held_out }
    }
}

pub struct Examiner<'a> {
    pub fit: &'a Fit,
    pub calibration: &'a Calibration,
    pub territory: &'a Territory,
}

/// Each row or place predicted from all the others. Without `ends`, a series' end rows are left out of it.
pub fn between(fit: &Fit, calibration: &Calibration, ends: bool) -> HeldOut {
    /// Across several inputs the rows have no order in which to measure it; this is its size on fitted kernels.
    const DEPENDENCE: f64 = 2.0;
    let data = fit.data();
    let skipped = usize::from(!ends && data.inputs() == 1 && data.len() > 2);
    let mut misses = fit.places_left_out();
    misses.retain(|miss| (skipped..data.len() - skipped).contains(&miss.row));
    let mut held_out = HeldOut::of_misses(data, misses.into_iter().map(|miss| (miss, calibration.places.of(miss.row))));
    let dependence = if data.inputs() == 1 { serial_dependence(&held_out.each(|row| row.z)) } else { DEPENDENCE };
    held_out.independent = held_out.independent.min(held_out.len() as f64 / dependence);
    held_out
}

/// How often a curve turns back by a third of its range.
fn turns(curve: &[f64]) -> usize {
    let swing = extent(curve.iter().copied()).map_or(0.0, |(low, high)| (high - low) / 3.0);
    let (mut low, mut high, mut legs) = (f64::INFINITY, f64::NEG_INFINITY, Vec::new());
    for &value in curve {
        (low, high) = (low.min(value), high.max(value));
        if high - low > swing {
            legs.push(value == high);
            (low, high) = (value, value);
        }
        // A leg that goes on moves the point from which a turn counts.
        match legs.last() {
            Some(true) if value == high => low = value,
            Some(false) if value == low => high = value,
            _ => {}
        }
    }
    legs.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

impl Examiner<'_> {
    fn data(&self) -> &Data {
        self.fit.data()
    }

    /// The misses of these folds, each row in the block that `block` gives.
    fn hold_out(&self, folds: &[Fold], block: impl Fn(usize) -> usize, watch: &Watch) -> Result<HeldOut, Error> {
        let misses = self.fit.misses(folds, watch)?;
        Ok(HeldOut::of_misses(self.data(), misses.into_iter().flatten().map(|miss| (miss, block(miss.row)))))
    }

    /// Keeps in `fold.asked` the rows for which `measure` gives a distance from the remaining data, and returns those.
    fn measure(&self, fold: &mut Fold, measure: impl Fn(&[f64]) -> Option<f64>) -> Vec<f64> {
        // The evidence lies in the blocks, so a sample of their rows will do. One by rank of y suits any order of columns.
        let (points, y) = (self.data().points(), self.data().y());
        let most = if self.fit.is_markov() {
            3000
        } else if self.fit.neighbours().is_some() {
            1500 / points.inputs()
        } else {
            150
        };
        fold.asked.sort_by(|&a, &b| y[a].total_cmp(&y[b]));
        let (rows, count) = (fold.asked.len(), fold.asked.len().min(most));
        fold.asked = (0..count).map(|k| fold.asked[(2 * k + 1) * rows / (2 * count)]).collect();
        fold.asked.sort_unstable();
        let distances;
        (fold.asked, distances) =
            fold.asked.iter().filter_map(|&row| Some((row, measure(&points.point(row))?))).unzip();
        distances
    }

    pub fn gaps(&self, watch: &Watch) -> Result<Vec<Test>, Error> {
        let tests = if self.data().inputs() == 1 { self.stretches(watch)? } else { vec![self.blocks(watch)?] };
        Ok(tests.into_iter().filter(|test| test.held_out.len() >= FEWEST_ROWS).collect())
    }

    /// Every third stretch in turn, from the width of the data's own widest gap down.
    fn stretches(&self, watch: &Watch) -> Result<Vec<Test>, Error> {
        const FOLDS: usize = 3;
        const MOST_WIDTHS: usize = 3;
        let (x, near) = (self.data().x(), self.territory.near);
        let mut width = (2.1 * self.territory.hollow).max(6.0 * near).min(WIDEST_GAP * (x[x.len() - 1] - x[0]));
        let mut tests: Vec<Test> = Vec::new();
        while width > 2.0 * near && tests.len() < MOST_WIDTHS && (tests.is_empty() || width > 5.0 * near) {
            let stretch = splits::stretches(x, &self.calibration.places, width);
            let count = if stretch[x.len() - 1] > 1000 { 1 } else { FOLDS };
            let (mut folds, mut furthest) = (Vec::new(), 0.0f64);
            for turn in 0..count {
                let mut fold = Fold::of(x.len(), |row| stretch[row] % FOLDS == turn);
                let kept: Vec<f64> = fold.kept(x.len()).into_iter().map(|row| x[row]).collect();
                let distances = self.measure(&mut fold, |at| {
                    let is_among = *kept.first()? < at[0] && at[0] < *kept.last()?;
                    Some(nearest_along(&kept, at[0])).filter(|&distance| is_among && distance > near)
                });
                furthest = distances.into_iter().fold(furthest, f64::max);
                folds.extend((!fold.asked.is_empty()).then_some(fold));
            }
            let held_out = self.hold_out(&folds, |row| stretch[row], &watch.step(tests.len(), MOST_WIDTHS))?;
            let test = Test::new(furthest.min(width / 2.0), held_out);
            tests.extend((test.held_out.len() >= FEWEST_ROWS).then_some(test));
            width /= LADDER;
        }
        Ok(tests)
    }

    /// Every fourth block in turn, of the smallest that reach as far as a place inside the data's box can be.
    fn blocks(&self, watch: &Watch) -> Result<Test, Error> {
        const FOLDS: usize = 4;
        const FEWEST_BLOCKS: usize = 8;
        let (points, Calibration { places, ruler, .. }) = (self.data().points(), self.calibration);
        let mut count = (places.count / 8).next_power_of_two().max(FEWEST_BLOCKS);
        // Among many places, blocks that are plainly too small are not tried.
        while count > 256 && (count as f64).powf(-1.0 / points.inputs() as f64) < self.territory.emptiest / 2.0 {
            count /= 4;
        }
        loop {
            let block = splits::blocks(points, places, ruler, count);
            let mut folds: Vec<Fold> =
                (0..FOLDS).map(|turn| Fold::of(points.len(), |row| block[row] % FOLDS == turn)).collect();
            let survey = self.territory.survey();
            let measured = |(turn, fold): (usize, &mut Fold)| {
                self.measure(fold, |at| {
                    Some(survey?.nearest_of(at, |row| block[row] % FOLDS != turn)).filter(|own| own.is_finite())
                })
            };
            let distances: Vec<Vec<f64>> = folds.iter_mut().enumerate().map(measured).collect();
            let [median, distance] = [0.5, 1.0].map(|share| quantile(distances.concat(), share));
            if distance < self.territory.emptiest && count > FEWEST_BLOCKS {
                count = (count / 4).max(FEWEST_BLOCKS);
                continue;
            }
            // Among many inputs few rows are further than `near` from the rest, so the further half always counts.
            let least = self.territory.near.min(median * (1.0 - 1e-9));
            for (fold, distances) in folds.iter_mut().zip(distances) {
                fold.asked =
                    fold.asked.iter().zip(distances).filter(|pair| pair.1 > least).map(|pair| *pair.0).collect();
            }
            return Ok(Test::new(distance, self.hold_out(&folds, |row| block[row], watch)?));
        }
    }

    pub fn ahead(&self, watch: &Watch) -> Result<Vec<Test>, Error> {
        let mut tests = Vec::new();
        if !self.data().is_series() {
            tests.extend(self.outskirts(watch)?);
        } else if self.calibration.matched.is_none() {
            tests.extend(within_reach(self.forecasts(Direction::Forwards, &watch.step(0, 2)))?.into_iter().flatten());
            if !self.fit.has_origin() {
                tests.extend(
                    within_reach(self.forecasts(Direction::Backwards, &watch.step(1, 2)))?.into_iter().flatten(),
                );
            }
        }
        Ok(tests.into_iter().filter(|test| test.held_out.len() >= FEWEST_ROWS).collect())
    }

    /// A sign in a series' one-step errors that its forecasts will fail.
    pub fn omen(&self, is_rounding: bool, watch: &Watch) -> Result<Option<Finding>, Error> {
        let z = if self.data().is_series() && !is_rounding { within_reach(self.fit.one_step_z(watch))? } else { None };
        Ok(z.and_then(|z| onward::fault(&z)))
    }

    /// Why passing the tests ahead proves too little, if it does. An averaged band allows for what few rows leave unknown.
    pub fn too_short(&self) -> Option<Finding> {
        if self.fit.is_averaged() {
            return None;
        }
        let (places, covariance) = (self.calibration.places.count, self.fit.covariance());
        // A rough kernel learns its band from each step. A smooth one needs to see the series turn.
        let is_one_bend = self.data().is_series()
            && covariance.main.kernel.smoothness() > 1.0
            && !self.fit.is_all_noise()
            && covariance
                .main
                .lengthscales
                .first()
                .is_some_and(|&lengthscale| 2.0 * lengthscale > self.data().spacing(0).span)
            && turns(
                &self.fit.rows_left_out().iter().map(|own| self.data().y()[own.row] - own.miss).collect::<Vec<_>>(),
            ) < 2;
        let symptom = if places < FEWEST_TO_GO_AHEAD {
            format!("{places} places are too few to vouch for a band outside them; that takes {FEWEST_TO_GO_AHEAD}.")
        } else {
            is_one_bend.then(|| "The data span less than two λ, so they cannot show how their curve goes on.".into())?
        };
        Some(finding("ahead", Some(Verdict::TooFewPoints), symptom, ""))
    }

    /// Forecasts from many origins, at each distance from the furthest down to the next place.
    fn forecasts(&self, direction: Direction, watch: &Watch) -> Result<Vec<Test>, Error> {
        let test = |lead: Lead| {
            let mut held_out = HeldOut::of_misses(self.data(), lead.misses.into_iter());
            held_out.independent = held_out.independent.min(lead.independent as f64);
            Test { direction: Some(direction), ..Test::new(lead.distance, held_out) }
        };
        Ok(self.fit.backtest(direction, self.territory.near, watch)?.into_iter().map(test).collect())
    }

    /// The outer rows along each input, predicted from the inner ones. They are tested together, and then fold by fold,
    /// so that a failure past one edge is not lost among the others.
    fn outskirts(&self, watch: &Watch) -> Result<Vec<Test>, Error> {
        const FOLDS: usize = 4;
        let (points, ruler) = (self.data().points(), &self.calibration.ruler);
        let (mut folds, edges): (Vec<Fold>, Vec<_>) =
            splits::outskirts(points, ruler, FOLDS, FURTHEST_AHEAD).into_iter().unzip();
        let mut distances = Vec::new();
        for fold in &mut folds {
            let inner = points.select(&fold.kept(points.len()));
            let ranges: Vec<(f64, f64)> = (0..points.inputs()).map(|input| inner.range(input)).collect();
            distances.extend(self.measure(fold, |at| (!inner.is_empty()).then(|| ruler.outside(&ranges, at))));
        }
        // Rows that lie together share their errors, as they do in a gap.
        let (block, distance) = (splits::blocks(points, &self.calibration.places, ruler, 16), quantile(distances, 0.9));
        let test = |(misses, edges): (Vec<Miss>, Vec<Edge>)| {
            let held_out = HeldOut::of_misses(self.data(), misses.into_iter().map(|miss| (miss, block[miss.row])));
            Test { edges, ..Test::new(distance, held_out) }
        };
        let misses = self.fit.misses(&folds, watch)?;
        Ok([(misses.concat(), Vec::new())].into_iter().chain(misses.into_iter().zip(edges)).map(test).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_large_swings_count_as_turns() {
        let count = |f: fn(f64) -> f64| turns(&(0..200).map(|k| f(f64::from(k) / 200.0)).collect::<Vec<_>>());
        assert_eq!([count(|x| x + 0.05 * (90.0 * x).sin()), count(|x| (x - 0.45).powi(2)), count(|_| 1.0)], [0, 1, 0]);
        assert_eq!([count(|x| (9.0 * x).cos()), count(|x| (15.0 * x).cos())], [2, 4]);
    }
}
