//! Keys, signals and every way of ending, through a real pseudo-terminal.

mod faults;
mod images;
mod mouse;
mod protocols;

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;
use gpscope::jobs::Job;
use gpscope::numeric::watch::Watch;
use gpscope::study::{self, Cache, Partial, Study};
use gpscope::tui::{self, Effect, Event, Extras, Link, Plan, Program};
use rustix::process::Signal;

use crate::support::draws::Random;
use crate::support::pty::{DOWN, FRAME_END, KITTY, LEFT, RIGHT, Session, UP, mouse as report};
use crate::support::{PROGRAM, command, gpscope, status_field, text};

fn open(arguments: &str) -> Session {
    let mut session = Session::start(gpscope(arguments), (120, 36));
    session.wait_for("gpscope");
    assert!(session.is_raw() && session.emulator().alternate_screen() && session.emulator().hide_cursor());
    session
}

fn open_in_new_folder(arguments: &str) -> (tempfile::TempDir, Session) {
    let (folder, mut command) = (tempfile::tempdir().unwrap(), gpscope(arguments));
    command.current_dir(&folder);
    (folder, Session::start(command, (120, 36)))
}

fn in_shell(script: &str) -> Session {
    let mut shell = command("sh");
    shell.args(["-c", script, PROGRAM]);
    Session::start(shell, (120, 36))
}

#[test]
fn keys_refit_and_a_resize_redraws() {
    let mut session = open("");
    session.send(&[RIGHT, RIGHT, UP, "e"].concat());
    session.wait_for("smoothness 0.60   N 16   estimator CV");
    assert!(session.screen().contains("CV follows it") && session.screen().contains("Estimators"));
    session.resize((0, 0));
    session.resize((80, 24));
    session.wait_until("fewer panels", |session| {
        session.is_current() && session.screen().contains("q quit") && !session.screen().contains("Estimators")
    });
}

#[test]
fn q_ctrl_c_and_signals_restore_the_terminal() {
    type Ending = fn(&mut Session);
    let endings: [(Ending, i32); 4] = [
        (|session| session.send("q"), 0),
        (|session| session.send("s\r\x03"), 0),
        (|session| session.signal(Signal::TERM), 143),
        (|session| session.signal(Signal::INT), 130),
    ];
    for (end, code) in endings {
        let mut session = open("");
        end(&mut session);
        assert_eq!((session.wait_for_exit().code(), session.is_restored()), (Some(code), true));
    }
}

#[test]
fn keys_are_answered_while_slow_work_runs_and_that_shows_progress() {
    let mut session = Session::start(gpscope("--data wave -n 100 --kernel gaussian"), (120, 36));
    session.wait_until("progress", |session| {
        session.screen().split("updating ").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    });
    session.send("1");
    session.wait_for("The truth matches the prior");
    session.send("2q");
    assert!(session.wait_for_exit().success() && session.is_restored());
}

#[test]
fn a_hang_up_ends_the_process_even_with_sighup_ignored_and_never_sent() {
    // The shell leads the session and ignores SIGHUP, so none reaches the program.
    let mut session = in_shell("trap '' HUP; \"$0\"; exit $?");
    session.wait_for("gpscope");
    session.hang_up();
    assert_eq!(session.wait_for_exit().code(), Some(129));
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_and_fg_takes_it_back() {
    let mut session = in_shell("set -m; \"$0\"; echo suspended; read line; fg; echo ended");
    session.wait_for("gpscope");
    session.send("\x1a");
    session.wait_until("the shell", |session| session.screen().contains("suspended"));
    assert!(session.is_restored());
    session.send("\n");
    session.wait_for("Posterior");
    session.send(UP);
    session.wait_for("N 16");
    session.send("q");
    assert!(session.wait_for_exit().success() && session.is_restored() && session.screen().contains("ended"));
}

#[test]
#[cfg(target_os = "linux")]
fn idle_it_sleeps_and_writes_nothing() {
    let mut session = open("");
    session.send("~");
    let wakings = |session: &Session| -> f64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", session.pid())).unwrap();
        let of = |id: u32| {
            ["voluntary_ctxt_switches:", "nonvoluntary_ctxt_switches:"]
                .map(|name| status_field(id, name).unwrap_or(0.0))
        };
        threads.flat_map(|thread| of(thread.unwrap().file_name().to_str().unwrap().parse().unwrap())).sum()
    };
    let written = session.output.len();
    session.drain(Duration::from_secs(1));
    let before = wakings(&session);
    session.drain(Duration::from_secs(1));
    assert_eq!((wakings(&session), session.output.len()), (before, written));
}

#[test]
fn frames_are_synchronized_and_a_key_sends_only_what_changed() {
    let mut session = open("-n 1024");
    let before = session.output.len();
    session.send("e");
    session.wait_for("estimator CV");
    let sent = &session.output[before..];
    assert!(sent.starts_with(b"\x1b[?2026h") && sent.ends_with(FRAME_END) && sent.len() < 12_000);
}

