//! `gpscope map`.

use color_eyre::Result;

use super::rates::heading;
use super::{Run, output};
use crate::jobs::{Board, Job, Report};
use crate::study::Study;
use crate::study::scale::map::Column;
use crate::study::scale::{Each, Estimator};
use crate::text::{self, maybe, significant};
use crate::view::{map, scale};

#[derive(serde::Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    column: &'a Column,
    /// The marks of the map's slope chart.
    simulated_slope: Each<Option<f64>>,
}

pub fn run(run: &Run) -> Result<()> {
    let (study, estimator) = (map::study(&run.settings), Estimator::of(run.settings.model.scale));
    let columns = output::watching("simulating", |watch| study.answer(&run.cache, watch))?;
    run.figure(|| {
        let mut board = Board::default();
        board.receive(Job::new(study.clone(), 0), Report::Done(Ok(std::sync::Arc::new(columns.clone()))));
        Ok(map::view(&run.settings, &board))
    })?;
    if run.settings.options.json {
        let entry =
            |column| Entry { column, simulated_slope: Each::from_fn(|estimator| column.simulated_slope(estimator)) };
        return output::json(&serde_json::json!({ "columns": columns.iter().map(entry).collect::<Vec<_>>() }));
    }
    let shown: Vec<usize> = (0..study.sizes.len())
        .rev()
        .step_by(if run.settings.options.sizes.is_some() { 1 } else { study.sizes.len().div_ceil(6) })
        .rev()
        .collect();
    let theory = |column: &Column| column.table.theory[estimator].slope;
    let row = |column: &Column| {
        let ratios = shown
            .iter()
            .map(|&row| maybe(column.table.rows[row].calibration(estimator), |ratio| significant(ratio, 2)));
        let slopes = [column.simulated_slope(estimator), theory(column)].map(|slope| maybe(slope, text::slope));
        [column.smoothness.to_string()].into_iter().chain(ratios).chain(slopes).collect()
    };
    let sizes = shown.iter().map(|&row| format!("N={}", study.sizes[row]));
    let mut rows: Vec<Vec<String>> =
        vec![["smoothness".into()].into_iter().chain(sizes).chain(["slope".into(), "theory".into()]).collect()];
    rows.extend(columns.iter().map(row));
    let header =
        heading(&[vec![("estimator".into(), estimator.title().into())], scale::describe(&study.scenario)].concat());
    let legend = "Each cell is error² over claimed variance at the midpoints; above 1 the band is too narrow.\nThe slope is that of σ² in N. --scale picks the estimator.\n";
    output::text(&format!("{header}\n{}{legend}", output::table(&rows)))
}
