//! A column of dates or times, read with the help of all its cells.

use super::cell::{is_missing, is_same_suffix};
use super::column::Kind;
use super::date::{self, DateOrder, SECONDS_A_DAY, moment};
use super::reading::Reading;
use super::words::among;
use super::{Problem, Table};
use crate::numeric::extent;

const HOUR: f64 = 3600.0;
/// Words that only a time of day has in its name, and words that only a stopwatch's time has.
const CLOCK_WORDS: &str = "hh hhmm hour hours clock tod day local utc gmt uhrzeit heure hora ora";
const STOPWATCH_WORDS: &str = "ss mmss min mins minutes sec seconds elapsed duration lap split pace timer stopwatch";
/// The months of up to this many years on end are not the same few days of each month.
const MOST_YEARS_UNLIKE_DAYS: usize = 20;
/// This many steps show the pace of a log.
const STEPS_FOR_PACE: usize = 1000;
/// A day's log starts in these hours. A stopwatch starts before them, and race times often lie after them.
const MORNING: std::ops::Range<f64> = 5.0..10.0;

/// The median step between different times, in minutes of the clock.
fn pace(days: &[f64]) -> Option<u32> {
    let steps = days.windows(2).map(|pair| ((pair[1] - pair[0]).abs() * SECONDS_A_DAY / 60.0).round() as u32);
    let mut steps: Vec<u32> = steps.filter(|&step| step > 0).take(STEPS_FOR_PACE).collect();
    steps.sort_unstable();
    steps.get(steps.len() / 2).copied()
}

fn seconds(cell: &str, order: DateOrder) -> Option<f64> {
    moment(cell, order).map(|moment| moment.seconds)
}

/// Whether the numbers in cells like Jan-20 are years. Each entry is a month and such a number.
fn are_years(cells: &[(i8, i16)]) -> bool {
    let steps = || cells.windows(2).filter(|pair| pair[0] != pair[1]);
    let moves_by_month = 2 * steps().filter(|pair| pair[0].1 == pair[1].1).count() >= steps().count().max(1);
    let distinct = |part: fn(&(i8, i16)) -> i16| cells.iter().map(part).collect::<std::collections::BTreeSet<_>>();
    let (months, numbers) = (distinct(|cell| cell.0.into()), distinct(|cell| cell.1));
    let (Some(low), Some(high)) = (numbers.first(), numbers.last()) else { return false };
    let is_short_run = numbers.len() == (high - low + 1) as usize && numbers.len() <= MOST_YEARS_UNLIKE_DAYS;
    *low == 0 || *high > 31 || moves_by_month || (is_short_run && months.len() > 2)
}

/// Times of day that fall back by most of a day have crossed midnight, if they stop short of where they began or
/// keep their pace. Moves those after each fall to the next day, and returns whether it did.
fn past_midnight<'a>(times: impl Iterator<Item = &'a mut f64>) -> bool {
    let mut times: Vec<&mut f64> = times.filter(|time| !time.is_nan()).collect();
    let steps = || times.windows(2).map(|pair| *pair[1] - *pair[0]);
    let longest = steps().fold(0.0, f64::max);
    let falls: Vec<f64> = steps().filter(|&step| step < 0.0).collect();
    let is_within_a_day = falls.len() == 1 && times.last() < times.first();
    let crosses = |&fall: &f64| fall < -0.5 && (is_within_a_day || fall + 1.0 <= 1.5 * longest);
    if falls.is_empty() || !falls.iter().all(crosses) || longest > 0.5 {
        return false;
    }
    let (mut before, mut day) = (f64::NEG_INFINITY, 0.0);
    for time in &mut times {
        day += f64::from(**time < before);
        before = **time;
        **time += day;
    }
    true
}