#[test]
fn a_full_terminal_drops_frames_instead_of_queueing_them() {
    let mut session = open("--smoothness 0.2 -n 64");
    let before = session.output.len();
    for _ in 0..100 {
        session.send("r");
        std::thread::sleep(Duration::from_millis(10));
    }
    session.wait_for("seed 101");
    assert!(text(&session.output[before..]).matches("\x1b[?2026l").count() < 30);
}

#[test]
fn w_writes_new_files_each_time_and_shows_the_command() {
    let (folder, mut session) = open_in_new_folder("--smoothness 1.3");
    session.wait_for("gpscope");
    for (keys, name) in [("ew", "gpscope-scale-1"), (" w", "gpscope-scale-2")] {
        session.send(keys);
        session.wait_for(&format!("{name}.svg and its numbers to {name}.csv"));
        assert!(session.screen().contains("gpscope --view scale --smoothness 1.3 --scale cv"));
    }
    let figures =
        [1, 2].map(|index| std::fs::read_to_string(folder.path().join(format!("gpscope-scale-{index}.svg"))).unwrap());
    assert!(figures[0] == figures[1] && !figures[0].contains("Updating") && figures[0].contains("CV follows it"));
}

#[test]
fn data_can_be_piped_in_while_keys_come_from_the_terminal() {
    let mut session = in_shell("\"$0\" sample -n 40 | \"$0\" -");
    session.wait_for("data standard input");
    session.send("q");
    assert!(session.wait_for_exit().success());
}

#[test]
#[cfg(target_os = "linux")]
fn memory_levels_off_under_thousands_of_random_keys_clicks_and_resizes() {
    let (mut session, mut random) = (Session::start_on(KITTY, gpscope(""), (120, 36)), Random::new(2));
    session.wait_for("gpscope");
    let keys = [
        "1", "1", "2", "3", "4", LEFT, RIGHT, UP, DOWN, DOWN, DOWN, "r", "r", "r", "e", "p", "v", "z", "d", "m", "]",
        "+", "-", ",", "K", "f", "o", "b", "|", "*", "a",
    ];
    let mut play = |count: usize| {
        for step in 0..count {
            session.send(random.pick(&keys));
            session.send(&report(
                random.pick(&[0, 2, 32, 35, 64, 65]),
                (random.below(120) as u16, random.below(36) as u16),
            ));
            if step % 50 == 0 {
                session.resize((random.below(160) as u16 + 2, random.below(50) as u16 + 2));
            }
            session.drain(Duration::from_millis(1));
            session.output.clear();
        }
        crate::support::peak_memory(session.pid()).unwrap()
    };
    let (early, late) = (play(2000), play(2000));
    assert!(late < 1.5 * early && late < 300.0, "{early} MB, then {late} MB");
    session.send("q");
    assert!(session.wait_for_exit().success() && session.is_restored());
}

#[derive(Clone, Debug, PartialEq)]
struct Doomed;

impl Study for Doomed {
    type Output = ();

    fn run(&self, _: &Cache, _: &Watch, _: Partial<()>) -> Result<(), study::Error> {
        panic!("a fault in a study")
    }

    fn is_quick(&self) -> bool {
        false
    }
}

/// Goes wrong in a different way for each key.
struct Faulty(Vec<Job>);

impl Program for Faulty {
    fn update(&mut self, event: Event, _: Instant) -> color_eyre::Result<Option<Effect>> {
        match event {
            Event::Key(key) if key.code == KeyCode::Char('p') => panic!("a fault in an update"),
            Event::Key(key) if key.code == KeyCode::Char('e') => color_eyre::eyre::bail!("an error in an update"),
            Event::Key(_) => self.0.push(Job::new(Doomed, 0)),
            _ => {}
        }
        Ok(None)
    }

    fn plan(&mut self) -> Plan {
        Plan { jobs: self.0.clone(), ..Plan::default() }
    }

    fn draw(&self, buffer: &mut ratatui::buffer::Buffer) -> Extras {
        buffer.set_string(0, 0, "running", ratatui::style::Style::new());
        Extras::default()
    }
}

/// The test binary starts itself on the terminal, where this same test runs the faulty program.
#[test]
fn an_error_or_a_panic_on_either_thread_restores_the_terminal_and_is_reported() {
    const INSIDE: &str = "GPSCOPE_TEST_IS_FAULTY_PROGRAM";
    if std::env::var_os(INSIDE).is_some() {
        color_eyre::install().unwrap();
        eprintln!("{}", tui::run(Faulty(Vec::new()), Cache::default(), Link::default()).unwrap_err());
        std::process::exit(1);
    }
    for (key, code, message) in
        [("e", 1, "an error in an update"), ("p", 101, "a fault in an update"), ("s", 101, "a fault in a study")]
    {
        let mut itself = command(std::env::current_exe().unwrap());
        itself
            .args(["an_error_or_a_panic_on_either_thread", "--nocapture"])
            .env(INSIDE, "1")
            .env("RUST_BACKTRACE", "0");
        let mut session = Session::start(itself, (120, 36));
        session.wait_for("running");
        session.send(key);
        assert_eq!((session.wait_for_exit().code(), session.is_restored()), (Some(code), true));
        assert!(session.screen().contains(message), "{}", session.screen());
    }
}
