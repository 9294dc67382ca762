//! One table of keys, from which come their effects, the hints and the help.

use crossterm::event::KeyCode::{self, *};

use super::actions;
use super::app::{App, Overlay};
use super::list::List;
use crate::settings::Context::{self, DataView, LengthscaleView, MapView, ScaleView};
use crate::settings::VIEWS;

const EVERYWHERE: &[Context] = &[ScaleView, LengthscaleView, MapView, DataView];
const TRUTHS: &[Context] = &[ScaleView, MapView];
const FITS: &[Context] = &[LengthscaleView, DataView];
const ZOOMABLE: &[Context] = &[ScaleView, LengthscaleView, DataView];

const ACROSS: [&[KeyCode]; 2] = [&[Right, Char('l')], &[Left, Char('h')]];
const UPWARDS: [&[KeyCode]; 2] = [&[Up, Char('k')], &[Down, Char('j')]];

pub struct Binding {
    /// Those that go forwards, and those that go back.
    keys: [&'static [KeyCode]; 2],
    pub label: &'static str,
    /// A word for the bottom line; empty for keys that only the help lists.
    hint: &'static str,
    pub help: &'static str,
    views: &'static [Context],
    /// Whether it moves something by degrees, so that axes stay still while it is held.
    is_gradual: bool,
    action: fn(&mut App, bool),
}

const fn key(
    keys: [&'static [KeyCode]; 2],
    label: &'static str,
    hint: &'static str,
    views: &'static [Context],
    help: &'static str,
    action: fn(&mut App, bool),
) -> Binding {
    Binding { keys, label, hint, help, views, is_gradual: false, action }
}

const fn gradual(binding: Binding) -> Binding {
    Binding { is_gradual: true, ..binding }
}

const BINDINGS: &[Binding] = &[
    gradual(key(ACROSS, "←→", "H", TRUTHS, "rougher or smoother truth (also h l)", actions::smoothness)),
    gradual(key(ACROSS, "←→", "λ", FITS, "shorter or longer lengthscale (also h l)", actions::lengthscale)),
    gradual(key(
        UPWARDS,
        "↑↓",
        "N",
        &[ScaleView, LengthscaleView, MapView],
        "more or fewer points (also k j)",
        actions::size,
    )),
    gradual(key(UPWARDS, "↑↓", "rows", &[DataView], "more or fewer of the rows (also k j)", actions::rows)),
    key([&[Enter], &[]], "Enter", "open", &[MapView], "open this cell in view 1", actions::open_cell),
    key([&[Char('d')], &[Char('D')]], "d", "data", FITS, "next data set", actions::data),
    key([&[Char('g')], &[]], "g", "estimate", FITS, "go to the estimate of λ", |app, _| {
        app.settings.model.lengthscales = None
    }),
    key([&[Char('m')], &[Char('M')]], "m", "remedy", &[LengthscaleView], "apply the next remedy", actions::remedy),
    key(
        [&[Char(']')], &[Char('[')]],
        "[ ]",
        "ε",
        &[LengthscaleView],
        "move ε by a decade, down to 0",
        actions::epsilon,
    ),
    key(
        [&[Char('e')], &[Char('E')]],
        "e",
        "estimator",
        &[ScaleView, MapView, DataView],
        "next scale estimator",
        actions::estimator,
    ),
    key([&[Char('e')], &[Char('E')]], "e", "", &[LengthscaleView], "σ² fixed, by ML or by CV", actions::estimator),
    key([&[Char('z')], &[Char('Z')]], "z", "zoom", EVERYWHERE, "each panel in turn at full size", actions::panel),
    key([&[Char('r')], &[Char('R')]], "r", "new path", TRUTHS, "new path", actions::seed),
    key([&[Char('p')], &[Char('P')]], "p", "kernel", EVERYWHERE, "next kernel", actions::kernel),
    key([&[Char('v')], &[]], "v", "page", &[ScaleView, LengthscaleView, DataView], "next page", actions::page),
    key([&[Char('r')], &[Char('R')]], "r", "", &[LengthscaleView], "new draws", actions::seed),
    key([&[Char('c')], &[Char('C')]], "c", "", FITS, "λ by ML, CV or MAP", actions::criterion),
    key(
        [&[Char('n')], &[Char('N')]],
        "n N",
        "",
        &[LengthscaleView],
        "select the next or previous point",
        actions::select_point,
    ),
    gradual(key(
        [&[Char('K')], &[Char('J')]],
        "K J",
        "",
        &[LengthscaleView],
        "move it up or down",
        actions::move_point,
    )),
    key([&[Char('x')], &[Char('X')]], "x", "input", &[DataView], "next column as the input", actions::input_column),
    key([&[Char('y')], &[Char('Y')]], "y", "output", &[DataView], "next column as y", actions::output_column),
    key([&[Char('i')], &[Char('I')]], "i", "", FITS, "with several inputs, slice along the next", actions::slice),
    key([&[Char('f')], &[Char('F')]], "f", "", TRUTHS, "next kind of truth", actions::family),
    key([&[Char('o')], &[Char('O')]], "o", "", TRUTHS, "even, jittered, random or clustered points", actions::design),
    key([&[Char('u')], &[Char('U')]], "u", "", TRUTHS, "no noise, noise, or noise with a nugget", actions::noise),
    key(
        [&[Char('+'), Char('=')], &[Char('-'), Char('_')]],
        "+ -",
        "",
        ZOOMABLE,
        "zoom in or out along x",
        actions::zoom,
    ),
    gradual(key(
        [&[Char('.'), Char('>')], &[Char(','), Char('<')]],
        ", .",
        "",
        ZOOMABLE,
        "pan left or right",
        actions::pan,
    )),
    key([&[Char('s')], &[]], "s", "settings", EVERYWHERE, "list every setting, to type values", |app, _| {
        app.overlay = Some(Overlay::List(List::default()))
    }),
    key([&[Char('w')], &[]], "w", "write", EVERYWHERE, "write the figure and its numbers", |app, _| {
        app.wants_export = true
    }),
    key([&[Char('b')], &[Char('B')]], "b", "", EVERYWHERE, "draw with braille, blocks or ASCII", actions::glyphs),
    key([&[Tab], &[BackTab]], "Tab 1-4", "", EVERYWHERE, "switch views", actions::view),
    key([&[Char('t')], &[]], "t", "", EVERYWHERE, "start or leave the tour", actions::tour),
    key(
        [&[Char(' ')], &[Backspace]],
        "Space",
        "",
        EVERYWHERE,
        "next scene of the tour; Backspace goes back",
        actions::scene,
    ),
    key([&[Esc], &[]], "Esc", "", EVERYWHERE, "undo zoom, or leave the tour", actions::back),
    key([&[Char('?'), F(1)], &[]], "?", "help", EVERYWHERE, "this help", |app, _| app.overlay = Some(Overlay::Help(0))),
    // Quitting works inside overlays too, so it is seen to before this table.
    key([&[], &[]], "q", "quit", EVERYWHERE, "quit (also Ctrl-C); Ctrl-Z suspends", |_, _| ()),
];

pub fn of(view: Context) -> impl Iterator<Item = &'static Binding> {
    BINDINGS.iter().filter(move |binding| binding.views.contains(&view))
}

/// Returns whether the key moves something by degrees.
pub fn press(app: &mut App, code: KeyCode) -> bool {
    if let Char(digit @ '1'..='4') = code {
        app.open(VIEWS[digit as usize - '1' as usize].1);
    }
    let binding = of(app.settings.context).find(|binding| binding.keys.iter().any(|keys| keys.contains(&code)));
    binding
        .inspect(|binding| (binding.action)(app, binding.keys[0].contains(&code)))
        .is_some_and(|binding| binding.is_gradual)
}

pub fn hints(app: &App) -> Vec<(String, String)> {
    let tour = [("Space", "next"), ("Backspace", "back"), ("t", "leave")].into_iter().filter(|_| app.scene.is_some());
    let own = of(app.settings.context)
        .filter(|binding| !binding.hint.is_empty())
        .map(|binding| (binding.label, binding.hint));
    tour.chain(own).map(|(key, hint)| (key.into(), hint.into())).collect()
}
