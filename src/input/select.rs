//! Which columns are inputs and which is y, and the data that they give.

use std::sync::Arc;

use super::{Column, Error, Kind, Problem, Table, Variable, excerpt};
use crate::gp::{self, Data, MOST_INPUTS, Points};

/// Columns by name, or by position from 1. Whatever is left open is chosen from the table.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub x: Vec<String>,
    pub y: Option<String>,
    pub slope: Option<String>,
    /// Whether y holds the steps of the path.
    pub increments: bool,
    /// Keeps one place in this many.
    pub every: usize,
}

impl Default for Selection {
    fn default() -> Self {
        Self { x: Vec::new(), y: None, slope: None, increments: false, every: 1 }
    }
}

#[derive(Clone, Debug)]
pub struct Dataset {
    pub data: Arc<Data>,
    pub inputs: Vec<Variable>,
    pub output: String,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// "line 3", or "lines 3, 7-9 and 12 more". The lines must be in order.
pub fn name_lines(lines: &[usize]) -> String {
    let runs: Vec<&[usize]> = lines.chunk_by(|a, b| a + 1 == *b).take(30).collect();
    let name =
        |run: &&[usize]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
    let unnamed = lines.len() - runs.iter().map(|run| run.len()).sum::<usize>();
    let more = if unnamed > 0 { format!(" and {unnamed} more") } else { String::new() };
    format!(
        "line{} {}{more}",
        if lines.len() == 1 { "" } else { "s" },
        runs.iter().map(name).collect::<Vec<_>>().join(", ")
    )
}

/// Times of day that rise, fall back once, and stop short of where they began have crossed midnight.
/// Moves those after the fall to the next day, and returns whether it did.
fn past_midnight(times: &mut [f64]) -> bool {
    let falls: Vec<usize> = (1..times.len()).filter(|&row| times[row] < times[row - 1]).take(2).collect();
    let [fall] = falls[..] else { return false };
    let has_crossed = times[fall - 1] - times[fall] > 0.5 && times[times.len() - 1] < times[0];
    times[fall..].iter_mut().filter(|_| has_crossed).for_each(|time| *time += 1.0);
    has_crossed
}

/// Whether the average gap is so near the rounding of the values that the gaps are distorted.
fn is_too_fine(values: &[f64]) -> bool {
    let is_exact =
        || values.iter().all(|value| value.is_nan() || (value.fract() == 0.0 && value.abs() < 2f64.powi(53)));
    let gap_in_roundings =
        |(low, high): (f64, f64)| (high - low) / values.len() as f64 / (f64::EPSILON * low.abs().max(high.abs()));
    crate::numeric::extent(values.iter().copied()).map(gap_in_roundings).is_some_and(|gap| gap > 0.0 && gap < 20.0)
        && !is_exact()
}

impl Table {
    pub fn fail(&self, problem: Problem) -> Error {
        Error { source_name: self.source.clone(), problem }
    }

    pub fn find(&self, wanted: &str) -> Result<usize, Problem> {
        let (shown, all) = (excerpt(wanted.trim()), 0..self.columns.len());
        let exactly: Vec<usize> = all.clone().filter(|&column| self.columns[column].name == shown).collect();
        let loosely = || all.clone().find(|&column| self.columns[column].name.to_lowercase() == shown.to_lowercase());
        let by_position = || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|column| all.contains(column));
        let listed = || self.columns.iter().take(20).map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ");
        match exactly[..] {
            [column] => Ok(column),
            [] => by_position().or_else(loosely).ok_or_else(|| Problem::NoSuchColumn(shown.clone(), listed())),
            _ => Err(Problem::SharedName(shown)),
        }
    }

