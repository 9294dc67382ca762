//! Dates and times as days since 1970-01-01, and back.

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, civil};

const SECONDS_A_DAY: f64 = 86_400.0;
const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// How to read 01/02/2024.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    /// For 24-01-02.
    YearFirst,
    /// 20240102 is a number, not a date.
    None,
}

/// Seconds since 1970-01-01, or since midnight if there is no date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub seconds: f64,
    pub has_date: bool,
}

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

/// YYYYMM, or YYYYMMDD alone or followed by hhmm or hhmmss, in the years 1700 to 2199.
pub fn compact(cell: &str) -> Option<f64> {
    let cell = cell.strip_suffix(".0").unwrap_or(cell);
    if !matches!(cell.len(), 6 | 8 | 12 | 14) || !cell.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let part = |from: usize| cell.get(from..from + 2).map_or(Some(0), |digits| digits.parse().ok());
    let year = cell[..4].parse().ok().filter(|year| (1700..2200).contains(year))?;
    DateTime::new(year, part(4)?, if cell.len() == 6 { 1 } else { part(6)? }, part(8)?, part(10)?, part(12)?, 0)
        .ok()
        .map(seconds_of)
}

/// A date, a time of day, or both. An offset from UTC is taken off.
pub fn parse(cell: &str, order: DateOrder) -> Option<Moment> {
    if cell.len() > 48 || !cell.is_ascii() {
        return None;
    }
    let Some(colon) = cell.find(':') else {
        let basic = || compact(&cell.trim_end_matches('Z').replace('T', "")).filter(|_| cell.contains('T'));
        return Some(Moment { seconds: date(cell, order).or_else(basic)?, has_date: true });
    };
    let (day, time) = cell.split_at(cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (day, seconds) = (day.trim_end_matches(['T', ' ', ',', '_']), time_of_day(time)?);
    if day.is_empty() {
        Some(Moment { seconds, has_date: false })
    } else {
        Some(Moment { seconds: date(day, order)? + seconds, has_date: true })
    }
}

fn time_of_day(text: &str) -> Option<f64> {
    let (figures, rest) =
        text.split_at(text.find(|c: char| !(c.is_ascii_digit() || matches!(c, ':' | '.' | ','))).unwrap_or(text.len()));
    let mut parts = figures.splitn(3, ':');
    let (mut hours, minutes) =
        (parts.next()?.parse::<u32>().ok()?, parts.next()?.parse::<u32>().ok().filter(|&m| m < 60)?);
    let seconds =
        parts.next().map_or(Some(0.0), |text| text.replace(',', ".").parse::<f64>().ok()).filter(|&s| s < 61.0)?;
    let rest = rest.trim_start().to_ascii_lowercase();
    let mut zone = rest.as_str();
    for (mark, added) in [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)] {
        if let Some(after) = zone.strip_prefix(mark).filter(|_| (1..=12).contains(&hours)) {
            (hours, zone) = (hours % 12 + added, after.trim_start());
        }
    }
    let offset = match zone.trim_start_matches("utc").trim_start_matches("gmt").split_at_checked(1) {
        None | Some(("z", "")) => 0,
        Some((sign @ ("+" | "-"), amount)) => {
            let (whole, rest) = amount.split_once(':').unwrap_or(amount.split_at(amount.len().min(2)));
            let minutes = i32::from(whole.parse::<u8>().ok()?) * 60
                + if rest.is_empty() { 0 } else { i32::from(rest.parse::<u8>().ok()?) };
            if sign == "+" { minutes } else { -minutes }
        }
        _ => return None,
    };
    Some(f64::from(hours) * 3600.0 + (f64::from(minutes) - f64::from(offset)) * 60.0 + seconds)
}

fn date(text: &str, order: DateOrder) -> Option<f64> {
    let (mut numbers, mut month, mut quarterly) = (Vec::new(), None, false);
    for run in text
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit() && a.is_ascii_alphabetic() == b.is_ascii_alphabetic())
    {
        let word = std::str::from_utf8(run).ok()?.to_ascii_lowercase();
        let among = |names: &[&str]| names.iter().position(|name| word.len() >= 3 && name.starts_with(&word));
        if run[0].is_ascii_digit() {
            numbers.push((word.parse::<i16>().ok()?, run.len()));
        } else if let Some(index) = among(&MONTHS) {
            month = Some(index as i16 + 1);
        } else if word == "q" {
            quarterly = true;
        } else if among(&WEEKDAYS).is_none()
            && !matches!(&*word, "st" | "nd" | "rd" | "th" | "-" | "/" | "." | " " | ", " | ". " | ",")
        {
            return None;
        }
    }
    // Two-digit years run from 1969 to 2068, as in POSIX.
    let year = |(value, digits): (i16, usize)| match digits {
        2 => Some(value + if value < 69 { 2000 } else { 1900 }),
        4 => Some(value),
        _ => None,
    };
    let (spaced, dotted) = (text.contains([' ', ',']), text.contains('.'));
    let (year, month, day) = match (month, &numbers[..]) {
        (None, [(y, 4), (quarter @ 1..=4, 1)] | [(quarter @ 1..=4, 1), (y, 4)]) if quarterly => {
            (*y, 3 * quarter - 2, 1)
        }
        _ if quarterly => return None,
        (Some(month), [(y, 4), (day, _)]) => (*y, month, *day),
        (Some(month), [(day, _), y]) => (year(*y)?, month, *day),
        (Some(month), [(y, 4)]) => (*y, month, 1),
        (None, _) if spaced && !dotted => return None,
        (None, [(y, 4), (month, _), (day, _)]) => (*y, *month, *day),
        (None, [(y, 4), (month, ..=2)] | [(month, ..=2), (y, 4)]) if !dotted => (*y, *month, 1),
        (None, [y @ (_, 2), (month, ..=2), (day, ..=2)]) if order == DateOrder::YearFirst => (year(*y)?, *month, *day),
        // Wherever dates are written with dots, the day comes first.
        (None, [(first, ..=2), (second, ..=2), y]) if dotted || order != DateOrder::MonthFirst => {
            (year(*y)?, *second, *first)
        }
        (None, [(first, ..=2), (second, ..=2), y]) => (year(*y)?, *first, *second),
        _ => return None,
    };
    let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(seconds_of(date.into())).filter(|_| !text.starts_with('-'))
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
        ] {
            assert_eq!(read(cell).as_deref(), Some("2024-03-01T14:30:00"), "{cell}");
        }
    }

    #[test]
    fn numbers_and_impossible_days_are_not_dates() {
        for cell in ["2024", "2024.5", "1.5", "2024-02-30", "1 2 2024", "12:61", "May", "1,2,2024", "3.2024"] {
            assert_eq!(read(cell), None, "{cell}");
        }
    }
}
