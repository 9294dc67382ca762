//! Text into cells, with the delimiter found from the text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::cell::{is_date, is_missing, is_value};
use super::grid::Grid;
use super::number::{self, Decimal};
use super::{Format, MOST_LINE_BYTES, Problem, gslib};
use crate::gp::MOST_ROWS;

/// The least likely to occur for another reason come first.
const DELIMITERS: [u8; 5] = *b"\t;|, ";
/// Occurs in no text, so each line is one cell.
pub const NO_DELIMITER: u8 = 0;

/// The detector takes a country's domain as its hint of what to expect. This one stands for Western Europe.
const EXPECTED_REGION: &[u8] = b"uk";

/// The detector is made for prose, and takes a column of £ or µg for letters of another script. So it is shown the
/// text up to the end of the first line that is not ASCII. A byte order mark overrides its guess.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let ascii = Encoding::ascii_valid_up_to(bytes);
    let rest_of_line = bytes[ascii..].iter().take(MOST_LINE_BYTES).take_while(|byte| !matches!(byte, b'\n' | b'\r'));
    let shown = bytes.len().min(ascii + rest_of_line.count() + 1);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..shown], shown == bytes.len());
    detector.guess(Some(EXPECTED_REGION), Utf8Detection::Allow).decode(bytes).0
}

/// Sets the format's delimiter to the one used.
pub fn read(bytes: &[u8], format: &mut Format) -> Result<Grid, Problem> {
    let text = decode(bytes);
    if text.contains('\0') {
        return Err(Problem::NotText);
    }
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let (mut grid, mut text, mut first_line) = (Grid::default(), &*text, 1);
    if let Some(header) = gslib::header(text, ending) {
        grid.push(header.lines, header.names.into_iter())?;
        (text, first_line) = (&text[header.bytes..], header.lines + 1);
    }
    let (mut filled, mut head) = (0, 0);
    for (index, line) in text.split_inclusive(ending).enumerate() {
        if line.len() > MOST_LINE_BYTES + 2 {
            return Err(Problem::LongLine(index + first_line));
        }
        filled += usize::from(!line.trim().is_empty());
        head += if filled <= 600 && head < 2 * MOST_LINE_BYTES { line.len() } else { 0 };
        if filled > MOST_ROWS + 10_000 {
            return Err(Problem::TooManyRows);
        }
    }
    let delimiter = match format.delimiter {
        Some(delimiter) => delimiter,
        None => detect(text, head, ending as u8, format.decimal)?,
    };
    format.delimiter = Some(delimiter);
    append(grid, first_line, text, delimiter, ending as u8)
}

fn split(text: &str, delimiter: u8, ending: u8) -> Result<Grid, Problem> {
    append(Grid::default(), 1, text, delimiter, ending)
}

/// Adds the rows of a text that starts on `line`.
fn append(mut grid: Grid, mut line: usize, text: &str, delimiter: u8, ending: u8) -> Result<Grid, Problem> {
    grid.is_spaced = delimiter == b' ';
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut record, mut from) = (csv::StringRecord::new(), 0);
    let endings = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == ending).count();
    while reader.read_record(&mut record).map_err(|error| Problem::Unreadable(error.to_string()))? {
        let raw = &text.as_bytes()[from..reader.position().byte() as usize];
        let skipped = raw.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let first_line = line + endings(&raw[..skipped]);
        (from, line) = (from + raw.len(), first_line + endings(&raw[skipped..]));
        // A cell may span a few lines, but rows that a stray quotation mark swallows must not vanish.
        let swallows = |cell: &str| cell.contains(ending as char) && cell.lines().any(|line| is_row(line, delimiter));
        if line > first_line && raw.contains(&b'"') && record.iter().any(swallows) {
            return Err(Problem::OpenQuote(first_line));
        }
        if grid.is_spaced {
            grid.push(first_line, words(&record).iter().map(|word| &**word))?;
        } else if record.len() == 1 && raw.trim_ascii() == b"\"\"" {
            // Alone on a line, this is how a writer shows an empty cell.
            grid.push(first_line, ["NA"].into_iter())?;
        } else {
            grid.push(first_line, record.iter())?;
        }
    }
    Ok(grid)
}

