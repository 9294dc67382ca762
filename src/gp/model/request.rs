//! What is given and what is to be estimated: y = m + f(x) + noise, with covariance σ²·(K + η·I).

use super::kernel::{Geometry, Kernel, Sum};
use super::parts::{Choice, Parts};
use super::prior::Prior;
use super::process::Mean;

/// A kernel, or a rule for finding one.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum KernelChoice {
    /// This kernel.
    Given(Kernel),
    /// A Matérn kernel with ν estimated.
    Matern,
    /// The best of Matérn 1/2, 3/2 and 5/2 and, up to 500 rows, of any ν and the Gaussian kernel.
    Auto,
    /// A sum of these kernels, each with its own variance and lengthscales.
    Sum(Sum),
}

/// Where the scale σ² comes from.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Scale {
    /// This number. 1 is the unscaled band.
    Given(f64),
    /// Maximum likelihood.
    Ml,
    /// Leave-one-out cross-validation.
    Cv,
    /// Cross-validation without the end points.
    Icv,
    /// A band whose shape and size both follow the data's smoothness. Brownian kernel, no nugget.
    Matched,
}

/// What the lengthscales and the nugget minimise.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Criterion {
    /// The negative log likelihood.
    Ml,
    /// The negative log of the leave-one-out predictive densities.
    Cv,
}

/// A model to fit. The default estimates everything, as `gpscope fit` does without flags.
/// It gains no further fields: write `Model { level: 0.9, ..Model::default() }`.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Model {
    /// The covariance function.
    pub kernel: KernelChoice,
    /// σ².
    pub scale: Scale,
    /// m.
    pub mean: Mean,
    /// η, the noise variance over σ²; `None` estimates it.
    pub nugget: Option<f64>,
    /// λ for each input, and in a sum for each term in turn; `None` estimates them.
    pub lengthscales: Option<Vec<f64>>,
    /// What the estimates of λ and η minimise.
    pub criterion: Criterion,
    /// A prior on each λ.
    pub prior: Option<Prior>,
    /// An upper bound on each λ.
    pub max_lengthscale: Option<f64>,
    /// How several inputs combine.
    pub geometry: Geometry,
    /// The band's probability.
    pub level: f64,
    /// How many points at each end ICV leaves out.
    pub icv_ends: usize,
    /// Everything else.
    pub parts: Parts,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            kernel: KernelChoice::Auto,
            scale: Scale::Cv,
            mean: Mean::Reml,
            nugget: None,
            lengthscales: None,
            criterion: Criterion::Ml,
            prior: None,
            max_lengthscale: None,
            geometry: Geometry::Product,
            level: 0.95,
            icv_ends: 1,
            parts: Parts::default(),
        }
    }
}

impl Scale {
    /// The short name for people.
    pub fn title(self) -> String {
        match self {
            Self::Given(1.0) => "none".into(),
            Self::Given(value) => format!("{value:?}"),
            Self::Ml => "ML".into(),
            Self::Cv => "CV".into(),
            Self::Icv => "ICV".into(),
            Self::Matched => "matched".into(),
        }
    }

    pub(crate) fn given(self) -> Option<f64> {
        if let Self::Given(value) = self { Some(value) } else { None }
    }
}

impl Model {
    /// Interpolation with one kernel about the mean 0, as both papers have it.
    pub fn interpolating(kernel: Kernel, scale: Scale) -> Self {
        Self {
            kernel: KernelChoice::Given(kernel),
            scale,
            mean: Mean::Given(0.0),
            nugget: Some(0.0),
            ..Self::default()
        }
    }

    pub(crate) fn given_kernel(&self) -> Option<Kernel> {
        if let KernelChoice::Given(kernel) = self.kernel { Some(kernel) } else { None }
    }

    /// Whether it takes only the parts that are named.
    pub(crate) fn is_plain(&self) -> bool {
        let open = Self { level: self.level, icv_ends: self.icv_ends, parts: self.parts.clone(), ..Self::default() };
        self.parts.plain || *self != open
    }

    /// Whether averaging was asked for, whatever the data.
    pub(crate) fn must_average(&self) -> bool {
        self.parts.average == Choice::Given(true) || (self.is_plain() && self.parts.average == Choice::Auto)
    }

    /// Whether a warp was asked for.
    pub(crate) fn is_warped(&self) -> bool {
        self.parts.warp == Choice::Given(true)
    }

    /// Whether its mean and kernels can go with a warp.
    pub(crate) fn takes_warp(&self) -> bool {
        !self.mean.has_slope() && self.given_kernels().iter().all(|own| own.is_stationary())
    }

    pub(crate) fn without_parts(&self) -> Self {
        let bare = Self { parts: Parts::default(), ..self.clone() };
        if bare.is_plain() { bare } else { Self { parts: Parts::plain(), ..bare } }
    }

    /// The kernels that were named, the main one first.
    pub(crate) fn given_kernels(&self) -> Vec<Kernel> {
        match self.kernel {
            KernelChoice::Given(kernel) => vec![kernel],
            KernelChoice::Sum(sum) => {
                let mut kernels = sum.kernels().to_vec();
                kernels.sort_by_key(|kernel| !kernel.is_stationary());
                kernels
            }
            KernelChoice::Auto | KernelChoice::Matern => Vec::new(),
        }
    }

    /// The matched band takes the Brownian kernel and no nugget, so it settles both where they are open.
    pub(crate) fn settled(&self) -> Self {
        let mut model = self.clone();
        if model.scale == Scale::Matched {
            if model.kernel == KernelChoice::Auto {
                model.kernel = KernelChoice::Given(Kernel::Brownian);
            }
            model.nugget.get_or_insert(0.0);
        }
        model
    }

    pub(crate) fn lengthscale_count(&self, inputs: usize) -> usize {
        match self.geometry {
            Geometry::Sphere if inputs > 2 => inputs + 1,
            Geometry::Isotropic | Geometry::Rotated | Geometry::Sphere => 1,
            _ => inputs,
        }
    }
}
