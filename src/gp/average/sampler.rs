//! Sequential Monte Carlo over ever more rows (Chopin, 2002).
//!
//! Points drawn from the prior are weighted by each new batch of rows, resampled, and moved by Metropolis steps. On the
//! way that gives the marginal likelihood, and the posterior from the first rows alone, which a backtest needs.
//! Its random numbers come from one seeded stream, so the result is the same on any number of threads.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::gp::Error;
use crate::numeric::stats::{mean, normal_quantile};
use crate::numeric::watch::Watch;

/// Each stage has at most this many times the rows of the last, so that the posterior moves little between them.
const GROWTH: f64 = 1.6;
const FIRST_ROWS: usize = 8;
/// The share of the steps that should be accepted.
const ACCEPTED: f64 = 0.3;
/// The share of the steps that go along the difference of two points.
const ALONG_RIDGES: f64 = 0.4;
/// The steps at each stage. Up to so many more follow as resampling loses points, and again at the last stage.
const STEPS: f64 = 3.0;
const MORE_STEPS: f64 = 6.0;

/// A posterior whose prior is standard normal in each coordinate.
pub trait Target {
    fn dimensions(&self) -> usize;
    /// From now on, only the first so many rows count.
    fn take_rows(&mut self, rows: usize);
    /// −∞ where it cannot be computed.
    fn log_likelihoods(&self, points: &[Vec<f64>]) -> Result<Vec<f64>, Error>;
}

/// Equally weighted draws from a posterior.
#[derive(Clone, Debug)]
pub struct Cloud {
    pub points: Vec<Vec<f64>>,
    pub log_evidence: f64,
    /// The draws as they were at each checkpoint.
    pub earlier: Vec<Vec<Vec<f64>>>,
}

struct Sampler {
    random: Xoshiro256PlusPlus,
    points: Vec<Vec<f64>>,
    log_likelihoods: Vec<f64>,
    /// The size of a step in each coordinate, and a factor on them all that follows the share accepted.
    spreads: Vec<f64>,
    stride: f64,
}

fn log_prior(point: &[f64]) -> f64 {
    -point.iter().map(|z| z * z).sum::<f64>() / 2.0
}

impl Sampler {
    /// A Latin hypercube of the prior.
    fn new(count: usize, dimensions: usize) -> Self {
        let (mut random, mut points) = (Xoshiro256PlusPlus::seed_from_u64(0), vec![Vec::new(); count]);
        let mut levels: Vec<f64> = (0..count).map(|rank| normal_quantile((rank as f64 + 0.5) / count as f64)).collect();
        for _ in 0..dimensions {
            (1..count).for_each(|last| levels.swap(last, random.random_range(0..=last)));
            points.iter_mut().zip(&levels).for_each(|(point, level)| point.push(*level));
        }
        Self { random, points, log_likelihoods: vec![0.0; count], spreads: vec![1.0; dimensions], stride: 1.0 }
    }

    /// Resamples in proportion to what new rows add to each likelihood. Gives the log of the mean of that, and the
    /// share of the points that survive, unless no point has a likelihood.
    fn reweigh(&mut self, new: &[f64]) -> Option<(f64, f64)> {
        let gains: Vec<f64> = new.iter().zip(&self.log_likelihoods).map(|(new, old)| new - old).collect();
        let best = gains.iter().copied().filter(|gain| gain.is_finite()).reduce(f64::max)?;
        let weights: Vec<f64> =
            gains.iter().map(|gain| if gain.is_finite() { (gain - best).exp() } else { 0.0 }).collect();
        let (step, mut parents) = (mean(&weights), Vec::new());
        let mut ahead = step * self.random.random_range(0.001..0.999);
        for (parent, weight) in weights.iter().enumerate() {
            ahead -= weight;
            while ahead < 0.0 {
                parents.push(parent);
                ahead += step;
            }
        }
        self.points = parents.iter().map(|&parent| self.points[parent].clone()).collect();
        self.log_likelihoods = parents.iter().map(|&parent| new[parent]).collect();
        Some((best + step.ln(), step * step / crate::numeric::stats::mean_square(&weights)))
    }

