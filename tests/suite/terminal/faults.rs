//! Terminals that answer late, in pieces or not at all, and signals from outside.

use std::time::Duration;

use rustix::process::Signal;

use super::{in_shell, open};
use crate::support::pty::{SILENT, Session, mouse};
use crate::support::{PROGRAM, command, gpscope, text};

const LIGHT: &str = "\x1b]11;rgb:fefe/fdfd/f2f3\x1b\\\x1b[?62c";

#[test]
fn an_answer_that_is_split_after_its_escape_picks_the_theme_and_is_not_taken_for_keys() {
    let mut session = Session::start_on(SILENT, gpscope(""), (120, 36));
    session.wait_until("the question", |session| session.output.windows(5).any(|window| window == b"]11;?"));
    session.send(&LIGHT[..1]);
    session.drain(Duration::from_millis(150));
    session.send(&LIGHT[1..]);
    let has_light_band = |session: &Session| {
        (0..120).any(|column| session.emulator().cell(26, column).unwrap().bgcolor() == vt100::Color::Idx(253))
    };
    session.wait_until("the light theme", |session| session.is_current() && has_light_band(session));
    assert!(
        session.screen().contains("truth fBM") && session.screen().contains("estimator ML   prior Brownian   seed 1")
    );
}

#[test]
fn quitting_before_the_answer_leaves_nothing_at_the_prompt() {
    let mut shell = command("sh");
    shell.args(["-c", "\"$0\"; echo ready; read line; echo \"got [$line]\"", PROGRAM]);
    let mut session = Session::start_on(SILENT, shell, (120, 36));
    session.wait_until("raw mode", Session::is_raw);
    session.send("q");
    session.wait_until("the screen to go", |session| session.output.windows(6).any(|window| window == b"?1049l"));
    session.send(LIGHT);
    session.wait_until("the shell", |session| session.screen().contains("ready"));
    session.send("\n");
    session.wait_for_exit();
    assert!(session.screen().contains("got []"), "{}", session.screen());
}

#[test]
fn a_burst_of_input_is_read_to_its_end() {
    let mut session = open("");
    let moves: String = (0..250).map(|step| mouse(35, (100 + step % 10, 34))).collect();
    assert!(moves.len() > 3000);
    session.send(&(moves + "r"));
    session.wait_for("seed 2");
}

#[test]
fn both_codes_for_backspace_work() {
    let mut session = open("");
    session.send("s0.377\x08\x7f1\rs");
    session.wait_for("smoothness 0.31 ");
}

#[test]
fn a_stop_from_outside_gives_the_terminal_back() {
    let mut session = in_shell("set -m; sh -c 'echo pid $$ here; exec \"$0\"' \"$0\"; echo suspended; read line; fg");
    session.wait_for("gpscope");
    let pid = text(&session.output).split_once("pid ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid).unwrap(), Signal::TSTP).unwrap();
    session.wait_until("the shell", |session| session.screen().contains("suspended"));
    assert!(session.is_restored());
    session.send("\n");
    session.wait_for("Posterior");
    assert!(session.is_raw() && session.has_mouse());
}

#[test]
fn with_no_shell_to_resume_it_a_stop_does_nothing() {
    let mut session = open("");
    session.signal(Signal::TSTP);
    session.send("\x1ar");
    session.wait_for("seed 2");
}

#[test]
fn a_dumb_terminal_gets_no_escapes_and_an_ascii_one_gets_ascii_notes() {
    let written = |arguments: &str, variable: (&str, &str)| {
        let mut command = gpscope(arguments);
        command.env(variable.0, variable.1);
        let mut session = Session::start(command, (120, 36));
        assert!(session.wait_for_exit().success());
        text(&session.output)
    };
    let printed = written("--print", ("TERM", "dumb"));
    assert!(printed.contains("Posterior") && !printed.contains('\x1b'));
    let noted = written("predict assets/nile.csv --at 1900 --kernel matern32", ("LC_ALL", "C"));
    assert!(noted.contains("Matern 3/2") && noted.is_ascii(), "{noted}");
}
