//! Whole screens, by snapshot and by what they say.

mod sentences;

use crate::support::{gpscope, run, run_with, text};

fn screen(arguments: &str) -> String {
    let output = run(&format!("--print {arguments}"), "");
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout)
}

/// The closing sentence, unwrapped.
fn sentence(arguments: &str) -> String {
    screen(&format!("--size 400x36 {arguments}")).lines().nth(33).unwrap().trim().to_string()
}

/// Screens with a plain float64 curve are left out: where that fails depends on the processor's rounding.
#[test]
fn snapshots() {
    let screens = [
        ("scale", "--smoothness 1.3"),
        ("scale_small", "--smoothness 0.2 -n 256 --scale cv --size 80x24"),
        ("scale_ascii", "--smoothness 1.3 --glyphs ascii --size 80x24"),
        ("terms", "--smoothness 1.7 -n 32 --page 2"),
        ("stability", "--view lengthscale --page 2 --nugget 1e-4 --size 80x24"),
        ("map", "--view map"),
        ("compared", "--figure naslidnyk-1"),
        ("data", "tests/reference/awkward/step.csv --kernel matern32 --size 80x24"),
    ];
    screens.iter().for_each(|(name, arguments)| insta::assert_snapshot!(*name, screen(arguments), arguments));
}

#[test]
fn the_sentence_gives_rate_and_size_in_each_regime() {
    let regimes = [
        ("--smoothness 0.2 --scale none", ["Shrinks too fast, 7.5× too narrow.", "rougher than the prior"]),
        ("--smoothness 0.2 --scale ml", ["Right rate, 1.4× too narrow.", "ML follows it"]),
        ("--smoothness 0.5 --scale none", ["Right rate, right size.", "matches the prior"]),
        ("--smoothness 0.8 --scale none", ["Falls behind, 9.3× too wide.", "smoother than the prior"]),
        ("--smoothness 0.8 --scale cv", ["Right rate, 1.2× too wide.", "CV follows it"]),
        (
            "--smoothness 1.3 --scale ml",
            [
                "Falls behind, ",
                "smoother than ML can follow, so the band shrinks more slowly than the error as N rises. CV keeps up",
            ],
        ),
        ("--smoothness 1.3 --scale cv", ["Right rate, 2.1× too wide.", "CV follows it"]),
        (
            "--smoothness 1.8 --scale cv",
            [
                "Falls behind, ",
                "smoother than CV can follow, so the band shrinks more slowly than the error as N rises. Only ICV keeps up",
            ],
        ),
        ("--smoothness 1.8 --scale icv", ["Right rate, 2.5× too wide.", "ICV follows it"]),
        ("--smoothness 0.2 --scale matched", ["Right rate, right size. The matched band", "As measured"]),
        ("--noise 0.05", ["Stops shrinking, ", "takes the noise for the truth"]),
    ];
    for (flags, parts) in regimes {
        let said = sentence(&format!("-n 256 {flags}"));
        assert!(parts.iter().all(|part| said.contains(part)), "{flags}: {said}");
    }
    assert!(sentence("-n 64 --truth jump").starts_with("Uneven."));
    assert!(sentence("-n 2 --scale icv").starts_with("No band."));
}

#[test]
fn each_built_in_data_set_gets_its_sentence() {
    let leads = [
        ("paper", "Well posed. The objective has its minimum at λ = 4.02."),
        ("constant", "Ill-posed. The data are constant:"),
        ("nearly-constant", "Nearly ill-posed. The data are nearly constant: λ is 1410"),
        ("sloping", "Ill-posed. The data are constant about the mean:"),
        ("line", "Well posed."),
        ("line -n 8 --scale ml", "Ill-posed. The data lie exactly on a straight line"),
        ("wave -n 12", "Well posed."),
        ("random -n 12", "Well posed."),
        ("zero-slope", "Ill-posed."),
        ("grid", "One input is irrelevant."),
        ("constant --max-lengthscale 10", "Set by the bound."),
        ("constant --nugget 1e-4", "Set by the nugget."),
        ("constant --lengthscale-prior gamma:2,1", "Set by the prior."),
    ];
    for (data, lead) in leads {
        let said = sentence(&format!("--data {data}"));
        assert!(said.starts_with(lead), "{data}: {said}");
    }
}

