//! From settings and results to a screen, with the sentence that says what it means.

mod compare;
pub mod data;
pub mod figures;
mod fitted;
mod ghost;
mod latest;
pub mod lengthscale;
pub mod map;
mod prior;
pub mod scale;
pub mod tour;

use std::sync::Arc;

use crate::figure::{Role, Screen, Text};
use crate::gp::Kernel;
use crate::input::Table;
use crate::jobs::Board;
use crate::numeric::watch::Watch;
use crate::settings::{Context, Settings};
use crate::study::Cache;

/// Where λ stands on a screen, for the keys that move it from there.
#[derive(Clone, Debug)]
pub struct LengthscaleCursor {
    pub kernel: Kernel,
    /// As given or estimated; a limit has a stand-in.
    pub lengthscales: Vec<f64>,
    /// The one that moves, and the powers of ten between which it may.
    pub slot: usize,
    pub range: (f64, f64),
    pub inputs: usize,
}

pub struct View {
    pub screen: Screen,
    pub cursor: Option<LengthscaleCursor>,
    /// How many panels there are to choose among, which a comparison repeats for each value.
    pub choices: usize,
}

/// The view at one value of each setting.
fn single(settings: &Settings, table: &Arc<Table>, board: &Board) -> View {
    let (screen, cursor) = match settings.context {
        Context::LengthscaleView => lengthscale::view(settings, table, board),
        Context::MapView | Context::Map => (map::view(settings, board), None),
        context if context.has_truth() => (scale::view(settings, board), None),
        _ => data::view(settings, table, board),
    };
    let choices = screen.panels.len();
    View { screen: Screen { zoomed: settings.panel.filter(|&panel| panel < choices), ..screen }, cursor, choices }
}

/// The view that the settings ask for, from what the board has. What it lacks becomes the board's wanted jobs.
/// `table` is the file's, or the built-in series'.
pub fn compose(settings: &Settings, table: &Arc<Table>, board: &Board) -> View {
    let compared = |settings: &Settings| match &settings.comparison {
        Some(comparison) => {
            compare::view(settings, comparison, |column, variant| board.apart(column, || single(variant, table, board)))
        }
        None => single(settings, table, board),
    };
    let mut view = compared(settings);
    if let Some(pinned) = settings.as_pinned() {
        ghost::add(
            &mut view.screen,
            &board.apart(crate::settings::Comparison::MOST_VALUES, || compared(&pinned)).screen,
        );
    }
    view
}

/// The same, with all its jobs run to the end.
pub fn complete(settings: &Settings, table: &Arc<Table>, cache: &Cache, watch: &Watch) -> Screen {
    let mut board = Board::default();
    loop {
        let screen = compose(settings, table, &board).screen;
        let wanted = board.take_wanted();
        if wanted.is_empty() {
            return screen;
        }
        for (index, job) in wanted.iter().enumerate() {
            board.receive(job.clone(), job.run(cache, &watch.step(index, wanted.len()), &drop));
        }
    }
}

/// A verdict in a word or two, and what follows it.
fn sentence(is_sound: bool, lead: &str, rest: impl AsRef<str>) -> Text {
    vec![if is_sound { Role::Sound } else { Role::Fault }.span(format!("{lead}. ")), rest.as_ref().into()]
}

/// What a picture comes to, where that is neither sound nor a fault.
fn statement(lead: &str, rest: impl AsRef<str>) -> Text {
    vec![Role::Strong.span(format!("{lead}. ")), rest.as_ref().into()]
}

fn labelled(label: &str, value: impl ToString) -> (String, String) {
    (label.into(), value.to_string())
}
