//! What a model may have beyond one kernel, a mean and one noise level.

use super::transform::Transform;

/// How one part is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Choice<T> {
    /// As `Auto`, unless the model is plain, which goes without it.
    #[default]
    Unset,
    /// Taken if the data call for it.
    Auto,
    /// This.
    Given(T),
}

impl<T: Clone> Choice<T> {
    /// `None` if it is left to the data. A plain model has `absent`.
    pub(crate) fn settled(&self, is_plain: bool, absent: T) -> Option<T> {
        match self {
            Self::Given(value) => Some(value.clone()),
            Self::Unset if is_plain => Some(absent),
            _ => None,
        }
    }
}

/// A series' movement over the long run.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum TrendKind {
    /// It returns to its mean.
    None,
    /// A straight line.
    Steady,
    /// A level and a slope that both wander.
    Drifting,
}

/// A repair of what rows left out show to be wrong.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mend {
    Errors,
    Transform,
    Outliers,
    Noise,
    Warp,
    Rotation,
    Offsets,
    Tails,
}

impl Mend {
    /// Those that [`Parts`] turns on and off. Heavy tails go with outliers.
    pub const SWITCHED: [Self; 5] = [Self::Errors, Self::Noise, Self::Offsets, Self::Outliers, Self::Warp];
}

/// New abilities arrive here, so it is made by `Parts::default()` and then changed field by field.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Parts {
    /// Whether to keep to the papers' model, and take only the parts that are named. Any other field of the model that
    /// differs from its default, the level aside, does the same.
    pub plain: bool,
    /// For one input.
    pub trend: Choice<TrendKind>,
    /// The periods of up to two seasons, in the units of a single input.
    pub periods: Choice<Vec<f64>>,
    /// For positive y.
    pub transform: Choice<Transform>,
    /// Whether to average over the parameters' posterior, or plug in their estimate.
    pub average: Choice<bool>,
    /// Whether to use the errors that the data state. Only `Given(false)` leaves them out.
    pub errors: Choice<bool>,
    /// Whether the noise varies along the inputs, with the season or with the level.
    pub varying_noise: Choice<bool>,
    /// Whether rows that share a place share an offset.
    pub offsets: Choice<bool>,
    /// Whether outliers are set aside, and heavy tails shape the band. `Given(true)` does as `Auto`.
    pub outliers: Choice<bool>,
    /// Whether the lengthscale varies along the inputs.
    pub warp: Choice<bool>,
    /// For several inputs: on how many neighbours Vecchia's approximation conditions each place, or `None` to solve
    /// exactly. Unless it is given, many rows are approximated, under any model.
    pub neighbours: Choice<Option<usize>>,
}

impl Parts {
    /// Each season makes the state larger, and a third is seldom told from the others.
    pub const MOST_PERIODS: usize = 2;

    pub(crate) fn of(&self, mend: Mend) -> Choice<bool> {
        *self.clone().of_mut(mend)
    }

    /// The switch of one of [`Mend::SWITCHED`].
    pub(crate) fn of_mut(&mut self, mend: Mend) -> &mut Choice<bool> {
        match mend {
            Mend::Errors => &mut self.errors,
            Mend::Noise => &mut self.varying_noise,
            Mend::Offsets => &mut self.offsets,
            Mend::Warp => &mut self.warp,
            _ => &mut self.outliers,
        }
    }

    /// The papers' model, and nothing else.
    pub fn plain() -> Self {
        Self { plain: true, ..Self::default() }
    }
}
