//! Taking results away.

use gpscope::settings::{Context, Settings};

use crate::explorer::Driver;
use crate::support::{PROGRAM, command, gpscope, run_with, text};

#[test]
fn the_command_line_of_a_screen_reproduces_it() {
    for keys in ["llkke+.", "pokz", "fffuv", "2dddkkKl]m", "2DDli", "2vmmmmm", "3llke", "4dpl+c", "4yjb"] {
        let mut driver = Driver::new(Settings::new(Context::ScaleView));
        driver.play(keys);
        driver.app.settings.look.colours = Some(gpscope::figure::Colours::None);
        let mut again = command(PROGRAM);
        again.args(driver.app.settings.arguments()).arg("--print");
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
