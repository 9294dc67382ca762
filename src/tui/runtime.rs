//! The loop: take in all that has happened, start what is wanted, and draw once. While nothing happens it sleeps.

use std::process::ExitCode;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use color_eyre::Result;
use ratatui::buffer::Buffer;

use super::events::{Event, Message, listen};
use super::scheduler::Scheduler;
use super::terminal::Terminal;
use crate::export::Export;
use crate::view::{Job, Report};

/// A frame waits this long for results that are about to come, to save drawing it twice.
const GRACE: Duration = Duration::from_millis(10);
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
    /// Files to write, and the stem of their names.
    pub export: Option<(Export, String)>,
    pub alarm: Option<Instant>,
}

/// State that changes only in `update` and `plan`, neither of which does any I/O.
pub trait Program {
    fn update(&mut self, event: Event, now: Instant) -> Result<Option<Effect>>;
    /// Brings the picture up to date with the state, and says what it still needs.
    fn plan(&mut self) -> Plan;
    fn draw(&self, buffer: &mut Buffer);
}

/// What is known of the way to the user.
#[derive(Clone, Copy, Default)]
pub struct Link {
    pub ask_background: bool,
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
pub fn run(mut program: impl Program, link: Link) -> Result<ExitCode> {
    let (sender, receiver) = channel();
    let mut scheduler = Scheduler::new(sender.clone())?;
    listen(&sender)?;
    let mut terminal = Terminal::take(link.ask_background)?;
    let (mut changed_at, mut clear_at, mut ready_at) = (Some(Instant::now()), Instant::now(), Instant::now());
    loop {
        let plan = program.plan();
        scheduler.request(&plan.jobs)?;
        if let Some((export, stem)) = plan.export {
            drop(sender.send(Message::Event(Event::Written(export.write_numbered(&stem)))));
        }
        let mut due = changed_at.map(|at| ready_at.max(if plan.jobs.is_empty() { at } else { at + GRACE }));
        if due.take_if(|due| *due <= Instant::now()).is_some() {
            // A write blocks while the terminal is full, and the keys that come meanwhile make one frame.
            match terminal.show(|buffer| program.draw(buffer)) {
                Ok(bytes) => (changed_at, ready_at) = (None, link.after_sending(bytes, &mut clear_at)),
                Err(_) => return Ok(HUNG_UP.into()),
            }
        }
        let first = match due.into_iter().chain(plan.alarm).min() {
            Some(wake) => receiver.recv_timeout(wake.saturating_duration_since(Instant::now())),
            None => receiver.recv().map_err(RecvTimeoutError::from),
        };
        let alarm = plan.alarm.filter(|&alarm| alarm <= Instant::now()).map(|_| Message::Event(Event::Alarm));
        for message in alarm.into_iter().chain(first.ok()).chain(receiver.try_iter()) {
            changed_at.get_or_insert_with(Instant::now);
            match message {
                Message::Event(event) => {
                    if let Event::Report(job, Report::Done(_)) = &event {
                        scheduler.finish(job);
                    }
                    match program.update(event, Instant::now())? {
                        Some(Effect::Quit) => return Ok(ExitCode::SUCCESS),
                        Some(Effect::Suspend) => terminal.suspend()?,
                        Some(Effect::Redraw) => terminal.forget(),
                        None => {}
                    }
                }
                Message::Disturbed => terminal.forget(),
                Message::Continued => terminal.retake()?,
                Message::Signalled(signal) => return Ok((128 + signal as u8).into()),
                Message::HungUp => return Ok(HUNG_UP.into()),
                Message::Failed(error) => return Err(color_eyre::eyre::eyre!("cannot read the keyboard: {error}")),
            }
        }
    }
}
