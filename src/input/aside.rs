//! Columns of numbers that are neither y nor an input: ids, flags, fitted values and repeats of the date.

use super::aside_kind::Aside;
use super::cell::share;
use super::levels::levels;
use super::name::core_of;
use super::unit::is_unit_word;
use super::words::among;
use super::{Column, Kind, Table};

const IDS: &str = "id ids uid uuid identifier oid fid gid pid";
/// Things that are numbered, and the words that say so.
const NUMBERED: &str = "sample specimen record rec row obs observation case serial run subject patient participant \
    station site object obj item entry customer user point probe proben";
const NUMBERINGS: &str = "id no nr num number nummer code key index idx";
/// What tells apart the repeats of one experiment.
pub const REPEATS: &str = "rep replicate replication repeat repetition seed randomseed randomstate fold";
pub const FITS: &str = "fit fitted pred predicted prediction hat model modelled modeled smooth smoothed";
const CHECKS: &str = "qc qa qf dq qflag qcflag qaqc";
pub const FLAGS: &str = "flag flags flg";
/// What a flag may mark in any table. One that marks something else, as promo_flag does, is a variable.
const FAULTS: &str = "data error err bad good gap missing fill filled is";
/// Ids that count nothing are long, and all of one length.
const LEAST_SERIAL_NUMBER: f64 = 10_000.0;
/// Names of a flag that a score or a result may have too.
const LIKELY_FLAGS: &str = "quality qual dataquality qualitycode qualitylevel qualityindex qualityindicator status \
    outlier isoutlier interpolated imputed suspect statuscode valid isvalid validity mask errorcode qualität qualitaet qualité calidad";
/// A flag takes few values, even where it packs several bits.
const MOST_FLAG_LEVELS: usize = 32;
/// Good, doubtful, bad and missing. A rating has five or more.
const MOST_GRADES: usize = 4;

pub fn are_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0)
}

/// Whether whole numbers, sampled from so many `rows`, are laid out as labels: with no gaps from 0 or 1, one for each
/// row, or long and all of one length.
fn are_labels(values: &[f64], rows: usize) -> bool {
    let Some((low, high)) = crate::numeric::extent(values.iter().copied()) else { return false };
    let (count, span) = (levels(values).0, high - low + 1.0);
    ((0.0..=1.0).contains(&low) && count as f64 == span)
        || (count == values.len() && span <= rows as f64)
        || (low >= LEAST_SERIAL_NUMBER && low.log10().floor() == high.log10().floor())
}

impl Table {
    /// Whether the name is that of an id. One with a unit, such as Id (uA) or ID_mm, is a quantity's.
    pub(super) fn is_called_id(&self, column: usize) -> bool {
        let words = || self.name(column).words();
        let ends_in_unit = words().next_back().is_some_and(is_unit_word);
        let written = self.columns[column].name.to_lowercase();
        let has_unit =
            written.split_once(['(', '[']).is_some_and(|(_, unit)| super::date::runs(unit).any(is_unit_word));
        !has_unit
            && (words().next_back().is_some_and(|word| among(IDS, word))
                || (words().next() == Some("id") && !ends_in_unit))
    }

    /// Whether the first rows go up or down one at a time. If they `may_repeat`, several rows may share a number.
    fn counts_rows(&self, column: usize, may_repeat: bool) -> bool {
        const ROWS: usize = 50;
        let count = |row: usize| self.cell(row, column).parse::<i64>().ok();
        let is_step = |(a, b): (i64, i64)| a.abs_diff(b) == 1 || (may_repeat && a == b);
        (1..self.rows.len().min(ROWS)).all(|row| count(row - 1).zip(count(row)).is_some_and(is_step))
    }

    fn is_id(&self, column: usize) -> bool {
        let name = self.name(column);
        let joined = name.joined();
        let is_numbered = NUMBERINGS.split(' ').any(|ending| {
            joined.strip_suffix(ending).or(joined.strip_prefix(ending)).is_some_and(|thing| among(NUMBERED, thing))
        });
        let (is_called_id, is_repeat) = (self.is_called_id(column), name.is(REPEATS));
        let may_count = among(NUMBERED, &joined) || among("no nr index idx", &joined);
        if name.mentions_time() || !(is_numbered || is_called_id || may_count || is_repeat) {
            return false;
        }
        if self.columns[column].kind != Some(Kind::Number) {
            // 202401 and 2024-001 only look like dates.
            let is_serial = |cell: &str| cell.len() == 6 || (cell.len() == 8 && cell.matches('-').count() == 1);
            return is_numbered || is_called_id || is_serial(self.cell(0, column));
        }
        let values = self.sampled_numbers(column);
        let (count, commonest) = levels(&values);
        let is_borne_out = if is_called_id {
            // A bare ID is also an inner diameter or a drain current, and a last column may be the result.
            let is_qualified = name.words().nth(1).is_some() && column + 1 < self.width;
            is_qualified || self.counts_rows(column, true) || are_labels(&values, self.rows.len())
        } else {
            // A bare "sample" or "run" is an id only where it counts the rows. Repeats come equally often.
            let is_even = commonest > 1 && count * (commonest - 1) < values.len();
            self.counts_rows(column, false) || (is_repeat && is_even)
        };
        are_whole(&values) && (is_numbered || is_borne_out)
    }