impl Table {
    /// The note for times in days that were moved past midnight, whether the newest comes last or first.
    pub(super) fn run_past_midnight(&self, column: usize, times: &mut [f64]) -> Option<String> {
        let is_clock = self.columns[column].kind == Some(Kind::Clock);
        (is_clock && (past_midnight(times.iter_mut()) || past_midnight(times.iter_mut().rev())))
            .then(|| format!("took the times in \"{}\" to run on past midnight", self.columns[column].name))
    }

    /// In seconds. Every cell must have a date or lack one as `has_date` says, and all must be in one zone.
    fn moments(&self, column: usize, order: DateOrder, has_date: bool) -> Result<Reading, Problem> {
        let (mut zone, mut has_short_years, mut fault) = (None, false, None);
        let read = |cell| {
            let moment = moment(cell, order).filter(|moment| moment.has_date == has_date)?;
            has_short_years |= moment.has_short_year;
            if !is_same_suffix(moment.zone, zone.get_or_insert(moment.zone)) {
                fault = Some(Problem::TwoZones as fn(_) -> _);
            } else if moment.is_off_the_clock(self.format.dates) {
                fault = Some(Problem::OffTheClock);
            }
            fault.is_none().then_some(moment.seconds)
        };
        match (self.read_all(column, if has_date { "a date" } else { "a time" }, read), fault) {
            (Err(Problem::BadCell(place, _)), Some(fault)) => Err(fault(place)),
            (values, _) => Ok(self.in_centuries(column, values?, has_short_years)),
        }
    }

    /// Dates in seconds, with two-digit years in the centuries that keep them together.
    pub(super) fn in_centuries(&self, column: usize, mut values: Vec<f64>, has_short_years: bool) -> Reading {
        let has_moved = has_short_years && date::keep_in_order(&mut values);
        let first = has_moved.then(|| date::moment_of(date::days(extent(values.iter().copied())?.0))).flatten();
        let name = &self.columns[column].name;
        let note = first.map(|first| format!("took the two-digit years in \"{name}\" to start in {}", first.year()));
        Reading { values, note }
    }

    /// Times without a date, in seconds. Those spelt like 15:40 are hours and minutes unless a flag says otherwise.
    pub(super) fn clock_seconds(&self, column: usize) -> Result<Vec<f64>, Problem> {
        Ok(self.moments(column, self.format.dates.unwrap_or(DateOrder::HoursMinutes), false)?.values)
    }

    /// Refuses times spelt like 15:40 if nothing shows whether they are hours or minutes. `days` are their values.
    pub(super) fn check_hours(&self, column: usize, days: &[f64]) -> Result<(), Problem> {
        let is_settled = matches!(self.format.dates, Some(DateOrder::HoursMinutes | DateOrder::MinutesSeconds));
        if is_settled || self.columns[column].kind != Some(Kind::Clock) {
            return Ok(());
        }
        let is_pair = |cell: &str| {
            cell.len() <= 5 && date::parse(cell, DateOrder::HoursMinutes).is_some_and(|moment| moment.is_pair)
        };
        let Some(first) = self.cells(column).position(is_pair) else { return Ok(()) };
        // A unit in brackets counts here, so the name is taken as it is written.
        let name = self.columns[column].name.to_lowercase();
        let says = |words: &str| date::runs(&name).any(|word| among(words, word));
        let hours = || days.iter().map(|day| day * SECONDS_A_DAY / HOUR);
        let (earliest, latest) = extent(hours()).unwrap_or_default();
        // A stopwatch starts near nought and has no reason to stop at 24, and race times are neither padded nor in order.
        let is_log =
            days.is_sorted() || days.iter().rev().is_sorted() || self.cells(column).any(|cell| cell.starts_with('0'));
        let is_hourly = || hours().all(|hour| hour.is_nan() || (hour - hour.round()).abs() < 1e-9);
        let starts_by_day = (MORNING.contains(&earliest) && is_log) || (earliest >= MORNING.start && is_hourly());
        // A timetable divides the hour, or goes by half hours.
        let keeps_a_timetable = pace(days).is_some_and(|minutes| {
            let fills_the_day = (latest * 60.0).round() + f64::from(minutes) >= 24.0 * 60.0;
            (60 % minutes == 0 || minutes % 30 == 0) && (starts_by_day || fills_the_day)
        });
        let is_of_the_day =
            says(CLOCK_WORDS) || (!says(STOPWATCH_WORDS) && (keeps_a_timetable || self.crosses_midnight(column, days)));
        if is_of_the_day { Ok(()) } else { Err(Problem::AmbiguousClock(self.place(first, column))) }
    }

