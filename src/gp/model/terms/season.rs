//! A cycle whose shape may change: Σ aⱼ·cos jωt + bⱼ·sin jωt, where each coefficient forgets its past in time τ.
//!
//! Its kernel is e^(−|d|/τ)·Σ wⱼ·cos jωd, with weights wⱼ ∝ j^(−falloff) that add up to 1.

use std::f64::consts::TAU;

use super::part::{LANES, Lanes, Part, Role, Transition};
use super::poisson::poisson;
use crate::numeric::pack::{Pack, decay};
use crate::numeric::vectorised;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Season {
    pub period: f64,
    pub harmonics: usize,
    pub falloff: f64,
    /// τ.
    pub memory: f64,
}

impl Season {
    pub const PERIOD: Role = Role::Own("period");
    pub const FALLOFF: Role = Role::Own("falloff");
    /// Each costs two states, and time goes with their square.
    pub const MOST_HARMONICS: usize = 12;
}

vectorised! {
    fn step(variance: Lanes, falloff: Lanes, u: Lanes, harmonics: usize, transition: &mut Transition) {
        let (mut weights, mut total) = ([Pack::ZERO; Season::MOST_HARMONICS], Pack::ZERO);
        for (j, weight) in (1..).zip(&mut weights[..harmonics]) {
            *weight = (falloff * f64::from(j).ln()).map(decay);
            total = total + *weight;
        }
        let (exactly, more) = poisson(u.choose(1e3, u, Pack::splat(1e3)), 1);
        let renewed = variance * more[0] * (exactly[0] + 1.0) / total;
        for weight in weights[..harmonics].iter().flat_map(|weight| [weight; 2]) {
            transition.noise.push((transition.decays.len(), transition.decays.len(), renewed * *weight));
            transition.decays.push(exactly[0]);
        }
    }
}

vectorised! {
    fn load(periods: Lanes, time: f64, weights: &mut [Lanes]) {
        let turned = |period: f64| (TAU * (time / period).fract()).sin_cos();
        let first = turned(periods.0[0]);
        let (mut sin, mut cos) = (Pack::splat(first.0), Pack::splat(first.1));
        for lane in (1..LANES).filter(|&lane| periods.0[lane] != periods.0[0]) {
            (sin.0[lane], cos.0[lane]) = turned(periods.0[lane]);
        }
        let mut harmonic = [cos, sin];
        for pair in weights.as_chunks_mut().0 {
            *pair = harmonic;
            harmonic = [harmonic[0] * cos - harmonic[1] * sin, harmonic[1] * cos + harmonic[0] * sin];
        }
    }
}

impl Part for Season {
    fn kind(&self) -> String {
        "season".into()
    }

    fn title(&self) -> String {
        "season".into()
    }

    fn visit(&mut self, visitor: &mut dyn FnMut(Role, &mut f64)) {
        visitor(Self::PERIOD, &mut self.period);
        visitor(Self::FALLOFF, &mut self.falloff);
        visitor(Role::Lengthscale(0), &mut self.memory);
    }

    fn states(&self) -> Option<usize> {
        Some(2 * self.harmonics)
    }

    fn step(&self, variance: Lanes, own: &[Lanes], gap: Option<f64>, transition: &mut Transition) {
        step(variance, own[1], Pack::splat(gap.unwrap_or(f64::INFINITY)) / own[2], self.harmonics, transition);
    }

    fn mixes_states(&self) -> bool {
        false
    }

    fn load(&self, own: &[Lanes], time: f64, weights: &mut [Lanes]) {
        load(own[0], time, weights);
    }

    fn between(&self, s: f64, t: f64) -> Option<f64> {
        let weights = || (1..=self.harmonics).map(|j| (j as f64, (j as f64).powf(-self.falloff)));
        let waves: f64 = weights().map(|(j, weight)| weight * (TAU * j * (s - t) / self.period).cos()).sum();
        Some((-(s - t).abs() / self.memory).exp() * waves / weights().map(|own| own.1).sum::<f64>())
    }
}
