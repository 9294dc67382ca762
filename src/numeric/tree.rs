//! A k-d tree that finds the nearest points among those numbered below a limit.

const LEAF: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    axis: usize,
    cut: f64,
    /// The lowest number under it.
    least: u32,
}

/// Node k has the children 2k + 1 and 2k + 2, which halve its points.
#[derive(Clone, Debug)]
pub struct Tree {
    dimensions: usize,
    /// The points' numbers and their coordinates, with near ones together.
    numbers: Vec<u32>,
    coordinates: Vec<f64>,
    nodes: Vec<Node>,
}

/// Squared distances with the points' numbers, the nearest first and the lower number on a tie.
pub type Nearest = Vec<(f64, u32)>;

struct Query<'a, F> {
    at: &'a [f64],
    count: usize,
    below: u32,
    keep: F,
    /// How far `at` is from the present node's box along each axis.
    offsets: Vec<f64>,
    found: Nearest,
}

impl<F> Query<'_, F> {
    fn radius(&self) -> f64 {
        if self.found.len() < self.count { f64::INFINITY } else { self.found[self.count - 1].0 }
    }
}

impl Tree {
    /// `coordinates` holds one point after another, numbered from 0.
    pub fn new(coordinates: &[f64], dimensions: usize) -> Self {
        let count = coordinates.len() / dimensions;
        let mut numbers: Vec<u32> = (0..count as u32).collect();
        let mut nodes = vec![Node::default(); 2 * count.div_ceil(LEAF).next_power_of_two()];
        let point = |number: u32| &coordinates[number as usize * dimensions..][..dimensions];
        let mut waiting = vec![(0, &mut numbers[..])];
        while let Some((node, own)) = waiting.pop() {
            nodes[node].least = own.iter().copied().min().unwrap_or(u32::MAX);
            if own.len() > LEAF {
                // A few of the points show the widest side well enough.
                let width = |axis: usize| {
                    let some = own.iter().step_by(own.len().div_ceil(32)).map(|&number| point(number)[axis]);
                    super::extent(some).map_or(0.0, |(low, high)| high - low)
                };
                let (axis, _) = (0..dimensions)
                    .map(|axis| (axis, width(axis)))
                    .fold((0, -1.0), |a, b| if b.1 > a.1 { b } else { a });
                let half = own.len() / 2;
                own.select_nth_unstable_by(half, |&a, &b| point(a)[axis].total_cmp(&point(b)[axis]));
                (nodes[node].axis, nodes[node].cut) = (axis, point(own[half])[axis]);
                let (lower, upper) = own.split_at_mut(half);
                waiting.extend([(2 * node + 1, lower), (2 * node + 2, upper)]);
            }
        }
        Self {
            dimensions,
            coordinates: numbers.iter().flat_map(|&number| point(number)).copied().collect(),
            numbers,
            nodes,
        }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// A point's number and coordinates, in an order that keeps near ones together.
    pub fn point(&self, position: usize) -> (u32, &[f64]) {
        (self.numbers[position], &self.coordinates[position * self.dimensions..][..self.dimensions])
    }

    /// Up to `count` of the points that are numbered `below` the limit, and that `keep` picks.
    pub fn nearest(&self, at: &[f64], count: usize, below: usize, keep: impl Fn(u32) -> bool) -> Nearest {
        let (offsets, found) = (vec![0.0; self.dimensions], Vec::with_capacity(count + 1));
        let mut query = Query { at, count: count.min(below), below: below as u32, keep, offsets, found };
        if query.count > 0 {
            self.visit(0, 0..self.len(), 0.0, &mut query);
        }
        query.found
    }

    fn visit<F: Fn(u32) -> bool>(&self, node: usize, range: std::ops::Range<usize>, square: f64, query: &mut Query<F>) {
        let Node { axis, cut, least } = self.nodes[node];
        if least >= query.below || square > query.radius() {
            return;
        }
        if range.len() <= LEAF {
            for (number, point) in range.map(|position| self.point(position)) {
                if number >= query.below {
                    continue;
                }
                let own = (point.iter().zip(query.at).map(|(a, b)| (a - b) * (a - b)).sum(), number);
                if own.0 <= query.radius() && (query.keep)(number) {
                    query.found.insert(query.found.partition_point(|other| *other < own), own);
                    query.found.truncate(query.count);
                }
            }
            return;
        }
        let (middle, offset) = (range.start + range.len() / 2, query.at[axis] - cut);
        let (lower, upper) = ((2 * node + 1, range.start..middle), (2 * node + 2, middle..range.end));
        let (near, far) = if offset < 0.0 { (lower, upper) } else { (upper, lower) };
        self.visit(near.0, near.1, square, query);
        let before = std::mem::replace(&mut query.offsets[axis], offset);
        self.visit(far.0, far.1, square - before * before + offset * offset, query);
        query.offsets[axis] = before;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::scattered;

    #[test]
    fn the_nearest_are_those_that_sorting_finds() {
        for (dimensions, count) in [(1, 5), (2, 700), (3, 129), (7, 300)] {
            // On a lattice, so that there are ties.
            let coordinates: Vec<f64> = (0..count * dimensions).map(|k| (scattered(k) * 12.0).floor()).collect();
            let tree = Tree::new(&coordinates, dimensions);
            for (below, at) in coordinates.chunks(dimensions).enumerate().step_by(3) {
                let square = |point: &[f64]| point.iter().zip(at).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
                let mut all: Nearest = coordinates.chunks(dimensions).map(square).zip(0..below as u32).collect();
                all.retain(|own| own.1 % 5 > 0);
                all.sort_by(|a, b| a.partial_cmp(b).unwrap());
                all.truncate(9);
                assert_eq!(tree.nearest(at, 9, below, |number| number % 5 > 0), all);
            }
        }
    }
}
