//! Any program's held-out predictions, as a table: reading them, and writing gpscope's own.

mod roles;

use std::io::{self, Write};

pub use roles::{Error, Named};
use roles::{Roles, is_reserved};

use crate::gp::Points;
use crate::input::{self, Selection, Table, Variable, name_lines};
use crate::numeric::stats::{band_multiplier, correlation};
use crate::text::{count, exact};
use crate::verdict::{HeldOut, Row};

/// Held-out rows with their names.
pub struct Predictions {
    pub held_out: HeldOut,
    pub inputs: Vec<Variable>,
    /// What was predicted, and how.
    pub description: String,
    pub notes: Vec<String>,
}

/// Each row's mean, sd and z; and whether that band is a normal one.
type Bands = (Vec<[f64; 3]>, bool);

fn ratio(miss: f64, size: f64) -> f64 {
    if miss == 0.0 { 0.0 } else { miss / size }
}

fn bands(table: &Table, roles: &Roles, y: &[f64], level: f64) -> Result<Bands, input::Problem> {
    let read = |column: Option<usize>| column.map(|column| table.values(column)).transpose();
    let (means, spreads) = (read(roles.mean)?, read(roles.sd.map(|sd| sd.0))?);
    let ends = read(roles.ends.map(|ends| ends.0))?.zip(read(roles.ends.map(|ends| ends.1))?);
    // Ends that are not even about the mean are quantiles of their own, of which an sd knows nothing.
    let is_skewed = means.as_ref().zip(ends.as_ref()).is_some_and(|(means, (lower, upper))| {
        let is_off = |&row: &usize| ((upper[row] - means[row]) / (upper[row] - lower[row]) - 0.5).abs() > 0.01;
        2 * (0..y.len()).filter(is_off).count() > y.len()
    });
    if let Some((means, spreads)) = means.as_ref().zip(spreads).filter(|_| !is_skewed) {
        let is_variance = roles.sd.is_some_and(|sd| sd.1);
        let band = |row: usize| {
            let sd = if is_variance { spreads[row].abs().sqrt().copysign(spreads[row]) } else { spreads[row] };
            [means[row], sd, ratio(y[row] - means[row], sd)]
        };
        return Ok(((0..y.len()).map(band).collect(), true));
    }
    let ((lower, upper), multiplier) = (ends.unwrap_or_default(), band_multiplier(level));
    let band = |row: usize| {
        // From the distances to the two ends, so that a count that lies on one is just inside.
        let (above, below, half) = (y[row] - lower[row], upper[row] - y[row], (upper[row] - lower[row]) / 2.0);
        let z = multiplier * ratio(above - below, upper[row] - lower[row]);
        [means.as_ref().map_or(lower[row] + half, |means| means[row]), half / multiplier, z]
    };
    Ok(((0..lower.len()).map(band).collect(), false))
}

/// Whether a column is the rows' errors over again, along which any band would look uneven.
fn follows_the_errors(x: &[f64], rows: &[Row]) -> bool {
    const NEARLY_ONE: f64 = 0.95;
    let forms: [fn(&Row) -> f64; 5] =
        [|row| row.miss, |row| row.miss.abs(), |row| row.miss * row.miss, |row| row.z, |row| row.z.abs()];
    forms.iter().any(|form| correlation(x, &rows.iter().map(form).collect::<Vec<_>>()).abs() > NEARLY_ONE)
}

/// A number for each row's cell in a column, the same for the same text.
pub fn labels(table: &Table, column: usize) -> Vec<u32> {
    let mut known = std::collections::BTreeMap::from_iter(table.cells(column).map(|cell| (cell, 0)));
    known.values_mut().zip(0..).for_each(|(label, next)| *label = next);
    table.cells(column).map(|cell| known[cell]).collect()
}

