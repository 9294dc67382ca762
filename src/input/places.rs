//! A table of places to predict at.

use super::{Error, Kind, Problem, Table, Variable};
use crate::gp::Points;

impl Table {
    /// The columns named as `inputs` are, or else the first ones that are no id, flag or error.
    fn place_columns(&self, inputs: &[Variable]) -> Result<Vec<usize>, Problem> {
        let named: Result<Vec<usize>, Problem> = inputs.iter().map(|input| self.find(&input.name)).collect();
        named.or_else(|problem| {
            if inputs.iter().any(|input| !input.levels.is_empty()) {
                return Err(problem);
            }
            let leading =
                [self.asides(None), vec![None; self.columns.len()]].map(|asides| self.open_inputs(&asides, &[]));
            leading.iter().find_map(|columns| Some(columns.get(..inputs.len())?.to_vec())).ok_or(problem)
        })
    }

    /// The known sd of an observation at each place, if there is a column of this name; NaN where it states none.
    pub fn errors_at(&self, name: &str) -> Result<Option<Vec<f64>>, Error> {
        let read = |column: usize| self.as_sds(column, self.values(column)?);
        self.find(name).ok().map(read).transpose().map_err(|problem| self.fail(problem))
    }

    /// Places to predict at. They may lie far apart, so no number among them is taken for a missing value.
    /// A category's new names are added to its levels.
    pub fn places(&self, inputs: &mut [Variable]) -> Result<Points, Error> {
        let read = |(column, input): (usize, &mut Variable)| {
            if !input.levels.is_empty() {
                let codes = self.codes(column, input);
                let blank = codes.iter().position(|code| code.is_nan());
                return blank.map_or(Ok(codes), |row| {
                    Err(Problem::BadPlace(self.place(row, column), "the name of a category"))
                });
            }
            let values = self.written(column)?.values;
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
        let values = self.place_columns(inputs).and_then(|columns| columns.into_iter().zip(inputs).map(read).collect());
        values.and_then(|values| Ok(Points::new(values)?)).map_err(|problem| self.fail(problem))
    }
}