/// The cells of a row among spaces, without a comment at its end. AM and PM stay with their time.
fn words(record: &csv::StringRecord) -> Vec<Cow<'_, str>> {
    let (mut words, is_comment): (Vec<Cow<str>>, _) = (Vec::new(), record.as_slice().starts_with('#'));
    for word in record.iter().flat_map(|cell| cell.split('\t')).filter(|word| !word.is_empty()) {
        match words.last_mut() {
            Some(_) if word.starts_with('#') && !is_comment && !is_missing(word) => break,
            Some(time) if time.contains(':') && ["am", "pm"].iter().any(|mark| mark.eq_ignore_ascii_case(word)) => {
                *time.to_mut() += word
            }
            _ => words.push(word.into()),
        }
    }
    words
}

fn is_row(line: &str, delimiter: u8) -> bool {
    line.split(delimiter as char).filter(|cell| is_value(cell.trim())).count()
        >= if delimiter == NO_DELIMITER { 1 } else { 2 }
}

/// Pieces of numbers that a wrong delimiter has left joined or cut.
fn is_debris(cell: &str) -> bool {
    let numeric = |c: char| c.is_ascii_digit() || " \t,;|.+-eE".contains(c);
    cell.chars().all(numeric) && cell.contains([' ', '\t', ',', ';', '|']) && !is_value(cell)
}

/// The commonest width among the rows that hold values and no debris, and how many have it.
fn regularity(grid: &Grid) -> (usize, usize) {
    let is_sound = |&row: &usize| grid.cells(row).any(is_value) && !grid.cells(row).any(is_debris);
    let mut widths: Vec<usize> = grid.sample().into_iter().filter(is_sound).map(|row| grid.width(row)).collect();
    widths.sort_unstable();
    widths.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).max_by_key(|&(_, count)| count).unwrap_or((0, 0))
}

/// Looks at the first `head` bytes.
fn detect(text: &str, head: usize, ending: u8, decimal: Option<Decimal>) -> Result<u8, Problem> {
    let tried = |delimiter: u8| split(&text[..head], delimiter, ending).map_or((0, 0), |grid| regularity(&grid));
    let (scores, (_, single)) = (DELIMITERS.map(tried), tried(NO_DELIMITER));
    let most = scores.iter().filter(|score| score.0 > 1).map(|score| score.1).max().unwrap_or(0);
    let Some(best) = scores.iter().position(|&(width, count)| width > 1 && 10 * count >= 6 * most) else {
        // A long preamble may fill the head, and a stray quotation mark needs its delimiter to be seen.
        if single == 0 && head < text.len() && text.len() <= 8 * MOST_LINE_BYTES {
            return detect(text, text.len(), ending, decimal);
        }
        let open = |&delimiter: &u8| split(&text[..head], delimiter, ending).err();
        return DELIMITERS.iter().find_map(open).map_or(Ok(NO_DELIMITER), Err);
    };
    if let Some(open) = DELIMITERS[..best].iter().find_map(|&delimiter| split(&text[..head], delimiter, ending).err()) {
        return Err(open);
    }
    let (delimiter, (width, count)) = (DELIMITERS[best], scores[best]);
    if single > 2 * count {
        return Ok(NO_DELIMITER);
    }
    if 10 * single < 9 * count {
        return Ok(delimiter);
    }
    // Each whole line is a value too: a date with its time, or a number with a decimal comma.
    let whole = split(&text[..head], NO_DELIMITER, ending)?;
    let first = (0..whole.len()).find(|&row| is_value(whole.cell(row, 0))).unwrap_or(0);
    let name =
        first.checked_sub(1).filter(|&row| !whole.is_comment(row) && !whole.cell(row, 0).contains(delimiter as char));
    let has_point = (first..whole.len())
        .any(|row| number::proof(whole.cell(row, 0)) == Some(Decimal::Point) && whole.cell(row, 0).contains('.'));
    match (delimiter, decimal, name) {
        (b',', Some(Decimal::Comma), _) => Ok(NO_DELIMITER),
        (b',', None, Some(row)) if width == 2 && !has_point => Err(Problem::OneNameTwoColumns(whole.line(row))),
        (b' ', _, Some(_)) if has_point || is_date(whole.cell(first, 0)) => Ok(NO_DELIMITER),
        (b' ', _, Some(row)) => Err(Problem::OneNameTwoColumns(whole.line(row))),
        _ => Ok(delimiter),
    }
}
