//! A smooth function of one number of a row, which adds to the log of its noise variance.

use nalgebra::DMatrix;

/// What the noise may vary along.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Axis {
    Input(usize),
    /// The first input's phase in this period.
    Cycle(f64),
    /// The predicted value.
    Level,
    /// The stated error.
    Error,
}

/// Where an observation is made. `level` and `error` are on the scale on which y is modelled.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub at: &'a dyn Fn(usize) -> f64,
    pub level: f64,
    pub error: f64,
}

impl Axis {
    pub fn of(self, site: Site) -> f64 {
        match self {
            Self::Input(input) => (site.at)(input),
            Self::Cycle(period) => (site.at)(0).rem_euclid(period),
            Self::Level => site.level,
            Self::Error => site.error,
        }
    }
}

/// Straight from knot to knot, and level beyond the ends; a cycle joins its ends.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Curve {
    pub axis: Axis,
    pub knots: Vec<f64>,
    pub values: Vec<f64>,
}

/// Two knots, each with its weight.
pub type Hat = [(usize, f64); 2];

/// The priors that a curve may have: the sd of its values, and how fast they turn if they are smooth and do not wander.
pub const PRIORS: [(f64, Option<f64>); 5] =
    [(0.7, Some(2.0)), (2.0, Some(2.0)), (2.5, Some(10.0)), (1.5, None), (0.7, None)];

impl Curve {
    /// Zero, with knots at quantiles of the rows' `places` along the axis. `None` if those are all the same.
    pub fn flat(axis: Axis, places: &[f64]) -> Option<Self> {
        const ROWS_FOR_A_KNOT: usize = 6;
        const MOST_KNOTS: usize = 20;
        let (mut sorted, count) = (places.to_vec(), (places.len() / ROWS_FOR_A_KNOT).clamp(3, MOST_KNOTS));
        sorted.sort_unstable_by(f64::total_cmp);
        let mut knots: Vec<f64> = (0..count).map(|k| sorted[k * (sorted.len() - 1) / (count - 1)]).collect();
        knots.dedup();
        (knots.len() > 1).then(|| Self { axis, values: vec![0.0; knots.len()], knots })
    }

    pub fn hat(&self, place: f64) -> Hat {
        let (next, last) = (self.knots.partition_point(|&knot| knot <= place), self.knots.len() - 1);
        let between = |a: usize, b: usize, share: f64| [(a, 1.0 - share), (b, share)];
        match self.axis {
            _ if (1..=last).contains(&next) => {
                between(next - 1, next, (place - self.knots[next - 1]) / (self.knots[next] - self.knots[next - 1]))
            }
            Axis::Cycle(period) => {
                let past = (place - self.knots[last]).rem_euclid(period);
                between(last, 0, past / (self.knots[0] + period - self.knots[last]))
            }
            _ => between(next.min(last), 0, 0.0),
        }
    }

    pub fn at(&self, place: f64) -> f64 {
        self.hat(place).iter().map(|&(knot, weight)| weight * self.values[knot]).sum()
    }

    /// The knots at which it is lowest and highest, each with its value.
    pub fn extremes(&self) -> [(f64, f64); 2] {
        let mut all: Vec<(f64, f64)> = self.knots.iter().copied().zip(self.values.iter().copied()).collect();
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        [all[0], all[all.len() - 1]]
    }

    /// A square root of the values' prior covariance: Matérn 3/2 or 1/2 in the knots' rank, or in the chord of a cycle.
    pub fn prior_root(&self, (sd, rate): (f64, Option<f64>)) -> DMatrix<f64> {
        let count = self.knots.len();
        let covariance = |i: usize, j: usize| {
            let apart = match self.axis {
                Axis::Cycle(period) => (std::f64::consts::PI * (self.knots[i] - self.knots[j]) / period).sin().abs(),
                _ => i.abs_diff(j) as f64 / (count - 1) as f64,
            };
            sd * sd * rate.map_or((-apart).exp(), |rate| (1.0 + rate * apart) * (-rate * apart).exp())
        };
        // Phases that differ only by rounding make it singular, which eigenvalues take and Cholesky does not.
        let eigen = DMatrix::from_fn(count, count, covariance).symmetric_eigen();
        eigen.eigenvectors * DMatrix::from_diagonal(&eigen.eigenvalues.map(|value| value.max(0.0).sqrt()))
    }
}
