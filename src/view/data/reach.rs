//! View 4's second page: each reach's held-out rows against their band. Also the untested part of the fit's own band.

use crate::figure::{
    Axis, AxisKind, Body, Chart, Layer, Mark, Panel, PanelHeight::*, Point, Role, Screen, Shape, Span, Stroke, Text,
    TextTable,
};
use crate::gp::fit::Direction;
use crate::jobs::Latest;
use crate::numeric::extent;
use crate::numeric::stats::band_multiplier;
use crate::study::band::{Band, Section};
use crate::study::diagnosis::{Diagnose, Diagnosis};
use crate::text::{self, significant};
use crate::verdict::{Reach, Row, Tested, Verdict, describe_distance};
use crate::view::fitted::no_band;
use crate::view::sentence;

const TITLES: [&str; 3] = ["Between: each place left out", "Gap: blocks left out", "Ahead: predicted from one side"];
const ROLES: [Role; 3] = [Role::Strong, Role::Cv, Role::Ml];
const BREAK: [f64; 3] = [f64::NAN; 3];

/// Takes the stretches that no test speaks for out of a chart's band, and outlines them instead.
pub fn mark_untested(chart: &mut Chart, section: &Section, diagnosis: &Diagnosis) {
    let is_tested = |x: f64| {
        let mut at: Vec<f64> = section.held.iter().map(|held| held.1).collect();
        at.insert(section.along, x);
        at.len() != diagnosis.variables.len() || diagnosis.reach.locate(&at).1
    };
    let Some(Shape::Band { edges, .. }) = chart.layers.first_mut().map(|layer| &mut layer.shape) else { return };
    let tested: Vec<bool> = edges.iter().map(|edge| is_tested(edge[0])).collect();
    let outline = |end: usize| -> Vec<Point> {
        let points =
            edges.iter().zip(&tested).map(|(edge, &tested)| (edge[0], if tested { f64::NAN } else { edge[end] }));
        points.chain([(f64::NAN, f64::NAN)]).collect()
    };
    let mut marks = vec![Layer::curve("untested", Role::Fault, Stroke::Dotted, [outline(1), outline(2)].concat())];
    let limits = (1..edges.len()).filter(|&i| tested[i] != tested[i - 1]);
    marks.extend(limits.map(|i| Layer::vertical(Role::Fault, (edges[i - 1][0] + edges[i][0]) / 2.0, "")));
    edges.iter_mut().zip(&tested).filter(|pair| !pair.1).for_each(|(edge, _)| edge[1..].fill(f64::NAN));
    for layer in &mut chart.layers[1..] {
        if let Shape::Band { edges, .. } = &mut layer.shape {
            edges.iter_mut().filter(|edge| !is_tested(edge[0])).for_each(|edge| edge[1..].fill(f64::NAN));
        }
    }
    let bands = chart.layers.iter().take_while(|layer| matches!(layer.shape, Shape::Band { .. })).count();
    chart.layers.splice(bands..bands, marks);
}

/// The rows inside and outside their band, at the heights that `height` gives.
fn dots(rows: &[(f64, Row)], multiplier: f64, height: impl Fn(&Row) -> f64) -> [Layer; 2] {
    let those = |outside: bool| rows.iter().filter(move |row| (row.1.z.abs() > multiplier) == outside);
    let [inside, outside] =
        [false, true].map(|outside| those(outside).map(|(x, row)| (*x, height(row))).collect::<Vec<_>>());
    let mark = if outside.len() > 40 { Mark::Speck } else { Mark::Cross };
    [Layer::marks("held", Role::Strong, Mark::Speck, inside), Layer::marks("missed", Role::Fault, mark, outside)]
}

/// Misses about 0. `joins` says whether the band runs on from one row to the next.
fn misses(x: Axis, mut rows: Vec<(f64, Row)>, level: f64, joins: impl Fn(&Row, &Row) -> bool) -> Chart {
    let multiplier = band_multiplier(level);
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let edge = |(x, row): &(f64, Row)| [*x, -multiplier * row.sd, multiplier * row.sd];
    let edges = rows.chunk_by(|a, b| joins(&a.1, &b.1)).flat_map(|run| run.iter().map(edge).chain([BREAK]));
    let mut layers = vec![Layer::band(format!("{} band", text::level(level)), true, edges)];
    layers.extend(dots(&rows, multiplier, |row| row.miss));
    Chart::fitted(x, |(low, high)| Axis::symmetric("miss", high.max(-low)), layers)
}

