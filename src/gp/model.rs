//! What is given and what is to be estimated: y = m + f(x) + noise, with covariance σ²·(K + η·I).

use super::kernel::ORDERS;
use super::{Data, Error, Kernel, MOST_DENSE_ROWS, MOST_SEARCHED_ROWS, Prior};

/// A kernel, or a rule for finding one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelChoice {
    /// This kernel.
    Given(Kernel),
    /// A Matérn kernel with ν estimated.
    Matern,
    /// The best of Matérn 1/2, 3/2 and 5/2 and, up to 500 rows, of any ν and the Gaussian kernel.
    Auto,
}

/// Where the scale σ² comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// The prior mean m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mean {
    /// This number.
    Given(f64),
    /// A + B·x.
    Linear(f64, f64),
    /// A constant, estimated and then treated as known.
    Ml,
    /// A constant, estimated, with the band allowing for that.
    Reml,
}

/// What the lengthscales and the nugget minimise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Criterion {
    /// The negative log likelihood.
    Ml,
    /// The negative log of the leave-one-out predictive densities.
    Cv,
}

/// How several inputs combine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Geometry {
    /// A product of one kernel for each input, each with its own λ.
    Product,
    /// One distance, with a λ for each input.
    Radial,
    /// One distance and one λ.
    Isotropic,
}

/// A model to fit. The default estimates everything, as `gpscope fit` does without flags.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The covariance function.
    pub kernel: KernelChoice,
    /// σ².
    pub scale: Scale,
    /// m.
    pub mean: Mean,
    /// η, the noise variance over σ²; `None` estimates it.
    pub nugget: Option<f64>,
    /// λ for each input; `None` estimates them.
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
        if self.geometry == Geometry::Isotropic { 1 } else { inputs }
    }

    /// Checks what can be checked without data.
    pub(crate) fn check_alone(&self) -> Result<(), Error> {
        let positive = |v: &f64| *v > 0.0 && v.is_finite();
        let model = self.settled();
        let in_range = self.scale.given().iter().chain(&self.max_lengthscale).all(positive)
            && self.lengthscales.iter().flatten().all(positive)
            && self.nugget.is_none_or(|nugget| nugget == 0.0 || positive(&nugget))
            && self.prior.is_none_or(Prior::is_proper)
            && self.level > 0.0
            && self.level < 1.0
            && !matches!(self.given_kernel(), Some(Kernel::Matern(order)) if !ORDERS.contains(&order));
        refuse_if(!in_range, "a number in the model is out of range")?;
        let plain_brownian = model.given_kernel() == Some(Kernel::Brownian) && model.nugget == Some(0.0);
        refuse_if(
            self.scale == Scale::Matched && !plain_brownian,
            "--scale matched needs --kernel brownian and --nugget 0",
        )
    }

    /// Checks that the model suits these data.
    pub(crate) fn check(&self, data: &Data) -> Result<(), Error> {
        self.check_alone()?;
        let kernel = self.given_kernel();
        if data.inputs() > 1 {
            refuse_if(
                kernel.is_some_and(|k| !k.is_stationary()),
                "the Brownian kernels take one input; choose it with --x",
            )?;
            refuse_if(matches!(self.mean, Mean::Linear(..)), "a linear mean takes one input; choose it with --x")?;
            refuse_if(self.scale == Scale::Icv, "--scale icv needs ends to leave out, so one input; use --scale cv")?;
            refuse_if(data.has_slopes(), "observed slopes take one input; choose it with --x")?;
        }
        if data.has_slopes() {
            let rough = kernel.is_some_and(|k| !k.is_stationary() || k.smoothness() <= 1.0);
            refuse_if(rough, "observed slopes need a differentiable stationary kernel, such as matern32")?;
            let no_values = (0..data.len()).all(|i| data.is_slope(i));
            refuse_if(no_values, "there are only slopes; at least one row needs a value of y")?;
        }
        let too_short = self.scale == Scale::Icv && data.len() <= self.icv_ends.saturating_mul(2);
        refuse_if(too_short, "--scale icv leaves out the end points, and no others remain; use --scale cv")?;
        if let Some(kernel) = kernel.filter(|k| !k.is_stationary()) {
            let first = data.x()[0];
            if first <= 0.0 && (kernel, self.mean) != (Kernel::Brownian, Mean::Reml) {
                return Err(Error::BeforeOrigin(kernel, first));
            }
        } else if let Some(given) = &self.lengthscales {
            let wanted = self.lengthscale_count(data.inputs());
            if given.len() != wanted {
                return Err(Error::LengthscaleCount { given: given.len(), wanted });
            }
        }
        let markov = self.kernel == KernelChoice::Auto || kernel.is_some_and(|k| k.state_size().is_some());
        let searched = self.lengthscales.is_none() || self.nugget.is_none() || kernel.is_none();
        let most = if searched { MOST_SEARCHED_ROWS } else { MOST_DENSE_ROWS };
        if data.len() > most && !(markov && data.is_series()) {
            return Err(Error::TooManyRows(data.len()));
        }
        Ok(())
    }
}

fn refuse_if(refused: bool, reason: &'static str) -> Result<(), Error> {
    if refused { Err(Error::Unsupported(reason)) } else { Ok(()) }
}
