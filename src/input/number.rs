//! Numbers as people and spreadsheets write them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

const CURRENCIES: [char; 12] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₦', '₱', '฿'];
/// Those that are spelt with letters and stand before the figures.
const CURRENCY_NAMES: [&str; 14] =
    ["US$", "R$", "A$", "C$", "CA$", "NZ$", "HK$", "USD", "EUR", "GBP", "CHF", "JPY", "INR", "kr"];
const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\u{2009}'];

fn without_currency_name(text: &str) -> &str {
    let is_lettered = text.starts_with(|c: char| c.is_ascii_alphabetic());
    CURRENCY_NAMES.iter().filter(|_| is_lettered).find_map(|name| text.strip_prefix(name)).unwrap_or(text)
}

/// The value, which may be infinite, and any unit after it. A percentage is a hundredth.
pub fn parse(cell: &str, decimal: Decimal) -> Option<(f64, &str)> {
    if (decimal == Decimal::Point || !cell.contains('.'))
        && let Ok(value) = cell.parse::<f64>()
    {
        return (!value.is_nan()).then_some((value, ""));
    }
    let is_frill = |c: char| CURRENCIES.contains(&c) || SPACES.contains(&c);
    let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let rest = bracketed.unwrap_or(cell).trim_matches(is_frill);
    let rest = without_currency_name(rest).trim_start_matches(is_frill);
    let signed = rest.strip_prefix(['-', '−', '–']).or_else(|| rest.strip_suffix('-'));
    let rest = without_currency_name(signed.or_else(|| rest.strip_prefix('+')).unwrap_or(rest)).trim_matches(is_frill);
    let figures = rest.trim_end_matches(|c: char| c.is_alphabetic() || matches!(c, '%' | '°' | '/' | '²' | '³'));
    let unit = &rest[figures.len()..];
    let figures = figures.trim_end_matches(SPACES);
    let (mantissa, exponent) = figures.split_once(['e', 'E', 'd', 'D']).unwrap_or((figures, "0"));
    let exponent = i64::from(exponent.replace('−', "-").parse::<i32>().ok()?) - if unit == "%" { 2 } else { 0 };
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    let groups: Vec<&str> =
        whole.split(|c: char| c == other || SPACES.contains(&c) || matches!(c, '\'' | '’')).collect();
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    // Groups are of three digits, or of two before the last as in India.
    let grouped = match groups[..] {
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && middle.iter().all(|g| matches!(g.len(), 2 | 3))
                && mantissa == figures
        }
        _ => true,
    };
    if !(grouped && groups.iter().all(|group| digits(group)) && digits(fraction) && unit.len() <= 8) {
        return None;
    }
    let value: f64 = format!("{}.{fraction}e{exponent}", groups.concat()).parse().ok()?;
    Some((if bracketed.is_some() || signed.is_some() { -value } else { value }, if unit == "%" { "" } else { unit }))
}

/// The decimal mark that a cell proves, by being a number under that one alone.
pub fn proof(cell: &str) -> Option<Decimal> {
    if !cell.contains(['.', ',']) {
        return None;
    }
    match (parse(cell, Decimal::Point), parse(cell, Decimal::Comma)) {
        (Some(_), None) => Some(Decimal::Point),
        (None, Some(_)) => Some(Decimal::Comma),
        _ => None,
    }
}

/// The mark that most of the first few telling cells prove.
pub fn usual<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    let proofs: Vec<Decimal> = cells.filter_map(proof).take(51).collect();
    let commas = proofs.iter().filter(|&&decimal| decimal == Decimal::Comma).count();
    (!proofs.is_empty()).then_some(if 2 * commas > proofs.len() { Decimal::Comma } else { Decimal::Point })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_number_agree() {
        let points = [
            "-1234.5",
            "-1,234.50",
            "−1 234.5",
            "(1,234.5)",
            "-$1,234.5",
            "$-1234.5",
            "1234.5-",
            "-1.2345D+03",
            "-123450%",
            "-1'234.5",
        ];
        let commas = ["-1234,5", "-1.234,5", "-1\u{a0}234,50 €", "-1,2345E3"];
        for (cells, decimal) in [(&points[..], Decimal::Point), (&commas[..], Decimal::Comma)] {
            cells.iter().for_each(|cell| assert_eq!(parse(cell, decimal), Some((-1234.5, "")), "{cell}"));
        }
        assert_eq!(parse("12.5 kg", Decimal::Point), Some((12.5, "kg")));
    }

    #[test]
    fn other_text_is_no_number() {
        for cell in ["", ".", "e5", "1.2.3", "1,23", "0,123", "12 34", "x1", "1-2", "--1", "$", "nan"] {
            assert_eq!(parse(cell, Decimal::Point), None, "{cell}");
        }
    }
}
