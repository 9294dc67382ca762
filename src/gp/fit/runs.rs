//! What the runs of a simulator say of its inputs: which of them matter, and where to run it next.

use super::record::Fit;
use crate::gp::entries::Gram;
use crate::gp::error::within_reach;
use crate::gp::sizes::FEW_ROWS;
use crate::gp::{Error, Points};
use crate::numeric::watch::Watch;
use crate::numeric::{dot, scattered};

impl Fit {
    /// The fitted mean at some places. Without variances it costs O(N) for each, since C⁻¹r is known from the rows
    /// left out.
    fn means(&self, at: &Points) -> Option<Vec<f64>> {
        if self.neighbours().is_some() {
            return Some(self.predict(at).ok()?.into_iter().map(|own| own.median).collect());
        }
        let (calibration, times) = (self.calibration()?, self.response.times(at));
        let (left_out, rows) = (&calibration.left_out, self.response.timed.points());
        let slopes = if self.model.mean.has_slope() { calibration.mean.clone()?.1 } else { Vec::new() };
        let weights: Vec<f64> =
            left_out.z.iter().zip(&left_out.sds).map(|(z, sd)| z / sd * left_out.unit.to_f64()).collect();
        let grams: Vec<(f64, Gram)> =
            self.covariance().correlations()?.into_iter().map(|own| (own.0, Gram::new(own.1, false))).collect();
        let varying = |place: Vec<f64>| {
            let of_term = |(variance, gram): &(f64, Gram)| variance * dot(&gram.against(rows, 0, &place), &weights);
            self.response.unit * grams.iter().map(of_term).sum::<f64>()
        };
        // C·C⁻¹r = r at the first row gives the constant, even where precision does not reach its own estimate.
        let noise = self.response.unit * self.covariance().nugget * self.data().noise(0) * weights[0];
        let level = self.transform().apply(self.data().y()[0])
            - noise
            - varying(rows.point(0))
            - dot(&slopes, &self.data().points().point(0));
        let mean = |i: usize| self.transform().undo(level + dot(&slopes, &at.point(i)) + varying(times.point(i)));
        Some((0..at.len()).map(mean).collect())
    }

    /// Each input's share of the variation of the mean: its total effect by Jansen's formula, over the sum of them all.
    /// The inputs are drawn independently from their values in the data.
    pub(crate) fn input_shares(&self) -> Option<Vec<f64>> {
        let places = if self.neighbours().is_some() { 128 } else { 512 };
        let (points, inputs) = (self.data().points(), self.data().inputs());
        if inputs == 1 || self.is_all_noise() {
            return None;
        }
        let mut sorted: Vec<Vec<f64>> = (0..inputs).map(|input| points.input(input).to_vec()).collect();
        sorted.iter_mut().for_each(|values| values.sort_unstable_by(f64::total_cmp));
        // Weyl sequences spread the places more evenly than chance would.
        let draw = |input: usize, axis: usize| -> Vec<f64> {
            let step = (2.5 + axis as f64).sqrt() + scattered(axis) / 7.0;
            (1..=places).map(|k| sorted[input][((k as f64 * step).fract() * points.len() as f64) as usize]).collect()
        };
        let with_redrawn = |redrawn: usize| {
            self.means(
                &Points::new(
                    (0..inputs).map(|input| draw(input, if input == redrawn { inputs } else { input })).collect(),
                )
                .ok()?,
            )
        };
        let base = with_redrawn(inputs)?;
        let effect = |input: usize| {
            let changes: Vec<f64> = with_redrawn(input)?.iter().zip(&base).map(|(a, b)| a - b).collect();
            Some(crate::numeric::stats::rms(&changes))
        };
        let effects: Vec<f64> = (0..inputs).map(effect).collect::<Option<_>>()?;
        let total = Some(crate::numeric::stats::rms(&effects)).filter(|total| total.is_normal())?;
        Some(effects.iter().map(|own| (own / total).powi(2) / inputs as f64).collect())
    }

    /// The place in the data's box where the sd of f is largest, as far as a search finds, and that sd.
    pub(crate) fn widest_place(&self, watch: &Watch) -> Result<Option<(Vec<f64>, f64)>, Error> {
        const SCATTERED: usize = 96;
        const FOLLOWED: usize = 3;
        const ROUNDS: i32 = 5;
        let (points, inputs) = (self.data().points(), self.data().inputs());
        let is_asked = inputs > 1 && points.len() <= FEW_ROWS && self.calibration().is_some() && !self.is_all_noise();
        if !is_asked {
            return Ok(None);
        }
        // A few of the draws guide the search.
        let Some(guide) = within_reach(self.posteriors_on(&self.response, watch))? else { return Ok(None) };
        let ranges: Vec<(f64, f64)> = (0..inputs).map(|input| points.range(input)).collect();
        let rounded = |(input, value): (usize, f64)| if points.is_category(input) { value.round() } else { value };
        let placed = |shares: &[f64]| -> Vec<f64> {
            shares
                .iter()
                .zip(&ranges)
                .map(|(&share, (low, high))| if share == 1.0 { *high } else { low + (high - low) * share })
                .enumerate()
                .map(rounded)
                .collect()
        };
        let widest = |posteriors, mut all: Vec<Vec<f64>>, count: usize| -> Result<Vec<(Vec<f64>, f64)>, Error> {
            all.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
            all.dedup();
            let at =
                Points::new((0..inputs).map(|input| all.iter().map(|own| placed(own)[input]).collect()).collect())?;
            let predictions =
                within_reach(self.predict_by(posteriors, (&at, &[]), self.model.level, watch))?.unwrap_or_default();
            let mut found: Vec<_> =
                all.into_iter().zip(predictions).filter_map(|(own, band)| Some((own, band.sd?))).collect();
            found.sort_by(|a, b| b.1.total_cmp(&a.1));
            found.truncate(count);
            Ok(found)
        };
        // The band is most often widest at a corner, so half of the places tried are corners.
        let start = |k: usize| {
            (0..inputs)
                .map(|input| scattered(k * inputs + input))
                .map(|own| if k.is_multiple_of(2) { own.round() } else { own })
                .collect()
        };
        let mut best = widest(Some(&guide), (0..SCATTERED).map(start).collect(), FOLLOWED)?;
        for round in 0..ROUNDS {
            let step = 0.5f64.powi((round - 1).max(0));
            let around = |(from, _): &(Vec<f64>, f64)| {
                let moved = |k: usize| {
                    let mut to = from.clone();
                    to[k / 2] = (to[k / 2] + if k.is_multiple_of(2) { step } else { -step }).clamp(0.0, 1.0);
                    to
                };
                (0..2 * inputs).map(moved).chain([from.clone()]).collect::<Vec<_>>()
            };
            best = widest(Some(&guide), best.iter().flat_map(around).collect(), FOLLOWED)?;
        }
        let best = widest(self.posteriors.as_deref(), best.into_iter().map(|own| own.0).collect(), 1)?;
        Ok(best.first().map(|(shares, sd)| (placed(shares), *sd)))
    }
}
