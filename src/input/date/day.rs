//! A day, or the first day of a week, month or quarter, as people spell it.

use std::ops::Range;

use jiff::civil::{Date, ISOWeekDate, Weekday};

use super::DateOrder;

/// The years taken where the spelling alone would also fit a measurement or a serial number.
pub const LIKELY_YEARS: Range<i16> = 1700..2200;

/// In English, German, French, Spanish, Italian, Dutch and Portuguese, with the short forms that start no name.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février fevrier febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

pub struct Day {
    pub date: Date,
    pub has_short_year: bool,
    /// Whether it stands for a whole week, month or quarter.
    pub is_period: bool,
}

/// What a letter such as the Q of 2024Q1 counts.
#[derive(Clone, Copy, PartialEq)]
enum Period {
    Quarter,
    Month,
    Week,
}

/// A number, and how many digits spell it.
type Figure = (i16, usize);

/// The runs of digits, of letters and of anything else.
pub fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    let class = |c: char| (c.is_ascii_digit(), c.is_alphabetic());
    std::iter::from_fn(move || {
        let first = class(text.chars().next()?);
        let run;
        (run, text) = text.split_at(text.find(|c| class(c) != first).unwrap_or(text.len()));
        Some(run)
    })
}

/// Whether one of the names starts with the word, which has three letters or more.
fn abbreviates(word: &str, names: &str) -> bool {
    let starts = |name: &str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    word.len() >= 3 && names.split(' ').any(starts)
}

pub fn month_named(word: &str) -> Option<i16> {
    // The first three letters find the English names without a search through the rest.
    let english = || MONTHS.iter().position(|names| word.eq_ignore_ascii_case(&names[..3]));
    // "jui" starts both juin and juillet.
    let others = || MONTHS.iter().position(|names| abbreviates(word, names) && !word.eq_ignore_ascii_case("jui"));
    english().or_else(others).map(|index| index as i16 + 1)
}

pub fn is_weekday(word: &str) -> bool {
    abbreviates(word, WEEKDAYS)
}

/// Two-digit years run from 1969 to 2068, as in POSIX.
pub fn full_year(short: i16) -> i16 {
    short + if short < 69 { 2000 } else { 1900 }
}

/// A day of an ISO week, counted from Monday as 1.
pub fn from_week(year: i16, week: i16, day: i16) -> Option<Date> {
    let weekday = Weekday::from_monday_one_offset(day.try_into().ok()?).ok()?;
    Some(ISOWeekDate::new(year, week.try_into().ok()?, weekday).ok()?.date())
}

pub fn from_ordinal(year: i16, day: i16) -> Option<Date> {
    Date::new(year, 1, 1).ok()?.with().day_of_year(day).build().ok()
}

fn from_month(year: Figure, month: i16, day: Option<i16>) -> Option<Day> {
    let full = match year {
        (short, 2) => full_year(short),
        (full, 4) => full,
        _ => return None,
    };
    let date = Date::new(full, month.try_into().ok()?, day.unwrap_or(1).try_into().ok()?).ok()?;
    Some(Day { date, has_short_year: year.1 == 2, is_period: day.is_none() })
}

fn whole_day(date: Option<Date>) -> Option<Day> {
    Some(Day { date: date?, has_short_year: false, is_period: false })
}

fn of_period(period: Period, figures: &[Figure], is_spaced: bool) -> Option<Day> {
    let (year, counts) = match figures {
        [(year, 4), counts @ ..] | [counts @ .., (year, 4)] if LIKELY_YEARS.contains(year) => (*year, counts),
        _ => return None,
    };
    match (period, counts) {
        (Period::Quarter, &[(quarter @ 1..=4, ..=2)]) => from_month((year, 4), 3 * quarter - 2, None),
        // "1800 m2" is an area.
        (Period::Month, &[(month, digits @ ..=2)]) if digits == 2 || !is_spaced => from_month((year, 4), month, None),
        (Period::Week, &[(week, ..=2)]) => Some(Day { is_period: true, ..whole_day(from_week(year, week, 1))? }),
        (Period::Week, &[(week, 2), (day, 1)]) => whole_day(from_week(year, week, day)),
        (Period::Week, &[(both, 3)]) => whole_day(from_week(year, both / 10, both % 10)),
        _ => None,
    }
}

/// `before` counts the numbers that stand before the month's name.
fn of_named_month(month: i16, before: usize, figures: &[Figure], order: DateOrder) -> Option<Day> {
    match *figures {
        _ if before > 1 => None,
        [year @ (_, 4), (day, ..=2)] | [(day, ..=2), year] => from_month(year, month, Some(day)),
        [year] if year.1 == 4 || order == DateOrder::MonthYear => from_month(year, month, None),
        _ => None,
    }
}

fn of_numbers(figures: &[Figure], is_dotted: bool, order: DateOrder) -> Option<Day> {
    match *figures {
        [year @ (_, 4), (month, ..=2), (day, ..=2)] => from_month(year, month, Some(day)),
        [year @ (_, 4), (month, ..=2)] | [(month, ..=2), year @ (_, 4)] if !is_dotted => from_month(year, month, None),
        [(year, 4), (day, 3)] if !is_dotted && LIKELY_YEARS.contains(&year) => whole_day(from_ordinal(year, day)),
        [year @ (_, 2), (month, ..=2), (day, ..=2)] if order == DateOrder::YearFirst => {
            from_month(year, month, Some(day))
        }
        // Wherever dates are written with dots, the day comes first.
        [(day, ..=2), (month, ..=2), year] if is_dotted || order != DateOrder::MonthFirst => {
            from_month(year, month, Some(day))
        }
        [(month, ..=2), (day, ..=2), year] => from_month(year, month, Some(day)),
        _ => None,
    }
}

pub fn parse(text: &str, order: DateOrder) -> Option<Day> {
    let (mut figures, mut count) = ([(0, 0); 3], 0);
    let (mut month, mut period, mut dots, mut is_spaced) = (None, None, 0, false);
    for run in runs(text) {
        let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(run));
        if run.starts_with(|c: char| c.is_ascii_digit()) {
            *figures.get_mut(count)? = (run.parse().ok()?, run.len());
            count += 1;
        } else if matches!(run, "-" | "/" | "年" | "月" | "日") {
            continue;
        } else if run.chars().all(|c| c.is_whitespace() || matches!(c, '.' | ',' | '-' | '\'' | '’'))
            && run.chars().count() <= 2
        {
            dots += usize::from(run.starts_with('.'));
            is_spaced |= run != ".";
        } else if let Some(named) = month_named(run) {
            month = Some((named, count));
        } else if is_any(&["q", "qtr"]) {
            period = Some(Period::Quarter);
        } else if is_any(&["m"]) {
            period = Some(Period::Month);
        } else if is_any(&["w", "wk", "week", "kw", "cw"]) {
            period = Some(Period::Week);
        } else if !is_weekday(run) && !is_any(&["st", "nd", "rd", "th", "er", "of", "de", "at"]) {
            return None;
        }
    }
    let figures = &figures[..count];
    match (period, month) {
        _ if text.starts_with('-') => None,
        (Some(period), None) => of_period(period, figures, is_spaced),
        (None, Some((month, before))) => of_named_month(month, before, figures, order),
        // With fewer than two dots, these are separate numbers.
        (None, None) if dots >= 2 || (dots == 0 && !is_spaced) => of_numbers(figures, dots > 0, order),
        _ => None,
    }
}
