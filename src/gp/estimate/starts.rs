//! Where descents start: the valleys of a coarse grid and, for several inputs, the best of many other shapes.

use super::space::Space;
use crate::gp::model::{Parameter, Role};
use crate::gp::{Covariance, Error, Kernel};
use crate::numeric::spaced;

/// The kernel at one place `along` the way from a gap (0) to the span (1) in every input.
fn stretched(space: &Space, kernel: Kernel, along: impl Fn(usize) -> f64) -> Covariance {
    let mut covariance = space.base.clone();
    covariance.main.kernel = kernel;
    for slot in space.free_slots() {
        let spacing = space.spacings[slot];
        let lengthscale = spacing.median * (spacing.span / spacing.median).max(4.0).powf(along(slot));
        covariance.main.lengthscales[slot] =
            lengthscale.min(space.objective.model.max_lengthscale.unwrap_or(f64::INFINITY));
    }
    covariance
}

/// Nuggets from well below the kernel's variance across a gap to above its variance across the data.
fn with_nuggets(space: &Space, covariance: Covariance) -> Vec<Covariance> {
    if !space.free.contains(&Parameter::NUGGET) {
        return vec![covariance];
    }
    let power = 2.0 * covariance.main.kernel.smoothness().min(3.0);
    let local = (space.spacings[0].median / covariance.main.lengthscales[0]).min(1.0).powf(power);
    let low = (local * 1e-3).max(10.0 * space.float_nugget()).max(space.rounding_nugget()).ln();
    let high = (3.0 * space.contrast(&covariance)).ln().max(low);
    let count = (((high - low) / 3.5) as usize + 2).min(if space.is_markov() { 8 } else { 5 });
    spaced(low, high, count).into_iter().map(|t| covariance.with_nugget(t.exp())).collect()
}

/// The most promising first.
pub fn starts(space: &Space) -> Result<Vec<Covariance>, Error> {
    if space.base.added.is_empty() { valleys(space) } else { scattered_terms(space) }
}

/// For a sum, whose terms can share out the scales in many ways: the best of many well-spread places.
fn scattered_terms(space: &Space) -> Result<Vec<Covariance>, Error> {
    const TRIED_FOR_A_TERM: usize = 48;
    const FOLLOWED: usize = 6;
    let place = |k: usize| {
        // A Weyl sequence, with one coordinate for all of a term's lengthscales.
        let coordinate = |&parameter: &Parameter| {
            let axis = 2 * parameter.term + usize::from(!matches!(parameter.role, Role::Lengthscale(_)));
            let (low, high) = space.likely(parameter);
            low + (high - low) * (k as f64 * [2f64, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0][axis % 8].sqrt()).fract()
        };
        space.covariance(&space.free.iter().map(coordinate).collect::<Vec<_>>())
    };
    lowest(space, (1..=TRIED_FOR_A_TERM * (1 + space.base.added.len())).map(place).collect(), FOLLOWED)
}

