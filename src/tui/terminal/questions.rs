//! Asking the terminal what it can do, and making sure that no answer is left for the shell.

use std::process::{Command, Stdio};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::figure::{Graphics, Look, Rgb};

/// Longer than the round trip of any usable link.
const PATIENCE: Duration = Duration::from_millis(1500);

/// Every terminal answers this, and in order, so its answer ends a round of questions.
const ATTRIBUTES: &str = "\x1b[c";
pub const CELL_SIZE: &str = "\x1b[16t";

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(unix), allow(dead_code))]
pub enum Reply {
    Background(Rgb),
    /// It would have shown a kitty image.
    Kitty,
    Name(String),
    Cell((u16, u16)),
    /// How many colours a sixel image may have.
    Registers(usize),
    Attributes {
        has_sixel: bool,
    },
}

struct Rounds {
    unanswered: usize,
    deadline: Option<Instant>,
    has_answered: bool,
}

static ROUNDS: Mutex<Rounds> = Mutex::new(Rounds { unanswered: 0, deadline: None, has_answered: false });
static ANSWERED: Condvar = Condvar::new();

fn rounds() -> MutexGuard<'static, Rounds> {
    ROUNDS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What to send to end a round.
fn end_round() -> &'static str {
    let mut rounds = rounds();
    (rounds.unanswered, rounds.deadline) = (rounds.unanswered + 1, Some(Instant::now() + PATIENCE));
    ATTRIBUTES
}

/// What to send so that [`wait`] lasts until all that the terminal has sent so far is read. Nothing if it never answers.
pub fn flush() -> &'static str {
    let has_answered = rounds().has_answered;
    if has_answered { end_round() } else { "" }
}

#[cfg_attr(not(unix), allow(dead_code))]
pub fn note(reply: &Reply) {
    if let Reply::Attributes { .. } = reply {
        let mut rounds = rounds();
        (rounds.unanswered, rounds.has_answered) = (rounds.unanswered.saturating_sub(1), true);
        ANSWERED.notify_all();
    }
}

/// How much longer an answer is worth waiting for.
pub fn time_left() -> Duration {
    let rounds = rounds();
    rounds
        .deadline
        .filter(|_| rounds.unanswered > 0)
        .map_or(Duration::ZERO, |at| at.saturating_duration_since(Instant::now()))
}

pub fn wait() {
    let left = time_left();
    drop(ANSWERED.wait_timeout_while(rounds(), left, |rounds| rounds.unanswered > 0));
}

/// tmux says that it has sixel if it was built with it, but shows it only if its own terminal has it too.
fn tmux_shows_sixel() -> bool {
    let mut tmux = Command::new("tmux");
    tmux.args(["display-message", "-p", "#{client_termfeatures}"]).stdin(Stdio::null()).stderr(Stdio::null());
    std::env::var_os("TMUX").is_some()
        && tmux.output().is_ok_and(|said| String::from_utf8_lossy(&said.stdout).contains("sixel"))
}

/// The answers so far.
#[derive(Default)]
pub struct Answers {
    is_multiplexed: bool,
    background: Option<Rgb>,
    name: String,
    has_kitty: bool,
    /// Unknown until the first round ends.
    has_sixel: Option<bool>,
    cell: Option<(u16, u16)>,
    pub registers: Option<usize>,
}

impl Answers {
    /// With the questions to send.
    pub fn ask() -> (Self, String) {
        let term = std::env::var("TERM").unwrap_or_default();
        let is_multiplexed = ["TMUX", "STY"].into_iter().any(|name| std::env::var_os(name).is_some())
            || ["tmux", "screen"].into_iter().any(|name| term.starts_with(name));
        // tmux and screen would take kitty's question for a new title.
        let kitty = if is_multiplexed { "" } else { "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\" };
        let (background, name, registers) = ("\x1b]11;?\x1b\\", "\x1b[>q", "\x1b[?1;1;0S");
        let questions = if cfg!(unix) {
            [background, kitty, name, CELL_SIZE, registers, end_round()].concat()
        } else {
            String::new()
        };
        (Self { is_multiplexed, ..Self::default() }, questions)
    }

    pub fn hear(&mut self, reply: Reply) {
        match reply {
            Reply::Background(colour) => self.background = Some(colour),
            Reply::Kitty => self.has_kitty = true,
            Reply::Name(name) => self.name = name,
            Reply::Cell(size) => self.cell = Some(size),
            Reply::Registers(count) => self.registers = Some(count),
            Reply::Attributes { has_sixel } => {
                let is_multiplexed = self.is_multiplexed || self.name.starts_with("tmux");
                self.has_sixel.get_or_insert_with(|| has_sixel && (!is_multiplexed || tmux_shows_sixel()));
            }
        }
    }

    /// Whether the cell's size has come from the terminal's own answer.
    pub fn tells_cell(&self) -> bool {
        self.cell.is_some()
    }

    /// `measured` is a cell's size by the window's, which serves if no answer does.
    pub fn look(&self, measured: Option<(u16, u16)>) -> Look {
        let is_credible = |&(width, height): &(u16, u16)| (3..=64).contains(&width) && (6..=128).contains(&height);
        let cell = self.cell.filter(is_credible).or(measured.filter(is_credible));
        // iTerm2's protocol has no question, so it goes by name. These terminals do it better than kitty's.
        let is_iterm = ["iTerm2", "WezTerm", "mintty"].iter().any(|name| self.name.starts_with(name));
        let graphics = match self.has_sixel {
            None => None,
            Some(_) if is_iterm => Some(Graphics::Iterm),
            Some(_) if self.has_kitty => Some(Graphics::Kitty),
            // A sixel image is not scaled to its cells, so their size must be known.
            Some(has_sixel) => (has_sixel && cell.is_some()).then_some(Graphics::Sixel),
        };
        Look { graphics, cell, background: self.background, ..Look::default() }
    }
}
