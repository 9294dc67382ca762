//! Columns that hold the error of another: yerr, flux_err, e_mag, or sd beside its value.

use super::aside_kind::Aside;
use super::cell::MOST_CELLS;
use super::name::{Name, core_of};
use super::words::among;
use super::{Kind, Problem, Table};
use crate::numeric::extent;

/// Words that mean an uncertainty and nothing else.
const SPREADS: &str = "sd std stdev stddev sdev stderr sterr se sem unc uncert uncertainty uncertainties \
    moe ivar stdabw standardabweichung unsicherheit incertitude écart ecart incertidumbre incertezza desviación";
/// Words that may also name an input, or the result of a computation.
const ERRORS: &str = "err error errors errs errorbar sigma sig fehler messfehler erreur errore erro fout \
    deviation variance ci";
/// And those that do so too often to count, except as the whole name.
const SCATTERS: &str = "var rms rmse noise scatter";
const BOUNDS: &str = "lower upper lwr upr lcl ucl";
/// Words that say which error it is, and letters that stand for one before a name.
const QUALIFIERS: &str = "standard st dev type abs absolute rel relative stat sys syst total tot bar bars est \
    estimated estimate plus minus pos neg lo hi low high bound limit";
const LETTERS: &str = "e d s u delta";
/// Endings that make a bound or variance of y, but a quantity of its own of anything else.
const ENDINGS_OF_Y: &str = "min max lo hi low high var";
/// Noise alone spans four or five times its standard deviation, so an error is seldom more of its value's range.
const MOST_SMALL_SHARE: f64 = 0.25;

/// How surely a column is an error, and of which value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// Its name holds its value's.
    Named(usize),
    /// Its name suggests it, and the numbers agree.
    Shown(usize),
    /// Its name suggests it, and the numbers do not say.
    Doubtful,
}

/// Whether none is negative, and most are within the limit.
fn are_within(widths: &[f64], limit: f64) -> bool {
    widths.iter().all(|&width| width >= 0.0)
        && 2 * widths.iter().filter(|&&width| width <= limit).count() >= widths.len()
}

fn is_called_spread(name: &Name) -> bool {
    name.has(SPREADS) || name.is(SPREADS) || name.is("standarddeviation standarderror")
}

