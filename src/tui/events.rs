//! Keys, signals and results, all arriving on one channel.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::thread;

use crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use crate::figure::Theme;
use crate::view::{Job, Report};

/// What a program is told.
pub enum Event {
    Key(KeyEvent),
    /// The terminal has said what its background is.
    Background(Theme),
    Report(Job, Report),
    Written(Result<[PathBuf; 2], crate::export::Error>),
    /// The time that the program asked for has come.
    Alarm,
}

/// What the runtime is told.
pub enum Message {
    Event(Event),
    /// The screen's size or contents are no longer known.
    Disturbed,
    /// The process was stopped and has been continued.
    Continued,
    Signalled(i32),
    HungUp,
    Failed(io::Error),
}

/// The answer to a query for the background arrives as keys: Alt-], "11;rgb:RR/GG/BB", then Alt-\ or Ctrl-G.
#[derive(Default)]
struct Answer(Option<String>);

impl Answer {
    fn filter(&mut self, key: KeyEvent) -> Option<Event> {
        let is_plain = !key.modifiers.intersects(KeyModifiers::ALT | KeyModifiers::CONTROL);
        match (self.0.take(), key.code) {
            (None, KeyCode::Char(']')) if key.modifiers == KeyModifiers::ALT => self.0 = Some(String::new()),
            (Some(text), KeyCode::Char(c))
                if is_plain && (c.is_ascii_hexdigit() || ";:/rg".contains(c)) && text.len() < 40 =>
            {
                self.0 = Some(format!("{text}{c}"));
            }
            (Some(text), KeyCode::Char('\\' | 'g')) => {
                let level = |part: &str| {
                    Some(f64::from(u32::from_str_radix(part, 16).ok()?) / (16f64.powi(part.len() as i32) - 1.0))
                };
                let levels: Vec<f64> = text.split_once(':')?.1.split('/').map(level).collect::<Option<_>>()?;
                let brightness: f64 = levels.iter().zip([0.3, 0.6, 0.1]).map(|(level, weight)| level * weight).sum();
                return Some(Event::Background(if brightness > 0.5 { Theme::Light } else { Theme::Dark }));
            }
            _ => return Some(Event::Key(key)),
        }
        None
    }
}

/// Starts the threads that listen. None is ever joined: on a dead terminal crossterm's read never returns.
pub fn listen(sender: &Sender<Message>) -> io::Result<()> {
    #[cfg(unix)]
    unix::listen(sender)?;
    let (sender, mut answer) = (sender.clone(), Answer::default());
    let read = move || loop {
        let message = match event::read() {
            Ok(event::Event::Key(key)) if key.kind != KeyEventKind::Release => answer.filter(key).map(Message::Event),
            Ok(event::Event::Resize(..)) => Some(Message::Disturbed),
            Ok(_) => None,
            Err(error) => return drop(sender.send(Message::Failed(error))),
        };
        if message.is_some_and(|message| sender.send(message).is_err()) {
            return;
        }
    };
    thread::Builder::new().name("keys".into()).spawn(read).map(drop)
}

#[cfg(unix)]
mod unix {
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;

    use super::*;

    /// Asks the main thread to end, and ends without it if it is stuck writing to a stalled terminal.
    fn end(sender: &Sender<Message>, message: Message, signal: i32) {
        if sender.send(message).is_ok() {
            thread::sleep(Duration::from_secs(2));
            drop(crossterm::terminal::disable_raw_mode());
            signal_hook::low_level::exit(128 + signal);
        }
    }

    pub fn listen(sender: &Sender<Message>) -> io::Result<()> {
        let (mut signals, for_signals, for_hang_up) =
            (Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGCONT])?, sender.clone(), sender.clone());
        thread::Builder::new().name("signals".into()).spawn(move || {
            for signal in &mut signals {
                match signal {
                    SIGCONT => drop(for_signals.send(Message::Continued)),
                    _ => end(&for_signals, Message::Signalled(signal), signal),
                }
            }
        })?;
        // SIGHUP goes only to a session's leader and its foreground, so the terminal itself is watched.
        let watch = move || {
            let stdout = io::stdout();
            let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
            while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
            if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
                end(&for_hang_up, Message::HungUp, SIGHUP);
            }
        };
        thread::Builder::new().name("hang-up".into()).spawn(watch).map(drop)
    }
}
