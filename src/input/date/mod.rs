//! Dates and times as days since 1970-01-01, and back.

mod century;
mod day;
mod spelling;
mod time;

use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, civil};

pub(super) use century::keep_in_order;
pub(super) use day::{LIKELY_YEARS, from_ordinal, from_week, full_year, is_weekday, month_named, runs};
pub use spelling::{DateOrder, Moment, SECONDS_A_DAY};

const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
/// The serial numbers of 1970-01-01 in the two date systems of spreadsheets.
const EPOCH_FROM_1900: f64 = 25_569.0;
const EPOCH_FROM_1904: f64 = 24_107.0;
/// Excel gives this serial number to 1900-02-29, which never was, so the days before it are one out.
const FALSE_LEAP_DAY: f64 = 60.0;
/// In bytes: a weekday, a month and a zone, all spelt out, fit within it.
const LONGEST_SPELLING: usize = 72;

pub fn days(seconds: f64) -> f64 {
    seconds / SECONDS_A_DAY
}

pub fn seconds_of(moment: DateTime) -> f64 {
    moment.duration_since(EPOCH).as_secs_f64()
}

/// To ten microseconds, which a double holds for any century; `None` outside the years ±9999.
pub fn moment_of(days: f64) -> Option<DateTime> {
    EPOCH
        .checked_add(SignedDuration::from_micros(((days * SECONDS_A_DAY * 1e5).round() as i64).saturating_mul(10)))
        .ok()
}

/// ISO 8601, without the time if that is midnight.
pub fn iso(days: f64) -> Option<String> {
    let moment = moment_of(days)?;
    Some(if moment.time() == Time::midnight() { moment.date().to_string() } else { moment.to_string() })
}

/// Hours, minutes and seconds from a share of a day. Hours run on past 24.
pub fn clock(days: f64) -> String {
    let microseconds = (days.abs() * SECONDS_A_DAY * 1e6).round() as u64;
    let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, microseconds / 1_000_000);
    let fraction = format!(".{:06}", microseconds % 1_000_000);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// A spreadsheet's count of days, to the millisecond: 15 digits hold little more.
pub(super) fn from_serial(serial: f64, counts_from_1904: bool) -> Option<DateTime> {
    let epoch = match serial {
        _ if counts_from_1904 => EPOCH_FROM_1904,
        1.0..FALSE_LEAP_DAY => EPOCH_FROM_1900 - 1.0,
        _ => EPOCH_FROM_1900,
    };
    EPOCH.checked_add(SignedDuration::from_millis(((serial - epoch) * SECONDS_A_DAY * 1e3).round() as i64)).ok()
}

/// YYYYMM, YYYYDDD, or YYYYMMDD alone or followed by hh, hhmm or hhmmss.
pub fn compact(cell: &str) -> Option<f64> {
    let cell = cell.strip_suffix(".0").unwrap_or(cell);
    if !matches!(cell.len(), 6 | 7 | 8 | 10 | 12 | 14) || !cell.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    // Ten digits that start with 17 or 18 are the seconds since 1970 of our own day.
    let years = if cell.len() == 10 { 1900..2100 } else { LIKELY_YEARS };
    let year = cell[..4].parse().ok().filter(|year| years.contains(year))?;
    if cell.len() == 7 {
        return Some(seconds_of(from_ordinal(year, cell[4..].parse().ok()?)?.into()));
    }
    let part = |from: usize| cell.get(from..from + 2).map_or(Some(0), |digits| digits.parse().ok());
    DateTime::new(year, part(4)?, if cell.len() == 6 { 1 } else { part(6)? }, part(8)?, part(10)?, part(12)?, 0)
        .ok()
        .map(seconds_of)
}

