//! What a user asks for (`Model`), and what it comes to once everything is settled (`Process`).

mod covariance;
mod kernel;
mod prior;
mod process;
mod request;
pub mod terms;

pub use covariance::{Covariance, Parameter};
pub use kernel::{Geometry, Kernel, ORDERS, Sum};
pub use prior::Prior;
pub use process::{Mean, Process};
pub use request::{Criterion, KernelChoice, Model, Parts, Scale};
pub use terms::{Correlation, Form, Role, Term};
