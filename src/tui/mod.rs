//! The explorer: state and keys, and the threads and terminal that they run on.

mod actions;
mod app;
mod events;
mod help;
mod keys;
mod list;
mod runtime;
mod scheduler;
mod terminal;

pub use app::App;
pub use events::Event;
pub use runtime::{Effect, Link, Plan, Program, run};
