//! How many of a series' steps a span of time holds.

use super::cadence::Cadence;
use super::error::Error;
use super::horizon::{Horizon, Unit};
use crate::input::date::{self, SECONDS_A_DAY};
use crate::input::name::Name;
use crate::input::{Kind, Variable};
use crate::text::exact;

const DAYS_A_YEAR: f64 = 365.25;
const YEAR_NAMES: &str = "year years yr decimalyear decyear yeardecimal decimaldate jahr année annee año anno";
/// Where numbers under `time` or `date` are taken for years, as R writes its series.
const YEARS: std::ops::Range<f64> = 1600.0..2200.0;

/// Months differ in length, so the calendar counts them.
enum Length {
    Months(f64),
    Days(f64),
}

fn is_years(places: &[f64], input: &Variable) -> bool {
    let says_when = ["time", "date"].iter().any(|name| input.name.eq_ignore_ascii_case(name));
    Name::new(&input.name).is(YEAR_NAMES) || (says_when && places.iter().all(|place| YEARS.contains(place)))
}

fn length(amount: f64, unit: Unit, kind: Kind, cadence: &Cadence) -> Result<Length, Error> {
    let seconds = |each: f64| Length::Days(amount * each / SECONDS_A_DAY);
    Ok(match unit {
        Unit::Years => Length::Months(12.0 * amount),
        Unit::Quarters => Length::Months(3.0 * amount),
        Unit::Months => Length::Months(amount),
        Unit::MonthsOrMinutes => match kind {
            Kind::Clock => seconds(60.0),
            Kind::Date if cadence.step().is_some_and(|days| days < 1.0) => {
                return Err(Error::MonthsOrMinutes(exact(amount)));
            }
            _ => Length::Months(amount),
        },
        Unit::Weeks => Length::Days(7.0 * amount),
        Unit::Days => Length::Days(amount),
        Unit::Hours => seconds(3600.0),
        Unit::Minutes => seconds(60.0),
        Unit::Seconds => seconds(1.0),
    })
}

/// The days from `last` to so many months later. Part of a month counts as that part of an average one.
fn days_in(months: f64, last: f64) -> Option<f64> {
    let start = date::moment_of(last)?;
    let end = start.checked_add(jiff::Span::new().try_months(months as i64).ok()?).ok()?;
    Some(date::days(end.duration_since(start).as_secs_f64()) + months.fract() * DAYS_A_YEAR / 12.0)
}

/// `places` rise, and there is at least one.
pub fn steps(horizon: Horizon, places: &[f64], input: &Variable, cadence: &Cadence) -> Result<f64, Error> {
    let (amount, unit) = match horizon {
        Horizon::Steps(steps) => return Ok(steps as f64),
        Horizon::Span(amount, unit) => (amount, unit),
    };
    let (last, past_calendar) = (places[places.len() - 1], || Error::PastCalendar(horizon.to_string()));
    let along_x = match (input.kind, length(amount, unit, input.kind, cadence)?) {
        (Kind::Number, _) if !is_years(places, input) => return Err(Error::NotTime(input.name.clone())),
        (Kind::Number, Length::Months(months)) => months / 12.0,
        (Kind::Number, Length::Days(days)) => days / DAYS_A_YEAR,
        (Kind::Clock, Length::Months(_)) => return Err(Error::NoCalendar(input.name.clone())),
        (Kind::Date, Length::Months(months)) => match cadence {
            // A month after 28 February must reach 31 March.
            Cadence::Months(monthly) => return Ok((months / monthly.months as f64).floor()),
            Cadence::Steps { .. } => days_in(months, last).ok_or_else(past_calendar)?,
        },
        (_, Length::Days(days)) => days,
    };
    if input.kind == Kind::Date && date::moment_of(last + along_x).is_none() {
        return Err(past_calendar());
    }
    Ok(cadence.steps_within(last, along_x))
}
