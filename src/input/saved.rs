//! A fitted model as a file: versioned JSON that holds its data, and opens wherever a table does.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Dataset, Problem, Variable};
use crate::gp::fit::{Rows, Saved};
use crate::gp::{Fit, Model};
use crate::numeric::watch::Watch;

const FORMAT: &str = "gpscope-model";
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
struct File<'a> {
    format: &'a str,
    version: u64,
    /// CRC-32 of the text of `body`, without its white space.
    checksum: Option<u32>,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

#[derive(Serialize, Deserialize)]
struct Body {
    inputs: Vec<Variable>,
    output: String,
    errors: Option<String>,
    rows: Rows,
    fit: Saved,
}

fn checksum(text: &str) -> u32 {
    crc32fast::hash(&text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<u8>>())
}

/// A model that was read from a file.
pub struct Stored {
    pub dataset: Dataset,
    fit: Saved,
}

impl std::fmt::Debug for Stored {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Stored").field("model", self.model()).finish_non_exhaustive()
    }
}

impl Stored {
    /// The file for a fit of these data.
    pub fn write(dataset: &Dataset, fit: &Fit) -> Result<Vec<u8>, serde_json::Error> {
        let Dataset { data, inputs, output, errors, .. } = dataset.clone();
        let body = serde_json::value::to_raw_value(&Body {
            inputs,
            output,
            errors,
            rows: Rows::of(&data),
            fit: Saved::of(fit),
        })?;
        serde_json::to_vec(&File {
            format: FORMAT,
            version: VERSION,
            checksum: Some(checksum(body.get())),
            body: Some(&body),
        })
    }

    /// Whether a file starts as a model does.
    pub fn is_one(bytes: &[u8]) -> bool {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(64)]);
        start.trim_start_matches('\u{feff}').trim_start().starts_with('{') && start.contains(FORMAT)
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Problem> {
        let damaged = |error: serde_json::Error| {
            Problem::DamagedModel(if error.is_eof() { "it ends too soon" } else { "it is not valid JSON" })
        };
        let file: File =
            serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).map_err(damaged)?;
        if file.version > VERSION {
            return Err(Problem::LaterModel(file.version, VERSION));
        }
        let body = file.body.map(RawValue::get).filter(|text| Some(checksum(text)) == file.checksum);
        let body = body.ok_or(Problem::DamagedModel("its contents have changed"))?;
        let Body { inputs, output, errors, rows, fit } = serde_json::from_str(body).map_err(damaged)?;
        Ok(Self { dataset: Dataset { data: Arc::new(rows.data()?), inputs, output, errors, notes: Vec::new() }, fit })
    }

    pub fn model(&self) -> &Model {
        &self.fit.model
    }

    /// The fit, if `model` differs from its own in the level at most.
    pub fn fit(&self, model: &Model, watch: &Watch) -> Option<Result<Fit, crate::gp::Error>> {
        let is_same = *self.model() == Model { level: self.model().level, ..model.settled() };
        is_same.then(|| self.fit.clone().restore(self.dataset.data.clone(), model.level, watch))
    }

    /// Its columns' names, for a table that stands for it.
    pub(super) fn names(&self) -> Vec<String> {
        self.dataset.inputs.iter().map(|input| input.name.clone()).chain([self.dataset.output.clone()]).collect()
    }
}
