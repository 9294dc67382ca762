//! Dots finer than a cell. A cell has one colour, so curves that share it take turns.

use crate::figure::{Glyphs, Point, Role};

#[derive(Clone, Default)]
pub struct Ink {
    /// One bit for each dot, row by row from the top.
    dots: u8,
    rank: u8,
    /// The roles of the highest rank that touch the cell.
    roles: Vec<Role>,
}

/// Guides are wiped out by anything that crosses them.
pub const GUIDE: u8 = 1;

/// Which of `count` rows, from the top, a share of the height is in. Round values often lie on the border of two rows,
/// so the borders sit a hair higher, and values that all but agree share a row.
pub fn row_at(share: f64, count: usize) -> usize {
    (((1.0005 - share) * count as f64) as usize).min(count - 1)
}

pub struct Canvas {
    glyphs: Glyphs,
    /// In cells.
    size: (usize, usize),
    /// Dots a cell.
    grain: (usize, usize),
    cells: Vec<Ink>,
}

impl Canvas {
    pub fn new(glyphs: Glyphs, size: (usize, usize)) -> Self {
        let grain = match glyphs {
            Glyphs::Braille => (2, 4),
            Glyphs::Blocks => (1, 2),
            Glyphs::Ascii => (1, 1),
        };
        Self { glyphs, size, grain, cells: vec![Ink::default(); size.0 * size.1] }
    }

    /// The dot at shares of the width and height, counted from the top left.
    fn dot_at(&self, (x, y): Point) -> (usize, usize) {
        let across = self.size.0 * self.grain.0;
        (((x * across as f64) as usize).min(across - 1), row_at(y, self.size.1 * self.grain.1))
    }

    pub fn cell_at(&self, point: Point) -> (usize, usize) {
        let (x, y) = self.dot_at(point);
        (x / self.grain.0, y / self.grain.1)
    }

    fn ink(&mut self, (x, y): (usize, usize), role: Role, rank: u8) {
        let cell = &mut self.cells[y / self.grain.1 * self.size.0 + x / self.grain.0];
        if rank > cell.rank {
            *cell = Ink { dots: if cell.rank == GUIDE { 0 } else { cell.dots }, rank, roles: Vec::new() };
        }
        if rank == cell.rank && !cell.roles.contains(&role) {
            cell.roles.push(role);
        }
        if rank == cell.rank || rank != GUIDE {
            cell.dots |= 1 << (y % self.grain.1 * self.grain.0 + x % self.grain.0);
        }
    }

    /// A dotted line inks only some columns, or some rows where it is steep.
    pub fn line(&mut self, from: Point, to: Point, role: Role, rank: u8, is_dotted: bool) {
        let (a, b) = (self.dot_at(from), self.dot_at(to));
        let (across, down) = (a.0.abs_diff(b.0), a.1.abs_diff(b.1));
        let is_steep = ((to.1 - from.1) * (self.size.1 * self.grain.1) as f64).abs()
            > ((to.0 - from.0) * (self.size.0 * self.grain.0) as f64).abs();
        let steps = across.max(down).max(1);
        let period = if self.glyphs == Glyphs::Braille { 3 } else { 2 };
        for step in 0..=steps {
            let blend = |from: usize, to: usize| (from * (steps - step) + to * step + steps / 2) / steps;
            let dot = (blend(a.0, b.0), blend(a.1, b.1));
            if !is_dotted || if is_steep { dot.1 } else { dot.0 }.is_multiple_of(period) {
                self.ink(dot, role, rank);
            }
        }
    }

    pub fn is_blank(&self, (column, row): (usize, usize)) -> bool {
        self.cells[row * self.size.0 + column].rank <= GUIDE
    }

    /// The glyph of a cell, which ASCII leaves to the role, and whose turn it is.
    pub fn cell(&self, (column, row): (usize, usize)) -> Option<(Option<char>, Role)> {
        const BRAILLE_BITS: [u32; 8] = [0, 3, 1, 4, 2, 5, 6, 7];
        let ink = &self.cells[row * self.size.0 + column];
        let role = *ink.roles.get(column / 2 % ink.roles.len().max(1))?;
        let glyph = match self.glyphs {
            Glyphs::Braille => char::from_u32(
                (0..8).filter(|bit| ink.dots >> bit & 1 == 1).fold(0x2800, |code, bit| code | 1 << BRAILLE_BITS[bit]),
            ),
            Glyphs::Blocks if ink.rank == GUIDE => Some('·'),
            Glyphs::Blocks => Some([' ', '▀', '▄', '█'][usize::from(ink.dots)]),
            Glyphs::Ascii => None,
        };
        Some((glyph, role))
    }
}