impl Predictions {
    pub fn read(table: &Table, selection: &Selection, named: &Named, level: f64) -> Result<Self, Error> {
        let roles = Roles::find(table, selection, named)?;
        let values = |column: usize| table.values(column).map_err(|problem| table.fail(problem));
        let y = values(roles.observed)?;
        let (bands, is_normal) = bands(table, &roles, &y, level).map_err(|problem| table.fail(problem))?;
        let (kept, dropped): (Vec<usize>, Vec<usize>) =
            (0..y.len()).partition(|&row| !y[row].is_nan() && bands[row].iter().all(|part| !part.is_nan()));
        if kept.len() < 2 {
            return Err(Error::TooFewRows(table.source.clone(), kept.len()));
        }
        if let Some(&row) = kept.iter().find(|&&row| bands[row][1] < 0.0) {
            return Err(Error::InsideOut(table.source.clone(), table.line(row)));
        }
        let mut notes = Vec::new();
        if !dropped.is_empty() {
            let lines: Vec<usize> = dropped.iter().map(|&row| table.line(row)).collect();
            notes.push(format!(
                "dropped {} of the rows for a missing value, on {}",
                count(lines.len()),
                name_lines(&lines)
            ));
        }
        let blocks = roles.block.map(|column| labels(table, column));
        let row = |&row: &usize| {
            let ([mean, sd, z], block) = (bands[row], blocks.as_ref().map_or(row as u32, |all| all[row]));
            Row { y: y[row], miss: y[row] - mean, sd, z, interval: f64::NAN, line: table.line(row) as u32, block }
        };
        let rows: Vec<Row> = kept.iter().map(row).collect();
        let (mut inputs, mut columns) = (Vec::new(), Vec::new());
        for &column in &roles.inputs {
            let all = values(column)?;
            let x: Vec<f64> = kept.iter().map(|&row| all[row]).collect();
            if x.iter().any(|x| x.is_nan()) {
                notes.push(format!("did not look along \"{}\", which has missing values", table.columns[column].name));
            } else if selection.x.is_empty() && follows_the_errors(&x, &rows) {
                notes.push(format!("did not look along \"{}\", which follows the errors", table.columns[column].name));
            } else if x.iter().any(|&other| other != x[0]) {
                inputs.push(table.variable(column));
                columns.push(x);
            }
        }
        if inputs.is_empty() {
            inputs.push(Variable::number("row"));
            columns.push(kept.iter().map(|&row| (row + 1) as f64).collect());
        }
        let at = Points::new(columns).map_err(|error| table.fail(error.into()))?;
        let name = |column: usize| &table.columns[column].name;
        let band = match (roles.mean.zip(roles.sd).filter(|_| is_normal), roles.ends) {
            (Some((mean, (sd, _))), _) => format!("{} and {}", name(mean), name(sd)),
            (_, ends) => ends.map(|(lower, upper)| format!("{} and {}", name(lower), name(upper))).unwrap_or_default(),
        };
        let description = format!("{}: {} against {band}", table.source, name(roles.observed));
        Ok(Self { held_out: HeldOut::measured(at, rows, is_normal), inputs, description, notes })
    }

    /// In the columns that [`Predictions::read`] finds without flags. `inert` makes a name safe in a spreadsheet.
    pub fn write(&self, level: f64, inert: impl Fn(&str) -> String, out: impl Write) -> io::Result<()> {
        let (mut writer, multiplier) = (csv::Writer::from_writer(out), band_multiplier(level));
        let name = |input: &Variable| {
            if is_reserved(&input.name) { format!("input {}", input.name) } else { inert(&input.name) }
        };
        writer.write_record(
            self.inputs.iter().map(name).chain(["observed", "mean", "sd", "lower", "upper", "block"].map(String::from)),
        )?;
        for (index, row) in self.held_out.rows.iter().enumerate() {
            let place = self
                .inputs
                .iter()
                .zip(self.held_out.at.point(index))
                .map(|(input, x)| input.as_time(x).unwrap_or_else(|| exact(x)));
            let (mean, half) = (row.y - row.miss, multiplier * row.sd);
            writer.write_record(
                place.chain([row.y, mean, row.sd, mean - half, mean + half, row.block.into()].map(exact)),
            )?;
        }
        writer.flush()
    }
}
