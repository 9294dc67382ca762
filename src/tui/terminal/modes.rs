//! Taking the terminal, and giving it back however the program ends.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crossterm::cursor::{Hide, Show};
use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::execute;
use crossterm::style::{Attribute, Print, SetAttribute};
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EndSynchronizedUpdate, EnterAlternateScreen,
    LeaveAlternateScreen,
};

use super::questions;
use crate::figure::pixels::protocol;

/// Read and written under the lock on stdout, so that no frame follows the restoration.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static HAS_MOUSE: AtomicBool = AtomicBool::new(false);
/// Whether kitty holds images of ours, which erasing text does not free.
static HAS_IMAGES: AtomicBool = AtomicBool::new(false);

pub fn take() -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    // After a stop the shell has reset the modes behind crossterm's back.
    terminal::disable_raw_mode()?;
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, SeqCst);
    execute!(stdout, EnterAlternateScreen, Hide, DisableLineWrap)
}

/// Sends nothing once the terminal has been given back.
pub fn send(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if IS_TAKEN.load(SeqCst) { stdout.write_all(bytes).and_then(|()| stdout.flush()) } else { Ok(()) }
}

pub fn set_mouse(is_wanted: bool) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match is_wanted && IS_TAKEN.load(SeqCst) {
        is_on if HAS_MOUSE.swap(is_on, SeqCst) == is_on => Ok(()),
        true => execute!(stdout, EnableMouseCapture),
        false => execute!(stdout, DisableMouseCapture),
    }
}

pub fn note_images() {
    HAS_IMAGES.store(true, SeqCst);
}

/// What to send to be rid of them.
pub fn delete_images() -> &'static str {
    if HAS_IMAGES.swap(false, SeqCst) { protocol::DELETE_ALL } else { "" }
}

/// Errors are dropped: on a dead terminal there is nobody to tell.
pub fn give_back() {
    let mut stdout = io::stdout().lock();
    if !IS_TAKEN.swap(false, SeqCst) {
        return;
    }
    drop(set_mouse(false));
    let restored = execute!(
        stdout,
        EndSynchronizedUpdate,
        SetAttribute(Attribute::Reset),
        Print(delete_images()),
        Clear(ClearType::All),
        EnableLineWrap,
        LeaveAlternateScreen,
        Show,
        Print(questions::flush())
    );
    // Answers and mouse reports that are still on their way would be typed at the prompt.
    if restored.is_ok() {
        questions::wait();
    }
    drop(terminal::disable_raw_mode());
}

/// A shell with job control gives each job a process group of its own. Without one, as under `ssh -t host gpscope`,
/// the group is the session's, and a stopped process would stay stopped.
#[cfg(unix)]
pub fn can_be_resumed() -> bool {
    rustix::process::getsid(None).is_ok_and(|session| session != rustix::process::getpgrp())
}
