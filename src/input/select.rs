//! The data that the chosen columns give.

use std::sync::Arc;

use super::choice::Choice;
use super::{Dataset, Error, Kind, Problem, Selection, Stored, Table, Variable, name_lines};
use crate::gp::{Data, Points};

/// Whether the average gap is so near the rounding of the values that the gaps are distorted.
fn is_too_fine(values: &[f64]) -> bool {
    let is_exact =
        || values.iter().all(|value| value.is_nan() || (value.fract() == 0.0 && value.abs() < 2f64.powi(53)));
    let gap_in_roundings =
        |(low, high): (f64, f64)| (high - low) / values.len() as f64 / (f64::EPSILON * low.abs().max(high.abs()));
    crate::numeric::extent(values.iter().copied()).map(gap_in_roundings).is_some_and(|gap| gap > 0.0 && gap < 20.0)
        && !is_exact()
}

/// Gives each row that states no error the largest that any does, and says what was done. Without any, none are kept.
fn complete_errors(name: &str, sds: &mut Vec<f64>, lines: &[usize]) -> String {
    let largest = crate::numeric::extent(sds.iter().copied()).map_or(0.0, |range| range.1);
    if largest == 0.0 {
        sds.clear();
        return format!("left out \"{name}\" (it states no errors)");
    }
    let lacking: Vec<usize> = lines.iter().zip(&*sds).filter(|own| !own.1.is_finite()).map(|own| *own.0).collect();
    sds.iter_mut().filter(|sd| !sd.is_finite()).for_each(|sd| *sd = largest);
    let filled = if lacking.is_empty() {
        String::new()
    } else {
        format!(", and the largest of them for {}", name_lines(&lacking))
    };
    format!("took \"{name}\" for each row's known error{filled}; --errors none leaves it out")
}

impl Table {
    pub fn fail(&self, problem: Problem) -> Error {
        Error { source_name: self.source.clone(), problem }
    }

    pub fn variable(&self, column: usize) -> Variable {
        Variable {
            name: self.columns[column].name.clone(),
            kind: self.columns[column].kind.unwrap_or(Kind::Number),
            levels: self.levels(column),
        }
    }

    pub fn select(&self, selection: &Selection) -> Result<Dataset, Error> {
        if let Some(Stored { dataset, .. }) = self.stored.as_deref() {
            let data = if selection.every > 1 {
                Arc::new(dataset.data.thinned(selection.every, 0))
            } else {
                dataset.data.clone()
            };
            return Ok(Dataset { data, ..dataset.clone() });
        }
        self.dataset(selection).map_err(|problem| self.fail(problem))
    }

    /// Says which columns were taken, if the file has more than two.
    fn announcement(&self, inputs: &[usize], output: usize) -> Option<String> {
        (0..self.width).filter(|&column| self.columns[column].kind.is_some() || self.holds_text(column)).nth(2)?;
        let against = if inputs.is_empty() { "the row number".into() } else { self.listed(inputs, "\"") };
        Some(format!("fitting \"{}\" against {against}; --y and --x choose other columns", self.columns[output].name))
    }

    fn dataset(&self, selection: &Selection) -> Result<Dataset, Problem> {
        if self.rows.len() < 2 {
            return Err(Problem::TooFewRows(self.rows.len()));
        }
        let Choice { inputs, output, slope, errors, notes } = self.choose(selection)?;
        let mut notes: Vec<String> =
            self.announcement(&inputs, output).into_iter().chain(self.notes.clone()).chain(notes).collect();
        let mut read = |column: usize| {
            let mut reading = self.read(column)?;
            notes.extend(reading.note.or_else(|| self.run_past_midnight(column, &mut reading.values)));
            Ok::<_, Problem>(reading.values)
        };
        let variable = |&column: &usize| {
            let known =
                selection.known.iter().find(|own| !own.levels.is_empty() && own.name == self.columns[column].name);
            known.cloned().unwrap_or_else(|| self.variable(column))
        };
        let mut variables: Vec<Variable> = inputs.iter().map(variable).collect();
        let input = |(&column, variable): (&usize, &mut Variable)| {
            if variable.levels.is_empty() { read(column) } else { Ok(self.codes(column, variable)) }
        };
        let mut x: Vec<Vec<f64>> = inputs.iter().zip(&mut variables).map(input).collect::<Result<_, _>>()?;
        let observed: Vec<Vec<f64>> = [output].into_iter().chain(slope).map(&mut read).collect::<Result<_, _>>()?;
        let sds = errors.map(|column| self.as_sds(column, read(column)?)).transpose()?;
        let categories =
            inputs.iter().zip(&variables).filter(|own| !own.1.levels.is_empty() && selection.known.is_empty());
        notes.extend(categories.filter_map(|own| self.lone_names(*own.0)));
        for (&column, values) in inputs.iter().zip(&x) {
            if is_too_fine(values) {
                return Err(Problem::TooFine(self.columns[column].name.clone()));
            }
        }
        if x.is_empty() {
            x.push((1..=self.rows.len()).map(|row| row as f64).collect());
            variables.push(Variable::number("row"));
        }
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
        let lines: Vec<usize> = kept.iter().map(|&(row, _)| self.line(row as usize)).collect();
        let mut sds: Vec<f64> = sds.iter().flat_map(|sds| kept.iter().map(|&(row, _)| sds[row as usize])).collect();
        let errors = errors.map(|column| self.columns[column].name.clone());
        notes.extend(errors.as_ref().map(|name| complete_errors(name, &mut sds, &lines)));
        let errors = errors.filter(|_| !sds.is_empty());
        let mut data = Data::from_rows(points, y, kept.iter().map(|row| row.1).collect(), lines, sds)?;
        if variables[0].kind != Kind::Number {
            data = data.dated();
        }
        data = data.with_categories(
            &(0..variables.len()).filter(|&input| !variables[input].levels.is_empty()).collect::<Vec<_>>(),
        )?;
        // Names alone do not make metres into degrees.
        if let Some([longitude, latitude]) = self.globe(&inputs).filter(|own| data.are_degrees(own[0], own[1])) {
            data = data.on_sphere(longitude, latitude)?;
        }
        if selection.increments {
            let broken = dropped.first().copied().or(data.repeated_rows().first().map(|&row| data.line(row)));
            if let Some(line) = broken.or((!data.is_series()).then(|| self.line(0))) {
                return Err(Problem::BrokenSteps(line));
            }
            data = data.accumulated()?;
        }
        let data = Arc::new(if selection.every > 1 { data.thinned(selection.every, 0) } else { data });
        Ok(Dataset { data, inputs: variables, output: self.columns[output].name.clone(), errors, notes })
    }
}
