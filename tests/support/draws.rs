//! Seeded data of known kinds.

use gpscope::gp::entries::{AnyTerm, Matrix};
use gpscope::gp::{Correlation, Covariance};
use gpscope::input::Variable;
use gpscope::numeric::spaced;
use gpscope::numeric::watch::Watch;
use gpscope::study::scale::rates::Rates;
use gpscope::study::scale::{Each, Scenario, Simulated};
use gpscope::study::{Cache, Study};
use gpscope::truth::{Design, Family, Sampler, Stream, Truth, Workspace, normals};
use gpscope::verdict::audit::Audit;
use gpscope::verdict::{HeldOut, Row};
use gpscope::{Data, Diagnosis, Fit, Geometry, Kernel, Model, Points, Scale, Verdict};
use nalgebra::{DMatrix, DVector};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count as u32) as usize
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(rand_distr::StandardNormal)
    }

    pub fn uniform(&mut self, n: usize) -> Vec<f64> {
        (0..n).map(|_| self.between(0.0, 1.0)).collect()
    }

    pub fn sorted(&mut self, n: usize) -> Vec<f64> {
        let mut x = self.uniform(n);
        x.sort_by(f64::total_cmp);
        x
    }
}

pub fn even(n: usize) -> Vec<f64> {
    (1..=n).map(|i| i as f64 / n as f64).collect()
}

pub fn series(x: Vec<f64>, y: Vec<f64>) -> Data {
    Data::new(Points::along(x).unwrap(), y).unwrap()
}

/// A wave with noise of sd 0.1 at random places, about one to a unit of x.
pub fn noisy_wave(n: usize, seed: u64) -> (Vec<f64>, Vec<f64>) {
    let mut random = Random::new(seed);
    let x: Vec<f64> = random.sorted(n).iter().map(|x| x * n as f64).collect();
    let y = x.iter().map(|x| (x / 9.0).sin() + 0.5 * (x / 3.7).cos() + 0.1 * random.normal()).collect();
    (x, y)
}

/// The first of each month from January 1970, in days.
pub fn months(count: usize) -> Vec<f64> {
    let first = |month: usize| jiff::civil::date(1970 + (month / 12) as i16, 1 + (month % 12) as i8, 1);
    (0..count).map(|month| f64::from((first(month) - first(0)).get_days())).collect()
}

/// Sales by month, like those of the forecasting competitions: wandering growth, a season in proportion, and noise.
pub fn monthly(count: usize, is_seasonal: bool, seed: u64) -> Vec<f64> {
    let mut random = Random::new(seed);
    let season: Vec<f64> = (0..12).map(|month| 0.1 * (f64::from(month) / 2.0).sin() + 0.06 * random.normal()).collect();
    let (mut level, mut slope) = (8.0, 0.006);
    let value = |month: usize| {
        slope += 0.0003 * random.normal();
        level += slope + 0.01 * random.normal();
        f64::exp(level + f64::from(is_seasonal) * season[month % 12] + 0.025 * random.normal())
    };
    (0..count).map(value).collect()
}

/// C's entries, each worked out by itself.
pub fn matrix(covariance: &Covariance) -> Matrix<AnyTerm<f64>> {
    Matrix::generic(covariance, 1.0, false, 0.0)
}

/// The whole matrix C, nugget included.
pub fn gram(data: &Data, covariance: &Covariance) -> DMatrix<f64> {
    let (entries, n) = (matrix(covariance), data.len());
    let rows: Vec<Vec<f64>> = (0..n).map(|i| entries.row(data, i)).collect();
    DMatrix::from_fn(n, n, |i, j| rows[i.min(j)][i.abs_diff(j)])
}

/// Matérn 3/2 with a nugget of 0.01, at λ from 10 to 10,000.
pub fn matern_sweep(count: usize) -> Vec<Covariance> {
    let at = |power: f64| Covariance::along(Kernel::Matern(1.5), 10f64.powf(power), 0.01);
    spaced(1.0, 4.0, count).into_iter().map(at).collect()
}

