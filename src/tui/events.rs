//! Keys, signals and results, all arriving on one channel.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::thread;

use crossterm::event::{KeyEvent, MouseEvent};

use super::terminal::Reply;
use crate::figure::Look;
use crate::jobs::{Job, Report};

/// What a program is told.
pub enum Event {
    Key(KeyEvent),
    Mouse(MouseEvent),
    /// What the terminal has said of itself.
    Found(Look),
    Report(Job, Report),
    Written(Result<[PathBuf; 2], crate::export::Error>),
    /// The time that the program asked for has come.
    Alarm,
}

/// What the runtime is told.
#[cfg_attr(not(unix), allow(dead_code))]
pub enum Message {
    Event(Event),
    Reply(Reply),
    Resized,
    /// The process is asked to stop, as by Ctrl-Z.
    Stop,
    /// The process was stopped and has been continued.
    Continued,
    Signalled(i32),
    HungUp,
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.into()).spawn(work).map(drop)
}

/// Starts the thread that listens. It is never joined: on a dead terminal a read need not return.
#[cfg(not(unix))]
pub fn listen(sender: &Sender<Message>) -> io::Result<()> {
    use crossterm::event::{self, KeyEventKind};
    let sender = sender.clone();
    spawn("keys", move || {
        loop {
            let message = match event::read() {
                Ok(event::Event::Key(key)) if key.kind != KeyEventKind::Release => Message::Event(Event::Key(key)),
                Ok(event::Event::Mouse(mouse)) => Message::Event(Event::Mouse(mouse)),
                Ok(event::Event::Resize(..)) => Message::Resized,
                Ok(_) => continue,
                Err(_) => return drop(sender.send(Message::HungUp)),
            };
            if sender.send(message).is_err() {
                return;
            }
        }
    })
}

#[cfg(unix)]
pub use unix::listen;

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::io::{IsTerminal, Read};
    use std::os::fd::AsFd;
    use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
    use signal_hook::iterator::Signals;

    use super::*;
    use crate::tui::terminal::input::{Input, Parser};
    use crate::tui::terminal::questions;

    /// Asks the main thread to end, and ends without it if it is stuck writing to a stalled terminal.
    fn end(sender: &Sender<Message>, message: Message, signal: i32) {
        if sender.send(message).is_ok() {
            thread::sleep(Duration::from_secs(2));
            drop(crossterm::terminal::disable_raw_mode());
            signal_hook::low_level::exit(128 + signal);
        }
    }

    fn watch_signals(sender: Sender<Message>) -> io::Result<()> {
        let mut signals = Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGCONT, SIGTSTP, SIGWINCH])?;
        spawn("signals", move || {
            for signal in &mut signals {
                match signal {
                    SIGCONT => drop(sender.send(Message::Continued)),
                    SIGTSTP => drop(sender.send(Message::Stop)),
                    SIGWINCH => drop(sender.send(Message::Resized)),
                    _ => end(&sender, Message::Signalled(signal), signal),
                }
            }
        })
    }

    /// SIGHUP goes only to a session's leader and its foreground, so the terminal itself is watched.
    fn watch_for_hang_up(sender: Sender<Message>) -> io::Result<()> {
        spawn("hang-up", move || {
            let stdout = io::stdout();
            let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
            while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
            if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
                end(&sender, Message::HungUp, SIGHUP);
            }
        })
    }

    /// The bytes from the terminal as they come, until it goes. Standard input may be a pipe of data.
    fn read_terminal() -> io::Result<Receiver<Vec<u8>>> {
        let stdin = io::stdin();
        let mut terminal =
            if stdin.is_terminal() { stdin.as_fd().try_clone_to_owned()?.into() } else { File::open("/dev/tty")? };
        let (sender, receiver) = channel();
        spawn("bytes", move || {
            let mut bytes = [0; 4096];
            loop {
                match terminal.read(&mut bytes) {
                    Ok(count @ 1..) if sender.send(bytes[..count].to_vec()).is_ok() => {}
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    _ => return,
                }
            }
        })?;
        Ok(receiver)
    }

    fn parse_input(chunks: &Receiver<Vec<u8>>, sender: &Sender<Message>) {
        let mut parser = Parser::default();
        loop {
            let chunk = match parser.patience() {
                Some(patience) => chunks.recv_timeout(patience.max(questions::time_left())),
                None => chunks.recv().map_err(RecvTimeoutError::from),
            };
            let inputs = match chunk {
                Ok(bytes) => parser.feed(&bytes),
                Err(RecvTimeoutError::Timeout) => parser.give_up().into_iter().collect(),
                Err(RecvTimeoutError::Disconnected) => return drop(sender.send(Message::HungUp)),
            };
            for input in inputs {
                drop(sender.send(match input {
                    Input::Key(key) => Message::Event(Event::Key(key)),
                    Input::Mouse(mouse) => Message::Event(Event::Mouse(mouse)),
                    Input::Reply(reply) => {
                        questions::note(&reply);
                        Message::Reply(reply)
                    }
                }));
            }
        }
    }

    /// Starts the threads that listen. None is ever joined: on a dead terminal a read need not return.
    pub fn listen(sender: &Sender<Message>) -> io::Result<()> {
        watch_signals(sender.clone())?;
        watch_for_hang_up(sender.clone())?;
        let (chunks, sender) = (read_terminal()?, sender.clone());
        spawn("keys", move || parse_input(&chunks, &sender))
    }
}
