//! Sixel: bands of six rows, each sent as one pass of run-length columns for each colour in it.

use std::io::Write;

use super::Indexed;

/// A column's six bits are added to this character.
const EMPTY: u8 = b'?';

fn push_run(out: &mut Vec<u8>, bits: u8, count: usize) {
    if count > 3 {
        drop(write!(out, "!{count}"));
    }
    out.extend(std::iter::repeat_n(EMPTY + bits, if count > 3 { 1 } else { count }));
}

pub fn encode(image: &Indexed) -> Vec<u8> {
    // Square pixels, and those that no pass sets are left alone, so a last band of under six rows spills nowhere.
    let (width, mut out) = (image.width, format!("\x1bP9;1q\"1;1;{};{}", image.width, image.height()).into_bytes());
    for (index, colour) in image.palette.iter().enumerate() {
        let [red, green, blue] = colour.map(|part| (u32::from(part) * 100 + 127) / 255);
        drop(write!(out, "#{index};2;{red};{green};{blue}"));
    }
    // For each colour, the columns that have it and their bits.
    let mut passes: Vec<Vec<(usize, u8)>> = vec![Vec::new(); image.palette.len()];
    for (number, band) in image.pixels.chunks(6 * width).enumerate() {
        let rows = band.len() / width;
        for (column, row) in (0..width).flat_map(|column| (0..rows).map(move |row| (column, row))) {
            let colour = usize::from(band[row * width + column]);
            match passes[colour].last_mut() {
                _ if colour == 0 => {}
                Some(last) if last.0 == column => last.1 |= 1 << row,
                _ => passes[colour].push((column, 1 << row)),
            }
        }
        // The commonest colour fills the band, and the others paint over it.
        out.extend(if number == 0 { &b"#0"[..] } else { b"-#0" });
        push_run(&mut out, (1 << rows) - 1, width);
        for (colour, pass) in passes.iter_mut().enumerate().filter(|(_, pass)| !pass.is_empty()) {
            drop(write!(out, "$#{colour}"));
            let mut next = 0;
            for run in pass.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1) {
                push_run(&mut out, 0, run[0].0 - next);
                push_run(&mut out, run[0].1, run.len());
                next = run[0].0 + run.len();
            }
            pass.clear();
        }
    }
    out.extend(b"\x1b\\");
    out
}
