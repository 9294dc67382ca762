//! Writing a figure and its numbers, never over an existing file.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::figure::{Screen, numbers, svg};
use crate::input::printable;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {}", printable(&path.to_string_lossy()), match cause.kind() {
    ErrorKind::AlreadyExists => "it exists, and gpscope never writes over a file".into(),
    _ => cause.to_string(),
})]
pub struct Error {
    path: PathBuf,
    cause: io::Error,
}

/// Fails now where [`write_new`] would fail after the work.
pub fn ensure_free(path: &Path) -> Result<(), Error> {
    write_new(path, b"")?;
    std::fs::remove_file(path).map_err(|cause| Error { path: path.into(), cause })
}

/// Leaves nothing behind if the disk fills up.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let failed = |cause| Error { path: path.into(), cause };
    let written = File::create_new(path).map_err(failed)?.write_all(bytes);
    written.inspect_err(|_| drop(std::fs::remove_file(path))).map_err(failed)
}

/// Writes to the first of `names` that is free.
fn write_first_free(names: impl Fn(usize) -> PathBuf, bytes: &[u8]) -> Result<PathBuf, Error> {
    let mut attempt = 1;
    loop {
        match write_new(&names(attempt), bytes) {
            Err(error) if error.cause.kind() == ErrorKind::AlreadyExists => attempt += 1,
            result => return result.map(|()| names(attempt)),
        }
    }
}

pub struct Export {
    figure: String,
    numbers: Vec<u8>,
}

impl Export {
    pub fn new(screen: &Screen, command: &str) -> Self {
        Self { figure: svg::figure(screen, command), numbers: numbers::csv(screen) }
    }

    /// The numbers go beside the figure: NAME.csv, or NAME-2.csv and so on if that is taken.
    fn write_numbers(&self, figure: PathBuf) -> Result<[PathBuf; 2], Error> {
        let name = |attempt: usize| {
            let mut name = figure.file_stem().unwrap_or_default().to_owned();
            name.push(if attempt == 1 { ".csv".into() } else { format!("-{attempt}.csv") });
            figure.with_file_name(name)
        };
        let numbers = write_first_free(name, &self.numbers)?;
        Ok([figure, numbers])
    }

    pub fn write_to(&self, figure: &Path) -> Result<[PathBuf; 2], Error> {
        write_new(figure, self.figure.as_bytes())?;
        self.write_numbers(figure.into())
    }

    /// Writes STEM-1.svg, or the next number that is free.
    pub fn write_numbered(&self, stem: &str) -> Result<[PathBuf; 2], Error> {
        self.write_numbers(write_first_free(|attempt| format!("{stem}-{attempt}.svg").into(), self.figure.as_bytes())?)
    }
}
