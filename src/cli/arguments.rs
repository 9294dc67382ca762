//! The command line, built from the table of settings.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use clap_complete::Shell;
use color_eyre::Result;

use super::commands::{COMMANDS, Subcommand};
use super::{Usage, output};
use crate::settings::{self, Context, Settings, Takes, VIEWS};

const EXAMPLES: &str = "gpscope                  open the explorer; t starts a tour
  gpscope data.csv         open it on your own file
  gpscope fit data.csv     the verdict, without the explorer
  gpscope --figure list    the papers' figures
  gpscope --smoothness 1.3 -n 256 --scale cv --print";

fn path(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name("FILE").value_parser(value_parser!(PathBuf)).value_hint(ValueHint::FilePath).help(help)
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

fn valued(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

fn figure_flags() -> [Arg; 4] {
    [
        path("svg", "Write the figure there and its numbers beside it, never over a file").long("svg"),
        path("png", "The same as PNG").long("png"),
        switch("bare", "Leave the header, the cursors and the sentence out of the figure"),
        valued("width", "MM", "Set the figure for this printed width, with type of 8 pt or more"),
    ]
    .map(|flag| flag.help_heading("Output"))
}

/// The flags of all these contexts. With one context, the help gives its defaults.
fn with_settings(mut command: Command, contexts: &[Context]) -> Command {
    for (heading, setting) in
        settings::all().filter(|(_, setting)| setting.contexts.iter().any(|context| contexts.contains(context)))
    {
        if command.get_arguments().any(|known| known.get_id() == setting.name) {
            continue;
        }
        let default = (setting.print)(&Settings::new(contexts[0]))
            .pop()
            .filter(|_| contexts.len() == 1 && setting.takes != Takes::Nothing);
        let help = default.map_or(setting.help.into(), |default| format!("{} [default: {default}]", setting.help));
        let flag = Arg::new(setting.name).help(help).help_heading(heading);
        let flag = match setting.name {
            "n" => flag.short('n').alias("n"),
            "smoothness" => flag.long(setting.name).visible_alias("hurst"),
            "colours" => flag.long(setting.name).alias("colors"),
            name => flag.long(name),
        };
        command = command.arg(match setting.takes {
            Takes::Nothing => flag.action(ArgAction::Set).num_args(0).default_missing_value("yes"),
            Takes::One(value) => flag.value_name(value).allow_hyphen_values(true),
            Takes::Many(value) => flag.value_name(value).allow_hyphen_values(true).action(ArgAction::Append),
        });
    }
    command
}

fn command() -> Command {
    let subcommand = |&Subcommand { name, context, about, examples, .. }: &Subcommand| {
        let file = path("file", "A table in CSV or like text, or xlsx; - is standard input")
            .required(context != Context::Predict);
        let model = path("model", "A model that fit --save wrote, in place of FILE").long("model").value_name("MODEL");
        let file = if context == Context::Predict {
            file.required_unless_present("model").conflicts_with("model")
        } else {
            file
        };
        let command = Command::new(name)
            .about(about)
            .after_help(format!("Examples:\n  {examples}"))
            .args((!context.has_truth()).then_some(file))
            .args((context == Context::Predict).then_some(model));
        with_settings(command, &[context]).args(figure_flags())
    };
    let shell = Arg::new("shell").required(true).value_parser(value_parser!(Shell));
    let completions = Command::new("completions").about("Print a shell's completion script").arg(shell);
    let explorer = Command::new("gpscope")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Can I trust this Gaussian process's error bars? Without a command, opens the explorer.")
        .after_help(format!("Examples:\n  {EXAMPLES}"))
        .max_term_width(110)
        .args_override_self(true)
        .args_conflicts_with_subcommands(true)
        .subcommands(COMMANDS.iter().map(subcommand))
        .subcommand(completions.after_help("Example:\n  source <(gpscope completions bash)"))
        .arg(path("file", "A table to open in the data view; - is standard input"))
        .arg(
            Arg::new("view")
                .long("view")
                .value_name("VIEW")
                .value_parser(VIEWS.map(|view| view.0))
                .help("The first view; by default the first that takes all the flags given"),
        )
        .arg(switch("tour", "Start with the tour"))
        .arg(valued("scene", "K", "Start the tour from scene K"))
        .arg(
            valued("figure", "NAME", "Open a figure of the papers; list names them")
                .conflicts_with_all(["view", "tour", "scene"]),
        )
        .arg(switch("print", "Draw the view once to stdout").help_heading("Output"))
        .arg(
            path("screenshot", "Write the view as it looks in a terminal, as SVG or PNG by its name")
                .long("screenshot")
                .help_heading("Output"),
        )
        .arg(
            Arg::new("size")
                .long("size")
                .value_name("COLSxROWS")
                .help("For --print and --screenshot [default: 120x36]")
                .help_heading("Output"),
        )
        .arg(
            Arg::new("link")
                .long("link")
                .value_name("KB_PER_S")
                .help("Send at most this much, dropping frames; 0 is no limit [default: 30 over SSH]")
                .help_heading("Display"),
        )
        .args(figure_flags());
    with_settings(explorer, &VIEWS.map(|view| view.1))
}

/// `None` if help or the version was asked for, and has been printed.
pub fn parse(arguments: &[OsString]) -> Result<Option<ArgMatches>> {
    let error = match command().try_get_matches_from(arguments) {
        Ok(matches) => return Ok(Some(matches)),
        Err(error) => error,
    };
    if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) {
        return output::text(&error.to_string()).map(|()| None);
    }
    let rendered = error.to_string();
    let complaint: Vec<&str> =
        rendered.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
    let suggestion =
        [ContextKind::SuggestedArg, ContextKind::SuggestedSubcommand].into_iter().find_map(|kind| error.get(kind));
    let advice = suggestion.map_or("see --help".into(), |suggestion| format!("did you mean {suggestion}?"));
    Err(Usage(format!("{}; {advice}", complaint.join(" "))).into())
}

pub fn completions(matches: &ArgMatches) -> Result<()> {
    let mut script = Vec::new();
    matches
        .get_one::<Shell>("shell")
        .into_iter()
        .for_each(|&shell| clap_complete::generate(shell, &mut command(), "gpscope", &mut script));
    output::stream(|out| out.write_all(&script))
}
