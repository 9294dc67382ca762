//! Codes for missing values, encodings, and the spellings of time.

use encoding_rs::WINDOWS_1252;
use gpscope::input::{DateOrder, Format, Missing, Selection};

use super::{numbers, read, read_as, refusal};

/// The cells as the column `name`, with a y beside each.
fn column(name: &str, cells: &str) -> String {
    let rows = cells.split('|').enumerate().map(|(row, cell)| format!("\"{cell}\",{}.5\n", row * row));
    format!("{name},y\n{}", rows.collect::<String>())
}

fn with_dates(text: &str, order: DateOrder) -> (Vec<Vec<f64>>, Vec<f64>) {
    let format = Format { dates: Some(order), ..Format::default() };
    numbers(&read_as(text.as_bytes(), &format, &Selection::default()).unwrap())
}

#[test]
fn a_code_far_from_the_rest_is_missing_and_reported() {
    let kept = |cells: &str, missing: Missing| {
        let text = format!("y\n{}\n", cells.replace(' ', "\n"));
        read_as(text.as_bytes(), &Format { missing, ..Format::default() }, &Selection::default()).unwrap()
    };
    for code in ["-999", "-9999.0", "-99.99", "-999.25", "9999", "999.9", "-32768", "1e20", "-1e+30", "9.96921e36"] {
        let dataset = kept(&format!("12.5 {code} -3 40 {code} 7"), Missing::Auto);
        assert_eq!(dataset.data.y(), [12.5, -3.0, 40.0, 7.0], "{code}");
        assert!(dataset.notes[0].contains("--missing none") && dataset.notes[1].contains("lines 3, 6"), "{code}");
    }
    assert_eq!(kept("0 5200 -999 310 -9999", Missing::Auto).data.y(), [0.0, 5200.0, 310.0]);
    for cells in [
        "990 991 999",
        "1013 1009 999.9",
        "-700 -850 -999",
        "1 3 10 30 99",
        "1.5 2.5 9.99",
        "4 5 -500",
        "1e20 3e20 2e21",
        "0 0 99",
    ] {
        assert_eq!(kept(cells, Missing::Auto).notes, [""; 0], "{cells}");
    }
    assert_eq!(kept("1 -999 2", Missing::Codes(Vec::new())).data.y(), [1.0, -999.0, 2.0]);
    assert_eq!(kept("1 -1.0 BDL -999", Missing::Codes(vec!["-1".into(), "bdl".into()])).data.y(), [1.0, -999.0]);
    assert_eq!(read("x,y\n1,2\n-9999,3\n2,5\n").unwrap().data.len(), 2);
}

#[test]
fn how_a_column_repeats_tells_a_code_from_a_reading() {
    let spread = |low: f64, high: f64, more: &str| {
        let values = (0..30).map(|row| format!("{:.2} ", low + (high - low) * f64::from(row) / 29.0));
        values.collect::<String>() + more
    };
    let text = |cells: &str| format!("y\n{}\n", cells.trim().replace(' ', "\n"));
    let dropped = |cells: &str| cells.split_whitespace().count() - read(&text(cells)).unwrap().data.len();
    for design in ["1e10 1e12 1e13 1e20 ", "9 19 49 99 999 ", "0 1 3 9 99 "] {
        assert_eq!(dropped(&design.repeat(4)), 0, "{design}");
    }
    for (cells, wanted) in [
        (spread(100.0, 4500.0, "9999 9999 9999"), 3),
        (spread(0.0, 45.0, "-9.99 -9.99 -9.99"), 3),
        (spread(-1.0, 1.0, "-600 -999.99 -999.99 -999.99"), 3),
        (spread(20.0, 30.0, "999.9"), 1),
        (spread(100.0, 4500.0, "9999"), 0),
        (spread(100.0, 990.0, "999 999 999"), 0),
        (spread(-8.0, 45.0, "-9.99"), 0),
        (spread(20.0, 60.0, "99 99 99"), 0),
    ] {
        assert_eq!(dropped(&cells), wanted, "{cells}");
    }
    for cells in [spread(5.0, 20.0, "99"), spread(100.0, 8000.0, "9999 9999 9999"), "1e10 1e12 1e13 1e20".into()] {
        assert!(refusal(&text(&cells)).contains("--missing none or --missing="), "{cells}");
    }
}

#[test]
fn pairs_of_figures_are_times_of_day_only_where_they_keep_a_timetable() {
    let log = |start: usize, step: usize, count: usize| {
        let times = (0..count).map(|row| start + row * step).map(|at| format!("{:02}:{:02}", at / 60, at % 60));
        column("time", &times.collect::<Vec<_>>().join("|"))
    };
    for text in [log(300, 35, 30), log(0, 49, 30), log(0, 60, 20), log(0, 30, 47)] {
        assert!(refusal(&text).contains("--dates hm or --dates ms"), "{text}");
    }
    for text in [log(540, 15, 30), log(0, 60, 24), log(0, 10, 144), log(0, 180, 8), log(780, 60, 6)] {
        assert!(read(&text).is_ok(), "{text}");
    }
}

