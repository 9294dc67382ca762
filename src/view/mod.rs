//! From settings and results to a screen, with the sentence that says what it means.

mod compare;
mod composed;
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
mod wording;

use std::sync::Arc;

use crate::figure::Screen;
use crate::input::Table;
use crate::jobs::Board;
use crate::numeric::watch::Watch;
use crate::settings::{Context, Settings};
use crate::study::Cache;
pub use composed::{LengthscaleCursor, View};
use wording::{labelled, sentence, statement};

/// The view at one value of each setting.
fn single(settings: &Settings, table: &Arc<Table>, board: &Board) -> View {
    let mut taken = None;
    let (screen, cursor) = match settings.context {
        Context::LengthscaleView => lengthscale::view(settings, table, board),
        Context::MapView | Context::Map => (map::view(settings, board), None),
        context if context.has_truth() => (scale::view(settings, board), None),
        _ => {
            let (screen, cursor, parts) = data::view(settings, table, board);
            taken = parts;
            (screen, cursor)
        }
    };
    let choices = screen.panels.len();
    View {
        screen: Screen { zoomed: settings.panel.filter(|&panel| panel < choices), ..screen },
        cursor,
        taken,
        choices,
    }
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
