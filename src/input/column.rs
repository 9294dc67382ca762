//! A column's name and kind.

use super::date::{self, DateOrder, moment};
use super::name::Name;
use super::numbering::Numbering;
use super::part::Parts;
use super::{Format, printable};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Kind {
    Number,
    /// Days since 1970-01-01.
    Date,
    /// A time without a date, in days.
    Clock,
}

#[derive(Clone, Debug, Default)]
pub struct Column {
    /// Safe to print. A column without a header is named by its position.
    pub name: String,
    /// `None` for text, for an empty column, and for the time that belongs to the date before it.
    pub kind: Option<Kind>,
    pub is_named: bool,
    pub is_row_names: bool,
    pub(super) meaning: Name,
    pub(super) takes_next_as_time: bool,
    /// For dates that only the column's name shows to be dates, how they are spelt.
    pub(super) numbering: Option<Numbering>,
    /// For a date that several of the file's columns spell, those columns.
    pub(super) parts: Parts,
    /// Whether it is the year or month of a date that another column has whole.
    pub(super) repeats_date: bool,
}

impl Column {
    /// `first_counts` says whether the first column of values holds distinct whole numbers.
    pub(super) fn all(
        kinds: &[Option<Kind>],
        names: Option<&[String]>,
        first_counts: bool,
        format: &Format,
    ) -> Vec<Self> {
        const ROW_NAMES: [&str; 10] =
            ["", "rownames", "rowname", "row", "rowid", "unnamed", "index", "idx", "id", "no"];
        let joins = |index: usize| {
            kinds.get(index..index + 2) == Some(&[Some(Kind::Date), Some(Kind::Clock)])
                && format.dates != Some(DateOrder::MinutesSeconds)
        };
        let column = |index: usize| {
            let given = names.map(|names| names[index].as_str());
            let letters = |name: &str| name.chars().filter(|c| c.is_alphabetic()).collect::<String>().to_lowercase();
            let like_row_names = |name: &str| {
                name.is_empty()
                    || (first_counts && ROW_NAMES.contains(&letters(name).as_str()) && name.parse::<f64>().is_err())
            };
            let is_first = kinds[..index].iter().all(Option::is_none);
            Self {
                name: given
                    .filter(|name| !name.is_empty())
                    .map_or_else(|| format!("column {}", index + 1), str::to_string),
                kind: kinds[index].filter(|_| !(index > 0 && joins(index - 1))),
                is_named: given.is_some_and(|name| !name.is_empty()),
                is_row_names: kinds[index] == Some(Kind::Number) && is_first && given.is_some_and(like_row_names),
                meaning: Name::new(given.unwrap_or_default()),
                takes_next_as_time: joins(index),
                ..Self::default()
            }
        };
        (0..kinds.len()).map(column).collect()
    }

    pub(super) fn of_parts(name: String, parts: Parts) -> Self {
        Self { name, kind: Some(Kind::Date), is_named: true, parts, ..Self::default() }
    }
}

/// An input or output, as results name and show it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
    /// For a category, the name of each of its values from 0.
    pub levels: Vec<String>,
}

impl Variable {
    pub fn number(name: &str) -> Self {
        Self { name: name.into(), kind: Kind::Number, levels: Vec::new() }
    }

    /// A value as a date, a time or a category's name, if that is what it is.
    pub fn spell(&self, value: f64) -> Option<String> {
        self.levels.get(value as usize).cloned().or_else(|| self.as_time(value))
    }

    /// The value of a category's name, which is added to the levels if it is new.
    pub fn level(&mut self, name: &str) -> f64 {
        let name = printable(name.trim());
        let known = self.levels.iter().position(|own| *own == name);
        let known = known.or_else(|| self.levels.iter().position(|own| own.to_lowercase() == name.to_lowercase()));
        self.levels.extend(known.is_none().then_some(name));
        known.unwrap_or(self.levels.len() - 1) as f64
    }

    /// A value as a date or time, if that is what it is.
    pub fn as_time(&self, value: f64) -> Option<String> {
        match self.kind {
            Kind::Number => None,
            Kind::Date => date::iso(value),
            Kind::Clock => Some(date::clock(value)),
        }
    }

    /// A value typed as the file would hold it. A date that could be read two ways needs an order.
    pub fn parse(&self, text: &str, order: Option<DateOrder>) -> Option<f64> {
        let text = text.trim();
        if self.kind == Kind::Number {
            return text.parse().ok().filter(|value: &f64| value.is_finite());
        }
        let read = |how| Some(moment(text, how).filter(|moment| !moment.is_off_the_clock(order))?.seconds);
        let value = match (order, read(DateOrder::DayFirst), read(DateOrder::MonthFirst)) {
            (Some(order), ..) if order != DateOrder::None => read(order),
            (_, Some(a), Some(b)) => (a == b).then_some(a),
            (_, a, b) => a.or(b),
        };
        value.map(date::days)
    }
}
