//! What a model may have beyond one kernel, a mean and one noise level.

use super::transform::Transform;

/// How one part is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum TrendKind {
    /// It returns to its mean.
    None,
    /// A straight line.
    Steady,
    /// A level and a slope that both wander.
    Drifting,
}

/// New abilities arrive here, so it is made by `Parts::default()` and then changed field by field.
#[derive(Clone, Debug, Default, PartialEq)]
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
}

impl Parts {
    /// Each season makes the state larger, and a third is seldom told from the others.
    pub const MOST_PERIODS: usize = 2;

    /// The papers' model, and nothing else.
    pub fn plain() -> Self {
        Self { plain: true, ..Self::default() }
    }
}
