//! Stated errors, and noise that varies.

use super::attempt::{Attempt, Offer, Workshop};
use super::curve::{Axis, Curve, Site};
use super::record::NoiseLevel;
use super::variance::{Placed, Scatter};
use crate::gp::data::RowNoise;
use crate::gp::estimate::{Estimate, Noise};
use crate::gp::model::Mend;
use crate::gp::model::clock::YEAR;
use crate::gp::{Error, Response};
use crate::numeric::scattered;
use crate::numeric::stats::{correlation, mean, rms};

/// More rows than this tell a few curves no better.
const ENOUGH_ROWS: usize = 10_000;
const MOST_CURVES: usize = 4;
/// The noise and the covariance are fitted in turn so often, or until a round gains this little.
const ROUNDS: usize = 5;
const SETTLED: f64 = 0.3;
/// What a curve must gain in log evidence, besides the log of the number of axes tried.
const PRICE: f64 = 2.5;
/// Under this correlation with y, a prediction varies mostly by which row it left out, and so mirrors that row's miss.
const SOME_SKILL: f64 = 0.5;

/// A row's stated error on the scale on which y is modelled, by the slope of the transform.
fn stated_error(response: &Response, row: usize) -> f64 {
    let (y, transform) = (response.data.y()[row], response.transform);
    response.data.errors().get(row).map_or(0.0, |error| error * transform.slope(y, transform.apply(y)).abs())
}

/// The stated error that makes one nugget. `None` if the rows state none.
fn known_sd(response: &Response) -> Option<f64> {
    let all: Vec<f64> = (0..response.data.errors().len()).map(|row| stated_error(response, row)).collect();
    Some(rms(&all)).filter(|sd| sd.is_normal())
}

impl Attempt {
    fn at_site<T>(&self, row: usize, of: impl FnOnce(Site) -> T) -> T {
        let (response, data) = (self.response(), &self.response().data);
        let level = response.transform.apply(data.y()[row]) - self.left_out.misses[row] * response.unit;
        of(Site { at: &|input| data.points().input(input)[row], level, error: stated_error(response, row) })
    }

    /// What its noise could vary along.
    fn axes(&self, curves: Curves) -> Vec<Axis> {
        let (data, values) = (&self.response().data, &self.response().values);
        let mut periods = self.estimate.covariance.periods();
        if data.is_dated() {
            let spacing = data.spacing(0);
            let is_new = |period: &f64| !periods.iter().any(|own| (own / period - 1.0).abs() < 0.01);
            let is_seen = |period: &f64| spacing.span > 2.0 * period && 3.0 * spacing.median < *period;
            periods.extend([YEAR, 7.0, 1.0].into_iter().filter(is_new).filter(is_seen).collect::<Vec<_>>());
        }
        if curves == Curves::Seasonal {
            return periods.into_iter().map(Axis::Cycle).collect();
        }
        let predicted: Vec<f64> = values.iter().zip(&self.left_out.misses).map(|(y, miss)| y - miss).collect();
        let others = [
            (correlation(values, &predicted) > SOME_SKILL).then_some(Axis::Level),
            data.errors().first().map(|_| Axis::Error),
        ];
        (0..data.inputs())
            .map(Axis::Input)
            .chain(periods.into_iter().map(Axis::Cycle))
            .chain(others.into_iter().flatten())
            .collect()
    }
}

/// Which curves to fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Curves {
    None,
    /// Those that pay their price.
    Earned,
    /// Of those, the ones along a cycle.
    Seasonal,
    /// At least one.
    Wanted,
}

/// A noise level, with each row's factor from the other rows, and the variance of one nugget in the response's unit.
struct Refitted {
    level: NoiseLevel,
    factors: Vec<f64>,
    nugget: f64,
    occam: f64,
}

/// The noise that the rows left out show, with the rest of the model as it is.
fn refit(from: &Attempt, curves: Curves) -> Option<Refitted> {
    let (response, known_sd) = (from.response(), known_sd(from.response()));
    let rows: Vec<usize> =
        (0..response.len()).filter(|&row| scattered(row) * (response.len() as f64) < ENOUGH_ROWS as f64).collect();
    let each = |of: &dyn Fn(usize) -> f64| rows.iter().map(|&row| of(row)).collect::<Vec<f64>>();
    let stated = |row: usize| (stated_error(response, row) / response.unit).powi(2);
    let scatter = Scatter {
        squares: each(&|row| from.left_out.misses[row].powi(2)),
        rest: each(&|row| (from.variance(row) - from.noise(row)).max(0.0) + stated(row)),
        start: mean(&each(&|row| from.variance(row).ln())) - 1.0,
    };
    let placed = |axis: Axis| {
        let places = each(&|row| from.at_site(row, |site| axis.of(site)));
        Some(Placed::new(Curve::flat(axis, &places)?, &places))
    };
    let mut open: Vec<Placed> =
        from.axes(curves).into_iter().filter(|_| curves != Curves::None).filter_map(placed).collect();
    let (mut fitted, price) = (scatter.constant()?, PRICE + (open.len().max(1) as f64).ln());
    while fitted.placed.len() < MOST_CURVES {
        let is_free = curves == Curves::Wanted && fitted.placed.is_empty();
        let Some(better) = scatter.with_best_of(&fitted, &mut open, if is_free { f64::MIN } else { price }) else {
            break;
        };
        fitted = better;
    }
    let (constant, mut found) = fitted.curves();
    // Curves that average 0 leave the constant as the typical log variance.
    let centres: Vec<f64> = found.iter().map(|curve| mean(&curve.values)).collect();
    found.iter_mut().zip(&centres).for_each(|(curve, centre)| curve.values.iter_mut().for_each(|own| *own -= centre));
    let typical = (scatter.start + constant + centres.iter().sum::<f64>()).exp();
    let nugget = known_sd.map_or(typical, |sd| (sd / response.unit).powi(2));
    let level = NoiseLevel { curves: found, extra: typical / nugget, known_sd };
    let mut changes = vec![0.0; response.len()];
    rows.iter()
        .zip(scatter.without_each(&fitted))
        .filter(|_| !level.curves.is_empty())
        .for_each(|own| changes[*own.0] = own.1);
    let factor = |row: usize| from.at_site(row, |site| level.stated(site) + level.unstated(site) * changes[row].exp());
    Some(Refitted { factors: (0..response.len()).map(factor).collect(), level, nugget, occam: fitted.occam })
}