    /// The last column of numbers. A constant one is passed over if a table remains, unless its name says that it is y.
    fn default_output(&self, taken: &[usize]) -> Result<usize, Problem> {
        let free = |column: &usize| !taken.contains(column) && self.columns[*column].kind.is_some();
        let numeric: Vec<usize> =
            (0..self.columns.len()).filter(|c| free(c) && self.columns[*c].kind == Some(Kind::Number)).collect();
        let last = *numeric.last().ok_or(Problem::NoOutput)?;
        let is_named = |column: usize, name: &str| self.columns[column].name.eq_ignore_ascii_case(name);
        if let Some(&named) = numeric.iter().find(|&&column| is_named(column, "y") && is_named(last, "x")) {
            return Ok(named);
        }
        // With its only other column empty, the input would be taken for y.
        let is_empty =
            |column: &Column, index: usize| column.is_named && column.kind.is_none() && !self.holds_text(index);
        let is_alone = self.columns.iter().filter(|column| column.kind.is_some()).count() == 1;
        if let Some(empty) = self.columns.get(last + 1).filter(|column| is_alone && is_empty(column, last + 1)) {
            return Err(Problem::EmptyOutput(empty.name.clone()));
        }
        let named_as_output = ["y", "z", "f", "value", "output", "response", "target"]
            .contains(&self.columns[last].name.to_lowercase().as_str());
        let varies = |column: &usize| !self.columns[*column].is_row_names && !self.is_constant(*column);
        let table_remains =
            (0..self.columns.len()).filter(|c| self.columns[*c].kind.is_some() && varies(c)).take(2).count() == 2;
        Ok(numeric.into_iter().rfind(varies).filter(|_| table_remains && !named_as_output).unwrap_or(last))
    }

    fn default_inputs(&self, taken: &[usize], notes: &mut Vec<String>) -> Result<Vec<usize>, Problem> {
        let (mut inputs, mut constant) = (Vec::new(), Vec::new());
        for column in
            (0..self.columns.len()).filter(|column| !taken.contains(column) && self.columns[*column].kind.is_some())
        {
            if self.is_constant(column) { &mut constant } else { &mut inputs }.push(column);
        }
        let mut note = |columns: &[usize], why: &str| {
            let names: Vec<String> =
                columns.iter().take(10).map(|&column| format!("\"{}\"", self.columns[column].name)).collect();
            notes.extend((!names.is_empty()).then(|| {
                format!("left out {}{} ({why})", names.join(", "), if columns.len() > 10 { ", …" } else { "" })
            }));
        };
        note(&constant, "constant");
        note(&(0..self.columns.len()).filter(|&column| self.holds_text(column)).collect::<Vec<_>>(), "text");
        // Row names are the only guide to position when there is no other input.
        if inputs.len() > 1 && self.columns[inputs[0]].is_row_names {
            note(&[inputs.remove(0)], "row names");
        }
        if inputs.is_empty() && !constant.is_empty() { Err(Problem::NoInput) } else { Ok(inputs) }
    }

    /// The columns of the inputs, of y and of the slopes.
    fn choose(
        &self,
        selection: &Selection,
        notes: &mut Vec<String>,
    ) -> Result<(Vec<usize>, usize, Option<usize>), Problem> {
        let one_or_list = |text: &String| {
            self.find(text).map(|one| vec![one]).or_else(|_| text.split(',').map(|name| self.find(name)).collect())
        };
        let given: Vec<usize> = selection.x.iter().map(one_or_list).collect::<Result<Vec<Vec<usize>>, _>>()?.concat();
        let slope = selection.slope.as_deref().map(|name| self.find(name)).transpose()?;
        let mut taken: Vec<usize> = given.iter().copied().chain(slope).collect();
        let output = selection.y.as_deref().map_or_else(|| self.default_output(&taken), |name| self.find(name))?;
        taken.push(output);
        if let Some(twice) = (1..taken.len()).find(|&i| taken[..i].contains(&taken[i])) {
            return Err(Problem::ChosenTwice(self.columns[taken[twice]].name.clone()));
        }
        if matches!(self.columns[output].kind, Some(Kind::Date | Kind::Clock)) {
            return Err(Problem::DateOutput(self.columns[output].name.clone()));
        }
        let inputs = if given.is_empty() { self.default_inputs(&taken, notes)? } else { given };
        if inputs.len() > MOST_INPUTS {
            Err(gp::Error::TooManyInputs(inputs.len()).into())
        } else {
            Ok((inputs, output, slope))
        }
    }

    /// The columns that `selection` makes the inputs and y.
    pub fn chosen(&self, selection: &Selection) -> Option<(Vec<usize>, usize)> {
        self.choose(selection, &mut Vec::new()).ok().map(|(inputs, output, _)| (inputs, output))
    }

    /// How to name a column in a flag: by name, or by position where the name would not find it.
    pub fn handle(&self, column: usize) -> String {
        let name = &self.columns[column].name;
        if self.find(name) == Ok(column) { name.clone() } else { (column + 1).to_string() }
    }

    pub fn variable(&self, column: usize) -> Variable {
        Variable { name: self.columns[column].name.clone(), kind: self.columns[column].kind.unwrap_or(Kind::Number) }
    }

    pub fn select(&self, selection: &Selection) -> Result<Dataset, Error> {
        self.dataset(selection).map_err(|problem| self.fail(problem))
    }