/// The forecast that fared worst, and those that do not overlap it or each other, over the data.
fn fans(section: &Section, rows: &[(f64, Row)], level: f64) -> (Chart, String) {
    let multiplier = band_multiplier(level);
    let mut all: Vec<&[(f64, Row)]> = rows.chunk_by(|a, b| a.1.block == b.1.block).collect();
    let badness = |fan: &[(f64, Row)]| fan.iter().map(|row| row.1.z.powi(2)).sum::<f64>();
    all.sort_by(|a, b| badness(b).total_cmp(&badness(a)));
    let span = |fan: &[(f64, Row)]| extent(fan.iter().map(|row| row.0)).unwrap_or_default();
    let mut shown: Vec<Vec<(f64, Row)>> = Vec::new();
    for fan in &all {
        if shown.iter().all(|other| span(other).1 < span(fan).0 || span(fan).1 < span(other).0) {
            shown.push(fan.to_vec());
        }
    }
    shown.iter_mut().for_each(|fan| fan.sort_by(|a, b| a.0.total_cmp(&b.0)));
    shown.sort_by(|a, b| a[0].0.total_cmp(&b[0].0));
    // A skewed band's middle is not its mean, and z is measured from the middle.
    let middle = |row: &Row| row.y - if row.sd > 0.0 { row.z * row.sd } else { row.miss };
    let edge = |(x, row): &(f64, Row)| [*x, middle(row) - multiplier * row.sd, middle(row) + multiplier * row.sd];
    // A forecast of one step has no width to draw, so those are joined into one band.
    let end = |fan: &[(f64, Row)]| (span(fan).0 < span(fan).1).then_some(BREAK);
    let edges: Vec<[f64; 3]> = shown.iter().flat_map(|fan| fan.iter().map(edge).chain(end(fan))).collect();
    let mut layers = vec![
        Layer::band(format!("{} band", text::level(level)), false, edges.clone()),
        Layer::marks("data", Role::Dim, Mark::Speck, section.dots.iter().map(|dot| (dot.x, dot.y))).unlisted(),
        Layer::curve(
            "forecast",
            Role::Exact,
            Stroke::Solid,
            edges.iter().map(|edge| (edge[0], (edge[1] + edge[2]) / 2.0)),
        ),
    ];
    layers.extend(dots(&shown.concat(), multiplier, |row| row.y));
    let chart =
        Chart::fitted(Axis::along(&section.input, section.range), |range| Axis::around(&section.output, range), layers);
    let some = format!("; {} of {} origins, with the worst", shown.len(), all.len());
    (chart, if shown.len() < all.len() { some } else { String::new() })
}

fn held_out(reach: Reach, diagnosis: &Diagnosis, section: Option<&Section>, level: f64) -> Panel {
    let title = TITLES[reach as usize];
    let Some(tested) = diagnosis.reach.get(reach) else {
        return Panel::message(title, Role::Dim.span("Untested: these data and this model allow no such test."));
    };
    let Some(section) = section else { return Panel::message(title, Role::Dim.span("Computing…")) };
    let (shown, direction) = &tested.shown;
    let (chart, more) = if shown.at.inputs() > 1 {
        // Several inputs have no one order, so the rows stand in that of their band's width.
        let mut rows = shown.rows.clone();
        rows.sort_by(|a, b| a.sd.total_cmp(&b.sd));
        let x = Axis::exactly("rows, by width of band", AxisKind::Linear, (0.0, rows.len() as f64 + 1.0));
        (misses(x, (1..).map(f64::from).zip(rows).collect(), level, |_, _| true), String::new())
    } else {
        let mut rows: Vec<(f64, Row)> = shown.at.input(0).iter().copied().zip(shown.rows.clone()).collect();
        rows.retain(|row| (section.range.0..=section.range.1).contains(&row.0));
        let x = Axis::along(&section.input, section.range);
        match direction {
            Some(_) => fans(section, &rows, level),
            None => (misses(x, rows, level, |a, b| reach == Reach::Between || a.block == b.block), String::new()),
        }
    };
    Panel::chart(title, chart).noting(format!("holds {}{more}", text::percent(tested.scores.coverage)))
}