/// A date, a time of day, or both. An offset from UTC is taken off.
pub fn parse(cell: &str, order: DateOrder) -> Option<Moment<'_>> {
    if cell.len() > LONGEST_SPELLING {
        return None;
    }
    let dated = |day: day::Day, time| on_day(seconds_of(day.date.into()), day.has_short_year, time);
    let alone = if cell.contains(':') { None } else { day::parse(cell, order) };
    if let Some(day) = alone {
        return Some(dated(day, Moment::default()));
    }
    let date_and_time = |(at, mark): (usize, &str)| {
        let time = time::after_date(&cell[at + mark.len()..], mark)?;
        let text = cell[..at].trim_end_matches(|c: char| c == ',' || c.is_whitespace());
        match compact(text).filter(|_| matches!(text.len(), 7 | 8)) {
            Some(midnight) => Some(on_day(midnight, false, time)),
            None => Some(dated(day::parse(text, order).filter(|day| !day.is_period)?, time)),
        }
    };
    let year_last = || {
        let (start, year) = cell.rsplit_once(' ').filter(|(_, year)| year.len() == 4)?;
        let at = start[..start.find(':')?].rfind(' ')?;
        let day = day::parse(&format!("{} {year}", &start[..at]), order)?;
        Some(dated(day, time::after_date(&start[at + 1..], " ")?))
    };
    time::alone(cell, order)
        .or_else(|| {
            cell.match_indices(|c: char| matches!(c, 'T' | '_' | ',' | ':') || c.is_whitespace())
                .find_map(date_and_time)
        })
        .or_else(year_last)
}

fn on_day(midnight: f64, has_short_year: bool, time: Moment<'_>) -> Moment<'_> {
    Moment { seconds: midnight + time.seconds, has_date: true, has_short_year, is_pair: false, zone: time.zone }
}

/// Any spelling of a date or time, the compact ones included.
pub fn moment(cell: &str, order: DateOrder) -> Option<Moment<'_>> {
    let run_together = compact(cell).map(|seconds| Moment { seconds, has_date: true, ..Moment::default() });
    run_together.or_else(|| parse(cell, order))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cell: &str) -> Option<String> {
        iso(days(parse(cell, DateOrder::DayFirst)?.seconds))
    }

    #[test]
    fn spellings_of_one_day_agree() {
        for cell in [
            "2024-03-01",
            "2024/3/1",
            "01/03/2024",
            "1.3.24",
            "1 Mar 2024",
            "March 1st, 2024",
            "01-Mar-24",
            "Fri, 1 March 2024",
            "2024-03",
            "Mar 2024",
            "2024M03",
            "2024m3",
            "2024-W09-5",
            "2024W095",
            "2024-061",
            "1. März 2024",
            "1er mars 2024",
            "1 de marzo de 2024",
            "2024年3月1日",
        ] {
            assert_eq!(read(cell).as_deref(), Some("2024-03-01"), "{cell}");
        }
        assert_eq!(compact("20240301").map(days).and_then(iso).as_deref(), Some("2024-03-01"));
    }

    #[test]
    fn times_and_offsets_are_read() {
        for cell in [
            "2024-03-01T14:30",
            "2024-03-01 14:30:00.000Z",
            "1/3/2024 2:30 PM",
            "2024-03-01T16:00:00+01:30",
            "2024-03-01 09:30 -0500",
            "20240301T143000Z",
            "20240301T153000+0100",
            "20240301T0930-05",
            "20240301 14:30",
            "20240301_143000",
            "2024-03-01T20+05:30",
            "1/3/2024, 2:30\u{202f}PM",
            "1/3/2024 2:30:00\u{a0}p.m.",
            "2024-03-01 14:30 CET",
            "2024-03-01 15:30 +0100 (CET)",
            "2024-03-01T15:30+01:00[Europe/Paris]",
            "Fri Mar  1 14:30:00 UTC 2024",
            "01/Mar/2024:14:30:00 +0000",
        ] {
            assert_eq!(read(cell).as_deref(), Some("2024-03-01T14:30:00"), "{cell}");
        }
    }

    #[test]
    fn an_hour_may_stand_alone() {
        for cell in ["2024-03-01T14", "2024-03-01 14", "2024-03-01T14Z", "1 Mar 2024 2 PM", "1/3/24 2pm", "20240301T14"]
        {
            assert_eq!(read(cell).as_deref(), Some("2024-03-01T14:00:00"), "{cell}");
        }
        assert_eq!(compact("2024030114").map(days).and_then(iso).as_deref(), Some("2024-03-01T14:00:00"));
        assert_eq!(compact("1701011200"), None);
    }

    #[test]
    fn numbers_and_impossible_days_are_not_dates() {
        for cell in ["2024", "2024.5", "1.5", "2024-02-30", "1 2 2024", "12:61", "May", "1,2,2024", "3.2024"]
            .into_iter()
            .chain(["2024-03-01 99:00", "2024-03-01T25", "2023-W53", "2023-366", "2024M13", "13:00 PM", "Jan-20"])
            .chain(["1800 m2", "12.53 mag", "1.5 20", "12 KG", "2024-03 14", "2024-03-01 10-12"])
        {
            assert_eq!(read(cell), None, "{cell}");
        }
    }
}
