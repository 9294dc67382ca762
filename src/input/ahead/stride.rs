//! The usual step of rising numbers, seen through missing rows and the rounding of the file.

use crate::numeric::largest_magnitude;

/// A gap within this share of a step of a whole number of steps is regular. Months of unequal length are.
const SLACK: f64 = 0.15;
/// In an even series, these shares of the gaps are regular, and are one step long.
pub const REGULAR: f64 = 0.9;
const SINGLE: f64 = 1.0 / 3.0;
/// The last power of ten that a double holds exactly.
const MOST_DECIMALS: i32 = 22;

#[derive(Clone, Copy, Debug)]
pub struct Stride {
    /// The last place, before the file rounded it.
    origin: f64,
    pub step: f64,
    /// If not, `step` is the median gap.
    pub is_even: bool,
    /// Whether the regular gaps are whole steps to the last digit.
    pub is_exact: bool,
    /// How many the file writes.
    decimals: Option<i32>,
}

/// A step as the gaps give it.
struct Measured {
    step: f64,
    /// The most by which a regular gap is off.
    jitter: f64,
    /// How far off the step may be.
    doubt: f64,
}

fn rounded(value: f64, decimals: i32) -> f64 {
    let power = 10f64.powi(decimals.abs());
    // Adding 0 turns −0 into 0.
    0.0 + if decimals < 0 { (value / power).round() * power } else { (value * power).round() / power }
}

/// `None` unless most gaps are whole multiples of a step near `guess`.
fn measure(gaps: &[f64], guess: f64, noise: f64) -> Option<Measured> {
    let single: Vec<f64> = gaps.iter().copied().filter(|gap| (gap / guess - 1.0).abs() <= 2.0 * SLACK).collect();
    let rough = single.iter().sum::<f64>() / single.len() as f64;
    let steps_in = |gap: f64| (gap / rough).round().max(1.0);
    let regular: Vec<f64> = gaps.iter().copied().filter(|&gap| (gap / rough - steps_in(gap)).abs() <= SLACK).collect();
    let share = |some: &[f64]| some.len() as f64 / gaps.len() as f64;
    if share(&regular) < REGULAR || share(&single) < SINGLE {
        return None;
    }
    let steps: f64 = regular.iter().map(|&gap| steps_in(gap)).sum();
    let step = regular.iter().sum::<f64>() / steps;
    let jitter = regular.iter().map(|&gap| (gap - step * steps_in(gap)).abs()).fold(0.0, f64::max);
    // Within a run of regular gaps the errors cancel, all but those of its two ends.
    let runs = (1 + gaps.len() - regular.len()) as f64;
    Some(Measured { step, jitter, doubt: 2.0 * (jitter + noise) * runs / steps })
}

impl Measured {
    fn allows(&self, step: f64) -> bool {
        step > 0.0 && (step - self.step).abs() <= self.doubt
    }

    /// The simplest step that the gaps allow, and whether it is a fraction such as 1/12.
    fn simplest(&self, units: &[f64]) -> (f64, bool) {
        let to_digits = |digits: i32| rounded(self.step, digits - 1 - self.step.log10().floor() as i32);
        let whole_units = units.iter().map(|unit| (self.step / unit).round() * unit);
        let mut short = [(to_digits(2), false), (self.step.recip().round().recip(), true)];
        // A few rounded rows allow both 0.083 and 1/12.
        short.sort_by(|a, b| (a.0 - self.step).abs().total_cmp(&(b.0 - self.step).abs()));
        let round = whole_units.chain([to_digits(1)]).map(|step| (step, false));
        let long = (3..=15).map(|digits| (to_digits(digits), false));
        round.chain(short).chain(long).find(|simple| self.allows(simple.0)).unwrap_or((self.step, false))
    }
}

impl Stride {
    /// From two or more rising places. A step that may be a whole number of one of the `units` is taken to be.
    pub fn of(places: &[f64], units: &[f64]) -> Self {
        let mut gaps: Vec<f64> = places.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_by(f64::total_cmp);
        let (last, median) = (places[places.len() - 1], gaps[(gaps.len() - 1) / 2]);
        // Places made by adding steps up carry more than the rounding of one double.
        let noise = 2.0 * f64::EPSILON * largest_magnitude(places) + 1e-9 * median;
        let is_enough = |&decimals: &i32| places.iter().all(|&x| (rounded(x, decimals) - x).abs() <= noise);
        let decimals = (0..=MOST_DECIMALS).find(is_enough);
        // Where half the rows are missing, the median gap is more than one step.
        let guesses = [median, gaps[(gaps.len() - 1) / 4]];
        let Some(measured) = guesses.into_iter().find_map(|guess| measure(&gaps, guess, noise)) else {
            return Self { origin: last, step: median, is_even: false, is_exact: false, decimals };
        };
        let (step, is_fraction) = measured.simplest(units);
        // 1960.917 stands for the start of a twelfth, and 1960.958 for the middle of one.
        let half_digit = decimals.map_or(0.0, |decimals| 0.5 / 10f64.powi(decimals));
        let unrounded = [step, step / 2.0].map(|part| (last / part).round() * part);
        let origin = unrounded.into_iter().find(|x| is_fraction && (x - last).abs() <= half_digit).unwrap_or(last);
        Self { origin, step, is_even: true, is_exact: measured.jitter <= noise, decimals }
    }

    /// The place so many steps after the last, with the file's decimals.
    pub fn after(&self, steps: usize) -> f64 {
        let place = self.origin + steps as f64 * self.step;
        self.decimals.map_or(place, |decimals| rounded(place, decimals))
    }

    /// How many steps fit into a length. One that the step's own doubt puts just outside still counts.
    pub fn steps_within(&self, length: f64) -> f64 {
        (length / self.step + if self.is_exact { 1e-6 } else { SLACK }).floor()
    }
}
