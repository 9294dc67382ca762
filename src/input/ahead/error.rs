//! Why a series cannot be continued as far as was asked.

use crate::gp::MOST_ROWS;
use crate::text::count;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("--ahead continues one input, and there are {0}; choose one with --x, or use --at or --at-file")]
    SeveralInputs(usize),
    #[error("--ahead needs rows at two different places to find the step")]
    NoStep,
    #[error("\"{0}\" holds plain numbers, not dates or years; give --ahead a number of steps, as in --ahead 24")]
    NotTime(String),
    #[error("\"{0}\" holds times without dates; give --ahead a number of steps, or a span in w, d, h, min or s")]
    NoCalendar(String),
    #[error("--ahead {0}m could be months or minutes on this series; write {0}mo or {0}min")]
    MonthsOrMinutes(String),
    #[error("--ahead {0} is shorter than the series' step; give a longer span, or a number of steps")]
    WithinOneStep(String),
    #[error("--ahead {0} is past the limit of {most} places", most = count(MOST_ROWS))]
    TooMany(String),
    #[error("--ahead {0} runs past the end of the calendar, in the year 9999")]
    PastCalendar(String),
    #[error("--ahead {0} runs past the numbers that a double can tell apart")]
    PastNumbers(String),
}
