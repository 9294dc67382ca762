//! Any program's held-out predictions, as a table: reading them, and writing gpscope's own.

use std::io::{self, Write};

use crate::gp::{MOST_INPUTS, Points};
use crate::input::{self, Kind, Selection, Table, Variable, name_lines};
use crate::numeric::stats::band_multiplier;
use crate::text::{count, exact};
use crate::verdict::{HeldOut, Row};

/// Each role's usual names, in small letters and digits alone, the most telling first.
const OBSERVED: &[&str] = &[
    "observed", "obs", "ytrue", "ytest", "yobs", "actual", "truth", "true", "target", "y", "value", "output",
    "response",
];
const MEAN: &[&str] = &[
    "mean",
    "ymean",
    "predmean",
    "mu",
    "ypred",
    "pred",
    "predicted",
    "prediction",
    "yhat",
    "forecast",
    "fit",
    "median",
];
const SD: &[&str] = &["sdy", "sd", "std", "ystd", "ysd", "predstd", "predsd", "stddev", "stdev", "sigma"];
const VARIANCE: &[&str] = &["variance", "var", "yvar", "predvar"];
const LOWER: &[&str] = &["lower", "ylower", "yhatlower", "lowerbound", "lwr", "lo", "low"];
const UPPER: &[&str] = &["upper", "yupper", "yhatupper", "upperbound", "upr", "hi", "high"];
const BLOCK: &[&str] = &["block"];
/// Columns that follow from the errors or from the split, along which any band would look uneven.
const DERIVED: &[&str] =
    &["residual", "resid", "error", "err", "abserror", "miss", "zscore", "inside", "covered", "fold"];

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] input::Error),
    #[error(
        "{0}: has no columns for the band; name them with --mean and --sd, or with --lower and --upper. It has {1}"
    )]
    NoBand(String, String),
    #[error("{0}: does not say which column was observed; name it with --y. It has {1}")]
    NoObserved(String, String),
    #[error("{0}: line {1} has a negative sd, or its lower end above its upper")]
    InsideOut(String, usize),
    #[error("{0}: column \"{1}\" is named for two parts of the audit")]
    ChosenTwice(String, String),
}

/// The columns that flags name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Named {
    pub mean: Option<String>,
    pub sd: Option<String>,
    pub lower: Option<String>,
    pub upper: Option<String>,
}

/// Held-out rows with their names.
pub struct Predictions {
    pub held_out: HeldOut,
    pub inputs: Vec<Variable>,
    /// What was predicted, and how.
    pub description: String,
    pub notes: Vec<String>,
}

fn bare(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn has_a_role(name: &str) -> bool {
    [MEAN, SD, VARIANCE, LOWER, UPPER, BLOCK, DERIVED].concat().contains(&bare(name).as_str())
}

/// Which column plays which part.
struct Roles {
    observed: usize,
    mean: Option<usize>,
    /// The column, and whether it holds variances.
    sd: Option<(usize, bool)>,
    ends: Option<(usize, usize)>,
    block: Option<usize>,
    inputs: Vec<usize>,
}

impl Roles {
    fn find(table: &Table, selection: &Selection, named: &Named) -> Result<Self, Error> {
        let find = |name: &str| table.find(name).map_err(|problem| table.fail(problem));
        let flagged = [&selection.y, &named.mean, &named.sd, &named.lower, &named.upper];
        let flagged = flagged.map(|name| name.as_deref().map(find).transpose());
        let [y, mean, sd, lower, upper] =
            <[_; 5]>::try_from(flagged.into_iter().collect::<Result<Vec<_>, _>>()?).unwrap_or_default();
        let one_or_list =
            |text: &String| find(text).map(|one| vec![one]).or_else(|_| text.split(',').map(find).collect());
        let given: Vec<usize> = selection.x.iter().map(one_or_list).collect::<Result<Vec<Vec<usize>>, _>>()?.concat();
        let taken: Vec<usize> = [y, mean, sd, lower, upper].into_iter().flatten().chain(given.clone()).collect();
        if let Some(twice) = (1..taken.len()).find(|&i| taken[..i].contains(&taken[i])) {
            return Err(Error::ChosenTwice(table.source.clone(), table.columns[taken[twice]].name.clone()));
        }
        let free = || (0..table.columns.len()).filter(|column| !taken.contains(column));
        let called =
            |names: &[&str]| names.iter().find_map(|&name| free().find(|&c| bare(&table.columns[c].name) == name));
        let listed = || table.columns.iter().take(20).map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ");
        // Flags for one form of the band set the other aside.
        let ends =
            lower.or(called(LOWER)).zip(upper.or(called(UPPER))).filter(|_| sd.is_none() || lower.or(upper).is_some());
        let spread = sd.or(called(SD)).map(|sd| (sd, false)).or(called(VARIANCE).map(|variance| (variance, true)));
        let mean = mean.or(called(MEAN));
        let sd = spread.filter(|_| mean.is_some() && lower.or(upper).is_none());
        if sd.is_none() && ends.is_none() {
            return Err(Error::NoBand(table.source.clone(), listed()));
        }
        let is_plain = |&c: &usize| {
            table.columns[c].kind.is_some() && !table.columns[c].is_row_names && !has_a_role(&table.columns[c].name)
        };
        let numbers: Vec<usize> =
            free().filter(is_plain).filter(|&c| table.columns[c].kind == Some(Kind::Number)).collect();
        // Among x, y and z, the name y tells nothing.
        let is_coordinate =
            |&c: &usize| bare(&table.columns[c].name) == "y" && called(&["x"]).and(called(&["z"])).is_some();
        let observed = y
            .or(called(OBSERVED).filter(|c| !is_coordinate(c)))
            .or(numbers.first().copied().filter(|_| numbers.len() == 1));
        let observed = observed.ok_or_else(|| Error::NoObserved(table.source.clone(), listed()))?;
        let others = || free().filter(is_plain).filter(|&column| column != observed).take(MOST_INPUTS).collect();
        Ok(Self {
            observed,
            mean,
            sd,
            ends,
            block: called(BLOCK),
            inputs: if given.is_empty() { others() } else { given },
        })
    }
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
        let is_taken = |name: &str| has_a_role(name) || bare(name) == OBSERVED[0];
        let name =
            |input: &Variable| if is_taken(&input.name) { format!("input {}", input.name) } else { inert(&input.name) };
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
