//! The table of remedies.

use crate::figure::{Body, Panel, Role, Span, TextTable};
use crate::gp::Model;
use crate::gp::Status;
use crate::input::Variable;
use crate::study::diagnosis::{Footing, describe_lengthscale};
use crate::study::lengthscale::averaging::Average;
use crate::study::lengthscale::remedies::{Effect, Effects, Remedies, Remedy};
use crate::text::{UNKNOWN, from_log10, maybe, number, significant};

pub fn name(remedy: Remedy, model: &Model) -> String {
    match remedy {
        Remedy::None => "none (ML)".into(),
        Remedy::CrossValidation => "cross-validation".into(),
        Remedy::EstimatedMean => "estimated mean".into(),
        Remedy::EstimatedScale => "estimated scale".into(),
        Remedy::Bound => format!("upper bound {}", maybe(model.max_lengthscale, number)),
        Remedy::Nugget => format!("nugget {}", model.nugget.map_or("estimated".into(), number)),
        Remedy::Prior => "prior on λ (MAP)".into(),
    }
}

fn outcome(effect: &Effect) -> Span {
    match effect.basis {
        None => Role::Fault.span("collapses"),
        Some(_) if effect.status == Status::BeyondPrecision => Role::Dim.span("unknown"),
        Some(Footing::Bound) => Role::Icv.span("by bound"),
        Some(Footing::Prior) => Role::Icv.span("by prior"),
        Some(Footing::Nugget) => Role::Icv.span("by nugget"),
        Some(Footing::Rounding) => Role::Icv.span("by rounding"),
        Some(Footing::Data | Footing::Given) => Role::Exact.span("by data"),
    }
}

fn average_row(average: Option<Average>) -> Vec<Span> {
    let cells: [Span; 3] = match average {
        Some(Average::Found(mixture)) => [
            format!("median {}", number(mixture.median)).into(),
            from_log10(mixture.sd.log10(), 2).into(),
            if mixture.basis == Footing::Prior { Role::Icv.span("by prior") } else { Role::Exact.span("by data") },
        ],
        Some(Average::Improper) => ["improper".into(), UNKNOWN.into(), Role::Fault.span("collapses")],
        Some(Average::OutOfReach) => ["out of reach".into(), UNKNOWN.into(), UNKNOWN.into()],
        Some(Average::DoesNotApply) => [Role::Dim.span("needs one λ"), UNKNOWN.into(), UNKNOWN.into()],
        None => ["…".into(), "".into(), "".into()],
    };
    ["averaging over λ".into()].into_iter().chain(cells).collect()
}

pub fn table(study: &Remedies, effects: &Effects, applied: Option<Remedy>) -> Panel {
    let row = |(index, remedy): (usize, Remedy)| {
        let cells = match effects.rows.get(index) {
            Some(Some(effect)) => {
                let lengthscale = describe_lengthscale(effect.lengthscale, effect.status, &Variable::number(""));
                [lengthscale.into(), effect.sd.map_or("0".into(), |sd| significant(sd, 2)).into(), outcome(effect)]
            }
            Some(None) => ["out of reach".into(), UNKNOWN.into(), UNKNOWN.into()],
            None => ["…".into(), "".into(), "".into()],
        };
        [name(remedy, &study.subjects[index].model).into()].into_iter().chain(cells).collect()
    };
    let place = effects.probe.iter().map(|&x| number(x)).collect::<Vec<_>>().join(", ");
    let headings = vec!["remedy".into(), "λ found".into(), format!("sd at {place}"), "band".into()];
    let table = TextTable {
        headings,
        rows: Remedy::ALL.into_iter().enumerate().map(row).chain([average_row(effects.average)]).collect(),
        selected: applied.map(|remedy| remedy as usize),
    };
    Panel::new("What helps", Body::Table(table))
}
