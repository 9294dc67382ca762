//! Taking results away.

use gpscope::settings::{Context, Settings};

use crate::explorer::Driver;
use crate::support::{PROGRAM, command, gpscope, run_with, text};

#[test]
fn the_command_line_of_a_screen_reproduces_it() {
    for keys in [
        "llkke+.",
        "pokz",
        "fffuv",
        "2dddkkKl]m",
        "2DDli",
        "2vmmmmm",
        "3llke",
        "4dpl+c",
        "4yjb",
        "*llk|",
        "2oKL",
        "2vv||\\",
        "vvv",
    ] {
        let mut driver = Driver::new(Settings::new(Context::ScaleView));
        driver.play(keys);
        driver.app.state.settings.look.colours = Some(gpscope::figure::Colours::None);
        let mut again = command(PROGRAM);
        again.args(driver.app.state.settings.arguments()).arg("--print");
        assert_eq!(text(&run_with(again, b"").stdout), driver.text(120, 36), "{keys}");
    }
}

#[test]
fn every_command_writes_a_figure_and_its_numbers_but_never_over_a_file() {
    let table = "<b>&x,=y\n1,1\n2,3\n3,2\n4,5\n5,4.5\n";
    let commands = [
        "sample",
        "rates",
        "map --smoothness 0.3,0.7 --sizes 8,16",
        "profile -",
        "stability - --perturbations 0.1,0.01",
        "fit -",
        "predict -",
        "-",
        "--view lengthscale",
    ];
    for arguments in commands {
        let folder = tempfile::tempdir().unwrap();
        let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
        let write = || {
            let mut command = gpscope(&format!("{arguments} --svg out.svg"));
            command.current_dir(&folder);
            run_with(command, table.as_bytes())
        };
        std::fs::write(folder.path().join("out.csv"), "mine").unwrap();
        let first = write();
        assert!(
            first.status.success() && text(&first.stderr).contains("out.svg and out-2.csv from: gpscope"),
            "{arguments}: {}",
            text(&first.stderr)
        );
        let (figure, numbers) = (read("out.svg"), read("out-2.csv"));
        assert!(
            figure.starts_with("<svg")
                && figure.contains("<path")
                && !figure.contains("<b>")
                && !figure.contains("NaN"),
            "{arguments}"
        );
        assert_eq!(figure.contains("&lt;b&gt;&amp;x"), ["fit -", "predict -", "-"].contains(&arguments));
        assert!(
            numbers.starts_with("panel,series,x,y,lower,upper,value\n")
                && numbers.lines().count() > 4
                && !numbers.contains("\n="),
            "{arguments}"
        );
        assert_eq!(write().status.code(), Some(1));
        assert_eq!((read("out.svg"), read("out.csv")), (figure, "mine".into()));
    }
}

#[test]
fn exported_numbers_are_those_of_the_commands() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = gpscope("--smoothness 1.3 --svg out.svg");
    command.current_dir(&folder);
    run_with(command, b"");
    let numbers = std::fs::read_to_string(folder.path().join("out.csv")).unwrap();
    let exported: f64 = numbers
        .lines()
        .find_map(|line| line.strip_prefix("σ² against N,CV expected,64,"))
        .unwrap()
        .trim_end_matches(',')
        .parse()
        .unwrap();
    let wanted =
        crate::support::json("rates --smoothness 1.3 --sizes 64", "")["rows"][0]["expected"]["cv"].as_f64().unwrap();
    assert!((exported / wanted - 1.0).abs() < 1e-10);
}

/// Runs in a new folder, and returns the exit code with each file written.
fn files_from(arguments: &str) -> (i32, std::collections::BTreeMap<String, Vec<u8>>) {
    let (folder, mut command) = (tempfile::tempdir().unwrap(), gpscope(arguments));
    command.current_dir(&folder);
    let code = run_with(command, "e\u{301}te\u{301},y\n1,1\n2,3\n3,2\n4,5\n".as_bytes()).status.code().unwrap();
    let entry = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry.unwrap();
        (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap())
    };
    (code, std::fs::read_dir(&folder).unwrap().map(entry).collect())
}

fn number_after(text: &str, key: &str) -> f64 {
    text.split_once(key).unwrap().1.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap().parse().unwrap()
}

#[test]
fn a_printed_width_keeps_all_type_at_8_points_or_more() {
    for millimetres in [50.0, 85.0, 170.0, 400.0] {
        let (_, files) = files_from(&format!("--figure naslidnyk-2 --svg a.svg --png a.png --width {millimetres}"));
        let svg = text(&files["a.svg"]);
        assert!(svg.contains(&format!(r#"width="{millimetres}mm""#)));
        let points_a_unit = millimetres / 25.4 * 72.0 / number_after(&svg, r#"viewBox="0 0 "#);
        let sizes: Vec<f64> = svg.split("<text").skip(1).map(|rest| number_after(rest, r#"font-size=""#)).collect();
        assert!(sizes.len() > 20 && sizes.iter().all(|size| size * points_a_unit >= 8.0));
        let png = png::Decoder::new(std::io::Cursor::new(&files["a.png"])).read_info().unwrap();
        let per_metre = f64::from(png.info().pixel_dims.unwrap().xppu);
        assert!(
            (f64::from(png.info().width) / per_metre * 1000.0 - millimetres).abs() < 0.1
                && (per_metre * 0.0254).round() == 300.0
        );
        assert_eq!(files.len(), 3);
    }
}

#[test]
fn a_bare_figure_has_no_header_cursor_or_sentence() {
    let [full, bare] =
        ["", "--bare"].map(|flag| text(&files_from(&format!("--view map --svg a.svg {flag}")).1["a.svg"]));
    for part in [">seed <", "The band keeps"] {
        assert!(full.contains(part) && !bare.contains(part), "{part}");
    }
    let lines = |svg: &str| svg.matches("stroke-dasharray").count();
    assert!(lines(&bare) + 2 == lines(&full) && bare.contains("too narrow"));
}

#[test]
fn a_name_of_another_format_and_an_idle_style_are_refused() {
    let refused = [
        "--svg a.pdf",
        "--svg a.png",
        "--png a.svg",
        "--screenshot a.jpg",
        "rates --png a.eps",
        "rates --bare",
        "--svg a.svg --width 3",
    ];
    for arguments in refused {
        assert_eq!(files_from(arguments), (2, Default::default()), "{arguments}");
    }
    assert!(files_from("sample --png a.PNG").1["a.PNG"].starts_with(b"\x89PNG"));
}

#[test]
fn a_screenshot_keeps_combining_marks() {
    assert!(text(&files_from("- --screenshot a.svg").1["a.svg"]).contains(">e\u{301}</tspan>"));
}
