//! One conformance suite for every solver, and the slow definitions that they must agree with.

use std::sync::Arc;

use gpscope::gp::covariance::{Entries, Generic};
use gpscope::gp::solver::brownian::even_scales;
use gpscope::gp::solver::{self, Predictions, Solver, filter};
use gpscope::gp::{Covariance, Problem};
use gpscope::numeric::watch::Watch;
use gpscope::numeric::wide::Wide;
use gpscope::{Data, Geometry, Kernel, Mean, Points};
use nalgebra::{DMatrix, DVector};

use crate::support::draws::{Random, even, gram, series};

const MARKOV: [Kernel; 5] =
    [Kernel::Brownian, Kernel::IntegratedBrownian, Kernel::Matern(0.5), Kernel::Matern(1.5), Kernel::Matern(2.5)];
const MEANS: [Mean; 4] = [Mean::Given(0.0), Mean::Linear(0.3, -0.7), Mean::Ml, Mean::Reml];

fn ratio_error(a: Wide, b: Wide) -> f64 {
    if a == b { 0.0 } else { ((a / b).to_f64() - 1.0).abs() }
}

fn variance(predictions: &Predictions, index: usize) -> Wide {
    predictions.unit * predictions.variances[index]
}

/// Checks every answer of `tried` against `exact`: to `tolerance`, or to a few times the error that it owns up to.
fn conform(tried: &dyn Solver, exact: &dyn Solver, at: &Points, tolerance: f64, case: &str) -> f64 {
    let (watch, mut worst) = (Watch::default(), 0.0f64);
    let mut check = |what: &str, difference: f64, owned: f64| {
        assert!(
            owned.is_nan() || difference <= tolerance + 30.0 * owned,
            "{case}: {what} is off by {difference:e}, and owns up to {owned:e}"
        );
        worst = worst.max(if owned.is_nan() { 1.0 } else { owned });
    };
    let (got, want) = (tried.evidence(), exact.evidence().value);
    check("the data fit", ratio_error(got.value.data_fit, want.data_fit), got.error);
    check("log det", (got.value.log_det - want.log_det).abs() / want.log_det.abs().max(1.0), got.error);
    let pairs = [
        (tried.one_step_ahead(), exact.one_step_ahead()),
        (tried.leave_one_out(&watch).unwrap(), exact.leave_one_out(&watch).unwrap()),
    ];
    for (got, want) in pairs.into_iter().map(|(got, want)| (got, want.value)) {
        let size = want.sum_of_squares(0).sqrt();
        let relative = |z: f64, unit: Wide| if size.is_zero() { z } else { (unit.sqrt() * z / size).to_f64() };
        let gaps = got
            .value
            .z
            .iter()
            .zip(&want.z)
            .map(|(&a, &b)| (relative(a, got.value.unit) - relative(b, want.unit)).abs());
        check("a residual", gaps.fold(0.0, f64::max), got.error);
    }
    let (got, want) = (tried.leave_one_out(&watch).unwrap(), exact.leave_one_out(&watch).unwrap().value);
    check(
        "the variances left out",
        (got.value.log_variances - want.log_variances).abs() / want.z.len() as f64,
        got.error,
    );
    let (got, want) = (tried.predict(at, &watch).unwrap(), exact.predict(at, &watch).unwrap().value);
    for i in (0..at.len()).filter(|&i| !got.value.variances[i].is_nan()) {
        assert!(got.value.variances[i] >= 0.0, "{case}: a negative variance");
        check("a mean", (got.value.means[i] - want.means[i]).abs() / want.means[i].abs().max(1.0), got.error);
        check("a variance", ratio_error(variance(&got.value, i), variance(&want, i)), got.error);
    }
    worst
}

fn exact<'a>(problem: &'a Problem, covariance: &Covariance) -> Box<dyn Solver + 'a> {
    solver::precise(problem, covariance, 768, &Watch::default()).unwrap().unwrap()
}

/// Uneven, with some points very close, and with replicates if there is a nugget.
fn awkward_series(random: &mut Random, replicates: bool) -> Data {
    let n = 3 + random.below(12);
    let mut x: Vec<f64> = random.uniform(n).iter().map(|x| x + 0.05).collect();
    x[1] = x[0] + random.pick(&[0.2, 1e-2, 1e-4]);
    if replicates {
        x.extend([x[0], x[2], x[2]]);
    }
    let (rate, roughness) = (random.between(1.0, 6.0), random.pick(&[0.0, 1e-9, 0.3]));
    let wave = random.pick(&[0.0, 1.0, 1.0]);
    let y = x.iter().map(|x| 2.0 + wave * (rate * x).sin() + roughness * random.normal()).collect();
    series(x, y)
}

