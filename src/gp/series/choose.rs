//! Which parts a model takes: each likely set of them is sampled, and their marginal likelihoods decide.

use super::rows::{EPOCHS, sample_rows};
use super::seasons::{Cycle, Finder};
use crate::gp::average::{Cloud, Family, Likelihood, log_likelihood, sample, time_unit};
use crate::gp::data::Spacing;
use crate::gp::estimate::{Estimate, Objective, as_pure_noise, base};
use crate::gp::model::terms::Trend;
use crate::gp::model::{Choice, Form, Role, Term, Transform, TrendKind};
use crate::gp::{Accuracy, Correlation, Covariance, Data, Error, Kernel, KernelChoice, Model, Response};
use crate::numeric::extent;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;

/// With fewer places than these a series shows too little to be given parts unasked. Dates make it likelier.
const FEWEST_PLACES: usize = 30;
const FEWEST_DATES: usize = 12;
/// Two lengthscales and the noise are seldom told apart by fewer rows.
const FEWEST_FOR_TWO_SCALES: usize = 150;

/// In log likelihood: a clear lead, and what a dated series may lose by its parts.
const CLEARLY: f64 = 3.0;
const BENEFIT_OF_THE_DOUBT: f64 = 20.0;
/// A series that spans this many λ, in this many rows, has shown its long run.
const SHORT: f64 = 30.0;
const FEWEST_TO_SETTLE: usize = 100;
/// How many points are sampled. A series too long to be used whole leaves little doubt, and gets half as many.
const DRAWS: usize = 48;

/// A family, sampled.
pub struct Sampled {
    pub family: Family,
    pub cloud: Cloud,
    /// All the rows on the family's clock.
    pub response: Response,
    /// Whether its parts were asked for, so that the plain model is no rival.
    pub is_named: bool,
}

impl Sampled {
    /// Whether it should replace a plain estimate, made on the rows of `rows`.
    ///
    /// That has its parameters at their best, which is worth a few units of log likelihood, so this is no easy test.
    /// A dated series is mostly wanted for forecasts, where averaging gains what the likelihood does not show, and it
    /// gets the benefit of the doubt unless it has been seen to return to its mean many times, or may be noise about it.
    pub fn beats(&self, plain: &Estimate, rows: &Response, model: &Model) -> Result<bool, Error> {
        let lead = self.cloud.log_evidence - log_likelihood(plain.merit(rows.len()), rows);
        let (covariance, span) = (self.family.covariance(&self.cloud.points[0]), rows.data.spacing(0).span);
        let is_for_forecasts = rows.data.is_dated() && covariance.correlations().is_none();
        if lead > 1.0 || lead <= -BENEFIT_OF_THE_DOUBT || !is_for_forecasts {
            return Ok(lead > 1.0);
        }
        let is_short = |lengthscale: &f64| SHORT * lengthscale < span;
        let has_settled = rows.len() >= FEWEST_TO_SETTLE
            && (plain.covariance.main.lengthscales.iter().all(is_short)
                || as_pure_noise(&Objective::new(rows, model, Accuracy::FLOAT, &Watch::default()), plain)?.is_some());
        Ok(!has_settled)
    }
}

/// The transforms that a model allows. Left to the data, they are small powers, since under the logarithm a band far
/// ahead explodes; and only for positive y whose range is wide enough for them to differ.
pub fn transforms(data: &Data, model: &Model) -> Vec<Transform> {
    const WIDE_ENOUGH: f64 = 1.25;
    let is_wide = extent(data.y().iter().copied()).is_some_and(|(low, high)| low > 0.0 && high > WIDE_ENOUGH * low);
    match model.parts.transform.settled(model.is_plain(), Transform::NONE) {
        None if is_wide
            && !data.has_slopes()
            && data.errors().is_empty()
            && model.mean.is_estimated()
            && model.scale.given().is_none() =>
        {
            vec![Transform::NONE, Transform::SQRT, Transform::FOURTH_ROOT]
        }
        given => vec![given.unwrap_or(Transform::NONE)],
    }
}

/// What every candidate shares.
struct Contest<'a> {
    model: &'a Model,
    whole: Response,
    rows: Response,
    /// For each epoch, how many of `rows` come before it.
    checkpoints: Vec<usize>,
    noise_floor: Wide,
}

