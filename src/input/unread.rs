//! Columns that were meant as the time or as y, and cannot be read as that.

use super::cell::{MOST_CELLS, is_missing, share};
use super::date::{self, DateOrder};
use super::words::among;
use super::{Kind, Problem, Table};

/// Words that stand among the figures of a date, besides the months and weekdays.
const DATE_WORDS: &str = "t z q h s w m fy cy wk kw week day qtr am pm st nd rd th at de of uhr utc gmt \
    spring summer autumn fall winter djf mam jja son";

fn is_calendar_word(word: &str) -> bool {
    date::month_named(word).is_some() || date::is_weekday(word) || among("spring summer autumn fall winter", word)
}

fn has_digit(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
}

/// 2019/20, 31/02, FY2020, Week 3, 10:75: figures set out as a date or time is, with no other word.
fn is_spelt_like_time(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let runs: Vec<&str> = date::runs(&cell).collect();
    let words = || runs.iter().copied().filter(|run| run.starts_with(char::is_alphabetic));
    let figures = || runs.iter().copied().filter(|run| has_digit(run));
    let has_year =
        figures().any(|figure| figure.len() == 4 && figure.parse().is_ok_and(|year: u32| (1800..2100).contains(&year)));
    let is_short = figures().all(|figure| figure.len() <= 4);
    let has_month = figures().any(|figure| figure.parse().is_ok_and(|month: u8| (1..=12).contains(&month)));
    let has_minutes = runs.windows(2).any(|pair| pair[0] == ":" && pair[1].len() == 2);
    let has_marks = has_minutes || (runs.contains(&"/") && has_month);
    let is_called = words().any(|word| is_calendar_word(word) || among("fy week wk kw day qtr", word));
    let is_quarter = words().eq(["q"]) && figures().count() == 2;
    // A full date and time is one whatever words come with it.
    let is_full = has_year && cell.contains(':') && figures().count() >= 4;
    is_full
        || (words().all(|word| is_calendar_word(word) || among(DATE_WORDS, word))
            && is_short
            && has_digit(&cell)
            && (has_year || has_marks || is_called || is_quarter))
}

/// 2000-01, 2001-02: fiscal years or seasons, which up to 2011-12 also spell months.
pub fn are_split_years(cells: &[&str]) -> bool {
    let is_split = |cell: &str| {
        let (year, next) = cell.split_once(['-', '/']).filter(|(year, next)| year.len() == 4 && next.len() == 2)?;
        Some((year.parse::<u32>().ok()? + 1) % 100 == next.parse::<u32>().ok()?)
    };
    share(cells, |cell| is_split(cell) == Some(true)) >= MOST_CELLS && cells.iter().any(|cell| *cell != cells[0])
}

/// The number that a cell of nothing but so many figures spells.
fn figures(cell: &str, counts: std::ops::RangeInclusive<usize>) -> Option<u32> {
    let cell = cell.strip_suffix(".0").unwrap_or(cell);
    cell.parse().ok().filter(|_| counts.contains(&cell.len()))
}

/// 3112 or 1231.
fn is_day_and_month(both: u32) -> bool {
    let (first, second) = (both / 100, both % 100);
    (1..=12).contains(&first.min(second)) && first.max(second) <= 31
}

/// 31122020 or 12312020, perhaps without a leading nought.
fn has_year_last(cell: &str) -> bool {
    figures(cell, 7..=8)
        .is_some_and(|all| is_day_and_month(all / 10_000) && date::LIKELY_YEARS.contains(&((all % 10_000) as i16)))
}

/// 20,201,231: a date that a spreadsheet has set out as a number.
fn is_grouped_date(cell: &str) -> bool {
    let digits: String = cell.chars().filter(char::is_ascii_digit).collect();
    digits.len() == 8 && cell.chars().count() == 10 && date::compact(&digits).is_some()
}

/// 311220 or 201231.
fn has_short_year(cell: &str) -> bool {
    figures(cell, 5..=6).is_some_and(|all| is_day_and_month(all / 100) || is_day_and_month(all % 10_000))
}

/// 0850, 0900: padded, past the first hour, and never past 59 minutes.
fn are_hours_and_minutes(cells: &[&str]) -> bool {
    let is_time = |cell: &str| figures(cell, 4..=4).is_some_and(|all| all <= 2400 && all % 100 < 60);
    share(cells, is_time) == 1.0 && cells.iter().any(|cell| cell.starts_with('0') && !cell.starts_with("00"))
}

