//! One entry of the table of settings.

use super::{Context, Settings};

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    One(&'static str),
    /// The flag may be repeated. Its parser gets the values one by one.
    Many(&'static str),
}

pub struct Setting {
    pub name: &'static str,
    pub takes: Takes,
    pub help: &'static str,
    pub contexts: &'static [Context],
    /// Whether the explorer can change it once it runs.
    pub live: bool,
    pub parse: fn(&mut Settings, &str) -> Result<(), String>,
    pub print: fn(&Settings) -> Vec<String>,
}
