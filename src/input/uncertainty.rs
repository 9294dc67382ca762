//! Columns that hold the error of another: yerr, flux_err, e_mag, or sd beside its value.

use super::aside::{Aside, levels};
use super::name::{Name, among, core_of};
use super::{Kind, Table};
use crate::numeric::extent;

/// Words that mean an uncertainty and nothing else.
const SPREADS: &str = "sd std stdev stddev sdev stderr sterr se sem unc uncert uncertainty uncertainties deviation \
    moe ci variance ivar stdabw standardabweichung unsicherheit incertitude écart ecart incertidumbre incertezza desviación";
/// Words that may also name an input, or the result of a computation.
const ERRORS: &str = "err error errors errs errorbar sigma sig fehler messfehler erreur errore erro fout";
const BOUNDS: &str = "lower upper lwr upr lcl ucl";
/// Words that say which error it is, and letters that stand for one before a name.
const QUALIFIERS: &str = "standard st dev type abs absolute rel relative stat sys syst total tot bar bars est \
    estimated estimate plus minus pos neg lo hi low high bound limit";
const LETTERS: &str = "e d s u delta";
/// Endings that make a bound or variance of y, but a quantity of its own of anything else.
const ENDINGS_OF_Y: &str = "min max lo hi low high var";
/// A column with no more different values than this, each repeated, holds the settings of an experiment.
const MOST_SETTINGS: usize = 20;

fn is_error_word(word: &str) -> bool {
    [SPREADS, ERRORS, BOUNDS].iter().any(|list| among(list, word))
}

fn is_called_error(name: &Name) -> bool {
    name.words().any(is_error_word) || name.is(SPREADS)
}

/// What is left of an error's name without the words that make it one: with its figures, as in y2_err, and without.
fn subjects(name: &Name) -> [String; 2] {
    let rest = name.words().filter(|word| !is_error_word(word) && !among(QUALIFIERS, word));
    let without_figures = rest.clone().filter(|word| word.parse::<u32>().is_err());
    // The unit of a bare error, as in sd_mm, is no subject.
    let is_unit = without_figures.clone().all(|word| word.len() > 1 && super::unit::is_unit_word(word));
    [core_of(rest), if is_unit { String::new() } else { core_of(without_figures) }]
}

/// The table's columns, with what is known of them so far.
struct Search<'a> {
    table: &'a Table,
    asides: &'a [Option<Aside>],
    /// The column that is y by the user's choice, and by its name.
    chosen: Option<usize>,
    named: Option<usize>,
}

