//! `gpscope rates`.

use color_eyre::Result;

use super::{Run, output};
use crate::figure::Screen;
use crate::study::Study;
use crate::study::scale::rates::{RateRow, RateTable, Rates};
use crate::study::scale::{Each, Estimator, Theory};
use crate::text::{self, UNKNOWN, maybe, number};
use crate::view::scale::{describe, describe_truth, rates};

const WITH_RATIO: [Estimator; 4] = [Estimator::None, Estimator::Ml, Estimator::Cv, Estimator::Icv];

pub fn heading(header: &[(String, String)]) -> String {
    header.iter().map(|(label, value)| format!("{label} {value}")).collect::<Vec<_>>().join(", ") + "\n"
}

fn expectations(table: &RateTable) -> String {
    let line = |label: String, scale: &dyn Fn(Estimator) -> String, ratio: &dyn Fn(Estimator) -> String| {
        [vec![label], Estimator::SCALES.map(scale).to_vec(), WITH_RATIO.map(ratio).to_vec()].concat()
    };
    let row = |row: &RateRow| {
        let cell = |value: Option<f64>| value.map_or(if row.rounding { "rounding" } else { UNKNOWN }.into(), number);
        line(text::count(row.n), &|e| cell(row.expected[e]), &|e| cell(row.ratio[e]))
    };
    let slopes = |label: &str, slopes: &Each<Theory>| {
        line(label.into(), &|e| maybe(slopes[e].slope, text::slope), &|e| maybe(slopes[e].ratio_slope, text::slope))
    };
    let mut rows = vec![line("N".into(), &|e| format!("E σ² {}", e.title()), &|e| format!("ratio {}", e.title()))];
    rows.extend(table.rows.iter().map(row));
    rows.extend((table.rows.len() > 1).then(|| slopes("measured slope", &table.measured)));
    rows.extend(table.theory[Estimator::Ml].slope.map(|_| slopes("theory's slope", &table.theory)));
    output::table(&rows)
        + "The ratio is error² over claimed variance at the worst midpoint; above 1 the band is too narrow.\n"
}

fn simulations(table: &RateTable) -> Option<String> {
    let mut rows = vec![["N", "estimator", "mean σ²", "se", "band holds", "rms z"].map(String::from).to_vec()];
    for (n, all) in table.rows.iter().filter_map(|row| Some((row.n, row.simulated?))) {
        for estimator in
            Estimator::ALL.into_iter().filter(|&e| all[e].rounding || all[e].mean.or(all[e].coverage).is_some())
        {
            let simulated = all[estimator];
            let cell = |value: Option<f64>, show: fn(f64) -> String| {
                value.map_or(if simulated.rounding { "rounding" } else { UNKNOWN }.into(), show)
            };
            let scale = [simulated.mean, simulated.se]
                .map(|value| if estimator == Estimator::None { String::new() } else { cell(value, number) });
            let band = [
                cell(simulated.coverage, |share| format!("{:.1}%", (1000.0 * share).floor() / 10.0)),
                cell(simulated.rms_z, number),
            ];
            rows.push([[text::count(n), estimator.title().into()], scale, band].concat());
        }
    }
    (rows.len() > 1).then(|| format!("\nSimulated:\n{}", output::table(&rows)))
}

pub fn run(run: &Run) -> Result<()> {
    let (scenario, options) = (run.settings.scenario(), &run.settings.options);
    let paths = options.paths.unwrap_or(0);
    let is_cheap = scenario.has_closed_form() && paths == 0;
    let usual =
        || if is_cheap { vec![4, 16, 64, 256, 1024, 4096, 16_384, 65_536] } else { vec![8, 16, 32, 64, 128, 256] };
    let study = Rates::asked(scenario, options.sizes.clone().unwrap_or_else(usual), paths);
    let table = output::watching("computing", |watch| study.answer(&run.cache, watch))?;
    let header = [describe_truth(&study.scenario), describe(&study.scenario)].concat();
    run.figure(|| {
        let sizes = study.sizes.iter().fold((usize::MAX, 0), |(low, high), &n| (low.min(n), high.max(n)));
        let context = rates::RateCharts { estimator: Estimator::of(run.settings.model.scale), n: None, sizes };
        Ok(Screen::side_by_side(
            header.clone(),
            vec![context.scales(&study.scenario, None, Some(&table)), context.ratios(&table)],
            Vec::new(),
        ))
    })?;
    if options.json {
        return output::json(&table);
    }
    output::text(&format!("{}\n{}{}", heading(&header), expectations(&table), simulations(&table).unwrap_or_default()))
}
