//! `gpscope predict`.

use std::collections::HashMap;

use color_eyre::Result;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use super::{Run, Usage, in_file, output};
use crate::figure::numbers::inert;
use crate::gp::fit::Prediction;
use crate::gp::{MOST_ROWS, Points};
use crate::input::ahead::Ahead;
use crate::input::{Dataset, DateOrder, Format, Kind, Table, Variable, excerpt};
use crate::numeric::spaced;
use crate::settings::Context;
use crate::study::diagnosis::{Diagnosis, Names, Verdict, repeats_note};
use crate::text;
use crate::verdict::Reach;

/// One `--at`.
pub fn place(text: &str, inputs: &mut [Variable], order: Option<DateOrder>) -> Result<Vec<f64>, Usage> {
    let parts: Vec<&str> = if inputs.len() == 1 { vec![text] } else { text.split(',').collect() };
    let value = |(part, input): (&&str, &mut Variable)| {
        if input.levels.is_empty() {
            input.parse(part, order)
        } else {
            (!part.trim().is_empty()).then(|| input.level(part))
        }
    };
    let values: Option<Vec<f64>> = parts.iter().zip(&mut *inputs).map(value).collect();
    values.filter(|_| parts.len() == inputs.len()).ok_or_else(|| {
        let wanted = |input: &Variable| {
            format!(
                "{} for {}",
                if !input.levels.is_empty() {
                    "a name"
                } else if input.kind == Kind::Number {
                    "a number"
                } else {
                    "a date or time like 2024-03-01 or 14:30"
                },
                input.name
            )
        };
        Usage(format!(
            "invalid value '{}' for --at: expected {}",
            excerpt(text),
            inputs.iter().map(wanted).collect::<Vec<_>>().join(", then ")
        ))
    })
}

/// Every combination of `side` even places along each input, the last input changing fastest.
fn grid(dataset: &Dataset, side: Option<usize>) -> Result<Vec<Vec<f64>>, Usage> {
    let inputs = dataset.inputs.len() as u32;
    let side = side.unwrap_or((200f64.powf(1.0 / f64::from(inputs)).round() as usize).max(2));
    let too_many = || {
        Usage(format!(
            "a grid of {side} along {inputs} inputs is past the limit of 10,000,000 places; use --at or --at-file"
        ))
    };
    let points = dataset.data.points();
    let along = |input: usize| match points.range(input) {
        _ if points.is_category(input) => dataset.data.levels(input),
        (low, high) => spaced(low, high, side),
    };
    let sides = (0..points.inputs()).map(|input| if points.is_category(input) { along(input).len() } else { side });
    let count = sides.clone().try_fold(1, usize::checked_mul);
    let count =
        count.filter(|&count| count <= MOST_ROWS && count * inputs as usize <= 3 * MOST_ROWS).ok_or_else(too_many)?;
    let column = |input: usize| {
        let (places, run) = (along(input), sides.clone().skip(input + 1).product::<usize>());
        (0..count).map(|i| places[i / run % places.len()]).collect()
    };
    Ok((0..points.inputs()).map(column).collect())
}

/// Those of `--at`, then of `--at-file`, `--grid` and `--ahead`; and as far as the file goes, their stated errors or NaN.
fn places(run: &Run, dataset: &mut Dataset) -> Result<(Points, Vec<f64>)> {
    let (options, format) = (&run.settings.options, &run.settings.format);
    let mut columns = vec![Vec::new(); dataset.inputs.len()];
    for text in &options.at {
        columns
            .iter_mut()
            .zip(place(text, &mut dataset.inputs, format.dates)?)
            .for_each(|(column, value)| column.push(value));
    }
    let mut errors = vec![f64::NAN; options.at.len()];
    if let Some(path) = &options.at_file {
        let table = Table::open(path, &Format { delimiter: None, sheet: None, ..format.clone() })?;
        let listed = table.places(&mut dataset.inputs)?;
        errors.extend(
            dataset.errors.as_ref().map(|name| table.errors_at(name)).transpose()?.flatten().unwrap_or_default(),
        );
        columns.iter_mut().enumerate().for_each(|(input, column)| column.extend(listed.input(input)));
    }
    let ahead = run.settings.ahead.given().map(|horizon| Ahead::of(dataset, horizon));
    let ahead = ahead.transpose().map_err(|error| Usage(error.to_string()))?;
    if options.grid.is_some() || (columns[0].is_empty() && ahead.is_none()) {
        columns.iter_mut().zip(grid(dataset, options.grid)?).for_each(|(column, more)| column.extend(more));
    }
    if let Some(ahead) = ahead {
        ahead.note.iter().for_each(|text| output::note(text));
        columns[0].extend(ahead.places());
    }
    Ok((Points::new(columns)?, errors))
}

struct Rows<'a> {
    inputs: &'a [Variable],
    at: &'a Points,
    predictions: &'a [Prediction],
    reaches: &'a [Reach],
}

#[derive(serde::Serialize)]
struct JsonRow<'a> {
    x: Value,
    #[serde(flatten)]
    prediction: &'a Prediction,
    reach: Reach,
}

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.predictions.iter().enumerate().map(|(i, prediction)| {
            let mut x: Vec<Value> = self
                .inputs
                .iter()
                .zip(self.at.point(i))
                .map(|(input, x)| input.spell(x).map_or(x.into(), Value::from))
                .collect();
            let x = if x.len() == 1 { x.remove(0) } else { x.into() };
            JsonRow { x, prediction, reach: self.reaches[i] }
        }))
    }
}

