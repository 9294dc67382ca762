//! What the tests and the benchmarks share. Each uses only a part.
#![allow(dead_code)]

pub mod draws;
#[cfg(unix)]
pub mod pty;

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_gpscope");

/// The program in a UTF-8 locale on a 256-colour terminal, whatever the tests are run in.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in ["NO_COLOR", "COLORFGBG", "SSH_CONNECTION"] {
        command.env_remove(name);
    }
    command.env("TERM", "xterm-256color").env("LC_ALL", "C.UTF-8");
    command
}

pub fn gpscope(arguments: &str) -> Command {
    let mut command = command(PROGRAM);
    command.args(arguments.split_whitespace());
    command
}

pub fn run_with(mut command: Command, input: &[u8]) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A refusal may come before the input is read.
    drop(child.stdin.take().unwrap().write_all(input));
    child.wait_with_output().unwrap()
}

pub fn run(arguments: &str, input: &str) -> Output {
    run_with(gpscope(arguments), input.as_bytes())
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

pub fn json(arguments: &str, input: &str) -> serde_json::Value {
    let output = run(&format!("{arguments} --json"), input);
    assert!(output.status.success(), "{arguments}: {}", text(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A table with the inputs x1, x2, … and then y.
pub fn csv(inputs: &[Vec<f64>], y: &[f64]) -> String {
    let mut table: String = (1..=inputs.len()).map(|input| format!("x{input},")).chain(["y\n".into()]).collect();
    for (row, y) in y.iter().enumerate() {
        inputs.iter().for_each(|input| table += &format!("{:?},", input[row]));
        table += &format!("{y:?}\n");
    }
    table
}

/// The least time in seconds over some runs, and the last result.
pub fn best_of<T>(runs: usize, mut work: impl FnMut() -> T) -> (f64, T) {
    let timed = (0..runs).map(|_| {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        (start.elapsed().as_secs_f64(), result)
    });
    timed.reduce(|best, next| (best.0.min(next.0), next.1)).unwrap()
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

pub fn seconds(time: f64) -> String {
    if time < 1.0 { format!("{} ms", gpscope::text::significant(1e3 * time, 2)) } else { format!("{time:.1} s") }
}

/// A row of a Markdown table.
pub fn row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

pub fn heading(cells: &[&str]) {
    println!("\n| {} |\n|{}", cells.join(" | "), "---|".repeat(cells.len()));
}

/// The most memory that a running process has held, in MB. Linux only.
pub fn peak_memory(pid: u32) -> Option<f64> {
    status_field(pid, "VmHWM:").map(|kilobytes| kilobytes * 1024.0 / 1e6)
}

pub fn status_field(pid: u32, name: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

/// Whether a benchmark's part was asked for: all are, unless some are named after `--`.
pub fn is_asked(part: &str) -> bool {
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    named.is_empty() || named.iter().any(|name| name == part)
}
