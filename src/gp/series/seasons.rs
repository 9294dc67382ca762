//! Which seasons a series has. The calendar and the periodogram name candidates, and the likelihood decides.

use std::f64::consts::TAU;

use super::periodogram::{FEWEST_CYCLES, peaks};
use crate::gp::average::time_unit;
use crate::gp::estimate::Objective;
use crate::gp::model::clock::YEAR;
use crate::gp::model::terms::{Season, Trend};
use crate::gp::model::{Form, Parts, Term};
use crate::gp::{Accuracy, Covariance, Error, Kernel, Mean, Model, Response};
use crate::numeric::stats::{mean, quantile};
use crate::numeric::watch::Watch;

/// The day, the week, the month and the year, in days. The calendar vouches for them, so two cycles are enough.
const CALENDAR: [f64; 4] = [1.0, 7.0, YEAR / 12.0, YEAR];
const FEWEST_CALENDAR_CYCLES: f64 = 1.9;
/// What one of them must gain in log likelihood, which is about what picking its size gains by chance.
const CALENDAR_PRICE: f64 = 2.0;
/// A season is tried with this many harmonics. One with no more than these between its rows keeps them all.
const TRIED_HARMONICS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Cycle {
    pub period: f64,
    pub harmonics: usize,
    /// The sd of the logarithm of the period; 0 if it is known.
    pub doubt: f64,
    pub is_of_calendar: bool,
}

impl Cycle {
    /// Which harmonic of another this is, if that is within their doubts.
    fn harmonic_of(self, other: Self) -> Option<usize> {
        let ratio = other.period / self.period;
        ((ratio / ratio.round()).ln().abs() <= 2.0 * (self.doubt + other.doubt) + 1e-9)
            .then_some(ratio.round() as usize)
    }

    /// As a season that keeps its shape for so long.
    pub fn term(self, variance: f64, memory: f64) -> Term {
        let season = Season { period: self.period, harmonics: self.harmonics, falloff: 1.0, memory };
        Term { variance, form: Form::Season(season) }
    }
}

/// Scores sets of seasons on some of a series' rows.
pub struct Finder<'a> {
    /// All the rows, and those that are scored.
    whole: &'a Response,
    rows: Response,
    /// Few gaps are shorter than this.
    step: f64,
    span: f64,
    unit: f64,
    watch: Watch,
}