#[test]
fn figures_that_are_not_the_dates_or_numbers_they_seem_stop_the_command() {
    for (name, cells) in [
        ("year", "2000-01|2001-02|2002-03"),
        ("season", "2011/12|2010/11|2009/10"),
        ("date", "30122020|31122020|1012021"),
        ("Start date", "12302020|12312020|01012021"),
        ("date", "201230|201231|210101"),
        ("time", "0840|0850|0900"),
    ] {
        assert!(refusal(&column(name, cells)).contains("looks like a date"), "{cells}");
    }
    assert_eq!(numbers(&read(&column("month", "2000-01|2000-02")).unwrap()).0[0], [10_957.0, 10_988.0]);
    assert_eq!(numbers(&read(&column("year", "2000-01|2001-01")).unwrap()).0[0], [10_957.0, 11_323.0]);
    assert_eq!(with_dates(&column("date", "30122020|31122020"), DateOrder::None).0[0], [30_122_020.0, 31_122_020.0]);
    for (name, cells) in [("count", "30122020|31122020"), ("date", "60101|60102"), ("time", "1000|1100|1200")] {
        assert!(read(&column(name, cells)).is_ok(), "{cells}");
    }
}

#[test]
fn windows_1252_gives_the_same_numbers_and_names() {
    let headers = [
        "week;revenue",
        "Woche;Größe",
        "année;température (°C)",
        "t (µs);area (m²)",
        "año;precio (€)",
        "n;Price (£)",
        "x;d (Å)",
        "x;d18O ‰",
        "dia;preço",
        "år;nedbør",
        "x;“y” ±",
    ];
    for header in headers {
        for cell in ["#", "£#", "# €", "€#", "¥#", "#°C", "# °", "1\u{a0}00#", "–#", "# µg", "£#\u{a0}"] {
            for count in [3, 60] {
                let rows =
                    (0..count).map(|row| format!("{row};{}\r\n", cell.replace('#', &format!("{},5", row * row % 7))));
                let text = format!("{header}\r\n{}", rows.collect::<String>());
                let (wanted, found) = (
                    read(&text).unwrap(),
                    read_as(&WINDOWS_1252.encode(&text).0, &Format::default(), &Selection::default()),
                );
                let found = found.unwrap_or_else(|error| panic!("{header} {cell}: {error}"));
                assert_eq!(
                    (numbers(&found), found.inputs, found.output),
                    (numbers(&wanted), wanted.inputs, wanted.output),
                    "{cell}"
                );
            }
        }
    }
}

#[test]
fn a_column_of_times_is_read_with_the_help_of_all_its_cells() {
    let cases = [
        ("Nov-19|Dec-19|Jan-20", "2019-11-01|2019-12-01|2020-01-01"),
        ("20-Mar|20-Feb|20-Jan", "2020-03-01|2020-02-01|2020-01-01"),
        ("Jan 98|Jan 99|Jan 00", "1998-01-01|1999-01-01|2000-01-01"),
        ("Okt 21|Mrz 20|Dez 22|Mai 20", "2021-10-01|2020-03-01|2022-12-01|2020-05-01"),
        ("Nov-68|Dec-68|Jan-69", "1968-11-01|1968-12-01|1969-01-01"),
        ("2020-W53|2021-W01", "2020-12-28|2021-01-04"),
        ("2023-365|2024-001", "2023-12-31|2024-01-01"),
        ("2023365|2024001", "2023-12-31|2024-01-01"),
        ("45291|45292.5", "2023-12-31|2024-01-01 12:00"),
        ("12.2023|01.2024", "2023-12-01|2024-01-01"),
        ("2023.09|2023.1|2024.01", "2023-09-01|2023-10-01|2024-01-01"),
        ("2020M12|2021M01", "2020-12-01|2021-01-01"),
        ("2024-01-02 09:00 EST|2024-01-02 10:00 EST", "2024-01-02 09:00|2024-01-02 10:00"),
        ("1/15/67|1/15/68|1/15/69|1/15/05", "1967-01-15|1968-01-15|1969-01-15|2005-01-15"),
        ("15.01.70|15.01.65|15.01.60", "1970-01-15|1965-01-15|1960-01-15"),
        ("1/15/68|1/15/70|1/15/50|1/15/69", "1968-01-15|1970-01-15|1950-01-15|1969-01-15"),
        (
            "1/15/10|1/15/40|1/15/65|1/15/72|1/15/99|1/15/20",
            "1910-01-15|1940-01-15|1965-01-15|1972-01-15|1999-01-15|2020-01-15",
        ),
        ("1/15/24|1/15/70|1/15/71", "2024-01-15|1970-01-15|1971-01-15"),
        ("11 AM|12\u{202f}PM|1:30\u{202f}PM", "11:00:00|12:00:00|13:30:00"),
        ("09:40|12:10|15:40", "09:40:00|12:10:00|15:40:00"),
        ("12:00|20:00|04:00|12:00|20:00|04:00", "12:00:00|20:00:00|28:00:00|36:00:00|44:00:00|52:00:00"),
        ("00:20|00:00|23:40", "24:20:00|24:00:00|23:40:00"),
        ("15:40.5|16:02.0", "00:15:40.5|00:16:02"),
    ];
    for (cells, clean) in cases {
        let found = read(&column("date", cells)).unwrap_or_else(|error| panic!("{cells}: {error}"));
        let (found, wanted) = (numbers(&found), numbers(&read(&column("date", clean)).unwrap()));
        assert_eq!(found.1, wanted.1, "{cells}");
        // Adding a day to a time rounds once more than reading the sum does.
        assert!(found.0[0].iter().zip(&wanted.0[0]).all(|(a, b)| (a - b).abs() < 1e-15), "{cells}: {found:?}");
    }
}

