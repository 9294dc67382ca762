//! Which jobs run. Nothing is queued: whenever a thread is free it gets what is wanted now.
//!
//! Quick jobs run one at a time on a thread of their own and finish even when superseded, so a held key
//! animates. Each slow job has its own thread, and is cancelled once the screen no longer wants it.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{Job, Report};
use crate::numeric::watch::Watch;
use crate::study::Cache;

const BETWEEN_PROGRESS: Duration = Duration::from_millis(120);

/// Hears each report, on the thread of its job.
type Listener = Arc<dyn Fn(Job, Report) + Send + Sync>;

pub struct Scheduler {
    cache: Arc<Cache>,
    listener: Listener,
    /// Parallel work within a quick job stays in this pool, clear of the slow jobs' work.
    quick: rayon::ThreadPool,
    running: Vec<(Job, Watch)>,
}

fn work(job: Job, cache: &Cache, watch: &Watch, listener: Listener) {
    let (reported, job_watched, for_progress) = (Mutex::new((Instant::now(), 0.0)), job.clone(), listener.clone());
    let watch = watch.reporting_to(move |done| {
        if let Ok(mut last) = reported.try_lock()
            && last.0.elapsed() > BETWEEN_PROGRESS
            && done >= last.1 + 0.01
        {
            *last = (Instant::now(), done);
            for_progress(job_watched.clone(), Report::Progress(done));
        }
    });
    let send = |report| listener(job.clone(), report);
    send(job.run(cache, &watch, &|partial| {
        if watch.check().is_ok() {
            send(partial)
        }
    }));
}

impl Scheduler {
    pub fn new(cache: Cache, listener: impl Fn(Job, Report) + Send + Sync + 'static) -> io::Result<Self> {
        let quick = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .thread_name(|_| "compute".into())
            .build()
            .map_err(io::Error::other)?;
        Ok(Self { cache: Arc::new(cache), listener: Arc::new(listener), quick, running: Vec::new() })
    }

    pub fn request(&mut self, wanted: &[Job]) -> io::Result<()> {
        self.running
            .iter()
            .filter(|(job, _)| !job.is_quick && !wanted.contains(job))
            .for_each(|(_, watch)| watch.cancel());
        for job in wanted {
            // A cancelled job is waited for, so that at most one of a kind holds memory.
            let is_in_the_way = |other: &Job| {
                other == job || (other.is_quick == job.is_quick && (job.is_quick || other.shares_slot(job)))
            };
            if self.running.iter().any(|(other, _)| is_in_the_way(other)) {
                continue;
            }
            let (cache, watch, listener) = (self.cache.clone(), Watch::default(), self.listener.clone());
            self.running.push((job.clone(), watch.clone()));
            let (is_quick, job) = (job.is_quick, job.clone());
            let task = move || work(job, &cache, &watch, listener);
            if is_quick {
                self.quick.spawn(task)
            } else {
                drop(std::thread::Builder::new().name("compute".into()).spawn(task)?)
            }
        }
        Ok(())
    }

    pub fn finish(&mut self, job: &Job) {
        self.running.retain(|(other, _)| other != job);
    }
}
