//! Every solver against arbitrary precision, and against the slow definitions.

use std::sync::Arc;

use gpscope::gp::factor::brownian::even_scales;
use gpscope::gp::model::terms::{Season, Terms, Trend};
use gpscope::gp::model::{Form, Role, Term};
use gpscope::gp::solver::{self, Solver};
use gpscope::gp::{Correlation, Covariance, Response};
use gpscope::numeric::watch::Watch;
use gpscope::{Data, Geometry, Kernel, Mean, Points};
use nalgebra::{DMatrix, DVector};

use crate::conformance::{Tally, conform, conform_predictions, conform_terms, ratio_error, variance};
use crate::support::draws::{Random, even, gram, matrix, series};

const MARKOV: [Kernel; 5] =
    [Kernel::Brownian, Kernel::IntegratedBrownian, Kernel::Matern(0.5), Kernel::Matern(1.5), Kernel::Matern(2.5)];
const MEANS: [Mean; 5] = [Mean::Given(0.0), Mean::Linear(0.3, -0.7), Mean::Ml, Mean::Reml, Mean::Regression];

fn exact(response: &Response, covariance: &Covariance) -> Box<dyn Solver> {
    solver::precise(response, covariance, 768, &Watch::default()).unwrap().unwrap()
}

/// Uneven, with some points very close, and with replicates if there is a nugget.
fn awkward_series(random: &mut Random, replicates: bool) -> Data {
    let n = 4 + random.below(11);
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
    let mut tally = Tally::default();
    for seed in 0..400 {
        let mut random = Random::new(seed);
        let (kernel, nugget) = (random.pick(&MARKOV), random.pick(&[0.0, 0.0, 1e-9, 0.1]));
        let (mut data, mean) = (awkward_series(&mut random, nugget > 0.0), random.pick(&MEANS));
        // Under REML the filter starts Brownian motion as far before the data as they are long. Here that is x = 0.
        if kernel == Kernel::Brownian && matches!(mean, Mean::Reml | Mean::Regression) {
            let mut x: Vec<f64> = data.points().input(0).iter().map(|x| 1.0 + x / 2.0).collect();
            (x[0], x[data.len() - 1]) = (1.0, 2.0);
            data = series(x, data.y().to_vec());
        }
        let response = Response::new(Arc::new(data), mean).unwrap();
        let covariance = Covariance::along(kernel, 10f64.powf(random.between(-2.5, 12.0)), nugget);
        let at = Points::along(vec![1.7, 0.01, response.data.points().input(0)[1], random.between(0.1, 1.0), 0.5, 0.5])
            .unwrap();
        let (fast, case) = (
            solver::fastest(&response, &covariance, &Watch::default()).unwrap().unwrap(),
            format!("seed {seed}, {covariance:?}"),
        );
        tally.add(conform(&*fast, &*exact(&response, &covariance), &at, response.len(), &case));
    }
    tally.expect(0.75, 0.97);
}

/// A Matérn term with any of a second one, a trend and two seasons.
fn random_sum(random: &mut Random, nugget: f64) -> Covariance {
    let matern =
        |random: &mut Random| Correlation::along(random.pick(&MARKOV[2..]), 10f64.powf(random.between(-2.0, 0.5)));
    let season = |random: &mut Random| {
        let (period, memory) = (random.between(0.05, 0.6), 10f64.powf(random.between(-1.0, 6.0)));
        Form::Season(Season { period, harmonics: 1 + random.below(5), falloff: random.between(0.2, 3.0), memory })
    };
    let (wander, bend, memory) =
        (random.pick(&[0.0, 0.5]), random.pick(&[0.0, 2.0]), 10f64.powf(random.between(-2.0, 0.5)));
    let forms = [
        Form::Kernel(matern(random)),
        Form::Trend(Trend { unit: 0.3, wander, bend, memory }),
        season(random),
        season(random),
    ];
    let (chosen, variances) = (1 + random.below(15), random.uniform(4));
    let term = |(index, form): (usize, Form)| {
        (chosen >> index & 1 == 1).then(|| Term { variance: 10f64.powf(4.0 * variances[index] - 2.0), form })
    };
    Covariance { main: matern(random), added: forms.into_iter().enumerate().filter_map(term).collect(), nugget }
}

