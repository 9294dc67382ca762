//! From a file's bytes to its table.

use std::io::Read;
use std::path::Path;

use super::{Error, Format, MOST_BYTES, Problem, Stored, Table, delimited, layout, printable, workbook};

impl Table {
    /// `-` is standard input.
    pub fn open(path: &Path, format: &Format) -> Result<Self, Error> {
        let source = if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy() };
        match read(path) {
            Ok(bytes) => Self::from_bytes(&source, &bytes, format),
            Err(problem) => Err(Error { source_name: printable(&source), problem }),
        }
    }

    pub fn from_bytes(source: &str, bytes: &[u8], format: &Format) -> Result<Self, Error> {
        let source = printable(source);
        if Stored::is_one(bytes) {
            let stored = Stored::read(bytes).map_err(|problem| Error { source_name: source.clone(), problem })?;
            let numbers: Vec<String> = (1..=stored.dataset.inputs.len() + 1).map(|column| column.to_string()).collect();
            let mut table = Self::from_bytes(
                &source,
                format!("{0}\n{0}\n", numbers.join(",")).as_bytes(),
                &Format { delimiter: Some(b','), ..Format::default() },
            )?;
            table.columns.iter_mut().zip(stored.names()).for_each(|(column, name)| column.name = name);
            return Ok(Self { stored: Some(stored.into()), ..table });
        }
        let mut format = format.clone();
        let grid = if workbook::is_workbook(bytes) {
            workbook::read(bytes, &format)
        } else {
            delimited::read(bytes, &mut format)
        };
        grid.and_then(|grid| layout::table(source.clone(), grid, format))
            .map_err(|problem| Error { source_name: source, problem })
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let unreadable = |error: std::io::Error| Problem::Unreadable(error.to_string());
    let (reader, size): (Box<dyn Read>, u64) = if path == Path::new("-") {
        (Box::new(std::io::stdin().lock()), 0)
    } else {
        let file = std::fs::File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), size)
    };
    if size > MOST_BYTES {
        return Err(Problem::TooLarge);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    reader.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MOST_BYTES { Err(Problem::TooLarge) } else { Ok(bytes) }
}
