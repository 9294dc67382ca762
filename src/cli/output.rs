//! Results to stdout; notes and progress to stderr.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::time::Duration;

use color_eyre::Result;
use color_eyre::eyre::eyre;
use indicatif::{ProgressBar, ProgressStyle};

use crate::figure::cells::transliterate;
use crate::figure::{Glyphs, Look};
use crate::input::printable;
use crate::numeric::watch::Watch;

pub fn detected_look() -> Look {
    Look::from_environment(|name| std::env::var(name).ok())
}

/// A closed pipe means that the reader has all it wants.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(eyre!("cannot write the result: {error}")),
        _ => Ok(()),
    }
}

/// In ASCII on a terminal whose locale needs that.
fn spelt(text: &str, stream: impl IsTerminal) -> String {
    if stream.is_terminal() && detected_look().glyphs() == Glyphs::Ascii { transliterate(text) } else { text.into() }
}

/// Text for people.
pub fn text(text: &str) -> Result<()> {
    stream(|out| out.write_all(spelt(text, io::stdout()).as_bytes()))
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    stream(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

pub fn note(text: &str) {
    drop(writeln!(io::stderr(), "gpscope: {}", spelt(&printable(text), io::stderr())));
}

/// The first column is set left and the others right.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let cell = |(column, (cell, &width)): (usize, (&String, &usize))| {
        if column == 0 { format!("{cell:<width$}") } else { format!("  {cell:>width$}") }
    };
    rows.iter()
        .map(|row| row.iter().zip(&widths).enumerate().map(cell).collect::<String>().trim_end().to_string() + "\n")
        .collect()
}

/// Shows progress and the time left on a terminal, once the work has taken long enough to wonder.
pub fn watching<T>(doing: &'static str, work: impl FnOnce(&Watch) -> T) -> T {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("{msg} [{bar:24}] {percent}%, about {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(STEPS).with_style(style.progress_chars("=> ")).with_message(doing);
    let shown = bar.clone();
    let result = work(&Watch::default().reporting_to(move |done| {
        if shown.elapsed() > Duration::from_millis(400) {
            shown.set_position(shown.position().max((done * STEPS as f64) as u64));
        }
    }));
    bar.finish_and_clear();
    result
}
