//! C = K + Σ vₜ·Kₜ + η·I, and its parameters as one list. The covariance of y is σ²·C.

use super::kernel::Kernel;
use super::terms::{Correlation, Form, Offsets, Part, Role, Term};
use crate::numeric::reordered;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Covariance {
    /// The term whose variance is σ², and of which reports give the kernel and λ.
    pub main: Correlation,
    pub added: Vec<Term>,
    /// η.
    pub nugget: f64,
}

/// Names one number in a covariance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// 0 for the main term and the nugget; the added terms count from 1.
    pub term: usize,
    pub role: Role,
}

impl Parameter {
    pub const NUGGET: Self = Self { term: 0, role: Role::Nugget };
    /// The main term's ν.
    pub const ORDER: Self = Self { term: 0, role: Role::Order };

    /// One of the main term's lengthscales.
    pub fn lengthscale(slot: usize) -> Self {
        Self { term: 0, role: Role::Lengthscale(slot) }
    }

    /// Which of the main term's lengthscales this is, if any.
    pub fn slot(self) -> Option<usize> {
        if let (0, Role::Lengthscale(slot)) = (self.term, self.role) { Some(slot) } else { None }
    }
}

impl Covariance {
    pub fn of(main: Correlation, nugget: f64) -> Self {
        Self { main, added: Vec::new(), nugget }
    }

    /// One kernel on one input. The Brownian kernels ignore `lengthscale`.
    pub fn along(kernel: Kernel, lengthscale: f64, nugget: f64) -> Self {
        Self::of(Correlation::along(kernel, lengthscale), nugget)
    }

    /// Each term's variance and form, the main one first.
    pub fn terms(&self) -> impl Iterator<Item = (f64, &dyn Part)> {
        [(1.0, &self.main as &dyn Part)]
            .into_iter()
            .chain(self.added.iter().map(|term| (term.variance, term.form.part())))
    }

    /// A copy of each term's form.
    pub fn forms(&self) -> impl Iterator<Item = Form> {
        [Form::Kernel(self.main.clone())].into_iter().chain(self.added.iter().map(|term| term.form.clone()))
    }

    /// The number of the term that is a trend, if there is one.
    pub fn trend(&self) -> Option<usize> {
        self.added.iter().position(|term| matches!(term.form, Form::Trend(_))).map(|added| added + 1)
    }

    /// The variance of the offsets that places have, as a multiple of σ².
    pub fn offsets(&self) -> Option<f64> {
        self.added.iter().find(|term| matches!(term.form, Form::Offsets(_))).map(|term| term.variance)
    }

    /// The period of each season.
    pub fn periods(&self) -> Vec<f64> {
        let period = |term: &Term| if let Form::Season(season) = &term.form { Some(season.period) } else { None };
        self.added.iter().filter_map(period).collect()
    }

    /// Whether the two have the same Markov structure, and so can share a pass.
    pub fn is_like(&self, other: &Self) -> bool {
        let structure = |(_, part): (f64, &dyn Part)| part.states();
        let is_same_kind = |(a, b): (&Term, &Term)| std::mem::discriminant(&a.form) == std::mem::discriminant(&b.form);
        self.main.kernel == other.main.kernel
            && self.terms().map(structure).eq(other.terms().map(structure))
            && self.added.iter().zip(&other.added).all(is_same_kind)
    }

    /// Each term's variance and kernel, if all are kernels.
    pub fn correlations(&self) -> Option<Vec<(f64, &Correlation)>> {
        let added = self.added.iter().map(|term| Some((term.variance, term.form.correlation()?)));
        [Some((1.0, &self.main))].into_iter().chain(added).collect()
    }

    fn visit(&mut self, mut visitor: impl FnMut(Parameter, &mut f64)) {
        self.main.visit(&mut |role, value| visitor(Parameter { term: 0, role }, value));
        for (term, added) in (1..).zip(&mut self.added) {
            visitor(Parameter { term, role: Role::Variance }, &mut added.variance);
            added.form.part_mut().visit(&mut |role, value| visitor(Parameter { term, role }, value));
        }
        visitor(Parameter::NUGGET, &mut self.nugget);
    }

    /// Every parameter, with its value.
    pub fn parameters(&self) -> Vec<(Parameter, f64)> {
        let mut all = Vec::with_capacity(4 * (1 + self.added.len()));
        self.clone().visit(|parameter, value| all.push((parameter, *value)));
        all
    }

    /// The values of some parameters; NaN for one that this covariance lacks.
    pub fn values(&self, parameters: &[Parameter]) -> Vec<f64> {
        let all = self.parameters();
        parameters.iter().map(|wanted| all.iter().find(|own| own.0 == *wanted).map_or(f64::NAN, |own| own.1)).collect()
    }

    /// The same with some parameters changed: number `i` of them to `value(i)`.
    pub fn with_each(&self, parameters: &[Parameter], value: impl Fn(usize) -> f64) -> Self {
        let mut changed = self.clone();
        changed.visit(|parameter, own| {
            if let Some(index) = parameters.iter().position(|&wanted| wanted == parameter) {
                *own = value(index);
            }
        });
        changed
    }

    pub fn with(&self, parameter: Parameter, value: f64) -> Self {
        self.with_each(&[parameter], |_| value)
    }

    /// For the inputs in another order. A single lengthscale stands for them all.
    pub fn with_inputs(&self, order: &[usize]) -> Self {
        let mut moved = self.clone();
        let added = moved.added.iter_mut().filter_map(|term| match &mut term.form {
            Form::Kernel(own) | Form::Offsets(Offsets(own)) => Some(own),
            _ => None,
        });
        added.chain([&mut moved.main]).for_each(|own| own.lengthscales = reordered(&own.lengthscales, order));
        moved
    }

    pub fn with_nugget(&self, nugget: f64) -> Self {
        Self { nugget, ..self.clone() }
    }

    pub fn with_lengthscale(&self, slot: usize, lengthscale: f64) -> Self {
        self.with(Parameter::lengthscale(slot), lengthscale)
    }

    /// With all the main term's lengthscales replaced.
    pub fn with_lengthscales(&self, lengthscales: Vec<f64>) -> Self {
        Self { main: Correlation { lengthscales, ..self.main }, added: self.added.clone(), nugget: self.nugget }
    }
}
