//! Series that step by whole months: monthly, quarterly and yearly ones.

use jiff::civil::{Date, DateTime, Time};

use super::stride::REGULAR;

/// Days of the month that differ by no more than this are one day, such as the middle or the first working day.
const NEARLY_THE_SAME: i8 = 4;
const LONGEST_MONTH: i8 = 31;

#[derive(Clone, Copy, Debug)]
enum Day {
    /// Or the last, in a month that is too short.
    Numbered(i8),
    FirstWeekday,
    LastWeekday,
}

#[derive(Clone, Copy, Debug)]
pub struct Monthly {
    /// Counted from the year 0.
    last_month: i64,
    pub months: i64,
    day: Day,
    time: Time,
    /// Whether every row is on just that day.
    pub is_exact: bool,
    /// If not, `months` is only the median gap.
    pub is_even: bool,
}

fn month_number(moment: &DateTime) -> i64 {
    12 * i64::from(moment.year()) + i64::from(moment.month()) - 1
}

impl Day {
    fn in_month(self, month: i64) -> Option<Date> {
        let first = Date::new(month.div_euclid(12).try_into().ok()?, month.rem_euclid(12) as i8 + 1, 1).ok()?;
        let (length, on) = (first.days_in_month(), |day| Date::new(first.year(), first.month(), day).ok());
        let is_weekday = |date: &Date| date.weekday().to_monday_zero_offset() < 5;
        match self {
            Self::Numbered(day) => on(day.min(length)),
            Self::FirstWeekday => (1..=length).filter_map(on).find(is_weekday),
            Self::LastWeekday => (1..=length).filter_map(on).rfind(is_weekday),
        }
    }

    /// The rule that every row keeps.
    fn exactly(moments: &[DateTime]) -> Option<Self> {
        let latest = moments.iter().map(|moment| moment.day()).max()?;
        let fits = |day: &Self| moments.iter().all(|moment| day.in_month(month_number(moment)) == Some(moment.date()));
        [Self::Numbered(LONGEST_MONTH), Self::Numbered(latest), Self::FirstWeekday, Self::LastWeekday]
            .into_iter()
            .find(fits)
    }

    /// The median day, if the rows keep near it.
    fn nearly(moments: &[DateTime]) -> Option<Self> {
        let mut days: Vec<i8> = moments.iter().map(|moment| moment.day()).collect();
        days.sort_unstable();
        let median = days[days.len() / 2];
        days.iter().all(|day| (day - median).abs() <= NEARLY_THE_SAME).then_some(Self::Numbered(median))
    }
}

impl Monthly {
    /// From two or more rising moments; `None` unless each has a month to itself, and about the same day in it.
    pub fn of(moments: &[DateTime]) -> Option<Self> {
        let mut gaps: Vec<i64> =
            moments.windows(2).map(|pair| month_number(&pair[1]) - month_number(&pair[0])).collect();
        gaps.sort_unstable();
        if *gaps.first()? == 0 {
            return None;
        }
        let (exact, last) = (Day::exactly(moments), moments.last()?);
        let day = exact.or_else(|| Day::nearly(moments))?;
        // Where many rows are missing, the median gap is more than one step.
        let (median, quartile) = (gaps[(gaps.len() - 1) / 2], gaps[(gaps.len() - 1) / 4]);
        let months = if gaps.iter().all(|gap| gap % quartile == 0) { quartile } else { median };
        let regular = gaps.iter().filter(|&gap| gap % months == 0).count();
        let is_even = regular as f64 >= REGULAR * gaps.len() as f64;
        Some(Self {
            last_month: month_number(last),
            months,
            day,
            time: last.time(),
            is_exact: exact.is_some(),
            is_even,
        })
    }

    /// `None` past the end of the calendar.
    pub fn after(&self, steps: usize) -> Option<DateTime> {
        let month = self.last_month.checked_add(self.months.checked_mul(steps.try_into().ok()?)?)?;
        Some(self.day.in_month(month)?.to_datetime(self.time))
    }
}
