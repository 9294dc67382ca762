//! The explorer: its state, the keys and the pointer that change that, and the threads and terminal that it runs on.
//!
//! `app` uses `overlay` and `pointer`, which use `keys`, which uses `actions` and `points`, which use `state`.

mod actions;
mod app;
mod events;
mod forecasting;
mod keys;
mod overlay;
mod play;
mod pointer;
mod points;
mod runtime;
mod state;
mod terminal;

pub use app::App;
pub use events::Event;
pub use runtime::{Effect, Link, Plan, Program, run};
pub use state::State;
pub use terminal::Extras;
