//! The header of a GSLIB or Geo-EAS file: a title, the number of columns, and then one name a line.

use super::MOST_COLUMNS;

pub struct Header<'a> {
    pub names: Vec<&'a str>,
    pub lines: usize,
    pub bytes: usize,
}

/// How many numbers the line holds, if it holds nothing else.
fn numbers_in(line: &str) -> Option<usize> {
    let mut words = line.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
    words.try_fold(0, |count, word| word.replace(['d', 'D'], "e").parse::<f64>().ok().map(|_| count + 1))
}

pub fn header(text: &str, ending: char) -> Option<Header<'_>> {
    let mut lines = text.split_inclusive(ending);
    let (title, counts) = (lines.next()?, lines.next()?);
    // The sizes of a grid may follow the count. A single name is an ordinary header.
    let count = counts.split_whitespace().next()?.parse().ok().filter(|count| (2..=MOST_COLUMNS).contains(count))?;
    let is_name =
        |line: &&str| line.trim_start().starts_with(|c: char| !c.is_ascii_digit()) && numbers_in(line).is_none();
    let names: Vec<&str> = lines.by_ref().take(count).take_while(is_name).collect();
    let is_gslib = names.len() == count && numbers_in(lines.find(|line| !line.trim().is_empty())?) == Some(count);
    let bytes = title.len() + counts.len() + names.iter().map(|name| name.len()).sum::<usize>();
    is_gslib.then_some(Header { names, lines: count + 2, bytes })
}
