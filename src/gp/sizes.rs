//! The numbers of rows past which gpscope refuses, or turns to a cheaper method.

/// Most rows for the O(N) solvers.
pub const MOST_ROWS: usize = 10_000_000;
/// Most rows for a dense solve, and for a search made of dense solves.
pub const MOST_DENSE_ROWS: usize = 20_000;
pub const MOST_SEARCHED_ROWS: usize = 5_000;
/// Most rows for Vecchia's approximation, and the rows past which the default model turns to it.
pub const MOST_APPROXIMATED_ROWS: usize = 2_000_000;
pub const MANY_ROWS: usize = 2_000;
/// Its searches use this many of the rows.
pub const MOST_TUNING_ROWS: usize = 12_000;
pub const MOST_NEIGHBOURS: usize = 200;
pub const MOST_INPUTS: usize = 50;

/// Most rows in arbitrary precision, where a solve takes about a second.
pub const MOST_PRECISE_ROWS: usize = 100;
/// Up to here a dense solve takes milliseconds, so work is done in full: every kernel is tried, searches use all the
/// rows from the start, and places are left out singly.
pub const FEW_ROWS: usize = 500;
/// The same for work that grows with the number of lengthscales too.
pub const FEW_ROWS_OF_SEVERAL_INPUTS: usize = 250;
/// With fewer places than this for each lengthscale, their estimates are too uncertain to plug in.
pub const FEW_PLACES: usize = 25;
/// Past this a dense search for a warp that nobody asked for would keep the user waiting.
pub const MOST_WARPED_ROWS: usize = 1_500;
/// Past this a dense fit for each flag that might help would keep the user waiting.
pub const MOST_ADVISED_ROWS: usize = 1_000;
/// Past these a solver for each core would fill the memory, so they run one at a time.
pub const LARGE_DENSE_ROWS: usize = 2_000;
pub const LARGE_MARKOV_ROWS: usize = 200_000;
/// A longer series learns its parts from this many of its rows.
pub const MOST_SAMPLED_ROWS: usize = 3_000;
/// Draws times rows stay under this, so that a very long series, which leaves little doubt, has one.
pub const MOST_ROWS_OF_ALL_DRAWS: usize = 100_000;
