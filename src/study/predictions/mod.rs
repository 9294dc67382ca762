//! Any program's held-out predictions, as a table: reading them, and writing gpscope's own.

mod roles;

use std::io::{self, Write};

pub use roles::{Error, Named};
use roles::{Roles, is_reserved};

use crate::gp::Points;
use crate::input::{self, Selection, Table, Variable, name_lines};
use crate::numeric::stats::band_multiplier;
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

/// Each row's mean, sd and the middle of its band; and whether that band is a normal one.
type Bands = (Vec<[f64; 3]>, bool);

fn bands(table: &Table, roles: &Roles, level: f64) -> Result<Bands, input::Problem> {
    let means = roles.mean.map(|column| table.values(column)).transpose()?;
    let ends = roles
        .ends
        .map(|(lower, upper)| Ok::<_, input::Problem>((table.values(lower)?, table.values(upper)?)))
        .transpose()?;
    let multiplier = band_multiplier(level);
    let by_ends = ends.map(|(lower, upper)| {
        let band = |row: usize| {
            let half = upper[row] / 2.0 - lower[row] / 2.0;
            [means.as_ref().map_or(lower[row] + half, |means| means[row]), half / multiplier, lower[row] + half]
        };
        (0..lower.len()).map(band).collect::<Vec<_>>()
    });
    // Ends that are not even about the mean are quantiles of their own, of which an sd knows nothing.
    let is_skewed = |bands: &Vec<[f64; 3]>| {
        2 * bands.iter().filter(|[mean, sd, middle]| (mean - middle).abs() > 0.05 * sd).count() > bands.len()
    };
    match (roles.sd.zip(means), by_ends) {
        (Some(((column, is_variance), means)), ends) if !ends.as_ref().is_some_and(is_skewed) => {
            let sd = |spread: f64| if is_variance { spread.abs().sqrt().copysign(spread) } else { spread };
            Ok((
                means.into_iter().zip(table.values(column)?).map(|(mean, spread)| [mean, sd(spread), mean]).collect(),
                true,
            ))
        }
        (_, ends) => Ok((ends.unwrap_or_default(), false)),
    }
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
        let (y, (bands, is_normal)) =
            (values(roles.observed)?, bands(table, &roles, level).map_err(|problem| table.fail(problem))?);
        let (kept, dropped): (Vec<usize>, Vec<usize>) =
            (0..y.len()).partition(|&row| !y[row].is_nan() && bands[row].iter().all(|part| !part.is_nan()));
        if kept.len() < 2 {
            return Err(table.fail(input::Problem::TooFewRows(kept.len())).into());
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
        let (mut inputs, mut columns) = (Vec::new(), Vec::new());
        for &column in &roles.inputs {
            let all = values(column)?;
            let x: Vec<f64> = kept.iter().map(|&row| all[row]).collect();
            if x.iter().any(|x| x.is_nan()) {
                notes.push(format!("did not look along \"{}\", which has missing values", table.columns[column].name));
            } else if x.iter().any(|&other| other != x[0]) {
                inputs.push(table.variable(column));
                columns.push(x);
            }
        }
        if inputs.is_empty() {
            inputs.push(Variable::number("row"));
            columns.push(kept.iter().map(|&row| (row + 1) as f64).collect());
        }
        let blocks = roles.block.map(|column| labels(table, column));
        let row = |&row: &usize| {
            let ([mean, sd, middle], y) = (bands[row], y[row]);
            let (z, block) =
                (if y == middle { 0.0 } else { (y - middle) / sd }, blocks.as_ref().map_or(row as u32, |all| all[row]));
            Row { y, miss: y - mean, sd, z, line: table.line(row) as u32, block }
        };
        let at = Points::new(columns).map_err(|error| table.fail(error.into()))?;
        let name = |column: usize| &table.columns[column].name;
        let band = match (roles.mean.zip(roles.sd).filter(|_| is_normal), roles.ends) {
            (Some((mean, (sd, _))), _) => format!("{} and {}", name(mean), name(sd)),
            (_, ends) => ends.map(|(lower, upper)| format!("{} and {}", name(lower), name(upper))).unwrap_or_default(),
        };
        let description = format!("{}: {} against {band}", table.source, name(roles.observed));
        Ok(Self {
            held_out: HeldOut::measured(at, kept.iter().map(row).collect(), is_normal),
            inputs,
            description,
            notes,
        })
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
