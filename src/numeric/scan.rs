//! The global minimum of a function of one logarithmic parameter, with no fixed ends.

use std::f64::consts::LN_10;

use super::spaced;

/// A value and how far rounding may have moved it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Height {
    pub value: f64,
    pub error: f64,
}

impl Height {
    /// Differences smaller than this say nothing.
    pub fn noise(self) -> f64 {
        if self.value.is_finite() { self.error + 1e-13 * (1.0 + self.value.abs()) } else { 0.0 }
    }

    /// Not clearly above `other`.
    pub fn matches_or_beats(self, other: Self) -> bool {
        self.value <= other.value + self.noise() + other.noise()
    }
}

/// Where the minimum lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whereabouts {
    Inside,
    /// Approached as the parameter falls without end.
    Low,
    /// Approached as the parameter grows without end.
    High,
    /// At the caller's upper bound.
    Bound,
    /// Still falling where the function can no longer be computed.
    Wall,
}

#[derive(Clone, Copy, Debug)]
pub struct Minimum {
    pub at: f64,
    pub height: Height,
    pub place: Whereabouts,
    /// How well `at` is known.
    pub resolution: f64,
}

pub struct Scan {
    /// Outside it the function has at most one minimum a side.
    pub range: (f64, f64),
    pub points_a_decade: f64,
    /// The scan goes on outwards while the function falls, but not past these.
    pub limits: (f64, f64),
    pub bound: Option<f64>,
    /// A place, and a rise past it from which the function never comes back.
    pub hopeless: Option<(f64, f64)>,
    /// How many points cost about as much as one.
    pub batch: usize,
}

type Sample = (f64, Option<Height>);

const STEP: f64 = LN_10 / 4.0;

fn value(sample: &Sample) -> f64 {
    sample.1.map_or(f64::INFINITY, |height| height.value)
}

impl Scan {
    /// `f` gives `None` where it is out of reach; so does the result if that is everywhere.
    pub fn minimise<E>(&self, f: impl Fn(&[f64]) -> Result<Vec<Option<Height>>, E>) -> Result<Option<Minimum>, E> {
        let sample = |at: &[f64]| Ok(at.iter().copied().zip(f(at)?).collect::<Vec<Sample>>());
        let high = self.bound.map_or(self.range.1, |bound| bound.min(self.range.1));
        let low = self.range.0.min(high - 4.0 * STEP);
        let mut grid: Vec<Sample> = Vec::new();
        for points in
            spaced(low, high, ((high - low) / LN_10 * self.points_a_decade).round() as usize + 1).chunks(self.batch)
        {
            grid.extend(sample(points)?);
            // Precision only runs out further as the parameter grows, and nothing comes back from such a height.
            let lowest = |from: f64| grid.iter().filter(|own| own.0 >= from).map(value).fold(f64::INFINITY, f64::min);
            let ceiling = self.hopeless.map_or(f64::INFINITY, |(from, rise)| lowest(from) + rise);
            let ceiling = ceiling.min(lowest(low) + 1e12 * (1.0 + lowest(low).abs()));
            if grid.iter().rev().take(2).all(|sample| value(sample) > ceiling) {
                break;
            }
        }
        grid.reverse();
        extend(&mut grid, self.limits.0.min(low), &sample)?;
        grid.reverse();
        extend(&mut grid, self.bound.unwrap_or(self.limits.1.max(high)), &sample)?;
        let mut ends = Vec::new();
        let last = grid.len() - 1;
        if let (Some(bound), Some(height)) = (self.bound.filter(|&bound| bound == grid[last].0), grid[last].1) {
            // A minimum just inside the bound shows as a dip before the last point.
            ends.push(Minimum { at: bound, height, place: Whereabouts::Bound, resolution: 0.0 });
            grid.insert(last, sample(&[bound - 1e-4])?[0]);
        } else {
            ends.extend(grid[last].1.map(|height| Minimum {
                at: grid[last].0,
                height,
                place: Whereabouts::High,
                resolution: 0.0,
            }));
        }
        ends.extend(grid[0].1.map(|height| Minimum {
            at: grid[0].0,
            height,
            place: Whereabouts::Low,
            resolution: 0.0,
        }));
        let inside = best_dip(&grid, &sample)?;
        // An end wins a tie: a dip no deeper than rounding is no estimate. The low end is listed last
        // and wins a tie with the high one, since then the parameter does nothing.
        let tie_break = |best: Option<Minimum>, end: Minimum| match best {
            Some(best) if !end.height.matches_or_beats(best.height) => Some(best),
            _ => Some(end),
        };
        Ok(ends.into_iter().fold(inside, tie_break))
    }
}

/// Continues `grid` past its last point in growing steps, until it rises or levels off. The first step is always
/// taken, since a peak inside the grid's last step can hide a fall beyond it.
fn extend<E>(grid: &mut Vec<Sample>, limit: f64, sample: &impl Fn(&[f64]) -> Result<Vec<Sample>, E>) -> Result<(), E> {
    let (mut step, length) = (2.0 * STEP, grid.len());
    while let [.., (_, Some(before)), (at, Some(last))] = grid[..] {
        let overflowed = last.value == f64::INFINITY && grid.iter().all(|s| value(s) == f64::INFINITY);
        if at == limit || (grid.len() > length && before.matches_or_beats(last) && !overflowed) {
            break;
        }
        let next = if (limit - at).abs() <= step { limit } else { at + step.copysign(limit - at) };
        grid.extend(sample(&[next])?);
        step *= 1.5;
    }
    Ok(())
}