impl Workshop<'_> {
    fn with_noise(&self, from: &Attempt, noise: Refitted, mend: Mend) -> Result<Option<Offer>, Error> {
        let known_sd = noise.level.known_sd;
        let response = from.response().with_noise(RowNoise { factors: noise.factors, known_sd });
        let is_held = from.estimate.noise == Noise::Everything && known_sd.is_none();
        let scale = self.model.scale.given().map_or(from.scale, |scale| scale / response.unit.powi(2));
        let (nugget, kind) = match self.model.nugget {
            _ if known_sd.is_some() && self.model.scale.given().is_some() => (noise.nugget / scale, Noise::Given),
            Some(given) if known_sd.is_none() => (given, Noise::Given),
            _ if is_held => (from.estimate.covariance.nugget, Noise::Everything),
            _ => (noise.nugget / scale, Noise::Found),
        };
        let start =
            Estimate { covariance: from.estimate.covariance.with_nugget(nugget), noise: kind, ..from.estimate.clone() };
        let mends = super::record::Mends { noise: Some(noise.level), ..from.mends.and(mend) };
        Ok(self.attempt(&response, &start, mends)?.map(|attempt| Offer { attempt, price: noise.occam }))
    }

    /// The noise that `next` gives and the covariance, in turn.
    fn in_turn(
        &self,
        from: &Attempt,
        mend: Mend,
        next: impl Fn(&Attempt) -> Option<Refitted>,
    ) -> Result<Option<Offer>, Error> {
        let mut best: Option<Offer> = None;
        for _ in 0..ROUNDS {
            let last = best.as_ref().map_or(from, |own| &own.attempt);
            let Some(offer) = next(last).map(|noise| self.with_noise(last, noise, mend)).transpose()?.flatten() else {
                break;
            };
            let merit = |own: &Offer| own.attempt.likelihood - own.price;
            let gain = best.as_ref().map_or(f64::INFINITY, |best| merit(&offer) - merit(best));
            best = if gain > 0.0 { Some(offer) } else { best };
            if gain < SETTLED {
                break;
            }
        }
        Ok(best)
    }

    pub(super) fn varying_noise(&self, from: &Attempt, curves: Curves) -> Result<Option<Offer>, Error> {
        let next = |last: &Attempt| refit(last, curves).filter(|own| !own.level.curves.is_empty());
        Ok(self.in_turn(from, Mend::Noise, next)?.map(|offer| Offer { price: offer.price + PRICE, ..offer }))
    }

    /// The stated errors, with the extra noise that the scatter calls for or that a given `nugget` is.
    pub(super) fn stated_errors(&self, from: &Attempt, nugget: Option<f64>) -> Result<Attempt, Error> {
        /// What the extra must gain in log likelihood.
        const PRICE_OF_EXTRA: f64 = 1.0;
        let sd = known_sd(from.response()).ok_or(Error::Unsupported(
            "the stated errors are out of range, or belong to a y of 0 under a transform; use --errors none",
        ))?;
        let fixed = |last: &Attempt, nugget: f64| {
            let own = (sd / last.response().unit).powi(2);
            let scale = self.model.scale.given().map_or(last.scale / own, |scale| scale / sd / sd);
            let level = NoiseLevel { curves: Vec::new(), extra: nugget * scale, known_sd: Some(sd) };
            let factors = (0..last.response().len()).map(|row| last.at_site(row, |site| level.factor(site))).collect();
            Some(Refitted { level, factors, nugget: own, occam: 0.0 })
        };
        let bare = self.in_turn(from, Mend::Errors, |last| fixed(last, nugget.unwrap_or(0.0)))?;
        let extra = self.in_turn(from, Mend::Errors, |last| nugget.is_none().then(|| refit(last, Curves::None))?)?;
        let pays = |own: &Offer| {
            bare.as_ref().is_none_or(|bare| own.attempt.likelihood > bare.attempt.likelihood + PRICE_OF_EXTRA)
        };
        Ok(extra.filter(pays).or(bare).ok_or(Error::BeyondPrecision)?.attempt)
    }
}
