//! The parts that a fit took, and one table of how each is turned on and off.

use super::diagnosis::Diagnosis;
use crate::gp::model::Mend;
use crate::gp::model::{Choice, Form, Parts, Sum, Transform, TrendKind};
use crate::gp::{Kernel, KernelChoice, Model};
use crate::input::Variable;
use crate::text;

/// What a fit has, whether it was asked for or chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Taken {
    trend: TrendKind,
    periods: Vec<f64>,
    /// The main one first.
    pub kernels: Vec<Kernel>,
    transform: Transform,
    is_averaged: bool,
    mends: Vec<Mend>,
    input: Variable,
}

fn sum_or_one(kernels: &[Kernel]) -> KernelChoice {
    let one = kernels.first().map_or(KernelChoice::Auto, |&kernel| KernelChoice::Given(kernel));
    Sum::new(kernels).map_or(one, KernelChoice::Sum)
}

fn given<T: Clone>(choice: &Choice<T>) -> Option<T> {
    if let Choice::Given(value) = choice { Some(value.clone()) } else { None }
}

impl Taken {
    pub fn of(diagnosis: &Diagnosis) -> Self {
        let parameters = &diagnosis.parameters;
        let trend = |form: Form| match form {
            Form::Trend(trend) => Some(if trend.is_steady() { TrendKind::Steady } else { TrendKind::Drifting }),
            _ => None,
        };
        Self {
            trend: parameters.covariance.forms().find_map(trend).unwrap_or(TrendKind::None),
            periods: parameters.periods.clone(),
            kernels: parameters.covariance.forms().filter_map(|form| form.kernel()).collect(),
            transform: parameters.transform,
            is_averaged: parameters.draws.is_some(),
            mends: parameters.mending.mends.clone(),
            input: diagnosis.variables[0].clone(),
        }
    }

    /// What a model will have, as far as is known before its fit: what it names, and otherwise what `last` had.
    pub fn expected(model: &Model, last: Option<&Self>) -> Self {
        let (parts, is_plain) = (&model.parts, model.is_plain());
        let kernels = Some(model.given_kernels()).filter(|named| !named.is_empty());
        let chosen = || last.into_iter().flat_map(|last| &last.kernels).take(if is_plain { 1 } else { usize::MAX });
        let average = parts.average.settled(is_plain, false);
        let has =
            |&mend: &Mend| parts.of(mend).settled(is_plain, false).unwrap_or(last.is_some_and(|last| last.has(mend)));
        Self {
            mends: Mend::SWITCHED.into_iter().filter(has).collect(),
            trend: (parts.trend.settled(is_plain, TrendKind::None).or(last.map(|last| last.trend)))
                .unwrap_or(TrendKind::None),
            periods: (parts.periods.settled(is_plain, Vec::new()).or(last.map(|last| last.periods.clone())))
                .unwrap_or_default(),
            kernels: kernels.unwrap_or_else(|| chosen().copied().collect()),
            transform: (parts.transform.settled(is_plain, Transform::NONE).or(last.map(|last| last.transform)))
                .unwrap_or(Transform::NONE),
            is_averaged: average.unwrap_or(last.is_some_and(|last| last.is_averaged)),
            input: last.map_or(Variable::number("x"), |last| last.input.clone()),
        }
    }

    /// Names these parts in the model, so that they stay when something else changes.
    pub fn hold(&self, model: &mut Model) {
        let transform = model.parts.transform.settled(model.is_plain(), Transform::NONE);
        let parts = &mut model.parts;
        (parts.trend, parts.periods) = (Choice::Given(self.trend), Choice::Given(self.periods.clone()));
        parts.average = Choice::Given(self.is_averaged);
        Mend::SWITCHED.into_iter().for_each(|mend| *parts.of_mut(mend) = Choice::Given(self.has(mend)));
        // Draws may differ in their transform, which no one name would keep.
        parts.transform =
            if transform.is_none() && self.is_averaged { Choice::Auto } else { Choice::Given(self.transform) };
        if self.kernels.len() > 1 {
            model.kernel = self.kernel_choice();
        }
    }

    pub fn kernel_choice(&self) -> KernelChoice {
        sum_or_one(&self.kernels)
    }

    /// Whether it is one kernel, plugged in, on y itself.
    pub fn is_bare(&self) -> bool {
        SWITCHES.iter().all(|part| (part.state)(self).is_none())
    }

    /// Heavy tails come and go with outliers.
    fn has(&self, mend: Mend) -> bool {
        self.mends.contains(&mend) || (mend == Mend::Outliers && self.mends.contains(&Mend::Tails))
    }

    fn season(&self, index: usize) -> Option<String> {
        self.periods.get(index).map(|&period| text::distance(period, &self.input))
    }

    /// A season that is turned on is looked for afresh.
    fn switch_season(&self, index: usize, model: &mut Model, on: bool) {
        let others = self.periods.iter().enumerate().filter(|own| own.0 != index).map(|own| *own.1);
        model.parts.periods = if on { Choice::Auto } else { Choice::Given(others.collect()) };
    }