impl<'a> Finder<'a> {
    pub fn new(whole: &'a Response, rows: &Response, watch: &Watch) -> Result<Self, Error> {
        let x = rows.timed.x();
        let step = quantile(x.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).collect(), 0.2);
        let rows = Response::transformed(rows.data.clone(), Mean::Reml, rows.transform)?.on_clock(rows.clock);
        Ok(Self { whole, rows, step, span: x[x.len() - 1] - x[0], unit: time_unit(whole), watch: watch.silent() })
    }

    /// The harmonics that the rows are near enough to show. Months of unequal length still show six in a year.
    fn resolved(&self, period: f64) -> usize {
        (period / (2.0 * self.step) + 0.1) as usize
    }

    fn cycle(&self, period: f64, doubt: f64) -> Cycle {
        let is_of_calendar = self.whole.data.is_dated() && CALENDAR.contains(&period);
        Cycle { period, harmonics: self.resolved(period).clamp(1, TRIED_HARMONICS), doubt, is_of_calendar }
    }

    /// The best log likelihood with these seasons, over a few sizes for them and a few kinds of trend.
    fn score(&self, cycles: &[Cycle]) -> Result<f64, Error> {
        const WANDERS_AND_BENDS: [(f64, f64); 6] =
            [(1e-4, 0.0), (0.02, 0.0), (0.5, 0.0), (20.0, 0.0), (0.02, 0.02), (5.0, 10.0)];
        /// All get the same memory, in spans, or a multiple of a period would win by having a longer one.
        const STEADY: f64 = 30.0;
        const SIZES: [f64; 4] = [0.3, 3.0, 30.0, 1000.0];
        let (unit, model) = (self.unit, Model::default());
        let with = |(wander, bend): (f64, f64), size: f64| {
            let trend = Term { variance: 1.0, form: Form::Trend(Trend { unit, wander, bend, memory: 8.0 * unit }) };
            let added =
                [trend].into_iter().chain(cycles.iter().map(|cycle| cycle.term(size, STEADY * self.span))).collect();
            Covariance { added, ..Covariance::along(Kernel::Matern(0.5), self.step, 1.0) }
        };
        let sizes = &SIZES[..if cycles.is_empty() { 1 } else { SIZES.len() }];
        let grid: Vec<Covariance> =
            sizes.iter().flat_map(|&size| WANDERS_AND_BENDS.map(|trend| with(trend, size))).collect();
        let heights = Objective::new(&self.rows, &model, Accuracy::FLOAT, &self.watch).heights(&grid)?;
        Ok(heights.iter().flatten().map(|height| -height.value / 2.0).fold(f64::NEG_INFINITY, f64::max))
    }

    fn score_with(&self, taken: &[Cycle], cycle: Cycle) -> Result<f64, Error> {
        self.score(&[taken, &[cycle]].concat())
    }

    /// Rows that keep to one part of a cycle, such as the night, echo any slow change at its period.
    fn sees_all_phases(&self, period: f64) -> bool {
        /// The most that the mean of the rows' places on the unit circle may lie from its centre.
        const LOPSIDED: f64 = 0.4;
        let x = self.rows.timed.x();
        let (sines, cosines): (Vec<f64>, Vec<f64>) = x.iter().map(|at| (TAU * (at - x[0]) / period).sin_cos()).unzip();
        mean(&sines).hypot(mean(&cosines)) < LOPSIDED
    }

    fn of_calendar(&self) -> Vec<Cycle> {
        let is_seen = |period: &f64| self.resolved(*period) > 0 && self.span > FEWEST_CALENDAR_CYCLES * period;
        CALENDAR
            .into_iter()
            .filter(|_| self.whole.data.is_dated())
            .filter(is_seen)
            .map(|period| self.cycle(period, 0.0))
            .collect()
    }

    /// A peak is about one cycle over the span wide, and its top is known to a part of that.
    fn at_peak(&self, period: f64) -> Cycle {
        self.cycle(period, 0.15 * period / self.span)
    }

    /// A peak may be any of the first harmonics. The calendar's own periods have had their turn.
    fn of_periodogram(&self) -> Vec<Cycle> {
        let (calendar, mut all): (_, Vec<Cycle>) = (self.of_calendar(), Vec::new());
        let peaks = peaks(self.whole.timed.x(), &self.whole.values, self.step);
        for cycle in
            peaks.into_iter().flat_map(|peak| (1..=TRIED_HARMONICS).map(move |j| self.at_peak(j as f64 * peak)))
        {
            let is_known = calendar.iter().chain(&all).any(|known| cycle.harmonic_of(*known) == Some(1));
            if !is_known && self.sees_all_phases(cycle.period) && self.span > FEWEST_CYCLES * cycle.period {
                all.push(cycle);
            }
        }
        all
    }

    /// Takes the candidate that gains most, for as long as one gains its price. One that is a harmonic of a season
    /// already taken belongs to that season.
    fn take(&self, mut candidates: Vec<Cycle>, price: f64, taken: &mut Vec<Cycle>) -> Result<(), Error> {
        while taken.len() < Parts::MOST_PERIODS {
            candidates
                .retain(|own| taken.iter().all(|other| own.harmonic_of(*other).is_none_or(|j| j > TRIED_HARMONICS)));
            let scores: Vec<f64> =
                candidates.iter().map(|&own| self.score_with(taken, own)).collect::<Result<_, _>>()?;
            let Some(best) = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])) else { break };
            if scores[best] <= self.score(taken)? + price {
                break;
            }
            taken.push(self.snapped(taken, candidates.remove(best))?);
        }
        Ok(())
    }

    /// Alone, a multiple of one season can win by catching some of another. Beside that other, the shortest period
    /// that does as well is the true one.
    fn reduced(&self, others: &[Cycle], cycle: Cycle, price: f64) -> Result<Cycle, Error> {
        if cycle.is_of_calendar || others.is_empty() {
            return Ok(cycle);
        }
        let bar = self.score_with(others, cycle)? - price;
        for shorter in (2..=TRIED_HARMONICS).rev().map(|j| self.at_peak(cycle.period / j as f64)) {
            if self.resolved(shorter.period) > 0 && self.score_with(others, shorter)? > bar {
                return self.snapped(others, shorter);
            }
        }
        Ok(cycle)
    }

    /// A whole number of steps, if the rows lie on a grid and do not reject that.
    fn snapped(&self, taken: &[Cycle], cycle: Cycle) -> Result<Cycle, Error> {
        const REJECTED: f64 = 1.0;
        let x = self.rows.timed.x();
        let step = self.span / (self.span / self.step).round();
        let is_on_grid = x.iter().map(|at| (at - x[0]) / step).all(|steps| (steps - steps.round()).abs() < 0.1);
        let whole = self.cycle(step * (cycle.period / step).round(), 0.0);
        let is_near = is_on_grid && (whole.period / cycle.period).ln().abs() < 2.0 * cycle.doubt;
        Ok(if is_near && self.score_with(taken, whole)? > self.score_with(taken, cycle)? - REJECTED {
            whole
        } else {
            cycle
        })
    }

    /// With the fewest harmonics that do about as well as any.
    fn shaped(&self, taken: &[Cycle], cycle: Cycle) -> Result<Cycle, Error> {
        const AS_WELL: f64 = 2.0;
        if self.resolved(cycle.period) <= TRIED_HARMONICS && cycle.doubt == 0.0 {
            return Ok(cycle);
        }
        let counts = [1, 2, 3, 4, 6, 9, Season::MOST_HARMONICS]
            .into_iter()
            .filter(|&count| count <= self.resolved(cycle.period).max(1));
        let shapes: Vec<Cycle> = counts.map(|harmonics| Cycle { harmonics, ..cycle }).collect();
        let scores: Vec<f64> = shapes.iter().map(|&shape| self.score_with(taken, shape)).collect::<Result<_, _>>()?;
        let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        Ok(scores.iter().position(|&score| score > best - AS_WELL).map_or(cycle, |index| shapes[index]))
    }

    /// Shortest first, each shaped beside the other.
    fn finished(&self, mut cycles: Vec<Cycle>) -> Result<Vec<Cycle>, Error> {
        cycles.sort_by(|a, b| a.period.total_cmp(&b.period));
        for _ in 0..cycles.len() {
            let cycle = cycles.remove(0);
            cycles.push(self.shaped(&cycles, cycle)?);
        }
        Ok(cycles)
    }

    pub fn given(&self, periods: &[f64]) -> Result<Vec<Cycle>, Error> {
        let is_dated = self.whole.data.is_dated();
        if periods.iter().any(|&period| self.resolved(period) == 0) {
            return Err(Error::Unsupported(match is_dated {
                true => {
                    "a period must span two steps of the series, and along a date it is in days; a year is --period 1y"
                }
                false => "a period must span two steps of the series, in the units of x",
            }));
        }
        // 365.25 is how a year is usually written.
        let exact = |period: f64| {
            CALENDAR.into_iter().find(|own| is_dated && (period / own - 1.0).abs() < 3e-5).unwrap_or(period)
        };
        self.finished(periods.iter().map(|&period| self.cycle(exact(period), 0.0)).collect())
    }

    /// The calendar's first. A period that the data chose pays for the choice, and twice where there was a calendar.
    pub fn found(&self) -> Result<Vec<Cycle>, Error> {
        let price = ((self.rows.len() as f64).ln() + 2.0) * if self.whole.data.is_dated() { 2.0 } else { 1.0 };
        let mut taken = Vec::new();
        self.take(self.of_calendar(), CALENDAR_PRICE, &mut taken)?;
        if taken.len() < Parts::MOST_PERIODS {
            self.take(self.of_periodogram(), price, &mut taken)?;
        }
        for _ in 0..taken.len() {
            let cycle = taken.remove(0);
            // What was taken second may hold all of the first.
            let (is_needed, cycle) = (
                taken.is_empty() || self.score_with(&taken, cycle)? > self.score(&taken)? + CALENDAR_PRICE,
                self.reduced(&taken, cycle, price)?,
            );
            taken.extend(is_needed.then_some(cycle));
        }
        self.finished(taken)
    }
}
