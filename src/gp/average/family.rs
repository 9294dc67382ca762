//! A covariance with a prior on each parameter that is open: a normal on its logarithm, in the data's own scales.
//!
//! σ² is integrated out, so only the ratios of variances matter. Each has a prior of its own, the main term's too, and
//! a parameter is the ratio of two. The medians for series were set on forecasting competitions; see docs/forecasts.md.

use crate::gp::data::Spacing;
use crate::gp::estimate::float_nugget;
use crate::gp::model::terms::{Season, Trend};
use crate::gp::model::{Form, Parameter, Process, Role, Transform};
use crate::gp::{Covariance, Model, Response};
use crate::numeric::stats::{normal_quantile, normal_tail};
use crate::numeric::wide::Wide;

const MOST_NUGGET: f64 = 100.0;

/// The median of a parameter and the sd of its logarithm.
type LogNormal = (f64, f64);

#[derive(Clone, Debug)]
struct Belief {
    centre: f64,
    sd: f64,
    /// The coordinate of the variance that this one is measured against.
    over: Option<usize>,
    /// Whether the logarithm is instead spread evenly within `sd` of the centre.
    is_even: bool,
}

impl Belief {
    /// The logarithm at a standard normal coordinate.
    fn at(&self, z: f64) -> f64 {
        self.centre + self.sd * if self.is_even { 1.0 - 2.0 * normal_tail(z) } else { z }
    }

    fn slope(&self, z: f64) -> f64 {
        self.sd * if self.is_even { 2.0 * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt() } else { 1.0 }
    }

    /// The coordinate of a logarithm, or the nearest that is not far out.
    fn coordinate(&self, log: f64) -> f64 {
        let z = (log - self.centre) / self.sd;
        if self.is_even { normal_quantile(((z + 1.0) / 2.0).clamp(0.05, 0.95)) } else { z.clamp(-3.0, 3.0) }
    }
}

/// A point has a standard normal coordinate for each free parameter, then one for the main term's variance, and one
/// that picks the transform.
#[derive(Clone, Debug)]
pub struct Family {
    base: Covariance,
    free: Vec<Parameter>,
    beliefs: Vec<Belief>,
    pub transforms: Vec<Transform>,
    model: Model,
}

/// The time in which a trend's priors are stated: a step, or a stretch of a series that has very many.
pub fn time_unit(response: &Response) -> f64 {
    const MOST_UNITS: f64 = 1000.0;
    let spacing = response.timed.spacing(0);
    spacing.median.max(spacing.span / MOST_UNITS)
}

/// What the priors are scaled by.
struct Setting<'a> {
    /// Along each input, on the clock.
    spacings: Vec<Spacing>,
    unit: f64,
    base: &'a Covariance,
    /// How well each season's period is known, as the sd of its logarithm.
    doubts: &'a [f64],
}

