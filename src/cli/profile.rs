//! `gpscope profile`.

use color_eyre::Result;

use super::rates::heading;
use super::{Run, in_file, output};
use crate::figure::Screen;
use crate::gp::Kernel;
use crate::study::Study;
use crate::study::lengthscale::profile::{Detail, Lengthscales, Profile, ProfileRow};
use crate::text::{self, number, significant};
use crate::view::lengthscale::curves;

/// What was held while something else varied.
pub fn held(source: &str, kernel: Kernel, nugget: f64) -> Vec<(String, String)> {
    vec![("data".into(), source.into()), ("kernel".into(), kernel.title()), ("nugget".into(), number(nugget))]
}

pub fn run(run: &Run) -> Result<()> {
    let ((table, subject), options) = (run.subject()?, &run.settings.options);
    let detail = if options.no_condition { Detail::Objective } else { Detail::Condition };
    let lengthscales = options.lengthscales.clone().map_or(Lengthscales::FromData(0), Lengthscales::These);
    let study = Profile { subject, lengthscales, along: run.settings.along, detail, for_picture: false };
    let all = output::watching("computing", |watch| study.answer(&run.cache, watch)).map_err(in_file(&table))?;
    let header = held(&table.source, all.kernel, all.nugget);
    run.figure(|| {
        let marks = curves::Marks { name: "λ", ..Default::default() };
        let panels = [curves::objective(&all, &run.settings.model, &marks, true)]
            .into_iter()
            .chain((!options.no_condition).then(|| curves::condition(&all, &marks)));
        Ok(Screen::side_by_side(header.clone(), panels.collect(), Vec::new()))
    })?;
    if options.json {
        return output::json(&all);
    }
    let line = |row: &ProfileRow| {
        let precise = |value: f64| if value == f64::INFINITY { "over 1e308".into() } else { significant(value, 6) };
        let cells = [
            row.data_fit.map(text::wide),
            row.log_det.map(precise),
            row.objective.map(precise),
            row.log10_condition.map(|log10| text::from_log10(log10, 2)),
        ];
        [significant(row.lengthscale, 4)]
            .into_iter()
            .chain(cells.map(|cell| cell.unwrap_or("out of reach".into())))
            .collect()
    };
    let mut rows: Vec<Vec<String>> =
        vec![["λ", "data fit", "log det", "objective", "condition"].map(String::from).to_vec()];
    rows.extend(all.rows.iter().map(line));
    rows.iter_mut().for_each(|row| row.truncate(5 - usize::from(options.no_condition)));
    output::text(&format!("{}\n{}", heading(&header), output::table(&rows)))
}
