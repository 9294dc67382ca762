//! How an estimator is coloured, and when its band counts as right.

use crate::figure::Role;
use crate::study::scale::Estimator;

/// A band within this factor of the right width counts as right.
pub const NEAR: f64 = 1.15;

/// Whether a calibration ratio is that of a band of the right width.
pub fn is_right(ratio: f64) -> bool {
    ratio.ln().abs() < 2.0 * NEAR.ln()
}

pub fn role(estimator: Estimator) -> Role {
    [Role::Unscaled, Role::Ml, Role::Cv, Role::Icv, Role::Matched][estimator as usize]
}
