//! The figures of the two papers, as settings.

use crate::settings::Context::{self, LengthscaleView, MapView, ScaleView};
use crate::settings::{Flags, Settings};

/// A view and its settings.
#[derive(Clone, Copy)]
pub struct Preset {
    pub context: Context,
    /// Names and values, apart by spaces.
    pub flags: &'static str,
}

impl Preset {
    pub fn flags(self) -> Flags {
        let words: Vec<&'static str> = self.flags.split_whitespace().collect();
        words.chunks(2).map(|pair| (pair[0], vec![pair[1].to_string()])).collect()
    }

    pub fn settings(self) -> Result<Settings, String> {
        Settings::new(self.context).with_flags(&self.flags())
    }
}

pub struct Figure {
    /// The paper's first author, and the figure's number there.
    pub name: &'static str,
    pub about: &'static str,
    pub preset: Preset,
}

const fn figure(name: &'static str, about: &'static str, context: Context, flags: &'static str) -> Figure {
    Figure { name, about, preset: Preset { context, flags } }
}

pub const FIGURES: [Figure; 12] = [
    figure(
        "naslidnyk-1",
        "Bands at σ² = 1, by CV and by ML, on a rough truth",
        ScaleView,
        "smoothness 0.2 n 10 compare scale=none,cv,ml panel 1",
    ),
    figure(
        "naslidnyk-2",
        "The same on a smooth truth",
        ScaleView,
        "smoothness 1.5 n 10 seed 2 compare scale=none,cv,ml panel 1",
    ),
    figure("naslidnyk-3", "The rates of ML, CV and ICV against smoothness", MapView, "scale cv smoothness 1.3 panel 5"),
    figure("naslidnyk-4", "The same, marked where only ICV keeps up", MapView, "scale icv smoothness 1.8 panel 5"),
    figure("naslidnyk-5", "σ² against N over 100 rough paths", ScaleView, "page 4 compare smoothness=0.2,0.5,0.8"),
    figure(
        "naslidnyk-6",
        "The same over smooth paths, where CV and ML part",
        ScaleView,
        "page 4 compare smoothness=1.3,1.7,2.5",
    ),
    figure(
        "naslidnyk-7",
        "The same for sums of kernels, under Matérn 1/2",
        ScaleView,
        "truth kernels kernel matern12 page 4 compare smoothness=0.25,0.5,1.5",
    ),
    figure(
        "naslidnyk-8",
        "The same under Matérn 3/2",
        ScaleView,
        "truth kernels kernel matern32 page 4 compare smoothness=0.5,1.5,2.5",
    ),
    figure(
        "karvonen-1",
        "Matérn 3/2 kernels and draws, at three λ",
        LengthscaleView,
        "kernel matern32 page 3 compare lengthscale=0.2,1,5",
    ),
    figure(
        "karvonen-2",
        "The objective for three data vectors",
        LengthscaleView,
        "panel 3 compare epsilon=0.1,0.001,0 overlay yes",
    ),
    figure(
        "karvonen-3",
        "The mean at λ = 1, 10 and 100 on constant data",
        LengthscaleView,
        "kernel matern32 points -1:1,0:1,1:1 span -5,5 compare lengthscale=1,10,100 overlay yes",
    ),
    figure(
        "karvonen-4",
        "The estimate of λ against the noise",
        LengthscaleView,
        "page 4 compare epsilon=1,0.5,0.1,0.05 overlay yes",
    ),
];
