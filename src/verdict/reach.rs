//! Which kind of test speaks for a place, and what each kind found.

use super::checks::{Judgement, Trial};
use super::examiner::{Examiner, Test};
use super::territory::{LEEWAY, Territory};
use super::{FEWEST_PLACES, Reach, Tested, Verdict};
use crate::gp::places::HAIR;
use crate::gp::{Error, Fit, Points};
use crate::numeric::watch::Watch;

/// A fit's tests, by reach. One that could not be made is `None`.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Reaches {
    pub between: Option<Tested>,
    pub gap: Option<Tested>,
    pub ahead: Option<Tested>,
    #[serde(skip)]
    pub territory: Option<Territory>,
    /// Where the data start, if the band was tested only after them.
    #[serde(skip)]
    pub untested_before: Option<f64>,
}

impl Reaches {
    /// `trial` holds the rows left out between the data, and `nearest` is the verdict there. With `wanted`, only the
    /// tests that speak for those places are made.
    pub fn test(
        fit: &Fit,
        (trial, judgement): (Trial, &Judgement),
        nearest: Verdict,
        wanted: Option<&Points>,
        watch: &Watch,
    ) -> Result<Self, Error> {
        let Some(calibration) = fit.calibration() else { return Ok(Self::default()) };
        let territory = Territory::new(fit, calibration);
        let examiner = Examiner { fit, calibration, territory: &territory };
        let tested = |reach: Reach, tests: Vec<Test>| {
            let one_of = tests.len();
            let judged = |test: Test| {
                let judgement = Trial { held_out: &test.held_out, one_of, ..trial }.judge_size();
                (test, judgement)
            };
            Tested::of(reach, tests.into_iter().map(judged).collect(), &trial, territory.near)
        };
        let concluded = |own: Tested| Tested {
            verdict: own.fault.as_ref().and_then(|fault| fault.verdict).unwrap_or(nearest),
            ..own
        };
        let is_testable = calibration.places.count >= FEWEST_PLACES;
        let wanted = wanted.map(|at| territory.facing(at));
        let is_wanted =
            |is: &dyn Fn(&[f64]) -> bool| wanted.as_ref().is_none_or(|at| (0..at.len()).any(|i| is(&at.point(i))));
        let goes_outside = is_wanted(&|at| territory.overshoot(at) > 0.0);
        // Along one input, a place outside the data is in no gap.
        let is_in_gap = |at: &[f64]| territory.distance(at) > territory.near && territory.overshoot(at) == 0.0;
        let goes_far = (goes_outside && fit.data().inputs() > 1) || is_wanted(&is_in_gap);
        let gaps = if is_testable && goes_far { examiner.gaps(&watch.step(0, 2))? } else { Vec::new() };
        let ahead = if is_testable && goes_outside { examiner.ahead(&watch.step(1, 2))? } else { Vec::new() };
        let near = Test::new(territory.near / HAIR, trial.held_out.clone());
        let between = Tested::of(Reach::Between, vec![(near, judgement.clone())], &trial, territory.near);
        let mut ahead = tested(Reach::Ahead, ahead);
        let is_unproved = |own: &&mut Tested| matches!(own.verdict, Verdict::Calibrated | Verdict::TooFewPoints);
        if let Some(own) = ahead.as_mut().filter(is_unproved) {
            own.fault =
                examiner.omen(trial.is_rounding, &watch.silent())?.or(own.fault.take()).or(examiner.too_short());
        }
        Ok(Self {
            between: between.filter(|own| own.scores.n > 0).map(|own| Tested { verdict: nearest, ..own }),
            gap: tested(Reach::Gap, gaps).map(concluded),
            ahead: ahead.map(concluded),
            territory: Some(territory),
            untested_before: (fit.is_averaged() && fit.data().is_series()).then(|| fit.data().x()[0]),
        })
    }

    pub fn get(&self, reach: Reach) -> Option<&Tested> {
        [&self.between, &self.gap, &self.ahead, &None][reach as usize].as_ref()
    }

    /// Whether there are places among the data that only the test of gaps speaks for.
    pub fn has_gaps(&self) -> bool {
        self.territory.as_ref().is_some_and(|territory| territory.hollow > territory.near)
    }

    /// The width of the data's widest gap, if no test reached its middle.
    pub fn untested_gap(&self) -> Option<f64> {
        let (territory, tested) = (self.territory.as_ref()?, self.gap.as_ref().map_or(0.0, |gap| gap.distance * HAIR));
        (territory.hollow > tested.max(territory.near)).then_some(2.0 * territory.hollow)
    }

    /// The kind of test that would speak for a place, and whether one went that far.
    pub fn locate(&self, at: &[f64]) -> (Reach, bool) {
        let Some(territory) = &self.territory else { return (Reach::Between, false) };
        let leeway = if at.len() > 1 { LEEWAY } else { HAIR };
        let limit = |reach: Reach| self.get(reach).map_or(0.0, |tested| tested.distance * leeway);
        let distance = territory.distance(at);
        let among = territory.near.max(limit(Reach::Gap));
        match territory.overshoot(at) {
            0.0 if territory.is_astray(at) => (Reach::Gap, false),
            0.0 if distance <= territory.near => (Reach::Between, true),
            0.0 => (Reach::Gap, distance <= among),
            _ if self.untested_before.is_some_and(|start| at[0] < start) => (Reach::Ahead, false),
            outside => (Reach::Ahead, outside <= limit(Reach::Ahead) && distance <= among + limit(Reach::Ahead)),
        }
    }
}