#[test]
fn the_linear_time_solvers_agree_with_arbitrary_precision_at_any_lengthscale() {
    let mut trusted = 0;
    for seed in 0..400 {
        let mut random = Random::new(seed);
        let (kernel, nugget) = (random.pick(&MARKOV), random.pick(&[0.0, 0.0, 1e-9, 0.1]));
        let problem = Problem::new(Arc::new(awkward_series(&mut random, nugget > 0.0)), random.pick(&MEANS)).unwrap();
        let covariance = Covariance::along(kernel, 10f64.powf(random.between(-2.5, 12.0)), nugget);
        let at = Points::along(vec![1.7, 0.01, problem.data.points().input(0)[1], random.between(0.1, 1.0), 0.5, 0.5])
            .unwrap();
        let (fast, case) = (
            solver::fastest(&problem, &covariance, &Watch::default()).unwrap().unwrap(),
            format!("seed {seed}, {covariance:?}"),
        );
        // Under `reml` Brownian motion has no origin, and the filter puts its own first.
        if (kernel, problem.mean) == (Kernel::Brownian, Mean::Reml) {
            let (got, want) = (fast.evidence().value, exact(&problem, &covariance).evidence().value);
            assert!(
                ratio_error(got.data_fit, want.data_fit) < 1e-9 && (got.log_det - want.log_det).abs() < 1e-9,
                "{case}"
            );
            continue;
        }
        trusted += usize::from(conform(&*fast, &*exact(&problem, &covariance), &at, 1e-9, &case) < 1e-9);
        let [got, want] = [&fast, &exact(&problem, &covariance)]
            .map(|solver| solver.log10_condition(&Watch::default()).unwrap().value);
        assert!((got - want).abs() < 2e-3, "{case}: condition {got} against {want}");
    }
    // The check above passes whatever a solver disowns, so most answers must be ones that it stands by.
    assert!(trusted > 300, "{trusted}");
}

#[test]
fn the_dense_solver_agrees_with_arbitrary_precision_as_far_as_it_claims() {
    let mut trusted = 0;
    for seed in 0..150 {
        let mut random = Random::new(seed);
        let kernels = [
            Kernel::Matern(0.5),
            Kernel::Matern(2.5),
            Kernel::Matern(0.8),
            Kernel::Matern(2.0),
            Kernel::Gaussian,
            Kernel::InverseQuadratic,
        ];
        let (inputs, n) = (1 + random.below(3), 4 + random.below(8));
        let points = Points::new((0..inputs).map(|_| random.uniform(n)).collect()).unwrap();
        let problem = Problem::new(
            Arc::new(Data::new(points, random.uniform(n)).unwrap()),
            random.pick(&[Mean::Given(0.2), Mean::Ml, Mean::Reml]),
        )
        .unwrap();
        let lengthscales = (0..inputs).map(|_| 10f64.powf(random.between(-1.5, 1.0))).collect();
        let geometry = random.pick(&[Geometry::Product, Geometry::Radial, Geometry::Isotropic]);
        let covariance =
            Covariance { kernel: random.pick(&kernels), geometry, lengthscales, nugget: random.pick(&[0.0, 1e-3]) };
        let at = Points::new((0..inputs).map(|_| random.uniform(3)).collect()).unwrap();
        let precise = solver::precise(&problem, &covariance, 256, &Watch::default()).unwrap().unwrap();
        if let Some(dense) = solver::float_dense(&problem, &covariance, &Watch::default()).unwrap() {
            trusted +=
                usize::from(conform(&*dense, &*precise, &at, 1e-12, &format!("seed {seed}, {covariance:?}")) < 1e-9);
        }
    }
    assert!(trusted > 100, "{trusted}");
}

/// The posterior mean and variance at a place by a plain inverse, about the mean 0.
fn textbook(data: &Data, covariance: &Covariance, rows: &[usize], at: f64) -> (f64, f64) {
    let (entries, x) = (Generic::new(data, covariance, 1.0), data.points().input(0));
    let k = |a: f64, b: f64| entries.between(&[a], &[b]);
    let gram = DMatrix::from_fn(rows.len(), rows.len(), |i, j| {
        k(x[rows[i]], x[rows[j]]) + covariance.nugget * f64::from(i == j)
    });
    let cross = DVector::from_fn(rows.len(), |i, _| k(at, x[rows[i]]));
    let weights = gram.lu().solve(&cross).unwrap();
    (rows.iter().zip(&weights).map(|(&row, weight)| weight * data.y()[row]).sum(), k(at, at) - weights.dot(&cross))
}

