//! The tour: live scenes that each bring in one thing, with a key to try.

use super::figures::Preset;
use crate::figure::{PanelHeight, Role, Screen, side_by_side};
use crate::settings::Context::{self, DataView, LengthscaleView, MapView, ScaleView};
use crate::settings::Settings;

pub struct Scene {
    pub title: &'static str,
    pub text: &'static str,
    pub key: &'static str,
    pub effect: &'static str,
    pub preset: Preset,
    /// The view's panels that are shown, side by side, each with a title if its own has a word not yet explained.
    /// With none, the view is left as it is.
    panels: &'static [(usize, &'static str)],
    /// The labels that the header keeps.
    header: &'static [&'static str],
    /// The names of the layers that are not yet explained, and "note" if the panels' notes are not.
    hidden: &'static [&'static str],
}

impl Scene {
    /// Leaves out of a screen what this scene has not explained, unless the user has gone elsewhere.
    pub fn dress(&self, screen: &mut Screen, settings: &Settings) {
        let is_here = |own: &Settings| {
            (own.context, own.page, own.panel, &own.comparison)
                == (settings.context, settings.page, settings.panel, &settings.comparison)
        };
        let Some(own) = self.preset.settings().ok().filter(is_here) else { return };
        // A setting that a key has changed is shown too, or the picture would change for no reason in sight.
        let is_changed = |label: &str| label == "seed" && own.seed != settings.seed;
        screen
            .header
            .retain(|(label, _)| self.header.contains(&label.as_str()) || is_changed(label) || label == "pinned");
        for panel in &mut screen.panels {
            if self.hidden.contains(&"note") {
                panel.note.clear();
            }
            let Some(chart) = panel.as_chart_mut() else { continue };
            let is_hidden = |name: &str, role: Role| {
                self.hidden.contains(&name) || (role == Role::Float && self.hidden.contains(&"float64"))
            };
            chart.layers.retain(|layer| !is_hidden(&layer.name, layer.role));
            // With nothing to tell it from, a curve needs no name.
            if chart.legend().count() == 1 {
                chart.layers.iter_mut().for_each(|layer| layer.listed = false);
            }
        }
        for &(index, title) in self.panels.iter().filter(|panel| !panel.1.is_empty()) {
            screen.panels.get_mut(index).into_iter().for_each(|panel| panel.title = title.into());
        }
        if !self.panels.is_empty() {
            screen.compact = side_by_side(self.panels.iter().map(|panel| panel.0));
            // A table needs its width, so it goes below its chart.
            if let [(chart, _), (table @ 1, _)] = *self.panels
                && own.context == LengthscaleView
            {
                screen.compact = vec![(1, vec![(chart, PanelHeight::Share(1)), (table, PanelHeight::Rows(11))])];
            }
            if let [(chart, _), (table, _)] = *self.panels
                && own.context == DataView
            {
                screen.compact =
                    vec![(2, vec![(chart, PanelHeight::Share(1))]), (1, vec![(table, PanelHeight::Share(1))])];
            }
            screen.wide = screen.compact.clone();
        }
    }
}

const fn preset(context: Context, flags: &'static str) -> Preset {
    Preset { context, flags }
}

const PARTS: &[&str] = &["draws", "float64", "data fit", "log det", "note"];

