//! Columns of text that are inputs, and the columns that are a longitude and a latitude.

use std::collections::BTreeMap;

use super::aside::{FLAGS, REPEATS};
use super::cell::is_missing;
use super::levels::are_settings;
use super::{Kind, Table, Variable, printable};

/// A column with more names than this is no category, even when it is asked for.
const MOST_LEVELS: usize = 1000;
/// What remarks on a row, or tells of its date, rather than placing it.
const REMARKS: &str = "id note notes comment comments remark remarks status qc qa quality unit units source split \
    day weekday dow month mon season quarter";

impl Table {
    /// The names in a column of text, in order, each with how often it comes. Spellings that differ in case are one.
    fn names(&self, column: usize) -> Option<Vec<(String, usize)>> {
        let mut counts: BTreeMap<String, (&str, usize)> = BTreeMap::new();
        for cell in self.cells(column).filter(|cell| !is_missing(cell)) {
            let own = counts.entry(cell.trim().to_lowercase()).or_insert((cell, 0));
            *own = (own.0.min(cell), own.1 + 1);
            if counts.len() > MOST_LEVELS {
                return None;
            }
        }
        Some(counts.into_values().map(|(name, count)| (printable(name.trim()), count)).collect())
    }

    /// Empty unless it holds text that can be a category.
    pub(super) fn levels(&self, column: usize) -> Vec<String> {
        let names = self.holds_text(column).then(|| self.names(column)).flatten().unwrap_or_default();
        let repeats = 2 * names.len() <= self.row_count();
        names.into_iter().filter(|_| repeats).map(|own| own.0).collect()
    }

    /// A note on the names of a category that come only once, since those are often slips.
    pub(super) fn lone_names(&self, column: usize) -> Option<String> {
        const SHOWN: usize = 5;
        let lone = self.names(column)?.into_iter().filter(|own| own.1 == 1).map(|own| format!("\"{}\"", own.0));
        let (lone, name) = (lone.take(SHOWN).collect::<Vec<_>>().join(", "), &self.columns[column].name);
        (!lone.is_empty()).then(|| format!("\"{name}\" has levels with one row, such as {lone}; check their spelling"))
    }

    /// Each row's value of a category; NaN where it is missing.
    pub(super) fn codes(&self, column: usize, variable: &mut Variable) -> Vec<f64> {
        self.cells(column).map(|cell| if is_missing(cell) { f64::NAN } else { variable.level(cell) }).collect()
    }

    /// Whether a column of text is an input unasked, beside these. Nine rows in ten have one of a few recurring names,
    /// and it has hardly a gap. Beside a date that never repeats, it only remarks on one series.
    pub(super) fn is_category(&self, column: usize, inputs: &[usize]) -> bool {
        const FEWEST_ROWS: usize = 3;
        let (name, rows) = (self.name(column), self.row_count());
        let is_remark = name.has(REMARKS) || name.has(FLAGS) || name.is(REPEATS) || self.is_called_id(column);
        let is_one_series = |&input: &usize| {
            let mut values = self.values(input).unwrap_or_default();
            values.sort_unstable_by(f64::total_cmp);
            let is_time = self.columns[input].kind != Some(Kind::Number)
                || self.columns[input].is_row_names
                || self.name(input).is_time();
            is_time && 10 * values.chunk_by(|a, b| a == b).count() > 9 * rows
        };
        let are_levels = |names: Vec<(String, usize)>| {
            let filled: usize = names.iter().map(|own| own.1).sum();
            let common: Vec<usize> = names.iter().map(|own| own.1).filter(|&count| count >= FEWEST_ROWS).collect();
            common.len() > 1
                && are_settings(common.len(), rows)
                && 10 * common.iter().sum::<usize>() >= 9 * filled
                && 20 * (filled + 1) >= 19 * rows
        };
        self.holds_text(column)
            && !is_remark
            && !inputs.is_empty()
            && self.names(column).is_some_and(are_levels)
            && !inputs.iter().all(is_one_series)
    }

    /// Which of these inputs are named as a longitude and a latitude.
    pub(super) fn globe(&self, inputs: &[usize]) -> Option<[usize; 2]> {
        let called =
            |names: &str| inputs.iter().position(|&input| self.name(input).has(names) || self.name(input).is(names));
        let found = [called("lon long lng longitude decimallongitude")?, called("lat latitude decimallatitude")?];
        (found[0] != found[1]).then_some(found)
    }
}
