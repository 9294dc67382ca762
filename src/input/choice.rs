//! The columns that a selection comes to, and notes on those that it leaves out.

use super::aside_kind::Aside;
use super::{Kind, Problem, Table};
use crate::gp::{self, MOST_INPUTS};

/// Where each row's known sd is.
#[derive(Clone, Debug, PartialEq)]
pub enum ErrorColumn {
    /// In the one column whose name and numbers say so, if there is one.
    Auto,
    None,
    Named(String),
}

/// Columns by name, or by position from 1. Whatever is left open is chosen from the table.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub x: Vec<String>,
    pub y: Option<String>,
    pub slope: Option<String>,
    pub errors: ErrorColumn,
    /// Whether a column of text can be an input without being named.
    pub categories: bool,
    /// The inputs of another table, whose categories keep their levels here.
    pub known: Vec<super::Variable>,
    /// Whether y holds the steps of the path.
    pub increments: bool,
    /// Keeps one place in this many.
    pub every: usize,
}

impl Default for Selection {
    fn default() -> Self {
        Self {
            x: Vec::new(),
            y: None,
            slope: None,
            errors: ErrorColumn::Auto,
            categories: true,
            known: Vec::new(),
            increments: false,
            every: 1,
        }
    }
}

pub struct Choice {
    pub inputs: Vec<usize>,
    pub output: usize,
    pub slope: Option<usize>,
    pub errors: Option<usize>,
    /// What was joined or left out.
    pub notes: Vec<String>,
}

impl Table {
    /// The columns that are inputs unless the user says otherwise, in the file's order.
    pub(super) fn open_inputs(&self, asides: &[Option<Aside>], taken: &[usize]) -> Vec<usize> {
        let is_open = |&column: &usize| {
            self.columns[column].kind.is_some() && asides[column].is_none() && !taken.contains(&column)
        };
        let mut inputs: Vec<usize> = (0..self.columns.len()).filter(is_open).collect();
        inputs.sort_by_key(|&column| self.stored(column));
        inputs
    }

    fn default_inputs(
        &self,
        mut asides: Vec<Option<Aside>>,
        taken: &[usize],
        with_categories: bool,
        notes: &mut Vec<String>,
    ) -> Result<Vec<usize>, Problem> {
        let (all, joined) = (0..self.columns.len(), self.columns.len() - 1);
        // A date cannot be made of y, so its other parts stand alone.
        let is_split = self.date_parts().iter().any(|part| taken.contains(&part.1));
        if is_split {
            asides.iter_mut().for_each(|aside| *aside = aside.filter(|&aside| aside != Aside::DatePart));
            asides[joined] = Some(Aside::DatePart);
        }
        let (constant, mut inputs): (Vec<usize>, Vec<usize>) =
            self.open_inputs(&asides, taken).into_iter().partition(|&column| self.is_constant(column));
        self.check_unread_time(&inputs)?;
        // Row names, or ids that run in order, are the only guide to position when there is no other input.
        let gives_order = |&column: &usize| match asides[column] {
            _ if taken.contains(&column) => false,
            Some(Aside::RowNames) => !self.is_constant(column),
            aside => aside == Some(Aside::Id) && self.is_ordered(column),
        };
        if inputs.is_empty() {
            inputs.extend(all.clone().find(gives_order));
        }
        if inputs.is_empty() && !constant.is_empty() {
            return Err(Problem::NoInput);
        }
        let is_category = |column: &usize| {
            with_categories
                && asides[*column].is_none()
                && !taken.contains(column)
                && self.is_category(*column, &inputs)
        };
        inputs.extend(all.clone().filter(is_category).collect::<Vec<_>>());
        inputs.sort_by_key(|&column| self.stored(column));
        let left = || all.clone().filter(|column| !inputs.contains(column) && !taken.contains(column));
        let mut note = |columns: Vec<usize>, why: &str| {
            notes.extend((!columns.is_empty()).then(|| format!("left out {} ({why})", self.listed(&columns, "\""))));
        };
        note(constant, "constant");
        note(left().filter(|&column| self.is_empty(column)).collect(), "empty");
        let text = left().filter(|&column| asides[column].is_none() && self.holds_text(column));
        let (remarks, names) = text.partition(|&column| self.levels(column).len() < 2);
        note(remarks, "text");
        note(names, "text; as one of the --x it would be a category");
        let reasons = [
            (Aside::RowNames, "row names"),
            (Aside::Id, "id"),
            (Aside::Flag, "flag"),
            (Aside::Fit, "fit of another column"),
            (Aside::DateRepeat, "repeats the date"),
        ];
        for (aside, why) in reasons {
            note(left().filter(|&column| asides[column] == Some(aside)).collect(), why);
        }
        note(
            left().filter(|&column| matches!(asides[column], Some(Aside::Error { .. }))).collect(),
            "error of another column",
        );
        Ok(inputs)
    }

    pub(super) fn choose(&self, selection: &Selection) -> Result<Choice, Problem> {
        let given = self.find_all(&selection.x)?;
        let slope = selection.slope.as_deref().map(|name| self.find(name)).transpose()?;
        let chosen = selection.y.as_deref().map(|name| self.find(name)).transpose()?;
        let named = if let ErrorColumn::Named(name) = &selection.errors { Some(self.find(name)?) } else { None };
        let mut taken: Vec<usize> = given.iter().copied().chain(slope).chain(named).collect();
        let asides = self.asides(chosen);
        let output = chosen.map_or_else(|| self.default_output(&asides, &taken), Ok)?;
        taken.push(output);
        if let Some(name) = self.chosen_twice(&taken) {
            return Err(Problem::ChosenTwice(name));
        }
        if matches!(self.columns[output].kind, Some(Kind::Date | Kind::Clock)) {
            return Err(Problem::DateOutput(self.columns[output].name.clone()));
        }
        let is_open = selection.errors == ErrorColumn::Auto && slope.is_none();
        let errors = named.or_else(|| self.sd_of(output, &asides).filter(|column| is_open && !taken.contains(column)));
        taken.extend(errors);
        let mut notes = Vec::new();
        let inputs = if given.is_empty() {
            self.default_inputs(
                asides,
                &taken,
                selection.categories && slope.is_none() && !selection.increments,
                &mut notes,
            )?
        } else {
            given
        };
        if inputs.len() > MOST_INPUTS {
            return Err(gp::Error::TooManyInputs(inputs.len()).into());
        }
        for column in inputs.iter().map(|&input| &self.columns[input]).filter(|column| !column.parts.is_empty()) {
            let parts: Vec<usize> = column.parts.iter().map(|part| part.1).collect();
            notes.insert(0, format!("joined {} into \"{}\"", self.listed(&parts, "\""), column.name));
        }
        Ok(Choice { inputs, output, slope, errors, notes })
    }

    /// The columns that `selection` makes the inputs and y.
    pub fn chosen(&self, selection: &Selection) -> Option<(Vec<usize>, usize)> {
        self.choose(selection).ok().map(|choice| (choice.inputs, choice.output))
    }
}