impl Search<'_> {
    fn name(&self, column: usize) -> &Name {
        self.table.name(column)
    }

    fn is_open(&self, column: usize) -> bool {
        self.table.columns[column].kind.is_some() && self.asides[column].is_none()
    }

    fn is_value(&self, column: usize) -> bool {
        self.is_open(column) && self.table.columns[column].kind == Some(Kind::Number)
    }

    /// The nearest value to the left.
    fn before(&self, column: usize) -> Option<usize> {
        (0..column).rfind(|&other| self.is_value(other))
    }

    /// The value with this name; the nearest to the left if several have it.
    fn called(&self, subject: &str, column: usize) -> Option<usize> {
        let mut others = (0..column).rev().chain(column + 1..self.asides.len());
        others.find(|&other| !subject.is_empty() && self.name(other).core == subject && self.is_value(other))
    }

    /// Whether the column's numbers could be the half-widths of error bars on the value.
    fn could_be_bars(&self, column: usize, value: usize) -> bool {
        let errors = self.table.sampled_numbers(column);
        let (low, high) = extent(self.table.sampled_numbers(value)).unwrap_or_default();
        errors.iter().all(|&error| error >= 0.0)
            && 2 * errors.iter().filter(|&&error| error <= high - low).count() >= errors.len()
    }

    /// For a name that holds its value's: flux_err, magerr, sigma_y.
    fn named_value(&self, column: usize) -> Option<usize> {
        let name = self.name(column);
        // "se" and "ci" start and end too many other words.
        let affixes = SPREADS.split(' ').chain(ERRORS.split(' ')).filter(|affix| affix.len() > 2 || *affix == "sd");
        let glued = affixes.filter_map(|affix| name.core.strip_suffix(affix).or(name.core.strip_prefix(affix)));
        let of_y = ENDINGS_OF_Y
            .split(' ')
            .filter_map(|ending| name.core.strip_suffix(ending))
            .filter(|subject| among("y value", subject));
        let by_words = if is_called_error(name) { subjects(name) } else { Default::default() };
        let all = || glued.clone().chain(of_y.clone()).chain(by_words.iter().map(String::as_str));
        // temp_err, beside temperature or temp_c.
        let shortens = |&value: &usize| {
            let own = self.name(value);
            !is_called_error(own) && all().any(|subject| subject.len() > 2 && own.core.contains(subject))
        };
        all().find_map(|subject| self.called(subject, column)).or_else(|| self.before(column).filter(shortens))
    }

    /// For a letter before its value's name: dy, e_mag. Steps and components are named so too, but are often negative.
    fn lettered_value(&self, column: usize) -> Option<usize> {
        let name = self.name(column);
        let subject = |letter: &str| {
            let subject = name.core.strip_prefix(letter)?;
            let stands_apart = name.words().next() == Some(letter);
            self.called(subject, column).filter(|_| stands_apart || subject.len() > 2 || among("x y z", subject))
        };
        let has_third = || (0..self.asides.len()).filter(|&other| self.is_open(other)).nth(2).is_some();
        LETTERS.split(' ').find_map(subject).filter(|&value| has_third() && self.could_be_bars(column, value))
    }

    /// For a name like sd or sigma, which says only that it follows its value.
    fn adjacent_value(&self, column: usize) -> Option<usize> {
        let name = self.name(column);
        let is_bare = is_called_error(name) && (name.is(SPREADS) || subjects(name)[1].is_empty());
        let is_selenium = self.table.columns[column].name.starts_with("Se") && name.is("se");
        if !is_bare || is_selenium {
            return None;
        }
        let value = self.before(column)?;
        let own = self.name(value);
        let is_bound = name.has(BOUNDS) || name.has("ci");
        let is_signed = !is_bound && self.table.sampled_numbers(column).iter().any(|&error| error < 0.0);
        // A depth is measured as often as it is set.
        if is_signed || (own.is_axis() && !own.is("depth")) || is_called_error(own) {
            return None;
        }
        let is_mean = own.is("mean avg average") && value > 0;
        let follows_output = self.chosen == Some(value) || own.is_output() || own.is("y") || is_mean;
        let is_sure = is_bound || name.has(SPREADS) || name.is(SPREADS);
        let follows_measurement =
            || self.named.is_none() && self.has_input(value) && (is_sure || self.is_likely_error(column, value));
        (follows_output || follows_measurement()).then_some(value)
    }

    /// Whether some other column is plainly an input, so that this one may be y.
    fn has_input(&self, value: usize) -> bool {
        let is_input = |other: usize| other < value || !self.is_value(other) || self.name(other).is_axis();
        (0..self.asides.len()).any(|other| other != value && self.is_open(other) && is_input(other))
    }

    /// For error or sigma. The error of a method follows its settings, and a volatility comes before its price.
    fn is_likely_error(&self, column: usize, value: usize) -> bool {
        let values = self.table.sampled_numbers(value);
        let count = levels(&values).0;
        let is_setting = count <= MOST_SETTINGS && 3 * count <= values.len();
        let is_last =
            !(column + 1..self.asides.len()).any(|other| self.is_value(other) && !is_called_error(self.name(other)));
        let is_series = self.table.is_dated() || self.before(value).is_some_and(|input| self.name(input).is_axis());
        (is_last || is_series) && !is_setting && self.could_be_bars(column, value)
    }
}

impl Table {
    /// Sets aside each error column that is not set aside yet, and is not `chosen` as y.
    pub(super) fn mark_errors(&self, asides: &mut [Option<Aside>], chosen: Option<usize>) {
        let numbers: Vec<usize> =
            (0..asides.len()).filter(|&column| self.columns[column].kind == Some(Kind::Number)).collect();
        let named = self.named_output(&numbers);
        for column in numbers.into_iter().filter(|&column| chosen != Some(column)) {
            let search = Search { table: self, asides, chosen, named };
            if search.is_value(column) {
                let value = search
                    .named_value(column)
                    .or_else(|| search.lettered_value(column))
                    .or_else(|| search.adjacent_value(column));
                asides[column] = value.map(Aside::Error);
            }
        }
    }
}
