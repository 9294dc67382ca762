//! A date that is spread over several columns, such as year, month and day.

use jiff::civil::Date;

use super::cell::{MOST_CELLS, is_missing, share};
use super::column::{Column, Kind};
use super::date::{self, DateOrder, SECONDS_A_DAY, moment};
use super::part::{DatePart, Parts};
use super::reading::Reading;
use super::{Problem, Table};

impl Table {
    /// The columns that have been joined into a date.
    pub(super) fn date_parts(&self) -> &[(DatePart, usize)] {
        self.columns.last().map_or(&[], |column| &column.parts)
    }

    /// Whether the column's name and cells are those of this part.
    fn holds(&self, column: usize, part: DatePart) -> bool {
        let Column { kind, meaning, .. } = &self.columns[column];
        if part == DatePart::Clock {
            return *kind == Some(Kind::Clock) && self.format.dates != Some(DateOrder::MinutesSeconds);
        }
        // Single letters are clear only as a set.
        let letter = [DatePart::Year, DatePart::Month, DatePart::Day, DatePart::Hour]
            .iter()
            .position(|&lettered| lettered == part);
        let is_lettered = letter.is_some_and(|place| {
            let start = column.checked_sub(place).and_then(|start| self.columns.get(start..start + place.max(2) + 1));
            start.is_some_and(|set| {
                set.iter().zip(["y", "m", "d", "h"]).all(|(column, letter)| column.meaning.is(letter))
            })
        });
        (meaning.is(part.spelling().0) || is_lettered)
            && share(&self.sample(column), |cell| part.read(cell).is_some()) >= MOST_CELLS
    }

    /// Adds the part if a free column holds it. Names such as `min` and `week` count only next to the other parts.
    fn extend(&self, parts: &mut Parts, part: DatePart, beside: &[(DatePart, usize)]) -> bool {
        let is_placed = |column: usize| {
            matches!(part, DatePart::Year | DatePart::Month | DatePart::Day)
                || parts.iter().chain(beside).any(|known| known.1.abs_diff(column) == 1)
        };
        let is_free = |column: usize| parts.iter().chain(beside).all(|known| known.1 != column);
        let found =
            (0..self.columns.len()).find(|&column| is_placed(column) && is_free(column) && self.holds(column, part));
        parts.extend(found.map(|column| (part, column)));
        found.is_some()
    }

    /// A year with the parts that divide it, down to the day.
    fn calendar_parts(&self) -> Parts {
        let mut parts = Parts::new();
        let mut add = |part| self.extend(&mut parts, part, &[]);
        if !add(DatePart::Year) {
            return parts;
        }
        if add(DatePart::Month) {
            add(DatePart::Day);
        } else if ![DatePart::DayOfYear, DatePart::Quarter, DatePart::Week].into_iter().any(add) {
            parts.clear();
        }
        parts
    }

    /// A column of dates that the calendar parts, if there are any, only repeat.
    fn whole_date(&self, calendar: &Parts) -> Option<usize> {
        let agrees = |column: usize| {
            let Some(&(_, year)) = calendar.first() else { return true };
            let dated = moment(self.cell(0, column), DateOrder::DayFirst)
                .or_else(|| moment(self.cell(0, column), DateOrder::MonthFirst));
            let own = dated.and_then(|dated| date::moment_of(date::days(dated.seconds)));
            // The year of an ISO week can differ by one from that of its days.
            own.zip(DatePart::Year.read(self.cell(0, year)))
                .is_some_and(|(own, year)| (f64::from(own.year()) - year).abs() <= 1.0)
        };
        (0..self.columns.len()).find(|&column| self.columns[column].kind == Some(Kind::Date) && agrees(column))
    }

    /// Adds a column for the date that other columns spell between them. They stay, for `--x` and `--y` to name.
    pub(super) fn join_date_parts(&mut self) {
        if self.format.dates == Some(DateOrder::None) || self.rows.is_empty() {
            return;
        }
        let calendar = self.calendar_parts();
        let whole = self.whole_date(&calendar);
        let (mut parts, repeats) = match whole {
            Some(column) => (vec![(DatePart::Date, column)], calendar),
            None => (calendar, Parts::new()),
        };
        let is_midnight =
            |cell: &str| moment(cell, DateOrder::DayFirst).is_none_or(|at| at.seconds % SECONDS_A_DAY == 0.0);
        let lacks_time = match parts.last() {
            Some(&(DatePart::Date, column)) => {
                !self.columns[column].takes_next_as_time && self.sample(column).into_iter().all(is_midnight)
            }
            last => matches!(last, Some((DatePart::Day | DatePart::DayOfYear, _))),
        };
        if lacks_time && !self.extend(&mut parts, DatePart::Clock, &repeats) {
            for part in [DatePart::Hour, DatePart::Minute, DatePart::Second] {
                if !self.extend(&mut parts, part, &repeats) {
                    break;
                }
            }
        }
        repeats.iter().for_each(|&(_, column)| self.columns[column].repeats_date = true);
        if parts.len() > 1 {
            let is_taken = self.columns.iter().any(|column| column.name.eq_ignore_ascii_case("date"));
            let names: Vec<&str> = parts.iter().map(|&(_, column)| self.columns[column].name.as_str()).collect();
            let name = if is_taken || whole.is_some() { super::excerpt(&names.join("+")) } else { "date".into() };
            self.columns.push(Column::of_parts(name, parts));
        }
    }

    /// The dates that the parts spell, in seconds.
    pub(super) fn joined_seconds(&self, parts: &[(DatePart, usize)]) -> Result<Reading, Problem> {
        let values = |(part, column): (DatePart, usize)| match part {
            DatePart::Clock => self.clock_seconds(column),
            _ => self.read_all(column, part.spelling().2, |cell| part.read(cell)),
        };
        let (calendar, time) = parts.split_at(parts.partition_point(|(part, _)| part.seconds().is_none()));
        let mut reading = if let [(DatePart::Date, column)] = *calendar {
            self.date_seconds(column)?
        } else {
            let mut days = vec![Some(Date::ZERO); self.rows.len()];
            for &(part, column) in calendar {
                for (row, (day, value)) in days.iter_mut().zip(values((part, column))?).enumerate() {
                    let refused = || Problem::BadCell(self.place(row, column), part.spelling().2);
                    let start = day.filter(|_| !value.is_nan());
                    *day = start.map(|start| part.within(start, value as i16).ok_or_else(refused)).transpose()?;
                }
            }
            let seconds = days.into_iter().map(|day| day.map_or(f64::NAN, |day| date::seconds_of(day.into())));
            let year = calendar[0].1;
            let has_short_years = self.cells(year).find(|cell| !is_missing(cell)).is_some_and(|cell| cell.len() == 2);
            self.in_centuries(year, seconds.collect(), has_short_years)
        };
        for &(part, column) in time {
            let unit = part.seconds().unwrap_or_default();
            reading.values.iter_mut().zip(values((part, column))?).for_each(|(sum, value)| *sum += unit * value);
        }
        Ok(reading)
    }
}
