//! What a column's name says of it, whatever its case, punctuation or unit.

use super::date::runs;
use super::unit::is_unit_word;
use super::words::among;

/// Names for the quantity to fit. A bare `y` may also be a coordinate.
const OUTPUTS: &str = "value values val target response output outcome wert messwert valeur valor valore waarde";
/// Names that only an input has.
const PLACES: &str =
    "lon long lng longitude lat latitude easting northing year yr mjd jd hjd bjd timestamp date datetime";
/// Names that an input has more often than not.
const AXES: &str = "x t time zeit temps tiempo tempo day days hour hours week month step epoch depth wavelength";
const TIMES: &str = "date dates datetime timestamp time day week month quarter year period yearmonth yearweek \
    datum zeit uhrzeit zeitstempel tag woche monat jahr heure jour semaine mois année fecha hora día semana mes año";
/// Words that leave the quantity the same.
const FILLERS: &str = "value values val mean avg average obs observed measured measurement meas of in";
/// And those that do so after x or y.
const AFTER_COORDINATE: &str = "m s h d train test data true coord";

/// A name as lower-case words and numbers, without whatever stands in brackets.
#[derive(Clone, Debug, Default)]
pub struct Name {
    words: Vec<String>,
    /// The words that name the quantity, run together: "flux" for "Mean flux / mJy".
    pub core: String,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let (mut spaced, mut depth, mut before) = (String::new(), 0usize, ' ');
        let text = text.replace("+/-", "±").replace('±', " unc ").replace('#', " no ").replace(['Δ', '∆'], " delta ");
        for c in text.replace('σ', " sigma ").chars() {
            depth += usize::from("([{".contains(c));
            if depth > 0 || (c.is_uppercase() && before.is_lowercase()) {
                spaced.push(' ');
            }
            spaced.extend(c.to_lowercase().filter(|_| depth == 0));
            (depth, before) = (depth.saturating_sub(usize::from(")]}".contains(c))), c);
        }
        let words: Vec<String> =
            runs(&spaced).filter(|run| run.starts_with(char::is_alphanumeric)).map(String::from).collect();
        Self { core: core_of(words.iter().map(String::as_str)), words }
    }

    pub fn words(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.words.iter().map(String::as_str)
    }

    /// All the words, run together.
    pub fn joined(&self) -> String {
        self.words.concat()
    }

    /// Whether the name as a whole is in the list.
    pub fn is(&self, list: &str) -> bool {
        among(list, &self.core) || among(list, &self.joined())
    }

    /// Whether any of its words is in the list.
    pub fn has(&self, list: &str) -> bool {
        self.words().any(|word| among(list, word))
    }

    pub fn is_output(&self) -> bool {
        self.is(OUTPUTS) || (self.core.is_empty() && self.has(OUTPUTS))
    }

    /// x1, X_2.
    pub fn is_numbered_x(&self) -> bool {
        self.core.strip_prefix('x').is_some_and(|rest| rest.parse::<u32>().is_ok())
    }

    pub fn is_place(&self) -> bool {
        self.is(PLACES) || self.is_numbered_x()
    }

    pub fn is_axis(&self) -> bool {
        self.is(AXES) || self.is_place()
    }

    pub fn is_time(&self) -> bool {
        self.is(TIMES) || self.words().next_back().is_some_and(|word| among(TIMES, word))
    }

    pub fn mentions_time(&self) -> bool {
        self.is_time() || self.has(TIMES)
    }
}

/// The words run together, without fillers, and without units after the first.
pub fn core_of<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut kept: Vec<&str> = words.filter(|word| !among(FILLERS, word)).collect();
    // A single letter more often tells two quantities apart, as in mag_g, unless it is the unit of a coordinate.
    while let [first, .., last] = kept[..]
        && ((last.len() > 1 && is_unit_word(last)) || (among("x y z t time", first) && among(AFTER_COORDINATE, last)))
    {
        kept.pop();
    }
    kept.concat()
}
