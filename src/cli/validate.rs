//! `gpscope validate`.

use std::collections::HashMap;
use std::path::Path;
use std::process::ExitCode;

use color_eyre::Result;
use color_eyre::eyre::eyre;

use super::{Run, Usage, audit, in_file, output};
use crate::export;
use crate::figure::numbers::inert;
use crate::input::{Dataset, Format, Selection, Table};
use crate::study::data::{Source, Subject};
use crate::study::predictions::{Predictions, labels};
use crate::study::validation::{Split, Validation};
use crate::text::count;
use crate::verdict::{Verdict, finding};

/// The columns that have the fitted ones' names or, failing that, the ones that the same flags choose.
fn test_data(run: &Run, path: &Path, fitted: &Dataset) -> Result<(String, Dataset)> {
    let table = Table::open(path, &Format { delimiter: None, sheet: None, ..run.settings.format.clone() })?;
    let same_flags = Selection { every: 1, known: fitted.inputs.clone(), ..run.settings.selection.clone() };
    let x = fitted.inputs.iter().map(|input| input.name.clone()).collect();
    let by_name = table.select(&Selection { x, y: Some(fitted.output.clone()), ..same_flags.clone() });
    let kinds = |own: &Dataset| -> Vec<_> {
        own.inputs.iter().map(|input| (input.name.clone(), input.kind, input.levels.is_empty())).collect()
    };
    let is_alike = |test: &Dataset| kinds(test) == kinds(fitted) && test.output == fitted.output;
    let test = by_name.or_else(|error| table.select(&same_flags).ok().filter(is_alike).ok_or(error))?;
    if table.chosen(&same_flags).is_some_and(|(inputs, _)| inputs.is_empty()) || !is_alike(&test) {
        return Err(eyre!(
            "{}: needs the same kinds of input as the fitted file, in columns of their own",
            table.source
        ));
    }
    Ok((table.source.clone(), test))
}

/// Each line's group. A column of whole numbers that only labels the groups stops being an input.
fn groups(
    table: &std::sync::Arc<Table>,
    name: &str,
    subject: &mut Subject,
    selection: &Selection,
) -> Result<HashMap<usize, u32>> {
    let column = table.find(name).map_err(|problem| table.fail(problem))?;
    let is_label = || table.values(column).is_ok_and(|values| values.iter().all(|value| value.fract() == 0.0));
    if let Some((inputs, output)) = table.chosen(selection)
        && (selection.x.is_empty() && inputs.len() > 1 && inputs.contains(&column))
        && table.variable(column).as_time(0.0).is_none()
        && is_label()
    {
        let x = inputs.iter().filter(|&&input| input != column).map(|&input| table.handle(input)).collect();
        subject.source =
            Source::File(table.clone(), Selection { x, y: Some(table.handle(output)), ..selection.clone() });
        output::note(&format!("took \"{}\" as labels, not as an input; --x can name it", table.columns[column].name));
    }
    Ok(labels(table, column).into_iter().enumerate().map(|(row, label)| (table.line(row), label)).collect())
}

pub fn run(run: &Run) -> Result<ExitCode> {
    let (options, level) = (&run.settings.options, run.settings.model.level);
    if options.test.is_some() && (options.split.is_some() || run.settings.selection.increments) {
        return Err(Usage("--test goes with neither --split nor --increments".into()).into());
    }
    options.predictions.as_deref().map(export::ensure_free).transpose()?;
    let ((table, mut subject), split) = (run.subject()?, options.split.clone().unwrap_or_default());
    let groups = match &split {
        Split::By(name) => groups(&table, name, &mut subject, &run.settings.selection)?,
        _ => HashMap::new(),
    };
    let dataset = subject.source.load(&run.cache.data)?;
    let test = options.test.as_deref().map(|path| test_data(run, path, &dataset)).transpose()?;
    let validation = output::watching("validating", |watch| match &test {
        Some((source, test)) => Ok(Validation::on(
            &subject.fitted(&run.cache.data, &watch.part(0.0, 0.9))?.fit,
            &test.data,
            source,
            &watch.part(0.9, 1.0),
        )?),
        None => Ok(Validation::by(&split, &dataset, &subject.model, &groups, watch)?),
    });
    let Validation { held_out, method, without_band, seen } = validation.map_err(in_file(&table))?;
    if held_out.len() < 2 {
        return Err(eyre!("{}: the rows held out get no band to judge; gpscope fit says why", table.source));
    }
    let bandless = (without_band > 0).then(|| {
        let symptom =
            format!("{} of the rows held out got no band, and are not in these figures.", count(without_band));
        finding("no-band", Some(Verdict::Untested), symptom, "")
    });
    let fitted = (2 * seen > held_out.len()).then(|| {
        let symptom = format!("{} of the rows tested are in the fitted file, so they were not held out.", count(seen));
        finding("not-held-out", Some(Verdict::Untested), symptom, "")
    });
    let predictions = Predictions {
        held_out,
        inputs: dataset.inputs.clone(),
        description: format!("{}: {}, holding out {method}", table.source, dataset.output),
        notes: test.map(|test| test.1.notes).unwrap_or_default(),
    };
    if let Some(path) = &options.predictions {
        let mut bytes = Vec::new();
        predictions.write(level, inert, &mut bytes)?;
        export::write_new(path, &bytes)?;
    }
    audit::conclude(run, &predictions, bandless.into_iter().chain(fitted).collect())
}