    /// A spread shrinks only slowly, so that a cloud which has collapsed can open again.
    fn measure_spreads(&mut self) {
        for (index, spread) in self.spreads.iter_mut().enumerate() {
            let values: Vec<f64> = self.points.iter().map(|point| point[index]).collect();
            let centre = mean(&values);
            *spread = mean(&values.iter().map(|z| (z - centre).powi(2)).collect::<Vec<_>>()).sqrt().max(0.7 * *spread);
        }
    }

    /// Along the difference of two other points, which follows ridges, or else in a few coordinates.
    fn propose(&mut self, from: usize) -> Vec<f64> {
        let (mut point, dimensions, count) = (self.points[from].clone(), self.spreads.len(), self.points.len());
        if self.random.random_bool(ALONG_RIDGES) {
            let [a, b] = [(); 2].map(|()| &self.points[(from + self.random.random_range(1..count)) % count]);
            let length = self.stride * 1.7 / (dimensions as f64).sqrt();
            point.iter_mut().zip(a.iter().zip(b)).for_each(|(z, (a, b))| *z += length * (a - b));
        } else {
            for _ in 0..3 {
                let index = self.random.random_range(0..dimensions);
                point[index] += self.stride * 1.4 * self.spreads[index] * self.random.sample::<f64, _>(StandardNormal);
            }
        }
        point
    }

    /// One Metropolis step for each point.
    fn shake(&mut self, target: &impl Target) -> Result<(), Error> {
        let proposals: Vec<Vec<f64>> = (0..self.points.len()).map(|from| self.propose(from)).collect();
        let (log_likelihoods, mut accepted) = (target.log_likelihoods(&proposals)?, 0.0);
        for (index, (proposal, own)) in proposals.into_iter().zip(log_likelihoods).enumerate() {
            let gain = own + log_prior(&proposal) - self.log_likelihoods[index] - log_prior(&self.points[index]);
            if self.random.random::<f64>().ln() < gain {
                (self.points[index], self.log_likelihoods[index], accepted) = (proposal, own, accepted + 1.0);
            }
        }
        self.stride *= (accepted / self.points.len() as f64 - ACCEPTED).exp();
        Ok(())
    }
}

/// The numbers of rows at which the sampler stops, which include the rising `checkpoints`.
fn stages(checkpoints: &[usize], rows: usize) -> Vec<usize> {
    let mut stages = vec![rows];
    while let Some(&last) = stages.last().filter(|&&last| last > FIRST_ROWS) {
        let checkpoint = checkpoints.iter().rev().find(|&&checkpoint| checkpoint < last).unwrap_or(&0);
        stages.push(((last as f64 / GROWTH) as usize).max(*checkpoint));
    }
    stages.reverse();
    stages
}

/// `count` draws from the posterior given all the `rows`. `None` if no point has a likelihood there.
pub fn sample(
    mut target: impl Target,
    rows: usize,
    checkpoints: &[usize],
    count: usize,
    watch: &Watch,
) -> Result<Option<Cloud>, Error> {
    let (mut sampler, stages) = (Sampler::new(count, target.dimensions()), stages(checkpoints, rows));
    let (mut log_evidence, mut earlier, mut done) = (0.0, Vec::new(), 0);
    for &stage in &stages {
        let passed = checkpoints.iter().filter(|&&checkpoint| checkpoint < stage).count();
        earlier.resize(passed, sampler.points.clone());
        target.take_rows(stage);
        // The first rows may all be equal, and then say nothing yet.
        let Some((gain, survivors)) = sampler.reweigh(&target.log_likelihoods(&sampler.points)?) else {
            if stage == rows {
                return Ok(None);
            }
            continue;
        };
        log_evidence += gain;
        let steps = STEPS + MORE_STEPS * (1.0 - survivors) + if stage == rows { MORE_STEPS } else { 0.0 };
        for step in 0..steps as usize {
            watch.progress((done as f64 + (step * stage) as f64 / steps) / stages.iter().sum::<usize>() as f64)?;
            sampler.measure_spreads();
            sampler.shake(&target)?;
        }
        done += stage;
    }
    earlier.resize(checkpoints.len(), sampler.points.clone());
    Ok(Some(Cloud { points: sampler.points, log_evidence, earlier }))
}