/// A draw from the prior with unit scale and noise of sd `noise`.
pub fn from_prior(kernel: Kernel, lengthscale: f64, noise: f64, inputs: Vec<Vec<f64>>, random: &mut Random) -> Data {
    let (n, lengthscales) = (inputs[0].len(), vec![lengthscale; inputs.len()]);
    let places = Data::new(Points::new(inputs).unwrap(), vec![0.0; n]).unwrap();
    let covariance = Covariance::of(Correlation { kernel, geometry: Geometry::Product, lengthscales }, noise * noise);
    let factor = gram(&places, &covariance).cholesky().unwrap();
    let y = factor.l() * DVector::from_fn(n, |_, _| random.normal());
    Data::new(places.points().clone(), y.as_slice().to_vec()).unwrap()
}

/// A fractional path at 0, 1/cells, …, 1.
pub fn path(smoothness: f64, cells: usize, seed: u64) -> Vec<f64> {
    let mut workspace = Workspace::default();
    Sampler::new(Truth::fractional(smoothness), cells, &mut workspace)
        .unwrap()
        .draw(normals(seed, Stream::Path, 0), &mut workspace)
}

pub fn verdict(data: Data, model: &Model) -> Verdict {
    Diagnosis::of(&Fit::new(data, model).unwrap()).unwrap().verdict
}

/// The audit of predictions of a wave that claim an sd of 1, where `error` draws each from x and the error before.
pub fn audited(n: usize, random: &mut Random, error: impl Fn(&mut Random, f64, f64) -> f64) -> Audit {
    let mut z = random.normal();
    let row = |(x, line): (f64, u32)| {
        z = error(random, x, z);
        Row { y: 5.0 * (10.0 * x).sin() + z, miss: z, sd: 1.0, z, line, block: line }
    };
    let held_out =
        HeldOut::measured(Points::along(even(n)).unwrap(), even(n).into_iter().zip(1..).map(row).collect(), true);
    Audit::of(&held_out, &[Variable::number("x")], 0.95, Vec::new())
}

/// sin(10x) with a jump of 1 somewhere in the middle, and noise.
pub fn with_jump(n: usize, noise: f64, random: &mut Random) -> Data {
    let at = random.between(0.2, 0.8);
    series(even(n), even(n).iter().map(|&x| (10.0 * x).sin() + f64::from(x > at) + noise * random.normal()).collect())
}

/// sin(10x) with noise whose sd rises evenly from 0.1 to 0.3.
pub fn with_tripling_noise(n: usize, random: &mut Random) -> Data {
    series(even(n), even(n).iter().map(|&x| (10.0 * x).sin() + (0.1 + 0.2 * x) * random.normal()).collect())
}

/// The share of unseen points inside the default fit's band, on one noise-free path observed at `n` points.
pub fn default_coverage(smoothness: f64, n: usize, design: Design, seed: u64) -> f64 {
    let (cells, places) = (16 * n, design.places(n, 16, seed));
    let truth = path(smoothness, cells, seed);
    let x = |places: &[usize]| places.iter().map(|&place| place as f64 / cells as f64).collect::<Vec<_>>();
    let fit =
        Fit::new(series(x(&places), places.iter().map(|&place| truth[place]).collect()), &Model::default()).unwrap();
    let unseen: Vec<usize> =
        (places[0]..places[n - 1]).step_by(5).filter(|place| places.binary_search(place).is_err()).collect();
    let bands = fit.predict(&Points::along(x(&unseen)).unwrap()).unwrap();
    let holds = bands.iter().zip(&unseen).filter(|(band, place)| {
        band.lower.zip(band.upper).is_some_and(|(low, high)| (low..=high).contains(&truth[**place]))
    });
    holds.count() as f64 / unseen.len() as f64
}

pub fn with_prior(kernel: Kernel, smoothness: f64) -> Scenario {
    Scenario {
        model: Model { lengthscales: Some(vec![1.0]), ..Model::interpolating(kernel, Scale::Ml) },
        ..Scenario::plain(smoothness, 1)
    }
}

pub fn of_family(family: Family) -> Scenario {
    Scenario { truth: Truth { family, smoothness: 0.5 }, ..Scenario::plain(0.5, 1) }
}

pub fn simulated(scenario: Scenario, n: usize, paths: usize) -> Each<Simulated> {
    Rates { exact_up_to: 0, ..Rates::asked(scenario, vec![n], paths) }
        .answer(&Cache::default(), &Watch::default())
        .unwrap()
        .rows[0]
        .simulated
        .unwrap()
}
