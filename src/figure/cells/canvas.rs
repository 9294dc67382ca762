//! Dots finer than a cell. A cell has one colour, so it shows one layer: the highest in rank, and of those the last.

use crate::figure::{Glyphs, Point};

/// A curve counts as hidden once this share of it is.
pub const MOSTLY: f64 = 0.7;

/// A cell's column and row, from the top left.
pub type CellIndex = (usize, usize);

/// Whose dots these are.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Owner {
    pub rank: Rank,
    pub layer: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Rank {
    /// Wiped out by anything that crosses it.
    Guide,
    Broken,
    Thin,
    Solid,
    /// A truth, which unlike its mean cannot be guessed where it is hidden.
    Fine,
}

#[derive(Clone, Copy)]
pub struct Ink {
    pub owner: Owner,
    /// One bit for each dot, row by row from the top.
    dots: u8,
}

/// Which of `count` rows, from the top, a share of the height is in. Round values often lie on the border of two rows,
/// so the borders sit a hair higher, and values that all but agree share a row.
pub fn row_at(share: f64, count: usize) -> usize {
    (((1.0005 - share) * count as f64) as usize).min(count.saturating_sub(1))
}

impl Ink {
    pub fn braille(self) -> char {
        const BITS: [u32; 8] = [0, 3, 1, 4, 2, 5, 6, 7];
        let code = (0..8).filter(|dot| self.dots >> dot & 1 == 1).fold(0x2800, |code, dot| code | 1 << BITS[dot]);
        char::from_u32(code).unwrap_or(' ')
    }

    pub fn block(self) -> char {
        [' ', '▀', '▄', '█'][usize::from(self.dots & 0x0f != 0) + 2 * usize::from(self.dots & 0xf0 != 0)]
    }

    /// The straight stroke that is most like the dots.
    pub fn rule(self) -> char {
        let mean_row = |columns: u8| {
            let dots = self.dots & columns;
            (0..8).filter(|dot| dots >> dot & 1 == 1).map(|dot| f64::from(dot / 2)).sum::<f64>()
                / f64::from(dots.count_ones())
        };
        let (fall, row) = (mean_row(0xaa) - mean_row(0x55), mean_row(0xff));
        match self.dots.count_ones() {
            _ if fall >= 1.5 => '╲',
            _ if fall <= -1.5 => '╱',
            3.. if fall.is_nan() => '│',
            _ if row < 0.75 => '‾',
            _ if row > 2.25 => '_',
            _ => '─',
        }
    }
}

pub struct Canvas {
    size: CellIndex,
    /// The dots from one to the next of a dotted line.
    period: (usize, usize),
    cells: Vec<Option<Ink>>,
    /// The cells that each layer has touched.
    touched: Vec<Vec<usize>>,
}

impl Canvas {
    pub fn new(glyphs: Glyphs, size: CellIndex, layers: usize) -> Self {
        let period = if glyphs == Glyphs::Braille { (3, 3) } else { (4, 8) };
        Self { size, period, cells: vec![None; size.0 * size.1], touched: vec![Vec::new(); layers] }
    }

    /// The dot at shares of the width and height. A cell has two across and four down.
    pub fn dot_at(&self, (x, y): Point) -> CellIndex {
        let across = 2 * self.size.0;
        (((x * across as f64) as usize).min(across - 1), row_at(y, 4 * self.size.1))
    }

    pub fn cell_at(&self, point: Point) -> CellIndex {
        let (x, y) = self.dot_at(point);
        (x / 2, y / 4)
    }

    fn ink(&mut self, (x, y): CellIndex, owner: Owner) {
        let (index, dot) = (y / 4 * self.size.0 + x / 2, 1 << (y % 4 * 2 + x % 2));
        match &mut self.cells[index] {
            Some(ink) if ink.owner == owner => ink.dots |= dot,
            Some(ink) if ink.owner > owner => {}
            cell => *cell = Some(Ink { owner, dots: dot }),
        }
        if self.touched[owner.layer].last() != Some(&index) {
            self.touched[owner.layer].push(index);
        }
    }

    /// A dotted line inks only some columns, or some rows where it is steep.
    pub fn line(&mut self, from: Point, to: Point, owner: Owner, is_dotted: bool) {
        let (a, b) = (self.dot_at(from), self.dot_at(to));
        let is_steep =
            ((to.1 - from.1) * (2 * self.size.1) as f64).abs() > ((to.0 - from.0) * self.size.0 as f64).abs();
        let steps = a.0.abs_diff(b.0).max(a.1.abs_diff(b.1)).max(1);
        for step in 0..=steps {
            let blend = |from: usize, to: usize| (from * (steps - step) + to * step + steps / 2) / steps;
            let dot = (blend(a.0, b.0), blend(a.1, b.1));
            let is_due =
                if is_steep { dot.1.is_multiple_of(self.period.1) } else { dot.0.is_multiple_of(self.period.0) };
            if !is_dotted || is_due {
                self.ink(dot, owner);
            }
        }
    }

    pub fn at(&self, (column, row): CellIndex) -> Option<Ink> {
        self.cells[row * self.size.0 + column]
    }

    pub fn is_blank(&self, place: CellIndex) -> bool {
        self.at(place).is_none_or(|ink| ink.owner.rank == Rank::Guide)
    }

    /// The cells that show a layer, in the order in which it was drawn.
    pub fn cells_of(&self, layer: usize) -> Vec<CellIndex> {
        let mut seen = std::collections::HashSet::new();
        let shown =
            self.touched[layer].iter().filter(|&&index| self.cells[index].is_some_and(|ink| ink.owner.layer == layer));
        shown.filter(|&&index| seen.insert(index)).map(|index| (index % self.size.0, index / self.size.0)).collect()
    }

    /// The layer that hides most of this one's length, if little of that is left to see.
    pub fn cover(&self, layer: usize) -> Option<usize> {
        let mut counts = vec![0; self.touched.len()];
        self.touched[layer].iter().filter_map(|&index| self.cells[index]).for_each(|ink| counts[ink.owner.layer] += 1);
        let hidden = self.touched[layer].len() - counts[layer];
        let most = (0..counts.len()).filter(|&other| other != layer).max_by_key(|&other| counts[other]);
        most.filter(|_| hidden as f64 > MOSTLY * self.touched[layer].len() as f64)
    }
}
