//! Drawing on the terminal, in cells and in images.

mod gallery;
#[cfg(unix)]
pub mod input;
mod modes;
pub mod questions;

use std::io;
use std::time::Instant;

use crossterm::queue;
use crossterm::terminal::{self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::Modifier;

use crate::figure::cells::ansi;
use crate::figure::pixels::Picture;
use crate::figure::{Graphics, Look};
use gallery::Gallery;
use questions::Answers;
pub use questions::Reply;

/// No real window is larger, and a wrong report must not exhaust the memory.
const LARGEST: u16 = 1000;

/// What a frame has besides its cells.
#[derive(Default)]
pub struct Extras {
    /// Each takes the place of its cells once it has been sent.
    pub pictures: Vec<Picture>,
    pub graphics: Option<Graphics>,
    pub wants_mouse: bool,
}

pub struct Terminal {
    /// What the screen shows; `None` if that is unknown.
    shown: Option<Buffer>,
    gallery: Gallery,
    answers: Answers,
}

/// A blank that differs from any drawn cell, so that the cells are written again when their image goes.
fn under_image() -> Cell {
    let mut cell = Cell::default();
    cell.modifier = Modifier::HIDDEN;
    cell
}

impl Terminal {
    /// From here on a panic on any thread restores the terminal, is reported, and ends the process.
    pub fn take(is_limited: bool) -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            modes::give_back();
            report(panic);
            std::process::exit(101);
        }));
        let (answers, questions) = Answers::ask();
        let terminal = Self { shown: None, gallery: Gallery::new(is_limited), answers };
        modes::take()?;
        // The first frame clears the screen of any question that the terminal has printed instead.
        modes::send(questions.as_bytes())?;
        Ok(terminal)
    }

    fn look(&self) -> Look {
        let size = terminal::window_size().ok();
        self.answers
            .look(size.and_then(|size| size.width.checked_div(size.columns).zip(size.height.checked_div(size.rows))))
    }

    /// Returns what is now known of the terminal.
    pub fn hear(&mut self, reply: Reply) -> Option<Look> {
        self.answers.hear(reply);
        Some(self.look())
    }

    /// The type may have changed its size too. Returns what is now known of the terminal.
    pub fn resized(&mut self) -> Option<Look> {
        self.forget();
        if self.answers.tells_cell() {
            drop(modes::send([questions::CELL_SIZE, questions::flush()].concat().as_bytes()));
        }
        Some(self.look())
    }

    pub fn forget(&mut self) {
        self.shown = None;
    }

    pub fn retake(&mut self) -> io::Result<()> {
        self.forget();
        modes::take()
    }

    /// Stops the whole job, as Ctrl-Z would. The signal comes back to this process as a request to [`Self::stop`].
    pub fn suspend(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        if modes::can_be_resumed() {
            modes::give_back();
            rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
        }
        Ok(())
    }

    /// Gives the terminal back and stops until continued, unless no shell could resume it.
    pub fn stop(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        if modes::can_be_resumed() {
            modes::give_back();
            signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        }
        Ok(())
    }

    /// When to show the same frame again, for the sake of an image that is still to be sent.
    pub fn sharpens_at(&self) -> Option<Instant> {
        self.gallery.sharpens_at()
    }

    /// Sends what has changed as one synchronized update, and returns its size. An unchanged frame sends nothing.
    pub fn show(&mut self, draw: impl FnOnce(&mut Buffer) -> Extras) -> io::Result<usize> {
        let (width, height) = terminal::size().unwrap_or_default();
        let area = Rect::new(0, 0, width.min(LARGEST), height.min(LARGEST));
        let (mut next, mut frame) = (Buffer::empty(area), Vec::new());
        let Extras { mut pictures, graphics, wants_mouse } = draw(&mut next);
        modes::set_mouse(wants_mouse)?;
        queue!(frame, BeginSynchronizedUpdate)?;
        let empty = frame.len();
        let known = self.shown.take().filter(|shown| shown.area == area);
        if known.is_none() {
            self.gallery.forget();
            frame.extend(modes::delete_images().bytes());
            queue!(frame, Clear(ClearType::All))?;
        }
        // An image that reached the last row would scroll the screen.
        pictures.retain(|picture| picture.area.bottom() < area.bottom());
        let graphics = graphics.unwrap_or(Graphics::Cells);
        let changes = self.gallery.update(pictures, graphics, self.answers.registers);
        self.gallery.covered().flat_map(Rect::positions).for_each(|position| next[position] = under_image());
        if graphics == Graphics::Kitty && !changes.images.is_empty() {
            modes::note_images();
        }
        frame.extend(changes.removals.bytes());
        frame.extend(ansi::changes(known.as_ref().unwrap_or(&Buffer::empty(area)), &next).bytes());
        frame.extend(&changes.images);
        self.shown = Some(next);
        if frame.len() == empty {
            return Ok(0);
        }
        queue!(frame, EndSynchronizedUpdate)?;
        let start = Instant::now();
        modes::send(&frame)?;
        if !changes.images.is_empty() {
            self.gallery.wrote(frame.len(), start.elapsed());
        }
        Ok(frame.len())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        modes::give_back();
    }
}
