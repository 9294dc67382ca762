//! A model fitted to data. Each module uses only those above it, and `steps` puts them in order.

mod calibration;
mod folds;
mod record;

mod footing;
mod predict;
mod report;
mod thinning;

mod forecast;
mod leave_out;

mod collapse;
mod search;

mod by_place;
mod measure;

mod refit;

mod steps;

pub use calibration::{Calibration, MATERIAL};
pub use folds::{Fold, Miss, each_fold};
pub use footing::Footing;
pub use forecast::{Direction, EPOCHS};
pub use predict::Prediction;
pub use record::{Fit, PLACES_FOR_A_LENGTHSCALE};
pub use report::TermReport;
pub use thinning::Level;