impl Setting<'_> {
    /// Whether other terms carry the long run, and leave the main kernel only the short.
    fn is_structural(&self) -> bool {
        self.base.correlations().is_none()
    }

    /// Variances are in units of about that of one step's surprise.
    fn main_variance(&self) -> LogNormal {
        if self.is_structural() { (0.2, 1.5) } else { (1.0, 0.5) }
    }

    fn of_kernel(&self, Parameter { term, role }: Parameter) -> Option<LogNormal> {
        let (spacing, breadth) = (|slot: usize| self.spacings[slot], (self.spacings.len() as f64).sqrt());
        Some(match role {
            Role::Nugget if self.is_structural() => (0.3, 1.5),
            Role::Nugget => (1e-3, 4.0),
            Role::Variance => (0.05, 2.5),
            Role::Lengthscale(0) if self.base.trend().is_some() => (4.0 * self.unit, 1.4),
            Role::Lengthscale(slot) if term > 0 => (3.0 * spacing(slot).median, 2.0),
            Role::Lengthscale(slot) if self.base.added.len() > usize::from(self.base.offsets().is_some()) => {
                (spacing(slot).span / 10.0, 2.0)
            }
            // Among several inputs some hardly matter, and their λ must be able to go far out.
            Role::Lengthscale(slot) if breadth > 1.0 => (1.5 * breadth * spacing(slot).span, 2.2),
            Role::Lengthscale(slot) => (spacing(slot).span, 1.7),
            Role::Order | Role::Own(_) => return None,
        })
    }

    fn of_trend(&self, trend: &Trend, role: Role) -> Option<LogNormal> {
        Some(match role {
            Role::Variance => (0.06, 2.0),
            _ if trend.is_steady() => return None,
            Trend::WANDER => (0.08, 1.6),
            Trend::BEND => (0.003, 1.8),
            // A slope lasts for a good part of a long series. In a short one it is more often a passing rise.
            _ => (self.spacings[0].span * (self.spacings[0].span / (200.0 * self.unit)).min(0.3), 1.0),
        })
    }

    fn of_season(&self, season: &Season, Parameter { term, role }: Parameter) -> Option<LogNormal> {
        let earlier = self.base.added[..term - 1].iter().filter(|own| matches!(own.form, Form::Season(_))).count();
        match role {
            Role::Variance => Some((4.0, 2.5)),
            Season::PERIOD => Some((season.period, self.doubts[earlier])).filter(|prior| prior.1 > 0.0),
            Season::FALLOFF => (season.harmonics > 1).then_some((1.0, 0.6)),
            _ => Some((100.0 * season.period, 1.2)),
        }
    }

    /// `None` for a parameter that stays as it is.
    fn prior(&self, parameter: Parameter, model: &Model) -> Option<LogNormal> {
        match parameter.term.checked_sub(1).map(|added| &self.base.added[added].form) {
            Some(Form::Trend(trend)) => self.of_trend(trend, parameter.role),
            Some(Form::Season(season)) => self.of_season(season, parameter),
            _ if parameter.role == Role::Nugget && model.nugget.is_some() => None,
            _ if !matches!(parameter.role, Role::Lengthscale(_)) => self.of_kernel(parameter),
            _ if model.lengthscales.is_some() => None,
            _ => self.of_kernel(parameter).map(|(median, sd)| {
                let median = model.prior.map_or(median, |prior| prior.log_centre().exp());
                (median.min(model.max_lengthscale.unwrap_or(f64::INFINITY) / 2.0), sd)
            }),
        }
    }
}

impl Family {
    /// `doubts` has the sd of the logarithm of each season's period, which is 0 if it is known.
    pub fn new(
        response: &Response,
        model: &Model,
        base: Covariance,
        doubts: &[f64],
        transforms: Vec<Transform>,
    ) -> Self {
        let spacings = (0..response.data.inputs()).map(|input| response.timed.spacing(input)).collect();
        let setting = Setting { spacings, unit: time_unit(response), base: &base, doubts };
        let open = |(parameter, _): (Parameter, f64)| Some((parameter, setting.prior(parameter, model)?));
        let (free, priors): (Vec<Parameter>, Vec<LogNormal>) = base.parameters().into_iter().filter_map(open).unzip();
        let belief = |(parameter, (median, sd)): (&Parameter, LogNormal)| {
            let over = match parameter.role {
                Role::Variance | Role::Nugget => Some(free.len()),
                Trend::WANDER | Trend::BEND => {
                    free.iter().position(|own| *own == Parameter { role: Role::Variance, ..*parameter })
                }
                _ => None,
            };
            if parameter.role == Role::Nugget && response.data.inputs() > 1 {
                // Runs may be exact or all noise, so any nugget that f64 resolves is as likely as another.
                let (low, high) = (float_nugget(response.len()).ln(), MOST_NUGGET.ln());
                return Belief { centre: (low + high) / 2.0, sd: (high - low) / 2.0, over: None, is_even: true };
            }
            Belief { centre: median.ln(), sd, over, is_even: false }
        };
        let (median, sd) = setting.main_variance();
        let beliefs = free
            .iter()
            .zip(priors)
            .map(belief)
            .chain([Belief { centre: median.ln(), sd, over: None, is_even: false }])
            .collect();
        Self { base, free, beliefs, transforms, model: model.clone() }
    }

