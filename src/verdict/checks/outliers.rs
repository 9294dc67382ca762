//! Whether one row is missed by far more than the others.

use super::{FALSE_ALARM, Trial};
use crate::numeric::dot;
use crate::numeric::stats::{band_multiplier, student_quantile};
use crate::text;
use crate::verdict::{Finding, Verdict, finding};

#[derive(Clone, Debug, serde::Serialize)]
pub struct Outliers {
    /// The |z| that counts as an outlier among this many points, and how many pass it.
    pub limit: f64,
    pub count: usize,
    /// The worst point's line in the file, first input and z.
    pub line: usize,
    pub x: f64,
    pub z: f64,
    /// Its share of Σ z².
    pub share: f64,
    pub fails: bool,
}

/// The worst point is measured against the spread of the others, its neighbours aside, by Student's t.
/// It must also lie outside the band itself: one too wide everywhere has no outliers.
pub fn measure(trial: &Trial) -> Outliers {
    let (held_out, z) = (trial.held_out, trial.held_out.each(|row| row.z));
    let worst = (0..z.len()).max_by(|&a, &b| z[a].abs().total_cmp(&z[b].abs())).unwrap_or(0);
    let neighbours = usize::from(held_out.at.inputs() == 1);
    let (before, after) = (&z[..worst.saturating_sub(neighbours)], &z[(worst + 1 + neighbours).min(z.len())..]);
    let others = (before.len() + after.len()) as f64;
    let spread = ((dot(before, before) + dot(after, after)) / others).sqrt();
    let student = -student_quantile(FALSE_ALARM / (2 * z.len()) as f64, others / held_out.dependence());
    let limit = (student * spread).max(band_multiplier(1.0 - 0.5 / z.len() as f64));
    let count = z.iter().filter(|z| z.abs() > limit).count();
    Outliers {
        limit,
        count,
        line: held_out.rows[worst].line as usize,
        x: held_out.at.input(0)[worst],
        z: z[worst],
        share: z[worst].powi(2) / dot(&z, &z),
        fails: count > 0,
    }
}

impl Outliers {
    pub(super) fn fault(&self, trial: &Trial) -> Option<Finding> {
        let more = if self.count > 1 { format!(", the worst of {} outliers", self.count) } else { String::new() };
        let (name, x, size) = (&trial.inputs[0].name, trial.place(0, self.x), text::significant(self.z.abs(), 2));
        let symptom = format!("Line {} ({name} = {x}) is missed by {size} sd{more}.", self.line);
        self.fails
            .then(|| finding("outliers", Some(Verdict::Uneven), symptom, "Look there for a jump or a wrong value."))
    }
}
