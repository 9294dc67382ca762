//! σ̂² and calibration against N: exact where that can be had, and simulated.

use super::exact::exact;
use super::simulation::simulate;
use super::{Each, Estimator, MOST_POINTS, Scenario, Simulated, Theory, measured_slope};
use crate::gp;
use crate::numeric::watch::Watch;
use crate::study::{Cache, Error, Partial, Study};

/// The paths simulated at a size that has no exact answer, unless more are asked for.
pub const FALLBACK_PATHS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Rates {
    pub scenario: Scenario,
    pub sizes: Vec<usize>,
    /// The largest N for expectations that have no closed form.
    pub exact_up_to: usize,
    /// Paths to simulate at every size up to `simulated_up_to`.
    pub paths: usize,
    pub simulated_up_to: usize,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct RateRow {
    pub n: usize,
    /// E σ̂².
    pub expected: Each<Option<f64>>,
    /// E error²/(E σ̂²·k_N): the largest over the midpoints between data, and the mean.
    pub ratio: Each<Option<f64>>,
    pub mean_ratio: Each<Option<f64>>,
    pub simulated: Option<Each<Simulated>>,
    /// The mean of k_N over the midpoints, beside an exact expectation.
    #[serde(skip)]
    pub unit_variance: Option<f64>,
    /// Whether an expectation is missing because it would only measure rounding.
    pub rounding: bool,
}

impl RateRow {
    /// E σ̂², exact if possible.
    pub fn scale(&self, estimator: Estimator) -> Option<f64> {
        self.expected[estimator].or_else(|| self.simulated?[estimator].mean)
    }

    /// The variance that the band claims at the midpoints, exact if possible.
    pub fn variance(&self, estimator: Estimator) -> Option<f64> {
        let exact = self.expected[estimator].zip(self.unit_variance).map(|(scale, unit)| scale * unit);
        exact.or_else(|| self.simulated?[estimator].variance)
    }

    /// The mean calibration ratio, exact if possible.
    pub fn calibration(&self, estimator: Estimator) -> Option<f64> {
        self.mean_ratio[estimator].or_else(|| self.simulated?[estimator].mean_ratio)
    }
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct RateTable {
    pub theory: Each<Theory>,
    /// The same slopes as measured over the three largest doublings, or fewer.
    pub measured: Each<Theory>,
    pub rows: Vec<RateRow>,
}

/// How a band's width goes with N, against the error that it should follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Right,
    TooFast,
    TooSlow,
    /// It has a floor, whatever the error does.
    Stops,
}

impl Pace {
    /// From the power of N in the calibration ratio, which counts as 0 within `flat`.
    pub fn of(ratio_slope: f64, flat: f64) -> Self {
        match ratio_slope {
            slope if slope > flat => Self::TooFast,
            slope if slope < -flat => Self::TooSlow,
            _ => Self::Right,
        }
    }
}

/// The sizes over which slopes are measured: three doublings.
const MEASURED_SIZES: usize = 4;

impl RateTable {
    /// The least and greatest N of the measured slopes.
    pub fn measured_between(&self, estimator: Estimator) -> Option<(usize, usize)> {
        let known = self.rows.iter().filter(|row| row.calibration(estimator).is_some());
        let mut sizes: Vec<usize> = known.map(|row| row.n).collect();
        sizes.sort_unstable();
        Some((*sizes.get(sizes.len().saturating_sub(MEASURED_SIZES))?, *sizes.last()?))
    }

    /// As measured. A flat ratio is not enough: it is also flat when neither the error nor the band shrinks.
    pub fn pace(&self, scenario: &Scenario, estimator: Estimator) -> Option<Pace> {
        /// The least fall, as a power of N, of a variance that is shrinking.
        const LEAST_FALL: f64 = 0.05;
        // Each N draws its own uneven points, which doubles the noise.
        let flat = if scenario.design.is_quasi_uniform() { 0.15 } else { 0.3 };
        let mut variances: Vec<_> = self.rows.iter().map(|row| (row.n, row.variance(estimator))).collect();
        variances.sort_by_key(|variance| variance.0);
        let is_level = measured_slope(variances, MEASURED_SIZES).is_some_and(|slope| slope > -LEAST_FALL);
        if is_level || (scenario.takes_noise_for_truth() && estimator != Estimator::None) {
            return Some(Pace::Stops);
        }
        self.measured[estimator].ratio_slope.map(|slope| Pace::of(slope, flat))
    }
}

impl Rates {
    /// Everything that a command asks for.
    pub fn asked(scenario: Scenario, sizes: Vec<usize>, paths: usize) -> Self {
        Self { scenario, sizes, exact_up_to: 1024, paths, simulated_up_to: usize::MAX }
    }

    fn row(&self, n: usize, watch: &Watch) -> Result<RateRow, gp::Error> {
        let exact =
            exact(&self.scenario, n, self.exact_up_to, &watch.part(0.0, if self.paths > 0 { 0.2 } else { 1.0 }))?;
        let paths = if self.paths == 0 && exact.is_none() { FALLBACK_PATHS } else { self.paths };
        let simulated =
            (paths > 0 && n <= self.simulated_up_to).then(|| simulate(&self.scenario, n, paths, &watch.part(0.2, 1.0)));
        let rounding = exact.is_some_and(|exact| exact.measured.rounding.0.contains(&true));
        let (expected, midpoint) = exact.map(|exact| (exact.measured.scales, exact.midpoint)).unwrap_or_default();
        let ratios =
            |pick: fn((f64, f64)) -> f64| Each::from_fn(|estimator| Some(pick(midpoint?) / expected[estimator]?));
        Ok(RateRow {
            n,
            expected,
            ratio: ratios(|m| m.0),
            mean_ratio: ratios(|m| m.1),
            simulated: simulated.transpose()?,
            unit_variance: exact.map(|exact| exact.unit_variance),
            rounding,
        })
    }

    fn table(&self, rows: Vec<RateRow>) -> RateTable {
        let mut sorted: Vec<&RateRow> = rows.iter().collect();
        sorted.sort_by_key(|row| row.n);
        let slope = |pick: &dyn Fn(&RateRow) -> Option<f64>| {
            measured_slope(sorted.iter().map(|row| (row.n, pick(row))), MEASURED_SIZES)
        };
        let measured = Each::from_fn(|e| Theory {
            slope: slope(&|row| row.scale(e)),
            ratio_slope: slope(&|row| row.calibration(e)),
        });
        RateTable { theory: self.scenario.theory(), measured, rows }
    }
}

impl Study for Rates {
    type Output = RateTable;

    fn run(&self, _: &Cache, watch: &Watch, partial: Partial<RateTable>) -> Result<RateTable, Error> {
        self.scenario.kernel()?;
        let simulates = self.paths > 0 || !self.scenario.has_closed_form();
        if simulates && self.sizes.iter().any(|&n| n > MOST_POINTS && n <= self.simulated_up_to) {
            return Err(gp::Error::Unsupported("simulation is limited to N = 1,048,576; use smaller --sizes").into());
        }
        let cost = |n: &usize| if *n <= self.simulated_up_to { *n as f64 } else { 0.0 };
        let (total, mut done, mut rows) = (self.sizes.iter().map(cost).sum::<f64>().max(1.0), 0.0, Vec::new());
        for n in &self.sizes {
            rows.push(self.row(*n, &watch.part(done / total, (done + cost(n)) / total))?);
            done += cost(n);
            if simulates && (64..=self.simulated_up_to).contains(n) {
                partial(self.table(rows.clone()));
            }
        }
        Ok(self.table(rows))
    }

    fn is_quick(&self) -> bool {
        self.paths == 0 && self.scenario.has_closed_form()
    }
}
