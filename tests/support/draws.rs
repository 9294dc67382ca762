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
        Row { y: 5.0 * (10.0 * x).sin() + z, miss: z, sd: 1.0, z, interval: f64::NAN, line, block: line }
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

/// The flow of water through a borehole, with the eight inputs' usual ranges mapped to [0, 1].
pub fn borehole(u: &[f64]) -> f64 {
    let ranges = [
        (0.05, 0.15),
        (100.0, 50_000.0),
        (63_070.0, 115_600.0),
        (990.0, 1110.0),
        (63.1, 116.0),
        (700.0, 820.0),
        (1120.0, 1680.0),
        (9855.0, 12_045.0),
    ];
    let [rw, r, tu, hu, tl, hl, l, kw] = std::array::from_fn(|i| ranges[i].0 + u[i] * (ranges[i].1 - ranges[i].0));
    let log = f64::ln(r / rw);
    std::f64::consts::TAU * tu * (hu - hl) / (log * (1.0 + 2.0 * l * tu / (log * rw * rw * kw) + tu / tl))
}

/// Branin's function, with its two inputs' ranges mapped to [0, 1].
pub fn branin(u: &[f64]) -> f64 {
    use std::f64::consts::PI;
    let (a, b) = (15.0 * u[0] - 5.0, 15.0 * u[1]);
    (b - 5.1 / (4.0 * PI * PI) * a * a + 5.0 / PI * a - 6.0).powi(2) + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * a.cos() + 10.0
}

/// A simulator at random places in the unit box: each input's values, and y.
pub fn runs_of(
    simulator: fn(&[f64]) -> f64,
    inputs: usize,
    runs: usize,
    random: &mut Random,
) -> (Vec<Vec<f64>>, Vec<f64>) {
    let x: Vec<Vec<f64>> = (0..inputs).map(|_| random.uniform(runs)).collect();
    let y = (0..runs).map(|run| simulator(&x.iter().map(|input| input[run]).collect::<Vec<_>>())).collect();
    (x, y)
}

/// Rows to fit, and others to score the band on.
pub struct Split {
    pub seen: Data,
    pub unseen: Data,
}

impl Split {
    /// The first `seen` rows are fitted.
    pub fn of(x: &[Vec<f64>], y: &[f64], seen: usize) -> Self {
        let part = |rows: std::ops::Range<usize>| {
            let points = Points::new(x.iter().map(|input| input[rows.clone()].to_vec()).collect()).unwrap();
            Data::new(points, y[rows].to_vec()).unwrap()
        };
        Self { seen: part(0..seen), unseen: part(seen..y.len()) }
    }

    /// `seen` rows and 400 others of y(x, row), at random places in [0, 1].
    pub fn along(seen: usize, random: &mut Random, y: impl Fn(f64, usize, &mut Random) -> f64) -> Self {
        let x = random.uniform(seen + 400);
        let y: Vec<f64> = x.iter().enumerate().map(|(row, &x)| y(x, row, random)).collect();
        Self::of(&[x], &y, seen)
    }

    /// The share of the unseen rows that the band holds, and its interval score.
    pub fn scores(&self, fit: &Fit, level: f64) -> (f64, f64) {
        let (bands, rows) = (fit.predict(self.unseen.points()).unwrap(), self.unseen.len() as f64);
        bands.iter().zip(self.unseen.y()).fold((0.0, 0.0), |(holds, score), (band, y)| {
            let (lower, upper) = (band.lower.unwrap(), band.upper.unwrap());
            let miss = (lower - y).max(y - upper).max(0.0);
            (holds + f64::from(miss == 0.0) / rows, score + (upper - lower + 2.0 / (1.0 - level) * miss) / rows)
        })
    }
}

/// The diagnosis as `fit --json` gives it.
pub fn reported(fit: &Fit) -> serde_json::Value {
    serde_json::to_value(Diagnosis::of(fit).unwrap()).unwrap()
}