pub const SCENES: [Scene; 22] = [
    Scene {
        title: "A curve and some points",
        text: "The thin line is the truth: a curve that we would like to know. All that we are given are the data, its values at N points.",
        key: "r",
        effect: "draws another truth",
        preset: preset(ScaleView, "smoothness 0.5 n 8 scale none seed 3"),
        panels: &[(0, "What we know")],
        header: &["N"],
        hidden: &["95% band", "mean", "outside", "close-up", "note"],
    },
    Scene {
        title: "A guess",
        text: "A Gaussian process guesses the curve from the data alone. Its guess is called the mean, and here it joins the dots.",
        key: "↑",
        effect: "doubles the data",
        preset: preset(ScaleView, "smoothness 0.5 n 8 scale none seed 3"),
        panels: &[(0, "What we guess")],
        header: &["N"],
        hidden: &["truth", "95% band", "outside", "close-up", "note"],
    },
    Scene {
        title: "What a band claims",
        text: "It also draws a band that claims to hold 95% of the truth. The width comes from its prior, an assumption about how rough curves are. Here the prior is right, and little of the truth is outside.",
        key: "r",
        effect: "draws another truth",
        preset: preset(ScaleView, "smoothness 0.5 n 8 scale none seed 3"),
        panels: &[(0, "What we claim")],
        header: &["N"],
        hidden: &["close-up"],
    },
    Scene {
        title: "A rougher truth",
        text: "The prior assumes a smoothness of 0.5. On a rougher truth the same band holds under two thirds of it, and more data make that worse.",
        key: "↑",
        effect: "doubles the data",
        preset: preset(ScaleView, "smoothness 0.2 n 8 scale none seed 3"),
        panels: &[(0, "What we claim")],
        header: &["smoothness", "N"],
        hidden: &["mean", "close-up"],
    },
    Scene {
        title: "A smoother truth",
        text: "On a smooth truth the band holds everything, but it is many times too wide. It depends only on where the data are, never on what they say.",
        key: "←",
        effect: "roughens the truth",
        preset: preset(ScaleView, "smoothness 0.9 n 8 scale none seed 3"),
        panels: &[(0, "What we claim")],
        header: &["smoothness", "N"],
        hidden: &["mean", "close-up"],
    },
    Scene {
        title: "A closer look",
        text: "The close-up shows the error, the truth less the mean, over a few gaps. As N rises both the error and the band shrink. A band has the right rate if it shrinks as fast as the error; this one is faster.",
        key: "↑",
        effect: "doubles the data",
        preset: preset(ScaleView, "smoothness 0.2 n 8 scale none seed 3"),
        panels: &[(0, "What we claim"), (1, "")],
        header: &["smoothness", "N"],
        hidden: &["ML", "CV", "ICV"],
    },
    Scene {
        title: "Estimating the scale",
        text: "The repair is to multiply the band's variance by a scale, σ², that an estimator takes from the data. Maximum likelihood (ML) predicts each point from those before it, and sets σ² by the misses.",
        key: "→",
        effect: "smooths the truth",
        preset: preset(ScaleView, "smoothness 0.2 n 8 seed 3 compare scale=none,ml panel 1"),
        panels: &[],
        header: &["smoothness", "N"],
        hidden: &["mean"],
    },
    Scene {
        title: "Cross-validation",
        text: "Cross-validation (CV) predicts each point from both sides instead. On a truth this smooth both bands are too wide, but CV's is much the closer, and it keeps the right rate.",
        key: "↑",
        effect: "doubles the data",
        preset: preset(ScaleView, "smoothness 1.3 n 64 seed 3 compare scale=ml,cv panel 2"),
        panels: &[],
        header: &["smoothness", "N"],
        hidden: &[],
    },
    Scene {
        title: "ML gives up",
        text: "This is the ratio of the squared error to the variance that each band claims, so a level curve is the right rate. Past smoothness 1 ML's keeps falling: its band gets ever too wide. CV's levels off.",
        key: "←",
        effect: "roughens the truth",
        preset: preset(ScaleView, "smoothness 1.3 n 256 scale ml"),
        panels: &[(3, "")],
        header: &["smoothness"],
        hidden: &["ICV", "cursor"],
    },
    Scene {
        title: "Then CV does",
        text: "Past smoothness 3/2 CV falls behind too: the last point has one neighbour, and its miss swamps the rest. Interior CV (ICV) leaves the ends out, and lasts to 2.",
        key: "←",
        effect: "roughens the truth",
        preset: preset(ScaleView, "smoothness 1.85 n 4096 scale cv"),
        panels: &[(3, "")],
        header: &["smoothness"],
        hidden: &["cursor"],
    },
    Scene {
        title: "The whole map",
        text: "Each map has every smoothness and N. Where the shade stays the same going up, the rate is right. Where it deepens, the band falls behind.",
        key: "p",
        effect: "changes the prior",
        preset: preset(MapView, "scale cv smoothness 1.3 n 1024"),
        panels: &[(0, ""), (1, ""), (2, "")],
        header: &["prior"],
        hidden: &["cursor"],
    },
    Scene {
        title: "The right size",
        text: "The right rate is not the right size: here CV's band holds about 83%, not 95%. The matched band, gpscope's own addition, reads the smoothness from the data and holds close to 95%.",
        key: "→",
        effect: "tries smoother truths",
        preset: preset(ScaleView, "smoothness 0.2 n 1024 seed 4 compare scale=cv,matched panel 2"),
        panels: &[],
        header: &["smoothness", "N"],
        hidden: &[],
    },
    Scene {
        title: "The lengthscale",
        text: "Most priors have a second dial. The lengthscale λ says how far a point's influence reaches. The mean and the band, which together are the posterior, depend on it.",
        key: "→",
        effect: "raises λ",
        preset: preset(LengthscaleView, "data paper lengthscale 0.316"),
        panels: &[(0, "")],
        header: &["λ"],
        hidden: PARTS,
    },
    Scene {
        title: "Choosing it",
        text: "ML scores each λ by an objective, which is low where the data are likely. The estimate of λ is its lowest point.",
        key: "g",
        effect: "goes to the estimate",
        preset: preset(LengthscaleView, "data paper lengthscale 0.316"),
        panels: &[(0, ""), (2, "")],
        header: &["λ"],
        hidden: PARTS,
    },
    Scene {
        title: "Constant data",
        text: "Three equal values look harmless. But now the objective keeps falling as λ grows, so it has no lowest point and the estimate is infinite.",
        key: "→",
        effect: "raises λ",
        preset: preset(LengthscaleView, "data constant"),
        panels: &[(0, ""), (2, "")],
        header: &["λ"],
        hidden: PARTS,
    },
    Scene {
        title: "The collapse",
        text: "Raise one value by ε, a millionth, and the estimate is about 1,400. The band's standard deviation (sd) is under a millionth of what it was without data, even far from them. At ε = 0 it is 0.",
        key: "[",
        effect: "shrinks ε",
        preset: preset(LengthscaleView, "data nearly-constant lengthscale estimate"),
        panels: &[(0, ""), (4, "")],
        header: &["ε"],
        hidden: &["draws"],
    },
    Scene {
        title: "Remedies",
        text: "CV or estimating more does not help. A bound on λ, a prior on it (MAP or averaged), or a nugget that allows for noise keeps a band, but then sets its width.",
        key: "m",
        effect: "applies the next remedy",
        preset: preset(LengthscaleView, "data constant lengthscale estimate max-lengthscale 10"),
        panels: &[(4, ""), (1, "")],
        header: &[],
        hidden: &[],
    },
    Scene {
        title: "Stability",
        text: "The Hellinger distance measures how far the prediction moves when ε is halved. With no remedy it stays large however small ε is. With a nugget it falls with ε, as it should.",
        key: "m",
        effect: "tries a prior on λ",
        preset: preset(LengthscaleView, "data constant lengthscale estimate nugget 1e-4 page 2"),
        panels: &[(1, "")],
        header: &["nugget"],
        hidden: &[],
    },
    Scene {
        title: "Conditioning",
        text: "The condition number says how much a fit magnifies rounding. It grows with λ, and past 10¹⁶ ordinary float64 arithmetic fails or returns noise. The exact curve comes from arbitrary precision.",
        key: "p",
        effect: "changes the prior's kernel",
        preset: preset(LengthscaleView, "data wave n 6 kernel gaussian"),
        panels: &[(3, "")],
        header: &["kernel"],
        hidden: &["cursor"],
    },
    Scene {
        title: "Forecasts that fail",
        text: "A backtest hides the later data and forecasts them. The plain model, one kernel about a constant mean, knows nothing of the rise in CO₂, and far ahead its band misses much of it.",
        key: "u",
        effect: "adds what is missing",
        preset: preset(DataView, "data co2 plain yes page 4"),
        panels: &[(0, "Backtest")],
        header: &["data", "kernel", "trend", "season"],
        hidden: &[],
    },
    Scene {
        title: "Forecasts that hold",
        text: "Left to the data, the model takes a trend and a yearly season. The forecast follows the rise, and five years ahead the band still holds about what it claims.",
        key: "o",
        effect: "turns the trend off",
        preset: preset(DataView, "data co2 page 4"),
        panels: &[(3, "Forecast"), (2, "")],
        header: &["data", "kernel", "trend", "season"],
        hidden: &[],
    },
    Scene {
        title: "Your own file",
        text: "Real data have no known truth, so points are left out and predicted, and the misses are tested. Run gpscope data.csv to see a file here, or gpscope fit data.csv for the verdict alone.",
        key: "d",
        effect: "changes the data",
        preset: preset(DataView, ""),
        panels: &[(0, "")],
        header: &["data", "N"],
        hidden: &[],
    },
];