    fn dataset(&self, selection: &Selection) -> Result<Dataset, Problem> {
        if self.rows.len() < 2 {
            return Err(Problem::TooFewRows(self.rows.len()));
        }
        let mut notes = self.notes.clone();
        let (inputs, output, slope) = self.choose(selection, &mut notes)?;
        let mut x: Vec<Vec<f64>> = inputs.iter().map(|&column| self.values(column)).collect::<Result<_, _>>()?;
        for (&column, values) in inputs.iter().zip(&mut x) {
            if self.columns[column].kind == Some(Kind::Clock) && past_midnight(values) {
                notes.push(format!("took the times in \"{}\" to run on past midnight", self.columns[column].name));
            }
            if is_too_fine(values) {
                return Err(Problem::TooFine(self.columns[column].name.clone()));
            }
        }
        let mut variables: Vec<Variable> = inputs.iter().map(|&column| self.variable(column)).collect();
        if x.is_empty() {
            x.push((1..=self.rows.len()).map(|row| row as f64).collect());
            variables.push(Variable::number("row"));
        }
        let observed: Vec<Vec<f64>> =
            [output].into_iter().chain(slope).map(|column| self.values(column)).collect::<Result<_, _>>()?;
        let (mut kept, mut dropped) = (Vec::with_capacity(self.rows.len()), Vec::new());
        for row in 0..self.rows.len() {
            let (before, placed) = (kept.len(), x.iter().all(|input| !input[row].is_nan()));
            kept.extend(
                (0..observed.len())
                    .filter(|&which| placed && !observed[which][row].is_nan())
                    .map(|which| (row as u32, which == 1)),
            );
            dropped.extend((kept.len() == before).then(|| self.line(row)));
        }
        if kept.len() < 2 {
            return Err(Problem::TooFewRows(kept.len()));
        }
        if !dropped.is_empty() {
            let plural = if dropped.len() == 1 { "" } else { "s" };
            notes.push(format!(
                "dropped {} row{plural} with a missing value, on {}",
                dropped.len(),
                name_lines(&dropped)
            ));
        }
        let points = Points::new(
            x.into_iter().map(|input| kept.iter().map(|&(row, _)| input[row as usize]).collect()).collect(),
        )?;
        let y = kept.iter().map(|&(row, is_slope)| observed[usize::from(is_slope)][row as usize]).collect();
        let lines = kept.iter().map(|&(row, _)| self.line(row as usize)).collect();
        let mut data = Data::from_rows(points, y, kept.iter().map(|row| row.1).collect(), lines)?;
        if selection.increments {
            let broken = dropped.first().copied().or(data.repeated_rows().first().map(|&row| data.line(row)));
            if let Some(line) = broken.or((!data.is_series()).then(|| self.line(0))) {
                return Err(Problem::BrokenSteps(line));
            }
            data = data.accumulated()?;
        }
        let data = Arc::new(if selection.every > 1 { data.thinned(selection.every, 0) } else { data });
        Ok(Dataset { data, inputs: variables, output: self.columns[output].name.clone(), notes })
    }

    /// Places to predict at: the columns named as `inputs` are, or else the first ones.
    pub fn places(&self, inputs: &[Variable]) -> Result<Points, Error> {
        let usable = (0..self.columns.len()).filter(|&column| self.columns[column].kind.is_some());
        let skipped = usize::from(
            usable.clone().count() > inputs.len() && usable.clone().any(|column| self.columns[column].is_row_names),
        );
        let leading: Vec<usize> = usable.skip(skipped).take(inputs.len()).collect();
        let named: Result<Vec<usize>, Problem> = inputs.iter().map(|input| self.find(&input.name)).collect();
        let read = |(column, input): (usize, &Variable)| {
            let values = self.values(column)?;
            let wanted = if input.kind == Kind::Number {
                "a number, as this input is"
            } else {
                "a date or time, as this input is"
            };
            let wrong = if self.variable(column).kind == input.kind {
                values.iter().position(|value| value.is_nan())
            } else {
                Some(0)
            };
            wrong.map_or(Ok(values), |row| Err(Problem::BadPlace(self.place(row, column), wanted)))
        };
        let columns = named.or_else(|problem| if leading.len() == inputs.len() { Ok(leading) } else { Err(problem) });
        let values = columns.and_then(|columns| columns.into_iter().zip(inputs).map(read).collect());
        values.and_then(|values| Ok(Points::new(values)?)).map_err(|problem| self.fail(problem))
    }
}
