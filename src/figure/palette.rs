//! The colour and the symbol of each role.

use ratatui::style::Color;

use super::{Colours, Look, Ramp, Rgb, Role, Theme};

/// Blue against orange, which reads without red and green, and is lightest where nothing is wrong.
/// Indices into the 256-colour table.
const DIVERGING: [u8; 9] = [19, 26, 75, 153, 255, 223, 215, 202, 124];
const SERIES: [Role; 6] = [Role::Cv, Role::Ml, Role::Matched, Role::Icv, Role::Miss, Role::Unscaled];
const SEQUENTIAL: [[u8; 7]; 2] = [[229, 221, 215, 167, 96, 60, 236], [17, 19, 26, 68, 111, 189, 255]];

fn index(role: Role, theme: Theme) -> Option<u8> {
    let pair = match role {
        Role::Plain | Role::Strong => return None,
        Role::Dim => [245, 242],
        Role::Frame => [240, 248],
        Role::Band => [237, 253],
        Role::Fan(0) => [239, 251],
        Role::Fan(_) => [242, 248],
        Role::Unscaled => [149, 64],
        Role::Ml | Role::Float | Role::Fault => [214, 166],
        Role::Cv | Role::Exact | Role::Sound => [75, 26],
        Role::Icv | Role::DataFit => [176, 127],
        Role::Matched | Role::LogDet => [43, 29],
        Role::Heat(Ramp::Diverging, class) => [DIVERGING[class]; 2],
        Role::Heat(Ramp::Rising, class) => SEQUENTIAL.map(|ramp| ramp[6 - class]),
        Role::Truth => [249, 240],
        Role::Miss => [197, 161],
        Role::Ghost => [103, 146],
        Role::Nth(place) => return index(SERIES[place % SERIES.len()], theme),
        Role::Heat(Ramp::Sequential, class) => SEQUENTIAL.map(|ramp| ramp[class]),
    };
    Some(pair[usize::from(theme == Theme::Light)])
}

pub fn colour(role: Role, look: Look) -> Color {
    let is_light = look.theme() == Theme::Light;
    match (look.colours(), role) {
        (Colours::Many, _) => index(role, look.theme()).map_or(Color::Reset, Color::Indexed),
        (Colours::None, _) => Color::Reset,
        (_, Role::Nth(place)) => colour(SERIES[place % SERIES.len()], look),
        (_, Role::Miss) => {
            if is_light {
                Color::Magenta
            } else {
                Color::Red
            }
        }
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

/// A role's colour in pixels and on paper.
pub fn ink(role: Role, theme: Theme) -> Rgb {
    let plain = if theme == Theme::Dark { [224; 3] } else { [28; 3] };
    index(role, theme).and_then(|index| rgb(Color::Indexed(index))).unwrap_or(plain)
}

/// How much of its colour a band has in pixels and on paper.
pub const BAND_OPACITY: f64 = 0.24;

/// What it comes to where it lies on the wider bands of a fan.
pub fn stacked_opacity(role: Role) -> f64 {
    let under = if let Role::Fan(depth) = role { depth as i32 + 1 } else { 0 };
    (0..under).fold(BAND_OPACITY, |opacity, _| opacity + (1.0 - opacity) * BAND_OPACITY)
}

/// What fills a band's cells where there is no colour.
pub fn band_glyph(role: Role, is_ascii: bool) -> char {
    match role {
        Role::Fan(_) if is_ascii => symbol(role),
        Role::Fan(0) => '▒',
        Role::Fan(_) => '▓',
        _ if is_ascii => symbol(Role::Band),
        _ => '░',
    }
}

/// A band with no colour of its own takes that of the mean.
pub fn band_ink(role: Role, theme: Theme) -> Rgb {
    ink(if matches!(role, Role::Band | Role::Fan(_)) { Role::Exact } else { role }, theme)
}

pub fn blend(under: Rgb, over: Rgb, opacity: f64) -> Rgb {
    [0, 1, 2].map(|i| (f64::from(under[i]) + opacity * (f64::from(over[i]) - f64::from(under[i]))).round() as u8)
}

/// The grey of a cell that a band covers only a share of.
pub fn band_shade(share: f64, look: Look) -> Color {
    let shade = blend(look.paper(), ink(Role::Band, look.theme()), share);
    let level = shade.iter().map(|&part| f64::from(part)).sum::<f64>() / 3.0;
    Color::Indexed(232 + ((level - 8.0) / 10.0).round().clamp(0.0, 23.0) as u8)
}

/// The parts of a colour. Of the standard 256, the first 16 are the terminal's own, and unknown.
pub fn rgb(colour: Color) -> Option<Rgb> {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    match colour {
        Color::Indexed(grey @ 232..) => Some([8 + 10 * (grey - 232); 3]),
        Color::Indexed(cube @ 16..) => Some([(cube - 16) / 36, (cube - 16) / 6 % 6, (cube - 16) % 6].map(level)),
        Color::Rgb(red, green, blue) => Some([red, green, blue]),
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
        Role::Miss => 'x',
        Role::Ghost => 'g',
        Role::Nth(place) => char::from(b'A' + (place % 26) as u8),
        Role::Heat(Ramp::Rising, class) => symbol(Role::Heat(Ramp::Sequential, 6 - class)),
        Role::Band => ':',
        Role::Fan(0) => '=',
        Role::Fan(_) => '#',
        Role::Dim | Role::Frame => '.',
        Role::Plain | Role::Strong | Role::Truth => '*',
        Role::Heat(Ramp::Diverging, class) => ['█', '▓', '▒', '░', '.', '!', 'x', 'X', '#'][class],
        Role::Heat(Ramp::Sequential, class) => ['@', '#', '*', '+', '=', '-', '.'][class],
    }
}
