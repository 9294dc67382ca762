//! A terminal's cells as SVG. Braille, blocks and rules are drawn as shapes, so they need no font.

use std::collections::BTreeMap;

use ratatui::buffer::Buffer;
use ratatui::style::Modifier;

use super::document::{Document, escape, hex};
use crate::figure::Theme;
use crate::figure::cells::rgb;

const CELL: (u32, u32) = (10, 20);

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
        '╰' => vec![right, up],
        '╯' => vec![left, up],
        _ => return None,
    })
}

pub fn screenshot(buffer: &Buffer, theme: Theme, command: &str) -> String {
    let (ink, paper) = if theme == Theme::Dark { ([216; 3], [18; 3]) } else { ([28; 3], [255; 3]) };
    // One path for each colour of the backgrounds and of the shapes, and one text for each row and style.
    let mut shapes: BTreeMap<(bool, [u8; 3]), String> = BTreeMap::new();
    let mut letters: BTreeMap<(u32, [u8; 3], bool), (String, String)> = BTreeMap::new();
    for position in buffer.area.positions() {
        let (cell, x, y) = (&buffer[position], u32::from(position.x) * CELL.0, u32::from(position.y) * CELL.1);
        let (mut front, mut back) = (rgb(cell.fg).unwrap_or(ink), rgb(cell.bg).unwrap_or(paper));
        if cell.modifier.contains(Modifier::REVERSED) {
            (front, back) = (back, front);
        }
        let mut fill = |key, [left, top, width, height]: [u32; 4]| {
            *shapes.entry(key).or_default() += &format!("M{} {}h{width}v{height}h-{width}z", x + left, y + top)
        };
        if back != paper {
            fill((false, back), [0, 0, CELL.0, CELL.1]);
        }
        let glyph = cell.symbol().chars().next().unwrap_or(' ');
        match rectangles(glyph) {
            Some(all) => all.into_iter().for_each(|rectangle| fill((true, front), rectangle)),
            None => {
                let (places, text) = letters.entry((y, front, cell.modifier.contains(Modifier::BOLD))).or_default();
                *places += &format!("{x} ");
                text.push(glyph);
            }
        }
    }
    let (width, height) = (u32::from(buffer.area.width) * CELL.0, u32::from(buffer.area.height) * CELL.1);
    let mut document = Document::default();
    document.add(&format!(r#"<rect width="{width}" height="{height}" fill="{}"/>"#, hex(paper)));
    document.add(r#"<g font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="16" shape-rendering="crispEdges">"#);
    shapes
        .iter()
        .for_each(|((_, colour), path)| document.add(&format!(r#"<path fill="{}" d="{path}"/>"#, hex(*colour))));
    for ((y, colour, is_bold), (places, text)) in &letters {
        let style = format!(r#"fill="{}" font-weight="{}""#, hex(*colour), if *is_bold { "bold" } else { "normal" });
        // One letter at a time, because not every reader takes a list of places.
        let placed: String = places
            .split(' ')
            .zip(text.chars())
            .map(|(x, c)| format!(r#"<tspan x="{x}">{}</tspan>"#, escape(&c.to_string())))
            .collect();
        document.add(&format!(r#"<text y="{}" {style}>{placed}</text>"#, y + 15));
    }
    document.add("</g>");
    document.finish((width.into(), height.into()), command)
}
