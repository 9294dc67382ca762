//! The five ways to size a band, side by side.

use std::ops::{Index, IndexMut};

use crate::gp::Scale;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Estimator {
    /// A given σ², which is 1 unless the user says otherwise.
    None,
    Ml,
    Cv,
    Icv,
    Matched,
}

impl Estimator {
    pub const ALL: [Self; 5] = [Self::None, Self::Ml, Self::Cv, Self::Icv, Self::Matched];
    /// Those that estimate a σ².
    pub const SCALES: [Self; 3] = [Self::Ml, Self::Cv, Self::Icv];

    pub fn of(scale: Scale) -> Self {
        Self::ALL.into_iter().find(|estimator| estimator.scale() == scale).unwrap_or(Self::None)
    }

    pub fn scale(self) -> Scale {
        [Scale::Given(1.0), Scale::Ml, Scale::Cv, Scale::Icv, Scale::Matched][self as usize]
    }

    /// The name in flags and JSON.
    pub fn name(self) -> &'static str {
        ["none", "ml", "cv", "icv", "matched"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["none", "ML", "CV", "ICV", "matched"][self as usize]
    }
}

/// A value for each estimator.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Each<T>(pub [T; 5]);

impl<T> Each<T> {
    pub fn from_fn(f: impl FnMut(Estimator) -> T) -> Self {
        Self(Estimator::ALL.map(f))
    }
}

impl Each<Option<f64>> {
    /// The given σ², then ML, CV and ICV. An estimate of zero is none.
    pub fn scales(given: f64, [ml, cv, icv]: [f64; 3]) -> Self {
        Self([given, ml, cv, icv, 0.0].map(|scale| Some(scale).filter(|scale| scale.is_normal())))
    }
}

impl<T> Index<Estimator> for Each<T> {
    type Output = T;
    fn index(&self, estimator: Estimator) -> &T {
        &self.0[estimator as usize]
    }
}

impl<T> IndexMut<Estimator> for Each<T> {
    fn index_mut(&mut self, estimator: Estimator) -> &mut T {
        &mut self.0[estimator as usize]
    }
}

impl<T: serde::Serialize> serde::Serialize for Each<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Estimator::ALL.map(Estimator::name).iter().zip(&self.0))
    }
}
