//! The value of every setting, and the defaults.

use std::path::PathBuf;

use super::Context::{self, *};
use super::{BuiltInSeries, Comparison, Options};
use crate::figure::Look;
use crate::gp::{Kernel, KernelChoice, Model, Scale};
use crate::input::{Format, Selection};
use crate::study::band::Lookahead;
use crate::study::lengthscale::{DataShape, Example};
use crate::study::scale::Scenario;
use crate::truth::{Design, Family, Truth};

/// Flags by name, each with its values.
pub type Flags = Vec<(&'static str, Vec<String>)>;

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
    /// How far past the last row to predict, and to show in view 4.
    pub ahead: Lookahead,
    /// The selected part of view 4, from 0.
    pub part: usize,
    pub comparison: Option<Comparison>,
    /// Whether the compared values share one panel.
    pub overlay: bool,
    /// The flags of the settings whose curves stay as a ghost.
    pub pinned: Option<Flags>,
    pub look: Look,
    pub mouse: bool,
    pub options: Options,
}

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
            ahead: Lookahead::Auto,
            part: 0,
            comparison: None,
            overlay: false,
            pinned: None,
            look: Look::default(),
            mouse: true,
            options: Options::default(),
        }
    }

    /// Refuses settings that do not go together.
    pub fn check(&self) -> Result<(), String> {
        crate::gp::check_model(&self.model).map_err(|error| error.to_string())?;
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
