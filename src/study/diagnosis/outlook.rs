//! The verdict at particular places.

use rayon::prelude::*;

use super::record::Diagnosis;
use crate::gp::{Error, Points};
use crate::text::count;
use crate::verdict::describe_distance;
use crate::verdict::{Reach, Verdict, leading};

/// Whether the band can be trusted at some places.
#[derive(Clone, Debug)]
pub struct Outlook {
    /// The worst over their reaches. `Untested` never hides a test that failed nearer in.
    pub verdict: Verdict,
    /// Each place's reach.
    pub reaches: Vec<Reach>,
    /// A sentence for each test that failed, and for the places that none speaks for.
    pub warnings: Vec<String>,
}

impl Diagnosis {
    /// The verdict of one reach, if it could be tested.
    pub fn verdict_for(&self, reach: Reach) -> Option<Verdict> {
        self.reach.get(reach).map(|tested| tested.verdict)
    }

    /// The verdict at these places, from the tests that speak for them.
    pub fn at(&self, places: &Points) -> Result<Outlook, Error> {
        if places.inputs() != self.variables.len() {
            return Err(Error::Malformed);
        }
        let places = &self.reach.territory.as_ref().map_or_else(|| places.clone(), |own| own.facing(places));
        let located: Vec<(Reach, bool)> =
            (0..places.len()).into_par_iter().map(|i| self.reach.locate(&places.point(i))).collect();
        let reaches: Vec<Reach> =
            located.iter().map(|&(reach, is_tested)| if is_tested { reach } else { Reach::Untested }).collect();
        let mut verdict = self.verdict_for(Reach::Between).unwrap_or(self.verdict);
        let near =
            self.findings.iter().filter(|finding| finding.code != Reach::Gap.name()).cloned().collect::<Vec<_>>();
        let mut warnings: Vec<String> = leading(&near).map(|fault| fault.symptom.clone()).into_iter().collect();
        let share = |many: usize| if many == places.len() { "All".into() } else { count(many) } + " of the places";
        let subject = |many: usize| match (many, places.len()) {
            (1, 1) => "The place is".to_string(),
            (1, _) => "1 of the places is".into(),
            _ => format!("{} are", share(many)),
        };
        let kinds = Reach::TESTED.map(|reach| (reach, located.iter().filter(|place| place.0 == reach).count()));
        let kinds: Vec<(Reach, usize)> = kinds.into_iter().filter(|kind| kind.1 > 0).collect();
        verdict = kinds.iter().map(|kind| self.verdict_for(kind.0).unwrap_or(verdict)).min().unwrap_or(verdict);
        for (reach, many) in kinds {
            let whereabouts = if reach == Reach::Gap { "in gaps" } else { "outside the data" };
            let fault = self.reach.get(reach).and_then(|tested| tested.fault.as_ref());
            warnings.extend(fault.map(|fault| format!("{} {whereabouts}. {}", subject(many), fault.symptom)));
        }
        if let Some((ahead, territory)) = self.reach.ahead.as_ref().zip(self.reach.territory.as_ref()) {
            let outside = || (0..places.len()).filter(|&i| reaches[i] == Reach::Ahead);
            for doubt in ahead.doubts.iter().filter(|own| outside().any(|i| own.covers(territory, &places.point(i)))) {
                warnings.push(doubt.finding(&self.variables).symptom);
                verdict = verdict.min(Verdict::TooFewPoints);
            }
        }
        let untested = reaches.iter().filter(|&&reach| reach == Reach::Untested).count();
        if untested > 0 && self.verdict != Verdict::IllPosed {
            let limit = |(reach, words): (Reach, &str)| {
                let tested =
                    self.reach.get(reach).filter(|_| located.contains(&(reach, false)) && self.variables.len() == 1)?;
                Some(format!(" Tests went {} {words}.", describe_distance(tested.distance, &self.variables)))
            };
            let limits = [(Reach::Gap, "into gaps"), (Reach::Ahead, "outside the data")].map(limit);
            let limits: String = limits.into_iter().flatten().collect();
            warnings.push(format!("{} untested: no test could go there.{limits}", subject(untested)));
            verdict = verdict.min(Verdict::Untested);
        }
        Ok(Outlook { verdict, reaches, warnings })
    }
}
