//! Numbers for people.

use crate::input::{Kind, Variable};
use crate::numeric::wide::Wide;

/// Stands where a number is unknown.
pub const UNKNOWN: &str = "–";

/// `digits` significant digits without trailing zeros, and with an exponent outside 0.001 to 99999.
pub fn significant(value: f64, digits: usize) -> String {
    if !value.is_finite() {
        return if value.is_nan() {
            UNKNOWN
        } else if value > 0.0 {
            "∞"
        } else {
            "-∞"
        }
        .into();
    }
    let exponential = format!("{value:.*e}", digits - 1);
    let rounded: f64 = exponential.parse().unwrap_or(value);
    if rounded == 0.0 {
        "0".into()
    } else if (1e-3..1e5).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

pub fn number(value: f64) -> String {
    significant(value, 3)
}

pub fn maybe(value: Option<f64>, show: impl Fn(f64) -> String) -> String {
    value.map_or(UNKNOWN.into(), show)
}

/// The shortest text that reads back as the same double.
pub fn exact(value: f64) -> String {
    if value == 0.0 || (1e-4..1e15).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

pub fn wide(value: Wide) -> String {
    value.representable().map_or_else(|| from_log10(value.log10(), 3), number)
}

/// A number given by its logarithm, which may be far past the range of a double.
pub fn from_log10(log10: f64, digits: usize) -> String {
    if log10.abs() < 300.0 || !log10.is_finite() {
        return significant(10f64.powf(log10), digits);
    }
    format!("{}e{}", significant(10f64.powf(log10 - log10.floor()), digits), log10.floor())
}

/// With its sign, to two decimals.
pub fn slope(value: f64) -> String {
    if value.abs() < 0.005 { "0.00".into() } else { format!("{value:+.2}") }
}

/// Never rounded up to 100%, nor down to 0%.
pub fn percent(share: f64) -> String {
    match share {
        0.0 | 1.0 | 0.005..0.995 => format!("{:.0}%", 100.0 * share),
        0.9995.. => ">99.9%".into(),
        ..0.0005 => "<0.1%".into(),
        _ => format!("{:.1}%", 100.0 * share),
    }
}

/// A band's probability, as it was asked for.
pub fn level(level: f64) -> String {
    format!("{}%", significant(100.0 * level, 8))
}

/// With commas between the thousands.
pub fn count(n: usize) -> String {
    let digits = n.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// "1.4×".
pub fn times(factor: f64) -> String {
    match factor {
        100.0..1e7 => format!("{}×", count(significant(factor, 2).parse::<f64>().unwrap_or(factor) as usize)),
        _ => format!("{}×", significant(factor, 2)),
    }
}

/// "1.4× too narrow", from the ratio of the squared error to the variance that a band claims.
pub fn misfit(ratio: f64) -> String {
    if ratio > 1.0 {
        format!("{} too narrow", times(ratio.sqrt()))
    } else {
        format!("{} too wide", times(1.0 / ratio.sqrt()))
    }
}

/// Quoted for a POSIX shell, if it needs that.
pub fn shell_word(word: &str) -> String {
    let is_bare = word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:,+=".contains(c)) && !word.starts_with('=');
    if is_bare && !word.is_empty() {
        word.into()
    } else {
        format!("'{}'", crate::input::printable(word).replace('\'', r"'\''"))
    }
}

/// "a", "a and b", or "a, b, and c"; `None` of no names.
pub fn listed(names: &[String]) -> Option<String> {
    Some(match names {
        [] => return None,
        [one] => one.clone(),
        [first, second] => format!("{first} and {second}"),
        [most @ .., last] => format!("{}, and {last}", most.join(", ")),
    })
}

pub fn superscript(exponent: i64) -> String {
    let raised = |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
    exponent.to_string().chars().map(raised).collect()
}

/// A distance along an input, in a unit of time if the input is a date or time.
pub fn distance(value: f64, input: &Variable) -> String {
    const UNITS: [(f64, &str); 5] = [
        (365.25, "years"),
        (1.0, "days"),
        (1.0 / 24.0, "hours"),
        (1.0 / 1440.0, "minutes"),
        (1.0 / 86_400.0, "seconds"),
    ];
    if input.kind == Kind::Number {
        return number(value);
    }
    let (days, name) = UNITS.into_iter().find(|unit| value >= 2.0 * unit.0).unwrap_or(UNITS[4]);
    format!("{} {name}", number(value / days))
}

/// A place along an input, with enough digits to tell it from others a hundredth of `span` away.
pub fn place(value: f64, span: f64, input: &Variable) -> String {
    let digits = ((value.abs() / span).log10().ceil().max(0.0) as usize).min(14) + 3;
    let rounded = || exact(significant(value, digits).parse().unwrap_or(value));
    input.as_time(if input.kind == Kind::Date && span > 100.0 { value.floor() } else { value }).unwrap_or_else(rounded)
}

/// Greedy lines of at most `width` characters. A longer word has a line to itself.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + 1 + word.chars().count() <= width => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_makes_a_claim() {
        assert_eq!([1.0, 0.9996, 0.996, 0.95, 0.0001].map(percent), ["100%", ">99.9%", "99.6%", "95%", "<0.1%"]);
        assert_eq!([0.04741, 1414.2, 3.2e12, 1e-320].map(number), ["0.0474", "1410", "3.2e12", "1e-320"]);
        assert_eq!(wide(Wide::from(2e-200).squared()), "4e-400");
    }
}
