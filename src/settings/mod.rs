//! Every setting's name, default, parser and printer, once, for the flags and for the explorer's list.

mod command;
mod display;
mod file;
mod model;
mod synthetic;
mod value;
mod variants;

use std::path::PathBuf;

use crate::figure::Look;
use crate::gp::{Kernel, KernelChoice, Model, Scale};
use crate::input::{Format, Selection, printable};
use crate::study::lengthscale::{DataShape, Example};
use crate::study::scale::{MOST_POINTS, MOST_SAMPLED, Scenario};
use crate::truth::{Design, Family, Truth};
pub use command::Options;
pub use file::BuiltInSeries;
pub use synthetic::{DESIGNS, FAMILIES, SHAPES};
pub use value::name_of;
pub use variants::Comparison;

/// A view of the explorer, or a command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Context {
    ScaleView,
    LengthscaleView,
    MapView,
    DataView,
    Sample,
    Rates,
    Map,
    Profile,
    Stability,
    Fit,
    Predict,
    Validate,
    Audit,
}

use Context::*;

pub const VIEWS: [(&str, Context); 4] =
    [("scale", ScaleView), ("lengthscale", LengthscaleView), ("map", MapView), ("data", DataView)];

impl Context {
    /// Whether it studies a known truth, not data.
    pub fn has_truth(self) -> bool {
        matches!(self, ScaleView | MapView | Sample | Rates | Map)
    }

    pub fn is_view(self) -> bool {
        VIEWS.iter().any(|view| view.1 == self)
    }

    pub fn most_points(self) -> usize {
        match self {
            LengthscaleView => crate::gp::MOST_PRECISE_ROWS,
            Sample => MOST_SAMPLED,
            _ => MOST_POINTS,
        }
    }

    pub fn pages(self) -> usize {
        match self {
            ScaleView | LengthscaleView => 4,
            DataView => 2,
            _ => 1,
        }
    }

