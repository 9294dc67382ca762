//! Which kind of test speaks for a place, and what each kind found.

use std::sync::Arc;

use super::checks::{Judgement, Trial};
use super::scores::Scores;
use super::tests_of_reach::{Examiner, Test};
use super::{FEWEST_PLACES, Finding, HeldOut, Verdict, leading};
use crate::gp::fit::Measures;
use crate::gp::forecast::Direction;
use crate::gp::places::Places;
use crate::gp::ruler::Ruler;
use crate::gp::{Data, Error, Fit, Points};
use crate::input::Variable;
use crate::numeric::stats::quantile;
use crate::numeric::watch::Watch;
use crate::text;

pub use super::tests_of_reach::between;

/// Rounding must not move a place that lies just at a limit past it.
const HAIR: f64 = 1.0 + 1e-6;
/// Among several inputs a distance is only a rough guide, and a test speaks for places this much further than its own.
const LEEWAY: f64 = 1.25;

/// The kind of test that speaks for a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    /// About as near the data as they are to each other. Tested by leaving out one place.
    Between,
    /// Among the data, but further from them. Tested by leaving out blocks.
    Gap,
    /// Outside the data. Tested by predicting outward from the rest.
    Ahead,
    /// Further than any test could go.
    Untested,
}

impl Reach {
    pub(crate) const TESTED: [Self; 3] = [Self::Between, Self::Gap, Self::Ahead];

    /// As in JSON and CSV.
    pub fn name(self) -> &'static str {
        ["between", "gap", "ahead", "untested"][self as usize]
    }
}

/// Where the data are, and how far apart.
#[derive(Clone, Debug)]
pub struct Territory {
    data: Arc<Data>,
    ruler: Ruler,
    /// Each input's range, with the margin by which a place left out would often overshoot it.
    ranges: Vec<(f64, f64)>,
    /// Nearly every place has another within this distance.
    pub near: f64,
    /// How far from the data a place among them can be.
    pub hollow: f64,
    /// The same for a place anywhere inside their ranges.
    pub emptiest: f64,
}

/// Each row's distance from the nearest other place.
fn isolation(points: &Points, places: &Places, ruler: &Ruler) -> Vec<f64> {
    if points.inputs() > 1 {
        let nearest = |row: usize| {
            let squares = ruler.squares(points, &points.point(row)).into_iter().enumerate();
            squares.filter(|other| places.of(other.0) != places.of(row)).fold(f64::INFINITY, |d, other| d.min(other.1))
        };
        return (0..points.len()).map(|row| nearest(row).sqrt()).collect();
    }
    let (x, first) = (points.input(0), places.first_rows());
    let nearest = |row: usize| {
        let before = first[places.of(row)].checked_sub(1).map_or(f64::INFINITY, |before| x[row] - x[before]);
        first.get(places.of(row) + 1).map_or(before, |&after| before.min(x[after] - x[row]))
    };
    (0..x.len()).map(nearest).collect()
}

impl Territory {
    fn new(fit: &Fit, Measures { places, ruler, .. }: &Measures) -> Self {
        const PROBES: usize = 256;
        let (data, points) = (fit.problem.data.clone(), fit.problem.data.points());
        let near = quantile(isolation(points, places, ruler), 0.95) * HAIR;
        let mut ranges: Vec<(f64, f64)> = (0..data.inputs()).map(|input| points.range(input)).collect();
        if data.inputs() == 1 {
            let hollow = data.x().windows(2).fold(0.0f64, |widest, pair| widest.max(pair[1] - pair[0])) / 2.0;
            return Self { data, ruler: ruler.clone(), ranges, near, hollow, emptiest: hollow };
        }
        // Weyl sequences: well-spread places in the box, and the midpoints of well-spread pairs of rows.
        let share = |probe: usize, axis: usize| (probe as f64 * (2.5 + axis as f64).sqrt()).fract();
        let rows = ruler.sorted_rows(points);
        let in_box = |probe: usize| {
            let mut at = vec![0.0; ranges.len()];
            for (axis, (input, _)) in ruler.inputs().enumerate() {
                at[input] = ranges[input].0 + (ranges[input].1 - ranges[input].0) * share(probe, axis);
            }
            ruler.nearest(points, &at)
        };
        let midway = |probe: usize| {
            let [a, b] = [0, 1].map(|axis| points.point(rows[(share(probe, axis) * rows.len() as f64) as usize]));
            ruler.nearest(points, &a.iter().zip(b).map(|(a, b)| a + (b - a) / 2.0).collect::<Vec<_>>())
        };
        let (emptiest, hollow) =
            (quantile((1..=PROBES).map(in_box).collect(), 1.0), quantile((1..=PROBES).map(midway).collect(), 0.85));
        for (input, range) in ranges.iter_mut().enumerate() {
            let levels = data.levels(input);
            let margin = if 2 * levels >= places.count { LEEWAY * (range.1 - range.0) / levels as f64 } else { 0.0 };
            *range = (range.0 - margin, range.1 + margin);
        }
        Self { data, ruler: ruler.clone(), ranges, near, hollow, emptiest }
    }

