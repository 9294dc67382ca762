//! One table of keys, from which come their effects, the hints and the help.

use crossterm::event::KeyCode::{self, *};

use super::state::State;
use super::{actions, forecasting, points};
use crate::settings::Context::{self, DataView, LengthscaleView, MapView, ScaleView};

const EVERYWHERE: &[Context] = &[ScaleView, LengthscaleView, MapView, DataView];
const TRUTHS: &[Context] = &[ScaleView, MapView];
const FITS: &[Context] = &[LengthscaleView, DataView];
const ZOOMABLE: &[Context] = &[ScaleView, LengthscaleView, DataView];

const ACROSS: [&[KeyCode]; 2] = [&[Right, Char('l')], &[Left, Char('h')]];
const UPWARDS: [&[KeyCode]; 2] = [&[Up, Char('k')], &[Down, Char('j')]];

/// A change of state, forwards or back.
pub type Action = fn(&mut State, bool);

/// What a key asks of the explorer.
#[derive(Clone, Copy)]
pub enum Request {
    Change(Action),
    /// A change by degrees, during which axes stay still if the key is held.
    Move(Action),
    /// Forwards, what ← and → move; back, what ↑ and ↓ move.
    Play,
    Crosshair,
    /// Forwards as SVG; back as PNG.
    Write,
    Help,
    Settings,
    Figures,
    Quit,
}

pub struct Binding {
    /// Those that go forwards, and those that go back.
    keys: [&'static [KeyCode]; 2],
    pub label: &'static str,
    /// A word for the bottom line; empty for keys that only the help lists.
    hint: &'static str,
    pub help: &'static str,
    views: &'static [Context],
    request: Request,
}

const fn ask(
    keys: [&'static [KeyCode]; 2],
    label: &'static str,
    hint: &'static str,
    views: &'static [Context],
    help: &'static str,
    request: Request,
) -> Binding {
    Binding { keys, label, hint, help, views, request }
}

const fn key(
    keys: [&'static [KeyCode]; 2],
    label: &'static str,
    hint: &'static str,
    views: &'static [Context],
    help: &'static str,
    action: Action,
) -> Binding {
    ask(keys, label, hint, views, help, Request::Change(action))
}

const fn gradual(binding: Binding) -> Binding {
    match binding.request {
        Request::Change(action) => Binding { request: Request::Move(action), ..binding },
        _ => binding,
    }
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
    key([&[Char('f')], &[Char('F')]], "f", "ahead", &[DataView], "forecast further or less far", forecasting::ahead),
    key(
        [&[Char('n')], &[Char('N')]],
        "n",
        "parts",
        &[DataView],
        "list the parts; select the next",
        forecasting::select,
    ),
    key(
        [&[Char('o')], &[Char('O')]],
        "o",
        "",
        &[DataView],
        "turn it on or off (or click); O: back to auto",
        forecasting::switch,
    ),
    key([&[Char('u')], &[]], "u", "", &[DataView], "every part on auto, or the plain model", forecasting::switch_all),
    key([&[Char('g')], &[]], "g", "estimate", FITS, "go to the estimate of λ", |state, _| {
        state.settings.model.lengthscales = None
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
    key([&[Char('|')], &[]], "|", "compare", EVERYWHERE, "compare a setting's values; then the next", actions::compare),
    ask(
        [&[Char('a')], &[Char('A')]],
        "a",
        "play",
        EVERYWHERE,
        "sweep ←→ until the next key; A sweeps ↑↓",
        Request::Play,
    ),
    key([&[Char('*')], &[]], "*", "", EVERYWHERE, "pin the curves as a ghost, or unpin them", actions::pin),
    ask([&[Char('G')], &[]], "G", "figures", EVERYWHERE, "list the papers' figures", Request::Figures),
    key([&[Char('z')], &[Char('Z')]], "z", "zoom", EVERYWHERE, "each panel in turn at full size", actions::panel),
    key([&[Char('r')], &[Char('R')]], "r", "new path", TRUTHS, "new path", actions::seed),
    key([&[Char('p')], &[Char('P')]], "p", "kernel", EVERYWHERE, "next kernel", actions::kernel),
    key([&[Char('v')], &[Char('V')]], "v", "page", &[ScaleView, LengthscaleView, DataView], "next page", actions::page),
    key([&[Char('r')], &[Char('R')]], "r", "", &[LengthscaleView], "new draws", actions::seed),
    key([&[Char('c')], &[Char('C')]], "c", "", FITS, "λ by ML, CV or MAP", actions::criterion),
    key(
        [&[Char('n')], &[Char('N')]],
        "n N",
        "",
        &[LengthscaleView],
        "select the next or previous point",
        points::select,
    ),
    gradual(key(
        [&[Char('K')], &[Char('J')]],
        "K J",
        "",
        &[LengthscaleView],
        "move it up or down (or drag)",
        points::raise,
    )),
    gradual(key([&[Char('L')], &[Char('H')]], "H L", "", &[LengthscaleView], "move it left or right", points::slide)),
    key([&[Char('o'), Insert], &[]], "o", "", &[LengthscaleView], "add a point beside it (or click)", points::insert),
    key([&[Char('x'), Delete], &[]], "x", "", &[LengthscaleView], "remove it (or right-click)", points::delete),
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
        "zoom along x (or the wheel)",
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
    ask([&[Char('/')], &[]], "/", "", EVERYWHERE, "a crosshair that reads out values", Request::Crosshair),
    key([&[Char('\\')], &[]], "\\", "", EVERYWHERE, "overlay the compared curves", |state, _| {
        state.settings.overlay ^= true
    }),
    ask([&[Char('s')], &[]], "s", "settings", EVERYWHERE, "list every setting, to type values", Request::Settings),
    ask([&[Char('w')], &[Char('W')]], "w", "write", EVERYWHERE, "write SVG and numbers; W writes PNG", Request::Write),
    key(
        [&[Char('b')], &[Char('B')]],
        "b",
        "",
        EVERYWHERE,
        "draw with pixels, braille, blocks or ASCII",
        actions::glyphs,
    ),
    key([&[Tab], &[BackTab]], "Tab 1-4", "", EVERYWHERE, "switch views", actions::view),
    key([&[Char('t')], &[]], "t", "", EVERYWHERE, "start or leave the tour", actions::tour),
    key(
        [&[Char(' '), PageDown], &[Backspace, PageUp]],
        "Space",
        "",
        EVERYWHERE,
        "next scene (PgDn); Backspace or PgUp back",
        actions::scene,
    ),
    key([&[Esc], &[]], "Esc", "", EVERYWHERE, "undo a comparison, zoom, pin or the tour", actions::back),
    ask([&[Char('?'), F(1)], &[]], "?", "help", EVERYWHERE, "this help", Request::Help),
    ask([&[Char('q')], &[]], "q", "quit", EVERYWHERE, "quit (also Ctrl-C); Ctrl-Z suspends", Request::Quit),
];

pub fn of(view: Context) -> impl Iterator<Item = &'static Binding> {
    BINDINGS.iter().filter(move |binding| binding.views.contains(&view))
}

/// What a key asks for in a view, and whether forwards.
pub fn request(view: Context, code: KeyCode) -> Option<(Request, bool)> {
    let binding = of(view).find(|binding| binding.keys.iter().any(|keys| keys.contains(&code)))?;
    Some((binding.request, binding.keys[0].contains(&code)))
}

pub fn hints(view: Context) -> Vec<(&'static str, &'static str)> {
    of(view).filter(|binding| !binding.hint.is_empty()).map(|binding| (binding.label, binding.hint)).collect()
}
