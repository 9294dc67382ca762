//! A sheet's cells as the text that its CSV would hold.

use std::collections::BTreeMap;

use calamine::Data;
use jiff::SignedDuration;
use jiff::civil::Time;

use super::cell::UNCOMPUTED;
use super::date;
use super::grid::Grid;
use super::{MOST_COLUMNS, Problem};

/// Dates and times are both stored as days. Fewer than this may be a time that has run past midnight.
const MOST_ELAPSED_DAYS: f64 = 366.0;

pub struct Cell<'a> {
    /// The row and the column, from 0.
    pub position: (u32, u32),
    pub value: &'a Data,
    pub is_formula: bool,
}

pub trait Sheet {
    fn counts_from_1904(&self) -> bool;

    /// Hands over the cells, row by row.
    fn visit(&mut self, each: &mut dyn FnMut(Cell) -> Result<(), Problem>) -> Result<(), Problem>;
}

/// What the cells that are formatted as a date or time are like, in one column.
#[derive(Default)]
struct Serials {
    small: usize,
    large: usize,
    has_fraction: bool,
    has_small_days: bool,
    has_negative: bool,
}

/// What only the whole sheet can show about a cell.
#[derive(Default, PartialEq)]
struct Findings {
    /// The columns in which small serial numbers are dates around 1900, not times.
    early_dates: Vec<u32>,
    /// Whether every formula has a stand-in for its value, as programs that write workbooks leave it.
    is_uncomputed: bool,
}

#[derive(Default)]
struct Tally {
    serials: BTreeMap<u32, Serials>,
    formulas: usize,
    stand_ins: usize,
}

impl Tally {
    fn add(&mut self, cell: &Cell) {
        let is_stand_in = match cell.value {
            Data::String(text) => text.is_empty(),
            Data::DateTime(moment) => moment.as_f64() == 0.0,
            value => matches!(value, Data::Empty | Data::Int(0) | Data::Float(0.0)),
        };
        self.formulas += usize::from(cell.is_formula);
        self.stand_ins += usize::from(cell.is_formula && is_stand_in);
        if let Data::DateTime(moment) = cell.value
            && moment.is_datetime()
        {
            let (serial, column) = (moment.as_f64(), self.serials.entry(cell.position.1).or_default());
            let is_small = serial.abs() < MOST_ELAPSED_DAYS;
            *(if is_small { &mut column.small } else { &mut column.large }) += 1;
            column.has_fraction |= is_small && serial.fract() != 0.0;
            column.has_small_days |= is_small && serial.abs() >= 1.0;
            column.has_negative |= serial < 0.0;
        }
    }

    fn findings(&self) -> Findings {
        // Among later dates alone, a nought is an empty result and no day in 1899.
        let are_dates = |column: &Serials| {
            (column.has_small_days || column.has_negative && column.small > 0)
                && (column.large >= column.small || !column.has_fraction)
        };
        Findings {
            early_dates: self.serials.iter().filter(|(_, column)| are_dates(column)).map(|(&index, _)| index).collect(),
            is_uncomputed: self.formulas > 1 && self.stand_ins == self.formulas,
        }
    }
}

/// Three decimals get an exponent, so that the point cannot be taken for a thousands separator.
fn number(value: f64) -> String {
    if !(1e-5..1e15).contains(&value.abs()) && value != 0.0 {
        return format!("{value:e}");
    }
    let text = value.to_string();
    if text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) { text + "e0" } else { text }
}

fn dated(serial: f64, counts_from_1904: bool) -> String {
    match date::from_serial(serial, counts_from_1904) {
        Some(moment) if moment.time() == Time::midnight() => moment.date().to_string(),
        moment => moment.map_or_else(|| number(serial), |moment| moment.to_string()),
    }
}

fn text_of(cell: &Cell, findings: &Findings, counts_from_1904: bool) -> String {
    match cell.value {
        value if cell.is_formula && (findings.is_uncomputed || *value == Data::Empty) => UNCOMPUTED.into(),
        Data::Int(value) => value.to_string(),
        Data::Float(value) => number(*value),
        Data::String(text) | Data::DateTimeIso(text) => text.clone(),
        Data::DurationIso(text) => {
            text.parse().map_or(text.clone(), |span: SignedDuration| date::clock(date::days(span.as_secs_f64())))
        }
        Data::Bool(value) => value.to_string(),
        Data::DateTime(moment) => {
            let is_time = moment.as_f64().abs() < MOST_ELAPSED_DAYS && !findings.early_dates.contains(&cell.position.1);
            if moment.is_duration() || is_time {
                date::clock(moment.as_f64())
            } else {
                dated(moment.as_f64(), counts_from_1904)
            }
        }
        Data::Error(_) => "#N/A".into(),
        Data::Empty => String::new(),
    }
}

/// The cells as `assumed` would have them, and what they really show.
fn fill(sheet: &mut dyn Sheet, assumed: &Findings) -> Result<(Grid, Findings), Problem> {
    let (mut grid, mut tally, counts_from_1904) = (Grid::default(), Tally::default(), sheet.counts_from_1904());
    let (mut cells, mut line) = (Vec::new(), 0);
    sheet.visit(&mut |cell| {
        let ((row, column), text) = (cell.position, text_of(&cell, assumed, counts_from_1904));
        tally.add(&cell);
        if row as usize + 1 != line {
            grid.push_sparse(line, &mut cells)?;
            line = row as usize + 1;
        }
        if !text.is_empty() {
            let column = u16::try_from(column).ok().filter(|&column| usize::from(column) < MOST_COLUMNS);
            cells.push((column.ok_or(Problem::TooManyColumns)?, text));
        }
        Ok(())
    })?;
    grid.push_sparse(line, &mut cells)?;
    Ok((grid, tally.findings()))
}

/// Most sheets are read once. One that turns out to be unusual is read again, which spares holding its cells.
pub fn grid(sheet: &mut dyn Sheet) -> Result<Grid, Problem> {
    match fill(sheet, &Findings::default())? {
        (grid, findings) if findings == Findings::default() => Ok(grid),
        (_, findings) => Ok(fill(sheet, &findings)?.0),
    }
}
