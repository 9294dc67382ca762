//! A program on a real pseudo-terminal, with its screen kept by a terminal emulator.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const FRAME_END: &[u8] = b"\x1b[?2026l";

/// Far longer than anything takes, so that a slow machine does not fail a test.
const PATIENCE: Duration = Duration::from_secs(60);

/// What a terminal says when it is asked what it is, and the pixels of its cells.
#[derive(Clone, Copy)]
pub struct Kind {
    pub answers: &'static str,
    pub cell: (u16, u16),
}

pub const PLAIN: Kind = Kind { answers: "\x1b[?62c", cell: (0, 0) };
pub const SILENT: Kind = Kind { answers: "", cell: (0, 0) };
pub const KITTY: Kind = Kind { answers: "\x1b_Gi=31;OK\x1b\\\x1b[?62;c", cell: (10, 20) };
pub const ITERM: Kind = Kind { answers: "\x1bP>|iTerm2 3.5\x1b\\\x1b[?62;4c", cell: (10, 20) };
pub const SIXEL: Kind = Kind { answers: "\x1b[?1;0;256S\x1b[?63;1;4c", cell: (10, 20) };

impl Kind {
    fn size(self, (columns, rows): (u16, u16)) -> Winsize {
        Winsize { ws_row: rows, ws_col: columns, ws_xpixel: columns * self.cell.0, ws_ypixel: rows * self.cell.1 }
    }
}

/// A mouse report at a cell counted from 0. Buttons are 0 and 2, 32 more in a drag, 35 for none, 64 and 65 for the wheel.
pub fn mouse(button: u8, (column, row): (u16, u16)) -> String {
    format!("\x1b[<{button};{};{}M", column + 1, row + 1)
}

pub fn release(at: (u16, u16)) -> String {
    mouse(0, at).replace('M', "m")
}

pub struct Session {
    kind: Kind,
    master: Option<File>,
    /// Kept open so that the terminal's modes can be read after the program has gone.
    slave: File,
    child: Child,
    parser: vt100::Parser,
    /// Everything that the program has written.
    pub output: Vec<u8>,
}

impl Session {
    pub fn start(command: Command, size: (u16, u16)) -> Self {
        Self::start_on(PLAIN, command, size)
    }

    pub fn start_on(kind: Kind, mut command: Command, (columns, rows): (u16, u16)) -> Self {
        // Whatever the tests are run in, the program is on this terminal.
        command.env_remove("TMUX").env_remove("STY");
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        // Not every system can open a terminal with this set.
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = File::from(rustix::fs::open(ptsname(&master, Vec::new()).unwrap(), flags, Mode::empty()).unwrap());
        tcsetwinsize(&master, kind.size((columns, rows))).unwrap();
        command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave.try_clone().unwrap());
        // SAFETY: between fork and exec this makes two system calls and allocates nothing.
        unsafe {
            command.pre_exec(|| {
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            });
        }
        let parser = vt100::Parser::new(rows.max(2), columns.max(2), 0);
        Self { kind, child: command.spawn().unwrap(), master: Some(master.into()), slave, parser, output: Vec::new() }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn send(&mut self, keys: &str) {
        self.master.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn resize(&mut self, (columns, rows): (u16, u16)) {
        self.parser.screen_mut().set_size(rows.max(2), columns.max(2));
        tcsetwinsize(self.master.as_ref().unwrap(), self.kind.size((columns, rows))).unwrap();
    }

    pub fn hang_up(&mut self) {
        self.master = None;
    }

    /// Reads at most `most` bytes, waiting at most `wait` for them. Returns how many came.
    pub fn read(&mut self, most: usize, wait: Duration) -> usize {
        let Some(mut master) = self.master.as_ref() else {
            std::thread::sleep(wait);
            return 0;
        };
        if poll(&mut [PollFd::new(&master, PollFlags::IN)], Some(&Timespec::try_from(wait).unwrap())) != Ok(1) {
            return 0;
        }
        let mut bytes = vec![0; most];
        let count = master.read(&mut bytes).unwrap_or(0);
        self.parser.process(&bytes[..count]);
        let from = self.output.len().saturating_sub(2);
        self.output.extend(&bytes[..count]);
        for _ in self.output[from..].windows(3).filter(|window| window == b"\x1b[c") {
            drop(master.write_all(self.kind.answers.as_bytes()));
        }
        count
    }

    pub fn screen(&self) -> String {
        self.parser.screen().contents()
    }

    pub fn emulator(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn wait_until(&mut self, what: &str, is_met: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_met(self) {
            assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}:\n{}", self.screen());
            self.read(1 << 16, Duration::from_millis(20));
        }
    }

    /// Whether a whole frame is on the screen, with nothing in it still being computed.
    pub fn is_current(&self) -> bool {
        self.output.ends_with(FRAME_END)
            && !["updating", "Updating", "Computing"].iter().any(|mark| self.screen().contains(mark))
    }

    /// Waits for a current screen that shows `text`.
    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |session| session.is_current() && session.screen().contains(text));
    }

    /// Reads until nothing has come for `quiet`.
    pub fn drain(&mut self, quiet: Duration) {
        while self.read(1 << 16, quiet) > 0 {}
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        let start = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                self.drain(Duration::from_millis(20));
                return status;
            }
            assert!(start.elapsed() < PATIENCE, "the program is still running:\n{}", self.screen());
            self.read(1 << 16, Duration::from_millis(10));
        }
    }

    pub fn is_raw(&self) -> bool {
        !tcgetattr(&self.slave).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO)
    }

    pub fn is_restored(&self) -> bool {
        !self.is_raw() && !self.emulator().alternate_screen() && !self.emulator().hide_cursor() && !self.has_mouse()
    }

    pub fn has_mouse(&self) -> bool {
        self.emulator().mouse_protocol_mode() != vt100::MouseProtocolMode::None
    }

    /// The column and row at which some text first appears in the left half of a wide screen.
    pub fn find(&self, text: &str) -> (u16, u16) {
        let mut rows = self.emulator().rows(0, 60).zip(0..);
        let found = rows.find_map(|(line, row)| Some((line[..line.find(text)?].chars().count() as u16, row)));
        found.unwrap_or_else(|| panic!("no {text} in:\n{}", self.screen()))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