#[test]
fn the_state_space_solver_agrees_with_the_dense_one() {
    let (mut tally, watch) = (Tally::default(), Watch::default());
    for seed in 0..300 {
        let mut random = Random::new(seed);
        let nugget = random.pick(&[0.0, 1e-4, 0.1, 0.1]);
        let (data, covariance) = (awkward_series(&mut random, nugget > 0.0), random_sum(&mut random, nugget));
        let x = data.points().input(0).to_vec();
        let response = Response::new(Arc::new(data), random.pick(&MEANS)).unwrap();
        let at = Points::along(vec![1.7, x[0], x[1], random.between(x[0], 1.0), x[0] + 0.5, x[0] + 0.5]).unwrap();
        let (fast, case) =
            (solver::fastest(&response, &covariance, &watch).unwrap().unwrap(), format!("seed {seed}, {covariance:?}"));
        // A trend's and a season's entries are doubles, however many bits factor them.
        let slow = match covariance.correlations() {
            Some(_) => Some(exact(&response, &covariance)),
            None => solver::float_dense(&response, &covariance, &watch).unwrap(),
        };
        let Some(slow) = slow else { continue };
        tally.add(conform(&*fast, &*slow, &at, response.len(), &case));
        conform_terms(&*fast, &*slow, &at, 1 + covariance.added.len(), &case);
    }
    tally.expect(0.4, 0.9);
}

#[test]
fn a_long_sum_is_the_same_in_lanes_across_checkpoints_and_before_its_start() {
    let (watch, mut random) = (Watch::default(), Random::new(3));
    let (x, y) = crate::support::draws::noisy_wave(500, 1);
    let response = Response::new(Arc::new(series(x.iter().map(|x| x / 100.0).collect(), y)), Mean::Reml).unwrap();
    let covariance = std::iter::repeat_with(|| random_sum(&mut random, 0.1)).find(|own| own.added.len() == 4).unwrap();
    let at = Points::along(even(5000).iter().map(|x| 6.0 * x + 0.1).collect()).unwrap();
    let [fast, dense] =
        [solver::fastest, solver::float_dense].map(|build| build(&response, &covariance, &watch).unwrap().unwrap());
    assert!(conform_predictions(&*fast, &*dense, &at, "5,500 points") < 1e-5);
    // Under REML it does not matter when the trend starts.
    let early = solver::state_space(&response, &covariance, -3.0);
    assert!(conform_predictions(&*early, &*dense, &at, "an earlier start") < 1e-4);
    let free: Vec<_> = covariance.parameters().into_iter().filter(|own| own.0.role != Role::Order).collect();
    let names: Vec<_> = free.iter().map(|own| own.0).collect();
    let sweep: Vec<Covariance> =
        (0..7).map(|lane| covariance.with_each(&names, |i| free[i].1 * (1.0 + 0.1 * f64::from(lane)))).collect();
    for (packed, covariance) in solver::evidences_in_lanes(&response, &sweep).iter().zip(&sweep) {
        let single = solver::float_dense(&response, covariance, &watch).unwrap().unwrap().evidence().value;
        assert!(
            ratio_error(packed.value.data_fit, single.data_fit) < 1e-8
                && (packed.value.log_det - single.log_det).abs() < 1e-7
        );
    }
}

