//! Studies as jobs: which are wanted, which run, and what they have answered.

mod board;
mod job;
mod scheduler;

pub use board::{Board, Latest};
pub use job::{Job, Report};
pub use scheduler::Scheduler;
