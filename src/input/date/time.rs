//! A time of day or an elapsed time, with its offset or zone.

use super::{DateOrder, Moment, SECONDS_A_DAY};

/// Takes "AM" or "PM" off the front of the text, and returns the hours that it adds.
fn half_of_day(text: &str) -> Option<(u32, &str)> {
    [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)].into_iter().find_map(|(mark, added)| {
        let (start, rest) = text.split_at_checked(mark.len())?;
        (start.eq_ignore_ascii_case(mark) && !rest.starts_with(char::is_alphabetic)).then(|| (added, rest.trim_start()))
    })
}

/// CET, or Europe/Paris.
fn is_zone_name(text: &str) -> bool {
    let is_short = (2..=5).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase());
    is_short || (text.contains('/') && text.chars().all(|c| c.is_ascii_alphabetic() || "/_-".contains(c)))
}

/// The offset from UTC in minutes, or else the zone's name.
fn zone(text: &str) -> Option<(i32, &str)> {
    let is_utc = |start: &str| ["utc", "gmt"].iter().any(|name| name.eq_ignore_ascii_case(start));
    let text = text.split_at_checked(3).filter(|(start, _)| is_utc(start)).map_or(text, |(_, rest)| rest);
    let name = |text| Some(str::trim_matches(text, [' ', '(', ')', '[', ']'])).filter(|name| is_zone_name(name));
    match text.split_at_checked(1) {
        _ if matches!(text, "" | "Z" | "z" | "Uhr") => Some((0, "")),
        Some((sign @ ("+" | "-"), rest)) => {
            let (amount, after) =
                rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != ':').unwrap_or(rest.len()));
            let (hours, minutes) = amount.split_once(':').unwrap_or(amount.split_at(amount.len().min(2)));
            let minutes = if minutes.is_empty() { 0 } else { below(minutes, 60)? };
            let minutes = (below(hours, 24)? * 60 + minutes) as i32;
            (after.is_empty() || name(after).is_some()).then_some((if sign == "+" { minutes } else { -minutes }, ""))
        }
        _ => Some((0, name(text)?)),
    }
}

fn below(digits: &str, limit: u32) -> Option<u32> {
    digits.parse().ok().filter(|&value| value < limit)
}

/// With room for a leap second.
fn seconds_in(text: &str) -> Option<f64> {
    text.parse().or_else(|_| text.replace(',', ".").parse()).ok().filter(|&seconds| seconds < 61.0)
}

/// The figures at the start, and what follows them.
fn split(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !(c.is_ascii_digit() || matches!(c, ':' | '.' | ','))).unwrap_or(text.len());
    text.starts_with(|c: char| c.is_ascii_digit()).then(|| (&text[..end], text[end..].trim_start()))
}

/// The time, and its seconds since midnight before any offset is taken off.
fn read<'a>(figures: &str, rest: &'a str) -> Option<(Moment<'a>, f64)> {
    let (hours, minutes, seconds) = match (figures.split_once(':'), figures.len()) {
        (Some((hours, more)), _) => more.split_once(':').map_or((hours, more, "0"), |(m, s)| (hours, m, s)),
        (None, 1 | 2) => (figures, "0", "0"),
        (None, 4) => (&figures[..2], &figures[2..], "0"),
        (None, length) if length == 6 || figures.find(['.', ',']) == Some(6) => {
            (&figures[..2], &figures[2..4], &figures[4..])
        }
        _ => return None,
    };
    let (hours, rest) = match (hours.parse::<u32>().ok()?, half_of_day(rest)) {
        (hours @ 1..=12, Some((added, rest))) => (hours % 12 + added, rest),
        (_, Some(_)) => return None,
        (hours, None) => (hours, rest),
    };
    let (offset, zone) = zone(rest)?;
    let shown = f64::from(hours) * 3600.0 + f64::from(below(minutes, 60)?) * 60.0 + seconds_in(seconds)?;
    Some((Moment { seconds: shown - f64::from(offset) * 60.0, zone, ..Moment::default() }, shown))
}

/// The time that follows a date and `mark`. It may lack colons, or be an hour alone.
pub fn after_date<'a>(text: &'a str, mark: &str) -> Option<Moment<'a>> {
    let (figures, rest) = split(text)?;
    // Bare figures after a comma are the next cell, and "10-12" after a space is a span of hours.
    let is_doubtful = !figures.contains(':') && (matches!(mark, "," | ":") || (mark != "T" && rest.starts_with('-')));
    read(figures, rest).filter(|&(_, shown)| shown <= SECONDS_A_DAY && !is_doubtful).map(|(time, _)| time)
}

/// A time with no date. Its hours may run past 24, as elapsed times do.
pub fn alone(text: &str, order: DateOrder) -> Option<Moment<'_>> {
    let (figures, rest) = split(text)?;
    match figures.split_once(':') {
        None if figures.len() > 2 || half_of_day(rest).is_none() => None,
        Some((first, second)) if rest.is_empty() && !second.contains(':') => {
            // Only seconds have a fraction.
            let is_pair = !second.contains(['.', ',']);
            let unit = if is_pair && order != DateOrder::MinutesSeconds { 60.0 } else { 1.0 };
            let count =
                f64::from(first.parse::<u32>().ok()?) * 60.0 + seconds_in(second).filter(|&part| part < 60.0)?;
            Some(Moment { seconds: unit * count, is_pair, ..Moment::default() })
        }
        _ => read(figures, rest).filter(|&(_, shown)| rest.is_empty() || shown <= SECONDS_A_DAY).map(|(time, _)| time),
    }
}
