//! The escape sequences that put an image on some cells, and take it away.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ratatui::layout::Rect;

use super::{Indexed, sixel};
use crate::figure::Graphics;

/// Deletes every kitty image on the screen, and frees its memory.
pub const DELETE_ALL: &str = "\x1b_Ga=d,d=A,q=2\x1b\\";

/// An image is named by its place, so a new one there replaces the old.
fn kitty_id(area: Rect) -> u32 {
    (u32::from(area.y) + 1) << 12 | u32::from(area.x)
}

fn kitty(image: &Indexed, area: Rect) -> Vec<u8> {
    const MOST_A_CHUNK: usize = 4096;
    // A PNG, shown at once, with no reply and without moving the cursor.
    let mut keys = format!("a=T,f=100,i={},p=1,c={},r={},C=1,", kitty_id(area), area.width, area.height);
    let (data, mut out) = (STANDARD.encode(image.png()), Vec::new());
    let mut chunks = data.as_bytes().chunks(MOST_A_CHUNK).peekable();
    while let Some(chunk) = chunks.next() {
        let more = u8::from(chunks.peek().is_some());
        out.extend([format!("\x1b_G{}q=2,m={more};", std::mem::take(&mut keys)).as_bytes(), chunk, b"\x1b\\"].concat());
    }
    out
}

fn iterm(image: &Indexed, area: Rect) -> Vec<u8> {
    let file = image.png();
    let keys =
        format!("inline=1;size={};width={};height={};preserveAspectRatio=0", file.len(), area.width, area.height);
    format!("\x1b]1337;File={keys}:{}\x07", STANDARD.encode(file)).into_bytes()
}

/// Leaves the cursor anywhere. `area` must not reach the last row, where the screen would scroll.
pub fn place(graphics: Graphics, image: &Indexed, area: Rect) -> Vec<u8> {
    let image = match graphics {
        Graphics::Kitty => kitty(image, area),
        Graphics::Iterm => iterm(image, area),
        Graphics::Sixel => sixel::encode(image),
        Graphics::Cells => return Vec::new(),
    };
    [format!("\x1b[{};{}H", area.y + 1, area.x + 1).into_bytes(), image].concat()
}

/// Kitty keeps its images apart from the text. The others' go when their cells are erased.
pub fn remove(graphics: Graphics, area: Rect) -> String {
    match graphics {
        Graphics::Kitty => format!("\x1b_Ga=d,d=I,i={},q=2\x1b\\", kitty_id(area)),
        _ => area.rows().map(|row| format!("\x1b[{};{}H\x1b[{}X", row.y + 1, row.x + 1, row.width)).collect(),
    }
}
