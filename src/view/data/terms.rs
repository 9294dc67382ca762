//! View 4's third page: each term apart, and what they leave over.

use crate::figure::{Axis, Chart, Layer, Layout, Panel, PanelHeight::Share, Point, Role, Screen, Stroke, Text};
use crate::gp::model::Transform;
use crate::jobs::Latest;
use crate::numeric::extent;
use crate::numeric::stats::rms;
use crate::study::diagnosis::{Diagnose, Diagnosis, describe_term};
use crate::study::terms::{Decompose, Decomposition, LATEST_CYCLES};
use crate::text::{self, number};
use crate::view::{fitted, statement};

fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The name of y, marked if the terms are not in its units.
fn scale_name(diagnosis: &Diagnosis) -> String {
    match diagnosis.parameters.transform {
        Transform::NONE => diagnosis.output.clone(),
        named @ (Transform::LOG | Transform::SQRT) => format!("{named} {}", diagnosis.output),
        other => format!("{}^{other}", diagnosis.output),
    }
}

fn term(index: usize, apart: &Decomposition, diagnosis: &Diagnosis, along: usize, level: f64) -> Panel {
    let (terms, input, strand) = (&diagnosis.parameters.terms, &diagnosis.variables[along], &apart.strands[index]);
    let edges = strand.curve.iter().map(|own| [own[0], own[1], own[3]]);
    let layers = vec![
        Layer::band(format!("{} band", text::level(level)), false, edges),
        Layer::curve("mean", Role::Exact, Stroke::Solid, strand.curve.iter().map(|own| (own[0], own[2]))),
    ];
    let (low, high) = extent(strand.curve.iter().map(|own| own[2])).unwrap_or((f64::NAN, f64::NAN));
    // The band is cut where it would flatten the mean, but never in the middle of the data.
    let middle = strand.curve.get(strand.curve.len() / 2).map_or(0.0, |own| own[3] - own[1]);
    let reach = if high > low { (0.6 * (high - low)).max(middle) } else { f64::INFINITY };
    let y =
        |(least, most): Point| Axis::around(&scale_name(diagnosis), (least.max(low - reach), most.min(high + reach)));
    let share = terms[index].share;
    let share = if share < 0.001 { "under 0.1%".into() } else { text::percent(share) };
    let cut = if strand.range == apart.range { String::new() } else { format!("; last {LATEST_CYCLES} cycles") };
    let chart = Chart::fitted(Axis::along(input, strand.range), y, layers);
    Panel::chart(capitalised(&describe_term(&terms[index], terms, &diagnosis.variables)), chart)
        .noting(format!("share {share}{cut}"))
}

fn left_over(apart: &Decomposition, diagnosis: &Diagnosis, along: usize) -> Panel {
    let layers = vec![
        Layer::horizontal(Role::Dim, 0.0, ""),
        fitted::dots("rows", Role::Strong, apart.left_over.clone()).unlisted(),
    ];
    let y = |(low, high): Point| Axis::symmetric(&scale_name(diagnosis), high.max(-low));
    let sizes: Vec<f64> = apart.left_over.iter().map(|point| point.1).collect();
    let note = if sizes.is_empty() { String::new() } else { format!("rms {}", number(rms(&sizes))) };
    Panel::chart("Left over", Chart::fitted(Axis::along(&diagnosis.variables[along], apart.range), y, layers))
        .noting(note)
}

/// Trend and seasons come first, as in the sentence.
fn panels(apart: &Decomposition, diagnosis: &Diagnosis, along: usize, level: f64) -> Vec<Panel> {
    let terms = &diagnosis.parameters.terms;
    if terms.is_empty() || terms.len() != apart.strands.len() {
        return vec![Panel::message("Terms", Role::Dim.span("This fit has no terms to draw."))];
    }
    let mut order: Vec<usize> = (0..terms.len()).collect();
    order.sort_by_key(|&index| terms[index].form.correlation().is_some());
    let each = order.into_iter().map(|index| term(index, apart, diagnosis, along, level));
    each.chain([left_over(apart, diagnosis, along)]).collect()
}

/// One column if it has room for them all, and otherwise two.
fn layout(count: usize, most_in_one: usize) -> Layout {
    let all: Vec<_> = (0..count).map(|index| (index, Share(1))).collect();
    all.chunks(if count <= most_in_one { count } else { count.div_ceil(2) }).map(|own| (1, own.to_vec())).collect()
}

fn meaning(diagnosis: &Diagnosis) -> Text {
    let parameters = &diagnosis.parameters;
    let lead = match parameters.terms.len() {
        0 => return statement("No terms", &diagnosis.summary),
        1 => "One term".into(),
        count => format!("{count} terms"),
    };
    let sum = parameters.transform.title(&diagnosis.output);
    let centre =
        if parameters.draws.is_some() { " They are drawn at the centre of the averaged parameters." } else { "" };
    statement(&lead, format!("With what is left over, the panels add up to {sum}.{centre}"))
}

pub fn page(latest: &Latest<Diagnose>, apart: &Latest<Decompose>) -> Screen {
    let is_same_fit = |pair: &((&Decompose, _), (&Diagnose, _))| pair.0.0.0.subject == pair.1.0.0;
    let panels = match apart.shown().zip(latest.shown()).filter(is_same_fit) {
        Some(((Decompose(slice), apart), (_, diagnosis))) => {
            panels(apart, diagnosis, slice.along.min(diagnosis.variables.len() - 1), slice.subject.model.level)
        }
        None => vec![Panel::message(
            "Terms",
            if latest.error.is_some() { latest.placeholder() } else { apart.placeholder() },
        )],
    };
    Screen {
        shares_legend: true,
        wide: layout(panels.len(), 3),
        compact: layout(panels.len().min(4), 2),
        panels: panels.into_iter().map(|panel| apart.marking(latest.marking(panel))).collect(),
        sentence: latest.sentence(|_, diagnosis| meaning(diagnosis)),
        ..Screen::default()
    }
}
