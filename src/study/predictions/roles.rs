//! Which column of a table of predictions plays which part.

use crate::gp::MOST_INPUTS;
use crate::input::{self, Kind, Selection, Table};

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
    #[error("{0}: an audit needs at least 2 complete rows, and it has {1}")]
    TooFewRows(String, usize),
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

fn bare(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn has_a_role(name: &str) -> bool {
    [MEAN, SD, VARIANCE, LOWER, UPPER, BLOCK, DERIVED].concat().contains(&bare(name).as_str())
}

/// Whether a column of this name would not be read back as an input.
pub fn is_reserved(name: &str) -> bool {
    has_a_role(name) || bare(name) == OBSERVED[0]
}

/// Which column plays which part.
pub struct Roles {
    pub observed: usize,
    pub mean: Option<usize>,
    /// The column, and whether it holds variances.
    pub sd: Option<(usize, bool)>,
    pub ends: Option<(usize, usize)>,
    pub block: Option<usize>,
    pub inputs: Vec<usize>,
}

impl Roles {
    pub fn find(table: &Table, selection: &Selection, named: &Named) -> Result<Self, Error> {
        let find = |name: &str| table.find(name).map_err(|problem| table.fail(problem));
        let flagged = [&selection.y, &named.mean, &named.sd, &named.lower, &named.upper];
        let flagged = flagged.map(|name| name.as_deref().map(find).transpose());
        let [y, mean, sd, lower, upper] =
            <[_; 5]>::try_from(flagged.into_iter().collect::<Result<Vec<_>, _>>()?).unwrap_or_default();
        let given = table.find_all(&selection.x).map_err(|problem| table.fail(problem))?;
        let taken: Vec<usize> = [y, mean, sd, lower, upper].into_iter().flatten().chain(given.clone()).collect();
        if let Some(name) = table.chosen_twice(&taken) {
            return Err(Error::ChosenTwice(table.source.clone(), name));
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