/// Refines the deepest few dips of the grid and returns the lowest.
fn best_dip<E>(grid: &[Sample], sample: &impl Fn(&[f64]) -> Result<Vec<Sample>, E>) -> Result<Option<Minimum>, E> {
    let is_dip = |w: &&[Sample]| value(&w[1]) < value(&w[0]) && value(&w[1]) <= value(&w[2]);
    let mut dips: Vec<&[Sample]> = grid.windows(3).filter(is_dip).collect();
    dips.sort_by(|a, b| value(&a[1]).total_cmp(&value(&b[1])));
    let mut best: Option<Minimum> = None;
    for dip in dips.into_iter().take(3) {
        // A convex dip cannot fall much further than its sides rise.
        let depth = value(&dip[0]).max(value(&dip[2])) - value(&dip[1]);
        if best.is_none_or(|best| value(&dip[1]) - 2.0 * depth < best.height.value) {
            let found = refine([dip[0], dip[1], dip[2]], sample)?;
            best = Some(best.filter(|best| best.height.value <= found.height.value).unwrap_or(found));
        }
    }
    Ok(best)
}

/// Brent's method: parabolas through the best three points, or golden sections when they stall.
fn refine<E>(
    [mut left, mut best, mut right]: [Sample; 3],
    sample: &impl Fn(&[f64]) -> Result<Vec<Sample>, E>,
) -> Result<Minimum, E> {
    const GOLDEN: f64 = 0.381_966_011_250_105;
    let height = |sample: Sample| sample.1.expect("a dip is a point within reach");
    let (mut second, mut third) = (left, right);
    let (mut last_move, mut move_before) = (right.0 - left.0, right.0 - left.0);
    let mut resolution;
    loop {
        let rise = |side: Sample| (value(&side) - value(&best)) / (side.0 - best.0).abs();
        let curvature = (rise(left) + rise(right)) / (right.0 - left.0);
        // Closer than this, rounding hides which point is lower.
        resolution = (height(best).noise() / curvature).sqrt().max(1e-7);
        if left.1.is_none() || right.1.is_none() {
            resolution = 0.02;
        }
        if (best.0 - left.0).max(right.0 - best.0) <= 2.5 * resolution {
            break;
        }
        let (a, b) = (second.0 - best.0, third.0 - best.0);
        let (p, q) = ((value(&second) - value(&best)) / a, (value(&third) - value(&best)) / b);
        let vertex = (p * b - q * a) / (2.0 * (p - q));
        let wider = if right.0 - best.0 > best.0 - left.0 { right.0 - best.0 } else { left.0 - best.0 };
        let trusted = vertex.abs() < move_before / 2.0 && (left.0..right.0).contains(&(best.0 + vertex));
        let mut step = if trusted { vertex } else { GOLDEN * wider };
        if step.abs() < resolution {
            step = resolution.copysign(wider);
        }
        (move_before, last_move) = (if trusted { last_move } else { wider.abs() }, step.abs());
        let new = sample(&[best.0 + step])?[0];
        if value(&new) < value(&best) {
            *(if step > 0.0 { &mut left } else { &mut right }) = best;
            (third, second, best) = (second, best, new);
        } else {
            *(if step > 0.0 { &mut right } else { &mut left }) = new;
            (third, second) = if value(&new) <= value(&second) { (second, new) } else { (new, second) };
        }
    }
    let place = if left.1.is_none() || right.1.is_none() { Whereabouts::Wall } else { Whereabouts::Inside };
    Ok(Minimum { at: best.0, height: height(best), place, resolution })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minimum(bound: Option<f64>, f: impl Fn(f64) -> Option<f64>) -> Minimum {
        let scan =
            Scan { range: (-3.0, 3.0), points_a_decade: 4.0, limits: (-200.0, 200.0), bound, hopeless: None, batch: 1 };
        let heights =
            |at: &[f64]| Ok::<_, ()>(at.iter().map(|&t| f(t).map(|value| Height { value, error: 0.0 })).collect());
        scan.minimise(heights).unwrap().unwrap()
    }

    #[test]
    fn the_deeper_of_two_dips_is_found_even_far_outside_the_range() {
        let found = minimum(None, |t| Some((t * t).min((t - 90.0).powi(2) / 1000.0 - 1.0)));
        assert_eq!(found.place, Whereabouts::Inside);
        assert!((found.at - 90.0).abs() < 1e-3);
    }

    #[test]
    fn a_hopeless_rise_ends_the_scan_only_past_its_place() {
        let hill = |t: f64| if t < 1.0 { 50.0 * (t + 3.0) } else { (t - 2.0).powi(2) - 1.0 };
        let heights =
            |at: &[f64]| Ok::<_, ()>(at.iter().map(|&t| Some(Height { value: hill(t), error: 0.0 })).collect());
        let found = |from: f64| {
            let (range, hopeless) = ((-3.0, 3.0), Some((from, 40.0)));
            let scan = Scan { range, points_a_decade: 4.0, limits: range, bound: None, hopeless, batch: 1 };
            scan.minimise(heights).unwrap().unwrap().at
        };
        assert!(found(-3.0) == -3.0 && (found(1.0) - 2.0).abs() < 1e-3);
    }

    #[test]
    fn ends_bounds_and_walls_are_told_apart() {
        assert_eq!(minimum(None, |t| Some(-t)).place, Whereabouts::High);
        assert_eq!(minimum(None, |t| Some((-t).exp())).place, Whereabouts::High);
        assert_eq!(minimum(None, |t| Some(t.exp())).place, Whereabouts::Low);
        assert_eq!(minimum(Some(7.0), |t| Some(-t)).place, Whereabouts::Bound);
        assert_eq!(minimum(Some(2.0), |t| Some((t - 1.95).powi(2))).place, Whereabouts::Inside);
        assert_eq!(minimum(None, |t| (t < 9.0).then_some(-t)).place, Whereabouts::Wall);
    }
}
