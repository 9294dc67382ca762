//! Files as people save them give the clean file's data, or a message that names the cause.

mod cells;
mod columns;
mod workbooks;

use gpscope::input::{Dataset, DateOrder, Decimal, Error, Format, Kind, Selection, Table};

use crate::support::draws::Random;

const CLEAN: &str = "x,y\n0.5,1234.5\n1.5,-2.25\n2.5,3\n";

fn read_as(bytes: &[u8], format: &Format, selection: &Selection) -> Result<Dataset, Error> {
    Table::from_bytes("data.csv", bytes, format)?.select(selection)
}

fn read(text: &str) -> Result<Dataset, Error> {
    read_as(text.as_bytes(), &Format::default(), &Selection::default())
}

fn numbers(dataset: &Dataset) -> (Vec<Vec<f64>>, Vec<f64>) {
    let points = dataset.data.points();
    ((0..points.inputs()).map(|input| points.input(input).to_vec()).collect(), dataset.data.y().to_vec())
}

fn refusal(text: &str) -> String {
    read(text).unwrap_err().to_string()
}

#[test]
fn every_dialect_gives_the_clean_file_s_data() {
    let named = [
        "site,x,y\nA,0.5,1234.5\nB,1.5,-2.25\nC,2.5,3\nTotal,4.5,1235.25\nMean,1.5,411.75\n",
        "x,y\na,0.1,\nb,0.5,1234.5\nc,1.5,-2.25\nd,2.5,3\n",
        "y,x\n1234.5,0.5\n-2.25,1.5\n3,2.5\n",
        "x;y\n0,5;1234,5\n1,5;-2,25\n2,5;3\n",
        "sep=;\r\nx;y\r\n0,5;1.234,5\r\n1,5;-2,25\r\n2,5;3",
        "x\ty\r0.5\t1234.5\r1.5\t-2.25\r2.5\t3\r",
        "  x     y\n 0.5  1234.5\n 1.5   -2.25 # checked\n 2.5\t3\n",
        "x y\n0,5 1234,5\n1,5 -2,25\n2,5 3\n",
        "\u{feff}\"x\",\"y\"\n\"0.5\",\"1,234.50\"\n\"1.5\",\"−2.25\"\n\"2.5\", \"3\"\n",
        "x,y\n\"0,5\",\"1234,5\"\n\"1,5\",\"-2,25\"\n\"2,5\",3\n",
        "Trial 7, run 2\nExported: 2024-01-02\n\nx,y\n0.5,1234.5\n\n,\n1.5,-2.25\n2.5,3\n\nTotal,1235.25\nSource: lab\n",
        "# made by a script\n# x y\n5e-01 1.2345e+03\n1.5 -2.25\n# a remark\n2.5 3\n",
        "\"\",\"x\",\"y\"\n\"1\",0.5,1234.5\n\"2\",1.5,-2.25\n\"3\",2.5,3\n",
        "\"x\" \"y\"\n\"1\" 0.5 1234.5\n\"2\" 1.5 -2.25\n\"3\" 2.5 3\n",
        "site,x,y,remark\nA,0.5,1234.5,\"two\nlines\"\nB,1.5,-2.25\nC,2.5,3,\n",
        "x,y,\n2.5,3,\n0.7,NA,\n0.5,1234.5,\n,8,\n0.9,#N/A,\n1.5,-2.25,\n3.5,nan,\n4.5\n",
        "x,y\n(s),(m)\n0.5,1234.5\nx,y\n1.5,-2.25\n2.5,3\n",
        "x,y,run\n0.5,1234.5 kg,7\n1.5,-2.25 kg,7\n2.5,3 kg,7\n",
        "| x | y |\n|---|---|\n| 0.5 | 1234.5 |\n| 1.5 | -2.25 |\n| 2.5 | 3 |\n",
    ];
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(order).collect::<Vec<u8>>();
    for bytes in
        named.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        let shown = String::from_utf8_lossy(&bytes);
        let dataset = read_as(&bytes, &Format::default(), &Selection::default())
            .unwrap_or_else(|error| panic!("{shown}: {error}"));
        assert_eq!(numbers(&dataset), numbers(&read(CLEAN).unwrap()), "{shown}");
        assert_eq!((&*dataset.inputs[0].name, &*dataset.output), ("x", "y"), "{shown}");
    }
    assert_eq!(numbers(&read(&CLEAN[4..]).unwrap()), numbers(&read(CLEAN).unwrap()));
}