/// Starting points with every lengthscale stretched alike.
fn valleys(space: &Space) -> Result<Vec<Covariance>, Error> {
    let slots = space.free_slots();
    let spacing = space.spacings[slots.first().copied().unwrap_or(0)];
    let breadth = (spacing.span / spacing.median).max(4.0).ln();
    let (shortest, longest) = (if slots.len() > 1 { -1.5 } else { -0.5 } / breadth, 1.0 + 2.0 / breadth);
    let count = if slots.is_empty() { 1 } else { ((longest - shortest) * breadth / 1.1) as usize + 1 };
    let rough = space.free.contains(&Parameter::ORDER) && !space.objective.response.data.has_slopes();
    let mut valleys: Vec<(f64, Covariance)> = Vec::new();
    for kernel in [space.base.main.kernel].into_iter().chain(rough.then_some(Kernel::Matern(0.5))) {
        let rung = |&along: &f64| with_nuggets(space, stretched(space, kernel, |_| along));
        let ladder: Vec<Vec<Covariance>> = spaced(shortest, longest, count).iter().map(rung).collect();
        let mut heights = space.objective.heights(&ladder.concat())?.into_iter();
        let best_of = |rung: Vec<Covariance>| {
            let scored = rung.into_iter().map(|c| (heights.next().flatten().map_or(f64::INFINITY, |h| h.value), c));
            scored.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let best: Vec<(f64, Covariance)> = ladder.into_iter().filter_map(best_of).collect();
        let is_valley =
            |&i: &usize| best[i.saturating_sub(1)..best.len().min(i + 2)].iter().all(|near| best[i].0 <= near.0);
        // On few rows a valley can hide between rungs, and more starts cost little.
        let lowest = best.iter().map(|rung| rung.0).fold(f64::INFINITY, f64::min);
        let worth_trying = |i: &usize| best[*i].0.is_finite() && (is_valley(i) || best[*i].0 < lowest + 6.0);
        valleys.extend((0..best.len()).filter(worth_trying).map(|i| best[i].clone()));
    }
    valleys.sort_by(|a, b| a.0.total_cmp(&b.0));
    let most = if space.is_precise() {
        1
    } else if space.is_markov() {
        4
    } else {
        2
    };
    Ok(valleys.into_iter().take(most).map(|valley| valley.1).collect())
}

/// The `count` covariances at which the objective is lowest.
pub fn lowest(space: &Space, covariances: Vec<Covariance>, count: usize) -> Result<Vec<Covariance>, Error> {
    let heights = space.objective.heights(&covariances)?;
    let mut scored: Vec<(f64, Covariance)> =
        heights.into_iter().zip(covariances).filter_map(|(height, c)| Some((height?.value, c))).collect();
    scored.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(scored.into_iter().take(count).map(|scored| scored.1).collect())
}

/// With little noise and with much, if the nugget is free.
fn quiet_and_noisy(space: &Space, covariance: Covariance) -> Vec<Covariance> {
    if !space.free.contains(&Parameter::NUGGET) {
        return vec![covariance];
    }
    [1e-3, 0.1].map(|nugget: f64| covariance.with_nugget(nugget.max(space.rounding_nugget()))).to_vec()
}

/// `from` with the lengthscales in `short` at a share of their ranges, and no other so long that it has no gradient.
pub fn with_short(space: &Space, from: &Covariance, short: &[usize], share: f64) -> Vec<Covariance> {
    let mut covariance = from.clone();
    for slot in space.free_slots() {
        let (span, bound) = (space.spacings[slot].span, space.objective.model.max_lengthscale.unwrap_or(f64::INFINITY));
        let wanted = if short.contains(&slot) { share * span } else { from.main.lengthscales[slot].min(3.0 * span) };
        covariance.main.lengthscales[slot] = wanted.min(bound);
    }
    quiet_and_noisy(space, covariance)
}

/// Starts at which the inputs differ: one, two or three of them matter and the others little, or all are scattered.
/// On a part of the rows fewer are tried, since the rest will show what was missed.
pub fn lopsided_starts(space: &Space, is_part: bool) -> Result<Vec<Covariance>, Error> {
    /// Past this many inputs there are too many pairs and triples to try, and each descent is dear.
    const FEW_INPUTS: usize = 10;
    let slots = space.free_slots();
    let (long, few) = (stretched(space, space.base.main.kernel, |_| 10.0), slots.len() <= FEW_INPUTS);
    let mut groups: Vec<Vec<usize>> = slots.iter().map(|&slot| vec![slot]).collect();
    for size in (1..if is_part { 2 } else { 3 }).take_while(|_| few) {
        let grown = groups.iter().filter(|group| group.len() == size).flat_map(|group| {
            slots.iter().filter(|&slot| group.last() < Some(slot)).map(|&slot| [&group[..], &[slot]].concat())
        });
        groups.extend(grown.collect::<Vec<_>>());
    }
    let shapes = |group: &Vec<usize>| {
        let gap = (space.rows() as f64).powf(-1.0 / group.len() as f64);
        [gap, 3.0 * gap].into_iter().flat_map(|share| with_short(space, &long, group, share)).collect::<Vec<_>>()
    };
    let mut sparse = Vec::new();
    for group in &groups {
        sparse.extend(lowest(space, shapes(group), 1)?);
    }
    // A Weyl sequence: the same well-spread starts each time.
    let scatter =
        |k: usize, slot: usize| 2.0 * (k as f64 * (2.5 + slot as f64).sqrt() + 0.618 * slot as f64).fract() - 0.5;
    let scattered =
        (1..=24).flat_map(|k| quiet_and_noisy(space, stretched(space, long.main.kernel, |slot| scatter(k, slot))));
    let count = if few && !is_part { 4 } else { 1 };
    Ok([lowest(space, sparse, count)?, lowest(space, scattered.collect(), count)?].concat())
}
