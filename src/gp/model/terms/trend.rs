//! A level and a slope that both wander: f = B + ∫(a + b), for Brownian B, a constant slope a and a slope b that
//! forgets its past in time τ (Ornstein-Uhlenbeck). It is 0 at the start, so an integrated-out mean gives its level.

use super::part::{Lanes, Part, Role, Transition};
use super::poisson::poisson;
use crate::numeric::pack::Pack;
use crate::numeric::vectorised;

/// The term's variance is that of the rise of a·t in one `unit` of time. The others are multiples of it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Trend {
    pub unit: f64,
    /// The variance of B's rise in a unit.
    pub wander: f64,
    /// The variance of b, times unit².
    pub bend: f64,
    /// τ.
    pub memory: f64,
}

impl Trend {
    pub const WANDER: Role = Role::Own("wander");
    pub const BEND: Role = Role::Own("bend");

    /// A straight line.
    pub fn steady(unit: f64) -> Self {
        Self { unit, wander: 0.0, bend: 0.0, memory: unit }
    }

    pub fn is_steady(&self) -> bool {
        self.wander == 0.0 && self.bend == 0.0
    }
}

vectorised! {
    /// The state is (f, b, a), with time in units. With u = gap/τ and m = 1 − e⁻ᵘ, b adds to Q its variance times
    /// τ²·(2u − 2m − m²), τ·m² and m·(2 − m).
    fn step(variance: Lanes, [wander, bend, memory]: [Lanes; 3], gap: f64, transition: &mut Transition) {
        let (f, b, a) = (transition.decays.len(), transition.decays.len() + 1, transition.decays.len() + 2);
        let (u, bend) = (Pack::splat(gap) / memory, variance * bend);
        let (exactly, more) = poisson(u.choose(1e3, u, Pack::splat(1e3)), 1);
        let lost = more[0];
        // For small m the first cancels, and is 2·Σ mᵏ/k from k = 3.
        let mut series = Pack::ZERO;
        for k in (3..16).rev() {
            series = series * lost + 2.0 / f64::from(k);
        }
        let integrated = lost.choose(0.07, series * lost * lost * lost, (u - lost) * 2.0 - lost * lost);
        transition.decays.extend([Pack::ONE, exactly[0], Pack::ONE]);
        transition.shears.extend([(f, b, memory * lost), (f, a, Pack::splat(gap))]);
        transition.noise.extend([
            (f, f, variance * wander * gap + bend * memory * memory * integrated),
            (b, f, bend * memory * lost * lost),
            (b, b, bend * lost * (Pack::splat(2.0) - lost)),
        ]);
    }
}

impl Part for Trend {
    fn kind(&self) -> String {
        "trend".into()
    }

    fn title(&self) -> String {
        "trend".into()
    }

    fn visit(&mut self, visitor: &mut dyn FnMut(Role, &mut f64)) {
        visitor(Self::WANDER, &mut self.wander);
        visitor(Self::BEND, &mut self.bend);
        visitor(Role::Lengthscale(0), &mut self.memory);
    }

    fn states(&self) -> Option<usize> {
        Some(3)
    }

    fn step(&self, variance: Lanes, own: &[Lanes], gap: Option<f64>, transition: &mut Transition) {
        let Some(gap) = gap else {
            let f = transition.decays.len();
            transition.decays.extend([Pack::ZERO; 3]);
            return transition.noise.extend([(f + 1, f + 1, variance * own[1]), (f + 2, f + 2, variance)]);
        };
        step(variance, [own[0], own[1], own[2] / self.unit], gap / self.unit, transition);
    }

    fn between(&self, s: f64, t: f64) -> Option<f64> {
        // Half the variance of ∫b over a time.
        let half =
            |time: f64| (self.memory / self.unit).powi(2) * (time / self.memory + (-time / self.memory).exp_m1());
        let bent = half(s) + half(t) - half((s - t).abs());
        Some(s * t / (self.unit * self.unit) + self.wander * s.min(t) / self.unit + self.bend * bent)
    }
}
