//! The scale on which y is modelled.

use std::fmt;

/// y itself, a power of it, or its logarithm, which is the limit of Box and Cox's family at the power 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform(f64);

impl Transform {
    pub const NONE: Self = Self(1.0);
    pub const SQRT: Self = Self(0.5);
    pub const FOURTH_ROOT: Self = Self(0.25);
    pub const LOG: Self = Self(0.0);
    /// Under a negative power the band has no mean, and under a tiny one y's digits are lost.
    pub const POWERS: std::ops::RangeInclusive<f64> = 0.01..=2.0;

    pub fn of_power(power: f64) -> Option<Self> {
        (power == 0.0 || Self::POWERS.contains(&power)).then_some(Self(power.abs()))
    }

    pub fn power(self) -> f64 {
        self.0
    }

    pub fn apply(self, y: f64) -> f64 {
        match self {
            Self::NONE => y,
            Self::SQRT => y.sqrt(),
            Self::FOURTH_ROOT => y.sqrt().sqrt(),
            Self::LOG => y.ln(),
            _ => y.powf(self.0),
        }
    }

    /// Under a power, all that falls below 0 counts as y = 0.
    pub fn undo(self, z: f64) -> f64 {
        match self {
            Self::NONE => z,
            Self::LOG => z.exp(),
            _ if z <= 0.0 => 0.0,
            Self::SQRT => z * z,
            Self::FOURTH_ROOT => z.powi(4),
            _ => z.powf(self.0.recip()),
        }
    }

    /// dz/dy at y, whose image is z.
    pub fn slope(self, y: f64, z: f64) -> f64 {
        match self {
            Self::NONE => 1.0,
            Self::LOG => y.recip(),
            _ => self.0 * z / y,
        }
    }

    /// The name for people, around the name of y.
    pub fn title(self, y: &str) -> String {
        match self {
            Self::NONE => y.into(),
            Self::SQRT => format!("the square root of {y}"),
            Self::FOURTH_ROOT => format!("the fourth root of {y}"),
            Self::LOG => format!("the logarithm of {y}"),
            _ => format!("{y} to the power {}", self.0),
        }
    }
}

/// As `--transform` takes it.
impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::NONE => f.write_str("none"),
            Self::SQRT => f.write_str("sqrt"),
            Self::LOG => f.write_str("log"),
            _ => self.0.fmt(f),
        }
    }
}

impl serde::Serialize for Transform {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Transform {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let named = [Self::NONE, Self::SQRT, Self::LOG].into_iter().find(|own| own.to_string() == name);
        named
            .or_else(|| Self::of_power(name.parse().ok()?))
            .ok_or_else(|| serde::de::Error::custom("no such transform"))
    }
}
