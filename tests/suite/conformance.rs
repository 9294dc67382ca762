//! Holds every answer of a solver to the error that it claims, against a reference solver.

use gpscope::Points;
use gpscope::gp::factor::Checked;
use gpscope::gp::solver::{Predictions, ROUGH, Residuals, Solver};
use gpscope::numeric::watch::Watch;
use gpscope::numeric::wide::Wide;
use gpscope::numeric::{dot, largest_magnitude};

/// Answers come as doubles, and are compared in doubles.
const COMPARING: f64 = 8.0 * f64::EPSILON;
/// Lanczos iteration stops at about three digits, whatever the rounding.
const ITERATION: f64 = 2e-3;

pub fn ratio_error(a: Wide, b: Wide) -> f64 {
    if a == b { 0.0 } else { ((a / b).to_f64() - 1.0).abs() }
}

pub fn variance(predictions: &Predictions, index: usize) -> Wide {
    predictions.unit * predictions.variances[index]
}

/// One solver's answers to one case, and the largest error that it has claimed.
struct Case<'a> {
    name: &'a str,
    worst: f64,
}

impl Case<'_> {
    /// An answer whose claim is past `ROUGH` is never shown, and so need not be right.
    fn hold(&mut self, what: &str, difference: f64, claim: f64, reference: f64) {
        assert!(claim >= 0.0, "{}: the claim for {what} is {claim}", self.name);
        let is_held = claim.max(reference) > ROUGH || difference <= claim + reference + COMPARING;
        assert!(is_held, "{}: {what} is off by {difference:e}, and claims {claim:e}", self.name);
        self.worst = self.worst.max(claim);
    }

    fn evidence(&mut self, tried: &dyn Solver, exact: &dyn Solver) {
        let (got, want) = (tried.evidence().value, exact.evidence().value);
        self.hold("the data fit", ratio_error(got.data_fit, want.data_fit), got.fit_error, want.fit_error);
        let size = want.log_det.abs().max(1.0);
        let difference = (got.log_det - want.log_det).abs() / size;
        self.hold("log det", difference, got.log_det_error / size, want.log_det_error);
    }

    /// Each z against the length of them all.
    fn residuals(&mut self, what: &str, got: Checked<Residuals>, want: Checked<Residuals>) {
        let size = want.value.sum_of_squares(0).sqrt();
        let relative = |own: &Residuals, z: f64| if size.is_zero() { z } else { (own.unit.sqrt() * z / size).to_f64() };
        for (&a, &b) in got.value.z.iter().zip(&want.value.z) {
            self.hold(what, (relative(&got.value, a) - relative(&want.value, b)).abs(), got.error, want.error);
        }
        let logs = want.value.log_variances.abs().max(want.value.z.len() as f64);
        let difference = (got.value.log_variances - want.value.log_variances).abs() / logs;
        self.hold("their variances", difference, got.error, want.error);
    }

    /// Means are in a unit near the largest |y|, and are held against that or their own size.
    fn predictions(&mut self, tried: &dyn Solver, exact: &dyn Solver, at: &Points) {
        self.bands([tried, exact].map(|solver| solver.predict(at, &Watch::default()).unwrap()));
    }

    fn bands(&mut self, [got, want]: [Checked<Predictions>; 2]) {
        for (i, mean) in want.value.means.iter().enumerate() {
            self.hold("a mean", (got.value.means[i] - mean).abs() / mean.abs().max(1.0), got.error, want.error);
            let difference = ratio_error(variance(&got.value, i), variance(&want.value, i));
            self.hold("a variance", difference, got.error, want.error);
        }
    }

    fn coefficients(&mut self, tried: &dyn Solver, exact: &dyn Solver) {
        let [got, want] = [tried, exact].map(Solver::coefficients);
        let size = largest_magnitude(&want.value).max(1.0);
        for (a, b) in got.value.iter().zip(&want.value) {
            self.hold("a coefficient", (a - b).abs() / size, got.error, want.error);
        }
    }

    fn forecasts(&mut self, tried: &dyn Solver, exact: &dyn Solver, rows: usize) {
        let asked = [(rows - 2, rows - 2), (rows - 2, rows - 1), (rows - 1, rows - 1)];
        let [got, want] = [tried, exact].map(|solver| solver.forecasts(&asked));
        for (a, b) in got.value.iter().zip(&want.value).filter(|pair| pair.1.variance.is_normal()) {
            self.hold("a forecast", (a.miss - b.miss).abs() / b.miss.abs().max(1.0), got.error, want.error);
            self.hold("its variance", ratio_error(a.variance.into(), b.variance.into()), got.error, want.error);
        }
    }

    fn condition(&mut self, tried: &dyn Solver, exact: &dyn Solver) {
        let [got, want] = [tried, exact].map(|solver| solver.log10_condition(&Watch::default()).unwrap());
        self.hold("the condition number", (got.value - want.value).abs(), got.error, ITERATION);
    }

    /// Draws are linear in their normals, so feeding one unit vector at a time gives their correlations exactly.
    fn draws(&mut self, tried: &dyn Solver, exact: &dyn Solver, at: &Points, rows: usize) {
        let mut order: Vec<Vec<f64>> = (0..at.len()).map(|i| at.point(i)).collect();
        order.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let at = Points::new((0..at.inputs()).map(|input| order.iter().map(|place| place[input]).collect()).collect())
            .unwrap();
        let count = 3 * (rows + at.len()) + 8;
        let correlations = |solver: &dyn Solver| {
            let mut taken = vec![0; count];
            let mut unit = |draw: usize| {
                taken[draw] += 1;
                f64::from(taken[draw] == draw + 1)
            };
            let Checked { value, error } = solver.draws(&at, count, &mut unit, &Watch::default()).unwrap();
            ((0..at.len()).map(|i| value.iter().map(|draw| draw[i]).collect()).collect::<Vec<Vec<f64>>>(), error)
        };
        let ((got, claim), (want, reference)) = (correlations(tried), correlations(exact));
        // A place that is known exactly has no correlations. The dense square root is itself taken in doubles.
        let variances = exact.predict(&at, &Watch::default()).unwrap().value.variances;
        let unknown = || (0..at.len()).filter(|&i| variances[i] > 0.0);
        for (i, j) in unknown().flat_map(|i| unknown().map(move |j| (i, j))) {
            let difference = (dot(&got[i], &got[j]) - dot(&want[i], &want[j])).abs();
            self.hold("a correlation of draws", difference, claim, reference + ROOT);
        }
    }
}

