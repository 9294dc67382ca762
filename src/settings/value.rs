//! Parsers and printers for the kinds of value that settings take.

use crate::text::{count, exact};

pub type Parsed<T> = Result<T, String>;
pub type Names<T> = [(&'static str, T)];

pub fn named<T: Clone>(names: &Names<T>, text: &str) -> Parsed<T> {
    let expected = || format!("expected {}", names.iter().map(|entry| entry.0).collect::<Vec<_>>().join(", "));
    names.iter().find(|entry| entry.0.eq_ignore_ascii_case(text)).map(|entry| entry.1.clone()).ok_or_else(expected)
}

pub fn name_of<T: PartialEq>(names: &Names<T>, value: &T) -> &'static str {
    names.iter().find(|entry| entry.1 == *value).map_or("", |entry| entry.0)
}

pub fn number(text: &str) -> Parsed<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| "expected a number".into())
}

pub fn number_that(text: &str, allowed: impl Fn(f64) -> bool, what: &str) -> Parsed<f64> {
    number(text).ok().filter(|&value| allowed(value)).ok_or_else(|| format!("expected {what}"))
}

pub fn positive(text: &str) -> Parsed<f64> {
    number_that(text, |value| (1e-300..=1e300).contains(&value), "a number above 0")
}

/// Also in the forms 1e6 and 2^20.
pub fn whole(text: &str, least: usize, most: usize) -> Parsed<usize> {
    let value = match text.split_once('^') {
        Some((base, power)) => number(base).and_then(|base| Ok(base.powf(number(power)?))),
        None => number(text),
    };
    let value = value.ok().filter(|value| value.fract() == 0.0 && (least as f64..=most as f64).contains(value));
    value
        .map(|value| value as usize)
        .ok_or_else(|| format!("expected a whole number from {least} up to the limit of {}", count(most)))
}

pub fn list<T>(text: &str, item: impl Fn(&str) -> Parsed<T>) -> Parsed<Vec<T>> {
    text.split(',').map(|part| item(part.trim())).collect()
}

pub fn pair(text: &str) -> Parsed<(f64, f64)> {
    match list(text, number)?[..] {
        [first, second] => Ok((first, second)),
        _ => Err("expected two numbers with a comma between".into()),
    }
}

/// `None` for the given word.
pub fn unless<T>(word: &str, text: &str, parse: impl Fn(&str) -> Parsed<T>) -> Parsed<Option<T>> {
    if text == word { Ok(None) } else { parse(text).map(Some).map_err(|why| format!("{why}, or {word}")) }
}

pub fn switch(text: &str) -> Parsed<bool> {
    named(&[("yes", true), ("no", false)], text)
}

/// Stores a parsed value.
pub fn set<T>(field: &mut T, value: Parsed<T>) -> Parsed<()> {
    *field = value?;
    Ok(())
}

pub fn show(value: impl ToString) -> Vec<String> {
    vec![value.to_string()]
}

pub fn show_or<T>(word: &str, value: Option<T>, print: impl Fn(T) -> String) -> Vec<String> {
    vec![value.map_or(word.into(), print)]
}

pub fn show_switch(on: bool) -> Vec<String> {
    show(if on { "yes" } else { "no" })
}

pub fn numbers(values: &[f64]) -> String {
    values.iter().map(|&value| exact(value)).collect::<Vec<_>>().join(",")
}
