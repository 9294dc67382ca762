//! What a user asks for (`Model`), and what it comes to once everything is settled (`Process`).

pub mod clock;
mod covariance;
mod frame;
mod kernel;
mod parts;
mod prior;
mod process;
mod request;
pub mod terms;
mod transform;
mod warp;

pub use covariance::{Covariance, Parameter};
pub use frame::{Frame, Sphere};
pub use kernel::{Geometry, Kernel, ORDERS, Sum};
pub use parts::{Choice, Mend, Parts, TrendKind};
pub use prior::Prior;
pub use process::{Mean, Process};
pub use request::{Criterion, KernelChoice, Model, Scale};
pub use terms::{Correlation, Form, Role, Term};
pub use transform::Transform;
pub use warp::{Stretch, Warp};
