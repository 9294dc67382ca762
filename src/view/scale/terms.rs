//! The second page: what each point adds to the ML and to the CV scale.

use crate::figure::{Axis, AxisKind, Chart, Layer, Mark, Panel, PanelHeight::*, Quantity, Role, Screen, Stroke, Text};
use crate::jobs::Board;
use crate::numeric::stats::mean;
use crate::study::scale::Scenario;
use crate::study::scale::terms::{Breakdown, Terms};
use crate::text::{self, number};
use crate::view::statement;

const NAMES: [(&str, &str, Role); 2] =
    [("ML", "from the points before", Role::Ml), ("CV", "from all the others", Role::Cv)];

/// A few points, each with its prediction and the miss between them.
fn misses(which: usize, all: &[Breakdown; 2], is_linear: bool) -> Panel {
    let ((name, from, role), (window, rows)) = (NAMES[which], &all[which].close);
    let gap = (f64::NAN, f64::NAN);
    let guide = |(i, row): (usize, &[f64; 3])| match (
        i.checked_sub(1).map(|i| rows[i]),
        rows.get(i + 1).filter(|_| which == 1),
    ) {
        (Some(before), Some(after)) => [(before[0], before[1]), (after[0], after[1]), gap],
        (Some(before), None) if row[2] == before[1] => [(before[0], before[1]), (row[0], row[2]), gap],
        _ => [gap; 3],
    };
    let layers = vec![
        Layer::curve("guide", Role::Dim, Stroke::Dotted, rows.iter().enumerate().filter(|_| is_linear).flat_map(guide))
            .unlisted(),
        Layer::curve(
            "miss",
            role,
            Stroke::Solid,
            rows.iter().flat_map(|row| [(row[0], row[1]), (row[0], row[2]), gap]),
        ),
        Layer::marks("predicted", role, Mark::Ring, rows.iter().map(|row| (row[0], row[2]))),
        Layer::marks("data", Role::Strong, Mark::Point, rows.iter().map(|row| (row[0], row[1]))),
    ];
    let heights = all.iter().flat_map(|breakdown| &breakdown.close.1).flat_map(|row| [row[1], row[2]]);
    let y = Axis::around("f", crate::numeric::extent(heights).unwrap_or((0.0, 1.0)));
    let margin = (window.1 - window.0) * 0.02;
    Panel::chart(
        format!("{name} predicts {from}"),
        Chart::new(Axis::exactly("x", AxisKind::Linear, (window.0 - margin, window.1 + margin)), y, layers),
    )
}

fn terms(which: usize, study: &Terms, all: &[Breakdown; 2]) -> Panel {
    let ((name, _, role), own) = (NAMES[which], &all[which]);
    let log = |&(x, term): &(f64, f64)| (x, term.log10());
    let heights =
        all.iter().flat_map(|breakdown| breakdown.terms.iter().chain([&breakdown.last])).map(|term| term.1.log10());
    let layers = vec![
        Layer::horizontal(Role::Plain, own.mean.log10(), format!("mean {}", number(own.mean))),
        Layer::marks(
            if own.run > 1 { format!("means of {}", text::count(own.run)) } else { "terms".into() },
            role,
            Mark::Point,
            own.terms.iter().map(log),
        ),
        Layer::marks("last point", Role::Strong, Mark::Diamond, [log(&own.last)]),
    ];
    let y = Axis::decades("miss² ÷ variance", crate::numeric::extent(heights).unwrap_or((0.0, 1.0)));
    Panel::chart(
        format!("Terms in {name}'s σ²"),
        Chart::new(Axis::exactly("x", AxisKind::Linear, study.window).of(Quantity::Input), y, layers),
    )
}

fn sentence(study: &Terms, [ml, cv]: &[Breakdown; 2]) -> Text {
    let last_share = cv.last.1 / (cv.mean * study.n as f64);
    let interior: Vec<f64> = cv.terms.iter().map(|term| term.1).collect();
    // The prior at σ² = 1 expects terms of mean 1, so each σ² is how many times that the misses are.
    let (lead, comparison) = match ml.mean / cv.mean {
        ratio @ 1.2.. => {
            (format!("ML's σ² is {} CV's", text::times(ratio)), "A second neighbour helps more than the prior expects.")
        }
        ratio @ ..0.83 => (
            format!("CV's σ² is {} ML's", text::times(1.0 / ratio)),
            "A second neighbour helps less than the prior expects.",
        ),
        0.83.. => ("ML and CV agree".into(), "A second neighbour helps about as much as the prior expects."),
        _ => return statement("No misses", "Every point is predicted exactly, so there is no σ² to estimate."),
    };
    let sizes = format!(
        " The squared misses are {} (ML) and {} (CV) times what it expects at σ² = 1.",
        number(ml.mean),
        number(cv.mean)
    );
    let is_dominant = last_share > 0.3 && (interior.is_empty() || cv.last.1 > 10.0 * mean(&interior));
    let end = format!(
        " The last point has one neighbour and makes {} of CV's sum; ICV leaves it out.",
        text::percent(last_share.min(1.0))
    );
    statement(&lead, [comparison, if is_dominant { &end } else { &sizes }].concat())
}

pub fn page(scenario: Scenario, n: usize, window: (f64, f64), board: &Board) -> Screen {
    let latest = board.ask(Terms { scenario, n, window });
    let pair = |which: usize| {
        let name = NAMES[which].0;
        [
            latest.panel(name, |study, all| misses(which, all, study.scenario.interpolates_linearly())),
            latest.panel(name, |study, all| terms(which, study, all)),
        ]
    };
    Screen {
        panels: [pair(0), pair(1)].concat(),
        wide: vec![(1, vec![(0, Share(1)), (1, Share(1))]), (1, vec![(2, Share(1)), (3, Share(1))])],
        compact: vec![(1, vec![(1, Share(1))]), (1, vec![(3, Share(1))])],
        sentence: latest.sentence(sentence),
        ..Screen::default()
    }
}
