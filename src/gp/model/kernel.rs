//! The kernels and their names.

use std::fmt;
use std::str::FromStr;

/// A covariance function of unit scale. Below, z = |x − x′|/λ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Kernel {
    /// min(x, x′).
    Brownian,
    /// The covariance of the integral of Brownian motion from 0.
    IntegratedBrownian,
    /// 2^(1−ν)/Γ(ν)·u^ν·K_ν(u) with u = √(2ν)·z, for the ν given.
    Matern(f64),
    /// exp(−z²/2), as scikit-learn has it. Karvonen and Oates write exp(−z²).
    Gaussian,
    /// 1/(1 + z²).
    InverseQuadratic,
}

/// How several inputs combine.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Geometry {
    /// A product of one kernel for each input, each with its own λ.
    Product,
    /// One distance, with a λ for each input.
    Radial,
    /// One distance and one λ.
    Isotropic,
    /// For two inputs: one distance, longer in a direction that is estimated.
    Rotated,
    /// The chord between longitudes and latitudes, in km. They are the first two inputs unless the data say which.
    Sphere,
}

/// The kernels of a sum. σ² and the nugget refer to the first that has a lengthscale.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Sum {
    kernels: [Kernel; Self::MOST_TERMS],
    count: usize,
}

impl Sum {
    /// More terms than this cannot be told apart by any data that a dense solver takes.
    pub const MOST_TERMS: usize = 4;

    /// `None` unless there are from two to [`Self::MOST_TERMS`] kernels.
    pub fn new(kernels: &[Kernel]) -> Option<Self> {
        let (count, fits) = (kernels.len(), (2..=Self::MOST_TERMS).contains(&kernels.len()));
        fits.then(|| Self { kernels: std::array::from_fn(|index| kernels[index.min(count - 1)]), count })
    }

    /// In the order given.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels[..self.count]
    }
}

/// The Matérn orders that can be asked for.
pub const ORDERS: std::ops::RangeInclusive<f64> = 0.01..=100.0;

const NAMES: [(&str, &str, Kernel); 7] = [
    ("brownian", "Brownian", Kernel::Brownian),
    ("integrated-brownian", "integrated Brownian", Kernel::IntegratedBrownian),
    ("matern12", "Matérn 1/2", Kernel::Matern(0.5)),
    ("matern32", "Matérn 3/2", Kernel::Matern(1.5)),
    ("matern52", "Matérn 5/2", Kernel::Matern(2.5)),
    ("gaussian", "Gaussian", Kernel::Gaussian),
    ("inverse-quadratic", "inverse quadratic", Kernel::InverseQuadratic),
];

impl Kernel {
    /// The smoothness of its sample paths: ν for a Matérn kernel, and infinite for the analytic ones.
    pub fn smoothness(self) -> f64 {
        match self {
            Self::Brownian => 0.5,
            Self::IntegratedBrownian => 1.5,
            Self::Matern(order) => order,
            Self::Gaussian | Self::InverseQuadratic => f64::INFINITY,
        }
    }

    /// Whether it depends on x − x′ alone, and so has a lengthscale.
    pub fn is_stationary(self) -> bool {
        !matches!(self, Self::Brownian | Self::IntegratedBrownian)
    }

    /// How many numbers make the process Markov in one input, if three are enough.
    pub(crate) fn state_size(self) -> Option<usize> {
        [0.5, 1.5, 2.5].iter().position(|&order| order == self.smoothness()).map(|p| p + 1)
    }

    /// The name for people.
    pub fn title(self) -> String {
        match NAMES.iter().find(|entry| entry.2 == self) {
            Some(entry) => entry.1.to_string(),
            None if self == Self::Matern(3.5) => "Matérn 7/2".into(),
            None => format!("Matérn ν = {}", (self.smoothness() * 100.0).round() / 100.0),
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match NAMES.iter().find(|entry| entry.2 == *self) {
            Some(entry) => f.write_str(entry.0),
            None => write!(f, "matern:{}", self.smoothness()),
        }
    }
}

impl FromStr for Kernel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(order) = text.strip_prefix("matern:") {
            let order = order.parse().ok().filter(|order| ORDERS.contains(order));
            return order
                .map(Self::Matern)
                .ok_or_else(|| format!("ν must be from {} to {}", ORDERS.start(), ORDERS.end()));
        }
        let known = || format!("expected auto, matern, matern:NU, {}", NAMES.map(|entry| entry.0).join(", "));
        NAMES.iter().find(|entry| entry.0 == text).map(|entry| entry.2).ok_or_else(known)
    }
}

impl serde::Serialize for Kernel {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Kernel {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
