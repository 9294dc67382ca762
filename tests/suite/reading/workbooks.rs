//! A sheet gives the result of its CSV.

use gpscope::input::{Dataset, Error, Format, Selection};
use jiff::ToSpan;
use jiff::civil::date;
use rust_xlsxwriter::{Chart, ChartType, Formula, Workbook, Worksheet};

use super::{numbers, read, read_as};
use crate::support::draws::Random;

#[derive(Clone)]
enum Cell {
    Empty,
    Text(&'static str),
    Number(f64),
    /// Days after 1899-12-30. Excel has no serial number for the first of them.
    Day(i32),
    /// Minutes after the first midnight, and their number format.
    Time(i32, &'static str),
    Computed(f64),
    NotAvailable,
}

impl Cell {
    fn as_csv(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => text.to_string(),
            Self::Number(value) | Self::Computed(value) => value.to_string(),
            Self::Day(days) => (date(1899, 12, 30) + days.days()).to_string(),
            Self::Time(minutes, "h:mm:ss") => format!("{}:{:02}:00", minutes / 60 % 24, minutes % 60),
            Self::Time(minutes, _) => format!("{}:{:02}:00", minutes / 60, minutes % 60),
            Self::NotAvailable => "#N/A".into(),
        }
    }

    fn write(&self, sheet: &mut Worksheet, row: u32, column: u16) {
        let format = |code: &str| rust_xlsxwriter::Format::new().set_num_format(code);
        match self {
            Self::Empty => return,
            Self::Text(text) => sheet.write(row, column, *text),
            Self::Number(value) => sheet.write(row, column, *value),
            Self::Day(days) => {
                sheet.write_with_format(row, column, days - i32::from((2..=60).contains(days)), &format("yyyy-mm-dd"))
            }
            Self::Time(minutes, code) => {
                sheet.write_with_format(row, column, f64::from(*minutes) / 1440.0, &format(code))
            }
            Self::Computed(value) => sheet.write(row, column, Formula::new("=A1*2").set_result(value.to_string())),
            Self::NotAvailable => sheet.write(row, column, Formula::new("=NA()").set_result("#N/A")),
        }
        .unwrap();
    }
}

/// A table of one of the kinds that people keep, somewhere on its sheet.
fn random_rows(random: &mut Random) -> Vec<Vec<Cell>> {
    let (axis, has_input, has_remarks, is_computed) =
        (random.below(6), random.below(2) == 0, random.below(2) == 0, random.below(3) == 0);
    let (start, step) = (random.below(300) as i32, 20 + random.below(100) as i32);
    let mut rows = vec![vec![Cell::Text("Readings")], Vec::new()][..2 * random.below(2)].to_vec();
    let is_alone = axis == 0 && !has_input;
    let names = [(axis > 0).then_some("when"), has_input.then_some("load"), Some("level")];
    rows.push(names.into_iter().flatten().map(Cell::Text).collect());
    for row in 0..12 + random.below(30) as i32 {
        let place = [
            None,
            Some(Cell::Number(0.25 * f64::from(row))),
            Some(Cell::Day(45_000 + start + row * step)),
            Some(Cell::Day(2 * start - 3000 + row * 366)),
            Some(Cell::Time(900 + start + row * step, "h:mm:ss")),
            Some(Cell::Time(900 + start + row * step, "[h]:mm:ss")),
        ];
        let level = match (random.below(12), random.normal()) {
            (0, _) => Cell::NotAvailable,
            (1, _) if !is_alone => Cell::Empty,
            (_, value) if is_computed => Cell::Computed(value),
            (_, value) => Cell::Number(value),
        };
        let input = has_input.then(|| Cell::Number(random.normal()));
        let remark = (has_remarks && random.below(4) > 0).then_some(Cell::Text("ok"));
        rows.push([place[axis].clone(), input, Some(level), remark].into_iter().flatten().collect());
    }
    let margin = random.below(3);
    rows.into_iter().map(|row| [vec![Cell::Empty; margin], row].concat()).collect()
}

fn add_sheet<'a>(book: &'a mut Workbook, rows: &[Vec<Cell>]) -> &'a mut Worksheet {
    let sheet = book.add_worksheet();
    for (row, cells) in (0..).zip(rows) {
        (0..).zip(cells).for_each(|(column, cell)| cell.write(sheet, row, column));
    }
    sheet
}

fn read_book(book: &mut Workbook, selection: &Selection) -> Result<Dataset, Error> {
    read_as(&book.save_to_buffer().unwrap(), &Format::default(), selection)
}