#[test]
fn leaving_out_equals_refitting_without_each_point() {
    for (seed, kernel) in (0..40).zip(MARKOV.into_iter().cycle()) {
        let mut random = Random::new(seed);
        let x: Vec<f64> = even(9).iter().map(|x| x - random.between(0.0, 0.07)).collect();
        let (data, covariance) =
            (series(x.clone(), random.uniform(9)), Covariance::along(kernel, 0.2, random.pick(&[0.0, 0.05])));
        let (problem, watch) = (Problem::new(Arc::new(data.clone()), Mean::Given(0.0)).unwrap(), Watch::default());
        let fast = solver::fastest(&problem, &covariance, &watch).unwrap().unwrap();
        let left_out = fast.leave_one_out(&watch).unwrap().value;
        for (row, &at) in x.iter().enumerate() {
            let (mean, variance) =
                textbook(&data, &covariance, &(0..9).filter(|&other| other != row).collect::<Vec<_>>(), at);
            let z = (data.y()[row] - mean) / (variance + covariance.nugget).sqrt();
            assert!((left_out.z[row] * problem.unit / z - 1.0).abs() < 1e-8, "{covariance:?}, row {row}");
        }
        let at = random.between(0.0, 1.3);
        let (got, want) = (
            fast.predict(&Points::along(vec![at]).unwrap(), &watch).unwrap().value,
            textbook(&data, &covariance, &Vec::from_iter(0..9), at),
        );
        assert!(
            (got.means[0] * problem.unit - want.0).abs() < 1e-9 && (variance(&got, 0).to_f64() - want.1).abs() < 1e-10,
            "{covariance:?}"
        );
    }
}

#[test]
fn the_condition_number_is_that_of_the_eigenvalues() {
    for (kernel, nugget) in [
        (Kernel::Brownian, 0.0),
        (Kernel::IntegratedBrownian, 1e-3),
        (Kernel::Matern(1.5), 0.0),
        (Kernel::Gaussian, 1e-4),
    ] {
        let (data, covariance) = (series(even(300), vec![1.0; 300]), Covariance::along(kernel, 0.02, nugget));
        let eigenvalues = gram(&data, &covariance).symmetric_eigenvalues();
        let (problem, watch) = (Problem::new(Arc::new(data.clone()), Mean::Given(0.0)).unwrap(), Watch::default());
        let got =
            solver::fastest(&problem, &covariance, &watch).unwrap().unwrap().log10_condition(&watch).unwrap().value;
        assert!((got - (eigenvalues.max() / eigenvalues.min()).log10()).abs() < 5e-3, "{kernel}");
    }
}

#[test]
fn every_lane_of_a_sweep_equals_a_single_pass() {
    let mut random = Random::new(5);
    for (kernel, count) in MARKOV.into_iter().zip([3, 16, 8, 11, 16]) {
        let problem = Problem::new(Arc::new(awkward_series(&mut random, true)), random.pick(&MEANS)).unwrap();
        let sweep: Vec<Covariance> = (0..count)
            .map(|_| Covariance::along(kernel, 10f64.powf(random.between(-3.0, 4.0)), random.between(1e-4, 1.0)))
            .collect();
        for (packed, covariance) in filter::evidences(&problem, &sweep).iter().zip(&sweep) {
            let single = filter::solver(&problem, covariance).evidence().value;
            assert!(
                ratio_error(packed.data_fit, single.data_fit) < 1e-11
                    && (packed.log_det - single.log_det).abs() < 1e-11,
                "{covariance:?}"
            );
        }
    }
}

#[test]
fn predictions_do_not_depend_on_the_smoother_s_checkpoints() {
    let (x, y) = crate::support::draws::noisy_wave(700, 1);
    let (problem, watch) = (Problem::new(Arc::new(series(x, y)), Mean::Reml).unwrap(), Watch::default());
    let (covariance, at) = (
        Covariance::along(Kernel::Matern(2.5), 8.0, 0.01),
        Points::along(even(5000).iter().map(|x| 720.0 * x - 10.0).collect()).unwrap(),
    );
    let [fast, dense] =
        [solver::fastest, solver::float_dense].map(|build| build(&problem, &covariance, &watch).unwrap().unwrap());
    assert!(conform(&*fast, &*dense, &at, 1e-8, "5,700 points") < 1e-9);
}

