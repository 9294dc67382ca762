//! What the tests of one reach found, and which of them decides.

use super::checks::{Judgement, Trial};
use super::doubt::Doubt;
use super::examiner::Test;
use super::scores::Scores;
use super::{Finding, HeldOut, Reach, Verdict, describe_distance, leading};
use crate::gp::fit::Direction;
use crate::input::Variable;

/// One test's numbers.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Rung {
    pub verdict: Verdict,
    pub distance: f64,
    pub direction: Option<Direction>,
    pub independent: f64,
    #[serde(flatten)]
    pub scores: Scores,
}

/// What the tests of one reach found.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Tested {
    /// Its own tests' verdict or, if they pass, that between the data.
    pub verdict: Verdict,
    /// The furthest from the data that a test went.
    pub distance: f64,
    /// Those of the test that decides: the worst that failed, or else the furthest, or that of all edges together.
    #[serde(flatten)]
    pub scores: Scores,
    pub tests: Vec<Rung>,
    /// Where a test that passed held too little to vouch for anything.
    #[serde(skip)]
    pub doubts: Vec<Doubt>,
    /// What its own tests found wrong, and where.
    #[serde(skip)]
    pub fault: Option<Finding>,
    /// Some of the deciding test's rows, and which way it went, to draw.
    #[serde(skip)]
    pub shown: (HeldOut, Option<Direction>),
}

impl Tested {
    /// How far its verdict goes.
    pub fn vouched(&self) -> f64 {
        self.doubts.iter().filter(|own| own.edges.is_empty()).map(|own| own.beyond).fold(self.distance, f64::min)
    }

    pub(super) fn of(reach: Reach, judged: Vec<(Test, Judgement)>, trial: &Trial, near: f64) -> Option<Self> {
        const MOST_SHOWN: usize = 4000;
        let rung = |(test, judgement): &(Test, Judgement)| Rung {
            verdict: Verdict::of(&judgement.findings),
            distance: test.distance,
            direction: test.direction,
            independent: test.held_out.independent,
            scores: judgement.scores,
        };
        let tests: Vec<Rung> = judged.iter().map(rung).collect();
        let doubt_of = |(test, judgement): &(Test, Judgement)| {
            Doubt::of(test, judgement.coverage, judged.iter().map(|own| &own.0), trial.level, near)
        };
        let doubts: Vec<Option<Doubt>> = judged.iter().map(doubt_of).collect();
        // A failure that is shown says more than one that is suspected, and too narrow is worse than too wide.
        // Most people predict forwards, so a failure that way is the one to name.
        let gravity = |index: usize| {
            let (rung, is_backwards) = (&tests[index], tests[index].direction == Some(Direction::Backwards));
            match rung.verdict {
                Verdict::Calibrated => (3, doubts[index].is_some(), 0.0),
                Verdict::Underconfident => (2, is_backwards, rung.scores.rms_z),
                Verdict::TooFewPoints => (1, is_backwards, rung.scores.coverage),
                _ => (0, is_backwards, rung.scores.coverage),
            }
        };
        let by_gravity = |&a: &usize, &b: &usize| gravity(a).partial_cmp(&gravity(b));
        let decides = (0..tests.len()).min_by(|a, b| by_gravity(a, b).unwrap_or(std::cmp::Ordering::Equal))?;
        let (test, judgement) = &judged[decides];
        let fault = leading(&judgement.findings).filter(|_| reach != Reach::Between).map(|fault| {
            let symptom = format!("{}, {}", where_tested(reach, test, trial.inputs), lowered(&fault.symptom));
            super::finding(reach.name(), fault.verdict, symptom, "")
        });
        let mut doubts: Vec<Doubt> = doubts.into_iter().flatten().filter(|_| fault.is_none()).collect();
        // Along a series, the nearest doubt takes in the others.
        doubts.sort_by(|a, b| a.beyond.total_cmp(&b.beyond));
        doubts.dedup_by(|later, _| later.edges.is_empty());
        let rows = test.held_out.len();
        let shown = test.held_out.select(&(0..rows).step_by(rows.div_ceil(MOST_SHOWN).max(1)).collect::<Vec<_>>());
        Some(Self {
            verdict: tests[decides].verdict,
            // A direction that was tested less far sets the limit for both.
            distance: [None, Some(Direction::Forwards), Some(Direction::Backwards)]
                .into_iter()
                .filter_map(|side| {
                    tests.iter().filter(|rung| rung.direction == side).map(|rung| rung.distance).reduce(f64::max)
                })
                .fold(f64::INFINITY, f64::min),
            scores: judgement.scores,
            doubts,
            tests,
            fault,
            shown: (shown, test.direction),
        })
    }
}

fn lowered(sentence: &str) -> String {
    sentence.chars().take(1).flat_map(char::to_lowercase).chain(sentence.chars().skip(1)).collect()
}

fn where_tested(reach: Reach, test: &Test, inputs: &[Variable]) -> String {
    let distance = describe_distance(test.distance, inputs);
    match (reach, test.direction) {
        (Reach::Ahead, Some(Direction::Forwards)) => format!("Up to {distance} ahead"),
        (Reach::Ahead, Some(Direction::Backwards)) => format!("Up to {distance} before the data"),
        (Reach::Ahead, None) => format!("Up to {distance} outside the data"),
        _ => format!("In gaps, up to {distance} from the data"),
    }
}
