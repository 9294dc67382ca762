//! What the user typed, read back from the arguments.

use std::ffi::OsString;

use clap::ArgMatches;

use crate::settings::{self, Flags, shell_line};

/// The settings given, as typed.
pub fn flags(matches: &ArgMatches) -> Flags {
    let mut flags = Flags::new();
    for (_, setting) in settings::all() {
        if let Ok(Some(values)) = matches.try_get_many::<String>(setting.name)
            && flags.iter().all(|flag| flag.0 != setting.name)
        {
            flags.push((setting.name, values.cloned().collect()));
        }
    }
    flags
}

/// The command without the flags for figures, for a shell.
pub fn as_typed(arguments: &[OsString]) -> String {
    let (mut typed, mut kept) = (arguments.iter().skip(1).map(|word| word.to_string_lossy().into_owned()), Vec::new());
    while let Some(word) = typed.next() {
        match word.split_once('=').map_or((word.as_str(), false), |(flag, _)| (flag, true)) {
            ("--svg" | "--png" | "--width", false) => drop(typed.next()),
            ("--svg" | "--png" | "--width" | "--bare", _) => {}
            _ => kept.push(word),
        }
    }
    shell_line(&kept)
}