#[test]
fn the_streaming_estimators_equal_the_solver_s() {
    for (n, ends) in [(2, 1), (3, 1), (9, 0), (9, 4), (9, 7), (1500, 2)] {
        let y = Random::new(n as u64).uniform(n);
        let (problem, watch) =
            (Problem::new(Arc::new(series(even(n), y.clone())), Mean::Given(0.0)).unwrap(), Watch::default());
        let dense =
            solver::float_dense(&problem, &Covariance::along(Kernel::Brownian, 1.0, 0.0), &watch).unwrap().unwrap();
        let left_out = dense.leave_one_out(&watch).unwrap().value;
        let sums = [dense.evidence().value.data_fit, left_out.sum_of_squares(0), left_out.sum_of_squares(ends)];
        for (got, sum) in even_scales(&[vec![0.0], y].concat(), 1.0 / n as f64, ends).into_iter().zip(sums) {
            assert!(ratio_error(got.into(), sum * problem.unit_squared() / n as f64) < 1e-9, "N = {n}, ends {ends}");
        }
    }
}

/// Draws are linear in their normals, so feeding one unit vector at a time gives their correlation exactly.
#[test]
fn draws_have_the_same_correlation_from_the_filter_and_the_dense_solver() {
    let at = Points::along(vec![0.05, 0.33, 0.4, 0.77, 1.2]).unwrap();
    for (kernel, mean) in MARKOV.into_iter().zip([Mean::Given(0.0), Mean::Ml, Mean::Reml, Mean::Reml, Mean::Given(1.0)])
    {
        let problem = Problem::new(Arc::new(series(even(4), vec![0.3, 1.0, -0.2, 0.5])), mean).unwrap();
        let covariance = Covariance::along(kernel, 0.5, if mean == Mean::Reml { 0.01 } else { 0.0 });
        let correlation = |solver: Box<dyn Solver + '_>| {
            let mut taken = [0; 40];
            let mut unit = |draw: usize| {
                taken[draw] += 1;
                f64::from(taken[draw] == draw + 1)
            };
            let draws = solver.draws(&at, 40, &mut unit, &Watch::default()).unwrap().value;
            DMatrix::from_fn(5, 5, |i, j| draws.iter().map(|draw| draw[i] * draw[j]).sum::<f64>())
        };
        let (fast, slow) =
            (correlation(filter::solver(&problem, &covariance)), correlation(exact(&problem, &covariance)));
        assert!((&fast - &slow).amax() < 1e-10 && (fast[(2, 2)] - 1.0).abs() < 1e-10, "{kernel}: {fast} {slow}");
    }
}

#[test]
fn a_forecast_is_the_prediction_from_the_rows_before_its_origin() {
    let watch = Watch::default();
    for seed in 0..60 {
        let mut random = Random::new(seed);
        let (kernel, nugget) = (random.pick(&[&MARKOV[..], &[Kernel::Matern(0.8)]].concat()), random.pick(&[0.0, 0.1]));
        let x: Vec<f64> = even(14).iter().map(|x| x + random.between(0.0, 0.05)).collect();
        let y = x.iter().map(|x| (5.0 * x).sin() + 0.2 * random.normal()).collect();
        let problem = Problem::new(Arc::new(series(x.clone(), y)), random.pick(&MEANS)).unwrap();
        let (covariance, asked) = (Covariance::along(kernel, 0.3, nugget), [(4, 4), (4, 9), (7, 13), (13, 13)]);
        let forecasts = solver::fastest(&problem, &covariance, &watch).unwrap().unwrap().forecasts(&asked).value;
        for ((known, row), got) in asked.into_iter().zip(forecasts) {
            let past = problem.select(&(0..known).collect::<Vec<_>>());
            let slow = exact(&past, &covariance);
            let want = slow.predict(&Points::along(vec![x[row]]).unwrap(), &watch).unwrap().value;
            let errors = [
                (got.miss - (problem.values[row] - want.means[0])).abs(),
                ratio_error(got.variance.into(), variance(&want, 0) + nugget.into()),
                ratio_error(got.scale.into(), slow.evidence().value.data_fit / past.degrees_of_freedom()),
            ];
            assert!(errors.iter().all(|&error| error < 1e-9), "seed {seed}, {known} then {row}: {errors:?}");
        }
    }
}
