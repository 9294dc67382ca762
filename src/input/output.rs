//! Which column is y when the user does not say: by its name, by its error column, or else by its position.

use super::aside::{FITS, FLAGS, REPEATS, are_whole};
use super::aside_kind::Aside;
use super::levels::levels;
use super::{Kind, Problem, Table};

/// A dated table with this many other columns of numbers holds several series, not inputs and an output.
const FEWEST_SERIES: usize = 3;
/// A change of clocks or a row pasted twice repeats a few dates in a table that still has one row for each.
const LEAST_SHARE_OF_DISTINCT_DATES: f64 = 0.9;
/// Whole numbers under these names tell how a row came about more often than what was found.
const BOOKKEEPING: &str = "n nobs npts npoints nsamples samplesize batch block trial run";
/// These say how much a value counts, but are also results.
const WEIGHTS: &str = "w wt wgt weight weights count counts";
/// These come with a price, and are seldom the series that is wanted.
const TURNOVERS: &str = "volume vol turnover trades openinterest";
const RESIDUALS: &str = "resid residual residuals";

fn has_error(asides: &[Option<Aside>], column: usize) -> bool {
    asides.iter().any(|aside| matches!(aside, Some(Aside::Error { value, .. }) if *value == column))
}

impl Table {
    /// The columns of numbers that could be y: those that vary, and are no id, flag, error or part of a date.
    pub fn possible_outputs(&self) -> Vec<usize> {
        let mut open = self.open_numbers(&self.asides(None), &[]);
        open.retain(|&column| !self.is_constant(column));
        open
    }

    fn open_numbers(&self, asides: &[Option<Aside>], taken: &[usize]) -> Vec<usize> {
        let is_open = |column: &usize| asides[*column].is_none() && !taken.contains(column);
        (0..self.columns.len())
            .filter(|&column| self.columns[column].kind == Some(Kind::Number))
            .filter(is_open)
            .collect()
    }

    /// The column of dates or years, if each row has its own.
    fn date_of_each_row(&self, asides: &[Option<Aside>]) -> Result<Option<usize>, Problem> {
        let is_date = |&index: &usize| match self.columns[index].kind {
            Some(Kind::Number) => self.name(index).is("year yr jahr année año date datetime timestamp"),
            kind => kind.is_some(),
        };
        for column in (0..self.columns.len()).filter(is_date).filter(|&column| asides[column].is_none()) {
            let mut dates = self.values(column)?;
            self.run_past_midnight(column, &mut dates);
            dates.retain(|date| !date.is_nan());
            if levels(&dates).0 as f64 >= LEAST_SHARE_OF_DISTINCT_DATES * dates.len() as f64 {
                return Ok(Some(column));
            }
        }
        Ok(None)
    }

    /// In a table with a row for each date and many columns, the only one that is no coordinate.
    fn only_series(&self, varying: &[usize], asides: &[Option<Aside>]) -> Result<Option<usize>, Problem> {
        if varying.len() < FEWEST_SERIES {
            return Ok(None);
        }
        let Some(date) = self.date_of_each_row(asides)? else { return Ok(None) };
        let others: Vec<usize> = varying.iter().copied().filter(|&column| column != date).collect();
        let is_coordinate = |column: usize| self.name(column).is_place() || self.name(column).is("x y");
        match others.iter().copied().filter(|&column| !is_coordinate(column)).collect::<Vec<_>>()[..] {
            _ if others.len() < FEWEST_SERIES => Ok(None),
            [only] => Ok(Some(only)),
            _ => Err(Problem::AmbiguousOutput { columns: self.listed(&others, ""), date: self.handle(date) }),
        }
    }

    /// The last of these columns, or another if that is plainly an input.
    fn before_inputs(&self, varying: &[usize], last: usize) -> usize {
        let named_y = varying.iter().copied().rfind(|&column| self.name(column).is("y"));
        // A time or a depth is an input where the rows run along it, and not along the column before it.
        let is_input =
            |column: usize| self.name(column).is_place() || (self.name(column).is_axis() && self.is_ordered(column));
        let could_be_measured = !self.name(last).is_place() || self.name(last).is_numbered_x();
        // A table that has its inputs at the end and not at the start has y first.
        let is_turned = is_input(last) && !is_input(varying[0]) && !self.is_dated();
        let before = varying.iter().copied().rfind(|&column| !is_input(column));
        let before = if is_turned { Some(varying[0]) } else { before };
        named_y
            .filter(|_| self.name(last).is("x"))
            .or(before.filter(|&column| !(could_be_measured && self.is_ordered(column))))
            .unwrap_or(last)
    }