#[test]
fn the_dense_solver_agrees_with_arbitrary_precision_as_far_as_it_claims() {
    let mut tally = Tally::default();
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
        let (inputs, n) = (1 + random.below(3), 7 + random.below(8));
        let points = Points::new((0..inputs).map(|_| random.uniform(n)).collect()).unwrap();
        let response = Response::new(
            Arc::new(Data::new(points, random.uniform(n)).unwrap()),
            random.pick(&[Mean::Given(0.2), Mean::Ml, Mean::Reml, Mean::Regression]),
        )
        .unwrap();
        let geometry = random.pick(&[Geometry::Product, Geometry::Radial, Geometry::Isotropic]);
        let mut correlation = || {
            let lengthscales = (0..inputs).map(|_| 10f64.powf(random.between(-1.5, 1.0))).collect();
            Correlation { kernel: random.pick(&kernels), geometry, lengthscales }
        };
        let (main, added) =
            (correlation(), (seed % 3 == 0).then(|| Term { variance: 0.01, form: Form::Kernel(correlation()) }));
        let covariance = Covariance { main, added: added.into_iter().collect(), nugget: random.pick(&[0.0, 1e-3]) };
        let at = Points::new((0..inputs).map(|_| random.uniform(3)).collect()).unwrap();
        let precise = solver::precise(&response, &covariance, 256, &Watch::default()).unwrap().unwrap();
        if let Some(dense) = solver::float_dense(&response, &covariance, &Watch::default()).unwrap() {
            tally.add(conform(&*dense, &*precise, &at, n, &format!("seed {seed}, {covariance:?}")));
        }
    }
    tally.expect(0.66, 0.95);
}

/// The posterior mean and variance at a place by a plain inverse, about the mean 0.
fn textbook(data: &Data, covariance: &Covariance, rows: &[usize], at: f64) -> (f64, f64) {
    let (entries, x) = (matrix(covariance), data.points().input(0));
    let k = |a: f64, b: f64| entries.between(&[a], &[b], Terms::ALL);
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
        let (response, watch) = (Response::new(Arc::new(data.clone()), Mean::Given(0.0)).unwrap(), Watch::default());
        let fast = solver::fastest(&response, &covariance, &watch).unwrap().unwrap();
        let left_out = fast.leave_one_out(&watch).unwrap().value;
        for (row, &at) in x.iter().enumerate() {
            let (mean, variance) =
                textbook(&data, &covariance, &(0..9).filter(|&other| other != row).collect::<Vec<_>>(), at);
            let z = (data.y()[row] - mean) / (variance + covariance.nugget).sqrt();
            assert!((left_out.z[row] * response.unit / z - 1.0).abs() < 1e-8, "{covariance:?}, row {row}");
        }
        let at = random.between(0.0, 1.3);
        let (got, want) = (
            fast.predict(&Points::along(vec![at]).unwrap(), &watch).unwrap().value,
            textbook(&data, &covariance, &Vec::from_iter(0..9), at),
        );
        assert!(
            (got.means[0] * response.unit - want.0).abs() < 1e-9 && (variance(&got, 0).to_f64() - want.1).abs() < 1e-10,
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
        let (response, watch) = (Response::new(Arc::new(data.clone()), Mean::Given(0.0)).unwrap(), Watch::default());
        let got =
            solver::fastest(&response, &covariance, &watch).unwrap().unwrap().log10_condition(&watch).unwrap().value;
        assert!((got - (eigenvalues.max() / eigenvalues.min()).log10()).abs() < 5e-3, "{kernel}");
    }
}

