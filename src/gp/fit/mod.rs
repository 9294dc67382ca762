//! A model fitted to data. Each module uses only those above it, and `steps` puts them in order.

mod calibration;
mod folds;
mod widening;

mod ensemble;
mod plan;

mod record;

mod observed;

mod footing;
mod predict;
mod report;
mod terms;
mod thinning;

mod forecast;
mod leave_out;
mod runs;

mod collapse;
mod contest;

mod doubt;
mod mending;

mod search;

mod backtest;
mod by_place;
mod gaps;
mod measure;

mod refit;

mod saved;
mod steps;

pub use calibration::{Calibration, MATERIAL};
pub use folds::{Fold, Miss, each_fold};
pub use footing::Footing;
pub use plan::{Direction, FURTHEST_AHEAD, LADDER, Lead};
pub use predict::Prediction;
pub use record::Fit;
pub use report::Closeness;
pub use saved::{Rows, Saved};
pub use terms::{TermCurve, TermReport};
pub use thinning::Level;
