//! Settings that say how to read a file and which of its columns to use.

use super::Context::*;
use super::value::*;
use super::{BuiltInSeries, Context, Setting, Takes};
use crate::input::{DateOrder, Decimal, Missing, NO_DELIMITER};

const READING: &[Context] = &[DataView, Profile, Stability, Fit, Predict, Validate];
/// `audit` reads a table, but fits nothing.
const ANY_TABLE: &[Context] = &[DataView, Profile, Stability, Fit, Predict, Validate, Audit];

const SERIES: [(&str, Option<BuiltInSeries>); 3] =
    [("nile", Some(BuiltInSeries::Nile)), ("co2", Some(BuiltInSeries::Co2)), ("file", None)];
const DELIMITERS: [(&str, Option<u8>); 7] = [
    ("auto", None),
    ("comma", Some(b',')),
    ("semicolon", Some(b';')),
    ("tab", Some(b'\t')),
    ("space", Some(b' ')),
    ("pipe", Some(b'|')),
    ("none", Some(NO_DELIMITER)),
];
const DECIMALS: [(&str, Option<Decimal>); 3] =
    [("auto", None), ("point", Some(Decimal::Point)), ("comma", Some(Decimal::Comma))];
const DATES: [(&str, Option<DateOrder>); 8] = [
    ("auto", None),
    ("dmy", Some(DateOrder::DayFirst)),
    ("mdy", Some(DateOrder::MonthFirst)),
    ("ymd", Some(DateOrder::YearFirst)),
    ("my", Some(DateOrder::MonthYear)),
    ("hm", Some(DateOrder::HoursMinutes)),
    ("ms", Some(DateOrder::MinutesSeconds)),
    ("none", Some(DateOrder::None)),
];

/// An empty name leaves the choice to the reader.
fn column(text: &str) -> Option<String> {
    Some(text.to_string()).filter(|name| !name.is_empty())
}

fn missing(text: &str) -> Parsed<Missing> {
    let code = |code: &str| {
        Some(code.to_string())
            .filter(|code| !code.is_empty())
            .ok_or("expected auto, none, or codes such as -999".into())
    };
    match text {
        "auto" => Ok(Missing::Auto),
        "none" => Ok(Missing::Codes(Vec::new())),
        _ => list(text, code).map(Missing::Codes),
    }
}

const X: Setting = Setting {
    name: "x",
    takes: Takes::Many("COLUMN"),
    help: "An input, by name or position from 1; by default every column of numbers or dates but y, errors, ids and flags",
    contexts: READING,
    live: true,
    parse: |s, text| {
        s.selection.x.extend(column(text));
        Ok(())
    },
    print: |s| s.selection.x.clone(),
};

const Y: Setting = Setting {
    name: "y",
    takes: Takes::One("COLUMN"),
    help: "The output; by default the column named like one, or else the last column of numbers",
    contexts: READING,
    live: true,
    parse: |s, text| set(&mut s.selection.y, Ok(column(text))),
    print: |s| s.selection.y.iter().cloned().collect(),
};

pub const SETTINGS: &[Setting] = &[
    Setting {
        name: "data",
        takes: Takes::One("NAME"),
        help: "The built-in nile or co2, or file",
        contexts: &[DataView],
        live: true,
        parse: |s, text| set(&mut s.series, named(&SERIES, text)),
        print: |s| show(name_of(&SERIES, &s.series)),
    },
    X,
    Setting {
        help: "An input to check the band along, by name or position from 1; by default each column of numbers or dates that has no other part",
        contexts: &[Audit],
        ..X
    },
    Y,
    Setting {
        help: "The observed values; by default the column with a name such as observed, actual or y",
        contexts: &[Audit],
        ..Y
    },
    Setting {
        name: "slope",
        takes: Takes::One("COLUMN"),
        help: "A column of observed derivatives of y",
        contexts: READING,
        live: true,
        parse: |s, text| set(&mut s.selection.slope, Ok(column(text))),
        print: |s| s.selection.slope.iter().cloned().collect(),
    },
    Setting {
        name: "increments",
        takes: Takes::Nothing,
        help: "y holds the steps of the path, and their running sum is fitted",
        contexts: READING,
        live: true,
        parse: |s, text| set(&mut s.selection.increments, switch(text)),
        print: |s| show_switch(s.selection.increments),
    },
    Setting {
        name: "every",
        takes: Takes::One("K"),
        help: "Use one row in K, in order of x",
        contexts: READING,
        live: true,
        parse: |s, text| set(&mut s.selection.every, whole(text, 1, crate::gp::MOST_ROWS)),
        print: |s| show(s.selection.every),
    },
    Setting {
        name: "along",
        takes: Takes::One("I"),
        help: "With several inputs, the one that varies, counted from 1; or auto",
        contexts: &[LengthscaleView, DataView, Profile, Stability],
        live: true,
        parse: |s, text| {
            set(&mut s.along, unless("auto", text, |text| Ok(whole(text, 1, crate::gp::MOST_INPUTS)? - 1)))
        },
        print: |s| show_or("auto", s.along, |input| (input + 1).to_string()),
    },
    Setting {
        name: "delimiter",
        takes: Takes::One("NAME"),
        help: "auto, comma, semicolon, tab, space, pipe, or none for one column",
        contexts: ANY_TABLE,
        live: false,
        parse: |s, text| {
            let itself = DELIMITERS.iter().find(|entry| entry.1.is_some_and(|byte| text.as_bytes() == [byte]));
            set(&mut s.format.delimiter, named(&DELIMITERS, itself.map_or(text, |entry| entry.0)))
        },
        print: |s| show(name_of(&DELIMITERS, &s.format.delimiter)),
    },
    Setting {
        name: "decimal",
        takes: Takes::One("MARK"),
        help: "The decimal mark: auto, point or comma",
        contexts: ANY_TABLE,
        live: false,
        parse: |s, text| set(&mut s.format.decimal, named(&DECIMALS, text)),
        print: |s| show(name_of(&DECIMALS, &s.format.decimal)),
    },
    Setting {
        name: "dates",
        takes: Takes::One("ORDER"),
        help: "auto; dmy, mdy or ymd for 01/02/24; my for Jan-20; hm or ms for 15:40; none to read 20240102 as a number",
        contexts: ANY_TABLE,
        live: false,
        parse: |s, text| set(&mut s.format.dates, named(&DATES, text)),
        print: |s| show(name_of(&DATES, &s.format.dates)),
    },
    Setting {
        name: "missing",
        takes: Takes::One("CODES"),
        help: "Codes for a missing value, such as -999,-99; auto takes the usual ones where they lie far off; or none",
        contexts: ANY_TABLE,
        live: false,
        parse: |s, text| set(&mut s.format.missing, missing(text)),
        print: |s| match &s.format.missing {
            Missing::Auto => show("auto"),
            Missing::Codes(codes) if codes.is_empty() => show("none"),
            Missing::Codes(codes) => show(codes.join(",")),
        },
    },
    Setting {
        name: "sheet",
        takes: Takes::One("SHEET"),
        help: "A workbook's sheet, by name or position from 1",
        contexts: ANY_TABLE,
        live: false,
        parse: |s, text| set(&mut s.format.sheet, Ok(column(text))),
        print: |s| s.format.sheet.iter().cloned().collect(),
    },
];
