//! How far ahead to go, as it is typed.

use std::fmt;
use std::str::FromStr;

use crate::gp::MOST_ROWS;
use crate::input::words::among;
use crate::text::{count, exact};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Horizon {
    /// This many of the series' own steps.
    Steps(usize),
    /// Every step within this time of the last row.
    Span(f64, Unit),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Years,
    Quarters,
    Months,
    /// A bare `m`, which the series must settle.
    MonthsOrMinutes,
    Weeks,
    Days,
    Hours,
    Minutes,
    Seconds,
}

/// The first spelling of each is the one that is printed.
const SPELLINGS: [(Unit, &str); 9] = [
    (Unit::Years, "y yr yrs year years"),
    (Unit::Quarters, "q quarter quarters"),
    (Unit::Months, "mo month months"),
    (Unit::MonthsOrMinutes, "m"),
    (Unit::Weeks, "w wk week weeks"),
    (Unit::Days, "d day days"),
    (Unit::Hours, "h hr hour hours"),
    (Unit::Minutes, "min mins minute minutes"),
    (Unit::Seconds, "s sec second seconds"),
];

impl FromStr for Horizon {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let (amount, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let expected = || "expected a number of steps, or a span such as 5y, 2q, 18mo, 6w, 90d, 36h, 30min, 45s".into();
        let amount: f64 = amount
            .trim()
            .parse()
            .ok()
            .filter(|&amount: &f64| amount > 0.0 && amount.is_finite())
            .ok_or_else(expected)?;
        if !unit.is_empty() {
            let known = SPELLINGS.iter().find(|entry| among(entry.1, unit));
            return known.map(|entry| Self::Span(amount, entry.0)).ok_or_else(expected);
        }
        if amount.fract() != 0.0 || amount > MOST_ROWS as f64 {
            return Err(format!("expected a whole number of steps up to the limit of {}", count(MOST_ROWS)));
        }
        Ok(Self::Steps(amount as usize))
    }
}

impl fmt::Display for Horizon {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Steps(steps) => write!(f, "{steps}"),
            Self::Span(amount, unit) => {
                let spellings = SPELLINGS.iter().find(|entry| entry.0 == unit).map_or("", |entry| entry.1);
                write!(f, "{}{}", exact(amount), spellings.split(' ').next().unwrap_or_default())
            }
        }
    }
}