    pub fn dimensions(&self) -> usize {
        self.beliefs.len() + 1
    }

    /// The coordinate of a parameter, if it is free.
    pub fn coordinate(&self, role: Role) -> Option<usize> {
        self.free.iter().position(|own| own.role == role)
    }

    pub fn covariance(&self, point: &[f64]) -> Covariance {
        let own = |index: usize| self.beliefs[index].at(point[index]);
        self.base.with_each(&self.free, |index| (own(index) - self.beliefs[index].over.map_or(0.0, own)).exp())
    }

    pub fn free(&self) -> &[Parameter] {
        &self.free
    }

    /// A point near the covariance that the family was made from.
    pub fn start(&self) -> Vec<f64> {
        let mut point: Vec<f64> = self
            .base
            .values(&self.free)
            .iter()
            .zip(&self.beliefs)
            .map(|(own, belief)| belief.coordinate(own.ln()))
            .collect();
        point.resize(self.dimensions(), 0.0);
        point
    }

    /// A gradient in the logarithms of the free parameters, as one in the coordinates.
    pub fn chain(&self, point: &[f64], gradient: &[f64]) -> Vec<f64> {
        let mut chained = vec![0.0; point.len()];
        for (index, (belief, slope)) in self.beliefs.iter().zip(gradient).enumerate() {
            chained[index] += slope * belief.slope(point[index]);
            belief.over.into_iter().for_each(|over| chained[over] -= slope * self.beliefs[over].slope(point[over]));
        }
        chained
    }

    /// Which of the transforms a point has. They are equally likely beforehand.
    pub fn transform(&self, point: &[f64]) -> usize {
        let count = self.transforms.len();
        ((normal_tail(point[self.beliefs.len()]) * count as f64) as usize).min(count - 1)
    }

    /// σ² is left at 1.
    pub fn process(&self, point: &[f64]) -> Process {
        let (transform, covariance) = (self.transforms[self.transform(point)], self.covariance(point));
        Process { transform, mean: self.model.mean, covariance, scale: Wide::ONE }
    }

    /// What the user's own bound and prior on λ add to a point's log density. The objective holds that prior as a
    /// density of λ, so it needs the Jacobian, and replaces the one here.
    pub fn adjustment(&self, point: &[f64]) -> f64 {
        let is_kernel = |term: usize| term == 0 || self.base.added[term - 1].form.correlation().is_some();
        let of = |(index, parameter): (usize, &Parameter)| {
            let log = self.beliefs[index].at(point[index]);
            match parameter.role {
                Role::Lengthscale(_) if !is_kernel(parameter.term) => 0.0,
                Role::Lengthscale(_) if self.model.max_lengthscale.is_some_and(|bound| log > bound.ln()) => {
                    f64::NEG_INFINITY
                }
                Role::Lengthscale(_) if self.model.prior.is_some() => log + point[index].powi(2) / 2.0,
                _ => 0.0,
            }
        };
        self.free.iter().enumerate().map(of).sum()
    }

    /// The mean of those points that have the commonest transform.
    pub fn centre(&self, points: &[Vec<f64>]) -> Vec<f64> {
        let with = |transform: usize| points.iter().filter(move |point| self.transform(point) == transform);
        let commonest = (0..self.transforms.len()).rev().max_by_key(|&transform| with(transform).count()).unwrap_or(0);
        let mean =
            |index: usize| with(commonest).map(|point| point[index]).sum::<f64>() / with(commonest).count() as f64;
        (0..self.dimensions()).map(mean).collect()
    }
}
