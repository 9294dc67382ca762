//! Settings survive the trip to flags and back.

use gpscope::settings::{self, Context, Settings, VIEWS};

use crate::support::draws::Random;

/// Each is tried on every setting, and kept where it parses.
const VALUES: [&str; 52] = [
    "0",
    "1",
    "2",
    "3",
    "17",
    "0.3",
    "1.37",
    "2.99",
    "1e-7",
    "-0.1",
    "1e20",
    "0.1,0.7",
    "2:0.1,3:-0.25",
    "yes",
    "no",
    "none",
    "estimate",
    "auto",
    "all",
    "ml",
    "cv",
    "icv",
    "reml",
    "matched",
    "linear:1,-2.5",
    "gamma:2,1",
    "lognormal:-1,0.5",
    "inverse-gamma:1,1",
    "matern:0.8",
    "matern32",
    "matern",
    "integrated-brownian",
    "radial",
    "random",
    "weierstrass",
    "sloping",
    "nearly-constant",
    "grid",
    "co2",
    "ascii",
    "16",
    "light",
    "semicolon",
    "comma",
    "dmy",
    "it's x",
    "sixel",
    "off",
    "file",
    "scale=cv,ml",
    "mean=linear:1,2;reml",
    "kernel=matern32",
];

fn random_settings(context: Context, random: &mut Random) -> Settings {
    let (mut current, all): (_, Vec<_>) = (Settings::new(context), settings::of(context).collect());
    for _ in 0..300 {
        let mut next = current.clone();
        if (random.pick(&all).parse)(&mut next, random.pick(&VALUES)).is_ok() && next.check().is_ok() {
            current = next;
        }
    }
    current
}

#[test]
fn any_settings_come_back_from_their_flags() {
    let mut changed = std::collections::BTreeSet::new();
    for seed in 0..800 {
        let context = VIEWS[seed % 4].1;
        let original = random_settings(context, &mut Random::new(seed as u64));
        assert_eq!(
            Settings::new(context).with_flags(&original.flags()),
            Ok(original.clone()),
            "{}",
            original.command_line()
        );
        changed.extend(original.flags().into_iter().map(|flag| flag.0));
    }
    let untried: Vec<&str> = VIEWS
        .iter()
        .flat_map(|view| settings::of(view.1))
        .map(|setting| setting.name)
        .filter(|name| !changed.contains(name))
        .collect();
    assert_eq!(untried, [""; 0]);
}

#[test]
fn the_defaults_need_no_flags() {
    assert!(VIEWS.iter().all(|view| Settings::new(view.1).command_line() == format!("gpscope --view {}", view.0)));
}

#[test]
#[cfg(unix)]
fn a_shell_reads_the_command_line_back_as_the_same_words() {
    let mut settings = Settings::new(Context::DataView);
    settings.file = Some("-my $(data) 'file'.csv".into());
    settings.selection.x = vec!["`a`; b".into(), "--c*".into()];
    let script = format!("gpscope() {{ printf '%s\\n' \"$@\"; }}; {}", settings.command_line());
    let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
    assert_eq!(crate::support::text(&output.stdout).lines().collect::<Vec<_>>(), settings.arguments());
    assert_eq!(settings.arguments()[0], "./-my $(data) 'file'.csv");
}