/// 12.3 ± 0.4, <0.1, or a figure after a sign that is not known.
fn is_spelt_like_number(cell: &str) -> bool {
    has_digit(cell)
        && !cell.contains(|c: char| c.is_ascii_alphabetic())
        && cell.contains(|c: char| (!c.is_ascii() && c != '–') || "<>~".contains(c))
}

impl Table {
    /// The first filled cell of a column of text that varies, if most of its cells pass the test.
    fn text_like(&self, column: usize, test: impl Fn(&str) -> bool) -> Option<usize> {
        let is_part = self.date_parts().iter().any(|part| part.1 == column);
        let is_like = self.holds_text(column)
            && !is_part
            && share(&self.sample(column), &test) > 0.5
            && !self.is_constant(column);
        is_like.then(|| self.cells(column).position(test)).flatten()
    }

    /// Refuses a column that looks like time and was not read as one, unless a date is among the `inputs`.
    pub(super) fn check_unread_time(&self, inputs: &[usize]) -> Result<(), Problem> {
        let is_dated = inputs.iter().any(|&input| self.columns[input].kind == Some(Kind::Date));
        if is_dated || self.format.dates == Some(DateOrder::None) {
            return Ok(());
        }
        // Weekdays and seasons are also categories, so names alone count only where nothing else gives the order.
        let has_no_input = inputs.iter().all(|&input| self.columns[input].is_row_names);
        let unread = |column: usize| {
            let name = self.name(column);
            let looks_like_time = |cell: &str| {
                (is_spelt_like_time(cell) && !name.has("id code ratio"))
                    || (name.is_time() && has_digit(cell))
                    || (has_no_input
                        && !cell.is_empty()
                        && (name.mentions_time() || is_calendar_word(&cell.to_lowercase())))
            };
            Some(Problem::UnreadTime(self.place(self.text_like(column, looks_like_time)?, column)))
        };
        (0..self.columns.len()).find_map(unread).map_or(Ok(()), Err)
    }

    /// Refuses numbers that their name and figures show to be dates or times, whose order and gaps they would lose.
    pub(super) fn check_run_together(&self, column: usize) -> Result<(), Problem> {
        let name = self.name(column);
        let is_called_date = name.has("date dates datum fecha ddmmyyyy mmddyyyy ddmmyy mmddyy yymmdd");
        if self.format.dates == Some(DateOrder::None) || !(is_called_date || name.is_time() || name.has("hhmm")) {
            return Ok(());
        }
        let cells = self.sample(column);
        // Five figures throughout are a count of days.
        let are_short_dates = is_called_date
            && share(&cells, has_short_year) == 1.0
            && cells.iter().any(|cell| figures(cell, 6..=6).is_some());
        let is_long_date = |cell: &str| has_year_last(cell) || is_grouped_date(cell);
        if share(&cells, is_long_date) < MOST_CELLS && !are_short_dates && !are_hours_and_minutes(&cells) {
            return Ok(());
        }
        let first = self.cells(column).position(|cell| !is_missing(cell)).unwrap_or_default();
        Err(Problem::RunTogetherTime(self.place(first, column)))
    }

    /// Refuses a column that would have been y, by its name or as it stands after the `last` column of numbers, but is
    /// empty or unreadable. An input would be taken in its place.
    pub(super) fn check_unread_output(&self, last: usize) -> Result<(), Problem> {
        let is_alone = self.columns.iter().filter(|column| column.kind.is_some()).count() == 1;
        let unread = |column: usize| {
            let is_named = self.name(column).is_output() || self.name(column).is("y");
            if (is_named || (is_alone && column == last + 1)) && self.is_empty(column) {
                return Some(Problem::EmptyOutput(self.columns[column].name.clone()));
            }
            let looks_like_number =
                |cell: &str| (is_named && has_digit(cell)) || (column > last && is_spelt_like_number(cell));
            Some(Problem::UnreadOutput(self.place(self.text_like(column, looks_like_number)?, column)))
        };
        (0..self.columns.len()).find_map(unread).map_or(Ok(()), Err)
    }
}
