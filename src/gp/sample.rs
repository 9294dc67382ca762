//! Some of the rows of several inputs, from which to learn the parameters.

use super::Data;
use super::ruler::Ruler;
use crate::numeric::scattered;

/// About `count` rows, each from another place.
pub fn scattered_places(data: &Data, count: usize) -> Vec<usize> {
    let firsts: Vec<usize> = (0..data.len()).filter(|&row| !data.repeats(row)).collect();
    let is_drawn = |row: &usize| scattered(*row) * (firsts.len() as f64) < count as f64;
    // Replicates are sorted by y, so the one that stands for a place has a rank that varies.
    let one_of = |row: usize| {
        row + (scattered(row + 1) * (row + 1..data.len()).take_while(|&next| data.repeats(next)).count() as f64).round()
            as usize
    };
    firsts.iter().copied().filter(is_drawn).map(one_of).collect()
}

/// All the rows if they have no more than `count` places. Otherwise about so many: half scattered and half in tight
/// groups, so that both long and short ranges show.
pub fn sample_places(data: &Data, count: usize) -> Vec<usize> {
    const GROUP: usize = 40;
    if data.len() - data.repeated_rows().len() <= count {
        return (0..data.len()).collect();
    }
    let (survey, mut rows) = (Ruler::new(data).survey(data.points()), scattered_places(data, count / 2));
    let centres: Vec<usize> = rows.iter().copied().step_by(GROUP).collect();
    rows.extend(centres.into_iter().flat_map(|row| survey.rows_near(&data.points().point(row), GROUP)));
    rows.sort_unstable();
    rows.dedup();
    rows
}