    /// y_fit beside y, or "predicted" after its value, where it does lie close to that value.
    fn is_fit(&self, column: usize) -> bool {
        let core = &self.name(column).core;
        let subjects = FITS.split(' ').filter_map(|word| core.strip_suffix(word).or(core.strip_prefix(word)));
        let mut values = subjects.filter_map(|subject| match subject {
            "" => column.checked_sub(1).filter(|&before| before > 0),
            _ => (0..self.columns.len()).find(|&other| self.name(other).core == subject),
        });
        values.any(|value| !self.name(value).is_axis() && self.lies_close(column, value))
    }

    fn is_flag(&self, column: usize) -> bool {
        let name = self.name(column);
        let is_about_a_column = |subject: &str| {
            let is_subject = |other: usize| other != column && self.name(other).core.starts_with(subject);
            (0..self.columns.len()).any(is_subject)
        };
        let marks_faults = || {
            let is_plain = |word: &str| [FLAGS, FAULTS, LIKELY_FLAGS].iter().any(|list| among(list, word));
            let subject = core_of(name.words().filter(|word| !is_plain(word) && word.parse::<u32>().is_err()));
            let subject = subject.strip_suffix("flag").unwrap_or(&subject);
            subject.is_empty() || is_plain(subject) || is_about_a_column(subject)
        };
        // temp_quality, beside temp.
        let qualifies = || {
            let rest = core_of(name.words().filter(|word| !among(LIKELY_FLAGS, word)));
            name.has(LIKELY_FLAGS) && column > 0 && self.name(column - 1).core == rest
        };
        let is_called_flag = name.joined().ends_with("flag") || name.has(FLAGS);
        let is_sure = name.has(CHECKS) || (is_called_flag && marks_faults()) || qualifies();
        // In a table of cases, as against a series, a quality or status is an input or the result.
        let is_along_axis = |other: &Column| other.meaning.is_axis() && !other.meaning.is_numbered_x();
        let is_likely = || name.is(LIKELY_FLAGS) && (self.is_dated() || self.columns.iter().any(is_along_axis));
        if self.columns[column].kind != Some(Kind::Number) || !(is_sure || is_likely()) {
            return false;
        }
        let values = self.sampled_numbers(column);
        let (count, commonest) = levels(&values);
        let is_mostly_one = 3 * commonest >= 2 * values.len();
        // qc is also the resistance of a cone, and QA a flow, which seldom repeat.
        let repeats = count <= MOST_FLAG_LEVELS && (count <= MOST_GRADES || 2 * count <= values.len());
        are_whole(&values) && (is_mostly_one || count <= MOST_GRADES || (repeats && (is_sure || self.is_dated())))
    }

    /// Why each column is no candidate for y or an input. `output` is y, if the user chose it.
    pub(super) fn asides(&self, output: Option<usize>) -> Vec<Option<Aside>> {
        let is_dated = self.is_dated();
        let parts = self.date_parts();
        let is_decimal_date = |index: usize| {
            let years = |cell: &str| cell.parse().is_ok_and(|year: f64| (1000.0..3000.0).contains(&year));
            self.name(index).has("decimal dec frac fractional decimaldate decyear")
                && share(&self.sample(index), years) == 1.0
        };
        let aside = |index: usize| match &self.columns[index] {
            _ if parts.iter().any(|part| part.1 == index) => Some(Aside::DatePart),
            column if column.repeats_date => Some(Aside::DateRepeat),
            column if column.kind.is_none() || output == Some(index) => None,
            column if column.is_row_names => Some(Aside::RowNames),
            _ if is_dated && is_decimal_date(index) => Some(Aside::DateRepeat),
            _ if self.is_id(index) => Some(Aside::Id),
            _ if self.is_fit(index) => Some(Aside::Fit),
            _ => self.is_flag(index).then_some(Aside::Flag),
        };
        let mut asides: Vec<Option<Aside>> = (0..self.columns.len()).map(aside).collect();
        self.mark_errors(&mut asides, output);
        asides
    }
}
