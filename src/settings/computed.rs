//! The settings that change what is computed, which are those that can be compared or pinned.

use super::Context::{DataView, LengthscaleView};
use super::{Context, Setting, command, file, model, parts, synthetic};

/// In the order in which flags are applied: a choice of data comes before the settings that it resets.
pub const GROUPS: [(&str, &[Setting]); 5] = [
    ("Truth and built-in data", synthetic::SETTINGS),
    ("File", file::SETTINGS),
    ("Model", model::SETTINGS),
    ("Parts", parts::SETTINGS),
    ("Output", command::SETTINGS),
];

pub fn find(context: Context, name: &str) -> Option<&'static Setting> {
    GROUPS.into_iter().flat_map(|group| group.1).find(|setting| setting.name == name && setting.belongs_to(context))
}

impl Setting {
    pub(super) fn belongs_to(&self, context: Context) -> bool {
        self.contexts.contains(&context) || (context == LengthscaleView && self.is_for_files())
    }

    /// Whether it says how to read a file, which view 2 does as view 4 does.
    pub fn is_for_files(&self) -> bool {
        let is_view_4_s = self.contexts.contains(&DataView) && !self.contexts.contains(&LengthscaleView);
        is_view_4_s && self.name != "data" && file::SETTINGS.iter().any(|setting| setting.name == self.name)
    }
}