    fn switch_second_scale(&self, model: &mut Model, on: bool) {
        let main = self.kernels.first().copied().unwrap_or(Kernel::Matern(2.5));
        let second = Kernel::Matern(if main == Kernel::Matern(0.5) { 2.5 } else { 0.5 });
        model.kernel = sum_or_one(&[main, second][..if on { 2 } else { 1 }]);
    }
}

pub struct Switch {
    pub name: &'static str,
    /// What it is in a fit, in a word or two; `None` if it is off.
    pub state: fn(&Taken) -> Option<String>,
    /// Whether the data decide.
    pub is_auto: fn(&Model) -> bool,
    switch: fn(&Taken, &mut Model, bool),
    pub release: fn(&mut Model),
}

fn is_open<T: Clone>(choice: &Choice<T>, model: &Model) -> bool {
    given(choice).is_none() && (matches!(choice, Choice::Auto) || !model.is_plain())
}

/// The switch of a mend, which is on or off.
macro_rules! mend {
    ($name:literal, $mend:expr, $on:expr) => {
        Switch {
            name: $name,
            state: |taken| taken.has($mend).then(|| $on(taken).into()),
            is_auto: |model| is_open(&model.parts.of($mend), model),
            switch: |_, model, on| *model.parts.of_mut($mend) = Choice::Given(on),
            release: |model| *model.parts.of_mut($mend) = Choice::Auto,
        }
    };
}

pub const SWITCHES: &[Switch] = &[
    Switch {
        name: "trend",
        state: |taken| match taken.trend {
            TrendKind::None => None,
            TrendKind::Steady => Some("steady".into()),
            TrendKind::Drifting => Some("drifting".into()),
        },
        is_auto: |model| is_open(&model.parts.trend, model),
        switch: |_, model, on| {
            model.parts.trend = Choice::Given(if on { TrendKind::Drifting } else { TrendKind::None })
        },
        release: |model| model.parts.trend = Choice::Auto,
    },
    Switch {
        name: "season",
        state: |taken| taken.season(0),
        is_auto: |model| is_open(&model.parts.periods, model),
        switch: |taken, model, on| taken.switch_season(0, model, on),
        release: |model| model.parts.periods = Choice::Auto,
    },
    Switch {
        name: "second season",
        state: |taken| taken.season(1),
        is_auto: |model| is_open(&model.parts.periods, model),
        switch: |taken, model, on| taken.switch_season(1, model, on),
        release: |model| model.parts.periods = Choice::Auto,
    },
    Switch {
        name: "second scale",
        state: |taken| taken.kernels.get(1).map(|kernel| kernel.title()),
        // The data add one only where they also choose the trend.
        is_auto: |model| !model.is_plain() && given(&model.parts.trend).is_none(),
        switch: Taken::switch_second_scale,
        release: |model| (model.kernel, model.parts.trend) = (KernelChoice::Auto, Choice::Auto),
    },
    Switch {
        name: "transform",
        state: |taken| match taken.transform {
            Transform::NONE => None,
            named @ (Transform::LOG | Transform::SQRT) => Some(named.to_string()),
            power => Some(format!("power {power}")),
        },
        is_auto: |model| is_open(&model.parts.transform, model),
        switch: |_, model, on| model.parts.transform = Choice::Given(if on { Transform::LOG } else { Transform::NONE }),
        release: |model| model.parts.transform = Choice::Auto,
    },
    mend!("errors", Mend::Errors, |_| "stated"),
    mend!("noise", Mend::Noise, |_| "varying"),
    mend!("offsets", Mend::Offsets, |_| "by place"),
    mend!("outliers", Mend::Outliers, |own: &Taken| if own.mends.contains(&Mend::Outliers) {
        "set aside"
    } else {
        "heavy tails"
    }),
    mend!("warp", Mend::Warp, |_| "λ varies"),
    Switch {
        name: "averaging",
        state: |taken| taken.is_averaged.then(|| "on".into()),
        is_auto: |model| is_open(&model.parts.average, model),
        switch: |_, model, on| model.parts.average = Choice::Given(on),
        release: |model| model.parts.average = Choice::Auto,
    },
];

impl Switch {
    /// Turns it off if it is on, and otherwise on. The others stay as the `last` fit had them.
    pub fn toggle(&self, model: &mut Model, last: Option<&Taken>) {
        let taken = Taken::expected(model, last);
        // Before any fit nothing is known to hold, and what is left to the data counts as on.
        let is_on = (self.state)(&taken).is_some() || (last.is_none() && (self.is_auto)(model));
        if last.is_some() {
            taken.hold(model);
        }
        (self.switch)(&taken, model, !is_on);
        if model.kernel != taken.kernel_choice() {
            model.lengthscales = None;
        }
    }
}

/// The model that leaves everything to the data.
pub fn automatic(model: &Model) -> Model {
    Model { level: model.level, ..Model::default() }
}

/// From the automatic model to the plain one, and from any other to the automatic one.
pub fn plain_or_automatic(model: &Model) -> Model {
    let open = automatic(model);
    if *model == open { Model { parts: Parts::plain(), ..open } } else { open }
}
