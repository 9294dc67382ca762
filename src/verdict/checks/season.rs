//! Whether z is larger at one point of a cycle: of the calendar's, or of the strongest in the size of the errors.

use realfft::RealFftPlanner;

use super::Trial;
use super::regions::Stretches;
use crate::input::Kind;
use crate::numeric::stats::mean;
use crate::text;
use crate::verdict::scores::Scores;
use crate::verdict::{Finding, Verdict, finding};

/// The year, the week and the day, in days.
const CALENDAR: [(f64, &str); 3] = [(365.25, "year"), (7.0, "week"), (1.0, "day")];
const MOST_PARTS: usize = 12;
/// Slower cycles are regions.
const FEWEST_CYCLES: usize = 3;

/// The period at which |z| varies most, from a periodogram on an even grid, and how many periods were tried.
fn strongest_period(x: &[f64], sizes: &[f64], (low, high): (f64, f64)) -> Option<(f64, f64)> {
    // Twice as long as the data, for periods between those that fit them a whole number of times.
    let length = 2 * x.len().next_power_of_two();
    let (step, centre, mut grid) = ((high - low) / (x.len() - 1) as f64, mean(sizes), vec![0.0; length]);
    x.iter().zip(sizes).for_each(|(x, size)| grid[((x - low) / step).round() as usize] += size - centre);
    let transform = RealFftPlanner::new().plan_fft_forward(length);
    let mut spectrum = transform.make_output_vec();
    transform.process(&mut grid, &mut spectrum).ok()?;
    let fast_enough = FEWEST_CYCLES * length / x.len()..spectrum.len();
    let peak = fast_enough.max_by(|&a, &b| spectrum[a].norm_sqr().total_cmp(&spectrum[b].norm_sqr()))?;
    Some((step * length as f64 / peak as f64, spectrum.len() as f64))
}

fn along(trial: &Trial, input: usize) -> Option<Finding> {
    let (x, variable) = (trial.held_out.at.input(input), &trial.inputs[input]);
    let (low, high) = Some(trial.held_out.at.range(input)).filter(|range| (range.1 - range.0).is_normal())?;
    let is_seen = |period: f64| high - low > 2.0 * period && (high - low) / (x.len() as f64) < period / 3.0;
    let calendar = CALENDAR.iter().filter(|cycle| variable.kind != Kind::Number && is_seen(cycle.0));
    let found = std::iter::once_with(|| strongest_period(x, &trial.held_out.each(|row| row.z.abs()), (low, high)));
    let named = |(period, tries)| (period, tries, format!("a cycle of {}", text::distance(period, variable)));
    let mut cycles =
        calendar.map(|(period, name)| (*period, 1.0, format!("the {name}"))).chain(found.flatten().map(named));
    cycles.find_map(|(period, tries, name)| {
        let phases: Vec<f64> = x.iter().map(|x| (high - x).rem_euclid(period)).collect();
        let (most, _, factor) =
            Stretches::along(trial, &phases, MOST_PARTS).contrast(tries * trial.inputs.len() as f64)?;
        let last = trial.place(input, high - (most.from + most.to) / 2.0);
        let symptom = format!(
            "Errors are {factor} larger at one point of {name}, as near {} = {last}, than at another.",
            variable.name
        );
        Some(finding("season", Some(Verdict::Uneven), symptom, "One band does not suit the whole cycle."))
    })
}

pub fn fault(trial: &Trial, _: &Scores) -> Option<Finding> {
    let is_time = |&input: &usize| trial.inputs.len() == 1 || trial.inputs[input].kind != Kind::Number;
    (0..trial.inputs.len()).filter(is_time).find_map(|input| along(trial, input))
}