struct JsonReport<'a>(Verdict, Rows<'a>);

impl Serialize for JsonReport<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("verdict", &self.0)?;
        map.serialize_entry("rows", &self.1)?;
        map.end()
    }
}

fn csv_field(text: &str) -> String {
    if text.contains([',', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.into() }
}

impl Rows<'_> {
    fn write_csv(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        let mut header = csv::Writer::from_writer(Vec::new());
        header.write_record(
            self.inputs
                .iter()
                .map(|input| inert(&input.name))
                .chain(["mean", "sd", "sd_y", "lower", "upper", "median", "reach"].map(String::from)),
        )?;
        out.write_all(&header.into_inner().map_err(|error| error.into_error())?)?;
        let field = |level: &String| csv_field(&inert(level));
        let names: HashMap<&String, Vec<String>> =
            self.inputs.iter().map(|own| (&own.name, own.levels.iter().map(field).collect())).collect();
        for (i, row) in self.predictions.iter().enumerate() {
            let place = self.inputs.iter().zip(self.at.point(i)).map(|(input, x)| {
                if input.levels.is_empty() {
                    input.as_time(x).unwrap_or_else(|| text::exact(x))
                } else {
                    names[&input.name][x as usize].clone()
                }
            });
            let band = [Some(row.mean), row.sd, row.sd_y, row.lower, row.upper, Some(row.median)]
                .map(|value| value.map(text::exact).unwrap_or_default());
            writeln!(out, "{},{}", place.chain(band).collect::<Vec<_>>().join(","), self.reaches[i].name())?;
        }
        Ok(())
    }
}

pub fn run(run: &Run) -> Result<()> {
    let (table, subject) = run.subject()?;
    let mut dataset = subject.source.load(&run.cache.data)?;
    let seen: Vec<usize> = dataset.inputs.iter().map(|input| input.levels.len()).collect();
    let (at, errors) = places(run, &mut dataset)?;
    for (input, seen) in dataset.inputs.iter().zip(seen).filter(|(input, seen)| input.levels.len() > *seen) {
        let (name, more) =
            (excerpt(&input.levels[seen]), if input.levels.len() > seen + 1 { " and others" } else { "" });
        output::note(&format!(
            "the data have no {} \"{name}\"{more}, so the band there is for any new one",
            input.name
        ));
    }
    let work = |watch: &crate::numeric::watch::Watch| {
        let fitted = subject.fitted(&run.cache.data, &watch.part(0.0, 0.7))?;
        let predictions = fitted.fit.predict_stated(&at, &errors, &watch.part(0.7, 0.8))?;
        let diagnosis = Diagnosis::of_named(&fitted.fit, Names::of(&dataset), Some(&at), &watch.part(0.8, 1.0))?;
        Ok((predictions, diagnosis.at(&at)?, diagnosis, repeats_note(&fitted.fit)))
    };
    let (predictions, outlook, diagnosis, repeats) = output::watching("fitting", work).map_err(in_file(&table))?;
    repeats.iter().for_each(|text| output::note(text));
    let names = format!("{} against {}", diagnosis.output, diagnosis.inputs.join(", "));
    output::note(&format!("{names}, {}. {}.", diagnosis.parameters.parts, outlook.verdict.title()));
    let goes_ahead = at.range(0).1 > dataset.data.points().range(0).1;
    let caveats = diagnosis
        .findings
        .iter()
        .filter(|finding| {
            ["no-skill", "set-aside", "errors-too-small"].contains(&finding.code)
                || (finding.code == "widened" && goes_ahead)
        })
        .map(|finding| &finding.message);
    outlook.warnings.iter().chain(caveats).for_each(|text| output::note(text));
    let unstated = at.len() - errors.iter().filter(|sd| sd.is_finite()).count();
    if let Some(name) = diagnosis.parameters.errors.as_ref().filter(|_| unstated > 0) {
        let typical = text::number(crate::numeric::stats::rms(dataset.data.errors()));
        let places =
            if unstated == at.len() { "the places".into() } else { format!("{} of the places", text::count(unstated)) };
        output::note(&format!(
            "no \"{name}\" is stated for {places}, so the band there is for the data's typical {typical}"
        ));
    }
    let missing = predictions.iter().filter(|prediction| prediction.sd.is_none()).count();
    if missing > 0 && diagnosis.verdict != Verdict::IllPosed {
        let why = if diagnosis.matched_smoothness.is_some() {
            "the matched band exists only between the data"
        } else {
            "it is too small for the precision at hand"
        };
        output::note(&format!("the band is left empty at {} of the places: {why}", text::count(missing)));
    }
    run.figure(|| Ok(run.view(Context::DataView, &table)))?;
    let rows = Rows { inputs: &dataset.inputs, at: &at, predictions: &predictions, reaches: &outlook.reaches };
    if run.settings.options.json {
        output::json(&JsonReport(outlook.verdict, rows))
    } else {
        output::stream(|out| rows.write_csv(out))
    }
}
