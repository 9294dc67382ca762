//! The views and commands, each of which takes some of the settings.

use crate::study::scale::{MOST_POINTS, MOST_SAMPLED};

/// A view of the explorer, or a command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Context {
    ScaleView,
    LengthscaleView,
    MapView,
    DataView,
    Sample,
    Rates,
    Map,
    Profile,
    Stability,
    Fit,
    Predict,
    Validate,
    Audit,
}

use Context::*;

pub const VIEWS: [(&str, Context); 4] =
    [("scale", ScaleView), ("lengthscale", LengthscaleView), ("map", MapView), ("data", DataView)];

/// The page of view 4 that lists the parts, from 0.
pub const PARTS_PAGE: usize = 3;

impl Context {
    /// Whether it studies a known truth, not data.
    pub fn has_truth(self) -> bool {
        matches!(self, ScaleView | MapView | Sample | Rates | Map)
    }

    pub fn is_view(self) -> bool {
        VIEWS.iter().any(|view| view.1 == self)
    }

    pub fn most_points(self) -> usize {
        match self {
            LengthscaleView => crate::gp::MOST_PRECISE_ROWS,
            Sample => MOST_SAMPLED,
            _ => MOST_POINTS,
        }
    }

    pub fn pages(self) -> usize {
        match self {
            ScaleView | LengthscaleView | DataView => 4,
            _ => 1,
        }
    }

    /// How far the x axis can be zoomed out, as shares of the data's range.
    pub fn widest_window(self) -> (f64, f64) {
        if self == DataView { (-3.5, 4.5) } else { (0.0, 1.0) }
    }
}
