//! The forms of a screen's sentence and header.

use crate::figure::{Role, Text};

/// A verdict in a word or two, and what follows it.
pub fn sentence(is_sound: bool, lead: &str, rest: impl AsRef<str>) -> Text {
    vec![if is_sound { Role::Sound } else { Role::Fault }.span(format!("{lead}. ")), rest.as_ref().into()]
}

/// What a picture comes to, where that is neither sound nor a fault.
pub fn statement(lead: &str, rest: impl AsRef<str>) -> Text {
    vec![Role::Strong.span(format!("{lead}. ")), rest.as_ref().into()]
}

pub fn labelled(label: &str, value: impl ToString) -> (String, String) {
    (label.into(), value.to_string())
}
