//! Which rows share a place: replicates, tight clusters, and runs that sweep one input.
//!
//! Leaving out one such row leaves its twins behind, and so says nothing of any new place.

use super::ruler::Ruler;
use super::sizes::MOST_SEARCHED_ROWS;
use super::{Data, Points};
use crate::numeric::stats::quantile;
use crate::numeric::{extent, scattered};

/// With fewer groups than this, they are levels or campaigns, and nobody asks what a new one would show.
pub const FEWEST_GROUPS: usize = 5;
/// Rounding must not move a place that lies just at a limit past it.
pub const HAIR: f64 = 1.0 + 1e-6;
/// Replicates count once this share of the rows are repeats. Fewer hardly move a sum over all the rows.
const REPEATS_THAT_MATTER: f64 = 0.1;
/// A run has at least this many steps on average.
const FEWEST_STEPS: usize = 3;
/// On a grid every line is a sweep. Lines count as runs only if they are this many steps apart.
const GRID_CONTRAST: f64 = 3.0;
/// Clusters are tight if they are this many times further apart than the points in them, and than they are wide.
const CLUSTER_CONTRAST: f64 = 15.0;
const CLUSTER_CLEARANCE: f64 = 5.0;
/// An input may be swept if most steps between neighbours, by this share, have this cosine with it.
const MOSTLY: f64 = 0.6;
const PARALLEL: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    Replicates,
    /// Points within this distance of one another.
    Clusters(f64),
    /// Rows that differ in this input, and in the others by no more than this from one to the next.
    Runs(usize, f64),
}

#[derive(Clone, Debug)]
pub struct Places {
    /// Each row's place, numbered in the ruler's order.
    of_row: Vec<u32>,
    pub count: usize,
    /// `None` where nearly every row has a place to itself.
    pub sharing: Option<Sharing>,
}

impl Places {
    pub fn find(data: &Data, ruler: &Ruler) -> Self {
        let sites = Self::alike(data.points(), ruler, None);
        if data.has_slopes() {
            return sites;
        }
        let is_replicated = (data.len() - sites.count) as f64 >= REPEATS_THAT_MATTER * data.len() as f64;
        // The levels of a category are no sample of runs: people predict at those that they have.
        let are_levels = data.inputs() > 1 && data.inputs() - data.points().categories().len() <= 1;
        let find_groups = || sites.runs(data.points(), ruler).or_else(|| sites.clusters(data.points(), ruler));
        let groups = if are_levels { None } else { find_groups() };
        groups.unwrap_or(Self { sharing: is_replicated.then_some(Sharing::Replicates), ..sites })
    }

    pub fn of(&self, row: usize) -> usize {
        self.of_row[row] as usize
    }

    /// The first row of each place.
    pub fn first_rows(&self) -> Vec<usize> {
        let mut first = vec![0; self.count];
        (0..self.of_row.len()).rev().for_each(|row| first[self.of(row)] = row);
        first
    }

    /// Nearly every place has another within this distance.
    pub fn near(&self, points: &Points, ruler: &Ruler) -> f64 {
        quantile(isolation(points, self, ruler), 0.95) * HAIR
    }

    /// Tells whether a place is one that some of `points` share.
    pub fn known(&self, ruler: &Ruler, points: &Points) -> impl Fn(&[f64]) -> bool + Sync + use<> {
        let within = self.sharing.map(|sharing| match sharing {
            Sharing::Replicates => (ruler.survey(points), 0.0),
            Sharing::Clusters(link) => (ruler.survey(points), link),
            Sharing::Runs(input, link) => (ruler.without(input).survey(points), link),
        });
        move |at| within.as_ref().is_some_and(|(survey, link)| survey.nearest(at) <= *link)
    }

    /// Rows that the ruler cannot tell apart.
    fn alike(points: &Points, ruler: &Ruler, sharing: Option<Sharing>) -> Self {
        let (rows, mut of_row, mut count) = (ruler.sorted_rows(points), vec![0; points.len()], 0);
        for place in rows.chunk_by(|&a, &b| ruler.is_same_place(points, a, b)) {
            place.iter().for_each(|&row| of_row[row] = count);
            count += 1;
        }
        Self { of_row, count: count as usize, sharing }
    }

    /// The sweeps among these distinct sites.
    fn runs(&self, points: &Points, ruler: &Ruler) -> Option<Self> {
        let along = |(input, _)| (input, Self::alike(points, &ruler.without(input), Some(Sharing::Runs(input, 0.0))));
        let swept: Vec<(usize, Self)> = (ruler.inputs().filter(|_| points.inputs() > 1).map(along))
            .filter(|(_, runs)| runs.count * FEWEST_STEPS <= self.count)
            .collect();
        let is_grid = swept.len() > 1;
        let (input, runs) = swept.into_iter().min_by_key(|(_, runs)| runs.count)?;
        let stands_apart = || {
            let (starts, across) = (points.select(&runs.first_rows()), ruler.without(input));
            let survey = across.survey(&starts);
            let nearest = |run: usize| survey.nearest_of(&starts.point(run), |other| other != run);
            let step = runs.count as f64 / (self.count - runs.count) as f64;
            quantile((0..runs.count).map(nearest).collect(), 0.5) > GRID_CONTRAST * step * (1.0 + 1e-9)
        };
        (runs.count >= FEWEST_GROUPS && (!is_grid || stands_apart())).then_some(runs)
    }