#[test]
fn every_lane_of_a_sweep_equals_a_single_pass() {
    let mut random = Random::new(5);
    for (kernel, count) in MARKOV.into_iter().zip([3, 16, 8, 11, 16]) {
        let response = Response::new(Arc::new(awkward_series(&mut random, true)), random.pick(&MEANS)).unwrap();
        let sweep: Vec<Covariance> = (0..count)
            .map(|_| Covariance::along(kernel, 10f64.powf(random.between(-3.0, 4.0)), random.between(1e-4, 1.0)))
            .collect();
        for (packed, covariance) in
            solver::evidences_in_lanes(&response, &sweep).iter().map(|own| own.value).zip(&sweep)
        {
            let single = solver::fastest(&response, covariance, &Watch::default()).unwrap().unwrap().evidence().value;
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
    let (response, watch) = (Response::new(Arc::new(series(x, y)), Mean::Reml).unwrap(), Watch::default());
    let (covariance, at) = (
        Covariance::along(Kernel::Matern(2.5), 8.0, 0.01),
        Points::along(even(5000).iter().map(|x| 720.0 * x - 10.0).collect()).unwrap(),
    );
    let [fast, dense] =
        [solver::fastest, solver::float_dense].map(|build| build(&response, &covariance, &watch).unwrap().unwrap());
    assert!(conform_predictions(&*fast, &*dense, &at, "5,700 points") < 1e-9);
}

/// On a grid the filter takes settled covariances from memory.
#[test]
fn a_long_grid_agrees_with_the_dense_solver() {
    let (mut random, watch) = (Random::new(5), Watch::default());
    let x: Vec<f64> = (0..1100).filter(|row| !(900..910).contains(row)).map(f64::from).collect();
    let y = x.iter().map(|x| (x / 9.0).sin() + 0.1 * random.normal()).collect();
    let response = Response::new(Arc::new(series(x, y)), Mean::Reml).unwrap();
    let at = Points::along((0..2400).map(|place| 500.0 + f64::from(place) / 4.0).collect()).unwrap();
    for (order, lengthscale, nugget) in [(0.5, 40.0, 1e-3), (1.5, 30.0, 2.0), (2.5, 6.0, 1e-4)] {
        let covariance = Covariance::along(Kernel::Matern(order), lengthscale, nugget);
        let [fast, dense] =
            [solver::fastest, solver::float_dense].map(|build| build(&response, &covariance, &watch).unwrap().unwrap());
        assert!(conform_predictions(&*fast, &*dense, &at, "a grid") < 1e-9);
        let (got, want) = (fast.evidence().value, dense.evidence().value);
        assert!(ratio_error(got.data_fit, want.data_fit) < 1e-10 && (got.log_det - want.log_det).abs() < 1e-8);
        let [got, want] = [fast, dense].map(|own| own.leave_one_out(&watch).unwrap().value.misses);
        assert!(got.iter().zip(want).all(|(got, want)| (got - want).abs() < 1e-9), "ν = {order}");
    }
}

#[test]
fn the_streaming_estimators_equal_the_solver_s() {
    for (n, ends) in [(2, 1), (3, 1), (9, 0), (9, 4), (9, 7), (1500, 2)] {
        let y = Random::new(n as u64).uniform(n);
        let (response, watch) =
            (Response::new(Arc::new(series(even(n), y.clone())), Mean::Given(0.0)).unwrap(), Watch::default());
        let dense =
            solver::float_dense(&response, &Covariance::along(Kernel::Brownian, 1.0, 0.0), &watch).unwrap().unwrap();
        let left_out = dense.leave_one_out(&watch).unwrap().value;
        let sums = [dense.evidence().value.data_fit, left_out.sum_of_squares(0), left_out.sum_of_squares(ends)];
        for (got, sum) in even_scales(&[vec![0.0], y].concat(), 1.0 / n as f64, ends).into_iter().zip(sums) {
            assert!(ratio_error(got.into(), sum * response.unit_squared() / n as f64) < 1e-9, "N = {n}, ends {ends}");
        }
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
        let response = Response::new(Arc::new(series(x.clone(), y)), random.pick(&MEANS)).unwrap();
        let (covariance, asked) = (Covariance::along(kernel, 0.3, nugget), [(4, 4), (4, 9), (7, 13), (13, 13)]);
        let forecasts = solver::fastest(&response, &covariance, &watch).unwrap().unwrap().forecasts(&asked).value;
        for ((known, row), got) in asked.into_iter().zip(forecasts) {
            let past = response.select(&(0..known).collect::<Vec<_>>());
            let slow = exact(&past, &covariance);
            let want = slow.predict(&Points::along(vec![x[row]]).unwrap(), &watch).unwrap().value;
            let errors = [
                (got.miss - (response.values[row] - want.means[0])).abs(),
                ratio_error(got.variance.into(), variance(&want, 0) + nugget.into()),
                ratio_error(got.scale.into(), slow.evidence().value.data_fit / past.degrees_of_freedom()),
            ];
            assert!(errors.iter().all(|&error| error < 1e-9), "seed {seed}, {known} then {row}: {errors:?}");
        }
    }
}

/// Universal kriging by plain inverses: the log det of REML, rᵀC⁻¹r, and the mean and variance at a place.
fn universal(data: &Data, covariance: &Covariance, at: &[f64]) -> [f64; 4] {
    let (c, y) = (gram(data, covariance), DVector::from_column_slice(data.y()));
    let basis = |point: &[f64], j: usize| if j == 0 { 1.0 } else { point[j - 1] };
    let x = DMatrix::from_fn(data.len(), at.len() + 1, |i, j| basis(&data.points().point(i), j));
    let inverse = c.clone().try_inverse().unwrap();
    let precision = x.transpose() * &inverse * &x;
    let coefficients = precision.clone().lu().solve(&(x.transpose() * &inverse * &y)).unwrap();
    let (residual, cross) =
        (&y - &x * &coefficients, DVector::from_vec(matrix(covariance).cross(data, at, Terms::ALL)));
    let own = DVector::from_fn(at.len() + 1, |j, _| basis(at, j));
    let shortfall = &own - x.transpose() * &inverse * &cross;
    [
        c.determinant().ln() + precision.determinant().ln(),
        residual.dot(&(&inverse * &residual)),
        own.dot(&coefficients) + cross.dot(&(&inverse * &residual)),
        matrix(covariance).between(at, at, Terms::ALL) - cross.dot(&(&inverse * &cross))
            + shortfall.dot(&precision.lu().solve(&shortfall).unwrap()),
    ]
}

#[test]
fn a_linear_mean_and_a_sum_are_universal_kriging() {
    let watch = Watch::default();
    for seed in 0..24 {
        let (mut random, inputs) = (Random::new(seed), 1 + seed as usize % 3);
        let x: Vec<Vec<f64>> =
            (0..inputs).map(|_| random.uniform(12).iter().map(|x| 5.0 + 3.0 * x).collect()).collect();
        let y = (0..12).map(|row| 40.0 * x[0][row] + random.normal()).collect();
        let data = Data::new(Points::new(x).unwrap(), y).unwrap();
        let of = |kernel, lengthscale| Correlation {
            kernel,
            geometry: Geometry::Radial,
            lengthscales: vec![lengthscale; inputs],
        };
        let added = (seed % 2 == 0).then(|| Term { variance: 3.0, form: Form::Kernel(of(Kernel::Gaussian, 2.0)) });
        let covariance =
            Covariance { main: of(Kernel::Matern(1.5), 0.5), added: added.into_iter().collect(), nugget: 0.1 };
        let (response, at) = (Response::new(Arc::new(data.clone()), Mean::Regression).unwrap(), vec![9.0; inputs]);
        let (solver, places) = (
            solver::fastest(&response, &covariance, &watch).unwrap().unwrap(),
            Points::new(vec![vec![9.0]; inputs]).unwrap(),
        );
        let (evidence, mut predicted) = (solver.evidence().value, solver.predict(&places, &watch).unwrap().value);
        response.restore(&mut predicted.means, &places);
        let got = [
            evidence.log_det,
            (evidence.data_fit * response.unit_squared()).to_f64(),
            predicted.means[0],
            predicted.variances[0],
        ];
        for (got, want) in got.into_iter().zip(universal(&data, &covariance, &at)) {
            assert!((got - want).abs() < 1e-8 * want.abs().max(1.0), "seed {seed}: {got} against {want}");
        }
        let (left_out, rest) = (solver.leave_one_out(&watch).unwrap().value, response.select(&Vec::from_iter(1..12)));
        let [_, _, mean, variance] = universal(&rest.data, &covariance, &data.points().point(0));
        let z = (data.y()[0] - mean) / (variance + covariance.nugget).sqrt();
        assert!((left_out.z[0] * response.unit - z).abs() < 1e-7, "seed {seed}");
    }
}