impl<'a> Contest<'a> {
    fn new(response: &Response, model: &'a Model, noise_floor: Wide) -> Self {
        let is_series = response.data.is_series();
        let (whole, rows) = (response.clone().on_own_clock(), sample_rows(response.len()));
        let before = |share: &f64| rows.partition_point(|&row| row < (share * response.len() as f64) as usize);
        let checkpoints = EPOCHS.iter().filter(|_| is_series).map(before).collect();
        Self { model, rows: whole.select(&rows), whole, checkpoints, noise_floor }
    }

    fn sample(&self, base: Covariance, cycles: &[Cycle], watch: &Watch) -> Result<Option<(Family, Cloud)>, Error> {
        let doubts: Vec<f64> = cycles.iter().map(|cycle| cycle.doubt).collect();
        let family = Family::new(&self.whole, self.model, base, &doubts, transforms(&self.whole.data, self.model));
        let count = if self.rows.len() == self.whole.len() { DRAWS } else { DRAWS / 2 };
        let target = Likelihood::new(&family, self.model, &self.rows, self.noise_floor, watch)?;
        // Inside the pool, its many small batches need no hand-over between threads.
        let cloud = rayon::scope(|_| sample(target, self.rows.len(), &self.checkpoints, count, watch))?;
        Ok(cloud.map(|cloud| (family, cloud)))
    }

    /// The kernels that were named, or else a Matérn kernel of this order for the short range; with this trend and these seasons.
    fn structural(&self, trend: TrendKind, cycles: &[Cycle], order: f64) -> Covariance {
        let main = self.model.given_kernels().first().copied().unwrap_or(Kernel::Matern(order));
        let (mut covariance, steady) = (base(&self.whole, self.model, main), Trend::steady(time_unit(&self.whole)));
        let trend = match trend {
            TrendKind::None => None,
            TrendKind::Steady => Some(steady),
            TrendKind::Drifting => Some(Trend { wander: 1.0, bend: 1.0, ..steady }),
        };
        covariance.added.extend(trend.map(|trend| Term { variance: 1.0, form: Form::Trend(trend) }));
        covariance.added.extend(cycles.iter().map(|cycle| cycle.term(1.0, 1.0)));
        covariance
    }

    /// A smooth long range with a rougher short one.
    fn two_scales(&self) -> Covariance {
        let short = Term { variance: 1.0, form: Form::Kernel(Correlation::along(Kernel::Matern(1.5), 1.0)) };
        Covariance { added: vec![short], ..Covariance::along(Kernel::Matern(2.5), 1.0, 0.0) }
    }

    /// What else the first posterior suggests, each with the lead that it needs. A drifting trend stays unless another
    /// model is clearly likelier, since a series that has not yet wandered still may.
    fn rivals(
        &self,
        trend: Option<TrendKind>,
        cycles: &[Cycle],
        (family, cloud): &(Family, Cloud),
    ) -> Vec<(Covariance, f64)> {
        let centre = family.centre(&cloud.points);
        let is_small = |role: Role| family.coordinate(role).is_some_and(|index| centre[index] < -1.0);
        let (is_long, mut rivals) = (self.rows.len() >= FEWEST_FOR_TWO_SCALES, Vec::new());
        if is_long && self.model.given_kernels().is_empty() && is_small(Role::Nugget) {
            rivals.push((self.structural(trend.unwrap_or(TrendKind::Drifting), cycles, 1.5), 0.0));
        }
        if trend.is_none() && is_small(Trend::WANDER) {
            rivals.extend(
                [TrendKind::Steady, TrendKind::None].map(|simpler| (self.structural(simpler, cycles, 0.5), CLEARLY)),
            );
        }
        // A bend or a second scale can pass for a cycle, so one that the data chose pays for the choice once more.
        let is_named = matches!(&self.model.parts.periods, Choice::Given(periods) if !periods.is_empty());
        let is_doubted = !is_named && cycles.iter().all(|cycle| !cycle.is_of_calendar);
        let price = cycles.len() as f64 * (self.rows.len() as f64).ln();
        if is_doubted && !cycles.is_empty() {
            rivals.push((self.structural(trend.unwrap_or(TrendKind::Drifting), &[], 1.5), -price));
        }
        if is_long && is_doubted && trend.is_none_or(|own| own == TrendKind::None) && !self.model.is_plain() {
            // Even rows are mostly a record in time, which is then forecast, and there a return to the mean claims much.
            let Spacing { least, median, .. } = self.rows.timed.spacing(0);
            rivals.push((self.two_scales(), if median < 1.2 * least { 2.0 * CLEARLY } else { 0.0 } - price));
        }
        rivals.retain(|rival| !rival.0.added.is_empty());
        rivals
    }