fn is_called_bound(name: &Name) -> bool {
    name.has(BOUNDS) || name.has("ci")
}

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

    fn is_output(&self, value: usize) -> bool {
        self.chosen == Some(value) || self.name(value).is_output()
    }

    /// The half-widths of the error bars that the column would put on the value.
    fn widths(&self, column: usize, value: usize) -> Vec<f64> {
        let own = self.table.sampled_numbers(column);
        if !is_called_bound(self.name(column)) {
            return own;
        }
        let pairs = self.table.sampled_pairs(column, value);
        let lies = |side: f64| {
            pairs.iter().filter(|(a, b)| side * (a - b) >= 0.0).count() as f64 >= MOST_CELLS * pairs.len() as f64
        };
        let gaps: Vec<f64> = pairs.iter().map(|(bound, value)| (bound - value).abs()).collect();
        // A bound may be given as a place or as a distance.
        let is_nearer = own.iter().any(|&bound| bound < 0.0) || gaps.iter().sum::<f64>() < own.iter().sum();
        if (lies(1.0) || lies(-1.0)) && is_nearer { gaps } else { own }
    }

    /// Whether the column is positive, and no larger than the value or its range.
    fn could_be_bars(&self, column: usize, value: usize) -> bool {
        let (low, high) = extent(self.table.sampled_numbers(value)).unwrap_or_default();
        are_within(&self.widths(column, value), (high - low).max(high.abs()).max(low.abs()))
    }

    fn is_small(&self, column: usize, value: usize) -> bool {
        let (low, high) = extent(self.table.sampled_numbers(value)).unwrap_or_default();
        are_within(&self.widths(column, value), MOST_SMALL_SHARE * (high - low))
    }

    /// Whether the value behaves as a measurement, and not as one more input.
    fn is_measured(&self, value: usize) -> bool {
        self.table.is_series() || self.table.is_explained(value)
    }

    /// Whether nothing follows but other errors, and counts or weights.
    fn is_last(&self, column: usize) -> bool {
        let is_rival =
            |other: usize| self.is_value(other) && !is_called_error(self.name(other)) && !self.name(other).is("n w");
        !(column + 1..self.asides.len()).any(is_rival)
    }

    /// What the numbers say of a column whose name only suggests that it is the value's error. `is_spread` says that
    /// the name can hardly mean anything else.
    fn weigh(&self, column: usize, value: usize, is_spread: bool) -> Option<Link> {
        let own = self.name(value);
        if !self.could_be_bars(column, value) {
            return is_spread.then_some(Link::Doubtful);
        }
        let is_result = own.is("y z") || (own.is("mean avg average") && value > 0 && self.is_last(column));
        if self.is_output(value) || (is_result && is_spread) {
            return Some(Link::Shown(value));
        }
        // The error of a method follows its settings.
        if self.table.is_setting(value) {
            return is_spread.then_some(Link::Doubtful);
        }
        let is_like_an_error = || match (is_spread, self.is_last(column)) {
            _ if is_result => true,
            (true, true) => true,
            (true, false) => self.is_small(column, value),
            (false, _) => self.is_small(column, value) && !self.table.is_explained(column),
        };
        // Noise and rms are results so often that a series alone does not show them to be errors.
        let is_measured =
            if self.name(column).is(SCATTERS) { self.table.is_explained(value) } else { self.is_measured(value) };
        let is_shown = is_measured && is_like_an_error();
        Some(if is_shown { Link::Shown(value) } else { Link::Doubtful })
    }

    /// For a name that holds its value's, or part of it: flux_err, magerr, sigma_y, ferr.
    fn named_link(&self, column: usize) -> Option<Link> {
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
            let has_initial =
                name.core.strip_suffix("err").is_some_and(|start| !start.is_empty() && own.core.starts_with(start));
            !is_called_error(own)
                && (has_initial || all().any(|subject| subject.len() > 2 && own.core.contains(subject)))
        };
        let Some(value) = all().find_map(|subject| self.called(subject, column)) else {
            return self.weigh(column, self.before(column).filter(shortens)?, is_called_spread(name));
        };
        // A lower error may be written as negative throughout, but one of both signs is a result.
        let errors = self.table.sampled_numbers(column);
        let is_borne_out = if is_called_bound(name) {
            self.widths(column, value) != errors || self.is_small(column, value)
        } else {
            errors.iter().all(|&error| error >= 0.0) || errors.iter().all(|&error| error <= 0.0)
        };
        let is_sure = is_borne_out || self.is_output(value) || self.name(value).is("y");
        Some(if is_sure { Link::Named(value) } else { Link::Doubtful })
    }

    /// For a letter before its value's name: dy, e_mag. Steps and components are named so too.
    fn lettered_link(&self, column: usize) -> Option<Link> {
        let name = self.name(column);
        let subject = |letter: &'static str| {
            let subject = name.core.strip_prefix(letter)?;
            let stands_apart = name.words().next() == Some(letter);
            let value =
                self.called(subject, column).filter(|_| stands_apart || subject.len() > 2 || among("x y z", subject));
            Some((letter, value?))
        };
        let (letter, value) = LETTERS.split(' ').find_map(subject)?;
        let has_third = (0..self.asides.len()).filter(|&other| self.is_open(other)).nth(2).is_some();
        if !has_third || !self.could_be_bars(column, value) {
            return None;
        }
        if name.words().next() == Some("e") {
            return Some(Link::Named(value));
        }
        if !self.name(value).is_axis() {
            return self.weigh(column, value, false);
        }
        // An input has error bars only where what was measured has them too.
        let has_bars = |other: usize| {
            let twin = format!("{letter}{}", self.name(other).core);
            self.table.columns.iter().any(|column| column.meaning.core == twin) && self.is_measured(other)
        };
        let is_shown =
            (0..self.asides.len()).any(|other| !self.name(other).is_axis() && self.is_value(other) && has_bars(other));
        Some(if is_shown { Link::Shown(value) } else { Link::Doubtful })
    }

    /// For a name like sd or sigma, which says only that it follows its value.
    fn adjacent_link(&self, column: usize) -> Option<Link> {
        let name = self.name(column);
        let is_bare =
            name.is(SCATTERS) || (is_called_error(name) && (name.is(SPREADS) || subjects(name)[1].is_empty()));
        let is_selenium = self.table.columns[column].name.starts_with("Se") && name.is("se");
        if !is_bare || is_selenium {
            return None;
        }
        let value = self.before(column)?;
        let own = self.name(value);
        // A depth is measured as often as it is set.
        if (own.is_axis() && !own.is("depth")) || is_called_error(own) {
            return None;
        }
        let could_be_y = self.is_output(value) || own.is("y") || (self.named.is_none() && self.has_input(value));
        let is_spread = is_called_spread(name) || name.has(BOUNDS) || (name.has("ci") && name.words().nth(1).is_some());
        self.weigh(column, value, is_spread).filter(|_| could_be_y || own.is("z"))
    }

    fn link(&self, column: usize) -> Option<Link> {
        self.named_link(column).or_else(|| self.lettered_link(column)).or_else(|| self.adjacent_link(column))
    }

    /// Whether some other column is plainly an input, so that this one may be y.
    fn has_input(&self, value: usize) -> bool {
        let is_input = |other: usize| other < value || !self.is_value(other) || self.name(other).is_axis();
        (0..self.asides.len()).any(|other| other != value && self.is_open(other) && is_input(other))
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
                asides[column] = match search.link(column) {
                    Some(Link::Named(value)) => Some(Aside::Error { value, is_named: true }),
                    Some(Link::Shown(value)) => Some(Aside::Error { value, is_named: false }),
                    Some(Link::Doubtful) | None => None,
                };
            }
        }
    }

    /// The column that holds the sd of `output` itself, if exactly one is its error. Bounds, margins and relative or
    /// partial errors are not that, and nor is the spread of the readings behind a mean.
    pub(super) fn sd_of(&self, output: usize, asides: &[Option<Aside>]) -> Option<usize> {
        const OTHERS: &str = "moe ci rel relative pct percent cv plus minus pos neg lo hi low high min max bound limit";
        let is_its = |&column: &usize| matches!(asides[column], Some(Aside::Error { value, .. }) if value == output);
        let [column] = (0..asides.len()).filter(is_its).collect::<Vec<_>>()[..] else { return None };
        let (name, own) = (self.name(column), self.name(output));
        let is_end =
            ENDINGS_OF_Y.split(' ').any(|ending| ending != "var" && name.core.strip_prefix(&own.core) == Some(ending));
        let is_spread = own.has("mean avg average")
            && name.has("sd std stdev stddev sdev deviation var variance")
            && !name.has("err error");
        let is_relative = self.columns[column].name.contains('%') && !self.columns[output].name.contains('%');
        (!is_called_bound(name) && !name.has(OTHERS) && !is_end && !is_spread && !is_relative).then_some(column)
    }

    /// A column of errors as sds, whether its name says that it holds those, variances or their inverses.
    pub(super) fn as_sds(&self, column: usize, mut values: Vec<f64>) -> Result<Vec<f64>, Problem> {
        let core = &self.name(column).core;
        let power = match core.ends_with("var") || core.starts_with("var") || core.contains("variance") {
            true if core.contains("ivar") || core.contains("invvar") => -0.5,
            true => 0.5,
            false => 1.0,
        };
        // A lower error may be written as negative throughout.
        let sign = if values.iter().any(|&value| value > 0.0) { 1.0 } else { -1.0 };
        if let Some(row) = values.iter().position(|value| sign * value < 0.0) {
            return Err(Problem::NegativeError(self.place(row, column)));
        }
        values.iter_mut().for_each(|value| *value = value.abs().powf(power));
        Ok(values)
    }

    /// Whether a column that is not set aside could be an error all the same.
    pub(super) fn may_be_error(&self, column: usize, asides: &[Option<Aside>]) -> bool {
        Search { table: self, asides, chosen: None, named: None }.link(column).is_some()
    }
}
