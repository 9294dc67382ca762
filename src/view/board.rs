//! The results that views read: a bounded cache, the latest answer for each panel, and what is still wanted.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::figure::{Panel, Role, Span, Text};
use crate::gp;
use crate::numeric::watch::Watch;
use crate::study::{Error, Study};

/// Each result is a picture's worth of numbers, so this is a few tens of megabytes at most.
const MOST_RESULTS: usize = 192;

type Output = Arc<dyn Any + Send + Sync>;

/// A kind of study, which of several of that kind in a view, and which of several views on one screen.
type Slot = (TypeId, u8, usize);

trait AnyStudy: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn run(&self, watch: &Watch, partial: &(dyn Fn(Report) + Sync)) -> Result<Output, Error>;
}

impl<S: Study> AnyStudy for S {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn run(&self, watch: &Watch, partial: &(dyn Fn(Report) + Sync)) -> Result<Output, Error> {
        Ok(Arc::new(Study::run(self, watch, &|output| partial(Report::Partial(Arc::new(output))))?))
    }
}

#[derive(Clone)]
pub struct Job {
    slot: Slot,
    study: Arc<dyn AnyStudy>,
    pub is_quick: bool,
}

pub enum Report {
    Progress(f64),
    Partial(Output),
    Done(Result<Output, Error>),
}

impl Job {
    pub fn new<S: Study>(study: S, instance: u8) -> Self {
        Self { slot: (TypeId::of::<S>(), instance, 0), is_quick: study.is_quick(), study: Arc::new(study) }
    }

    pub fn run(&self, watch: &Watch, partial: &(dyn Fn(Report) + Sync)) -> Report {
        Report::Done(self.study.run(watch, partial))
    }

    /// Whether both fill the same place on a screen.
    pub fn shares_slot(&self, other: &Self) -> bool {
        self.slot == other.slot
    }

    fn study<S: Study>(&self) -> Option<&S> {
        (&*self.study as &dyn Any).downcast_ref()
    }
}

/// The same question, wherever it is shown.
impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.study.equals(&*other.study as &dyn Any)
    }
}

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

    /// What to show for want of an answer.
    pub fn placeholder(&self) -> Span {
        self.error.as_ref().map_or(Role::Dim.span("Computing…"), |error| format!("No result: {error}.").into())
    }

    /// A panel drawn from the answer, marked while that is not current. `title` serves until there is one.
    pub fn panel(&self, title: &str, draw: impl FnOnce(&S, &S::Output) -> Panel) -> Panel {
        let panel = self
            .shown()
            .map_or_else(|| Panel::message(title, self.placeholder()), |(study, output)| draw(study, output));
        Panel { updating: self.updating.or(panel.updating), ..panel }
    }

    /// Marks a panel that also draws on this answer.
    pub fn marking(&self, panel: Panel) -> Panel {
        Panel { updating: panel.updating.or(self.updating), ..panel }
    }

    /// A sentence from the answer. An earlier question's is dimmed, and says so.
    pub fn sentence(&self, write: impl FnOnce(&S, &S::Output) -> Text) -> Text {
        self.dimming(self.shown().map_or_else(|| vec![self.placeholder()], |(study, output)| write(study, output)))
    }

    /// Dims a sentence that also draws on this answer, until that is current.
    pub fn dimming(&self, text: Text) -> Text {
        if self.updating.is_none() || text.iter().all(|span| span.role == Role::Dim) {
            return text;
        }
        dimmed(text)
    }
}

pub(super) const UPDATING: &str = "Updating… ";

/// A sentence that is not current.
pub(super) fn dimmed(text: Text) -> Text {
    [Role::Dim.span(UPDATING)].into_iter().chain(text.into_iter().map(|span| Role::Dim.span(span.text))).collect()
}