    /// How far the x axis can be zoomed out, as shares of the data's range.
    pub fn widest_window(self) -> (f64, f64) {
        if self == DataView { (-3.5, 4.5) } else { (0.0, 1.0) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub context: Context,
    pub model: Model,
    pub truth: Truth,
    pub design: Design,
    pub noise: f64,
    pub n: usize,
    pub seed: u64,
    pub shape: DataShape,
    /// Whether view 2 shows the file, not the shape.
    pub uses_file: bool,
    pub points: Option<Vec<(f64, f64)>>,
    pub span: (f64, f64),
    pub epsilon: f64,
    pub moves: Vec<(usize, f64)>,
    /// The selected point of view 2, from 1.
    pub point: Option<usize>,
    pub file: Option<PathBuf>,
    /// A built-in series, shown instead of the file or for want of one.
    pub series: Option<BuiltInSeries>,
    pub format: Format,
    pub selection: Selection,
    /// The input that charts run along, from 0.
    pub along: Option<usize>,
    /// From 0, like `panel`.
    pub page: usize,
    pub panel: Option<usize>,
    /// The part of the x axis in view, as shares of the whole.
    pub window: (f64, f64),
    pub comparison: Option<Comparison>,
    /// Whether the compared values share one panel.
    pub overlay: bool,
    /// The flags of the settings whose curves stay as a ghost.
    pub pinned: Option<Flags>,
    pub look: Look,
    pub mouse: bool,
    pub options: Options,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    One(&'static str),
    /// The flag may be repeated. Its parser gets the values one by one.
    Many(&'static str),
}

pub struct Setting {
    pub name: &'static str,
    pub takes: Takes,
    pub help: &'static str,
    pub contexts: &'static [Context],
    /// Whether the explorer can change it once it runs.
    pub live: bool,
    pub parse: fn(&mut Settings, &str) -> Result<(), String>,
    pub print: fn(&Settings) -> Vec<String>,
}

/// In the order in which flags are applied: a choice of data comes before the settings that it resets.
pub fn all() -> impl Iterator<Item = (&'static str, &'static Setting)> {
    let groups: [(&str, &[Setting]); 5] = [
        ("Truth and built-in data", synthetic::SETTINGS),
        ("File", file::SETTINGS),
        ("Model", model::SETTINGS),
        ("Output", command::SETTINGS),
        ("Display", display::SETTINGS),
    ];
    groups.into_iter().flat_map(|(heading, settings)| settings.iter().map(move |setting| (heading, setting)))
}

pub fn of(context: Context) -> impl Iterator<Item = &'static Setting> {
    let takes = move |setting: &&Setting| {
        setting.contexts.contains(&context) || (context == LengthscaleView && setting.is_for_files())
    };
    all().map(|entry| entry.1).filter(takes)
}

impl Setting {
    /// Whether it says how to read a file, which view 2 does as view 4 does.
    pub fn is_for_files(&self) -> bool {
        let is_view_4_s = self.contexts.contains(&DataView) && !self.contexts.contains(&LengthscaleView);
        is_view_4_s && self.name != "data" && file::SETTINGS.iter().any(|setting| setting.name == self.name)
    }
}

/// `gpscope` and these arguments, quoted for a POSIX shell.
pub fn shell_line(words: &[String]) -> String {
    let quoted = |word: &String| match word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:,+=".contains(c))
        && !word.starts_with('=')
        && !word.is_empty()
    {
        true => word.clone(),
        false => format!("'{}'", printable(word).replace('\'', r"'\''")),
    };
    ["gpscope".into()].into_iter().chain(words.iter().map(quoted)).collect::<Vec<_>>().join(" ")
}

/// How a setting is spelt on the command line.
pub fn flag(name: &str) -> String {
    if name == "n" { "-n".into() } else { format!("--{name}") }
}

/// Flags by name, each with its values.
pub type Flags = Vec<(&'static str, Vec<String>)>;

impl Settings {
    pub fn new(context: Context) -> Self {
        let papers = |kernel, scale| Model { lengthscales: Some(vec![1.0]), ..Model::interpolating(kernel, scale) };
        Self {
            context,
            model: match context {
                LengthscaleView => papers(Kernel::Matern(2.5), Scale::Given(1.0)),
                _ if context.has_truth() => papers(Kernel::Brownian, Scale::Ml),
                _ => Model::default(),
            },
            truth: Truth { family: Family::Fractional, smoothness: 0.5 },
            design: Design::Even,
            noise: 0.0,
            n: match context {
                LengthscaleView => 3,
                Sample => 256,
                _ => 8,
            },
            seed: 1,
            shape: DataShape::Constant,
            uses_file: false,
            points: None,
            span: (0.0, 3.0),
            epsilon: 0.0,
            moves: Vec::new(),
            point: None,
            file: None,
            series: None,
            format: Format::default(),
            selection: Selection::default(),
            along: None,
            page: 0,
            panel: None,
            window: (0.0, 1.0),
            comparison: None,
            overlay: false,
            pinned: None,
            look: Look::default(),
            mouse: true,
            options: Options::default(),
        }
    }

    /// Applies the flags that belong to this context, and passes over the others.
    pub fn with_flags(mut self, flags: &[(&str, Vec<String>)]) -> Result<Self, String> {
        for setting in of(self.context) {
            for value in flags.iter().filter(|flag| flag.0 == setting.name).flat_map(|flag| &flag.1) {
                let invalid =
                    |why| format!("invalid value '{}' for {}: {why}", crate::input::excerpt(value), flag(setting.name));
                (setting.parse)(&mut self, value).map_err(invalid)?;
            }
        }
        self.check().map(|()| self)
    }

    /// Refuses settings that do not go together.
    pub fn check(&self) -> Result<(), String> {
        self.model.check_alone().map_err(|error| error.to_string())?;
        if self.context.has_truth() {
            self.scenario().kernel().map_err(|error| error.to_string())?;
            if self.model.scale == Scale::Matched && self.model.nugget.is_none() {
                return Err("--scale matched needs --nugget 0".into());
            }
        }
        // In the explorer a given λ is only a cursor, which may look past the bound.
        let is_past_bound = |bound: f64| self.model.lengthscales.iter().flatten().any(|&given| given > bound);
        if matches!(self.context, Fit | Predict | Validate) && self.model.max_lengthscale.is_some_and(is_past_bound) {
            return Err("--lengthscale is above --max-lengthscale".into());
        }
        if self.context == LengthscaleView && self.model.given_kernel().is_some_and(|kernel| !kernel.is_stationary()) {
            return Err("the lengthscale view needs a kernel that has a lengthscale".into());
        }
        if self.shape == DataShape::Grid && self.points.is_some() {
            return Err("--points gives one input, and the grid has two".into());
        }
        Ok(())
    }

    /// The fewest flags that give these settings.
    pub fn flags(&self) -> Flags {
        let mut reached = Self::new(self.context);
        let differs = |setting: &'static Setting| {
            let values = (setting.print)(self);
            (values != (setting.print)(&reached)).then(|| {
                // Printed values always parse; the round trip is tested.
                values.iter().for_each(|value| (setting.parse)(&mut reached, value).unwrap_or_default());
                (setting.name, values)
            })
        };
        of(self.context).filter_map(differs).collect()
    }

    /// The arguments that open the explorer on this screen.
    pub fn arguments(&self) -> Vec<String> {
        let file = self.file.iter().filter(|_| self.shows_table()).map(|path| match path.to_string_lossy() {
            name if name.starts_with('-') && name != "-" => format!("./{name}"),
            name if command::NAMES.contains(&&*name) => format!("./{name}"),
            name => name.into_owned(),
        });
        let mut words: Vec<String> = file.chain(["--view".into(), name_of(&VIEWS, &self.context).into()]).collect();
        // View 2 on built-in data is opened without the file, and so without the flags for it.
        let is_idle = |name: &str| {
            !self.shows_table() && of(self.context).any(|setting| setting.name == name && setting.is_for_files())
        };
        for (name, values) in self.flags().into_iter().filter(|flag| !is_idle(flag.0)) {
            let takes_value = of(self.context).any(|setting| setting.name == name && setting.takes != Takes::Nothing);

            words.extend(
                values.into_iter().flat_map(|value| [flag(name)].into_iter().chain(takes_value.then_some(value))),
            );
        }
        words
    }

    /// The same as a line for a POSIX shell.
    pub fn command_line(&self) -> String {
        shell_line(&self.arguments())
    }

    /// Whether the data come from a table: the user's file, or a built-in series.
    pub fn shows_table(&self) -> bool {
        self.context == DataView || self.uses_file
    }

    pub fn scenario(&self) -> Scenario {
        let model = Model {
            lengthscales: self
                .model
                .lengthscales
                .clone()
                .filter(|_| self.model.given_kernel() != Some(Kernel::Brownian)),
            ..self.model.clone()
        };
        Scenario::new(self.truth, self.design, self.noise, self.seed, &model)
    }

    pub fn example(&self) -> Example {
        let seed = if self.shape == DataShape::Random { self.seed } else { 0 };
        let (points, moves) = (self.points.clone(), self.moves.clone());
        Example { shape: self.shape, n: self.n, points, span: self.span, epsilon: self.epsilon, moves, seed }
    }

    /// Shows the file in view 2. Its units are unknown, so all but the kernel is estimated.
    pub fn choose_file(&mut self) {
        self.choose_shape(DataShape::Constant);
        self.uses_file = true;
        self.model = Model { kernel: KernelChoice::Given(Kernel::Matern(2.5)), scale: Scale::Ml, ..Model::default() };
    }

    /// Changes the built-in data, with the mean, N, ε and number of lengthscales that go with them.
    pub fn choose_shape(&mut self, shape: DataShape) {
        if std::mem::take(&mut self.uses_file) {
            self.model = Self::new(self.context).model;
        }
        self.points = None;
        if self.model.mean == self.shape.mean() {
            self.model.mean = shape.mean();
        }
        if self.n == self.shape.points() {
            self.n = shape.points();
        }
        let inputs = if shape == DataShape::Grid { 2 } else { 1 };
        let count = self.model.lengthscale_count(inputs);
        self.model.lengthscales = self.model.lengthscales.take().and_then(|given| Some(vec![*given.last()?; count]));
        (self.shape, self.epsilon, self.moves, self.point, self.along) =
            (shape, shape.epsilon(), Vec::new(), None, None);
    }
}