#[test]
fn a_seeded_table_gives_the_same_data_as_csv_and_as_a_workbook() {
    for seed in 0..150 {
        let mut random = Random::new(seed);
        let rows = random_rows(&mut random);
        let width = rows.iter().map(Vec::len).max().unwrap();
        let line = |row: &Vec<Cell>| {
            (0..width).map(|at| row.get(at).map(Cell::as_csv).unwrap_or_default()).collect::<Vec<_>>().join(",")
        };
        let csv = rows.iter().map(line).collect::<Vec<_>>().join("\n");
        let mut book = Workbook::new();
        if random.below(3) == 0 {
            let mut chart = Chart::new(ChartType::Line);
            chart.add_series().set_values("Data!$A$1:$A$5");
            book.add_chartsheet().insert_chart(0, 0, &chart).unwrap();
        }
        if random.below(3) == 0 {
            add_sheet(&mut book, &random_rows(&mut random)).set_hidden(true);
        }
        add_sheet(&mut book, &rows).set_name("Data").unwrap().set_active(true);
        let wanted = read(&csv).unwrap_or_else(|error| panic!("{csv}\n{error}"));
        let found = read_book(&mut book, &Selection::default()).unwrap_or_else(|error| panic!("{csv}\n{error}"));
        assert_eq!((&found.inputs, &*found.output, &*wanted.output), (&wanted.inputs, "level", "level"), "{csv}");
        assert_eq!(found.data.y(), wanted.data.y(), "{csv}");
        let places = |dataset: &Dataset| numbers(dataset).0.concat();
        // Adding a day to a time rounds once more than reading the sum does.
        assert!(places(&found).iter().zip(places(&wanted)).all(|(a, b)| (a - b).abs() < 1e-15), "{csv}");
    }
}

#[test]
fn a_formula_with_no_stored_value_is_named_where_it_is_needed() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().write_row(0, 0, ["depth", "raw", "level"]).unwrap();
    for row in 1..5 {
        sheet.write_row(row, 0, [row, row * row]).unwrap().write(row, 2, Formula::new("=B2*2")).unwrap();
    }
    let said = read_book(&mut book, &Selection::default()).unwrap_err().to_string();
    assert!(said.contains("line 2, column 3 (level)") && said.contains("formula with no stored value"), "{said}");
    let others = Selection { x: vec!["depth".into()], y: Some("raw".into()), ..Selection::default() };
    assert_eq!(read_book(&mut book, &others).unwrap().data.y(), [1.0, 4.0, 9.0, 16.0]);
}

#[test]
fn stray_cells_far_to_the_right_change_nothing() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().write_row(0, 0, ["depth", "level"]).unwrap();
    for row in 1..2000 {
        sheet.write_row(row, 0, [row, row % 7]).unwrap().write(row, 9000, "ok").unwrap();
    }
    let dataset = read_book(&mut book, &Selection::default()).unwrap();
    assert_eq!((&*dataset.output, dataset.inputs.len(), dataset.data.len()), ("level", 1, 1999));
}

#[test]
fn xls_and_ods_are_read_as_xlsx_is() {
    let (xls, ods) = (include_bytes!("../../reference/readings.xls"), include_bytes!("../../reference/readings.ods"));
    let sheets = [
        (None, "day,level\n2024-01-01,1.25\n2024-01-11 06:30,2.5\n2024-01-31,1234.5\n"),
        (Some("2"), "time,level\n18:00:00,1\n24:00:00,2\n30:00:00,4\n"),
    ];
    for bytes in [&xls[..], &ods[..]] {
        for (sheet, csv) in sheets {
            let format = Format { sheet: sheet.map(String::from), ..Format::default() };
            let (found, wanted) = (read_as(bytes, &format, &Selection::default()).unwrap(), read(csv).unwrap());
            assert_eq!((numbers(&found), found.inputs, found.output), (numbers(&wanted), wanted.inputs, wanted.output));
        }
        let format = Format { sheet: Some("Formulas".into()), ..Format::default() };
        assert!(read_as(bytes, &format, &Selection::default()).unwrap_err().to_string().contains("formula"));
    }
}

#[test]
fn a_damaged_xls_file_never_panics() {
    let whole = include_bytes!("../../reference/readings.xls");
    let refused = (0..3000).filter(|&seed| {
        let (mut random, mut bytes) = (Random::new(seed), whole.to_vec());
        (0..3).for_each(|_| bytes[random.below(whole.len())] = random.below(256) as u8);
        bytes.truncate(if seed % 10 == 0 { random.below(whole.len()) } else { whole.len() });
        read_as(&bytes, &Format::default(), &Selection::default()).is_err()
    });
    assert!((300..2700).contains(&refused.count()));
}
