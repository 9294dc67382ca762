//! Writing a figure and its numbers, never over an existing file.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::figure::vector::page::{FONT, FULL_WIDTH, page};
use crate::figure::vector::{Drawing, raster, svg};
use crate::figure::{Screen, numbers};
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

/// The file appears whole or not at all, even if the program is killed.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
        // With the permissions of any new file, where a temporary one would be private.
        let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path).map(drop).map_err(|error| error.error)
    };
    written().map_err(|cause| Error { path: path.into(), cause })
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageFormat {
    Svg,
    Png,
}

impl ImageFormat {
    pub fn extension(self) -> &'static str {
        ["svg", "png"][self as usize]
    }

    /// Whether a file of this name would be taken for this format, or for none.
    pub fn suits(self, path: &Path) -> bool {
        path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case(self.extension()))
    }

    /// A PNG has two pixels to each unit, or 300 to the inch at a printed width. `command` is its description.
    pub fn encode(self, drawing: &Drawing, millimetres: Option<f64>, command: &str) -> Vec<u8> {
        // However large the drawing, its pixels stay within a few hundred megabytes.
        const MOST_PIXELS: f64 = 6e7;
        let (width, height) = drawing.size;
        let scale = millimetres.map_or(2.0, |printed| printed / MILLIMETRES_AN_INCH * 300.0 / width);
        match self {
            Self::Svg => svg::svg(drawing, millimetres, command).into_bytes(),
            Self::Png => raster::png(drawing, scale.min((MOST_PIXELS / (width * height)).sqrt()), millimetres, command)
                .unwrap_or_default(),
        }
    }
}

const MILLIMETRES_AN_INCH: f64 = 25.4;

/// How a figure is set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    /// Without the header, the cursors and the sentence.
    pub is_bare: bool,
    /// The printed width.
    pub millimetres: Option<f64>,
}

impl Style {
    /// The page is narrowed until its type prints at 8 points or more.
    fn page_width(self) -> f64 {
        const LEAST_POINTS: f64 = 8.0;
        let units = |printed: f64| (printed / MILLIMETRES_AN_INCH * 72.0 * FONT.size / LEAST_POINTS).floor();
        self.millimetres.map_or(FULL_WIDTH, units).min(FULL_WIDTH)
    }
}

pub struct Export {
    drawing: Drawing,
    style: Style,
    command: String,
    numbers: Vec<u8>,
}

impl Export {
    pub fn new(screen: &Screen, style: Style, command: &str) -> Self {
        let screen = if style.is_bare { &screen.clone().bare() } else { screen };
        Self {
            drawing: page(screen, style.page_width()),
            style,
            command: command.into(),
            numbers: numbers::csv(screen),
        }
    }

    fn figure(&self, format: ImageFormat) -> Vec<u8> {
        format.encode(&self.drawing, self.style.millimetres, &self.command)
    }

    /// The numbers go beside the figure: NAME.csv, or NAME-2.csv and so on if that is taken.
    pub fn write_numbers(&self, figure: &Path) -> Result<PathBuf, Error> {
        let name = |attempt: usize| {
            let mut name = figure.file_stem().unwrap_or_default().to_owned();
            name.push(if attempt == 1 { ".csv".into() } else { format!("-{attempt}.csv") });
            figure.with_file_name(name)
        };
        write_first_free(name, &self.numbers)
    }

    pub fn write_figure(&self, path: &Path, format: ImageFormat) -> Result<(), Error> {
        write_new(path, &self.figure(format))
    }

    /// Writes STEM-1.svg, or the next number that is free, and the numbers.
    pub fn write_numbered(&self, stem: &str, format: ImageFormat) -> Result<[PathBuf; 2], Error> {
        let figure = write_first_free(
            |attempt| format!("{stem}-{attempt}.{}", format.extension()).into(),
            &self.figure(format),
        )?;
        let numbers = self.write_numbers(&figure)?;
        Ok([figure, numbers])
    }
}
