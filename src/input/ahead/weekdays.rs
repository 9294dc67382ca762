//! A count of time that stands still at weekends, in which a series of weekdays is even.

/// 1970-01-05, in days.
const A_MONDAY: f64 = 4.0;

/// Times are counted from 1970-01-01, in any unit.
#[derive(Clone, Copy, Debug)]
pub struct Weekdays {
    /// The length of a day in that unit.
    day: f64,
}

impl Weekdays {
    /// `None` unless the rising `times` are mostly a day apart or less, and pass over a weekend but never fall in one.
    pub fn of(times: &[f64], day: f64) -> Option<Self> {
        let weekdays = Self { day };
        let close = times.windows(2).filter(|pair| pair[1] - pair[0] < 1.5 * day).count();
        let passes_weekend = weekdays.split(*times.first()?).0 < weekdays.split(*times.last()?).0;
        let keeps_out = times.iter().all(|&time| weekdays.split(time).1 < 5.0 * day);
        (2 * close >= times.len() - 1 && passes_weekend && keeps_out).then_some(weekdays)
    }

    /// The week, and the time since its Monday began.
    fn split(self, time: f64) -> (f64, f64) {
        let since = time - A_MONDAY * self.day;
        (since.div_euclid(7.0 * self.day), since.rem_euclid(7.0 * self.day))
    }

    pub fn without_weekends(self, time: f64) -> f64 {
        let (week, within) = self.split(time);
        week * 5.0 * self.day + within.min(5.0 * self.day)
    }

    pub fn with_weekends(self, working: f64) -> f64 {
        working + (A_MONDAY + 2.0 * working.div_euclid(5.0 * self.day)) * self.day
    }
}