#[test]
fn the_lengthscale_view_marks_where_float64_fails_and_tabulates_the_remedies() {
    let shown = screen("--view lengthscale");
    assert!(
        shown.contains("××")
            && shown.contains("× fails")
            && sentence("--view lengthscale").contains("Float64 goes wrong from")
    );
    assert_eq!(shown.matches("collapses").count(), 4);
    assert!(shown.lines().any(|line| line.contains("prior on λ") && line.contains("3.75")));
    assert!(screen("--view lengthscale --kernel gaussian").contains("data fit → 1.5"));
}

#[test]
fn a_coarse_truth_is_owned_up_to() {
    assert!(screen("-n 1048576 --size 80x24").contains("known at 2 points a cell"));
}

#[test]
fn a_locale_without_utf_8_gets_pure_ascii_with_nothing_lost() {
    for view in [
        "--view scale",
        "--page 2",
        "--view lengthscale",
        "--view lengthscale --page 2",
        "--data grid",
        "--view map",
        "--data co2",
        "--tour",
        "--figure karvonen-1",
        "--figure naslidnyk-5",
    ] {
        let mut command = gpscope(&format!("--print {view}"));
        command.env("LC_ALL", "C");
        let shown = text(&run_with(command, b"").stdout);
        assert!(shown.is_ascii() && !shown.replace("new?", "").replace("? help", "").contains('?'), "{view}:\n{shown}");
    }
}

#[test]
fn fewer_colours_use_only_the_codes_that_such_terminals_know() {
    assert!(screen("--colours 256").contains("38;5;"));
    let sixteen = screen("--colours 16");
    assert!(sixteen.contains("33m") && !sixteen.contains(";5;"));
    let plain = screen("--colours none --smoothness 1.3");
    assert!(
        !plain.contains('\x1b')
            && ["m ML", "c CV", "i ICV", "─ mean", "░ 95% band"].iter().all(|entry| plain.contains(entry))
    );
}

#[test]
fn a_narrow_table_drops_columns_and_never_cuts_a_number() {
    let row = |width: usize| -> Vec<String> {
        let screen = screen(&format!("--smoothness 1.85 -n 4096 --size {width}x36"));
        let (_, cells) = screen.lines().find_map(|line| line.split_once('▸')).unwrap();
        cells.trim_end_matches('│').split_whitespace().map(str::to_string).collect()
    };
    let (whole, narrow) = (row(160), [100, 102, 104, 106].map(row));
    assert!(narrow.iter().all(|cells| whole.starts_with(cells)), "{narrow:?}");
    assert!(narrow[0].len() < whole.len());
}

#[test]
fn values_that_all_but_agree_share_a_row() {
    for height in 24..32 {
        let screen = screen(&format!("--data nearly-constant --panel 1 --size 80x{height}"));
        assert!(screen.lines().any(|line| line.matches(['▀', '▄']).count() == 3), "{screen}");
    }
}

#[test]
fn a_curve_that_another_hides_is_said_to_be() {
    assert!(screen("--smoothness 0.3 --panel 3").contains("CV under ML"));
    assert!(!screen("--smoothness 1.8 --panel 4").contains("under"));
}

#[test]
fn an_arrow_in_ascii_is_not_a_comparison() {
    let shown = screen("--view lengthscale --kernel gaussian --glyphs ascii");
    assert!(shown.contains("data fit -> 1.5") && !shown.contains(" > "));
}

#[test]
fn view_2_takes_the_file() {
    let shown = screen("assets/nile.csv --view lengthscale");
    assert!(
        shown.contains("data nile.csv   N 100") && shown.contains("year →") && shown.contains("Well posed"),
        "{shown}"
    );
    assert!(screen("assets/nile.csv --view lengthscale --x volume --y year").contains("volume →"));
    assert!(sentence("tests/reference/awkward/constant-y.csv --view lengthscale").starts_with("Ill-posed"));
    let several = sentence("tests/reference/awkward/four-inputs.csv --view lengthscale --kernel matern32");
    assert_eq!(
        several.starts_with("Some inputs"),
        several.split(':').next().unwrap().matches('∞').count() > 1,
        "{several}"
    );
    assert!(screen("assets/nile.csv --view lengthscale --data wave").contains("data wave"));
    assert!(screen("--view lengthscale --kernel auto --scale matched --page 3").contains("gpscope"));
    assert_eq!(run("--print --view lengthscale --data file", "").status.code(), Some(2));
}
