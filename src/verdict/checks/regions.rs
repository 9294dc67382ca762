//! Whether z is larger in one stretch than in another, along each input and along the predictions.

use super::{DISAGREEMENT, FALSE_ALARM, Trial};
use crate::input::Variable;
use crate::numeric::extent;
use crate::numeric::stats::{chi_squared_tail, quantile};
use crate::text::{self, times};
use crate::verdict::scores::Scores;
use crate::verdict::{Finding, Verdict, finding};

/// The least ratio of the rms z of two stretches that matters.
const UNEVEN: f64 = 1.5;
const ROWS_IN_A_PART: usize = 20;
const MOST_PARTS: usize = 6;

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Region {
    pub from: f64,
    pub to: f64,
    pub rms_z: f64,
}

/// Stretches of equal count, and the chance of their differing so much.
pub struct Stretches {
    all: Vec<Region>,
    pub chance: f64,
}

impl Stretches {
    /// Bartlett's test, on the rows in order of `keys`.
    pub fn along(trial: &Trial, keys: &[f64], most: usize) -> Self {
        let (sorted, dependence) = (trial.held_out.sorted_by(keys), trial.held_out.dependence());
        let count = (sorted.len() / ROWS_IN_A_PART).clamp(2, most);
        let mean_square = |part: &[(f64, f64)]| part.iter().map(|row| row.1 * row.1).sum::<f64>() / part.len() as f64;
        let (overall, mut statistic) = (mean_square(&sorted), 0.0);
        let region = |k: usize| {
            let part = &sorted[k * sorted.len() / count..(k + 1) * sorted.len() / count];
            statistic -= part.len() as f64 / dependence * (mean_square(part) / overall).ln();
            Region { from: part[0].0, to: part[part.len() - 1].0, rms_z: mean_square(part).sqrt() }
        };
        let all = (0..count).map(region).collect();
        let correction = 1.0 + (count + 1) as f64 * dependence / (3.0 * sorted.len() as f64);
        Self { all, chance: chi_squared_tail(statistic / correction, (count - 1) as f64) }
    }

    /// The worst stretch, the best, and how they compare, if they differ beyond the chance of so many `tries`.
    pub fn contrast(&self, tries: f64) -> Option<(Region, Region, String)> {
        let by_size = |a: &&Region, b: &&Region| a.rms_z.total_cmp(&b.rms_z);
        let (most, least) = (*self.all.iter().max_by(by_size)?, *self.all.iter().min_by(by_size)?);
        let factor = if most.rms_z < 1e3 * least.rms_z { times(most.rms_z / least.rms_z) } else { "far".into() };
        (self.chance * tries < FALSE_ALARM && most.rms_z > UNEVEN * least.rms_z).then_some((most, least, factor))
    }
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Regions {
    /// The input along which z differs most, counted from 0.
    pub input: usize,
    pub parts: Vec<Region>,
    pub fails: bool,
    /// For each input, to draw.
    #[serde(skip)]
    pub by_input: Vec<Vec<Region>>,
    #[serde(skip)]
    contrast: Option<(Region, Region, String)>,
}

pub fn measure(trial: &Trial) -> Regions {
    let at = &trial.held_out.at;
    let all: Vec<Stretches> =
        (0..at.inputs()).map(|input| Stretches::along(trial, at.input(input), MOST_PARTS)).collect();
    let input = (0..all.len()).min_by(|&a, &b| all[a].chance.total_cmp(&all[b].chance)).unwrap_or(0);
    let (parts, contrast) = (all[input].all.clone(), all[input].contrast(all.len() as f64));
    let by_input = all.into_iter().map(|parts| parts.all).collect();
    Regions { input, parts, fails: contrast.is_some(), by_input, contrast }
}

impl Regions {
    pub(super) fn fault(&self, trial: &Trial) -> Option<Finding> {
        let (most, least, factor) = self.contrast.as_ref()?;
        let span = |part: &Region| stretch(trial.place(self.input, part.from), trial.place(self.input, part.to));
        let name = &trial.inputs[self.input].name;
        let symptom = format!("Errors are {factor} larger for {name} from {} than from {}.", span(most), span(least));
        Some(finding(
            "regions",
            Some(Verdict::Uneven),
            symptom,
            "One noise level and one λ do not suit the whole range.",
        ))
    }
}

/// Along some number of each row that is no input.
fn along_own(trial: &Trial, code: &'static str, name: &str, values: &[f64], cause: &str) -> Option<Finding> {
    let (most, least, factor) = Stretches::along(trial, values, MOST_PARTS).contrast(1.0)?;
    let range = extent(values.iter().copied()).map_or(1.0, |(low, high)| high - low);
    let value = |value: f64| text::place(value, range, &Variable::number(name));
    let span = |part: Region| stretch(value(part.from), value(part.to));
    let symptom = format!("Errors are {factor} larger, in sd, where {name} is {} than at {}.", span(most), span(least));
    Some(finding(code, Some(Verdict::Uneven), symptom, cause))
}

fn stretch(from: String, to: String) -> String {
    if from == to { from } else { format!("{from} to {to}") }
}

pub fn along_predictions(trial: &Trial, scores: &Scores) -> Option<Finding> {
    // Without skill, a prediction varies mostly by which row was left out of it, and so mirrors that row's miss.
    const SOME_SKILL: f64 = 0.1;
    let predicted = (scores.r2 > SOME_SKILL).then(|| trial.held_out.each(|row| row.y - row.miss))?;
    along_own(trial, "level", "the prediction", &predicted, "The scatter changes with the level of y.")
}

pub fn along_widths(trial: &Trial, _: &Scores) -> Option<Finding> {
    let sds = trial.held_out.each(|row| row.sd);
    let varies = quantile(sds.clone(), 0.9) > DISAGREEMENT * quantile(sds.clone(), 0.1);
    varies.then(|| along_own(trial, "width", "the sd claimed", &sds, "The band's width does not follow the errors."))?
}
