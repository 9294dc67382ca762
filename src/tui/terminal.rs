//! Taking the terminal, drawing on it, and giving it back however the program ends.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::cursor::{Hide, Show};
use crossterm::style::{Attribute, SetAttribute};
use crossterm::terminal::{
    self, BeginSynchronizedUpdate, Clear, ClearType, DisableLineWrap, EnableLineWrap, EndSynchronizedUpdate,
    EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{execute, queue};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::figure::cells::ansi;

/// Read and written under the lock on stdout, so that no frame follows the restoration.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// No real window is larger, and a wrong report must not exhaust the memory.
const LARGEST: u16 = 1000;

fn take() -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    // After a stop the shell has reset the modes behind crossterm's back.
    terminal::disable_raw_mode()?;
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    execute!(stdout, EnterAlternateScreen, Hide, DisableLineWrap)
}

/// Errors are dropped: on a dead terminal there is nobody to tell.
fn give_back() {
    let mut stdout = io::stdout().lock();
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        drop(execute!(
            stdout,
            EndSynchronizedUpdate,
            SetAttribute(Attribute::Reset),
            EnableLineWrap,
            LeaveAlternateScreen,
            Show
        ));
        drop(terminal::disable_raw_mode());
    }
}

pub struct Terminal {
    /// What the screen shows; `None` if that is unknown.
    shown: Option<Buffer>,
}

impl Terminal {
    /// From here on a panic on any thread restores the terminal, is reported, and ends the process.
    pub fn take(ask_background: bool) -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            std::process::exit(101);
        }));
        let terminal = Self { shown: None };
        take()?;
        if ask_background {
            write!(io::stdout(), "\x1b]11;?\x1b\\")?;
        }
        Ok(terminal)
    }

    pub fn forget(&mut self) {
        self.shown = None;
    }

    pub fn retake(&mut self) -> io::Result<()> {
        self.forget();
        take()
    }

    /// Stops the job as Ctrl-Z would. Where no shell could resume it, the system ignores the signal.
    pub fn suspend(&mut self) -> io::Result<()> {
        give_back();
        #[cfg(unix)]
        rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
        self.retake()
    }

    /// Sends what has changed as one synchronized update, and returns its size. An unchanged frame sends nothing.
    pub fn show(&mut self, draw: impl FnOnce(&mut Buffer)) -> io::Result<usize> {
        let (width, height) = terminal::size().unwrap_or_default();
        let area = Rect::new(0, 0, width.min(LARGEST), height.min(LARGEST));
        let (mut next, mut frame) = (Buffer::empty(area), Vec::new());
        draw(&mut next);
        let known = self.shown.take().filter(|shown| shown.area == area);
        let changes = ansi::changes(known.as_ref().unwrap_or(&Buffer::empty(area)), &next);
        self.shown = Some(next);
        if known.is_none() || !changes.is_empty() {
            queue!(frame, BeginSynchronizedUpdate)?;
            if known.is_none() {
                queue!(frame, Clear(ClearType::All))?;
            }
            frame.extend(changes.bytes());
            queue!(frame, EndSynchronizedUpdate)?;
        }
        let mut stdout = io::stdout().lock();
        if IS_TAKEN.load(Ordering::SeqCst) {
            stdout.write_all(&frame)?;
            stdout.flush()?;
        }
        Ok(frame.len())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}
