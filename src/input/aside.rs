//! Columns of numbers that are neither y nor an input: ids, flags and repeats of the date.

use super::cell::share;
use super::name::among;
use super::{Column, Kind, Table};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aside {
    RowNames,
    Id,
    Flag,
    /// The error of the value in this column.
    Error(usize),
    /// One of the columns that spell a date between them.
    DatePart,
    /// The year or month of a date that the table also has whole.
    DateRepeat,
}

const IDS: &str = "id ids uid uuid identifier oid fid gid pid";
/// Things that are numbered, and the words that say so.
const NUMBERED: &str = "sample specimen record rec row obs observation case serial run subject patient participant \
    station site object obj item entry customer user point probe proben";
const NUMBERINGS: &str = "id no nr num number nummer code key index idx";
const FLAGS: &str = "qc qa qf dq flag flags flg qflag qcflag qaqc";
/// Names of a flag that a score or a result may have too.
const LIKELY_FLAGS: &str = "quality qual dataquality qualitycode qualitylevel qualityindex qualityindicator status \
    outlier isoutlier interpolated imputed suspect statuscode valid isvalid validity mask errorcode qualität qualitaet qualité calidad";
/// A flag takes few values, even where it packs several bits.
const MOST_FLAG_LEVELS: usize = 32;
/// Good, doubtful, bad and missing. A rating has five or more.
const MOST_GRADES: usize = 4;

/// How many different values there are, and how often the commonest occurs.
pub fn levels(values: &[f64]) -> (usize, usize) {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted.chunk_by(|a, b| a == b).fold((0, 0), |(count, most), same| (count + 1, most.max(same.len())))
}

fn are_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0)
}

impl Table {
    fn is_id(&self, column: usize) -> bool {
        let name = self.name(column);
        let joined = name.joined();
        let is_numbered = NUMBERINGS.split(' ').any(|ending| {
            joined.strip_suffix(ending).or(joined.strip_prefix(ending)).is_some_and(|thing| among(NUMBERED, thing))
        });
        let is_called_id =
            [name.words().next(), name.words().next_back()].into_iter().flatten().any(|word| among(IDS, word));
        let may_count = among(NUMBERED, &joined) || among("no nr index idx", &joined);
        if name.mentions_time() || !(is_numbered || is_called_id || may_count) {
            return false;
        }
        if self.columns[column].kind != Some(Kind::Number) {
            // 202401 and 2024-001 only look like dates.
            let is_serial = |cell: &str| cell.len() == 6 || (cell.len() == 8 && cell.matches('-').count() == 1);
            return is_numbered || is_called_id || is_serial(self.cell(0, column));
        }
        // A bare "sample" or "run" is an id only where it counts the rows.
        let count = |row: usize| self.cell(row, column).parse::<i64>().ok();
        let counts_rows = || {
            (1..self.rows.len().min(50))
                .all(|row| count(row - 1).zip(count(row)).is_some_and(|(a, b)| a.abs_diff(b) == 1))
        };
        are_whole(&self.sampled_numbers(column)) && (is_numbered || is_called_id || counts_rows())
    }

    fn is_flag(&self, column: usize) -> bool {
        let name = self.name(column);
        let ends_as_flag = name.joined().ends_with("flag") || name.has(FLAGS);
        // temp_quality, beside temp.
        let qualifies = || {
            let rest = super::name::core_of(name.words().filter(|word| !among(LIKELY_FLAGS, word)));
            name.has(LIKELY_FLAGS) && column > 0 && self.name(column - 1).core == rest
        };
        let is_sure = ends_as_flag || qualifies();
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

    pub(super) fn is_dated(&self) -> bool {
        self.columns.iter().any(|column| matches!(column.kind, Some(Kind::Date | Kind::Clock)))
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
            _ => self.is_flag(index).then_some(Aside::Flag),
        };
        let mut asides: Vec<Option<Aside>> = (0..self.columns.len()).map(aside).collect();
        self.mark_errors(&mut asides, output);
        asides
    }
}
