//! Cells as escape sequences, in few bytes.
//!
//! Crossterm would send both colours at every change, and the 16 basic ones in the 256-colour form,
//! which the terminals that need them do not read.

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use ratatui::text::Span;

/// The style that the terminal is in.
#[derive(Default)]
struct Brush {
    front: Color,
    back: Color,
    modifier: Modifier,
}

/// `base` is 30 for the foreground and 40 for the background.
fn colour_code(colour: Color, base: u8) -> String {
    let basic = [Color::Black, Color::Red, Color::Green, Color::Yellow, Color::Blue, Color::Magenta, Color::Cyan];
    match colour {
        Color::Indexed(index) => format!("{};5;{index}", base + 8),
        Color::Rgb(red, green, blue) => format!("{};2;{red};{green};{blue}", base + 8),
        _ => (base + basic.iter().position(|&other| other == colour).unwrap_or(9) as u8).to_string(),
    }
}

impl Brush {
    /// Returns the columns taken.
    fn paint(&mut self, cell: &Cell, out: &mut String) -> u16 {
        let mut codes = Vec::new();
        // A plain space looks the same in any ink.
        let is_blank = cell.symbol() == " " && !(cell.modifier | self.modifier).contains(Modifier::REVERSED);
        if !is_blank {
            for (flag, on, off) in [(Modifier::BOLD, "1", "22"), (Modifier::REVERSED, "7", "27")] {
                codes.extend(
                    (cell.modifier ^ self.modifier)
                        .contains(flag)
                        .then(|| if cell.modifier.contains(flag) { on } else { off }.to_string()),
                );
            }
            codes.extend((cell.fg != self.front).then(|| colour_code(cell.fg, 30)));
            (self.front, self.modifier) = (cell.fg, cell.modifier);
        }
        codes.extend((cell.bg != self.back).then(|| colour_code(cell.bg, 40)));
        self.back = cell.bg;
        if !codes.is_empty() {
            *out += &format!("\x1b[{}m", codes.join(";"));
        }
        *out += cell.symbol();
        Span::raw(cell.symbol()).width().max(1) as u16
    }

    fn lift(self, out: &mut String) {
        if (self.front, self.back, self.modifier) != (Color::Reset, Color::Reset, Modifier::empty()) {
            *out += "\x1b[m";
        }
    }
}

/// What turns one screen into the next. Empty if they are the same.
pub fn changes(from: &Buffer, to: &Buffer) -> String {
    let (mut out, mut brush, mut cursor) = (String::new(), Brush::default(), None);
    for (x, y, cell) in from.diff_iter(to) {
        match cursor {
            Some(at) if at == (x, y) => {}
            Some((column, row)) if row == y && column < x => out += &format!("\x1b[{}C", x - column),
            _ => out += &format!("\x1b[{};{}H", y + 1, x + 1),
        }
        cursor = Some((x + brush.paint(cell, &mut out), y));
    }
    brush.lift(&mut out);
    out
}

/// The whole buffer as lines of text, with or without styles.
pub fn lines(buffer: &Buffer, is_styled: bool) -> String {
    let mut all = String::new();
    for y in 0..buffer.area.height {
        let (mut line, mut brush, mut x) = (String::new(), Brush::default(), 0);
        while x < buffer.area.width {
            let mut cell = buffer[(x, y)].clone();
            if !is_styled {
                (cell.fg, cell.bg, cell.modifier) = (Color::Reset, Color::Reset, Modifier::empty());
            }
            x += brush.paint(&cell, &mut line);
        }
        brush.lift(&mut line);
        all += line.trim_end_matches(' ');
        all.push('\n');
    }
    all
}
