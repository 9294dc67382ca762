//! What view 4's keys do to the model's parts, and to how far ahead it looks.

use super::actions::next;
use super::state::State;
use crate::input::ahead::Horizon;
use crate::settings::PARTS_PAGE;
use crate::study::band::Lookahead;
use crate::study::parts::{SWITCHES, Taken, plain_or_automatic};

/// A key must not change a part out of sight, so the first press only brings the list. Returns whether it was there.
fn open_list(state: &mut State) -> bool {
    let was_open = state.settings.page == PARTS_PAGE;
    if !was_open {
        (state.settings.page, state.settings.panel) = (PARTS_PAGE, None);
    }
    was_open
}

pub fn select(state: &mut State, forwards: bool) {
    if open_list(state) {
        state.settings.part = next(&(0..SWITCHES.len()).collect::<Vec<_>>(), &state.settings.part, forwards);
    }
}

/// Forwards, on or off; back, left to the data.
pub fn switch(state: &mut State, forwards: bool) {
    if !open_list(state) {
        return;
    }
    let (part, last) = (&SWITCHES[state.settings.part], state.taken.clone());
    let shown = |state: &State| (part.state)(&Taken::expected(&state.settings.model, last.as_ref()));
    let before = shown(state);
    state.change(|settings| {
        if forwards { part.toggle(&mut settings.model, last.as_ref()) } else { (part.release)(&mut settings.model) }
    });
    // The second of two seasons moves up when the first goes, so the mark follows the one that is now off.
    if forwards && before.is_some() && shown(state).is_some_and(|now| Some(now) != before) {
        select(state, true);
    }
}

pub fn click(state: &mut State, row: usize) {
    if row < SWITCHES.len() {
        state.settings.part = row;
        switch(state, true);
    }
}

pub fn switch_all(state: &mut State, _: bool) {
    state.settings.model = plain_or_automatic(&state.settings.model);
}

/// From the usual fifth of the data to a third and the whole; then nothing, a twentieth and a tenth.
pub fn ahead(state: &mut State, forwards: bool) {
    let (table, selection) = (state.table(), &state.settings.selection);
    if table.chosen(selection).is_none_or(|(inputs, _)| inputs.len() > 1) {
        return;
    }
    let rows = table.row_count() / selection.every;
    let one_in = |parts: usize| Lookahead::Given(Horizon::Steps((rows / parts).max(1)));
    let mut options = vec![Lookahead::Auto, one_in(3), one_in(1), Lookahead::None, one_in(20), one_in(10)];
    options.dedup();
    (state.settings.ahead, state.settings.window) = (next(&options, &state.settings.ahead, forwards), (0.0, 1.0));
}