    /// Tight clusters of these distinct sites, or runs whose other inputs were measured and so never quite repeat.
    fn clusters(&self, points: &Points, ruler: &Ruler) -> Option<Self> {
        // The tree takes quadratic time, and among so many the test of gaps speaks for new clusters.
        if points.inputs() > 1 && self.count > MOST_SEARCHED_ROWS {
            return None;
        }
        let sites = points.select(&self.first_rows());
        let tree = spanning_tree(&sites, ruler);
        let is_swept = |&(input, weight): &(usize, f64)| {
            let step = |edge: &Edge| (sites.input(input)[edge.to] - sites.input(input)[edge.from]).abs() * weight;
            let along = tree.iter().filter(|edge| step(edge) > PARALLEL * edge.length).count();
            sites.inputs() > 1 && along as f64 > MOSTLY * tree.len() as f64
        };
        self.pieces(&sites, &tree, ruler, Sharing::Clusters).or_else(|| {
            let input = ruler.inputs().find(is_swept)?.0;
            let across = ruler.without(input);
            self.pieces(&sites, &spanning_tree(&sites, &across), &across, |link| Sharing::Runs(input, link))
        })
    }

    /// The pieces of the sites' spanning tree without its long edges, if they are tight.
    fn pieces(&self, sites: &Points, tree: &[Edge], ruler: &Ruler, sharing: impl Fn(f64) -> Sharing) -> Option<Self> {
        let (link, apart) =
            short_and_long(tree.iter().map(|edge| edge.length).filter(|&length| length > 0.0).collect())?;
        let (mut of_site, mut members) = (vec![0; sites.len()], vec![vec![0]]);
        for edge in tree {
            if edge.length > link {
                members.push(Vec::new());
            }
            of_site[edge.to] = if edge.length > link { members.len() - 1 } else { of_site[edge.from] };
            members[of_site[edge.to]].push(edge.to);
        }
        let width = |cluster: &Vec<usize>| {
            let side = |(input, weight): (usize, f64)| {
                let (low, high) = extent(cluster.iter().map(|&site| sites.input(input)[site])).unwrap_or_default();
                (high - low) * weight
            };
            ruler.inputs().map(side).fold(0.0, f64::hypot)
        };
        let widths: Vec<f64> = members.iter().map(width).collect();
        let is_tight = quantile(widths.clone(), 0.4) > 0.0 && CLUSTER_CLEARANCE * quantile(widths, 0.9) < apart;
        (is_tight && members.len() >= FEWEST_GROUPS).then(|| Self {
            of_row: self.of_row.iter().map(|&site| of_site[site as usize] as u32).collect(),
            count: members.len(),
            sharing: Some(sharing(link)),
        })
    }
}

/// Each row's distance from the nearest other place. Of very many in several inputs, a sample's.
fn isolation(points: &Points, places: &Places, ruler: &Ruler) -> Vec<f64> {
    if points.inputs() > 1 {
        const ENOUGH_ROWS: usize = 20_000;
        let (survey, rows) = (
            ruler.survey(points),
            (0..points.len()).filter(|&row| scattered(row) * (points.len() as f64) < ENOUGH_ROWS as f64),
        );
        return rows
            .map(|row| survey.nearest_of(&points.point(row), |other| places.of(other) != places.of(row)))
            .collect();
    }
    let (x, first) = (points.input(0), places.first_rows());
    let nearest = |row: usize| {
        let before = first[places.of(row)].checked_sub(1).map_or(f64::INFINITY, |before| x[row] - x[before]);
        first.get(places.of(row) + 1).map_or(before, |&after| before.min(x[after] - x[row]))
    };
    (0..x.len()).map(nearest).collect()
}

struct Edge {
    from: usize,
    to: usize,
    length: f64,
}

/// The shortest tree through distinct sites, grown from the first by Prim's method. Along one input it is the gaps.
fn spanning_tree(sites: &Points, ruler: &Ruler) -> Vec<Edge> {
    if sites.inputs() == 1 {
        let x = sites.input(0);
        return (1..x.len()).map(|to| Edge { from: to - 1, to, length: x[to] - x[to - 1] }).collect();
    }
    let mut waiting: Vec<Edge> = (1..sites.len()).map(|to| Edge { from: 0, to, length: f64::INFINITY }).collect();
    let (mut tree, mut newest) = (Vec::new(), 0);
    while !waiting.is_empty() {
        let squares = ruler.squares(sites, &sites.point(newest));
        for edge in waiting.iter_mut().filter(|edge| squares[edge.to] < edge.length) {
            (edge.from, edge.length) = (newest, squares[edge.to]);
        }
        let shortest = (0..waiting.len()).min_by(|&a, &b| waiting[a].length.total_cmp(&waiting[b].length));
        let edge = waiting.swap_remove(shortest.unwrap_or(0));
        newest = edge.to;
        tree.push(Edge { length: edge.length.sqrt(), ..edge });
    }
    tree
}

/// Splits lengths in two by Otsu's rule on their logarithms. If the classes are far apart, gives a length just
/// above the short ones, and the median of the long ones.
fn short_and_long(mut lengths: Vec<f64>) -> Option<(f64, f64)> {
    lengths.sort_unstable_by(f64::total_cmp);
    let logs: Vec<f64> = lengths.iter().map(|length| length.ln()).collect();
    let (n, centre) = (logs.len(), crate::numeric::stats::mean(&logs));
    let (mut below, mut best) = (0.0, (0.0, 0));
    for short in 1..n {
        below += logs[short - 1] - centre;
        let contrast = below * below / (short as f64 * (n - short) as f64);
        // Short edges join a site to a cluster, so clusters of two or more need about half of the edges.
        if 5 * short >= 2 * n && contrast > best.0 {
            best = (contrast, short);
        }
    }
    let (short, long) = lengths.split_at(best.1);
    let (link, apart) = (short.last()? * (1.0 + 1e-6), long[long.len() / 2]);
    (apart > CLUSTER_CONTRAST * short[short.len() / 2]).then_some((link, apart))
}
