//! Fit a Gaussian process, and find out whether its error bars can be trusted.
//!
//! ```
//! use gpscope::{Data, Diagnosis, Fit, Kernel, Model, Points, Reach, Scale, Status, Verdict};
//!
//! // Three equal values look harmless, but maximum likelihood sends λ to infinity.
//! let data = Data::new(Points::along(vec![1.0, 1.2, 2.0])?, vec![1.0, 1.0, 1.0])?;
//! let fit = Fit::new(data, &Model::interpolating(Kernel::Matern(2.5), Scale::Given(1.0)))?;
//! assert_eq!(fit.lengthscales(), [(None, Status::Unbounded)]);
//! assert_eq!(Diagnosis::of(&fit)?.verdict, Verdict::IllPosed);
//! assert_eq!(fit.predict(&Points::along(vec![1.6])?)?[0].sd, None);
//!
//! // The default model estimates everything, as `gpscope fit` does.
//! let x: Vec<f64> = (0..60).map(|i| f64::from(i) / 10.0).collect();
//! let y = x.iter().map(|x| x.sin() + 0.1 * (1e3 * x * x).sin()).collect();
//! let fit = Fit::new(Data::new(Points::along(x)?, y)?, &Model::default())?;
//! let band = fit.predict(&Points::along(vec![1.55])?)?[0];
//! assert!(band.lower < Some(1.0) && Some(1.0) < band.upper);
//!
//! // The verdict depends on where the band is used, and no test reaches as far as x = 100.
//! let outlook = Diagnosis::of(&fit)?.at(&Points::along(vec![1.55, 100.0])?)?;
//! assert_eq!(outlook.reaches, [Reach::Between, Reach::Untested]);
//! # Ok::<(), gpscope::Error>(())
//! ```
//!
//! The items on this page are the library's whole interface. Its hidden modules serve the
//! program, its tests and its benchmarks, and change without notice.

#![deny(unsafe_code)]
#![warn(missing_docs)]

// Each of these uses only those above it.
#[doc(hidden)]
pub mod numeric;

#[doc(hidden)]
pub mod gp;

#[doc(hidden)]
pub mod truth;

#[doc(hidden)]
pub mod input;

#[doc(hidden)]
pub mod text;

#[doc(hidden)]
pub mod verdict;

#[doc(hidden)]
pub mod study;

#[doc(hidden)]
pub mod jobs;

#[doc(hidden)]
pub mod figure;

#[doc(hidden)]
pub mod settings;

#[doc(hidden)]
pub mod view;

#[doc(hidden)]
pub mod export;

#[doc(hidden)]
pub mod tui;

#[doc(hidden)]
pub mod cli;

#[doc(inline)]
pub use gp::{
    Criterion, Data, Error, Fit, Geometry, Kernel, KernelChoice, Mean, Model, Points, Prior, Scale, Status, Sum,
    fit::Prediction,
    model::{Choice, Parts, Transform, TrendKind},
};
#[doc(inline)]
pub use study::diagnosis::{Diagnosis, Outlook};
#[doc(inline)]
pub use verdict::{Finding, Reach, Verdict};
