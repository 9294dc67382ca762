//! Settings of what the explorer shows, and how it draws.

use super::Context::*;
use super::value::*;
use super::{Comparison, Context, Setting, Takes, variants};
use crate::figure::{Colours, Glyphs, Graphics, Theme};
use crate::study::parts::SWITCHES;

const ALL_VIEWS: &[Context] = &[ScaleView, LengthscaleView, MapView, DataView];

const GLYPHS: [(&str, Option<Glyphs>); 4] = [
    ("auto", None),
    ("braille", Some(Glyphs::Braille)),
    ("blocks", Some(Glyphs::Blocks)),
    ("ascii", Some(Glyphs::Ascii)),
];
const COLOURS: [(&str, Option<Colours>); 4] =
    [("auto", None), ("256", Some(Colours::Many)), ("16", Some(Colours::Sixteen)), ("none", Some(Colours::None))];
const THEMES: [(&str, Option<Theme>); 3] = [("auto", None), ("dark", Some(Theme::Dark)), ("light", Some(Theme::Light))];
const GRAPHICS: [(&str, Option<Graphics>); 5] = [
    ("auto", None),
    ("kitty", Some(Graphics::Kitty)),
    ("iterm", Some(Graphics::Iterm)),
    ("sixel", Some(Graphics::Sixel)),
    ("cells", Some(Graphics::Cells)),
];
const ON_OFF: [(&str, bool); 2] = [("on", true), ("off", false)];

fn window(text: &str, (least, most): (f64, f64)) -> Parsed<(f64, f64)> {
    let is_inside = |&(low, high): &(f64, f64)| low >= least && high <= most && high - low >= 1e-7;
    let expected = || format!("expected FROM,TO between {least} and {most}, at least 1e-7 apart");
    pair(text).ok().filter(is_inside).ok_or_else(expected)
}

pub const SETTINGS: &[Setting] = &[
    Setting {
        name: "page",
        takes: Takes::One("P"),
        help: "The page of the view",
        contexts: &[ScaleView, LengthscaleView, DataView],
        live: true,
        parse: |s, text| set(&mut s.page, whole(text, 1, s.context.pages()).map(|page| page - 1)),
        print: |s| show(s.page + 1),
    },
    Setting {
        name: "panel",
        takes: Takes::One("P"),
        help: "One panel at full size, counted from 1; or all",
        contexts: ALL_VIEWS,
        live: true,
        parse: |s, text| set(&mut s.panel, unless("all", text, |text| Ok(whole(text, 1, 8)? - 1))),
        print: |s| show_or("all", s.panel, |panel| (panel + 1).to_string()),
    },
    Setting {
        name: "part",
        takes: Takes::One("K"),
        help: "The selected row in the list of parts, counted from 1",
        contexts: &[DataView],
        live: true,
        parse: |s, text| set(&mut s.part, whole(text, 1, SWITCHES.len()).map(|part| part - 1)),
        print: |s| show(s.part + 1),
    },
    Setting {
        name: "window",
        takes: Takes::One("FROM,TO"),
        help: "The part of the x axis in view, as shares of the whole; view 4 goes past 0 and 1",
        contexts: &[ScaleView, LengthscaleView, DataView],
        live: true,
        parse: |s, text| set(&mut s.window, window(text, s.context.widest_window())),
        print: |s| show(numbers(&[s.window.0, s.window.1])),
    },
    Setting {
        name: "compare",
        takes: Takes::One("SETTING=A,B,C"),
        help: "One panel for each value, on shared axes, as in scale=none,cv,ml; or none",
        contexts: ALL_VIEWS,
        live: true,
        parse: |s, text| {
            let comparison = unless("none", text, |text| Comparison::parse(text, s));
            set(&mut s.comparison, comparison)
        },
        print: |s| show_or("none", s.comparison.as_ref(), Comparison::to_string),
    },
    Setting {
        name: "overlay",
        takes: Takes::Nothing,
        help: "Draw the compared curves in one panel",
        contexts: ALL_VIEWS,
        live: true,
        parse: |s, text| set(&mut s.overlay, switch(text)),
        print: |s| show_switch(s.overlay),
    },
    Setting {
        name: "pin",
        takes: Takes::Many("SETTING=VALUE"),
        help: "Keep as a ghost the curves of the default settings with these changes; default for none",
        contexts: ALL_VIEWS,
        live: false,
        parse: variants::parse_pin,
        print: variants::print_pin,
    },
    Setting {
        name: "graphics",
        takes: Takes::One("KIND"),
        help: "Draw plots as images by the kitty, iterm or sixel protocol, or in cells; auto asks the terminal",
        contexts: ALL_VIEWS,
        live: true,
        parse: |s, text| set(&mut s.look.graphics, named(&GRAPHICS, text)),
        print: |s| show(name_of(&GRAPHICS, &s.look.graphics)),
    },
    Setting {
        name: "mouse",
        takes: Takes::One("on|off"),
        help: "on, or off to leave the mouse to the terminal for selecting text",
        contexts: ALL_VIEWS,
        live: true,
        parse: |s, text| set(&mut s.mouse, named(&ON_OFF, text)),
        print: |s| show(name_of(&ON_OFF, &s.mouse)),
    },
    Setting {
        name: "glyphs",
        takes: Takes::One("KIND"),
        help: "Draw in cells, with braille, blocks or ascii; auto takes ascii unless the locale is UTF-8",
        contexts: ALL_VIEWS,
        live: true,
        parse: |s, text| set(&mut s.look.glyphs, named(&GLYPHS, text)),
        print: |s| show(name_of(&GLYPHS, &s.look.glyphs)),
    },
    Setting {
        name: "colours",
        takes: Takes::One("COUNT"),
        help: "256, 16 or none; auto follows TERM and NO_COLOR",
        contexts: ALL_VIEWS,
        live: true,
        parse: |s, text| set(&mut s.look.colours, named(&COLOURS, text)),
        print: |s| show(name_of(&COLOURS, &s.look.colours)),
    },
    Setting {
        name: "theme",
        takes: Takes::One("NAME"),
        help: "The terminal's background: dark or light; auto asks the terminal",
        contexts: ALL_VIEWS,
        live: true,
        parse: |s, text| set(&mut s.look.theme, named(&THEMES, text)),
        print: |s| show(name_of(&THEMES, &s.look.theme)),
    },
];
