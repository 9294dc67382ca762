//! View 4's fourth page: the list of parts, beside the backtest that they change.

use super::reach;
use crate::figure::{Body, Panel, PanelHeight::*, Role, Screen, Span, Text, TextTable};
use crate::gp::Model;
use crate::gp::fit::Direction;
use crate::jobs::Latest;
use crate::study::band::Band;
use crate::study::diagnosis::{Diagnose, Diagnosis};
use crate::study::parts::{SWITCHES, Switch, Taken};
use crate::text::{self, maybe, significant};
use crate::verdict::{Reach, Rung, Verdict, describe_distance};
use crate::view::{sentence, statement};

/// It follows the model at once, and takes what that leaves open from the last fit.
pub fn list(model: &Model, latest: &Latest<Diagnose>, selected: usize) -> Panel {
    let taken = latest.current().map_or_else(|| Taken::expected(model, None), Taken::of);
    let row = |part: &Switch| {
        let (is_auto, is_known) = ((part.is_auto)(model), latest.current().is_some());
        let off = Role::Dim.span(if is_auto && !is_known { "…" } else { "off" });
        let state = (part.state)(&taken).map_or(off, |state| Role::Sound.span(state));
        vec![part.name.into(), state, Role::Dim.span(if is_auto { "auto" } else { "fixed" })]
    };
    let headings = ["part", "state", "choice"].map(String::from).to_vec();
    let table = TextTable { headings, rows: SWITCHES.iter().map(row).collect(), selected: Some(selected) };
    latest.marking(Panel::new("Parts", Body::Table(table)).noting("n next, o on/off, u all"))
}

/// The tests forwards, the furthest first.
fn rungs(diagnosis: &Diagnosis) -> Vec<&Rung> {
    let tests = diagnosis.reach.ahead.iter().flat_map(|ahead| &ahead.tests);
    let mut rungs: Vec<&Rung> = tests.filter(|test| test.direction != Some(Direction::Backwards)).collect();
    rungs.sort_by(|a, b| b.distance.total_cmp(&a.distance));
    rungs
}

/// The interval score of another model's test at the same distance.
fn score_beside(rung: &Rung, other: Option<&Diagnosis>) -> Option<f64> {
    let same = rungs(other?).into_iter().find(|own| (own.distance / rung.distance - 1.0).abs() < 0.01)?;
    Some(same.scores.interval_score)
}

fn scores(diagnosis: &Diagnosis, automatic: Option<&Latest<Diagnose>>) -> Panel {
    const TITLE: &str = "Backtest";
    let row = |rung: &Rung| {
        let role = if rung.verdict == Verdict::Calibrated { Role::Sound } else { Role::Fault };
        let mut cells: Vec<Span> = vec![
            describe_distance(rung.distance, &diagnosis.variables).into(),
            role.span(text::percent(rung.scores.coverage)),
            significant(rung.scores.interval_score, 3).into(),
        ];
        let beside = |other: &Latest<Diagnose>| maybe(score_beside(rung, other.current()), |own| significant(own, 3));
        cells.extend(automatic.map(|other| Role::Dim.span(beside(other))));
        cells
    };
    let rows: Vec<_> = rungs(diagnosis).into_iter().map(row).collect();
    let Some(columns) = rows.first().map(Vec::len) else {
        return Panel::message(TITLE, Role::Dim.span("Untested ahead."));
    };
    let headings = ["ahead", "holds", "score", "all auto"].into_iter().take(columns).map(String::from).collect();
    Panel::new(TITLE, Body::Table(TextTable { headings, rows, selected: None }))
        .noting("interval score: lower is better")
}

fn meaning(diagnosis: &Diagnosis, automatic: Option<&Diagnosis>) -> Text {
    let (Some(ahead), Some(furthest)) = (&diagnosis.reach.ahead, rungs(diagnosis).first().copied()) else {
        return statement("Untested ahead", "These data and this model allow no backtest.");
    };
    let beside = score_beside(furthest, automatic)
        .map(|score| format!(", against {} with every part on auto", significant(score, 3)));
    let result = format!(
        "Forecasts up to {} ahead hold {}, with an interval score of {}{}.",
        describe_distance(furthest.distance, &diagnosis.variables),
        text::percent(furthest.scores.coverage),
        significant(furthest.scores.interval_score, 3),
        beside.unwrap_or_default()
    );
    let (lead, elsewhere) = match (ahead.verdict == furthest.verdict, &ahead.fault) {
        (true, _) => (ahead.verdict, String::new()),
        (_, Some(fault)) => (ahead.verdict, format!(" {}", fault.symptom)),
        (_, None) => (ahead.verdict, " The fault is between the data.".into()),
    };
    sentence(lead == Verdict::Calibrated, lead.title(), result + &elsewhere)
}

/// `automatic` is the model that leaves every part to the data, if that is not the one shown.
pub fn page(
    [list, fit]: [Panel; 2],
    latest: &Latest<Diagnose>,
    automatic: Option<&Latest<Diagnose>>,
    band: &Latest<Band>,
    level: f64,
) -> Screen {
    let scores = latest.panel("Backtest", |_, diagnosis| scores(diagnosis, automatic));
    let scores = Panel { updating: scores.updating.or(automatic.and_then(|own| own.updating)), ..scores };
    let tables = vec![(1, Rows(SWITCHES.len() as u16 + 3)), (2, Share(1))];
    Screen {
        panels: vec![reach::panel(Reach::Ahead, latest, band, level), list, scores, fit],
        wide: vec![(2, vec![(0, Share(1)), (3, Share(1))]), (1, tables)],
        compact: vec![(11, vec![(0, Share(3)), (2, Share(2))]), (9, vec![(1, Share(1))])],
        sentence: latest.sentence(|_, diagnosis| meaning(diagnosis, automatic.and_then(Latest::current))),
        ..Screen::default()
    }
}
