//! A setting that sweeps to and fro by itself.

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;

use super::keys::{self, Action, Request};
use super::state::State;
use crate::settings::Context;

pub struct Play {
    action: Action,
    forwards: bool,
    interval: Duration,
    pub due: Instant,
}

impl Play {
    /// Sweeps what → moves, or else what ↑ moves. Each step of that is a doubling, and gets longer to be seen.
    pub fn start(view: Context, is_across: bool, now: Instant) -> Option<Self> {
        let (key, milliseconds) = if is_across { (KeyCode::Right, 180) } else { (KeyCode::Up, 700) };
        let (Request::Move(action), _) = keys::request(view, key)? else { return None };
        Some(Self { action, forwards: true, interval: Duration::from_millis(milliseconds), due: now })
    }

    /// Turns round at an end. Returns false if the setting moves neither way.
    pub fn step(&mut self, state: &mut State, now: Instant) -> bool {
        let before = state.settings.clone();
        self.due = now + self.interval;
        (self.action)(state, self.forwards);
        if state.settings == before {
            self.forwards = !self.forwards;
            (self.action)(state, self.forwards);
        }
        state.settings != before
    }
}