#[test]
fn a_name_tells_weeks_from_months() {
    for cells in ["202401|202402", "2024-01|2024-02"] {
        assert_eq!(numbers(&read(&column("Year week", cells)).unwrap()).0[0], [19_723.0, 19_730.0]);
        assert_eq!(numbers(&read(&column("month", cells)).unwrap()).0[0], [19_723.0, 19_754.0]);
    }
    assert_eq!(numbers(&read(&column("date", "2024.04|2024.13")).unwrap()).0[0], [2024.04, 2024.13]);
}

#[test]
fn a_time_that_is_in_doubt_or_cannot_be_read_stops_the_command() {
    let cases = [
        ("day", "Jan-20|Jan-21|Jan-22", "--dates my"),
        ("day", "30-Jan|31-Jan|01-Feb", "--dates my"),
        ("time", "00:00|07:50|15:40", "--dates hm or --dates ms"),
        ("elapsed", "09:00|10:00|11:00", "--dates hm or --dates ms"),
        ("time", "09:00|99:00|11:00", "line 3, column 1 (time): \"99:00\" is not a time of day"),
        ("time", "2024-01-02 09:00|2024-01-02 99:00|2024-01-02 11:00", "line 3, column 1"),
        ("time", "2024-01-02 09:00|10:00|2024-01-02 11:00", "line 3, column 1"),
        (
            "time",
            "2024-03-31 01:00 CET|2024-03-31 03:00 CEST",
            "line 3, column 1 (time): \"2024-03-31 03:00 CEST\" is in another time zone",
        ),
        ("season", "2021/22|2020/21|2019/20", "line 2, column 1 (season): \"2021/22\" looks like a date"),
        ("when", "FY2022|FY2021|FY2020", "looks like a date"),
        ("when", "31/12|30/12|29/12", "looks like a date"),
        ("Datum", "3 tammikuuta 2024|2 tammikuuta 2024", "looks like a date"),
        ("m", "March|February|January", "looks like a date"),
    ];
    for (name, cells, wanted) in cases {
        assert!(refusal(&column(name, cells)).contains(wanted), "{cells}: {}", refusal(&column(name, cells)));
    }
    assert!(refusal("date,time,y\n2024-01-02,09:00,1\n2024-01-02,99:00,2\n").contains("\"99:00\""));
    assert!(refusal("when,temp,y\nFY2021,3,1\nFY2020,4,2\n").contains("looks like a date"));
    assert!(refusal("x,y\n1,Rs 2.5\n2,Rs 3.5\n").contains("looks like a number"));
    assert!(refusal("x,mass\n1,2.5 ± 0.1\n2,3.5 ± 0.2\n").contains("looks like a number"));
    for text in [
        "name,y\nS-1,1\nS-2,2\n",
        "day,time,bill,tip\nSun,Dinner,20,3\nSat,Lunch,12,2\n",
        "date,month,y\n2024-01-02,Jan,1\n2024-02-02,Feb,2\n",
    ] {
        assert!(read(text).is_ok(), "{text}");
    }
}

#[test]
fn a_flag_settles_what_a_time_means() {
    let seconds = |values: &[f64]| values.iter().map(|days| (days * 86_400.0).round()).collect::<Vec<_>>();
    let laps = column("time", "00:00|15:40|99:00");
    assert_eq!(seconds(&with_dates(&laps, DateOrder::MinutesSeconds).0[0]), [0.0, 940.0, 5940.0]);
    assert_eq!(seconds(&with_dates(&laps, DateOrder::HoursMinutes).0[0]), [0.0, 56_400.0, 356_400.0]);
    assert_eq!(with_dates(&column("day", "Jan-20|Jan-21"), DateOrder::MonthYear).0[0], [18_262.0, 18_628.0]);
    assert_eq!(with_dates(&column("when", "FY2020|FY2021"), DateOrder::None).0[0], [1.0, 2.0]);
    let input = read(&column("time", "09:00|10:00")).unwrap().inputs.remove(0);
    assert_eq!(input.parse("99:00", None), None);
    assert_eq!(input.parse("36:00", Some(DateOrder::MinutesSeconds)), Some(0.025));
}

#[test]
fn a_date_with_thousands_separators_is_not_taken_for_a_number() {
    let table = |name: &str| format!("{name},level\n\"19,580,329\",1\n\"19,580,405\",3\n\"19,580,412\",2\n");
    let stderr = |name: &str| crate::support::text(&crate::support::run("fit -", &table(name)).stderr);
    assert!(stderr("date").contains("--dates none") && !stderr("population").contains("--dates"));
}
