//! The colour and the symbol of each role.

use ratatui::style::Color;

use crate::figure::{Colours, Look, Ramp, Role, Theme};

/// Blue against orange, which reads without red and green. Indices into the 256-colour table.
const DIVERGING: [[u8; 9]; 2] = [[153, 75, 26, 60, 238, 95, 130, 208, 222], [18, 26, 75, 189, 255, 223, 215, 166, 88]];
const SEQUENTIAL: [[u8; 7]; 2] = [[229, 221, 215, 167, 96, 60, 236], [17, 19, 26, 68, 111, 189, 255]];

fn index(role: Role, theme: Theme) -> Option<u8> {
    let pair = match role {
        Role::Plain | Role::Strong => return None,
        Role::Dim => [245, 242],
        Role::Frame => [240, 248],
        Role::Band => [237, 253],
        Role::Unscaled => [144, 94],
        Role::Ml | Role::Float | Role::Fault => [214, 166],
        Role::Cv | Role::Exact | Role::Sound => [75, 26],
        Role::Icv | Role::DataFit => [176, 127],
        Role::Matched | Role::LogDet => [43, 29],
        Role::Heat(Ramp::Diverging, class) => DIVERGING.map(|ramp| ramp[class]),
        Role::Heat(Ramp::Sequential, class) => SEQUENTIAL.map(|ramp| ramp[class]),
    };
    Some(pair[usize::from(theme == Theme::Light)])
}

pub fn colour(role: Role, look: Look) -> Color {
    let is_light = look.theme() == Theme::Light;
    match (look.colours(), role) {
        (Colours::Many, _) => index(role, look.theme()).map_or(Color::Reset, Color::Indexed),
        (Colours::None, _) => Color::Reset,
        (_, Role::Ml | Role::Float | Role::Fault | Role::Heat(Ramp::Diverging, 5..)) => {
            if is_light {
                Color::Red
            } else {
                Color::Yellow
            }
        }
        (_, Role::Cv | Role::Exact | Role::Sound | Role::Heat(Ramp::Diverging, ..=3)) => {
            if is_light {
                Color::Blue
            } else {
                Color::Cyan
            }
        }
        (_, Role::Icv | Role::DataFit) => Color::Magenta,
        (_, Role::Matched | Role::LogDet) => Color::Green,
        // Schemes differ too much in their greys for any of them to be safe.
        _ => Color::Reset,
    }
}

/// An entry of the standard 256-colour table past the first 16.
pub fn rgb(colour: Color) -> Option<[u8; 3]> {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    match colour {
        Color::Indexed(grey @ 232..) => Some([8 + 10 * (grey - 232); 3]),
        Color::Indexed(cube @ 16..) => Some([(cube - 16) / 36, (cube - 16) / 6 % 6, (cube - 16) % 6].map(level)),
        _ => None,
    }
}

/// Tells a role's curves from others where colour cannot. A heat class fills its cells with it.
pub fn symbol(role: Role) -> char {
    match role {
        Role::Unscaled => 'n',
        Role::Ml => 'm',
        Role::Cv => 'c',
        Role::Icv => 'i',
        Role::Matched => 'a',
        Role::Exact | Role::Sound => '+',
        Role::Float | Role::Fault => 'f',
        Role::DataFit => 'd',
        Role::LogDet => 'l',
        Role::Band => ':',
        Role::Dim | Role::Frame => '.',
        Role::Plain | Role::Strong => '*',
        Role::Heat(Ramp::Diverging, class) => ['W', 'w', '=', '-', '.', '!', '|', 'n', 'N'][class],
        Role::Heat(Ramp::Sequential, class) => ['@', '#', '*', '+', '=', '-', '.'][class],
    }
}