/// What a symmetric square root in doubles leaves in a correlation.
const ROOT: f64 = 1e-12;

/// Checks every answer of `tried`, and returns the largest error that it claimed.
pub fn conform(tried: &dyn Solver, exact: &dyn Solver, at: &Points, rows: usize, name: &str) -> f64 {
    let (mut case, watch) = (Case { name, worst: 0.0 }, Watch::default());
    case.evidence(tried, exact);
    case.coefficients(tried, exact);
    case.residuals("a step", tried.one_step_ahead(), exact.one_step_ahead());
    case.residuals("a row left out", tried.leave_one_out(&watch).unwrap(), exact.leave_one_out(&watch).unwrap());
    case.forecasts(tried, exact, rows);
    case.predictions(tried, exact, at);
    case.condition(tried, exact);
    case.draws(tried, exact, at, rows);
    case.worst
}

/// The same for the answers that need no order of the rows.
pub fn conform_unordered(tried: &dyn Solver, exact: &dyn Solver, at: &Points, name: &str) -> f64 {
    let (mut case, watch) = (Case { name, worst: 0.0 }, Watch::default());
    case.evidence(tried, exact);
    case.coefficients(tried, exact);
    case.residuals("a row left out", tried.leave_one_out(&watch).unwrap(), exact.leave_one_out(&watch).unwrap());
    case.predictions(tried, exact, at);
    case.worst
}

/// The same for predictions alone.
pub fn conform_predictions(tried: &dyn Solver, exact: &dyn Solver, at: &Points, name: &str) -> f64 {
    let mut case = Case { name, worst: 0.0 };
    case.predictions(tried, exact, at);
    case.worst
}

/// The same for each term of a sum, with the mean and without.
pub fn conform_terms(tried: &dyn Solver, exact: &dyn Solver, at: &Points, terms: usize, name: &str) {
    for (term, with_mean) in (0..terms).flat_map(|term| [(term, false), (term, true)]) {
        let bands = [tried, exact].map(|solver| solver.predict_term(at, term, with_mean, &Watch::default()).unwrap());
        Case { name, worst: 0.0 }.bands(bands);
    }
}

/// A solver could pass by claiming little, so its claims are counted too.
#[derive(Default)]
pub struct Tally(Vec<f64>);

impl Tally {
    pub fn add(&mut self, worst_claim: f64) {
        self.0.push(worst_claim);
    }

    /// At least these shares of the cases must have nine digits in every answer, and be worth showing.
    pub fn expect(&self, exact: f64, shown: f64) {
        let share = |limit: f64| self.0.iter().filter(|&&claim| claim <= limit).count() as f64 / self.0.len() as f64;
        assert!(share(1e-9) >= exact && share(ROUGH) >= shown, "{} and {}", share(1e-9), share(ROUGH));
    }
}