    pub fn is_outside(&self, at: &[f64]) -> bool {
        self.ruler.outside(&self.ranges, at) > 0.0
    }
}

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
    /// What its own tests found wrong, and where.
    #[serde(skip)]
    pub fault: Option<Finding>,
    /// Some of the deciding test's rows, and which way it went, to draw.
    #[serde(skip)]
    pub shown: (HeldOut, Option<Direction>),
}

impl Tested {
    fn of(reach: Reach, judged: Vec<(Test, Judgement)>, inputs: &[Variable]) -> Option<Self> {
        const MOST_SHOWN: usize = 4000;
        let rung = |(test, judgement): &(Test, Judgement)| Rung {
            verdict: Verdict::of(&judgement.findings),
            distance: test.distance,
            direction: test.direction,
            independent: test.held_out.independent,
            scores: judgement.scores,
        };
        let tests: Vec<Rung> = judged.iter().map(rung).collect();
        // A failure that is shown says more than one that is suspected, and too narrow is worse than too wide.
        let gravity = |rung: &Rung| match rung.verdict {
            Verdict::Calibrated => (3, 0.0),
            Verdict::Underconfident => (2, rung.scores.rms_z),
            Verdict::TooFewPoints => (1, rung.scores.coverage),
            _ => (0, rung.scores.coverage),
        };
        let by_gravity = |&a: &usize, &b: &usize| gravity(&tests[a]).partial_cmp(&gravity(&tests[b]));
        let decides = (0..tests.len()).min_by(|a, b| by_gravity(a, b).unwrap_or(std::cmp::Ordering::Equal))?;
        let (test, judgement) = &judged[decides];
        let fault = leading(&judgement.findings).filter(|_| reach != Reach::Between).map(|fault| {
            let symptom = format!("{}, {}", where_tested(reach, test, inputs), lowered(&fault.symptom));
            super::finding(reach.name(), fault.verdict, symptom, "")
        });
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
            tests,
            fault,
            shown: (shown, test.direction),
        })
    }
}

fn lowered(sentence: &str) -> String {
    sentence.chars().take(1).flat_map(char::to_lowercase).chain(sentence.chars().skip(1)).collect()
}

/// A distance from the data: in the units of a single input, and in shares of the ranges of several.
pub fn describe_distance(distance: f64, inputs: &[Variable]) -> String {
    match inputs {
        [input] => text::distance(distance, input),
        _ => format!("{} ranges", text::significant(distance, 2)),
    }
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

/// A fit's tests, by reach. One that could not be made is `None`.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Reaches {
    pub between: Option<Tested>,
    pub gap: Option<Tested>,
    pub ahead: Option<Tested>,
    #[serde(skip)]
    pub territory: Option<Territory>,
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
        let Some(measures) = &fit.measures else { return Ok(Self::default()) };
        let territory = Territory::new(fit, measures);
        let examiner = Examiner { fit, measures, territory: &territory };
        let tested = |reach: Reach, tests: Vec<Test>| {
            let one_of = tests.len();
            let judged = |test: Test| {
                let judgement = Trial { held_out: &test.held_out, one_of, ..trial }.judge_size();
                (test, judgement)
            };
            Tested::of(reach, tests.into_iter().map(judged).collect(), trial.inputs)
        };
        let concluded = |own: Tested| Tested {
            verdict: own.fault.as_ref().and_then(|fault| fault.verdict).unwrap_or(nearest),
            ..own
        };
        let is_testable = measures.places.count >= FEWEST_PLACES;
        let goes_outside = wanted.is_none_or(|at| (0..at.len()).any(|i| territory.is_outside(&at.point(i))));
        let gaps = if is_testable { examiner.gaps(&watch.step(0, 2))? } else { Vec::new() };
        let ahead = if is_testable && goes_outside { examiner.ahead(&watch.step(1, 2))? } else { Vec::new() };
        let near = Test { distance: territory.near / HAIR, direction: None, held_out: trial.held_out.clone() };
        let between = Tested::of(Reach::Between, vec![(near, judgement.clone())], trial.inputs);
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
        let distance = territory.ruler.nearest(territory.data.points(), at);
        let among = territory.near.max(limit(Reach::Gap));
        match territory.ruler.outside(&territory.ranges, at) {
            0.0 if distance <= territory.near => (Reach::Between, true),
            0.0 => (Reach::Gap, distance <= among),
            outside => (Reach::Ahead, outside <= limit(Reach::Ahead) && distance <= among + limit(Reach::Ahead)),
        }
    }
}
