//! Other settings on the same screen: the values of a comparison, and those that are pinned.

use super::value::Parsed;
use super::{Comparison, Setting, Settings, Takes, computed};

/// SETTING=REST, for a setting that changes what is computed.
fn assignment<'t>(text: &'t str, settings: &Settings) -> Parsed<(&'static Setting, &'t str)> {
    let (name, rest) = text.split_once('=').ok_or("expected a setting's name, =, and what it is to be")?;
    let setting = computed::find(settings.context, name);
    Ok((setting.ok_or("expected the name of one of this view's settings before the =")?, rest))
}

impl Comparison {
    /// Values that hold commas themselves are parted by semicolons.
    pub(super) fn parse(text: &str, settings: &Settings) -> Parsed<Self> {
        let (setting, rest) = assignment(text, settings)?;
        let values: Vec<String> =
            rest.split(if rest.contains(';') { ';' } else { ',' }).map(|value| value.trim().into()).collect();
        if !setting.live || matches!(setting.takes, Takes::Many(_)) {
            return Err(format!("{} cannot be compared", setting.name));
        }
        if !(2..=Self::MOST_VALUES).contains(&values.len()) {
            return Err(format!("expected 2 to {} values", Self::MOST_VALUES));
        }
        let comparison = Self { setting: setting.name, values };
        for value in &comparison.values {
            comparison.applied(settings, value)?;
        }
        Ok(comparison)
    }

    fn applied(&self, settings: &Settings, value: &str) -> Parsed<Settings> {
        let mut variant = settings.clone();
        let setting = computed::find(settings.context, self.setting);
        setting.map_or(Ok(()), |setting| (setting.parse)(&mut variant, value))?;
        // A view has one table, so its columns cannot show different ones.
        if variant.series != settings.series {
            return Err("one screen shows one series".into());
        }
        Ok(variant)
    }

    /// The settings at each value, or why they do not go together.
    pub fn variants(&self, settings: &Settings) -> Vec<Result<Settings, String>> {
        let checked =
            |value: &String| self.applied(settings, value).and_then(|variant| variant.check().map(|()| variant));
        self.values.iter().map(checked).collect()
    }
}

/// Pins the default settings.
const UNCHANGED: &str = "default";

pub(super) fn parse_pin(settings: &mut Settings, text: &str) -> Parsed<()> {
    let mut flags = settings.pinned.clone().unwrap_or_default();
    if text != UNCHANGED {
        let (setting, value) = assignment(text, settings)?;
        (setting.parse)(&mut settings.clone(), value)?;
        flags.push((setting.name, vec![value.into()]));
    }
    settings.pinned = Some(flags);
    Ok(())
}

pub(super) fn print_pin(settings: &Settings) -> Vec<String> {
    match &settings.pinned {
        Some(flags) if flags.is_empty() => vec![UNCHANGED.into()],
        flags => flags.iter().flatten().map(|(name, values)| format!("{name}={}", values.concat())).collect(),
    }
}
