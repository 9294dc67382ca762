//! Settings from flags, and back into flags.

use super::{Context, Flags, Setting, Settings, Takes, VIEWS, command, computed, display, name_of};
use crate::text::shell_word;

/// Each setting under its heading, in the order in which flags are applied.
pub fn all() -> impl Iterator<Item = (&'static str, &'static Setting)> {
    let groups = computed::GROUPS.into_iter().chain([("Display", display::SETTINGS)]);
    groups.flat_map(|(heading, settings)| settings.iter().map(move |setting| (heading, setting)))
}

pub fn of(context: Context) -> impl Iterator<Item = &'static Setting> {
    all().map(|entry| entry.1).filter(move |setting| setting.belongs_to(context))
}

/// `gpscope` and these arguments, quoted for a POSIX shell.
pub fn shell_line(words: &[String]) -> String {
    ["gpscope".into()].into_iter().chain(words.iter().map(|word| shell_word(word))).collect::<Vec<_>>().join(" ")
}

/// How a setting is spelt on the command line.
pub fn flag(name: &str) -> String {
    if name == "n" { "-n".into() } else { format!("--{name}") }
}

impl Settings {
    /// Applies the flags that belong to this context, and passes over the others.
    pub fn with_flags(mut self, flags: &[(&str, Vec<String>)]) -> Result<Self, String> {
        for setting in of(self.context) {
            for value in flags.iter().filter(|flag| flag.0 == setting.name).flat_map(|flag| &flag.1) {
                let invalid =
                    |why| format!("invalid value '{}' for {}: {why}", crate::input::excerpt(value), flag(setting.name));
                (setting.parse)(&mut self, value).map_err(invalid)?;
            }
        }
        super::parts::keep_plain(&mut self, |name| flags.iter().any(|flag| flag.0 == name));
        self.check().map(|()| self)
    }

    /// The fewest flags that give these settings.
    pub fn flags(&self) -> Flags {
        let mut reached = Self::new(self.context);
        let differs = |setting: &'static Setting| {
            let values = (setting.print)(self);
            (values != (setting.print)(&reached)).then(|| {
                // Printed values always parse; the round trip is tested.
                values.iter().for_each(|value| (setting.parse)(&mut reached, value).unwrap_or_default());
                (setting.name, values)
            })
        };
        of(self.context).filter_map(differs).collect()
    }

    /// The arguments that open the explorer on this screen.
    pub fn arguments(&self) -> Vec<String> {
        let file = self.file.iter().filter(|_| self.shows_table()).map(|path| match path.to_string_lossy() {
            name if name.starts_with('-') && name != "-" => format!("./{name}"),
            name if command::NAMES.contains(&&*name) => format!("./{name}"),
            name => name.into_owned(),
        });
        let mut words: Vec<String> = file.chain(["--view".into(), name_of(&VIEWS, &self.context).into()]).collect();
        // View 2 on built-in data is opened without the file, and so without the flags for it.
        let is_idle = |name: &str| {
            !self.shows_table() && of(self.context).any(|setting| setting.name == name && setting.is_for_files())
        };
        for (name, values) in self.flags().into_iter().filter(|flag| !is_idle(flag.0)) {
            let takes_value = of(self.context).any(|setting| setting.name == name && setting.takes != Takes::Nothing);

            words.extend(
                values.into_iter().flat_map(|value| [flag(name)].into_iter().chain(takes_value.then_some(value))),
            );
        }
        words
    }

    /// The same as a line for a POSIX shell.
    pub fn command_line(&self) -> String {
        shell_line(&self.arguments())
    }

    /// Keeps the present curves as a ghost.
    pub fn pin(&mut self) {
        let computed = self.flags().into_iter().filter(|flag| computed::find(self.context, flag.0).is_some());
        self.pinned = Some(
            computed.flat_map(|(name, values)| values.into_iter().map(move |value| (name, vec![value]))).collect(),
        );
    }

    /// The pinned settings, shown as these are. A ghost of another series is left out.
    pub fn as_pinned(&self) -> Option<Self> {
        let pinned = Self::new(self.context).with_flags(self.pinned.as_ref()?).ok()?;
        let Self { page, panel, window, overlay, .. } = *self;
        let comparison = self.comparison.clone();
        (pinned.series == self.series).then_some(Self { page, panel, window, overlay, comparison, ..pinned })
    }
}
