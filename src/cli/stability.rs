//! `gpscope stability`.

use color_eyre::Result;

use super::predict::place;
use super::profile::held;
use super::rates::heading;
use super::{Run, Usage, in_file, output};
use crate::figure::{Role, Screen};
use crate::study::Study;
use crate::study::diagnosis::describe_lengthscale;
use crate::study::lengthscale::stability::{Stability, StabilityRow};
use crate::text::{self, maybe, number};
use crate::view::lengthscale::stability::{panels, summary};

pub fn run(run: &Run) -> Result<()> {
    let options = &run.settings.options;
    if options.at.len() > 1 {
        return Err(Usage("stability compares predictions at one place; give --at once".into()).into());
    }
    let (table, subject) = run.subject()?;
    let (inputs, along) = (subject.source.load(&run.cache.data)?.inputs, run.settings.along.unwrap_or(0));
    let at = options.at.first().map(|text| place(text, &mut inputs.clone(), run.settings.format.dates)).transpose()?;
    let study = Stability { subject, at, perturbations: options.perturbations.clone(), along };
    let sweep = output::watching("refitting", |watch| study.answer(&run.cache, watch)).map_err(in_file(&table))?;
    let places: Vec<String> =
        inputs.iter().zip(&sweep.at).map(|(input, &x)| input.as_time(x).unwrap_or(text::significant(x, 6))).collect();
    let header = [held(&table.source, sweep.kernel, sweep.nugget), vec![("at".into(), places.join(", "))]].concat();
    let named = [("this model".to_string(), Role::Exact, &sweep)];
    run.figure(|| Ok(Screen::side_by_side(header.clone(), panels(&named), summary(&named))))?;
    if options.json {
        return output::json(&sweep);
    }
    let input = &inputs[along.min(inputs.len() - 1)];
    let line = |row: &StabilityRow| {
        vec![
            number(row.perturbation),
            describe_lengthscale(row.lengthscale, row.status, input),
            maybe(row.hellinger, number),
        ]
    };
    let mut rows = vec![["ε", "λ", "Hellinger distance"].map(String::from).to_vec()];
    rows.extend(sweep.rows.iter().map(line));
    rows.push(vec![
        "slope".into(),
        maybe(sweep.lengthscale_slope, text::slope),
        maybe(sweep.hellinger_slope, text::slope),
    ]);
    let mut sentence: String = summary(&named).into_iter().map(|span| span.text).collect();
    if sweep.rows.iter().any(|row| row.hellinger.is_none()) {
        sentence += " A dash is a distance that rounding would make up, or a band that has collapsed.";
    }
    output::text(&format!("{}\n{}\n{}\n", heading(&header), output::table(&rows), text::wrap(&sentence, 80).join("\n")))
}