pub fn by_distance(diagnosis: &Diagnosis, level: f64) -> Panel {
    const TITLE: &str = "Share held against distance";
    let mut layers = vec![Layer::horizontal(Role::Dim, 100.0 * level, "")];
    let mut distances = Vec::new();
    let sides = [(None, None), (Some(Direction::Forwards), None), (Some(Direction::Backwards), Some("before"))];
    for (reach, tested) in Reach::TESTED.into_iter().filter_map(|reach| Some((reach, diagnosis.reach.get(reach)?))) {
        for (side, own_name) in sides {
            let rungs = tested.tests.iter().filter(|rung| rung.direction == side);
            let points: Vec<Point> = rungs.map(|rung| (rung.distance.log10(), 100.0 * rung.scores.coverage)).collect();
            let (name, role) = own_name.map_or((reach.name(), ROLES[reach as usize]), |name| (name, Role::Icv));
            distances.extend(points.iter().map(|point| point.0));
            let ladder = points.iter().copied().filter(|_| diagnosis.variables.len() == 1);
            layers.push(Layer::curve(name, role, Stroke::Solid, ladder).unlisted());
            layers.push(Layer::marks(name, role, Mark::Point, points));
        }
    }
    let Some((nearest, furthest)) = extent(distances) else { return no_band(TITLE) };
    let unit = match &diagnosis.variables[..] {
        [input] if input.as_time(0.0).is_some() => "days from the data".into(),
        [input] => format!("{} from the data", input.name),
        _ => "ranges from the data".to_string(),
    };
    let x = Axis::exactly(&unit, AxisKind::Log, (nearest - 0.2, furthest + 0.2));
    let y = |(low, _): Point| {
        Axis::exactly("held, %", AxisKind::Linear, ((low / 10.0 - 0.5).floor().max(0.0) * 10.0, 100.0))
    };
    Panel::chart(TITLE, Chart::fitted(x, y, layers))
}

fn verdict(verdict: Verdict) -> Span {
    if verdict == Verdict::Calibrated { Role::Sound } else { Role::Fault }.span(verdict.title().to_lowercase())
}

fn table(diagnosis: &Diagnosis) -> Panel {
    let numbers = |tested: &Tested| {
        let (distance, scores) = (describe_distance(tested.vouched(), &diagnosis.variables), tested.scores);
        vec![
            verdict(tested.verdict),
            distance.into(),
            text::percent(scores.coverage).into(),
            significant(scores.rms_z, 2).into(),
        ]
    };
    let row = |reach: Reach| {
        let blank = || [verdict(Verdict::Untested)].into_iter().chain([text::UNKNOWN; 3].map(Span::from)).collect();
        [vec![reach.name().into()], diagnosis.reach.get(reach).map_or_else(blank, numbers)].concat()
    };
    let headings = ["", "verdict", "as far as", "holds", "rms z"].map(String::from).to_vec();
    Panel::new("By reach", Body::Table(TextTable { headings, rows: Reach::TESTED.map(row).to_vec(), selected: None }))
}

/// The furthest reach that fails on its own, or else how far the band holds.
fn meaning(diagnosis: &Diagnosis) -> Text {
    let fault = [Reach::Ahead, Reach::Gap].into_iter().find_map(|reach| {
        let tested = diagnosis.reach.get(reach)?;
        let lead = format!("{} {}", tested.verdict.title(), if reach == Reach::Gap { "in gaps" } else { "ahead" });
        Some(sentence(false, &lead, &tested.fault.as_ref()?.symptom))
    });
    let as_far = diagnosis.reach.ahead.as_ref().filter(|ahead| ahead.verdict == Verdict::Calibrated).map(|ahead| {
        let distance = describe_distance(ahead.vouched(), &diagnosis.variables);
        sentence(
            true,
            "Calibrated",
            format!("No test found a fault, up to {distance} outside the data. Further is untested."),
        )
    });
    let nearest = || sentence(diagnosis.verdict == Verdict::Calibrated, diagnosis.verdict.title(), &diagnosis.summary);
    fault.or(as_far).unwrap_or_else(nearest)
}

/// One reach's held-out rows.
pub fn panel(reach: Reach, latest: &Latest<Diagnose>, band: &Latest<Band>, level: f64) -> Panel {
    let section = band
        .output()
        .filter(|section| latest.output().is_some_and(|found| section.held.len() + 1 == found.variables.len()));
    band.marking(latest.panel(TITLES[reach as usize], |_, found| held_out(reach, found, section, level)))
}

pub fn page(latest: &Latest<Diagnose>, band: &Latest<Band>, level: f64) -> Screen {
    let mut panels = Reach::TESTED.map(|reach| panel(reach, latest, band, level)).to_vec();
    panels.push(latest.panel("By reach", |_, diagnosis| table(diagnosis)));
    panels.push(latest.panel("Share held against distance", |_, diagnosis| by_distance(diagnosis, level)));
    Screen {
        panels,
        wide: vec![(7, vec![(0, Share(3)), (1, Share(3)), (2, Share(4))]), (5, vec![(3, Rows(6)), (4, Share(1))])],
        compact: vec![(1, vec![(2, Share(1)), (3, Rows(6))])],
        sentence: latest.sentence(|_, diagnosis| meaning(diagnosis)),
        ..Screen::default()
    }
}
