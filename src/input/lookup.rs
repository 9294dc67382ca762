//! Columns by name, and names for columns.

use super::{Problem, Table, excerpt};

impl Table {
    pub fn find(&self, wanted: &str) -> Result<usize, Problem> {
        let (shown, all) = (excerpt(wanted.trim()), 0..self.columns.len());
        let exactly: Vec<usize> = all.clone().filter(|&column| self.columns[column].name == shown).collect();
        let loosely = || all.clone().find(|&column| self.columns[column].name.to_lowercase() == shown.to_lowercase());
        let by_position = || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|column| all.contains(column));
        let listed = || self.listed(&all.clone().collect::<Vec<_>>(), "");
        match exactly[..] {
            [column] => Ok(column),
            [] => by_position().or_else(loosely).ok_or_else(|| Problem::NoSuchColumn(shown.clone(), listed())),
            _ => Err(Problem::SharedName(shown)),
        }
    }

    /// The columns of a flag that may be repeated. A value that names no column is a list with commas.
    pub fn find_all(&self, values: &[String]) -> Result<Vec<usize>, Problem> {
        let one_or_list = |text: &String| {
            self.find(text).map(|one| vec![one]).or_else(|_| text.split(',').map(|name| self.find(name)).collect())
        };
        Ok(values.iter().map(one_or_list).collect::<Result<Vec<Vec<usize>>, _>>()?.concat())
    }

    /// The name of the first column to come a second time.
    pub fn chosen_twice(&self, columns: &[usize]) -> Option<String> {
        let again = (1..columns.len()).find(|&i| columns[..i].contains(&columns[i]))?;
        Some(self.columns[columns[again]].name.clone())
    }

    /// How to name a column in a flag: by name, or by position where the name would not find it.
    pub fn handle(&self, column: usize) -> String {
        let name = &self.columns[column].name;
        if self.find(name) == Ok(column) { name.clone() } else { (column + 1).to_string() }
    }

    /// The columns' names for a message, each between two of `quote`.
    pub(super) fn listed(&self, columns: &[usize], quote: &str) -> String {
        const MOST: usize = 20;
        let names = columns.iter().take(MOST).map(|&column| format!("{quote}{}{quote}", self.columns[column].name));
        names.chain((columns.len() > MOST).then(|| "…".into())).collect::<Vec<_>>().join(", ")
    }

    /// The one among these columns that its name makes y.
    pub(super) fn named_output(&self, among: &[usize]) -> Option<usize> {
        let name = |column: usize| self.name(column);
        let called = |word: &str| among.iter().copied().rfind(|&column| name(column).is(word));
        let output = among.iter().copied().rfind(|&column| name(column).is_output());
        let Some(y) = called("y") else { return output };
        if self.columns.iter().any(|column| column.meaning.is_numbered_x()) {
            return Some(y);
        }
        // Beside an x or a z, y is a coordinate if anything else was measured.
        let mut measured =
            among.iter().copied().filter(|&column| !name(column).is("x y z") && !self.is_constant(column));
        let is_coordinate = self.columns.iter().any(|column| column.meaning.is("x z"));
        output.or(match measured.next() {
            Some(_) if is_coordinate => None,
            // x,z,y names two inputs and an output, while x,y,z names a surface.
            _ => called("z").filter(|_| among.last() != Some(&y)).or(Some(y)),
        })
    }
}