    fn crosses_midnight(&self, column: usize, days: &[f64]) -> bool {
        self.run_past_midnight(column, &mut days.to_vec()).is_some()
    }

    /// Dates, with any time in the same cell, in seconds.
    pub(super) fn date_seconds(&self, column: usize) -> Result<Reading, Problem> {
        if let Some(numbering) = self.columns[column].numbering {
            return self.numbered_seconds(column, numbering);
        }
        let is_month_and_number =
            |cell| seconds(cell, DateOrder::DayFirst).is_none() && seconds(cell, DateOrder::MonthYear).is_some();
        let order = match self.cells(column).enumerate().find(|(_, cell)| !is_missing(cell)) {
            Some((row, cell)) if is_month_and_number(cell) => self.month_order(column, row)?,
            _ => self.day_order(column)?,
        };
        self.moments(column, order, true)
    }

    /// For a column that starts, at `first`, with a cell like Jan-20.
    fn month_order(&self, column: usize, first: usize) -> Result<DateOrder, Problem> {
        let month = |cell| date::moment_of(date::days(seconds(cell, DateOrder::MonthYear)?));
        let cells: Vec<(i8, i16)> =
            self.cells(column).filter_map(month).map(|at| (at.month(), at.year() % 100)).collect();
        if self.format.dates == Some(DateOrder::MonthYear) || are_years(&cells) {
            Ok(DateOrder::MonthYear)
        } else {
            Err(Problem::AmbiguousMonth(self.place(first, column)))
        }
    }

    /// Whether the day, the month or the year comes first.
    fn day_order(&self, column: usize) -> Result<DateOrder, Problem> {
        if let Some(given @ (DateOrder::DayFirst | DateOrder::MonthFirst | DateOrder::YearFirst)) = self.format.dates {
            return Ok(given);
        }
        let (mut order, mut in_doubt) = (None, None);
        // Cells that start with the year say nothing of the order, and are the common case.
        let could_tell = |(_, cell): &(usize, &str)| !cell.bytes().take(4).all(|byte| byte.is_ascii_digit());
        for (row, cell) in self.cells(column).enumerate().filter(could_tell) {
            match (seconds(cell, DateOrder::DayFirst), seconds(cell, DateOrder::MonthFirst)) {
                (Some(_), None) => order = Some(DateOrder::DayFirst),
                (None, Some(_)) => order = Some(DateOrder::MonthFirst),
                (a, b) => in_doubt = in_doubt.or((a != b).then_some(row)),
            }
            if order.is_some() {
                break;
            }
        }
        let head = || self.cells(column).take(200);
        let span = |order| extent(head().filter_map(|cell| seconds(cell, order))).map_or(0.0, |(low, high)| high - low);
        // 24-01-02 is a date in any order. Rows that lie far closer together with the year first are in doubt.
        if head().all(|cell| is_missing(cell) || seconds(cell, DateOrder::YearFirst).is_some())
            && 10.0 * span(DateOrder::YearFirst) < span(order.unwrap_or(DateOrder::DayFirst))
        {
            (order, in_doubt) = (None, self.cells(column).position(|cell| !is_missing(cell)));
        }
        match (order, in_doubt) {
            (None, Some(row)) => Err(Problem::AmbiguousDate(self.place(row, column))),
            _ => Ok(order.unwrap_or(DateOrder::DayFirst)),
        }
    }
}
