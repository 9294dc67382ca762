//! A study of any kind with its place on a screen, and what it reports as it runs.

use std::any::{Any, TypeId};
use std::sync::Arc;

use crate::numeric::watch::Watch;
use crate::study::{Cache, Error, Study};

pub(super) type Output = Arc<dyn Any + Send + Sync>;

/// A kind of study, which of several of that kind in a view, and which of several views on one screen.
pub(super) type Slot = (TypeId, u8, usize);

trait AnyStudy: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn run(&self, cache: &Cache, watch: &Watch, partial: &(dyn Fn(Report) + Sync)) -> Result<Output, Error>;
}

impl<S: Study> AnyStudy for S {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn run(&self, cache: &Cache, watch: &Watch, partial: &(dyn Fn(Report) + Sync)) -> Result<Output, Error> {
        Ok(Arc::new(Study::run(self, cache, watch, &|output| partial(Report::Partial(Arc::new(output))))?))
    }
}

#[derive(Clone)]
pub struct Job {
    pub(super) slot: Slot,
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

    pub fn run(&self, cache: &Cache, watch: &Watch, partial: &(dyn Fn(Report) + Sync)) -> Report {
        Report::Done(self.study.run(cache, watch, partial))
    }

    /// Whether both fill the same place on a screen.
    pub fn shares_slot(&self, other: &Self) -> bool {
        self.slot == other.slot
    }

    pub(super) fn study<S: Study>(&self) -> Option<&S> {
        (&*self.study as &dyn Any).downcast_ref()
    }
}

/// The same question, wherever it is shown.
impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.study.equals(&*other.study as &dyn Any)
    }
}
