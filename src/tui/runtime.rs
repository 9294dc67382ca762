//! The loop: take in all that has happened, start what is wanted, and draw once. While nothing happens it sleeps.

use std::process::ExitCode;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use color_eyre::Result;
use ratatui::buffer::Buffer;

use super::events::{Event, Message, listen};
use super::terminal::{Extras, Terminal};
use crate::export::{Export, ImageFormat};
use crate::jobs::{Job, Report, Scheduler};
use crate::study::Cache;

/// A frame waits this long for results that may be about to come, to save drawing it twice.
const GRACE: Duration = Duration::from_millis(10);
/// And this long for those that are sure to.
const QUICK_GRACE: Duration = Duration::from_millis(25);
/// 128 + SIGHUP, as if the signal had come.
const HUNG_UP: u8 = 129;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Quit,
    Suspend,
    Redraw,
}

#[derive(Default)]
pub struct Plan {
    pub jobs: Vec<Job>,
    /// Files to write, the stem of their names, and the figure's format.
    pub export: Option<(Export, String, ImageFormat)>,
    pub alarm: Option<Instant>,
}

/// State that changes only in `update` and `plan`, neither of which does any I/O.
pub trait Program {
    fn update(&mut self, event: Event, now: Instant) -> Result<Option<Effect>>;
    /// Brings the picture up to date with the state, and says what it still needs.
    fn plan(&mut self) -> Plan;
    fn draw(&self, buffer: &mut Buffer) -> Extras;
}

/// What is known of the way to the user.
#[derive(Clone, Copy, Default)]
pub struct Link {
    /// In bytes a second. A full terminal holds frames back by itself, but an SSH server queues megabytes.
    pub rate: Option<f64>,
}

impl Link {
    /// When the link will have carried all but one frame's worth of what was sent.
    fn after_sending(self, bytes: usize, clear_at: &mut Instant) -> Instant {
        const BURST: f64 = 10_000.0;
        let (now, Some(rate)) = (Instant::now(), self.rate) else { return Instant::now() };
        *clear_at = now.max(*clear_at) + Duration::from_secs_f64(bytes as f64 / rate);
        clear_at.checked_sub(Duration::from_secs_f64(BURST / rate)).unwrap_or(now)
    }
}

/// Runs until the user quits, a signal comes or the terminal goes. The terminal is restored on every way out.
pub fn run(mut program: impl Program, cache: Cache, link: Link) -> Result<ExitCode> {
    let (sender, receiver) = channel();
    let reports = sender.clone();
    let mut scheduler =
        Scheduler::new(cache, move |job, report| drop(reports.send(Message::Event(Event::Report(job, report)))))?;
    listen(&sender)?;
    let mut terminal = Terminal::take(link.rate.is_some())?;
    let (mut changed_at, mut clear_at, mut ready_at) = (Some(Instant::now()), Instant::now(), Instant::now());
    loop {
        let plan = program.plan();
        scheduler.request(&plan.jobs)?;
        if let Some((export, stem, format)) = plan.export {
            drop(sender.send(Message::Event(Event::Written(export.write_numbered(&stem, format)))));
        }
        let grace =
            plan.jobs.iter().map(|job| if job.is_quick { QUICK_GRACE } else { GRACE }).max().unwrap_or_default();
        let next_frame = |changed_at: Option<Instant>, ready_at: Instant, terminal: &Terminal| {
            changed_at.map(|at| at + grace).or(terminal.sharpens_at()).map(|at| at.max(ready_at))
        };
        if next_frame(changed_at, ready_at, &terminal).is_some_and(|due| due <= Instant::now()) {
            // A write blocks while the terminal is full, and the keys that come meanwhile make one frame.
            match terminal.show(|buffer| program.draw(buffer)) {
                Ok(bytes) => (changed_at, ready_at) = (None, link.after_sending(bytes, &mut clear_at)),
                Err(_) => return Ok(HUNG_UP.into()),
            }
        }
        let first = match next_frame(changed_at, ready_at, &terminal).into_iter().chain(plan.alarm).min() {
            Some(wake) => receiver.recv_timeout(wake.saturating_duration_since(Instant::now())),
            None => receiver.recv().map_err(RecvTimeoutError::from),
        };
        let alarm = plan.alarm.filter(|&alarm| alarm <= Instant::now()).map(|_| Message::Event(Event::Alarm));
        for message in alarm.into_iter().chain(first.ok()).chain(receiver.try_iter()) {
            changed_at.get_or_insert_with(Instant::now);
            let event = match message {
                Message::Event(event) => Some(event),
                Message::Reply(reply) => terminal.hear(reply).map(Event::Found),
                Message::Resized => terminal.resized().map(Event::Found),
                Message::Stop => terminal.stop().map(|()| None)?,
                Message::Continued => terminal.retake().map(|()| None)?,
                Message::Signalled(signal) => return Ok((128 + signal as u8).into()),
                Message::HungUp => return Ok(HUNG_UP.into()),
            };
            if let Some(Event::Report(job, Report::Done(_))) = &event {
                scheduler.finish(job);
            }
            match event.map(|event| program.update(event, Instant::now())).transpose()?.flatten() {
                Some(Effect::Quit) => return Ok(ExitCode::SUCCESS),
                Some(Effect::Suspend) => terminal.suspend()?,
                Some(Effect::Redraw) => terminal.forget(),
                None => {}
            }
        }
    }
}