#[test]
fn one_column_is_y_against_its_row_number() {
    for text in ["level\n4.5\nNA\n2.5\n", "4.5\nNA\n2.5\n", "level\n4.5\n\"\"\n2.5\n", ",level\n1,4.5\n2,\n3,2.5\n"] {
        assert_eq!(numbers(&read(text).unwrap()), (vec![vec![1.0, 3.0]], vec![4.5, 2.5]), "{text}");
    }
}

#[test]
fn dates_in_any_spelling_become_days() {
    let spellings = [
        "day,y\n2024-01-02,1\n2024-01-13,2",
        "day,y\n20240102,1\n20240113,2",
        "day,y\n2/1/2024,1\n13/1/2024,2",
        "day,y\n1/2/24,1\n1/13/24,2",
        "day;y\n02.01.2024;1\n13.01.2024;2",
        "day,y\n\"Jan 2, 2024\",1\n13-Jan-2024,2",
        "day,time,y\n2024-01-02,00:00,1\n2024-01-12,24:00,2",
        "day y\n2024-01-02 00:00:00 1\n2024-01-13 00:00:00 2",
        "day time y\n2024-01-02 12:00 AM 1\n2024-01-13 12:00 am 2",
        "y,day\n1,2024-01-02T01:00+01:00\n2,2024-01-13T00:00Z",
    ];
    for text in spellings {
        let dataset = read(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(
            (numbers(&dataset), dataset.inputs[0].kind),
            ((vec![vec![19_724.0, 19_735.0]], vec![1.0, 2.0]), Kind::Date),
            "{text}"
        );
    }
}

#[test]
fn a_workbook_is_read_from_its_first_sheet_of_numbers() {
    let bytes = include_bytes!("../reference/readings.xlsx");
    let dataset = read_as(bytes, &Format::default(), &Selection::default()).unwrap();
    assert_eq!(numbers(&dataset), (vec![vec![19_723.0, 19_733.0, 19_753.0]], vec![1.25, 2.5, 1234.5]));
    assert!(
        dataset.output == "level"
            && dataset.notes.concat().contains("Readings")
            && dataset.notes.concat().contains("line 6")
    );
    let missing = read_as(bytes, &Format { sheet: Some("Log".into()), ..Format::default() }, &Selection::default());
    assert!(missing.unwrap_err().to_string().contains("About, Readings"));
}

#[test]
fn what_is_ambiguous_names_the_flag_that_settles_it() {
    let with = |text: &str, format: Format| numbers(&read_as(text.as_bytes(), &format, &Selection::default()).unwrap());
    let (dates, thousands, column) =
        ("day,y\n01/02/2024,1\n01/03/2024,2\n", "x;y\n1;1,234\n2;5,678\n", "y\n1,5\n2,25\n3,5\n");
    assert!(
        refusal(dates).contains("line 2, column 1 (day): \"01/02/2024\"") && refusal(dates).contains("--dates dmy")
    );
    assert_eq!(
        with(dates, Format { dates: Some(DateOrder::MonthFirst), ..Format::default() }).0[0],
        [19_724.0, 19_725.0]
    );
    assert!(refusal(thousands).contains("\"1,234\"") && refusal(thousands).contains("--decimal comma"));
    assert_eq!(with(thousands, Format { decimal: Some(Decimal::Comma), ..Format::default() }).1, [1.234, 5.678]);
    assert_eq!(with(thousands, Format { decimal: Some(Decimal::Point), ..Format::default() }).1, [1234.0, 5678.0]);
    assert!(refusal(column).contains("--decimal comma"));
    assert_eq!(with(column, Format { decimal: Some(Decimal::Comma), ..Format::default() }).1, [1.5, 2.25, 3.5]);
}

#[test]
fn a_fault_is_named_by_file_line_and_column_and_never_skipped() {
    let cases = [
        ("x,y\n1,oops\n2,3\n3,4\n", "data.csv: line 2, column 2 (y): \"oops\""),
        ("1,oops\n2,3\n3,4\n", "line 1, column 2"),
        ("x,y\r\n\r\n1,2\r\n\r\n2,inf\r\n3,4\r\n", "line 5, column 2 (y): \"inf\" is not a finite number"),
        ("x,y\n1,2\nl.5,7\n3,4\n", "line 3, column 1"),
        ("x,y\n1,2\n2,3\n3,4kg\n", "line 4, column 2"),
        ("x,y\n1,2\n2,3,5\n3,4\n4,5\n", "line 3 has 3 cells"),
        ("x,y\n1,2\n2,\"3\n3,4\n4,5\n", "line 3 opens a quotation mark"),
        ("x;y\n1;2,5\n2;3,5\n3;4.5\n", "line 4, column 2"),
        ("day,y\n2024-01-01,1\n2024-02-30,2\n2024-03-01,3\n", "line 3, column 1"),
        ("x,y\n1,2\n", "at least 2 complete rows"),
        ("x,y\n1,2\n1,3\n", "no input that varies"),
        ("x,y\n1,\n2,\n", "\"y\", which would be y, is empty"),
        ("t,y\n2024-03-01T12:00:00.0000001,1\n2024-03-01T12:00:00.000001,2\n", "digits that a double cannot hold"),
        ("conc\n<0.1\n<0.1\n4\n5\n6\n", "line 2, column 1 (conc)"),
        ("t,y\n1,ERR\nERR,ERR\n3,4\n4,5\n5,7\n", "line 3, column 1 (t)"),
        ("site,x,y\nA,1,2\n\",2,3\n\",3,5\nB,4,4\n", "line 3 opens a quotation mark"),
        ("Results\n1 506\n2 517\n3 520\n", "--delimiter none"),
        ("day,y\n24-01-13,1\n24-01-14,2\n24-01-15,4\n", "--dates dmy, mdy or ymd"),
        ("", "no rows"),
        ("x\0,\0y\0", "is not text"),
    ];
    cases.iter().for_each(|(text, wanted)| assert!(refusal(text).contains(wanted), "{text}: {}", refusal(text)));
}

#[test]
fn dropped_rows_are_counted_and_their_lines_named() {
    let notes = read("# title\nx,y\n1,\n2,3\n\n3,NA\n4,NaN\n5,6\n").unwrap().notes;
    assert_eq!(notes, ["dropped 3 rows with a missing value, on lines 3, 6-7"]);
    assert_eq!(
        read("x,y\n1,2\n#2,3\n# a remark\n4,1\n").unwrap().notes,
        ["skipped 1 of the rows as comments, on line 3"]
    );
    assert!(read("y\n1\n\n2\n").unwrap().notes[0].starts_with("closed up 1 blank"));
}

#[test]
fn columns_are_chosen_by_name_or_position() {
    let choose = |x: &[&str], y: &str| {
        let selection =
            Selection { x: x.iter().map(|name| name.to_string()).collect(), y: Some(y.into()), ..Selection::default() };
        read_as(b"a,b,c\n1,5,9\n2,7,8\n", &Format::default(), &selection)
            .map(|dataset| numbers(&dataset))
            .map_err(|error| error.to_string())
    };
    assert_eq!(choose(&["3"], "A"), Ok((vec![vec![8.0, 9.0]], vec![2.0, 1.0])));
    assert_eq!(choose(&["a,b"], "c"), choose(&["a", "2"], "c"));
    assert!(choose(&["d"], "a").unwrap_err().contains("its columns are a, b, c"));
    assert!(choose(&["a"], "1").unwrap_err().contains("chosen twice"));
}

#[test]
fn the_limits_are_refused_by_name() {
    let wide = |row: usize| (0..52).map(|column| (row * column + row).to_string()).collect::<Vec<_>>().join(",") + "\n";
    assert!(refusal(&(1..4).map(wide).collect::<String>()).contains("limit of 50"));
    assert!(refusal(&format!("x,y\n1,{}\n", "1".repeat(1 << 21))).contains("line 2 is past the limit of 1 MiB"));
    assert!(refusal(&"1\n".repeat(10_100_000)).contains("limit of 10,000,000"));
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    assert!(Table::open(file.path(), &Format::default()).unwrap_err().to_string().contains("limit of 1 GiB"));
}

#[test]
fn arbitrary_bytes_and_mangled_tables_never_panic() {
    let pieces = [
        ",",
        ";",
        "\t",
        " ",
        "\n",
        "\r",
        "\"",
        "#",
        "-",
        ".",
        "e",
        "1",
        "23",
        "NA",
        "2024-01-02",
        "1/2/24",
        "10:30",
        "é",
        "\u{1b}[2J",
        "(",
        ")",
        "%",
        "1e999",
        "x",
        "|",
        "'",
    ];
    let tables: [&[u8]; 4] = [
        CLEAN.as_bytes(),
        b"day time a b\n2024-01-02 10:00 1 2\n2024-01-03 11:00 3 5\n",
        b"Title\n;x;y\n1;1,5;2\n2;2,5;\n3;4;1\n",
        include_bytes!("../reference/readings.xlsx"),
    ];
    let mut accepted = 0;
    for seed in 0..12_000 {
        let mut random = Random::new(seed);
        let mut bytes = match seed % 4 {
            0 => (0..random.below(200)).map(|_| random.below(256) as u8).collect(),
            1 => (0..random.below(60)).flat_map(|_| random.pick(&pieces).bytes()).collect(),
            _ => tables[random.below(if seed % 32 == 2 { 4 } else { 3 })].to_vec(),
        };
        for _ in 0..random.below(4) {
            let at = random.below(bytes.len() + 1);
            drop(bytes.splice(at..bytes.len().min(at + random.below(4)), random.pick(&pieces).bytes()));
        }
        let outcome =
            read_as(&bytes, &Format::default(), &Selection { increments: seed % 7 == 0, ..Selection::default() });
        let said = outcome.as_ref().map_or_else(ToString::to_string, |dataset| {
            format!("{}{}{}", dataset.output, dataset.inputs[0].name, dataset.notes.concat())
        });
        assert!(!said.contains(char::is_control), "seed {seed}");
        accepted += usize::from(outcome.is_ok_and(|dataset| dataset.data.y().iter().all(|y| y.is_finite())));
    }
    assert!(accepted > 2000, "{accepted}");
}

#[test]
fn months_and_times_across_midnight_keep_their_gaps() {
    assert_eq!(numbers(&read("month,y\n202312,1\n202401,2\n").unwrap()).0[0], [19_692.0, 19_723.0]);
    assert_eq!(numbers(&read("time,y\n18:00,1\n21:00,2\n03:00,3\n").unwrap()).0[0], [0.75, 0.875, 1.125]);
}

#[test]
fn a_header_is_known_by_more_than_its_spelling() {
    let years = read("country,2019,2020\nA,1,2\nB,3,5\n").unwrap();
    assert_eq!((years.output.as_str(), years.data.len()), ("2020", 2));
    let inputs = |text: &str| read(text).unwrap().inputs.len();
    assert_eq!((inputs("NO2,t,y\n0.5,1,2\n0.7,2,5\n"), inputs("No.,t,y\n1,1,2\n2,2,5\n")), (2, 1));
}
