//! The tour: live scenes, each with what to see in it and a key to try.

use crate::figure::{Height, Layout};
use crate::settings::{Context, Settings};

pub struct Scene {
    pub title: &'static str,
    pub text: &'static str,
    pub key: &'static str,
    pub effect: &'static str,
    pub context: Context,
    /// Settings and values, apart by spaces.
    flags: &'static str,
}

impl Scene {
    /// A scene that quotes coverages needs the table, even on a small screen.
    pub fn compact_layout(&self) -> Option<Layout> {
        self.flags.contains("matched").then(|| vec![(1, vec![(1, Height::Share(1)), (4, Height::Rows(8))])])
    }

    pub fn settings(&self) -> Result<Settings, String> {
        let words: Vec<&str> = self.flags.split_whitespace().collect();
        Settings::new(self.context)
            .with_flags(&words.chunks(2).map(|pair| (pair[0], vec![pair[1].to_string()])).collect::<Vec<_>>())
    }
}

pub const SCENES: [Scene; 13] = [
    Scene {
        title: "What a band claims",
        text: "A Gaussian process sees only the dots. Its grey band claims to hold 95% of the true curve between them. Here the truth is Brownian motion, just as the prior assumes, and the claim holds.",
        key: "r",
        effect: "draws another truth",
        context: Context::ScaleView,
        flags: "smoothness 0.5 n 16 scale none seed 3",
    },
    Scene {
        title: "A rougher truth",
        text: "The same band on a rougher truth is far too narrow, and holds under two thirds of it. More data make this worse, because the band shrinks faster than the error.",
        key: "↑",
        effect: "doubles the data",
        context: Context::ScaleView,
        flags: "smoothness 0.2 n 16 scale none seed 3",
    },
    Scene {
        title: "A smoother truth",
        text: "On a smooth truth the band holds everything, but it is many times too wide. An unscaled band depends only on where the data are, never on what they say.",
        key: "←",
        effect: "roughens the truth",
        context: Context::ScaleView,
        flags: "smoothness 0.9 n 16 scale none seed 3",
    },
    Scene {
        title: "Estimating the scale",
        text: "Multiply the variance by a σ² estimated from the data, by maximum likelihood (ML) or cross-validation (CV). On this rough truth σ² grows with N just fast enough. The band now shrinks at the right rate, though it stays too narrow.",
        key: "e",
        effect: "changes the estimator",
        context: Context::ScaleView,
        flags: "smoothness 0.2 n 16 scale ml seed 3",
    },
    Scene {
        title: "ML gives up",
        text: "Past smoothness 1, ML's σ² can fall no faster than 1/N, so its band gets ever too wide. CV predicts each point from both sides, and keeps up.",
        key: "v",
        effect: "shows what each one measures",
        context: Context::ScaleView,
        flags: "smoothness 1.3 n 256 scale ml",
    },
    Scene {
        title: "Then CV does",
        text: "Past smoothness 3/2 CV falls behind too: the last point has one neighbour, and its miss swamps the rest. Interior CV (ICV) leaves the ends out, and lasts to 2.",
        key: "3",
        effect: "opens the map of all three",
        context: Context::ScaleView,
        flags: "smoothness 1.85 n 4096 scale cv",
    },
    Scene {
        title: "The right size",
        text: "The right rate is not the right size: here CV's band holds about 83%, not 95%. The matched band, gpscope's own addition, reads the smoothness from the data and holds close to 95%.",
        key: "→",
        effect: "tries it on smoother truths",
        context: Context::ScaleView,
        flags: "smoothness 0.2 n 1024 scale matched seed 4",
    },
    Scene {
        title: "Constant data",
        text: "Now σ² is fixed, and the lengthscale λ is estimated by the lowest point of the objective. Three equal values look harmless. But the objective keeps falling as λ grows.",
        key: "→",
        effect: "raises λ",
        context: Context::LengthscaleView,
        flags: "data constant",
    },
    Scene {
        title: "The collapse",
        text: "Raise one value by a millionth and the estimate is about 1,400. The band has all but vanished, far from the data too. With the values equal the estimate is infinite, and the model is certain of everything.",
        key: "[",
        effect: "shrinks that difference",
        context: Context::LengthscaleView,
        flags: "data nearly-constant lengthscale estimate",
    },
    Scene {
        title: "What does not help",
        text: "Cross-validation, an estimated mean and an estimated scale all collapse the same way. A bound on λ stops it, but then the bound is the estimate.",
        key: "m",
        effect: "applies the next remedy",
        context: Context::LengthscaleView,
        flags: "data constant lengthscale estimate criterion cv panel 2",
    },
    Scene {
        title: "What does",
        text: "A sound method answers a tiny change ε in the data with a tiny change in its prediction. Without a remedy the change stays large however small ε is. With a nugget, which allows for noise, it falls with ε.",
        key: "m",
        effect: "tries a prior on λ",
        context: Context::LengthscaleView,
        flags: "data constant lengthscale estimate nugget 1e-4 page 2",
    },
    Scene {
        title: "Conditioning",
        text: "Long lengthscales make the covariance matrix nearly singular. Past a condition number of 10¹⁶ a float64 Cholesky fails or returns noise, which many packages hide with jitter. The exact curve comes from arbitrary precision.",
        key: "p",
        effect: "changes the kernel",
        context: Context::LengthscaleView,
        flags: "data wave n 6 kernel gaussian panel 4",
    },
    Scene {
        title: "Your own file",
        text: "Real data have no known truth, so each point is left out and predicted in turn, and the misses are tested. Run gpscope data.csv for this view of a file, or gpscope fit data.csv for the verdict alone.",
        key: "d",
        effect: "changes the data",
        context: Context::DataView,
        flags: "",
    },
];
