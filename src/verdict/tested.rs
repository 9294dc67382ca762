//! What the tests of one reach found, and which of them decides.

use super::checks::{Judgement, hopeless_coverage};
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
    /// Those of the test that decides: the worst that failed, or else the furthest.
    #[serde(flatten)]
    pub scores: Scores,
    pub tests: Vec<Rung>,
    /// Where the furthest test held too little to vouch for anything: how far the others went, and what it held.
    #[serde(skip)]
    pub doubt: Option<(f64, f64)>,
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
        self.doubt.map_or(self.distance, |doubt| doubt.0)
    }

    /// Why it goes no further, though a test did.
    pub fn doubted(&self, inputs: &[Variable]) -> Option<Finding> {
        let (beyond, held) =
            self.doubt.map(|doubt| (describe_distance(doubt.0, inputs), crate::text::percent(doubt.1)))?;
        let symptom = format!(
            "Further than {beyond} from the data the band held {held}, in too few tests to tell that from chance."
        );
        Some(super::finding("far", None, symptom, "Nothing vouches for it there."))
    }

    pub(super) fn of(reach: Reach, judged: Vec<(Test, Judgement)>, inputs: &[Variable], level: f64) -> Option<Self> {
        const MOST_SHOWN: usize = 4000;
        let rung = |(test, judgement): &(Test, Judgement)| Rung {
            verdict: Verdict::of(&judgement.findings),
            distance: test.distance,
            direction: test.direction,
            independent: test.held_out.independent,
            scores: judgement.scores,
        };
        let tests: Vec<Rung> = judged.iter().map(rung).collect();
        // A far test can pass only because its errors are too few to fail it. If it held this little, it vouches for nothing.
        let is_idle = |rung: &Rung| {
            let is_poor = rung.verdict == Verdict::Calibrated && rung.scores.coverage < hopeless_coverage(level);
            is_poor
                && rung.direction.is_some()
                && tests.iter().any(|other| other.direction == rung.direction && other.distance < rung.distance)
        };
        // A failure that is shown says more than one that is suspected, and too narrow is worse than too wide.
        // Most people predict forwards, so a failure that way is the one to name.
        let gravity = |rung: &Rung| {
            let is_backwards = rung.direction == Some(Direction::Backwards);
            match rung.verdict {
                Verdict::Calibrated => (3, is_idle(rung), 0.0),
                Verdict::Underconfident => (2, is_backwards, rung.scores.rms_z),
                Verdict::TooFewPoints => (1, is_backwards, rung.scores.coverage),
                _ => (0, is_backwards, rung.scores.coverage),
            }
        };
        let by_gravity = |&a: &usize, &b: &usize| gravity(&tests[a]).partial_cmp(&gravity(&tests[b]));
        let decides = (0..tests.len()).min_by(|a, b| by_gravity(a, b).unwrap_or(std::cmp::Ordering::Equal))?;
        let (test, judgement) = &judged[decides];
        let fault = leading(&judgement.findings).filter(|_| reach != Reach::Between).map(|fault| {
            let symptom = format!("{}, {}", where_tested(reach, test, inputs), lowered(&fault.symptom));
            super::finding(reach.name(), fault.verdict, symptom, "")
        });
        let idle = tests.iter().filter(|rung| is_idle(rung)).min_by(|a, b| a.distance.total_cmp(&b.distance));
        let nearer = |idle: &Rung| {
            let others = tests.iter().filter(|rung| rung.direction == idle.direction && rung.distance < idle.distance);
            (others.map(|rung| rung.distance).fold(0.0, f64::max), idle.scores.coverage)
        };
        let doubt = idle.filter(|_| fault.is_none()).map(nearer);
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
            doubt,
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