    fn best(
        &self,
        trend: Option<TrendKind>,
        cycles: &[Cycle],
        watch: &Watch,
    ) -> Result<Option<(Family, Cloud)>, Error> {
        let first = self.structural(trend.unwrap_or(TrendKind::Drifting), cycles, 0.5);
        let Some(mut best) = self.sample(first, cycles, &watch.part(0.0, 0.4))? else { return Ok(None) };
        let (rivals, watch, mut bar) = (self.rivals(trend, cycles, &best), watch.part(0.4, 1.0), best.1.log_evidence);
        for (index, (rival, lead)) in rivals.iter().enumerate() {
            let sampled = self.sample(rival.clone(), cycles, &watch.step(index, rivals.len()))?;
            if let Some(own) = sampled.filter(|own| own.1.log_evidence - lead > bar) {
                (bar, best) = (own.1.log_evidence - lead, own);
            }
        }
        Ok(Some(best))
    }
}

/// Whether a trend and seasons can join the model's kernels and mean.
fn takes_parts(data: &Data, model: &Model) -> bool {
    let is_markov = |kernel: &Kernel| kernel.is_stationary() && kernel.state_size().is_some();
    data.is_series()
        && model.mean.is_restricted()
        && model.given_kernels().iter().all(is_markov)
        && model.kernel != KernelChoice::Matern
}

/// The posterior of one covariance's parameters, along one input.
pub fn averaged(
    response: &Response,
    model: &Model,
    base: Covariance,
    noise_floor: Wide,
    watch: &Watch,
) -> Result<Sampled, Error> {
    let contest = Contest::new(response, model, noise_floor);
    let (family, cloud) = contest.sample(base, &[], watch)?.ok_or(Error::BeyondPrecision)?;
    Ok(Sampled { family, cloud, response: contest.whole, is_named: true })
}

/// The best model with parts, or with averaging if only that is asked for. `kernel` gives the plain model's.
/// `None` if there is nothing to try.
pub fn choose(
    response: &Response,
    model: &Model,
    noise_floor: Wide,
    kernel: impl FnOnce() -> Result<Kernel, Error>,
    watch: &Watch,
) -> Result<Option<Sampled>, Error> {
    let (data, parts) = (&response.data, &model.parts);
    let places = data.len() - data.repeated_rows().len();
    let is_closed = model.is_plain() || places < if data.is_dated() { FEWEST_DATES } else { FEWEST_PLACES };
    let (mut trend, mut periods) =
        (parts.trend.settled(is_closed, TrendKind::None), parts.periods.settled(is_closed, Vec::new()));
    let has_named_terms =
        trend.is_some_and(|own| own != TrendKind::None) || periods.as_ref().is_some_and(|own| !own.is_empty());
    if !takes_parts(data, model) {
        if has_named_terms {
            return Err(Error::Unsupported(
                "--trend and --period take one input, an estimated mean (reml or linear), and matern12, matern32 or matern52",
            ));
        }
        (trend, periods) = (Some(TrendKind::None), Some(Vec::new()));
    }
    let must_average = data.inputs() == 1 && model.must_average();
    let is_bare = trend == Some(TrendKind::None) && periods.as_ref().is_some_and(Vec::is_empty);
    if is_bare && !must_average {
        return Ok(None);
    }
    let contest = Contest::new(response, model, noise_floor);
    let cycles = match periods {
        Some(given) if given.is_empty() => Vec::new(),
        Some(given) => Finder::new(&contest.whole, &contest.rows, watch)?.given(&given)?,
        None => Finder::new(&contest.whole, &contest.rows, watch)?.found()?,
    };
    let best = match (trend, cycles.is_empty()) {
        (Some(TrendKind::None), true) if must_average => {
            contest.sample(base(response, model, kernel()?), &[], watch)?
        }
        (Some(TrendKind::None), true) => None,
        _ => contest.best(trend, &cycles, watch)?,
    };
    let is_named = has_named_terms || must_average;
    if is_named && best.is_none() {
        return Err(Error::BeyondPrecision);
    }
    Ok(best.map(|(family, cloud)| Sampled { family, cloud, response: contest.whole, is_named }))
}