/// Kinds of data that the plain band gets wrong, each with the mend that it calls for.
pub type Faulty = (&'static str, &'static str, fn(&mut Random) -> Split);
pub const FAULTY: [Faulty; 7] = [
    ("noise that grows tenfold", "noise", |random| {
        Split::along(200, random, |x, _, random| (10.0 * x).sin() + 0.03 * 10f64.powf(x) * random.normal())
    }),
    ("a log-normal field", "transform", |random| {
        let (x, logs) = runs_of(|u| 3.0 * (5.0 * u[0]).sin() * (4.0 * u[1]).cos(), 2, 460, random);
        Split::of(&x, &logs.iter().map(|log| (log + 0.1 * random.normal()).exp()).collect::<Vec<_>>(), 60)
    }),
    ("3 outliers in 150 rows", "outliers", |random| {
        Split::along(150, random, |x, row, random| {
            (10.0 * x).sin() + 0.05 * random.normal() + if row < 3 { random.pick(&[-2.0, 3.0]) } else { 0.0 }
        })
    }),
    ("Student's noise, 2 degrees", "tails", |random| {
        let student = |random: &mut Random| random.normal() / (-random.between(0.0, 1.0).ln()).sqrt();
        Split::along(600, random, |x, _, random| (10.0 * x).sin() + 0.1 * student(random))
    }),
    ("a chirp", "warp", |random| {
        Split::along(150, random, |x, _, random| (4.0 * x).exp().sin() + 0.01 * random.normal())
    }),
    ("15 batches of 4", "offsets", |random| {
        let (x, offsets): (Vec<f64>, Vec<f64>) = (0..460)
            .scan((0.0, 0.0), |place, row| {
                if row >= 60 || row % 4 == 0 {
                    *place = (
                        if row < 60 { f64::from(row) / 56.0 } else { random.between(0.0, 1.0) },
                        0.3 * random.normal(),
                    );
                }
                Some(*place)
            })
            .unzip();
        let y: Vec<f64> =
            x.iter().zip(offsets).map(|(x, offset)| (4.0 * x).sin() + offset + 0.02 * random.normal()).collect();
        Split::of(&[x], &y, 60)
    }),
    ("40 borehole runs", "transform", |random| {
        let (x, y) = runs_of(borehole, 8, 440, random);
        Split::of(&x, &y, 40)
    }),
];

/// A draw from the plain family, of which `seen` rows are fitted and 300 scored.
pub fn plain_split(order: f64, noise: f64, inputs: usize, seen: usize, random: &mut Random) -> Split {
    let places = (0..inputs).map(|_| random.uniform(seen + 300)).collect();
    let data = from_prior(Kernel::Matern(order), 0.15 * inputs as f64, noise, places, random);
    let mut order: Vec<(f64, usize)> = random.uniform(data.len()).into_iter().zip(0..).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    let shuffled = |values: &[f64], shift: f64| order.iter().map(|own| values[own.1] + shift).collect::<Vec<f64>>();
    // Positive, so that a transform is open too.
    Split::of(
        &(0..inputs).map(|input| shuffled(data.points().input(input), 0.0)).collect::<Vec<_>>(),
        &shuffled(data.y(), 5.0),
        seen,
    )
}

/// Noisy values at random places in the unit square, of a sum of waves with the spectrum of Matérn 3/2 at λ = 0.1.
pub fn field(rows: usize, noise: f64, random: &mut Random) -> (Vec<Vec<f64>>, Vec<f64>) {
    const WAVES: usize = 400;
    let wave = |_| {
        let spread = 10.0 / ((0..3).map(|_| random.normal().powi(2)).sum::<f64>() / 3.0).sqrt();
        [spread * random.normal(), spread * random.normal(), random.between(0.0, std::f64::consts::TAU)]
    };
    let waves: Vec<[f64; 3]> = (0..WAVES).map(wave).collect();
    let x = vec![random.uniform(rows), random.uniform(rows)];
    let value = |(a, b): (&f64, &f64)| {
        let sum: f64 = waves.iter().map(|[u, v, phase]| (u * a + v * b + phase).cos()).sum();
        sum * (2.0 / WAVES as f64).sqrt() + noise * random.normal()
    };
    let y = x[0].iter().zip(&x[1]).map(value).collect();
    (x, y)
}