    /// The only column that has an error column and is not plainly an input.
    fn only_with_error(&self, open: &[usize], asides: &[Option<Aside>]) -> Option<usize> {
        let leads = |column: usize| open.len() > 1 && column == open[0] && !self.is_dated();
        let mut measured = open
            .iter()
            .copied()
            .filter(|&column| has_error(asides, column))
            .filter(|&column| !self.name(column).is_axis() && !leads(column));
        measured.next().filter(|_| measured.next().is_none())
    }

    /// Whether the `last` column may only go with the one `before` it, as its error, weight, label or fit.
    fn may_accompany(&self, last: usize, before: usize, asides: &[Option<Aside>]) -> bool {
        let name = self.name(last);
        let is_label = name.is(BOOKKEEPING) || name.is(REPEATS) || name.has(FLAGS) || self.is_called_id(last);
        let is_after_y = self.name(before).is("y");
        // In x,y,height, a y that is a curve in x is no coordinate.
        let is_after_curve = || self.is_explained(before) && !self.is_explained(last);
        self.may_be_error(last, asides)
            || (is_label && are_whole(&self.sampled_numbers(last)))
            || (name.is(WEIGHTS) && (is_after_y || is_after_curve()))
            || (is_after_y && !name.is("z") && is_after_curve())
            || (name.is(TURNOVERS) && self.is_dated())
            || name.has(RESIDUALS)
            || (name.has(FITS) && is_after_y)
    }

    fn ask_among(&self, columns: &[usize]) -> Problem {
        Problem::AmbiguousOutput { columns: self.listed(columns, ""), date: String::new() }
    }

    pub(super) fn default_output(&self, asides: &[Option<Aside>], taken: &[usize]) -> Result<usize, Problem> {
        let open = self.open_numbers(asides, taken);
        if let Some(named) = self.named_output(&open) {
            // In a series, a target that holds a few levels may be a set point, with the reading after it.
            let is_set_point = self.name(named).is("target") && self.is_setting(named) && self.is_series();
            let is_followed = open.iter().any(|&column| column > named && !self.name(column).is_axis());
            return if is_set_point && is_followed { Err(self.ask_among(&open)) } else { Ok(named) };
        }
        let last_number = *self.open_numbers(&vec![None; asides.len()], taken).last().ok_or(Problem::NoOutput)?;
        self.check_unread_output(last_number)?;
        let Some(&last) = open.last() else { return Ok(last_number) };
        // Beside nothing but an input, a flag is what was measured.
        let has_other_input = self.is_dated() || !taken.is_empty();
        if open.len() == 1 && !has_other_input && self.name(last).is_axis() && asides[last_number] == Some(Aside::Flag)
        {
            return Ok(last_number);
        }
        // In a series, a value that has an error named after it was measured, and the rest are its conditions.
        let measured = self.only_with_error(&open, asides);
        let is_sure = |&value: &usize| {
            value == last || (asides.contains(&Some(Aside::Error { value, is_named: true })) && self.is_series())
        };
        if let Some(measured) = measured.filter(is_sure) {
            return Ok(measured);
        }
        // A constant last column is passed over if a table remains, unless its name says that it is y.
        let varying: Vec<usize> = open.iter().copied().filter(|&column| !self.is_constant(column)).collect();
        let may_pass = (has_other_input || varying.len() > 1) && !self.name(last).is("z f");
        let Some(&varied) = varying.last().filter(|&&varied| varied == last || may_pass) else { return Ok(last) };
        if measured == Some(varied) {
            return Ok(varied);
        }
        if let Some(only) = self.only_series(&varying, asides)? {
            return Ok(only);
        }
        let output = self.before_inputs(&varying, varied);
        // The column before the last is a rival only if an input would remain for it.
        let rival = varying.iter().rev().nth(1).filter(|_| output == varied && (has_other_input || varying.len() > 2));
        // In a series, an error further left would make its value y.
        let may_hold_error = || self.is_series() && varying.iter().any(|&column| self.may_be_error(column, asides));
        if measured.is_some_and(|measured| measured != output)
            || (rival.is_some() && may_hold_error())
            || rival.is_some_and(|&before| self.may_accompany(output, before, asides))
        {
            return Err(self.ask_among(&varying));
        }
        Ok(output)
    }
}
