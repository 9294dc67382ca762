//! What the spelling of a date or time says, and what it leaves open.

pub const SECONDS_A_DAY: f64 = 86_400.0;

/// How to read a date or time that could mean two things.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DateOrder {
    /// For 01/02/2024.
    DayFirst,
    MonthFirst,
    /// For 24-01-02.
    YearFirst,
    /// For Jan-20.
    MonthYear,
    /// For 15:40.
    HoursMinutes,
    MinutesSeconds,
    /// 20240102 is a number, not a date, and columns of years and months stay apart.
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment<'a> {
    /// Since 1970-01-01, or since midnight if there is no date.
    pub seconds: f64,
    pub has_date: bool,
    /// Whether the century was supplied.
    pub has_short_year: bool,
    /// Whether it is spelt like 15:40 and no more, and so may be minutes and seconds.
    pub is_pair: bool,
    /// The name of a zone whose offset is not given. Empty for UTC.
    pub zone: &'a str,
}

impl Moment<'_> {
    /// Whether it is spelt like 99:00, which no clock shows and only `order` can explain.
    pub fn is_off_the_clock(&self, order: Option<DateOrder>) -> bool {
        self.is_pair
            && self.seconds > SECONDS_A_DAY
            && !matches!(order, Some(DateOrder::HoursMinutes | DateOrder::MinutesSeconds))
    }
}
