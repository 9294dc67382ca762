//! Cancellation and progress for long work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Handed down to long work, which checks it now and then. The default never cancels.
#[derive(Clone, Default)]
pub struct Watch {
    cancelled: Arc<AtomicBool>,
    listener: Option<Arc<dyn Fn(f64) + Send + Sync>>,
}

impl Watch {
    /// The same cancellation, with the share done sent to `listener`.
    pub fn reporting_to(&self, listener: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self { cancelled: self.cancelled.clone(), listener: Some(Arc::new(listener)) }
    }

    /// A watch for the part of the work between two shares of the whole.
    pub fn part(&self, from: f64, to: f64) -> Self {
        match self.listener.clone() {
            Some(listener) => self.reporting_to(move |done| listener(from + done * (to - from))),
            None => self.clone(),
        }
    }

    /// A watch for part `index` of `count` equal ones.
    pub fn step(&self, index: usize, count: usize) -> Self {
        self.part(index as f64 / count as f64, (index + 1) as f64 / count as f64)
    }

    /// The same cancellation, without progress.
    pub fn silent(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), listener: None }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Reports the share done, from 0 to 1, and checks for cancellation.
    pub fn progress(&self, done: f64) -> Result<(), Cancelled> {
        if let Some(listener) = &self.listener {
            listener(done);
        }
        self.check()
    }
}
