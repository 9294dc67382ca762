//! A terminal's screen as a drawing. Braille, blocks and rules are drawn as shapes, so they need no font.

use std::collections::BTreeMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Modifier;

use super::{Area, Drawing, Font, Item};
use crate::figure::{Look, Rgb, Role, palette};

const CELL: (u32, u32) = (10, 20);
const FONT: Font = Font { is_mono: true, size: 16.0 };

/// The rectangles that make a glyph, as left, top, width and height within its cell.
fn rectangles(glyph: char) -> Option<Vec<[u32; 4]>> {
    let (across, down, left, right, up, below) =
        ([0, 10, 10, 1], [4, 0, 1, 20], [0, 10, 5, 1], [4, 10, 6, 1], [4, 0, 1, 11], [4, 10, 1, 10]);
    Some(match glyph {
        ' ' => Vec::new(),
        '\u{2800}'..='\u{28ff}' => {
            let dots = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)].into_iter().enumerate();
            dots.filter(|dot| glyph as u32 >> dot.0 & 1 == 1)
                .map(|(_, (column, row))| [1 + 5 * column, 1 + 5 * row, 3, 3])
                .collect()
        }
        '▁'..='█' => vec![[0, 20 * (0x2588 - glyph as u32) / 8, 10, 20 - 20 * (0x2588 - glyph as u32) / 8]],
        '▀' => vec![[0, 0, 10, 10]],
        '─' => vec![across],
        '│' => vec![down],
        '┤' => vec![down, left],
        '╭' => vec![right, below],
        '╮' => vec![left, below],
        '╰' | '└' => vec![right, up],
        '╯' | '┘' => vec![left, up],
        _ => return None,
    })
}

/// Where some cells lie on a screenshot.
pub fn area_of(cells: Rect) -> Area {
    let [left, width] = [cells.x, cells.width].map(|count| f64::from(u32::from(count) * CELL.0));
    let [top, height] = [cells.y, cells.height].map(|count| f64::from(u32::from(count) * CELL.1));
    Area { left, top, width, height }
}

pub fn screenshot(buffer: &Buffer, look: Look) -> Drawing {
    let whole = area_of(buffer.area);
    let mut drawing = Drawing::new((whole.width, whole.height), look.paper(), look.theme());
    // One item for each colour of the backgrounds and of the shapes, and one for each row and style of letters.
    let mut shapes: BTreeMap<(bool, Rgb), Vec<Area>> = BTreeMap::new();
    let mut letters: BTreeMap<(u32, Rgb, bool), Vec<(f64, String)>> = BTreeMap::new();
    for position in buffer.area.positions() {
        let (cell, x, y) = (&buffer[position], u32::from(position.x) * CELL.0, u32::from(position.y) * CELL.1);
        let mut front = palette::rgb(cell.fg).unwrap_or(drawing.ink(Role::Plain).rgb);
        let mut back = palette::rgb(cell.bg).unwrap_or(drawing.paper);
        if cell.modifier.contains(Modifier::REVERSED) {
            (front, back) = (back, front);
        }
        let mut fill = |key, [left, top, width, height]: [u32; 4]| {
            let [left, top, width, height] = [x + left, y + top, width, height].map(f64::from);
            shapes.entry(key).or_default().push(Area { left, top, width, height });
        };
        if back != drawing.paper {
            fill((false, back), [0, 0, CELL.0, CELL.1]);
        }
        match cell.symbol().parse().ok().and_then(rectangles) {
            Some(all) => all.into_iter().for_each(|rectangle| fill((true, front), rectangle)),
            None => {
                let style = (y, front, cell.modifier.contains(Modifier::BOLD));
                letters.entry(style).or_default().push((x.into(), cell.symbol().into()));
            }
        }
    }
    drawing.items.extend(shapes.into_iter().map(|((_, rgb), boxes)| Item::Boxes(boxes, rgb)));
    drawing.items.extend(letters.into_iter().map(|((top, rgb, is_bold), letters)| Item::Letters {
        baseline: f64::from(top + 15),
        font: FONT,
        rgb,
        is_bold,
        letters,
    }));
    drawing
}
