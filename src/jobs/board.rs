//! The results that views read: a bounded cache, the latest answer for each panel, and what is still wanted.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::job::{Job, Output, Report, Slot};
use crate::gp;
use crate::study::{Error, Study};

/// Each result is a picture's worth of numbers, so this is a few tens of megabytes at most.
const MOST_RESULTS: usize = 192;

#[derive(Default)]
pub struct Board {
    /// The least recently used first.
    finished: RefCell<VecDeque<(Job, Result<Output, Error>)>>,
    latest: RefCell<HashMap<Slot, (Job, Output)>>,
    progress: HashMap<Slot, (Job, f64)>,
    wanted: RefCell<Vec<Job>>,
    /// The view that is asking.
    asker: Cell<usize>,
}

/// The best that the board has for a question.
pub struct Latest<S: Study> {
    /// An answer with the question that it answers, which is an earlier one while `updating`.
    shown: Option<(S, Arc<S::Output>)>,
    /// The share done; `None` once the answer is final.
    pub updating: Option<f64>,
    pub error: Option<Error>,
}

impl Board {
    pub fn ask<S: Study>(&self, study: S) -> Latest<S> {
        self.ask_as(0, study, true)
    }

    /// Keeps the latest answers of another view on the same screen apart from this one's.
    pub fn apart<T>(&self, offset: usize, compose: impl FnOnce() -> T) -> T {
        let outer = self.asker.replace(self.asker.get() + offset);
        let composed = compose();
        self.asker.set(outer);
        composed
    }

    /// `instance` tells apart studies of one kind on a screen. Unless `start`, missing work is not yet asked for.
    pub fn ask_as<S: Study>(&self, instance: u8, study: S, start: bool) -> Latest<S> {
        let mut job = Job::new(study, instance);
        job.slot.2 = self.asker.get();
        let (mut finished, mut latest) = (self.finished.borrow_mut(), self.latest.borrow_mut());
        let known = finished.iter().rposition(|entry| entry.0 == job).and_then(|index| finished.remove(index));
        let (mut updating, mut error) = (None, None);
        match known.as_ref().map(|entry| &entry.1) {
            Some(Ok(output)) => drop(latest.insert(job.slot, (job.clone(), output.clone()))),
            Some(Err(failure)) => (error, _) = (Some(failure.clone()), latest.remove(&job.slot)),
            None => {
                // A question that another view has just asked is answered in that view's slot.
                job.slot =
                    self.wanted.borrow().iter().find(|other| **other == job).map_or(job.slot, |other| other.slot);
                updating = Some(
                    self.progress.get(&job.slot).filter(|running| running.0 == job).map_or(0.0, |running| running.1),
                );
                let mut wanted = self.wanted.borrow_mut();
                if start && !wanted.contains(&job) {
                    wanted.push(job.clone());
                }
            }
        }
        finished.extend(known);
        let shown = latest
            .get(&job.slot)
            .and_then(|(job, output)| Some((job.study::<S>()?.clone(), output.clone().downcast().ok()?)));
        Latest { shown, updating, error }
    }

    /// The jobs asked for and not found since the last call, in the order asked.
    pub fn take_wanted(&self) -> Vec<Job> {
        self.wanted.take()
    }

    pub fn receive(&mut self, job: Job, report: Report) {
        match report {
            Report::Progress(done) => drop(self.progress.insert(job.slot, (job, done))),
            Report::Partial(output) => drop(self.latest.get_mut().insert(job.slot, (job, output))),
            Report::Done(result) => {
                self.progress.remove(&job.slot);
                if result.as_ref().is_err_and(|error| *error == gp::Error::Cancelled.into()) {
                    return;
                }
                self.latest.get_mut().extend(result.iter().map(|output| (job.slot, (job.clone(), output.clone()))));
                let finished = self.finished.get_mut();
                finished.drain(..(finished.len() + 1).saturating_sub(MOST_RESULTS));
                finished.push_back((job, result));
            }
        }
    }
}

impl<S: Study> Latest<S> {
    /// Perhaps an earlier question's.
    pub fn shown(&self) -> Option<(&S, &S::Output)> {
        self.shown.as_ref().map(|(study, output)| (study, &**output))
    }

    pub fn output(&self) -> Option<&S::Output> {
        self.shown().map(|shown| shown.1)
    }

    /// The final answer to the question asked.
    pub fn current(&self) -> Option<&S::Output> {
        self.output().filter(|_| self.updating.is_none())
    }
}
